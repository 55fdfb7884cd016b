"""Calls through pointers to functions, which SYCL forbids in kernels.

Where the text shows which function is meant, it travels as a lambda (see callables.py). Any other pointer holds a
number, and its call picks among the device functions of that type whose address the program takes.
"""

import re
from collections import defaultdict

from porting_kit.source import syntax
from porting_kit.source.parse import Function, PointerUse
from porting_kit.source.tokens import END, Span, Token, arguments, closing_angle, skip, skip_back
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl import callables
from porting_kit.translate.sycl.call_graph import CallGraph
from porting_kit.translate.translation import Translation

_FUNCTION_TYPE = re.compile(r"[^()]*\((?![*&]).*\)")


def rewrite(translation: Translation, graph: CallGraph) -> None:
    holders = callables.find_holders(translation)
    for holder in (holder for holder in holders if holder.is_pointer):
        callables.retype(translation, holder)
    given = {token for holder in holders for value in holder.values for token in value if _is_outermost(token, value)}
    direct = {use for holder in holders for use in holder.uses}
    calls: dict[Token, list[PointerUse]] = defaultdict(list)
    targets = _Targets(translation, graph)
    for use in translation.parsed.pointer_uses:
        if not _is_for_device(translation, graph, use.site):
            continue
        if use.form == "lambda" and use.start not in given:
            targets.unknown[_plain(use.signature)] = use.site
        elif use.form == "call" and direct.isdisjoint(
            [use.start, use.start.next.next if use.start.text == "(" else END]
        ):
            calls[use.start or use.site].append(use)
    taken = [name for name in translation.names if _takes_address(translation, graph, name)]
    for name in taken:
        if name in given or _goes_to_template(translation, name):
            _as_lambda(translation, name)
        elif calls:
            targets.add(name)
    for first, uses in calls.items():
        targets.dispatch(first, uses)


def _is_outermost(token: Token, value: Span) -> bool:
    return token.parent is value.first.parent


def _is_for_device(translation: Translation, graph: CallGraph, token: Token) -> bool:
    """In device code, or in the first value of a device variable."""
    if graph.runs_on_device(token):
        return True
    outermost = token
    while outermost.parent and outermost.parent.previous.text in {"=", "{", ",", "]"}:
        outermost = outermost.parent
    is_global = translation.function_at(token) is None
    return is_global and not {"__device__", "__constant__", "__managed__"}.isdisjoint(
        Span(syntax.statement_start(outermost), outermost).words
    )


def _takes_address(translation: Translation, graph: CallGraph, name: Token) -> bool:
    meaning, namesakes = translation.parsed.meanings.get(name), translation.parsed.functions_named.get(name.text, ())
    if meaning and meaning.origin != "user":
        is_function = bool(_FUNCTION_TYPE.fullmatch(_plain(meaning.type or "")))
    elif meaning:
        is_function = any(meaning.declaration is function.at and not function.is_kernel for function in namesakes)
    else:
        is_function = (
            bool(namesakes) and name.next.text == "<" and not any(function.is_kernel for function in namesakes)
        )
    if not is_function or name.kind != "name" or any(name is function.at for function in namesakes):
        return False
    value = _whole_name(name)
    return (
        value.last.next.text in {",", ")", ";", "}", ":", "==", "!="}
        and name.previous.text not in syntax.MEMBER_ACCESS
        and not _is_template_argument(value.first)
        and _is_for_device(translation, graph, name)
    )


def _whole_name(name: Token) -> Span:
    """With its scope, its template arguments and any `&`."""
    first = syntax.qualified_start(name)
    last = closing_angle(name.next) if name.next.text == "<" else name
    return Span(first.previous if first.previous.text == "&" else first, last or name)


def _is_template_argument(first: Token) -> bool:
    token = first.previous
    while token and token is not first.parent and token.text != ";":
        if token.text == "<" and closing_angle(token).start > first.start:
            return True
        token = skip_back(token)
    return first.previous.previous.text in {"decltype", "sizeof"}


def _goes_to_template(translation: Translation, name: Token) -> bool:
    """As a whole argument that no parameter of a pointer's type receives: an algorithm takes a lambda as well."""
    value, opening = _whole_name(name), name.parent
    if not opening or opening.text != "(" or value not in (given := arguments(opening)):
        return False
    callee = syntax.name_before(opening)
    if callee.kind != "name" or callee.text in syntax.CONTROL | {"return"} or callee.text.endswith("_cast"):
        return False
    receivers = translation.parsed.functions_named.get(callee.text, ())
    parameters = (parameter for known in receivers for parameter in known.parameters[given.index(value) :][:1])
    is_named = callables.named_function(translation, value) is not None
    return is_named and not any(callables.is_function_type(parameter.type) for parameter in parameters)


def _as_lambda(translation: Translation, name: Token) -> None:
    code, value = translation.helpers.code, _whole_name(name)
    editor = translation.by(rule("function-as-argument", name=name.text))
    if value.first.text == "&":
        editor.replace(value.first, "")
    editor.wrap(value, code("[](auto &&...arguments) -> decltype(auto) { return "), code("(arguments...); }"))


