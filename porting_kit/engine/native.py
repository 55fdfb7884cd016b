"""The kit's own C++ that a program on the engine is linked with. Each part is compiled once."""

from collections.abc import Sequence

from porting_kit.engine.compiling import Compiler, RocmCompiler
from porting_kit.recording import linking
from porting_kit.source import libraries
from porting_kit.toolchains import clang, store
from porting_kit.toolchains.cache import PACKAGE

_RUNTIME = ("engine/runtime", "include/common")


def objects(compiler: Compiler, checked: bool) -> list[str]:
    """And the linker's options for what they need."""

    def compiled(kind: str, flags: list[str], folders: Sequence[str], alongside: Sequence[str] = ()) -> list[str]:
        command = [str(compiler.prefix / "bin/clang++"), f"-I{clang.INCLUDE / 'common'}", *flags]
        return list(map(str, linking.native_objects(kind, command, folders, compiler.monitor, alongside)))

    found = []
    for library in (each for each in libraries.used(compiler.sources) if each.linked and each.on_engine):
        assert library.on_engine
        prefix, folder = store.ensure(library.on_engine, compiler.monitor), f"engine/libraries/{library.linked}"
        found += compiled(library.linked, [f"-I{prefix / 'include/eigen3'}"], [folder], ["include/common"])
        if library is libraries.BLAS:
            found += [str(prefix / "lib/libopenblas.so.0"), f"-Wl,-rpath,{prefix / 'lib'}"]
    flags = ["-mno-red-zone", "-ftls-model=local-exec", f"-I{PACKAGE / _RUNTIME[0]}"]
    found += compiled("runtime", flags, _RUNTIME)
    found += compiled("checker", flags, ["engine/checker"], _RUNTIME) if checked else []
    if isinstance(compiler, RocmCompiler):
        rocm = compiler.rocm
        version = f"-DPK_ROCM_MAJOR={rocm.version[0]}"
        flags = [*flags, "-w", "-D__HIP_PLATFORM_AMD__", "-isystem", str(rocm.root / "include"), version]
        found += compiled("hip-runtime", flags, ["engine/amd/runtime"], _RUNTIME)
        for name in (f"hip{each.linked}" for each in libraries.used(compiler.sources) if each.linked):
            flags = [*clang.language_flags(compiler.prefix, "hip", "host"), version]
            found += compiled(name, flags, [f"engine/libraries/{name}"], ["include", "engine/libraries/exports.h"])
    return found
