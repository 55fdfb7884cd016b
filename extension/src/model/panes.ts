/** A report's files, each of which has a pane. */
import { heading } from "./cellEdits";
import { DIALECTS } from "./report";
import type { Dialect, Home, Report, SourceFile } from "./report";

export interface Pane {
  dialect: Dialect;
  file: SourceFile;
  isMain: boolean;
}

/** A pane whose text belongs in a file. */
export interface FilePane extends Pane {
  home: Home & { path: string };
}

export function panesOf(report: Report): Pane[] {
  return DIALECTS.flatMap((dialect) =>
    (report.files[dialect] ?? []).map((file, index) => ({ dialect, file, isMain: index === 0 })),
  );
}

/** The same for a pane whatever its program is called. */
export function keyOf({ dialect, file, isMain }: Pane): string {
  return heading(dialect, isMain ? null : file.name);
}

export function homeOf(report: Report, { dialect, file }: Pane): Home | undefined {
  return report.bench?.homes[dialect]?.[file.name];
}

export function inFile(report: Report, pane: Pane): FilePane | undefined {
  const home = homeOf(report, pane);
  return home?.path ? { ...pane, home: { ...home, path: home.path } } : undefined;
}

export function filePanesOf(report: Report): FilePane[] {
  return panesOf(report).flatMap((pane) => inFile(report, pane) ?? []);
}

export function cellPanesOf(report: Report): Pane[] {
  return panesOf(report).filter((pane) => homeOf(report, pane)?.path === null);
}
