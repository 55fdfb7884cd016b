/** The sentence below the panes: why the line that is pointed at changed, and any note on it. */
import type { JSX } from "preact";
import type { Column } from "../model/comparison";
import { isNotFullyRun } from "../model/coverage";
import type { Dialect } from "../model/report";
import { COVERAGE, label } from "../model/wording";
import { Badge, Prose } from "./parts";

/** `line` counts from 0. */
export interface Spot {
  dialect: Dialect;
  line: number;
}

/** For each column, the lines that belong with `spot`. */
export function counterparts(columns: Column[], spot: Spot | null): number[][] {
  const origin = spot && columns.find((column) => column.dialect === spot.dialect)?.lines[spot.line]?.origin;
  return columns.map(({ dialect, lines }) => {
    if (origin == null) return dialect === spot?.dialect ? [spot.line] : [];
    return lines.flatMap((line, index) => (line.origin === origin ? [index] : []));
  });
}

interface Props {
  columns: Column[];
  lit: number[][];
  spot: Spot | null;
  editable: boolean;
}

export function Why({ columns, lit, spot, editable }: Props): JSX.Element {
  // Pointing at a port asks about that port, and pointing at the CUDA about both.
  const asked = columns
    .map(({ dialect, lines }, index) => ({ dialect, lines: (lit[index] ?? []).flatMap((at) => lines[at] ?? []) }))
    .filter(({ dialect }) => spot?.dialect === "cuda" || dialect === spot?.dialect);
  const problems = asked.flatMap(({ lines }) => lines.flatMap((line) => line.problems));
  const reasons = asked
    .map(({ dialect, lines }) => ({ dialect, text: [...new Set(lines.flatMap((line) => line.reasons))].join(" ") }))
    .filter(({ text }) => text);
  const own = spot && columns.find((column) => column.dialect === spot.dialect)?.lines[spot.line];
  const unrun = own && isNotFullyRun(own) ? own.coverage : undefined;
  const unchanged = asked.every(({ lines }) => lines.every((line) => line.state === "same"));
  const hint = `Point at a line to see why it changed.${editable ? " Edit any pane, and press Shift+Enter to verify." : ""}`;
  return (
    <div class="pkw-why" role="status">
      {problems.map(({ severity, text }) => (
        <div>
          <Badge kind={severity} /> <Prose text={text} />
        </div>
      ))}
      {unrun && <div>{COVERAGE[unrun]}</div>}
      {reasons.map(({ dialect, text }) => (
        <div>
          {dialect !== "cuda" && <b>{label(dialect)} </b>}
          <Prose text={text} />
        </div>
      ))}
      {problems.length + reasons.length === 0 && !unrun && (
        <span class="pkw-faint">{spot && unchanged && columns.length > 1 ? "This line needs no change." : hint}</span>
      )}
    </div>
  );
}
