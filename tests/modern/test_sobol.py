"""Sobol's sequence beside NVIDIA's own cuRAND, and wrong ports. tests/names/sobol.cu holds it to SciPy's."""

import ctypes
import statistics
import subprocess

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store
from porting_kit.verify.random_numbers import RandomSources
from tests.hardware.conftest import nvidia  # noqa: F401
from tests.hardware.test_random_numbers import curand  # noqa: F401
from tests.modern.library_programs import edited

SLOW = pytest.mark.slow
SOBOL32, SOBOL64, DIMENSIONS, POINTS = 201, 203, 7, 300
# The states' type shows only in the kernels' parameters.
IN_A_TEMPLATE = """#include <curand_kernel.h>
#include <cstdio>
template <class State> __global__ void start(State *states, curandDirectionVectors64_t *vectors) {
    curand_init(vectors[threadIdx.x], 5, &states[threadIdx.x]);
}
__global__ void draw(curandStateSobol64 *states, unsigned long long *out) {
    out[threadIdx.x] = curand(&states[threadIdx.x]);
}
template <class State> void estimate() {
    State *states;
    curandDirectionVectors64_t *table, *vectors;
    unsigned long long *out, got[4];
    curandGetDirectionVectors64(&table, CURAND_DIRECTION_VECTORS_64_JOEKUO6);
    cudaMalloc(&states, 4 * sizeof(State)), cudaMalloc(&vectors, 4 * sizeof *table), cudaMalloc(&out, sizeof got);
    cudaMemcpy(vectors, table, 4 * sizeof *table, cudaMemcpyHostToDevice);
    start<<<1, 4>>>(states, vectors);
    draw<<<1, 4>>>(states, out);
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
}
int main() { estimate<curandStateSobol64>(); }"""
ON_THE_HOST = """#include <curand.h>
#include <cstdio>
int main() {
    float drawn[12], *kept;
    curandGenerator_t generator;
    curandCreateGeneratorHost(&generator, CURAND_RNG_QUASI_SOBOL32);
    curandSetQuasiRandomGeneratorDimensions(generator, 3);
    curandGenerateUniform(generator, drawn, 6), curandGenerateUniform(generator, drawn + 6, 6);
    cudaMalloc(&kept, sizeof drawn);
    cudaMemcpy(kept, drawn, sizeof drawn, cudaMemcpyHostToDevice);
}"""


