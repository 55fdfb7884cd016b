/** A workbench's runs in the kernel: starting, following, stopping and judging them. */
import type { Bench } from "./bench";
import type { Bundle, Download, Opened, Update } from "./channel";
import { messageOf } from "./notices";
import { MIME_TYPE } from "./report";
import type { Report } from "./report";

const INTERRUPT_AFTER_MS = 3000;

/** `preparing` lasts until the first report of a rerun. `following` is of a run that this page did not start. */
type Stage = "preparing" | "running" | "following" | "judging";

export class Runner {
  stage: Stage | null = null;
  download: Download | null = null;
  /** Whether the kernel has yet to say if an unfinished report's run is still going. */
  isLocating = false;
  /** Why the last tolerance could not be applied. */
  judgeProblem: string | null = null;
  /** The newest run that the kernel has told of. */
  run: string | null = null;

  private stopping = false;
  private again = false;
  /** Goes up with each job. Whatever an earlier one still hears is ignored. */
  private job = 0;

  constructor(private readonly bench: Bench) {}

  get running(): boolean {
    return this.stage === null ? this.isUnfinished && !!this.bench.host.cellIsRunning?.() : this.stage !== "judging";
  }

  private get isUnfinished(): boolean {
    return Object.values(this.bench.report.activity).some((doing) => doing !== "stopped");
  }

  dispose(): void {
    if (this.stage === "preparing" || this.stage === "running") void this.stop();
    [this.again, this.job] = [false, this.job + 1];
  }

  /** Shows a file as it is on disk and verifies that, in place of whatever was going on. It saves no file of the user's. */
  open(load: () => Promise<Opened>): Promise<void> {
    const { bench } = this;
    const { traffic } = bench.documents;
    bench.question?.answer(null);
    this.again = false;
    return this.work("preparing", async (isCurrent) => {
      const loading = load().then(
        (opened) => isCurrent() && bench.showOpened(opened),
        (error: unknown) => {
          if (isCurrent()) bench.source = null;
          throw error;
        },
      );
      const moving: Promise<unknown> = loading
        .catch(() => undefined)
        .then(() => traffic.moving === moving && (traffic.moving = null));
      await (traffic.moving = moving);
      await loading;
      if (isCurrent()) await bench.documents.keep();
      if (isCurrent()) await this.verifySaved(isCurrent);
    });
  }

  async verify(): Promise<void> {
    const { bench } = this;
    if (!bench.source) return;
    if (this.stage !== null) {
      this.again = true;
      if (this.running) await this.stop();
    } else if (this.running) {
      // Stopping the cell's own run would end a Run All.
      this.again = true;
      bench.notice = { text: "It will be verified again when this run ends, or is stopped.", isError: false };
      bench.changed();
    } else {
      await this.work("preparing", async (isCurrent) => {
        if ((await bench.documents.save()) && isCurrent()) await this.verifySaved(isCurrent);
      });
    }
  }

  /** Makes the run that was asked for while another was going, if that has ended. */
  resume(): void {
    if (!this.again || this.stage !== null || this.running) return;
    this.again = false;
    void this.verify();
  }

  async stop(): Promise<void> {
    const { host } = this.bench;
    const [byCell, run] = [this.stage === null, this.run];
    this.stopping = true;
    const timer = setTimeout(() => byCell && this.running && host.interrupt?.(), INTERRUPT_AFTER_MS);
    // A kernel that is gone has no run to stop.
    if (run) await host.channel.request("stop", { run }).catch(() => undefined);
    clearTimeout(timer);
  }

  /** Judges the same runs by another tolerance. That may call for further runs, such as probes. */
  async judge(rtol: string, atol: string): Promise<void> {
    const { bench } = this;
    const [{ run }, { source }] = [bench.report, bench];
    if (!run || this.stage !== null || this.running) return;
    await this.work("judging", async (isCurrent) => {
      try {
        const { bundle, line } = await bench.host.channel.request("judge", { run, source, rtol, atol });
        if (!isCurrent()) return;
        if (line !== null && source?.line === bench.ranAs) bench.ranAs = line;
        if (line !== null) bench.rewrite({ line }, source);
        bench.controls &&= { ...bench.controls, rtol, atol };
        this.finish(bundle);
      } catch (error) {
        this.judgeProblem = messageOf(error);
      }
    });
  }

  /** Asks the kernel about the report's run, and follows it if it went on while this page was away. */
  async locate(cell: string): Promise<void> {
    const { bench, job } = this;
    const { run } = bench.report;
    if (!run || !bench.report.bench) return;
    const isOurs = !!bench.host.cellIsRunning?.();
    this.isLocating = this.isUnfinished;
    const found = await bench.host.channel.request("locate", { run, cell }).catch(() => null);
    this.isLocating = false;
    bench.changed();
    if (!found?.latest) return;
    const { latest, live } = found;
    bench.documents.traffic.live = live;
    if (isOurs || job !== this.job || (latest === run && !this.isUnfinished)) return;
    this.run = latest;
    await this.work("following", async (isCurrent) => {
      const onUpdate = ({ report }: Update) => report && isCurrent() && bench.show(report);
      const { bundle } = await bench.host.channel.request("follow", { run: latest }, onUpdate);
      if (isCurrent()) this.finish(bundle);
    });
  }

  private async work(stage: Stage, task: (isCurrent: () => boolean) => Promise<void>): Promise<void> {
    const { bench } = this;
    const job = ++this.job;
    const isCurrent = () => job === this.job;
    [this.stage, this.stopping, this.judgeProblem, bench.notice] = [stage, false, null, null];
    bench.changed();
    await bench.attempt(() =>
      task(isCurrent).catch((error: unknown) => {
        if (isCurrent()) throw error;
      }),
    );
    if (!isCurrent()) return;
    [this.stage, this.download] = [null, null];
    bench.changed();
    this.resume();
  }

  private async verifySaved(isCurrent: () => boolean): Promise<void> {
    const { bench } = this;
    const { source, controls, documents } = bench;
    if (!source || this.stopping) return;
    const sent = documents.cell.kept;
    let [sentLine, translated] = [source.line, () => {}];
    const translating = (documents.traffic.translating = new Promise<void>((resolve) => (translated = resolve)));
    const onUpdate = ({ line, run, report, download }: Update) => {
      if (!isCurrent()) return;
      if (line !== undefined) bench.rewrite({ line: (sentLine = line) }, source);
      if (run !== undefined) this.run = run;
      if (run !== undefined && this.stopping) void this.stop();
      if (download !== undefined) this.download = download;
      if (report) arrive(report);
      bench.changed();
    };
    const arrive = (report: Report) => {
      if (this.stage === "preparing") {
        documents.cell.drop(sent);
        [this.stage, bench.failure, bench.ranAs] = ["running", null, sentLine];
        if (bench.controls === controls) bench.controls = null;
      }
      bench.show(report);
      translated();
    };
    try {
      const result = await bench.host.channel.request("verify", { source, controls, run: this.run }, onUpdate);
      if (!isCurrent()) return;
      if (bench.controls === controls) bench.controls = null;
      if ("failure" in result) bench.failure = result.failure;
      else {
        arrive(result.bundle[MIME_TYPE] as Report);
        bench.host.keepReport?.(result.bundle);
      }
    } finally {
      translated();
      if (documents.traffic.translating === translating) documents.traffic.translating = null;
    }
  }

  private finish(bundle: Bundle): void {
    this.bench.show(bundle[MIME_TYPE] as Report);
    this.bench.host.keepReport?.(bundle);
  }
}
