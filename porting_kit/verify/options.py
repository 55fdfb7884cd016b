"""The options of a verification, checked once for the API, the magics and the command line."""

import difflib
import math
import numbers
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, Unpack

from porting_kit import resources, settings
from porting_kit.backends import choice
from porting_kit.backends.ranks import MOST_RANKS
from porting_kit.compare.timings import EVERY_KERNEL, Work
from porting_kit.compare.tolerance import Tolerance
from porting_kit.errors import InputError
from porting_kit.source import files, project
from porting_kit.source.constants import operands
from porting_kit.source.tokens import Span, tokenize
from porting_kit.translate import targets_of
from porting_kit.translate.port import Port
from porting_kit.verify.option_table import PROBES, TABLE

GivenPort = Port | str | os.PathLike[str]
Counts = float | Mapping[str, float]

# No `^`, so that 2^10 is refused and not taken as 8.
_VALUE = re.compile(r"(?!.*/[/*])[\w.' ()+\-*/%<>]+")
_NUMBER = re.compile(
    r"(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(ul{0,2}|l{1,2}u?)?|((\d+\.\d*|\.\d+)(e[+-]?\d+)?|\d+e[+-]?\d+)[fl]?",
    re.IGNORECASE | re.ASCII,
)


class VerifyOptions(TypedDict, total=False):
    """`cuda`, `hip` and `sycl` are ports to judge in place of generated ones: a Port, its text, or a pathlib.Path.

    `constants` gives other values to some of `Program.constants`, in the original and every port. With a Dask Client
    as `cluster`, its workers' devices are used. `bytes_moved` and `flops` are for one launch, of any kernel or by name.
    """

    to: str | Sequence[str]
    cuda: GivenPort | None
    hip: GivenPort | None
    sycl: GivenPort | None
    rtol: float | None
    atol: float | None
    ignore: str | Sequence[str]
    pair: Mapping[str, str] | None
    probes: bool | str | None
    timeout: float
    ranks: int
    timed: bool
    constants: Mapping[str, object] | None
    device: choice.Devices | None
    cluster: Any
    arch: str | Sequence[str]
    against: str | os.PathLike[str] | None
    bytes_moved: Counts | None
    flops: Counts | None
    check: bool
    cost: bool
    diagnose: bool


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
    cost: bool
    diagnose: bool
    probes: frozenset[str]
    ranks: int

    @staticmethod
    def checked(original: str = "cuda", /, **given: Unpack[VerifyOptions]) -> "Options":
        if unknown := given.keys() - VerifyOptions.__annotations__.keys():
            raise unknown_option(min(unknown))
        chosen: dict[str, Any] = {name: TABLE[name].default for name in VerifyOptions.__annotations__} | dict(given)
        to, ignore, against = chosen["to"], chosen["ignore"], chosen["against"]
        named = [name.strip() for name in (to.split(",") if isinstance(to, str) else to)]
        possible = targets_of(original)
        named = list(possible) if to == TABLE["to"].default else named
        if not named or not set(named) <= set(possible):
            raise InputError(f"the targets must be {', '.join(possible)} or both, not {to!r}")
        if chosen[original] is not None:
            raise InputError(f"the original is {original.upper()}, so it has no {original.upper()} port")
        if against and (original != "cuda" or chosen["ranks"] != 1):
            raise InputError(
                "a saved run is of CUDA on one rank, so neither HIP nor several ranks can be compared with it"
            )
        ports = {dialect: chosen[dialect] for dialect in possible if chosen[dialect] is not None}
        for name in ("rtol", "atol"):
            if chosen[name] is not None and not 0 <= chosen[name] < math.inf:
                raise InputError(f"{name} must be a finite number that is not negative, not {chosen[name]!r}")
        ignored = (ignore,) if isinstance(ignore, str) else tuple(ignore)
        targets = tuple(dialect for dialect in possible if dialect in named or dialect in ports)
        architectures = resources.architectures(chosen["arch"])
        for dialect in set(map(resources.dialect_for, architectures)) - {original, *targets}:
            vendor = "AMD" if dialect == "hip" else "NVIDIA"
            raise InputError(
                f"{vendor}'s architectures are for the {dialect.upper()} port, which is not among the targets"
            )
        # The engine's CUDA headers are the kit's own, so a CUDA port must pass nvcc too.
        if "cuda" in targets and "cuda" not in map(resources.dialect_for, architectures):
            architectures = (*architectures, "sm_80")
        devices = choice.requests(chosen["device"])
        # Only the engine's build of HIP gives the types of its buffers.
        devices = (*choice.requests("hip=cpu" if original == "hip" else None), *devices)
        return Options(
            targets,
            ports,
            Tolerance(chosen["rtol"], chosen["atol"], ignored, _checked_pairs(chosen["pair"])),
            checked_timeout(chosen["timeout"]),
            chosen["timed"],
            _checked_constants(chosen["constants"]),
            devices,
            chosen["cluster"],
            architectures,
            Path(against).expanduser() if against else None,
            Work(_checked_counts(chosen["bytes_moved"]), _checked_counts(chosen["flops"])),
            chosen["check"],
            chosen["cost"],
            chosen["diagnose"] and settings.diagnoses(),
            _checked_probes(chosen["probes"]),
            chosen["ranks"],
        )


