"""Precompiles SYCL's header, which is most of the work in compiling a port.

DPC++'s driver cannot do that, so its two compiler commands are asked for and run with another action. Given the folder
of both results, each pass picks the one that was made with its own options.
"""

import functools
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from porting_kit.monitor import Monitor
from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.tokens import END, Span, Token
from porting_kit.toolchains import own_sources
from porting_kit.toolchains.cache import PACKAGE, cached
from porting_kit.toolchains.compiler import clean_environment, run_tool, side_by_side
from porting_kit.toolchains.process import Limits, run_process

_HEADER, _AFTER = "backends/headers/precompiled.h", "backends/headers/after_precompiled.h"
_INDICES = frozenset({"nd_item", "item", "id"})
_DROPPED = ("-emit-llvm-bc", "-emit-obj", "-fsycl-int-")
_DROPPED_WITH_VALUE = frozenset({"-o", "-include-internal-header", "-include-internal-footer", "-dependency-filter"})


def applies_to(unit: SourceFile, sources: Sources) -> bool:
    """Only if nothing but system headers comes first, so that the file means the same with it and without."""
    if names_kernels(unit, sources):
        return False
    for directive in (token for token in unit.tokens if token.directive in {token, None}):
        header = directive.next.next
        if header.kind != "header" or header.text[0] != "<":
            return False
        if header.text in {"<sycl/sycl.hpp>", "<pk/harness.h>"}:
            return True
    return False


def names_kernels(unit: SourceFile, sources: Sources) -> bool:
    return any(_names_a_kernel(token) for file in sources.closure(unit) for token in file.tokens)


def _names_a_kernel(token: Token) -> bool:
    """By a class, or as a function object. Described after SYCL's header, `kernel` would be taken for SYCL's own."""
    if token.text in {"parallel_for", "parallel_for_work_group", "single_task"}:
        return token.next.text == "<"
    parameters = token.next.next.next if token.text == "operator" and token.next.text == "(" else END
    return bool(parameters.partner) and not _INDICES.isdisjoint(Span(parameters, parameters.partner or END).words)


def flags(command: Sequence[str | Path], scratch: Path, monitor: Monitor) -> list[str]:
    """For a compilation by `command`, which names no file. `scratch` is a new folder for it alone."""
    # The result refers to its source by path, so that needs a home that lasts as long.
    read = own_sources.digest([*command, _HEADER]) + Path(__file__).read_text()
    home = cached("sycl-header", (), lambda folder: _copy(PACKAGE / _HEADER, folder), monitor, read)

    def make(folder: Path) -> None:
        asked = [*command, "-c", "-x", "c++", home / "precompiled.h", "-###"]
        plan = run_process(asked, monitor, Limits(60, 4 << 30, 1 << 20), cwd=folder, env=clean_environment())
        passes = [shlex.split(line) for line in plan.stderr.decode().splitlines() if '"-cc1"' in line]
        action = ["-emit-pch", "-fpch-instantiate-templates", "-fno-pch-timestamp", "-o"]
        side_by_side(
            functools.partial(run_tool, [*_kept(words), *action, f"{index}.pch"], folder, monitor)
            for index, words in enumerate(passes)
        )

    folder = cached("sycl-precompiled", (command, home), make, monitor, read)
    scratch.mkdir()
    kernels = ["-Xclang", f"-fsycl-int-header={scratch / 'kernels-of-this-unit.h'}", "-isystem", str(scratch)]
    return ["-Xclang", "-include-pch", "-Xclang", str(folder), *kernels, "-include", str(PACKAGE / _AFTER)]


def _copy(file: Path, folder: Path) -> None:
    shutil.copyfile(file, folder / file.name)


def _kept(words: list[str]) -> Iterator[str]:
    for before, word in zip(["", *words], words, strict=False):
        if not word.startswith(_DROPPED) and _DROPPED_WITH_VALUE.isdisjoint({before, word}):
            yield word
