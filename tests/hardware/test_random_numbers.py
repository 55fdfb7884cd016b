"""Against NVIDIA's own cuRAND, whose generators for the host need no GPU."""

import ctypes
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation, record
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.source.libraries import RANDOM
from porting_kit.toolchains import catalog, store
from porting_kit.verify.random_numbers import RandomSources

pytestmark = pytest.mark.slow

PHILOX, COUNT = 161, 300_000  # past the point where each subsequence has had a turn
DRAWN = """#include <curand.h>
#include <cstdio>
int main() {
    float first[5], second[6], *kept;
    curandGenerator_t generator;
    curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_XORWOW);
    curandSetPseudoRandomGeneratorSeed(generator, 7);
    curandGenerateUniform(generator, first, 5);
    curandGenerateNormal(generator, second, 6, 3, 2);
    cudaMalloc(&kept, sizeof second);
    cudaMemcpy(kept, second, sizeof second, cudaMemcpyHostToDevice);
    printf("%.6f\\n", first[4] + 1);
    curandDestroyGenerator(generator);
}"""
IN_KERNEL = """curandStatePhilox4_32_10_t state;
    curand_init(12345678901ull, 70000, 3, &state);
    out[0] = curand(&state), out[1] = curand_uniform(&state), out[2] = curand_uniform_double(&state);
    out[3] = curand_uniform4(&state).z, out[4] = curand4(&state).y, out[5] = curand_uniform2_double(&state).y;
    skipahead(1000001, &state), out[6] = curand(&state), skipahead_sequence(5, &state), out[7] = curand(&state);
    out[8] = curand_normal(&state), out[9] = curand_normal(&state), out[10] = curand_normal_double(&state);
    out[11] = curand_normal2(&state).y, out[12] = curand_normal4(&state).z;
    out[13] = curand_normal2_double(&state).x;"""


@pytest.fixture(scope="module")
def curand():
    return store.ensure(catalog.nvidia_library(RANDOM, catalog.NVCC[13]), Monitor()) / "targets/x86_64-linux"


def offset_for(dtype):
    """After an offset in doubles, cuRAND uses a few words twice. The kit does not follow it in that."""
    return 0 if dtype is np.float64 else 6


def by_nvidia(curand, function, dtype, *parameters):
    library, generator = ctypes.CDLL(str(curand / "lib/libcurand.so")), ctypes.c_void_p()
    library.curandCreateGeneratorHost(ctypes.byref(generator), PHILOX)
    library.curandSetPseudoRandomGeneratorSeed(generator, ctypes.c_uint64(99))
    library.curandSetGeneratorOffset(generator, ctypes.c_uint64(offset_for(dtype)))
    out = np.zeros(COUNT, dtype)
    given = map(np.ctypeslib.as_ctypes_type(dtype), parameters)
    assert getattr(library, function)(generator, out.ctypes, ctypes.c_size_t(COUNT), *given) == 0
    return out


def test_the_hosts_philox_is_nvidias(curand):
    calls = {
        "words": ("curandGenerate", "unsigned", np.uint32),
        "floats": ("curandGenerateUniform", "float", np.float32),
        "doubles": ("curandGenerateUniformDouble", "double", np.float64),
        "normals": ("curandGenerateNormalDouble", "double", np.float64, 3, 2),
    }
    blocks = (
        f"""{type} *{name}; cudaMalloc(&{name}, {COUNT} * sizeof({type}));
        curandCreateGenerator(&g, CURAND_RNG_PSEUDO_PHILOX4_32_10);
        curandSetPseudoRandomGeneratorSeed(g, 99); curandSetGeneratorOffset(g, {offset_for(dtype)});
        {function}(g, {name}, 1002{"".join(f", {parameter}" for parameter in rest)});
        {function}(g, {name} + 1002, {COUNT - 1002}{"".join(f", {parameter}" for parameter in rest)});"""
        for name, (function, type, dtype, *rest) in calls.items()
    )
    program = pk.loads("#include <curand.h>\nint main() { curandGenerator_t g;" + "\n".join(blocks) + "}")
    report = program.verify(device="cpu", timed=False)
    assert report.ok, report
    for name, (function, _, dtype, *rest) in calls.items():
        expected, slack = by_nvidia(curand, function, dtype, *rest), 1e-12 * bool(rest)
        for arrays in report.arrays.values():
            np.testing.assert_allclose(arrays[name], expected, rtol=0, atol=slack, err_msg=name)


