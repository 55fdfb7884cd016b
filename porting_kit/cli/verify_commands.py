"""The commands that judge ports."""

import io
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from porting_kit import api, output_files, resources
from porting_kit.backends.base import DEFAULT_TIMEOUT
from porting_kit.cli.common import (
    Arch,
    Cluster,
    Data,
    Defines,
    Devices,
    FilesAndArgs,
    Force,
    Include,
    Settings,
    Standard,
    Stdin,
    Timeout,
    divided,
    output_option,
    reporting_errors,
    say,
)
from porting_kit.errors import InputError
from porting_kit.verify import inputs, options, watching
from porting_kit.verify.data import read_input
from porting_kit.verify.results import Results
from porting_kit.view import terminal, wording

_Targets = Annotated[str, typer.Option(help="The ports to judge.")]
_Rtol = Annotated[float | None, typer.Option(help="Relative tolerance for floats.")]
_Atol = Annotated[float | None, typer.Option(help="Absolute tolerance for floats.")]
_Ignore = Annotated[list[str] | None, typer.Option(help="A buffer or written file to leave out, or stdout.")]
_Bytes = Annotated[
    list[str] | None, typer.Option("--bytes", metavar="[KERNEL=]COUNT", help="What a launch moves, for GB/s.")
]
_Flops = Annotated[list[str] | None, typer.Option(metavar="[KERNEL=]COUNT", help="A launch's operations, for GFLOP/s.")]


class _VerdictWatcher(watching.Watcher):
    """Says each verdict as soon as it is known, while another is still being waited for."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def show(self, results: Results) -> None:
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


def verify(
    words: FilesAndArgs,
    to: _Targets = "hip,sycl",
    hip: Annotated[Path | None, typer.Option(help="Judge this HIP port instead of a generated one.")] = None,
    sycl: Annotated[Path | None, typer.Option(help="Judge this SYCL port instead of a generated one.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    html: Annotated[str | None, output_option("Also write the report as one page.")] = None,
    force: Force = False,
    rtol: _Rtol = None,
    atol: _Atol = None,
    ignore: _Ignore = None,
    stdin: Stdin = None,
    data: Data = None,
    devices: Devices = None,
    cluster: Cluster = None,
    arch: Arch = "",
    assembly: Annotated[Path | None, typer.Option(help="With --arch, a folder to write the assembly to.")] = None,
    against: Annotated[Path | None, typer.Option(help="Take the original's run from this file of run --save.")] = None,
    bytes_moved: _Bytes = None,
    flops: _Flops = None,
    check: Annotated[bool, typer.Option("--check", help="Also look for races and memory faults.")] = False,
    diagnosis: Annotated[bool, typer.Option(help="Find where a port that is different goes wrong.")] = True,
    timing: Annotated[bool, typer.Option(help="Time the kernels, in runs of their own.")] = True,
    constants: Settings = None,
    include: Include = None,
    defines: Defines = None,
    std: Standard = "c++17",
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Run the original and its ports. Exits 0 if they agree, 1 if one is different, and 2 if inconclusive."""
    with reporting_errors(), watching.watched_by(_VerdictWatcher()):
        files, args = divided(words)
        program = api.load(*files, include=include or (), defines=defines or (), std=std)
        sources, read = program._parsed.sources, output_files.Inputs()
        page_name = f"{Path(sources.main.name).stem}.html"
        pages = [] if html is None else [output_files.OutputFile(output_files.file_path(html, page_name), "a report")]
        listings = {name: _assembly_output(assembly, name) for name in resources.architectures(arch) if assembly}
        if pages or listings:
            own_ports = [file for port in (hip, sycl) if port for file in inputs.of_own_port(port)]
            others = [stdin, against and against.expanduser(), *own_ports, *inputs.databases(files)]
            read = inputs.of_run(sources, args, data or (), others)
            output_files.check([*pages, *listings.values()], read, force)
        report = program.verify(
            to=to,
            hip=hip,
            sycl=sycl,
            rtol=rtol,
            atol=atol,
            ignore=ignore or (),
            timeout=timeout,
            timed=timing,
            check=check,
            diagnose=diagnosis,
            constants=options.constant_settings(constants or ()),
            args=args,
            stdin=read_input(stdin),
            data=data or (),
            device=devices,
            cluster=cluster,
            arch=arch,
            against=against,
            bytes_moved=options.count_settings(bytes_moved or ()),
            flops=options.count_settings(flops or ()),
        )
        for dialect, port in report._results.ports.items():
            for note in port.notes:
                say(f"{wording.label(dialect)}: {note}")
        if as_json:
            print(json.dumps(report.to_dict(), indent=1))
        else:
            terminal.print_report(
                Console(highlight=False, width=None if sys.stdout.isatty() else 160), report.to_dict()
            )
        finished = [replace(page, contents=report.to_html().encode()) for page in pages]
        finished += [
            replace(listing, contents=report.assembly[name].encode(errors="replace"))
            for name, listing in listings.items()
            if name in report.assembly
        ]
        output_files.write(finished, read, force)
    raise typer.Exit(0 if report.ok else 1 if "different" in report.verdicts.values() else 2)


