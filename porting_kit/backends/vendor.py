"""Builds a program with nvcc or hipcc, and links the recorder's hooks between it and the vendor's runtime."""

import functools
import os
import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from porting_kit.monitor import Monitor
from porting_kit.recording import library_calls, linking
from porting_kit.recording.layout import DeviceCode
from porting_kit.source import libraries, pytorch
from porting_kit.source.files import Language, SourceFile, Sources
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import PACKAGE, cached
from porting_kit.toolchains.compiler import run_tool, side_by_side

HEADERS = PACKAGE / "backends/headers"

_HOOKS = "recording/vendor_hooks"
_PLAIN = re.compile(r"[\w./+-]+", re.ASCII)
_SUFFIXES = {"gpu": ".cu", "c++": ".cpp", "c": ".c"}


@dataclass(frozen=True)
class Driver:
    """How to call a vendor's compiler. `identity` changes with its version.

    `options` gives those for a file of a language, and may write what they name into the build's folder.
    `written` is the text of that, which a program depends on and the hooks do not.
    """

    program: Path
    identity: str
    runtime_header: str
    common: tuple[str, ...]
    options: Callable[[Language, "Workspace"], list[str]]
    for_hooks: tuple[str, ...]
    for_linking: tuple[str, ...]
    environment: Mapping[str, str] = field(default_factory=dict)
    library_prefix: str = "cu"
    library_folders: tuple[Path, ...] = ()
    last: tuple[str, ...] = ()
    written: str = ""
    spellings: Mapping[str, str] = field(default_factory=dict)  # of GCC's flags


class Workspace:
    """The files of one build. nvcc and hipcc hand their arguments to a shell, so they get only names that are plain."""

    def __init__(self, sources: Sources, folder: Path) -> None:
        self.sources, self.folder, self.cwd = sources, folder, sources.write(folder)
        self._links: dict[Path, str] = {}

    def name(self, path: str | Path) -> str:
        """A folder, or a file of the kit's naming, as seen from where the compiler runs."""
        whole = Path(os.path.normpath(self.cwd / path))
        seen = os.path.relpath(whole, self.cwd) if whole.is_relative_to(self.folder) else str(whole)
        if _PLAIN.fullmatch(seen):
            return f"./{seen}" if seen.startswith("-") else seen
        if not whole.is_dir():
            return f"{self.name(whole.parent)}/{whole.name}"
        if whole not in self._links:
            self._links[whole] = f"porting-kit-folder-{len(self._links)}"
            (self.cwd / self._links[whole]).symlink_to(whole)
        return self._links[whole]

    def arguments(self, unit: SourceFile, driver: Driver) -> list[str]:
        """All that compiles `unit`, by way of a copy that keeps its name in messages."""
        sources, language = self.sources, self.sources.language(unit)
        beside = self.cwd / posixpath.dirname(unit.name)
        copy = beside / f"porting-kit-unit-{sources.units.index(unit)}{_SUFFIXES[language]}"
        copy.write_text(f'#line 1 "{unit.quoted_name}"\n{sources.compiled_text(unit)}', "utf-8", "surrogateescape")
        standard, *own = sources.flags(self.folder, unit, driver.runtime_header if language == "gpu" else None)
        forced = set(sources.options_of(unit).forced) - {file.name for file in sources.forced_files(unit)}
        named = [
            f"-I{self.name(word[2:])}"
            if word.startswith("-I")
            else driver.spellings.get(word, word)
            if word.startswith("-")
            else word
            if word in forced and _PLAIN.fullmatch(word)
            else self.name(word)
            for word in own
            if not word.startswith("-idirafter")
        ]
        named += [word for folder in sources.outside.chosen_dirs for word in ("-isystem", self.name(folder))]
        options = [*([] if language == "c" else [standard]), *driver.options(language, self), *named, *driver.last]
        return [*driver.common, *options, "-isystem", self.name(clang.INCLUDE / "common"), self.name(copy)]


