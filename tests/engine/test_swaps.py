"""Compare-and-swap loops: those that only retry run in lanes, and those that may wait stay on fibers."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends.base import Invocation
from porting_kit.backends.engine import EngineBackend
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.source import project

PROGRAM = Path(__file__).with_name("swaps.cu")


@pytest.mark.parametrize(("dialect", "lanes"), [("cuda", 32), ("hip", 32), ("hip", 64)])
def test_only_a_loop_that_may_wait_needs_fibers(dialect, lanes):
    sources = project.load([PROGRAM]) if dialect == "cuda" else pk.load(PROGRAM).translate("hip").sources
    run = EngineBackend(dialect).build(sources, (), Monitor()).run(Conditions(lanes=lanes), Invocation(), Monitor())
    assert not run.abnormal_end() and len(run.paths) == 8
    assert {kernel for kernel, why in run.paths.items() if why} == {name for name in run.paths if "waits" in name}, (
        run.paths
    )

    following, highest, products, taken, _, winners, _, passed, _ = (own.contents for own in run.allocations)
    assert following.view(np.float64) == [10240] and taken.view(np.int32).all()
    i = np.arange(3 * 10240)
    values = np.where(i % 3, i * 7919 % 1009, 0)
    assert highest.view(np.float32).tolist() == values.reshape(-1, 5).max(0).tolist()
    factors = 2 * np.add.outer(np.arange(40), np.arange(256)) + 1
    assert products.view(np.uint32).tolist() == factors.prod(1, dtype=np.uint32).tolist()
    assert winners.view(np.int32).tolist() == [100, 7] and passed.view(np.int32).tolist() == [40] * 4
