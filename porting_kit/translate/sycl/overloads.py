"""Tells functions of one name apart, where the compiler has resolved every use of that name."""

from collections import defaultdict

from porting_kit.source.parse import Function
from porting_kit.source.tokens import Token
from porting_kit.translate.translation import Translation


def told_apart(translation: Translation, namesakes: list[Function]) -> list[list[list[Function]]]:
    """For each scope its overloads, and for each of those its declarations."""
    meanings = translation.parsed.meanings
    if not namesakes[1:] or not all(is_resolved(translation, use) for use in translation.spelled(namesakes[0].name)):
        return [[namesakes]]
    if not all(function.at in meanings and function.at.text == function.name for function in namesakes):
        return [[namesakes]]
    # A specialization must have its template's parameters, and an override those of its base.
    templates = {function.qualified for function in namesakes if function.template}
    has_members = "virtual" in translation.words and any(function.member for function in namesakes)
    scopes: dict[str, dict[str | None, list[Function]]] = defaultdict(lambda: defaultdict(list))
    for function in namesakes:
        is_alike = has_members or function.member or function.qualified in templates
        scope = "" if has_members else function.qualified
        scopes[scope][None if is_alike else meanings[function.at].type].append(function)
    return [list(overloads.values()) for overloads in scopes.values()]


def is_resolved(translation: Translation, use: Token) -> bool:
    """Another instance of a template, or another use of a macro, may mean another function."""
    function, meaning = translation.function_at(use), translation.parsed.meanings.get(use)
    if meaning is None or use.directive:
        return False
    return function is None or use is function.at or not (function.template or function.member)
