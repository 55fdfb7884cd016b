"""Writes the files that a user asks for, and replaces only our own unchanged output.

The cache records each file's digest and owners by its real path, so nothing lies beside a port. With no record, a file
counts as the user's.
"""

import contextlib
import hashlib
import json
import os
import shutil
import sys
import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from porting_kit import settings
from porting_kit.errors import InputError

_OVERRIDE = "Nothing was written. Choose another path, or replace it with --force (in Python, force=True)"


@dataclass(frozen=True)
class OutputFile:
    """`owner` says what the file is part of, in words for the user. Only the same owner may replace it.

    `contents` may be a file to copy, and is None until known. `shareable`: other ports may use the file, as they do a
    header. `is_ours` recognises such an output by its contents.
    """

    path: Path
    owner: str
    contents: bytes | Path | None = None
    shareable: bool = False
    is_ours: Callable[[Path], bool] | None = None


@dataclass(frozen=True)
class Inputs:
    """`found` are data files that the user did not name, among which the command's earlier output may lie."""

    named: Collection[Path] = ()
    found: Collection[Path] = ()


def file_path(given: str | os.PathLike[str], default_name: str) -> Path:
    """A trailing slash means a folder, as does one that exists. Path drops the slash, so pass the text as typed."""
    is_folder = os.fspath(given).rpartition("/")[2] in {"", ".", ".."} or Path(given).is_dir()
    return Path(given, default_name) if is_folder else Path(given)


def is_stream(path: Path) -> bool:
    """A device, a pipe or an open descriptor, which is written to and never replaced."""
    return path.exists() and not path.is_dir() and (not path.is_file() or _descriptor(path) is not None)


def is_among(path: Path, others: Collection[Path]) -> bool:
    """Under any name: through a symbolic link, or as a hard link."""
    return path.is_file() and any(other.exists() and path.samefile(other) for other in others)


def check(outputs: Sequence[OutputFile], inputs: Inputs, force: bool) -> None:
    """Raises InputError unless all may be written. Call it before a long run."""
    for output in outputs:
        path = _real(output.path)
        if is_among(path, inputs.named) or (is_among(path, inputs.found) and _owners(path) != {output.owner}):
            raise InputError(f"that would overwrite {output.path}, which is an input. Choose another path")
    files = [output for output in outputs if not is_stream(output.path)]
    paths = [_real(output.path) for output in files]
    folders = {folder for path in paths for folder in path.parents}
    for output, path in zip(files, paths, strict=True):
        if paths.count(path) > 1 or path in folders:
            raise InputError(f"{output.path} is the path of two outputs. Choose another")
        _check_place(path)
    if not force and (objections := [f"{output.path} {why}." for output in files if (why := _objection(output))]):
        raise InputError("\n".join([*objections, _OVERRIDE]))


def write(outputs: Sequence[OutputFile], inputs: Inputs, force: bool) -> None:
    """Checks again, and then writes. No file is replaced until all of the new ones are whole."""
    check(outputs, inputs, force)
    files = {_real(output.path): output for output in outputs if not is_stream(output.path)}
    owners = {path: _owners_after(path, output, force) for path, output in files.items()}
    with contextlib.ExitStack() as cleanup:
        staged = {}
        for path, output in files.items():
            if not _has_contents(path, output):
                path.parent.mkdir(parents=True, exist_ok=True)
                staged[path] = path.with_name(f".porting-kit-{uuid.uuid4().hex}")
                cleanup.callback(staged[path].unlink, missing_ok=True)
                with staged[path].open("xb") as file:
                    if path.exists():
                        shutil.copymode(path, staged[path])
                    _copy(output, file)
        for path, output in files.items():
            if path in staged:
                staged[path].replace(path)
            _record(path, _digest(output.contents), owners[path])
    for output in outputs:
        if is_stream(output.path):
            sys.stdout.flush()
            # Opening a descriptor's file anew would write over what has been printed to it.
            descriptor = _descriptor(output.path)
            with output.path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as stream:
                _copy(output, stream)


def _check_place(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder, and a file has to be written there")
    if path.is_symlink():
        raise InputError(f"{path} is a loop of symbolic links")
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, and a folder is needed there")
    if not os.access(folder, os.W_OK):
        raise InputError(f"{folder}: no permission to write there")


def _objection(output: OutputFile) -> str | None:
    path = _real(output.path)
    if not path.exists() or _has_contents(path, output) or (output.is_ours and output.is_ours(path)):
        return None
    if not (owners := _owners(path)):
        return "exists, and has been changed or is not known to be porting-kit's"
    others = sorted(owners - {output.owner})
    return f"belongs to {' and '.join(others)}" if others else None


def _owners_after(path: Path, output: OutputFile, force: bool) -> set[str]:
    if not _has_contents(path, output):
        return {output.owner}
    owners = _owners(path)
    # With no record, there is no telling who else relies on a header.
    return owners | {output.owner} if owners or force or not output.shareable else set()


def _owners(path: Path) -> set[str]:
    """Empty unless we wrote the file and it is unchanged since."""
    with contextlib.suppress(OSError, ValueError):
        match json.loads(_record_path(path).read_bytes()):
            case {"digest": str(digest), "owners": list(owners)} if digest == _digest(path):
                return set(map(str, owners))
    return set()


def _record(path: Path, digest: str, owners: set[str]) -> None:
    # A record that is missing or cut short only makes a later command ask for --force.
    with contextlib.suppress(OSError):
        (record := _record_path(path)).parent.mkdir(0o700, parents=True, exist_ok=True)
        record.write_text(json.dumps({"digest": digest, "owners": sorted(owners)}))


def _record_path(path: Path) -> Path:
    return settings.cache_folder() / "outputs" / _digest(os.fsencode(path))


def _has_contents(path: Path, output: OutputFile) -> bool:
    return output.contents is not None and path.is_file() and _digest(path) == _digest(output.contents)


def _digest(contents: bytes | Path | None) -> str:
    assert contents is not None
    if isinstance(contents, bytes):
        return hashlib.sha256(contents).hexdigest()
    with contents.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _copy(output: OutputFile, destination: IO[bytes]) -> None:
    assert output.contents is not None
    if isinstance(output.contents, bytes):
        destination.write(output.contents)
    else:
        with output.contents.open("rb") as file:
            shutil.copyfileobj(file, destination)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises RuntimeError on a loop of links


def _descriptor(path: Path) -> int | None:
    """/dev/stdout and /dev/fd/3 lead to this process's descriptors, even where the shell has opened a plain file."""
    if _real(path.parent) == _real(Path("/proc/self/fd")):
        return int(path.name)
    return _descriptor(path.parent / path.readlink()) if path.is_symlink() else None
