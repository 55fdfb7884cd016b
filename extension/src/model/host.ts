/** What the workbench needs of the page that it is in. */
import type { Bundle, Channel, Look, Seen, Source, Write } from "./channel";
import type { Dialect, Origin } from "./report";

/** A file's draft, as it is stored. docs/workbench.md has the format. */
export interface Remembered {
  text: string;
  base: string | null;
  kept: boolean;
  stamp?: string | null;
  run?: string;
  keeps_base?: boolean;
}

export interface Preferences {
  foldUnchanged: boolean;
  wrapLines: boolean;
  hiddenPanes: Dialect[];
  paneHeight: number;
  fontSize: number;
}

export const DEFAULT_PREFERENCES: Preferences = {
  foldUnchanged: true,
  wrapLines: true,
  hiddenPanes: [],
  paneHeight: 480,
  fontSize: 12,
};

export interface Host {
  readonly channel: Channel;
  readonly preferences: Preferences;
  /** The magic as it stands now, or null if the report may not be run again from here. */
  source(origin: Origin): Source | null;
  /** Whether the magic has been changed in a way that `source` cannot follow, or taken away. */
  magicIsLost?(): boolean;
  /** Writes the magic back, and says whether it could. Absent where a cell cannot be changed. */
  keepSource?(source: Source): boolean;
  /** Saves a newer report in place of the one shown. */
  keepReport?(bundle: Bundle): void;
  read(look: Look): Promise<Seen>;
  /** Resolves to the file's new stamp. */
  write(source: Source, write: Write): Promise<{ stamp: string }>;
  /** Keeps a file's draft for the next view, or with `undefined` forgets it. */
  remember?(path: string, draft: Remembered | undefined): void;
  /** By path, the drafts that earlier views left: those of `paths`, and any that no other workbench could claim. */
  recall?(paths: string[]): Partial<Record<string, Remembered>>;
  /** Whether a report that is not finished is still being made by its cell. */
  cellIsRunning?(): boolean;
  /** For a kernel that does not hear Stop while its cell runs. */
  interrupt?(): void;
  /** Resolves to what was done, for the user to read, or to null if they cancel. */
  saveAs(name: string, text: string): Promise<string | null>;
}
