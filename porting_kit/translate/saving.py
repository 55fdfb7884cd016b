"""Writes a port's files, and never over the original's."""

from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source.files import Sources
from porting_kit.translate.port import Port


def changed_headers(port: Port, original: Sources) -> list[str]:
    return [file.name for file in port.sources.files[1:] if file not in original.files]


def save(port: Port, original: Sources, original_folder: Path, to: Path) -> None:
    """`to` is the main file, or a folder for it. Headers keep their paths from there."""
    main = to / port.sources.main.name if to.is_dir() else to
    planned, changed = {main: port.code}, changed_headers(port, original)
    for header in port.sources.files[1:]:
        if header.name in changed or not (main.parent / header.name).exists():
            planned[main.parent / header.name] = header.text
    protected = {(original_folder / file.name).resolve() for file in original.files}
    for path in planned:
        if path.resolve() in protected:
            raise InputError(f"the port would overwrite the original {path}. Write it to another folder")
    for path, text in planned.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="surrogateescape")