def sweep(
    words: FilesAndArgs,
    vary: Annotated[
        list[str], typer.Option(metavar="NAME=A,B,...", help="A size constant, a macro, or args, and its values.")
    ],
    to: _Targets = "hip,sycl",
    on: Annotated[
        list[str] | None, typer.Option(help="A device to sweep on, as for --device. Repeat it for several.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the table as JSON.")] = False,
    plot: Annotated[str | None, output_option("Write the plot here, as .png, .svg or .pdf.")] = None,
    force: Force = False,
    rtol: _Rtol = None,
    atol: _Atol = None,
    ignore: _Ignore = None,
    stdin: Stdin = None,
    data: Data = None,
    cluster: Cluster = None,
    bytes_moved: _Bytes = None,
    flops: _Flops = None,
    constants: Settings = None,
    include: Include = None,
    defines: Defines = None,
    std: Standard = "c++17",
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Verify and time every combination of some settings. Exits 1 if a port differs, and 2 if no point is valid."""
    with reporting_errors():
        files, args = divided(words)
        grid = {
            name: [part for part in values.split(",") if part]
            for name, _, values in (setting.partition("=") for setting in vary)
        }
        program = api.load(*files, include=include or (), defines=defines or (), std=std)
        if plot is not None:
            sources = program._parsed.sources
            picture = output_files.OutputFile(
                output_files.file_path(plot, f"{Path(sources.main.name).stem}.png"), "a sweep's plot"
            )
            if picture.path.suffix not in {".png", ".svg", ".pdf"} and not output_files.is_stream(picture.path):
                raise InputError(f"{plot}: a plot is written as .png, .svg or .pdf")
            every_argument = [*args, *(word for value in grid.get("args", ()) for word in value.split())]
            read = inputs.of_run(sources, every_argument, data or (), [stdin, *inputs.databases(files)])
            output_files.check([picture], read, force)
        result = program.sweep(
            grid,
            on=on or (),
            to=to,
            rtol=rtol,
            atol=atol,
            ignore=ignore or (),
            timeout=timeout,
            constants=options.constant_settings(constants or ()),
            args=args,
            stdin=read_input(stdin),
            data=data or (),
            cluster=cluster,
            bytes_moved=options.count_settings(bytes_moved or ()),
            flops=options.count_settings(flops or ()),
        )
        print(result.table.to_json(orient="records", indent=1) if as_json else terminal.printable(repr(result)))
        if plot is not None:
            result.plot().savefig(drawn := io.BytesIO(), format=picture.path.suffix[1:] or "png")
            output_files.write([replace(picture, contents=drawn.getvalue())], read, force)
    verdicts = set(result.table["verdict"])
    raise typer.Exit(1 if "different" in verdicts else 0 if verdicts & {"identical", "close"} else 2)
