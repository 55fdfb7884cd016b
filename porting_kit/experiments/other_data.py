"""Probes with other data. The recorder puts it in the place of the inputs that both programs give their kernels."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from porting_kit.backends.base import LEVELS_ABOVE, Invocation
from porting_kit.checks.sampling import sampling_lightly
from porting_kit.compare.elements import Element, element_of
from porting_kit.compare.layouts import Rows, laid_out_as
from porting_kit.compare.numbers import Mask
from porting_kit.compare.pairing import pair_buffers
from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments.other_values import Style, other_values
from porting_kit.experiments.pair import Pair
from porting_kit.experiments.probing import Attempt, Probe, Probing, first_that_counts
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Allocation, Bytes, Run
from porting_kit.recording.layout import DeviceCode
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.verdict.reasons import Code, Reason

# Each asks less of the original than the one before, and is tried only if that was not sound.
MIXED = (
    Style("mixed", "mixed data", True, 3, "anywhere"),
    Style("mixed", "mixed data within the integers' range", True, 3, "in range"),
    Style("mixed", "mixed data that keeps the integers' order", True, 3, "in order"),
    Style("mixed", "other data of the same signs", False, 1, "in range"),
    Style("mixed", "mixed floats", True, 3, "kept"),
    Style("mixed", "other floats of the same signs", False, 1, "kept"),
)
WIDE = (
    Style("wide", "floats of many magnitudes", True, 20, "kept"),
    Style("wide", "floats of many magnitudes and the same signs", False, 20, "kept"),
)
_IMAGE = "../" * LEVELS_ABOVE + "porting-kit-input-{}.{}"  # read by recording/native/inputs.cpp


@dataclass(frozen=True)
class _Input:
    """One that both programs have. `given` are the bytes of `data` that it is made of."""

    index: int
    partner: int
    element: Element
    data: Bytes
    given: Mask
    fills: tuple[int, ...]
    rows: Rows
    partner_size: int


@dataclass(frozen=True)
class OtherData(Probing):
    ladders: tuple[tuple[Style, ...], ...] = (MIXED, WIDE)
    activity: str = "trying other data"

    def attempts(self, tolerance: Tolerance, monitor: Monitor) -> Iterator[Attempt]:
        def climbed(styles: Sequence[Style]) -> Attempt | None:
            return first_that_counts(self.pair, probes(self.pair, styles, tolerance, monitor), tolerance, monitor)

        return filter(None, side_by_side(functools.partial(climbed, styles) for styles in self.ladders))

    def basis(self, passed: tuple[str, ...]) -> Reason:
        return Code.INPUTS_TRIED(inputs=", ".join(passed)) if passed else Code.NO_OTHER_INPUT()


def probes(pair: Pair, styles: Sequence[Style], tolerance: Tolerance, monitor: Monitor) -> Iterator[Probe]:
    original = pair.original.program.checked(monitor)
    port = pair.program.checked(monitor) if pair.dialect == "hip" else None
    if not original or not original.sample or (pair.dialect == "hip" and not port):
        return
    ours, theirs = original.runs[0], port.runs[0] if port else pair.runs[0]
    inputs = _shared_inputs(pair, ours, theirs, tolerance)
    doubt = _own_scalar(original.build.code, ours, port.build.code, theirs) if port else None
    tried = [[own.data for own in inputs]]
    for style in styles:
        new = [other_values(own.data, own.given, own.element, own.fills, style, own.index) for own in inputs]
        if any(all(map(np.array_equal, new, earlier)) for earlier in tried):
            continue
        tried.append(new)
        yield Probe(
            style.title,
            f"--probes {style.name}",
            pair.original.program.sources,
            pair.program.sources,
            _with_images(
                pair.original.invocation, [(own.index, own.data, data) for own, data in zip(inputs, new, strict=True)]
            ),
            _with_images(pair.program.invocation, list(map(_in_ports_layout, inputs, new))),
            only_buffers=True,
            doubt=doubt,
        )


def _shared_inputs(pair: Pair, ours: Run, theirs: Run, tolerance: Tolerance) -> list[_Input]:
    """None at all if one side has more inputs of its own, which its host may have worked out from the others."""
    elements = {buffer.allocation.name: buffer.element for buffer in pair.original.reference.buffers}
    shared = []
    for index, partner in pair_buffers(ours, theirs, dict(tolerance.pairs)).items():
        own, whole = ours.allocations[index], theirs.allocations[partner.allocation]
        other = laid_out_as(own, whole, partner.offset)
        if own.is_workspace or own.name not in elements or _is_generated(own) != _is_generated(other):
            continue
        if (one := _image(own)) and (two := _image(other)) and np.array_equal(one[1], two[1]):
            fills = (*filter(None, [own.fill]), ours.conditions.host_fill)
            unset = (one[0] == own.fill) & (two[0] == other.fill)
            if ((one[0] == two[0]) | unset).all():
                rows = Rows.between(own, whole, partner.offset)
                shared.append(_Input(index, partner.allocation, elements[own.name], *one, fills, rows, whole.size))
    left = (
        sum(
            bool(own.inputs) and not _is_generated(own)
            for index, own in enumerate(run.allocations)
            if index not in used
        )
        for run, used in ((ours, {own.index for own in shared}), (theirs, {own.partner for own in shared}))
    )
    return shared if len(set(left)) == 1 else []


def _is_generated(allocation: Allocation) -> bool:
    return any(given.how == "generated" for given in allocation.inputs)


def _image(allocation: Allocation) -> tuple[Bytes, Mask] | None:
    """What each byte was first given, and which were."""
    if not allocation.inputs or any(given.data is None for given in allocation.inputs):
        return None
    data, is_given = np.zeros(allocation.size, np.uint8), np.zeros(allocation.size, bool)
    for given in reversed(allocation.inputs):
        assert given.data is not None
        data[given.offset :][: given.size], is_given[given.offset :][: given.size] = given.data, True
    return data, is_given


def _in_ports_layout(own: _Input, new: Bytes) -> tuple[int, Bytes, Bytes]:
    expected, replacement = np.zeros((2, own.partner_size), np.uint8)
    own.rows.scatter(own.data, expected)
    own.rows.scatter(new, replacement)
    return own.partner, expected, replacement


def _with_images(invocation: Invocation, images: list[tuple[int, Bytes, Bytes]]) -> Invocation:
    merged: dict[str, Bytes] = {}
    for allocation, *both in images:
        for suffix, image in zip(("expected", "replacement"), both, strict=True):
            name = _IMAGE.format(allocation, suffix)
            merged[name] = merged[name] | image if name in merged else image  # buffers that the port has merged
    files = {**invocation.files, **{name: image.tobytes() for name, image in merged.items()}}
    return sampling_lightly(replace(invocation, files=files))


def _own_scalar(code: DeviceCode, ours: Run, port_code: DeviceCode, theirs: Run) -> Reason | None:
    """A port's host may work out a norm or a maximum that the original's kernels do."""

    def floats(code: DeviceCode, run: Run) -> set[tuple[int, ...]]:
        return {
            tuple(values)
            for (kernel, parameter), values in run.scalars.items()
            for key in code.kernels.get(kernel, ())[parameter : parameter + 1]
            if element_of(code, key).holds_floats
        }

    return Code.OWN_FLOAT_ARGUMENT() if len(floats(port_code, theirs)) > len(floats(code, ours)) else None
