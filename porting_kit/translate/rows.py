"""Applies a table row to a name: renames it, or rewrites its call from a template."""

import re
from collections.abc import Callable, Mapping

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.edits import Part
from porting_kit.translate.rules import of_name, rule
from porting_kit.translate.tables import Row
from porting_kit.translate.translation import Translation

# Fills a placeholder that only one target has: (name, arguments, what follows the placeholder's letters).
Filler = Callable[[Token, list[Span], str], list[Part]]

_PLACEHOLDER = re.compile(r"\$(?:\((?P<grouped>\d)\)|(?P<kind>[a-z*]*)(?P<detail>\d+(?:\.\.)?|:\w+)?)")
_SUCCESS = {"hip": "hipSuccess", "sycl": "sycl_success"}
_FOR_FLOAT_TOO = frozenset({"exp10", "rcbrt", "sinpi", "cospi", "erfinv", "erfcinv", "normcdf", "normcdfinv"})


def chosen_overload(translation: Translation, name: Token) -> str:
    """The C name of what a call means, where only CUDA has an overload for float."""
    call = translation.parsed.calls.get(name) if name.text in _FOR_FLOAT_TOO else None
    return f"{name.text}f" if call and call.result == "float" else name.text


def apply_row(translation: Translation, token: Token, row: Row, fillers: Mapping[str, Filler]) -> None:
    code, opening = translation.helpers.code, syntax.call_opening(token)
    new = row.name or _callee(row, len(arguments(opening)))
    why = of_name(row.cuda, code(new), called=token.next.text == "(")
    editor = translation.by(why)
    first = token.previous if token.previous.text == "::" and row.forms else token
    call = Span(first, opening.partner) if opening.partner else None
    if row.note:
        translation.note(token, row.note)

    if row.name is not None:
        editor.replace(token, code(row.name))
        # `enum cudaError` and `struct cudaDeviceProp` may now name an alias or a plain type.
        if token.previous.text == "enum" and row.name == "int":
            editor.remove(token.previous)
    elif -1 in row.forms:
        editor.replace(token, code(row.forms[-1])) if row.forms[-1] else editor.remove(token)
    elif call is None or (parts := _fill(translation, token, row, arguments(opening), fillers)) is None:
        translation.note(token, "unsupported", name=f"This use of {token.text}")
        return
    elif parts:
        _free_names_of(translation, token, parts)
        editor.replace(call, *parts)
    elif token.text != "__launch_bounds__":
        translation.drop_call(call, _SUCCESS[translation.dialect] if row.returns_status else "0", why)
        return
    else:
        editor.remove(call)
    if call and row.returns_status and translation.dialect == "sycl" and not syntax.is_statement(call):
        guard = rule("status") if row.guard == "SYCL_TRY" else rule("library-status", name=row.guard)
        translation.by(guard).wrap(call, code(f"{row.guard}("), ")")
        translation.helpers.features |= {"checks-status"} if row.guard == "SYCL_TRY" else set()


def _free_names_of(translation: Translation, token: Token, parts: list[Part]) -> None:
    """Within a macro, the preprocessor would take the `x` of a lambda or of `.x` for that macro's parameter."""
    if not (macro := translation.macros.get(token.directive) if token.directive else None):
        return
    words = {word for part in parts if isinstance(part, str) for word in re.findall(r"\b[a-z]\w*", part)}
    for own in Span(macro.name.next, macro.body[-1]):
        if own.text in words & macro.parameters:
            new = translation.helpers.fresh(own.text, reuse=True)
            translation.by(rule("macro-parameter", name=own.text)).replace(own, new)


def _callee(row: Row, count: int) -> str:
    """What the form for that many arguments begins with."""
    fitting = [least for least in row.forms if least <= count]
    return row.forms[max(fitting)].partition("(")[0] if fitting else ""


