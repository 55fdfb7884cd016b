"""The original's runs as a file, so that a reference from a real GPU can be used where there is none.

It is a zip archive: `run.json` (see saved_schema.py), and each distinct run of bytes under its SHA-256.
Nothing in it is ever executed.
"""

import contextlib
import hashlib
import os
import shutil
import tempfile
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from porting_kit import output_files, settings
from porting_kit.backends.base import Invocation
from porting_kit.errors import InputError
from porting_kit.recording.journal import Run
from porting_kit.source.files import Sources
from porting_kit.toolchains import cache
from porting_kit.verdict.original_runs import OriginalRuns
from porting_kit.verdict.reference import SourceFacts
from porting_kit.verify import saved_schema as schema
from porting_kit.verify.data import named_absolutely
from porting_kit.verify.platform import Platform

T = TypeVar("T")

FORMAT_VERSION = 1

_INDEX = "run.json"
_MOST_INDEX_BYTES = 1 << 30
_DAMAGED = (zipfile.BadZipFile, zlib.error, RuntimeError, KeyError, EOFError, ValueError, msgspec.DecodeError)


@dataclass(frozen=True)
class SavedRun:
    """`source` and `input` are digests."""

    format: int
    name: str
    source: str
    input: str
    args: tuple[str, ...]
    platform: Platform
    runs: OriginalRuns
    timed: Run | None = None


def of(sources: Sources, invocation: Invocation, platform: Platform, runs: OriginalRuns, timed: Run | None) -> SavedRun:
    digests = _source_digest(sources), _input_digest(sources, invocation)
    return SavedRun(
        FORMAT_VERSION, _text(sources.main.name), *digests, tuple(map(_text, invocation.args)), platform, runs, timed
    )


def output(given: str | os.PathLike[str], sources: Sources) -> output_files.OutputFile:
    path = output_files.file_path(given, f"{Path(sources.main.name).stem}.run")
    return output_files.OutputFile(path, "a saved run", is_ours=_is_saved_run)


def write(saved: SavedRun, target: output_files.OutputFile, inputs: output_files.Inputs, force: bool) -> None:
    with cache.scratch() as folder:
        with zipfile.ZipFile(folder / "run", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

            def store(array: Any) -> str:
                if (name := hashlib.sha256(array).hexdigest()) not in archive.NameToInfo:
                    archive.writestr(name, array.data)
                return name

            archive.writestr(_INDEX, msgspec.json.encode(_stored(saved), enc_hook=store))
        output_files.write([replace(target, contents=folder / "run")], inputs, force)


def _is_saved_run(path: Path) -> bool:
    """Whole, and with nothing added. Saved runs travel between machines, so no record may know of this one."""
    try:
        with zipfile.ZipFile(path) as archive:
            _, buffers = _decode(archive, path)
            return sorted(archive.namelist()) == sorted([_INDEX, *buffers])
    except _DAMAGED:
        return False


def read(path: Path, sources: Sources, invocation: Invocation) -> SavedRun:
    """Raises InputError unless it is of this source and this input."""
    try:
        with zipfile.ZipFile(path) as archive:
            saved, _ = _decode(archive, path)
    except _DAMAGED as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path} is not a saved run, or is damaged: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    if saved.source != _source_digest(sources):
        raise InputError(
            f"{path} is a run of another source: its {saved.name}, headers, defines or constants differ from these"
        )
    if saved.input != _input_digest(sources, invocation):
        arguments = " ".join(saved.args) or "none"
        raise InputError(
            f"{path} is a run with other arguments, standard input or data files. Its arguments: {arguments}"
        )
    return saved


def _decode(archive: zipfile.ZipFile, path: Path) -> tuple[SavedRun, list[str]]:
    """With the names of the members that hold its buffers."""
    if archive.getinfo(_INDEX).file_size > _MOST_INDEX_BYTES or (
        sum(member.file_size for member in archive.infolist()) > 4 * settings.record_limit()
    ):
        raise InputError(f"{path} unpacks to more than four times PORTING_KIT_RECORD_MB")
    index = archive.read(_INDEX)
    if (version := msgspec.json.decode(index, type=schema.Version).format) != FORMAT_VERSION:
        raise InputError(
            f"{path} has format {version}, and this release reads format {FORMAT_VERSION}. Update porting-kit"
        )
    unpacked: dict[str, Any] = {}

    def fetch(_: type, name: str) -> Any:
        if name not in unpacked:
            settings.cache_folder().mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=settings.cache_folder()) as file, archive.open(name) as member:
                shutil.copyfileobj(member, file)
                file.flush()
                unpacked[name] = np.asarray(np.memmap(file, np.uint8, "r")) if file.tell() else np.zeros(0, np.uint8)
            if hashlib.sha256(unpacked[name]).hexdigest() != name:
                raise ValueError("a buffer does not match its digest")
        return unpacked[name]

    saved = _restored(msgspec.json.decode(index, type=schema.Index, dec_hook=fetch))
    for run in (saved.runs.base, *saved.runs.varied, *saved.runs.perturbed):
        whole = run.ended and not run.gaps and not run.faults
        if whole and any(
            allocation.contents is None or len(allocation.contents) != allocation.size for allocation in run.allocations
        ):
            raise ValueError("a buffer has the wrong size")
    return saved, list(unpacked)


def _stored(saved: SavedRun) -> schema.Index:
    index, facts = _converted(saved, schema.Index), saved.runs.facts
    base = index.runs.base
    base.places = list(facts.printed_places)
    flags = {schema.NEED_NOT_LAUNCH: facts.need_not_launch, schema.READS_LIBRARY_VERSION: facts.reads_library_version}
    base.observations |= {name for name, holds in flags.items() if holds}
    return index


def _restored(index: schema.Index) -> SavedRun:
    base = index.runs.base
    facts = SourceFacts(
        tuple(base.places),
        schema.READS_LIBRARY_VERSION in base.observations,
        schema.NEED_NOT_LAUNCH in base.observations,
    )
    base.observations -= {schema.NEED_NOT_LAUNCH, schema.READS_LIBRARY_VERSION}
    saved = _converted(index, SavedRun)
    return replace(saved, runs=replace(saved.runs, facts=facts))


def _converted(record: object, kind: type[T]) -> T:
    """Attribute by attribute. Buffers are shared, not copied."""
    return msgspec.convert(record, kind, from_attributes=True, dec_hook=lambda _, buffer: buffer)


def _source_digest(sources: Sources) -> str:
    """Comments, layout and the files' names do not count."""
    words = [
        [
            (token.text, bool(token.directive) and (token.next.start == token.end, bool(token.next)))
            for token in file.tokens
        ]
        for file in sources.files
    ]
    defines = tuple(own.defines for own in sources.own_options)
    others = [(own.undefined, own.forced, own.flags) for own in sources.own_options]
    # Each counts only if there is any, so that a run which was saved without them is still known.
    parts = words, sources.unit_count, sources.defines, defines if any(defines) else (), sources.std
    return _digest(*parts, *[others] * any(map(any, others)))


def _input_digest(sources: Sources, invocation: Invocation) -> str:
    files = sorted((name, data and hashlib.sha256(data).hexdigest()) for name, data in invocation.files.items())
    for path in named_absolutely(sources, invocation.args):
        with contextlib.suppress(OSError), path.open("rb") as file:
            files.append((str(path), hashlib.file_digest(file, "sha256").hexdigest()))
    return _digest(list(invocation.args), hashlib.sha256(invocation.stdin).hexdigest(), files)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _text(word: str) -> str:
    return word.encode(errors="replace").decode()
