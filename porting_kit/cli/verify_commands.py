"""The commands that judge ports."""

import io
import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from porting_kit import api, output_files, resources
from porting_kit.cli import project_run
from porting_kit.cli.common import (
    FilesAndArgs,
    Force,
    divided,
    of_sources,
    output_option,
    reporting_errors,
    say,
    taking,
    with_saved_edits,
)
from porting_kit.errors import InputError
from porting_kit.translate import DIALECTS
from porting_kit.verdict.levels import PASSING
from porting_kit.verify import inputs, watching
from porting_kit.verify.data import read_input
from porting_kit.verify.option_table import TABLE
from porting_kit.verify.results import Results
from porting_kit.view import terminal, wording
from porting_kit.view.junit import xml_of

_VERIFIED_HELP = "One program's files or folder; or programs of porting-kit.toml, and by default all of those."
_NOT_OF_SWEEPS = {"cuda", "hip", "sycl", "pair", "device", "arch", "against", "check", "cost", "diagnose", "timed"}


class _VerdictWatcher(watching.Watcher):
    """Says each verdict as soon as it is known, while another is still being waited for."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def show(self, results: Results) -> None:
        super().show(results)
        waiting = ", ".join(wording.label(name) for name in results.ports if name not in results.judgements)
        for name in results.judgements.keys() - self._said:
            self._said.add(name)
            if waiting:
                self.console.print(
                    f"{wording.label(name)} is {results.judgements[name].verdict}; waiting for {waiting}"
                )


def _assembly_output(folder: Path, architecture: str) -> output_files.OutputFile:
    suffix = "ptx" if resources.dialect_for(architecture) == "cuda" else "s"
    return output_files.OutputFile(folder / f"{architecture}.{suffix}", "an assembly listing")


@taking(*TABLE)
def verify(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE... [-- ARGS]]", help=_VERIFIED_HELP, show_default=False)
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Also list the buffers that agree, and the costs outside kernels.")
    ] = False,
    junit: Annotated[str | None, output_option("Also write the verdicts as JUnit's XML.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    html: Annotated[str | None, output_option("Also write the report as one page.")] = None,
    force: Force = False,
    assembly: Annotated[Path | None, typer.Option(help="With --arch, a folder to write the assembly to.")] = None,
    **given: Any,
) -> None:
    """Run the original and its ports. Exits 0 if they agree, 1 if one is different, and 2 if inconclusive."""
    console, started = Console(highlight=False, width=None if sys.stdout.isatty() else 160), time.monotonic()
    with reporting_errors():
        lists = (
            []
            if junit is None
            else [output_files.OutputFile(output_files.file_path(junit, "junit.xml"), "a list of verdicts")]
        )
        if (
            "--" not in sys.argv
            and not (as_json or html or assembly)
            and (listed := project_run.cases_named(words or ()))
        ):
            read = output_files.Inputs(
                [listed[0], *(listed[0].parent / file for case in listed[1] for file in case.sources)]
            )
            output_files.check(lists, read, force)
            rows = project_run.verify_all(*listed, given, console, details)
            output_files.write([replace(own, contents=xml_of(rows)) for own in lists], read, force)
            raise _exit_with({row.verdict for row in rows})
        if not words:
            raise InputError("--json, --html and --assembly are for one program. Name it")
    with reporting_errors(), watching.watched_by(_VerdictWatcher()):
        files, args = divided(words, given)
        program = api.load(*files, **of_sources(given))
        sources, read = program._parsed.sources, output_files.Inputs()
        page_name = f"{Path(sources.main.name).stem}.html"
        pages = [] if html is None else [output_files.OutputFile(output_files.file_path(html, page_name), "a report")]
        listings = {
            name: _assembly_output(assembly, name) for name in resources.architectures(given["arch"]) if assembly
        }
        if pages or listings or lists:
            own_ports = [file for name in DIALECTS if given[name] for file in inputs.of_own_port(given[name])]
            others = [
                given["stdin"],
                given["against"] and given["against"].expanduser(),
                *own_ports,
                *inputs.databases(files),
            ]
            read = inputs.of_run(sources, args, given["data"], others)
            output_files.check([*pages, *lists, *listings.values()], read, force)
        given["stdin"] = read_input(given["stdin"])
        with_saved_edits(program, given)
        report = program.verify(args=args, **given)
        for dialect, port in report._results.ports.items():
            for note in port.notes:
                say(f"{wording.label(dialect)}: {note}")
        if as_json:
            print(json.dumps(report.to_dict(), indent=1))
        else:
            terminal.print_report(console, report.to_dict(), details)
        finished = [replace(page, contents=report.to_html().encode()) for page in pages]
        finished += [
            replace(listing, contents=report.assembly[name].encode(errors="replace"))
            for name, listing in listings.items()
            if name in report.assembly
        ]
        rows = project_run.rows_of(sources.main.name, report, time.monotonic() - started)
        output_files.write([*finished, *(replace(own, contents=xml_of(rows)) for own in lists)], read, force)
    raise _exit_with(set(report.verdicts.values()))


def _exit_with(verdicts: set[str]) -> typer.Exit:
    return typer.Exit(0 if verdicts.issubset(PASSING) else 1 if "different" in verdicts else 2)


@taking(*(name for name in TABLE if name not in _NOT_OF_SWEEPS))
def sweep(
    words: FilesAndArgs,
    vary: Annotated[
        list[str], typer.Option(metavar="NAME=A,B,...", help="A size constant, a macro, or args, and its values.")
    ],
    on: Annotated[
        list[str] | None, typer.Option(help="A device to sweep on, as for --device. Repeat it for several.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the table as JSON.")] = False,
    plot: Annotated[str | None, output_option("Write the plot here, as .png, .svg or .pdf.")] = None,
    force: Force = False,
    **given: Any,
) -> None:
    """Verify and time every combination of some settings. Exits 1 if a port differs, and 2 if no point is valid."""
    with reporting_errors():
        files, args = divided(words, given)
        grid = {
            name: [part for part in values.split(",") if part]
            for name, _, values in (setting.partition("=") for setting in vary)
        }
        program = api.load(*files, **of_sources(given))
        if plot is not None:
            sources = program._parsed.sources
            picture = output_files.OutputFile(
                output_files.file_path(plot, f"{Path(sources.main.name).stem}.png"), "a sweep's plot"
            )
            if picture.path.suffix not in {".png", ".svg", ".pdf"} and not output_files.is_stream(picture.path):
                raise InputError(f"{plot}: a plot is written as .png, .svg or .pdf")
            every_argument = [*args, *(word for value in grid.get("args", ()) for word in value.split())]
            read = inputs.of_run(sources, every_argument, given["data"], [given["stdin"], *inputs.databases(files)])
            output_files.check([picture], read, force)
        result = program.sweep(grid, on=on or (), args=args, **given | {"stdin": read_input(given["stdin"])})
        print(result.table.to_json(orient="records", indent=1) if as_json else terminal.printable(repr(result)))
        if plot is not None:
            result.plot().savefig(drawn := io.BytesIO(), format=picture.path.suffix[1:] or "png")
            output_files.write([replace(picture, contents=drawn.getvalue())], read, force)
    verdicts = set(result.table["verdict"])
    raise typer.Exit(1 if "different" in verdicts else 0 if verdicts & {"identical", "close"} else 2)
