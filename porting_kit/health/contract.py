"""What every back end must do. Each check returns what went wrong, or None."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np

from porting_kit.backends import backend_for
from porting_kit.backends.base import Backend, Build, Invocation
from porting_kit.compare.timings import summarise
from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments import trials
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.source import project
from porting_kit.source.parse import Parsed, parse
from porting_kit.translate import translate
from porting_kit.verdict.failures import failure, unusable
from porting_kit.verdict.reasons import Code
from porting_kit.verdict.runs import judge_runs

ContractCheck = Callable[[Backend, Monitor], str | None]

_X = 3 * np.arange(1, 65, dtype=np.int32)
_CONTENTS = {"x": _X, "managed": _X[::-1] / np.float32(2), "pinned": _X[8:16], "total": _X.sum(dtype=np.int32)}


@functools.cache
def _parsed(name: str) -> Parsed:
    return parse(project.load([Path(__file__).with_name(name)]), Monitor())


def _built(name: str, backend: Backend, monitor: Monitor) -> Build:
    parsed, read = _parsed(name), functools.partial(parse, monitor=monitor)
    sources = parsed.sources if backend.dialect == "cuda" else translate(parsed, backend.dialect, read).sources
    return backend.build(sources, (), monitor)


def runs_a_kernel(backend: Backend, monitor: Monitor) -> str | None:
    run = _built("probe.cu", backend, monitor).run(Conditions(), Invocation(), monitor)
    if problem := unusable(run):
        return f"a test program {problem}"
    recorded = [[data.tobytes() for _, data in allocation.host_copies] for allocation in run.allocations]
    return (
        None
        if recorded == [[bytes(range(64))[::-1]]]
        else "a test program ran, but its result was not recorded correctly"
    )


def records_every_kind_of_memory(backend: Backend, monitor: Monitor) -> str | None:
    run = _built("contract.cu", backend, monitor).run(Conditions(), Invocation(), monitor)
    if problem := unusable(run):
        return f"the program {problem}"
    found = {allocation.name: allocation for allocation in run.allocations if allocation.contents is not None}
    for name, values in _CONTENTS.items():
        if (
            name not in found
            or np.asarray(found[name].contents).tobytes() != values.astype(f"{values.dtype.kind}4").tobytes()
        ):
            return f"{name} is not recorded with its values. The buffers are: {', '.join(found)}"
    if [(offset, data.tobytes()) for offset, data in found["x"].host_copies] != [
        (0, _X.tobytes()),
        (32, _X[8:16].tobytes()),
    ]:
        return "the copies of x to the host are not recorded"
    if "unwritten" not in found or set(np.asarray(found["unwritten"].contents).tolist()) != {found["unwritten"].fill}:
        return "newly allocated memory does not hold the fill pattern"
    printed = f"{_X[63]} {_X[8]} {_X.sum()} {_X[63] / 2:g}\n"
    return None if run.stdout == printed else f"it printed {run.stdout!r}, and not {printed!r}"


def reports_faults_that_the_program_ignores(backend: Backend, monitor: Monitor) -> str | None:
    build = _built("contract.cu", backend, monitor)
    overrun, launch = (
        failure(build.run(Conditions(), Invocation([fault]), monitor)) for fault in ("overrun", "launch")
    )
    if overrun != Code.BUFFER_OVERRUN(buffer="x"):
        return f"a write past the end of a buffer gave: {overrun}"
    return None if launch else "a launch with too many threads went unnoticed"


def times_kernels_on_restored_inputs(backend: Backend, monitor: Monitor) -> str | None:
    run = trials.run_timed(_built("contract.cu", backend, monitor), 32, Invocation(), monitor)
    timed = {timing.kernel: timing for timing in summarise(run.times, backend.dialect, "") if timing.median_ms > 0}
    if timed.keys() != {"scale", "add_up"}:
        return f"of scale and add_up, these were timed: {', '.join(timed) or 'none'}"
    return None if run.stdout.split()[2:3] == [str(_X.sum())] else "the repeats of a launch changed the result"


def agrees_with_the_engine(backend: Backend, monitor: Monitor) -> str | None:
    """The hardware is the reference here, and the engine is on trial."""
    _, reference = trials.run_original(
        _parsed("engine.cu"), _built("engine.cu", backend, monitor), Invocation(), monitor
    )
    run = _built("engine.cu", backend_for("cuda"), monitor).run(Conditions(), Invocation(), monitor)
    judgement = judge_runs(reference, [run], Tolerance())
    return None if judgement.passes else f"the engine is {judgement.verdict}: {judgement.reason}"


def checks_for(backend: Backend) -> list[ContractCheck]:
    common = [records_every_kind_of_memory, reports_faults_that_the_program_ignores, times_kernels_on_restored_inputs]
    return [*common, *[agrees_with_the_engine] * ((backend.device.kind, backend.dialect) == ("nvidia", "cuda"))]
