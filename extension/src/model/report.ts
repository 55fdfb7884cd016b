/** A report's data, format 1. docs/reference.md describes it. Optional keys may be absent from a stored report. */

export const MIME_TYPE = "application/vnd.porting-kit.report.v1+json";
export const DIALECTS = ["cuda", "hip", "sycl"] as const;

export type Dialect = (typeof DIALECTS)[number];
export type Verdict = "identical" | "close" | "different" | "inconclusive";
export type Severity = "info" | "warning" | "error";
export type ByName<T> = Partial<Record<string, T>>;

export interface Reasons {
  sentences: string[];
  cuda: ByName<number[]>;
  added: [first: number, last: number, sentence: number][];
}

export interface SourceFile {
  name: string;
  /** The CUDA file that this is a port of, if that has another name and is not the main file. */
  of?: string;
  code: string;
  written?: string;
  base?: string;
  line_map?: (number | null)[];
  why?: Reasons;
}

export interface Diagnostic {
  dialect: Dialect;
  file: string;
  line: number;
  message: string;
}

export interface Note extends Diagnostic {
  severity: Severity;
  id: string;
}

export interface BufferRow {
  dialect: string;
  buffer: string;
  type: string;
  verdict: Verdict;
  values: number;
  wrong: number;
  max_abs: number | null;
  max_rel: number | null;
  max_ulp: number | null;
  detail: string;
}

export interface Sample {
  index: number;
  field: string;
  expected: string;
  actual: string;
  abs: number | null;
  rel: number | null;
  ulp: number | null;
  wrong: boolean;
}

export type Region = [rowStart: number, rowEnd: number, columnStart: number, columnEnd: number];

export interface ErrorMap {
  dialect: string;
  buffer: string;
  elements: number;
  columns: number | null;
  shape_from: "given" | "array" | "launch" | null;
  window: Region;
  cell: [rows: number, columns: number];
  grid: [rows: number, columns: number];
  cells: string;
  range: [number, number] | null;
  ulps: number[];
  non_finite: number;
  first: Sample[];
  worst: Sample[];
  remark: string;
}

export interface Timing {
  kernel: string;
  dialect: string;
  device: string;
  launches: number;
  samples: number;
  median_ms: number;
  spread_ms: number;
  warm_up_ms: number;
  low_ms?: number;
  high_ms?: number;
  against_cuda?: string;
  path?: string;
  gb_per_s?: number | null;
  gflop_per_s?: number | null;
}

export interface Overhead {
  dialect: string;
  device: string;
  kind: string;
  count: number;
  bytes: number;
  total_ms: number;
}

export interface Usage {
  kernel: string;
  architecture: string;
  registers: number;
  spill_bytes: number;
  stack_bytes: number;
  shared_bytes: number;
  threads: number;
  occupancy: number | null;
  exceeds: string;
}

export interface Compiled {
  architecture: string;
  dialect: Dialect;
  compiler: string;
  /** Only stored reports of release 1 have "partly compiled". */
  status: "compiled" | "partly compiled" | "refused" | "not compiled";
  /** Stretches that came from one source line, or from none if that is 0. */
  assembly: { file: string; line: number; text: string }[];
  left_out: number;
}

export interface Finding extends Diagnostic {
  kind: string;
  fix: string;
  count: number;
}

export interface TrafficRow extends Omit<Diagnostic, "message"> {
  access: string;
  lanes: number;
  per_request: number;
  at_best: number;
}

export interface Diagnosis {
  text: string;
  launch: number | null;
  writer: Omit<Diagnostic, "message"> | null;
  errors: [launch: number, error: number | null][];
  hints: string[];
}

export interface OutputDiff {
  verdict: Verdict | "ignored";
  rows: [number | null, string | null, number | null, string | null][];
  left_out: number;
}

export interface Constant {
  name: string;
  value: string;
  file: string;
  line: number;
  override: string | null;
}

export interface Controls {
  args: string;
  constants: Record<string, string>;
  rtol: string;
  atol: string;
  device?: string;
  arch?: string;
  check?: boolean;
  sources?: string;
}

/** Where a pane's edits are kept: in a file, or in the cell if there is no path. */
export interface Home {
  path: string | null;
  stamp: string | null;
  folder: boolean;
  /** The file's stamp before the run merged a new translation into it. */
  was?: string | null;
}

/** What a magic was given. */
export interface Origin {
  line: string;
  body: string | null;
  controls: Controls;
  homes: ByName<ByName<Home>>;
  /** The stamps of the files that were read and have no pane. */
  inputs?: Record<string, string | null>;
  /** What the paths start from, as seen from the notebook. */
  folder?: string;
}

export interface Report {
  format: 1;
  ok: boolean;
  verdicts: ByName<Verdict>;
  reasons: ByName<string>;
  activity: ByName<string>;
  platforms: ByName<{ compiler: string; device: string; evidence?: string }>;
  tolerance: { rtol: number | null; atol: number | null; ignore: string[]; defaults: ByName<number> };
  files: Partial<Record<Dialect, SourceFile[]>>;
  notes: Note[];
  buffers: BufferRow[];
  buffers_left_out: number;
  timings: Timing[];
  stdout: ByName<string>;
  set_aside: { line: number | null; text: string; why: string }[];
  remarks: string[];
  suggested_calls: string;
  stderr?: ByName<string>;
  args?: string[];
  constants?: Constant[];
  diagnostics?: Diagnostic[];
  maps?: ErrorMap[];
  overheads?: Overhead[];
  stdout_diff?: ByName<OutputDiff>;
  compiled?: Compiled[];
  resources?: Usage[];
  diagnoses?: ByName<Diagnosis>;
  checked?: ByName<string>;
  findings?: Finding[];
  traffic?: TrafficRow[];
  run?: string;
  bench?: Origin;
}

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
};

export function portsOf(report: Report): Dialect[] {
  return DIALECTS.filter((dialect) => dialect !== "cuda" && report.files[dialect]);
}

/** The text that the user sees and edits: before any constant was given another value. */
export function writtenText(file: SourceFile): string {
  return file.written ?? file.code;
}

/** The translation behind a file, unless it is CUDA or a port of the user's own. */
export function baseText(file: SourceFile): string | null {
  return file.base ?? (file.why ? writtenText(file) : null);
}
