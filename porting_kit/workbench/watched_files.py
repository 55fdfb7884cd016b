"""The files that a verification read, as they were then. A view holds them against the disk."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from porting_kit.source.files import SourceFile, source_file
from porting_kit.workbench import disk
from porting_kit.workbench.port_files import Stamps

# The stamp of no file, for one that changed between being read and being stamped.
_OUTDATED = "outdated"


@dataclass
class WatchedFiles:
    """`panes` says where each pane's edits are kept, by dialect and name. `inputs` stamps the files with no pane."""

    folder: Path
    panes: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    inputs: dict[str, str | None] = field(default_factory=dict)

    def in_cell(self, dialect: str, name: str) -> None:
        self.panes.setdefault(dialect, {})[name] = {"path": None, "stamp": None, "folder": False}

    def of_source(self, dialect: str, file: SourceFile, path: Path, in_folder: bool = False) -> None:
        """For a file that was read as `file` a moment ago."""
        stamp, text = disk.read(path)
        if text is not None and text != file.text and source_file(file.name, text) != file:
            stamp = _OUTDATED
        self.of_file(dialect, file.name, path, Stamps(stamp, stamp), in_folder)

    def of_file(self, dialect: str, name: str, path: Path, stamps: Stamps, in_folder: bool = False) -> None:
        home = {"path": self._named(path), "stamp": stamps.after, "folder": in_folder}
        self.panes.setdefault(dialect, {})[name] = home | (
            {} if stamps.before == stamps.after else {"was": stamps.before}
        )

    def of_inputs(self, paths: Iterable[Path | None]) -> None:
        """For files that are about to be read."""
        self.inputs |= {self._named(path): disk.stamp(path) for path in paths if path}

    def of_absent(self, paths: Iterable[Path]) -> None:
        """For files that would have been read, had they been there."""
        self.inputs = dict.fromkeys(map(self._named, paths)) | self.inputs

    def _named(self, path: Path) -> str:
        """From the working folder where it can be, so that a report follows its notebook to another."""
        folder = self.folder.absolute()
        return str(path.relative_to(folder) if path.is_relative_to(folder) else path)
