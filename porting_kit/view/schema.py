"""A report's data, format 1. docs/reference.md says what each key holds.

A key that release 1 did not write is NotRequired. `python -m extension.schema_types` makes the view's types from these.
"""

from typing import Literal, NotRequired, TypedDict

from porting_kit.compare.text import Incidental
from porting_kit.source.notes import Severity
from porting_kit.verdict.levels import Verdict
from porting_kit.verdict.line_coverage import LineState

Dialect = Literal["cuda", "hip", "sycl"]
Region = tuple[int, int, int, int]  # rows and then columns, half-open


class Place(TypedDict):
    dialect: Dialect
    file: str
    line: int


class Diagnostic(Place):
    message: str


class Note(Diagnostic):
    severity: Severity
    id: str


class Reasons(TypedDict):
    """`added` holds first line, last line and sentence."""

    sentences: list[str]
    cuda: dict[str, list[int]]
    added: list[tuple[int, int, int]]


class SourceFile(TypedDict):
    """`of` is the CUDA file that this is a port of, if that has another name and is not the main file."""

    name: str
    code: str
    of: NotRequired[str]
    written: NotRequired[str]
    base: NotRequired[str]
    line_map: NotRequired[list[int | None]]
    why: NotRequired[Reasons]


class Platform(TypedDict):
    compiler: str
    device: str
    id: str
    saved_in: str
    evidence: str


class Tolerance(TypedDict):
    rtol: float | None
    atol: float | None
    ignore: list[str]
    pairs: NotRequired[list[tuple[str, str]]]
    defaults: dict[str, float]


class Constant(TypedDict):
    name: str
    value: str
    file: str
    line: int
    override: str | None


class BufferRow(TypedDict):
    dialect: str
    buffer: str
    type: str
    verdict: Verdict
    values: int
    wrong: int
    max_abs: float | None
    max_rel: float | None
    max_ulp: float | None
    detail: str
    partner: NotRequired[str]
    paired_by: NotRequired[str]
    digits: NotRequired[float | None]


class CoveredLine(Place):
    state: LineState


class Unfinished(TypedDict):
    """A comparison that further runs may still overturn."""

    verdict: Verdict
    reason: str


class Sample(TypedDict):
    index: int
    field: str
    expected: str
    actual: str
    abs: float | None
    rel: float | None
    ulp: float | None
    wrong: bool


class ErrorMap(TypedDict):
    """`cell` and `grid` are rows and columns."""

    dialect: str
    buffer: str
    elements: int
    columns: int | None
    shape_from: Literal["given", "array", "launch"] | None
    window: Region
    cell: tuple[int, int]
    grid: tuple[int, int]
    cells: str
    range: tuple[float, float] | None
    ulps: list[int]
    non_finite: int
    first: list[Sample]
    worst: list[Sample]
    remark: str


class Timing(TypedDict):
    kernel: str
    dialect: str
    device: str
    launches: int
    samples: int
    median_ms: float
    spread_ms: float
    warm_up_ms: float
    low_ms: float
    high_ms: float
    least_ms: float | None
    most_ms: float | None
    against_cuda: str
    gb_per_s: float | None
    gflop_per_s: float | None
    path: str


class Overhead(TypedDict):
    dialect: str
    device: str
    kind: str
    count: int
    bytes: int
    total_ms: float


class Usage(TypedDict):
    kernel: str
    architecture: str
    registers: int
    scalar_registers: int | None
    spill_bytes: int
    stack_bytes: int
    shared_bytes: int
    waves: int | None
    threads: int
    occupancy: float | None
    exceeds: str


class Bound(TypedDict):
    """`number` is the kernel's place among the hottest, by which a plot names it."""

    number: int
    kernel: str
    dialect: Dialect
    gpu: str
    launches: int
    read_bytes: int
    written_bytes: int
    shared_bytes: int
    distinct_bytes: int
    half_operations: int
    float_operations: int
    double_operations: int
    matrix_operations: int
    occupancy: float | None
    bound_ms: float
    limited_by: str


