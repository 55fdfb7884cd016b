"""Finds the buffers of cuRAND's states that no declaration shows, as in a template or a struct's member."""

import re

from porting_kit.compare.elements import find_elements
from porting_kit.recording.journal import Run
from porting_kit.recording.layout import DeviceCode

_STATE = re.compile(r"curandState(XORWOW|MRG32k3a|Philox4_32_10|Sobol32|Sobol64)?(_t)?")


def mark_states(code: DeviceCode, run: Run) -> None:
    """Those that kernels are given only as states, and that the host never reads. They are then not compared."""
    if not any(_STATE.fullmatch(layout.name) for layout in code.layouts.values()):
        return
    for allocation, element in zip(run.allocations, find_elements(code, run.allocations), strict=True):
        if _STATE.fullmatch(element.name) and not allocation.host_copies and allocation.space != "managed":
            allocation.declared_type = element.name
