/** A disk, a server and a kernel for a tab's workbench. Each step of each request waits until the test lets it go. */
import { Bench } from "../src/model/bench";
import { Channel, Refusal } from "../src/model/channel";
import type { Look, Opened, Seen, Source, Write } from "../src/model/channel";
import { DEFAULT_PREFERENCES } from "../src/model/host";
import type { Remembered } from "../src/model/host";
import { EMPTY_REPORT, MIME_TYPE } from "../src/model/report";
import type { Home, Report } from "../src/model/report";

const CONTROLS = { args: "", constants: {}, rtol: "", atol: "", device: "", arch: "", check: false };
export const HEADER = "h.cuh";
export const DATA = "data.txt";

export const portOf = (cuda: string) => cuda.replace(".cu", ".hip");
const translated = (cuda: string) => cuda.replace(/^/gm, "translated ");
const breathe = () => new Promise((resolve) => setImmediate(resolve));

export class World {
  name = "a.cu";
  readonly disk = new Map([
    ["a.cu", "main"],
    [HEADER, "header"],
    [DATA, "data"],
  ]);
  /** By port, the translation that it was made from. */
  readonly bases = new Map<string, string>();
  /** By run, the files that it read. */
  readonly ran = new Map<string, Map<string, string | undefined>>();
  stored: Partial<Record<string, Remembered>> = {};
  bench: Bench;

  private readonly waiting: (() => void)[] = [];
  private readonly saving = new Set<Promise<unknown>>();
  private renames: Promise<unknown> = Promise.resolve();
  private kernel = 0;
  private page = 0;

  constructor(ownPort: boolean) {
    if (ownPort) this.disk.set("a.hip", "own");
    this.bench = this.load();
  }

  /** Lets one waiting step go. */
  async step(choice: number): Promise<void> {
    this.waiting.splice(choice % Math.max(1, this.waiting.length), 1)[0]?.();
    await breathe();
  }

  async settle(): Promise<void> {
    await breathe();
    while (this.waiting.length > 0) await this.step(0);
  }

  restartKernel(): void {
    this.kernel++;
    this.bench.host.channel.abandon("restarted");
  }

  reload(): void {
    this.bench.documents.flush();
    this.page++;
    this.bench = this.load();
  }

  rename(to: string): void {
    const [from, saves] = [this.name, Promise.allSettled(this.saving)];
    move(this.disk, from, (this.name = to));
    this.renames = Promise.all([this.renames, saves]).then(async () => {
      await this.turn();
      for (const files of [this.disk, this.bases]) move(files, portOf(from), portOf(to));
    });
    this.open(this.bench);
    this.restartKernel();
  }

  private stamp(path: string): string | null {
    return this.disk.has(path) ? `#${this.disk.get(path) ?? ""}` : null;
  }

