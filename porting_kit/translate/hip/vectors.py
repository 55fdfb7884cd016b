"""CUDA's vectors are plain structs. HIP's are classes, with constructors, a union, and operators of their own.

Where a program counts on that, by its own operators or the way that it takes one apart, it gets plain structs again.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from porting_kit import features
from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import Span, Token, arguments, skip_back
from porting_kit.translate.helpers import VECTOR_TYPES
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_ALIASES = {
    **dict.fromkeys(("cuComplex", "cuFloatComplex"), "float2"),
    "cuDoubleComplex": "double2",
    **{name: vector for library in features.LIBRARIES for name, vector in library.complex_types.items()},
}
_NAMED = {name: name for name in VECTOR_TYPES} | _ALIASES
# HIP has none of these for a vector, or only a template that gives way to a program's own for two vectors.
_NEVER_HIPS = frozenset({"<", ">", "<=", ">=", "&&", "||", "!", ","})
_TEMPLATES = frozenset({"+", "-", "==", "!="})
_TAKE_HIPS = re.compile(r"tex\dD\w*|texture|cudaCreateChannelDesc")
_COMPLEX_RESULT = re.compile(r"cu(Conj|Cadd|Csub|Cmul|Cdiv|Cfma)(?P<single>f?)")
_TAKES_POINTERS = re.compile("|".join(filter(None, (library.takes_complex for library in features.LIBRARIES))))
_BUILT_IN_VARIABLES = frozenset({"threadIdx", "blockIdx"})


class Vectors:
    def __init__(self, translation: Translation) -> None:
        self._translation, self._parsed = translation, translation.parsed
        self._uses = [name for name in translation.names if name.text in _NAMED and translation.is_builtin(name)]
        overloaded = (name for function in self._parsed.functions for name in _overloaded(function))
        self.plain = frozenset(
            {*overloaded, *map(self._kind, filter(_is_aggregate, self._uses)), *self._taken_apart(), *self._own_on_host}
        )

    def rewrite(self) -> None:
        """After the tables' rows, whose names it replaces."""
        for token in self._uses:
            if self._kind(token) in self.plain and not _is_for_texture(token):
                self._translation.by(rule("plain-vector", new=self._name(self._kind(token)))).replace(
                    token, self._name(self._kind(token))
                )
            elif token.previous.text == "struct":
                self._translation.by(rule("vector-alias")).remove(token.previous)
            else:
                self._fill_initializer(token)
        for token in self._in_plain_files():
            made, _, kind = token.text.rpartition("_")
            if kind in self._own_on_host and made in {"", "make"}:
                new = self._translation.helpers.code(f"{made}_{kind.capitalize()}".removeprefix("_"))
                self._translation.by(rule("plain-vector", new=self._name(kind))).replace(token, new)
        for token in filter(self._translation.is_builtin, self._translation.names) if self.plain else ():
            self._convert(token)

    def _in_plain_files(self) -> list[Token]:
        others = (file for file in self._parsed.sources.files if file not in self._parsed.files)
        return [token for file in others for token in file.tokens if token.text.removeprefix("make_") in VECTOR_TYPES]

    @cached_property
    def _own_on_host(self) -> frozenset[str]:
        """Those that a program defines for its plain C++. They link with CUDA's by name, which HIP's do not have."""
        if len(self._parsed.units) == self._parsed.sources.unit_count:
            return frozenset()
        defined = (own for own in self._parsed.sources.tokens if own.previous.text == "struct" and own.next.text == "{")
        return frozenset(token.text for token in defined if token.text in VECTOR_TYPES)

    def _convert(self, token: Token) -> None:
        opening = syntax.call_opening(token)
        if (made := _NAMED.get(token.text.removeprefix("make_"))) and token.text.startswith("make_"):
            if made in self.plain:
                self._translation.by(rule("plain-vector", new=self._name(made))).replace(
                    token, self._translation.helpers.code(f"make_{made.capitalize()}")
                )
        elif token.text in _BUILT_IN_VARIABLES and token.next.text != "." and "uint3" in self.plain:
            self._translation.by(rule("to-plain-vector", new=self._name("uint3"))).wrap(
                Span(token, token), f"{self._name('uint3')}::of(dim3(", "))"
            )
        elif not opening.partner or token.text in _NAMED:
            return
        elif _TAKES_POINTERS.fullmatch(token.text):
            for given in arguments(opening):
                if kind := next((pointee for pointee in map(self._pointee, given) if pointee in self.plain), None):
                    self._translation.by(rule("vector-pointer", name=kind)).wrap(given, f"({kind} *)(", ")")
        elif (kind := self._result(token)) in self.plain and token.text != "__ldg" and token.previous.text != "::":
            self._translation.by(rule("to-plain-vector", new=self._name(kind))).wrap(
                Span(token, opening.partner), f"{self._name(kind)}::of(", ")"
            )

    def _result(self, callee: Token) -> str:
        if call := self._parsed.calls.get(callee):
            return call.result
        found = _COMPLEX_RESULT.fullmatch(callee.text)  # in a template or a macro
        return ("float2" if found["single"] else "double2") if found else ""

    def _pointee(self, token: Token) -> str:
        meaning = self._parsed.meanings.get(token)
        return _bare((meaning and meaning.type) or "")

    def _name(self, kind: str) -> str:
        return self._translation.helpers.code(kind.capitalize())

    def _kind(self, use: Token) -> str:
        return _NAMED[use.text]

    def _taken_apart(self) -> Iterator[str]:
        """By a structured binding."""
        for token in self._translation.spelled("auto"):
            opening = token.next.next if token.next.text in {"&", "&&"} else token.next
            if opening.text == "[" and opening.partner:
                last = syntax.statement_around(opening).last
                last = skip_back(last.previous) if last.previous.text in {"]", ")"} else last.previous
                if (kind := self._pointee(last)) in VECTOR_TYPES:
                    yield kind

    def _fill_initializer(self, token: Token) -> None:
        """CUDA sets the members that `float4 v = {1}` leaves out to zero. HIP refuses it, or copies the 1 to all."""
        opening, length = _initializer(token), int(self._kind(token)[-1])
        given, meaning = arguments(opening), self._parsed.meanings.get(opening.next)
        copies = len(given) == 1 and self._kind(token) in ((meaning and meaning.type) or "")
        if 0 < len(given) < length and not copies and token.next.next.text != "[":
            self._translation.by(rule("vector-zeros")).insert_after(given[-1].last, ", 0" * (length - len(given)))


