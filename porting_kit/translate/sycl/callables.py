"""Variables and parameters that only hold lambdas and named functions. With a lambda's type, their calls are direct."""

from dataclasses import dataclass

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import END, Span, Token, arguments, closing_angle, skip, split_commas
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation


@dataclass(frozen=True)
class Holder:
    """`values` are all that it is given, and `uses` its names in the body.

    A parameter is declared with each declaration of its function. It is no pointer if its type is a template's own.
    """

    name: Token
    declarations: dict[Span, Function | None]
    values: list[Span]
    uses: list[Token]
    is_pointer: bool


def named_function(translation: Translation, value: Span) -> Span | None:
    """`f`, if `value` is `f`, `&f` or `f<T>` for a device function of the user's."""
    name = Span(value.first.next, value.last) if value.first.text == "&" else value
    last = syntax.name_before(name.last.next)
    namesakes = translation.parsed.functions_named.get(last.text, ())
    meaning = translation.parsed.meanings.get(last)
    means_one = any(meaning.declaration is function.at for function in namesakes) if meaning else bool(namesakes)
    is_whole = syntax.qualified_start(last) is name.first
    return name if means_one and is_whole and not any(function.is_kernel for function in namesakes) else None


def is_function_type(canonical: str) -> bool:
    """Or that of a pointer or a reference to a function. A type with no name is spelled with its place in brackets."""
    return canonical.endswith(")") and "(**" not in canonical and " at " not in canonical


def find_holders(translation: Translation) -> list[Holder]:
    """Those that are only called or passed on, and only to and from each other."""
    holders = [*_parameters(translation), *_locals(translation)]
    lambdas = {use.start for use in translation.parsed.pointer_uses if use.form == "lambda"}
    while True:
        uses = {Span(use, use) for holder in holders for use in holder.uses}
        values = {value for holder in holders for value in holder.values}
        kept = [
            holder
            for holder in holders
            if all(is_called(use) or Span(use, use) in values for use in holder.uses)
            and all(
                value in uses or value.first.text == "[" or value.first in lambdas or named_function(translation, value)
                for value in holder.values
            )
        ]
        if len(kept) == len(holders):
            return holders
        holders = kept


def is_called(name: Token) -> bool:
    return name.next.text == "(" or _is_dereferenced(name)


def _is_dereferenced(name: Token) -> bool:
    return [token.text for token in (name.previous.previous, name.previous, name.next, name.next.next)] == [*"(*)("]


def retype(translation: Translation, holder: Holder) -> None:
    editor = translation.by(rule("callable", name=holder.name.text))
    for use in filter(_is_dereferenced, holder.uses):
        editor.replace(Span(use.previous.previous, use.next), use.text)
    title = holder.name.text.title().replace("_", "")
    type_name = translation.helpers.fresh(title + "Function" * (title in translation.words), reuse=True)
    for declaration, function in holder.declarations.items():
        editor.replace(declaration, f"{type_name if function else 'auto'} {holder.name.text}")
        if function and function.template:
            editor.insert_before(_end_of_template_head(function), f", class {type_name}")
        elif function:
            _add_template_head(translation, function, type_name)


def _add_template_head(translation: Translation, function: Function, type_name: str) -> None:
    """It goes after that of the function's class. A function may need it for several parameters."""
    first = syntax.statement_start(function.at)
    while first.next.text == ":" or first.text in {":", "template"}:
        first = closing_angle(first.next).next if first.text == "template" else first.next
    texts, why = translation.edits.before[first], rule("callable-type")
    if texts and texts[0].rule == why:
        texts[0] = why(texts[0].text.replace("> ", f", class {type_name}> "))
    else:
        texts.insert(0, why(f"template <class {type_name}> "))


def _end_of_template_head(function: Function) -> Token:
    heads = (token for token in Span(syntax.statement_start(function.at), function.at) if token.text == "template")
    return closing_angle(list(heads)[-1].next)


