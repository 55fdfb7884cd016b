"""Builds a CUDA or HIP source, unedited, into a program that runs on the CPU engine."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from porting_kit.engine import lowering, units, vector_math
from porting_kit.errors import BuildError
from porting_kit.monitor import Monitor
from porting_kit.recording import linking
from porting_kit.recording.layout import DeviceCode
from porting_kit.source import libraries, preamble
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import PACKAGE, cached, digest_of
from porting_kit.toolchains.compiler import run_tool, side_by_side

# Device code contracts within a statement, as in DPC++'s precise mode. Host code does not, as under nvcc.
_CONTRACTION = {"device": "-ffp-contract=on", "host": "-ffp-contract=off"}
# Optimised as CPU code after lowering, not as GPU code before it. The debug information gives the types' layouts.
_UNOPTIMISED_IR = ("-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes")
_PRECOMPILE = ("-S", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-fpch-instantiate-templates")
_FULL_DEBUG_INFO = ("-g", "-fstandalone-debug", "-fdebug-compilation-dir=.", "--cuda-noopt-device-debug")


def build(
    sources: Sources, dialect: clang.GpuDialect, link_flags: tuple[str, ...], monitor: Monitor, checked: bool = False
) -> tuple[Path, DeviceCode]:
    prefix = store.ensure(catalog.CLANG, monitor)
    compiler = prefix / "bin/clang++"

    def make(folder: Path) -> None:
        job = _Job(sources, dialect, prefix, folder, monitor)
        objects = [f"host-{index}.o" for index in range(sources.unit_count)]
        steps: list[Callable[[], tuple[str, ...] | None]] = [functools.partial(job.device, checked)]
        steps += [functools.partial(job.host, index, name) for index, name in enumerate(objects)]
        exported = [f"--globalize-symbol={name}" for name in side_by_side(steps)[0] or ()]
        for host in objects if exported else ():
            run_tool([prefix / "bin/objcopy", *exported, host], folder, monitor)
        linked = [
            *_library_objects(compiler, sources, monitor),
            *map(str, _runtime_objects(compiler, monitor, checked)),
            *linking.FLAGS,
            *link_flags,
            "-lmvec",
            *job.openmp,
        ]
        linked += [f"-L{prefix / 'lib'}", f"-Wl,-rpath,{prefix / 'lib'}"] if job.openmp else []
        run_tool([compiler, *objects, "device.o", *linked, "-o", "program"], folder, monitor)
        for intermediate in [*folder.glob("*.o"), *folder.glob("*.ll")]:
            intermediate.unlink()

    folder = cached(
        dialect, (sources, link_flags, prefix, _kit(), vector_math.processor_flags(), checked), make, monitor
    )
    return folder / "program", DeviceCode.from_json((folder / "code.json").read_bytes())


def describe(sources: Sources, dialect: clang.GpuDialect, monitor: Monitor) -> DeviceCode:
    """The types and traits of device code that another compiler builds."""
    prefix = store.ensure(catalog.CLANG, monitor)

    def make(folder: Path) -> None:
        job = _Job(sources, dialect, prefix, folder, monitor)
        (folder / "code.json").write_bytes(lowering.describe(job.join(job.device_halves())).to_json())

    folder = cached(f"{dialect}-described", (sources, prefix, _kit()), make, monitor)
    return DeviceCode.from_json((folder / "code.json").read_bytes())


def _kit() -> str:
    return digest_of("engine", "recording/layout.py", *linking.KIT_FILES, *clang.KIT_FILES)


class _Job:
    """The compilations of one build, in `folder`."""

    def __init__(self, sources: Sources, dialect: clang.GpuDialect, prefix: Path, folder: Path, monitor: Monitor):
        self._sources, self._dialect, self._folder, self._monitor = sources, dialect, folder, monitor
        self._prefix, self._cwd = prefix, sources.write(folder, on_engine=True)
        self._languages = [sources.language(unit) for unit in sources.units]
        self._flags = [
            sources.flags(folder, unit, clang.RUNTIME_HEADERS[dialect] if language == "gpu" else None)
            + libraries.engine_flags(sources, unit, monitor)
            for unit, language in zip(sources.units, self._languages, strict=True)
        ]
        self.openmp = ["-fopenmp=libomp"] if sources.uses_openmp else []

    def host(self, index: int, name: str) -> None:
        options = [*linking.LINE_TABLES, *self.openmp, "-c", "-o", str(self._folder / name)]
        if self._languages[index] == "gpu":
            # clang registers kernels only when it is given a GPU binary to embed. This one tells the units apart.
            (binary := self._folder / f"unit-{index}").write_text(units.suffix(index))
            options += ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", str(binary)]
        self._compile(index, "host", *options)

    def device_halves(self) -> dict[int, str]:
        """The IR of each unit that has any."""
        indices = [index for index, language in enumerate(self._languages) if language == "gpu"]
        if not indices:
            raise BuildError("none of these files is CUDA. Name a .cu file too")
        options = [*_UNOPTIMISED_IR, *_FULL_DEBUG_INFO, "-o", "-"]
        texts = side_by_side(functools.partial(self._compile, index, "device", *options) for index in indices)
        return dict(zip(indices, texts, strict=True))

    def device(self, checked: bool) -> tuple[str, ...]:
        """Returns the variables that the host's object files must export."""
        halves = self.device_halves()
        joined = self.join(halves)
        try:
            managed = self._lower(joined, "checked" if checked else "split")
        except BuildError:
            if checked:
                raise
            # If the fault is the program's, it comes again. If not, the report says that fibers ran, and why.
            managed = self._lower(joined, "fibers")
        return (*managed, *(units.shared_variables(list(halves.values())) if len(halves) > 1 else ()))

    def _lower(self, text: str, form: lowering.Form) -> tuple[str, ...]:
        lowered = lowering.lower(text, self._dialect, self._optimise, form)
        (self._folder / "device.ll").write_text(lowered.text, errors="surrogateescape")
        (self._folder / "code.json").write_bytes(lowered.code.to_json())
        self._run("clang++", "-w", "-O2", "-march=native", "-c", "device.ll")
        return lowered.managed

    def join(self, texts: dict[int, str]) -> str:
        """One module, so that a kernel can call a function in another file."""
        if len(texts) == 1:
            return next(iter(texts.values()))
        for index, text in units.apart(texts):
            (self._folder / f"unit-{index}.ll").write_text(text, errors="surrogateescape")
        return self._run("llvm-link", "-S", *(f"unit-{index}.ll" for index in texts))

    def _optimise(self, text: str, passes: str) -> str:
        (self._folder / "before.ll").write_text(text, errors="surrogateescape")
        return self._run("opt", "-S", f"-passes={passes}", "before.ll")

    def _run(self, tool: str, *arguments: str) -> str:
        return run_tool([self._prefix / "bin" / tool, *arguments], self._folder, self._monitor)

    def _precompiling(self, flags: list[str], product: str) -> list[str | Path]:
        return [self._prefix / "bin/clang++", *flags, *_PRECOMPILE, os.devnull, "-o", product]

    def _compile(self, index: int, side: Literal["host", "device"], *options: str) -> str:
        sources, unit = self._sources, self._sources.units[index]
        optimising = ["-O2", _CONTRACTION[side if sources.contracts else "host"]]
        if (language := self._languages[index]) == "gpu":
            reading = [*clang.language_flags(self._prefix, self._dialect, side), *optimising]
            header = clang.RUNTIME_HEADERS[self._dialect]
            reading += preamble.flags(self._precompiling, reading, sources, unit, header, self._monitor)
        else:
            reading = [*clang.plain_flags(self._prefix, self._dialect, language), *optimising]
        command: list[str | Path] = [
            self._prefix / "bin/clang++",
            *reading,
            *self._flags[index],
            *options,
            unit.argument,
        ]
        return run_tool(command, self._cwd, self._monitor)


