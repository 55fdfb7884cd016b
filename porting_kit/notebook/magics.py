"""%%port and %port."""

import argparse
import keyword
import shlex
from pathlib import Path
from typing import NoReturn

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, magics_class

from porting_kit import api
from porting_kit.backends.base import DEFAULT_TIMEOUT
from porting_kit.errors import PortingError
from porting_kit.notebook.live import CellWatcher
from porting_kit.verify import options, watching


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage()}")


def _parser(takes_file: bool) -> _Parser:
    parser = _Parser(prog="%port" if takes_file else "%%port", add_help=False, allow_abbrev=False)
    if takes_file:
        parser.add_argument("file", type=Path)
    parser.add_argument("name", nargs="?")
    parser.add_argument("--to", default="hip,sycl")
    parser.add_argument("--hip", type=Path)
    parser.add_argument("--sycl", type=Path)
    parser.add_argument("-I", dest="include", action="append", default=[])
    parser.add_argument("-D", dest="defines", action="append", default=[])
    parser.add_argument("--std", default="c++17")
    parser.add_argument("--timeout", type=float, default=DEFAULT_TIMEOUT)
    parser.add_argument("--rtol", type=float)
    parser.add_argument("--atol", type=float)
    parser.add_argument("--ignore", action="append", default=[])
    parser.add_argument("--stdin", type=Path)
    parser.add_argument("--no-timing", dest="timed", action="store_false")
    return parser


class _Failure(PortingError):
    """Stops the notebook like any error, and shows only its message."""

    def _render_traceback_(self) -> list[str]:
        return str(self).split("\n")


@magics_class
class PortMagics(Magics):
    @line_cell_magic
    def port(self, line: str, cell: str | None = None) -> None:
        """Port CUDA to HIP and SYCL, run all three, and compare them.

            %%port [NAME] [OPTIONS] [-- PROGRAM ARGUMENTS]      the cell holds the CUDA
            %port FILE [NAME] [OPTIONS] [-- PROGRAM ARGUMENTS]

        The Program is bound to NAME, or to `_program`, and the Report to `_report`. The options are those of
        `porting-kit verify`: --to, --hip, --sycl, -I, -D, --std, --timeout, --rtol, --atol, --ignore, --stdin
        and --no-timing.
        """
        try:
            words = shlex.split(line)
        except ValueError as error:
            raise UsageError(str(error)) from None
        divide = words.index("--") if "--" in words else len(words)
        given = _parser(takes_file=cell is None).parse_intermixed_args(words[:divide])
        if given.name and (not given.name.isidentifier() or keyword.iskeyword(given.name)):
            raise UsageError(f"{given.name!r} cannot be the name of a Python variable")
        try:
            with watching.watched_by(CellWatcher()):
                self._verify(given, cell, words[divide + 1 :])
        except PortingError as error:
            raise _Failure(str(error)) from None

    def _verify(self, given: argparse.Namespace, cell: str | None, args: list[str]) -> None:
        assert self.shell is not None
        reading = {"include": given.include, "defines": given.defines, "std": given.std}
        if cell is None:
            program = api.load(given.file.expanduser(), **reading)
        else:
            # The blank line stands for the magic's own, so that line numbers are the cell's.
            program = api.loads("\n" + cell, f"{given.name or 'cell'}.cu", **reading)
        program._variable = given.name or "_program"
        self.shell.user_ns[program._variable] = program
        names = ("to", "hip", "sycl", "timeout", "rtol", "atol", "ignore", "timed")
        chosen = {name: getattr(given, name) for name in names}
        self.shell.user_ns["_report"] = program.verify(args=args, stdin=options.read_input(given.stdin), **chosen)
