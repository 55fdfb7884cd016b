"""A run that stops before and after each launch; recording/native/steps.cpp is the other end."""

import contextlib
import json
import os
import select
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from porting_kit.backends.base import Build, Invocation
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Bytes, Run
from porting_kit.recording.kernel_names import kernel_name
from porting_kit.toolchains.cache import scratch

_POLL_SECONDS = 0.05
_PATIENCE = 5  # times a run's limit, since it waits for the other run and for the comparison


@dataclass(frozen=True)
class Stop:
    """`changed` are allocations, since the last stop. `shape` is the grid and the block, if they are known.

    Each of `arguments` is bytes in hex, or @allocation+offset.
    """

    after: bool
    kernel: str
    changed: frozenset[int]
    shape: tuple[int, ...]
    arguments: tuple[str, ...]


class Stepper:
    def __init__(
        self, folder: Path, pipes: tuple[int, int], run: Future[Run], titles: Mapping[str, str], monitor: Monitor
    ) -> None:
        self._titles = titles
        self._folder, (self._inward, self._outward), self._run, self._monitor = folder, pipes, run, monitor
        self._mapped: dict[int, Bytes] = {}

    def wait(self) -> Stop | None:
        """None if the program has ended."""
        line = b""
        while not line.endswith(b"\n"):
            if select.select([self._inward], [], [], _POLL_SECONDS)[0]:
                line += os.read(self._inward, 1 << 16)
            elif self._run.done():
                return None
            self._monitor.check()
        entry = json.loads(line.decode(errors="replace"))
        changed, shape = frozenset(map(int, entry["changed"].split())), tuple(map(int, entry["shape"].split()))
        if changed - self._mapped.keys():
            self._mapped.clear()  # which lets go of what has been freed
        arguments = tuple(entry["arguments"].split())
        return Stop(
            entry["kind"] == "after",
            kernel_name(self._titles.get(entry["kernel"], entry["kernel"])),
            changed,
            shape,
            arguments,
        )

    def go_on(self) -> None:
        os.write(self._outward, b"\n")

    def contents(self, allocation: int) -> Bytes | None:
        """None unless it is live."""
        if allocation not in self._mapped and (path := self._folder / str(allocation)).exists():
            self._mapped[allocation] = np.asarray(np.memmap(path, np.uint8, "r"))
        return self._mapped.get(allocation)

    def finish(self) -> Run:
        """Lets it run to its end."""
        while self.wait():
            self.go_on()
        return self._run.result()


@contextlib.contextmanager
def stepping(
    build: Build, conditions: Conditions, invocation: Invocation, monitor: Monitor, titles: Mapping[str, str]
) -> Iterator[Stepper]:
    """`titles` are an earlier run's."""
    with scratch() as root, contextlib.ExitStack() as stack:
        pipes = []
        for pipe in ("from-program", "to-program"):
            os.mkfifo(root / pipe)
            pipes.append(os.open(root / pipe, os.O_RDWR))  # so that opening it waits for no one
            stack.callback(os.close, pipes[-1])
        pool, own = stack.enter_context(ThreadPoolExecutor(1)), replace(monitor, stop=threading.Event())
        stack.callback(own.stop.set)
        asked = replace(
            invocation, timeout=_PATIENCE * invocation.timeout, requests={**invocation.requests, "PK_STEPS": str(root)}
        )
        run = pool.submit(build.run, replace(conditions, waits=True), asked, own)
        yield Stepper(root, (pipes[0], pipes[1]), run, titles, monitor)
