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
_CASTS = {CursorKind.CSTYLE_CAST_EXPR, CursorKind.CXX_STATIC_CAST_EXPR, CursorKind.CXX_FUNCTIONAL_CAST_EXPR}
_WRAPPERS = {CursorKind.UNEXPOSED_EXPR, CursorKind.PAREN_EXPR}
_ARITHMETIC = {CursorKind.BINARY_OPERATOR, CursorKind.COMPOUND_ASSIGNMENT_OPERATOR}
_MAY_CONVERT = _CASTS | _ARITHMETIC | {CursorKind.UNEXPOSED_EXPR, CursorKind.VAR_DECL}
_MAKING_OBJECTS = {CursorKind.CALL_EXPR, CursorKind.FIELD_DECL}
_REALS = {TypeKind.FLOAT, TypeKind.DOUBLE}
_UNSIGNED = {TypeKind.CHAR_U, TypeKind.UCHAR, TypeKind.USHORT, TypeKind.UINT, TypeKind.ULONG, TypeKind.ULONGLONG}
_INTEGERS = _UNSIGNED | {
    TypeKind.CHAR_S,
    TypeKind.SCHAR,
    TypeKind.SHORT,
    TypeKind.INT,
    TypeKind.LONG,
    TypeKind.LONGLONG,
}
_DEPENDENT = re.compile(r"(const )?(<dependent type>|type-parameter-\d+-\d+)")
_DEEPEST_FORMULA = 16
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
    if os.path.realpath(file).startswith(f"{_OUR_HEADERS[0]}/common/pk/torch"):
        return "pytorch"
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


def _kind(cursor: Cursor) -> TypeKind:
    return cursor.type.get_canonical().kind


def _start(cursor: Cursor) -> list[list[Any]]:
    """Where its first token is spelled, and where that comes into the text: the same, or at a macro's name."""
    return [_place(cursor.extent.start), _place(cursor.extent.start, "clang_getFileLocation")]


