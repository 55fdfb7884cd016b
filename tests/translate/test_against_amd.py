"""HIP ports against AMD's own compiler and AMD's own headers."""

import re
from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.monitor import Monitor
from porting_kit.resources import amd
from porting_kit.source import project
from porting_kit.source.files import source_file
from porting_kit.source.tokens import tokenize
from porting_kit.toolchains import rocm
from porting_kit.translate import tables

TESTS = Path(__file__).parent.parent
SOURCES = sorted(TESTS.glob("features/*.cu"))


@pytest.mark.slow  # tests/features runs most of them, which compiles them for two architectures
@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_ports_compile_for_other_architectures(path):
    for architecture in ("gfx90a", "gfx1030"):
        result = amd.compile_for(pk.load(path).translate("hip").sources, architecture, Monitor())
        assert (result.status, result.message) == ("compiled", "")


def test_every_name_in_the_tables_is_in_amds_headers():
    headers = (rocm.find(Monitor()).root / "include").glob("hip*/**/*.h")
    known = {word for path in headers for word in re.findall(r"\w+", path.read_text(errors="replace"))}
    forms = [form for row in tables.rows("hip").values() for form in [row.name or "", *row.forms.values()]]
    emitted = {token.text for form in forms for token in tokenize("", form) if re.match("hip|HIP", token.text)}
    assert len(emitted) > 500 and emitted - known == set()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("topic", "name", "header"),
    [
        ("blas", "hipblas", "HIPBLAS_V2"),
        ("fft", "hipfft", ""),
        ("random", "hiprand", ""),
        *((name, f"hip{name}", "") for name in ("blaslt", "solver", "sparse")),
    ],
)
def test_every_library_function_has_a_stand_in_behind_amds_declaration(topic, name, header):
    entries, counterparts = tables.topic_entries(topic), tables.hip_counterparts()
    functions = {counterparts[name] for name, entry in entries.items() if name in counterparts and entry.get("status")}
    text = f"#define {header or 'HIP_ANY'}\n#include <hip/hip_runtime.h>\n#include <{name}/{name}.h>\n"
    text += f"void *all[] = {{{', '.join(f'(void *){function}' for function in sorted(functions))}}};\nint main() {{}}"
    assert len(functions) > 10
    backend_for("hip").build(project.from_text(source_file("all.hip", text), (), (), (), "c++17"), (), Monitor())


def test_a_compute_capability_chooses_the_same_branches(run):
    program = pk.loads(r"""#include <cstdio>
    int cores(int major, int minor) { return major == 8 && minor == 0 ? 64 : -1; }
    int main() {
        cudaDeviceProp wanted{}, given;
        wanted.major = 1;
        int major = 0, minor = 0;
        cudaGetDeviceProperties(&given, 0);
        cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
        cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0);
        const bool failed = cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMajor, 7);
        printf("%d %d %d", cores(major, minor), cores(given.major, given.minor), failed);
    }""")
    assert run(program, "hip", lanes=64).stdout == "64 64 1"


def test_a_launchs_error_outlasts_the_calls_before_it_is_read(run):
    program = pk.loads("""#include <cstdio>
    #define FAILED (cudaGetLastError() != cudaSuccess)
    __global__ void k() {}
    int main() {
        for (int threads : {32, 4096, 32}) {
            k<<<1, threads>>>();
            cudaDeviceSynchronize();
            printf("%d", FAILED);
        }
    }""")
    assert run(program, "hip").stdout == "010"
