"""Compiles a HIP port's device code with hiprtc for an architecture. That needs no ROCm on the machine."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from porting_kit.engine.build import describe
from porting_kit.errors import BuildError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import kernel_name
from porting_kit.recording.layout import SIGNATURE_KERNEL
from porting_kit.recording.names import places_of
from porting_kit.resources.compiled import Compiled, Instruction, Usage, named, readable
from porting_kit.source.device_only import device_only
from porting_kit.source.files import Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached, digest_of
from porting_kit.toolchains.compiler import run_tool, tool_log

_HERE = Path(__file__).parent
# The engine has compiled the whole port, so a name that is missing here was in a host header or in another file.
_OUT_OF_REACH = re.compile(
    r"undeclared identifier|unknown type name|no (member|template|type) named|never defined|undefined .*symbol"
    r"|expected namespace name|incomplete type"
)
_UNKNOWN_GPU = re.compile(r"invalid target ID|unsupported HIP gpu|unknown target CPU")


def compile_for(sources: Sources, architecture: str, monitor: Monitor) -> Compiled:
    title = catalog.HIPRTC.title
    try:
        prefix, needed = store.ensure(catalog.HIPRTC, monitor), list(describe(sources, "hip", monitor).kernels)
    except (BuildError, ToolchainError) as error:
        return Compiled(architecture, "hip", title, "not compiled", str(error))

    signatures = [each for each in readable(needed, monitor) if SIGNATURE_KERNEL not in each]

    def make(folder: Path) -> None:
        cut = replace(sources, files=tuple(device_only(sources, "hip")))
        cwd = cut.write(folder)
        environment = {"LD_LIBRARY_PATH": str(prefix / "lib"), "ROCM_PATH": str(prefix)}
        objdump = store.ensure(catalog.CLANG, monitor) / "bin/llvm-objdump"
        for index, unit in enumerate(each for each in sources.units if sources.language(each) == "gpu"):
            words = {token.text for file in cut.closure(cut.units[sources.units.index(unit)]) for token in file.tokens}
            if "__global__" not in words:
                continue
            standard, *own = sources.flags(folder, unit, None)
            options = [f"--offload-arch={architecture}", standard, f"-I./{os.path.dirname(unit.name)}", *own]  # noqa: PTH120
            options += ["-include", str(_HERE / "hiprtc_prelude.h"), *clang.LENIENCE[1:], "-gline-tables-only"]
            # hiprtc reads HIP's headers ahead of the source, so a macro that they must see has to be an option.
            options += ["-DHIP_ENABLE_WARP_SYNC_BUILTINS="] * ("HIP_ENABLE_WARP_SYNC_BUILTINS" in words)
            wanted = [each for each in _instances(signatures) if each.partition("<")[0].rpartition("::")[2] in words]
            script: list[str | Path] = [
                sys.executable,
                "-IS",
                _HERE / "hiprtc.py",
                prefix / "lib/libhiprtc.so",
                unit.argument,
            ]
            command = [*script, folder / f"{index}.co", *options, "-Rpass-analysis=kernel-resource-usage", "--"]
            try:
                log = tool_log([*command, *wanted], cwd, monitor, environment)
            except BuildError as error:
                # hiprtc puts the names after the source. A fault in one of those is ours.
                places = re.findall(r"^(.*):(\d+): error", str(error), re.MULTILINE)
                if not places or any(
                    file != unit.name or int(line) <= unit.text.count("\n") + 1 for file, line in places
                ):
                    raise
                log = tool_log(command, cwd, monitor, environment)
            (folder / f"{index}.log").write_text(log)
            listing = run_tool([objdump, "-dC", "--no-leading-addr", f"{index}.co"], folder, monitor)
            (folder / f"{index}.s").write_text(listing, errors="replace")

    try:
        folder = cached("for-amd", (sources, prefix, architecture, digest_of("resources", "source")), make, monitor)
    except BuildError as error:
        if _UNKNOWN_GPU.search(str(error)) or "error" not in str(error):
            return Compiled(architecture, "hip", title, "not compiled", "It may not know this GPU.")
        if _OUT_OF_REACH.search(str(error)):
            return Compiled(
                architecture,
                "hip",
                title,
                "not compiled",
                f"It has no host headers, and takes one file at a time:\n{error}",
            )
        return Compiled(architecture, "hip", title, "refused", str(error))
    usages = [each for log in sorted(folder.glob("*.log")) for each in _usages(log.read_text())]
    assembly = (each for path in sorted(folder.glob("*.s")) for each in _instructions(path, sources, monitor))
    kernels = named(usages, monitor)
    missing = Counter(map(kernel_name, signatures)) - Counter(each.kernel for each in kernels)
    message = f"It sees no host code, and could not be told to instantiate {', '.join(missing)}." if missing else ""
    return Compiled(
        architecture, "hip", title, "partly compiled" if missing else "compiled", message, kernels, tuple(assembly)
    )


def _instances(signatures: list[str]) -> list[str]:
    """The templates that the host code launches, which nothing else would instantiate."""
    found = (re.match(r"void ([\w:]+<.*>)\(", each.replace("(anonymous namespace)::", "")) for each in signatures)
    return [
        re.sub(r"(&[\w:]+)\([^()]*\)", r"\1", each[1])
        for each in found
        if each and not re.search(r"lambda|\$_|\)::", each[1])
    ]


def _usages(log: str) -> Iterator[Usage]:
    for remarks in log.split("remark: Function Name: ")[1:]:
        figure = {
            name: int(value) for name, value in re.findall(r"remark: +([A-Z][\w ]+?)(?: \[.*?\])?: (\d+)", remarks)
        }
        if "LDS Size" in figure:  # a function that is no kernel has none
            yield Usage(
                remarks.split()[0],
                registers=figure["VGPRs"] + figure.get("AGPRs", 0),
                spill_bytes=4 * figure["VGPRs Spill"],
                stack_bytes=figure["ScratchSize"],
                shared_bytes=figure["LDS Size"],
                scalar_registers=figure["SGPRs"],
                waves=figure["Occupancy"],
            )


def _instructions(listing: Path, sources: Sources, monitor: Monitor) -> Iterator[Instruction]:
    """Code from AMD's headers gets the user's line that it was inlined at, or else the last one."""
    own, code = {file.name for file in sources.files}, listing.read_text().partition("section .text:")[2]
    rows = re.findall(r"^(?:(<.*)|\t(?!s_nop 0|s_code_end)(.*?) *// ([0-9A-F]+):)", code, re.MULTILINE)
    places = iter(places_of(listing.with_suffix(".co"), [int(row[2], 16) for row in rows if row[2]], monitor))
    place = "", 0
    for label, instruction, _ in rows:
        place = ("", 0) if label else next((each[:2] for each in next(places) if each[0] in own and each[1]), place)
        yield Instruction(label or f"    {instruction}", *place)
