"""Writes the view's types from porting_kit/view/schema.py: python -m extension.schema_types"""

import json
import types
import typing
from pathlib import Path
from typing import Any

from porting_kit.view import schema

FILE = Path(__file__).parent / "src/model/schema.ts"
_HEAD = """// Written by `python -m extension.schema_types`, from porting_kit/view/schema.py.

export type ByName<T> = Partial<Record<string, T>>;
"""
_PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}
_ALIASES = {vars(schema)[name]: name for name in ("Dialect", "Verdict", "Severity", "Incidental", "Region")}


def text() -> str:
    aliases = "".join(f"export type {name} = {_spelled_out(hint)};\n" for hint, name in _ALIASES.items())
    return "\n".join([_HEAD + aliases, *map(_interface, filter(typing.is_typeddict, vars(schema).values()))])


def _interface(record: Any) -> str:
    remark = f"/** {' '.join(record.__doc__.split())} */\n" if record.__doc__ else ""
    keys = (
        f"  {key}{'?' * (key in record.__optional_keys__)}: {_type(hint)};\n"
        for key, hint in typing.get_type_hints(record).items()
    )
    return f"{remark}export interface {record.__name__} {{\n{''.join(keys)}}}\n"


def _type(hint: Any) -> str:
    return _PLAIN.get(hint) or _ALIASES.get(hint) or _spelled_out(hint)


def _spelled_out(hint: Any) -> str:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return " | ".join(map(json.dumps, parts))
    names = list(map(_type, parts))
    if origin in {typing.Union, types.UnionType}:
        return " | ".join(names)
    if origin is tuple:
        return f"[{', '.join(names)}]"
    if origin is list:
        return f"({names[0]})[]" if typing.get_origin(parts[0]) is types.UnionType else f"{names[0]}[]"
    if origin is dict:
        return f"ByName<{names[1]}>" if parts[0] is str else f"Partial<Record<{', '.join(names)}>>"
    assert typing.is_typeddict(hint), hint
    return str(hint.__name__)


if __name__ == "__main__":
    FILE.write_text(text())
