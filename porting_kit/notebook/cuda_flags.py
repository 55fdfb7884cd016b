"""The flags of nvcc4jupyter's magics, and their defaults."""

import argparse
import shlex
from enum import Enum
from typing import NoReturn

from porting_kit.errors import InputError


class Profiler(Enum):
    NCU = "ncu"
    NSYS = "nsys"


class BadFlags(InputError):
    """The message ends with the magic's help."""


_defaults = {"profiler": Profiler.NCU.value, "compiler_args": "", "profiler_args": ""}
_TAKE_FLAGS = {"-c": "--compiler-args", "-a": "--profiler-args"}


def set_defaults(
    profiler: Profiler | None = None, compiler_args: str | None = None, profiler_args: str | None = None
) -> None:
    """For every later %%cuda and %cuda_group_run. A value that a cell gives takes the place of its default."""
    given = {
        "profiler": profiler and Profiler(profiler).value,
        "compiler_args": compiler_args,
        "profiler_args": profiler_args,
    }
    _defaults.update({name: value for name, value in given.items() if value is not None})


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadFlags(f"{message}\n{self.format_help()}")


def parse(magic: str, line: str, *, runs: bool = False, name: bool = False, group: bool = False) -> argparse.Namespace:
    parser = _Parser(prog=magic, add_help=False)
    if runs:
        parser.add_argument(
            "-t", "--timeit", action="store_true", help="print the whole process's time, not its output"
        )
        parser.add_argument("-p", "--profile", action="store_true", help="run under NVIDIA's profiler")
        parser.add_argument("-l", "--profiler", type=str.lower, choices=[profiler.value for profiler in Profiler])
        parser.add_argument("-a", "--profiler-args", help="in double quotes")
        parser.add_argument("-c", "--compiler-args", help="in double quotes")
        parser.set_defaults(**_defaults)
    if name:
        parser.add_argument("-n", "--name", required=True, help="of a .cu or .h file")
    if group:
        parser.add_argument("-g", "--group", required=True)
    if name and not group:
        parser.add_argument("-c", "--compile", help="true, to build and run all that was saved this way")
    try:
        words = iter(split(line))
    except ValueError as error:
        parser.error(str(error))
    # argparse would take the value in `-c "-O3"` for a flag.
    long = {flag: flag for flag in _TAKE_FLAGS.values()} | _TAKE_FLAGS if runs else {}
    return parser.parse_args([f"{long[word]}={next(words, '')}" if word in long else word for word in words])


def names_a_file(line: str) -> bool:
    """Whether this is the older `%%cuda -n NAME`, in which -c means something else."""
    outside_quotes = " ".join(line.split('"')[::2])
    return any(word.partition("=")[0] in {"-n", "--name"} for word in outside_quotes.split())


def split(line: str) -> list[str]:
    """Only double quotes group words."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.escape, lexer.commenters = True, '"', "", ""
    return list(lexer)
