"""Reads features/libcudacxx/counterparts.toml."""

import functools
import re
import tomllib
from dataclasses import dataclass
from typing import Any

from porting_kit.features import libcudacxx
from porting_kit.features.libcudacxx import headers
from porting_kit.translate import helpers

# By the start of a counterpart, its header.
_HEADERS = {
    "std::memory_order": "atomic",
    "mem": "string.h",
    "thrust::maximum": "thrust/functional.h",
    "thrust::minimum": "thrust/functional.h",
    "thrust::pair": "thrust/pair.h",
    "thrust::make_pair": "thrust/pair.h",
    "thrust::": "thrust/tuple.h",
}


@dataclass(frozen=True)
class Counterpart:
    """One that `is_late` is constexpr only from C++20."""

    name: str
    header: str = ""
    is_late: bool = False


@functools.cache
def of(dialect: str) -> dict[str, Counterpart]:
    """By what follows `cuda::`."""
    table, found = _table(), dict[str, Counterpart]()
    for section in ("standard", "constexpr_in_cxx20"):
        for header, names in table[section].items():
            is_late = section != "standard"
            found |= {f"std::{name}": Counterpart(f"std::{name}", header, is_late) for name in names.split()}
    for ending, names in table["traits"].items():
        spelled = (f"std::{name}{end}" for name in names.split() for end in ("", ending))
        found |= {name: Counterpart(name, "type_traits") for name in spelled}
    for names, form in (table["both"] | table[dialect]).items():
        for name in names.split():
            new = form.replace("<name>", name.rpartition("::")[2])
            header = next((header for start, header in _HEADERS.items() if new.startswith(start)), "")
            found |= {name.replace("std?::", space): Counterpart(new, header) for space in ("", "std::")}
    return found


def is_helper(dialect: str, name: str) -> bool:
    return any(name in names for names in helpers.sections_of(dialect))


def is_unported_header(header: str) -> bool:
    return bool(re.fullmatch(headers.OF_CCCL, header)) and header not in {*headers.STANDARD, *headers.DROPPED}


def lacking(class_name: str) -> list[str]:
    """The members of libcu++'s class that a port does not have."""
    return str(_table()["lacking"].get(class_name, "")).split()


@functools.cache
def _table() -> dict[str, Any]:
    return tomllib.loads((libcudacxx.LIBRARY.folder / "counterparts.toml").read_text())
