"""Reads a command line of nvcc, GCC, clang or MSVC for what it says about the program."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from porting_kit.errors import InputError
from porting_kit.source.files import absolute, read_text

Kind = Literal[
    "include", "system", "define", "undefine", "forced", "std", "language", "library", "library_dir",
    "host", "file", "skipped", "flag", "relaxing", "other",
]  # fmt: skip
Option = tuple[Kind, str]
Locate = Callable[[str], Path]

LIBRARY_FILE = re.compile(r".+\.(a|so(\.\d+)*)")

# These take a value: joined to them, after an `=`, or as the next word.
_VALUED: dict[Kind, tuple[str, ...]] = {
    "include": ("-I", "-iquote", "--include-path", "--include-directory"),
    "system": ("-isystem", "--system-include", "-idirafter", "-external:I"),
    "define": ("-D", "--define-macro"),
    "undefine": ("-U", "--undefine-macro"),
    "forced": ("-include", "--pre-include", "--include", "-FI"),
    "std": ("-std", "--std"),
    "language": ("-x", "--x"),
    "library": ("-l", "--library"),
    "library_dir": ("-L", "--library-path"),
    "host": ("-Xcompiler", "--compiler-options", "-Xpreprocessor", "-Wp,"),
    "file": ("-optf", "--options-file", "@"),
    "skipped": ("-o", "--output-file", "-MF", "-MT", "-MQ", "-include-pch", "-ccbin", "-Xptxas", "-Xcudafe"),
}
_KINDS = {name: kind for kind, names in _VALUED.items() for name in names}
_WITH_VALUE = re.compile(f"({'|'.join(sorted(_KINDS, key=len, reverse=True))})[=:]?(.*)", re.S)
_LOOK_VALUED = re.compile(r"-(lineinfo|link|lib|ldir|lto|ltoir|xHost|x[A-Z]\w+)")
_LISTS = {"include", "system", "define", "undefine", "forced", "library", "library_dir", "host", "file"}  # in nvcc
_LIST_ITEM = re.compile(r"""(?:\\.|"[^"]*"|\([^)]*\)|[^,])+""", re.S)
_SWITCHED = re.compile(
    r"--?(fmad|rdc|relocatable-device-code|ftz|prec-div|prec-sqrt|default-stream|machine|fp-model)"
)  # their value may be the next word
_LANGUAGES = {"cu": "gpu", "cuda": "gpu", "hip": "gpu", "c++": "c++", "c": "c"}

# What every compiler is given in their place.
_HONOURED = {"-fmad=false": "-ffp-contract=off", "-fwrapv": "-fwrapv", "-fno-strict-overflow": "-fwrapv"}
# Each only allows less accuracy or less order, so a program that is right with it is right without.
RELAXATIONS = {
    "math": re.compile(
        r"--?(use_fast_math|Ofast|f?fp-model=(fast(=\d)?|aggressive)|fno-honor-(nans|infinities)"
        r"|f(fast|associative|reciprocal)-math|ffinite-math-only|funsafe-math-optimizations)"
    ),
    "precision": re.compile(r"--?(ftz=true|prec-(div|sqrt)=false|fapprox-func|f(gpu|cuda)-flush-denormals-to-zero)"),
    "streams": re.compile(r"--?(fgpu-)?default-stream=per-thread"),
    "atomics": re.compile(r"-munsafe-fp-atomics"),
}
# The macros that a flag brings along.
IMPLIED_MACROS = {
    "_OPENMP=201811": ("-fopenmp", "-qopenmp"),
    "__CUDACC_RDC__=1": ("-rdc=true", "--relocatable-device-code=true", "-dc", "--device-c"),
    "__CUDACC_DEBUG__=1": ("-G", "--device-debug"),
}
_REFUSED = re.compile(
    r"-(funsigned-char|fno-signed-char|fshort-(enums|wchar)|fpack-struct.*|fsingle-precision-constant"
    r"|m32|mx32|machine=32|mlong-double-(64|128)|imacros.*|undef|trigraphs|fexec-charset.*)"
)


@dataclass(frozen=True)
class Command:
    """The paths in its options are absolute."""

    file: Path
    options: tuple[Option, ...] = ()

    def plus(self, options: Iterable[Option]) -> "Command":
        return Command(self.file, (*self.options, *options))

    def values(self, *kinds: Kind) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for kind, value in self.options if kind in kinds))

    def last(self, kind: Kind) -> str:
        return next((value for own, value in reversed(self.options) if own == kind), "")

    @property
    def defines(self) -> tuple[str, ...]:
        return tuple(value for kind, value in self._macros().values() if kind == "define")

    @property
    def undefined(self) -> tuple[str, ...]:
        return tuple(value for kind, value in self._macros().values() if kind == "undefine")

    def _macros(self) -> dict[str, Option]:
        """The last word on each name counts."""
        macros = (option for option in self.options if option[0] in {"define", "undefine"})
        return {re.split("[=(]", value)[0]: (kind, value) for kind, value in macros}