def _overloaded(function: Function) -> list[str]:
    """The vectors for which HIP's operator would clash with this one, or fit a call better."""
    sign = function.name.removeprefix("operator").strip()
    kinds = [_NAMED.get(_bare(parameter.type), "") for parameter in function.parameters]
    if function.member or sign == function.name or sign in _NEVER_HIPS or not function.compiled:
        return []
    if "stream" in function.parameters[0].type or (sign in _TEMPLATES and kinds[1:] == kinds[:1]):
        return []
    return list(filter(None, kinds))


def _bare(kind: str) -> str:
    return re.sub(r"\b(const|volatile|struct)\b|[&*\s]|[\[(].*", "", kind)


def _initializer(use: Token) -> Token:
    """The `{` of `float2 v = {`, `float2 v[2] = {` or `float2{`. Any other token has no partner here."""
    opening = use.next.next if use.next.kind == "name" else use.next
    while opening.text == "[" and opening.partner:
        opening = opening.partner.next
    opening = opening.next if opening.text == "=" else opening
    is_body = opening.partner and any(token.text == ";" for token in Span(opening, opening.partner))
    return opening if opening.text == "{" and not is_body else use  # a body follows a trailing return type


def _is_aggregate(use: Token) -> bool:
    """Whether its members are named in an initializer, or those of an array are given without their braces."""
    first = opening.next if (opening := _initializer(use)).partner else use
    is_flat = use.next.next.text == "[" and (first.kind == "number" or first.text == "-")
    return first.text == "." or is_flat or (use.text.endswith("1") and first is not use)


def _is_for_texture(use: Token) -> bool:
    return use.previous.text == "<" and bool(_TAKE_HIPS.fullmatch(use.previous.previous.text))
