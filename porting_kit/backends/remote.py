"""The back ends of a Dask cluster's workers. A task holds all that it needs, so any like worker can take it over."""

import contextlib
import json
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING, Any

from porting_kit.backends import inventory
from porting_kit.backends.base import Backend, Build, Invocation, LoneKernel
from porting_kit.backends.inventory import Inventory
from porting_kit.devices.device import Device
from porting_kit.errors import InputError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Run
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.files import Sources
from porting_kit.toolchains.cache import kit_digest

if TYPE_CHECKING:
    from distributed import Client

WAIT_FOR_WORKER_SECONDS = 60.0
_POLL_SECONDS = 0.2
_MOST_TRIES = 3


@contextlib.contextmanager
def connected(cluster: "Client | str | Path") -> Iterator["Client"]:
    """A client as it is; or one of our own, for a scheduler's address or file."""
    try:
        from distributed import Client
        from distributed.deploy.cluster import Cluster as Deployed
    except ImportError:
        raise InputError("a cluster needs Dask: install porting-kit's extra, `remote`") from None
    if isinstance(cluster, Client):
        yield cluster
        return
    is_cluster, is_file = isinstance(cluster, Deployed), Path(str(cluster)).is_file()
    if not is_cluster and not is_file and "://" not in str(cluster):
        raise InputError(f"{cluster} is not a Dask Client, a scheduler's file, or an address such as tls://host:8786")
    try:
        if is_file and "address" not in json.loads(Path(str(cluster)).read_bytes()):
            raise ValueError("it names no address")
        client = Client(**{"scheduler_file": str(cluster)} if is_file else {"address": cluster}, set_as_default=False)
    except OSError as error:
        raise InputError(f"the scheduler at {cluster} does not answer: {error}") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"{cluster} does not lead to a Dask scheduler: {error}") from error
    with client:
        yield client


class _Lost(Exception):
    """The worker has gone."""


class Cluster:
    def __init__(self, client: "Client") -> None:
        self._client = client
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
            with contextlib.suppress(_Lost):
                return self._on(chosen.address, task, chosen.there, *arguments, monitor=monitor)
        raise ToolchainError(f"{_MOST_TRIES} workers in a row were lost while running on {backend.device.name}")

    def _workers(self) -> dict[str, str]:
        """Their names, by address."""
        return {address: str(worker["name"]) for address, worker in self._client.scheduler_info(-1)["workers"].items()}

    def _survey(self, monitor: Monitor, suffices: Callable[[dict[str, Inventory]], bool]) -> dict[str, Inventory]:
        deadline = time.monotonic() + WAIT_FOR_WORKER_SECONDS
        while True:
            workers = self._workers()
            for address in workers.keys() - self._known.keys():
                with contextlib.suppress(_Lost):
                    offers, absences = self._on(address, _offers, kit_digest(), workers[address], monitor=monitor)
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
                raise ToolchainError(
                    f"no worker with the device has joined the cluster in {WAIT_FOR_WORKER_SECONDS:g} s"
                )
            monitor.stop.wait(_POLL_SECONDS)
            monitor.check()

    def _on(self, address: str, task: Callable[..., Any], *arguments: object, monitor: Monitor) -> Any:
        import distributed

        # As one object, or Dask would search the arguments for keys of its own.
        work = _Work(task, arguments, f"porting-kit-{uuid.uuid4().hex}")
        future = self._client.submit(work, key=work.key, workers=[address], allow_other_workers=False)
        try:
            while not future.done():
                with contextlib.suppress(TimeoutError):
                    future.exception(_POLL_SECONDS)  # `distributed.wait` would need a default client
                monitor.check()
                if address not in self._workers():
                    raise _Lost
            while True:
                # A result lives on its worker until it is fetched.
                with contextlib.suppress(TimeoutError):
                    return future.result(WAIT_FOR_WORKER_SECONDS if future.done() else _POLL_SECONDS)
                if address not in self._workers():
                    raise _Lost
        except distributed.KilledWorker:
            raise _Lost from None
        finally:
            future.cancel()


@dataclass(frozen=True)
class _Work:
    task: Callable[..., Any]
    arguments: tuple[object, ...]
    key: str

    def __call__(self) -> Any:
        """Dask cannot stop a task that has begun, so this watches for its being cancelled."""
        from distributed import get_worker

        monitor, done, tasks = Monitor(), Event(), get_worker().state.tasks

        def watch() -> None:
            while not done.wait(_POLL_SECONDS):
                if getattr(tasks.get(self.key), "state", "cancelled") == "cancelled":
                    monitor.stop.set()

        Thread(target=watch, daemon=True).start()
        try:
            return self.task(*self.arguments, monitor)
        finally:
            done.set()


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
        raise ToolchainError(f"the worker {name} has another release of porting-kit. Install the same one on both")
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
