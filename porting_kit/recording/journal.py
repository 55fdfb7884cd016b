"""Reads the files that the recorder wrote into a Run."""

import json
import signal
import struct
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from porting_kit import settings
from porting_kit.monitor import RunProgress
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.kernel_names import Submission, kernel_name, library_kernel_name, sycl_titles
from porting_kit.toolchains.process import Outcome

Bytes = NDArray[np.uint8]
CostKind = Literal["start-up", "jit", "copy-in", "copy-out", "copy-within"]
COSTS: tuple[CostKind, ...] = get_args(CostKind)

WORKSPACE = "library_workspace"

_FOR_CHECKER = frozenset(
    {"finding", "finding-count", "finding-barrier", "traffic", "host-fault", "fault", "launch-failed", "sample"}
)
_FOR_CHECKER |= {"counts", "unordered", "misuse", "opaque-node"}
_TEXTURE_HANDLE = 0x1E870000  # the high half of each; see engine/runtime/textures.cpp
_MOST_FAILED_CALLS = 10_000
_ILLEGAL_ADDRESS = 700
_SIGNAL_HINTS = {
    signal.SIGSEGV: "a bad memory access",
    signal.SIGBUS: "a bad memory access",
    signal.SIGFPE: "an integer division by zero",
    signal.SIGILL: "undefined behaviour, such as a function that ends without its return",
    signal.SIGTRAP: "undefined behaviour, such as a function that ends without its return",
}


class Observation(StrEnum):
    """What the recorder saw a program do. Each value is a topic of `observe` in native/recorder.h."""

    CLOCK = "clock"
    RIVALS = "rivals"  # blocks took turns at their atomics
    KERNEL_CLOCK = "kernel-clock"
    DEVICE_PROPERTIES = "device"
    PARTIAL_LINES = "device-fragments"  # a kernel printed a part of a line
    HOST_POINTER = "host-pointer"  # a kernel was given one
    PEER_POINTER = "peer-pointer"  # or one to another device's memory, with no access to it
    LIBRARY_CALL = "library-call"
    LIBRARY_BUFFER = "library-buffer"  # oneMKL was given a sycl::buffer, of which on a CPU it writes the host's copy
    FREE_CHOICE = "free-choice"  # a solver chose signs, a basis or among equal pivots
    NORMAL_FORM = "normal-form"  # a solver's results were brought into it; see native/normal_forms.cpp
    NEWER_ROCM = "needs-newer-rocm"  # hipBLASLt was asked for what ROCm 6's lacks
    ABSENT_LANES = "mask-names-absent-lanes"
    NO_INIT = "no-init"  # an accessor discarded what its buffer held
    PARTIAL_HOST_ACCESSOR = "partial-host-accessor"  # it has a range, or discards in a host task
    READ_ONLY_HOST_ACCESSOR = "read-only-host-accessor"
    HOST_TASK_ON_THREAD = "host-task-on-thread"  # one that the engine cannot run itself
    UNORDERED_QUEUES = "unordered-queues"  # it used several, or one that is out of order
    OUT_OF_MEMORY = "out-of-memory"
    TRAP = "trap"
    OUTSIDE_FILE = "outside-file"  # it opened one that is not in its own folder
    NEEDS_TURN = "needs-turn"  # it was about to change one, and was ended; see backends/outside_files.py
    REPLAYED = "replayed"  # a launch that it repeated was not run again


@dataclass(frozen=True)
class FlatLaunch:
    """The (x, y) extents of a two-dimensional launch."""

    grid: tuple[int, int]
    block: tuple[int, int]


@dataclass(frozen=True)
class Input:
    """Data that a program gave its kernels: `copied` in, `held` in managed memory, or `generated` by a kernel.

    There is no `data` past the limit of what is kept.
    """

    how: str
    offset: int
    size: int
    data: Bytes | None


