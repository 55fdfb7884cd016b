"""`setup` on a login node, from a mirror that has a tiny package for each pin, and a compute node with no network."""

import re
import shutil

import pytest

import porting_kit as pk
from porting_kit import features
from porting_kit.backends.nvidia import find_nvcc
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store
from tests.toolchains.mirror import add_package, write_index

USES_LIBRARIES = "#include <cublas_v2.h>\n#include <cufft.h>\n#include <curand.h>\nint main() {}"


@pytest.fixture
def sources():
    """Ahead of the other fixtures, which hide the real toolchains."""
    return pk.loads(USES_LIBRARIES)._parsed.sources


@pytest.fixture
def pinned_packages(channel, tmp_path, monkeypatch):
    linked = [library for library in features.LIBRARIES if library.linked]
    toolchains = [catalog.CLANG, catalog.BOOST, *catalog.NVCC.values()]
    toolchains += [catalog.stand_in(library) for library in features.LIBRARIES if library.on_engine]
    toolchains += [catalog.nvidia_library(library, nvcc) for library in linked for nvcc in catalog.NVCC.values()]
    for spec in {spec for toolchain in toolchains for spec in toolchain.packages}:
        name, version, build = re.match(r"([\w-]+)[ >=]*([\d.]*) ?(\w*)", spec).groups()
        add_package(channel.root / "conda-forge", name, version or "1", build or "0")
    write_index(channel.root / "conda-forge")
    (tmp_path / "cuda/bin").mkdir(parents=True)
    (tmp_path / "cuda/bin/nvcc").symlink_to(shutil.which("false"))  # hides an nvcc of the machine's own
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "cuda"))
    monkeypatch.setenv("PORTING_KIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PORTING_KIT_SYCL", "off")
    monkeypatch.setenv("PORTING_KIT_ROCM", "off")


@pytest.mark.slow
def test_after_setup_no_driver_needs_the_network_for_nvcc_or_a_library(sources, pinned_packages, channel, cli):
    done = cli("setup", "--libraries", "--arch", "sm_90")
    assert done.returncode == 0, done.stderr
    channel.requests.clear()
    for driver, release in ((12040, "12.9"), (13000, "13.0"), (None, "13.0")):
        nvcc = find_nvcc("sm_90", driver, Monitor())
        assert (store.ensure(nvcc.toolchain, Monitor()) / "share/cuda-nvcc-impl").read_text().startswith(release)
        libraries = nvcc.fetched_libraries(sources, Monitor())
        assert [(path.parents[1] / "share/cuda-version").read_text() for path in libraries] == [release] * 3
    assert not channel.requests


@pytest.mark.slow
def test_setup_without_libraries_says_that_they_are_left(pinned_packages, folder, cli):
    done = cli("setup", "--arch", "sm_70")
    assert store.is_installed(catalog.NVCC[12]) and "--libraries" in done.stdout
    assert not list(folder.glob("cublas-*"))
