"""The kit's own C++ that a program on the engine is linked with. Each part is compiled once."""

from porting_kit.engine.compiling import Compiler, RocmCompiler
from porting_kit.recording import linking
from porting_kit.source import libraries
from porting_kit.toolchains import clang, store
from porting_kit.toolchains.cache import PACKAGE

_RUNTIME = "engine/runtime"


def objects(compiler: Compiler, checked: bool) -> list[str]:
    """And the linker's options for what they need."""

    def compiled(kind: str, flags: list[str], folder: str) -> list[str]:
        command = [str(compiler.prefix / "bin/clang++"), f"-I{clang.INCLUDE / 'common'}", *flags]
        return list(map(str, linking.native_objects(kind, command, [folder], compiler.monitor, folder == _RUNTIME)))

    found = []
    for library in (library for library in libraries.used(compiler.sources) if library.linked and library.on_engine):
        assert library.on_engine
        prefix, folder = store.ensure(library.on_engine, compiler.monitor), f"engine/libraries/{library.linked}"
        found += compiled(library.linked, [f"-I{prefix / 'include/eigen3'}"], folder)
        if library is libraries.BLAS:
            found += [str(prefix / "lib/libopenblas.so.0"), f"-Wl,-rpath,{prefix / 'lib'}"]
    flags = ["-mno-red-zone", "-ftls-model=local-exec", f"-I{PACKAGE / _RUNTIME}"]
    found += compiled("runtime", flags, _RUNTIME)
    found += compiled("checker", flags, "engine/checker") if checked else []
    if isinstance(compiler, RocmCompiler):
        rocm = compiler.rocm
        version = f"-DPK_ROCM_MAJOR={rocm.version[0]}"
        flags = [*flags, "-w", "-D__HIP_PLATFORM_AMD__", "-isystem", str(rocm.root / "include"), version]
        found += compiled("hip-runtime", flags, "engine/amd/runtime")
        for name in (f"hip{library.linked}" for library in libraries.used(compiler.sources) if library.linked):
            flags = [*clang.language_flags(compiler.prefix, "hip", "host"), version]
            found += compiled(name, flags, f"engine/libraries/{name}")
    return found
