"""What runs on this machine, and how to get the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

from porting_kit.backends import inventory
from porting_kit.backends.base import Backend
from porting_kit.errors import PortingError
from porting_kit.health import contract
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, rocm, store
from porting_kit.toolchains.catalog import Toolchain


@dataclass(frozen=True)
class Health:
    """`works` is None for what is not there to be tried."""

    dialect: str
    device: str
    works: bool | None
    status: str


def examine(monitor: Monitor, thoroughly: bool) -> Iterator[Health]:
    """Builds and runs a small program on each device. Only the thorough form fetches compilers."""
    found = inventory.here(monitor, afresh=True)
    for backend in found.backends:
        lacking = None if thoroughly else _missing(backend.toolchain) or _missing(catalog.CLANG)
        if reason := backend.unavailable() or lacking:
            yield Health(backend.dialect, backend.device.id, None, f"{backend.compiler}: {reason}")
            continue
        problem = _tried(contract.runs_a_kernel, backend, monitor)
        yield Health(
            backend.dialect,
            backend.device.id,
            not problem,
            f"{backend.compiler}: {problem or f'runs: {backend.runs_on}'}",
        )
        for check in contract.checks_for(backend) if thoroughly and not problem else ():
            problem = _tried(check, backend, monitor)
            status = ": ".join(filter(None, [check.__name__.replace("_", " "), problem]))
            yield Health(backend.dialect, backend.device.id, not problem, status)
    if store.is_installed(catalog.CLANG):
        yield _of_rocm(monitor)
    yield from (Health(absence.dialect, absence.device, None, absence.reason) for absence in found.absences)


def _of_rocm(monitor: Monitor) -> Health:
    if isinstance(found := rocm.find_or_why(monitor), str):
        return Health("hip", "cpu", None, f"built with the kit's imitation of AMD's headers, since {found}")
    return Health("hip", "cpu", True, f"built with {found.title}'s headers, in {found.root}")


def _missing(toolchain: Toolchain | None) -> str | None:
    if not toolchain or store.is_installed(toolchain):
        return None
    terms = f"{toolchain.download_mb} MB; licence: {toolchain.licence}"
    return f"needs {toolchain.title} ({terms}), which first use or `porting-kit setup` fetches"


def _tried(check: contract.ContractCheck, backend: Backend, monitor: Monitor) -> str | None:
    try:
        return check(backend, monitor)
    except PortingError as error:
        return f"does not build: {error}"