def _runtime_objects(compiler: Path, monitor: Monitor, checked: bool) -> list[Path]:
    command = [str(compiler), "-mno-red-zone", "-ftls-model=local-exec", f"-I{clang.INCLUDE / 'common'}"]
    folders = ("engine/runtime", "include/common")
    objects = linking.native_objects("runtime", command, folders, monitor)
    if checked:
        command.append(f"-I{PACKAGE / folders[0]}")
        objects += linking.native_objects("checker", command, ["engine/checker"], monitor, alongside=folders)
    return objects


def _library_objects(compiler: Path, sources: Sources, monitor: Monitor) -> list[str]:
    found: list[str] = []
    for library in (each for each in libraries.used(sources) if each.linked and each.on_engine):
        assert library.on_engine
        prefix = store.ensure(library.on_engine, monitor)
        command = [str(compiler), f"-I{clang.INCLUDE / 'common'}", f"-I{prefix / 'include/eigen3'}"]
        folders = [f"engine/libraries/{library.linked}"]
        found += map(
            str, linking.native_objects(library.linked, command, folders, monitor, alongside=["include/common"])
        )
        if library is libraries.BLAS:
            found += [str(prefix / "lib/libopenblas.so.0"), f"-Wl,-rpath,{prefix / 'lib'}"]
    return found
