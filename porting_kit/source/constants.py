"""Finds a program's size constants. It goes by tokens alone, so it reads every dialect and every branch alike."""

import bisect
import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from porting_kit.source import syntax
from porting_kit.source.files import SourceFile
from porting_kit.source.tokens import END, Span, Token, skip

_SCALAR = re.compile(r"auto|char|short|u?int|u?long|(un)?signed|float|double|(s?size|ptrdiff|u?int(8|16|32|64))_t")
_CONST = frozenset({"const", "constexpr"})
_DEVICE = frozenset({"__device__", "__constant__"})
_SPECIFIERS = _CONST | _DEVICE | {"static", "inline", "extern", "std", "::"}
_BINARY = frozenset({"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"})
_HOLDERS = frozenset({"namespace", "extern", "struct", "class", "union"})

_Key = tuple[Token | None, str]  # the block that a name is local to, and the name


@dataclass(frozen=True)
class Constant:
    """`value` is as written at its first definition. `override` is what it was given instead."""

    name: str
    value: str
    file: str
    line: int
    override: str | None = None


@dataclass(eq=False)
class Definition:
    """A macro has no `type`. `uses` holds a definition of each constant that the value names."""

    name: Token
    value: Span
    written: str
    type: tuple[str, ...] = ()
    uses: dict[str, "Definition"] = field(default_factory=dict, repr=False)

    @property
    def is_macro(self) -> bool:
        return self.name.directive is not None

    @property
    def place(self) -> str:
        return f"{self.name.file}:{self.name.line}"


def listed(files: Sequence[SourceFile]) -> list[Constant]:
    """Each name once, in source order, with the main file first."""
    order = {file.name: index for index, file in enumerate(files)}
    first: dict[str, Definition] = {}
    for candidate in sorted(
        definitions(files), key=lambda definition: (order[definition.name.file], definition.name.start)
    ):
        first.setdefault(candidate.name.text, candidate)
    return [
        Constant(name, definition.written, definition.name.file, definition.name.line)
        for name, definition in first.items()
    ]


def definitions(files: Sequence[SourceFile]) -> list[Definition]:
    """Every definition of a constant, each after those that it uses."""
    return _Finder(files).constants()


def operands(value: Span, types: Container[str] = ()) -> list[Token] | None:
    """The names in `value`, or None if it is not arithmetic. `types` are the program's own names for scalars."""

    def is_type(token: Token) -> bool:
        return token.text in types or bool(_SCALAR.fullmatch(token.text))

    def past_type(token: Token) -> Token:
        while is_type(token) or token.text in {"std", "::", "const"}:
            token = token.next
        return token

    names, token, wants_operand = [], value.first, True
    while token and token.start <= value.last.start:
        if token.text in {"(", ")"} and not token.partner:
            return None
        if not wants_operand:
            if token.text not in _BINARY and token.text != ")":
                return None
            wants_operand = token.text != ")"
        elif token.text == "sizeof" and token.next.text == "(" and token.next.partner:
            token, wants_operand = token.next.partner, False
        elif token.text == "static_cast" and past_type(token.next.next).text == ">":
            token = past_type(token.next.next)
        elif token.text == "(" and token.next is not token.partner and past_type(token.next) is token.partner:
            token = past_type(token.next)
        elif token.kind == "name" and (token.next.text == "::" or (is_type(token) and token.next.text == "(")):
            token = token.next if token.next.text == "::" else token
        elif token.kind in {"name", "number"}:
            names += [token] if token.kind == "name" else []
            wants_operand = False
        elif token.text not in {"(", "+", "-", "~"}:
            return None
        token = token.next
    return None if wants_operand else names


