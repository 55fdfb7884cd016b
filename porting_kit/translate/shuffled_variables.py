"""Gives a first value to a variable that only some lanes set before all shuffle it.

nvcc allows that. In C++ it is undefined to pass an unset value, and clang then takes every lane to have set it.
"""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_OF_GROUPS = ("shfl", "shfl_up", "shfl_down", "shfl_xor")
_OF_WARPS = tuple(f"__{name}{suffix}" for name in _OF_GROUPS for suffix in ("", "_sync"))


def initialize(translation: Translation) -> None:
    # HIP declares its plain shuffles as taking unset values.
    names = _OF_GROUPS + _OF_WARPS * (translation.dialect == "sycl")
    openings = (syntax.call_opening(token) for name in names for token in translation.spelled(name))
    operands = (token for opening in openings if opening.partner for token in Span(opening, opening.partner))
    meanings = filter(None, map(translation.parsed.meanings.get, operands))
    for name in dict.fromkeys(meaning.declaration for meaning in meanings if meaning.origin == "user"):
        if _is_unset_local(translation, name):
            translation.by(rule("shuffled-variable", name=name.text)).insert_after(name, " = {}")


def _is_unset_local(translation: Translation, name: Token) -> bool:
    function, block = translation.function_at(name), name.parent
    if not (function and function.body.partner and block and block.text == "{" and name.next.text in {",", ";"}):
        return False
    if {"__shared__", "static", "extern"}.intersection(syntax.statement_around(name).words):
        return False
    # No jump may pass an initializer.
    is_switch = block.previous.partner is not None and block.previous.partner.previous.text == "switch"
    is_member = "struct" in {block.previous.text, block.previous.previous.text} or block.previous.text == "union"
    return not is_switch and not is_member and "goto" not in Span(function.body, function.body.partner).words
