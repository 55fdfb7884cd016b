"""Hands device functions what they need: as leading parameters, or through an extension where none can be added."""

from porting_kit.source import lambdas, syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.edits import Part
from porting_kit.translate.rules import Text, rule
from porting_kit.translate.sycl.call_graph import CallGraph, Need, Node
from porting_kit.translate.sycl.dimensions import Dimensions
from porting_kit.translate.sycl.memory import Declared, replace_statements
from porting_kit.translate.translation import Translation

_GROUP_MEMORY = "sycl::ext::oneapi::group_local_memory_for_overwrite"
_DYNAMIC_BYTES = 48 << 10


class Resources:
    """The name under which each need travels, and the parameter that receives it."""

    def __init__(self, translation: Translation, graph: CallGraph, dimensions: Dimensions) -> None:
        self._translation, self._graph, self.dimensions = translation, graph, dimensions
        self._names: dict[Need, str] = {
            "item": translation.helpers.code("item"),
            "dynamic": translation.helpers.code("dynamic_shared"),
        }
        for declaration in graph.declared:
            private = (
                declaration.owner is not None
                and not declaration.owner.is_kernel
                and self._spelled_elsewhere(declaration)
            )
            self._names[declaration] = (
                translation.helpers.fresh(f"{declaration.owner.name}_{declaration.name.text}")
                if private and declaration.owner
                else declaration.name.text
            )
        # Taken now, since the declarations are about to be replaced.
        self.types = {declaration: declaration.type_text(translation) for declaration in graph.declared}
        self._parameters = {need: self._parameter(need) for need in self._names if need != "item"}
        self._order = {need: index for index, need in enumerate(self._names)}
        self.published: dict[Declared, str] = {}

    def ordered(self, needs: set[Need]) -> list[Need]:
        return sorted(needs, key=self._order.__getitem__)

    def name(self, need: Need) -> str:
        return self._names[need]

    def parameter(self, need: Need, node: Node) -> Text:
        if need != "item":
            return self._parameters[need]
        shape = self.dimensions.of(node)
        item = "shaped_item item" if shape.flat else f"sycl::nd_item<{shape.rank}> item"
        return rule("item-parameter")(self._translation.helpers.code(item))

    def dynamic_view(self, shared: Declared) -> Text:
        """The declaration that stands in for an `extern __shared__` array."""
        pointer = shared.type_text(self._translation, "*")
        name = shared.name.text
        return rule("dynamic-view", name=name)(f"auto *{name} = static_cast<{pointer}>({self.name('dynamic')});")

    def file_scope_views(self, function: Function) -> list[Text]:
        """Views of the `extern __shared__` arrays at file scope that `function` may name."""
        graph, translation = self._graph, self._translation
        if "dynamic" not in graph.of_function[function].needs:
            return []
        uses = (
            declaration
            for token, declaration in graph.symbol_uses.items()
            if token.directive or translation.function_at(token) is function
        )
        return [self.dynamic_view(name) for name in dict.fromkeys(uses) if name.dynamic]

    def _parameter(self, need: Need) -> Text:
        if isinstance(need, str):
            return rule("shared-parameter")(f"void *{self.name(need)}")
        if need.space == "shared":
            return rule("shared-parameter")(need.type_text(self._translation, f"&{self.name(need)}"))
        own = "*&" * ("has-devices" in self._translation.helpers.features)  # the current device's copy
        return rule("symbol-parameter", name=need.name.text)(f"decltype({own}{need.qualified}) {need.name.text}")

    def _spelled_elsewhere(self, shared: Declared) -> bool:
        translation = self._translation
        return any(
            translation.function_at(token) is not shared.owner for token in translation.spelled(shared.name.text)
        )


