"""Which `nd_item` each kernel and device function gets.

Those that pass a work-item to each other get the same. So do all, if any function finds it with `this_item()`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from porting_kit.source.tokens import Token
from porting_kit.translate.sycl.call_graph import GROUP_INDEX_QUERIES, INDEX_QUERIES, CallGraph, Node
from porting_kit.translate.sycl.launch_ranks import AXES, LaunchRanks
from porting_kit.translate.translation import Translation

# The helpers for these name the work-item's type.
_LIBRARIES_WITH_ITEMS = frozenset({"cooperative_groups", "cub"})


@dataclass(frozen=True)
class Shape:
    """Blocks that may have several rows are launched as one, `flat`, if there are warps that could span them."""

    rank: int = 3
    has_rows: bool = True
    flat: bool = False

    def dimension(self, axis: str) -> int:
        return self.rank - AXES[axis]

    @property
    def range(self) -> str:
        """The member of the helper `launch` that gives it."""
        return "flat_range" if self.flat else "range" if self.rank == 3 else f"range_{self.rank}d"


class Dimensions:
    def __init__(self, translation: Translation, graph: CallGraph, least_rank: int) -> None:
        """Kernels may be launched from outside the program too, in `least_rank` dimensions."""
        self._translation, self._graph, self._least_rank = translation, graph, least_rank
        self._launches = LaunchRanks(translation)
        self._named: dict[Node | None, int] = {}
        for token, rank in self._axes():
            node = graph.node_at(token)
            self._named[node] = max(rank, self._named.get(node, 1))
        is_one = graph.finds_item or not _LIBRARIES_WITH_ITEMS.isdisjoint(translation.words)
        groups = [graph.nodes] if is_one else list(self._connected())
        shapes = [self._shape(group) for group in groups]
        # The helpers have one type of work-item, which all flat kernels then share.
        common = [node for group, shape in zip(groups, shapes, strict=True) if is_one or shape.flat for node in group]
        self.of_helpers = self._shape(common)
        self._shapes = {node: shape for group, shape in zip(groups, shapes, strict=True) for node in group}
        self._shapes |= dict.fromkeys(common, self.of_helpers)

    def of(self, node: Node | None) -> Shape:
        return self._shapes[node] if node else self.of_helpers

    def at(self, token: Token) -> Shape:
        return self.of(self._graph.node_at(token))

    def spans_rows(self, node: Node) -> bool:
        """Whether its warp functions may meet a block of several rows that is not launched as one."""
        shape, kernels = self.of(node), (function for function in self._graph.of_function if function.is_kernel)
        return shape.has_rows and not shape.flat and any(map(self._graph.uses_warps, kernels))

    def _axes(self) -> Iterator[tuple[Token, int]]:
        for name in INDEX_QUERIES:
            for token in filter(self._translation.is_builtin, self._translation.spelled(name)):
                yield token, AXES.get(axis_of(self._translation, token), 3)
        for name in [*GROUP_INDEX_QUERIES, "dim_threads"] * ("cooperative_groups" in self._translation.words):
            yield from ((token, 3) for token in self._translation.spelled(name))

    def _connected(self) -> Iterator[list[Node]]:
        neighbours: dict[Node, list[Node]] = {node: [] for node in self._graph.nodes}
        by_body: dict[Token, Node] = {}  # a macro may define several functions with one text
        for node in neighbours:
            twins = [by_body.setdefault(function.body, node) for function in node.functions if function.body]
            for other in [*twins, *(used for _, used in node.uses if "item" in used.needs)]:
                neighbours[node].append(other)
                neighbours[other].append(node)
        while neighbours:
            group = [next(iter(neighbours))]
            for node in group:
                group += neighbours.pop(node, ())
            yield list(dict.fromkeys(group))

    def _shape(self, group: list[Node]) -> Shape:
        kernels = [function for node in group for function in node.functions if function.is_kernel]
        launches = [self._launches.of_kernel(kernel) for kernel in kernels]
        rank = max(
            self._least_rank,
            *(self._named.get(node, 1) for node in [None, *group]),
            *(max(launch.grid, launch.block) for launch in launches),
            1 if kernels or self._translation.parsed.has_main else 3,
        )
        has_rows = self._least_rank > 1 or (any(launch.block > 1 for launch in launches) and self._launches.spells_rows)
        # A function that finds the work-item by itself could not give the block its shape back.
        flat = has_rows and not self._graph.finds_item and any(map(self._graph.uses_warps, kernels))
        return Shape(rank, has_rows, flat)


def axis_of(translation: Translation, index: Token) -> str:
    """The member of `threadIdx` or its kin that is read here, or "" if that is not in sight."""
    member, macro = index.next.next, translation.macros.get(index.directive) if index.directive else None
    is_parameter = macro is not None and member.text in macro.parameters
    return member.text if index.next.text == "." and member.text in AXES and not is_parameter else ""
