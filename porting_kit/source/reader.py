"""A script that parses CUDA with libclang and prints what it learned as JSON: reader.py LIBCLANG FILE FLAG...

With `--save PRODUCT` in place of FILE, it precompiles the headers that the flags include.
It runs in a process of its own, because libclang may need a newer C++ library than a notebook has already loaded.
A place is `[file, byte offset]`, where the token is spelled: in a macro's body if it comes from one.
"""

import ctypes
import functools
import json
import os
import re
import sys
from typing import Any

from clang import cindex
from clang.cindex import Cursor, CursorKind, SourceLocation, TypeKind

Json = dict[str, Any]

_FUNCTIONS = {
    CursorKind.FUNCTION_DECL,
    CursorKind.FUNCTION_TEMPLATE,
    CursorKind.CXX_METHOD,
    CursorKind.CONSTRUCTOR,
    CursorKind.DESTRUCTOR,
    CursorKind.CONVERSION_FUNCTION,
}
_REFERENCES = {
    CursorKind.DECL_REF_EXPR,
    CursorKind.MEMBER_REF_EXPR,
    CursorKind.MEMBER_REF,
    CursorKind.TYPE_REF,
    CursorKind.TEMPLATE_REF,
    CursorKind.NAMESPACE_REF,
}
_TEMPLATE_PARAMETERS = {CursorKind.TEMPLATE_TYPE_PARAMETER, CursorKind.TEMPLATE_NON_TYPE_PARAMETER}
_SPACES = {
    CursorKind.CUDAGLOBAL_ATTR: "global",
    CursorKind.CUDADEVICE_ATTR: "device",
    CursorKind.CUDAHOST_ATTR: "host",
    CursorKind.CUDASHARED_ATTR: "shared",
    CursorKind.CUDACONSTANT_ATTR: "constant",
}
_LAUNCH_IN_KERNEL = re.compile(r"to __global__ function .*(in|from) (__global__|__device__)")
_OUR_HEADERS = tuple(os.path.realpath(f"{__file__}/../../{folder}") for folder in ("include", "features"))


def _place(location: SourceLocation, function: str = "clang_getSpellingLocation") -> list[Any]:
    file, offset = cindex.c_object_p(), ctypes.c_uint()
    getattr(cindex.conf.lib, function)(location, ctypes.byref(file), None, None, ctypes.byref(offset))
    return [_file_name(ctypes.cast(file, ctypes.c_void_p).value), offset.value]


@functools.cache
def _file_name(handle: int | None) -> str:
    return os.path.normpath(cindex.File(ctypes.cast(handle, cindex.c_object_p)).name) if handle else "/"


def _expansion(location: SourceLocation) -> list[Any]:
    return _place(location, "clang_getExpansionLocation")


@functools.cache
def _origin(file: str) -> str:
    if not file.startswith("/"):
        return "user"
    return "cuda" if os.path.realpath(file).startswith(_OUR_HEADERS) else "system"


def _type(cursor: Cursor) -> str:
    return str(cursor.type.get_canonical().spelling)


def _as_written(expression: Cursor) -> Cursor:
    """Without the implicit conversions around it."""
    while expression.kind == CursorKind.UNEXPOSED_EXPR and len(inner := list(expression.get_children())) == 1:
        expression = inner[0]
    return expression


def _spaces(children: list[Cursor]) -> list[str]:
    """The execution or memory spaces that were written, and not merely implied by constexpr."""
    return [_SPACES[child.kind] for child in children if child.kind in _SPACES and child.location.file]


def _qualified(cursor: Cursor) -> str:
    scope = cursor.semantic_parent
    if scope is None or scope.kind == CursorKind.TRANSLATION_UNIT:
        return str(cursor.spelling)
    outer = _qualified(scope).removesuffix("::")
    return f"{outer}::{cursor.spelling}" if outer else str(cursor.spelling)


def _function(cursor: Cursor, children: list[Cursor]) -> Json:
    bodies = [child for child in children if child.kind == CursorKind.COMPOUND_STMT]
    return {
        "name": cursor.spelling,
        "qualified": _qualified(cursor),
        "at": _place(cursor.location),
        "start": _expansion(cursor.extent.start),
        "body": _place(bodies[0].extent.start) if bodies else None,
        "spaces": _spaces(children),
        "member": cursor.semantic_parent.kind
        not in {CursorKind.TRANSLATION_UNIT, CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC},
        "special": cursor.kind in {CursorKind.CONSTRUCTOR, CursorKind.DESTRUCTOR, CursorKind.CONVERSION_FUNCTION},
        "template": [child.spelling for child in children if child.kind in _TEMPLATE_PARAMETERS],
        "parameters": [
            {"name": child.spelling, "at": _place(child.location), "type": _type(child), "written": child.type.spelling}
            for child in children
            if child.kind == CursorKind.PARM_DECL
        ],
    }


