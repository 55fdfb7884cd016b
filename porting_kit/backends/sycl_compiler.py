"""Compiles a SYCL program's files. DPC++'s own device and the checker share the objects."""

import contextlib
import functools
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from porting_kit.backends import precompiled
from porting_kit.backends.sycl_implementations import Implementation
from porting_kit.errors import SourceError
from porting_kit.monitor import Monitor
from porting_kit.recording import library_calls, linking
from porting_kit.source import libraries
from porting_kit.source.files import SYCL_HEADERS, SourceFile, Sources
from porting_kit.source.tokens import Token
from porting_kit.source.unit_cache import Layout
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import run_tool, side_by_side

SUB_GROUP_SIZE = "SUB_GROUP_SIZE"  # the macro by which a port leaves that to its build


def with_sub_group_size(sources: Sources, lanes: int) -> Sources:
    return replace(sources, defines=(*sources.defines, f"{SUB_GROUP_SIZE}={lanes}"))


def is_in_condition(token: Token) -> bool:
    """Of `#if`, `#elif` or one of their forms."""
    return bool(token.directive and token.directive.next.text.startswith(("if", "elif")))


@dataclass(frozen=True)
class SyclCompiler:
    sycl: Implementation
    sources: Sources
    monitor: Monitor

    @property
    def common(self) -> list[str]:
        return [*self.sycl.command, "-O2", "-fPIC"]

    @property
    def inputs(self) -> object:
        """For a cache's key."""
        return self.sources, self.sycl.command, self.sycl.offload, self.sycl.is_hooked, self._version

    @property
    def _version(self) -> int:
        """A fetched compiler has its version in its path."""
        return 0 if self.sycl.prefix else Path(self.sycl.command[0]).stat().st_mtime_ns

    def objects(self, for_host: Sequence[str] = ()) -> list[Path]:
        """Device variables of one name pair up by their order, so the files that were CUDA come first."""

        def options(unit: SourceFile) -> list[str]:
            own = (*linking.LINE_TABLES, "-ffp-contract=off", *for_host)
            return [word for flag in own for word in (*self.sycl.for_host * self._offloads(unit), flag)]

        units = sorted(self.sources.units, key=lambda unit: ".sycl." not in unit.name)
        return self._compiled("sycl-objects", for_host, units, options, ".o")

    def device_code(self, options: Sequence[str]) -> list[Path]:
        """`options` make it bitcode."""
        units = list(filter(self._offloads, self.sources.units))
        return self._compiled("sycl-bitcode", options, units, lambda _: list(options), ".bc")

    def openmp(self) -> tuple[list[str], list[str]]:
        """To compile and to link. The fetched DPC++ is packaged without an OpenMP runtime, so it borrows clang's."""
        if not self.sources.uses_openmp:
            return [], []
        if not self.sycl.prefix:
            return ["-fopenmp"], ["-fopenmp"]
        prefix = store.ensure(catalog.CLANG, self.monitor)
        library = [str(prefix / "lib/libomp.so"), "-Wl,--enable-new-dtags", f"-Wl,-rpath,{prefix / 'lib'}"]
        return ["-Xarch_host", "-fopenmp", "-idirafter", str(prefix / "lib/clang/21/include")], library

    def mkl_options(self, objects: Sequence[Path], folder: Path) -> list[str]:
        """To link these objects in `folder`, with their calls of oneMKL recorded."""
        _, mkl = libraries.sycl_flags(self.sources, self.monitor)
        if not (mkl and self.sycl.is_hooked and (wraps := library_calls.wrappers(objects, folder, self.monitor))):
            return mkl
        command = [*self.common, *linking.LINE_TABLES, "-c", library_calls.SOURCE, "-o", "calls.o"]
        run_tool(command, folder, self.monitor, self.sycl.build_environment)
        return ["calls.o", *wraps, *mkl]

    def _offloads(self, unit: SourceFile) -> bool:
        """A file with no SYCL in it compiles several times faster without offloading."""
        return self.sources.unit_count == 1 or bool(self.sources.system_headers(unit) & SYCL_HEADERS)

    def _compiled(
        self,
        kind: str,
        variant: Sequence[str],
        units: Sequence[SourceFile],
        options: Callable[[SourceFile], list[str]],
        suffix: str,
    ) -> list[Path]:
        names, sycl = [f"unit-{index}{suffix}" for index in range(len(units))], self.sycl

        def make(folder: Path) -> None:
            layout = Layout(self.sources, folder, self.sources.write(folder))
            start = [*self.common, *self.openmp()[0], *libraries.sycl_flags(self.sources, self.monitor)[0]]

            def compile_unit(unit: SourceFile, name: str) -> None:
                def run(header_first: bool) -> None:
                    command = self._command(start, unit, options(unit), folder, header_first)
                    command += ["-o", layout.product(name)]
                    made = layout.made(unit, command, self.monitor, sycl.build_environment, self._version)
                    shutil.copy(made / name, folder)

                # SYCL's header goes ahead of the defines, so that -DN=8 does not break it. But then a kernel that is
                # named as one of SYCL's classes is not found.
                if self.sources.has_prelude(unit) and precompiled.names_kernels(unit, self.sources):
                    with contextlib.suppress(SourceError):
                        return run(header_first=False)
                return run(header_first=True)

            side_by_side(functools.partial(compile_unit, *job) for job in zip(units, names, strict=True))

        folder = cached(kind, (self.inputs, tuple(variant)), make, self.monitor)
        return [folder / name for name in names]

    def _command(
        self, start: list[str], unit: SourceFile, options: list[str], folder: Path, header_first: bool
    ) -> list[str | Path]:
        sycl, sources, offloads = self.sycl, self.sources, self._offloads(unit)
        standard, *own = sources.flags(folder, unit, "sycl/sycl.hpp" if offloads and header_first else None)
        command: list[str | Path] = [*start, standard, *clang.LENIENCE, *sycl.offload * offloads, *options]
        if offloads and not sycl.is_hooked:
            command += ["-include", linking.NATIVE / "recorded_sycl.h", "-isystem", linking.NATIVE]
        elif offloads and precompiled.applies_to(unit, sources):
            command += precompiled.flags(command, folder / f"unit-{sources.units.index(unit)}", self.monitor)
        if offloads and sycl.is_hooked:
            # It names static device_globals. DPC++ would draw another for the checker's kernels than for the host.
            command += ["-Xclang", f"-fsycl-unique-prefix=unit{sources.units.index(unit)}"]
        for hooks in libraries.sycl_hooks(sources) if offloads else ():
            command += ["-include", hooks]
        language = ["c", *clang.C_LENIENCE] if sources.language(unit) == "c" else ["c++"]
        return [*command, *own, "-isystem", clang.INCLUDE / "common", "-c", "-x", *language, unit.argument]
