"""What a back end provides, and running what it has built."""

import contextlib
import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Protocol

from porting_kit import settings
from porting_kit.backends import kept_runs, outside_files, ranks
from porting_kit.devices.device import Device
from porting_kit.engine.targets import Target
from porting_kit.monitor import Monitor, RunProgress
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Observation, Run, read_run
from porting_kit.recording.layout import DeviceCode
from porting_kit.recording.names import Namer
from porting_kit.recording.progress import read_progress
from porting_kit.recording.ranks import joined
from porting_kit.source.files import SYCL_HEADERS, Sources
from porting_kit.toolchains.cache import disk_full, exclusively, scratch
from porting_kit.toolchains.catalog import Toolchain
from porting_kit.toolchains.process import Limits, run_process

# Every port has the same argv[0], since programs print it.
_PROGRAM_NAME = "./program"
_NO_ROOM = b"porting-kit: no room to record\n"  # the recorder's last words
_REMOVED = b"(removed)\n"  # what such a file is compared as
MOST_FILE_BYTES = 256 << 20
DEFAULT_TIMEOUT = 60.0
# The working folder lies this deep in the run's own, so that paths through `../` stay inside that too.
LEVELS_ABOVE = 4
_LONG_RUN = 2  # seconds


@dataclass(frozen=True)
class Build:
    """`command` is run in place of `executable`, if there is one. `timed_environment` is laid over `environment` in a
    timed run. `columns`: the executable's line table has them right. `why_imitated`: why HIP is not built with AMD's
    headers. With `keeps_runs`, a recorded run that has been made before is not made again.
    """

    sources: Sources
    executable: Path
    device: Device
    environment: Mapping[str, str] = field(default_factory=dict)
    code: DeviceCode = field(default_factory=DeviceCode)
    timed_environment: Mapping[str, str] = field(default_factory=dict)
    command: tuple[str, ...] = ()
    compiler: str = ""
    columns: bool = True
    why_imitated: str = ""
    keeps_runs: bool = False

    def run(self, conditions: Conditions, invocation: "Invocation", monitor: Monitor) -> Run:
        """A recorded run, with its buffers named."""
        if len(self.code.architectures) == 1:  # as for a HIP original, whose runs are asked for as CUDA's are
            conditions = replace(conditions, lanes=Target(self.code.architectures[0]).lanes)
        run = record(self, conditions, invocation, monitor)
        self.namer.name(run.allocations, monitor)
        run.standard_tuples = self._has_standard_tuples
        return run

    def as_original(self) -> "Build":
        """Only the engine notices what else a run depends on."""
        is_on_engine = self.device.kind == "cpu" and self.can_step
        return replace(self, keeps_runs=True) if is_on_engine and kept_runs.may_keep(self.sources) else self

    @property
    def can_step(self) -> bool:
        """Whether it can be stopped at each launch, which takes the recorder and files on this machine."""
        return not self.command and not self.device.worker

    @property
    def watches_files(self) -> bool:
        """Whether it has recording/on_cpu."""
        return self.device.kind == "cpu" and not self.device.via and not self.command

    @cached_property
    def _has_standard_tuples(self) -> bool:
        """In place of Thrust's, which a HIP port keeps."""
        is_sycl = not self.sources.all_system_headers.isdisjoint(SYCL_HEADERS)
        names = (token for file in self.sources.files for token in file.tokens if token.text == "tuple")
        return is_sycl and any(name.previous.previous.text == "std" for name in names)

    @cached_property
    def namer(self) -> Namer:
        return Namer(self.executable, self.sources, self.columns)


@dataclass(frozen=True)
class LoneKernel:
    """A launch from Python, for a back end that can make it without a program around it.

    `arrays` leads from each array argument to the first that is the same array.
    """

    sources: Sources
    expression: str
    parameters: tuple[str, ...]
    arrays: dict[int, int]


