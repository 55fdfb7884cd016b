"""The data tables: what each CUDA name becomes, and the wording of each note. data/runtime.toml explains the rows."""

import functools
import itertools
import re
import tomllib
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from porting_kit import features
from porting_kit.source.notes import Severity
from porting_kit.toolchains.clang import INCLUDE
from porting_kit.translate.helpers import VECTOR_TYPES

_DATA = Path(__file__).with_name("data")
_PREFIX = re.compile(rf"^(cuda|cu(?={features.PREFIXES})|CU(?=({features.PREFIXES.upper()})_))")
_OF_HIP = re.compile(rf"(make_|__)?hip[A-Z_]|hip({features.PREFIXES})|HIP({features.PREFIXES.upper()}|_[RC])_(?!H)")
_OF_LIBRARIES = {path.parent.name: path for path in features.paths("names.toml")}
_MOST_HIP_ERROR = 1023  # a case label must fit the enum
# The tables of names, and what each is called.
TOPICS = {
    "runtime": "Runtime",
    "graphs": "Graphs and memory pools",
    "device": "Device code",
    "simd": "SIMD video intrinsics",
    "halves": "Half precision and bfloat16",
    "wmma": "Tensor cores",
    "textures": "Textures",
    "complex": "cuComplex",
    "tracing": "NVTX",
    **{library.name: library.cuda for library in features.LIBRARIES if library.name in _OF_LIBRARIES},
}


@dataclass(frozen=True)
class Row:
    """`forms` maps the least number of arguments to a template. A name without forms is only renamed."""

    cuda: str
    name: str | None
    forms: dict[int, str]
    note: str | None
    returns_status: bool
    guard: str = "SYCL_TRY"


@dataclass(frozen=True)
class NoteText:
    severity: Severity
    message: str


@functools.cache
def rows(dialect: str, streams: bool = False) -> dict[str, Row]:
    """A name that is CUDA's and has no row for `dialect` cannot be translated."""
    table = {}
    for name, entry in _entries().items():
        default = _PREFIX.sub(lambda found: "HIP" if found[0].isupper() else "hip", name)
        target = entry.get("hip", default) if dialect == "hip" else entry.get("sycl")
        if dialect == "sycl" and streams:
            target = entry.get("sycl_streams", target)
        rest = entry.get(f"{dialect}_note"), entry.get("status", False), entry.get("guard", "SYCL_TRY")
        if isinstance(target, dict):
            table[name] = Row(name, None, {int(count): form for count, form in target.items()}, *rest)
        elif isinstance(target, str) and (target == "" or "$" in target or target.endswith(")")):
            table[name] = Row(name, None, {0: target}, *rest)
        elif isinstance(target, str):
            table[name] = Row(name, target, {}, *rest)
    return table


def hip_counterparts() -> dict[str, str]:
    """By each CUDA name that has one, the name of HIP's own that stands for it."""
    found = {}
    for name, row in rows("hip").items():
        calls = (re.match(r"(\w+)\(", form) for least, form in row.forms.items() if least >= 0)
        counterpart = row.name or next((call[1] for call in calls if call), "")
        if _OF_HIP.match(counterpart):
            found[name] = counterpart
    # A generated port has its own textures, but one written by hand may use HIP's.
    return found | {name: f"hip{name[4:]}" for name in topic_entries("textures") if name.startswith("cuda")}


@functools.cache
def cuda_names() -> frozenset[str]:
    return frozenset(_entries())


def names_without(headers: set[str]) -> set[str]:
    """The names, such as `half`, that are not CUDA's in a program that includes only `headers`."""
    included = (library for library in features.LIBRARIES if not headers.isdisjoint(library.hip_headers))
    headers = headers.union(*(library.brings for library in included))
    return {name for name, entry in _entries().items() if entry.get("header") and headers.isdisjoint(entry["header"])}


