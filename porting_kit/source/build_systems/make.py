"""Reads the commands that Make would run, and follows the object files from each compile to its link."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source import compile_options
from porting_kit.source.build_systems import mirror, tools
from porting_kit.source.compile_options import Command, Option
from porting_kit.source.files import absolute, is_source
from porting_kit.toolchains.process import Outcome

NAMES = ("GNUmakefile", "makefile", "Makefile")

_DIRECTORY = re.compile(r"\S*make(?:\[\d+\])?: (Entering|Leaving) directory [`'](.*)'")
_NVCC_VARIABLE = re.compile(r"^NVCC_(PREPEND|APPEND)_FLAGS :?= (.*)", re.MULTILINE)
_CONTROL = re.compile(r"(.*[;&|(])?\s*(if|for|while|case)\s")
_CHOSEN_BY_SHELL = (
    "the shell decides what this recipe compiles. Give a compile_commands.json, as `bear -- make` writes one:"
)
_SIMPLE_COMMAND = re.compile(r"""(?:\\.|'[^']*'|"(?:\\.|[^"])*"|`[^`]*`|\$\([^)]*\)|[^;&|<>()])+""")
_LAUNCHER = r"""(?:(?:\w+=\S*|\S*ccache|then|else|do)\s+)*"""
_COMPILER = re.compile(
    rf"""\s*{_LAUNCHER}(?P<rest>\S*?(?<![a-z])(?:nvcc|hipcc|g?cc|[gc]\+\+|clang(?:\+\+)?|icp?[cx]|CC|nvc(?:\+\+)?|mpi\w+\+*|(?P<ar>ar))[-\d.]*["']?\s.*)"""
)
_ONLY_COMPILE = {"-c", "-dc", "--compile", "--device-c"}
_ONLY_PREPROCESS = {"-E", "-M", "-MM", "-ptx", "--ptx", "-cubin", "-S"}
_MAKE_LIBRARY = {"-shared", "--shared", "-lib", "--lib", "-dlink", "--device-link"}


@dataclass(frozen=True)
class _Product:
    commands: tuple[Command, ...]
    linked: tuple[Option, ...] = ()
    is_program: bool = False


def programs(folder: Path, args: Sequence[str], work: Path) -> tools.Programs:
    unlinked = folder.resolve()
    with mirror.of(unlinked) as root:
        copy = root / unlinked.relative_to("/")

        def real(text: str) -> str:
            return text.replace(str(copy), str(folder)).replace(str(root), "")

        try:
            found = _programs(copy, args, tools.toolkit_in(work))
        except InputError as error:
            raise type(error)(real(str(error))) from None
    return {
        real(name): [
            Command(Path(real(str(own.file))), tuple((kind, real(value)) for kind, value in own.options))
            for own in commands
        ]
        for name, commands in found.items()
    }


def _programs(folder: Path, args: Sequence[str], toolkit: Path) -> tools.Programs:
    dry = ["--dry-run", "--keep-going", *args]
    outcome = tools.run("make", ["--print-directory", *dry], folder, toolkit)
    around = _flags_around_nvccs(tools.run("make", ["--print-data-base", *dry], folder, toolkit), folder)
    products: dict[Path, _Product] = {}
    for cwd, line in _lines(outcome.stdout.decode(errors="surrogateescape"), folder):
        for part in _SIMPLE_COMMAND.finditer(line):
            if line[: part.start()].endswith("||"):
                continue  # it is for a failure
            if found := _COMPILER.fullmatch(part[0]):
                if _CONTROL.match(line):
                    raise InputError(f"{cwd}: {_CHOSEN_BY_SHELL}\n    {line.strip()[:200]}")
                first, *rest = _expanded(found["rest"], cwd, toolkit)
                words = [first, *around[0], *rest, *around[1]] if "nvcc" in Path(first).name else [first, *rest]
                products |= _archive(words, cwd, products) if found["ar"] else _compiled(words, cwd, products)
            elif part[0].split()[:1] == ["cd"]:
                cwd = absolute(cwd.joinpath(*_expanded(part[0], cwd, toolkit)[1:2]))
    linked = {path: own for path, own in products.items() if own.is_program}
    linked = linked or {path: own for path, own in products.items() if path.suffix != ".o"}
    if not (linked := {path: own for path, own in linked.items() if own.commands}):
        raise tools.failure(folder, "Make would build no program from it. Name a target with --build-arg", outcome)
    return {str(path): [command.plus(own.linked) for command in own.commands] for path, own in linked.items()}


