"""Records a program's calls into a shared library: oneMKL, or a vendor's. The linker puts a wrapper around each."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from porting_kit.monitor import Monitor
from porting_kit.recording.linking import NATIVE
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.compiler import run_tool

SOURCE = "library-calls.cpp"

# By the names that the engine gives them. What has none is no step, but what it allocates is workspace too.
_NAMES: tuple[tuple[str, Callable[[re.Match[str]], str]], ...] = (
    (r"_ZN6oneapi3mkl4blas12column_major(\d+)(.*)", lambda found: f"blas::{found[2][: int(found[1])]}"),
    (r"_ZN6oneapi3mkl3dft\d+(compute_(?:for|back)ward).*", lambda found: f"dft::{found[1]}"),
    (r"_ZN6oneapi3mkl(3dft.*6commit|6lapack).*", lambda _: ""),
    (
        r"(?:cu|hip)blas(?!Create|Destroy|Set)(?:Sc(?=asum|nrm2)|Dz|Cs(?=scal)|Zd(?=scal)|(I)[sdcz]|(?=\w+Ex)|[HSDCZ])"
        r"(\w[a-z2]+?)(?:(?:Strided)?(Batched))?(?:Ex)?(?:_v2)?",
        lambda found: _of_blas(*found.groups()),
    ),
)


def _of_blas(index: str | None, routine: str, batched: str | None) -> str:
    if routine in {"getrf", "getrs", "getri", "gels"}:
        return ""
    return f"blas::{'i' * bool(index)}{routine.lower().replace('geam', 'omatadd')}{'_batch' * bool(batched)}"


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
