"""A name of CUDA's that the kit lacks stops neither the translation nor AMD's compiler."""

import pytest

import porting_kit as pk
from porting_kit.monitor import Monitor
from porting_kit.resources import amd

UNKNOWN = """#include <cuda_fp8.h>
__global__ void read(unsigned bits, float *out) {
    out[0] = __urhadd(bits, __popc(threadIdx.x));
}
int main() {
    int is_read;
    void *memory = nullptr;
    cudaMemRangeGetAttribute(&is_read, 4, cudaMemRangeAttributeReadMostly, memory, 4);
    __nv_fp8_e4m3 small;
    int bus;
    cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, 0);
    read<<<1, 1>>>(0, nullptr);
}"""


def test_names_that_amds_headers_have_are_renamed_and_the_port_compiles():
    port = pk.loads(UNKNOWN).translate("hip")
    assert "cuda" not in port.code and "int(__popc(" in port.code
    assert [note.line for note in port.notes if note.id == "unchecked"] == [3, 8, 8, 9, 11]
    result = amd.compile_for(port.sources, "gfx1100", Monitor())
    assert (result.status, [kernel.kernel for kernel in result.kernels]) == ("compiled", ["read"]), result.message


@pytest.mark.parametrize("dialect", ["hip", "sycl"])
def test_a_name_with_no_counterpart_gets_a_note_and_the_rest_is_translated(dialect):
    program = pk.loads("int main() {\n cudaDeviceSynchronize();\n cudaDeviceFlushGPUDirectRDMAWrites();\n}")
    port = program.translate(dialect)
    assert "cudaDeviceSynchronize" not in port.code and "cudaDeviceFlushGPUDirectRDMAWrites" in port.code
    assert [(note.line, note.id) for note in port.notes] == [(3, "unsupported")]


def test_such_a_program_has_no_verdict():
    report = pk.loads(UNKNOWN).verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and "the original does not build" in report.reasons["hip"]


@pytest.mark.parametrize("line", ["cudaMalloc(1, 2, 3, 4);", "int cudaOwn(int); cudaOwn();", "missing();"])
def test_a_mistake_is_still_an_error_at_its_line(line):
    with pytest.raises(pk.BuildError, match=r"cell\.cu:2: error"):
        pk.loads(f"int main() {{\n{line}\n}}")
