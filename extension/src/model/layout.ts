/**
 * Lays the panes out in whole lines, so that they line up with nothing to measure. Long lines are broken here and not
 * by the browser, whose breaks are unknown until a line is drawn.
 */
import type { Column, Line } from "./comparison";
import type { Span } from "./lines";

export const TAB_SIZE = 4;
const CONTEXT = 2;
const LEAST_UNCHANGED = 16;
const LEAST_ADDED = 10;

/** Row 2k holds the lines that ports add ahead of CUDA line k, and row 2k + 1 that line and what it became. */
export interface Fold {
  rows: Span;
  kind: "unchanged" | "added";
}

/** Stands in for lines `from` to `to`, which may be none: so many blank lines, and bars for folds. */
export interface Gap {
  from: number;
  to: number;
  parts: (number | (Fold & { lines: number }))[];
}

export interface Wrap {
  breaks: number[];
  indent: number;
}

export interface Placed {
  rows: number[];
  wraps: Map<number, Wrap>;
  gaps: Gap[];
}

export interface Choices {
  /** Characters on a line of a pane, or Infinity. */
  width: number;
  folding: boolean;
  opened: Span[];
}

export function layOut(columns: Column[], cudaLines: number, choices: Choices): { placed: Placed[]; height: number } {
  const count = 2 * cudaLines + 1;
  const placed = columns.map(
    (column): Placed => ({ rows: rowsOf(column.lines), wraps: wrapsOf(column.lines, choices.width), gaps: [] }),
  );
  const heights = placed.map(({ rows, wraps }) => {
    const own = new Int32Array(count);
    rows.forEach((row, line) => (own[row] = (own[row] ?? 0) + 1 + (wraps.get(line)?.breaks.length ?? 0)));
    return own;
  });
  const tallest = Int32Array.from({ length: count }, (_, row) => Math.max(0, ...heights.map((own) => own[row] ?? 0)));
  const folds = choices.folding ? foldsOf(columns, placed, count, choices.opened) : [];
  const byStart = new Map(folds.map((fold) => [fold.rows[0], fold]));
  placed.forEach((column, index) => (column.gaps = gapsOf(column.rows, heights[index] ?? tallest, tallest, byStart)));
  const sum = (rows: Int32Array) => rows.reduce((total, height) => total + height, 0);
  return {
    placed,
    height: folds.reduce((total, fold) => total + 1 - sum(tallest.subarray(...fold.rows)), sum(tallest)),
  };
}

function rowsOf(lines: Line[]): number[] {
  let reached = -1;
  const rows = lines.map(({ origin }) => {
    reached = Math.max(reached, origin ?? -1);
    return 2 * reached + (origin === null ? 2 : 1);
  });
  // A line that is added in the middle of what one CUDA line became stays with it.
  for (let line = rows.length - 2; line >= 0; line--) rows[line] = Math.min(rows[line] ?? 0, rows[line + 1] ?? 0);
  return rows;
}

function foldsOf(columns: Column[], placed: Placed[], count: number, opened: Span[]): Fold[] {
  const [changed, noticed, most] = [new Uint8Array(count), new Uint8Array(count), new Int32Array(count)];
  columns.forEach(({ lines }, index) => {
    const own = new Int32Array(count);
    lines.forEach((line, at) => {
      const row = placed[index]?.rows[at] ?? 0;
      most[row] = Math.max(most[row] ?? 0, (own[row] = (own[row] ?? 0) + 1));
      if (line.state !== "same") changed[row] = 1;
      if (line.state === "edited" || line.problems.length > 0 || line.conflict || line.override)
        changed[row] = noticed[row] = 1;
    });
  });
  const folds: Fold[] = [];
  let start = 0;
  for (let row = 0; row <= count; row++) {
    if (row < count && !changed[row]) continue;
    const rows: Span = [start === 0 ? 0 : start + 2 * CONTEXT, row === count ? count : row - 2 * CONTEXT];
    // With one pane there is nothing that a line could be unchanged from.
    if (rows[1] - rows[0] >= 2 * LEAST_UNCHANGED && columns.length > 1) folds.push({ rows, kind: "unchanged" });
    if (row % 2 === 0 && !noticed[row] && (most[row] ?? 0) >= LEAST_ADDED)
      folds.push({ rows: [row, row + 1], kind: "added" });
    start = row + 1;
  }
  return folds.filter(({ rows }) => !opened.some(([from, to]) => from < rows[1] && rows[0] < to));
}

function gapsOf(rows: number[], own: Int32Array, tallest: Int32Array, folds: Map<number, Fold>): Gap[] {
  const gaps: Gap[] = [];
  let gap: Gap = { from: 0, to: 0, parts: [] };
  let line = 0;
  const passLinesBefore = (row: number) => {
    while ((rows[line] ?? Infinity) < row) line++;
  };
  for (let row = 0; row < tallest.length; row++) {
    const fold = folds.get(row);
    if (fold) {
      passLinesBefore(fold.rows[1]);
      gap.parts.push({ ...fold, lines: line - gap.to });
      gap.to = line;
      row = fold.rows[1] - 1;
      continue;
    }
    if (own[row]) {
      passLinesBefore(row + 1);
      if (gap.parts.length > 0) gaps.push(gap);
      gap = { from: line, to: line, parts: [] };
    }
    const blank = (tallest[row] ?? 0) - (own[row] ?? 0);
    const last = gap.parts.at(-1);
    if (blank > 0 && typeof last === "number") gap.parts[gap.parts.length - 1] = last + blank;
    else if (blank > 0) gap.parts.push(blank);
  }
  return gap.parts.length > 0 ? [...gaps, gap] : gaps;
}

function wrapsOf(lines: Line[], width: number): Map<number, Wrap> {
  const wraps = new Map<number, Wrap>();
  lines.forEach(({ text, override }, index) => {
    const room = Math.max(16, width - (override ? override.value.length + 3 : 0));
    const wrap = text.length > room || text.includes("\t") ? wrapLine(text, room) : null;
    if (wrap?.breaks.length) wraps.set(index, wrap);
  });
  return wraps;
}

/** Breaks after a space or an opening bracket where it can, and never inside a character. */
export function wrapLine(text: string, width: number): Wrap {
  const margin = /^\s*/.exec(text)?.[0] ?? "";
  const indent = Math.min(margin.replaceAll("\t", " ".repeat(TAB_SIZE)).length + 2, Math.floor(width / 2));
  const breaks: number[] = [];
  let [start, column, soft] = [margin.length, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    column += character === "\t" ? TAB_SIZE - (column % TAB_SIZE) : 1;
    if (column > width && at > start && !/[\s\udc00-\udfff]/.test(character)) {
      start = soft > start && at - soft < (width - indent) * 0.7 ? soft : at;
      breaks.push(start);
      [at, column] = [start - 1, indent];
    } else if (/[\s(,]/.test(character)) {
      soft = at + 1;
    }
  }
  return { breaks, indent };
}
