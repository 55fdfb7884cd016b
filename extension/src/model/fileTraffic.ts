/** Writes drafts to their files, and looks for changes that others have made there. */
import type { Bench } from "./bench";
import { isRefusal, Refusal } from "./channel";
import type { Live, Seen } from "./channel";
import type { FileDraft, FileDrafts } from "./fileDrafts";
import { messageOf } from "./notices";

const [OVERWRITE, ELSEWHERE, DISCARD] = ["Overwrite the file", "Save as…", "Discard my edit"];

export class FileTraffic {
  live: Live | null = null;
  /** Why the files could not be looked at, the last time. */
  problem: string | null = null;
  /** Writes wait for this: the files are being moved. */
  moving: Promise<unknown> | null = null;
  /** Set while a run may be merging a new translation into the files, and has not said so yet. */
  translating: Promise<unknown> | null = null;
  private hasLooked = false;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly bench: Pick<Bench, "host" | "source" | "ask" | "changed">,
    private readonly drafts: FileDrafts,
  ) {}

  /** Until the first look, nothing says that a stored report is of the files as they are. */
  get isUnchecked(): boolean {
    return !this.hasLooked && Object.keys(this.drafts.disk.look().stamps).length > 0;
  }

  private get unsettled(): Promise<unknown> | null {
    return this.moving ?? this.translating;
  }

  async look(): Promise<void> {
    const { disk } = this.drafts;
    const [{ revision }, look, before] = [disk, disk.look(), [this.hasLooked, this.problem]];
    if (Object.keys(look.stamps).length === 0 || this.moving) return;
    let seen: Seen = { changes: {} };
    try {
      seen = await this.bench.host.read({ ...look, live: this.live });
      this.problem = null;
    } catch (error) {
      this.problem = messageOf(error);
    }
    if (disk.revision !== revision) return this.look();
    disk.seen(seen);
    this.drafts.prune();
    this.hasLooked = true;
    if (disk.revision === revision && before[0] && before[1] === this.problem) return;
    this.drafts.remember();
    this.bench.changed();
  }

  /** False if the user would not have one written. They go one at a time, since each needs the last one's stamp. */
  write(chosen: (draft: FileDraft) => boolean): Promise<boolean> {
    const writing = this.queue.then(async () => {
      const errors: unknown[] = [];
      let isAllWritten = true;
      // The main file goes last, since it says which of the others are part of the program.
      const isMain = ({ pane }: FileDraft) => Number(pane?.dialect === "cuda" && pane.isMain);
      for (const draft of this.drafts.all.filter(chosen).sort((one, other) => isMain(one) - isMain(other))) {
        const isWritten = await this.writeOne(draft, false).catch((error: unknown) => void errors.push(error));
        isAllWritten &&= !!isWritten;
      }
      this.drafts.remember();
      if (errors.length > 0) throw errors[0];
      return isAllWritten;
    });
    this.queue = writing.catch(() => undefined);
    return writing;
  }

  /** Saves a draft to a file of the user's choosing. Resolves to what was done, or to null. */
  async saveElsewhere(draft: FileDraft): Promise<string | null> {
    const { path, text } = draft;
    const said = await this.bench.host.saveAs(path.slice(path.lastIndexOf("/") + 1), text);
    if (said !== null && draft.text === text) this.drafts.drop(draft);
    return said;
  }

  private async writeOne(draft: FileDraft, overwrite: boolean): Promise<boolean> {
    while (this.moving) await this.moving;
    const [write, { source, host }] = [this.drafts.writeOf(draft, overwrite), this.bench];
    if (!write || !this.drafts.all.includes(draft)) return true;
    if (!source) throw new Refusal(`${draft.path} cannot be saved from here until its %port line is back.`);
    let refusal: Refusal;
    try {
      draft.isSaving = true;
      this.drafts.written(draft, write, (await host.write(source, write)).stamp);
      return true;
    } catch (error) {
      if (!isRefusal(error, "changed-on-disk") && !isRefusal(error, "not-part")) throw error;
      refusal = error;
    } finally {
      draft.isSaving = false;
    }
    await this.unsettled;
    const now = this.drafts.writeOf(draft);
    if (now?.stamp !== write.stamp || now.name !== write.name) return this.writeOne(draft, false);
    void this.look();
    const choice = await this.bench.ask(refusal.message, [
      ...(refusal.kind === "not-part" ? [] : [OVERWRITE]),
      ELSEWHERE,
      DISCARD,
    ]);
    if (choice === OVERWRITE) return this.writeOne(draft, true);
    if (choice === DISCARD) this.drafts.drop(draft);
    if (choice === ELSEWHERE) await this.saveElsewhere(draft);
    draft.isRefused = true;
    return !this.drafts.all.includes(draft);
  }
}