def _fill(
    translation: Translation, token: Token, row: Row, given: list[Span], fillers: Mapping[str, Filler]
) -> list[Part] | None:
    """None if the arguments are not all in sight, as when a macro passes __VA_ARGS__."""
    fitting = [least for least in row.forms if least <= len(given)]
    if not fitting:
        return None
    template, parts, position = row.forms[max(fitting)], list[Part](), 0
    for found in _PLACEHOLDER.finditer(template):
        parts.append(translation.helpers.code(template[position : found.start()]))
        position, kind, detail = found.end(), found["kind"] or "", found["grouped"] or found["detail"] or ""
        if kind in fillers:
            parts += fillers[kind](token, given, detail.lstrip(":"))
        elif detail.endswith(".."):
            rest = given[int(detail[:-2]) :]
            parts += [", ", Span(rest[0].first, rest[-1].last)] if rest else []
        elif int(detail) >= len(given):
            return None
        elif template.startswith("->", position) and _is_wrapper(translation, given[int(detail)]):
            parts += ["(+", *grouped(translation, given[int(detail)]), ")"]
        else:
            alone = template[: found.start()].endswith(("(", ", ")) and template[position:].startswith((",", ")"))
            parts += _argument(translation, token, given, int(detail), "()" if found["grouped"] else kind, alone)
    parts.append(translation.helpers.code(template[position:]))
    return _join_neighbours([part for part in parts if part != ""])


def _is_wrapper(translation: Translation, handle: Span) -> bool:
    """Whether a handle is given as an object that converts to it. That has no `->`, but a `+` converts it."""
    last = handle.last.partner.previous if handle.last.text == "]" and handle.last.partner else handle.last
    meaning = translation.parsed.meanings.get(last)
    if not meaning or meaning.origin != "user" or handle.first.text == "&" or last.directive:
        return False
    return not re.search(r"\*|\bint\b", meaning.type or "")


def _argument(
    translation: Translation, token: Token, given: list[Span], index: int, kind: str, alone: bool
) -> list[Part]:
    span = given[index]
    if kind == "()":
        return grouped(translation, span)
    if kind == "*":
        return pointee(translation, span)
    if kind == "k":
        kernel = syntax.without_casts(span)
        return [syntax.addressed(kernel) or kernel]
    if kind == "m":
        return [translation.helpers.code("for_mkl("), span, ")"]
    if kind == "v":
        return [span] if span.words[:2] == ["(", "void"] else ["(void **)", *grouped(translation, span)]
    if kind in {"f", "d"}:
        return converted(translation, token, span, index, "float" if kind == "f" else "double", alone)
    return [span]


def grouped(translation: Translation, span: Span) -> list[Part]:
    return [span] if is_safe_operand(translation, span) else ["(", span, ")"]


def is_safe_operand(translation: Translation, span: Span) -> bool:
    """A macro or its parameter may stand for `a + b`."""
    macro = translation.macros.get(span.first.directive) if span.first.directive else None
    if not syntax.is_primary(span) or (macro and span.first.text in macro.parameters):
        return False
    bodies = [macro.body for macro in translation.macros_by_name.get(span.first.text, ())]
    return all(body and syntax.is_primary(Span(body[0], body[-1])) for body in bodies)


def pointee(translation: Translation, span: Span) -> list[Part]:
    if target := syntax.addressed(span):
        return [target]
    return ["*", *grouped(translation, span)]


def converted(translation: Translation, callee: Token, span: Span, index: int, to: str, alone: bool) -> list[Part]:
    """An argument as `to`, since SYCL picks a function by types that C would convert. `alone`: it is no operand."""
    call = translation.parsed.calls.get(callee)
    if call and index < len(call.arguments) and call.arguments[index].removeprefix("const ") == to:
        return [span] if alone else grouped(translation, span)
    if to in {"float", "double"} and span.first is span.last and re.fullmatch(r"0|[1-9]\d*", span.first.text):
        return [f"{span.first.text}.0{'f' if to == 'float' else ''}"]
    to = to.removesuffix(" int")
    return [f"{to}(" if " " not in to else f"({to})(", span, ")"]


def _join_neighbours(parts: list[Part]) -> list[Part]:
    """Arguments that stay side by side keep the line breaks and comments between them."""
    joined: list[Part] = []
    for part in parts:
        left = joined[-2] if len(joined) > 1 and joined[-1] == ", " else None
        if isinstance(part, Span) and isinstance(left, Span) and left.last.next.next is part.first:
            joined[-2:] = [Span(left.first, part.last)]
        else:
            joined.append(part)
    return joined


def adds_narrow_floats(translation: Translation, token: Token) -> bool:
    call = translation.parsed.calls.get(token) if token.text == "atomicAdd" else None
    return call is not None and call.result.startswith(("__half", "__nv_bfloat")) and translation.is_builtin(token)
