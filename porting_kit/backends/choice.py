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
        for given in ([devices] if isinstance(devices, str) else devices or ())
        for word in str(given).split(",")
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
    plain = all(request.kind == "cpu" and not request.via for request in asked)
    return plain and all(any(request.dialect in {None, dialect} for request in asked) for dialect in dialects)


def place(asked: Sequence[Request], dialects: Sequence[str], inventory: Inventory) -> Placement:
    """Raises InputError for a device that was asked for and is not there."""
    for request in (request for request in asked if request.dialect in {None, *dialects}):
        _check(request, dialects, inventory)
    backends, spares, remarks = {}, {}, []
    for dialect in dialects:
        offered = _ranked(dialect, inventory)
        # A word that names the dialect comes first; among the others, the first that can run it.
        ordered = sorted(asked, key=lambda request: request.dialect is None)
        named = next((found for request in ordered if (found := list(filter(request.names, offered)))), [])
        chosen = backends[dialect] = (named or offered)[0]
        on_cpu = next(backend for backend in offered if backend.device.kind == "cpu")
        if not named and chosen is not on_cpu and not on_cpu.unavailable():
            spares[dialect] = on_cpu
        if not named and (others := [request.text for request in asked if request.dialect is None]):
            remarks.append(f"{', '.join(others)} cannot run {dialect.upper()}, so that runs on {chosen.device.id}.")
        elif not named and chosen.device.kind == "cpu":
            idle = (backend for backend in offered if backend.device.kind != "cpu")
            remarks += [
                f"{dialect.upper()} is not run on {backend.device.id}: {backend.unavailable()}." for backend in idle
            ]
    broken = (absence for absence in inventory.absences if not asked and absence.driver_failed)
    remarks += [f"No {absence.device} GPU is used: {absence.reason}." for absence in broken]
    return Placement(backends, spares, tuple(remarks), inventory.moves)


def _ranked(dialect: str, inventory: Inventory) -> list[Backend]:
    offered = (backend for backend in inventory.backends if backend.dialect == dialect)
    return sorted(
        offered, key=lambda backend: (bool(backend.unavailable()), _BEST_FIRST[dialect].index(backend.device.kind))
    )


def _check(request: Request, dialects: Sequence[str], inventory: Inventory) -> None:
    named = [backend for backend in inventory.backends if backend.dialect in dialects and request.names(backend)]
    if request.via and not any(backend.dialect == "sycl" for backend in named):
        named = []
    # On the CPU, a compiler that is switched off makes one verdict inconclusive, as it does by default.
    if any(not backend.unavailable() or backend.device.kind == "cpu" for backend in named):
        return
    reasons = [backend.unavailable() for backend in named]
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
            dict.fromkeys(backend.device.id for backend in _ranked(dialect, inventory) if not backend.unavailable())
        )
        for dialect in DIALECTS
        if dialect in dialects
    }
    listed = "; ".join(f"{dialect.upper()} on {ids or 'nothing'}" for dialect, ids in usable.items())
    raise InputError(
        f"{request.text} cannot be used: {next(filter(None, reasons), 'there is no such device')}. Available: {listed}"
    )
