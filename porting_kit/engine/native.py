"""The kit's own C++ that a program on the engine is linked with. Each part is compiled once."""

from porting_kit import machine
from porting_kit.engine.compiling import Compiler, RocmCompiler
from porting_kit.recording import linking
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import PACKAGE

_RUNTIME = "engine/runtime"


def objects(compiler: Compiler, checked: bool) -> list[str]:
    """And the linker's options for what they need."""

    def compiled(kind: str, flags: list[str], folder: str) -> list[str]:
        command = [
            str(compiler.prefix / "bin/clang++"),
            *clang.search_flags("-I", clang.header_folders("common")),
            *flags,
        ]
        return list(map(str, linking.native_objects(kind, command, [folder], compiler.monitor, folder == _RUNTIME)))

    found, linked = [], [library for library in libraries.used(compiler.sources) if library.linked]
    for library in linked:
        if stand_in := library.on_engine:
            prefix = store.ensure(catalog.stand_in(library), compiler.monitor)
            found += compiled(library.name, [f"-I{prefix / stand_in.include}"], f"features/{library.name}/engine")
            for path in (prefix / name for name in stand_in.shared_objects):
                found += [str(path), f"-Wl,-rpath,{path.parent}"]
    flags = [*machine.FIBER_FLAGS, "-ftls-model=local-exec", f"-I{PACKAGE / _RUNTIME}"]
    found += compiled("runtime", flags, _RUNTIME)
    found += compiled("checker", flags, "engine/checker") if checked else []
    if isinstance(compiler, RocmCompiler):
        rocm = compiler.rocm
        version = f"-DPK_ROCM_MAJOR={rocm.version[0]}"
        flags = [*flags, "-w", "-D__HIP_PLATFORM_AMD__", "-isystem", str(rocm.root / "include"), version]
        found += compiled("hip-runtime", flags, "engine/amd/runtime")
        for library in linked:
            flags = [*clang.language_flags(compiler.prefix, "hip", "host"), version]
            found += compiled(f"hip{library.linked}", flags, f"features/{library.name}/exports")
    return found


def environment(sources: Sources) -> dict[str, str]:
    """What the libraries that stand in need at run time."""
    stand_ins = filter(None, (library.on_engine for library in libraries.used(sources)))
    return {name: value for stand_in in stand_ins for name, value in stand_in.environment.items()}
