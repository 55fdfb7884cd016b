/** A report's data, format 1. docs/reference.md describes it. */

import type { Dialect, Report, SourceFile } from "./schema";

export type * from "./schema";

export const MIME_TYPE = "application/vnd.porting-kit.report.v1+json";
export const DIALECTS: readonly Dialect[] = ["cuda", "hip", "sycl"];

export const EMPTY_REPORT: Report = {
  format: 1,
  ok: false,
  verdicts: {},
  reasons: {},
  activity: {},
  platforms: {},
  tolerance: { rtol: null, atol: null, ignore: [], defaults: {} },
  files: {},
  notes: [],
  buffers: [],
  buffers_left_out: 0,
  timings: [],
  stdout: {},
  set_aside: [],
  remarks: [],
  suggested_calls: "",
  args: [],
  constants: [],
  diagnostics: [],
  maps: [],
  overheads: [],
  stdout_diff: {},
  compiled: [],
  resources: [],
  diagnoses: {},
  checked: {},
  findings: [],
  traffic: [],
};

export function portsOf(report: Report): Dialect[] {
  return DIALECTS.filter((dialect) => dialect !== "cuda" && report.files[dialect]);
}

/** Whether a port's buffers, maps, diff and diagnosis are those of a probe, and not of the program's own input. */
export function failsProbe(report: Report, name: string): boolean {
  return !!report.reason_codes?.[name]?.includes("fails-probe");
}

/** The text that the user sees and edits: before any constant was given another value. */
export function writtenText(file: SourceFile): string {
  return file.written ?? file.code;
}

/** The translation behind a file, unless it is CUDA or a port of the user's own. */
export function baseText(file: SourceFile): string | null {
  return file.base ?? (file.why ? writtenText(file) : null);
}
