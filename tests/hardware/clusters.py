"""Real Dask clusters on loopback, and tasks for them that need no compiler."""

import contextlib
import time
from pathlib import Path

from distributed import Client, LocalCluster

from porting_kit import settings
from porting_kit.backends.base import Build, Invocation, record
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.source.files import Sources
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.verify import hardware

PATIENCE = 120  # seconds; only a test that fails waits so long
# A scheduler serves HTTP even without a dashboard, and by default on every interface.
NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


@contextlib.contextmanager
def local_client(**options):
    on_loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with (
        LocalCluster(**on_loopback, scheduler_kwargs=dict(NO_DASHBOARD), **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def on_a_worker(cluster, task, *arguments, monitor=None):
    monitor = monitor or Monitor()
    with hardware.available(cluster, monitor) as found:
        backend = found.backends[0]
        return backend.cluster.call(backend, task, *arguments, monitor=monitor)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def echo(backend, value, monitor):
    return value


def hold(backend, folder, monitor):
    """Notes each start in `folder`, and runs until that has a file `go` or the task is stopped."""
    with (folder / "started").open("a") as starts:
        starts.write("x")
    wait_until(lambda: monitor.stop.is_set() or (folder / "go").exists())
    if monitor.stop.is_set():
        (folder / "stopped").touch()
    return "held"


def shell(backend, script, monitor):
    build = Build(Sources(()), Path(), backend.device, command=("/bin/sh", "-c", script))
    return record(build, Conditions(), Invocation(timeout=PATIENCE), monitor)


def compilers_memory_limit(backend, monitor):
    return side_by_side([settings.memory_limit])[0]
