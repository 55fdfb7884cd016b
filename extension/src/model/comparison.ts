/** One file in each dialect, line by line: what each line came from, what changed in it, and what is said of it. */
import { conflictsIn } from "./conflicts";
import { changedTokens, matchLines } from "./lines";
import type { Span } from "./lines";
import { baseText, writtenText } from "./report";
import type { Diagnostic, CoveredLine, Dialect, Note, Severity, SourceFile } from "./report";
import { label } from "./wording";

export interface Problem {
  severity: Severity;
  text: string;
}

export interface Line {
  text: string;
  /** The index of its line in the CUDA pane. */
  origin: number | null;
  state: "same" | "changed" | "added" | "edited";
  tokens: Span[];
  problems: Problem[];
  reasons: string[];
  /** What a constant on this line was set to. */
  override?: { span: Span; value: string };
  conflict?: "marker" | "edit" | "translation";
  coverage?: CoveredLine["state"];
}

export interface Column {
  dialect: Dialect;
  lines: Line[];
  /** From a line's index in the report to its index now. */
  moved: Map<number, number>;
}

/** `text` is what the pane holds now; `file` is what the report says of it. */
export interface Version {
  dialect: Dialect;
  file: SourceFile;
  text: string;
}

const MOST_REMEMBERED = 20000;
const remembered = new Map<string, ReturnType<typeof changedTokens>>();

/** `fresh` diagnostics are of the text as it is now, and the others of the text in the report. */
export function compare(
  versions: Version[],
  notes: Note[],
  diagnostics: (Diagnostic & { severity?: Severity })[],
  fresh: Diagnostic[],
): Column[] {
  const original = versions.find((candidate) => candidate.dialect === "cuda");
  const cuda = original && column(original, null);
  return versions.map((version) => {
    const made = version === original && cuda ? cuda : column(version, cuda && { ...cuda, file: original.file });
    const own = (diagnostic: Diagnostic) =>
      diagnostic.dialect === version.dialect && diagnostic.file === version.file.name;
    for (const { line, message, severity = "error" } of diagnostics.filter(own)) {
      made.lines[made.moved.get(line - 1) ?? -1]?.problems.push({ severity, text: message });
    }
    for (const { line, message } of fresh.filter(own)) {
      made.lines[line - 1]?.problems.push({ severity: "error", text: message });
    }
    for (const note of notes.filter(
      (candidate) => candidate.dialect === version.dialect && candidate.file === original?.file.name,
    )) {
      const origin = cuda?.moved.get(note.line - 1) ?? -1;
      const line = made.lines.find((candidate) => candidate.origin === origin) ?? cuda?.lines[origin];
      line?.problems.push({ severity: note.severity, text: `${label(note.dialect)}: ${note.message}` });
    }
    return made;
  });
}

function column({ dialect, file, text }: Version, cuda: (Column & { file: SourceFile }) | null | undefined): Column {
  const [now, reported, ran] = [text.split("\n"), writtenText(file).split("\n"), file.code.split("\n")];
  const toReported = matchLines(reported, now);
  const moved = new Map(toReported.flatMap((was, index) => (was === null ? [] : [[was, index] as const])));
  const lines = now.map((text, index): Line => {
    const was = toReported[index] ?? -1;
    const override = text === reported[was] && text !== ran[was] ? overrideIn(text, ran[was] ?? "") : undefined;
    const origin = dialect === "cuda" ? index : null;
    return {
      text,
      origin,
      state: text === reported[was] ? "same" : "edited",
      tokens: [],
      problems: [],
      reasons: [],
      override,
    };
  });
  if (cuda) {
    const cudaLines = writtenText(cuda.file).split("\n");
    const lineMap =
      file.line_map ?? matchLines(cudaLines, reported).map((index) => (index === null ? null : index + 1));
    lines.forEach((line, index) => (line.origin = cuda.moved.get((lineMap[toReported[index] ?? -1] ?? 0) - 1) ?? null));
    const last = lines.at(-1);
    if (last?.text === "" && cuda.lines.at(-1)?.text === "") last.origin = cuda.lines.length - 1;
    markChanges(cuda.lines, lines);
    explain(cuda, lines, file);
  }
  for (const { start, divider, end } of conflictsIn(text)) {
    lines.slice(start, end + 1).forEach((line, step) => {
      line.conflict = [start, divider, end].includes(start + step)
        ? "marker"
        : start + step < divider
          ? "edit"
          : "translation";
      line.reasons = ["A conflict: your edit is above the `=======`, and the new translation is below it."];
    });
  }
  return { dialect, lines, moved };
}

