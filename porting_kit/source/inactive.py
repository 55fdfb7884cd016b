"""Finds, by their tokens alone, the device functions and variables in branches that the defines leave out."""

from collections.abc import Iterator
from typing import Any

from porting_kit.source import syntax
from porting_kit.source.tokens import END, Span, Token, arguments, closing_angle, skip, split_commas

_SPACES = {"__global__": "global", "__device__": "device", "__host__": "host"}
_MEMORY = {"__managed__": "managed", "__constant__": "constant", "__device__": "device"}
_ATTRIBUTES = frozenset({"__launch_bounds__", "__attribute__", "__align__", "alignas", "decltype", "__declspec"})


def declarations(tokens: list[Token], known: set[Token]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The fields of each "function" and "variable" whose name is not among `known`."""
    seen = set(known)
    for token in tokens:
        if token.text not in {*_SPACES, *_MEMORY} or token.directive or token.previous.text in {"]", ")"}:
            continue
        start, end = syntax.statement_start(token), token
        while end and (end.text not in {"(", "[", "=", ";", "{"} or _is_attribute(end)):
            end = skip(end)
        name, head = syntax.name_before(end), Span(start, end)
        if name in seen or name.kind != "name" or "operator" in head.words or known.intersection(head):
            continue
        seen.add(name)
        if end.text == "(" and end.partner and (spaces := {_SPACES[word] for word in head.words if word in _SPACES}):
            yield "function", _function(start, name, end, frozenset(spaces))
        elif space := next((space for word, space in _MEMORY.items() if word in head.words), None):
            const = bool({"const", "constexpr"} & set(head.words)) and "*" not in head.words
            if not {"__shared__", "template"} & set(head.words):
                yield "variable", {"at": name, "space": space, "dynamic": False, "const": const}


def _is_attribute(opening: Token) -> bool:
    """A macro may stand for one, as in `void BOUNDS(256) kernel(...)`."""
    after = skip(opening)
    is_macro = opening.text == "(" and opening.previous.text.isupper() and bool(syntax.call_opening(after))
    return opening.previous.text in _ATTRIBUTES or (is_macro and after.text not in {"noexcept", "throw"})


def _function(start: Token, name: Token, opening: Token, spaces: frozenset[str]) -> dict[str, Any]:
    body = skip(opening)
    while body and body.text not in {"{", ";", ":"}:
        body = skip(body)
    angle = closing_angle(start.next) if start.text == "template" else END
    owner = name.parent.previous.text if name.parent else ""
    in_class = bool(
        name.parent and {"struct", "class"} & {*Span(syntax.statement_start(name.parent), name.parent).words}
    )
    return {
        "name": name.text,
        "qualified": name.text,
        "at": name,
        "start": start,
        "body": body if body.text == "{" else END,
        "spaces": spaces,
        "member": in_class or name.previous.text == "::",
        "special": name.text == owner or name.previous.text == "~",
        "template": tuple(_name_in(parameter).text for parameter in (split_commas(start.next, angle) if angle else ())),
        "parameters": [_parameter(argument) for argument in arguments(opening) if argument.words != ["void"]],
    }


def _parameter(span: Span) -> tuple[Token, str]:
    name = _name_in(span)
    return name, " ".join(token.text for token in span if token is not name).partition(" =")[0]


def _name_in(declaration: Span) -> Token:
    last = next((token.previous for token in declaration if token.text in {"=", "["}), declaration.last)
    return last if last.kind == "name" and last is not declaration.first else END