def test_a_kernels_philox_is_nvidias(curand, tmp_path):
    (tmp_path / "host.cu").write_text(f"""#define QUALIFIERS static inline __host__ __device__
        #include <curand_kernel.h>
        #include <cstdio>
        int main() {{ double out[14]; {IN_KERNEL} fwrite(out, sizeof out, 1, stdout); }}""")
    tools = store.ensure(catalog.NVCC[13], Monitor()) / "bin"
    host = ["-ccbin", tools / "x86_64-conda-linux-gnu-g++"]
    subprocess.run([tools / "nvcc", *host, "-w", f"-I{curand}/include", "host.cu"], cwd=tmp_path, check=True)
    expected = np.frombuffer(subprocess.check_output([tmp_path / "a.out"]))
    report = pk.loads(f"""#include <curand_kernel.h>
        __global__ void draw(double *out) {{ {IN_KERNEL} }}
        int main() {{ double *out; cudaMalloc(&out, 14 * 8); draw<<<1, 1>>>(out); }}""").verify(device="cpu", rtol=1e-5)
    assert report.ok, report
    for arrays in report.arrays.values():
        assert arrays["out"][:8].tolist() == expected[:8].tolist()
        np.testing.assert_allclose(arrays["out"][8:], expected[8:], atol=2e-6)


@pytest.mark.parametrize("to", ["hip", "sycl"])
def test_nvidias_numbers_are_replayed_into_a_port(nvidia, to, tmp_path):
    program, options = pk.loads(DRAWN), {"to": to, "device": {"cuda": "nvidia:0", to: "cpu"}, "timed": False}
    report = program.verify(**options)
    assert report.verdicts == {to: "identical"} and "by replay" in report.reasons[to], report
    assert report.stdout[to] != program.verify(to=to, device="cpu", timed=False).stdout[to]

    def edited(old, new):
        code = program.translate(to).code
        assert old in code
        report = program.verify(**options, **{to: code.replace(old, new)})
        return report.verdicts[to], report.reasons[to]

    assert edited("first[4] + 1", "first[3] + 1")[0] == "different"
    # The replay must not paper over a port that asks for other numbers.
    verdict, reason = edited("6, 3, 2)", "6, 3, 1)")
    assert verdict == "inconclusive" and "draw 2 is of 6 normal numbers of 4 bytes (3, 2)" in reason
    assert edited("7)", "8)")[0] == "inconclusive"


def test_a_kernel_of_a_sycl_port_gets_the_replayed_numbers():
    program = pk.loads("""#include <curand.h>
    __global__ void twice(float *x) { x[threadIdx.x] *= 2; }
    int main() {
        float *x, queue_of = 0, random_state = 0;  // the port's helpers must give way to these names
        cudaMallocManaged(&x, 4 * sizeof *x);
        curandGenerator_t generator;
        curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_XORWOW);
        curandGenerateUniform(generator, x, 4);
        twice<<<1, 4>>>(x);
        cudaDeviceSynchronize();
        printf("%g %g", x[0], x[3]);
    }""")
    original, port = program._parsed.sources, program.translate("sycl").sources
    drawn = record(backend_for("cuda").build(original, (), Monitor()), Conditions(), Invocation(), Monitor())
    build = backend_for("sycl").build(port, (), Monitor())
    assert record(build, Conditions(), Invocation(), Monitor()).outcome.stdout == drawn.outcome.stdout
    drawn.draws[0] = replace(drawn.draws[0], numbers=np.arange(1, 5, dtype=np.float32).view(np.uint8))
    replaying = RandomSources(original, port, "sycl", "nvidia", "cpu").replaying(Invocation(), drawn)
    assert record(build, Conditions(), replaying, Monitor()).outcome.stdout == b"2 8"


def test_a_saved_run_brings_its_numbers_along(nvidia, tmp_path):
    program = pk.loads(DRAWN)
    program.save_run(tmp_path / "gpu.run", device="nvidia:0")
    report = program.verify(to="hip", device="cpu", against=tmp_path / "gpu.run", timed=False)
    assert report.verdicts == {"hip": "identical"} and "by replay" in report.reasons["hip"], report


@pytest.mark.parametrize(
    ("state", "draw", "devices", "differ", "nearly_same"),
    [
        ("curandState", "curand_uniform", ("cpu", "cpu"), False, False),
        ("curandState", "curand_uniform", ("nvidia", "nvidia"), False, False),
        ("curandState", "curand_uniform", ("nvidia", "cpu"), True, False),
        ("curandStatePhilox4_32_10_t", "curand_uniform", ("nvidia", "cpu"), False, False),
        ("curandStatePhilox4_32_10_t", "curand_uniform", ("nvidia", "amd"), True, False),
        ("curandStatePhilox4_32_10_t", "curand_normal", ("nvidia", "cpu"), True, True),
    ],
)
def test_which_kernels_draw_other_numbers(state, draw, devices, differ, nearly_same):
    program = pk.loads(f"""#include <curand_kernel.h>
        __global__ void k(float *x) {{ {state} s; curand_init(1, 2, 3, &s); *x = {draw}(&s); }}""")
    caveat = RandomSources(program._parsed.sources, program.translate("hip").sources, "hip", *devices).caveat()
    assert (caveat.in_kernels is not None, caveat.nearly_same) == (differ, nearly_same)