def _flags_around_nvccs(database: Outcome, folder: Path) -> tuple[list[str], list[str]]:
    """nvcc takes them from its environment."""
    values = dict(_NVCC_VARIABLE.findall(database.stdout.decode(errors="surrogateescape")))
    if any("$" in value for value in values.values()):
        raise InputError(f"{folder}: set NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS with :=, so that they can be read")
    before, after = (compile_options.split(values.get(name, ""), str(folder)) for name in ("PREPEND", "APPEND"))
    return before, after


def _lines(output: str, folder: Path) -> Iterator[tuple[Path, str]]:
    folders = [folder]
    for line in output.replace("\\\n", " ").split("\n"):
        if not (found := _DIRECTORY.fullmatch(line)):
            yield folders[-1], line
        elif found[1] == "Entering":
            folders.append(Path(found[2]))
        elif folders[1:]:
            folders.pop()


def _expanded(text: str, cwd: Path, toolkit: Path) -> list[str]:
    """By the shell, since a recipe may have `pkg-config` or *.cu in it."""
    if not cwd.is_dir():
        return compile_options.split(text, str(cwd))
    printed = tools.run("sh", ["-c", f"printf '%s\\0' {text}"], cwd, toolkit).stdout
    return printed.decode(errors="surrogateescape").split("\0")[:-1]


def _archive(words: list[str], cwd: Path, products: dict[Path, _Product]) -> dict[Path, _Product]:
    paths = [absolute(cwd / word) for word in words[2:] if not word.startswith("-")]
    return {paths[0]: _joined([products[path] for path in paths if path in products])} if paths else {}


def _compiled(words: list[str], cwd: Path, products: dict[Path, _Product]) -> dict[Path, _Product]:
    if _ONLY_PREPROCESS.intersection(words):
        return {}
    whole = compile_options.of_compiler(cwd, words, compile_options.within(cwd), f"{cwd}: its Makefile")
    output = words[words.index("-o") + 1 :][:1] if "-o" in words else []
    inputs = [absolute(cwd / word) for word in whole.values("other") if not word.startswith("-")]
    commands = [
        Command(
            file,
            tuple(
                own
                for own in compile_options.of_compiler(file, words, compile_options.within(cwd), str(file)).options
                if own[0] != "library"
            ),
        )
        for file in inputs
        if is_source(file.name)
    ]
    if _ONLY_COMPILE.intersection(words):
        return {absolute(cwd / (output or [f"{own.file.stem}.o"])[0]): _Product((own,)) for own in commands}
    folders = list(map(Path, whole.values("library_dir")))
    parts, linked = [_Product(tuple(commands))], [own for own in whole.options if own[0] == "library_dir"]
    parts += [products[path] for path in inputs if path in products]
    if unknown := [path for path in inputs if path.suffix == ".o" and path not in products]:
        raise tools.Unreadable(f"{unknown[0]}: Make does not say how it is built. If it is up to date, remove it")
    for name in whole.values("library"):
        paths = [Path(name), *(folder / f"lib{name}{ending}" for folder in folders for ending in (".so", ".a"))]
        parts.append(next((products[path] for path in paths if path in products), _Product((), (("library", name),))))
    joined = _joined([*parts, _Product((), tuple(linked))])
    made = _Product(joined.commands, joined.linked, is_program=_MAKE_LIBRARY.isdisjoint(words))
    return {absolute(cwd / (output or ["a.out"])[0]): made}


def _joined(parts: list[_Product]) -> _Product:
    commands = {command.file: command for part in parts for command in part.commands}
    return _Product(tuple(commands.values()), tuple(option for part in parts for option in part.linked))
