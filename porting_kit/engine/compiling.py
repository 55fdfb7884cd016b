"""Compiles a program's files, unedited: each host half to an object file, and each device half as far as LLVM IR."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from porting_kit.engine import ir, ptx, units
from porting_kit.engine.tools import Tools
from porting_kit.errors import BuildError
from porting_kit.monitor import Monitor
from porting_kit.recording import linking
from porting_kit.source import libraries, preamble
from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.unit_cache import Layout, printed_in
from porting_kit.toolchains import clang
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.toolchains.rocm import Rocm

Side = Literal["host", "device"]

# Device code contracts within a statement, as in DPC++'s precise mode. Host code does not, as under nvcc.
_CONTRACTION = {"device": "-ffp-contract=on", "host": "-ffp-contract=off"}
# Optimised as CPU code after lowering, not as GPU code before it. The debug information gives the types' layouts.
_UNOPTIMISED_IR = ("-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes")
_PRECOMPILE = ("-S", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-fpch-instantiate-templates")
# Version 5 would have each file's checksum, which changes with its host code.
_FULL_DEBUG_INFO = ("-gdwarf-4", "-fstandalone-debug", "-fdebug-compilation-dir=.", "--cuda-noopt-device-debug")
_ANY_ARCHITECTURE = "gfx942"  # the host's half is the same for all


class Compiler(Tools):
    """With the kit's own headers, and the stand-ins for libraries."""

    def __init__(self, sources: Sources, dialect: clang.GpuDialect, folder: Path, monitor: Monitor) -> None:
        super().__init__(folder, monitor)
        self.sources, self.dialect = sources, dialect
        self.openmp = ["-fopenmp=libomp"] if sources.uses_openmp else []
        self._layout = Layout(sources, folder, self._write())
        self._flags = list(map(self._own_flags, sources.units))

    @property
    def gpu_units(self) -> list[int]:
        found = [index for index, unit in enumerate(self.sources.units) if self.sources.language(unit) == "gpu"]
        if not found:
            raise BuildError("none of these files is CUDA. Name a .cu file too")
        return found

    def host(self, index: int, instrumented: Callable[[str], str] | None = None) -> Path:
        """Returns the object file. `instrumented` rewrites its IR on the way."""
        options, name = [*linking.LINE_TABLES, *self.openmp], f"host-{index}.o"
        if self.sources.language(self.sources.units[index]) == "gpu":
            # clang registers kernels only when it is given a GPU binary to embed. This one tells the units apart.
            (binary := self.folder / f"unit-{index}").write_text(units.suffix(index) + "\0")
            options += ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", str(binary)]
        if not instrumented:
            return (
                self.compile(index, "host", _ANY_ARCHITECTURE, *options, "-c", "-o", self._layout.product(name)) / name
            )
        text = printed_in(self.compile(index, "host", _ANY_ARCHITECTURE, *options, *_UNOPTIMISED_IR, "-o", "-"))
        written = self.written(f"host-{index}.ll", instrumented(text))
        self.run("clang++", "-w", "-O2", "-fPIE", *linking.LINE_TABLES, "-c", written, "-o", name)
        return self.folder / name

    def check_host(self, index: int) -> None:
        self.compile(index, "host", _ANY_ARCHITECTURE, *self.openmp, "-fsyntax-only")

    def device_texts(self, architectures: Sequence[str]) -> dict[str, dict[int, str]]:
        """Each file's IR, by architecture and by its index."""

        def text(architecture: str, index: int) -> str:
            return printed_in(
                self.compile(index, "device", architecture, *_UNOPTIMISED_IR, *_FULL_DEBUG_INFO, "-o", "-")
            )

        indices = self.gpu_units
        texts = iter(side_by_side(functools.partial(text, name, index) for name in architectures for index in indices))
        return {name: {index: next(texts) for index in indices} for name in architectures}

    def device_code(self, by_unit: Mapping[int, str]) -> tuple[ir.Module, set[str]]:
        """In one address space. Also the variables that several files share."""
        texts, shared = list(by_unit.values()), set[str]()
        if texts[1:]:
            modules = {index: ir.read_module(text) for index, text in by_unit.items()}
            texts, shared = [module.text() for module in units.apart(modules)], units.shared_variables(modules.values())
        text = self.linked(texts)
        if ir.has_assembly(text):
            flags = "-O2", _CONTRACTION["device"], *_UNOPTIMISED_IR, *_FULL_DEBUG_INFO
            text = ptx.lowered(self, ir.read_module(text), flags, only_libraries=self.dialect == "hip")
        return ir.read_module(text, one_space=True), shared

    def linked(self, texts: list[str], name: str = "unit") -> str:
        """One module, so that a kernel can call a function in another file."""
        names = [self.written(f"{name}-{index}.ll", text) for index, text in enumerate(texts)]
        return self.run("llvm-link", "-S", *names) if texts[1:] else texts[0]

    def compile(self, index: int, side: Side, architecture: str, *options: str) -> Path:
        """Returns the folder of what it has made."""
        command = self._command(index, side, architecture, *options)
        return self._layout.made(self.sources.units[index], command, self.monitor)

    def _command(self, index: int, side: Side, architecture: str, *options: str) -> list[str | Path]:
        sources, unit = self.sources, self.sources.units[index]
        optimising = ["-O2", _CONTRACTION[side]]
        if (language := sources.language(unit)) == "gpu":
            reading = [*self._language_flags(unit, side, architecture), *optimising]
            reading += preamble.flags(self._precompiling, reading, sources, unit, self._header(unit), self.monitor)
        else:
            reading = [*self._plain_flags(language), *optimising]
        return [self.prefix / "bin/clang++", *reading, *self._flags[index], *options, unit.argument]

    def _precompiling(self, flags: list[str], product: str) -> list[str | Path]:
        return [self.prefix / "bin/clang++", *flags, *_PRECOMPILE, os.devnull, "-o", product]

    def _write(self) -> Path:
        return self.sources.write(self.folder, on_engine=True)

    def _header(self, unit: SourceFile) -> str | None:
        return clang.RUNTIME_HEADERS[self.dialect] if self.sources.language(unit) == "gpu" else None

    def _own_flags(self, unit: SourceFile) -> list[str]:
        own = self.sources.flags(self.folder, unit, self._header(unit))
        return own + libraries.engine_flags(self.sources, unit, self.dialect, self.monitor)

    def _language_flags(self, unit: SourceFile, side: Side, architecture: str) -> list[str]:
        return clang.language_flags(self.prefix, self.dialect, side)

    def _plain_flags(self, language: str) -> list[str]:
        return clang.plain_flags(self.prefix, self.dialect, language)


class RocmCompiler(Compiler):
    """With AMD's headers. A port gets nothing that it does not include. `ahead` is searched before them."""

    def __init__(
        self, sources: Sources, rocm: Rocm, folder: Path, monitor: Monitor, ahead: Sequence[Path] = ()
    ) -> None:
        self.rocm, self._ahead = rocm, clang.search_flags("-isystem", ahead)
        super().__init__(sources, "hip", folder, monitor)

    def _write(self) -> Path:
        return self.sources.write(self.folder)

    def _header(self, unit: SourceFile) -> str | None:
        header = super()._header(unit)
        return header if header in self.sources.system_headers(unit) else None

    def _own_flags(self, unit: SourceFile) -> list[str]:
        return self.sources.flags(self.folder, unit, self._header(unit))

    def _language_flags(self, unit: SourceFile, side: Side, architecture: str) -> list[str]:
        switches = [f"-D{name}=" for name in preamble.switches(unit)]
        return [*self._ahead, *self.rocm.language_flags(self.prefix, side, architecture), *switches]

    def _plain_flags(self, language: str) -> list[str]:
        return [*self._ahead, *self.rocm.plain_flags(self.prefix, language)]
