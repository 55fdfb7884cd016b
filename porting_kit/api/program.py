"""A whole CUDA program."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from porting_kit import output_files, resources, translate
from porting_kit.api import steps
from porting_kit.api.functions import HostFunction, functions_of
from porting_kit.api.kernels import ByName, Kernel, kernels_of
from porting_kit.api.tensor_functions import TensorFunction
from porting_kit.backends import choice
from porting_kit.backends.base import DEFAULT_TIMEOUT, Invocation
from porting_kit.engine.targets import Target, architectures_for
from porting_kit.errors import InputError
from porting_kit.experiments import trials
from porting_kit.recording.layout import DeviceCode
from porting_kit.source import files, hip_source
from porting_kit.source.constants import Constant, listed
from porting_kit.source.overrides import Overrides
from porting_kit.source.parse import Parsed
from porting_kit.source.units import checked_defines
from porting_kit.translate import saving
from porting_kit.translate.port import Port
from porting_kit.verify import examples, hardware, harness, inputs, options, saved, sweeping, watching
from porting_kit.verify.data import invocation_for
from porting_kit.verify.options import GivenPort, VerifyOptions
from porting_kit.verify.platform import platform_of
from porting_kit.verify.results import Results
from porting_kit.verify.subject import Subject
from porting_kit.view.checks import Check
from porting_kit.view.report import Report
from porting_kit.view.sweep import Sweep


class Program:
    """CUDA or HIP that compiles. Made by `load` or `loads`, which raise BuildError if it does not."""

    def __init__(self, sources: files.Sources) -> None:
        self._parsed = steps.parsed(sources, hip_source.dialect_of(sources))
        self._ports: dict[tuple[str, int], Port] = {}
        self._edited: dict[str, Port] = {}  # by the workbench that made it
        self._variable = "program"  # what the user's code calls it, for the examples that we write

    @property
    def code(self) -> str:
        return self._parsed.sources.main.text

    @property
    def dialect(self) -> str:
        """`cuda` or `hip`."""
        return self._parsed.dialect

    @property
    def constants(self) -> dict[str, str]:
        """The size constants that `verify(constants=...)` can set, with their values as written."""
        return {constant.name: constant.value for constant in self._constants}

    @cached_property
    def _constants(self) -> list[Constant]:
        return listed(self._parsed.sources.files)

    @cached_property
    def kernels(self) -> ByName[Kernel]:
        return kernels_of(self)

    @cached_property
    def functions(self) -> ByName[HostFunction | TensorFunction]:
        return functions_of(self)

    def translate(self, to: str) -> Port:
        """The port to `hip` or `sycl`, or of HIP to `cuda` or `sycl`."""
        return self._translation(to, 1)

    def _translation(self, to: str, least_rank: int) -> Port:
        key = to, least_rank if to == "sycl" else 1
        if key not in self._ports:
            self._ports[key] = translate.translate(self._parsed, to, steps.parsed, key[1])
        return self._ports[key]

    def export(
        self,
        folder: str | os.PathLike[str],
        to: str,
        *,
        port: GivenPort | None = None,
        fragment: bool = False,
        force: bool = False,
    ) -> None:
        """Writes the port as a CMake project, which builds with the vendor's compiler alone, or a PyTorch package.

        `port` is as in `verify`. A magic's program has its edits by default. A `fragment` is for a CMake project
        to include. Without `force`, it replaces only the unchanged files of an earlier export of this port.
        """
        chosen = options.given_port(self.translate(to), self._edited.get(to) if port is None else port)
        saving.export(chosen, self._parsed, Path(folder), fragment, force)

    def verify(
        self,
        *,
        args: Sequence[object] = (),
        stdin: str | bytes = b"",
        data: Sequence[str | Path] = (),
        **given: Unpack[VerifyOptions],
    ) -> Report:
        """Builds and runs the original and its ports, and compares what they leave. `data` are files that it reads.

        A magic's program has its edits by default, as in `export`.
        """
        chosen = options.Options.checked(self.dialect, **given)
        invocation = invocation_for(self._parsed.sources, args, stdin, data, chosen.timeout, chosen.ranks)
        subject = replace(self._subject(chosen, lambda _: invocation), args=tuple(invocation.args))
        if not subject.parsed.has_main:
            reason = "there is no main to run. Launch a kernel from Python, with kernels[name][grid, block].verify(...)"
            reason += ", or call a host function, with functions[name].verify(...)"
            subject = replace(
                subject,
                complete=harness.around_kernels(["return 0;"]),
                link_flags=harness.LINK_FLAGS,
                not_runnable=reason,
                suggested_calls=examples.suggest_calls(self._parsed, self._variable),
            )
        return steps.verify(subject, chosen)

    def check(
        self,
        dialect: str | None = None,
        *,
        hip: GivenPort | None = None,
        sycl: GivenPort | None = None,
        args: Sequence[object] = (),
        stdin: str | bytes = b"",
        data: Sequence[str | Path] = (),
        constants: Mapping[str, object] | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        ranks: int = 1,
    ) -> Check:
        """Looks for races and memory faults in the original or in a port, and counts how each line uses memory."""

        def subject_for(chosen: options.Options) -> Subject:
            invocation = invocation_for(self._parsed.sources, args, stdin, data, timeout, ranks)
            return self._subject(chosen, lambda _: invocation)

        dialect = "hip" if hip else "sycl" if sycl else dialect
        return steps.check(self.dialect, dialect, subject_for, hip=hip, sycl=sycl, constants=constants, timeout=timeout)

    def sweep(self, grid: Mapping[str, Iterable[object]], *, on: Sequence[choice.Devices] = (), **given: Any) -> Sweep:
        """Verifies and times each combination of values of size constants, macros and `args`, on each device of `on`.

        The options are those of `verify`. `bytes_moved` and `flops` may be functions of the settings that they name.
        """

        def verify(program: "Program", point: sweeping.Point, chosen: dict[str, Any]) -> Report:
            args = point.get("args", chosen.get("args", ()))
            chosen["args"] = args if isinstance(args, list | tuple) else str(args).split()
            return program.verify(**chosen)

        return self._sweep(grid, {"args"}, on, given, verify)

    def _sweep(
        self,
        grid: Mapping[str, Iterable[object]],
        others: set[str],
        on: Sequence[choice.Devices],
        given: dict[str, Any],
        verify: Callable[["Program", sweeping.Point, dict[str, Any]], Report],
    ) -> Sweep:
        """`others` are settings that need not be in the source."""
        self._require_cuda("swept")
        points, sources = sweeping.points_of(grid), self._parsed.sources
        defined = {define.partition("=")[0] for define in sources.defines}
        constants = (grid.keys() & self.constants.keys()) - defined
        macros = grid.keys() - constants - others | (grid.keys() & defined)
        if unknown := sorted(macros - {token.text for token in self._parsed.tokens}):
            raise InputError(
                f"{unknown[0]} is not in the source. Its size constants are: {', '.join(self.constants) or 'none'}"
            )
        steady = {
            name: given[name]
            for name in given.keys() & VerifyOptions.__annotations__.keys()
            if not callable(given[name])
        }
        checked = options.Options.checked(self.dialect, **steady)

        def at(point: sweeping.Point, device: choice.Devices | None) -> Results:
            kept = (define for define in sources.defines if define.partition("=")[0] not in macros)
            defines = checked_defines([*kept, *(f"{name}={point[name]}" for name in sorted(macros))])
            chosen = given | {
                name: sweeping.called(given[name], point)
                for name in ("bytes_moved", "flops")
                if callable(given.get(name))
            }
            chosen |= {
                "device": device,
                "diagnose": False,
                "constants": checked.constants | {name: point[name] for name in constants},
            }
            return verify(Program(replace(sources, defines=defines)) if macros else self, point, chosen)._results

        devices = ([on] if isinstance(on, str) else list(on)) or [given.get("device")]
        return Sweep(list(grid), sweeping.sweep(points, devices, ["cuda", *checked.targets], checked.cluster, at))

    def save_run(
        self,
        path: str | os.PathLike[str],
        *,
        args: Sequence[object] = (),
        stdin: str | bytes = b"",
        data: Sequence[str | Path] = (),
        constants: Mapping[str, object] | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        device: str | None = None,
        cluster: Any = None,
        force: bool = False,
    ) -> str:
        """Runs the original as `verify` does, and saves that for `verify(against=path)`. Returns what it printed.

        Without `force`, it replaces no file but a saved run.
        """
        self._require_cuda("saved as a run")
        chosen = options.Options.checked(self.dialect, constants=constants, timeout=timeout, device=device)
        invocation, parsed = invocation_for(self._parsed.sources, args, stdin, data, timeout), self._parsed
        if chosen.constants:
            parsed = steps.parsed(Overrides(parsed.sources, chosen.constants).in_original())
        target, read = saved.output(path, parsed.sources), inputs.of_run(self._parsed.sources, invocation.args, data)
        output_files.check([target], read, force)
        with (
            watching.current().monitoring() as monitor,
            hardware.placed(chosen.devices, ["cuda"], cluster, monitor) as on,
        ):
            build = on.backends["cuda"].build(parsed.sources, (), monitor)
            made, reference = trials.run_original(parsed, build, invocation, monitor)
            if reference.problem:
                raise InputError(f"nothing was saved, since {reference.problem}")
            timed = trials.run_timed(build, 32, invocation, monitor)
        recorded = saved.of(parsed.sources, invocation, platform_of(on.backends["cuda"]), made, timed)
        saved.write(recorded, target, read, force)
        return made.base.stdout

    def _subject(
        self, chosen: options.Options, invocation: Callable[[DeviceCode], Invocation], least_rank: int = 1
    ) -> Subject:
        """`least_rank` is the number of dimensions in a launch from Python."""
        made = {dialect: self._translation(dialect, least_rank) for dialect in chosen.targets}
        edited = {
            dialect: port for dialect, port in self._edited.items() if port.sources != self.translate(dialect).sources
        }
        given = edited | chosen.ports
        ports = {dialect: options.given_port(port, given.get(dialect)) for dialect, port in made.items()}
        found = tuple(replace(constant, override=chosen.constants.get(constant.name)) for constant in self._constants)
        subject = Subject(
            _on_one_architecture(self._parsed, chosen), ports, invocation, translations=made, constants=found
        )
        if not chosen.constants:
            return subject
        overrides, written = Overrides(self._parsed.sources, chosen.constants), {self.dialect: self._parsed.sources}
        for dialect, port in ports.items():
            written[dialect], generated = port.sources, port.sources == made[dialect].sources
            ports[dialect] = replace(port, sources=overrides.in_port(dialect, port.sources, generated))
        parsed = _on_one_architecture(steps.parsed(overrides.in_original(), self.dialect), chosen)
        return replace(subject, parsed=parsed, ports=ports, written=written)

    def _require_cuda(self, done: str) -> None:
        if self.dialect != "cuda":
            raise InputError(f"{self._parsed.sources.main.name} is HIP, and only CUDA can be {done}")

    def __repr__(self) -> str:
        return f"<Program {self._parsed.sources.main.name}, kernels: {', '.join(self.kernels) or 'none'}>"


def _on_one_architecture(parsed: Parsed, chosen: options.Options) -> Parsed:
    """HIP that was written for 64 lanes is wrong at 32 just as its ports are, so by default it runs with 64."""
    if parsed.dialect != "hip":
        return parsed
    asked = [name for name in chosen.architectures if resources.dialect_for(name) == "hip"]
    wide = [name for name in architectures_for(parsed.sources) if Target(name).lanes == 64]
    return replace(parsed, sources=replace(parsed.sources, architectures=((asked or wide)[0],)))
