"""The command that looks for faults in one program."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from porting_kit import api
from porting_kit.backends.base import DEFAULT_TIMEOUT
from porting_kit.cli.common import (
    Data,
    Defines,
    FilesAndArgs,
    Include,
    Settings,
    Standard,
    Stdin,
    Timeout,
    divided,
    reporting_errors,
    say,
)
from porting_kit.errors import InputError
from porting_kit.source import project
from porting_kit.verify import options, standalone_check
from porting_kit.verify.data import invocation_for, read_input
from porting_kit.verify.overrides import Overrides
from porting_kit.view import checks, terminal, wording


class CheckedDialect(StrEnum):
    cuda = "cuda"
    hip = "hip"


def check(
    words: FilesAndArgs,
    dialect: Annotated[
        CheckedDialect | None, typer.Option("--as", help="CUDA is translated first. A .hip file is checked as it is.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings and counts as JSON.")] = False,
    traffic: Annotated[bool, typer.Option("--traffic", help="Also print how each line uses memory.")] = False,
    stdin: Stdin = None,
    data: Data = None,
    constants: Settings = None,
    include: Include = None,
    defines: Defines = None,
    std: Standard = "c++17",
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Find races and memory faults, on the CPU engine. Exits 1 if there are any, and 2 if the run did not end."""
    with reporting_errors():
        files, args = divided(words)
        sources = project.load(files, include or (), defines or (), std)
        target = dialect.value if dialect else sources.dialect
        if sources.dialect not in {"cuda", target} or target == "sycl":
            raise InputError(
                f"{Path(files[0]).name} is {sources.dialect.upper()}. CUDA and HIP can be checked, and CUDA as HIP"
            )
        invocation = invocation_for(sources, args, read_input(stdin), data or (), options.checked_timeout(timeout))
        overrides = Overrides(sources, options.constant_settings(constants or ()))
        if sources.dialect == target:
            sources = overrides.in_original()
        else:
            sources = overrides.in_port(target, api.Program(sources).translate(target).sources, generated=True)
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