  private turn(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private load(): Bench {
    const { page } = this;
    // A page that is gone hears no reply, though its requests may still arrive.
    const request = async <Result>(answer: () => Result): Promise<Result> => {
      await this.turn();
      const result = Promise.resolve().then(answer);
      await result.catch(() => undefined);
      await this.turn();
      return result;
    };
    const heard = <Result>(reply: Promise<Result>) =>
      reply.finally(() => (page === this.page ? undefined : new Promise(() => undefined)));
    const channel: Channel = new Channel((sent) => {
      if (sent.type === "verify") void this.verify(channel, sent as typeof sent & { source: Source }, page);
      else channel.receive({ ticket: sent.ticket, result: {} });
    });
    const bench = new Bench({
      channel,
      preferences: DEFAULT_PREFERENCES,
      source: () => null,
      read: (look) => heard(request(() => this.read(look))),
      write: (_, write) => {
        const saving = request(() => this.write(write));
        this.saving.add(saving);
        return heard(saving);
      },
      recall: () => this.stored,
      remember: (path, draft) => page === this.page && (this.stored = { ...this.stored, [path]: draft }),
      saveAs: (_, text) => {
        this.disk.set(`copy ${this.disk.size} ${text}`, text);
        return Promise.resolve("Saved.");
      },
    });
    this.open(bench);
    return bench;
  }

  private open(bench: Bench): void {
    const { page } = this;
    void bench.runner.open(async () => {
      await this.renames;
      await this.turn();
      const opened = this.describe(this.name);
      await this.turn();
      return page === this.page ? opened : new Promise<never>(() => undefined);
    });
  }

  private read({ stamps, texts }: Look): Seen {
    const changed = Object.keys(stamps).filter((path) => stamps[path] !== this.stamp(path));
    const now = (path: string) => ({
      stamp: this.stamp(path),
      text: texts.includes(path) ? this.disk.get(path) : undefined,
    });
    return { changes: Object.fromEntries(changed.map((path) => [path, now(path)])) };
  }

  private write({ name, text, stamp, base, overwrite, keeps_base: keepsBase }: Write): { stamp: string } {
    if (!overwrite && ![stamp, null].includes(this.stamp(name))) throw new Refusal(name, "changed-on-disk");
    this.disk.set(name, text);
    if (base !== null && !(keepsBase && !overwrite && this.bases.has(name))) this.bases.set(name, base);
    return { stamp: `#${text}` };
  }

  private describe(name: string, portHome: Partial<Home> = {}): Opened {
    const file = (path: string) => ({ name: path, code: this.disk.get(path) ?? "", base: this.bases.get(path) });
    const homes = (paths: string[], more = {}) =>
      Object.fromEntries(paths.map((path) => [path, { path, stamp: this.stamp(path), folder: false, ...more }]));
    const cuda = [name, ...[HEADER].filter((path) => this.disk.has(path))];
    const hip = [portOf(name)].filter((path) => this.disk.has(path));
    return {
      files: { cuda: cuda.map(file), hip: hip.map(file) },
      bench: {
        line: name,
        body: null,
        controls: CONTROLS,
        homes: { cuda: homes(cuda), hip: homes(hip, portHome) },
        inputs: { [DATA]: this.stamp(DATA) },
      },
    };
  }

  private async verify(channel: Channel, sent: { ticket: string; source: Source }, page: number): Promise<void> {
    const [{ kernel }, { ticket }, name] = [this, sent, sent.source.line];
    await this.turn();
    if (kernel !== this.kernel) return;
    const [cuda, port, run] = [this.disk.get(name), portOf(name), `run ${this.ran.size}`];
    const replies: object[] = [{ result: { failure: { message: "missing", diagnostics: [], controls: CONTROLS } } }];
    if (cuda !== undefined) {
      const [was, base] = [this.stamp(port), this.bases.get(port)];
      if (was === null || base !== undefined) {
        const edits = (this.disk.get(port)?.split("\n") ?? []).filter((line) => !base?.split("\n").includes(line));
        this.disk.set(port, [translated(cuda), ...edits].join("\n"));
        this.bases.set(port, translated(cuda));
      }
      this.ran.set(run, new Map([name, port, DATA].map((path) => [path, this.disk.get(path)])));
      if (this.disk.has(HEADER)) this.ran.get(run)?.set(HEADER, this.disk.get(HEADER));
      const begun: Report = { ...EMPTY_REPORT, ...this.describe(name, was === this.stamp(port) ? {} : { was }), run };
      const bundle = { [MIME_TYPE]: { ...begun, ok: true, verdicts: { hip: "identical" } } };
      replies.splice(0, 1, { update: { line: name, run } }, { update: { report: begun } }, { result: { bundle } });
    }
    for (const reply of replies) {
      await this.turn();
      if (kernel === this.kernel && page === this.page) channel.receive({ ticket, ...reply });
    }
  }
}

function move(files: Map<string, string>, from: string, to: string): void {
  const text = files.get(from);
  files.delete(from);
  if (text !== undefined) files.set(to, text);
}
