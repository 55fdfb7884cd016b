"""Finding devices, choosing among them, and verifying across them."""

import sys
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends import choice, inventory
from porting_kit.devices import discovery
from porting_kit.health import contract
from porting_kit.monitor import Monitor

CONTRACT = Path(contract.__file__).with_name("contract.cu")
DIALECTS = ["cuda", "hip", "sycl"]


def placed(devices):
    placement = choice.place(choice.requests(devices), DIALECTS, inventory.here(Monitor()))
    return [backend.device.id for backend in placement.backends.values()], placement


def test_the_best_device_is_the_default_and_nvcc_suits_the_gpu(nvidia, amd):
    assert placed(None)[0] == ["nvidia:0", "amd:0", "cpu"]
    table = pk.devices().set_index(["device", "dialect"])
    assert [table.compiler[device, "cuda"] for device in ("nvidia:0", "nvidia:1")] == ["nvcc 13.0", "nvcc 12.9"]
    assert not table.usable["amd:0", "sycl"] and "AdaptiveCpp" in table.reason["amd:0", "sycl"]
    assert placed("cpu")[0] == ["cpu", "cpu", "cpu"]
    assert placed({"hip": "nvidia:1"})[0] == ["nvidia:0", "nvidia:1", "cpu"]
    assert placed("nvidia:1,hip=cpu")[0] == ["nvidia:1", "cpu", "cpu"]
    assert placed("amd")[1].remarks[0] == "amd cannot run CUDA, so that runs on nvidia:0."
    assert (placed(None)[1].spares.keys(), placed("nvidia,amd")[1].spares) == ({"cuda", "hip"}, {})
    for wrong, why in [
        ("nvidia:2", "no such device"),
        ("cuda=amd", "no such device"),
        ("sycl=amd", "no SYCL compiler"),
    ]:
        with pytest.raises(pk.InputError, match=why):
            placed(wrong)
    with pytest.raises(pk.InputError, match="is not a device"):
        placed("gpu0")


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ("crashes", "its driver crashed with signal 6"),
        ("hangs", "its driver did not answer in 3 s"),
        ("mismatch", "its driver does not start: unsupported display driver"),
        ("11080", "its driver supports CUDA 11 only"),
    ],
)
def test_a_broken_driver_costs_only_its_gpu(nvidia, monkeypatch, how, reason):
    monkeypatch.setenv("STAND_IN", how)
    monkeypatch.setattr(discovery, "PATIENCE_SECONDS", 3)
    assert any(text.startswith(reason) for text in pk.devices().reason)
    assert placed(None)[0][0] == "cpu"
    with pytest.raises(pk.InputError, match=f"nvidia cannot be used: {reason}"):
        placed("nvidia")


