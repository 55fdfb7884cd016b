"""Reads a PyTorch extension's setup.py. It is not run, since it would ask for a PyTorch that has CUDA."""

import ast
import re
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source import compile_options
from porting_kit.source.compile_options import Command, Option
from porting_kit.source.files import is_source, read_text

NAME = "setup.py"
REMARK = f"{NAME} was parsed, not run: only the sources, include folders and defines written literally in it are used."
_FLAG = re.compile(r"-[DU]\w.*|--?std=.*|--?use_fast_math|--?fmad=.*")
_BUILT = frozenset({"build", "dist", "site-packages"})


def commands_in(folder: Path) -> list[Command]:
    """None, unless it builds a CUDAExtension. If it spells out no .cu file, it is taken to build all that there are."""
    if not (folder / NAME).is_file() or "CUDAExtension" not in read_text(folder / NAME):
        return []
    nodes = _nodes(folder / NAME)
    words = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    paths = [path for path in sorted(folder.rglob("*")) if not _is_built(path.relative_to(folder))]

    def is_named(path: Path) -> bool:
        return any(str(path).endswith("/" + word.removeprefix("./").strip("/")) for word in words)

    sources = [path for path in paths if is_source(path.name) and path.is_file() and path.suffix != ".hip"]
    named = list(filter(is_named, sources))
    sources = named if any(path.suffix == ".cu" for path in named) else sources
    options: list[Option] = [("include", str(path)) for path in paths if path.is_dir() and is_named(path)]
    options += compile_options.given([*filter(_FLAG.fullmatch, words), *filter(None, map(_define, nodes))], folder)
    return [Command(path, tuple(options)) for path in sorted(sources, key=lambda path: path.suffix != ".cu")]


def module_name(source: Path) -> str | None:
    """What the nearest script above a source file calls its extension, if it has one and spells that out."""
    script = next(filter(Path.is_file, (folder / NAME for folder in source.parents)), None)
    if not script or "CUDAExtension" not in read_text(script):
        return None
    calls = (node for node in _nodes(script) if isinstance(node, ast.Call))
    names = [
        [*call.args[:1], *(own.value for own in call.keywords if own.arg == "name")]
        for call in calls
        if ast.unparse(call.func).endswith("CUDAExtension")
    ]
    match names:
        case [[ast.Constant(str(name))]]:
            return name
    return None


def _nodes(script: Path) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(read_text(script))))
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{script}:{getattr(error, 'lineno', 1) or 1}: is not Python: {error.args[0]}") from None


def _is_built(path: Path) -> bool:
    return any(part in _BUILT or part.startswith(".") for part in path.parts)


def _define(node: ast.AST) -> str | None:
    """An item of `define_macros`. Scripts list ROCm's and Windows's too, in branches of their own."""
    match node:
        case ast.Tuple([ast.Constant(str(name)), ast.Constant(str() | None as value)]) if name.isupper():
            if name.isidentifier() and not re.search("HIP|ROCM|WIN|MPS", name):
                return f"-D{name}" if value is None else f"-D{name}={value}"
    return None