def unknown_option(name: str, others: Sequence[str] = ()) -> TypeError:
    """`others` are the caller's own."""
    like = difflib.get_close_matches(name, [*VerifyOptions.__annotations__, *others], 1)
    return TypeError(f"there is no option called {name!r}" + "".join(f". Did you mean {own!r}?" for own in like))


def _checked_probes(given: bool | str | None) -> frozenset[str]:
    given = settings.default_probes() if given is None else given
    if isinstance(given, bool) or given in ("on", "off"):  # a list cannot be looked up in a set
        return frozenset(PROBES if given in {True, "on"} else ())
    if not isinstance(given, str) or not set(names := given.split(",")) <= set(PROBES):
        raise InputError(f"probes must be on, off, or some of {','.join(PROBES)}, not {given!r}")
    return frozenset(names)


def _checked_pairs(pairs: Mapping[str, str] | None) -> tuple[tuple[str, str], ...]:
    if not isinstance(pairs, Mapping | None) or not all(own and other for own, other in (pairs or {}).items()):
        raise InputError(f"a pair is the original's buffer and the port's, as in d_x=input, not {pairs!r}")
    return tuple((pairs or {}).items())


def _checked_counts(counts: Counts | None) -> dict[str, float]:
    found = dict(counts) if isinstance(counts, Mapping) else {} if counts is None else {EVERY_KERNEL: counts}
    for count in found.values():
        if not isinstance(count, numbers.Real) or not 0 < float(count) < math.inf:
            raise InputError(f"a count of bytes or operations must be a number above 0, not {count!r}")
    return {name: float(count) for name, count in found.items()}


def from_words(given: Mapping[str, Any]) -> dict[str, Any]:
    """A command's or a magic's options, as Python takes them."""
    read = {name: TABLE[name].read(value) for name, value in given.items()}
    return read | ({"constants": _checked_constants(read["constants"])} if "constants" in read else {})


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


def checked_ranks(count: int, sources: files.Sources) -> int:
    if not isinstance(count, int) or not 1 <= count <= MOST_RANKS:
        raise InputError(f"ranks must be a whole number from 1 to {MOST_RANKS}, not {count!r}")
    if count > 1 and "mpi.h" not in sources.all_system_headers:
        raise InputError(f"{sources.main.name} does not include mpi.h, so it has one rank")
    return count


def program_arguments(args: Sequence[object]) -> list[str]:
    if isinstance(args, str):
        raise InputError(f"args must be a list, such as {args.split()!r}")
    if any("\0" in str(argument) for argument in args):
        raise InputError("a program's argument cannot hold a NUL character")
    return [str(argument) for argument in args]


def is_source_name(given: object) -> bool:
    return isinstance(given, str) and not _is_code(given) and files.is_source(given)


def _is_code(text: str) -> bool:
    """And not a file's name."""
    return any(mark in text for mark in "\n;{")


def given_port(generated: Port, given: GivenPort | None) -> Port:
    """Text takes the place of the generated main file. A file or a folder may use generated files beside its own."""
    if given is None:
        return generated
    if isinstance(given, Port):
        if given.dialect != generated.dialect:
            raise InputError(f"a {given.dialect.upper()} port was given as the {generated.dialect.upper()} port")
        return given
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"a port is given as its text, a pathlib.Path or a Port, and not as a {type(given).__name__}")
    sources = generated.sources
    if isinstance(given, str) and _is_code(given):
        return (
            generated
            if given == generated.code
            else Port(generated.dialect, sources.with_main(files.source_file(sources.main.name, given)))
        )
    return Port(generated.dialect, project.load_port(Path(given), sources).over(sources))
