"""Reads porting-kit.toml, which keeps a project's programs with their options and inputs."""

import difflib
import os
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from porting_kit.errors import InputError
from porting_kit.source.files import absolute, read_text
from porting_kit.verify.option_table import OF_SOURCES, TABLE

NAME = "porting-kit.toml"

_Scalar = str | int | float
_Words = str | list[str]
# What Python takes, where that is more than the option's own kind.
_TYPES: dict[str, Any] = {
    "args": list[_Scalar],
    "defines": list[str] | dict[str, _Scalar],
    "constants": dict[str, _Scalar],
    "pair": dict[str, str],
    "probes": bool | str,
    **dict.fromkeys(("sources", "to", "arch", "flags"), _Words),
    **dict.fromkeys(("bytes_moved", "flops"), float | dict[str, float]),
}


@dataclass(frozen=True)
class Case:
    """One program on one input. Its paths lead from the working folder."""

    program: str
    input: str
    sources: tuple[Path, ...]
    args: tuple[str, ...]
    options: dict[str, Any]

    @property
    def title(self) -> str:
        return self.program + f"/{self.input}" * bool(self.input)

    def under(self, given: Mapping[str, Any], typed: Collection[str]) -> dict[str, Any]:
        """The `given` options, with its own for each that the user has not `typed`. Lists and tables are joined."""

        def chosen(name: str, own: Any) -> Any:
            if name not in typed:
                return own
            if TABLE[name].repeats and type(own) is type(given[name]):
                return own | given[name] if isinstance(own, dict) else own + given[name]
            return given[name]

        return dict(given) | {name: chosen(name, own) for name, own in self.options.items() if name in given}


def find(folder: Path) -> Path | None:
    """In this folder or above it."""
    return next((own / NAME for own in (absolute(folder), *absolute(folder).parents) if (own / NAME).is_file()), None)


def read(path: Path, cwd: Path = Path()) -> list[Case]:
    try:
        common = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: is not TOML: {error}") from None
    cases = []
    for name, program in _tables(common, "programs", str(path)).items():
        place = f"{path}: programs.{name}"
        inputs = _tables(program, "inputs", place) if "inputs" in program else {"": {}}
        for label, own in inputs.items():
            if fixed := sorted(own.keys() & {"sources", *OF_SOURCES}):
                raise InputError(f"{place}.inputs.{label}: {fixed[0]} belongs to the program, and not to an input")
            values = _checked(common, str(path)) | _checked(program, place) | _checked(own, f"{place}.inputs.{label}")
            if not values.get("sources"):
                raise InputError(f"{place}: has no sources")
            cases.append(_case(name, label, values, absolute(path).parent, cwd))
    return cases


def case_for(files: Sequence[Path], cwd: Path = Path()) -> tuple[Path, Case] | None:
    """The first input of the program that is named, or that has these sources. With the file that it is in."""
    if not (path := find(cwd)):
        return None
    wanted = [absolute(cwd / file) for file in files]

    def is_meant(case: Case) -> bool:
        own = [absolute(cwd / source) for source in case.sources]
        return wanted in (own, own[:1]) or ([str(file) for file in files] == [case.program] and not wanted[0].is_file())

    return next(((path, case) for case in read(path, cwd) if is_meant(case)), None)


def _tables(parent: dict[str, Any], key: str, place: str) -> dict[str, dict[str, Any]]:
    """Takes them out of `parent`."""
    tables = parent.pop(key, None)
    if not tables or not isinstance(tables, dict) or not all(isinstance(own, dict) for own in tables.values()):
        raise InputError(f"{place}: needs a table for each of its {key}, as [{key}.NAME]")
    return tables


def _checked(table: dict[str, Any], place: str) -> dict[str, Any]:
    checked = {}
    for key, value in table.items():
        if key not in TABLE and key not in _TYPES:
            near = difflib.get_close_matches(key, [*TABLE, *_TYPES], 1)
            raise InputError(f"{place}: there is no option called {key}" + f". Is it {''.join(near)}?" * bool(near))
        kind = _TYPES.get(key) or (
            _Words if TABLE[key].repeats else str if TABLE[key].kind is Path else TABLE[key].kind
        )
        try:
            checked[key] = msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            raise InputError(f"{place}: {key}: {error}") from None
    return checked


def _case(name: str, label: str, values: dict[str, Any], home: Path, cwd: Path) -> Case:
    def moved(path: str) -> Path:
        return Path(path) if Path(path).is_absolute() else Path(os.path.relpath(absolute(home / path), absolute(cwd)))

    def listed(value: str | list[str]) -> list[str]:
        return [value] if isinstance(value, str) else value

    sources, args = tuple(map(moved, listed(values.pop("sources")))), list(map(str, values.pop("args", ())))
    for key, value in values.items():
        if TABLE[key].kind is Path:
            values[key] = list(map(moved, listed(value))) if TABLE[key].repeats else moved(value)
        elif key == "defines" and isinstance(value, dict):
            values[key] = [f"{macro}={text}" for macro, text in value.items()]
        elif key == "constants":
            values[key] = {constant: str(text) for constant, text in value.items()}
        elif key in {"to", "arch"}:
            values[key] = ",".join(listed(value))
        elif TABLE[key].repeats and isinstance(value, str):
            values[key] = [value]
    if absolute(cwd) != home:
        args = [str(moved(word)) if word and os.path.exists(home / word) else word for word in args]  # noqa: PTH110
    return Case(name, label, sources, tuple(args), values)
