"""Which functions need the work-item, shared memory or a symbol, and which of them can be given it as a parameter.

A call leads to the function that the compiler resolved. Where a template, a macro or an inactive branch leaves that
open, the functions of that name are one node.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import Token
from porting_kit.translate import tables, wmma
from porting_kit.translate.standard import synchronization
from porting_kit.translate.sycl import collectives, hierarchies, overloads
from porting_kit.translate.sycl.control import is_in_lambda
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
WHOLE_WARP = "whole warp"  # a collective that no lane may miss, even one that has returned
_NEED_ITEM = WARP_FUNCTIONS | BARRIERS | {"this_thread_block", "this_grid", *INDEX_QUERIES}

Need = Literal["item", "dynamic"] | Declared


@dataclass(eq=False)
class Node:
    """The declarations of a function, or a macro. `passable`: every use is a call that can be given more arguments."""

    functions: list[Function] = field(default_factory=list)
    passable: bool = True
    needs: set[Need] = field(default_factory=set)
    uses: list[tuple[Token, "Node"]] = field(default_factory=list)
    collectives: set[str] = field(default_factory=set)

    @property
    def is_macro(self) -> bool:
        return not self.functions

    @property
    def is_hidden(self) -> bool:
        """Whether it may be called where its name does not show, as an operator is."""
        return not self.passable and not self.functions[0].is_kernel


class CallGraph:
    def __init__(self, translation: Translation, declared: list[Declared], in_step: Iterable[Token]) -> None:
        """`in_step` are the stores that will wait for their sub-group."""
        self._translation, self.declared = translation, declared
        self.collective_at = dict.fromkeys(in_step, "__syncwarp")
        self.macros = {name: Node() for name in translation.macros_by_name}
        self.named: dict[str, list[Node]] = {}
        self._overloads: dict[Node, list[Node]] = {}
        self._perhaps_of_warps: list[Token] = []
        self.of_function: dict[Function, Node] = {}
        self.symbol_uses: dict[Token, Declared] = {}
        self.calls: list[tuple[Token, Node]] = []
        self.hierarchies, self.classes_of_unknown_bases = hierarchies.find(translation.parsed)
        self._add_functions()
        self._add_uses()
        self.callee_at = dict(self.calls)
        self._add_declarations()
        for helper in (node for name in translation.parsed.whole_warp for node in self.named.get(name, ())):
            helper.collectives = {WHOLE_WARP}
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
        has_item = node is not None and (node.passable or node.functions[0].is_kernel) and self._is_in_body(token)
        return self._translation.helpers.code("item" if has_item else "this_item()")

    def _is_in_body(self, token: Token) -> bool:
        """A default argument cannot name a parameter."""
        function = self._translation.function_at(token)
        return bool(token.directive) or (function is not None and token.start > function.body.start)

    def on_device(self, token: Token) -> bool:
        return self.node_at(token) in self._device_nodes

    def runs_on_device(self, token: Token) -> bool:
        """Also in a lambda that host code writes for the device."""
        return self.on_device(token) or token in self._translation.in_device_lambdas

    def only_on_device(self, token: Token) -> bool:
        node = self.node_at(token)
        return (
            node in self._device_nodes
            and not node.is_macro
            and all("host" not in function.spaces for function in node.functions)
        )

    def uses_warps(self, kernel: Function) -> bool:
        return self.of_function[kernel] in self._with_warps

    @cached_property
    def _with_warps(self) -> set[Node]:
        """Calls of operators and constructors do not show by name, so any kernel may make them."""
        makers = self._translation.spelled("tiled_partition")
        found = set(filter(None, map(self.node_at, [*makers, *self._perhaps_of_warps])))
        found = self.with_callers(found | {node for node in self.nodes if node.collectives - BARRIERS})
        return set(self.nodes) if any(node.is_hidden for node in found) else found

    @cached_property
    def finds_item(self) -> bool:
        """Whether some code must find the work-item through an extension, since it cannot be given it."""
        needing = [token for name in _NEED_ITEM for token in self._translation.spelled(name) if not token.directive]
        needing += (token for token, callee in self.calls if "item" in callee.needs)
        needing += (
            token
            for name, macro in self.macros.items()
            for token in self._translation.spelled(name) * ("item" in macro.needs)
            if not token.directive
        )
        return not all(map(self._is_in_body, needing)) or any(
            node.is_hidden and "item" in node.needs for node in self.nodes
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
        virtual = {method for own in self.hierarchies for slot in own.slots for method in slot.declarations}
        for name, namesakes in self._translation.parsed.functions_named.items():
            for in_scope in overloads.told_apart(self._translation, namesakes):
                functions = [function for overload in in_scope for function in overload]
                # Where the compiler cannot tell which function a call means, all of that name must change alike.
                if (
                    name not in tables.cuda_names()
                    and virtual.isdisjoint(functions)
                    and all(
                        function.spaces == {"device"} and not function.special and function.at.text == name
                        for function in functions
                    )
                ):
                    nodes = [Node(overload) for overload in in_scope]
                    self.named.setdefault(name, []).extend(nodes)
                    self._overloads |= dict.fromkeys(nodes, nodes)
                else:
                    nodes = [Node([function], passable=False) for function in functions]
                self.of_function |= {function: node for node in nodes for function in node.functions}

    def _add_uses(self) -> None:
        translation, declarations = (
            self._translation,
            {function.at: node for function, node in self.of_function.items()},
        )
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
            if callee := self._callee(token, declarations):
                for overload in self._overloads[callee]:
                    overload.passable &= bool(syntax.call_opening(token))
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
            elif wmma.is_collective(translation, token):
                self.collective_at[token] = token.text
            elif collectives.finds_lanes(translation, token):
                self.collective_at[token] = "__activemask"
            elif token.text in collectives.OF_GROUPS and (collective := collectives.of_group(translation, token)):
                self.collective_at[token] = collective
            elif token.text in collectives.OF_CUB and token.previous.text == "." and "cub" in translation.words:
                scopes = collectives.scopes_in_cub(translation, token)
                self._perhaps_of_warps += [token] * ("__syncwarp" in scopes)
                if scopes:
                    self.collective_at[token] = scopes[0]
            elif token not in by_name and token.previous.text not in syntax.MEMBER_ACCESS:
                symbol = by_name.get(meaning.declaration) if meaning else by_text.get(token.text)
                self.symbol_uses |= {token: symbol} if symbol else {}
            if token in self.collective_at:
                user.collectives.add(self.collective_at[token])
                user.needs |= set() if token.text in collectives.OF_GROUPS | collectives.OF_CUB else {"item"}

    def _callee(self, token: Token, declarations: dict[Token, Node]) -> Node | None:
        if not (namesakes := self.named.get(token.text)):
            return None
        if meaning := self._translation.parsed.meanings.get(token):
            node = declarations.get(meaning.declaration)
            return node if node in namesakes else None
        if token.previous.text in syntax.MEMBER_ACCESS:
            return namesakes[0] if any(function.member for function in namesakes[0].functions) else None
        return namesakes[0] if token.previous.previous.text not in {"std", "sycl"} else None

    def _add_declarations(self) -> None:
        for user in filter(None, map(self.node_at, synchronization.waits_needing_the_item(self._translation))):
            user.needs.add("item")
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
        if not node.passable or owner.member or local or templated:
            return False
        if sum(bool(function.body) for overload in self._overloads[node] for function in overload.functions) > 1:
            return False
        # Each instance of a template has a variable of its own, and a kernel allocates only one.
        if not owner.template or self._translation.parsed.instances.get(owner.body) == 1:
            return True
        return self._has_one_call_path(node)

    def _has_one_call_path(self, node: Node) -> bool:
        """From any one kernel."""
        callers = self.with_callers({node})
        for caller in callers:
            calls = [token for token, used in caller.uses if used in callers]
            is_recursive = caller is node and bool(calls)
            if (
                is_recursive
                or calls[1:]
                or any(is_in_lambda(call, function) for call in calls for function in caller.functions)
            ):
                return False
        return True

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
                for overload in self._overloads.get(node, ()):
                    # With the same leading parameters, none can take a call that was another's.
                    node.needs |= overload.needs - {"item"}
                changed |= before != (len(node.needs), len(node.collectives))