def pass_resources(translation: Translation, graph: CallGraph, resources: Resources) -> None:
    for token, callee in graph.calls:
        if callee.passable and callee.needs:
            names = [
                rule("item-argument", name=token.text)(graph.item_at(token))
                if need == "item"
                else rule("resource-argument")(resources.name(need))
                for need in resources.ordered(callee.needs)
            ]
            prepend(translation, syntax.call_opening(token), names)
    for token in graph.symbol_uses:
        if token.previous.text == "::" and graph.on_device(token):
            translation.by(rule("unqualified-symbol", name=token.text)).replace(
                Span(syntax.qualified_start(token), token), token.text
            )
    replaced: dict[Declared, list[Text]] = {
        declaration: [] for declaration in graph.declared if declaration.space == "shared" and not declaration.owner
    }
    for function, node in graph.of_function.items():
        if function.is_kernel or not function.on_device or not node.needs:
            continue
        if node.passable:
            prepend(
                translation,
                syntax.call_opening(function.at),
                [resources.parameter(need, node) for need in resources.ordered(node.needs)],
            )
        if function.body:
            opening = [] if node.passable else _fetch_by_extension(translation, graph, resources, function, node)
            open_with(translation, function.body, [*opening, *resources.file_scope_views(function)])
            own = graph.declared_in(function)
            replaced |= {declaration: _own_shared(translation, graph, resources, declaration) for declaration in own}
    replace_statements(translation, replaced)
    _capture_in_lambdas(translation, graph)
    _fetch_in_lambdas(translation, graph, resources)


def prepend(translation: Translation, opening: Token, items: list[Text]) -> None:
    """Adds `items` at the front of a list of parameters or arguments, where defaults and packs are not in the way."""
    if opening.next.text == "void" and opening.next.next is opening.partner:
        translation.by(items[0].rule).remove(opening.next)
    empty = opening.next is opening.partner or (opening.next.text == "void" and opening.next.next is opening.partner)
    empty &= not translation.edits.before.get(opening.partner or opening)  # such as the list of child launches
    separator = "" if empty else "," if opening.next.line > opening.line else ", "
    for item, follower in zip(items, [*[", "] * (len(items) - 1), separator], strict=True):
        translation.by(item.rule).insert_after(opening, item.text + follower)


def open_with(translation: Translation, body: Token, statements: list[Text]) -> None:
    gap = " " if body.next.line == body.line else f"\n{translation.edits.margin(body.next)}"
    for statement in statements:
        translation.by(statement.rule).insert_after(
            body, ("\n" if statement.text.startswith("#") else gap) + statement.text
        )


def _own_shared(translation: Translation, graph: CallGraph, resources: Resources, shared: Declared) -> list[Text]:
    name, passed = shared.name.text, resources.name(shared)
    if shared.dynamic:
        return [resources.dynamic_view(shared)]
    if graph.can_hoist(shared):
        return [] if passed == name else [rule("shared-alias", name=name)(f"auto &{name} = {passed};")]
    return [_allocate_shared(translation, resources, shared, name, graph.item_at(shared.name))]


def _allocate_shared(translation: Translation, resources: Resources, shared: Declared, name: str, item: str) -> Text:
    fix = "For other compilers, declare it in the kernel and pass it."
    translation.note(shared.name, "extension", name=f"allocate `{shared.name.text}` here for the work-group", fix=fix)
    return rule("group-memory")(f"auto &{name} = *{_GROUP_MEMORY}<{resources.types[shared]}>({item}.get_group());")


