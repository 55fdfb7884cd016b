"""Compiles a HIP port for an architecture, with AMD's headers and back end. That needs no ROCm on the machine."""

import functools
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from porting_kit.engine.amd import generating, joining
from porting_kit.engine.compiling import RocmCompiler
from porting_kit.engine.targets import Target
from porting_kit.errors import BuildError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.resources.compiled import AssemblyLine, Compiled, Usage, named, readable
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.toolchains import rocm
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import side_by_side

_PLACE = re.compile(r"(?:; |@\[ )(\S.*?):(\d+)(?::\d+)?(?= [@\]]|$)")


def compile_for(sources: Sources, architecture: str, monitor: Monitor) -> Compiled:
    title = "ROCm"

    def make(folder: Path) -> None:
        compiler = RocmCompiler(sources, found, folder, monitor)
        side_by_side(functools.partial(compiler.check_host, index) for index in range(sources.unit_count))
        (copy,) = joining.copies(compiler.device_texts([architecture]))
        generating.check(compiler, copy, architecture)
        (folder / "log").write_text(generating.listing(compiler, copy)[1])

    try:
        title = (found := rocm.find(monitor, libraries.used(sources))).title
        found.device_libraries(architecture, Target(architecture).lanes)
        folder = cached("for-amd", (sources, found, architecture), make, monitor)
    except ToolchainError as error:
        return Compiled(architecture, "hip", title, "not compiled", str(error))
    except BuildError as error:
        return Compiled(architecture, "hip", title, "refused", str(error))
    kernels = named(list(_usages((folder / "log").read_text())), monitor)
    assembly = _instructions((folder / "listing.s").read_text(errors="replace"), sources, monitor)
    return Compiled(architecture, "hip", title, "compiled", "", kernels, tuple(assembly))


def _usages(log: str) -> Iterator[Usage]:
    for remarks in log.split("Function Name: ")[1:]:
        figure = {
            name.removeprefix("Total"): int(value)
            for name, value in re.findall(r":     ([A-Z][\w ]+?)(?: \[.*?\])?: (\d+)", remarks)
        }
        if "LDS Size" in figure:  # a function that is no kernel has none
            yield Usage(
                remarks.split()[0].partition(".")[0],
                registers=figure["VGPRs"] + figure.get("AGPRs", 0),
                spill_bytes=4 * figure["VGPRs Spill"],
                stack_bytes=figure.get("ScratchSize", 0),
                shared_bytes=figure["LDS Size"],
                scalar_registers=figure["SGPRs"],
                waves=figure.get("Occupancy"),
            )


def _instructions(listing: str, sources: Sources, monitor: Monitor) -> Iterator[AssemblyLine]:
    """Code from AMD's headers gets the user's line that it was inlined at, or else the last one."""
    own, functions = (
        {file.name for file in sources.files},
        re.findall(r"^\t\.type\t(\S+),@function", listing, re.MULTILINE),
    )
    names = dict(zip(functions, readable(functions, monitor), strict=True))
    place, inside = ("", 0), False
    for line in listing.splitlines():
        text = line.partition(";")[0].strip()
        if text[:-1] in names:
            place, inside = ("", 0), True
            yield AssemblyLine(f"<{names[text[:-1]]}>:")
        elif text.startswith((".Lfunc_end", ".section")):
            inside = False
        elif text.startswith(".loc"):
            places = ((posixpath.normpath(file), int(number)) for file, number in _PLACE.findall(line))
            place = next((place for place in places if place[0] in own and place[1]), place)
        elif inside and text.startswith(".LBB"):
            yield AssemblyLine(text)
        elif inside and text[:1].isalpha():
            yield AssemblyLine(f"    {text}", *place)
