"""Records a program's calls into a shared library: oneMKL, or a vendor's. The linker puts a wrapper around each."""

import re
from collections.abc import Sequence
from pathlib import Path

from porting_kit import features
from porting_kit.monitor import Monitor
from porting_kit.recording.linking import NATIVE
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.compiler import run_tool

SOURCE = "library-calls.cpp"

_NAMES = [pair for library in features.LIBRARIES if library.calls for pair in library.calls.symbols]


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
    lines = [(NATIVE / "wrapped_call.h").read_text()]
    for symbol, name in names.items():
        returns_event = "::" in name and symbol.startswith("_Z") and "6buffer" not in symbol
        lines.append(f'PK_WRAP({symbol}, "{name}", {int(returns_event)})')
    (cwd / SOURCE).write_text("\n".join(lines))
    return [f"-Wl,--wrap={symbol}" for symbol in names]
