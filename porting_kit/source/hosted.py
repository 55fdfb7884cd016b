"""CUDA that lives in Python: in a script's strings, or in a CuPy RawKernel or RawModule."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Protocol

from porting_kit.errors import InputError
from porting_kit.source import pytorch

# The rest of what load_inline is given, apart from the declarations that it needs for its own file of bindings.
_OF_EXTENSION = re.compile(r"^\s*#\s*define\b|(\b(torch|at)::|PYBIND11_MODULE)[^;]*\{", re.MULTILINE)


class RawCode(Protocol):
    """What CuPy's RawKernel and RawModule have in common."""

    @property
    def code(self) -> str | None: ...

    @property
    def options(self) -> Iterable[str]: ...


def text_and_options(given: str | RawCode) -> tuple[str, list[str]]:
    if isinstance(given, str):
        return given, []
    if not isinstance(code := getattr(given, "code", None), str):
        raise InputError(f"expected CUDA as a string, or a CuPy RawKernel or RawModule made from one, not {given!r}")
    return code, list(getattr(given, "options", None) or ())


def from_script(name: str, script: str) -> tuple[str, list[str]]:
    """The strings that hold device code, each on its own lines of the script; and the options given with them."""
    try:
        tree = ast.parse(script)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{name}:{getattr(error, 'lineno', 1) or 1}: is not Python: {error.args[0]}") from None
    prose = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    templates = {id(inner) for node in ast.walk(tree) for inner in _filled_in(node)}
    text = ""
    for node, code in sorted(_strings(tree), key=lambda pair: (pair[0].lineno, pair[0].col_offset)):
        is_host_code = "load_inline" in script and id(node) not in templates and _OF_EXTENSION.search(code)
        if id(node) in prose or not ("__global__" in code or "__device__" in code or is_host_code):
            continue
        if id(node) in templates:
            raise InputError(
                f"{name}:{node.lineno}: this CUDA string is built at run time. Pass the final string to loads()"
            )
        text += "\n" * max(node.lineno - 1 - text.count("\n"), bool(text)) + code
    if "__global__" not in text and "__device__" not in text:
        raise InputError(f"{name}: has no string with a __global__ function in it")
    keywords = (node for node in ast.walk(tree) if isinstance(node, ast.keyword))
    given = (node.value for node in keywords if node.arg in {"options", "extra_cuda_cflags"})
    options = [option for value in given for _, option in _strings(value)]
    return text, options + ["-include", pytorch.INLINE_HEADER] * ("load_inline" in script)


def _strings(tree: ast.AST) -> Iterator[tuple[ast.Constant, str]]:
    return (
        (node, node.value) for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )


def _filled_in(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.JoinedStr(values=parts) if len(parts) > 1:
            return parts
        case ast.BinOp(left=template, op=ast.Mod()) | ast.Attribute(value=template, attr="format" | "replace"):
            return [template]
        case ast.Call(func=ast.Name(id="Template") | ast.Attribute(attr="Template"), args=templates):
            return templates
    return []
