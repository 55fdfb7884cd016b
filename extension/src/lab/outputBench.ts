/** The workbench behind one output, which all the views of that output share. */
import type { ISessionContext } from "@jupyterlab/apputils";
import type { ICodeCellModel } from "@jupyterlab/cells";
import { PathExt } from "@jupyterlab/coreutils";
import type { IRenderMime } from "@jupyterlab/rendermime";
import { Bench } from "../model/bench";
import { isRefusal } from "../model/channel";
import type { Bundle, Source, Write } from "../model/channel";
import type { Host } from "../model/host";
import { MIME_TYPE } from "../model/report";
import type { Report } from "../model/report";
import { CellMagic } from "./cellMagic";
import { channelTo } from "./connection";
import type { Services } from "./services";
import { cellStore } from "./storedDrafts";
import { markCurrent, markOutdated, setAsideIn, store } from "./storedOutput";

export function reportIn(output: IRenderMime.IMimeModel): Report | undefined {
  return output.data[MIME_TYPE] as unknown as Report | undefined;
}

export class OutputBench {
  readonly bench: Bench;
  /** The report in the output. During a rerun from a pane, the workbench shows a newer one. */
  stored: Report | undefined;
  private isMarked = false;
  private readonly undo: (() => unknown)[] = [];

  constructor(
    public output: IRenderMime.IMimeModel,
    private readonly cell: ICodeCellModel | undefined,
    private readonly session: ISessionContext | null,
    private readonly services: Services,
  ) {
    const bench = (this.bench = new Bench(this.host()));
    const follow = () => cell?.isDisposed || bench.followSource();
    const locate = () => cell && void bench.runner.locate(cell.id);
    bench.ranAs = setAsideIn(output)?.line ?? null;
    this.adopt(output);
    locate();
    cell?.sharedModel.changed.connect(follow);
    cell?.stateChanged.connect(follow);
    session?.kernelChanged.connect(locate);
    services.benches.add(bench);
    this.undo.push(
      // Not at once, since the notebook may be in the middle of a change.
      bench.subscribe(() => queueMicrotask(() => this.mark())),
      () => cell?.isDisposed || cell?.sharedModel.changed.disconnect(follow),
      () => cell?.stateChanged.disconnect(follow),
      () => session?.kernelChanged.disconnect(locate),
      () => services.benches.delete(bench),
      () => bench.dispose(),
    );
    queueMicrotask(() => this.mark());
  }

  dispose(): void {
    this.undo.splice(0).forEach((step) => step());
  }

  /** The kernel has put another output in this one's place. */
  adopt(output: IRenderMime.IMimeModel): void {
    const report = (this.stored = reportIn((this.output = output)));
    this.isMarked = !!setAsideIn(output);
    // A damaged report must not stop the notebook from opening.
    if (report) void this.bench.attempt(() => this.bench.show(report));
  }

  /** Has the notebook say whether its report is of the text that is now in the cell and the files. */
  mark(): void {
    const { bench, output, stored } = this;
    if (!stored?.bench || !this.cell || this.cell.isDisposed || this.undo.length === 0) return;
    const isOutdated = bench.stale || bench.report.run !== stored.run;
    if (isOutdated === this.isMarked || (!isOutdated && !bench.current)) return;
    this.isMarked = isOutdated;
    if (isOutdated) markOutdated(output, bench.report.run === stored.run ? bench.ranAs : null);
    else markCurrent(output);
  }

  private get folder(): string {
    return PathExt.dirname(this.services.manager.contents.localPath(this.session?.path ?? ""));
  }

  private host(): Host {
    const { cell, session, services } = this;
    const magic = cell && new CellMagic(cell);
    return {
      ...(cell && cellStore(cell, () => !!magic?.isAlone)),
      channel: channelTo(session),
      preferences: services.preferences,
      source: (origin) => {
        // A magic's line can hold Python, so one that only an untrusted output tells of is never run.
        const isTold = session && origin.body === null && this.output.trusted;
        return (
          magic?.read(origin) ?? (isTold ? { line: origin.line, body: null, in_tab: false, cell: cell?.id } : null)
        );
      },
      magicIsLost: () => !!magic?.lost,
      // An untrusted output may name any file.
      read: (look) =>
        services.server.request(this.folder, "read", { ...look, texts: this.output.trusted ? look.texts : [] }),
      write: (source, write) => this.write(source, write),
      keepSource: cell?.getMetadata("editable") === false ? undefined : (source) => !!magic?.write(source),
      keepReport: (bundle) => this.keepReport(bundle),
      cellIsRunning: () => !!cell && !cell.isDisposed && cell.executionState === "running",
      interrupt: () => void session?.session?.kernel?.interrupt(),
      saveAs: (name, text) => services.saveAs(this.folder, name, text),
    };
  }

  /** The kernel knows its own folder and variables. Without one, the report's have to do. */
  private async write(source: Source, write: Write): Promise<{ stamp: string }> {
    try {
      return await this.bench.host.channel.request("save", { source, write });
    } catch (error) {
      const origin = this.bench.report.bench;
      if (!isRefusal(error, "no-kernel") || !origin || !this.output.trusted) throw error;
      const given = { source: { ...source, line: origin.line }, from: origin.folder ?? ".", write };
      return this.services.server.request(this.folder, "save", given);
    }
  }

  private keepReport(bundle: Bundle): void {
    const wasCutShort = Object.keys(this.stored?.activity ?? {}).length > 0;
    [this.stored, this.isMarked] = [bundle[MIME_TYPE] as Report, false];
    store(this.output, bundle);
    const outputs = this.cell?.outputs;
    const last = outputs?.length ? outputs.get(outputs.length - 1) : undefined;
    // The error that ended the cell was about the run that this one replaces.
    if (wasCutShort && last?.type === "error") outputs?.remove(outputs.length - 1);
  }
}
