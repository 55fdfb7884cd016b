"""The back ends of a Dask cluster's workers. A task holds all that it needs, so any like worker can take it over."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from porting_kit.backends import inventory
from porting_kit.backends.base import Backend, Build, Invocation, LoneKernel
from porting_kit.backends.dask_scheduler import POLL_SECONDS, Scheduler, TaskLost
from porting_kit.backends.inventory import Inventory
from porting_kit.devices.device import Device
from porting_kit.errors import ClusterLost, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Run
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.files import Sources
from porting_kit.toolchains.cache import kit_digest

WAIT_FOR_WORKER_SECONDS = 60.0
_MOST_TRIES = 3


class Cluster:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._known: dict[str, Inventory] = {}  # by a worker's address
        self.moves: dict[str, str] = {}  # from each lost worker to the one that took over

    def inventory(self, monitor: Monitor, first: int = 0) -> Inventory:
        """Of like devices, those of worker number `first` come ahead."""
        parts = list(self._survey(monitor, lambda found: bool(found)).values())
        parts = parts[first % len(parts) :] + parts[: first % len(parts)]
        backends = tuple(backend for part in parts for backend in part.backends)
        return Inventory(backends, tuple(absence for part in parts for absence in part.absences), self.moves)

    def call(self, backend: "RemoteBackend", task: Callable[..., Any], *arguments: object, monitor: Monitor) -> Any:
        """`task(backend, *arguments, monitor)`, on its worker or on one with the same device and compiler."""

        def alike(found: dict[str, Inventory]) -> list[RemoteBackend]:
            every = (
                backend for part in found.values() for backend in part.backends if isinstance(backend, RemoteBackend)
            )
            return sorted(filter(backend.is_like, every), key=lambda other: other.device != backend.device)

        for _ in range(_MOST_TRIES):
            chosen = alike(self._survey(monitor, lambda found: bool(alike(found))))[0]
            if chosen.device != backend.device:
                self.moves[backend.device.worker] = chosen.device.worker
            with contextlib.suppress(TaskLost):
                return self._scheduler.run(chosen.address, task, chosen.there, *arguments, monitor=monitor)
        raise ClusterLost(
            f"a worker or the connection was lost {_MOST_TRIES} times in a row while running on {backend.device.name}"
        )

    def _survey(self, monitor: Monitor, suffices: Callable[[dict[str, Inventory]], bool]) -> dict[str, Inventory]:
        deadline = time.monotonic() + WAIT_FOR_WORKER_SECONDS
        while True:
            workers = self._scheduler.workers(monitor)
            self._scheduler.keep_a_worker()
            for address in workers.keys() - self._known.keys():
                with contextlib.suppress(TaskLost):
                    offers, absences = self._scheduler.run(
                        address, _offers, kit_digest(), workers[address], monitor=monitor
                    )
                    backends = tuple(RemoteBackend(self, address, *offer) for offer in offers)
                    self._known[address] = Inventory(backends, absences)
            found = {
                address: self._known[address]
                for address in sorted(workers, key=workers.__getitem__)
                if address in self._known
            }
            if suffices(found):
                return found
            if time.monotonic() > deadline:
                raise ClusterLost(f"no worker with the device has joined the cluster in {WAIT_FOR_WORKER_SECONDS:g} s")
            monitor.stop.wait(POLL_SECONDS)
            monitor.check()


@dataclass(frozen=True)
class RemoteBackend:
    """`there` is the back end as its worker has it."""

    cluster: Cluster
    address: str
    there: Backend
    device: Device
    runs_on: str
    problem: str | None
    toolchain: None = None

    @property
    def dialect(self) -> str:
        return self.there.dialect

    @property
    def compiler(self) -> str:
        return self.there.compiler

    def is_like(self, other: "RemoteBackend") -> bool:
        return (self.dialect, self.compiler, self.runs_on, None) == (
            other.dialect,
            other.compiler,
            other.runs_on,
            other.problem,
        )

    def unavailable(self) -> str | None:
        return self.problem

    def build(
        self, sources: Sources, link_flags: tuple[str, ...], monitor: Monitor, kernel: LoneKernel | None = None
    ) -> Build:
        if self.problem:
            raise ToolchainError(self.problem)
        recipe = sources, link_flags, kernel
        code, compiler, why_imitated = self.cluster.call(self, _build, recipe, monitor=monitor)
        return _RemoteBuild(
            sources,
            Path(),
            self.device,
            code=code,
            compiler=compiler,
            why_imitated=why_imitated,
            backend=self,
            recipe=recipe,
        )

    def trials(self, build: Build) -> list[Conditions]:
        return self.there.trials(build)


_Recipe = tuple[Sources, tuple[str, ...], LoneKernel | None]


@dataclass(frozen=True)
class _RemoteBuild(Build):
    backend: RemoteBackend = field(kw_only=True)
    recipe: _Recipe = field(kw_only=True)

    def run(self, conditions: Conditions, invocation: Invocation, monitor: Monitor) -> Run:
        run: Run = self.backend.cluster.call(self.backend, _run, self.recipe, conditions, invocation, monitor=monitor)
        return run


# The rest runs on a worker.


def _offers(release: str, name: str, monitor: Monitor) -> tuple[list[tuple[Any, ...]], tuple[inventory.Absence, ...]]:
    if release != kit_digest():
        raise ToolchainError(f"the worker {name} has a different release of porting-kit. Install the same one on both")
    found = inventory.here(monitor)
    offers = [
        (backend, replace(backend.device, worker=name), backend.runs_on, backend.unavailable())
        for backend in found.backends
    ]
    return offers, tuple(replace(absence, device=f"{absence.device}@{name}") for absence in found.absences)


def _build(backend: Backend, recipe: _Recipe, monitor: Monitor) -> tuple[DeviceCode, str, str]:
    build = backend.build(recipe[0], recipe[1], monitor, recipe[2])
    return build.code, build.compiler, build.why_imitated


def _run(backend: Backend, recipe: _Recipe, conditions: Conditions, invocation: Invocation, monitor: Monitor) -> Run:
    return backend.build(recipe[0], recipe[1], monitor, recipe[2]).run(conditions, invocation, monitor)
