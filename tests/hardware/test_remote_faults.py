"""Slow transfers, failed polls, lost schedulers and adaptive clusters. Workers are threads of this process."""

import asyncio
import contextlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, Worker

import porting_kit as pk
from porting_kit.backends import dask_scheduler, inventory, remote
from porting_kit.errors import ClusterLost, Stopped
from porting_kit.monitor import Monitor
from porting_kit.verify import hardware
from tests.hardware.clusters import NO_DASHBOARD, PATIENCE, echo, hold, local_client, on_a_worker, wait_until

WITHOUT_THE_KIT = f"""
import asyncio, sys
sys.modules["porting_kit"] = None
from distributed import Scheduler, Worker

async def serve(scheduler=None):
    on_loopback = dict(host="127.0.0.1", port=0, **{NO_DASHBOARD})
    async with Worker(scheduler, **on_loopback) if scheduler else Scheduler(**on_loopback) as node:
        print(node.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)

asyncio.run(serve(*sys.argv[1:]))
"""


@pytest.fixture(autouse=True)
def no_drivers(monkeypatch):
    monkeypatch.setattr(inventory, "here", lambda monitor: inventory.cpu_only())


@pytest.fixture
def client():
    with local_client(n_workers=1, threads_per_worker=2, processes=False) as started:
        yield started


@pytest.fixture
def monitor():
    return Monitor()


@pytest.fixture
def start(monitor):
    """Calls a function on another thread, which is stopped with the test."""
    pool = ThreadPoolExecutor()
    yield lambda function, *arguments: pool.submit(function, *arguments, monitor=monitor)
    monitor.stop.set()
    pool.shutdown(wait=False)


class Intercepted:
    """Counts the scheduler's requests of one kind. It holds them while `is_open` is clear, and drops `failures`."""

    def __init__(self, client, operation):
        self.count, self.failures, self.is_open = 0, 0, threading.Event()
        self.is_open.set()
        handlers = client.cluster.scheduler.handlers
        self._handler, handlers[operation] = handlers[operation], self.handle

    async def handle(self, comm, **arguments):
        self.count += 1
        while not self.is_open.is_set():
            await asyncio.sleep(0.01)
        if self.failures:
            self.failures -= 1
            return comm.abort()
        answer = self._handler(**arguments)
        return await answer if asyncio.iscoroutine(answer) else answer

    def wait_for_more(self, count):
        target = self.count + count
        wait_until(lambda: self.count >= target)


@contextlib.contextmanager
def without_the_kit(*scheduler):
    """A scheduler's process, or a worker's if it is given one, and its address."""
    command = [sys.executable, "-c", WITHOUT_THE_KIT, *scheduler]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@contextlib.contextmanager
def worker_for(client):
    async def started():
        return await Worker(client.scheduler.address, nthreads=2, host="127.0.0.1", **NO_DASHBOARD)

    worker = client.sync(started)
    try:
        yield worker
    finally:
        client.sync(worker.close)


def test_a_slow_result_is_fetched_once(client, start, monitor, monkeypatch):
    with hardware.available(client, monitor) as found:
        backend, polls, fetches = found.backends[0], Intercepted(client, "identity"), Intercepted(client, "gather")
        monkeypatch.setattr(remote, "WAIT_FOR_WORKER_SECONDS", 0.05)
        fetches.is_open.clear()
        pending = start(backend.cluster.call, backend, echo, "result")
        wait_until(lambda: fetches.count)
        polls.wait_for_more(4)
        fetches.is_open.set()
        assert pending.result(PATIENCE) == "result" and fetches.count == 1


@pytest.mark.parametrize("operation", ["gather", "identity"])
def test_stop_is_heard_while_the_scheduler_has_not_answered(client, start, monitor, operation):
    with hardware.available(client, monitor) as found:
        backend, requests = found.backends[0], Intercepted(client, operation)
        requests.is_open.clear()
        pending = start(backend.cluster.call, backend, echo, "result")
        wait_until(lambda: requests.count)
        monitor.stop.set()
        try:
            assert isinstance(pending.exception(PATIENCE), Stopped)
        finally:
            requests.is_open.set()
    assert on_a_worker(client, echo, "next") == "next"


def test_stop_reaches_the_worker(client, start, monitor, tmp_path):
    pending = start(on_a_worker, client, hold, tmp_path)
    wait_until((tmp_path / "started").exists)
    monitor.stop.set()
    assert isinstance(pending.exception(PATIENCE), Stopped)
    wait_until((tmp_path / "stopped").exists)


