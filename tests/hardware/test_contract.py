"""One contract, on every device that is present, and on stand-ins for those that are not."""

from dataclasses import replace

import pytest

from porting_kit.backends import inventory
from porting_kit.backends.sycl import SyclBackend
from porting_kit.devices.device import cpu
from porting_kit.devices.discovery import SyclRoute
from porting_kit.health import contract
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store

PLACES = [("cpu", "cuda"), ("cpu", "hip"), ("cpu", "sycl"), ("nvidia", "cuda"), ("nvidia", "hip"), ("nvidia", "sycl")]
PLACES += [("amd", "hip"), ("amd", "sycl"), ("intel", "sycl")]


def present(kind, dialect):
    found = inventory.here(Monitor())
    backends = [backend for backend in found.backends if (backend.device.kind, backend.dialect) == (kind, dialect)]
    reasons = [backend.unavailable() for backend in backends] + [
        absence.reason for absence in found.absences if kind in absence.device
    ]
    return [backend for backend in backends if not backend.unavailable()] or pytest.skip(f"{kind}: {reasons[0]}")


def broken(backend, checks=None):
    problems = {check.__name__: check(backend, Monitor()) for check in checks or contract.checks_for(backend)}
    return {name: problem for name, problem in problems.items() if problem}


@pytest.mark.parametrize(("kind", "dialect"), PLACES)
def test_each_device_that_is_present(kind, dialect):
    for backend in present(kind, dialect):
        assert broken(backend) == {}, backend.device.id


@pytest.mark.parametrize("dialect", ["cuda", pytest.param("hip", marks=pytest.mark.slow)])
def test_nvccs_programs_on_a_stand_in_runtime(nvidia, dialect):
    backend = present("nvidia", dialect)[0]
    assert broken(backend, contract.checks_for(backend)[:3]) == {}


@pytest.mark.slow
def test_hipccs_programs_on_a_stand_in_runtime(amd):
    (backend,) = present("amd", "hip")
    assert (backend.device.architecture, backend.device.lanes) == ("gfx90a", 64)
    assert broken(backend) == {}


@pytest.mark.slow
def test_the_forced_sycl_header_on_the_cpu():
    vendors = str(store.ensure(catalog.DPCPP, Monitor()) / "etc/OpenCL/vendors")
    route = SyclRoute(None, cpu(), {"ONEAPI_DEVICE_SELECTOR": "opencl:cpu", "OCL_ICD_VENDORS": vendors})
    assert broken(SyclBackend(route)) == {}


def test_a_run_on_another_device_than_was_chosen_does_not_count(nvidia):
    backend = present("nvidia", "cuda")[0]
    elsewhere = replace(backend, device=replace(backend.device, name="Another GPU"))
    assert "it ran on Stand-in H100, and not on Another GPU" in contract.records_every_kind_of_memory(
        elsewhere, Monitor()
    )
