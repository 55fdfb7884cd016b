"""The command that runs one program."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from porting_kit import api, output_files, resources
from porting_kit.backends import choice
from porting_kit.backends.base import Build, Invocation, run_plainly
from porting_kit.cli.common import (
    FilesAndArgs,
    Force,
    divided,
    of_sources,
    output_option,
    port_named,
    reporting_errors,
    say,
    sources_to_run,
    taking,
)
from porting_kit.errors import BuildError, InputError
from porting_kit.monitor import Monitor
from porting_kit.resources import amd, nvidia
from porting_kit.source import hip_source, project
from porting_kit.source.device_count import device_count
from porting_kit.source.files import Sources
from porting_kit.translate import DIALECTS
from porting_kit.verify import hardware, inputs, options, saved, watching
from porting_kit.verify.data import read_input
from porting_kit.verify.option_table import OF_SOURCES

_TIMED_OUT = 124


class Dialect(StrEnum):
    cuda = "cuda"
    hip = "hip"
    sycl = "sycl"


@taking(*DIALECTS, "constants", *OF_SOURCES, "timeout", "ranks", "device", "arch", "stdin", "data", "cluster")
def run(
    words: FilesAndArgs,
    dialect: Annotated[Dialect | None, typer.Option("--as", help="Run its port to this dialect.")] = None,
    warp_size: Annotated[int, typer.Option(help="32 or 64 lanes, for HIP.")] = 32,
    save: Annotated[str | None, output_option("Record the CUDA's run in this file, for verify --against.")] = None,
    force: Force = False,
    **given: Any,
) -> None:
    """Build and run one program. Its stdout and exit status are the command's."""
    with reporting_errors(), watching.current().monitoring() as monitor:
        files, args = divided(words, given)
        timeout = options.checked_timeout(given["timeout"])
        sources, asked = project.load(files, **of_sources(given)), resources.architectures(given.pop("arch"))
        ranks = options.checked_ranks(given.pop("ranks"), sources)
        invocation = Invocation(args, timeout=timeout, devices=device_count(sources.tokens), ranks=ranks)
        written = hip_source.dialect_of(sources)
        target = dialect.value if dialect else port_named() or written
        ports = {name: given.pop(name) for name in DIALECTS}
        if warp_size != 32 and (warp_size != 64 or target != "hip"):
            raise InputError("the warp size must be 32, or 64 with HIP")
        if written == "sycl" != target:
            raise InputError(f"{files[0]} is SYCL, and only CUDA and HIP can be translated")
        if save is not None:
            if ranks > 1:
                raise InputError("only a run on one rank can be saved")
            if target != "cuda":
                raise InputError("only a run of the CUDA can be saved, since that is what ports are compared with")
            read = inputs.of_run(sources, args, given["data"], [given["stdin"], *inputs.databases(files)])
            output_files.check([saved.output(save, sources)], read, force)
            _compile_for(asked, sources, target, monitor)
            given |= {"stdin": read_input(given["stdin"]), "device": ",".join(given["device"])}
            print(api.Program(sources).save_run(save, args=args, force=force, **given), end="")
            return
        if given["stdin"] or given["data"] or given["cluster"]:
            raise InputError("--stdin, --data and --cluster go with --save. A plain run has this folder and this input")
        sources = sources_to_run(sources, target, given | ports)
        _compile_for(asked, sources, target, monitor)
        sources = replace(sources, architectures=asked) if target == "hip" else sources
        # Only the engine has a choice of width.
        build = _build(
            choice.requests(given["device"] or ("cpu" if warp_size == 64 else None)), sources, target, monitor
        )
        if warp_size == 64 and build.device.kind != "cpu" and build.device.lanes != 64:
            raise InputError(f"{build.device.name} has warps of {build.device.lanes} lanes")
        result = run_plainly(
            build,
            warp_size,
            invocation,
            monitor,
            _pass_to(sys.stdout.buffer),
            _pass_to(sys.stderr.buffer),
            inherit_stdin=True,
        )
    for problem in filter(None, [*result.faults[:5], result.abnormal_end()]):
        say(f"{Path(files[0]).name} {problem}")
    status = result.outcome.status
    raise typer.Exit(
        _TIMED_OUT
        if result.outcome.exceeded == "time"
        else 128 - status
        if status < 0
        else status or bool(result.outcome.exceeded)
    )


def _build(asked: Sequence[choice.Request], sources: Sources, dialect: str, monitor: Monitor) -> Build:
    with hardware.placed(asked, [dialect], None, monitor) as placement:
        for remark in placement.remarks:
            say(remark)
        backend, build = placement.build(dialect, lambda backend: backend.build(sources, (), monitor), say)
    if backend.device.kind != "cpu":
        say(f"Running on {backend.runs_on}")
    return build


def _compile_for(architectures: Sequence[str], sources: Sources, dialect: str, monitor: Monitor) -> None:
    for name in architectures:
        if resources.dialect_for(name) != dialect:
            raise InputError(f"{name} is not an architecture for {dialect.upper()}. verify --arch takes both vendors'")
        result = (nvidia if dialect == "cuda" else amd).compile_for(sources, name, monitor)
        if result.status == "refused" or (result.status, dialect) == ("not compiled", "hip"):
            raise BuildError(result.message)
        say(f"For {name}: {result.status} by {result.compiler}. {result.message}".strip())


def _pass_to(stream: IO[bytes]) -> Callable[[bytes], None]:
    def write(chunk: bytes) -> None:
        stream.write(chunk)
        stream.flush()

    return write