def test_a_failed_poll_loses_no_worker(client, start, tmp_path):
    polls, pending = Intercepted(client, "identity"), start(on_a_worker, client, hold, tmp_path)
    wait_until((tmp_path / "started").exists)
    for _ in range(2):
        # The client refreshes its own summary of the cluster like this, and that leaves workers out.
        client.scheduler_info(0)
        polls.failures = 2
        polls.wait_for_more(4)
    (tmp_path / "go").touch()
    assert pending.result(PATIENCE) == "held" and (tmp_path / "started").read_text() == "x"


def test_a_result_that_is_lost_with_its_worker_is_made_again(client, start, monitor, tmp_path):
    (tmp_path / "go").touch()
    with hardware.available(client, monitor) as found:
        backend, fetches = found.backends[0], Intercepted(client, "gather")
        fetches.is_open.clear()
        pending = start(backend.cluster.call, backend, hold, tmp_path)
        wait_until(lambda: fetches.count)
        client.sync(client.cluster.workers[0].close)
        fetches.is_open.set()
        with worker_for(client) as other:
            assert pending.result(PATIENCE) == "held" and (tmp_path / "started").read_text() == "xx"
            assert found.moves == {"0": other.name}


def test_an_adaptive_cluster_starts_a_worker_and_keeps_it_between_tasks(monitor):
    with local_client(n_workers=0, threads_per_worker=1, processes=False) as client:
        client.cluster.adapt(minimum=0, maximum=1, interval="50ms")
        scheduler, adaptations = client.cluster.scheduler, Intercepted(client, "adaptive_target")
        with hardware.available(client, monitor) as found:
            backend = found.backends[0]
            adaptations.wait_for_more(10)
            assert backend.cluster.call(backend, echo, "result", monitor=monitor) == "result" and not found.moves
            assert list(scheduler.workers) == [backend.address]
        wait_until(lambda: not scheduler.workers and not scheduler.tasks)


def test_a_cluster_that_starts_no_worker_is_given_up_on(monkeypatch):
    monkeypatch.setattr(remote, "WAIT_FOR_WORKER_SECONDS", 0.05)
    with local_client(n_workers=0, processes=False) as client:
        with pytest.raises(ClusterLost, match="no worker"):
            pk.devices(client)
        wait_until(lambda: not client.futures and not client.cluster.scheduler.tasks)


def test_a_run_starts_again_when_the_client_has_reconnected(client, start, tmp_path):
    pending = start(on_a_worker, client, hold, tmp_path)
    wait_until((tmp_path / "started").exists)
    client.loop.add_callback(client.scheduler_comm.comm.abort)
    wait_until((tmp_path / "stopped").exists)
    (tmp_path / "go").touch()
    assert pending.result(PATIENCE) == "held" and (tmp_path / "started").read_text() == "xx"


def test_a_scheduler_that_closes_during_a_run_is_reported(client, start, tmp_path):
    pending = start(on_a_worker, client, hold, tmp_path)
    wait_until((tmp_path / "started").exists)
    client.cluster.close()
    with pytest.raises(ClusterLost, match="scheduler"):
        pending.result(PATIENCE)


def test_a_tasks_own_error_is_not_taken_for_a_lost_connection(client, tmp_path):
    with pytest.raises(FileNotFoundError):
        on_a_worker(client, hold, tmp_path / "missing")


def test_a_closed_client_is_reported(client):
    client.close()
    with pytest.raises(ClusterLost, match="scheduler"):
        pk.devices(client)


@pytest.mark.slow
def test_a_scheduler_needs_no_kit():
    with without_the_kit() as (_, address), Client(address, set_as_default=False) as client, worker_for(client):
        assert on_a_worker(address, echo, Stopped("an object of the kit's")).args == ("an object of the kit's",)
        with pytest.raises(pk.InputError, match="not a device"):
            on_a_worker(address, lambda *_: hardware.choice.requests("abacus"))


@pytest.mark.slow
def test_a_killed_scheduler_is_reported_and_its_run_is_stopped(start, tmp_path, monkeypatch):
    with without_the_kit() as (scheduler, address), Client(address, set_as_default=False) as client, worker_for(client):
        pending = start(on_a_worker, address, hold, tmp_path)
        wait_until(lambda: pending.done() or (tmp_path / "started").exists())
        monkeypatch.setattr(dask_scheduler, "WAIT_FOR_SCHEDULER_SECONDS", 0.5)
        scheduler.kill()
        with pytest.raises(ClusterLost, match=f"scheduler at {address}"):
            pending.result(PATIENCE)
        wait_until((tmp_path / "stopped").exists)


@pytest.mark.slow
def test_a_worker_without_the_kit_is_reported():
    with (
        local_client(n_workers=0, processes=False) as client,
        without_the_kit(client.scheduler.address) as (_, address),
        pytest.raises(pk.ToolchainError, match=f"worker {address} cannot load porting-kit"),
    ):
        pk.devices(client)
