"""The command that looks for faults in one program."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from porting_kit.cli.common import (
    FilesAndArgs,
    divided,
    of_sources,
    port_named,
    reporting_errors,
    say,
    sources_to_run,
    taking,
)
from porting_kit.errors import InputError
from porting_kit.source import hip_source, project
from porting_kit.translate import DIALECTS
from porting_kit.verify import options, standalone_check
from porting_kit.verify.data import invocation_for, read_input
from porting_kit.verify.option_table import OF_SOURCES
from porting_kit.view import checks, terminal, wording


class CheckedDialect(StrEnum):
    cuda = "cuda"
    hip = "hip"
    sycl = "sycl"


@taking(*DIALECTS, "stdin", "data", "constants", *OF_SOURCES, "timeout", "ranks")
def check(
    words: FilesAndArgs,
    dialect: Annotated[CheckedDialect | None, typer.Option("--as", help="Check its port to this dialect.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings and counts as JSON.")] = False,
    traffic: Annotated[bool, typer.Option("--traffic", help="Also print how each line uses memory.")] = False,
    **given: Any,
) -> None:
    """Find races and memory faults, on the CPU engine. Exits 1 if there are any, and 2 if the run did not end."""
    with reporting_errors():
        files, args = divided(words, given)
        sources = project.load(files, **of_sources(given))
        written = hip_source.dialect_of(sources)
        target = dialect.value if dialect else port_named() or written
        if written == "sycl" != target:
            raise InputError(f"{Path(files[0]).name} is SYCL. Only CUDA and HIP can be checked as another dialect")
        timeout = options.checked_timeout(given["timeout"])
        invocation = invocation_for(sources, args, read_input(given["stdin"]), given["data"], timeout, given["ranks"])
        sources = sources_to_run(sources, target, given)
        check_result = standalone_check.check_alone(sources, target, lambda _: invocation)
        if as_json:
            print(json.dumps(checks.Check(check_result, sources).to_dict(), indent=1))
        else:
            lines = [str(fault) for fault in check_result.faults]
            lines += [
                f"{row.file}:{row.line}: {row.access}, {row.lanes} lanes: {wording.traffic(vars(row))}"
                for row in check_result.traffic
                if traffic
            ]
            print("".join(f"{terminal.printable(line)}\n" for line in lines), end="")
        say(checks.summary(check_result))
    raise typer.Exit(1 if check_result.faults else 2 if check_result.unfinished else 0)
