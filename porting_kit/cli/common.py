"""The options that several commands take, and how a command speaks and fails."""

import contextlib
import functools
import inspect
import itertools
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from porting_kit.api import Program
from porting_kit.errors import PortingError
from porting_kit.source import hip_source, project
from porting_kit.source.files import Sources
from porting_kit.source.overrides import Overrides
from porting_kit.translate import DIALECTS, TARGETS
from porting_kit.verify import options, project_file
from porting_kit.verify.option_table import OF_SOURCES, TABLE, Option, named_in
from porting_kit.view import terminal
from porting_kit.workbench import port_files

_FILES_HELP = "The .cu, .cpp and .c files of one program, their folder, or a compile_commands.json."
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help=_FILES_HELP, show_default=False)]
FilesAndArgs = Annotated[list[str], typer.Argument(metavar="FILE... [-- ARGS]", help=_FILES_HELP, show_default=False)]
Force = Annotated[
    bool, typer.Option("--force", help="Replace files that were edited, or that this command did not write.")
]

_BAD_INPUT = 2


def taking(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command these options of the table, as its `**given`, in the form that Python takes."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def with_options(**given: Any) -> None:
            with reporting_errors():
                chosen = options.from_words({name: given.pop(name) for name in names})
            command(**given, **chosen)

        own = [one for one in inspect.signature(command).parameters.values() if one.kind != one.VAR_KEYWORD]
        parameters = [*own, *(_parameter(TABLE[name]) for name in names)]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {one.name: one.annotation for one in parameters}
        return with_options

    return decorate


def _parameter(option: Option) -> inspect.Parameter:
    flag = f"{option.flag}/--no-{option.flag[2:]}" if option.default is True else option.flag
    kind: Any = list[option.kind] if option.repeats else option.kind  # type: ignore[name-defined]
    default = None if option.repeats else option.default
    described = typer.Option(flag, help=option.help, metavar=option.metavar)
    annotation = Annotated[kind | None if default is None else kind, described]  # type: ignore[valid-type]
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def of_sources(given: dict[str, Any]) -> dict[str, Any]:
    """Takes out the options that say how to read the program."""
    return {name: given.pop(name) for name in OF_SOURCES}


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


def typed_options() -> set[str]:
    return named_in(list(itertools.takewhile(lambda word: word != "--", sys.argv[1:])))


def port_named() -> str | None:
    return min(typed_options() & set(DIALECTS), default=None)


def from_project(files: Sequence[str | Path], given: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The files and arguments that porting-kit.toml has for this program, if it has it. Its options go into `given`."""
    if not (found := project_file.case_for(list(map(Path, files)))):
        return list(map(str, files)), []
    path, case = found
    say(f"Using {case.title} of {os.path.relpath(path)}")
    given.update(case.under(given, typed_options()))
    return list(map(str, case.sources)), list(case.args)


def with_saved_edits(program: Program, given: dict[str, Any]) -> None:
    """Puts into `given` each port that was edited in the workbench, since `export` writes those."""
    for dialect in TARGETS if program.dialect == "cuda" else ():
        if given[dialect] is None and dialect in given["to"]:
            generated = program.translate(dialect)
            saved = port_files.as_saved(generated, program._parsed.sources)
            if isinstance(saved, Path) or saved.sources != generated.sources:
                say(f"Using your edited {dialect.upper()} port")
                given[dialect] = saved


def sources_to_run(sources: Sources, target: str, given: dict[str, Any]) -> Sources:
    """The original, or the port that `verify` would judge, with the constants that are set."""
    overrides, own = Overrides(sources, given["constants"]), given.get(target)
    if hip_source.dialect_of(sources) == target:
        return overrides.in_original()
    generated = Program(sources).translate(target)
    port = options.given_port(generated, own or port_files.as_saved(generated, sources))
    is_generated = port.sources == generated.sources
    if not is_generated:
        say(f"Using your {target.upper()} port")
    for note in port.notes if is_generated else ():
        if note.severity != "info":
            say(note)
    return overrides.in_port(target, port.sources, is_generated)


def divided(words: list[str], given: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The files, and the program's own arguments."""
    own = len(sys.argv) - sys.argv.index("--") - 1 if "--" in sys.argv else 0
    count = max(1, len(words) - own)
    project.check_further_files(words[1:count])
    files, args = from_project(words[:count], given)
    return files, words[count:] or args
