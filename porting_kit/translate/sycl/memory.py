"""Declarations in shared, constant, device and managed memory."""

import itertools
from dataclasses import dataclass

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import END, Span, Token, closing_angle, skip
from porting_kit.translate.edits import Part
from porting_kit.translate.rules import Text, of_name, rule
from porting_kit.translate.sycl import host
from porting_kit.translate.translation import Translation

_SPACES = frozenset({"__shared__", "__device__", "__constant__", "__managed__"})
_ALIGNMENTS = frozenset({"__align__", "alignas", "__attribute__"})
_DEFINERS = frozenset({"struct", "union"})
_NOT_OF_THE_TYPE = _SPACES | {"static", "extern", "inline"}


@dataclass(frozen=True, eq=False)
class Declared:
    """One variable. `element` and `stars` are its type without the `bounds`; an empty bound is None."""

    name: Token
    space: str
    statement: Span
    element: tuple[Token, ...]
    stars: str
    bounds: tuple[Span | None, ...]
    initializer: Span | None
    aligned: bool
    owner: Function | None

    @property
    def dynamic(self) -> bool:
        return self.space == "shared" and "extern" in self.statement.words

    @property
    def elsewhere(self) -> bool:
        """Whether this only names a variable that is defined in another place."""
        return self.space != "shared" and "extern" in self.statement.words and self.initializer is None

    @property
    def qualified(self) -> str:
        scopes, opening = [self.name.text], self.name.parent
        while opening:
            first = opening.previous
            while first.previous.text == "::":
                first = first.previous.previous
            if first.previous.text == "namespace":
                scopes.insert(0, "".join(Span(first, opening.previous).words))
            opening = opening.parent
        return "::".join(scopes)

    @property
    def type_tokens(self) -> list[Token]:
        return [*self.element, *(token for bound in self.bounds if bound for token in bound)]

    def element_text(self, translation: Translation) -> str:
        words = ""
        for token in self.element:
            spaced = words and token.start > token.previous.end
            words += " " * bool(spaced) + translation.text_of(Span(token, token))
        return f"{words} {self.stars}".strip()

    def bound_texts(self, translation: Translation) -> list[str]:
        return [translation.text_of(bound) if bound else "" for bound in self.bounds]

    def type_text(self, translation: Translation, declarator: str = "") -> str:
        """The type; with `declarator` such as `&name`, a declaration."""
        bounds = "".join(f"[{bound}]" for bound in self.bound_texts(translation)[self.dynamic :])
        middle = f" ({declarator})" if declarator and bounds else f" {declarator}".rstrip()
        return f"{self.element_text(translation)}{middle}{bounds}"


def find_declarations(translation: Translation) -> list[Declared]:
    """A const variable needs nothing but its qualifier gone: kernels can read it as it is."""
    spaces = {
        variable.at: variable.space
        for variable in translation.parsed.variables
        if not variable.const or _holds_functions(translation, variable.at)
    }
    statements = {syntax.statement_start(name): syntax.statement_around(name) for name in spaces}
    for token in translation.names:
        # The parser lists neither those in inactive branches nor variable templates.
        is_template = token.text in _SPACES and _is_variable_template(token)
        if (token.text == "__shared__" or is_template) and not token.directive:
            statements.setdefault(syntax.statement_start(token), syntax.statement_around(token))
    found = []
    for statement in statements.values():
        names = _declared_names(statement)
        space = (
            "shared"
            if "__shared__" in statement.words
            else next((spaces[name] for name in names if name in spaces), None)
        )
        owner = translation.function_at(statement.first)
        unusable = space != "shared" and (owner or "template" in statement.words)
        if not names or space is None or unusable or statement.first.directive:
            translation.note(statement.first, "unsupported", name="This form of declaration in device memory")
        else:
            found += [_declared(name, names[0], space, statement, owner) for name in names]
    defined = {declaration.name.text for declaration in found if not declaration.elsewhere}
    for declaration in found:
        if declaration.elsewhere and declaration.name.text not in defined:
            translation.note(declaration.name, "unsupported", name="A device variable that none of these files defines")
    usable = (declaration for declaration in found if declaration.name.text in defined)
    return sorted(usable, key=lambda declaration: (declaration.name.file, declaration.name.start))


def _holds_functions(translation: Translation, name: Token) -> bool:
    """Their numbers, which take the place of their addresses, are no constant expressions."""
    statement, functions = syntax.statement_around(name), translation.parsed.functions_named
    return "constexpr" not in statement.words and any(
        token.text in functions and token.next.text in {",", ";", "}"} and token.start > name.start
        for token in statement
    )


def _is_variable_template(token: Token) -> bool:
    if syntax.statement_start(token).text != "template":
        return False
    while token and token.text not in {"(", "[", "=", ";", "operator", "const", "constexpr"}:
        token = token.next
    return token.text in {"[", "=", ";"}


