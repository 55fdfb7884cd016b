"""The kit's own C++ that a program on the engine is linked with. Each part is compiled once."""

import functools
from collections.abc import Sequence
from pathlib import Path

from porting_kit import machine
from porting_kit.engine.compiling import Compiler, RocmCompiler
from porting_kit.engine.lowering import Form
from porting_kit.engine.tools import Tools
from porting_kit.features.random import quasi
from porting_kit.recording import linking
from porting_kit.source import libraries, pytorch
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import PACKAGE

_RUNTIME = "engine/runtime"
_OBSERVERS = {"checked": "checker", "counting": "counter"}
_FLAGS = (*machine.FIBER_FLAGS, "-ftls-model=local-exec", f"-I{PACKAGE / _RUNTIME}")


def objects(compiler: Compiler, form: Form) -> list[str]:
    """And the linker's options for what they need."""
    compiled = functools.partial(_compiled, compiler)
    found, linked = [], [library for library in libraries.used(compiler.sources) if library.linked]
    for library in linked:
        if stand_in := library.on_engine:
            prefix = store.ensure(catalog.stand_in(library), compiler.monitor)
            found += compiled(library.name, [f"-I{prefix / stand_in.include}"], f"features/{library.name}/engine")
            for path in (prefix / name for name in stand_in.shared_objects):
                found += [str(path), f"-Wl,-rpath,{path.parent}"]
    if libraries.RANDOM in linked and quasi.needs_directions(token.text for token in compiler.sources.tokens):
        boost = store.ensure(catalog.BOOST, compiler.monitor)
        found += compiled("sobol", [f"-I{boost / 'include'}"], "features/random/engine")
    found += [*for_pytorch(compiler, compiler.sources), *_runtime(compiler, form)]
    if isinstance(compiler, RocmCompiler):
        rocm = compiler.rocm
        version = f"-DPK_ROCM_MAJOR={rocm.version[0]}"
        flags = [*_FLAGS, "-w", "-D__HIP_PLATFORM_AMD__", "-isystem", str(rocm.root / "include"), version]
        found += compiled("hip-runtime", flags, "engine/amd/runtime")
        for library in linked:
            flags = [*clang.language_flags(compiler.prefix, "hip", "host"), version]
            found += compiled(library.link_name("hip"), flags, f"features/{library.name}/exports")
    return found


def for_pytorch(tools: Tools, sources: Sources) -> list[str]:
    return _compiled(tools, "pytorch", [], pytorch.NATIVE) if sources.uses_pytorch else []


def for_sycl(tools: Tools, dpcpp: Path, form: Form) -> list[str]:
    flags = [*_FLAGS, "-idirafter", str(dpcpp / "include"), f"-I{PACKAGE / linking.SYCL_COMMON}"]
    return [
        *_runtime(tools, form),
        *_compiled(tools, "sycl-runtime", flags, "engine/sycl/runtime", linking.SYCL_COMMON),
    ]


def _runtime(tools: Tools, form: Form) -> list[str]:
    observer = _compiled(tools, name, _FLAGS, f"engine/{name}") if (name := _OBSERVERS.get(form)) else []
    return [*_compiled(tools, "runtime", _FLAGS, _RUNTIME, linking.ON_CPU), *observer]


def _compiled(tools: Tools, kind: str, flags: Sequence[str], *folders: str) -> list[str]:
    command = [str(tools.prefix / "bin/clang++"), *clang.search_flags("-I", clang.header_folders("common")), *flags]
    return list(map(str, linking.native_objects(kind, command, folders, tools.monitor, _RUNTIME in folders)))


def environment(sources: Sources) -> dict[str, str]:
    """What the libraries that stand in need at run time."""
    stand_ins = filter(None, (library.on_engine for library in libraries.used(sources)))
    return {name: value for stand_in in stand_ins for name, value in stand_in.environment.items()}
