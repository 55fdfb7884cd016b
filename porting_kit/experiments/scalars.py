"""The numbers that the two programs pass to their kernels, which the recorder can change."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from porting_kit.backends.base import Build, Invocation
from porting_kit.compare.elements import element_of
from porting_kit.recording.journal import Run
from porting_kit.recording.kernel_names import plain_kernel_name
from porting_kit.recording.layout import DeviceCode
from porting_kit.source import syntax
from porting_kit.source.files import Sources
from porting_kit.source.parse import Parsed
from porting_kit.source.tokens import Span

Slot = tuple[str, int]  # a kernel's plain name, and a parameter
Values = dict[Slot, tuple[np.dtype, list[int]]]  # each one's type, and the bits of its first few values


@dataclass(frozen=True)
class Arguments:
    """Of one run. `slots` tells which of the original's parameters each recorded one stands for.

    The `unused` are parameters of the port's functions that reach no kernel, since nothing names them.
    """

    code: DeviceCode
    run: Run
    slots: Mapping[tuple[str, int], Slot]
    unused: frozenset[Slot] = frozenset()

    def of_kind(self, kinds: str) -> Values:
        """`kinds` are NumPy's."""
        return {
            self.slots[kernel, index]: (leaf.dtype, values)
            for (kernel, index), values in self.run.scalars.items()
            for key in self.code.kernels.get(kernel, ())[index : index + 1]
            for leaf in element_of(self.code, key).leaves[:1]
            if leaf.dtype.kind in kinds and not leaf.pointee and not leaf.path
        }

    def are_like(self, original: "Arguments", kinds: str) -> bool:
        """Otherwise the port's host may have put a number to a use of its own, which no probe would change."""
        own, wanted = (
            {slot: (kind.itemsize * (kind.kind == "f"), bits) for slot, (kind, bits) in side.of_kind(kinds).items()}
            for side in (self, original)
        )
        return own == {slot: value for slot, value in wanted.items() if slot not in self.unused}

    def changing(self, invocation: Invocation, changes: Mapping[tuple[Slot, int], int]) -> Invocation:
        """`changes` gives new bits, by the slot and its old ones."""
        words = [
            f"{kernel} {index} {old} {changes[key]}"
            for (kernel, index), values in self.run.scalars.items()
            for old in values
            if (key := (self.slots[kernel, index], old)) in changes
        ]
        requests = {**invocation.requests, "PK_ARGUMENTS": " ".join(words)}
        return replace(invocation, requests=requests) if words else invocation


def arguments(build: Build, run: Run, original: Parsed) -> Arguments:
    """A SYCL kernel's parameters are what its lambda captures, in any order, so those go by name."""
    slots = {(kernel, index): (plain_kernel_name(kernel), index) for kernel, index in run.scalars}
    if not build.code.is_sycl:
        return Arguments(build.code, run, slots)
    by_name: dict[tuple[str, str], set[int]] = defaultdict(set)
    for function in (function for function in original.functions if function.is_kernel and function.body):
        for index, parameter in enumerate(function.parameters):
            by_name[function.name, parameter.name.text].add(index)
    # The type of a lambda is named after the function that it is in.
    functions = {symbol: plain_kernel_name(symbol.replace("_ZTSZ", "_Z", 1)) for symbol, _ in slots}
    for symbol, index in slots:
        kernel = functions[symbol]
        # A kernel over a plain range has no guard, and takes its size from there.
        names = build.code.captures.get(symbol, ()) if "nd_item" in symbol else ()
        found = by_name.get((kernel, "".join(names[index : index + 1]).removesuffix("_given")), set())
        slots[symbol, index] = (kernel, min(found)) if len(found) == 1 else (symbol, index)
    unused = _unused_parameters(build.sources, set(functions.values()))
    return Arguments(
        build.code, run, slots, frozenset((key[0], index) for key in unused for index in by_name.get(key, ()))
    )


def _unused_parameters(sources: Sources, kernels: set[str]) -> set[tuple[str, str]]:
    declared, named = set[tuple[str, str]](), set[tuple[str, str]]()
    for name in (token for token in sources.tokens if token.text in kernels):
        closing = syntax.call_opening(name).partner
        if closing and closing.next.text == "{" and closing.next.partner:
            declared |= {(name.text, word) for word in Span(name, closing).words}
            named |= {(name.text, word) for word in Span(closing, closing.next.partner).words}
    in_macros = {token.text for token in sources.tokens if token.directive}
    return {key for key in declared - named if key[1] not in in_macros}


def for_neutral_floats(ours: Values) -> dict[tuple[Slot, int], int]:
    """A factor of 1 or a term of 0 hides that it is left out."""
    changes = {}
    for (kernel, index), (kind, values) in ours.items():
        for old in values:
            if (value := np.array(old, f"u{kind.itemsize}").view(kind)) in (-1, 0, 1):
                new = np.array(0.75 * value + (index + 1) / 64, kind)
                changes[(kernel, index), old] = int(new.view(f"u{kind.itemsize}"))
    return changes
