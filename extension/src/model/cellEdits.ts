/** Edits to ports, kept as comments below a cell's CUDA. docs/workbench.md gives the format; the kernel reads it. */
import { changes } from "./lines";
import type { Span } from "./lines";

export const HEADING = /^\/\/%% (hip|sycl) edits v\d+(?: to (.+?))?\s*$/;
export const END = "//%% end";
const HUNK = /^\/\/@@ (\d+)(?:(?: only)? in \w+)?(?: [123]D)?\s*$/;
const SIGNATURE = /^(?![\s#/])[^=]*?(\w+)\s*\([^(]*(?:(?<![;\s])|\})\s*$/;
const CONTEXTS = [3, 6, 12, 24];

/** The lines below a heading. Unless it is `closed` by an END, they may run on into a comment. */
export interface Block {
  lines: string[];
  closed: boolean;
  /** Whether it is written as version 2. */
  hasRanks?: boolean;
}

/** `comments` stand below the blocks, and are no part of the CUDA. */
export interface CellBody {
  cuda: string;
  blocks: Map<string, Block>;
  comments: string[];
}

/** In version 1, each work-item of a SYCL translation had three dimensions. */
export function hasRanks(dialect: string, base: string): boolean {
  return dialect === "sycl" && /nd_item<[12]> \w/.test(base);
}

/** A block's key, whatever its version. `header` is null for the main file, whose name changes with the cell's. */
export function heading(dialect: string, header: string | null): string {
  return `//%% ${dialect} edits v1${header === null ? "" : ` to ${header}`}`;
}

export function splitBody(body: string): CellBody {
  const lines = body.split("\n");
  const blocks = new Map<string, Block>();
  let block: Block | null = null;
  const outside = lines.map((line) => {
    if (HEADING.test(line)) {
      const key = line.trimEnd().replace(/^(\/\/%% \w+ edits) v2\b/, "$1 v1");
      const earlier = blocks.get(key);
      block = { lines: earlier?.lines ?? [], closed: false };
      if (key !== line.trimEnd() && (!earlier || earlier.hasRanks)) block.hasRanks = true;
      blocks.set(key, block);
    } else if (block && line.trimEnd() === END) [block.closed, block] = [true, null];
    else if (block && line.startsWith("//")) block.lines.push(line);
    else return ((block = null), line);
    // Code below a block keeps its line numbers.
    return "";
  });
  const first = lines.findIndex((line) => HEADING.test(line));
  const isAllComment = first >= 0 && outside.slice(first).every((line) => /^\s*(\/\/|$)/.test(line));
  const comments = isAllComment
    ? outside
        .splice(first)
        .join("\n")
        .replace(/^\n+|\n+$/g, "")
    : "";
  return { cuda: outside.join("\n").replace(/\n+$/, ""), blocks, comments: comments ? comments.split("\n") : [] };
}

export function joinBody({ cuda, blocks, comments }: CellBody): string {
  const kept = [...blocks]
    .filter(([, { lines }]) => lines.length > 0)
    .map(([key, { lines, closed, hasRanks }]) =>
      [hasRanks || lines.some(tellsWhere) ? key.replace(" v1", " v2") : key, ...lines, ...(closed ? [END] : [])].join(
        "\n",
      ),
    );
  return [cuda.replace(/\n+$/, ""), ...kept, ...(comments.length > 0 ? [comments.join("\n")] : [])].join("\n\n");
}

/** Version 1 has only a number there. */
function tellsWhere(line: string): boolean {
  return HUNK.test(line) && /\d \w/.test(line);
}

/** The block's own lines. `// note` reads as a kept line and `//- bullet` as a removed one, so `base` decides. */
export function withoutComment({ lines, closed }: Block, base: string): string[] {
  if (closed) return lines;
  const known = new Set(base.split("\n").map((line) => line.trim()));
  const isKnown = (line: string) => line.length > 2 && known.has(line.slice(3).trim());
  const start = lines.findLastIndex((line) => HUNK.test(line)) + 1;
  const hunk = lines.slice(start);
  const signs = /^[-+ ]*/.exec(hunk.map((line) => line[2] ?? " ").join(""))?.[0] ?? "";
  let end = 0;
  for (const { 0: change, index } of signs.matchAll(/-+\+*|\++/g)) {
    const [above, first, below] = [hunk[index - 1] ?? "", hunk[index] ?? "", hunk[index + change.length] ?? ""];
    const endsFile = change.startsWith("-") ? isKnown(first) : above.slice(3) === base.split("\n").at(-1);
    if (end > 0 && !isKnown(below) && !(endsFile && hunk.slice(end, index).every(isKnown))) break;
    end = index + change.length;
  }
  const context = Math.max(signs.search(/[-+]/), ...CONTEXTS.slice(0, 1));
  const kept = hunk.slice(end, end + (/^ */.exec(signs.slice(end))?.[0].length ?? 0));
  const most = HUNK.exec(lines[start - 1] ?? "")?.[1] === "1" ? kept.findIndex((line) => !isKnown(line)) : context;
  return lines.slice(0, start + end + (most < 0 ? kept : kept.slice(0, most)).findLastIndex(isKnown) + 1);
}

/** The comments that were typed among a block's own lines, where they read as kept lines that `base` lacks. */
export function notesIn(lines: string[], base: string): string[] {
  const known = new Set(base.split("\n").map((line) => line.trim()));
  const isKept = (line = "") => !HUNK.test(line) && !/^\/\/[-+]/.test(line);
  const isOdd = (line: string) => isKept(line) && !known.has(line.slice(3).trim());
  const rest = lines.filter((line) => !isOdd(line));
  const applied = applyBlock(base, rest);
  const bare = (block: string[]) => block.map((line) => line.replace(HUNK, "//@@ $1")).join("\n");
  if (applied !== null && bare(toBlock(base, applied)) === bare(rest)) return lines.filter(isOdd);
  // The translation has changed too, so only a place where the view writes no kept line tells.
  return lines.filter((line, index) => {
    const start = lines.findLastIndex((text, at) => at < index && !isKept(text));
    const next = lines.findIndex((text, at) => at > index && !isKept(text));
    const length = (next < 0 ? lines.length : next) - start - 1;
    const isAtAnEnd = next < 0 || HUNK.test(lines[start] ?? "") || HUNK.test(lines[next] ?? "");
    const isTooLong = isAtAnEnd && length > Math.min(...CONTEXTS) && !CONTEXTS.includes(length);
    return isOdd(line) && (start < 0 || isTooLong || !line.startsWith("// "));
  });
}

export function toBlock(base: string, text: string): string[] {
  const [before, after] = [base.split("\n"), text.split("\n")];
  const block: string[] = [];
  const add = (sign: string, lines: string[]) => lines.forEach((line) => block.push(`//${sign}${line}`));
  let position: number | null = null;
  const found = changes(before, after);
  // Enough lines are kept to tell the place from its like, as in a twin kernel.
  const context =
    CONTEXTS.find((size) => found.every(({ old }) => isUnique(before, old, size))) ?? Math.max(...CONTEXTS);
  for (const { old, now } of found) {
    if (position === null || old[0] - position > 2 * context) {
      if (position !== null) add(" ", before.slice(position, position + context));
      position = Math.max(0, old[0] - context);
      block.push(`//@@ ${position + 1}${whereabouts(before, old)}`);
    }
    add(" ", before.slice(position, old[0]));
    add("-", before.slice(...old));
    add("+", after.slice(...now));
    position = old[1];
  }
  if (position !== null) add(" ", before.slice(position, position + context));
  return block;
}

/** What the kept lines do not show: the function, with "only" if it has a twin, and a work-item's dimensions. */
function whereabouts(lines: string[], [start, end]: Span): string {
  const first = lines.findLastIndex((line, at) => at < start && (SIGNATURE.test(line) || line.startsWith("}")));
  const name = SIGNATURE.exec(lines[first] ?? "")?.[1];
  const last = lines.findIndex((line, at) => at >= end && line.startsWith("}"));
  const own: Span = [Math.max(first + 1, start - 3), Math.min(last < 0 ? lines.length : last + 1, end + 3)];
  const within = name && !lines[first]?.endsWith("}") ? `${isUnique(lines, own, 0) ? "" : " only"} in ${name}` : "";
  const rank = [
    ...lines
      .slice(first < 0 ? 0 : first, start)
      .join("\n")
      .matchAll(/\bnd_item<([123])>/g),
  ].at(-1)?.[1];
  return within + (rank && hasRanks("sycl", lines.join("\n")) ? ` ${rank}D` : "");
}

function isUnique(lines: string[], [start, end]: Span, context: number): boolean {
  const framed = (some: string[]) => `\n${some.join("\n")}\n`;
  const [whole, stretch] = [framed(lines), framed(lines.slice(Math.max(0, start - context), end + context))];
  return whole.indexOf(stretch) === whole.lastIndexOf(stretch);
}

/** null if the block was made from another translation. Merging it into this one is the kernel's job. */
export function applyBlock(base: string, block: string[]): string | null {
  const before = base.split("\n");
  const after: string[][] = [];
  let position = 0;
  for (const line of block) {
    const start = HUNK.exec(line);
    if (start) {
      after.push(before.slice(position, Number(start[1]) - 1));
      position = Math.max(position, Number(start[1]) - 1);
      continue;
    }
    if (!/^\/\/([-+ ]|$)/.test(line)) return null;
    if (line[2] !== "+" && before[position++] !== line.slice(3)) return null;
    if (line[2] !== "-") after.push([line.slice(3)]);
  }
  return [...after.flat(), ...before.slice(position)].join("\n");
}
