/** Words and figures. porting_kit/view/wording.py has the same for the views that Python draws. */
import type { BufferRow, CoveredLine, Severity, Verdict, Diagnostic, Report, TrafficRow } from "./report";

export const SIGNS: Record<Verdict | Severity, string> = {
  identical: "=",
  close: "≈",
  different: "≠",
  inconclusive: "?",
  info: "i",
  warning: "!",
  error: "×",
};

export const COVERAGE: Record<CoveredLine["state"], string> = {
  ran: "This line ran.",
  partly: "This line ran in part: some of it, or a branch that it decides on, never did.",
  never: "This line never ran.",
};

// By `Ground` in porting_kit/compare/pairing.py.
const PAIRED_BY: Partial<Record<string, string>> = {
  given: "as given",
  destination: "by its host destination",
  input: "by the data copied in",
  name: "by name",
  parameter: "by kernel parameter",
  place: "by name and order",
  copy: "by the copies to the host",
  guess: "by size alone, a guess",
};

export function label(dialect: string): string {
  return dialect === "numpy" ? "NumPy" : dialect.toUpperCase();
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}

/** null is how a report holds an infinite error. */
export function figure(value: number | null): string {
  if (value === null) return "∞";
  if (value >= 1000 && value < 1e9) return whole(value);
  const rounded = Number(value.toPrecision(3));
  return rounded === 0 || (value >= 1e-3 && value < 1000) ? String(rounded) : rounded.toExponential();
}

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function listed(words: string[]): string {
  return new Intl.ListFormat("en").format(words);
}

/** The port's buffer that a row was compared with, and why, unless that has the same name. */
export function pairing({
  buffer,
  partner,
  paired_by: ground = "",
}: BufferRow): { partner: string; how: string } | null {
  return partner && partner !== buffer ? { partner, how: PAIRED_BY[ground] ?? `by ${ground}` } : null;
}

export function traffic({ access, per_request: spent, at_best: least }: TrafficRow): string {
  if (access === "branch") return `divides ${Math.round(100 * spent)}% of warps`;
  const [one, several] = access.startsWith("global") ? ["transaction", "transactions"] : ["pass", "passes"];
  return `${figure(spent)} ${spent === 1 ? one : several}${spent > least ? `, where ${figure(least)} would do` : ""}`;
}

/** What the checker has to say of a line, for the gutter. */
export function checkMarks({ findings, traffic: rows }: Report): (Diagnostic & { severity: Severity })[] {
  const costly = rows.filter((row) => row.access !== "branch" && row.per_request >= 2 * row.at_best);
  return [
    ...findings.map((finding) => ({
      ...finding,
      severity: "error" as const,
      message: `${finding.kind}: ${finding.message}. ${finding.fix}.`,
    })),
    ...costly.map((row) => ({
      ...row,
      severity: "info" as const,
      message: `A ${row.access} of ${row.lanes} lanes takes ${traffic(row)}.`,
    })),
  ];
}

/** With a decimal prefix, as peaks are published. */
export function amount(count: number, unit = ""): string {
  const step = Math.max(0, Math.min(5, Math.floor(Math.log10(count / 0.9995) / 3)));
  return `${figure(count / 1000 ** step)} ${["", "k", "M", "G", "T", "P"][step] ?? ""}${unit}`.trim();
}

export function duration(milliseconds: number): string {
  if (milliseconds >= 1000) return `${figure(milliseconds / 1000)} s`;
  if (milliseconds >= 1) return `${figure(milliseconds)} ms`;
  return milliseconds >= 1e-3 ? `${figure(milliseconds * 1e3)} µs` : `${figure(milliseconds * 1e6)} ns`;
}
