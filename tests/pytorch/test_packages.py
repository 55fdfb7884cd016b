"""Exported extensions, built against PyTorch's own headers. Its builds for ROCm and XPU are not at hand."""

import os
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import setuptools
import torch
from torch.utils import cpp_extension
from torch.utils.hipify import hipify_python

import porting_kit as pk
from porting_kit.backends import sycl_implementations
from porting_kit.monitor import Monitor
from porting_kit.source import libraries
from porting_kit.toolchains import catalog, clang, rocm, store
from tests.pytorch.test_extensions import CASES, SCRIPT

pytestmark = pytest.mark.slow

HEADERS = Path(torch.__file__).with_name("include")
COMMON = ["-std=c++20", "-w", f"-I{sysconfig.get_path('include')}", "-DTORCH_EXTENSION_NAME=extension"]
# What libc10_xpu would give, on DPC++'s CPU device.
XPU_LIBRARY = """#include <c10/xpu/XPUStream.h>
static sycl::queue only{sycl::property::queue::in_order{}};
sycl::queue &c10::xpu::XPUStream::queue() const { return only; }
c10::xpu::XPUStream c10::xpu::getCurrentXPUStream(DeviceIndex) {
    return XPUStream(XPUStream::UNCHECKED, Stream(Stream::DEFAULT, Device(kXPU, 0)));
}
extern "C" void synchronize() { only.wait(); }
"""


def succeeds(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=1800, check=False, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def exported(source, to, folder):
    if source == "script":
        (folder / "norm.py").write_text(SCRIPT)
    pk.load(folder / "norm.py" if source == "script" else CASES / source).export(folder / to, to)
    return folder / to


def extension_of(package, monkeypatch):
    described = {}
    monkeypatch.setattr(setuptools, "setup", lambda **given: described.update(given))
    monkeypatch.setenv("CXX", "c++")  # which the script sets
    monkeypatch.chdir(package)
    runpy.run_path("setup.py")
    return described["ext_modules"][0]


def flags_of(extension, compiler):
    macros = [f"-D{name}={value or 1}" for name, value in extension.define_macros]
    return [
        *COMMON,
        *(f"-I{folder}" for folder in extension.include_dirs),
        *macros,
        *extension.extra_compile_args[compiler],
    ]


@pytest.fixture(scope="module")
def headers_for_rocm(tmp_path_factory):
    """PyTorch's own build makes them of those for CUDA in the same way."""
    folder = tmp_path_factory.mktemp("rocm")
    for part in ("c10/cuda", "ATen/cuda"):
        shutil.copytree(HEADERS / part, folder / part)
    (folder / "c10/cuda/impl/cuda_cmake_macros.h").touch()
    hipify_python.hipify(str(folder), output_directory=str(folder), includes=[f"{folder}/*"], show_progress=False)
    (folder / "hipblaslt").mkdir()
    (folder / "hipblaslt/hipblaslt.h").write_text("typedef void *hipblasLtHandle_t;\n")  # which Debian lacks
    return folder


@pytest.mark.parametrize("source", ["torch_extension.cu", "package", "script"])
def test_a_package_for_rocm_compiles(source, headers_for_rocm, tmp_path, monkeypatch):
    found, prefix = rocm.find(Monitor(), [libraries.BLAS]), store.ensure(catalog.CLANG, Monitor())
    monkeypatch.setattr(cpp_extension, "IS_HIP_EXTENSION", True)
    monkeypatch.setattr(cpp_extension, "ROCM_HOME", str(found.root))
    extension = extension_of(exported(source, "hip", tmp_path), monkeypatch)
    start = [
        prefix / "bin/clang++",
        *clang.target_flags(prefix),
        *cpp_extension.COMMON_HIP_FLAGS,
        f"-I{headers_for_rocm}",
    ]
    for file in extension.sources:
        for_gpu = ["--offload-arch=gfx942", f"--rocm-path={found.root}", f"--rocm-device-lib-path={found.bitcode}"]
        for_gpu += [f"--hip-version={'.'.join(map(str, found.version))}", *cpp_extension.COMMON_HIPCC_FLAGS]
        flags = [*for_gpu, *flags_of(extension, "nvcc")] if file.endswith(".hip") else flags_of(extension, "cxx")
        succeeds(*start, *flags, "-fsyntax-only", file)
    assert any(file.endswith(".hip") for file in extension.sources)


@pytest.fixture(scope="module")
def dpcpp(tmp_path_factory):
    """With a folder that has what PyTorch's build for XPU adds to its headers."""
    folder = tmp_path_factory.mktemp("xpu")
    (folder / "c10/xpu/impl").mkdir(parents=True)
    (folder / "c10/xpu/impl/xpu_cmake_macros.h").touch()
    return sycl_implementations.of_route(None, Monitor()), folder


@pytest.mark.parametrize("source", ["torch_extension.cu", "package"])
def test_a_package_for_xpu_compiles(source, dpcpp, tmp_path, monkeypatch):
    sycl, added = dpcpp
    monkeypatch.setattr(cpp_extension, "SYCL_HOME", str(sycl.prefix))
    extension = extension_of(exported(source, "sycl", tmp_path), monkeypatch)
    for file in extension.sources:
        succeeds(*sycl.command, *flags_of(extension, "cxx"), f"-I{added}", "-fsyntax-only", file)
    assert extension.sources


def test_a_package_for_xpu_is_built_by_its_script_and_runs_on_pytorchs_queue(dpcpp, tmp_path):
    """DPC++'s CPU device can use the memory of tensors that are on the CPU."""
    (sycl, added), tools = dpcpp, tmp_path / "tools"
    (tmp_path / "norm.py").write_text(SCRIPT)
    pk.load(tmp_path / "norm.py").export(package := tmp_path / "package", "sycl")
    tools.mkdir()
    (tools / "icpx").write_text(f'#!/bin/sh\nexec {shlex.join(sycl.command)} -I{added} -L{tools} "$@"\n')
    (tools / "icpx").chmod(0o755)
    (tools / "xpu.cpp").write_text(XPU_LIBRARY)
    library = "-fsycl", "-std=c++20", "-w", "-fPIC", "-shared", f"-I{HEADERS}", tools / "xpu.cpp"
    succeeds(tools / "icpx", *library, "-o", tools / "libc10_xpu.so")
    (tools / "libtorch_xpu.so").symlink_to("libc10_xpu.so")
    environment = os.environ | dict(sycl.environment) | {"LD_LIBRARY_PATH": f"{tools}:{sycl.prefix}/lib"}
    environment["PATH"] = f"{tools}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    as_for_xpu = f"from torch.utils import cpp_extension as own; own.SYCL_HOME = '{sycl.prefix}'; __file__ = 'setup.py'"
    script = f"{as_for_xpu}; exec(open(__file__).read())"
    succeeds(sys.executable, "-c", script, "build_ext", "--inplace", cwd=package, env=environment)
    calling = "import ctypes, torch, norm; x = torch.arange(4.0); y = norm.squares(x)"
    calling += "; ctypes.CDLL('libc10_xpu.so').synchronize(); print(y.tolist())"
    assert succeeds(sys.executable, "-c", calling, cwd=package, env=environment) == "[0.0, 1.0, 4.0, 9.0]\n"
