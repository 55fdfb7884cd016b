"""Reads a whole code base for the CUDA in it. It goes by names alone, so nothing need compile."""

import functools
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from porting_kit import features, ptx
from porting_kit.errors import InputError
from porting_kit.source import assembly, files, libraries, syntax
from porting_kit.source.files import SOURCE_SUFFIXES
from porting_kit.source.tokens import Span, Token, tokenize
from porting_kit.translate import tables

Outlook = Literal["ports by itself", "needs a look", "no counterpart"]
OUTLOOKS: tuple[Outlook, ...] = ("ports by itself", "needs a look", "no counterpart")
_PORTS, _LOOK, _NONE = OUTLOOKS
BY_SEVERITY: dict[str, Outlook] = {"info": _PORTS, "warning": _LOOK, "error": _NONE}

_SUFFIXES = (*SOURCE_SUFFIXES, ".cuh", ".h", ".hpp", ".hh", ".hxx", ".inl", ".inc")
_MAY_BE_CUDA = re.compile(
    rf"cuda|<<<|__global__|__device__|thrust|cub::|cu({features.PREFIXES}|dnn|sparse|solver)|nccl"
)
# What a name that the tables lack belongs to.
_FAMILIES = {
    "Runtime": r"cuda[A-Z]\w+",
    **{library.cuda: library.names for library in features.LINKED},
    "Textures": r"tex(\dD|Cubemap)\w*|surf(\dD|Cubemap)\w+",
    "Device code": r"__([fd](add|sub|mul|div|sqrt|rcp)|fmaf?)_r[dnuz]|__nv_fp8\w+|__pipeline_\w+",
    "NVRTC": r"nvrtc[A-Z]\w+",
    "NPP": r"npp[is][A-Z]\w+",
}
_NOT_A_TYPE = frozenset(
    {"return", "else", "case", "do", "const", "struct", "enum", "typedef", "new", "static", "throw"}
)


@dataclass(frozen=True)
class Use:
    """A name in a file, at the first of its lines."""

    file: str
    line: int
    uses: int
    api: str
    name: str
    hip: Outlook
    sycl: Outlook
    advice: str


@dataclass(frozen=True)
class _Kind:
    api: str
    name: str
    hip: Outlook = _PORTS
    sycl: Outlook = _PORTS
    advice: str = ""


@dataclass
class Surveyed:
    """`unread` gives the reason for each of the `files` that was passed over. It is `tried` if they were translated."""

    uses: list[Use] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    tried: bool = False


def survey(folder: Path) -> Surveyed:
    if not folder.is_dir():
        raise InputError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    result, own, headers = Surveyed(files=list(_source_files(folder))), set[str](), set[str]()
    found: list[tuple[Use, bool]] = []
    for path in result.files:
        name = str(path.relative_to(folder))
        try:
            text = files.read_text(path)
        except InputError as error:
            result.unread.append(str(error))
            continue
        if "\0" in text:
            result.unread.append(f"{path}: holds a NUL byte, so it is binary or UTF-16")
        elif path.suffix in {".cu", ".cuh"} or _MAY_BE_CUDA.search(text):
            tokens = tokenize(name, text)
            own |= {token.text for token in tokens if token.kind == "name" and _is_declared(token)}
            headers |= {token.text[1:-1] for token in tokens if token.kind == "header"}
            found += _uses(name, tokens)
    # Only now is it known which names the code base declares for itself.
    absent = tables.names_without(headers)
    result.uses = [use for use, known in found if use.name not in absent and (known or use.name not in own)]
    return result


def _source_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(folder for folder in folders if not folder.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if name.endswith(_SUFFIXES))


def _is_declared(token: Token) -> bool:
    before = token.previous
    if before.text in {"*", "&"} and before.previous.kind == "name":
        before = before.previous
    if before.text == "define" or token.directive:
        return before.text == "define"
    return before.kind == "name" and before.text not in _NOT_A_TYPE and not before.directive