def build(sources: Sources, driver: Driver, link_flags: Sequence[str], monitor: Monitor) -> Path:
    def make(folder: Path) -> None:
        space = Workspace(sources, folder)

        def run(*arguments: str) -> None:
            run_tool([driver.program, *arguments], space.cwd, monitor, driver.environment)

        hooks = _hooks(driver, [_HOOKS, *[pytorch.NATIVE] * sources.uses_pytorch], monitor)
        objects = [space.name(folder / f"unit-{index}.o") for index in range(sources.unit_count)]
        openmp = ["-fopenmp"] * sources.uses_openmp
        side_by_side(
            functools.partial(run, *openmp, *space.arguments(unit, driver), "-c", "-o", made)
            for unit, made in zip(sources.units, objects, strict=True)
        )
        flags = [*driver.for_linking, *openmp, *linking.FLAGS, *link_flags, *_wraps(hooks, monitor)]
        if linked := [
            f"-l{library.link_name(driver.library_prefix)}" for library in libraries.used(sources) if library.linked
        ]:
            flags += [f"-L{space.name(folder)}" for folder in driver.library_folders]
            flags += [*linked, *library_calls.wrappers(objects, space.cwd, monitor)]
            run(*driver.for_hooks, "-g1", "-fPIE", "-c", library_calls.SOURCE, "-o", "calls.o")
            objects.append("calls.o")
        for word in sources.outside.link_flags(with_own_libc=False):
            searched = word.removeprefix("-Wl,-rpath,")
            flags += [
                "-Xlinker",
                space.name(word) if searched == word else f"-rpath={space.cwd / space.name(searched)}",
            ]
        run(*driver.common, *objects, *map(space.name, hooks), *flags, "-o", space.name(folder / "program"))
        for made in folder.glob("*.o"):
            made.unlink()

    options = driver.runtime_header, driver.common, driver.last, driver.written
    inputs = sources, link_flags, driver.identity, options
    return cached("vendor", inputs, make, monitor) / "program"


def facts_environment(code: DeviceCode, monitor: Monitor) -> dict[str, str]:
    """Tells the hooks what only the types show; see recording/vendor_hooks/launches.cpp."""
    lines = [f"variable {name}" for name in code.recorded]
    lines += [f"prints {'fragments' if code.prints_fragments else 'lines'}"] * code.prints
    for name, types in code.kernels.items():
        lines.append(" ".join(["kernel", name, *(str(code.layouts[key].size) for key in types)]))

    def make(folder: Path) -> None:
        (folder / "facts").write_text("\n".join(lines))

    return {"PK_FACTS": str(cached("facts", lines, make, monitor) / "facts")}


def _hooks(driver: Driver, folders: list[str], monitor: Monitor) -> list[Path]:
    files = linking.native_files(folders)

    def make(folder: Path) -> None:
        space = Workspace(Sources(()), folder)
        space.cwd.mkdir(parents=True, exist_ok=True)
        common: list[str | Path] = [
            driver.program,
            *driver.for_hooks,
            "-std=c++17",
            "-O2",
            "-fPIE",
            f"-I{space.name(linking.NATIVE)}",
            "-c",
        ]
        side_by_side(
            functools.partial(
                run_tool, [*common, space.name(file), "-o", f"../{index}.o"], space.cwd, monitor, driver.environment
            )
            for index, file in enumerate(files)
        )

    folder = cached("vendor-hooks", (driver.identity, folders), make, monitor)
    return [folder / f"{index}.o" for index in range(len(files))]


def _wraps(hooks: list[Path], monitor: Monitor) -> list[str]:
    """Read from the hooks themselves, since the vendor's header decides what some of the functions are called."""
    symbols = run_tool([store.ensure(catalog.CLANG, monitor) / "bin/llvm-nm", *hooks], hooks[0].parent, monitor)
    return [
        f"-Wl,--wrap={name}" for name in re.findall(r" T __wrap_(_*(?:cuda|curand|hip)\w+)$", symbols, re.MULTILINE)
    ]