def by_nvidia(folder, kind, function, dtype, *parameters):
    library, generator = ctypes.CDLL(str(folder / "lib/libcurand.so")), ctypes.c_void_p()
    library.curandCreateGeneratorHost(ctypes.byref(generator), kind)
    library.curandSetQuasiRandomGeneratorDimensions(generator, DIMENSIONS)
    library.curandSetGeneratorOffset(generator, ctypes.c_uint64(2**32 - POINTS // 2))  # where 32 bits begin again
    out, given = np.zeros(DIMENSIONS * POINTS, dtype), map(np.ctypeslib.as_ctypes_type(dtype), parameters)
    assert getattr(library, f"curandGenerate{function}")(generator, out.ctypes, ctypes.c_size_t(out.size), *given) == 0
    return out


@SLOW
def test_the_hosts_numbers_are_nvidias(curand):  # noqa: F811
    calls = [(SOBOL32, "", "unsigned", np.uint32), (SOBOL64, "LongLong", "unsigned long long", np.uint64)]
    for kind in (SOBOL32, SOBOL64):
        calls += [(kind, "Uniform", "float", np.float32), (kind, "UniformDouble", "double", np.float64)]
        calls += [(kind, "Normal", "float", np.float32, 9, 1), (kind, "NormalDouble", "double", np.float64, 9, 1)]
    blocks = (
        f"""{type} *of{number}; cudaMalloc(&of{number}, {DIMENSIONS * POINTS} * sizeof({type}));
        curandCreateGenerator(&g, CURAND_RNG_QUASI_SOBOL{32 if kind == SOBOL32 else 64});
        curandSetQuasiRandomGeneratorDimensions(g, {DIMENSIONS}); curandSetGeneratorOffset(g, {2**32 - POINTS // 2});
        curandGenerate{function}(g, of{number}, {", ".join(map(str, [DIMENSIONS * POINTS, *rest]))});"""
        for number, (kind, function, type, _, *rest) in enumerate(calls)
    )
    program = pk.loads("#include <curand.h>\nint main() { curandGenerator_t g;" + "\n".join(blocks) + "}")
    report = program.verify(device="cpu", timed=False)
    assert report.ok, report
    for number, (kind, function, _, dtype, *rest) in enumerate(calls):
        expected = by_nvidia(curand, kind, function, dtype, *rest)
        for arrays in report.arrays.values():
            if rest:
                np.testing.assert_allclose(arrays[f"of{number}"], expected, 8 * np.finfo(dtype).eps, err_msg=function)
            else:
                assert arrays[f"of{number}"].tolist() == expected.tolist(), function


@SLOW
def test_a_kernels_numbers_are_nvidias(curand, tmp_path):  # noqa: F811
    draws = "".join(
        f"""{{ curandDirectionVectors{bits}_t vectors; curandStateSobol{bits} state;
        for (int bit = 0; bit < {bits}; ++bit) vectors[bit] = 0x9e3779b97f4a7c15 * (bit + 1);
        curand_init(vectors, 77, &state), *out++ = curand(&state) % 1000003, skipahead(1u << 31, &state);
        *out++ = curand_uniform(&state), *out++ = curand_uniform_double(&state); }}"""
        for bits in (32, 64)
    )
    (tmp_path / "host.cu").write_text(f"""#define QUALIFIERS static inline __host__ __device__
        #include <curand_kernel.h>
        #include <cstdio>
        int main() {{ double all[6], *out = all; {draws} fwrite(all, sizeof all, 1, stdout); }}""")
    tools = store.ensure(catalog.NVCC[13], Monitor()) / "bin"
    host = ["-ccbin", tools / "x86_64-conda-linux-gnu-g++"]
    subprocess.run([tools / "nvcc", *host, "-w", f"-I{curand}/include", "host.cu"], cwd=tmp_path, check=True)
    expected = np.frombuffer(subprocess.check_output([tmp_path / "a.out"]))
    report = pk.loads(f"""#include <curand_kernel.h>
        __global__ void draw(double *out) {{ {draws} }}
        int main() {{ double *out; cudaMalloc(&out, 6 * 8); draw<<<1, 1>>>(out); }}""").verify(
        device="cpu", timed=False
    )
    assert report.ok, report
    assert [arrays["out"].tolist() for arrays in report.arrays.values()] == [expected.tolist()] * 3


@SLOW
@pytest.mark.parametrize("to", ["hip", "sycl"])
def test_states_are_not_compared_but_what_is_drawn_from_them_is(to):
    program = pk.loads(IN_A_TEMPLATE)
    assert program.verify(to=to, timed=False).verdicts == {to: "identical"}
    assert edited(program, to, "], 5", "], 6").verdicts == {to: "different"}


@SLOW
def test_a_hip_port_that_only_renames_curand_loses_the_upper_half():
    assert edited(pk.loads(IN_A_TEMPLATE), "hip", "hiprand_long_long", "hiprand").verdicts == {"hip": "different"}


@SLOW
@pytest.mark.parametrize("to", ["hip", "sycl"])
def test_a_replay_does_not_hide_other_dimensions(to, nvidia):  # noqa: F811
    program, options = pk.loads(ON_THE_HOST), {"to": to, "device": {"cuda": "nvidia:0", to: "cpu"}, "timed": False}
    report, code = program.verify(**options), program.translate(to).code
    assert report.verdicts == {to: "identical"} and "by replay" in report.reasons[to], report
    old = "(generator, 3)" if to == "hip" else "set_dimensions(3)"
    report = program.verify(**options, **{to: code.replace(old, old.replace("3", "2"))})
    assert report.verdicts == {to: "inconclusive"} and "from 2 dimensions" in report.reasons[to], report


@SLOW
def test_dimensions_that_boost_lacks_stop_the_program(run):
    program = pk.loads("""#include <curand.h>
    #include <cstdio>
    int main(int count, char **) {
        curandGenerator_t generator;
        curandDirectionVectors32_t *table;
        curandCreateGenerator(&generator, CURAND_RNG_QUASI_SOBOL32);
        curandGetDirectionVectors32(&table, CURAND_DIRECTION_VECTORS_32_JOEKUO6);
        printf("%d %d %d %x ", curandSetPseudoRandomGeneratorSeed(generator, 1),
               curandSetQuasiRandomGeneratorDimensions(generator, 0),
               curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_BEST), table[3666][0]);
        fflush(stdout);
        printf("%x", count > 1 ? table[3667][0] : curandSetQuasiRandomGeneratorDimensions(generator, 3668));
    }""")
    asked, read = run(program), run(program, args=("read",))
    assert asked.stdout == read.stdout == "103 104 104 80000000 " and asked.outcome.status and read.outcome.status
    assert "over 3,667 dimensions is not covered" in asked.stderr


@pytest.mark.parametrize(("devices", "differ"), [(("nvidia", "cpu"), False), (("nvidia", "amd"), True)])
def test_only_amds_kernels_draw_other_numbers(devices, differ):
    program = pk.loads("""#include <curand_kernel.h>
        __global__ void k(unsigned *v, float *x) {
            curandStateSobol32 s; curand_init(v, 3, &s); *x = curand_uniform(&s);
        }""")
    caveat = RandomSources(program._parsed.sources, program.translate("hip").sources, "hip", *devices).caveat()
    assert (caveat.in_kernels is not None) == differ


def test_a_scrambled_sequence_is_refused_at_its_line():
    program = pk.loads("""#include <curand.h>
    void make(curandGenerator_t *made) { curandCreateGenerator(made, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32); }""")
    assert [(note.line, note.id) for note in program.translate("sycl").notes if note.severity == "error"] == [
        (2, "unsupported")
    ]


@SLOW
@pytest.mark.parametrize("dialect", ["cuda", "hip"])
def test_a_plain_cpp_file_may_include_the_headers(dialect, run, tmp_path):
    (tmp_path / "main.cpp").write_text("""#include <curand_kernel.h>
    #include <cstdio>
    int main() {
        float drawn[3];
        curandGenerator_t generator;
        curandCreateGeneratorHost(&generator, CURAND_RNG_QUASI_SOBOL32);
        curandGenerateNormal(generator, drawn, 3, 0, 1);
        printf("%.5f %.5f %.5f", drawn[0], drawn[1], drawn[2]);
    }""")
    quantiles = [statistics.NormalDist().inv_cdf(chance) for chance in (2**-33, 0.5, 0.75)]
    assert run(pk.load(tmp_path / "main.cpp"), dialect).stdout == " ".join(f"{x:.5f}" for x in quantiles)
