"""Records a program's calls into a shared library: oneMKL, or a vendor's. The linker puts a wrapper around each."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from porting_kit import features
from porting_kit.monitor import Monitor
from porting_kit.recording import mkl_pointers
from porting_kit.recording.linking import NATIVE
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.compiler import run_tool

SOURCE = "library-calls.cpp"

_CALLS = [library.calls for library in features.LIBRARIES if library.calls]
_NAMES = [pair for calls in _CALLS for pair in calls.symbols]
_HEADERS = "wrapped_call.h", "solver_results.h", "wrapped_solver_call.h"


def wrappers(objects: Sequence[str | Path], cwd: Path, monitor: Monitor) -> list[str]:
    """Writes SOURCE in `cwd`, and returns the linker's options. With none, there is nothing to compile."""
    lister = store.ensure(catalog.CLANG, monitor) / "bin/llvm-nm"
    symbols = sorted(set(re.findall(r" U (\w+)$", run_tool([lister, "-u", *objects], cwd, monitor), re.MULTILINE)))
    names = {
        symbol: name(found)
        for symbol in symbols
        for pattern, name in _NAMES
        if (found := re.fullmatch(pattern, symbol))
    }
    of_mkl = [symbol for symbol in names if symbol.startswith("_ZN6oneapi")]
    signatures = run_tool([lister.with_name("c++filt"), *of_mkl], cwd, monitor).splitlines() if of_mkl else []
    (cwd / SOURCE).write_text(source(names, dict(zip(of_mkl, signatures, strict=True))))
    return [f"-Wl,--wrap={symbol}" for symbol in names]


def source(names: Mapping[str, str], signatures: Mapping[str, str] | None = None) -> str:
    """The wrappers of these symbols, each with the name that its calls are recorded by. `signatures` are oneMKL's."""
    lines = [(NATIVE / header).read_text().replace("#pragma once", "") for header in _HEADERS]
    for symbol, name in names.items():
        returns_event = "::" in name and symbol.startswith("_Z") and "6buffer" not in symbol
        if check := mkl_pointers.check(symbol, signatures[symbol]) if signatures and symbol in signatures else "":
            lines.append(check)
        first = f"(Check)check_{symbol}" if check else "note_buffers" if "6buffer" in symbol else "no_check"
        if afterwards := "".join(calls.afterwards(symbol) for calls in _CALLS):
            lines.append(f'PK_WRAP_SOLVER({symbol}, {first}, "{name}", {int(symbol.startswith("_Z"))}, {afterwards})')
        else:
            lines.append(f'PK_WRAP({symbol}, {first}, "{name}", {int(returns_event)})')
    return "\n".join(lines)
