"""Which functions need the work-item, shared memory or a symbol, and which of them can be given it as a parameter.

The call graph goes by name, so that it holds in templates, macros and inactive branches too. Functions of one name
share their needs.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from porting_kit.source import functors, syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import Token, arguments
from porting_kit.translate import tables
from porting_kit.translate.groups import group_of
from porting_kit.translate.sycl.memory import Declared
from porting_kit.translate.translation import Translation

INDEX_QUERIES = {
    "threadIdx": "get_local_id",
    "blockIdx": "get_group",
    "blockDim": "get_local_range",
    "gridDim": "get_group_range",
}
GROUP_INDEX_QUERIES = {"thread_index": "get_local_id", "group_index": "get_group", "group_dim": "get_local_range"}
WARP_FUNCTIONS = frozenset(
    name
    for name in tables.cuda_names()
    if name.startswith(("__shfl", "__ballot", "__any", "__all", "__active", "__syncwarp", "__match", "__reduce"))
)
BARRIERS = frozenset(name for name in tables.cuda_names() if name.startswith("__syncthreads"))
_NEED_ITEM = WARP_FUNCTIONS | BARRIERS | {"this_thread_block", "this_grid", *INDEX_QUERIES}

_OF_GROUPS = frozenset(
    {
        "sync",
        "shfl",
        "shfl_up",
        "shfl_down",
        "shfl_xor",
        "ballot",
        "any",
        "all",
        "reduce",
        "inclusive_scan",
        "exclusive_scan",
    }
)
_OF_CUB = frozenset(
    """Sum Reduce InclusiveSum ExclusiveSum InclusiveScan ExclusiveScan Sort SortDescending SortBlockedToStriped
    SortDescendingBlockedToStriped BlockedToStriped StripedToBlocked SubtractLeft SubtractRight FlagHeads
    FlagTails""".split()  # noqa: SIM905
)

Need = Literal["item", "dynamic"] | Declared


@dataclass(eq=False)
class Node:
    """The functions of one name, or a macro. `passable`: every use is a call that can be given more arguments."""

    functions: list[Function] = field(default_factory=list)
    passable: bool = True
    needs: set[Need] = field(default_factory=set)
    uses: list[tuple[Token, "Node"]] = field(default_factory=list)
    collectives: set[str] = field(default_factory=set)

    @property
    def is_macro(self) -> bool:
        return not self.functions


class CallGraph:
    def __init__(self, translation: Translation, declared: list[Declared], in_step: Iterable[Token]) -> None:
        """`in_step` are the stores that will wait for their sub-group."""
        self._translation, self.declared = translation, declared
        self.collective_at = dict.fromkeys(in_step, "__syncwarp")
        self.macros = {name: Node() for name in translation.macros_by_name}
        self.named: dict[str, Node] = {}
        self.of_function: dict[Function, Node] = {}
        self.symbol_uses: dict[Token, Declared] = {}
        self.calls: list[tuple[Token, Node]] = []
        self._add_functions()
        self._add_uses()
        self._add_declarations()
        self._propagate()

    @property
    def nodes(self) -> list[Node]:
        return list(dict.fromkeys([*self.of_function.values(), *self.macros.values()]))

    def declared_in(self, function: Function) -> list[Declared]:
        return self._by_owner.get(function, [])

    @cached_property
    def _by_owner(self) -> dict[Function | None, list[Declared]]:
        found = defaultdict(list)
        for declaration in self.declared:
            found[declaration.owner].append(declaration)
        return found

    def with_callers(self, nodes: set[Node]) -> set[Node]:
        """Those that reach one of them, however indirectly."""
        while more := {node for node in self.nodes if any(used in nodes for _, used in node.uses)} - nodes:
            nodes = nodes | more
        return nodes

    def node_at(self, token: Token) -> Node | None:
        if token.directive and (macro := self._translation.macros.get(token.directive)):
            inner = self._translation.function_at(token)
            if not inner or inner.at.directive is not token.directive:
                return self.macros[macro.name.text] if token is not macro.name else None
        function = self._translation.function_at(token)
        return self.of_function[function] if function else None

    def item_at(self, token: Token) -> str:
        node = self.node_at(token)
        has_item = node is not None and (node.passable or node.functions[0].is_kernel)
        return self._translation.helpers.code("item" if has_item else "this_item()")

    def on_device(self, token: Token) -> bool:
        return self.node_at(token) in self._device_nodes

    @cached_property
    def in_device_lambdas(self) -> set[Token]:
        return {token for body in functors.lambda_bodies(self._translation.parsed.tokens) for token in body}

    def only_on_device(self, token: Token) -> bool:
        node = self.node_at(token)
        return (
            node in self._device_nodes
            and not node.is_macro
            and all("host" not in function.spaces for function in node.functions)
        )

    def uses_warps(self, kernel: Function) -> bool:
        """Calls of operators and constructors do not show by name, so any kernel may make them."""
        if self._translation.words & {"tiled_partition", "WarpReduce", "WarpScan"}:
            return True
        return self._hidden_warp_functions or bool(self.of_function[kernel].collectives & WARP_FUNCTIONS)

    @cached_property
    def _hidden_warp_functions(self) -> bool:
        hidden = (node for node in self.nodes if not node.passable and not node.functions[0].is_kernel)
        return any(node.collectives & WARP_FUNCTIONS for node in hidden)

    @cached_property
    def flat(self) -> bool:
        """Whether blocks are launched as one row. A function that cannot be given the work-item could not undo that."""
        return self.has_rows and not any(
            not node.passable and "item" in node.needs and not node.functions[0].is_kernel for node in self.nodes
        )

    @cached_property
    def has_rows(self) -> bool:
        """Whether warp functions may meet a block of more than one row."""
        if "tiled_partition" not in self._translation.words and not any(
            node.collectives & WARP_FUNCTIONS for node in self.nodes
        ):
            return False
        for token in self._translation.names:
            opening = token.next if token.next.text in "({" else token.next.next
            if token.text == "dim3" and opening.text == "=":
                opening = opening.next
            if token.text == "dim3" and any(span.words != ["1"] for span in arguments(opening)[1:]):
                return True
            if (
                token.text in {"y", "z"}
                and token.previous.text == "."
                and self._is_block_shape(token.previous.previous)
            ):
                return True
        return bool(self._translation.words & {"thread_rank", "thread_index"})

    def _is_block_shape(self, token: Token) -> bool:
        meaning = self._translation.parsed.meanings.get(token)
        return token.text in {"threadIdx", "blockDim"} or (
            token.text not in INDEX_QUERIES and bool(meaning and "dim3" in (meaning.type or ""))
        )

    @cached_property
    def _device_nodes(self) -> set[Node]:
        found = {node for function, node in self.of_function.items() if function.on_device}
        for node in (pending := list(found)):
            for _, used in node.uses:
                if used.is_macro and used not in found:
                    found.add(used)
                    pending.append(used)
        return found

    def _add_functions(self) -> None:
        for name, functions in self._translation.parsed.functions_named.items():
            plain = [
                function
                for function in functions
                if function.spaces == {"device"} and not function.special and function.at.text == name
            ]
            # Where the compiler cannot tell which function a call means, all of that name must change alike.
            if plain and len(plain) == len(functions) and name not in tables.cuda_names():
                self.named[name] = Node(plain)
                self.of_function |= dict.fromkeys(plain, self.named[name])
            else:
                self.of_function |= {function: Node([function], passable=False) for function in functions}

    def _add_uses(self) -> None:
        translation, declarations = self._translation, {function.at for function in self.of_function}
        by_text = {
            declaration.name.text: declaration
            for declaration in self.declared
            if declaration.owner is None and not declaration.elsewhere
        }
        at_file_scope = (declaration for declaration in self.declared if declaration.owner is None)
        by_name = {
            declaration.name: by_text[declaration.name.text] if declaration.elsewhere else declaration
            for declaration in at_file_scope
        }
        others: dict[str, list[Node]] = defaultdict(list)
        for function, node in self.of_function.items():
            if function.on_device and not function.is_kernel and not node.passable:
                others[function.name].append(node)
        for token in translation.names:
            user, meaning = self.node_at(token), translation.parsed.meanings.get(token)
            if token in declarations:
                continue
            callee = self.named.get(token.text)
            if callee and self._refers_to(token, callee, declarations):
                callee.passable &= bool(syntax.call_opening(token))
                self.calls.append((token, callee))
            else:
                callee = self.macros.get(token.text)
            if user is None:
                continue
            user.uses += [(token, node) for node in ([callee] if callee else others.get(token.text, []))]
            if (token.text in _NEED_ITEM or (token.text in GROUP_INDEX_QUERIES and meaning)) and translation.is_builtin(
                token
            ):
                user.needs.add("item")
                if token.text in WARP_FUNCTIONS | BARRIERS:
                    self.collective_at[token] = token.text
            elif token.text in _OF_GROUPS and (collective := self._collective_of_group(token)):
                self.collective_at[token] = collective
            elif token.text in _OF_CUB and token.previous.text == "." and "cub" in translation.words:
                of_warps = translation.words & {"WarpReduce", "WarpScan"}
                self.collective_at[token] = "__syncwarp" if of_warps else "__syncthreads"
            elif token not in by_name and token.previous.text not in syntax.MEMBER_ACCESS:
                symbol = by_name.get(meaning.declaration) if meaning else by_text.get(token.text)
                self.symbol_uses |= {token: symbol} if symbol else {}
            if token in self.collective_at:
                user.collectives.add(self.collective_at[token])
                user.needs |= set() if token.text in _OF_GROUPS | _OF_CUB else {"item"}

    def _collective_of_group(self, token: Token) -> str | None:
        """The plain function that a call on a cooperative group is like."""
        meanings = self._translation.parsed.meanings
        meaning = meanings.get(token)
        if not syntax.call_opening(token) or "cooperative_groups" not in self._translation.words:
            return None
        if meaning and meaning.origin != "cuda":
            return None
        group = meanings.get(group_of(token))
        if group and "coalesced_group" in (group.type or ""):
            return None  # which is one lane in the port
        if token.text != "sync":
            return "__shfl_sync" if meaning or token.previous.text in {".", "::"} else None
        return "__syncwarp" if group and "tile" in (group.type or "") else "__syncthreads"

    def _refers_to(self, token: Token, callee: Node, declarations: set[Token]) -> bool:
        if meaning := self._translation.parsed.meanings.get(token):
            return meaning.declaration in declarations
        if token.previous.text in syntax.MEMBER_ACCESS:
            return any(function.member for function in callee.functions)
        return token.previous.previous.text not in {"std", "sycl"}

    def _add_declarations(self) -> None:
        for token, symbol in self.symbol_uses.items():
            node = self.node_at(token)
            if node and (node.is_macro or node.functions[0].on_device):
                node.needs.add("dynamic" if symbol.dynamic else symbol)
        for shared in self.declared:
            if shared.owner:
                self.of_function[shared.owner].needs.add(
                    "dynamic" if shared.dynamic else shared if self.can_hoist(shared) else "item"
                )

    def can_hoist(self, shared: Declared) -> bool:
        """Whether a kernel can allocate this static shared variable: its type must mean the same there."""
        owner = shared.owner
        if owner is None or owner.is_kernel:
            return True
        node, meanings = self.of_function[owner], self._translation.parsed.meanings
        declarations = [meanings[token].declaration for token in shared.type_tokens if token in meanings]
        local = any(self._translation.function_at(token) is owner for token in declarations if token)
        templated = any(token.text in owner.template for token in shared.type_tokens)
        return (
            node.passable
            and not (owner.member or local or templated)
            and sum(bool(function.body) for function in node.functions) == 1
        )

    def _propagate(self) -> None:
        nodes, changed = self.nodes, True
        while changed:
            changed = False
            for node in nodes:
                before = len(node.needs), len(node.collectives)
                for _, used in node.uses:
                    node.collectives |= used.collectives
                    if used.passable and (node.is_macro or node.functions[0].on_device or not used.is_macro):
                        node.needs |= used.needs
                changed |= before != (len(node.needs), len(node.collectives))
