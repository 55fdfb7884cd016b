"""Compiles each translation unit once. What comes of it is kept by the command and by the files that it may include."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from porting_kit.monitor import Monitor
from porting_kit.source.files import SourceFile, Sources
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import run_tool

_ROOT = "\0"  # stands for the folder in a command, since no word can hold it
_PRINTED = "printed"


@dataclass(frozen=True)
class Layout:
    """A program that `Sources.write` has put under `root`."""

    sources: Sources
    root: Path
    cwd: Path

    def product(self, name: str) -> str:
        """For a command to write."""
        return str(self.root / "made" / name)

    def made(
        self,
        unit: SourceFile,
        command: Sequence[str | Path],
        monitor: Monitor,
        environment: Mapping[str, str] | None = None,
        version: object = None,
    ) -> Path:
        """The folder of the command's products. `version` is the compiler's, unless its path shows that.

        It runs among copies of only those files that are in the key, so that it cannot depend on any other.
        """
        words = [str(word).replace(str(self.root), _ROOT) for word in command]
        named = list(filter(None, map(self._named, words)))
        files = {str(path.relative_to(self.root)): path.read_bytes() for path in self._inputs(unit, named)}

        def make(folder: Path) -> None:
            for inner in (*self._folders(named), Path("made")):
                (folder / inner).mkdir(parents=True, exist_ok=True)
            for name, contents in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(contents)
            here = [word.replace(_ROOT, str(folder)) for word in words]
            printed = run_tool(here, folder / self.cwd.relative_to(self.root), monitor, environment)
            shutil.rmtree(folder / "source")
            (folder / "made" / _PRINTED).write_text(printed, errors="surrogateescape")

        inputs = words, str(self.cwd.relative_to(self.root)), files, self.sources.outside, environment, version
        return cached("unit", inputs, make, monitor) / "made"

    def printed(self, unit: SourceFile, command: Sequence[str | Path], monitor: Monitor) -> str:
        return printed_in(self.made(unit, command, monitor))

    def _folders(self, named: list[Path]) -> Iterator[Path]:
        """Empty ones too, since a path may lead through one and out again."""
        folders = (path for top in (self.root / "source", *named) for path in (top, *top.rglob("*")) if path.is_dir())
        return (path.relative_to(self.root) for path in folders)

    def _named(self, word: str) -> Path | None:
        """The kit's own additions are named by whole paths, as in -I/folder."""
        return (
            Path(os.path.normpath(word[word.index(_ROOT) :].replace(_ROOT, str(self.root)))) if _ROOT in word else None
        )

    def _inputs(self, unit: SourceFile, named: list[Path]) -> Iterator[Path]:
        closure = self.sources.closure(unit)
        # Errors are quoted from the files that #line names.
        renamed = {token.next.next.text[1:-1] for token in unit.tokens if token.text == "line" and token.directive}
        closure += [file for file in self.sources.files if file.quoted_name in renamed and file not in closure]
        for file in self.sources.files if any(file.has_indirect_include for file in closure) else closure:
            yield Path(os.path.normpath(self.cwd / file.name))
        for path in named:
            yield from filter(Path.is_file, [path, *sorted(path.rglob("*"))])


def printed_in(made: Path) -> str:
    return (made / _PRINTED).read_text(errors="surrogateescape")
