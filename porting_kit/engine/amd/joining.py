"""Makes one module of a HIP program's device code for several architectures, with the libraries that it calls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from porting_kit.engine import ir, units
from porting_kit.engine.amd import adapting, matrices
from porting_kit.engine.compiling import RocmCompiler
from porting_kit.engine.targets import Target, copy_suffix
from porting_kit.monitor import Monitor
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import run_tool

_DEVICE = Path(__file__).with_name("device")
_PARTS = ("threads", "arithmetic", "services", "images")
_AS_DEVICE_CODE = (
    *("-x", "hip", "--cuda-device-only", "--offload-arch=gfx90a", "-nogpuinc", "-nogpulib", "-fgpu-rdc"),
    *("-std=c++17", "-O2", "-ffp-contract=off", "-fno-builtin", "-fno-vectorize", "-fno-slp-vectorize"),
    *("-Xclang", "-no-enable-noundef-analysis"),  # a lane's old value may be none
    *("-c", "-emit-llvm"),
)


@dataclass(frozen=True)
class Copy:
    """The code of the architectures that have the same, by the index of each file."""

    architectures: list[str]
    modules: dict[int, ir.Module]


def copies(texts: Mapping[str, Mapping[int, str]]) -> list[Copy]:
    found = dict[tuple[str, ...], Copy]()
    for architecture, own in texts.items():
        if (key := tuple(map(ir.fingerprint, own.values()))) not in found:
            found[key] = Copy([], {index: ir.read_module(text) for index, text in own.items()})
        found[key].architectures.append(architecture)
    return list(found.values())


def targets(found: Sequence[Copy]) -> list[Target]:
    return [Target(name, number) for number, copy in enumerate(found) for name in copy.architectures]


def joined(compiler: RocmCompiler, found: Sequence[Copy]) -> tuple[ir.Module, set[str]]:
    """In one address space. Also the variables that several files share."""
    texts, shared = [], set[str]()
    for number, copy in enumerate(found):
        modules = {index: adapting.own_code(module) for index, module in copy.modules.items()}
        shared |= units.shared_variables(modules.values()) if len(modules) > 1 else set()
        apart = list(units.apart(modules))
        own = {symbol for module in apart for symbol in units.defined(module)} if number else set()
        texts += [
            module.renamed({one: ir.with_suffix(one, copy_suffix(number)) for one in own}).text() for module in apart
        ]
    first, ours = Target(found[0].architectures[0]), _device_layer(compiler.prefix, compiler.monitor)
    libraries = [ours / f"{name}.bc" for name in _PARTS]
    if source := matrices.source(module for copy in found for module in copy.modules.values()):
        libraries.append(_matrix_instructions(source, compiler.prefix, compiler.monitor))
    libraries += compiler.rocm.device_libraries(first.name, first.lanes)
    program = compiler.written("own.ll", compiler.linked(texts))
    whole = compiler.run("llvm-link", "-S", "--only-needed", program, *libraries)
    return adapting.adapted(ir.read_module(whole, one_space=True)), shared


def _device_layer(prefix: Path, monitor: Monitor) -> Path:
    def make(folder: Path) -> None:
        for name in _PARTS:
            command: list[str | Path] = [prefix / "bin/clang++", *_AS_DEVICE_CODE, _DEVICE / f"{name}.hip"]
            run_tool([*command, "-o", f"{name}.bc"], folder, monitor)

    return cached("amd-device", prefix, make, monitor)


def _matrix_instructions(source: str, prefix: Path, monitor: Monitor) -> Path:
    def make(folder: Path) -> None:
        (folder / "matrices.hip").write_text(source)
        run_tool(
            [prefix / "bin/clang++", *_AS_DEVICE_CODE, "-I", _DEVICE, "matrices.hip", "-o", "matrices.bc"],
            folder,
            monitor,
        )

    return cached("amd-matrices", (prefix, source), make, monitor) / "matrices.bc"
