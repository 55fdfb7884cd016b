"""How far a run has come, from the file that the recorder keeps up to date."""

import json
import struct
import time
from pathlib import Path

from porting_kit.monitor import RunProgress
from porting_kit.recording.kernel_names import kernel_name

_STATE = struct.Struct("?1023s4q")  # as in native/journal.cpp
_MOST_BYTES = 1 << 18


def read_progress(folder: Path, seconds: float, limit: float) -> RunProgress:
    _, running, launches, done, blocks, begun = _STATE.unpack(
        _start_of(folder / "state", _STATE.size).ljust(_STATE.size, b"\0")
    )
    entries = map(json.loads, _start_of(folder / "journal", _MOST_BYTES).decode(errors="replace").split("\n")[:-1])
    allocated = tuple(entry["bytes"] for entry in entries if entry["kind"] == "allocate")
    kernel = kernel_name(running.partition(b"\0")[0].decode(errors="replace"))
    if not kernel or not blocks:
        return RunProgress(seconds, limit, allocated, launches, kernel)
    in_kernel = (time.clock_gettime_ns(time.CLOCK_MONOTONIC) - begun) / 1e9
    return RunProgress(seconds, limit, allocated, launches, kernel, min(1.0, done / blocks), in_kernel)


def _start_of(path: Path, size: int) -> bytes:
    if not path.exists():
        return b""
    with path.open("rb") as file:
        return file.read(size)
