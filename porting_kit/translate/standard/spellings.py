"""Finds libcu++'s names, however the program spells them: in full, through an alias, or bare after a `using`."""

import re
from dataclasses import dataclass, field

from porting_kit.source import libraries, syntax
from porting_kit.source.tokens import Span, Token, skip_back
from porting_kit.translate.standard import counterparts
from porting_kit.translate.translation import Translation

_CLASS = re.compile(r"(?:const |volatile )*cuda::(?:std::)?(?:__\d+::)?(\w+)<")
# Their members are the names: `cuda::thread_scope::thread_scope_block`, `cuda::memory_order::relaxed`.
_ENUMS = frozenset({"thread_scope", "memory_order"})
OF_SYNCHRONIZATION = frozenset({"barrier", "pipeline", "make_pipeline"})


@dataclass(frozen=True)
class Use:
    """`name` is what follows `cuda::` in its full spelling."""

    span: Span
    name: str


@dataclass
class Found:
    """`declarations` name one of the namespaces or bring a name out of it. Each has its new text."""

    uses: list[Use] = field(default_factory=list)
    declarations: dict[Span, str] = field(default_factory=dict)


def find(translation: Translation) -> Found:
    found, bare = Found(), dict[str, str]()
    known = {*counterparts.of(translation.dialect), *OF_SYNCHRONIZATION}
    starts = [(space, "") for space in libraries.libcudacxx_spaces(translation.parsed.tokens)]
    for space, prefix in starts:
        first, (last, name) = syntax.qualified_start(space), _path(space, prefix)
        before = first.previous
        if before.text == "namespace" and name in {"", "std"}:
            found.declarations[Span(before.previous, last.next)] = "using namespace std;" if name else ""
            inside = (full for full in known if full.rpartition("::")[0] == name and not _is_kept(translation, full))
            bare |= {full.rpartition("::")[2]: full for full in inside}
        elif before.text == "=" and before.previous.previous.text == "namespace" and name in {"", "std"}:
            found.declarations[Span(before.previous.previous, last.next)] = ""
            aliases = translation.spelled(before.previous.text)
            starts += [(alias, name) for alias in aliases if alias.next.text == "::"]
        elif before.text == "using" and last.next.text == ";" and name in known and not _is_kept(translation, name):
            found.declarations[Span(before, last.next)] = ""
            bare[last.text] = name
        else:
            found.uses.append(Use(Span(first, last), name))
    for word, name in bare.items():
        for token in translation.spelled(word):
            if token.previous.text not in {"::", *syntax.MEMBER_ACCESS} and translation.is_builtin(token, ("system",)):
                found.uses.append(Use(Span(token, token), name))
    return found


def _is_kept(translation: Translation, name: str) -> bool:
    new = counterparts.of(translation.dialect).get(name)
    return new is not None and new.name == name


def _path(space: Token, prefix: str) -> tuple[Token, str]:
    """As far as the first name that is no namespace."""
    last, parts = space, [prefix] if prefix else []
    while last.next.text == "::" and parts in ([], ["std"]):
        last = last.next.next
        parts.append(last.text)
    if last.text in _ENUMS and last.next.text == "::":
        member = last.next.next
        last, parts[-1] = member, member.text if member.text.startswith(last.text) else f"{last.text}_{member.text}"
    return last, "::".join(parts)


def owner_of(member: Token) -> Token:
    """`b` in `a.b[i].member`."""
    last = member.previous.previous
    while last.text == "]":
        last = skip_back(last)
    return last


def class_of_owner(translation: Translation, member: Token) -> str | None:
    """Which of libcu++'s classes `member` is taken from: "" for none of them, and None if that is not known."""
    meanings = translation.parsed.meanings
    if member in meanings and meanings[member].origin != "system":
        return ""
    meaning = meanings.get(owner_of(member))
    if found := meaning and _CLASS.match(meaning.type or ""):
        return found[1]
    return "" if meaning and member in meanings else None
