"""HIP to CUDA, with every line in its place. A port to SYCL is then made of that CUDA."""

import functools
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from porting_kit.source import syntax
from porting_kit.source.files import SourceFile
from porting_kit.source.notes import Note
from porting_kit.source.parse import Parsed
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate import includes, tables
from porting_kit.translate.expansion import Rewrite
from porting_kit.translate.helpers import VECTOR_TYPES
from porting_kit.translate.port import Port, helpers_name, port_names
from porting_kit.translate.rules import Change, FileRules, Rule, rule

_OPERATORS = Path(__file__).with_name("data") / "vector_operators.h"
_OF_HIP = re.compile(r"(make_|__)?hip\w+|HIP[A-Z]*_\w+|roc(blas|prim|rand|wmma)\w*|__(builtin_amdgcn|ockl|ocml)_\w+")
_INDEX = re.compile(r"hip(ThreadIdx|BlockIdx|BlockDim|GridDim)_([xyz])")
_PREFIXES = (("hipDeviceAttribute", "cudaDevAttr"), ("hip", "cuda"), ("HIP_", "CUDA_"))
_OF_LANES = re.compile("warp|wave|lane|shfl", re.IGNORECASE)
_MASKLESS = frozenset({"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all"})


@dataclass(frozen=True, order=True)
class _Edit:
    start: int
    end: int
    text: str


def as_cuda(parsed: Parsed, with_operators: bool = False) -> Rewrite:
    """Its files keep their names. `with_operators` adds those that HIP's vector types have."""
    return _Rewriter(parsed, with_operators).rewrite()


def port_of(rewrite: Rewrite, original: Parsed) -> Port:
    names, files = port_names(original.sources, "cuda"), rewrite.sources.files
    maps, rules = [], []
    for file in files:
        lines = range(1, file.text.removesuffix("\n").count("\n") + 2)
        is_own = file.name in names
        maps.append(tuple(line if is_own else None for line in lines))
        changes = tuple(change for name, change in rewrite.changes if name == file.name)
        rules.append(FileRules(changes, (None if is_own else rule("vector-operators"),) * len(lines)))
    renamed = tuple(replace(file, name=names.get(file.name, file.name)) for file in files)
    return Port("cuda", replace(rewrite.sources, files=renamed), tuple(maps), rewrite.notes, rules=tuple(rules))


@functools.cache
def _names() -> dict[str, str]:
    """Where several of CUDA's have one counterpart, the one that differs only in its prefix."""
    pairs = sorted(tables.hip_counterparts().items(), key=lambda pair: pair[0].endswith(pair[1][3:]))
    return {hip: cuda for cuda, hip in pairs} | {"__hip_bfloat16": "__nv_bfloat16"} | tables.from_hip()["names"]


@functools.cache
def _headers() -> dict[str, str]:
    """ROCm once kept its libraries' headers outside their folders."""
    found = {hip: cuda for cuda, hip in reversed(includes.HIP_HEADERS.items())} | tables.from_hip()["headers"]
    return {posixpath.basename(hip): cuda for hip, cuda in found.items() if not hip.startswith("thrust/")} | found


