"""A saved run's format is its own, so nothing of a run may be lost on the way through it."""

import json
import zipfile
from dataclasses import fields
from pathlib import Path

import msgspec
import pytest

from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Allocation, Cost, Draw, FlatLaunch, Input, KernelTime, Observation, Run
from porting_kit.toolchains.process import Outcome
from porting_kit.verdict.original_runs import OriginalRuns
from porting_kit.verdict.reference import SourceFacts
from porting_kit.verify import saved
from porting_kit.verify import saved_schema as schema
from porting_kit.verify.platform import Platform
from tests.verdict.records import INTEGERS, as_bytes, buffer, run

RECORDS = {
    Conditions: schema.StoredConditions,
    Outcome: schema.StoredOutcome,
    FlatLaunch: schema.StoredLaunch,
    Input: schema.StoredInput,
    Allocation: schema.StoredAllocation,
    KernelTime: schema.StoredTime,
    Cost: schema.StoredCost,
    Draw: schema.StoredDraw,
    Run: schema.StoredRun,
    Platform: schema.StoredPlatform,
    saved.SavedRun: schema.Index,
}


@pytest.mark.parametrize("record", RECORDS)
def test_every_attribute_is_stored(record):
    # Places are among the source's facts, and copy calls become destinations. The rest count only in a port or a probe.
    others = {"places", "copy_calls", "standard_tuples", "pointers", "scalars", "is_sycl_buffer", "titles"}
    others |= {"rank", "ranks", "tensor_type"}  # only a whole program on one rank is saved
    others |= {"repeats", "ended_early", "progress"}  # a saved run has run to its end, and is not timed again
    others |= {"cores_used", "resident"}  # they only schedule the runs that follow on the same machine
    assert {field.name for field in fields(record)} ^ set(RECORDS[record].__struct_fields__) <= others


def test_a_run_comes_back_whole_under_the_keys_of_release_1():
    given = {"inputs": [Input("held", 0, 8, as_bytes(INTEGERS[:2]))], "states": {1: as_bytes(INTEGERS)}}
    base = run(buffer(INTEGERS, copies=[(1, INTEGERS[1:])], **given), stdout="a.cu:3", observations={Observation.CLOCK})
    runs = OriginalRuns(base, (), (base,), SourceFacts(("a.cu:3",), True, True))
    before = saved.SavedRun(1, "a.cu", "", "", (), Platform("clang", "engine"), runs)
    index = saved._stored(before)
    assert repr(saved._restored(index)) == repr(before)
    written = msgspec.to_builtins(saved._stored(before), enc_hook=lambda _: "digest")
    released = json.loads(
        zipfile.ZipFile(Path(__file__).parent.parent / "stored/release_1/one_file/ramp.run").read("run.json")
    )
    for path in ([], ["runs"], ["runs", "base"], ["runs", "base", "allocations", 0]):
        ours, theirs = written, released
        for key in path:
            ours, theirs = ours[key], theirs[key]
        assert ours.keys() >= theirs.keys() - {"peak"}  # which rounding noise has replaced
