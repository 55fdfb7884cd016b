"""Finds the host code that binds kernels to PyTorch. It is translated, but cannot be compiled without PyTorch."""

import re

from porting_kit.source.tokens import Span, Token, skip

_HEADER = re.compile(r'[<"](torch|ATen|c10|pybind11)/')
_NAMESPACES = frozenset({"torch", "at", "c10", "py", "pybind11"})
_MACRO = re.compile(r"PYBIND11_MODULE|TORCH_LIBRARY\w*")


def binding_code(tokens: list[Token]) -> list[Span]:
    """Its #includes, and the host declarations at file scope that use PyTorch or call one that does."""
    headers = [
        Span(token.directive or token, token)
        for token in tokens
        if token.kind == "header" and _HEADER.match(token.text)
    ]
    if not headers and not any(token.text == "torch" and token.next.text == "::" for token in tokens):
        return []
    bound: set[str] = set()
    found = []
    for span in _declarations(next((token for token in tokens if not token.directive), None)):
        uses = (
            (token.text in _NAMESPACES and token.next.text == "::")
            or (token.text in bound and token.previous.text not in {"::", "."})
            or _MACRO.fullmatch(token.text)
            for token in span
        )
        if any(uses) and not {"__global__", "__device__"}.intersection(span.words):
            found.append(span)
            bound |= {token.previous.text for token in span if token.text == "(" and token.parent is span.first.parent}
    return [*headers, *found]


def _declarations(token: Token | None) -> list[Span]:
    found = []
    while token and token.text != "}":
        last = token
        while skip(last) and last.text not in {";", "{"}:
            last = skip(last)
        if last.text == "{" and token.text in {"namespace", "extern"} and last.previous.text != ")":
            found += _declarations(last.next)
        else:
            found.append(Span(token, last.partner or last))
        token = skip(last)
    return found
