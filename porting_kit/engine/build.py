"""Builds a CUDA or HIP source, unedited, into a program that runs on the CPU engine."""

import functools
import itertools
import shutil
from collections.abc import Callable
from pathlib import Path

from porting_kit import features, machine
from porting_kit.engine import description, device_half, ir, native, random_rounding
from porting_kit.engine.compiling import Compiler, RocmCompiler
from porting_kit.engine.lowering import Form
from porting_kit.engine.targets import architectures_for
from porting_kit.features.library import Library
from porting_kit.monitor import Monitor
from porting_kit.recording import linking
from porting_kit.recording.layout import DeviceCode
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.toolchains import cache, catalog, clang, store
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.toolchains.rocm import Rocm

_AHEAD_OF_ROCM = features.paths("include/ahead_of_rocm")
_UNIT_MARK = "__hip_cuid_"  # the same in every file, since they share a precompiled header


def build(
    sources: Sources,
    dialect: clang.GpuDialect,
    link_flags: tuple[str, ...],
    monitor: Monitor,
    form: Form = "plain",
    rocm: Rocm | None = None,
) -> tuple[Path, DeviceCode]:
    """With `rocm`, HIP is built from AMD's headers, and otherwise from the kit's."""

    def make(folder: Path) -> None:
        if not rocm:
            return _make_program(Compiler(sources, dialect, folder, monitor), link_flags, form)
        headers = sources.all_system_headers
        ahead = [own for own in _AHEAD_OF_ROCM if any((own / header).is_file() for header in headers)]
        if ahead and form == "plain":
            _check_as_written(RocmCompiler(sources, rocm, folder, monitor))
        return _make_program(RocmCompiler(sources, rocm, folder, monitor, ahead), link_flags, form)

    inputs = sources, link_flags, store.ensure(catalog.CLANG, monitor), rocm, machine.processor_flags()
    folder = cache.cached(dialect, (*inputs, form), make, monitor)
    return folder / "program", DeviceCode.from_json((folder / "code.json").read_bytes())


def describe(sources: Sources, dialect: clang.GpuDialect, monitor: Monitor) -> DeviceCode:
    """The types and traits of device code that another compiler builds."""

    def make(folder: Path) -> None:
        compiler = Compiler(sources, dialect, folder, monitor)
        module, _ = compiler.device_code(compiler.device_texts([""])[""])
        (folder / "code.json").write_bytes(description.describe(module, ir.DebugInfo(module.metadata)).to_json())

    folder = cache.cached(f"{dialect}-described", (sources, store.ensure(catalog.CLANG, monitor)), make, monitor)
    return DeviceCode.from_json((folder / "code.json").read_bytes())


def check(sources: Sources, rocm: Rocm, monitor: Monitor) -> None:
    """That HIP compiles with AMD's headers."""

    def make(folder: Path) -> None:
        _check_as_written(RocmCompiler(sources, rocm, folder, monitor))

    cache.cached("hip-checked", (sources, store.ensure(catalog.CLANG, monitor), rocm), make, monitor)


def _check_as_written(compiler: RocmCompiler) -> None:
    side_by_side(functools.partial(compiler.check_host, index) for index in range(compiler.sources.unit_count))
    pairs = itertools.product(compiler.gpu_units, architectures_for(compiler.sources))
    side_by_side(
        functools.partial(compiler.compile, index, "device", architecture, "-fsyntax-only")
        for index, architecture in pairs
    )


def _make_program(compiler: Compiler, link_flags: tuple[str, ...], form: Form) -> None:
    hosts = [functools.partial(_host_object, compiler, index, form) for index in range(compiler.sources.unit_count)]
    steps: list[Callable[[], object]] = [lambda: device_half.built(compiler, form), *hosts]
    device, *made = side_by_side(steps)
    assert isinstance(device, device_half.Built)
    changes = [f"--globalize-symbol={name}" for name in device.exported]
    if made[1:] and isinstance(compiler, RocmCompiler):
        changes.append(f"--localize-symbol={_UNIT_MARK}")
    objects = [f"linked-{index}.o" if changes else str(host) for index, host in enumerate(made)]
    if changes:
        pairs = zip(made, objects, strict=True)
        side_by_side(functools.partial(compiler.run, "objcopy", *changes, str(host), own) for host, own in pairs)
    linked = [*native.objects(compiler, form), *linking.FLAGS, *link_flags, "-lmvec", *compiler.openmp]
    linked += [f"-L{compiler.prefix / 'lib'}", f"-Wl,-rpath,{compiler.prefix / 'lib'}"] if compiler.openmp else []
    linked += compiler.sources.outside.link_flags()
    compiler.run("clang++", *objects, device.folder / "device.o", *linked, "-o", "program")
    shutil.copy(device.folder / "code.json", compiler.folder)
    for intermediate in [*compiler.folder.glob("*.o"), *compiler.folder.glob("*.ll")]:
        intermediate.unlink()


def _host_object(compiler: Compiler, index: int, form: Form) -> Path:
    if form == "rounding" and any(map(_works_as_host_code, libraries.used(compiler.sources))):
        return compiler.host(index, random_rounding.instrumented_host)
    return compiler.host(index)


def _works_as_host_code(library: Library) -> bool:
    return bool(library.linked) and not library.on_engine