@dataclass
class Allocation:
    """`bindings` are (kernel, parameter, offset in it). `known` counts the allocations made before its end.

    `receiver` is the variable that was given its address: its file, its offset there, and the subscripts after it.
    `flat_launches` are the first few distinct ones that it was passed to. `pitch` is the bytes in a row, if a
    two-dimensional copy showed it. `pointers` has, for each binding, where in the allocation it first pointed.
    `landings` are the host addresses of the `host_copies`, and `destinations` the host's variables, each with the
    offset that it was first copied from. `states` are what managed memory held after a wait, by the launches so far.
    """

    address: int
    size: int
    space: str
    fill: int | None
    stack: tuple[int, ...]
    name: str = ""
    receiver: tuple[str, int, int] | None = None
    declared_type: str | None = None
    contents: Bytes | None = None
    overrun: bool = False
    used_too_early: bool = False
    known: int = 0
    host_copies: list[tuple[int, Bytes]] = field(default_factory=list)
    fetches: set[tuple[int, int]] = field(default_factory=set)  # offsets and sizes that a library may have read itself
    bindings: list[tuple[str, int, int]] = field(default_factory=list)
    flat_launches: list[FlatLaunch] = field(default_factory=list)
    pitch: int | None = None
    library_type: str | None = None  # as a library on the engine uses it
    tensor_type: str | None = None  # if it is the memory of one of PyTorch's tensors
    inputs: list[Input] = field(default_factory=list)
    pointers: dict[tuple[str, int, int], int] = field(default_factory=dict)
    landings: list[int] = field(default_factory=list)
    copy_calls: list[tuple[int, tuple[int, ...]]] = field(default_factory=list)  # offset and call stack
    destinations: dict[str, int] = field(default_factory=dict)
    states: dict[int, Bytes] = field(default_factory=dict)
    thread: int = 0  # of the host, that allocated it. One that was started later has a larger number
    is_sycl_buffer: bool = False  # whose copies SYCL makes by itself, and of all of it
    rank: int = 0  # of MPI

    @property
    def name_in_rank(self) -> str:
        return self.name.removesuffix(f"#rank{self.rank}")

    def without_own_fetches(self, original: "Allocation | None") -> "Allocation":
        """What a library reads for itself is no result. Where the original reads the same, it may be one."""
        own = self.fetches - {(at, len(data)) for at, data in (original.host_copies if original else ())}
        return replace(self, host_copies=[(at, data) for at, data in self.host_copies if (at, len(data)) not in own])

    @property
    def is_workspace(self) -> bool:
        """A library's own, a generator's states, or textures' handles. What it holds differs from port to port."""
        is_states = (self.declared_type or "").startswith("curandState")
        return is_states or self.library_type == "workspace" or self.is_of_library or self._holds_only_handles

    @property
    def _holds_only_handles(self) -> bool:
        if self.contents is None or self.size % 8 or not self.size:
            return False
        words = self.contents.view(np.uint64)
        if words[0] >> 32 != _TEXTURE_HANDLE:
            return False
        unset = np.isin(words, np.array([0, (self.fill or 0) * 0x0101010101010101], np.uint64))
        return bool(np.all((words >> 32 == _TEXTURE_HANDLE) | unset))

    @property
    def is_of_library(self) -> bool:
        return self.name.partition("#")[0] == WORKSPACE


def thread_by_thread(allocations: list[Allocation]) -> list[tuple[int, Allocation]]:
    """With their indices, in an order that chance has no part in. SYCL itself picks the thread for a buffer."""
    return sorted(enumerate(allocations), key=lambda pair: 0 if pair[1].is_sycl_buffer else pair[1].thread)


@dataclass(frozen=True)
class KernelTime:
    """`role` is `warm-up` or `repeat` for a kernel's first launch, `launch` for a later one, or a library's `call`."""

    kernel: str
    role: str
    seconds: float


@dataclass(frozen=True)
class Draw:
    """One call of a generator's host API. Its `numbers` are kept only from a first run, and up to a limit."""

    what: str
    numbers: Bytes | None


@dataclass(frozen=True)
class Cost:
    """The total of one kind of work outside kernels."""

    count: int
    bytes: int
    seconds: float


