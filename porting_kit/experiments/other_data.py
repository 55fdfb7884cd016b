"""Probes with other data. The recorder puts it in the place of the inputs that both programs give their kernels."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from porting_kit.backends.base import LEVELS_ABOVE, Invocation
from porting_kit.checks.sampling import sampling_lightly
from porting_kit.compare.elements import BYTE, Element, find_elements
from porting_kit.compare.layouts import Rows, laid_out_as
from porting_kit.compare.numbers import Mask
from porting_kit.compare.pairing import pair_inputs
from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments import hidden_edits, scalars
from porting_kit.experiments.other_values import Style, other_values
from porting_kit.experiments.pair import Pair
from porting_kit.experiments.probing import Attempt, Probe, Probing, first_that_counts
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Allocation, Bytes, Run
from porting_kit.recording.layout import DeviceCode
from porting_kit.source import lambdas, libraries, syntax
from porting_kit.source.files import Sources
from porting_kit.source.parse import Parsed
from porting_kit.source.tokens import Span, Token
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.verdict.reasons import Code, Reason

# In a ladder each style asks less of the original than the one before, and is tried only if that was not sound.
Ladder = tuple[Style, ...]
MIXED = (
    Style("mixed data", "both", integers="about", scalars=True),
    Style("mixed data", "both", integers="about"),
    Style("mixed data within the integers' range", "both", integers="in range"),
    Style("mixed data that keeps the integers' order", "both", integers="in order"),
    Style("other data of the same signs", "own", 1, "in range"),
    Style("mixed floats", "both"),
    Style("other floats of the same signs", "own", 1),
)
LADDERS: dict[str, tuple[Ladder, ...]] = {
    "mixed": (MIXED,),
    "wide": (
        (Style("floats of many magnitudes", "both", 20), Style("floats of many magnitudes", "own", 20)),
        (Style("integers of any size", None, integers="any"), Style("large integers", None, integers="large")),
    ),
    "edges": (
        (Style("negative data", "negative", integers="about"), Style("negative floats", "negative")),
        (Style("positive data", "positive", integers="about"),),
        (Style("zeros and ties", "both", ties="with zeros"), Style("ties", "both", ties="without")),
    ),
}
# Among the edges, for a program that shows that it expects them.
_NON_FINITE = (Style("NaNs and infinities", "own", non_finite=48), Style("a NaN", "own", non_finite=1))
# And for a port that does without one of the original's functions that skip a NaN.
_SKIPPED_NANS = tuple(replace(style, may_not_occur=True) for style in _NON_FINITE)
_SKIPS_NAN = re.compile(r"f(max|min)f?|__h(max|min)2?")
_TESTS_FOR_NON_FINITE = re.compile(r"(__h?)?(isnan|isinf|isfinite|finite)[f2]?|fpclassify")
_BEYOND_FINITE = re.compile(r"(FLT|DBL)_MAX|INFINITY|HUGE_VALF?|CUDART_INF(_F)?")
_IMAGE = "../" * LEVELS_ABOVE + "porting-kit-input-{}-{}.{}"  # read by recording/native/inputs.cpp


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
    seed: int


@dataclass(frozen=True)
class OtherData(Probing):
    translation: Sources
    names: tuple[str, ...] = tuple(LADDERS)
    activity: str = "trying other data"

    def attempts(self, tolerance: Tolerance, monitor: Monitor) -> Iterator[Attempt]:
        def climbed(name: str, ladder: Ladder) -> Attempt | None:
            return first_that_counts(self.pair, inputs.probes(name, ladder), tolerance, monitor) if inputs else None

        inputs = Inputs.of(self.pair, tolerance, monitor)
        jobs = [functools.partial(climbed, name, ladder) for name in self.names for ladder in LADDERS[name]]
        if "edges" in self.names and _tests_for_non_finite(self.pair.original.parsed):
            jobs.append(functools.partial(climbed, "edges", _NON_FINITE))
        elif "edges" in self.names and _skipping_nans(self.pair.program.sources) < _skipping_nans(self.translation):
            jobs.append(functools.partial(climbed, "edges", _SKIPPED_NANS))
        # Two at a time, since each holds the buffers of its runs.
        for start in range(0, len(jobs), 2):
            yield from filter(None, side_by_side(jobs[start : start + 2]))

    def basis(self, passed: tuple[str, ...]) -> Reason:
        return Code.INPUTS_TRIED(inputs=", ".join(passed)) if passed else Code.NO_OTHER_INPUT()


@dataclass(frozen=True)
class Inputs:
    """What both programs give their kernels, as arguments, `ours` and `theirs`, and in buffers."""

    pair: Pair
    ours: scalars.Arguments
    theirs: scalars.Arguments
    shared: list[_Input]
    other_scalars: dict[tuple[scalars.Slot, int], int]
    doubt: Reason | None

    @staticmethod
    def of(pair: Pair, tolerance: Tolerance, monitor: Monitor) -> "Inputs | None":
        original = pair.original.program.checked(monitor)
        port = pair.program.checked(monitor) if pair.runs_on_engine else None
        if not original or not original.sample or (pair.runs_on_engine and not port):
            return None
        ours = scalars.arguments(original.build, original.runs[0], pair.original.parsed)
        build, run = (port.build, port.runs[0]) if port else (pair.build, pair.runs[0])
        theirs = scalars.arguments(build, run, pair.original.parsed)
        floats, ports = ours.of_kind("f"), theirs.of_kind("f")
        # A port's host may work out a norm or a maximum that the original's kernels do.
        count, ports_count = (len({tuple(values) for _, values in side.values()}) for side in (floats, ports))
        shared = _shared_inputs(pair, ours.run, theirs.run, tolerance)
        return Inputs(
            pair,
            ours,
            theirs,
            shared,
            scalars.for_neutral_floats(floats) if port and theirs.are_like(ours, "f") else {},
            Code.OWN_FLOAT_ARGUMENT() if ports_count > count else _retyped(shared, build.code, run),
        )

    def in_port(self, own: _Input, data: Bytes) -> Invocation:
        """Gives the port alone that data for one input."""
        return _with_images(self.pair.program.invocation, self.theirs.run, [_in_ports_layout(own, data)])

    def probes(self, name: str, ladder: Ladder) -> Iterator[Probe]:
        pair, tried = self.pair, [[own.data for own in self.shared]]
        for style in ladder:
            changes = self.other_scalars if style.scalars else {}
            new = [other_values(own.data, own.given, own.element, own.fills, style, own.seed) for own in self.shared]
            if not changes:
                if any(all(map(np.array_equal, new, earlier)) for earlier in tried):
                    continue
                tried.append(new)
            images = [(own.index, own.data, data) for own, data in zip(self.shared, new, strict=True)]
            ports_images = list(map(_in_ports_layout, self.shared, new))
            yield Probe(
                f"{style.title} and other arguments for 0 and 1" if changes else style.title,
                f"--probes {name}",
                pair.original.program.sources,
                pair.program.sources,
                self.ours.changing(_with_images(pair.original.invocation, self.ours.run, images), changes),
                self.theirs.changing(_with_images(pair.program.invocation, self.theirs.run, ports_images), changes),
                only_buffers=True,
                is_non_finite=bool(style.non_finite),
                doubt=self.doubt or _doubt_of(style),
            )


def _retyped(shared: list[_Input], code: DeviceCode, port: Run) -> Reason | None:
    """Structs that the port takes as plain numbers. Only constant data reads the same in any layout."""
    structs = [own for own in shared if own.element.size > own.element.leaves[0].dtype.itemsize]
    elements = find_elements(code, port.allocations) if structs else []
    retyped = (
        own for own in structs if elements[own.partner] is not BYTE and elements[own.partner].size < own.element.size
    )
    return next((Code.OTHER_ELEMENTS(buffer=port.allocations[own.partner].name) for own in retyped), None)


def _doubt_of(style: Style) -> Reason | None:
    return Code.TIES_MAY_BE_FREE() if style.ties else Code.NAN_MAY_NOT_OCCUR() if style.may_not_occur else None


def _skipping_nans(sources: Sources) -> int:
    return hidden_edits.count(sources, _SKIPS_NAN)


def _tests_for_non_finite(parsed: Parsed) -> bool:
    """In device code or a macro. A host's check of the results says nothing of the input."""
    bodies = [Span(own.body, own.body.partner) for own in parsed.functions if own.on_device and own.body.partner]
    tokens = [token for span in (*bodies, *lambdas.device_bodies(parsed.tokens)) for token in span]
    tokens += [token for token in parsed.tokens if token.directive]
    return any(
        _TESTS_FOR_NON_FINITE.fullmatch(token.text) or _compares_with_itself(token) or _excludes_non_finite(token)
        for token in tokens
    )


