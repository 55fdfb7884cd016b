"""Every request to a Dask scheduler. Waits for it hear Stop, and its failures become the kit's errors."""

import contextlib
import json
import operator
import pickle
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from pathlib import Path
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any, TypeVar

from porting_kit import settings
from porting_kit.backends.dask_task import Task
from porting_kit.errors import ClusterLost, InputError, ToolchainError
from porting_kit.monitor import Monitor

if TYPE_CHECKING:
    import distributed

T = TypeVar("T")

WAIT_FOR_SCHEDULER_SECONDS = 60.0
POLL_SECONDS = 0.2


class TaskLost(Exception):
    """Its worker or the connection has gone. It may be run again."""


@contextlib.contextmanager
def connected(cluster: "distributed.Client | str | Path") -> Iterator["Scheduler"]:
    with _client_for(cluster) as client, contextlib.closing(Scheduler(client)) as scheduler:
        yield scheduler


@contextlib.contextmanager
def _client_for(cluster: "distributed.Client | str | Path") -> Iterator["distributed.Client"]:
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
    try:
        yield client
    finally:
        with contextlib.suppress(OSError):  # it times out if the scheduler hangs, which must not hide the outcome
            client.close()


class Scheduler:
    def __init__(self, client: "distributed.Client") -> None:
        self._client = client
        self._title = f"the scheduler at {client.scheduler.address}" if client.scheduler else "the scheduler"
        self._placeholder: distributed.Future[int] | None = None
        self._lock = Lock()

    def workers(self, monitor: Monitor) -> dict[str, str]:
        """Their names, by address. A poll that fails is made again, since it says nothing of the workers."""
        deadline, poll = time.monotonic() + WAIT_FOR_SCHEDULER_SECONDS, _in_background(self._identity)
        while True:
            if wait([poll], POLL_SECONDS).done:
                # After a broken connection the client is "connecting" for a while, and then gives up and closes.
                with contextlib.suppress(TaskLost), self._connection():
                    if (identity := poll.result()) and self._client.status == "running":
                        return {address: str(worker["name"]) for address, worker in identity["workers"].items()}
                monitor.stop.wait(POLL_SECONDS)
                poll = _in_background(self._identity)
            monitor.check()
            if self._client.status in {"closing", "closed"}:
                raise ClusterLost(f"the connection to {self._title} is closed. Start a new Client")
            if time.monotonic() > deadline:
                raise ClusterLost(f"{self._title} has not answered for {WAIT_FOR_SCHEDULER_SECONDS:g} s")

    def _identity(self) -> Any:
        """Not `Client.scheduler_info`, which can answer from a cached summary that leaves workers out."""
        with contextlib.suppress(OSError):
            if (scheduler := self._client.scheduler) is not None:
                return self._client.sync(scheduler.identity, n_workers=-1)
        return None

    def keep_a_worker(self) -> None:
        """Until `close`. An adaptive cluster starts a worker for a waiting task, and keeps one to hold its result."""
        with self._lock, contextlib.suppress(TaskLost), self._connection():
            if self._placeholder is None or self._placeholder.status in {"cancelled", "error"}:
                self._placeholder = self._client.submit(int, key=_new_key())

    def close(self) -> None:
        if self._placeholder is not None:
            self._placeholder.release()

    def run(self, address: str, function: Callable[..., Any], *arguments: object, monitor: Monitor) -> Any:
        """`function(*arguments, monitor)` on that worker. Raises TaskLost."""
        task = Task(_new_key(), function, arguments, settings.chosen_limits())
        with self._connection():
            future = self._client.submit(operator.call, _sealed(task), key=task.key, workers=[address])
        try:
            # One wait with no time limit: after a time-out, Dask would fetch the result from its start again.
            fetch = _in_background(future.result)
            while not wait([fetch], POLL_SECONDS).done:
                monitor.check()
                if address not in self.workers(monitor) and not fetch.done():
                    raise TaskLost
            if _is_lost(future, fetch.exception()):
                raise TaskLost
            with self._connection():
                return fetch.result()
        except ImportError as error:
            raise ToolchainError(
                f"the worker {address} cannot load porting-kit: {error}. Install the same release on both"
            ) from error
        finally:
            future.release()  # cancels the task; unlike `cancel`, it neither waits nor needs a connection

    @contextlib.contextmanager
    def _connection(self) -> Iterator[None]:
        """A client that is not connected raises errors of many types, so its status tells what they mean."""
        try:
            yield
        except Exception as error:
            if self._client.status == "running":
                raise
            raise TaskLost from error


def _is_lost(future: "distributed.Future[Any]", error: BaseException | None) -> bool:
    from distributed import KilledWorker

    raised_by_task = future.status == "error"
    return isinstance(error, KilledWorker if raised_by_task else (CancelledError, OSError))


def _sealed(task: Task) -> object:
    """An argument that only the worker unpickles. A scheduler unpickles any other, and may not have the kit."""
    from dask import task_spec
    from distributed.protocol.pickle import dumps

    return task_spec.Task(None, pickle.loads, dumps(task))


def _new_key() -> str:
    return f"porting-kit-{uuid.uuid4().hex}"


def _in_background(call: Callable[[], T]) -> Future[T]:
    """On a daemon thread, so that a call that never returns can be left behind."""
    outcome = Future[T]()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome
