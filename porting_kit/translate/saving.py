"""Lays out a port's files in the folder that the user chose."""

import os
import posixpath
from collections.abc import Sequence
from pathlib import Path

from porting_kit import output_files
from porting_kit.errors import InputError
from porting_kit.source.files import SourceFile, Sources, absolute
from porting_kit.source.parse import Parsed
from porting_kit.translate import cmake, merging, pytorch_package
from porting_kit.translate.port import Port

_EXTERNAL = "external"
_BUILD_FILES = "setup.py", "CMakeLists.txt"


def changed_files(port: Port, original: Sources) -> list[str]:
    """Apart from the main file. A stand-in counts, since it is nowhere on disk."""
    return [
        file.name for file in port.sources.files[1:] if file not in original.files or file.name in original.supplied
    ]


def on_disk(sources: Sources) -> list[Path]:
    return [absolute(sources.home / file.name) for file in sources.files if file.name not in sources.supplied]


def save(port: Port, original: Sources, main: Path, force: bool, other_inputs: Sequence[Path] = ()) -> None:
    """The other files keep their paths from `main`, unless those lead out of its folder. A stream gets `main` alone."""
    sources = port.sources
    stays_in_place = output_files.is_stream(main) or (
        os.path.realpath(main.parent) == os.path.realpath(original.home)
        and not any(map(_is_outside, changed_files(port, original)))
    )
    files = sources.files if stays_in_place else _self_contained(sources)
    planned = [(main, files[0])]
    if not output_files.is_stream(main):
        planned += [(main.parent / file.name, file) for file in files[1:]]
    _write(planned, _owner(port, original, main), original, force, other_inputs)


def export(port: Port, parsed: Parsed, folder: Path, fragment: bool, force: bool) -> None:
    original = parsed.sources
    if conflicted := [file.name for file in port.sources.files if merging.has_conflict(file.text)]:
        raise InputError(f"{conflicted[0]}: has a conflict between your edit and the translation. Resolve it first")
    planned = [
        (folder / posixpath.normpath(posixpath.join(port.sources.folder, file.name)), file)
        for file in port.sources.files
    ]
    if original.uses_pytorch and fragment:
        raise InputError("a PyTorch extension is exported as a package, so there is no CMake fragment for it")
    if original.uses_pytorch:
        planned += [(folder / file.name, file) for file in pytorch_package.added_files(port, parsed)]
    else:
        name = f"{port.dialect}.cmake" if fragment else "CMakeLists.txt"
        planned.append((folder / name, SourceFile(name, cmake.project(port, original.main.name, fragment))))
    # The user's own port is an input too.
    own = [] if port.line_maps else list(filter(Path.is_file, on_disk(port.sources)))
    homes = {parent for path in on_disk(original) for parent in path.resolve().parents}
    builds = [folder / name for name in _BUILD_FILES] if folder.resolve() in homes else []
    _write(planned, _owner(port, original, folder / port.sources.main.name), original, force, own, builds)


def _owner(port: Port, original: Sources, main: Path) -> str:
    source = os.path.realpath(original.home / original.main.name)
    return f"the {port.dialect.upper()} port of {source} ({os.path.realpath(main)})"


def _write(
    planned: list[tuple[Path, SourceFile]],
    owner: str,
    original: Sources,
    force: bool,
    other_inputs: Sequence[Path] = (),
    builds: Sequence[Path] = (),
) -> None:
    """`builds` may be the original's own, which not even `force` replaces."""
    # A port that lies beside its CUDA uses the untranslated files where they are.
    wanted = [
        output_files.OutputFile(path, owner, file.text.encode(errors="surrogateescape"), shareable=index > 0)
        for index, (path, file) in enumerate(planned)
        if not (file in original.files[1:] and output_files.is_among(path, [absolute(original.home / file.name)]))
    ]
    output_files.write(wanted, output_files.Inputs([*on_disk(original), *other_inputs], builds), force)


def _is_outside(name: str) -> bool:
    return name.startswith("../")


def _self_contained(sources: Sources) -> tuple[SourceFile, ...]:
    """Moves the files that are reached through `../` into one subfolder, and makes each local #include relative."""
    subfolder = _EXTERNAL
    while any(file.name.partition("/")[0] == subfolder for file in sources.files):
        subfolder += "_"
    places = {file.name: posixpath.normpath(posixpath.join("/", sources.folder, file.name)) for file in sources.files}
    root = posixpath.commonpath([posixpath.dirname(place) for place in places.values()])
    names = {
        name: posixpath.join(subfolder, posixpath.relpath(place, root)) if _is_outside(name) else name
        for name, place in places.items()
    }

    def moved(file: SourceFile) -> SourceFile:
        text = file.text
        for header in reversed(file.headers):
            if included := sources.resolve(header):
                path = posixpath.relpath(f"/{names[included.name]}", posixpath.dirname(f"/{names[file.name]}"))
                text = f'{text[: header.start]}"{path}"{text[header.end :]}'
        return SourceFile(names[file.name], text)

    return tuple(map(moved, sources.files))
