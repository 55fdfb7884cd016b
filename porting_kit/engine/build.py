"""Builds a CUDA or HIP source, unedited, into a program that runs on the CPU engine."""

import functools
from pathlib import Path

from porting_kit.engine.lowering import lower
from porting_kit.monitor import Monitor
from porting_kit.recording import linking
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached, digest_of
from porting_kit.toolchains.compiler import run_tool, side_by_side

# Contraction within a statement only, as DPC++ does in its precise mode. `-march=native` makes it fused where it can be.
_ARITHMETIC = ("-O2", "-ffp-contract=on")


def build(sources: Sources, dialect: clang.GpuDialect, link_flags: tuple[str, ...], monitor: Monitor) -> tuple[Path, DeviceCode]:
    prefix = store.ensure(catalog.CLANG, monitor)
    compiler = prefix / "bin/clang++"

    def make(folder: Path) -> None:
        cwd, flags = sources.write(folder), sources.flags(folder, clang.RUNTIME_HEADERS[dialect])
        (folder / "empty").touch()

        def host() -> None:
            # clang registers kernels with the runtime only when it is given a GPU binary to embed.
            embed = ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", folder / "empty"]
            language = clang.language_flags(prefix, dialect, "host")
            output = ["-c", sources.argument, "-o", folder / "host.o"]
            run_tool([compiler, *language, *flags, *_ARITHMETIC, *linking.LINE_TABLES, *embed, *output], cwd, monitor)

        def device() -> tuple[str, ...]:
            language = clang.language_flags(prefix, dialect, "device")
            unoptimised = ["-g", "-fstandalone-debug", "--cuda-noopt-device-debug", "-Xclang", "-disable-llvm-passes"]
            output = ["-S", "-emit-llvm", sources.argument, "-o", "-"]
            lowered = lower(run_tool([compiler, *language, *flags, *_ARITHMETIC, *unoptimised, *output], cwd, monitor), dialect)
            (folder / "device.ll").write_text(lowered.text, errors="surrogateescape")
            (folder / "code.json").write_text(lowered.code.to_json())
            run_tool([compiler, "-w", "-O2", "-march=native", "-c", folder / "device.ll", "-o", "device.o"], folder, monitor)
            return lowered.managed

        for name in side_by_side([host, device])[1] or ():
            run_tool([prefix / "bin/objcopy", f"--globalize-symbol={name}", "host.o"], folder, monitor)
        objects = ["host.o", "device.o", *_runtime_objects(prefix, monitor)]
        run_tool([compiler, *objects, *linking.FLAGS, *link_flags, "-o", "program"], folder, monitor)
        for intermediate in ("host.o", "device.o", "device.ll"):
            (folder / intermediate).unlink()

    kit = digest_of("engine", "recording/layout.py", *linking.KIT_FILES, *clang.KIT_FILES)
    folder = cached(dialect, (sources, link_flags, prefix, kit, _processor()), make, monitor)
    return folder / "program", DeviceCode.from_json((folder / "code.json").read_text())


def _runtime_objects(prefix: Path, monitor: Monitor) -> list[Path]:
    command = [prefix / "bin/clang++", "-mno-red-zone", "-ftls-model=local-exec", f"-I{clang.INCLUDE / 'common'}"]
    return linking.native_objects("runtime", command, ("engine/runtime", "include/common"), monitor)


@functools.cache
def _processor() -> str:
    """What `-march=native` depends on: a home folder may be shared by unlike machines."""
    with Path("/proc/cpuinfo").open() as lines:
        return next((line for line in lines if line.startswith("flags")), "")
