/** How the files on disk differ from those that a report was made from. */
import type { Look, Seen } from "./channel";
import { filePanesOf } from "./panes";
import type { FilePane } from "./panes";
import { baseText, EMPTY_REPORT, writtenText } from "./report";
import type { Report } from "./report";

/** A file's text at some time, and the translation that it is an edit of. */
export interface Version {
  text: string;
  stamp: string | null;
  base: string | null;
}

interface Change {
  /** Of the file now. null if it is gone. */
  stamp: string | null;
  /** The last text that was read or written. */
  version?: Version;
  /** The report's own text has been saved to a new file. */
  isAsRun?: boolean;
}

export class DiskState {
  /** Goes up with whatever would make a look that is under way out of date. */
  revision = 0;
  private report = EMPTY_REPORT;
  private readonly changes = new Map<string, Change>();

  /** The files that are not as they were verified. */
  get changed(): string[] {
    return [...this.changes].filter(([, change]) => !change.isAsRun).map(([path]) => path);
  }

  get missing(): string[] {
    return this.changed.filter((path) => this.changes.get(path)?.stamp === null);
  }

  /** What a pane holds if nothing is typed into it, and whether that came from the file and not from the report. */
  held({ file, home }: FilePane): Version & { isRead: boolean } {
    const version = this.changes.get(home.path)?.version;
    return { text: writtenText(file), stamp: home.stamp, base: baseText(file), ...version, isRead: !!version };
  }

  /** The file's stamp at the last look. */
  stamp({ home }: FilePane): string | null {
    return (this.changes.get(home.path) ?? home).stamp;
  }

  /** A change that the report may have been made before stays, until the next look. */
  show(report: Report): void {
    const [earlier, panes, stamps] = [panesByPath(this.report), panesByPath(report), stampsOf(report)];
    for (const [path, change] of this.changes) {
      const [old, now] = [earlier.get(path), panes.get(path)];
      if (old && now && old.home.stamp === now.home.stamp && writtenText(old.file) === writtenText(now.file)) continue;
      change.isAsRun = false;
      if (!(path in stamps) || [stamps[path], now?.home.was].includes(change.stamp)) this.changes.delete(path);
    }
    this.report = report;
    this.revision++;
  }

  written(pane: FilePane, version: Version): void {
    const { path, stamp } = pane.home;
    const isSame = version.text === writtenText(pane.file);
    if (isSame && version.stamp === stamp) this.changes.delete(path);
    else this.changes.set(path, { stamp: version.stamp, version, isAsRun: isSame && stamp === null });
    this.revision++;
  }

  look(): Omit<Look, "live"> {
    const stamps = stampsOf(this.report);
    for (const [path, { stamp }] of this.changes) stamps[path] = stamp;
    return { from: this.report.bench?.folder ?? ".", stamps, texts: [...panesByPath(this.report).keys()] };
  }

  seen({ changes }: Seen): void {
    const [panes, stamps] = [panesByPath(this.report), stampsOf(this.report)];
    for (const [path, { stamp, text }] of Object.entries(changes)) {
      const [pane, last] = [panes.get(path), this.changes.get(path)?.version];
      // A file that turns up where a port had none is the user's own.
      const base = last ? last.base : pane?.home.stamp ? baseText(pane.file) : null;
      if (stamp === stamps[path]) this.changes.delete(path);
      else this.changes.set(path, { stamp, version: text === undefined ? last : { text, stamp, base } });
      this.revision++;
    }
  }
}

function panesByPath(report: Report): Map<string, FilePane> {
  return new Map(filePanesOf(report).map((pane) => [pane.home.path, pane]));
}

function stampsOf(report: Report): Record<string, string | null> {
  const homes = filePanesOf(report).map(({ home }) => [home.path, home.stamp] as const);
  const inputs = Object.entries(report.bench?.inputs ?? {}).map(([path, stamp]) => [path, stamp ?? null] as const);
  return Object.fromEntries([...inputs, ...homes]);
}
