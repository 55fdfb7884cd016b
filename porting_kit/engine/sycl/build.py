"""Links what DPC++ made of a SYCL program with the engine and its checker, in place of a device's driver."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from porting_kit import machine
from porting_kit.engine import ir, kernels, native, objects
from porting_kit.engine.kernels import KernelFacts
from porting_kit.engine.lowering import Form
from porting_kit.engine.pointer_parameters import Pointers
from porting_kit.engine.sycl import adapting, builtins, device_globals
from porting_kit.engine.tools import Tools
from porting_kit.errors import BuildError
from porting_kit.recording import linking

# For `reqd_sub_group_size`, where a port leaves the size to its build. Such a kernel gets each size that is tried.
ANY_SUB_GROUP_SIZE = 1
# Unoptimised, and with the names of variables, as for the other dialects.
DEVICE_FLAGS = (
    *("-fsycl-device-only", "-fno-sycl-early-optimizations", "-fno-sycl-instrument-device-code"),
    "-fno-sycl-force-inline-kernel-lambda",  # so that the user's code stays in functions of its own
    *("-g", "-fdebug-compilation-dir=.", "-fno-discard-value-names"),
)
_SPIRV_HEADER = bytes.fromhex("03022307 00000100 00000000 01000000 00000000")
_EVENT = 'target("spirv.Event")'  # of an asynchronous copy
# The rest of C's functions are the host's. These pass structs otherwise than those do.
_LIBRARIES = "complex", "complex-fp64", "fallback-complex", "fallback-complex-fp64"
_WATCHED_CALLS = {"memcpy": "memmove", "memmove": "memmove", "memset": "memset"}  # see runtime/host_accesses.cpp


@dataclass(frozen=True)
class Parts:
    """`device` is bitcode. `link` runs DPC++, and has the host's object files. The `watched` ones are among those."""

    dpcpp: Path
    device: Sequence[Path]
    link: Sequence[str | Path]
    watched: Sequence[Path] = ()


def make_program(tools: Tools, parts: Parts, form: Form) -> None:
    module = adapting.adapted(_with_builtins(tools, parts))
    objects.device_object(tools, module, "sycl", [], form, _facts(tools, module))
    linked = [*native.for_sycl(tools, parts.dpcpp, form), *linking.FLAGS, "-lsycl", "-lur_loader", "-lmvec"]
    link = [_with_watched_calls(tools, Path(word)) if word in parts.watched else word for word in parts.link]
    tools.run(*link, "device.o", *_registration(tools, parts.dpcpp, module), *linked, "-o", "program")
    for intermediate in (path for suffix in ("o", "ll", "bc") for path in tools.folder.glob(f"*.{suffix}")):
        intermediate.unlink()


def _with_watched_calls(tools: Tools, file: Path) -> str:
    """An object file whose loads and stores are watched gives way to a copy in which C's memory functions are too."""
    changes = (
        f"--redefine-sym={prefix}{name}=pk_watched_{ours}"
        for name, ours in _WATCHED_CALLS.items()
        for prefix in ("", "_intel_fast_")
    )
    tools.run("llvm-objcopy", *changes, file, copy := f"watched-{file.name}")
    return copy


def _with_builtins(tools: Tools, parts: Parts) -> ir.Module:
    tools.run("llvm-link", *parts.device, "-o", "units.bc")
    libraries = (parts.dpcpp / f"lib/libsycl-{name}.bc" for name in _LIBRARIES)
    tools.run("llvm-link", "--only-needed", "units.bc", *libraries, "-o", "linked.bc")
    own = tools.run("opt", "-S", "-passes=globaldce", "linked.bc").replace(_EVENT, "ptr")
    externals = ir.read_externals(own)
    try:
        tools.run("clang++", *builtins.FLAGS, tools.written("builtins.cpp", builtins.source(externals)))
    except BuildError as error:
        raise builtins.unknown(error, externals) from error
    return ir.read_module(tools.run("llvm-link", "-S", tools.written("own.ll", own), "builtins.bc"), one_space=True)


def _facts(tools: Tools, module: ir.Module) -> dict[str, KernelFacts]:
    """A kernel is the user's if it calls their code, even from within one of DPC++'s, as a reduction does."""
    debug = ir.DebugInfo(module.metadata)
    users = {function.symbol for function in module.functions if not debug.is_library(debug.of(function.node))}
    names = tools.run("c++filt", "", *(ir.plain_name(kernel.symbol) for kernel in module.kernels)).splitlines()
    found = {}
    for kernel, name in zip(module.kernels, names[1:], strict=True):
        facts = kernels.facts_of(kernel, module, debug)
        local = list(map(adapting.local_accessor_of, kernel.parameters))
        lanes = next(iter(debug.integers(kernel.notes.get("intel_reqd_sub_group_size", ""))), 0)
        found[kernel.symbol] = replace(
            facts,
            name=name,
            of_library=users.isdisjoint(module.reachable(kernel)),
            pointers=tuple(Pointers() if part else own for part, own in zip(local, facts.pointers, strict=True)),
            local_names=tuple(local),
            lanes=0 if lanes == ANY_SUB_GROUP_SIZE else lanes,
        )
    return found


def _registration(tools: Tools, dpcpp: Path, module: ir.Module) -> list[str]:
    """DPC++'s library must know each kernel's name from an image, whose code it only hands on."""
    if not module.kernels:
        return []
    (tools.folder / "image.spv").write_bytes(_SPIRV_HEADER)
    names = tools.written("image.txt", "".join(f"{ir.plain_name(kernel.symbol)}\n" for kernel in module.kernels))
    properties = tools.written("image.prop", device_globals.properties(module))
    table = tools.written("image.table", f"[Code|Properties|Symbols]\nimage.spv|{properties}|{names}\n")
    options = f"-host={machine.TRIPLE}", "-target=spir64", "-kind=sycl", "-batch"
    tools.run(dpcpp / "bin/compiler/clang-offload-wrapper", "-o=image.bc", *options, table)
    tools.run("clang++", "-w", "-fPIE", "-c", "image.bc")
    return ["image.o"]
