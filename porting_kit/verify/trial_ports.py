"""What a survey cannot tell from names: it translates each file, and compiles the ports that have no error."""

import functools
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from porting_kit import translate
from porting_kit.backends import compiling
from porting_kit.errors import BuildError, InputError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.source import files, project
from porting_kit.source.files import Defines, Sources, is_source
from porting_kit.source.parse import is_cuda_header, parse
from porting_kit.source.units import checked_defines
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.translate.port import Port
from porting_kit.translate.survey import BY_SEVERITY, OUTLOOKS, Outlook, Surveyed, Use

_API = "Trial translation"
_PORTS, _LOOK, _NONE = OUTLOOKS
_OF_C = frozenset(
    f"{name}.h" for name in ("assert", "float", "limits", "math", "stdint", "stdio", "stdlib", "string", "time")
)
_PLACE = re.compile(r"^(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)", re.MULTILINE)


@dataclass(frozen=True)
class _Finding:
    path: Path
    line: int
    name: str
    target: str
    outlook: Outlook
    advice: str


class TrialPorts:
    def __init__(
        self, folder: Path, surveyed: Surveyed, include: Sequence[str | Path], defines: Defines, monitor: Monitor
    ) -> None:
        self._folder, self._surveyed, self._monitor = files.absolute(folder), surveyed, monitor
        self._include, self._defines = list(map(files.absolute, include)), checked_defines(defines)
        self._database = [path for path in project.databases_in(self._folder) if path.is_file()][:1]
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in surveyed.files:
            self._by_name[path.name].append(files.absolute(path))
        self._reached: set[Path] = set()

    def uses(self, on_done: Callable[[int, int], None]) -> list[Use]:
        """A header is tried with the files that include it, or else alone. `on_done` gets how many are, of how many."""
        paths = list(dict.fromkeys(self._folder / use.file for use in self._surveyed.uses))

        def tried(path: Path) -> list[_Finding]:
            found = list(self._of_file(path))
            on_done(len(self._reached.intersection(paths)), len(paths))
            return found

        units = [path for path in paths if is_source(path.name)]
        found = side_by_side(functools.partial(tried, path) for path in units)
        found += side_by_side(functools.partial(tried, path) for path in paths if path not in {*units, *self._reached})
        return self._as_uses(list(dict.fromkeys(finding for own in found for finding in own)))

    def _of_file(self, path: Path) -> Iterator[_Finding]:
        try:
            sources = self._loaded(path)
            parsed = parse(sources, self._monitor)
        except (BuildError, InputError) as error:
            name, line, message = _first_error(error)
            line, advice = line if name == path.name else 1, f"It may need a -D, a -I or a library: {message}"
            yield from (_Finding(path, line, "does not compile", to, _LOOK, advice) for to in translate.TARGETS)
            return
        self._reached |= {_path(sources, file.name) for file in sources.files}
        for target in translate.TARGETS:
            port = translate.translate(parsed, target, lambda own: parse(own, self._monitor))
            for note in (note for note in port.notes if note.severity != "info"):
                place = _path(sources, note.file), note.line
                yield _Finding(*place, f"[{note.id}]", target, BY_SEVERITY[note.severity], note.message)
            if not any(note.severity == "error" for note in port.notes):
                yield from self._of_port(path, sources, port)

    def _of_port(self, path: Path, original: Sources, port: Port) -> Iterator[_Finding]:
        try:
            compiling.check(port.dialect, port.sources, self._monitor)
        except ToolchainError as error:
            yield _Finding(path, 1, "not compiled", port.dialect, _LOOK, str(error).partition("\n")[0])
        except BuildError as error:
            name, line, message = _first_error(error)
            pairs = zip(port.sources.files, original.files, port.line_maps, strict=False)
            places = ((cuda, lines[line - 1]) for own, cuda, lines in pairs if own.name == name and line <= len(lines))
            place = next(((_path(original, cuda.name), at) for cuda, at in places if at), (path, 1))
            advice = f"The {port.dialect.upper()} port does not compile: {message}"
            # A header's fault is also that of the file whose port it stops.
            for file, at in dict([(path, 1), place]).items():
                yield _Finding(file, at, "its port does not compile", port.dialect, _NONE, advice)

    def _loaded(self, path: Path) -> Sources:
        """A header that is not found is taken from the nearest folder of the code base that has it."""
        include: list[str | Path] = list(self._include)
        while True:
            sources = project.load([*self._database, path], include, self._defines)
            wanted = (header for file in sources.files for header in file.headers if not sources.resolve(header))
            supplied = (Path(name).name for name in sources.supplied)
            names = [*(header.text[1:-1] for header in wanted if not _is_systems(header.text)), *supplied]
            homes = (home for name in names if (home := self._home_of(Path(name), path)) and home not in include)
            if not (home := next(homes, None)):
                return sources
            include.append(home)

    def _home_of(self, header: Path, near: Path) -> Path | None:
        count = len(header.parts)
        homes = [path.parents[count - 1] for path in self._by_name[header.name] if path.parts[-count:] == header.parts]
        return max(homes, key=lambda home: len(os.path.commonpath([home, near])), default=None)

    def _as_uses(self, findings: list[_Finding]) -> list[Use]:
        """One for each kind in a file. What the names have said of a line already is not said again."""
        said = {(use.file, use.line, to, getattr(use, to)) for use in self._surveyed.uses for to in translate.TARGETS}
        uses, lines = dict[tuple[str, str], Use](), defaultdict[tuple[str, str], Counter[str]](Counter)
        for finding in sorted(findings, key=lambda own: (own.path, own.line)):
            file = os.path.relpath(finding.path, self._folder)
            if (file, finding.line, finding.target, finding.outlook) in said and finding.name.startswith("["):
                continue
            key = file, finding.name
            use = uses.get(key) or Use(file, finding.line, 0, _API, finding.name, _PORTS, _PORTS, finding.advice)
            lines[key][finding.target] += 1
            use = replace(use, hip=finding.outlook) if finding.target == "hip" else replace(use, sycl=finding.outlook)
            uses[key] = replace(use, uses=max(lines[key].values()))
        return list(uses.values())


def _is_systems(spelled: str) -> bool:
    """A code base's own `math.h` or `cuda.h` is not what `<...>` means."""
    return spelled[0] == "<" and (is_cuda_header(spelled[1:-1]) or spelled[1:-1] in _OF_C)


def _path(sources: Sources, name: str) -> Path:
    return files.absolute(sources.home / name)


def _first_error(error: Exception) -> tuple[str, int, str]:
    found = _PLACE.search(str(error))
    return (found[1], int(found[2]), found[3]) if found else ("", 1, str(error).partition("\n")[0])
