"""The Python interface. The magics and the command line are thin shells over it."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from porting_kit import translate
from porting_kit.backends import choice
from porting_kit.backends.base import DEFAULT_TIMEOUT, Invocation
from porting_kit.compare.findings import Findings
from porting_kit.errors import InputError
from porting_kit.recording.layout import DeviceCode
from porting_kit.source import files, hosted, project
from porting_kit.source.constants import Constant, listed
from porting_kit.source.files import Defines
from porting_kit.source.parse import Function, Parsed, parse
from porting_kit.translate import saving
from porting_kit.translate import survey as surveying
from porting_kit.translate.port import Port
from porting_kit.verify import calls, checking, examples, hardware, harness, options, runs, saved, sweeping, watching
from porting_kit.verify.data import invocation_for
from porting_kit.verify.options import Counts, GivenPort
from porting_kit.verify.overrides import Overrides
from porting_kit.verify.session import Session, platform_of
from porting_kit.verify.subject import Subject
from porting_kit.view.checks import Check
from porting_kit.view.report import Report
from porting_kit.view.survey import Survey
from porting_kit.view.sweep import Sweep

if TYPE_CHECKING:
    import pandas as pd


class VerifyOptions(TypedDict, total=False):
    """`hip` and `sycl` are ports to judge in place of generated ones: a Port, its text, or a pathlib.Path.

    `constants` gives other values to some of `Program.constants`, in the original and every port. With a Dask Client
    as `cluster`, its workers' devices are used. `bytes_moved` and `flops` are for one launch, of any kernel or by name.
    """

    to: str | Sequence[str]
    hip: GivenPort | None
    sycl: GivenPort | None
    rtol: float | None
    atol: float | None
    ignore: str | Sequence[str]
    timeout: float
    timed: bool
    constants: Mapping[str, object] | None
    device: choice.Devices | None
    cluster: Any
    arch: str | Sequence[str]
    against: str | os.PathLike[str] | None
    bytes_moved: Counts | None
    flops: Counts | None
    check: bool
    diagnose: bool


def devices(cluster: Any = None) -> "pd.DataFrame":
    """What each dialect can run on, here or on a Dask Client's workers, and why other devices cannot be used."""
    import pandas as pd

    with watching.current().monitoring() as monitor, hardware.available(cluster, monitor, afresh=True) as found:
        return pd.DataFrame(hardware.table(found))


def survey(folder: str | os.PathLike[str]) -> Survey:
    """What the code under `folder` uses of CUDA, and how much of that ports by itself. Nothing is compiled."""
    return Survey(files.absolute(folder).name, surveying.survey(Path(folder)))


def load(
    path: str | os.PathLike[str],
    *others: str | os.PathLike[str],
    include: Sequence[str | Path] = (),
    defines: Defines = (),
    std: str = "c++17",
) -> "Program":
    """Reads a program, with its local headers: its .cu, .cpp and .c files, their folder, or compile_commands.json.

    From a .py file it takes the strings that hold kernels.
    """
    return Program(project.load([path, *others], include, defines, std))


def loads(
    text: str | hosted.RawCode,
    name: str = "cell.cu",
    *,
    include: Sequence[str | Path] = (),
    defines: Defines = (),
    std: str = "c++17",
) -> "Program":
    """Reads CUDA from a string, or a CuPy RawKernel or RawModule. Headers are looked for in the current folder."""
    code, compiler_options = hosted.text_and_options(text)
    main = files.source_file(Path(name).name, code)
    return Program(project.from_text(main, (), include, defines, std, compiler_options))