class Backend(Protocol):
    """One way to build and run one dialect on one device."""

    @property
    def dialect(self) -> str: ...

    @property
    def device(self) -> Device: ...

    @property
    def compiler(self) -> str: ...

    @property
    def toolchain(self) -> Toolchain | None:
        """What it fetches on first need."""

    @property
    def runs_on(self) -> str:
        """For a person to read. Times are compared only where this is the same."""

    def unavailable(self) -> str | None:
        """Why it cannot be used here, and what to do."""

    def build(
        self, sources: Sources, link_flags: tuple[str, ...], monitor: Monitor, kernel: LoneKernel | None = None
    ) -> Build:
        """Raises BuildError or ToolchainError."""

    def trials(self, build: Build) -> list[Conditions]:
        """The conditions under which a port must give the reference's result. The last is also the one timed."""


def both_fills(device: Device) -> list[Conditions]:
    """The trials of a device whose order of threads and width of warps are its own."""
    return [Conditions(lanes=device.lanes), Conditions(fill=1, lanes=device.lanes)]


@dataclass(frozen=True)
class Invocation:
    """What a program is given. `files` are laid in its working folder, and None makes a folder.

    `requests` are further settings of the recorder's. `devices` is how many the CPU is shown as. `outside_files` are
    those that it writes outside its folder.
    """

    args: Sequence[str] = ()
    stdin: bytes = b""
    timeout: float = DEFAULT_TIMEOUT
    files: Mapping[str, bytes | None] = field(default_factory=dict)
    requests: Mapping[str, str] = field(default_factory=dict)
    devices: int = 1
    ranks: int = 1
    outside_files: tuple[str, ...] = ()


def record(build: Build, conditions: Conditions, invocation: Invocation, monitor: Monitor) -> Run:
    """Runs in a working folder of its own, so that runs cannot overwrite each other's files or the user's."""
    named = [] if build.watches_files else outside_files.named(build.sources, invocation.args)
    alone = exclusively(f"timing-{build.device.lock_name}", monitor) if conditions.mode == "time" else None
    with alone or contextlib.nullcontext():
        if not named and not invocation.outside_files:
            run = _in_own_folder(build, conditions, invocation, monitor)
            if Observation.NEEDS_TURN not in run.observations:
                return run
        with exclusively(outside_files.LOCK, monitor), scratch() as folder:
            log, requests = outside_files.UndoLog(folder), {**invocation.requests, "PK_OUTSIDE": str(folder)}
            log.add([] if build.watches_files else {*named, *invocation.outside_files}, MOST_FILE_BYTES)
            try:
                run = _in_own_folder(build, conditions, replace(invocation, requests=requests), monitor)
                for path in log.changed():
                    if path.is_file():
                        _keep_file(run, str(path), path)
                    else:
                        run.files[str(path)] = _REMOVED
            finally:
                log.undo()
    return run


def _in_own_folder(build: Build, conditions: Conditions, invocation: Invocation, monitor: Monitor) -> Run:
    with scratch() as folder:
        work = Path(folder, "files", *["work"] * LEVELS_ABOVE)
        work.mkdir(parents=True)
        for file, contents in invocation.files.items():
            (work / file if contents is None else (work / file).parent).mkdir(parents=True, exist_ok=True)
            if contents is not None:
                (work / file).write_bytes(contents)
                os.utime(work / file, (0, 0))  # a later time means that the program wrote it
        (folder / "stdin").write_bytes(invocation.stdin)
        with (folder / "stdin").open("rb") as stdin:
            run = _run(build, conditions, invocation, monitor, folder, stdin, cwd=work)
        for path in sorted((folder / "files").rglob("*")):
            if path.is_file() and path.stat().st_mtime:
                _keep_file(run, os.path.relpath(path, work), path)
    return run


def _keep_file(run: Run, name: str, path: Path) -> None:
    if path.stat().st_size > MOST_FILE_BYTES:
        run.gaps.append(f"the file {name} is larger than {MOST_FILE_BYTES >> 20} MB")
    else:
        run.files[name] = path.read_bytes()


def run_plainly(
    build: Build,
    lanes: int,
    invocation: Invocation,
    monitor: Monitor,
    on_stdout: Callable[[bytes], object] | None = None,
    on_stderr: Callable[[bytes], object] | None = None,
    inherit_stdin: bool = False,
) -> Run:
    """Runs as from a shell: in the current folder, with real clocks, and recording only how it ends."""
    conditions = Conditions("plain", lanes=lanes)
    stdin = None if inherit_stdin else subprocess.DEVNULL
    with scratch() as folder:
        return _run(build, conditions, invocation, monitor, folder, stdin, on_stdout=on_stdout, on_stderr=on_stderr)


