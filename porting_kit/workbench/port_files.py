"""The ports of a .cu file, as plain files beside it.

A hidden record holds the translation that each file was made from. That tells an edit from a stale translation, and
is the base of a merge. docs/workbench.md gives its format.
"""

import contextlib
import copy
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock

from porting_kit import settings
from porting_kit.errors import InputError
from porting_kit.source.files import Sources
from porting_kit.translate import merging, saving
from porting_kit.translate.merging import Edit
from porting_kit.translate.port import Port, all_names, port_name
from porting_kit.workbench import disk

_FORMAT = 1


@dataclass(frozen=True)
class Stamps:
    """Of a port's file as it was read, and as it was left."""

    before: str | None
    after: str | None


@contextlib.contextmanager
def locked() -> Iterator[None]:
    """Hold this while a PortFiles is in use: the Jupyter server and any kernel may each change the record."""
    with filelock.FileLock(settings.cache_folder() / "port-files.lock"):
        yield


def as_saved(generated: Port, original: Sources) -> Port | Path:
    """The port as the workbench last left it, if that has ever had the program. Nothing is written."""
    with locked():
        saved = PortFiles(original.home / original.main.name, read_only=True)
        return saved.port(generated, original, create=False) if saved.record_path.exists() else generated


class PortFiles:
    def __init__(self, cuda: Path, read_only: bool = False) -> None:
        self.cuda, self._read_only = cuda, read_only
        self.record_path = cuda.with_name(f".{cuda.name}.ports.json")
        self._record = _read_record(self.record_path)
        self.stamps: dict[Path, Stamps] = {}  # of the files that `port` has read

    @property
    def controls(self) -> dict[str, Any]:
        """The arguments, constants and tolerances that the file's tab was last run with."""
        return dict(self._record["controls"])

    def keep_controls(self, controls: dict[str, Any]) -> None:
        self._record["controls"] = controls
        if self._is_writable():
            self._save()

    def path(self, dialect: str, name: str, original: Sources) -> Path:
        """Translated headers have the names of the CUDA's, so they and the file that includes them need a folder."""
        folder = self._entry(dialect)["folder"]
        if folder is None and name == port_name(self.cuda.name, dialect):
            return self.cuda.with_name(name)
        return Path(os.path.normpath(self.root(dialect) / (folder or original.folder) / name))

    def root(self, dialect: str) -> Path:
        """The port's folder, if it comes to need one."""
        return self.cuda.with_name(f"{self.cuda.stem}-{dialect}")

    def main_path(self, dialect: str) -> Path:
        name, folder = port_name(self.cuda.name, dialect), self._entry(dialect)["folder"]
        return self.cuda.with_name(name) if folder is None else self.root(dialect) / folder / name

    def bases(self, dialect: str) -> dict[str, str]:
        """By file, the translation that it was made from."""
        return dict(self._entry(dialect)["bases"])

    def has_folder(self, dialect: str) -> bool:
        return self._entry(dialect)["folder"] is not None

    def make_room(self, dialect: str, original: Sources, needs_folder: bool) -> None:
        """Moves the saved files if the port comes to need a folder, or a deeper one. The user's own port stays."""
        entry, main = self._entry(dialect), port_name(self.cuda.name, dialect)
        is_own = main not in entry["bases"] and self.path(dialect, main, original).exists()
        needs_folder = needs_folder or self.has_folder(dialect) or bool(entry["bases"].keys() - {main})
        if is_own or not needs_folder or entry["folder"] == original.folder:
            return
        names = all_names(original, dialect) & entry["bases"].keys()
        before = {name: path for name in names if (path := self.path(dialect, name, original)).exists()}
        entry["folder"] = original.folder
        moves = {old: new for name, old in before.items() if (new := self.path(dialect, name, original)) != old}
        for old, new in moves.items():
            if new.exists():
                raise InputError(f"{old} has to move to {new}, to be with its headers. Move that file out of the way")
        for old, new in moves.items():
            new.parent.mkdir(parents=True, exist_ok=True)
            old.rename(new)
        self._save()

    def port(self, generated: Port, original: Sources, create: bool) -> Port | Path:
        """The port that the files hold, brought up to date. A Path is a port of the user's own, never touched.

        Without `create`, nothing is written until some file of the port has been saved.
        """
        dialect, main = generated.dialect, generated.sources.main.name
        bases: dict[str, str] = self._entry(dialect)["bases"]
        writing = (create or bool(bases)) and self._is_writable()
        if writing and disk.read(self.main_path(dialect))[1] == generated.code:
            bases[main] = generated.code
        if not self._read_only:
            self.make_room(dialect, original, bool(saving.changed_files(generated, original)))
        paths = {name: self.path(dialect, name, original) for name in generated.files}
        if not self.has_folder(dialect):
            paths = {main: paths[main]}
        found = {name: disk.read(path) for name, path in paths.items()}
        self.stamps |= {paths[name]: Stamps(stamp, stamp) for name, (stamp, _) in found.items()}
        texts = {name: text for name, (_, text) in found.items() if text is not None}
        known = {name: text for name, text in texts.items() if text == generated.files[name]} | bases
        if main in texts and main not in known:
            return paths[main]

        # With no base, the whole of a header counts as an edit.
        edits = {name: Edit(known.get(name, generated.files[name]), text) for name, text in texts.items()}
        port = merging.edited(generated, edits)
        if writing:
            for name, path in paths.items():
                before = self.stamps[path].before
                is_ours = (name in known or name not in texts) and disk.stamp(path) == before
                if is_ours and not merging.has_conflict(port.files[name]):
                    self.stamps[path] = Stamps(before, disk.write(path, port.files[name]))
                    bases[name] = generated.files[name]
            self._save()
        return port

    def copy_record_to(self, other: "PortFiles") -> None:
        """For the same program under another name."""
        other._record = copy.deepcopy(self._record)
        for dialect, entry in other._record["ports"].items():
            if (base := entry["bases"].pop(port_name(self.cuda.name, dialect), None)) is not None:
                entry["bases"][port_name(other.cuda.name, dialect)] = base
        other._save()

    def record_base(self, dialect: str, name: str, base: str) -> None:
        self._entry(dialect)["bases"][name] = base
        self._save()

    def _entry(self, dialect: str) -> dict[str, Any]:
        entry: dict[str, Any] = self._record["ports"].setdefault(dialect, {"folder": None, "bases": {}})
        return entry

    def _is_writable(self) -> bool:
        """A file that was renamed during its translation must not get ports under its old name."""
        return not self._read_only and self.cuda.exists() and os.access(self.cuda.parent, os.W_OK)

    def _save(self) -> None:
        ports = {dialect: entry for dialect, entry in self._record["ports"].items() if entry["bases"]}
        if (ports or any(self.controls.values()) or self.record_path.exists()) and os.access(self.cuda.parent, os.W_OK):
            disk.write(self.record_path, json.dumps(self._record | {"ports": ports}, indent=1) + "\n")


def _read_record(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {"format": _FORMAT, "controls": {}, "ports": {}}
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError:
        record = None
    match record:
        case {"format": int(version)} if version > _FORMAT:
            raise InputError(f"{path}: was written by a later release. Upgrade porting-kit")
        case {"format": 1, "controls": dict(), "ports": dict(ports)} if all(map(_is_entry, ports.values())):
            return dict(record)
    raise InputError(f"{path}: is damaged. Delete it, and the ports beside it are treated as hand-written")


def _is_entry(entry: object) -> bool:
    match entry:
        case {"folder": str() | None as folder, "bases": dict(bases)}:
            is_inside = folder is None or not {"", ".."} & set(folder.split("/"))
            return is_inside and all(isinstance(base, str) for base in bases.values())
    return False