class Program:
    """CUDA that compiles. Made by `load` or `loads`, which raise BuildError if it does not."""

    def __init__(self, sources: files.Sources) -> None:
        self._parsed = _parse(sources)
        self._ports: dict[str, Port] = {}
        self._variable = "program"  # what the user's code calls it, for the examples that we write

    @property
    def code(self) -> str:
        return self._parsed.sources.main.text

    @property
    def constants(self) -> dict[str, str]:
        """The size constants that `verify(constants=...)` can set, with their values as written."""
        return {each.name: each.value for each in self._constants}

    @cached_property
    def _constants(self) -> list[Constant]:
        return listed(self._parsed.sources.files)

    @cached_property
    def kernels(self) -> "Kernels":
        return Kernels(self)

    def translate(self, to: str) -> Port:
        """The port to `hip` or `sycl`."""
        if to not in self._ports:
            self._ports[to] = translate.translate(self._parsed, to, _parse)
        return self._ports[to]

    def export(self, folder: str | os.PathLike[str], to: str) -> None:
        """Writes the port as a CMake project, which builds with the vendor's compiler alone."""
        saving.export(self.translate(to), self._parsed.sources, Path(folder))

    def verify(
        self,
        *,
        args: Sequence[object] = (),
        stdin: str | bytes = b"",
        data: Sequence[str | Path] = (),
        **given: Unpack[VerifyOptions],
    ) -> Report:
        """Builds and runs the original and its ports, and compares what they leave. `data` are files that it reads."""
        chosen = options.Options.checked(**given)
        invocation = invocation_for(self._parsed.sources, args, stdin, data, chosen.timeout)
        subject = replace(self._subject(chosen, lambda _: invocation), args=tuple(invocation.args))
        if not subject.parsed.has_main:
            reason = "there is no main to run. Launch a kernel from Python, with kernels[name][grid, block].verify(...)"
            subject = replace(
                subject,
                complete=harness.around(["return 0;"]),
                link_flags=harness.LINK_FLAGS,
                not_runnable=reason,
                suggested_calls=examples.suggest_calls(self._parsed, self._variable),
            )
        return _verify(subject, chosen)

    def check(
        self,
        dialect: str = "cuda",
        *,
        hip: GivenPort | None = None,
        args: Sequence[object] = (),
        stdin: str | bytes = b"",
        data: Sequence[str | Path] = (),
        constants: Mapping[str, object] | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Check:
        """Looks for races and memory faults in the CUDA or its HIP port, and counts how each line uses memory."""
        dialect, chosen = (
            "hip" if hip else dialect,
            options.Options.checked(to="hip", hip=hip, constants=constants, timeout=timeout),
        )
        invocation = invocation_for(self._parsed.sources, args, stdin, data, timeout)
        subject = self._subject(chosen if dialect == "hip" else replace(chosen, targets=()), lambda _: invocation)
        return _check(subject, dialect)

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
        points, sources = sweeping.points_of(grid), self._parsed.sources
        defined = {each.partition("=")[0] for each in sources.defines}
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
        checked = options.Options.checked(**steady)

        def at(point: sweeping.Point, device: choice.Devices | None) -> Findings:
            kept = (each for each in sources.defines if each.partition("=")[0] not in macros)
            defines = project.checked_defines([*kept, *(f"{name}={point[name]}" for name in sorted(macros))])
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
            return verify(Program(replace(sources, defines=defines)) if macros else self, point, chosen)._findings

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
    ) -> str:
        """Runs the original as `verify` does, and saves that for `verify(against=path)`. Returns what it printed."""
        chosen = options.Options.checked(constants=constants, timeout=timeout, device=device)
        invocation, parsed = invocation_for(self._parsed.sources, args, stdin, data, timeout), self._parsed
        if chosen.constants:
            parsed = _parse(Overrides(parsed.sources, chosen.constants).in_original())
        saved.check_target(Path(path))
        with (
            watching.current().monitoring() as monitor,
            hardware.placed(chosen.devices, ["cuda"], cluster, monitor) as on,
        ):
            build = on.backends["cuda"].build(parsed.sources, (), monitor)
            made, reference = runs.run_original(parsed, build, invocation, monitor)
            if reference.problem:
                raise InputError(f"nothing was saved, since {reference.problem}")
            timed = runs.run_timed(build, 32, invocation, monitor)
        saved.write(saved.of(parsed.sources, invocation, platform_of(on.backends["cuda"]), made, timed), Path(path))
        return made.base.stdout

    def _subject(self, chosen: options.Options, invocation: Callable[[DeviceCode], Invocation]) -> Subject:
        ports = {
            dialect: options.given_port(self.translate(dialect), chosen.ports.get(dialect))
            for dialect in chosen.targets
        }
        found = tuple(replace(each, override=chosen.constants.get(each.name)) for each in self._constants)
        if not chosen.constants:
            return Subject(self._parsed, ports, invocation, constants=found)
        overrides, written = Overrides(self._parsed.sources, chosen.constants), {"cuda": self._parsed.sources}
        for dialect, port in ports.items():
            written[dialect], generated = port.sources, port.sources == self.translate(dialect).sources
            ports[dialect] = replace(port, sources=overrides.in_port(dialect, port.sources, generated))
        return Subject(_parse(overrides.in_original()), ports, invocation, constants=found, written=written)

    def __repr__(self) -> str:
        return f"<Program {self._parsed.sources.main.name}, kernels: {', '.join(self.kernels) or 'none'}>"


