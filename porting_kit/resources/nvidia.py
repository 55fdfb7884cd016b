"""Compiles CUDA with nvcc for an architecture."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from porting_kit.backends import vendor
from porting_kit.backends.nvidia import find_nvcc
from porting_kit.errors import BuildError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.resources.compiled import AssemblyLine, Compiled, Usage, named
from porting_kit.source.files import Sources
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import run_tool, tool_log

_ENTRY = re.compile(
    r"Function properties for (?P<name>\S+)\s+(?P<stack>\d+) bytes stack frame, (?P<spill>\d+) bytes spill stores.*\n"
    r".*Used (?P<registers>\d+) registers(?:.*?(?P<shared>\d+) bytes smem)?"
)


def compile_for(sources: Sources, architecture: str, monitor: Monitor) -> Compiled:
    title = "nvcc"
    try:
        nvcc = find_nvcc(architecture, None, monitor)
        linked = sources.unit_count > 1 or sources.child_launches.uses_device_runtime
        title, driver = nvcc.title, nvcc.driver("cuda", architecture, linked, monitor)

        def make(folder: Path) -> None:
            space = vendor.Workspace(sources, folder)
            for index, unit in enumerate(unit for unit in sources.units if sources.language(unit) == "gpu"):
                ptx = space.name(folder / f"{index}.ptx")
                run_tool(
                    [driver.program, *space.arguments(unit, driver), "-lineinfo", "-ptx", "-o", ptx], space.cwd, monitor
                )
                assemble: list[str | Path] = [
                    driver.program,
                    *driver.common,
                    "-Xptxas",
                    "-v",
                    "-cubin",
                    ptx,
                    "-o",
                    f"{ptx}.cubin",
                ]
                (folder / f"{index}.log").write_text(tool_log(assemble, space.cwd, monitor))
            (folder / "cwd").write_text(str(space.cwd))

        folder = cached(
            "for-nvidia",
            (sources, driver.identity, architecture),
            make,
            monitor,
        )
    except BuildError as error:
        status = "not compiled" if "Unsupported gpu architecture" in str(error) else "refused"
        return Compiled(architecture, "cuda", title, status, str(error))  # type: ignore[arg-type]
    except ToolchainError as error:
        return Compiled(architecture, "cuda", title, "not compiled", str(error))
    usages = [
        Usage(
            match["name"], int(match["registers"]), int(match["spill"]), int(match["stack"]), int(match["shared"] or 0)
        )
        for log in sorted(folder.glob("*.log"))
        for match in _ENTRY.finditer(log.read_text())
    ]
    cwd = (folder / "cwd").read_text()
    assembly = (
        instruction
        for ptx in sorted(folder.glob("*.ptx"))
        for instruction in _instructions(ptx.read_text(errors="replace"), cwd, sources)
    )
    return Compiled(architecture, "cuda", title, "compiled", "", named(usages, monitor), tuple(assembly))


def _instructions(ptx: str, cwd: str, sources: Sources) -> Iterator[AssemblyLine]:
    """Code from NVIDIA's headers keeps the line of the user's that it was inlined at."""
    own = {file.name for file in sources.files}
    paths = {
        number: os.path.relpath(Path(cwd, path), cwd) for number, path in re.findall(r'\.file\s+(\d+) "(.*?)"', ptx)
    }
    file, line = "", 0
    for text in ptx.partition("\t.file")[0].split("\n"):
        if text.lstrip().startswith(".loc\t"):
            places = [
                (paths.get(number, ""), int(at))
                for number, at in re.findall(r"(?:\.loc|inlined_at)\s+(\d+) (\d+)", text)
            ]
            file, line = next((place for place in places if place[0] in own), (file, line))
        elif text.strip() and not text.lstrip().startswith("//"):
            file, line = (file, line) if text[0] in "\t $" else ("", 0)
            yield AssemblyLine(text.expandtabs(4).rstrip(), file, line)
