/** Text that was typed into files' panes and is not on disk yet, and what the disk holds in its place. */
import type { Write } from "./channel";
import { DiskState } from "./diskState";
import type { Version } from "./diskState";
import type { Host } from "./host";
import { filePanesOf, keyOf } from "./panes";
import type { FilePane } from "./panes";
import { EMPTY_REPORT } from "./report";
import type { Report } from "./report";

/** `stamp` is of the file that the text was typed over. */
export interface FileDraft extends Version {
  path: string;
  /** The pane that it was typed into. null for one that was stored, and whose file has since left the program. */
  pane: FilePane | null;
  /** It was typed over the file's text, so whatever translation is on record for that still holds. */
  keepsBase: boolean;
  /** It stays even if it comes to equal the file's text, since that is about to change or is missing. */
  isSaving?: boolean;
  /** The user would not have it written, and is not asked again at each pause in their typing. */
  isRefused?: boolean;
}

export class FileDrafts {
  readonly disk = new DiskState();
  private report = EMPTY_REPORT;
  private drafts: FileDraft[] = [];
  private readonly recalled = new Set<string>();
  private stored = new Set<string>();

  constructor(private readonly store: Pick<Host, "recall" | "remember">) {}

  get all(): FileDraft[] {
    return [...this.drafts];
  }

  /** Those that have no pane to show them. */
  get orphans(): FileDraft[] {
    return this.drafts.filter((draft) => !this.paneOf(draft));
  }

  at(path: string): FileDraft | undefined {
    return this.drafts.find((draft) => draft.path === path);
  }

  text(pane: FilePane): string {
    return (this.at(pane.home.path) ?? this.disk.held(pane)).text;
  }

  /** A header that a port shares with the CUDA has a pane in each. */
  paneOf({ path, pane: own }: FileDraft): FilePane | undefined {
    const panes = filePanesOf(this.report).filter(({ home }) => home.path === path);
    return panes.find((pane) => pane.dialect === own?.dialect) ?? panes[0];
  }

  /** Whether its file has been changed by someone else since it was begun. */
  isOvertaken(draft: FileDraft): boolean {
    const pane = this.paneOf(draft);
    return !!pane && !draft.isSaving && ![draft.stamp, null].includes(this.disk.stamp(pane));
  }

  /** The pane's draft, which is begun if it has none. */
  begin(pane: FilePane): FileDraft {
    const { isRead, ...held } = this.disk.held(pane);
    const draft = this.at(pane.home.path) ?? { ...held, path: pane.home.path, pane, keepsBase: isRead };
    if (!this.drafts.includes(draft)) this.drafts.push(draft);
    return draft;
  }

  set(pane: FilePane, text: string): void {
    this.begin(pane).text = text;
    this.prune();
  }

  drop(draft: FileDraft): void {
    this.drafts = this.drafts.filter((other) => other !== draft);
    this.remember();
  }

  /** Drops those that say nothing new. */
  prune(): void {
    this.drafts = this.drafts.filter((draft) => {
      const pane = this.paneOf(draft);
      return !pane || draft.isSaving || draft.text !== this.disk.held(pane).text;
    });
  }

  writeOf(draft: FileDraft, overwrite = false): Write | null {
    const pane = this.paneOf(draft);
    if (!pane) return null;
    const { text, stamp, base, keepsBase } = draft;
    const place = { dialect: pane.dialect, name: pane.file.name, folder: pane.home.folder };
    return { ...place, text, stamp, base, overwrite, keeps_base: keepsBase };
  }

  written(draft: FileDraft, { text, base }: Write, stamp: string): void {
    const pane = this.paneOf(draft);
    if (pane) this.disk.written(pane, { text, base, stamp });
    if (draft.text === text) this.drop(draft);
    else Object.assign(draft, { stamp, keepsBase: true, isRefused: false });
  }

  /** With `isSameProgram`, a draft follows its pane to whatever file that now has. */
  show(report: Report, isSameProgram: boolean): void {
    const panes = filePanesOf((this.report = report));
    this.disk.show(report);
    this.recall(panes);
    for (const draft of this.drafts) {
      const own = draft.pane && keyOf(draft.pane);
      const hasMovedTo = ({ home }: FilePane) =>
        !this.at(home.path) && (isSameProgram || (!!draft.stamp && [home.stamp, home.was].includes(draft.stamp)));
      const pane = this.paneOf(draft) ?? panes.find((candidate) => keyOf(candidate) === own && hasMovedTo(candidate));
      if (pane) Object.assign(draft, { pane, path: pane.home.path });
      // The run only merged a new translation into the file, and the next one does that again.
      if (pane && pane.home.was === draft.stamp && this.disk.stamp(pane) === pane.home.stamp)
        Object.assign(draft, { stamp: pane.home.stamp, keepsBase: false });
    }
    this.prune();
    this.remember();
  }

  /** Stores them for the next view of these files. */
  remember(): void {
    for (const path of this.stored) if (!this.at(path)) this.store.remember?.(path, undefined);
    for (const { path, text, base, stamp, keepsBase } of this.drafts)
      this.store.remember?.(path, { text, base, stamp, kept: false, keeps_base: keepsBase });
    this.stored = new Set(this.drafts.map((draft) => draft.path));
  }

  private recall(panes: FilePane[]): void {
    const left = this.store.recall?.(panes.map(({ home }) => home.path)) ?? {};
    for (const [key, entry] of Object.entries(left)) {
      // A port of the user's own may have been stored by its absolute path.
      const pane =
        panes.find(({ home }) => home.path === key) ??
        panes.find(({ home }) => key.startsWith("/") && key.endsWith(`/${home.path}`) && entry?.stamp === home.stamp);
      if (!entry || this.stored.has(key)) continue;
      const [path, { text, base, stamp = pane?.home.stamp ?? null }] = [pane?.home.path ?? key, entry];
      if (entry.kept && pane && entry.run === this.report.run) {
        if (!this.recalled.has(key)) this.disk.written(pane, { text, base, stamp });
      } else if (entry.kept) this.store.remember?.(key, undefined);
      else if (!this.at(path)) {
        this.drafts.push({ path, pane: pane ?? null, text, base, stamp, keepsBase: !!entry.keeps_base });
        this.stored.add(key);
      }
      this.recalled.add(key);
    }
  }
}