class Kernels(Mapping[str, "Kernel"]):
    """A program's kernels by name. A template's arguments may follow the name: `kernels["scan<float, 256>"]`."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._defined = _kernels(program._parsed)

    def __getitem__(self, name: str) -> "Kernel":
        base, angle, rest = name.partition("<")
        functions = [each for each in self._defined if base.strip() in {each.name, each.qualified}]
        if not functions:
            raise KeyError(f"there is no kernel called {base}. The kernels are: {', '.join(self) or 'none'}")
        return Kernel(self._program, tuple(functions), rest.strip().removesuffix(">") if angle else None)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(each.qualified for each in self._defined))

    def __len__(self) -> int:
        return len(list(self.__iter__()))

    def __repr__(self) -> str:
        return "\n".join(map(calls.signature, self._defined))


@dataclass(frozen=True, repr=False)
class Kernel:
    """Index it with `[grid, block]` or `[grid, block, shared_bytes]`, then call `verify`."""

    _program: Program
    _functions: tuple[Function, ...]
    _template_arguments: str | None
    _launch: tuple[int, ...] = ()

    def __getitem__(self, configuration: tuple[Any, ...]) -> "Kernel":
        if not isinstance(configuration, tuple) or len(configuration) not in {2, 3}:
            raise InputError("a launch is [grid, block] or [grid, block, shared_bytes]")
        grid, block, shared = (*configuration, 0)[:3]
        shared_bytes = calls.extent(shared, "number of shared bytes")[0] if shared != 0 else 0
        return replace(self, _launch=(*calls.extent(grid, "grid"), *calls.extent(block, "block"), shared_bytes))

    def verify(
        self, *arguments: object, expected: Callable[..., Any] | None = None, **given: Unpack[VerifyOptions]
    ) -> Report:
        """Launches the kernel in each dialect on copies of the arrays.

        `expected` is a fourth opinion: it gets copies too, and changes them, or returns the results.
        """
        if expected is not None and not callable(expected):
            raise InputError("expected must be a function of the kernel's arguments, such as lambda x, y: x + y")
        chosen = options.Options.checked(**given)
        return _verify(self._subject(arguments, chosen, expected), chosen)

    def check(self, *arguments: object, dialect: str = "cuda", timeout: float = DEFAULT_TIMEOUT) -> Check:
        """As `Program.check`, for one launch."""
        chosen = options.Options.checked(to="hip", timeout=timeout)
        return _check(
            self._subject(arguments, chosen if dialect == "hip" else replace(chosen, targets=()), None), dialect
        )

    def _subject(
        self, arguments: Sequence[object], chosen: options.Options, expected: Callable[..., Any] | None
    ) -> Subject:
        if not self._launch:
            raise InputError(f'give the launch first: kernels["{self._functions[0].name}"][grid, block].verify(...)')
        subject = self._program._subject(chosen, lambda code: call.invocation(code, chosen.timeout))
        # A parameter's type may depend on a constant that was set.
        names = {each.qualified for each in self._functions}
        functions = [each for each in _kernels(subject.parsed) if each.qualified in names]
        if not functions:
            raise InputError(f"with these constants there is no kernel called {self._functions[0].name}")
        call = calls.KernelCall.choose(functions, self._template_arguments, self._launch, arguments)
        return replace(
            subject,
            complete=harness.around(call.statements(), _unit_of(subject.parsed, functions[0])),
            lone_kernel=call.alone,
            link_flags=harness.LINK_FLAGS,
            opinion=(lambda reference, tolerance: call.opinion(expected, reference, tolerance)) if expected else None,
            shapes={call.names[index]: call.values[index].shape for index in call.arrays},
        )

    def sweep(
        self,
        grid: Mapping[str, Iterable[object]],
        launch: Callable[..., tuple[Any, ...]],
        arguments: Callable[..., Sequence[object]] | Sequence[object],
        *,
        on: Sequence[choice.Devices] = (),
        **given: Any,
    ) -> Sweep:
        """As `Program.sweep`. `launch` gives (grid, block). It and `arguments` get the settings that they name."""
        name = self._functions[0].qualified + f"<{self._template_arguments}>" * bool(self._template_arguments)

        def verify(program: Program, point: sweeping.Point, chosen: dict[str, Any]) -> Report:
            values = sweeping.called(arguments, point) if callable(arguments) else arguments
            return program.kernels[name][sweeping.called(launch, point)].verify(*values, **chosen)

        named = {
            each
            for function in (launch, arguments)
            if callable(function)
            for each in inspect.signature(function).parameters
        }
        return self._program._sweep(grid, named, on, given, verify)

    def __repr__(self) -> str:
        return "\n".join(map(calls.signature, self._functions))


def _parse(sources: files.Sources) -> Parsed:
    with watching.current().monitoring() as monitor:
        return parse(sources, monitor)


def _kernels(parsed: Parsed) -> list[Function]:
    return [each for each in parsed.functions if each.is_kernel and each.body and each.compiled]


def _unit_of(parsed: Parsed, kernel: Function) -> str:
    return next(
        unit.name for unit in parsed.units if any(file.name == kernel.at.file for file in parsed.sources.closure(unit))
    )


def _check(subject: Subject, dialect: str) -> Check:
    sources = subject.ports["hip"].sources if dialect == "hip" else subject.parsed.sources
    return Check(
        checking.check_alone(subject.complete(sources), dialect, subject.invocation, subject.link_flags), sources
    )


def _verify(subject: Subject, chosen: options.Options) -> Report:
    watcher = watching.current()
    if chosen.against and any(each.dialect == "cuda" for each in chosen.devices):
        raise InputError(
            f"the original does not run, since {chosen.against.name} takes its place. Name no device for it"
        )
    dialects = [*(() if chosen.against else ("cuda",)), *subject.ports]
    with (
        watcher.monitoring() as monitor,
        hardware.placed(chosen.devices, dialects, chosen.cluster, monitor, watcher.first_worker) as placement,
    ):
        return Report(Session(subject, chosen, placement, monitor, watcher.show).run())
