"""The text of a program: its main file, the local headers it includes, and the options it is read with."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source.tokens import Token, tokenize

Defines = Mapping[str, object] | Sequence[str]

MOST_BYTES = 8 << 20
# The runtimes' headers need C++17, so older code is compiled as that.
STANDARDS = ("c++11", "c++14", "c++17", "c++20")
_DEFINE = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\n]*)?")
_TYPOGRAPHIC = frozenset("\u2018\u2019\u201c\u201d\u2013\u2014\u2212")


@dataclass(frozen=True)
class SourceFile:
    """`name` is the path from the main file's folder."""

    name: str
    text: str

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.name, self.text)


@dataclass(frozen=True)
class Sources:
    """`files[0]` is compiled, and includes the rest. `folder` places it in a copy that has room for `../` paths."""

    files: tuple[SourceFile, ...]
    folder: str = "."
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    std: str = "c++17"

    @property
    def main(self) -> SourceFile:
        return self.files[0]

    @property
    def dialect(self) -> str:
        """Going by the runtime that it includes. A .cu file is CUDA, whatever other branches it has."""
        headers = {token.text[1:-1] for file in self.files for token in file.tokens if token.kind == "header"}
        if self.main.name.endswith(".cu"):
            return "cuda"
        if headers & {"sycl/sycl.hpp", "CL/sycl.hpp"}:
            return "sycl"
        return "hip" if self.main.name.endswith(".hip") or "hip/hip_runtime.h" in headers else "cuda"

    @property
    def argument(self) -> str:
        """The main file, as a compiler's argument that cannot be taken for an option."""
        return f"./{self.main.name}" if self.main.name[0] in "-@" else self.main.name

    def with_main(self, file: SourceFile) -> "Sources":
        return replace(self, files=(file, *self.files[1:]))

    def over(self, other: "Sources") -> "Sources":
        """These files, with `other`'s headers wherever they have none of that name."""
        own = {file.name for file in self.files}
        files = (*self.files, *(file for file in other.files[1:] if file.name not in own))
        folder = max(self.folder, other.folder, key=lambda path: len(Path(path).parts))
        return replace(self, files=files, folder=folder, include_dirs=(*self.include_dirs, *other.include_dirs))

    def write(self, root: Path) -> Path:
        """Lays the files out under `root`, and returns the folder to compile in."""
        cwd = root / "source" / self.folder
        for file in self.files:
            path = Path(os.path.normpath(cwd / file.name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(file.text, encoding="utf-8", errors="surrogateescape")
        return cwd

    def flags(self, root: Path, runtime_header: str) -> list[str]:
        """The defines go in a file that follows the runtime's header, which `-DN=8` would otherwise break."""
        flags = [f"-std={max(self.std, 'c++17')}", *(f"-I./{folder}" for folder in self.include_dirs)]
        if not self.defines:
            return flags
        pairs = (define.partition("=") for define in self.defines)
        lines = [f"#define {name} {value if equals else 1}\n" for name, equals, value in pairs]
        (root / "defines.h").write_text("".join([f"#include <{runtime_header}>\n", *lines]))
        return [*flags, "-include", str(root / "defines.h")]


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path}: larger than the limit of {MOST_BYTES >> 20} MB for a source file")
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def source_file(name: str, text: str) -> SourceFile:
    if len(text) > MOST_BYTES:
        raise InputError(f"{name}: larger than the limit of {MOST_BYTES >> 20} MB for a source file")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name}:{line}: holds a NUL byte, so it is binary or UTF-16. Save it as UTF-8.")
    file = SourceFile(name, text.removeprefix("\ufeff").replace("\r\n", "\n"))
    for token in file.tokens:
        if token.text in _TYPOGRAPHIC and not token.directive:
            raise InputError(
                f"{name}:{token.line}: {token.text} is a typographic character, as slides and word processors make. "
                "Retype it as a plain quote or minus."
            )
    return file


def load(path: Path, include_dirs: Sequence[str | Path] = (), defines: Defines = (), std: str = "c++17") -> Sources:
    return gather(source_file(path.name, read_text(path)), path.parent, include_dirs, defines, std)


def gather(
    main: SourceFile,
    folder: Path,
    include_dirs: Sequence[str | Path] = (),
    defines: Defines = (),
    std: str = "c++17",
) -> Sources:
    """`main`, which lies in `folder`, with every local header that any of its branches includes."""
    if not main.tokens:
        raise InputError(f"{main.name}: has no code in it")
    if std not in STANDARDS:
        raise InputError(f"the standard must be one of {', '.join(STANDARDS)}, not {std!r}")
    listed = [f"{name}={value}" for name, value in defines.items()] if isinstance(defines, Mapping) else defines
    for define in listed:
        if not _DEFINE.fullmatch(define):
            raise InputError(f"a define must be NAME or NAME=VALUE, not {define!r}")
    folder, searched = _absolute(folder), [_absolute(path) for path in include_dirs]
    for path in searched:
        if not path.is_dir():
            raise InputError(f"{path}: no such include folder")

    files = {folder / main.name: main}
    for path in (pending := list(files)):
        for header in _included(files[path], path.parent, searched):
            if header not in files:
                files[header] = source_file(os.path.relpath(header, folder), read_text(header))
                pending.append(header)
    root = os.path.commonpath([*searched, *(path.parent for path in files)])
    relative_dirs = tuple(os.path.relpath(path, folder) for path in searched)
    return Sources(tuple(files.values()), os.path.relpath(folder, root), relative_dirs, tuple(listed), std)


def _included(file: SourceFile, beside: Path, searched: list[Path]) -> Iterator[Path]:
    for token in file.tokens:
        if token.kind == "header":
            name = token.text[1:-1]
            candidates = [_absolute(base / name) for base in [*([beside] if token.text[0] == '"' else []), *searched]]
            if found := next((path for path in candidates if path.is_file()), None):
                if Path(name).is_absolute():
                    raise InputError(f"{file.name}:{token.line}: include {name} by a relative path, or through -I")
                yield found


def _absolute(path: str | Path) -> Path:
    return Path(os.path.normpath(Path(path).absolute()))
