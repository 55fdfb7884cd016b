"""Builds a CUDA or HIP source, unedited, into a program that runs on the CPU engine."""

import functools
import os
from pathlib import Path
from typing import Literal

from porting_kit.engine.lowering import lower
from porting_kit.monitor import Monitor
from porting_kit.recording import linking
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached, digest_of
from porting_kit.toolchains.compiler import run_tool, side_by_side

# Device code contracts within a statement, as in DPC++'s precise mode. Host code does not, as under nvcc.
_CONTRACTION = {"device": "-ffp-contract=on", "host": "-ffp-contract=off"}
# Optimised as CPU code after lowering, not as GPU code before it. The debug information gives the types' layouts.
_UNOPTIMISED_IR = ("-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes")
_FULL_DEBUG_INFO = ("-g", "-fstandalone-debug", "--cuda-noopt-device-debug")


def build(
    sources: Sources, dialect: clang.GpuDialect, link_flags: tuple[str, ...], monitor: Monitor
) -> tuple[Path, DeviceCode]:
    prefix = store.ensure(catalog.CLANG, monitor)
    compiler = prefix / "bin/clang++"

    def make(folder: Path) -> None:
        cwd, flags = sources.write(folder), sources.flags(folder, clang.RUNTIME_HEADERS[dialect])

        def compile_for(side: Literal["host", "device"], *options: str) -> str:
            language = clang.language_flags(prefix, dialect, side)
            return run_tool(
                [compiler, *language, *flags, "-O2", _CONTRACTION[side], *options, sources.argument], cwd, monitor
            )

        def host() -> None:
            # clang registers kernels with the runtime only when it is given a GPU binary to embed.
            embed = ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", os.devnull]
            compile_for("host", *linking.LINE_TABLES, *embed, "-c", "-o", str(folder / "host.o"))

        def device() -> tuple[str, ...]:
            lowered = lower(compile_for("device", *_UNOPTIMISED_IR, *_FULL_DEBUG_INFO, "-o", "-"), dialect)
            (folder / "device.ll").write_text(lowered.text, errors="surrogateescape")
            (folder / "code.json").write_text(lowered.code.to_json())
            run_tool([compiler, "-w", "-O2", "-march=native", "-c", "device.ll"], folder, monitor)
            return lowered.managed

        for name in side_by_side([host, device])[1] or ():
            run_tool([prefix / "bin/objcopy", f"--globalize-symbol={name}", "host.o"], folder, monitor)
        runtime = _runtime_objects(compiler, monitor)
        run_tool(
            [compiler, "host.o", "device.o", *runtime, *linking.FLAGS, *link_flags, "-o", "program"], folder, monitor
        )
        for intermediate in ("host.o", "device.o", "device.ll"):
            (folder / intermediate).unlink()

    kit = digest_of("engine", "recording/layout.py", *linking.KIT_FILES, *clang.KIT_FILES)
    folder = cached(dialect, (sources, link_flags, prefix, kit, _processor()), make, monitor)
    return folder / "program", DeviceCode.from_json((folder / "code.json").read_text())


def _runtime_objects(compiler: Path, monitor: Monitor) -> list[Path]:
    command = [str(compiler), "-mno-red-zone", "-ftls-model=local-exec", f"-I{clang.INCLUDE / 'common'}"]
    return linking.native_objects("runtime", command, ("engine/runtime", "include/common"), monitor)


@functools.cache
def _processor() -> str:
    """What `-march=native` depends on: a home folder may be shared by unlike machines."""
    with Path("/proc/cpuinfo").open() as lines:
        return next((line for line in lines if line.startswith("flags")), "")
