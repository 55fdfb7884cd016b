"""Precompiles the headers that a CUDA or HIP file begins with, which are most of the work in reading it."""

import functools
import itertools
import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from porting_kit import features
from porting_kit.monitor import Monitor
from porting_kit.source import libraries, pytorch
from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.tokens import Token
from porting_kit.toolchains import clang, own_sources
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import run_tool

# These mean the same in any order, and when they are included again.
_LARGE = frozenset(
    """algorithm array atomic chrono complex fstream functional iomanip iostream map memory numeric random set sstream
    stdexcept string thread unordered_map vector""".split()  # noqa: SIM905
)
# So do these, but they are read in no time. Left out, they let many more programs share one precompiled header.
_SMALL = frozenset(
    """assert.h cassert cfloat climits cmath cstddef cstdint cstdio cstdlib cstring ctime float.h limits limits.h math.h
    stddef.h stdint.h stdio.h stdlib.h string.h sys/time.h time.h type_traits unistd.h utility""".split()  # noqa: SIM905
)
_COMMON = _LARGE | _SMALL
# Each takes seconds to read, and brings most of its library and of the large ones along.
_TEMPLATES = frozenset({"thrust/device_vector.h", "cub/cub.cuh", "hipcub/hipcub.hpp"})
_GUARD = re.compile(
    r"(?!_[A-Z]\w*_H$)\w+_(H|HH|HPP|CUH|CU)(_INCLUDED)?_*", re.IGNORECASE
)  # not of the C library's form
_PRODUCT = "headers.pch"

# Takes the flags and the file to write, and gives the command that does it.
Precompiler = Callable[[list[str], str], list[str | Path]]


def flags(
    tool: Precompiler,
    language: list[str],
    sources: Sources,
    unit: SourceFile,
    runtime_header: str | None,
    monitor: Monitor,
) -> list[str]:
    """To add to `language`, the flags by which clang reads `unit` and which name none of the user's files."""
    if sources.uses_openmp or any(posixpath.basename(file.name) in _COMMON for file in sources.files):
        return []
    # A define may change what a header declares, and only the runtime's header is read ahead of those.
    headers = set(
        filter(None, [runtime_header] if sources.has_prelude(unit) else _leading(sources, unit, runtime_header))
    )
    headers -= {*_SMALL, clang.RUNTIME_HEADERS["cuda"]}  # CUDA's is among the flags already
    if any(header == pytorch.STAND_IN or pytorch.is_header(header) for header in sources.system_headers(unit)):
        headers = headers - _LARGE | {pytorch.STAND_IN}
    of_library = []
    if headers & _TEMPLATES:
        headers -= _LARGE
        if "cuda" in language:  # and not HIP's mode, in which AMD's libraries need nothing
            of_library = _without_includes(
                libraries.engine_flags(sources, unit, "hip" if "-D__HIP__" in language else "cuda", monitor)
            )
    # The runtime's header comes first, as it does under the vendors' compilers.
    ordered = sorted(headers, key=lambda header: (header != runtime_header, header))
    forced = [word for header in ordered for word in ("-include", header)]
    command = tool([*language, *sources.language_options(unit), *of_library, *forced], _PRODUCT)

    def make(folder: Path) -> None:
        run_tool(command, folder, monitor)

    # libclang refuses what it has saved once a header has another date, as after a reinstall, even with the same text.
    inputs = (command, _dates_of_headers()) if "--save" in command else command
    folder = cached("preamble", inputs, make, monitor, None if of_library else own_sources.digest(command))
    return ["-include-pch", str(folder / _PRODUCT)]


@functools.cache
def _dates_of_headers() -> list[int]:
    folders = [*clang.header_folders("cuda"), *clang.header_folders("common"), *features.paths("include/over_cccl")]
    return [int(path.stat().st_mtime) for folder in folders for path in sorted(folder.rglob("*")) if path.is_file()]


def _without_includes(words: list[str]) -> list[str]:
    return [word for before, word in itertools.pairwise(["", *words]) if "-include" not in {before, word}]


def switches(unit: SourceFile) -> list[str]:
    """The macros with which a HIP file begins, and which its headers must see even if they are read ahead of it."""
    return [token.next.next.text for token in itertools.takewhile(_is_switch, _directives(unit))]


def _is_switch(directive: Token) -> bool:
    name = directive.next.next
    return directive.next.text == "define" and name.text.startswith("HIP") and name.next.directive is not directive


def _directives(unit: SourceFile) -> Iterator[Token]:
    """Any code between them is here too."""
    return (token for token in unit.tokens if token.directive in {token, None})


def _leading(sources: Sources, unit: SourceFile, runtime_header: str | None) -> Iterator[str]:
    for directive in itertools.dropwhile(_is_switch, _with_own_headers(sources, unit, unit, set())):
        header = directive.next.next
        if directive.next.text != "include" or header.kind != "header":
            return
        if (name := header.text[1:-1]) in _COMMON | _TEMPLATES or name == runtime_header:
            yield name
        elif not libraries.of_header(name):
            return


def _with_own_headers(sources: Sources, unit: SourceFile, file: SourceFile, seen: set[str]) -> Iterator[Token]:
    """The directives and code in the order that they are read, without the headers' guards."""
    seen.add(file.name)
    directives = list(_directives(file))
    for directive in directives if file is unit else _without_guard(directives):
        header = directive.next.next
        own = sources.resolve(header, unit) if directive.next.text == "include" and header.kind == "header" else None
        if not own:
            yield directive
        elif own.name not in seen:
            yield from _with_own_headers(sources, unit, own, seen)


def _without_guard(directives: list[Token]) -> list[Token]:
    words = [(own.next.text, own.next.next.text) if own.directive else ("", "") for own in directives]
    if words[:1] == [("pragma", "once")]:
        return directives[1:]
    has_guard = len(words) > 2 and (words[0][0], words[1], words[-1][0]) == ("ifndef", ("define", words[0][1]), "endif")
    # One with a value, or with another kind of name, may be a setting for the headers that follow.
    is_bare = has_guard and directives[1].next.next.next.directive is not directives[1]
    return directives[2:-1] if is_bare and _GUARD.fullmatch(words[0][1]) else directives
