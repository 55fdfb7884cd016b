/** Relates the lines and the tokens of two texts. */
import { diffArrays } from "diff";

export type Span = [from: number, to: number];

/** Lines `old` became lines `now`. */
export interface Change {
  old: Span;
  now: Span;
}

const PATIENCE_MS = 150;
const MOST_PAIRS = 10000;
const TOKEN = /[\p{L}\p{N}_]+|<<<|>>>|::|->|\S/gu;

export function changes(before: readonly string[], after: readonly string[]): Change[] {
  const most = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < most && before[head] === after[head]) head++;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [oldEnd, nowEnd] = [before.length - tail, after.length - tail];
  const parts = diffArrays(before.slice(head, oldEnd), after.slice(head, nowEnd), { timeout: PATIENCE_MS });
  // Coarser, but still true.
  if (!parts) return [{ old: [head, oldEnd], now: [head, nowEnd] }];

  const found: Change[] = [];
  let [old, now] = [head, head];
  let open: Change | null = null;
  for (const part of parts) {
    if (!part.added && !part.removed) open = null;
    else if (!open) found.push((open = { old: [old, old], now: [now, now] }));
    if (!part.added) old += part.count;
    if (!part.removed) now += part.count;
    if (open) [open.old[1], open.now[1]] = [old, now];
  }
  return found;
}

/** For each line of `after`, the index of the line of `before` that it is or took the place of. */
export function matchLines(before: readonly string[], after: readonly string[]): (number | null)[] {
  const origins: (number | null)[] = [];
  let shift = 0;
  for (const { old, now } of changes(before, after)) {
    while (origins.length < now[0]) origins.push(origins.length + shift);
    const offset = bestOffset(before.slice(...old), after.slice(...now));
    for (let line = old[0] + offset; origins.length < now[1]; line++)
      origins.push(old[0] <= line && line < old[1] ? line : null);
    shift = old[1] - now[1];
  }
  while (origins.length < after.length) origins.push(origins.length + shift);
  return origins;
}

/** Where the lines `now` lie along the lines `old`, going by how alike their ends are. */
function bestOffset(old: string[], now: string[]): number {
  const spare = old.length - now.length;
  if (Math.abs(spare) * Math.max(1, now.length) > MOST_PAIRS) return 0;
  const offsets = Array.from({ length: Math.abs(spare) + 1 }, (_, step) => step * Math.sign(spare));
  const shared = (one: string, other: string) => other.length - replacement(one, other).insert.length;
  const scores = offsets.map((offset) =>
    now.reduce((sum, line, at) => sum + shared(old[at + offset]?.trim() ?? "", line.trim()), 0),
  );
  return offsets[scores.indexOf(Math.max(...scores))] ?? 0;
}

/** The stretches of each text that the other lacks. A stretch never crosses a line's end. */
export function changedTokens(before: string, after: string): { old: Span[]; now: Span[] } {
  const [oldTokens, nowTokens] = [[...before.matchAll(TOKEN)], [...after.matchAll(TOKEN)]];
  const found = changes(
    oldTokens.map((token) => token[0]),
    nowTokens.map((token) => token[0]),
  );
  return {
    old: found.flatMap((change) => stretches(before, oldTokens.slice(...change.old))),
    now: found.flatMap((change) => stretches(after, nowTokens.slice(...change.now))),
  };
}

function stretches(text: string, tokens: RegExpExecArray[]): Span[] {
  const spans: Span[] = [];
  for (const token of tokens) {
    const last = spans.at(-1);
    if (last && !text.slice(last[1], token.index).includes("\n")) last[1] = token.index + token[0].length;
    else spans.push([token.index, token.index + token[0].length]);
  }
  return spans;
}

/** The one replacement that turns `before` into `after`, so that cursors outside it stay put. */
export function replacement(before: string, after: string): { from: number; to: number; insert: string } {
  const most = Math.min(before.length, after.length);
  let from = 0;
  let tail = 0;
  while (from < most && before[from] === after[from]) from++;
  while (tail < most - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}
