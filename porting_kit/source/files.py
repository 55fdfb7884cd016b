"""The text of a program: its source files, the local headers that they include, and the options it is read with."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from porting_kit.errors import InputError
from porting_kit.source import absolute_paths, architecture_guards, assembly, pytorch
from porting_kit.source.child_launches import ChildLaunches
from porting_kit.source.outside import Outside
from porting_kit.source.tokens import Span, Token, skip, tokenize
from porting_kit.toolchains.clang import CUDA_HEADERS

Defines = Mapping[str, object] | Sequence[str]
Language = Literal["gpu", "c++", "c"]

MOST_BYTES = 8 << 20
SOURCE_SUFFIXES = (".cu", ".hip", ".cpp", ".cc", ".cxx", ".c")
SYCL_HEADERS = frozenset({"sycl/sycl.hpp", "CL/sycl.hpp"})
_PYTORCH = "pytorch"  # the folder of a build that has the stand-ins for its headers
_INDIRECT = frozenset({"include_next", "import", "embed", "__has_include", "__has_include_next"})
_SPACED_CHEVRONS = re.compile(r"<<\s+<|<\s+<<|>>\s+>\s*\(|>\s+>>\s*\(")
_TYPOGRAPHIC = frozenset("\u2018\u2019\u201c\u201d\u2013\u2014\u2212")


@dataclass(frozen=True)
class SourceFile:
    """`name` is the path from the main file's folder."""

    name: str
    text: str

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return SourceFile, (self.name, self.text)  # for a remote worker, and without the long chain of tokens

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.name, self.text)

    @cached_property
    def headers(self) -> list[Token]:
        """What it includes, in any branch."""
        return [token for token in self.tokens if token.kind == "header"]

    @cached_property
    def has_indirect_include(self) -> bool:
        """Whether it may reach a file, or ask for one, that `headers` does not show."""
        return any(
            token.text in _INDIRECT or (token.text == "include" and token.next.kind != "header")
            for token in self.tokens
            if token.directive
        )

    @cached_property
    def bindings(self) -> list[Span]:
        return pytorch.binding_code(self.tokens)

    @property
    def without_bindings(self) -> str:
        """They are blanked, so that every other byte keeps its place."""
        pieces, position = [], 0
        for token in sorted((token for span in self.bindings for token in span), key=lambda token: token.start):
            blanks = (" " * len(line.encode(errors="surrogateescape")) for line in token.text.split("\n"))
            pieces += [self.text[position : token.start], "\n".join(blanks)]
            position = token.end
        return "".join([*pieces, self.text[position:]])

    @property
    def quoted_name(self) -> str:
        """For the inside of a C string."""
        return self.name.replace("\\", "\\\\").replace('"', '\\"')

    @property
    def argument(self) -> str:
        """As a compiler's argument that cannot be taken for an option."""
        return f"./{self.name}" if self.name[0] in "-@" else self.name