function markChanges(cuda: Line[], port: Line[]): void {
  const byOrigin = new Map<number, Line[]>();
  for (const line of port) {
    if (line.origin === null) line.state = "added";
    else byOrigin.set(line.origin, [...(byOrigin.get(line.origin) ?? []), line]);
  }
  cuda.forEach((original, index) => {
    const became = byOrigin.get(index) ?? [];
    const { old, now } = tokensBetween(original.text, became.map((line) => line.text).join("\n"));
    original.tokens = united([...original.tokens, ...old]);
    if (original.state === "same" && old.length + now.length > 0) original.state = "changed";
    let start = 0;
    for (const line of became) {
      const end = start + line.text.length;
      line.tokens = now.filter(([from]) => from >= start && from < end).map(([from, to]) => [from - start, to - start]);
      line.state = old.length + now.length > 0 ? "changed" : "same";
      start = end + 1;
    }
  });
}

/** The report's reasons are of the translation, so they hold only for lines that nobody has edited. */
function explain(cuda: Column, port: Line[], file: SourceFile): void {
  const [base, why] = [baseText(file)?.split("\n"), file.why];
  if (!base || !why) return;
  const reportedLine = new Map([...cuda.moved].map(([was, now]) => [now, was + 1]));
  const sentences = (origin: number) =>
    (why.cuda[reportedLine.get(origin) ?? 0] ?? []).map((at) => why.sentences[at] ?? "");
  const added = new Map<number, string>();
  for (const [first, last, at] of why.added)
    for (let line = first; line <= last; line++) added.set(line - 1, why.sentences[at] ?? "");

  const toBase = matchLines(
    base,
    port.map((line) => line.text),
  );
  port.forEach((line, index) => {
    const was = toBase[index] ?? -1;
    const skipped = was - 1 - (index === 0 ? -1 : (toBase[index - 1] ?? was));
    if (line.text !== base[was]) {
      line.state = "edited";
      line.reasons = [
        base[was] === undefined ? "Added by hand." : `Edited by hand. The translation has \`${base[was].trim()}\``,
      ];
    } else if (skipped > 0) {
      line.state = "edited";
      line.reasons = [
        `Removed by hand, above this line: \`${base[was - skipped]?.trim() ?? ""}\`${skipped > 1 ? " and more" : ""}`,
      ];
    } else {
      line.reasons = line.origin === null ? [added.get(was) ?? ""].filter(Boolean) : sentences(line.origin);
    }
  });
  const kept = new Set(port.map((line) => line.origin));
  cuda.lines.forEach((line, index) => kept.has(index) || line.reasons.push(...sentences(index)));
}

function united(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [from, to] of spans.toSorted((one, other) => one[0] - other[0])) {
    const last = merged.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  return merged;
}

function tokensBetween(before: string, after: string): ReturnType<typeof changedTokens> {
  if (before.trim() === after.trim()) return { old: [], now: [] };
  if (remembered.size > MOST_REMEMBERED) remembered.clear();
  const key = `${before}\0${after}`;
  const found = remembered.get(key) ?? changedTokens(before, after);
  remembered.set(key, found);
  return found;
}

function overrideIn(written: string, ran: string): Line["override"] {
  const { old, now } = changedTokens(written, ran);
  const [head, tail] = [
    Math.min(old[0]?.[0] ?? Infinity, now[0]?.[0] ?? Infinity),
    Math.min(written.length - (old.at(-1)?.[1] ?? 0), ran.length - (now.at(-1)?.[1] ?? 0)),
  ];
  if (head === Infinity) return undefined;
  return { span: [head, Math.max(head, written.length - tail)], value: ran.slice(head, ran.length - tail) };
}
