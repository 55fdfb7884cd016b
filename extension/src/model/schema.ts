// Written by `python -m extension.schema_types`, from porting_kit/view/schema.py.

export type ByName<T> = Partial<Record<string, T>>;
export type Dialect = "cuda" | "hip" | "sycl";
export type Verdict = "identical" | "close" | "inconclusive" | "different";
export type Severity = "info" | "warning" | "error";
export type Incidental = "a time" | "an address" | "a figure of the device" | "the device's name" | "a line of the source" | "a library's version" | "its order" | "the order of atomics" | "a dialect's name";
export type Region = [number, number, number, number];

export interface Place {
  dialect: Dialect;
  file: string;
  line: number;
}

export interface Diagnostic {
  dialect: Dialect;
  file: string;
  line: number;
  message: string;
}

export interface Note {
  dialect: Dialect;
  file: string;
  line: number;
  message: string;
  severity: Severity;
  id: string;
}

/** `added` holds first line, last line and sentence. */
export interface Reasons {
  sentences: string[];
  cuda: ByName<number[]>;
  added: [number, number, number][];
}

/** `of` is the CUDA file that this is a port of, if that has another name and is not the main file. */
export interface SourceFile {
  name: string;
  code: string;
  of?: string;
  written?: string;
  base?: string;
  line_map?: (number | null)[];
  why?: Reasons;
}

export interface Platform {
  compiler: string;
  device: string;
  id: string;
  saved_in: string;
  evidence: string;
}

export interface Tolerance {
  rtol: number | null;
  atol: number | null;
  ignore: string[];
  pairs?: [string, string][];
  defaults: ByName<number>;
}

export interface Constant {
  name: string;
  value: string;
  file: string;
  line: number;
  override: string | null;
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
  partner?: string;
  paired_by?: string;
  digits?: number | null;
}

export interface CoveredLine {
  dialect: Dialect;
  file: string;
  line: number;
  state: "ran" | "partly" | "never";
}

/** A comparison that further runs may still overturn. */
export interface Unfinished {
  verdict: Verdict;
  reason: string;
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

/** `cell` and `grid` are rows and columns. */
export interface ErrorMap {
  dialect: string;
  buffer: string;
  elements: number;
  columns: number | null;
  shape_from: "given" | "array" | "launch" | null;
  window: Region;
  cell: [number, number];
  grid: [number, number];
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
  low_ms: number;
  high_ms: number;
  least_ms: number | null;
  most_ms: number | null;
  against_cuda: string;
  gb_per_s: number | null;
  gflop_per_s: number | null;
  path: string;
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
  scalar_registers: number | null;
  spill_bytes: number;
  stack_bytes: number;
  shared_bytes: number;
  waves: number | null;
  threads: number;
  occupancy: number | null;
  exceeds: string;
}

/** `number` is the kernel's place among the hottest, by which a plot names it. */
export interface Bound {
  number: number;
  kernel: string;
  dialect: Dialect;
  gpu: string;
  launches: number;
  read_bytes: number;
  written_bytes: number;
  shared_bytes: number;
  distinct_bytes: number;
  half_operations: number;
  float_operations: number;
  double_operations: number;
  matrix_operations: number;
  occupancy: number | null;
  bound_ms: number;
  limited_by: string;
}

export interface Label {
  x: number;
  y: number;
  text: string;
  anchor: "start" | "middle" | "end";
}

/** In pixels. `axes`, `roofs` and `whiskers` are SVG paths. */
export interface Roofline {
  title: string;
  view_box: string;
  axes: string;
  roofs: string;
  whiskers: string;
  labels: Label[];
  points: Label[];
}

export interface Costs {
  rows: Bound[];
  plots: Roofline[];
  model: string;
  legend: string;
}

/** Assembly that came from one source line, or from none if that is 0. */
export interface Stretch {
  file: string;
  line: number;
  text: string;
}

/** Only the reports of release 1 are ever "partly compiled". */
export interface Compiled {
  architecture: string;
  dialect: Dialect;
  compiler: string;
  status: "compiled" | "partly compiled" | "refused" | "not compiled";
  message: string;
  assembly: Stretch[];
  left_out: number;
}

export interface Finding {
  dialect: Dialect;
  file: string;
  line: number;
  message: string;
  kind: string;
  fix: string;
  count: number;
  kernel: string;
  block: number[] | null;
  thread: number[] | null;
  variable: string;
  index: number[] | null;
  other: string;
}

export interface TrafficRow {
  dialect: Dialect;
  file: string;
  line: number;
  access: string;
  lanes: number;
  requests: number;
  per_request: number;
  at_best: number;
}

export interface Writer {
  dialect: Dialect;
  file: string;
  line: number;
  block: number[];
  thread: number[];
}

/** `errors` holds launch and error. */
export interface Diagnosis {
  text: string;
  cause: string | null;
  launch: number | null;
  kernel: string;
  buffer: string;
  element: number | null;
  writer: Writer | null;
  errors: [number, number | null][];
  hints: string[];
}

export interface OutputDiff {
  verdict: Verdict | "ignored";
  rows: [number | null, string | null, number | null, string | null][];
  left_out: number;
}

export interface SetAside {
  line: number | null;
  text: string;
  why: Incidental;
}

export interface Controls {
  args: string;
  constants: ByName<string>;
  rtol: string;
  atol: string;
  device: string;
  arch: string;
  check: boolean;
  sources?: string;
}

/** Where a pane's edits are kept: in a file, or in the cell if there is no path. `was` is the file's stamp before the run merged a new translation into it. */
export interface Home {
  path: string | null;
  stamp: string | null;
  folder: boolean;
  was?: string | null;
}

/** What a magic was given. `inputs` has the stamps of the files that were read and have no pane. Paths start from `folder`, as seen from the notebook. */
export interface Origin {
  line: string;
  body: string | null;
  controls: Controls;
  homes: ByName<ByName<Home>>;
  inputs?: ByName<string | null>;
  folder?: string;
}

/** Only a notebook's has `run` and `bench`. */
export interface Report {
  format: 1;
  original?: Dialect;
  ok: boolean;
  verdicts: ByName<Verdict>;
  reasons: ByName<string>;
  reason_codes?: ByName<string[]>;
  basis?: ByName<string[]>;
  unfinished?: ByName<Unfinished>;
  coverage?: CoveredLine[];
  activity: ByName<string>;
  platforms: ByName<Platform>;
  diagnoses: ByName<Diagnosis>;
  checked: ByName<string>;
  findings: Finding[];
  traffic: TrafficRow[];
  compiled: Compiled[];
  resources: Usage[];
  costs?: Costs;
  tolerance: Tolerance;
  files: Partial<Record<Dialect, SourceFile[]>>;
  args: string[];
  constants: Constant[];
  notes: Note[];
  buffers: BufferRow[];
  buffers_left_out: number;
  maps: ErrorMap[];
  diagnostics: Diagnostic[];
  timings: Timing[];
  overheads: Overhead[];
  stdout: ByName<string>;
  stderr?: ByName<string>;
  stdout_diff: ByName<OutputDiff>;
  set_aside: SetAside[];
  remarks: string[];
  suggested_calls: string;
  run?: string;
  bench?: Origin;
}
