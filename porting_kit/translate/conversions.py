"""Real numbers that device code converts to integers. NVIDIA's GPUs clamp one that does not fit.

SYCL need not, and AMD's GPUs do so only up to 32 bits. In a template or a macro the types may be others at the
next use, so there the port names them as the code does.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

from porting_kit.source import syntax
from porting_kit.source.parse import Conversion
from porting_kit.source.tokens import END, Span, Token, arguments, closing_angle, skip
from porting_kit.translate import ranges
from porting_kit.translate.edits import Part
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_AHEAD_OF_VALUE = frozenset({"=", "return", "(", ",", "{"})
_PREFIXES = frozenset({"+", "-", "*", "&", "!", "~", "++", "--", "::"})
_SPECIFIERS = frozenset({"const", "constexpr", "volatile", "static", "inline", "register", "friend", "extern"})
_WORDS_OF_INTEGERS = frozenset({"unsigned", "signed", "char", "short", "int", "long"})
_LARGEST_SHORT = 0xFFFF


def rewrite(translation: Translation, applies: Callable[[Conversion], bool], in_step: set[Token]) -> None:
    """`in_step` begin the stores that are rewritten whole, to wait for their sub-group."""
    by_place: dict[tuple[Token, str], list[Conversion]] = defaultdict(list)
    for conversion in translation.parsed.conversions:
        if applies(conversion) and _may_overflow(translation, conversion):
            by_place[conversion.start or conversion.site, conversion.form].append(conversion)
    edited: set[tuple[Token, str]] = set()
    for found in by_place.values():
        sites: dict[Token, list[Conversion]] = defaultdict(list)
        for conversion in found:
            sites[_first_token(translation, conversion)].append(conversion)
        for first, alike in sites.items():
            conversion = min(alike, key=lambda conversion: (conversion.possible, conversion.in_instance))
            if (first, conversion.form) in edited:
                continue
            edited |= {(first, conversion.form)} if first else set()
            if not _Site(translation, first, conversion, in_step).edit() and not conversion.possible:
                translation.note(conversion.site, "float-to-integer", type=conversion.integer)


def _may_overflow(translation: Translation, conversion: Conversion) -> bool:
    if conversion.possible:
        # Where a template's instances were read, they tell what is converted.
        is_constant = conversion.formula is not None and conversion.formula[0] == "between"
        return not is_constant and translation.parsed.instances.keys().isdisjoint(_enclosing(conversion.site))
    return not (conversion.limits and ranges.fits(translation, conversion.formula, *conversion.limits))


def _enclosing(token: Token) -> Iterator[Token]:
    while token.parent:
        yield (token := token.parent)


def _first_token(translation: Translation, conversion: Conversion) -> Token:
    """Of the cast, or of the value in the text that also holds what receives it. END if no text has both."""
    start, site = conversion.start, conversion.site
    if conversion.form == "cast":
        return start
    if not start:
        start = END if site.text in translation.macros_by_name else site  # a library's macro, such as M_PI
    elif _begins_macro(translation, start):
        start = site if _expands_to(translation, site, start) else END
    return _as_parameter(translation, start)


def _begins_macro(translation: Translation, token: Token) -> bool:
    macro = translation.macros.get(token.directive) if token.directive else None
    return macro is not None and macro.body[0] is token


def _expands_to(translation: Translation, name: Token, first: Token) -> bool:
    heads = [name]
    for head in heads:
        macros = translation.macros_by_name.get(head.text, ())
        heads += [macro.body[0] for macro in macros if macro.body and macro.body[0] not in heads]
    return first in heads


def _as_parameter(translation: Translation, first: Token) -> Token:
    """What receives a macro's whole argument is in the macro's body, so the value is edited there."""
    macros = translation.macros_by_name.get(first.parent.previous.text, []) if first.parent else []
    if not first.parent or not macros or first.previous.text not in {"(", ","}:
        return first
    index = [argument.first for argument in arguments(first.parent)].index(first) if first.parent.partner else -1
    parameters = arguments(macros[0].name.next)[index:][:1] if macros[0].parameters else []
    uses = [token for token in macros[0].body for parameter in parameters if parameter.words == [token.text]]
    return _as_parameter(translation, uses[0]) if len(uses) == len(macros) == 1 else END


class _Site:
    """One conversion in the text."""

    def __init__(self, translation: Translation, first: Token, conversion: Conversion, in_step: set[Token]) -> None:
        self._translation, self._first, self._conversion, self._in_step = translation, first, conversion, in_step
        self._is_generic = bool(conversion.in_instance or conversion.possible or first.directive)

    def edit(self) -> bool:
        """False if it cannot be made to clamp."""
        conversion = self._conversion
        if conversion.form == "cast":
            return self._cast()
        if conversion.form == "update" or (self._is_generic and conversion.assigned):
            return self._assignment()
        if conversion.form == "operand" or self._first.previous.text not in _AHEAD_OF_VALUE:
            return False
        integer = self._receiving_type() if self._is_generic else _short(conversion.integer)
        value = Span(self._first, _end_of_value(self._first))
        if not integer or not self._is_unbroken(value):
            return False
        self._translation.by(rule("float-to-integer")).wrap(value, f"{self._helper}<{integer}>(", ")")
        self._unwrap_class(value)
        return True

    @property
    def _helper(self) -> str:
        """`saturated` is the shorter, and serves where the types are known and the host does not run the code."""
        function, limits = self._translation.function_at(self._first), self._conversion.limits
        for_device = function is not None and function.on_device and "host" not in function.spaces
        is_plain = for_device and not self._is_generic and limits and limits[1] > _LARGEST_SHORT
        return self._translation.helpers.code("saturated" if is_plain else "device_cast")

    def _cast(self) -> bool:
        first, editor = self._first, self._translation.by(rule("float-to-integer"))
        if first.text == "static_cast":
            opening = closing_angle(first.next).next
            editor.replace(first, self._helper)
        elif first.text == "(" and first.partner:
            head, opening = Span(first, first.partner), first.partner.next
            value = Span(opening, self._end_of_operand(opening))
            if not value.last or first.next is first.partner or not self._is_unbroken(value):
                return False
            parts: list[Part] = [f"{self._helper}<", Span(first.next, first.partner.previous), ">"]
            is_grouped = opening.partner is value.last and len(arguments(opening)) == 1
            editor.replace(head, *parts, *["("] * (not is_grouped))
            if not is_grouped:
                editor.wrap(value, "", ")")
                self._unwrap_class(value)
                return True
        else:
            last = first
            while last.next.text == "::" or last.text == "::" or last.text == "typename":
                last = last.next
            if (opening := last.next).text != "(":
                return False
            editor.wrap(Span(first, last), f"{self._helper}<", ">")
        if opening.partner:
            self._unwrap_class(Span(opening.next, opening.partner.previous))
        return True

    def _unwrap_class(self, value: Span) -> None:
        """An object, such as a half, is first made the real number that it converts to."""
        if self._conversion.of_class and not self._is_generic:
            self._translation.by(rule("float-to-integer")).wrap(value, f"{self._conversion.real}(", ")")

    def _assignment(self) -> bool:
        first = operator = self._conversion.assigned
        while operator and operator.text not in syntax.ASSIGNMENTS | {",", ";", ")"}:
            operator = skip(operator)
        if operator.text not in syntax.ASSIGNMENTS or first in self._in_step:
            return False
        helper = self._translation.helpers.code("saturating(")
        if not any(text.text == helper for text in self._translation.edits.before.get(first, ())):
            self._translation.by(rule("saturating-assignment")).wrap(Span(first, operator.previous), helper, ")")
        return True

    def _receiving_type(self) -> str:
        """As the code names it: that of a variable, a member, the result, or a plain function's parameter."""
        translation, before = self._translation, self._first.previous
        if before.text == "return":
            return self._result_type()
        name = before.previous if before.text == "=" else syntax.name_before(self._first.parent or END)
        meaning = translation.parsed.meanings.get(name)
        if namesakes := translation.parsed.functions_named.get(name.text):
            is_plain = len({tuple(given.type for given in known.parameters) for known in namesakes}) == 1
            is_plain &= not any("type-parameter" in given.type for given in namesakes[0].parameters)
            return _short(self._conversion.integer) if is_plain and before.text != "=" else ""
        if meaning and meaning.declaration is name:
            return _type_before(name) or f"decltype({name.text})"
        function = translation.function_at(name)
        is_member = function is not None and function.special and name.start < function.body.start
        return f"decltype({name.text})" if is_member and before.previous is name else ""

    def _result_type(self) -> str:
        function = self._translation.function_at(self._first)
        for opening in _enclosing(self._first):
            first = opening
            while first.previous.kind == "name":
                first = first.previous
            if first.previous.text == "->":
                return _type_before(opening)
            if function and opening is function.body:
                first = syntax.qualified_start(function.at)
                while first.text == "::" and first.previous.text == ">":
                    first = syntax.qualified_start(syntax.name_before(first))
                return _type_before(first)
        return ""

    def _end_of_operand(self, token: Token) -> Token:
        """Of what a cast in C's form applies to."""
        while token.text in _PREFIXES or self._is_cast(token):
            token = skip(token)
        while token:
            is_template = token.next.text == "<" and self._is_template(token)
            last = closing_angle(token.next) if is_template else token.partner or token
            if last.next.text in {".", "->", "::"}:
                token = last.next.next
            elif last.next.text in {"(", "[", "++", "--"}:
                token = last.next
            else:
                return last
        return END

    def _is_cast(self, opening: Token) -> bool:
        """In `(T)x` an operand follows at once. Only a type's name tells `(T)-x` from `(a) - x`."""
        if opening.text != "(" or not opening.partner:
            return False
        last, after = opening.partner.previous, opening.partner.next
        meaning = self._translation.parsed.meanings.get(last)
        is_alias = meaning is not None and {"typedef", "using"} & {*syntax.statement_around(meaning.declaration).words}
        function = self._translation.function_at(last)
        is_type = last.text in {"float", "double", "*", *_WORDS_OF_INTEGERS, *(function.template if function else ())}
        return after.kind in {"name", "number"} or (bool(is_type or is_alias) and after.text in _PREFIXES | {"("})

    def _is_template(self, name: Token) -> bool:
        namesakes = self._translation.parsed.functions_named.get(name.text, ())
        closing = closing_angle(name.next)
        is_known = name.text.endswith("_cast") or any(function.template for function in namesakes)
        meaning = self._translation.parsed.meanings.get(name)
        is_number = meaning is not None and (meaning.type or "").endswith(("float", "double"))
        return bool(closing) and (is_known or (closing.next.text in {"(", "::"} and not is_number))

    def _is_unbroken(self, span: Span) -> bool:
        """By a directive, whose branches may each end the expression."""
        index = self._translation.edits.index
        return bool(span.last) and index[span.last] - index[span.first] + 1 == len(span.words)


def _end_of_value(first: Token) -> Token:
    """The last token of the assignment expression that begins at `first`."""
    last, token, open_conditions = END, first, 0
    while token and token.text not in {",", ";", ")", "]", "}"} and (token.text != ":" or open_conditions):
        open_conditions += (token.text == "?") - (token.text == ":")
        angle = closing_angle(token) if token.text == "<" else END
        last = angle if angle.next.text in {"(", "::"} else token.partner or token
        token = last.next
    return last


def _type_before(name: Token) -> str:
    """The type that is written ahead of a declared name, if it is made of words alone."""
    words, token = list[str](), name.previous
    while token.kind == "name" and not token.text.startswith("__") and token.previous.text not in {"define", "::"}:
        words.insert(0, token.text)
        token = token.previous
    words = [word for word in words if word not in _SPECIFIERS]
    if _WORDS_OF_INTEGERS.intersection(words):
        return " ".join(word for word in words if word in _WORDS_OF_INTEGERS)
    return words[-1] if words and words[-1] != "auto" else ""


def _short(integer: str) -> str:
    return "unsigned" if integer == "unsigned int" else integer
