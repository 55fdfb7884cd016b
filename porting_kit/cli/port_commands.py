"""The commands that write a port, or say what one would take."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from porting_kit import api, output_files
from porting_kit.cli.common import Files, Force, from_project, of_sources, output_option, reporting_errors, say, taking
from porting_kit.translate import saving
from porting_kit.translate import survey as surveying
from porting_kit.translate.port import Port
from porting_kit.verify import inputs
from porting_kit.verify.option_table import OF_SOURCES
from porting_kit.view import terminal
from porting_kit.workbench import port_files


class PortDialect(StrEnum):
    cuda = "cuda"
    hip = "hip"
    sycl = "sycl"


def _end_with_notes(port: Port) -> NoReturn:
    for note in port.notes:
        say(note)
    raise typer.Exit(any(note.severity == "error" for note in port.notes))


def survey(
    folder: Annotated[Path, typer.Argument(metavar="DIR", show_default=False)],
    html: Annotated[str | None, output_option("Write the survey here, as HTML.")] = None,
    include: Annotated[list[Path] | None, typer.Option("-I", help="A folder to search for headers.")] = None,
    defines: Annotated[list[str] | None, typer.Option("-D", help="A macro, as NAME or NAME=VALUE.")] = None,
    names_only: Annotated[bool, typer.Option("--names-only", help="Only scan names, with no compiling.")] = False,
    force: Force = False,
) -> None:
    """Say which CUDA features a code base uses, and how many of them port automatically."""
    with reporting_errors():
        result = api.survey(folder, include=include or (), defines=defines or (), names_only=names_only)
        print(terminal.printable(repr(result)))
        if html is not None:
            page = output_files.OutputFile(
                output_files.file_path(html, "survey.html"), "a survey", result.to_html().encode()
            )
            output_files.write([page], output_files.Inputs(list(surveying._source_files(folder))), force)


@taking(*OF_SOURCES)
def translate(
    files: Files,
    to: Annotated[PortDialect, typer.Option(show_default=False)],
    output: Annotated[
        str | None, output_option("The port's main file, or a folder/. Its other files go beside it.", "--output", "-o")
    ] = None,
    force: Force = False,
    **given: Any,
) -> None:
    """Print the port. Exits 1 if a note is an error."""
    with reporting_errors():
        files = list(map(Path, from_project(files, given)[0]))
        program = api.load(*files, **given)
        port = program.translate(to.value)
        original = program._parsed.sources
        main = None if output is None else output_files.file_path(output, port.sources.main.name)
        if main:
            saving.save(port, original, main, force, inputs.databases(files))
        else:
            sys.stdout.buffer.write(port.code.encode(errors="surrogateescape"))
        if (not main or output_files.is_stream(main)) and (changed := saving.changed_files(port, original)):
            say(f"{', '.join(changed)} changed too. To get all the files, use -o with another folder.")
        _end_with_notes(port)


@taking("cuda", "hip", "sycl", *OF_SOURCES)
def export(
    files: Files,
    to: Annotated[PortDialect, typer.Option(show_default=False)],
    output: Annotated[Path, typer.Option("--output", "-o", help="The project's folder.", show_default=False)],
    fragment: Annotated[
        bool, typer.Option("--fragment", help="Write hip.cmake or sycl.cmake, for a project to include.")
    ] = False,
    force: Force = False,
    **given: Any,
) -> None:
    """Write the port as a CMake project, with any edits from the workbench. Exits 1 if a note is an error."""
    with reporting_errors():
        program = api.load(*from_project(files, given)[0], **of_sources(given))
        generated = program.translate(to.value)
        port = given[to.value] or port_files.as_saved(generated, program._parsed.sources)
        program.export(output, to.value, port=port, fragment=fragment, force=force)
        if isinstance(port, Port) and port.sources == generated.sources:
            _end_with_notes(generated)
        say(f"Exported {'your edited port' if isinstance(port, Port) else port}")
