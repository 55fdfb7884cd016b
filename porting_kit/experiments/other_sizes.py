"""Probes at other sizes: by the program's arguments, by its size constants, or else by what kernels are passed.

A size ends up just past a few blocks, which keeps a probe quick and a counterexample small.
"""

import contextlib
import functools
import itertools
import math
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from porting_kit import settings
from porting_kit.compare.tolerance import Tolerance
from porting_kit.errors import InputError
from porting_kit.experiments import other_data, scalars
from porting_kit.experiments.pair import Pair
from porting_kit.experiments.probing import Attempt, Probe, Probing, first_that_counts
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Run
from porting_kit.source import syntax
from porting_kit.source.files import Sources
from porting_kit.source.overrides import Overrides, whole_numbers
from porting_kit.source.size_constants import LEAST, in_shared_memory, is_side, is_tuning, sizes_among
from porting_kit.source.tokens import arguments
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.verdict.reasons import Code, Reason

Key = TypeVar("Key")

# Just past two of the largest blocks, and past the largest tile.
_LONGEST, _WIDEST = 2054, 132
_ARGUMENT = re.compile(r"(-[\w-]+=)?([1-9]\d{0,9})")


@dataclass(frozen=True)
class OtherSizes(Probing):
    activity: str = "trying other sizes"

    @functools.cached_property
    def _with_other_constants(self) -> list[Probe]:
        return list(_by_constants(self.pair))

    def build_ahead(self, monitor: Monitor) -> None:
        """Up to the size that is likely to count. The port is needed only at that one."""
        pair, programs = self.pair, []
        for probe in self._with_other_constants:
            programs.append(pair.original.program.on(probe.original, probe.original_invocation))
            if probe.is_likely:
                programs.append(pair.program.on(probe.port, probe.port_invocation))
                break
        side_by_side((functools.partial(program.built, monitor) for program in programs), max(1, settings.cores() - 1))

    def attempts(self, tolerance: Tolerance, monitor: Monitor) -> Iterator[Attempt]:
        pair, found = self.pair, False
        for ladder in (_by_arguments(pair), _built_ahead(pair, self._with_other_constants, monitor)):
            if made := first_that_counts(pair, ladder, tolerance, monitor):
                found = True
                yield made
                # Equal values can hide a dimension that is swapped, however unequal the two are.
                inputs = other_data.Inputs.of(made.pair, tolerance, monitor)
                mixed = inputs.probes("mixed", other_data.MIXED) if inputs else ()
                if (both := first_that_counts(made.pair, mixed, tolerance, monitor)) and not both.judgement.passes:
                    title, rerun = (
                        f"{made.probe.title} and {both.probe.title}",
                        f"{both.probe.rerun} {made.probe.rerun}",
                    )
                    yield replace(both, probe=replace(both.probe, title=title, rerun=rerun))
                elif both:
                    yield replace(both, probe=made.probe)
        if not found and (made := first_that_counts(pair, _by_kernel_arguments(pair, monitor), tolerance, monitor)):
            yield made

    def basis(self, passed: tuple[str, ...]) -> Reason:
        return Code.SIZES_TRIED(sizes="; ".join(dict.fromkeys(passed))) if passed else Code.NO_OTHER_SIZE()


def _by_arguments(pair: Pair) -> Iterator[Probe]:
    invocation, run = pair.original.invocation, pair.original.reference.run
    found = {index: match for index, word in enumerate(invocation.args) if (match := _ARGUMENT.fullmatch(word))}
    numbers = {index: int(match[2]) for index, match in found.items() if int(match[2]) not in _block_extents(run)}
    subscript = _largest_subscript(pair.original.program.sources)
    for sizes in _choices(numbers, run):
        args = [
            f"{found[index][1] or ''}{sizes[index]}" if index in sizes else word
            for index, word in enumerate(invocation.args)
        ]
        yield Probe(
            f"the arguments {shlex.join(args)}",
            f"-- {shlex.join(args)}",
            pair.original.program.sources,
            pair.program.sources,
            replace(invocation, args=args),
            replace(pair.program.invocation, args=args),
            only_buffers=_leaves_outside(subscript, numbers, sizes),
            resizes=True,
            grows=any(size > numbers[index] for index, size in sizes.items()),
        )


