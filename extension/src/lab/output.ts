/** The workbench as a cell's output. It is drawn from the output's data alone, and needs a kernel only to act. */
import type { ISessionContext } from "@jupyterlab/apputils";
import { CodeCell } from "@jupyterlab/cells";
import type { IRenderMime } from "@jupyterlab/rendermime";
import { Widget } from "@lumino/widgets";
import { MIME_TYPE } from "../model/report";
import { mount } from "../view/Workbench";
import type { CellBenches } from "./cellBenches";
import { OutputBench } from "./outputBench";
import type { Services } from "./services";

export function outputFactory(services: Services, benches: CellBenches): IRenderMime.IRendererFactory {
  const createRenderer = () => new Output(services, benches);
  // Safe, since it puts no data into the page as markup. Its rank is ahead of the widget's, which is -10.
  return { safe: true, mimeTypes: [MIME_TYPE], defaultRank: -20, createRenderer };
}

class Output extends Widget implements IRenderMime.IRenderer {
  private model: IRenderMime.IMimeModel | null = null;
  private shown: OutputBench | null = null;
  /** For an output that is in no cell, such as one in an Output widget. */
  private own: OutputBench | null = null;
  private unmount: (() => void) | null = null;

  constructor(
    private readonly services: Services,
    private readonly benches: CellBenches,
  ) {
    super();
    this.addClass("pkw-output");
  }

  renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    this.model = model;
    if (this.shown) this.draw();
    return Promise.resolve();
  }

  override dispose(): void {
    this.services.views.delete(this.node);
    this.unmount?.();
    this.own?.dispose();
    this.benches.sweepSoon();
    super.dispose();
  }

  /** Only now is it known which cell and kernel it belongs to. */
  protected override onAfterAttach(): void {
    this.draw();
  }

  private draw(): void {
    const { model, benches, services } = this;
    if (!model || this.shown?.output === model) return;
    const ancestors = ancestorsOf(this);
    const cell = ancestors.find((widget) => widget instanceof CodeCell);
    const session = ancestors.find(hasSession)?.sessionContext ?? null;
    if (cell) benches.watch(cell.model, session);
    this.own?.adopt(model);
    const next = benches.of(model) ?? (this.own ??= new OutputBench(model, undefined, session, services));
    if (next === this.shown) return;
    this.unmount?.();
    [this.shown, this.unmount] = [next, mount(this.node, next.bench)];
    services.views.set(this.node, next.bench);
  }
}

function ancestorsOf({ parent }: Widget): Widget[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

function hasSession(widget: Widget): widget is Widget & { sessionContext: ISessionContext } {
  return "sessionContext" in widget;
}
