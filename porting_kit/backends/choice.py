"""Which back end runs each dialect: the one asked for, or the best there is."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from porting_kit.backends import DIALECTS
from porting_kit.backends.base import Backend, Build
from porting_kit.backends.inventory import Inventory
from porting_kit.errors import BuildError, InputError, ToolchainError

Devices = str | Sequence[str] | Mapping[str, str]

_REQUEST = re.compile(
    r"((?P<dialect>cuda|hip|sycl)=)?(?P<kind>cpu|nvidia|amd|intel)(:(?P<index>\d+))?(/(?P<via>icpx|acpp))?(@(?P<worker>.+))?"
)
_BEST_FIRST = {"cuda": ("nvidia", "cpu"), "hip": ("amd", "nvidia", "cpu"), "sycl": ("nvidia", "amd", "intel", "cpu")}


@dataclass(frozen=True)
class Request:
    """One word of `--device`. What it leaves out is None."""

    text: str
    dialect: str | None
    kind: str
    index: str | None
    via: str | None
    worker: str | None

    def names(self, backend: Backend) -> bool:
        device = backend.device
        pairs = [(self.dialect, backend.dialect), (self.index, str(device.index)), (self.worker, device.worker)]
        # Only SYCL has a choice of compiler.
        pairs += [(self.via, device.via)] * (backend.dialect == "sycl")
        return self.kind == device.kind and all(asked in {None, actual} for asked, actual in pairs)


@dataclass(frozen=True)
class Placement:
    """`spares` take over from a GPU that was not asked for, if the program does not build for it."""

    backends: dict[str, Backend]
    spares: dict[str, Backend]
    remarks: tuple[str, ...] = ()
    moves: Mapping[str, str] = field(default_factory=dict)

    def build(
        self, dialect: str, make: Callable[[Backend], Build], remark: Callable[[str], None]
    ) -> tuple[Backend, Build]:
        backend = self.backends[dialect]
        try:
            return backend, make(backend)
        except (BuildError, ToolchainError) as error:
            # That AMD's compiler refuses a HIP port is the answer, and no obstacle.
            if dialect not in self.spares or (dialect, backend.device.kind) == ("hip", "amd"):
                raise
            build, cause = make(self.spares[dialect]), str(error).partition("\n")[0]
        remark(f"{dialect.upper()} runs on the CPU, since {backend.compiler} fails for {backend.device.id}: {cause}")
        return self.spares[dialect], build


def requests(devices: Devices | None) -> tuple[Request, ...]:
    if isinstance(devices, Mapping):
        devices = [f"{dialect}={device}" for dialect, device in devices.items()]
    words = [
        word.strip()
        for each in ([devices] if isinstance(devices, str) else devices or ())
        for word in str(each).split(",")
    ]
    found = []
    for word in filter(None, words):
        if not (parts := _REQUEST.fullmatch(word)):
            raise InputError(
                f"{word!r} is not a device. Give cpu, nvidia, amd or intel, with an index or a dialect if you like: "
                "nvidia:1, hip=cpu. `porting-kit doctor` lists them"
            )
        found.append(Request(word, **parts.groupdict()))
    return tuple(found)


def needs_only_cpu(asked: Sequence[Request], dialects: Sequence[str]) -> bool:
    """Then no driver need be started."""
    plain = all(each.kind == "cpu" and not each.via for each in asked)
    return plain and all(any(each.dialect in {None, dialect} for each in asked) for dialect in dialects)


def place(asked: Sequence[Request], dialects: Sequence[str], inventory: Inventory) -> Placement:
    """Raises InputError for a device that was asked for and is not there."""
    for request in (each for each in asked if each.dialect in {None, *dialects}):
        _check(request, dialects, inventory)
    backends, spares, remarks = {}, {}, []
    for dialect in dialects:
        offered = _ranked(dialect, inventory)
        # A word that names the dialect comes first; among the others, the first that can run it.
        ordered = sorted(asked, key=lambda each: each.dialect is None)
        named = next((found for each in ordered if (found := list(filter(each.names, offered)))), [])
        chosen = backends[dialect] = (named or offered)[0]
        on_cpu = next(each for each in offered if each.device.kind == "cpu")
        if not named and chosen is not on_cpu and not on_cpu.unavailable():
            spares[dialect] = on_cpu
        if not named and (others := [each.text for each in asked if each.dialect is None]):
            remarks.append(f"{', '.join(others)} cannot run {dialect.upper()}, so that runs on {chosen.device.id}.")
        elif not named and chosen.device.kind == "cpu":
            idle = (each for each in offered if each.device.kind != "cpu")
            remarks += [f"{dialect.upper()} is not run on {each.device.id}: {each.unavailable()}." for each in idle]
    broken = (each for each in inventory.absences if not asked and each.driver_failed)
    remarks += [f"No {each.device} GPU is used: {each.reason}." for each in broken]
    return Placement(backends, spares, tuple(remarks), inventory.moves)


def _ranked(dialect: str, inventory: Inventory) -> list[Backend]:
    offered = (each for each in inventory.backends if each.dialect == dialect)
    return sorted(offered, key=lambda each: (bool(each.unavailable()), _BEST_FIRST[dialect].index(each.device.kind)))


def _check(request: Request, dialects: Sequence[str], inventory: Inventory) -> None:
    named = [each for each in inventory.backends if each.dialect in dialects and request.names(each)]
    if request.via and not any(each.dialect == "sycl" for each in named):
        named = []
    # On the CPU, a compiler that is switched off makes one verdict inconclusive, as it does by default.
    if any(not each.unavailable() or each.device.kind == "cpu" for each in named):
        return
    reasons = [each.unavailable() for each in named]
    wanted = [request.dialect] if request.dialect else dialects
    for absence in inventory.absences:
        kind, _, index = absence.device.partition("@")[0].partition(":")
        # One that has a dialect is of a device that is there.
        if kind == request.kind and (
            not absence.dialect or (request.index in {None, index} and absence.dialect in wanted)
        ):
            reasons.append(absence.reason)
    usable = {
        dialect: ", ".join(
            dict.fromkeys(each.device.id for each in _ranked(dialect, inventory) if not each.unavailable())
        )
        for dialect in DIALECTS
        if dialect in dialects
    }
    listed = "; ".join(f"{dialect.upper()} on {ids or 'nothing'}" for dialect, ids in usable.items())
    raise InputError(
        f"{request.text} cannot be used: {next(filter(None, reasons), 'there is no such device')}. There is {listed}"
    )