def _by_constants(pair: Pair) -> Iterator[Probe]:
    original, port, run = pair.original.program.sources, pair.program.sources, pair.original.reference.run
    if pair.program.link_flags:  # a launch from Python, whose arrays are as they are
        return
    fixed, passed = in_shared_memory(original) | in_shared_memory(port), _passed_to_kernels(original)
    numbers = {
        name: value
        for name, value in whole_numbers(original).items()
        if name not in fixed and not is_tuning(name) and (name in passed or value not in _block_extents(run))
        if _with_constants(original, port, pair.dialect, {name: value})
    }
    subscript, divided = _largest_subscript(original), _rounded_down(original)
    for sizes in _choices(numbers, run):
        if both := _with_constants(original, port, pair.dialect, sizes):
            yield Probe(
                ", ".join(f"{name} = {value}" for name, value in sizes.items()),
                " ".join(f"--set {name}={value}" for name, value in sizes.items()),
                *both,
                pair.original.invocation,
                pair.program.invocation,
                only_buffers=_leaves_outside(subscript, numbers, sizes),
                resizes=True,
                grows=any(size > numbers[name] for name, size in sizes.items()),
                is_likely=not any(name in divided and _is_prime(size) for name, size in sizes.items()),
            )


def _built_ahead(pair: Pair, probes: list[Probe], monitor: Monitor) -> Iterator[Probe]:
    """If the first does not count, the original is built for all the others at once, where cores would stand idle."""
    yield from probes[:1]
    rest, original = probes[1:], pair.original.program
    if original.sources.unit_count < settings.cores():
        programs = (original.on(probe.original, probe.original_invocation) for probe in rest)
        side_by_side(functools.partial(program.built, monitor) for program in programs)
    yield from rest


def _rounded_down(sources: Sources) -> set[str]:
    """The names in quotients such as `N / TILE`, which suggest that the original needs whole blocks."""
    return {token.text for token in sources.tokens if token.next.text == "/" and token.next.next.next.text != "+"}


def _leaves_outside(subscript: int, numbers: Mapping[Key, int], sizes: Mapping[Key, int]) -> bool:
    """As `h[99]` with a size of 97. No checker watches the host, and what it prints from there is garbage."""
    return any(size <= subscript < numbers[key] for key, size in sizes.items())


def _largest_subscript(sources: Sources) -> int:
    """Of those that are literals."""
    declared = set[str]()
    largest = 0
    for token in sources.tokens:
        index = token.next.next
        is_subscript = token.next.text == "[" and index.text.isdecimal() and index.next.text == "]"
        if is_subscript and token.text in declared:
            largest = max(largest, int(index.text))
        declared.add(token.text)  # a name's first use is its declaration, where a number is an extent
    return largest


def _with_constants(
    original: Sources, port: Sources, dialect: str, values: Mapping[str, int]
) -> tuple[Sources, Sources] | None:
    """None unless the port has the same constants."""
    with contextlib.suppress(InputError):
        overrides = Overrides(original, {name: str(value) for name, value in values.items()})
        return overrides.in_original(), overrides.in_port(dialect, port, generated=False)
    return None


