"""The classes that have virtual functions for the device, and which function overrides which."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from porting_kit.source import syntax
from porting_kit.source.parse import Function, Parsed
from porting_kit.source.tokens import END, Span, Token, closing_angle, skip, split_commas

ACCESS = frozenset({"public", "protected", "private"})
_ATTRIBUTES = frozenset({"alignas", "__align__", "__attribute__"})


@dataclass(eq=False)
class Class:
    """`written` is its name with the arguments of a specialization. `parents` are its bases that are polymorphic."""

    keyword: Token
    written: Span
    bases: list[Span]
    body: Token
    methods: list[Function] = field(default_factory=list)
    parents: list["Class"] = field(default_factory=list)

    @property
    def name(self) -> Token:
        return self.written.first

    @property
    def ancestors(self) -> list["Class"]:
        """The nearest first."""
        return [found for parent in self.parents for found in (parent, *parent.ancestors)]

    @property
    def root(self) -> "Class":
        return [self, *self.ancestors][-1]

    @property
    def template_parameters(self) -> list[Span]:
        first = member_start(self.keyword)
        return split_commas(first.next, closing_angle(first.next)) if first.text == "template" else []

    @property
    def is_generic(self) -> bool:
        """Whether it is a template, or within one."""
        braces, brace = [], self.keyword.parent
        while brace:
            braces.append(brace)
            brace = brace.parent
        return bool(self.template_parameters) or any(member_start(brace).text == "template" for brace in braces)


@dataclass(eq=False)
class Slot:
    """A virtual function. `declarations` are those within classes, of which the first has introduced it."""

    declarations: dict[Function, Class]

    @property
    def first(self) -> Function:
        return next(iter(self.declarations))

    @property
    def is_destructor(self) -> bool:
        return self.first.name.startswith("~")


@dataclass
class Hierarchy:
    root: Class
    classes: list[Class]
    slots: list[Slot]


def member_start(token: Token) -> Token:
    """Of the declaration, past any `public:`."""
    first = syntax.statement_start(token)
    while first.text in ACCESS:
        first = first.next.next
    return first


def name_of(method: Function) -> Span:
    """With all the tokens of an operator's or a destructor's."""
    opening = skip(method.at.next) if method.at.text == "operator" else method.at
    while opening and opening.text != "(":
        opening = opening.next
    return Span(method.at, opening.previous)


def ending(method: Function) -> list[Token]:
    """What follows its parameters, up to its body or its `;`."""
    tokens, token = [], skip(name_of(method).last.next)
    while token and token.text not in {"{", ";", ":"}:
        tokens.append(token)
        token = skip(token)
    return tokens


def is_pure(method: Function) -> bool:
    return [token.text for token in ending(method)[-2:]] == ["=", "0"]


def is_marked_virtual(method: Function) -> bool:
    return "virtual" in Span(member_start(method.at), method.at).words


def is_same_function(one: Function, other: Function, by_types: bool) -> bool:
    """Types cannot be compared where they depend on a template's arguments."""

    def signature(method: Function) -> tuple[object, ...]:
        types = [
            re.sub(r"^const (?=[^*&]*$)|(?<=\*)(const)? ?(__restrict)?$", "", own.type) for own in method.parameters
        ]
        is_const = any(token.text == "const" for token in ending(method)[:1])
        return "~" if method.name.startswith("~") else method.name, is_const, types if by_types else len(types)

    return signature(one) == signature(other)


def find(parsed: Parsed) -> tuple[list[Hierarchy], list[Class]]:
    """Also the classes with a base that could not be told, such as a template's parameter."""
    if not any(token.text == "virtual" for token in parsed.tokens):
        return [], []
    classes = {found.body: found for found in _classes(parsed)}
    for function in parsed.functions:
        if (owner := classes.get(function.at.parent or END)) and function.member and not function.template:
            owner.methods.append(function)
    named: dict[str, list[Class]] = defaultdict(list)
    for found in classes.values():
        named[found.name.text].append(found)
    bases = {found: [_base(parsed, span, named, found) for span in found.bases] for found in classes.values()}
    polymorphic = {found for found in bases if any(map(is_marked_virtual, found.methods))}
    while fresh := {found for found in bases if polymorphic.intersection(bases[found])} - polymorphic:
        polymorphic |= fresh
    by_root: dict[Class, list[Class]] = defaultdict(list)
    for found in bases:
        found.parents = [base for base in bases[found] if base and base in polymorphic]
    for found in sorted((found for found in bases if found in polymorphic), key=lambda found: len(found.ancestors)):
        by_root[found.root].append(found)
    hierarchies = [Hierarchy(root, members, _slots(members)) for root, members in by_root.items()]
    for_device = [
        own for own in hierarchies if any(method.on_device for slot in own.slots for method in slot.declarations)
    ]
    return for_device, [found for found in bases if None in bases[found] and found not in polymorphic]


def _classes(parsed: Parsed) -> Iterator[Class]:
    for keyword in parsed.tokens:
        if keyword.text not in {"struct", "class"} or keyword.previous.text in {"enum", "<", ","}:
            continue
        name = keyword.next
        while name.text in _ATTRIBUTES or name.next.text == "::":
            name = skip(name.next)
        last = closing_angle(name.next) if name.next.text == "<" else name
        colon = body = last.next.next if last.next.text == "final" else last.next
        while colon.text == ":" and body and body.text not in {"{", ";"}:
            body = skip(body)
        if name.kind == "name" and body.text == "{" and body.partner:
            yield Class(keyword, Span(name, last), split_commas(colon, body) if colon.text == ":" else [], body)


def _base(parsed: Parsed, span: Span, named: dict[str, list[Class]], derived: Class) -> Class | None:
    name = syntax.name_before(span.last.next)
    meaning = parsed.meanings.get(name)
    aliased = re.sub(r"<.*", "", meaning.type or "").rpartition("::")[2] if meaning else ""
    namesakes = [found for found in named.get(name.text) or named.get(aliased, []) if found is not derived]
    return next((found for found in namesakes if meaning and meaning.declaration is found.name), None) or (
        namesakes[0] if len(namesakes) == 1 else None
    )


def _slots(classes: list[Class]) -> list[Slot]:
    """`classes` has each base ahead of what derives from it."""
    slots: list[Slot] = []
    for owner in classes:
        inherited = [slot for slot in slots if slot.declarations[slot.first] in owner.ancestors]
        for method in owner.methods:
            same = [slot for slot in inherited if is_same_function(slot.first, method, by_types=True)]
            generic = (slot for slot in inherited if owner.is_generic or slot.declarations[slot.first].is_generic)
            same = same or [slot for slot in generic if is_same_function(slot.first, method, by_types=False)]
            if same:
                same[0].declarations[method] = owner
            elif is_marked_virtual(method):
                slots.append(Slot({method: owner}))
    return slots