@dataclass
class Run:
    """`faults` are things that it did wrong; `gaps` are things that could not be recorded.

    `launched` has each kernel's most threads in a block, and its dynamic shared memory then. `hardware` is the same
    for runs on devices that describe themselves alike.
    """

    conditions: Conditions
    outcome: Outcome
    timeout: float | None
    device: str = ""
    hardware: str = ""
    running: str = ""
    read_stdin: bool = False
    ended: bool = False
    device_output: list[str] = field(default_factory=list)
    observations: set[Observation] = field(default_factory=set)
    launched: dict[str, tuple[int, int]] = field(default_factory=dict)
    allocations: list[Allocation] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    times: list[KernelTime] = field(default_factory=list)
    costs: dict[CostKind, Cost] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)  # on the engine: by kernel, why it ran on fibers, or ""
    standard_tuples: bool = False  # in place of Thrust's; see compare/tuples.py
    draws: list[Draw] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)  # library calls, for an invalid argument
    for_checker: list[dict[str, Any]] = field(default_factory=list)  # entries that checks/ and resources/ read
    stack_limit: int = 1024  # the bytes that it last asked for, for each thread
    ranks: int = 1
    launches: int | None = None  # where they were counted
    repeats: tuple[int, int] | None = None  # the launch after which all were repeats, and how many there were
    ended_early: tuple[int, int] | None = None  # a timed run, after so many of so many launches
    progress: RunProgress | None = None  # if it was stopped at the time limit
    titles: dict[str, str] = field(default_factory=dict)  # of SYCL's kernels, by their types
    scalars: dict[tuple[str, int], list[int]] = field(default_factory=dict)  # the first bits, by kernel and parameter
    # As they were where it ran, which may be a Dask worker with stricter ones.
    memory_limit: int = field(default_factory=settings.memory_limit)
    output_limit: int = field(default_factory=settings.output_limit)

    @property
    def outside_files(self) -> tuple[str, ...]:
        """Those that it wrote outside its working folder."""
        return tuple(name for name in self.files if name.startswith("/"))

    @property
    def launched_its_own(self) -> bool:
        """And not only kernels of Thrust's or CUB's."""
        return not all(map(library_kernel_name, self.launched))

    @property
    def calls_library(self) -> bool:
        """A linked one, or the kernels of one of headers."""
        return Observation.LIBRARY_CALL in self.observations or any(map(library_kernel_name, self.launched))

    def refusals(self) -> str:
        return f"a call of {' and of '.join(self.refused)} was refused for an invalid size or leading dimension"

    @property
    def stdout(self) -> str:
        return self.outcome.stdout.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self.outcome.stderr.decode(errors="replace")

    def abnormal_end(self) -> str | None:
        """How it ended, as a predicate, unless it exited by itself."""
        where = f"in kernel {self.running}" if self.running else "in host code"
        if self.outcome.exceeded == "time":
            text = f"was stopped at the time limit of {self.timeout:g} s, {where}"
        elif self.outcome.exceeded == "memory":
            text = f"was stopped at the memory limit of {self.memory_limit >> 20} MB (PORTING_KIT_MEMORY_MB)"
        elif self.outcome.exceeded == "output":
            text = f"was stopped for printing more than {self.output_limit >> 20} MB (PORTING_KIT_OUTPUT_MB)"
        elif self.outcome.status < 0:
            text = f"crashed with {self._signal()} {where}{self._crash_hint()}"
        else:
            return None
        return text + (". It read standard input to its end" if self.read_stdin else "")

    def _signal(self) -> str:
        number = -self.outcome.status
        if number not in signal.valid_signals() or number > signal.SIGSYS:
            return f"signal {number}"
        name = signal.Signals(number)
        return f"{name.name} ({_SIGNAL_HINTS[name]})" if name in _SIGNAL_HINTS else name.name

    def _crash_hint(self) -> str:
        if self.outcome.status == -signal.SIGABRT and (lines := self.stderr.strip().splitlines()):
            return f": {lines[-1].strip()[:300]}"
        return _host_pointer_hint(self) if self.running else ""


def _host_pointer_hint(run: Run) -> str:
    if Observation.PEER_POINTER in run.observations:
        return ". A kernel was given a pointer to another device's memory, with no peer access to it"
    return ". A kernel was given a pointer to host memory, which it cannot use" * (
        Observation.HOST_POINTER in run.observations
    )


def read_run(
    folder: Path,
    conditions: Conditions,
    outcome: Outcome,
    timeout: float | None,
    submitted_at: Callable[[tuple[int, ...]], Submission | None],
) -> Run:
    """Buffers map the data file, and stay readable after the folder is deleted."""
    run, journal = Run(conditions, outcome, timeout), folder / "journal"
    # A program that was killed may have left its last line unfinished.
    entries = list(map(json.loads, journal.read_text(errors="replace").split("\n")[:-1])) if journal.exists() else []
    sites = (entry for entry in entries if entry["kind"] == "launch-site")
    titles = run.titles = sycl_titles(
        {site["kernel"]: tuple(map(int, site["frames"].split())) for site in sites}, submitted_at
    )
    if (state := folder / "state").exists():
        flags = state.read_bytes()
        run.read_stdin = flags[:1] == b"\1"
        running = flags[1:].partition(b"\0")[0].decode(errors="replace")
        run.running = kernel_name(titles.get(running, running))
    if (costs := folder / "costs").exists():
        totals = zip(COSTS, struct.iter_unpack("3q", costs.read_bytes()), strict=False)
        run.costs = {kind: Cost(count, size, nanoseconds / 1e9) for kind, (count, size, nanoseconds) in totals if count}
    data_file, data = folder / "data", np.zeros(0, np.uint8)
    if data_file.exists() and data_file.stat().st_size:
        data = np.asarray(np.memmap(data_file, np.uint8, mode="r"))
    for entry in entries:
        _apply(run, entry | {"kernel": titles[entry["kernel"]]} if entry.get("kernel") in titles else entry, data)
    return run


