"""The options that several commands take, and how a command speaks and fails."""

import contextlib
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from porting_kit.errors import PortingError
from porting_kit.source import project
from porting_kit.view import terminal

_FILES_HELP = "The .cu, .cpp and .c files of one program, their folder, or a compile_commands.json."
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help=_FILES_HELP, show_default=False)]
FilesAndArgs = Annotated[list[str], typer.Argument(metavar="FILE... [-- ARGS]", help=_FILES_HELP, show_default=False)]
Include = Annotated[list[Path] | None, typer.Option("-I", help="A folder to search for headers.")]
Defines = Annotated[list[str] | None, typer.Option("-D", help="A macro, as NAME or NAME=VALUE.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Another value for a size constant.")
]
Standard = Annotated[str, typer.Option(help="The C++ standard.")]
Timeout = Annotated[float, typer.Option(help="Seconds that each run may take.")]
Devices = Annotated[
    list[str] | None,
    typer.Option(
        "--device", help="cpu, nvidia, amd or intel; or as in nvidia:1 or hip=cpu. By default, the best there is."
    ),
]
Cluster = Annotated[str | None, typer.Option(help="A Dask scheduler's address or file. Its workers' devices are used.")]
Arch = Annotated[str, typer.Option(help="Also compile with the vendors' compilers, as in sm_90,gfx942.")]
Stdin = Annotated[Path | None, typer.Option(help="A file to give as standard input.")]
Data = Annotated[list[Path] | None, typer.Option(help="A file or folder that the program reads.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace files that were edited, or that this command did not write.")
]

_BAD_INPUT = 2


def output_option(help: str, *names: str) -> Any:
    """For a parameter of type str, since a Path would drop the trailing slash that marks a folder."""
    return typer.Option(*names, metavar="PATH", help=help, show_default=False)


@contextlib.contextmanager
def reporting_errors() -> Iterator[None]:
    # Unwinding is what ends the child processes.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except BrokenPipeError:
        raise
    except (PortingError, OSError) as error:
        say(f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error))
        raise typer.Exit(_BAD_INPUT) from None


def say(text: object) -> None:
    print(terminal.printable(str(text)), file=sys.stderr)


def divided(words: list[str]) -> tuple[list[str], list[str]]:
    """The files, and the program's own arguments."""
    own = len(sys.argv) - sys.argv.index("--") - 1 if "--" in sys.argv else 0
    count = max(1, len(words) - own)
    project.check_further_files(words[1:count])
    return words[:count], words[count:]