def _excludes_non_finite(operator: Token) -> bool:
    """As `fabsf(x) <= FLT_MAX` and `!(x >= 0.f)` do."""
    if operator.text not in {"<", "<=", ">", ">=", "==", "!="}:
        return False
    operands = operator.previous, operator.next.next if operator.next.text == "-" else operator.next
    is_negated = operator.parent is not None and operator.parent.previous.text == "!"
    return any(
        _BEYOND_FINITE.fullmatch(own.text) or (is_negated and own.kind == "number" and "." in own.text)
        for own in operands
    )


def _compares_with_itself(operator: Token) -> bool:
    if operator.text not in {"!=", "=="}:
        return False
    left = Span(syntax.postfix_start(operator.previous), operator.previous).words
    right = itertools.accumulate(left, lambda token, _: token.next, initial=operator.next)
    *words, after = (token.text for token in right)
    return words == left and after in {")", ";", "?", "&&", "||", ","}


def _shared_inputs(pair: Pair, ours: Run, theirs: Run, tolerance: Tolerance) -> list[_Input]:
    """None at all if one side has more inputs of its own, which its host may have worked out from the others."""
    elements = {buffer.allocation.name: buffer.element for buffer in pair.original.reference.buffers}
    shared: list[_Input] = []
    needs_sorted_input = libraries.needs_sorted_input(pair.original.parsed.sources)
    partners = pair_inputs(ours, theirs, dict(tolerance.pairs))
    unsure = {index for index, partner in partners.items() if partner.ground in {"parameter", "guess"}}
    for index, partner in partners.items():
        own, whole = ours.allocations[index], theirs.allocations[partner.allocation]
        other = laid_out_as(own, whole, partner.offset)
        if own.is_workspace or own.name not in elements or _is_generated(own) != _is_generated(other):
            continue
        if own.library_type and needs_sorted_input:
            continue
        if (one := _image(own)) and (two := _image(other)) and np.array_equal(one[1], two[1]):
            fills = (*filter(None, [own.fill]), ours.conditions.host_fill)
            unset = (one[0] == own.fill) & (two[0] == other.fill)
            if ((one[0] == two[0]) | unset).all():
                rows = Rows.between(own, whole, partner.offset)
                # Two that are alike may have been taken for each other, so they stay alike.
                twins = (
                    earlier.seed
                    for earlier in shared
                    if earlier.index in unsure and np.array_equal(earlier.data, one[0])
                )
                seed = next(twins, index) if index in unsure else index
                shared.append(
                    _Input(index, partner.allocation, elements[own.name], *one, fills, rows, whole.size, seed)
                )
    left = (
        sum(_may_follow_from_data(own, run) for index, own in enumerate(run.allocations) if index not in used)
        for run, used in ((ours, {own.index for own in shared}), (theirs, {own.partner for own in shared}))
    )
    return shared if len(set(left)) == 1 else []


