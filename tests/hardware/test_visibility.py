"""No device is used that the environment excludes, and no other oneAPI is taken for a fault of the port's."""

import os
import shutil
import subprocess

import pytest

import porting_kit as pk
from porting_kit.backends import inventory, sycl_implementations
from porting_kit.devices import discovery, sycl_listing
from porting_kit.devices.device import Device
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store

PROGRAM = (
    "__global__ void k(int *x) { *x = 7; }\nint main() { int *x; cudaMalloc(&x, 4); k<<<1, 1>>>(x); cudaFree(x); }"
)
# As the releases of 2023 print it.
OLD_LISTING = """\
[opencl:acc:0] Intel(R) FPGA Emulation Platform for OpenCL(TM), Intel(R) FPGA Emulation Device 1.2 [2023.16.7]
[opencl:cpu:1] Intel(R) OpenCL,       Intel(R) Xeon(R) CPU E5-2697 v2 @ 2.70GHz 3.0 [2023.16.7]
[opencl:gpu:2] Intel(R) OpenCL Graphics, Intel(R) Arc(TM) A770 Graphics 3.0 [23.17]
[ext_oneapi_level_zero:gpu:0] Intel(R) Level-Zero, Intel(R) Arc(TM) A770 Graphics 1.3 [1.3.26241]
[ext_oneapi_hip:gpu:0] AMD HIP BACKEND, AMD Instinct MI210 gfx90a:sramecc+:xnack- [HIP 50422.80]
[host:host:0] SYCL host platform, SYCL host device 1.2 [1.2]"""


@pytest.fixture
def dpcpp():
    return store.ensure(catalog.DPCPP, Monitor())


@pytest.fixture
def icpx(tmp_path, monkeypatch):
    """Installs an `icpx` whose sycl-ls is this script, and gives each of its devices' selector."""

    def routes(script):
        for name in ("icpx", "sycl-ls"):
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
        return {
            route.device.id: route.selection[sycl_listing.SELECTOR] for route in discovery.installed_sycl(Monitor())
        }

    return routes


@pytest.mark.parametrize(
    ("settings", "index", "chosen"),
    [
        ({"CUDA_VISIBLE_DEVICES": "2"}, 0, "2"),
        ({"CUDA_VISIBLE_DEVICES": "2,5", "HIP_VISIBLE_DEVICES": ""}, 1, "5"),
        ({"CUDA_VISIBLE_DEVICES": "2,5", "HIP_VISIBLE_DEVICES": "7"}, 0, "7"),
        ({"ROCR_VISIBLE_DEVICES": "4,6"}, 1, "1"),  # HIP counts what ROCr has left
    ],
)
def test_hip_keeps_to_the_list_that_its_runtime_reads(monkeypatch, settings, index, chosen):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    assert Device("amd", "", index).alone() == {"HIP_VISIBLE_DEVICES": chosen}


def test_another_list_for_rocr_is_other_devices(monkeypatch):
    known, lock = inventory.here(Monitor()), Device("amd", "").lock_name
    monkeypatch.setenv("ROCR_VISIBLE_DEVICES", "3")
    assert inventory.here(Monitor()) is not known and Device("amd", "").lock_name != lock


def test_an_older_sycl_ls_is_read(icpx):
    assert icpx(f"echo '{OLD_LISTING}'") == {
        "cpu/icpx": "opencl:1",
        "intel:0/icpx": "level_zero:0",
        "amd:0/icpx": "hip:0",
    }


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("ONEAPI_DEVICE_SELECTOR", "opencl:*", {"cpu/icpx": "opencl:*"}),
        ("ONEAPI_DEVICE_SELECTOR", "level_zero:*", {}),
        ("ONEAPI_DEVICE_SELECTOR", "*:*;!opencl:0", {}),
        ("SYCL_DEVICE_ALLOWLIST", "DeviceType:cpu", {"cpu/icpx": "opencl:0"}),
        ("SYCL_DEVICE_ALLOWLIST", "DeviceType:gpu", {}),
    ],
)
def test_the_real_sycl_ls_under_the_users_filters(icpx, dpcpp, monkeypatch, name, value, expected):
    monkeypatch.setenv(name, value)
    assert icpx(f"LD_LIBRARY_PATH={dpcpp}/lib exec {dpcpp}/bin/sycl-ls") == expected


def test_the_users_choice_among_like_gpus_is_kept(icpx, monkeypatch):
    monkeypatch.setenv("ONEAPI_DEVICE_SELECTOR", "level_zero:2")
    script = """for n in 0 1 2; do
        case "$ONEAPI_DEVICE_SELECTOR" in
            "") echo "[level_zero:gpu][level_zero:$n] Level-Zero, Max 1550 12.60.7 [1.6]";;
            *"!level_zero:$n"*) ;;
            "level_zero:$n"*) echo "[level_zero:gpu] Level-Zero, Max 1550 12.60.7 [1.6]";;
        esac
    done"""
    assert icpx(script) == {"intel:2/icpx": "level_zero:2;!level_zero:0;!level_zero:1"}


@pytest.fixture
def other_oneapi(tmp_path):
    """A folder with a libsycl that has none of the symbols."""
    (folder := tmp_path / "oneapi").mkdir()
    compiler = store.ensure(catalog.CLANG, Monitor()) / "bin/clang++"
    subprocess.run(
        [compiler, "-shared", "-Wl,-soname,libsycl.so.8", "-xc++", os.devnull, "-o", folder / "libsycl.so.8"],
        check=True,
    )
    return folder


def test_the_fetched_dpcpp_has_its_own_libraries_and_the_systems_drivers(dpcpp, other_oneapi, tmp_path, monkeypatch):
    (drivers := tmp_path / "vendors").mkdir()
    monkeypatch.setattr(discovery, "_SYSTEMS_DRIVERS", str(drivers))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(other_oneapi))

    def listed():
        return discovery.ask([dpcpp / "bin/sycl-ls"], Monitor(), os.environ | discovery.for_fetched_dpcpp(dpcpp))

    assert "opencl" not in listed()
    shutil.copy(next(dpcpp.glob("etc/OpenCL/vendors/*.icd")), drivers)
    assert "[opencl:cpu]" in listed()
    route = discovery.SyclRoute(None, Device("intel", ""), {})
    assert sycl_implementations.of_route(route, Monitor()).environment["LD_LIBRARY_PATH"].startswith(str(dpcpp))


@pytest.mark.slow
def test_a_port_that_cannot_start_is_not_different(other_oneapi, monkeypatch):
    on_the_cpu = sycl_implementations._on_the_cpu
    broken = {"LD_PRELOAD": str(other_oneapi / "libsycl.so.8")}
    monkeypatch.setattr(sycl_implementations, "_on_the_cpu", lambda prefix: on_the_cpu(prefix) | broken)
    report = pk.loads(PROGRAM).verify(to="sycl", device="cpu", timed=False)
    assert (report.verdicts["sycl"], report.reason_codes["sycl"][0]) == ("inconclusive", "port-unproven")


@pytest.mark.slow
def test_the_cpu_serves_under_filters_for_gpus(monkeypatch):
    monkeypatch.setenv("ONEAPI_DEVICE_SELECTOR", "level_zero:0")
    monkeypatch.setenv("SYCL_DEVICE_ALLOWLIST", "BackendName:level_zero")
    assert pk.loads(PROGRAM).verify(to="sycl", device="cpu", timed=False).verdicts == {"sycl": "identical"}