def _limits(integer: Cursor) -> list[int]:
    count = 1 << 8 * integer.type.get_size()
    return [0, count - 1] if _kind(integer) in _UNSIGNED else [-count // 2, count // 2 - 1]


def _constant(expression: Cursor) -> float | None:
    library = cindex.conf.lib
    library.clang_Cursor_Evaluate.argtypes, library.clang_Cursor_Evaluate.restype = [Cursor], ctypes.c_void_p
    library.clang_EvalResult_getAsDouble.restype = ctypes.c_double
    if not (result := ctypes.c_void_p(library.clang_Cursor_Evaluate(expression))):
        return None
    value = float(library.clang_EvalResult_getAsDouble(result))
    library.clang_EvalResult_dispose(result)
    return value


def _formula(expression: Cursor, depth: int = 0) -> list[Any] | None:
    """How a real number is computed, as `[operation, *operands]`. None stands for one of which nothing is known."""
    kind, children = expression.kind, list(expression.get_children())
    if _kind(expression) in _INTEGERS:
        in_block = any(inner.spelling in {"threadIdx", "blockDim"} for inner in _as_written(expression).get_children())
        is_member = _as_written(expression).kind == CursorKind.MEMBER_REF_EXPR
        return ["between", *([0, 1024] if in_block and is_member else _limits(expression))]
    if _kind(expression) not in _REALS or depth > _DEEPEST_FORMULA:
        return None
    if (value := _constant(expression)) is not None:
        return ["between", value, value]
    if kind in _CASTS or (kind in _WRAPPERS and len(children) == 1):
        return _formula(children[-1], depth + 1)
    if kind == CursorKind.BINARY_OPERATOR:
        return [expression.spelling, *(_formula(operand, depth + 1) for operand in children)]
    if kind not in {CursorKind.CALL_EXPR, CursorKind.DECL_REF_EXPR} or (target := expression.referenced) is None:
        return None
    if kind == CursorKind.CALL_EXPR and (origin := _origin(_expansion(target.location)[0])) != "user":
        operands = (_formula(operand, depth + 1) for operand in expression.get_arguments())
        # The standard library's min and max treat a NaN otherwise than CUDA's.
        return None if origin == "system" and target.spelling in {"min", "max"} else [target.spelling, *operands]
    if target.kind == CursorKind.VAR_DECL and _kind(target) in _REALS and (parts := list(target.get_children())):
        first_value = _formula(parts[-1], depth + 1) if parts[-1].kind.is_expression() else None
        return ["variable", _place(target.location), first_value]
    return None


def _conversion(cursor: Cursor, parent: Cursor, children: list[Cursor]) -> Json | None:
    """Of a real number to an integer. One whose types depend on a template's arguments is only `possible`."""
    kind = cursor.kind
    if not children or not (value := children[-1]).kind.is_expression():
        return None
    if kind == CursorKind.BINARY_OPERATOR and cursor.spelling != "=":
        return None
    receiver = children[0] if kind in _ARITHMETIC else cursor
    to_integer = _kind(receiver) in _INTEGERS
    if not to_integer and not (kind in _CASTS and _DEPENDENT.fullmatch(_type(receiver))):
        return None
    if _kind(value) not in _REALS and not _DEPENDENT.fullmatch(_type(value)):
        return None
    if kind == CursorKind.UNEXPOSED_EXPR and len(children) > 1:
        return None
    holder = parent if kind == CursorKind.UNEXPOSED_EXPR else cursor
    form, first, assigned = "implicit", value, None
    if holder.kind in _CASTS and (holder is cursor or _kind(holder) in _INTEGERS):
        form, first = "cast", holder
    elif holder.kind in _ARITHMETIC:
        assigned = next(holder.get_children())
        form = "update" if holder.kind == CursorKind.COMPOUND_ASSIGNMENT_OPERATOR else form
        if assigned.kind == CursorKind.MEMBER_REF_EXPR and assigned.referenced and assigned.referenced.is_bitfield():
            assigned = None
    elif holder.kind == CursorKind.CALL_EXPR and re.fullmatch(r"operator[^\w([=]+=?|operator==", holder.spelling):
        form = "operand"
    return {
        "form": form,
        "start": _start(first),
        "assigned": assigned and _place(assigned.extent.start),
        "integer": re.sub(r"const |volatile ", "", _type(receiver)),
        "limits": _limits(receiver) if to_integer else None,
        "real": "double" if _kind(value) == TypeKind.DOUBLE else "float",
        "of_class": _as_written(value).spelling.startswith("operator "),
        "formula": _formula(value) if form != "update" else None,
        "possible": not to_integer or _kind(value) not in _REALS,
    }


def _enum_conversion(cursor: Cursor, parent: Cursor, children: list[Cursor]) -> Json | None:
    """Between an enum of cuBLAS's and a number, unless that is only to see whether two of them are equal."""
    is_subscript = cursor.kind == CursorKind.ARRAY_SUBSCRIPT_EXPR
    is_cast = cursor.kind in _CASTS or (cursor.kind == CursorKind.UNEXPOSED_EXPR and not children[1:])
    if not children or not (is_cast or is_subscript):
        return None
    to_number = _kind(value := children[-1]) == TypeKind.ENUM
    enum, number = (value, cursor) if to_number else (cursor, value)
    is_number = to_number if is_subscript else _kind(number) in _INTEGERS | _REALS | {TypeKind.BOOL}
    if _kind(enum) != TypeKind.ENUM or not is_number:
        return None
    if not (name := enum.type.get_canonical().get_declaration().spelling).startswith("cublas"):
        return None
    is_test = parent.kind == CursorKind.BINARY_OPERATOR and parent.spelling in {"==", "!="}
    if is_test and is_cast and all(_kind(_as_written(side)) == TypeKind.ENUM for side in parent.get_children()):
        return None
    end = _place(value.extent.end, "clang_getFileLocation")
    return {"enum": name, "to_number": to_number, "start": _start(value), "end": end}


def _signature(pointer: Cursor) -> str | None:
    canonical = pointer.type.get_canonical()
    function = canonical.get_pointee() if canonical.kind == TypeKind.POINTER else canonical
    return str(function.spelling) if function.kind == TypeKind.FUNCTIONPROTO else None


def _pointer_use(call: Cursor, children: list[Cursor]) -> Json | None:
    """A call through a pointer to a function, or a lambda's conversion to such a pointer."""
    target = call.referenced
    if target is not None and target.kind == CursorKind.CONVERSION_FUNCTION:
        signature = _signature(call)
        return {"form": "lambda", "start": _start(call), "end": None, "signature": signature} if signature else None
    if not children or not (signature := _signature(callee := children[0])):
        return None
    # A template's argument stands beneath the name of its parameter.
    while len(inner := list(callee.get_children())) == 1 and (
        callee.kind in {*_WRAPPERS, CursorKind.UNARY_OPERATOR}
        or (callee.kind == CursorKind.DECL_REF_EXPR and callee.referenced is None)
    ):
        callee = inner[0]
    # libclang takes `choose()(x)` for a call of `choose`.
    is_of_result = callee.kind == CursorKind.CALL_EXPR and callee.referenced == target
    known = (found.kind for found in (target, callee.referenced) if found is not None)
    if not is_of_result and not _FUNCTIONS.union([CursorKind.TEMPLATE_NON_TYPE_PARAMETER]).isdisjoint(known):
        return None
    return {"form": "call", "start": _start(call), "end": _place(call.extent.end), "signature": signature}


def _class_instance(cursor: Cursor) -> list[Any] | None:
    """The place of the user's template whose instance it makes or holds, and that instance's name."""
    made = cursor.type.get_canonical()
    while made.kind in {TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY}:
        made = made.element_type
    if made.kind != TypeKind.RECORD or "<" not in (name := (declaration := made.get_declaration()).type.spelling):
        return None
    place = _place(declaration.location)
    return [place, name] if _origin(place[0]) == "user" else None


def read(unit: cindex.TranslationUnit) -> Json:
    kinds = (
        "functions",
        "variables",
        "names",
        "calls",
        "conversions",
        "pointer_uses",
        "enum_conversions",
        "instantiated",
        "class_instances",
    )
    facts: Json = {kind: [] for kind in kinds}
    own = (cursor for cursor in unit.cursor.get_children() if _origin(_expansion(cursor.location)[0]) == "user")
    # A stack, since long chains of operators nest deeper than Python recurses. Instances of templates are at the top.
    pending = [(top, top, top.kind in _FUNCTIONS and top.specialized_template is not None) for top in own]
    while pending:
        cursor, parent, in_instance = pending.pop()
        kind, children = cursor.kind, list(cursor.get_children())
        pending += ((child, cursor, in_instance) for child in children)
        if kind in _MAY_CONVERT and (fact := _conversion(cursor, parent, children)):
            facts["conversions"].append(fact | {"in_instance": in_instance})
        elif kind == CursorKind.CALL_EXPR and (fact := _pointer_use(cursor, children)):
            facts["pointer_uses"].append(fact | {"in_instance": in_instance})
        elif kind == CursorKind.COMPOUND_STMT and in_instance and parent.kind in _FUNCTIONS:
            facts["instantiated"].append(_place(cursor.extent.start))
        if fact := _enum_conversion(cursor, parent, children):
            facts["enum_conversions"].append(fact | {"in_instance": in_instance})
        if kind in _MAKING_OBJECTS and (instance := _class_instance(cursor)):
            facts["class_instances"].append(instance)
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
    if lenient:
        errors = [error for error in errors if error.severity == cindex.Diagnostic.Fatal]
    for error in errors:
        for part, kind in [(error, "error"), *((note, "note") for note in error.children)]:
            at = part.location
            if part.spelling.startswith("in file included from"):
                continue
            print(f"{at.file.name if at.file else '/'}:{at.line}:{at.column}: {kind}: {part.spelling}", file=sys.stderr)
    if not errors:
        included = [found.include.name for found in unit.get_includes()] if lenient else []
        print(json.dumps(read(unit) | {"included": included}))
    return 1 if errors else 0


if __name__ == "__main__":
    cindex.Config.set_library_file(sys.argv[1])
    sys.exit(precompile(sys.argv[3], sys.argv[4:]) if sys.argv[2] == "--save" else main(sys.argv[2], sys.argv[3:]))
