"""Reads the commands that Make would run, and follows the object files from each compile to its link."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from porting_kit.source import compile_options
from porting_kit.source.build_systems import tools
from porting_kit.source.compile_options import Command, Option
from porting_kit.source.files import absolute, is_source
from porting_kit.toolchains.process import Outcome

NAMES = ("GNUmakefile", "makefile", "Makefile")

_DIRECTORY = re.compile(r"\S*make(?:\[\d+\])?: (Entering|Leaving) directory [`'](.*)'")
_MAKEFILES = re.compile(r"^MAKEFILE_LIST :?= (.*)", re.MULTILINE)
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
    toolkit = tools.toolkit_in(work)
    outcome = _dry_run(folder, args, work, toolkit)
    products: dict[Path, _Product] = {}
    for cwd, line in _lines(outcome.stdout.decode(errors="surrogateescape"), folder):
        for text in _SIMPLE_COMMAND.findall(line):
            if found := _COMPILER.fullmatch(text):
                words = _expanded(found["rest"], cwd, toolkit)
                products |= _archive(words, cwd, products) if found["ar"] else _compiled(words, cwd, products)
            elif text.split()[:1] == ["cd"]:
                cwd = absolute(cwd.joinpath(*_expanded(text, cwd, toolkit)[1:2]))
    linked = {path: own for path, own in products.items() if own.is_program}
    linked = linked or {path: own for path, own in products.items() if path.suffix != ".o"}
    found_programs = {
        str(path): [command.plus(own.linked) for command in own.commands]
        for path, own in linked.items()
        if own.commands
    }
    if not found_programs:
        raise tools.failure(folder, "Make would build no program of it. --build-arg gives it a target", outcome)
    return found_programs


def _dry_run(folder: Path, args: Sequence[str], work: Path, toolkit: Path) -> Outcome:
    """Even a dry run remakes the files that a Makefile includes. If it always did, one that calls Make would never end."""
    (guard := work / "guard.mk").write_text("$(if $(filter 8,$(MAKELEVEL)),$(error Make calls itself too deeply))\n")
    more, dry = {"MAKEFILES": str(guard).replace(" ", "\\ ")}, ["--dry-run", "--keep-going", *args]
    known = tools.run("make", ["--print-data-base", *dry], folder, toolkit, more).stdout.decode(
        errors="surrogateescape"
    )
    kept = [f"--old-file={name}" for names in _MAKEFILES.findall(known)[-1:] for name in names.split()]
    return tools.run("make", ["--always-make", "--print-directory", *kept, *dry], folder, toolkit, more)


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
    for name in whole.values("library"):
        paths = [Path(name), *(folder / f"lib{name}{ending}" for folder in folders for ending in (".so", ".a"))]
        parts.append(next((products[path] for path in paths if path in products), _Product((), (("library", name),))))
    joined = _joined([*parts, _Product((), tuple(linked))])
    made = _Product(joined.commands, joined.linked, is_program=_MAKE_LIBRARY.isdisjoint(words))
    return {absolute(cwd / (output or ["a.out"])[0]): made}


def _joined(parts: list[_Product]) -> _Product:
    commands = {command.file: command for part in parts for command in part.commands}
    return _Product(tuple(commands.values()), tuple(option for part in parts for option in part.linked))
