/** The one owner of the panes' text: what was typed, what the cell and the disk hold, and what the report was made from. */
import type { Bench } from "./bench";
import { CellDrafts } from "./cellDrafts";
import { FileDrafts } from "./fileDrafts";
import { FileTraffic } from "./fileTraffic";
import { homeOf, inFile, panesOf } from "./panes";
import type { Pane } from "./panes";
import { writtenText } from "./report";

const KEEP_AFTER_MS = 700;

export class Documents {
  readonly cell = new CellDrafts();
  readonly files: FileDrafts;
  readonly traffic: FileTraffic;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly bench: Bench) {
    this.files = new FileDrafts(bench.host);
    this.traffic = new FileTraffic(bench, this.files);
  }

  /** Whether a pane, the cell or a file is not as it was verified. */
  get differ(): boolean {
    const isEdited = (pane: Pane) => this.text(pane) !== writtenText(pane.file);
    return this.cell.hidesAny || this.files.disk.changed.length > 0 || panesOf(this.bench.report).some(isEdited);
  }

  get unsaved(): boolean {
    return this.files.all.length > 0;
  }

  text(pane: Pane): string {
    const own = inFile(this.bench.report, pane);
    return own ? this.files.text(own) : this.cell.text(pane);
  }

  canEdit(pane: Pane): boolean {
    return this.bench.source !== null && homeOf(this.bench.report, pane) !== undefined && !this.cell.isHidden(pane);
  }

  edit(pane: Pane, text: string): void {
    const own = inFile(this.bench.report, pane);
    if (own) this.files.set(own, text);
    else this.cell.set(pane, text);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.keep(), KEEP_AFTER_MS);
    this.bench.changed();
  }

  /** Keeps what was just typed, without waiting for a pause. */
  flush(): void {
    if (this.timer !== undefined) void this.keep();
  }

  /** Puts edits into the cell and into the ports' files. A file of the user's own waits for `save`. */
  keep(): Promise<void> {
    this.intoCell();
    return this.bench.attempt(() => this.traffic.write((draft) => draft.base !== null && !draft.isRefused));
  }

  /** False if some pane's edit could not be saved. The file of `forced` is written even if it has no edit. */
  async save(forced?: Pane): Promise<boolean> {
    const own = forced && inFile(this.bench.report, forced);
    if (own) this.files.begin(own).isSaving = true;
    this.intoCell();
    let saved = false;
    await this.bench.attempt(async () => (saved = await this.traffic.write(() => true)));
    return saved;
  }

  private intoCell(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const body = this.bench.source?.body;
    if (body != null) this.bench.rewrite({ body: this.cell.intoCell(body) });
    this.files.remember();
  }
}