@functools.cache
def algorithms(section: str) -> dict[str, tuple[str, tuple[int, ...]]]:
    """Of the libraries' algorithms.toml: by name, the new one and any new order of its arguments."""
    sections = ChainMap(*(tomllib.loads(path.read_text()) for path in features.paths("algorithms.toml")))
    listed: dict[str, list[Any]] = {
        names: [entry] if isinstance(entry, str) else entry for names, entry in sections[section].items()
    }
    return {
        name: (new.replace("<name>", name), tuple(order))
        for names, (new, *order) in listed.items()
        for name in names.split()
    }


@functools.cache
def unported_names(library: str) -> dict[str, str]:
    """HIP's name for each of that library's which has one. A header counts as a name."""
    entry = _load("unported")[library]
    found: dict[str, str] = entry.get("headers", {}) | entry.get("others", {})
    for beginnings, endings in entry.get("renamed", {}).items():
        old, new = beginnings.split()
        for ending in endings.split():
            found[old + ending] = new + ending
    return found


@functools.cache
def from_hip() -> dict[str, dict[str, Any]]:
    return _load("from_hip")


def not_covered() -> list[str]:
    return [*_load("missing")["families"], *filter(None, (library.not_covered for library in features.LIBRARIES))]


@functools.cache
def note_texts() -> dict[str, NoteText]:
    texts = ChainMap(_load("notes"), *(tomllib.loads(path.read_text()) for path in features.paths("notes.toml")))
    return {name: NoteText(**entry) for name, entry in texts.items()}


@functools.cache
def math_functions() -> dict[str, int]:
    """The C library's functions that SYCL has under the same name, with how many floating-point arguments lead."""
    return {name: int(count) for count, names in _load("math").items() for name in names}


@functools.cache
def _entries() -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = {}
    for code, cuda, hip, _ in _macro_rows("errors.inc"):
        entries[cuda] = {"hip": hip, "sycl": {"-1": f"sycl_status({code})"}, "sycl_note": "error-code"}
    for cuda, code in _macro_rows("rare_errors.inc"):
        forms = {"hip": f"hipError_t({min(int(code), _MOST_HIP_ERROR)})", "sycl": f"sycl_status({code})"}
        entries[cuda] = {target: {"-1": form} for target, form in forms.items()}
        entries[cuda] |= {"hip_note": "error-code", "sycl_note": "error-code"}
    for cuda, _, hip, field in _macro_rows("attributes.inc"):
        entries[f"cudaDevAttr{cuda}"] = {
            "hip": f"hipDeviceAttribute{hip}",
            "sycl": {"-1": f"describe(q.get_device()).{field}"},
        }
    for name in VECTOR_TYPES:
        entries[name], entries[f"make_{name}"] = {"sycl": name}, {"sycl": f"make_{name}"}
    for topic in TOPICS:
        entries |= topic_entries(topic)
    return entries


@functools.cache
def topic_entries(topic: str) -> dict[str, dict[str, Any]]:
    table = _load(topic)
    shared = {"header": table.pop("header", ()), "guard": table.pop("guard", "SYCL_TRY")}
    functions = {name: {"status": True} | entry for name, entry in table.pop("functions", {}).items()}
    names = table.pop("names", {})
    return {
        _filled(name, values): shared | _filled(entry, values)
        for name, entry in (functions | names | table).items()
        for values in (ChainMap(*choice) for choice in itertools.product(*entry.pop("each", ())))
    }


def _filled(template: Any, values: Mapping[str, str]) -> Any:
    if isinstance(template, dict):
        return {key: _filled(value, values) for key, value in template.items()}
    if isinstance(template, str):
        filled = re.sub(r"<(\w+)>", lambda found: values.get(found[1], found[0]), template)
        return filled if filled == template else _filled(filled, values)
    return template


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(_OF_LIBRARIES.get(name, _DATA / f"{name}.toml").read_text())


def _macro_rows(name: str) -> list[list[str]]:
    """The rows of a table that the engine's headers are made from too."""
    text = (INCLUDE / "common/pk" / name).read_text()
    return [row.split(", ", 3) for row in re.findall(r"^PK_\w+\((.*)\)$", text, re.MULTILINE)]