def _variable(cursor: Cursor, spaces: list[str], children: list[Cursor]) -> Json:
    managed = any(child.kind == CursorKind.ANNOTATE_ATTR and child.spelling == "pk.managed" for child in children)
    return {
        "at": _place(cursor.location),
        "space": "managed" if managed else next(space for space in ("shared", "constant", "device") if space in spaces),
        "dynamic": cursor.type.get_canonical().kind == TypeKind.INCOMPLETEARRAY,
        "const": cursor.type.get_canonical().is_const_qualified(),
    }


def _call(cursor: Cursor, children: list[Cursor]) -> Json | None:
    callee = _as_written(children[0]) if children else None
    if callee is None or callee.kind != CursorKind.DECL_REF_EXPR:
        return None
    types = [_type(_as_written(argument)) for argument in cursor.get_arguments()]
    if any("dependent" in spelling or "type-parameter" in spelling for spelling in [*types, _type(cursor)]):
        return None
    return {"at": _place(callee.location), "arguments": types, "result": _type(cursor)}


def read(unit: cindex.TranslationUnit) -> Json:
    facts: Json = {"functions": [], "variables": [], "names": [], "calls": []}
    # A stack, since long chains of operators nest deeper than Python recurses.
    pending = [cursor for cursor in unit.cursor.get_children() if _origin(_expansion(cursor.location)[0]) == "user"]
    while pending:
        cursor = pending.pop()
        kind, children = cursor.kind, list(cursor.get_children())
        pending += children
        if kind in _FUNCTIONS:
            facts["functions"].append(_function(cursor, children))
        elif kind == CursorKind.VAR_DECL and _type(cursor).startswith("texture<"):
            facts["variables"].append(_variable(cursor, ["device"], children) | {"space": "managed"})
        elif kind == CursorKind.VAR_DECL and (spaces := _spaces(children)):
            facts["variables"].append(_variable(cursor, spaces, children))
        elif kind == CursorKind.CALL_EXPR and (call := _call(cursor, children)):
            facts["calls"].append(call)
        target = cursor.referenced if kind in _REFERENCES else cursor if kind.is_declaration() else None
        if target is not None and target.kind != CursorKind.OVERLOADED_DECL_REF and target.spelling:
            declared = _place(target.location)
            origin = _origin(_expansion(target.location)[0])
            facts["names"].append([_place(cursor.location), target.spelling, origin, declared, _type(target)])
    return facts


def precompile(product: str, flags: list[str]) -> int:
    unit = cindex.TranslationUnit.from_source(os.devnull, flags, options=cindex.TranslationUnit.PARSE_INCOMPLETE)
    unit.save(product)
    return 0


def main(file: str, flags: list[str]) -> int:
    lenient, flags = "--lenient" in flags, [flag for flag in flags if flag != "--lenient"]
    unit = cindex.TranslationUnit.from_source(file, flags, index=cindex.Index.create(excludeDecls=True))
    errors = [diagnostic for diagnostic in unit.diagnostics if diagnostic.severity >= cindex.Diagnostic.Error]
    # clang refuses a launch from a kernel, and the runtime's calls around it. The translator has a note for that.
    if lenient or any(_LAUNCH_IN_KERNEL.search(part.spelling) for error in errors for part in (error, *error.children)):
        errors = [error for error in errors if error.severity == cindex.Diagnostic.Fatal]
    for error in errors:
        for part, kind in [(error, "error"), *((note, "note") for note in error.children)]:
            at = part.location
            if part.spelling.startswith("in file included from"):
                continue
            print(f"{at.file.name if at.file else '/'}:{at.line}:{at.column}: {kind}: {part.spelling}", file=sys.stderr)
    if not errors:
        print(json.dumps(read(unit)))
    return 1 if errors else 0


if __name__ == "__main__":
    cindex.Config.set_library_file(sys.argv[1])
    sys.exit(precompile(sys.argv[3], sys.argv[4:]) if sys.argv[2] == "--save" else main(sys.argv[2], sys.argv[3:]))
