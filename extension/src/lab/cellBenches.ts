/** Gives each report in a cell its workbench, drawn or not, and keeps that while the kernel redraws the report. */
import type { ISessionContext } from "@jupyterlab/apputils";
import type { ICodeCellModel } from "@jupyterlab/cells";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { INotebookModel } from "@jupyterlab/notebook";
import type { IRenderMime } from "@jupyterlab/rendermime";
import { OutputBench, reportIn } from "./outputBench";
import type { Services } from "./services";

export class CellBenches {
  private readonly cells = new Map<ICodeCellModel, OutputBench[]>();
  private readonly notebooks = new WeakSet<DocumentRegistry.IContext<INotebookModel>>();
  private readonly seen = new WeakSet<IRenderMime.IMimeModel>();

  constructor(private readonly services: Services) {}

  of(output: IRenderMime.IMimeModel): OutputBench | undefined {
    return [...this.cells.values()].flat().find((bench) => bench.output === output);
  }

  watchNotebook(context: DocumentRegistry.IContext<INotebookModel>): void {
    if (this.notebooks.has(context)) return;
    this.notebooks.add(context);
    const { cells } = context.model;
    const code = () => [...cells].filter((cell): cell is ICodeCellModel => cell.type === "code");
    const watch = () => {
      code().forEach((cell) => this.watch(cell, context.sessionContext));
      this.sweepSoon();
    };
    cells.changed.connect(watch);
    context.disposed.connect(() => this.sweepSoon());
    context.saveState.connect((_, state) => {
      if (state !== "started") return;
      for (const bench of code().flatMap((cell) => this.cells.get(cell) ?? [])) {
        bench.bench.documents.flush();
        bench.mark();
      }
    });
    watch();
  }

  watch(cell: ICodeCellModel, session: ISessionContext | null): void {
    if (!this.cells.has(cell)) cell.outputs.changed.connect(() => this.match(cell, session));
    this.match(cell, session);
  }

  /** A cell's model has no signal for its end, which comes a moment after its view's. */
  sweepSoon(): void {
    setTimeout(() => {
      for (const [cell, benches] of this.cells) {
        if (!cell.isDisposed) continue;
        benches.forEach((bench) => bench.dispose());
        this.cells.delete(cell);
      }
    }, 100);
  }

  private match(cell: ICodeCellModel, session: ISessionContext | null): void {
    const outputs: IRenderMime.IMimeModel[] = Array.from({ length: cell.outputs.length }, (_, at) =>
      cell.outputs.get(at),
    );
    const benches = this.cells.get(cell) ?? [];
    const isGone = (bench: OutputBench) => !outputs.includes(bench.output);
    for (const output of outputs.filter((output) => !this.seen.has(output))) {
      this.seen.add(output);
      const report = reportIn(output);
      const earlier = report && benches.find((bench) => isGone(bench) && bench.stored?.run === report.run);
      if (earlier) earlier.adopt(output);
      else if (report) benches.push(new OutputBench(output, cell, session, this.services));
    }
    this.cells.set(
      cell,
      benches.filter((bench) => !isGone(bench)),
    );
    benches.filter(isGone).forEach((bench) => bench.dispose());
  }
}