def _uses(file: str, tokens: list[Token]) -> Iterator[tuple[Use, bool]]:
    """Each with whether the tables know it."""
    counts, lines = Counter[_Kind](), dict[_Kind, int]()
    for token in tokens:
        if kind := _kind_of(token):
            counts[kind] += 1
            lines.setdefault(kind, token.line)
    for kind, count in counts.items():
        yield Use(file, lines[kind], count, **vars(kind)), kind.name in tables.cuda_names() or kind.api == "Language"


def _kind_of(token: Token) -> _Kind | None:
    if token.text == "<<<":
        if _in_device_code(token):
            return _noted("a launch from a kernel", "child-list", name="the parent kernel")
        return _Kind("Language", "<<< >>>")
    if token.kind != "name" or token.previous.text in syntax.MEMBER_ACCESS:
        return None
    if (asm := assembly.asm_at(token)) and (_in_device_code(token) or assembly.looks_like_ptx(asm)):
        return _of_ptx(asm)
    if token.previous.text == "::" and token.previous.previous.text in {"thrust", "cub"}:
        return _of_templates(token.previous.previous.text, token.text)
    return None if token.previous.previous.text == "std" else _of_name(token.text)


def _in_device_code(token: Token) -> bool:
    brace = token.parent
    while brace:
        if brace.text == "{" and {"__global__", "__device__"} & set(Span(syntax.statement_start(brace), brace).words):
            return True
        brace = brace.parent
    return False


def _of_ptx(asm: assembly.Asm) -> _Kind:
    try:
        assembly.block_of(asm, {})
    except ptx.Refused as refused:
        return _noted("inline PTX", "inline-ptx", what=str(refused))
    return _Kind("Language", "inline PTX")


def _of_templates(space: str, word: str) -> _Kind:
    library, name = libraries.THRUST if space == "thrust" else libraries.CUB, f"{space}::{word}"
    known = {*tables.algorithms(space), *tables.algorithms("algorithms"), "device", "host", "seq", "cuda", "random"}
    if word in known:
        return _Kind(library.cuda, name)
    advice = f"{library.hip} keeps its name. For SYCL, look in {library.sycl}."
    return _Kind(library.cuda, name, _PORTS if space == "thrust" else _LOOK, _NONE, advice)


@functools.lru_cache(maxsize=1 << 16)
def _of_name(name: str) -> _Kind | None:
    if name in tables.cuda_names():
        topic = next((topic for topic in tables.TOPICS if name in tables.topic_entries(topic)), None)
        api = tables.TOPICS[topic or ("runtime" if name.startswith("cuda") else "device")]
        (hip, why_hip), (sycl, why_sycl) = (_by_row(name, dialect) for dialect in ("hip", "sycl"))
        return _Kind(api, name, hip, sycl, " ".join(dict.fromkeys(filter(None, (why_hip, why_sycl)))))
    for library in libraries.UNPORTED:
        if re.fullmatch(library.names, name):
            renamed = name in tables.unported_names(library.cuda)
            advice = f"The counterparts are {library.hip} and {library.sycl}."
            return _Kind(library.cuda, name, _LOOK if renamed else _NONE, _NONE, advice)
    family = next((api for api, pattern in _FAMILIES.items() if re.fullmatch(pattern, name)), None)
    return _Kind(family, name, _NONE, _NONE, "The kit does not know this name. Port it by hand.") if family else None


def _by_row(name: str, dialect: str) -> tuple[Outlook, str]:
    row = tables.rows(dialect).get(name)
    note = tables.note_texts().get((row.note or "") if row else "unsupported")
    if note is None or note.severity == "info":
        return _PORTS, ""
    return BY_SEVERITY[note.severity], note.message.format(name=name, target=dialect.upper())


def _noted(construct: str, note: str, **words: str) -> _Kind:
    text = tables.note_texts()[note]
    outlook = BY_SEVERITY[text.severity]
    return _Kind("Language", construct, outlook, outlook, text.message.format(target="The target", **words))