class Label(TypedDict):
    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"]


class Roofline(TypedDict):
    """In pixels. `axes`, `roofs` and `whiskers` are SVG paths."""

    title: str
    view_box: str
    axes: str
    roofs: str
    whiskers: str
    labels: list[Label]
    points: list[Label]


class Costs(TypedDict):
    rows: list[Bound]
    plots: list[Roofline]
    model: str
    legend: str


class Stretch(TypedDict):
    """Assembly that came from one source line, or from none if that is 0."""

    file: str
    line: int
    text: str


class Compiled(TypedDict):
    """Only the reports of release 1 are ever "partly compiled"."""

    architecture: str
    dialect: Dialect
    compiler: str
    status: Literal["compiled", "partly compiled", "refused", "not compiled"]
    message: str
    assembly: list[Stretch]
    left_out: int


class Finding(Diagnostic):
    kind: str
    fix: str
    count: int
    kernel: str
    block: list[int] | None
    thread: list[int] | None
    variable: str
    index: list[int] | None
    other: str


class TrafficRow(Place):
    access: str
    lanes: int
    requests: int
    per_request: float
    at_best: float


class Writer(Place):
    block: list[int]
    thread: list[int]


class Diagnosis(TypedDict):
    """`errors` holds launch and error."""

    text: str
    cause: str | None
    launch: int | None
    kernel: str
    buffer: str
    element: int | None
    writer: Writer | None
    errors: list[tuple[int, float | None]]
    hints: list[str]


class OutputDiff(TypedDict):
    verdict: Verdict | Literal["ignored"]
    rows: list[tuple[int | None, str | None, int | None, str | None]]
    left_out: int


class SetAside(TypedDict):
    line: int | None
    text: str
    why: Incidental


class Controls(TypedDict):
    args: str
    constants: dict[str, str]
    rtol: str
    atol: str
    device: str
    arch: str
    check: bool
    sources: NotRequired[str]


class Home(TypedDict):
    """Where a pane's edits are kept: in a file, or in the cell if there is no path.

    `was` is the file's stamp before the run merged a new translation into it.
    """

    path: str | None
    stamp: str | None
    folder: bool
    was: NotRequired[str | None]


class Origin(TypedDict):
    """What a magic was given.

    `inputs` has the stamps of the files that were read and have no pane. Paths start from `folder`, as seen from the
    notebook.
    """

    line: str
    body: str | None
    controls: Controls
    homes: dict[str, dict[str, Home]]
    inputs: NotRequired[dict[str, str | None]]
    folder: NotRequired[str]


class Report(TypedDict):
    """Only a notebook's has `run` and `bench`."""

    format: Literal[1]
    original: NotRequired[Dialect]
    ok: bool
    verdicts: dict[str, Verdict]
    reasons: dict[str, str]
    reason_codes: NotRequired[dict[str, list[str]]]
    basis: NotRequired[dict[str, list[str]]]
    unfinished: NotRequired[dict[str, Unfinished]]
    coverage: NotRequired[list[CoveredLine]]
    activity: dict[str, str]
    platforms: dict[str, Platform]
    diagnoses: dict[str, Diagnosis]
    checked: dict[str, str]
    findings: list[Finding]
    traffic: list[TrafficRow]
    compiled: list[Compiled]
    resources: list[Usage]
    costs: NotRequired[Costs]
    tolerance: Tolerance
    files: dict[Dialect, list[SourceFile]]
    args: list[str]
    constants: list[Constant]
    notes: list[Note]
    buffers: list[BufferRow]
    buffers_left_out: int
    maps: list[ErrorMap]
    diagnostics: list[Diagnostic]
    timings: list[Timing]
    overheads: list[Overhead]
    stdout: dict[str, str]
    stderr: NotRequired[dict[str, str]]
    stdout_diff: dict[str, OutputDiff]
    set_aside: list[SetAside]
    remarks: list[str]
    suggested_calls: str
    run: NotRequired[str]
    bench: NotRequired[Origin]
