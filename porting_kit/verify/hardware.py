"""Finds the back ends for a verification: this machine's, or a cluster's."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from porting_kit import settings
from porting_kit.backends import choice, inventory
from porting_kit.backends.choice import Placement, Request
from porting_kit.backends.inventory import Inventory
from porting_kit.monitor import Monitor


@contextlib.contextmanager
def available(cluster: Any, monitor: Monitor, afresh: bool = False, first_worker: int = 0) -> Iterator[Inventory]:
    if cluster is None:
        yield inventory.here(monitor, afresh)
        return
    from porting_kit.backends import dask_scheduler, remote

    with dask_scheduler.connected(cluster) as scheduler:
        yield remote.Cluster(scheduler).inventory(monitor, first_worker)


@contextlib.contextmanager
def placed(
    asked: Sequence[Request], dialects: Sequence[str], cluster: Any, monitor: Monitor, first_worker: int = 0
) -> Iterator[Placement]:
    asked = asked or choice.requests(settings.default_device())
    if cluster is None and choice.needs_only_cpu(asked, dialects):
        yield choice.place(asked, dialects, inventory.cpu_only())
        return
    with available(cluster, monitor, first_worker=first_worker) as found:
        yield choice.place(asked, dialects, found)


def table(found: Inventory) -> list[dict[str, Any]]:
    """A row for each device and dialect. `reason` is why it cannot be used, and what to do."""
    rows = [
        (backend.device.id, backend.device.name, backend.dialect, backend.compiler, backend.unavailable() or "")
        for backend in found.backends
    ]
    rows += [(absence.device, absence.name, absence.dialect, "", absence.reason) for absence in found.absences]
    return [
        {
            "device": device,
            "name": name,
            "dialect": dialect,
            "compiler": compiler,
            "usable": not reason,
            "reason": reason,
        }
        for device, name, dialect, compiler, reason in rows
    ]
