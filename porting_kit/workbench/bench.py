"""A cell or a file, with the edits to its ports. A magic and a rerun from the view both go through here."""

import argparse
import contextlib
import os
from collections.abc import Mapping, MutableMapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from porting_kit import api
from porting_kit.errors import InputError
from porting_kit.source import files, project
from porting_kit.source.files import Sources
from porting_kit.translate import TARGETS, merging
from porting_kit.translate.port import Port, all_names, port_name, port_names
from porting_kit.verify import data, options, project_file
from porting_kit.verify.option_table import OF_BUILD
from porting_kit.view.report import Report
from porting_kit.workbench import cell_edits, command, disk, port_files
from porting_kit.workbench.port_files import PortFiles, Stamps
from porting_kit.workbench.watched_files import WatchedFiles


class NotPart(InputError):
    """A pane's file has left the program, so its text has no place."""


@dataclass(frozen=True)
class Write:
    """A pane's text, for its file. `stamp` is of the file as the pane was filled, and `base` is its translation.

    With `keeps_base` the pane was filled from the file, so whatever translation is on record for that still holds.
    """

    dialect: str
    name: str
    text: str
    stamp: str | None
    base: str | None = None
    folder: bool = False
    overwrite: bool = False
    keeps_base: bool = False


class Bench:
    """`body` is None for a file. With `in_tab`, a file's ports are saved beside it even if they were never edited.

    `folder` stands for the working folder in the Jupyter server, which can save but cannot verify.
    """

    def __init__(self, line: str, body: str | None, in_tab: bool = False, folder: Path = Path()) -> None:
        self.line, self._body, self._in_tab, self._folder = line, body, in_tab, folder
        self.given: argparse.Namespace = command.parse(line, takes_file=body is None)
        self._written = self.given
        # The line's own options stand over those that porting-kit.toml has for its files.
        self._project = (
            project_file.case_for([self.given.file, *self.given.others], folder) if self.given.file else None
        )
        if self._project:
            case = self._project[1]
            own = {
                "file": case.sources[0],
                "others": list(case.sources[1:]),
                "args": self.given.args or list(case.args),
            }
            self.given = argparse.Namespace(**case.under(vars(self.given), self.given.typed) | own)
        self._others: list[Path] = [folder / path for path in self.given.others]
        self._paths: list[Path] = [folder / self.given.file.expanduser(), *self._others] if self.given.file else []
        self._file = project.main_path(self._paths, self.given.build_args) if self._paths else None
        self._name = self._file.name if self._file else f"{self.given.name or 'cell'}.cu"
        # The blank line stands for the magic's own, so that line numbers are the cell's.
        self._cuda, self._hunks = cell_edits.split(self._name, f"\n{body or ''}")
        self._homes = WatchedFiles(folder.absolute())

    @property
    def working_folder(self) -> Path:
        """What the paths in `describe` start from."""
        return self._homes.folder

    def describe(self, start: str | Path) -> dict[str, Any]:
        """What the view needs to run this again. A pane with no entry in `homes` cannot be edited.

        `start` is the folder that the kernel began in, which is the notebook's.
        """
        return {
            "line": command.unexpanded(self.line.strip()),
            "body": self._body,
            "controls": asdict(command.controls_of(self._written)),
            "homes": self._homes.panes,
            "inputs": self._homes.inputs,
            "folder": os.path.relpath(self.working_folder, start),
        }

    def with_tolerance(self, rtol: str, atol: str) -> "Bench":
        old = command.controls_of(self._written)
        line = command.with_controls(command.unexpanded(self.line), old, replace(old, rtol=rtol, atol=atol))
        other = Bench(command.expanded(line, {}), self._body, self._in_tab, self.working_folder)
        other._homes = self._homes
        return other

    def saved_files(self) -> dict[str, list[dict[str, str]]]:
        """The panes of a file's tab as they are on disk, for it to show until there is a report."""
        assert self._file
        panes: dict[str, list[dict[str, str]]] = {}

        def add(dialect: str, path: Path, in_folder: bool = False, **pane: str) -> None:
            stamp, text = disk.read(path)
            if text is not None or dialect not in panes:
                self._homes.of_file(dialect, pane["name"], path, Stamps(stamp, stamp), in_folder)
                panes.setdefault(dialect, []).append(pane | {"code": text or ""})

        add("cuda", self._file, name=self._name)
        # Whatever is wrong with the program or its record, verifying it will say.
        with contextlib.suppress(InputError), port_files.locked():
            saved = PortFiles(self._file)
            for dialect in (dialect for dialect in TARGETS if saved.main_path(dialect).exists()):
                name = port_name(self._name, dialect)
                base = {"base": saved.bases(dialect)[name]} if name in saved.bases(dialect) else {}
                add(dialect, saved.main_path(dialect), saved.has_folder(dialect), name=name, **base)
            original = self._sources()
            for file in original.files[1:]:
                add("cuda", self._cuda_path(file.name), name=file.name)
            for dialect in panes.keys() & filter(saved.has_folder, TARGETS):
                origins = {ported: name for name, ported in port_names(original, dialect).items()}
                for name, text in saved.bases(dialect).items():
                    if name in all_names(original, dialect) - {port_name(self._name, dialect)}:
                        path = saved.path(dialect, name, original)
                        add(dialect, path, True, name=name, base=text, of=origins.get(name, name))
        return panes

    def verify(self, namespace: MutableMapping[str, Any]) -> Report:
        given = self.given
        if self._file and self._in_tab:
            with port_files.locked():
                PortFiles(self._file).keep_controls(asdict(command.controls_of(self._written)))
        self._homes.of_inputs([*_descriptions(self._paths), self._project and self._project[0]])
        original = self._sources()
        self._homes.of_absent([*project.absent_headers(original), *data.absent(original, given.args)])
        self._homes.of_inputs(
            folder / disk.EVERYTHING for folder in data.whole_folders(original, given.args, given.data)
        )
        for file in original.files:
            if self._body is not None and file is original.main:
                self._homes.in_cell("cuda", file.name)
            elif not file.name.endswith(".py"):  # that pane holds only the script's strings, and cannot be saved
                self._homes.of_source("cuda", file, self._cuda_path(file.name))
        self._homes.of_inputs([given.stdin, given.against, *data.locate(original, given.args, given.data).values()])
        program = api.Program(original)
        if program.dialect != "cuda":
            raise InputError(f"{original.main.name} is HIP, and the workbench takes CUDA. Use pk.load(...).verify()")
        program._variable = given.name or "_program"
        namespace[program._variable] = program
        targets = options.Options.checked(to=given.to, hip=given.hip, sycl=given.sycl).targets
        chosen = {name: getattr(given, name) for name in ("args", "data", *options.VerifyOptions.__annotations__)}
        program._edited = {dialect: self._port(program.translate(dialect), original) for dialect in targets}
        chosen |= program._edited
        chosen["cluster"] = self.cluster(namespace)
        report = namespace["_report"] = program.verify(stdin=data.read_input(given.stdin), **chosen)
        return report

    def cluster(self, namespace: Mapping[str, Any]) -> Any:
        """`--cluster` may name a variable that holds a Dask Client."""
        return self.given.cluster and namespace.get(self.given.cluster, self.given.cluster)

    def save(self, write: Write) -> str:
        """Returns the file's new stamp. The path is worked out here, and never taken from a stored report."""
        with port_files.locked():
            saved = PortFiles(self._file) if self._file and write.dialect in TARGETS else None
            path = self._path_for(write, saved)
            if not write.overwrite:
                disk.require_unchanged(path, write.stamp)
            stamp = disk.write(path, write.text)
            if saved and write.base is not None:
                on_record = write.keeps_base and not write.overwrite and write.name in saved.bases(write.dialect)
                if not on_record:
                    saved.record_base(write.dialect, write.name, write.base)
        return stamp

    def _sources(self) -> Sources:
        reading = [self._folder / path for path in self.given.include], self.given.defines, self.given.std
        build = {name: getattr(self.given, name) for name in OF_BUILD}
        if self._file:
            return project.load(self._paths, *reading, self._folder, **build)
        return project.from_text(
            files.source_file(self._name, self._cuda), self._others, *reading, (), self._folder, **build
        )

    def _cuda_path(self, name: str) -> Path:
        return (self._file.parent if self._file else self._folder) / name

    def _port(self, generated: Port, original: Sources) -> Port:
        dialect, own = generated.dialect, getattr(self.given, generated.dialect)
        if own:
            return self._own_port(generated, own, False)
        if not self._file:
            edits = {}
            for name, text in generated.files.items():
                self._homes.in_cell(dialect, name)
                if hunks := self._hunks.get((dialect, None if name == generated.sources.main.name else name)):
                    edits[name] = cell_edits.as_edit(hunks, text)
            return merging.edited(generated, edits)
        with port_files.locked():
            saved = PortFiles(self._file)
            port = saved.port(generated, original, create=self._in_tab)
        if isinstance(port, Path):
            return self._own_port(generated, port, saved.has_folder(dialect))
        for name in generated.files:
            path = saved.path(dialect, name, original)
            stamps = saved.stamps.get(path) or Stamps(stamp := disk.stamp(path), stamp)
            self._homes.of_file(dialect, name, path, stamps, saved.has_folder(dialect))
        return port

    def _own_port(self, generated: Port, path: Path, in_folder: bool) -> Port:
        self._homes.of_inputs(_descriptions([path]))
        own = project.load_port(path, generated.sources)
        self._homes.of_absent(project.absent_headers(own))
        home = path.parent if path.is_file() and path.suffix != ".json" else own.home
        for file in own.files:
            self._homes.of_source(generated.dialect, file, home / file.name, in_folder)
        return Port(generated.dialect, own.over(generated.sources))

    def _path_for(self, write: Write, saved: PortFiles | None) -> Path:
        dialect, name = write.dialect, write.name
        if dialect == "cuda" and not name.endswith(".py"):
            if self._file if name == self._name else name in _names(self._sources()):
                return self._cuda_path(name)
        elif dialect in TARGETS and (own := getattr(self.given, dialect)):
            if path := _within(self._folder / own, name):
                return path
        elif saved and name == port_name(self._name, dialect) and not write.folder:
            return saved.main_path(dialect)  # even while the CUDA cannot be read
        elif saved:
            original = self._sources()
            if write.base is None:
                if path := _within(saved.main_path(dialect), name):
                    return path
            elif name in all_names(original, dialect):
                saved.make_room(dialect, original, write.folder)
                return saved.path(dialect, name, original)
        raise NotPart(f"{name} is no longer part of this program.")


def _descriptions(paths: list[Path]) -> list[Path]:
    """What says which files a program has, and has no pane of its own."""
    folders = [path for path in paths if path.is_dir()]
    named = [path for path in paths if path.suffix in {".json", ".py"}]
    return [*named, *(path for folder in folders for path in (*project.databases_in(folder), folder / disk.SOURCES))]


def _within(own: Path, name: str) -> Path | None:
    """A file of a port of the user's own."""
    if name == own.name:
        return own
    sources = project.load([own])
    return sources.home / name if name in _names(sources) else None


def _names(sources: Sources) -> list[str]:
    return [file.name for file in sources.files]