def _may_follow_from_data(allocation: Allocation, run: Run) -> bool:
    """Not a library's own, nor the zero that a sum starts from, which one side may copy in and the other fill."""
    is_zero = allocation.size <= 8 and all(own.data is not None and not own.data.any() for own in allocation.inputs)
    return bool(allocation.inputs) and not (
        _is_generated(allocation) or allocation.is_workspace or is_zero or _leads_to_buffer(allocation, run)
    )


def _leads_to_buffer(allocation: Allocation, run: Run) -> bool:
    """Whether it is only a buffer's address, perhaps with its size, as a port puts in a device_global."""
    given = allocation.inputs[-1].data if allocation.inputs and allocation.size in {8, 16} else None
    return given is not None and int.from_bytes(given[:8], "little") in {own.address for own in run.allocations}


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


def _with_images(invocation: Invocation, run: Run, images: list[tuple[int, Bytes, Bytes]]) -> Invocation:
    merged: dict[str, Bytes] = {}
    for allocation, *both in images:
        rank = run.allocations[allocation].rank
        in_rank = sum(own.rank == rank for own in run.allocations[:allocation])
        for suffix, image in zip(("expected", "replacement"), both, strict=True):
            name = _IMAGE.format(rank, in_rank, suffix)
            merged[name] = merged[name] | image if name in merged else image  # buffers that the port has merged
    files = {**invocation.files, **{name: image.tobytes() for name, image in merged.items()}}
    return sampling_lightly(replace(invocation, files=files))
