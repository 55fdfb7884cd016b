"""Which of a port's memory stands for each of the original's buffers, going by what the two do with it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from porting_kit.compare import numbers
from porting_kit.recording.journal import Allocation, Run, thread_by_thread
from porting_kit.recording.kernel_names import plain_kernel_name

Ground = Literal["given", "destination", "input", "name", "parameter", "place", "copy", "guess"]
# What an allocation does, and at which offset in it.
_Traits = Callable[[Allocation], Iterable[tuple[Hashable, int]]]
_MOST_SEARCHED = 64


@dataclass(frozen=True)
class Partner:
    """`allocation` is the port's, and the buffer begins at `offset` in it."""

    allocation: int
    ground: Ground
    offset: int = 0


def pair_buffers(original: Run, port: Run, given: Mapping[str, str]) -> dict[int, Partner]:
    """By the index of the original's allocation. The strongest ground comes first."""
    if original.ranks == 1:
        return _in_one_rank(original, port, given)
    partners = {}
    for rank in range(original.ranks):
        (first, ours), (their_first, theirs) = _of_rank(original, rank), _of_rank(port, rank)
        for index, partner in _in_one_rank(ours, theirs, given).items():
            partners[first + index] = replace(partner, allocation=their_first + partner.allocation)
    return partners


def _of_rank(run: Run, rank: int) -> tuple[int, Run]:
    """With the index of its first allocation."""
    own = [replace(one, name=one.name_in_rank) for one in run.allocations if one.rank == rank]
    return sum(one.rank < rank for one in run.allocations), replace(run, allocations=own)


def _in_one_rank(original: Run, port: Run, given: Mapping[str, str]) -> dict[int, Partner]:
    pairing = _Pairing(original.allocations, port.allocations)
    pairing.by_given_names(given)
    pairing.by("destination", lambda allocation: allocation.destinations.items())
    pairing.by_input()
    pairing.by("name", _own_name(original, port))
    pairing.by("parameter", _parameters)
    pairing.by_place()
    pairing.by(
        "copy", lambda allocation: [((allocation.size, _delivered(allocation)), 0)] * bool(allocation.host_copies)
    )
    pairing.by_guess()
    return pairing.partners


def pair_inputs(original: Run, port: Run, given: Mapping[str, str]) -> dict[int, Partner]:
    """The same for what goes in. A port that works in place has an input and a result in one buffer."""
    pairing = _Pairing(original.allocations, port.allocations)
    pairing.by_input()
    for index, partner in pair_buffers(original, port, given).items():
        pairing.pair(index, partner.allocation, partner.ground, partner.offset)
    return pairing.partners


def pair_reruns(base: Run, other: Run) -> dict[int, int]:
    """For two runs of one program, whose host threads may allocate in another order."""
    pairing = _Pairing(base.allocations, other.allocations)
    pairing.by("name", lambda allocation: [((allocation.name, allocation.size), 0)])
    pairing.by_guess()
    return {index: partner.allocation for index, partner in pairing.partners.items()}