def _fetch_by_extension(
    translation: Translation, graph: CallGraph, resources: Resources, function: Function, node: Node
) -> list[Text]:
    """For an operator, a constructor, a function that the host calls too, or one whose address is taken."""
    code, statements = translation.helpers.code, []
    for need in resources.ordered(node.needs):
        if need == "item":
            fix = "For other compilers, make it a plain function, or pass it the indices."
            translation.note(function.at, "extension", name=f"find the work-item inside `{function.name}`", fix=fix)
            if resources.dimensions.spans_rows(node):
                translation.note(function.at, "block-rows")
            if any(used.is_macro and "item" in used.needs for _, used in node.uses):
                statements.append(rule("this-item")(code("const auto item = this_item();")))
        elif isinstance(need, str):
            translation.note(function.at, "dynamic-shared", name=f"`{function.name}`")
            memory = code(f"<local_chunk[{_DYNAMIC_BYTES} / sizeof(local_chunk)]>(this_item().get_group())")
            statements.append(rule("dynamic-by-extension")(f"void *{resources.name(need)} = *{_GROUP_MEMORY}{memory};"))
        elif need.space == "shared":
            translation.note(function.at, "unsupported", name=f"Reaching `{need.name.text}` from `{function.name}`")
        else:
            statements.append(_fetch_symbol(translation, resources, need, function.at, f"`{function.name}`"))
    has_device_branch = any(
        translation.function_at(token) is function for token in translation.spelled("__CUDA_ARCH__")
    )
    if statements and "host" in function.spaces and has_device_branch:
        # These throw when the host calls them.
        guard = rule("device-only")
        return [guard("#ifdef __SYCL_DEVICE_ONLY__"), *statements, guard("#endif")]
    return statements


def _fetch_symbol(translation: Translation, resources: Resources, symbol: Declared, at: Token, user: str) -> Text:
    name = symbol.name.text
    if symbol not in resources.published:
        resources.published[symbol] = translation.helpers.fresh(f"{name}_global")
    fix = "For other compilers, pass it as an argument or a member."
    translation.note(at, "extension", name=f"reach `{name}` from {user}", fix=fix)
    return rule("fetched-symbol", name=name)(f"auto &{name} = *{resources.published[symbol]}.get();")


def _fetch_in_lambdas(translation: Translation, graph: CallGraph, resources: Resources) -> None:
    """Those that host code writes for the device, as for an algorithm, are given nothing by a kernel."""
    for body in lambdas.device_bodies(translation.parsed.tokens):
        if (node := graph.node_at(body.first)) and graph.on_device(body.first):
            continue
        inside = set(body)
        needs: set[Need] = {symbol for token, symbol in graph.symbol_uses.items() if token in inside}
        for token, used in node.uses if node else ():
            needs |= used.needs if token in inside and used.passable else set()
        symbols = (need for need in resources.ordered(needs) if isinstance(need, Declared) and need.space != "shared")
        fetches = [_fetch_symbol(translation, resources, symbol, body.first, "this lambda") for symbol in symbols]
        open_with(translation, body.first, fetches)
        replace_statements(translation, _shared_in_lambda(translation, graph, resources, inside))


def _shared_in_lambda(
    translation: Translation, graph: CallGraph, resources: Resources, inside: set[Token]
) -> dict[Declared, list[Text]]:
    replaced = {}
    for shared in (own for own in graph.declared if own.name in inside):
        if shared.dynamic:
            translation.note(shared.name, "unsupported", name="Dynamic shared memory in a lambda defined in host code")
        else:
            item = translation.helpers.code("this_item()")
            replaced[shared] = [_allocate_shared(translation, resources, shared, shared.name.text, item)]
    return replaced


def _capture_in_lambdas(translation: Translation, graph: CallGraph) -> None:
    """What was global is now local, so a lambda in device code must capture it."""
    for token in translation.parsed.tokens:
        begins_operand = token.previous.text in {"=", "(", ",", "return"}
        if token.text != "[" or not token.partner or not begins_operand or token.next.text == "[":
            continue
        node = graph.node_at(token)
        has_default = token.next.text in {"=", "&"} and token.next.next.text in {",", "]"}
        if node and node.needs and graph.on_device(token) and not has_default:
            # A default of `&` takes in what was captured by reference one by one.
            by_value = [
                argument for argument in arguments(token) if argument.first.text != "&" or "=" in argument.words
            ]
            parts: list[Part] = [part for span in by_value for part in (", ", span)]
            translation.by(rule("lambda-capture")).replace(Span(token, token.partner), "[&", *parts, "]")
