"""Runs that are written by hand, so that a verdict's rules can be tested with no compiler."""

from dataclasses import replace

import numpy as np

from porting_kit.compare.tolerance import Tolerance
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Allocation, Run
from porting_kit.recording.layout import DeviceCode
from porting_kit.toolchains.process import Outcome
from porting_kit.verdict.evidence import PortEvidence
from porting_kit.verdict.judge import judge
from porting_kit.verdict.original_runs import OriginalRuns, establish
from porting_kit.verdict.reference import SourceFacts

FILLS = (0x50, 0xA0)
INTEGERS = np.arange(1, 257, dtype=np.int32)
FLOATS = np.linspace(1, 2, 256, dtype=np.float32)
_C_TYPES = {"int32": "int", "float32": "float", "float64": "double"}


def as_bytes(values):
    return np.ascontiguousarray(values).view(np.uint8)


def buffer(values, name="x", copies=(), fill=0, space="device", **traits):
    """`copies` are (first element, values) of each copy to the host."""
    return Allocation(
        1 << 40, values.nbytes, space, FILLS[fill], (), name,
        declared_type=_C_TYPES[values.dtype.name], contents=as_bytes(values),
        host_copies=[(first * values.itemsize, as_bytes(part)) for first, part in copies], **traits,
    )  # fmt: skip


def unwritten(values, where, fill):
    """With the fill of fresh memory at those places."""
    values = values.copy()
    values[where] = np.frombuffer(bytes([FILLS[fill]]) * values.itemsize, values.dtype)[0]
    return values


def run(*buffers, stdout="", stderr="", status=0, exceeded=None, under=None, **traits):
    """An array stands for a buffer called x."""
    allocations = [buffer(given) if isinstance(given, np.ndarray) else given for given in buffers]
    outcome = Outcome(status, stdout.encode(), stderr.encode(), 0.0, exceeded)
    traits = {"device": "engine", "ended": status >= 0, "allocations": allocations} | traits
    return Run(Conditions(**under or {}), outcome, 5.0, **traits)


def reference(base, *varied, perturbed=(), facts=None, faults=None, **code):
    return establish(DeviceCode(**code), OriginalRuns(base, varied, tuple(perturbed), facts or SourceFacts(), faults))


def judged(original, *port, evidence=None, **tolerance):
    """`original` is a reference or its one run."""
    original = reference(original) if isinstance(original, Run) else original
    return judge(original, replace(evidence or PortEvidence(()), runs=port), Tolerance(**tolerance))[0]


def outcome(*arguments, **options):
    """The verdict, and then the reason's codes."""
    judgement = judged(*arguments, **options)
    return " ".join([judgement.verdict, *(code.id for code in judgement.reason.codes)])


def changed(values, index, value):
    values = values.copy()
    values[index] = value
    return values
