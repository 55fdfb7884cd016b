/** The state of one workbench: a report, and whether it is still of the text and the options on show. */
import type { Failure, MapChoice, Opened, Source } from "./channel";
import { Documents } from "./documents";
import type { Host } from "./host";
import { couldGive } from "./magicLine";
import { Notices } from "./notices";
import { EMPTY_REPORT } from "./report";
import type { Controls, ErrorMap, Report } from "./report";
import { Runner } from "./runner";

export class Bench extends Notices {
  report = EMPTY_REPORT;
  source: Source | null = null;
  /** Set while the controls hold something that has not been run. */
  controls: Controls | null = null;
  failure: Failure | null = null;
  /** Whether the magic has been changed from here. */
  rewritten = false;
  /** The magic's line as it was written for this run, with any $variables in it. */
  ranAs: string | null = null;
  readonly documents: Documents;
  readonly runner = new Runner(this);

  private magicChanged = false;

  constructor(readonly host: Host) {
    super();
    this.documents = new Documents(this);
  }

  dispose(): void {
    this.documents.flush();
    this.runner.dispose();
  }

  /** Whether the verdicts are of anything but what is shown. */
  get stale(): boolean {
    const hasOtherOptions = this.magicChanged || this.controls !== null;
    return hasOtherOptions || this.failure !== null || this.runner.stage === "preparing" || this.documents.differ;
  }

  /** Whether the verdicts are known to be of what is shown. */
  get current(): boolean {
    return !this.stale && !this.documents.traffic.isUnchecked;
  }

  /** The controls as the magic's line had them when it was last run, even if it was refused. */
  get lineControls(): Controls | undefined {
    return (this.failure ?? this.report.bench)?.controls;
  }

  /** A report from the kernel, from the cell, or from the saved notebook. */
  show(report: Report): void {
    const isNewRun = report.run !== this.report.run;
    this.report = report;
    this.runner.run = report.run ?? null;
    this.documents.files.show(report, !!this.source?.in_tab);
    this.followSource();
    const body = this.source?.body;
    if (isNewRun && body != null && this.host.keepSource)
      this.rewrite({ body: this.documents.cell.caughtUp(report, body) });
    if (isNewRun || !report.run) void this.documents.traffic.look();
  }

  /** A tab's files, before there is a report on them. The controls stay as they are, since it may only be renamed. */
  showOpened({ files, bench }: Opened): void {
    const controls = this.controls ?? this.lineControls;
    [this.source, this.failure, this.controls] = [{ line: bench.line, body: null, in_tab: true }, null, null];
    this.show({ ...EMPTY_REPORT, files, bench });
    if (controls) this.setControls(controls);
  }

  /** The cell is the truth: whatever is typed into it shows in the panes. */
  followSource(): void {
    const origin = this.report.bench;
    if (origin && (this.host.keepSource || !this.source)) this.source = this.host.source(origin);
    const { source } = this;
    this.magicChanged = !!this.host.magicIsLost?.();
    if (origin && source) {
      this.ranAs ??= source.line;
      if (source.body !== null) this.documents.cell.fromCell(this.report, source.body);
      const asRun = source.line === origin.line || (source.line === this.ranAs && couldGive(source.line, origin.line));
      this.magicChanged ||= !asRun;
    }
    this.changed();
    this.runner.resume();
  }

  /** Changes the magic. A line that was worked out from `from` does not replace one that was typed since. */
  rewrite(change: Partial<Source>, from = this.source): void {
    const before = this.source;
    if (!before || before.line !== from?.line) return;
    const after = (this.source = { ...before, ...change });
    if (after.line === before.line && after.body === before.body) return;
    this.rewritten = true;
    if (this.host.keepSource?.(after) === false && after.line !== before.line) {
      const text = `These options could not be saved in the cell. To keep them, write \`%port ${after.line}\`.`;
      this.notice = { text, isError: false };
    }
    this.followSource();
  }

  setControls(change: Partial<Controls>): void {
    const ran = this.lineControls;
    const controls = ran && { ...(this.controls ?? ran), ...change };
    this.controls = controls && JSON.stringify(controls) !== JSON.stringify(ran) ? controls : null;
    this.changed();
  }

  map(choice: MapChoice): Promise<ErrorMap> {
    return this.host.channel.request("map", { run: this.report.run ?? "", ...choice });
  }
}
