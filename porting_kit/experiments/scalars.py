"""The numbers that the two programs pass to their kernels, which the recorder can change."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from porting_kit.backends.base import Invocation
from porting_kit.compare.elements import element_of
from porting_kit.recording.journal import Run
from porting_kit.recording.kernel_names import plain_kernel_name
from porting_kit.recording.layout import DeviceCode

Slot = tuple[str, int]  # a kernel's plain name, and a parameter


def of_kind(kinds: str, code: DeviceCode, run: Run) -> dict[Slot, tuple[np.dtype, list[int]]]:
    """Each parameter's type, and the bits of its first few values. `kinds` are NumPy's."""
    return {
        (plain_kernel_name(kernel), index): (leaf.dtype, values)
        for (kernel, index), values in run.scalars.items()
        for key in code.kernels.get(kernel, ())[index : index + 1]
        for leaf in element_of(code, key).leaves[:1]
        if leaf.dtype.kind in kinds and not leaf.pointee and not leaf.path
    }


def changing(invocation: Invocation, run: Run, changes: Mapping[tuple[Slot, int], int]) -> Invocation:
    """`changes` gives new bits, by the slot and its old ones."""
    words = [
        f"{kernel} {index} {old} {changes[key]}"
        for (kernel, index), values in run.scalars.items()
        for old in values
        if (key := ((plain_kernel_name(kernel), index), old)) in changes
    ]
    return (
        replace(invocation, requests={**invocation.requests, "PK_ARGUMENTS": " ".join(words)}) if words else invocation
    )


def for_neutral_floats(ours: Mapping[Slot, tuple[np.dtype, list[int]]]) -> dict[tuple[Slot, int], int]:
    """A factor of 1 or a term of 0 hides that it is left out."""
    changes = {}
    for (kernel, index), (kind, values) in ours.items():
        for old in values:
            if (value := np.array(old, f"u{kind.itemsize}").view(kind)) in (-1, 0, 1):
                new = np.array(0.75 * value + (index + 1) / 64, kind)
                changes[(kernel, index), old] = int(new.view(f"u{kind.itemsize}"))
    return changes