def _signature(translation: Translation, name: Token) -> str:
    """In a list of values the compiler leaves a template's name open, and the array's type tells. Else it is empty."""
    if meaning := translation.parsed.meanings.get(name):
        return _plain(meaning.type or "")
    is_listed = name.parent and name.parent.text == "{" and name.parent.previous.text == "="
    array = syntax.postfix_start(name.parent.previous.previous) if name.parent and is_listed else END
    meaning = translation.parsed.meanings.get(array)
    signature, count = re.subn(r"\(\*[^()]*\)", "", meaning.type or "", count=1) if meaning else ("", 0)
    return _plain(signature) if count else ""


def _plain(signature: str) -> str:
    return re.sub(r" (noexcept|throw\(\))(\(true\))?$", "", signature)


class _Targets:
    """By signature, the functions whose address is taken, and a place where it is that of one that cannot be named."""

    def __init__(self, translation: Translation, graph: CallGraph) -> None:
        self._translation, self._graph = translation, graph
        self._known: dict[str, dict[str, list[Function]]] = defaultdict(dict)
        self.unknown: dict[str, Token] = {}

    def add(self, name: Token) -> None:
        translation, value = self._translation, _whole_name(name)
        signature, around = _signature(translation, name), translation.function_at(name)
        meaning, namesakes = (
            translation.parsed.meanings.get(name),
            translation.parsed.functions_named.get(name.text, []),
        )
        scopes = {known.qualified for known in namesakes if not meaning or meaning.declaration is known.at}
        functions = [known for known in namesakes if known.qualified in scopes]
        overloads = {(known.qualified, *(parameter.type for parameter in known.parameters)) for known in functions}
        given = Span(name.next, value.last) if value.last is not name else None
        is_dependent = given and around and not set(around.template).isdisjoint(given.words)
        # Its name alone must tell which function it is, wherever it is called.
        if len(overloads) != 1 or is_dependent or not signature or (functions[0].template and not given):
            self.unknown[signature] = name
            return
        text = functions[0].qualified + (translation.text_of(given) if given else "")
        self._known[signature].setdefault(text, functions)
        translation.helpers.features.add("numbered-functions")
        number = list(self._known[signature]).index(text) + 1
        translation.by(rule("numbered-function", name=name.text)).wrap(
            value, translation.helpers.code("numbered<"), f">({number})"
        )
        if "constexpr" in syntax.statement_around(name.parent or name).words:
            self.unknown[signature] = name

    def dispatch(self, first: Token, uses: list[PointerUse]) -> None:
        translation, signatures = self._translation, dict.fromkeys(_plain(use.signature) for use in uses)
        targets = {text: found for signature in signatures for text, found in self._known[signature].items()}
        unknown = next((self.unknown[signature] for signature in [*signatures, ""] if signature in self.unknown), END)
        if not targets and not unknown and all(use.in_instance for use in uses) and first.next.text == "(":
            return  # its type is a template's parameter, which is given a lambda for each function
        callee = _callee(first, uses[0].closing)
        if unknown:
            why = f"it may lead to a lambda, or to an overloaded or library function, from line {unknown.line}"
        elif not targets or callee is None:
            why = "the functions that it may lead to were not found"
        elif late := [text for text, found in targets.items() if not self._is_declared_ahead(found, uses)]:
            why = f"`{late[0]}` is not declared above it"
        elif looping := [text for text, found in targets.items() if self._leads_back(found, uses[0].site)]:
            why = f"`{looping[0]}` leads back to it, which is recursion"
        else:
            opening = f"{translation.helpers.code('one_of')}<{', '.join(targets)}>("
            translation.by(rule("direct-call")).wrap(callee, opening, ")")
            return
        translation.note(uses[0].site, "function-pointer", why=why)

    def _is_declared_ahead(self, declarations: list[Function], uses: list[PointerUse]) -> bool:
        sources = self._translation.parsed.sources
        site = min((use.site for use in uses), key=lambda token: token.start)
        file = next(file for file in sources.files if file.name == site.file)
        included = {header.name for header in sources.closure(file)} - {file.name}
        return any(
            function.at.file in included or (function.at.file == site.file and function.at.start < site.start)
            for function in declarations
        )

    def _leads_back(self, declarations: list[Function], site: Token) -> bool:
        reached = [self._graph.of_function[function] for function in declarations]
        for node in reached:
            reached += dict.fromkeys(used for _, used in node.uses if used not in reached)
        return self._graph.node_at(site) in reached


def _callee(first: Token, closing: Token) -> Span | None:
    """In a macro's body the compiler does not say where a call ends, and it is taken to be the first."""
    opening = closing.partner if closing.text == ")" and not first.directive else skip(first)
    while opening and first.directive and opening.text != "(":
        opening = skip(opening)
    is_sound = opening and opening.parent is first.parent and opening.start > first.start
    return Span(first, opening.previous) if opening and is_sound else None
