"""Pointers to kernels, and device functions that another source file calls."""

from porting_kit.source import syntax
from porting_kit.source.tokens import END, Span, Token, skip
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl.call_graph import CallGraph
from porting_kit.translate.sycl.graphs import node_kernels
from porting_kit.translate.sycl.implicit_parameters import prepend
from porting_kit.translate.translation import Translation


def retype_kernel_pointers(translation: Translation, declarations: set[Token]) -> None:
    """A pointer that is launched, or is given a kernel, gets the `launch` parameter in its type."""
    meanings = translation.parsed.meanings
    launched = {
        _variable_before(launch.opening) for launch in map(syntax.launch_at, translation.parsed.tokens) if launch
    }
    of_nodes = {token for span in node_kernels(translation) for token in span}
    taken = [
        token
        for name in {token.text for token in declarations}
        for token in translation.spelled(name)
        if (meaning := meanings.get(token)) and meaning.declaration in declarations
        if token not in declarations and token not in launched and not _goes_to_api_or_macro(translation, token)
    ]
    holders = [*launched, *map(_receiver, taken)]
    lists = {_parameter_list(translation, holder) for holder in holders if holder not in declarations} - {END}
    for opening in lists:
        prepend(translation, opening, [rule("kernel-pointer")(translation.helpers.code("launch"))])
    for token in set(taken) - of_nodes if not lists else ():
        receiver = meanings.get(_receiver(token))
        if receiver is None or "auto" not in syntax.statement_around(receiver.declaration).words:
            translation.note(token, "kernel-pointer")


def _goes_to_api_or_macro(translation: Translation, token: Token) -> bool:
    holder = token.parent.previous.text if token.parent else ""
    return holder.startswith("cuda") or holder in translation.macros_by_name


def _variable_before(opening: Token) -> Token:
    """`f` in `f<<<`, `f[i]<<<` and `(*f)<<<`."""
    token = syntax.name_before(opening)
    while token.text in {"]", ")"} and token.partner:
        token = token.partner.previous if token.text == "]" else token.previous
    return token


def _receiver(kernel: Token) -> Token:
    statement = Span(syntax.statement_start(kernel), kernel)
    equals = next((token for token in statement if token.text == "=" and token.parent is statement.first.parent), END)
    last = equals.previous
    if last.text == ")" and last.partner and last.partner.previous.text == ")":
        return _variable_before(last.partner)
    return _variable_before(equals) if equals else END


def _parameter_list(translation: Translation, name: Token) -> Token:
    """The `(` in the type of `name`, which may be written in an alias."""
    meaning = translation.parsed.meanings.get(name)
    # In a template the type is not one, and so is not known.
    if meaning is None or "(*" not in (meaning.type or "(*") or not meaning.declaration:
        return END
    declared = meaning.declaration
    if declared.parent and declared.parent.next.text == "*" and skip(declared.parent).text == "(":
        return skip(declared.parent)
    if declared.previous.text == "using":
        star = next((token for token in syntax.statement_around(declared) if token.text == "*"), END)
        return skip(star.parent) if star.parent and star.previous is star.parent else END
    for token in Span(syntax.statement_start(declared), declared.previous):
        alias = translation.parsed.meanings.get(token)
        is_alias = (
            alias and alias.declaration and {"typedef", "using"} & {*syntax.statement_around(alias.declaration).words}
        )
        if is_alias and alias and alias.declaration is not token and (found := _parameter_list(translation, token)):
            return found
    return END


def export_device_functions(translation: Translation, graph: CallGraph) -> None:
    """SYCL compiles a function for another file's kernels only if told to."""
    sources, units = translation.parsed.sources, translation.parsed.units
    if len(units) < 2:
        return
    closures = [{file.name for file in sources.closure(unit)} for unit in units]
    by_name: dict[str, list[set[str]]] = {}
    functions = [function for function in graph.of_function if "device" in function.spaces and not function.template]
    static = {
        function.name
        for function in functions
        if not function.member and "static" in Span(function.start, function.at).words
    }
    functions = [function for function in functions if function.name not in static]  # which no other file can call
    for function in (function for function in functions if function.body):
        by_name.setdefault(function.name, []).extend(closure for closure in closures if function.at.file in closure)
    exported = {
        function.name
        for function in functions
        if function.name in by_name
        and any(function.at.file in closure and closure not in by_name[function.name] for closure in closures)
    }
    for function in functions:
        if function.name in exported and function.start:
            linkage = function.start.text == "extern" and function.start.next.kind == "literal"
            translation.by(rule("external-function")).insert_before(
                function.start.next.next if linkage else function.start, "SYCL_EXTERNAL "
            )
