"""Verifies and times every point of a grid of settings, on one device or several."""

import contextlib
import inspect
import itertools
import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from typing import Any

from porting_kit.backends import choice
from porting_kit.errors import BuildError, InputError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.verify import hardware, watching
from porting_kit.verify.progress_bars import ProgressBars
from porting_kit.verify.results import Results

Point = dict[str, Any]
Row = dict[str, Any]

FIGURES = ("median_ms", "spread_ms", "least_ms", "most_ms", "gb_per_s", "gflop_per_s")
COLUMNS = ("kernel", "dialect", "device", "verdict", *FIGURES, "reason")
_MOST_POINTS = 10_000


def points_of(grid: Mapping[str, Iterable[object]]) -> list[Point]:
    if not isinstance(grid, Mapping) or not grid:
        raise InputError(f'a sweep takes the values of each setting, such as {{"BLOCK": [64, 128]}}, not {grid!r}')
    values, count = {}, 1
    for name, given in grid.items():
        several = isinstance(given, Iterable) and not isinstance(given, str)
        values[name] = list(itertools.islice(given, _MOST_POINTS + 1)) if several else []
        if not values[name] or name in COLUMNS:
            raise InputError(f"{name} is a column of the result" if values[name] else f"{name} needs a list of values")
        count *= len(values[name])
    if count > _MOST_POINTS:
        raise InputError(f"a sweep may have {_MOST_POINTS} points, and this has more")
    return [dict(zip(values, point, strict=True)) for point in itertools.product(*values.values())]


def called(function: Callable[..., Any], point: Point) -> Any:
    """With those of the settings that it has parameters for."""
    return function(**{name: point[name] for name in inspect.signature(function).parameters if name in point})


class _PointWatcher(watching.Watcher):
    def __init__(self, worker: int, stop: threading.Event) -> None:
        super().__init__()
        self.first_worker, self._stop = worker, stop

    @contextlib.contextmanager
    def monitoring(self) -> Iterator[Monitor]:
        with super().monitoring() as monitor:
            yield replace(monitor, stop=self._stop)


def sweep(
    points: Sequence[Point],
    devices: Sequence[choice.Devices | None],
    dialects: Sequence[str],
    cluster: Any,
    verify: Callable[[Point, choice.Devices | None], Results],
) -> list[Row]:
    """Points run one at a time, so that none disturbs another's times; or one at a time on each worker of a cluster."""
    watcher, stop, workers = watching.current(), threading.Event(), queue.SimpleQueue[int]()
    with watcher.monitoring() as monitor:
        for device in devices:  # a device that is not there is a mistake, and no property of a point
            with hardware.placed(choice.requests(device), dialects, cluster, monitor):
                pass
        with hardware.available(cluster, monitor) if cluster else contextlib.nullcontext() as found:
            count = len({backend.device.worker for backend in found.backends}) if found else 1
    for worker in range(count):
        workers.put(worker)

    def rows_of(point: Point, device: choice.Devices | None) -> list[Row]:
        worker = workers.get()
        try:
            with watching.watched_by(_PointWatcher(worker, stop)):
                return [point | row for row in _rows(verify(point, device))]
        except (BuildError, InputError, ToolchainError) as error:
            return [point | {"verdict": "invalid", "reason": str(error)}]
        finally:
            workers.put(worker)

    with ThreadPoolExecutor(count) as pool, ProgressBars(console=watcher.console, transient=True) as bars:
        try:
            futures = [pool.submit(rows_of, point, device) for point in points for device in devices]
            task = bars.add_task("Sweeping", total=len(futures))
            bars.update(task, completed=0)
            for future in as_completed(futures):
                future.result()
                bars.update(task, advance=1)
        except BaseException:
            stop.set()
            pool.shutdown(cancel_futures=True)
            raise
    return [row for future in futures for row in future.result()]


def _rows(found: Results) -> Iterator[Row]:
    """A time counts only if its result is right."""
    doubt = (
        found.reference.doubt(found.tolerance) if found.reference else found.build_errors.get("cuda", "it did not run")
    )
    oracle = found.judgements.get("numpy")
    if doubt or (oracle and not oracle.passes):
        yield {
            "dialect": "cuda",
            "device": found.platforms["cuda"].device,
            "verdict": "invalid",
            "reason": str(doubt or (oracle and oracle.reason)),
        }
        return
    for dialect, platform in found.platforms.items():
        judgement = found.judgements.get(dialect)
        row = {
            "dialect": dialect,
            "device": platform.device,
            "verdict": judgement.verdict if judgement else "reference",
        }
        right = row["verdict"] in {"reference", "identical", "close"}
        times = [timing for timing in found.timings if timing.dialect == dialect and right]
        yield from (
            row | {name: getattr(time, name) for name in ("kernel", *FIGURES)} | {"reason": ""} for time in times
        )
        if not times:
            yield row | {"reason": str(judgement.reason) if judgement and not right else "no kernel was timed"}
