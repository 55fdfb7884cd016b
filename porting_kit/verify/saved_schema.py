"""`run.json` in a saved run, format 1. Its keys never change; a later one has a default.

Attributes are named as in the records that they are read into, and `field(name=...)` gives the key where that differs.
"""

from typing import Any, Literal

from msgspec import Struct, field

from porting_kit.recording.journal import Bytes

# Among a base run's `mentions`, beside what the recorder observed.
NEED_NOT_LAUNCH, READS_LIBRARY_VERSION = "no-launch", "library-version"


class Version(Struct):
    format: int


class StoredConditions(Struct):
    mode: Literal["plain", "record", "time"]
    fill: int
    order: int
    lanes: int
    other_clock: bool
    other_device: bool
    waits: bool = False
    only_fibers: bool = False
    architecture: str = ""


class StoredOutcome(Struct):
    status: int
    stdout: bytes
    stderr: bytes
    seconds: float
    exceeded: str | None


class StoredLaunch(Struct):
    grid: tuple[int, int]
    block: tuple[int, int]


class StoredInput(Struct):
    how: str
    offset: int
    size: int
    data: Bytes | None


class StoredAllocation(Struct):
    """Each `Bytes` is the name of a member of the archive."""

    address: int
    size: int
    space: str
    fill: int | None
    stack: tuple[int, ...]
    name: str
    receiver: tuple[str, int, int] | None
    declared_type: str | None
    contents: Bytes | None
    overrun: bool
    used_too_early: bool
    known: int
    host_copies: list[tuple[int, Bytes]] = field(name="deliveries")
    bindings: list[tuple[str, int, int]]
    flat_launches: list[StoredLaunch]
    pitch: int | None
    library_type: str | None = None
    fetches: set[tuple[int, int]] = set()
    landings: list[int] = []
    destinations: dict[str, int] = {}
    inputs: list[StoredInput] = []
    states: dict[int, Bytes] = {}
    thread: int = 0


class StoredTime(Struct):
    kernel: str
    role: str
    seconds: float


class StoredCost(Struct):
    count: int
    bytes: int
    seconds: float


class StoredDraw(Struct):
    what: str
    numbers: Bytes | None


class StoredRun(Struct):
    conditions: StoredConditions
    outcome: StoredOutcome
    timeout: float | None
    device: str
    hardware: str
    running: str
    read_stdin: bool
    ended: bool
    device_output: list[str]
    observations: set[str] = field(name="mentions")
    launched: dict[str, tuple[int, int]]
    allocations: list[StoredAllocation]
    faults: list[str]
    gaps: list[str]
    times: list[StoredTime]
    costs: dict[str, StoredCost]
    files: dict[str, bytes]
    paths: dict[str, str] = {}
    places: list[str] = []
    draws: list[StoredDraw] = []
    refused: list[str] = []
    for_checker: list[dict[str, Any]] = []
    launches: int | None = None
    stack_limit: int = 1024
    memory_limit: int = 4096 << 20
    output_limit: int = 8 << 20


class StoredRuns(Struct):
    base: StoredRun
    varied: tuple[StoredRun, ...]
    perturbed: tuple[StoredRun, ...] = field(name="disguised")


class StoredPlatform(Struct):
    compiler: str
    device: str
    id: str
    saved_in: str


class Index(Struct):
    """`source` and `input` are digests."""

    format: int
    name: str
    source: str
    input: str
    args: tuple[str, ...]
    platform: StoredPlatform
    runs: StoredRuns
    timed: StoredRun | None
