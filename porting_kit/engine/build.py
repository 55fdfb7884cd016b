"""Builds a CUDA or HIP source, unedited, into a program that runs on the CPU engine."""

import functools
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

from porting_kit import features, machine
from porting_kit.engine import description, ir, lowering, native
from porting_kit.engine.amd import generating, joining
from porting_kit.engine.compiling import Compiler, RocmCompiler
from porting_kit.engine.targets import Target, architectures_for
from porting_kit.errors import BuildError
from porting_kit.monitor import Monitor
from porting_kit.recording import linking
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.toolchains.rocm import Rocm

_AHEAD_OF_ROCM = features.paths("include/ahead_of_rocm")
_UNIT_MARK = "__hip_cuid_"  # the same in every file, since they share a precompiled header


def build(
    sources: Sources,
    dialect: clang.GpuDialect,
    link_flags: tuple[str, ...],
    monitor: Monitor,
    checked: bool = False,
    rocm: Rocm | None = None,
) -> tuple[Path, DeviceCode]:
    """With `rocm`, HIP is built from AMD's headers, and otherwise from the kit's."""

    def make(folder: Path) -> None:
        if not rocm:
            return _make_program(Compiler(sources, dialect, folder, monitor), link_flags, checked)
        headers = sources.all_system_headers
        if ahead := [own for own in _AHEAD_OF_ROCM if any((own / header).is_file() for header in headers)]:
            _check_as_written(RocmCompiler(sources, rocm, folder, monitor))
        compiler = RocmCompiler(sources, rocm, folder, monitor, ahead)
        return _make_program(compiler, link_flags, checked)

    prefix = store.ensure(catalog.CLANG, monitor)
    inputs = sources, link_flags, prefix, rocm, machine.processor_flags(), checked
    folder = cached(dialect, inputs, make, monitor)
    return folder / "program", DeviceCode.from_json((folder / "code.json").read_bytes())


def describe(sources: Sources, dialect: clang.GpuDialect, monitor: Monitor) -> DeviceCode:
    """The types and traits of device code that another compiler builds."""

    def make(folder: Path) -> None:
        module, _ = Compiler(sources, dialect, folder, monitor).device_code()
        (folder / "code.json").write_bytes(description.describe(module, ir.DebugInfo(module.metadata)).to_json())

    folder = cached(f"{dialect}-described", (sources, store.ensure(catalog.CLANG, monitor)), make, monitor)
    return DeviceCode.from_json((folder / "code.json").read_bytes())


def _check_as_written(compiler: RocmCompiler) -> None:
    side_by_side(functools.partial(compiler.check_host, index) for index in range(compiler.sources.unit_count))
    pairs = itertools.product(compiler.gpu_units, architectures_for(compiler.sources))
    side_by_side(
        functools.partial(compiler.compile, index, "device", architecture, "-fsyntax-only")
        for index, architecture in pairs
    )


def _make_program(compiler: Compiler, link_flags: tuple[str, ...], checked: bool) -> None:
    hosts: list[Callable[[], object]] = [
        functools.partial(compiler.host, index) for index in range(compiler.sources.unit_count)
    ]
    steps: list[Callable[[], object]] = []
    if isinstance(compiler, RocmCompiler):
        copies = joining.copies(compiler, architectures_for(compiler.sources))
        code = functools.partial(joining.joined, compiler, copies)
        steps += [functools.partial(_device_object, compiler, code, joining.targets(copies), checked)]
        steps += [
            functools.partial(generating.check, compiler, copy, name) for copy in copies for name in copy.architectures
        ]
    else:
        steps += [functools.partial(_device_object, compiler, compiler.device_code, (), checked)]
    results = side_by_side([*steps, *hosts])
    objects, exported = [str(result) for result in results[len(steps) :]], results[0]
    assert isinstance(exported, set)
    changes = [f"--globalize-symbol={name}" for name in sorted(exported)]
    if objects[1:] and isinstance(compiler, RocmCompiler):
        changes.append(f"--localize-symbol={_UNIT_MARK}")
    for host in objects if changes else ():
        compiler.run("objcopy", *changes, host)
    linked = [*native.objects(compiler, checked), *linking.FLAGS, *link_flags, "-lmvec", *compiler.openmp]
    linked += [f"-L{compiler.prefix / 'lib'}", f"-Wl,-rpath,{compiler.prefix / 'lib'}"] if compiler.openmp else []
    compiler.run("clang++", *objects, "device.o", *linked, "-o", "program")
    for intermediate in [*compiler.folder.glob("*.o"), *compiler.folder.glob("*.ll")]:
        intermediate.unlink()


def _device_object(
    compiler: Compiler, code: Callable[[], tuple[ir.Module, set[str]]], targets: Sequence[Target], checked: bool
) -> set[str]:
    """Returns the variables that the host's object files must export."""
    module, shared = code()

    def optimise(text: str, passes: str) -> str:
        return compiler.run("opt", "-S", f"-passes={passes}", compiler.written("before.ll", text))

    def lower(form: lowering.Form) -> set[str]:
        lowered = lowering.lower(module, compiler.dialect, targets, optimise, form)
        (compiler.folder / "code.json").write_bytes(lowered.code.to_json())
        compiler.run("clang++", "-w", "-O2", machine.NATIVE_FLAG, "-c", compiler.written("device.ll", lowered.text))
        return {*lowered.managed, *shared}

    try:
        return lower("checked" if checked else "split")
    except BuildError:
        if checked:
            raise
        # If the fault is the program's, it comes again. If not, the report says that fibers ran, and why.
        return lower("fibers")