class _Finder:
    def __init__(self, files: Sequence[SourceFile]) -> None:
        self._texts = {file.name: file.text for file in files}
        self._types: set[str] = set()
        self._holders: dict[Token, str] = {}  # the braces of namespaces and classes, with their keyword
        self._declared: dict[_Key, list[Definition | None]] = defaultdict(list)  # None is something that varies
        self._declarators: set[Token] = set()
        self._mutable: set[Definition] = set()
        self._changes: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for file in files:
            self._survey(file.tokens)
        for file in files:
            for index, token in enumerate(file.tokens):
                if token.directive is token and token.next.text == "define":
                    self._read_macro(token.next.next, file.tokens, index)
                elif token.kind == "name" and not token.directive:
                    self._read_name(token)
        for token in (token for file in files for token in file.tokens if token.kind == "name"):
            if token not in self._declarators and _is_changed(token):
                self._changes[token.text].append((token.file, token.start))
        for places in self._changes.values():
            places.sort()

    def constants(self) -> list[Definition]:
        """A name is a constant once all that it is made from are, so a cycle yields none."""
        sound: dict[_Key, list[Definition]] = {}
        missing: dict[_Key, set[_Key]] = {}
        users: dict[_Key, list[tuple[_Key, Definition]]] = defaultdict(list)
        for key, declared in self._declared.items():
            fixed = [definition for definition in declared if definition and not self._varies(definition, key[0])]
            named = {
                definition: names
                for definition in fixed
                if (names := operands(definition.value, self._types)) is not None
            }
            if len(named) == len(declared):
                sound[key], missing[key] = fixed, set()
                for candidate, names in named.items():
                    for used in map(self._resolve, names):
                        missing[key].add(used)
                        users[used].append((key, candidate))
        for key in (ready := [key for key in sound if not missing[key]]):
            for user, definition in users[key]:
                definition.uses[key[1]] = sound[key][0]
                if key in missing[user]:
                    missing[user].remove(key)
                    ready += [] if missing[user] else [user]
        return [definition for key in ready for definition in sound[key]]

    def _survey(self, tokens: list[Token]) -> None:
        keyword = ""
        for token in tokens:
            if token.text in {"typedef", "using", "define"}:
                self._read_alias(token)
            elif token.directive:
                continue
            elif token.text in _HOLDERS:
                keyword = token.text
            elif token.text in {"{", ";", "="} or (token.text == ")" and token.next.text in {"{", "const"}):
                self._holders |= {token: keyword} if keyword and token.text == "{" else {}
                keyword = ""

    def _read_alias(self, keyword: Token) -> None:
        first = {"typedef": keyword.next, "define": keyword.next.next}.get(keyword.text, keyword.next.next.next)
        words, after = self._specifiers(first)
        name, end = (after, after.next) if keyword.text == "typedef" else (keyword.next, after)
        if set(words) - _SPECIFIERS and end.text in {";", ""}:
            self._types.add(name.text)

    def _specifiers(self, token: Token) -> tuple[list[str], Token]:
        words = []
        while token.text in _SPECIFIERS or token.text in self._types or _SCALAR.fullmatch(token.text):
            words.append(token.text)
            token = token.next
        return words, token

    def _read_macro(self, name: Token, tokens: list[Token], index: int) -> None:
        body = list(Span(name.next, tokens[-1]))
        before = [token.text for token in tokens[max(0, index - 2) : index]]
        after = [token.text for token in tokens[index + 4 : index + 6]]
        guard = before == ["ifndef", name.text] and name.next.text == "1" and after != ["#", "endif"]
        takes_arguments = name.next.text == "(" and name.next.start == name.end
        usable = body and not takes_arguments and not (guard and len(body) == 1)
        self._declared[None, name.text].append(self._definition(name, body[0], body[-1]) if usable else None)

    def _read_name(self, token: Token) -> None:
        opening = token.parent
        if opening and opening.text != "{":
            # A parameter or a loop's variable hides a constant of the same name in the body that follows.
            body = skip(opening).next if skip(opening).text == "const" else skip(opening)
            if body.text == "{" and token.previous.kind == "name":
                self._declared[body, token.text].append(None)
        elif token.previous.text in {"", ";", "{", "}", ":"}:
            self._read_declaration(token)

    def _read_declaration(self, first: Token) -> None:
        words, name = self._specifiers(first)
        scalar, const = tuple(word for word in words if word not in _SPECIFIERS), bool(_CONST & set(words))
        holder = self._holders.get(first.parent or END)
        if not scalar or (holder in {"struct", "class", "union"} and "static" not in words):
            return
        while name:
            end = name
            while end.text not in {",", ";", "}", ""} and not (end.text == "{" and end.previous.text == ")"):
                end = skip(end)
            if end.text not in {",", ";"}:
                return
            if name.kind == "name" and not (name.next is end and "extern" in words):
                value = _initializer(name, end.previous) if const or not _DEVICE & set(words) else None
                found = self._definition(name, value.first, value.last, scalar) if value else None
                self._declared[None if holder else first.parent, name.text].append(found)
                self._declarators.add(name)
                self._mutable |= {found} if found and not const else set()
            name = end.next if end.text == "," else END

    def _definition(self, name: Token, first: Token, last: Token, scalar: tuple[str, ...] = ()) -> Definition:
        written = self._texts[name.file][first.start : last.end].replace("\\\n", " ")
        return Definition(name, Span(first, last), re.sub(r"\s+", " ", written), scalar)

    def _varies(self, definition: Definition, block: Token | None) -> bool:
        name = definition.name
        places = self._changes.get(name.text, []) if definition in self._mutable else []
        if block is None or block.partner is None:
            return bool(places)
        index = bisect.bisect(places, (name.file, name.start))
        return index < len(places) and places[index] < (name.file, block.partner.start)

    def _resolve(self, name: Token) -> _Key:
        block = name.parent
        while block and (block, name.text) not in self._declared:
            block = block.parent
        return block, name.text


def _initializer(name: Token, last: Token) -> Span | None:
    """The `v` of `= v`, `{v}`, `(v)` or `= {v}`."""
    first = name.next.next if name.next.text == "=" else name.next
    if first.partner is last and (first.text == "{" or (first.text == "(" and first is name.next)):
        return Span(first.next, last.previous) if first.next is not last else None
    return Span(first, last) if name.next.text == "=" and last is not name.next else None


def _is_changed(name: Token) -> bool:
    """Whether this use assigns, steps, reads from a stream into, or takes the address of the variable."""
    before = name.previous
    if before.text in syntax.MEMBER_ACCESS:
        return False
    left = before.previous
    operand = left.kind in {"name", "number"} or left.text == "]" or (left.text == ")" and left.previous.text != "*")
    stepped = {before.text, name.next.text} & {"++", "--"}
    return (
        bool(stepped)
        or name.next.text in syntax.ASSIGNMENTS
        or before.text == ">>"
        or (before.text == "&" and not operand)
    )