def _declared_names(statement: Span) -> list[Token]:
    names, candidate, settled, token = [], END, False, statement.first
    while token and token.start <= statement.last.start:
        if token.text in {",", ";"}:
            names.append(candidate)
            settled = False
        elif token.text in _ALIGNMENTS:
            token = token.next
        elif not settled and (token.text == "(" or (token.text == "{" and _DEFINERS & set(statement.words))):
            return []  # a pointer to a function or an array, a constructor's arguments, or a type defined on the spot
        elif token.text in {"[", "=", "{"}:
            settled = True
        elif not settled and token.text == "<":
            token = closing_angle(token) or token
        elif not settled and token.kind == "name" and token.text not in _SPACES:
            candidate = token
        token = skip(token)
    return names


def _declared(name: Token, first_name: Token, space: str, statement: Span, owner: Function | None) -> Declared:
    element, token = [], statement.first
    while token is not _pointer_start(first_name):
        if token.text in _ALIGNMENTS:
            token = skip(token.next)
            continue
        is_outer_const = token.text == "const" and space != "shared" and first_name.previous.text != "*"
        if token.text not in _NOT_OF_THE_TYPE and not is_outer_const:
            element.append(token)
        token = token.next
    stars = "".join(Span(_pointer_start(name), name.previous).words).replace("__restrict__", "")
    bounds, token = list[Span | None](), name.next
    while token.text == "[" and token.partner:
        bounds.append(Span(token.next, token.partner.previous) if token.next is not token.partner else None)
        token = token.partner.next
    initializer = None
    if token.text in {"=", "{"}:
        first = last = token.next if token.text == "=" else token
        while skip(last).text not in {",", ";", ""}:
            last = skip(last)
        initializer = Span(first, last.partner or last)
    aligned = bool(_ALIGNMENTS & set(statement.words))
    return Declared(name, space, statement, tuple(element), stars, tuple(bounds), initializer, aligned, owner)


def _pointer_start(name: Token) -> Token:
    while name.previous.text in {"*", "__restrict__"}:
        name = name.previous
    return name


def replace_statements(translation: Translation, replacements: dict[Declared, list[Text]]) -> None:
    """Puts each variable's new lines in the place of the statement that declared it."""
    by_statement: dict[Span, list[Text]] = {}
    for declared, lines in replacements.items():
        by_statement.setdefault(declared.statement, []).extend(lines)
    for statement, lines in by_statement.items():
        if lines:
            new_line = f"\n{translation.edits.margin(statement.first)}"
            others = (line.rule(new_line + line.text) for line in lines[1:])
            translation.by(lines[0].rule).replace(statement, lines[0], *others)
        else:
            translation.by(of_name("__shared__")).remove(statement)


def _full_type(translation: Translation, symbol: Declared) -> str | None:
    meaning = translation.parsed.meanings.get(symbol.name)
    return (
        (meaning.type or "").replace("*const[", "*[")
        if meaning and None in symbol.bounds
        else symbol.type_text(translation)
    )


def rewrite_symbols(translation: Translation, declared: list[Declared], published: dict[Declared, str]) -> None:
    """A symbol becomes a reference to USM memory, so that `sizeof`, `&` and, if managed, host access still work."""
    code = translation.helpers.code
    is_read_by_host = "host-reads" in translation.helpers.features and "cudaGetSymbolAddress" in translation.words
    named_elsewhere = {declaration.name.text for declaration in declared if declaration.elsewhere}
    types = {
        declaration.name.text: _full_type(translation, declaration)
        for declaration in declared
        if not declaration.elsewhere
    }
    symbols = (declaration for declaration in declared if declaration.space != "shared")
    for statement, together in itertools.groupby(symbols, lambda declaration: declaration.statement):
        parts: list[Part] = []
        for symbol in together:
            name = symbol.name.text
            type_text = types[name] if name in named_elsewhere else _full_type(translation, symbol)
            head = f"std::add_lvalue_reference_t<{type_text}> " if name in named_elsewhere else "static auto &"
            kind = "shared" if symbol.space == "managed" or is_read_by_host else "device"
            parts += [f"\n{translation.edits.margin(statement.first)}"] if parts else []
            why = rule("device-variable", name=f"__{symbol.space}__", allocator=f"malloc_{kind}")
            if symbol.elsewhere:
                why = rule("extern-variable")
                parts.append(f"extern {head}{name};")
                continue
            is_plain = name not in named_elsewhere and symbol not in published and symbol.element[0].text != "texture"
            holder = host.variable_holder(translation, symbol.name, symbol.space, is_plain)
            parts.append(f"{head}{name} = {code(holder)}(sycl::malloc_{kind}<{type_text}>{code('(1, q)')}")
            constructed = ", {});" if symbol.element[0].text == "texture" else ");"
            parts += [", ", symbol.initializer, ");"] if symbol.initializer else [constructed]
            if address := published.get(symbol):
                published_by = rule("device-global")
                parts.append(
                    published_by(f"\nsycl::ext::oneapi::experimental::device_global<decltype(&{name})> {address};")
                )
                flag = translation.helpers.fresh(f"{name}_published")
                parts.append(published_by(f"\nstatic const bool {flag} = {code('publish')}({address}, &{name});"))
        translation.by(why).replace(statement, *parts)
