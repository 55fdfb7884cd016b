"""Follows each translation unit's #include lines to the program's own headers."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source.files import SourceFile, absolute, read_text, source_file
from porting_kit.source.tokens import Token

_INCLUDED_MACRO = re.compile(r"^[ \t]*#[ \t]*include[ \t]+(\w+)", re.MULTILINE)
_HEADER_MACRO = re.compile(r"""^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+[<"]([^/\n][^>"\n]*)[>"]""", re.MULTILINE)
_STAND_INS = {path.name: path for path in Path(__file__).with_name("stand_ins").iterdir()}


class ThroughLink(InputError):
    """A `../` leads out of a linked folder, and so not to where it seems to."""


def places(header: Token, beside: Path, searched: Sequence[Path]) -> list[Path]:
    """Where it is looked for, with any `..` still in them."""
    return [base / header.text[1:-1] for base in [*([beside] if header.text[0] == '"' else []), *searched]]


class Gatherer:
    """`files` are named from `folder`. `supplied` are the kit's stand-ins, and `absent` the headers that it lacks."""

    def __init__(self, units: Sequence[SourceFile], folder: Path) -> None:
        self.folder = folder
        self.files = {_lexical(folder / unit.name): unit for unit in units}
        self.supplied: list[str] = []
        self.absent: set[str] = set()
        self.searches_folder = False  # for a stand-in
        self._units = list(self.files)
        self._edges: dict[Path, dict[tuple[Path, ...], list[Path]]] = defaultdict(dict)  # by the folders searched

    def follow(
        self, unit: SourceFile, searched: Sequence[Path], forced: Sequence[str], defines: Sequence[str]
    ) -> list[str]:
        """Returns the names of the `forced` headers."""
        pending, names = [_lexical(self.folder / unit.name)], list[str]()
        for name in forced:
            path = next((path for base in (self.folder, *searched) if (path := _lexical(base / name)).is_file()), None)
            pending += [path] if path else []
            self.absent |= set() if path else {name}
            names.append(self._read(path).name if path else name)
        seen = set[Path]()
        while pending:
            seen.update(pending)
            found = [header for path in pending for header in self._headers_of(path, tuple(searched))]
            found = found if set(found) - seen else self._named_by_macros(sorted(seen), searched, defines)
            pending = list(dict.fromkeys(path for path in found if path not in seen))
        return names

    def in_order(self) -> tuple[SourceFile, ...]:
        """Breadth first from all the units at once. A saved run knows its program by the files in this order."""
        found = dict.fromkeys(self._units)
        for path in (pending := list(found)):
            fresh = dict.fromkeys(own for headers in self._edges[path].values() for own in headers if own not in found)
            found |= fresh
            pending += fresh
        return tuple(self.files[path] for path in found | dict.fromkeys(self.files))

    def _headers_of(self, path: Path, searched: tuple[Path, ...]) -> list[Path]:
        if searched not in self._edges[path]:
            self._edges[path][searched] = list(self._included_by(path, searched))
        return self._edges[path][searched]

    def _included_by(self, path: Path, searched: Sequence[Path]) -> Iterator[Path]:
        for token in self.files[path].headers:
            name = token.text[1:-1]
            if header := self._find(token, path.parent, searched):
                self._read(header)
                yield header
            elif stand_in := _STAND_INS.get(name.rpartition("/")[2]):
                header = _lexical((path.parent if token.text[0] == '"' else self.folder) / name)
                self.searches_folder |= token.text[0] == "<"
                if header not in self.files:
                    self.files[header] = SourceFile(os.path.relpath(header, self.folder), stand_in.read_text())
                    self.supplied.append(self.files[header].name)
                yield header
            else:
                self.absent.add(name)

    def _named_by_macros(self, paths: Sequence[Path], searched: Sequence[Path], defines: Sequence[str]) -> list[Path]:
        """For `#include NAME`, every header that a definition of that macro names."""
        wanted = [(name, path.parent) for path in paths for name in _INCLUDED_MACRO.findall(self.files[path].text)]
        texts = [
            *(self.files[path].text for path in paths),
            *(f"#define {own.replace('=', ' ', 1)}" for own in defines),
        ]
        defined = [pair for text in texts if wanted for pair in _HEADER_MACRO.findall(text)]
        headers = ((header, beside) for name, beside in wanted for macro, header in defined if macro == name)
        found = (
            next(filter(Path.is_file, (_lexical(base / header) for base in (beside, *searched))), None)
            for header, beside in headers
        )
        return [path for path in found if path and self._read(path)]

    def _read(self, path: Path) -> SourceFile:
        if path not in self.files:
            self.files[path] = source_file(os.path.relpath(path, self.folder), read_text(path))
        return self.files[path]

    def _find(self, header: Token, beside: Path, searched: Sequence[Path]) -> Path | None:
        name, at = header.text[1:-1], f"{header.file}:{header.line}"
        for place in places(header, beside, searched):
            if _lexical(place) not in self.files and not absolute(place).is_file():
                continue
            if Path(name).is_absolute():
                raise InputError(f"{at}: include {name} by a relative path, or through -I")
            if os.path.realpath(place) != os.path.realpath(_lexical(place)) and place.is_file():
                raise ThroughLink(
                    f"{at}: {name} leads out of a linked folder. Give the folder that it links to with -I"
                )
            return _lexical(place)
        return None


def _lexical(path: Path) -> Path:
    """As it is in a copy of the program, which has no links."""
    return Path(os.path.normpath(path))