class _Rewriter:
    def __init__(self, parsed: Parsed, with_operators: bool) -> None:
        self._parsed, self._sources = parsed, parsed.sources
        self._operators = helpers_name(self._sources, "cuda") if with_operators else None
        self._macros = {token.text for token in parsed.tokens if token.directive and token.previous.text == "define"}
        self._own = {token.text for token, meaning in parsed.meanings.items() if meaning.origin == "user"}
        self._edits: dict[str, list[_Edit]] = defaultdict(list)
        self._changes: list[tuple[str, Change]] = []
        self._notes: dict[tuple[str, str], Note] = {}

    def rewrite(self) -> Rewrite:
        for token in self._parsed.tokens:
            if token.kind == "header" and not self._sources.resolve(token):
                self._header(token)
            elif token.kind == "name" and not self._is_users(token):
                self._name(token)
        self._note_wide_wavefronts()
        sources, files = self._sources, [self._edited(file) for file in self._sources.files]
        files += [SourceFile(self._operators, self._operators_text())] if self._operators else []
        # What was compiled as HIP is compiled as CUDA, whatever its suffix is.
        options = tuple(replace(sources.options_of(unit), language=sources.language(unit)) for unit in sources.units)
        rewritten = replace(
            sources, files=tuple(files), own_options=options if sources.units[1:] else sources.own_options
        )
        return Rewrite(rewritten, self._changes, tuple(sorted(self._notes.values())))

    def _operators_text(self) -> str:
        used = sorted({token.text for token in self._parsed.tokens}.intersection(VECTOR_TYPES))
        lines = (
            f"template <> inline constexpr int vector_length<{name}> = {name[-1]};" for name in used if name[-1] != "1"
        )
        return _OPERATORS.read_text().replace("@LENGTHS", "\n".join(lines))

    def _is_users(self, token: Token) -> bool:
        meaning = self._parsed.meanings.get(token)
        is_own = meaning.origin == "user" if meaning else token.text in self._own
        return is_own or token.text in self._macros

    def _header(self, header: Token) -> None:
        name = header.text[1:-1]
        new = "cub/cub.cuh" if name.startswith("hipcub/") else _headers().get(name)
        if new == "cuda_runtime.h" and self._operators:
            folder = posixpath.dirname(posixpath.join("/", self._sources.folder, header.file))
            path = posixpath.relpath(posixpath.join("/", self._sources.folder, self._operators), folder)
            self._replace(header, header, f'"{path}"', rule("vector-operators"))
        elif new:
            self._replace(header, header, f"<{new}>", rule("from-hip", old=name, new=new))
        elif name.startswith(("hip", "roc")):
            self._note(header, "no-counterpart")

    def _name(self, token: Token) -> None:
        text, table = token.text, tables.from_hip()
        is_call, given = token.next.text == "(" and bool(token.next.partner), arguments(token.next)
        if token.previous.text in syntax.MEMBER_ACCESS:
            self._rename(token, table["members"].get(text))
        elif is_call and (pieces := table["calls"].get(text, {}).get(str(len(given)))):
            self._reshape(token, given, pieces, rule("from-hip-call", old=text))
        elif is_call and text == "HIP_KERNEL_NAME":
            self._reshape(token, given, [""] * (len(given) + 1), rule("from-hip-call", old=text))
        elif is_call and text == "hipLaunchKernelGGL" and given[4:]:
            pieces = ["", "<<<", "", "", "", *([">>>(", *[""] * (len(given) - 6), ")"] if given[5:] else [">>>()"])]
            self._reshape(token, given, pieces, rule("from-hip-launch"))
        elif is_call and text in _MASKLESS:
            self._replace(token, token.next, f"{text}_sync(0xffffffff, ", rule("from-hip-mask", old=text))
        elif text == "warpSize" and self._needs_constant(token):
            self._replace(token, token, "32", rule("from-hip-warp-size"))
        elif index := _INDEX.fullmatch(text):
            self._rename(token, f"{index[1][0].lower()}{index[1][1:]}.{index[2]}")
        elif text == "hip" and (token.previous.previous.text in {"thrust", "system"} or token.next.text == "##"):
            self._rename(token, "cuda")
        elif new := _names().get(text) or _by_prefix(text):
            self._rename(token, new)
        elif _OF_HIP.fullmatch(text) and (token in self._parsed.meanings or text in table["calls"] or is_call):
            self._note(token, "no-counterpart")

    def _needs_constant(self, name: Token) -> bool:
        """HIP's may be used where C++ wants a constant, and on the host. CUDA's may not."""
        bodies = (own for own in self._parsed.functions if own.on_device and own.body.file == name.file)
        in_device_code = any(
            own.body.partner and own.body.start < name.start < own.body.partner.start for own in bodies
        )
        words = set(syntax.statement_around(name).words) if in_device_code else set()
        in_template = name.previous.text in {"<", ","} and name.next.text in {">", ">>"}
        return not in_device_code or in_template or bool(words & {"__shared__", "constexpr", "const", "static_assert"})

    def _note_wide_wavefronts(self) -> None:
        tokens = self._parsed.tokens
        if any(token.text.removesuffix("_sync") in _MASKLESS for token in tokens):
            lines = {(token.file, token.line) for token in tokens if _OF_LANES.search(token.text)}
            for token in (own for own in tokens if own.text in {"64", "63"} and (own.file, own.line) in lines):
                self._note(token, "wide-wavefront")

    def _rename(self, token: Token, new: str | None) -> None:
        if new:
            self._replace(token, token, new, rule("from-hip", old=token.text, new=new))

    def _reshape(self, name: Token, given: list[Span], pieces: list[str], why: Rule) -> None:
        """Only what lies around the arguments is replaced, so that they can have edits of their own."""
        closing = name.next.partner or name
        starts = [name.start, *(span.last.end for span in given)]
        ends = [*(span.first.start for span in given), closing.end]
        for index, (start, end, text) in enumerate(zip(starts, ends, pieces, strict=True)):
            if text or index in {0, len(given)}:
                self._edits[name.file].append(_Edit(start, end, text))
        self._changes += [(name.file, Change(line, why)) for line in range(name.line, closing.line + 1)]

    def _replace(self, first: Token, last: Token, text: str, why: Rule) -> None:
        self._edits[first.file].append(_Edit(first.start, last.end, text))
        self._changes.append((first.file, Change(first.line, why)))

    def _note(self, token: Token, id: str) -> None:
        text = tables.note_texts()[id]
        note = Note(token.file, token.line, text.severity, id, text.message.format(name=token.text))
        self._notes.setdefault((id, token.text), note)

    def _edited(self, file: SourceFile) -> SourceFile:
        return SourceFile(file.name, "".join(_pieces(file.text, sorted(self._edits[file.name]))))


def _pieces(text: str, edits: list[_Edit]) -> Iterator[str]:
    """What an edit replaces keeps its line breaks, and the comments ahead of them."""
    position = 0
    for edit in edits:
        breaks = re.findall(r"[ \t]*(?://[^\n]*|\\)?\n[ \t]*", text[edit.start : edit.end])
        yield from (text[position : edit.start], edit.text.rstrip() if breaks else edit.text, *breaks)
        position = edit.end
    yield text[position:]


def _by_prefix(name: str) -> str | None:
    forms = (new + name.removeprefix(old) for old, new in _PREFIXES if name.startswith(old) and name != old)
    known = (form for form in forms if form in tables.cuda_names())
    return next(known, None)
