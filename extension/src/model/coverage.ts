/** Which lines of device code ran. */
import type { Column, Line, Version } from "./comparison";
import type { CoveredLine } from "./report";

/** `columns` are those of `versions`, in the same order. */
export function withCoverage(columns: Column[], versions: Version[], coverage: CoveredLine[]): Column[] {
  if (coverage.length === 0) return columns;
  return columns.map((column, index) => {
    const own = coverage.filter(
      ({ dialect, file }) => dialect === column.dialect && file === versions[index]?.file.name,
    );
    const states = new Map(own.map(({ line, state }) => [column.moved.get(line - 1), state]));
    return { ...column, lines: column.lines.map((line, at) => ({ ...line, coverage: states.get(at) })) };
  });
}

export function isNotFullyRun({ coverage }: Line): boolean {
  return coverage === "partly" || coverage === "never";
}