def _by_kernel_arguments(pair: Pair, monitor: Monitor) -> Iterator[Probe]:
    """The buffers and the grid stay as they are, so what lies past the smaller size counts as out of bounds."""
    original = pair.original.program.checked(monitor)
    port = pair.program.checked(monitor) if pair.runs_on_engine else None
    if not original or not port or not _are_alike(ours := original.runs[0], port.runs[0]):
        return
    names = {
        (function.name, index): parameter.name.text
        for function in pair.original.parsed.functions
        if function.is_kernel
        for index, parameter in enumerate(function.parameters)
    }
    given, ports = (scalars.arguments(side.build, side.runs[0], pair.original.parsed) for side in (original, port))
    if not ports.are_like(given, "iu"):
        return
    extents = _block_extents(ours)
    slots = {slot: values[0] for slot, (_, values) in given.of_kind("iu").items() if len(values) == 1}
    numbers = {
        (names[slot], value): value for slot, value in slots.items() if names.get(slot) and not is_tuning(names[slot])
    }
    sizes = {}
    for turn, (key, value) in enumerate(_sizes_among(numbers, ours).items()):
        # The grid must still be the right one.
        smaller = value - 3 - 2 * turn
        if smaller > 0 and all(
            math.ceil(smaller / extent) == math.ceil(value / extent) for extent in extents if extent > 8
        ):
            sizes[key] = smaller

    changes = {(slot, old): new for slot, old in slots.items() if (new := sizes.get((names.get(slot, ""), old)))}
    if sizes:
        yield Probe(
            ", ".join(f"{name} = {size}" for (name, _), size in sizes.items()) + " passed to the kernels",
            "--probes sizes",
            pair.original.program.sources,
            pair.program.sources,
            given.changing(pair.original.invocation, changes),
            ports.changing(pair.program.invocation, changes),
            only_buffers=True,
            unwritten_counts=True,
        )


def _are_alike(ours: Run, theirs: Run) -> bool:
    sizes, their_sizes = (sorted(allocation.size for allocation in run.allocations) for run in (ours, theirs))
    return (ours.launched, ours.launches, sizes) == (theirs.launched, theirs.launches, their_sizes)


def _choices(numbers: Mapping[Key, int], run: Run) -> Iterator[dict[Key, int]]:
    """Unequal primes: first with small sizes grown, and then with all shrunk. Last, for an original that needs whole
    blocks, unequal parts of the sizes as they are.
    """
    sizes = _sizes_among(numbers, run)
    grown, shrunk = dict[Key, int](), dict[Key, int]()
    for key, value in sizes.items():
        of_matrix = is_side(value, sizes.values(), [own.size for own in run.allocations])
        most = _WIDEST if of_matrix else _LONGEST
        target = min(most, 2 * value + LEAST) if of_matrix else most
        for primes, top in ((grown, target), (shrunk, min(value, most))):
            unused = (one for one in range(top - 1, 2, -1) if _is_prime(one) and one not in primes.values())
            primes |= dict.fromkeys([key], prime) if (prime := next(unused, None)) else {}
    parts = {key: value // 4 * (3 - turn % 3) for turn, (key, value) in enumerate(sizes.items()) if value % 4 == 0}
    # A lone size must get past one block, also if it looks like a side, or if the largest is too much for a run.
    past = next(filter(_is_prime, itertools.count(max(_block_extents(run), default=0) + 1)))
    by_block = {key: past for key, value in sizes.items() if len(sizes) == 1 and value < past and past > _WIDEST}
    larger = sorted(filter(None, (grown, by_block)), key=lambda choice: -max(choice.values()))
    yield from filter(None, (*larger, shrunk if shrunk != grown else {}, parts))


def _sizes_among(numbers: Mapping[Key, int], run: Run) -> dict[Key, int]:
    return sizes_among(numbers, [own.size for own in run.allocations])


def _is_prime(number: int) -> bool:
    return all(number % divisor for divisor in range(2, math.isqrt(number) + 1))


def _block_extents(run: Run) -> set[int]:
    flat = {extent for own in run.allocations for launch in own.flat_launches for extent in launch.block}
    return flat or {threads for threads, _ in run.launched.values()}


def _passed_to_kernels(sources: Sources) -> set[str]:
    """As whole arguments, and in no launch's block."""
    launches = list(filter(None, map(syntax.launch_at, sources.tokens)))
    blocks = {word for launch in launches for block in launch.configuration[1:2] for word in block.words}
    given = (argument for launch in launches for argument in arguments(launch.call))
    return {argument.first.text for argument in given if argument.first is argument.last} - blocks