def test_a_schedulers_choice_of_gpus_is_kept(nvidia, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,GPU-abc")
    assert placed("nvidia:1")[1].backends["cuda"].device.alone() == {"CUDA_VISIBLE_DEVICES": "GPU-abc"}


def test_installed_sycl_compilers_offer_their_devices(nvidia, tmp_path, monkeypatch):
    listings = {
        "sycl-ls": """[opencl:gpu][opencl:1] Intel(R) OpenCL Graphics, Intel(R) Arc(TM) A770 Graphics OpenCL 3.0 NEO  [24.39]
            [level_zero:gpu][level_zero:0] Intel(R) oneAPI Unified Runtime over Level-Zero, Intel(R) Arc(TM) A770 Graphics 12.55.8 [1.6]
            [cuda:gpu][cuda:0] NVIDIA CUDA BACKEND, Stand-in H100 9.0 [CUDA 13.0]""",  # noqa: E501
        "acpp-info": "Loaded backend 0: OpenMP\n  Found device: host\n"
        "Loaded backend 1: CUDA\n  Found device: Stand-in H100",
    }
    for name in ("icpx", "acpp", *listings):
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{listings.get(name)}'\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    routes = {backend.device.id: backend for backend in inventory.here(Monitor()).backends if backend.device.via}
    assert list(routes) == ["intel:0/icpx", "nvidia:0/icpx", "cpu/acpp", "nvidia:0/acpp"]
    assert routes["intel:0/icpx"].device.name == "Intel(R) Arc(TM) A770 Graphics"
    assert routes["nvidia:0/icpx"].device.architecture == "sm_90"
    assert routes["nvidia:0/acpp"].route.selection == {"ACPP_VISIBILITY_MASK": "cuda", "CUDA_VISIBLE_DEVICES": "0"}
    assert [placed(device)[0][2] for device in (None, "cpu", "cpu/acpp")] == ["nvidia:0/icpx", "cpu", "cpu/acpp"]


def test_cuda_on_one_vendor_against_hip_on_the_other(nvidia, amd):
    program = pk.load(CONTRACT)
    report = program.verify(to="hip", bytes_moved={"scale": 256})
    assert report.verdicts == {"hip": "identical"}
    evidence = {name: platform["evidence"] for name, platform in report.to_dict()["platforms"].items()}
    assert evidence == {"cuda": "run on an NVIDIA GPU", "hip": "run on an AMD GPU"}
    assert report.arrays["hip"]["managed"][0] == 96 and report.buffers.set_index("buffer").type["managed"] == "float"
    times = report.timings.set_index(["kernel", "dialect"])
    # The stand-ins' events always give 0.25 ms.
    assert times.loc["scale", "hip"][["device", "median_ms", "against_cuda"]].tolist() == ["Stand-in MI200", 0.25, ""]
    assert times.gb_per_s["scale", "cuda"] == pytest.approx(256 / 0.25e-3 / 1e9)
    assert "could not launch scale: invalid configuration" in program.verify(to="hip", args=["launch"]).reasons["hip"]


@pytest.mark.slow
def test_what_nvcc_has_removed_runs_on_the_engine_unless_the_gpu_was_asked_for(nvidia):
    program = pk.loads("""texture<int> numbers;
        __global__ void get(int *out) { *out = tex1Dfetch(numbers, 0); }
        int main() { int *out; cudaMalloc(&out, 4); cudaMemset(out, 1, 4); cudaBindTexture(0, numbers, out, 4); get<<<1, 1>>>(out); }""")  # noqa: E501
    report = program.verify(to="hip", device="hip=cpu", timed=False).to_dict()
    assert report["ok"] and report["platforms"]["cuda"]["id"] == "cpu"
    assert report["remarks"][0].startswith("CUDA runs on the CPU, since nvcc 13.0 fails for nvidia:0: cell.cu:1: error")
    assert "the original does not build" in program.verify(to="hip", device="nvidia,hip=cpu").reasons["hip"]


CUPY = """
import types
import numpy as np

class Array:
    def __init__(self, size, dtype): self.bytes = np.empty(size, dtype)
    def set(self, values): self.bytes[:] = values
    def get(self): return self.bytes.copy()

class RawModule:
    def __init__(self, *, code, options, name_expressions):
        assert "#include" not in code and "main" not in code and name_expressions == ["axpy<float>"]
    def get_function(self, name):
        def axpy(grid, block, args, *, shared_mem):
            assert (grid, block) == ((1, 1, 1), (8, 1, 1)) and args[0].size == 1
            y = args[1].bytes[:32].view(np.float32)
            y[:] = np.nextafter(y * args[0].view(np.float32), np.inf)
        return axpy

empty = Array
cuda = types.SimpleNamespace(
    Event=lambda: types.SimpleNamespace(record=int, synchronize=int), get_elapsed_time=lambda start, end: 0.5
)
"""


@pytest.mark.slow
def test_a_kernel_goes_through_cupy_where_that_is_installed(nvidia, tmp_path, monkeypatch):
    (tmp_path / "cupy.py").write_text(CUPY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    source = (
        "#include <cstdio>\ntemplate <class T> __global__ void axpy(T a, T *y) { y[threadIdx.x] *= a; }\nint main() {}"
    )
    y = np.arange(1, 9, dtype=np.float32)
    report = pk.loads(source).kernels["axpy"][1, 8].verify(3.0, y, to="hip", device="nvidia,hip=cpu")
    assert report.to_dict()["platforms"]["cuda"]["compiler"] == "CuPy" and "cupy" not in sys.modules
    # The stand-in is one unit in the last place above the engine.
    assert report.verdicts == {"hip": "close"} and report.buffers.max_ulp.tolist() == [1]
    assert report.timings.iloc[0][["kernel", "median_ms"]].tolist() == ["axpy<float>", 0.5]