class _Pairing:
    def __init__(self, ours: list[Allocation], theirs: list[Allocation]) -> None:
        self._ours, self._theirs = ours, theirs
        self.partners: dict[int, Partner] = {}
        self._taken: dict[int, list[range]] = defaultdict(list)

    def by_given_names(self, given: Mapping[str, str]) -> None:
        theirs = {allocation.name: index for index, allocation in enumerate(self._theirs)}
        for index, allocation in enumerate(self._ours):
            if given.get(allocation.name) in theirs:
                self.pair(index, theirs[given[allocation.name]], "given", None)

    def by(self, ground: Ground, traits: _Traits) -> None:
        """Where one buffer on each side has a trait."""
        ours, theirs = (_holders(allocations, traits) for allocations in (self._ours, self._theirs))
        for trait, own in ours.items():
            if len(own) == len(theirs.get(trait, ())) == 1:
                ((index, offset),), ((other, their_offset),) = own.items(), theirs[trait].items()
                self.pair(index, other, ground, None if ground == "name" else their_offset - offset)

    def by_input(self) -> None:
        firsts = {index: own.inputs[0] for index, own in enumerate(self._ours) if own.inputs}
        found = defaultdict(list)
        for index, first in list(firsts.items())[:_MOST_SEARCHED]:
            places = [place for other in range(len(self._theirs)) for place in self._places_of_input(index, other)]
            if len(places) == 1 and first.how != "generated":
                found[places[0]].append(index)
        for (other, offset), indices in found.items():
            if len(indices) == 1:
                self.pair(indices[0], other, "input", offset)

    def by_place(self) -> None:
        """Those of one name, such as a loop allocates, where both sides have the same run of them."""
        ours, theirs = (
            _holders(allocations, lambda allocation: [(allocation.name.partition("#")[0], allocation.size)])
            for allocations in (self._ours, self._theirs)
        )
        for name, own in ours.items():
            if len(own) == len(theirs.get(name, ())):
                for index, other in zip(own, theirs[name], strict=True):
                    if name != "buffer" or list(own.values()) == list(theirs[name].values()):
                        self.pair(index, other, "place", 0)

    def by_guess(self) -> None:
        """By size and order. What only kernels see goes with its like, if there is one."""

        def kind(allocation: Allocation) -> Hashable:
            return allocation.rank, allocation.size, allocation.space == "pinned", allocation.is_workspace

        left = defaultdict(list)
        for other, allocation in enumerate(self._theirs):
            if not self._taken[other]:
                left[kind(allocation)].append(other)
        for index, own in enumerate(self._ours):
            if index not in self.partners and (candidates := left[kind(own)]):
                alike = (
                    other
                    for other in candidates[:_MOST_SEARCHED]
                    if bool(own.host_copies) == bool(self._theirs[other].host_copies)
                    and (own.host_copies or _same_contents(own, self._theirs[other]))
                )
                candidates.remove(other := next(alike, candidates[0]))
                self.pair(index, other, "guess", 0)

    def pair(self, index: int, other: int, ground: Ground, offset: int | None) -> None:
        own, theirs = self._ours[index], self._theirs[other]
        if (
            own.rank != theirs.rank
            or index in self.partners
            or (own.is_workspace != theirs.is_workspace and ground == "input")
        ):
            return
        if offset is None:
            offset = next(self._offsets(index, other), 0)
        offset = offset if 0 <= offset <= theirs.size - own.size else 0
        extent = range(offset, offset + own.size)
        if not any(extent.start < taken.stop and taken.start < extent.stop for taken in self._taken[other]):
            self._taken[other].append(extent)
            self.partners[index] = Partner(other, ground, offset)

    def _offsets(self, index: int, other: int) -> Iterator[int]:
        """Where a buffer may begin in a larger one."""
        own, theirs = self._ours[index], self._theirs[other]
        if theirs.size > own.size:
            pointers = dict(_parameters(theirs))
            yield from (pointers[trait] - offset for trait, offset in _parameters(own) if trait in pointers)

    def _places_of_input(self, index: int, other: int) -> Iterator[tuple[int, int]]:
        own, theirs = self._ours[index], self._theirs[other]
        first = own.inputs[0]
        for given in theirs.inputs[:_MOST_SEARCHED] if theirs.size >= own.size and first.data is not None else ():
            if given.data is None or first.data is None or given.size < first.size:
                continue
            if given.size == first.size:
                at = 0 if numbers.same_bits(given.data, first.data) else -1
            else:  # one copy may fill several buffers that were merged
                at = given.data.tobytes().find(first.data.tobytes()) if theirs.size > own.size else -1
            if at >= 0 and 0 <= (offset := given.offset + at - first.offset) <= theirs.size - own.size:
                yield other, offset


def _holders(allocations: list[Allocation], traits: _Traits) -> dict[Hashable, dict[int, int]]:
    found: dict[Hashable, dict[int, int]] = defaultdict(dict)
    for index, allocation in thread_by_thread(allocations):
        for trait, offset in traits(allocation):
            found[trait].setdefault(index, offset)
    return found


def _own_name(*runs: Run) -> _Traits:
    repeated = {
        allocation.name.partition("#")[0] for run in runs for allocation in run.allocations if "#" in allocation.name
    }
    return lambda allocation: [(allocation.name, 0)] * (allocation.name.partition("#")[0] not in {"buffer", *repeated})


def _parameters(allocation: Allocation) -> list[tuple[Hashable, int]]:
    return [((plain_kernel_name(own[0]), *own[1:]), allocation.pointers.get(own, 0)) for own in allocation.bindings]


def _delivered(allocation: Allocation) -> int:
    return sum(len(data) for _, data in allocation.host_copies)


def _same_contents(one: Allocation, other: Allocation) -> bool:
    return one.contents is not None and other.contents is not None and numbers.same_bits(one.contents, other.contents)