def of_compiler(file: Path, words: Sequence[str], locate: Locate, place: str) -> Command:
    """`words` begin with the compiler, or with a launcher such as ccache."""
    names = [re.split(r"[/\\]", word)[-1].lower().removesuffix(".exe") for word in words[:2]]
    if {"cl", "clang-cl"} & set(names):
        words = [f"-{word[1:]}" if re.match("/(I|D|U|FI|std:|external:I)", word) else word for word in words]
    # g++ takes even a .c file for C++.
    implied: list[Option] = [("language", "c++")] * any(re.search(r"(\+\+|cxx)[-\d.]*$", name) for name in names)
    options = read(words, locate, place, is_nvcc=any("nvcc" in name for name in names))
    return Command(file, (*implied * (file.suffix == ".c"), *options))


def given(flags: str | Sequence[str], folder: Path) -> list[Option]:
    """As a user types them for nvcc."""
    words = split(flags, "the flags") if isinstance(flags, str) else flags
    return read(words, within(folder), "the flags", is_nvcc=True)


def for_nvcc_alone(words: Sequence[str]) -> Iterator[str]:
    """Those that the kit gives no other compiler, as they are written."""
    rest = iter(words)
    for word in rest:
        found = None if _LOOK_VALUED.fullmatch(word) else _WITH_VALUE.fullmatch(word)
        value = [next(rest, "")] if found and not found[2] else []
        if not found or _KINDS[found[1]] in {"host", "skipped"}:
            yield from [word, *value] * (word.replace("--", "-") not in _HONOURED)


def within(folder: Path) -> Locate:
    return lambda path: absolute(folder / path)


def read(words: Sequence[str], locate: Locate, place: str, is_nvcc: bool, depth: int = 0) -> list[Option]:
    options: list[Option] = []
    for kind, value in _options(words, is_nvcc):
        if kind in {"host", "file"} and depth < 3:
            inner = split(read_text(locate(value)), str(locate(value))) if kind == "file" else split(value, place)
            nested = read(inner, locate, place, is_nvcc and kind == "file", depth + 1)
            options = [*nested, *options] if is_nvcc and kind == "host" else [*options, *nested]  # as nvcc orders them
        elif kind in {"include", "system", "library_dir"} or (kind == "forced" and locate(value).is_file()):
            options.append((kind, str(locate(value))))
        elif kind == "language":
            options.append((kind, _LANGUAGES.get(value, "")))
        elif kind == "other":
            options.append(_without_value(value, locate, place))
        elif kind != "skipped":
            options.append((kind, value.replace("gnu", "c") if kind == "std" else value))
    return options


def _options(words: Sequence[str], is_nvcc: bool) -> Iterator[Option]:
    rest = iter(word for word in words if word != "-Xclang")
    for word in rest:
        if not (found := _WITH_VALUE.fullmatch(word)) or _LOOK_VALUED.fullmatch(word):
            yield "other", f"{word}={next(rest, '')}" if _SWITCHED.fullmatch(word) else word
            continue
        kind, value = _KINDS[found[1]], found[2] or next(rest, "")
        if kind == "host":
            yield kind, " ".join(_items(value)) + (f" {next(rest, '')}" if value == "-include" and not is_nvcc else "")
        else:
            yield from ((kind, item) for item in (_items(value) if is_nvcc and kind in _LISTS else [value]))


def _items(value: str) -> list[str]:
    return [item.replace("\\,", ",") for item in _LIST_ITEM.findall(value)]


def _without_value(word: str, locate: Locate, place: str) -> Option:
    flag = word[1:] if word.startswith("--") else word
    if _REFUSED.fullmatch(flag):
        raise InputError(f"{place}: {word} changes what the program means, and the kit cannot build with it")
    if flag in _HONOURED:
        return "flag", _HONOURED[flag]
    if LIBRARY_FILE.fullmatch(word) and not word.startswith("-"):
        return "library", str(locate(word))
    return "relaxing" if any(own.fullmatch(flag) for own in RELAXATIONS.values()) else "other", word


def split(line: str, place: str, of_windows: bool = False) -> list[str]:
    if "\N{NO-BREAK SPACE}-" in line:
        raise InputError(f"{place}: a no-break space hides the option after it. Retype it as a plain space")
    try:
        # There a backslash escapes only a quote, and an apostrophe is a plain character.
        return shlex.split(re.sub(r"""(\\")|([\\'])""", _escaped, line) if of_windows else line)
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None


def _escaped(found: re.Match[str]) -> str:
    is_quoted = len(re.findall(r'(?<!\\)"', found.string[: found.start()])) % 2
    return found[1] or ("'" if found[2] == "'" and is_quoted else f"\\{found[2]}")
