"""Run a child process under limits on time, memory and output, and leave none of it behind."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

import psutil

from porting_kit.monitor import Monitor

Limit = Literal["time", "memory", "output"]

_POLL_SECONDS = 0.02
_CENSUS_SECONDS = 0.25  # listing descendants reads all of /proc, so it is done less often
_GRACE_SECONDS = 0.2
# Memory that is allocated but never touched is not resident. Runtimes reserve a few GB that way.
_UNTOUCHED_ALLOWANCE = 64 << 30


@dataclass(frozen=True)
class Limits:
    seconds: float | None = None
    memory: int | None = None
    output: int | None = None
    output_files: Sequence[Path] = ()  # which count as output too


@dataclass(frozen=True)
class Outcome:
    """How a process ended. A negative `status` is the signal that ended it.

    `resident`, its most bytes, is sampled. So is `cores_used`, which is 0 for one that ends within a second.
    """

    status: int
    stdout: bytes
    stderr: bytes
    seconds: float
    exceeded: Limit | None
    cores_used: float = 0
    resident: int = 0


def run_process(
    command: Sequence[str | Path],
    monitor: Monitor,
    limits: Limits,
    *,
    executable: Path | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: IO[bytes] | int | None = subprocess.DEVNULL,
    on_stdout: Callable[[bytes], object] | None = None,
    on_stderr: Callable[[bytes], object] | None = None,
    each_second: Callable[[float], None] = lambda seconds: None,
) -> Outcome:
    monitor.check()
    started = time.monotonic()
    with (
        subprocess.Popen(
            command,
            executable=executable,
            cwd=cwd,
            env=env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as child,
        _ending_with_us(child.pid),
    ):
        family = _Family(child.pid)
        streams = _Streams(child, limits.output, on_stdout, on_stderr)
        exceeded: Limit | None = None
        told, cores_used = 0, 0.0
        try:
            while exceeded is None and not streams.read(_POLL_SECONDS):
                monitor.check()
                family.update()
                if (seconds := time.monotonic() - started) >= told + 1:
                    told, cores_used = int(seconds), family.processor_seconds() / seconds
                    each_second(seconds)
                if streams.overflowed or _have_grown(limits):
                    exceeded = "output"
                elif limits.seconds is not None and seconds > limits.seconds:
                    exceeded = "time"
                elif limits.memory is not None and family.holds_more_than(limits.memory):
                    exceeded = "memory"
            if exceeded:
                # SIGTERM first lets the recorder note what the program was doing.
                child.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(_GRACE_SECONDS)
        finally:
            family.kill(has_ended=child.returncode is not None)
            streams.close()
    exceeded = exceeded or ("output" if streams.overflowed else None)
    seconds = time.monotonic() - started
    printed = bytes(streams.stdout), bytes(streams.stderr)
    return Outcome(child.returncode, *printed, seconds, exceeded, cores_used, family.most_resident)


def _have_grown(limits: Limits) -> bool:
    written = sum(path.stat().st_size for path in limits.output_files if path.exists())
    return limits.output is not None and written > limits.output


@contextlib.contextmanager
def _ending_with_us(group: int) -> Iterator[None]:
    """A killed kernel runs no `finally`, but its pipes close. A shell waits for that, and ends the child's group."""
    script = f"read line; kill -s KILL -- -{group}"
    with subprocess.Popen(["/bin/sh", "-c", script], stdin=subprocess.PIPE, start_new_session=True) as guard:
        try:
            yield
        finally:
            guard.kill()


class _Streams:
    """A child's stdout and stderr, each kept up to a limit."""

    def __init__(
        self,
        child: subprocess.Popen[bytes],
        limit: int | None,
        on_stdout: Callable[[bytes], object] | None,
        on_stderr: Callable[[bytes], object] | None,
    ) -> None:
        assert child.stdout and child.stderr
        self.stdout, self.stderr = bytearray(), bytearray()
        self.overflowed = False
        self._limit = limit
        self._child = child
        self._selector = selectors.DefaultSelector()
        self._selector.register(child.stdout, selectors.EVENT_READ, (self.stdout, on_stdout))
        self._selector.register(child.stderr, selectors.EVENT_READ, (self.stderr, on_stderr))

    def read(self, timeout: float) -> bool:
        """Takes what has arrived. True once the child has ended and its pipes are empty."""
        if not self._selector.get_map():
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(timeout)
        ended = self._child.poll() is not None
        ready = self._selector.select(timeout if self._selector.get_map() and not ended else 0)
        for key, _ in ready:
            chunk = os.read(key.fd, 1 << 16)
            if not chunk:
                self._selector.unregister(key.fileobj)
                continue
            kept, listener = key.data
            if self._limit is not None and len(kept) + len(chunk) > self._limit:
                chunk = chunk[: self._limit - len(kept)]
                self.overflowed = True
            kept += chunk
            if listener:
                listener(chunk)
        return ended and not ready

    def close(self) -> None:
        self._selector.close()


class _Family:
    """A process and the descendants seen so far, including any that left its process group."""

    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._members = {self._root}
        self.most_resident = 0
        self._next_census = time.monotonic() + _CENSUS_SECONDS

    def update(self) -> None:
        if time.monotonic() >= self._next_census:
            self._next_census = time.monotonic() + _CENSUS_SECONDS
            self._members = {member for member in self._members if member.is_running()}
            self._count_descendants()

    def processor_seconds(self) -> float:
        total = 0.0
        for member in self._members:
            with contextlib.suppress(psutil.Error):
                total += sum(member.cpu_times()[:2])
        return total

    def holds_more_than(self, limit: int) -> bool:
        resident = allocated = 0
        for member in self._members:
            with contextlib.suppress(psutil.Error):
                memory = member.memory_info()
                resident += memory.rss
                allocated += memory.data
        self.most_resident = max(self.most_resident, resident)
        return resident > limit or allocated > 2 * limit + _UNTOUCHED_ALLOWANCE

    def kill(self, has_ended: bool) -> None:
        """The children of one that has ended are no longer its own, so there is nothing more to find."""
        if not has_ended:
            self._count_descendants()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._root.pid, signal.SIGKILL)
        for member in self._members:
            with contextlib.suppress(psutil.Error):
                member.kill()

    def _count_descendants(self) -> None:
        with contextlib.suppress(psutil.Error):
            self._members.update(self._root.children(recursive=True))
