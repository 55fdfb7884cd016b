"""Builds a CUDA or HIP source, unedited, into a program that runs on the CPU engine."""

import functools
import itertools
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from porting_kit import features, machine
from porting_kit.engine import description, ir, native, objects, random_rounding
from porting_kit.engine.amd import generating, joining
from porting_kit.engine.compiling import Compiler, RocmCompiler
from porting_kit.engine.lowering import Form
from porting_kit.engine.targets import Target, architectures_for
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
_DEVICE_HALF = "device-half.json"


@dataclass(frozen=True)
class _DeviceHalf:
    """As the plain build leaves it for the other forms. `shared` are the variables that several files share."""

    text: str
    shared: set[str]
    targets: list[Target]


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
        plain = None if form == "plain" else cache.existing(dialect, (*inputs, "plain"))
        if not rocm:
            return _make_program(Compiler(sources, dialect, folder, monitor), link_flags, form, plain)
        headers = sources.all_system_headers
        ahead = [own for own in _AHEAD_OF_ROCM if any((own / header).is_file() for header in headers)]
        if ahead and form == "plain":
            _check_as_written(RocmCompiler(sources, rocm, folder, monitor))
        return _make_program(RocmCompiler(sources, rocm, folder, monitor, ahead), link_flags, form, plain)

    inputs = sources, link_flags, store.ensure(catalog.CLANG, monitor), rocm, machine.processor_flags()
    folder = cache.cached(dialect, (*inputs, form), make, monitor)
    return folder / "program", DeviceCode.from_json((folder / "code.json").read_bytes())


def describe(sources: Sources, dialect: clang.GpuDialect, monitor: Monitor) -> DeviceCode:
    """The types and traits of device code that another compiler builds."""

    def make(folder: Path) -> None:
        module, _ = Compiler(sources, dialect, folder, monitor).device_code()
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


def _make_program(compiler: Compiler, link_flags: tuple[str, ...], form: Form, plain: Path | None) -> None:
    """`plain` is that build's folder, if there is one."""
    hosts = [
        functools.partial(_host_object, compiler, index, form, plain) for index in range(compiler.sources.unit_count)
    ]
    steps: list[Callable[[], object]] = [*_device_steps(compiler, form, plain), *hosts]
    results = side_by_side(steps)
    made, exported = [str(result) for result in results[-len(hosts) :]], results[0]
    assert isinstance(exported, set)
    changes = [f"--globalize-symbol={name}" for name in sorted(exported)]
    if made[1:] and isinstance(compiler, RocmCompiler):
        changes.append(f"--localize-symbol={_UNIT_MARK}")
    for host in made if changes else ():
        compiler.run("objcopy", *changes, host)
    linked = [*native.objects(compiler, form == "checked"), *linking.FLAGS, *link_flags, "-lmvec", *compiler.openmp]
    linked += [f"-L{compiler.prefix / 'lib'}", f"-Wl,-rpath,{compiler.prefix / 'lib'}"] if compiler.openmp else []
    compiler.run("clang++", *made, "device.o", *linked, *compiler.sources.outside.link_flags(), "-o", "program")
    for intermediate in [*compiler.folder.glob("*.o"), *compiler.folder.glob("*.ll")]:
        if form != "plain" or intermediate.name not in made:
            intermediate.unlink()


def _host_object(compiler: Compiler, index: int, form: Form, plain: Path | None) -> str:
    if form == "rounding" and any(map(_works_as_host_code, libraries.used(compiler.sources))):
        return compiler.host(index, random_rounding.instrumented_host)
    if plain:
        return Path(shutil.copy(plain / compiler.host_name(index), compiler.folder)).name
    return compiler.host(index)


def _works_as_host_code(library: Library) -> bool:
    return bool(library.linked) and not library.on_engine


def _device_steps(compiler: Compiler, form: Form, plain: Path | None) -> list[Callable[[], object]]:
    """The first makes device.o, and returns the variables that the host's object files must export."""
    if plain:
        half = msgspec.json.decode((plain / _DEVICE_HALF).read_bytes(), type=_DeviceHalf)
        return [lambda: _device_object(compiler, ir.read_module(half.text), half.shared, half.targets, form)]
    if not isinstance(compiler, RocmCompiler):
        return [lambda: _device_object(compiler, *compiler.device_code(), [], form)]
    copies = joining.copies(compiler, architectures_for(compiler.sources))
    checks = [
        functools.partial(generating.check, compiler, copy, name) for copy in copies for name in copy.architectures
    ]
    return [
        lambda: _device_object(compiler, *joining.joined(compiler, copies), joining.targets(copies), form),
        *(checks if form == "plain" else ()),
    ]


def _device_object(
    compiler: Compiler, module: ir.Module, shared: set[str], targets: list[Target], form: Form
) -> set[str]:
    if form == "plain":
        (compiler.folder / _DEVICE_HALF).write_bytes(msgspec.json.encode(_DeviceHalf(module.text(), shared, targets)))
    return {*objects.device_object(compiler, module, compiler.dialect, targets, form), *shared}
