"""Every constant has the value that NVIDIA's headers give it, and its ports build."""

import re
from dataclasses import replace

import pytest

import porting_kit as pk
from porting_kit.backends.nvidia import Nvcc
from porting_kit.monitor import Monitor
from porting_kit.resources import amd
from porting_kit.toolchains import catalog
from tests.hardware.test_vendor_compilers import on_nvidia
from tests.names import constants
from tests.names.test_values import HERE

pytestmark = pytest.mark.slow
# From the manual of CUDA 12.
GONE_FROM_CUDA_13 = {"CUFFT_INCOMPLETE_PARAMETER_LIST": 10, "CUFFT_PARSE_ERROR": 12, "CUFFT_LICENSE_ERROR": 15}


def nvcc_builds(text):
    backend = replace(on_nvidia("cuda"), nvcc=Nvcc("nvcc", toolchain=catalog.NVCC[13]))
    return backend.build(pk.loads(text)._parsed.sources, (), Monitor()).executable.is_file()


def values(names, dialect, run):
    result = run(pk.loads(constants.printing(names)), dialect)
    return dict(zip(names, map(int, result.stdout.split()), strict=True))


def test_nvcc_gives_each_constant_the_engines_value(run):
    engines = values(constants.FAMILY_OF, "cuda", run)
    assert {name: engines.pop(name) for name in GONE_FROM_CUDA_13} == GONE_FROM_CUDA_13 and len(engines) > 300
    assertions = [f"static_assert({name} == {value});" for name, value in engines.items()]
    assert nvcc_builds(constants.HEADERS + "\n".join(assertions) + "\nint main() {}")


@pytest.mark.parametrize("dialect", ["hip", "sycl"])
def test_codes_that_differ_in_cuda_differ_in_a_port(dialect, run):
    """Programs switch on them."""
    codes = [name for name in constants.FAMILY_OF if re.match("cudaError|CU[A-Z]+_STATUS", name)]
    original, port = (values(constants.FAMILY_OF, side, run) for side in ("cuda", dialect))
    by_value = {}
    for name in codes:
        by_value.setdefault((constants.FAMILY_OF[name], port[name]), {})[original[name]] = name
    assert [names for names in by_value.values() if len(names) > 1] == []


@pytest.mark.parametrize("name", ["graphs", "stream_capture", "peer_devices"])
def test_graphs_and_devices_build_for_both_vendors(name):
    program = pk.load(HERE / f"{name}.cu")
    assert nvcc_builds((HERE / f"{name}.cu").read_text())
    result = amd.compile_for(program.translate("hip").sources, "gfx942", Monitor())
    assert (result.status, result.message) == ("compiled", "")