def _apply(run: Run, entry: dict[str, Any], data: Bytes) -> None:
    if entry["kind"] in _FOR_CHECKER and (len(run.for_checker) < _MOST_FAILED_CALLS or "stack" not in entry):
        run.for_checker.append(entry)
    match entry["kind"]:
        case "allocate":
            stack = tuple(map(int, entry.get("stack", "").split()))
            traits = entry["address"], entry["bytes"], entry["space"], entry.get("fill"), stack
            run.allocations.append(Allocation(*traits, name=entry.get("name", ""), thread=entry.get("thread", 0)))
        case "stack-limit":
            run.stack_limit = entry["bytes"]
        case "contents":
            allocation = run.allocations[entry["allocation"]]
            allocation.contents = data[entry["at"] : entry["at"] + allocation.size]
            allocation.overrun, allocation.known = bool(entry["overrun"]), len(run.allocations)
        case "host-copy":
            copied = data[entry["at"] : entry["at"] + entry["bytes"]]
            run.allocations[entry["allocation"]].host_copies.append((entry["offset"], copied))
            run.allocations[entry["allocation"]].landings.append(entry["landing"])
        case "copy-call":
            frames = tuple(map(int, entry["frames"].split()))
            run.allocations[entry["allocation"]].copy_calls.append((entry["offset"], frames))
        case "input":
            given = data[entry["at"] :][: entry["bytes"]] if "at" in entry else None
            run.allocations[entry["allocation"]].inputs.append(
                Input(entry["how"], entry["offset"], entry["bytes"], given)
            )
        case "state":
            allocation = run.allocations[entry["allocation"]]
            allocation.states[entry["launches"]] = data[entry["at"] :][: allocation.size]
        case "scalar":
            run.scalars.setdefault((entry["kernel"], entry["parameter"]), []).append(entry["bits"])
        case "fetch":
            run.allocations[entry["allocation"]].fetches.add((entry["offset"], entry["bytes"]))
        case "bind":
            allocation, binding = (
                run.allocations[entry["allocation"]],
                (entry["kernel"], entry["parameter"], entry["offset"]),
            )
            allocation.bindings.append(binding)
            allocation.pointers[binding] = entry.get("within", 0)
        case "flat-launch":
            launch = FlatLaunch((entry["grid_x"], entry["grid_y"]), (entry["block_x"], entry["block_y"]))
            run.allocations[entry["allocation"]].flat_launches.append(launch)
        case "type":
            run.allocations[entry["allocation"]].library_type = entry["name"]
        case "tensor":
            allocation = run.allocations[entry["allocation"]]
            allocation.tensor_type, allocation.name = entry["type"], entry["name"]
        case "draw":
            run.draws.append(Draw(entry["what"], data[entry["at"] :][: entry["bytes"]] if "at" in entry else None))
        case "refused":
            run.refused.append(entry["call"])
        case "pitch":
            run.allocations[entry["allocation"]].pitch = entry["bytes"]
        case "sycl-buffer":
            allocation = run.allocations[entry["allocation"]]
            allocation.is_sycl_buffer, allocation.name = True, WORKSPACE * entry["of_library"]
        case "stale":
            run.allocations[entry["allocation"]].used_too_early = True
        case "time":
            run.times.append(KernelTime(kernel_name(entry["kernel"]), entry["role"], entry["nanoseconds"] / 1e9))
        case "launch-failed":
            run.faults.append(f"could not launch {kernel_name(entry['kernel'])}: {entry['why']}")
        case "fault":
            run.faults.append(f"made a call that failed: {entry['what']}")
        case "kernel-fault":
            run.faults.append(f"has a kernel, {entry['kernel']}, that {entry['what']}")
        case "trap":
            hint = _host_pointer_hint(run) if entry["error"] == _ILLEGAL_ADDRESS else ""
            run.faults.insert(0, f"has a kernel, {kernel_name(entry['kernel'])}, that {entry['what']}{hint}")
            run.observations.add(Observation.TRAP)
        case "launch":
            run.launched[kernel_name(entry["kernel"])] = entry["threads"], entry["shared"]
        case "path":
            run.paths[kernel_name(entry["kernel"])] = entry["why"] or run.paths.get(kernel_name(entry["kernel"]), "")
        case "unrecorded":
            run.gaps.append(entry["what"])
        case "observation":
            run.observations.add(Observation(entry["topic"]))
        case "device":
            run.device = entry["name"].strip()
        case "device-output":
            run.device_output.append(entry["text"])
        case "repeats":
            run.repeats = entry["last_new"], entry["launches"]
        case "enough":
            run.ended_early = entry["timed"], entry["launches"]
        case "end":
            run.ended, run.launches = True, entry.get("launches")