@dataclass(frozen=True)
class UnitOptions:
    """How one file is compiled, beyond what holds for all. `include_dirs` take the place of those of all.

    `forced` are included ahead of it: files of the program's, or else system headers. `flags` are in GCC's words.
    """

    defines: tuple[str, ...] = ()
    undefined: tuple[str, ...] = ()
    forced: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] | None = None
    language: Language | None = None
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sources:
    """The first `unit_count` files are compiled, each with its `own_options`, and include the rest.

    `folder` places the main file in a copy that has room for `../` paths, and `home` is where it really is.
    `supplied` names the headers that are the kit's stand-ins. `architectures` are AMD's, as asked for.
    `remarks` say what of its build was left out. Host code that uses PyTorch is compiled only `with_bindings`.
    """

    files: tuple[SourceFile, ...]
    folder: str = "."
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    std: str = "c++17"
    unit_count: int = 1
    own_options: tuple[UnitOptions, ...] = ()
    supplied: tuple[str, ...] = ()
    architectures: tuple[str, ...] = ()
    outside: Outside = field(default_factory=Outside)
    with_bindings: bool = True
    remarks: tuple[str, ...] = field(default=(), repr=False, compare=False)
    home: Path = field(default=Path(), repr=False, compare=False)
    build_defines: tuple[str, ...] = field(default=(), repr=False, compare=False)  # as opposed to the user's options
    stands_alone: bool = field(default=False, repr=False, compare=False)  # a port that has a build of its own
    relaxing_flags: tuple[str, ...] = field(default=(), repr=False, compare=False)  # of its build, and left out

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Sources, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def main(self) -> SourceFile:
        return self.files[0]

    @property
    def units(self) -> tuple[SourceFile, ...]:
        return self.files[: self.unit_count]

    @property
    def dialect(self) -> str:
        """Going by the runtime that it includes. A .cu file is CUDA, whatever other branches it has."""
        headers = self.all_system_headers
        suffixes = {posixpath.splitext(unit.name)[1].lower() for unit in self.units}
        if ".cu" in suffixes:
            return "cuda"
        if headers & SYCL_HEADERS:
            return "sycl"
        return "hip" if ".hip" in suffixes or "hip/hip_runtime.h" in headers else "cuda"

    @cached_property
    def all_system_headers(self) -> frozenset[str]:
        return frozenset(header for unit in self.units for header in self.system_headers(unit))

    @cached_property
    def uses_pytorch(self) -> bool:
        return any(map(pytorch.is_header, self.all_system_headers))

    @property
    def uses_openmp(self) -> bool:
        return any(header == "omp.h" or header.startswith("thrust/system/omp/") for header in self.all_system_headers)

    @cached_property
    def _has_texture_references(self) -> bool:
        return any(token.text == "texture" and token.next.text == "<" for file in self.files for token in file.tokens)

    def language(self, unit: SourceFile) -> Language:
        """As nvcc and hipcc decide it. A .cpp file with kernels in it is taken as built with `-x cu`."""
        return "gpu" if unit.name == self._only_calls_cuda else self._own_language(unit)

    @cached_property
    def _only_calls_cuda(self) -> str | None:
        """Of C++ files that only call libraries and have no kernel, the first that uses CUDA is built as CUDA."""
        by_language = [(self._own_language(unit), unit) for unit in self.units]
        users = (unit.name for own, unit in by_language if own == "c++" and self.system_headers(unit) & CUDA_HEADERS)
        return None if any(own == "gpu" for own, _ in by_language) else next(users, None)

    def _own_language(self, unit: SourceFile) -> Language:
        given = self.options_of(unit).language
        if self.unit_count == 1 or given == "gpu" or (not given and unit.name.lower().endswith((".cu", ".hip"))):
            return "gpu"
        # PyTorch gives every .cpp file to the host's compiler, for which the runtime's header defines __device__ away.
        marks = {"<<<", "__global__", *["__device__"] * (not self.uses_pytorch)}
        if any(token.text in marks and not token.directive for token in unit.tokens):
            return "gpu"
        if given == "c" or (not given and unit.name.endswith(".c")):
            return "c"
        headers = self.system_headers(unit) - ({pytorch.HIP_FOR_HOST} if self.uses_pytorch else set())
        return "gpu" if any(header.startswith("hip/") for header in headers) else "c++"

    def resolve(self, header: Token, unit: SourceFile | None = None) -> SourceFile | None:
        """The local file that an #include names, in `unit` or else in the first one that has it."""
        unit = unit or self._first_units.get(header.file)
        beside = [posixpath.dirname(header.file)] if header.text[0] == '"' else []
        searched = [*beside, *(self.include_dirs_of(unit) if unit else self.include_dirs)]
        paths = (self._place(posixpath.join(base, header.text[1:-1])) for base in searched)
        return next((self._by_place[path] for path in paths if path in self._by_place), None)

    def closure(self, unit: SourceFile) -> list[SourceFile]:
        """`unit`, and every local header that it may include."""
        found = {file.name: file for file in (unit, *self.forced_files(unit))}
        for file in (pending := list(found.values())):
            for header in filter(None, (self.resolve(token, unit) for token in file.headers)):
                if header.name not in found:
                    found[header.name] = header
                    pending.append(header)
        return pending

    def system_headers(self, unit: SourceFile) -> set[str]:
        tokens = (token for file in self.closure(unit) for token in file.headers if not self.resolve(token, unit))
        forced = set(self.options_of(unit).forced) - {file.name for file in self.forced_files(unit)}
        return forced | {token.text[1:-1] for token in tokens}

    @cached_property
    def _first_units(self) -> dict[str, SourceFile]:
        """By each file's name. It is empty if all search the same folders."""
        units = self.units if any(own.include_dirs is not None for own in self.own_options) else ()
        return {file.name: unit for unit in reversed(units) for file in self.closure(unit)}

    @cached_property
    def _by_place(self) -> dict[str, SourceFile]:
        return {self._place(file.name): file for file in self.files}

    def _place(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, name))

    def with_main(self, file: SourceFile) -> "Sources":
        return replace(self, files=(file, *self.files[1:]))

    def over(self, other: "Sources") -> "Sources":
        """These files, with `other`'s headers wherever they have none of that name.

        A lone main file takes the place of `other`'s, and is linked with the rest of its units. One that
        `stands_alone` takes no file.
        """
        if self.stands_alone:
            return replace(self, outside=self.outside.plus(other.outside), with_bindings=other.with_bindings)
        own = {file.name for file in self.files}
        borrowed = other.units[1:] if self.unit_count == 1 else ()
        units = (*self.units, *(file for file in borrowed if file.name not in own))
        headers = (file for file in other.files[other.unit_count :] if file.name not in own)
        return replace(
            self,
            files=(*units, *self.files[self.unit_count :], *headers),
            unit_count=len(units),
            own_options=other.own_options if borrowed and units[1:] == borrowed else self._or_those_of(other, units),
            outside=self.outside.plus(other.outside),
            with_bindings=other.with_bindings,
            folder=max(self.folder, other.folder, key=lambda path: len(Path(path).parts)),
            include_dirs=(*self.include_dirs, *other.include_dirs),
        )

    def _or_those_of(self, other: "Sources", units: Sequence[SourceFile]) -> tuple[UnitOptions, ...]:
        """A port with no build of its own has the options of `other`'s file of each stem, or of its main file."""
        if self.own_options and len(units) == self.unit_count:
            return self.own_options
        by_stem = {_stem(unit.name): options for unit, options in zip(other.units, other.own_options, strict=False)}
        found = (by_stem.get(_stem(unit.name)) or replace(other.own_options[0], language=None) for unit in units)
        return tuple(replace(options, include_dirs=None) for options in found) if by_stem else ()

    @cached_property
    def tokens(self) -> list[Token]:
        return [token for file in self.files for token in file.tokens]

    @cached_property
    def child_launches(self) -> ChildLaunches:
        return ChildLaunches(self.tokens if self.dialect == "cuda" else ())

    @cached_property
    def architecture_guards(self) -> set[Token]:
        return architecture_guards.find(self.tokens)

    def write(self, root: Path, on_engine: bool = False, to_parse: bool = False) -> Path:
        """Lays the files out under `root`, and returns the folder to compile in."""
        absolute_paths.refuse(self.tokens, [define for unit in self.units for define in self.defines_of(unit)])
        marks = dict.fromkeys(self.architecture_guards if to_parse else (), architecture_guards.IN_BOTH_PASSES)
        cwd = root / "source" / self.folder
        for folder in self.include_dirs:
            Path(os.path.normpath(cwd / folder)).mkdir(parents=True, exist_ok=True)
        for file in self.files:
            path = Path(os.path.normpath(cwd / file.name))
            path.parent.mkdir(parents=True, exist_ok=True)
            text = assembly.for_clang(file.text, file.tokens) if on_engine else file.text
            for mark in (token for token in marks if token.file == file.name):
                text = text[: mark.start] + marks[mark] + text[mark.end :]
            text = self.child_launches.adapted(file.name, text) if on_engine else text
            compiled = self.compiled_text(file if text == file.text else SourceFile(file.name, text))
            path.write_text(compiled, encoding="utf-8", errors="surrogateescape")
        for name, text in pytorch.stand_ins(self.all_system_headers, not self.with_bindings).items():
            (root / _PYTORCH / name).parent.mkdir(parents=True, exist_ok=True)
            (root / _PYTORCH / name).write_text(text)
        return cwd

    def compiled_text(self, file: SourceFile) -> str:
        return file.text if self.with_bindings else file.without_bindings

    def defines_of(self, unit: SourceFile) -> tuple[str, ...]:
        return (*self.options_of(unit).defines, *self.defines)

    def options_of(self, unit: SourceFile) -> UnitOptions:
        return self.own_options[self.units.index(unit)] if self.own_options and unit in self.units else UnitOptions()

    def include_dirs_of(self, unit: SourceFile) -> tuple[str, ...]:
        own = self.options_of(unit).include_dirs
        return self.include_dirs if own is None else own

    def forced_files(self, unit: SourceFile) -> list[SourceFile]:
        return [file for name in self.options_of(unit).forced for file in self.files if file.name == name]

    def has_prelude(self, unit: SourceFile) -> bool:
        """Whether the build puts text ahead of it, which may change what its headers declare."""
        options = self.options_of(unit)
        return bool(self.defines_of(unit) or options.undefined or options.forced)

    def language_options(self, unit: SourceFile) -> list[str]:
        standard = "gnu11" if self.language(unit) == "c" else max(self.std, "c++17")
        options = [f"-std={standard}", *["-DPK_TEXTURE_REFERENCES"] * self._has_texture_references]
        options += self.options_of(unit).flags
        return options + ["-DPK_DEVICE_RUNTIME"] * self.child_launches.uses_device_runtime

    def flags(self, root: Path, unit: SourceFile, runtime_header: str | None) -> list[str]:
        """The defines go in a file that follows the runtime's header, which `-DN=8` would otherwise break."""
        flags = [*self.language_options(unit), *(f"-I./{folder}" for folder in self.include_dirs_of(unit))]
        flags += [f"-I{root / _PYTORCH}"] * self.uses_pytorch
        flags += [f"-idirafter{folder}" for folder in self.outside.include_dirs]
        pairs = [define.partition("=") for define in self.defines_of(unit)]
        if not self.has_prelude(unit) and not self.uses_openmp:
            return flags
        lines = [f"#include <{runtime_header}>\n"] if runtime_header else []
        # Every pass must take the same branches, also those that OpenMP is not turned on for.
        lines += ["#include <omp.h>\n#ifndef _OPENMP\n#define _OPENMP 201811\n#endif\n"] * self.uses_openmp
        lines += [f"#define {name} {value if equals else 1}\n" for name, equals, value in pairs]
        lines += [f"#undef {name}\n" for name in self.options_of(unit).undefined]
        path = root / f"defines-{self.units.index(unit)}.h"
        path.write_text("".join(lines))
        return [*flags, *(word for name in (str(path), *self.options_of(unit).forced) for word in ("-include", name))]


