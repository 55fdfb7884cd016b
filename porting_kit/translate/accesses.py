"""Whether a use of a variable can change it."""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.translation import Translation


def is_only_read(translation: Translation, use: Span) -> bool:
    before, after = use.first.previous, use.last.next
    if {before.text, after.text} & {"++", "--"} or after.text in syntax.ASSIGNMENTS or before.text in {"&", ">>"}:
        return False
    if before.text in {"(", ",", "{"} and after.text in {")", ",", "}"} and (opening := use.first.parent):
        if opening.text == "{" and opening.previous.text in {")", ";", "{", "}"}:
            return True  # one of several that a statement declares
        callee = translation.parsed.meanings.get(syntax.name_before(opening))
        is_cast = syntax.name_before(opening).text == "static_cast" and opening.previous.previous.text != "&"
        return is_cast or (callee is not None and "&" not in (callee.type or "&"))
    return before.text != "=" or before.previous.previous.text != "&"


def keeps_its_value(translation: Translation, name: Token) -> bool:
    """Whether the local variable that is declared at `name` does."""
    meaning, function = translation.parsed.meanings.get(name), translation.function_at(name)
    if meaning is None or function is None or name.directive:
        return False
    uses = (Span(use, use) for use in translation.spelled_for(function, name.text) if use is not name)
    return (meaning.type or "").startswith("const ") or all(is_only_read(translation, use) for use in uses)