def _run(
    build: Build,
    conditions: Conditions,
    invocation: Invocation,
    monitor: Monitor,
    folder: Path,
    stdin: IO[bytes] | int | None,
    *,
    cwd: Path | None = None,
    on_stdout: Callable[[bytes], object] | None = None,
    on_stderr: Callable[[bytes], object] | None = None,
) -> Run:
    environment = {
        **_environment(build, conditions, folder),
        "PK_DEVICES": str(invocation.devices),
        **invocation.requests,
    }
    command, executable = (
        [*(build.command or [_PROGRAM_NAME]), *invocation.args],
        None if build.command else build.executable,
    )
    folders = ranks.folders_in(folder, invocation.ranks) if invocation.ranks > 1 else []
    if folders:
        (program := folder / "program").symlink_to(build.executable)
        command, executable = ranks.command(os.path.relpath(program, cwd), len(folders), invocation.args), None
        environment = {**ranks.ENVIRONMENT, **environment, "PK_RANKS": str(len(folders))}
    for own in folders:
        own.mkdir()
    limits = Limits(invocation.timeout, settings.memory_limit(), settings.output_limit(), ranks.printed_files(folders))
    kept = _kept_run(build, conditions, invocation, environment, limits)
    progress: list[RunProgress] = []

    def each_second(seconds: float) -> None:
        if seconds >= min(_LONG_RUN, invocation.timeout / 2):
            progress[:] = [read_progress(folders[0] if folders else folder, seconds, invocation.timeout)]
            monitor.on_run(progress[0])

    recalled = kept.recall(folder, invocation.timeout) if kept else None
    outcome = recalled or run_process(
        command,
        monitor,
        limits,
        executable=executable,
        cwd=cwd,
        env=environment,
        stdin=stdin,
        on_stdout=on_stdout,
        on_stderr=on_stderr,
        each_second=each_second,
    )
    if progress:
        monitor.on_run(None)
    if folders and conditions.mode != "plain":
        outcome = ranks.with_output(outcome, folders)
    if outcome.stderr.endswith(_NO_ROOM):
        raise disk_full()

    def read(own: Path) -> Run:
        return read_run(own, conditions, outcome, invocation.timeout, lambda at: build.namer.submitted_at(at, monitor))

    run = joined(list(map(read, folders))) if folders else read(folder)
    run.hardware = build.device.name
    if run.device and not build.device.answers_to(run.device):
        run.gaps.append(f"it ran on {run.device}, and not on {build.device.name}")
    if outcome.exceeded == "time" and progress:
        run.progress = progress[0]
    if kept and not recalled and run.ended and not run.gaps and Observation.OUTSIDE_FILE not in run.observations:
        kept.keep(folder, outcome)
    return run


def _kept_run(
    build: Build, conditions: Conditions, invocation: Invocation, environment: dict[str, str], limits: Limits
) -> kept_runs.KeptRun | None:
    if not build.keeps_runs or conditions.mode != "record" or invocation.ranks > 1:
        return None
    given = build.executable, tuple(invocation.args), invocation.stdin, limits.memory, limits.output
    return kept_runs.KeptRun.of((given, sorted((environment | {"PK_RECORD": ""}).items())), invocation.files)


def _environment(build: Build, conditions: Conditions, folder: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    environment = {**inherited, **build.environment, **conditions.environment(), "PK_RECORD": str(folder)}
    if conditions.mode != "plain":
        environment["PK_CACHE"] = os.path.realpath(settings.cache_folder())
        # Large host arrays are touched for the first time in every run, and huge pages take fewer faults.
        environment.setdefault("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
        environment["OMP_NUM_THREADS"] = "1"  # a sum over host threads would vary from run to run
    if conditions.mode == "record" and build.sources.outside.libraries:
        environment["PK_HOLDS_LIBRARY_CLOCK"] = "1"
    if conditions.mode == "time":
        # Start-up is measured from now, on a clock that the recorder reads too.
        environment |= {**build.timed_environment, "PK_SPAWNED": str(time.clock_gettime_ns(time.CLOCK_MONOTONIC))}
    return environment