def _parameters(translation: Translation) -> list[Holder]:
    holders = []
    for name, functions in translation.parsed.functions_named.items():
        definitions = [function for function in functions if function.body.partner]
        if not definitions or not _are_one(definitions) or not all(map(_can_be_template, functions)):
            continue
        defined = definitions[0]
        if any(len(arguments(syntax.call_opening(function.at))) != len(defined.parameters) for function in functions):
            continue
        in_unit = any(unit.name == defined.at.file for unit in translation.parsed.units)
        if in_unit and any(use.file != defined.at.file for use in translation.spelled(name)):
            continue  # another source file could not make instances of it
        declared = {function.at for function in functions}
        for index, parameter in enumerate(defined.parameters):
            is_pointer = is_function_type(parameter.type)
            if not parameter.name or not (
                is_pointer or parameter.type.removeprefix("const ").startswith("type-parameter")
            ):
                continue
            calls = [arguments(syntax.call_opening(use)) for use in translation.spelled(name) if use not in declared]
            written = {arguments(syntax.call_opening(function.at))[index]: function for function in functions}
            if any(len(given) <= index for given in calls) or any("=" in span.words for span in written):
                continue
            if is_pointer and not _is_deduced_without(defined, index):
                continue
            values = [given[index] for given in calls]
            names = ((own, own.parameters[index].name) for own in definitions)
            uses = [use for own, name in names if name for use in _uses(translation, own, name)]
            holders.append(Holder(parameter.name, dict(written.items()), values, uses, is_pointer))
    return holders


def _are_one(definitions: list[Function]) -> bool:
    """A class template's specializations each define its function. They may leave a parameter without its name."""
    first, *others = definitions
    return all(
        own.member
        and len(own.parameters) == len(first.parameters)
        and all(
            is_function_type(one.type) == is_function_type(other.type)
            and (not is_function_type(one.type) or other.name.text in {"", one.name.text})
            for one, other in zip(first.parameters, own.parameters, strict=True)
        )
        for own in others
    )


def _can_be_template(function: Function) -> bool:
    head = Span(syntax.statement_start(function.at), function.at).words
    is_plain = not function.special and not function.at.directive and function.at.text == function.name
    return "device" in function.spaces and is_plain and {"virtual", '"C"', "friend"}.isdisjoint(head)


def _is_deduced_without(function: Function, index: int) -> bool:
    """Whether the template's own parameters can do without the pointer's type."""
    given = arguments(syntax.call_opening(function.at))
    others = {word for span in given[:index] + given[index + 1 :] for word in span.words}
    return others.issuperset(set(function.template).intersection(given[index].words))


def _locals(translation: Translation) -> list[Holder]:
    holders = []
    for name, meaning in translation.parsed.meanings.items():
        # In a template its type may be several, and then only the declarator tells.
        if meaning.declaration is not name or not ("(*" in meaning.type if meaning.type else _is_dereferenced(name)):
            continue
        function, outer = translation.function_at(name), name.parent if name.previous.text == "*" else None
        anchor = outer if outer and outer.text == "(" else name
        if name.directive or not function or not function.on_device or not anchor.parent or anchor.parent.text != "{":
            continue
        statement = syntax.statement_around(anchor)
        equals = skip(skip(anchor)) if anchor is not name else name.next
        is_alone = len(split_commas(statement.first.previous, statement.last)) == 1
        if equals.text == "=" and is_alone and statement.first.text not in {"using", "static"}:
            declaration, value = Span(statement.first, equals.previous), Span(equals.next, statement.last.previous)
            holders.append(Holder(name, {declaration: None}, [value], _uses(translation, function, name), True))
    return holders


def _uses(translation: Translation, function: Function, name: Token) -> list[Token]:
    meanings = translation.parsed.meanings
    return [
        use
        for use in translation.spelled_for(function, name.text)
        if use is not name
        and (meanings[use].declaration if use in meanings else END if use.directive else name) is name
    ]
