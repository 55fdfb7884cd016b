"""The options of a verification, checked once for the API, the magics and the command line."""

import math
import numbers
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from porting_kit import resources, settings
from porting_kit.backends import choice
from porting_kit.backends.base import DEFAULT_TIMEOUT
from porting_kit.compare.timings import EVERY_KERNEL, Work
from porting_kit.compare.tolerance import Tolerance
from porting_kit.errors import InputError
from porting_kit.source import files, project
from porting_kit.source.constants import operands
from porting_kit.source.tokens import Span, tokenize
from porting_kit.translate import TARGETS
from porting_kit.translate.port import Port

GivenPort = Port | str | os.PathLike[str]
Counts = float | Mapping[str, float]

# No `^`, so that 2^10 is refused and not taken as 8.
_VALUE = re.compile(r"(?!.*/[/*])[\w.' ()+\-*/%<>]+")
_NUMBER = re.compile(
    r"(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(ul{0,2}|l{1,2}u?)?|((\d+\.\d*|\.\d+)(e[+-]?\d+)?|\d+e[+-]?\d+)[fl]?",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class Options:
    targets: tuple[str, ...]
    ports: dict[str, GivenPort]
    tolerance: Tolerance
    timeout: float
    timed: bool
    constants: dict[str, str]
    devices: tuple[choice.Request, ...]
    cluster: Any
    architectures: tuple[str, ...]
    against: Path | None
    work: Work
    check: bool
    diagnose: bool

    @staticmethod
    def checked(
        *,
        to: str | Sequence[str] = TARGETS,
        hip: GivenPort | None = None,
        sycl: GivenPort | None = None,
        rtol: float | None = None,
        atol: float | None = None,
        ignore: str | Sequence[str] = (),
        timeout: float = DEFAULT_TIMEOUT,
        timed: bool = True,
        constants: Mapping[str, object] | None = None,
        device: choice.Devices | None = None,
        cluster: Any = None,
        arch: str | Sequence[str] = (),
        against: str | os.PathLike[str] | None = None,
        bytes_moved: Counts | None = None,
        flops: Counts | None = None,
        check: bool = False,
        diagnose: bool = True,
    ) -> "Options":
        named = [name.strip() for name in (to.split(",") if isinstance(to, str) else to)]
        if not named or not set(named) <= set(TARGETS):
            raise InputError(f"the targets must be hip, sycl or both, not {to!r}")
        ports = {dialect: port for dialect, port in (("hip", hip), ("sycl", sycl)) if port is not None}
        for name, value in (("rtol", rtol), ("atol", atol)):
            if value is not None and not 0 <= value < math.inf:
                raise InputError(f"{name} must be a finite number that is not negative, not {value!r}")
        tolerance = Tolerance(rtol, atol, (ignore,) if isinstance(ignore, str) else tuple(ignore))
        targets = tuple(dialect for dialect in TARGETS if dialect in named or dialect in ports)
        architectures = resources.architectures(arch)
        if "hip" not in targets and "hip" in map(resources.dialect_for, architectures):
            raise InputError("AMD's architectures are for the HIP port, which is not among the targets")
        return Options(
            targets,
            ports,
            tolerance,
            checked_timeout(timeout),
            timed,
            _checked_constants(constants),
            choice.requests(device),
            cluster,
            architectures,
            Path(against).expanduser() if against else None,
            Work(_checked_counts(bytes_moved), _checked_counts(flops)),
            check,
            diagnose and settings.diagnoses(),
        )


def count_settings(words: Sequence[str]) -> dict[str, float]:
    """From the words of `--bytes [KERNEL=]COUNT`, and of `--flops`."""
    try:
        return {word.rpartition("=")[0]: float(word.rpartition("=")[2]) for word in words}
    except ValueError:
        raise InputError(f"a count is a number, or KERNEL=NUMBER, and these are {' '.join(words)}") from None


def _checked_counts(counts: Counts | None) -> dict[str, float]:
    found = dict(counts) if isinstance(counts, Mapping) else {} if counts is None else {EVERY_KERNEL: counts}
    for count in found.values():
        if not isinstance(count, numbers.Real) or not 0 < float(count) < math.inf:
            raise InputError(f"a count of bytes or operations must be a number above 0, not {count!r}")
    return {name: float(count) for name, count in found.items()}


def constant_settings(words: Sequence[str]) -> dict[str, str]:
    """From the words of `--set NAME=VALUE`. The last setting of a name counts."""
    values = {}
    for setting in words:
        name, equals, value = setting.partition("=")
        if not equals or not name.strip():
            raise InputError(f"--set takes NAME=VALUE, not {setting!r}")
        values[name.strip()] = value
    return _checked_constants(values)


def _checked_constants(constants: Mapping[str, object] | None) -> dict[str, str]:
    if not isinstance(constants, Mapping | None):
        raise InputError(f'constants must be a dict, such as {{"N": 1024}}, not {constants!r}')
    values = {name: str(value).strip() for name, value in (constants or {}).items()}
    for name, value in values.items():
        tokens = tokenize("", value) if _VALUE.fullmatch(value) else []
        words = (token.text.replace("'", "") for token in tokens if token.kind != "punctuation")
        if not tokens or not all(map(_NUMBER.fullmatch, words)) or operands(Span(tokens[0], tokens[-1])) != []:
            raise InputError(f"{name} must be a number or arithmetic on numbers, such as 1 << 10, not {value!r}")
    return values


def checked_timeout(seconds: float) -> float:
    if not seconds > 0:
        raise InputError(f"the timeout must be above 0 seconds, not {seconds!r}")
    return seconds


def program_arguments(args: Sequence[object]) -> list[str]:
    if isinstance(args, str):
        raise InputError(f"args must be a list, such as {args.split()!r}")
    if any("\0" in str(argument) for argument in args):
        raise InputError("a program's argument cannot hold a NUL character")
    return [str(argument) for argument in args]


def given_port(generated: Port, given: GivenPort | None) -> Port:
    """Text takes the place of the generated main file. A file or a folder may use generated files beside its own."""
    if given is None:
        return generated
    if isinstance(given, Port):
        if given.dialect != generated.dialect:
            raise InputError(f"a {given.dialect.upper()} port was given as the {generated.dialect.upper()} port")
        return given
    sources = generated.sources
    if isinstance(given, str) and any(mark in given for mark in "\n;{"):
        return (
            generated
            if given == generated.code
            else Port(generated.dialect, sources.with_main(files.source_file(sources.main.name, given)))
        )
    return Port(generated.dialect, project.load([given], (), sources.defines, sources.std).over(sources))