def _stem(name: str) -> str:
    return posixpath.basename(name).partition(".")[0]


def is_source(name: str) -> bool:
    """Windows keeps names such as KERNEL.CU."""
    return name.lower().endswith(SOURCE_SUFFIXES)


def absolute(path: str | os.PathLike[str]) -> Path:
    """With no `..` in it. Links are left as they are, unless a `..` leads out of one."""
    whole = Path("/")
    for part in Path(path).absolute().parts[1:]:
        whole = whole / part if part != ".." else (whole.resolve() if whole.is_symlink() else whole).parent
    return whole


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
    return _with_joined_chevrons(file)


def _with_joined_chevrons(file: SourceFile) -> SourceFile:
    """Visual Studio and clang-format write `k << <a, b>> > (x)`, which nvcc takes and clang does not."""
    text = list(file.text) if _SPACED_CHEVRONS.search(file.text) else []
    for token in file.tokens if text else ():
        if token.text != "<<<" and not (token.text + token.next.text == "<<<" and token.previous.text != "operator"):
            continue
        closing = token.next
        while closing and closing.text != ";" and not (closing.text.startswith(">") and _closes_launch(closing)):
            closing = skip(closing)
        for first, mark in ((token, "<<<"), (closing, ">>>")) if closing.text.startswith(">") else ():
            run = [first] if first.text == mark else [first, first.next]
            # The same length, so that no line or column moves.
            gap = file.text[first.end : run[-1].start] if run[1:] else ""
            text[first.start : run[-1].end] = mark + gap if mark == "<<<" else gap + mark
    return SourceFile(file.name, "".join(text)) if text else file


def _closes_launch(token: Token) -> bool:
    return token.text == ">>>" or (token.text + token.next.text == ">>>" and token.next.next.text == "(")


def has_main(file: SourceFile) -> bool:
    openings = (token.next for token in file.tokens if token.text == "main" and not token.parent)
    return any(opening.partner and opening.partner.next.text == "{" for opening in openings)
