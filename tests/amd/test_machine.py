"""What the engine models of AMD's GPUs, against their manuals, their runtime's source and NumPy."""

import ast

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.toolchains.cache import PACKAGE
from tests.engine.test_engine import run_hip

# OpenCL's bounds in units in the last place, which AMD's library is written to.
FUNCTIONS = {
    "sin": 4,
    "cos": 4,
    "tan": 5,
    "exp": 3,
    "log": 3,
    "cbrt": 2,
    "tanh": 5,
    "expm1": 3,
    "log1p": 2,
    "arctan": 5,
}


@pytest.mark.parametrize(("dtype", "name", "widest"), [(np.float32, "float", 38), (np.float64, "double", 300)])
def test_amds_math_is_within_its_bounds(dtype, name, widest):
    calls = "".join(f"y[{at} * n + i] = {function.replace('arc', 'a')}(x[i]);" for at, function in enumerate(FUNCTIONS))
    program = pk.loads(f"""__global__ void k(int n, const {name} *x, {name} *y) {{
        const int i = blockIdx.x * blockDim.x + threadIdx.x; {calls} }}""")
    x = np.concatenate([np.logspace(-widest - 5, widest, 512), np.linspace(0.01, 80, 512)]).astype(dtype)
    report = program.kernels["k"][8, 128].verify(
        len(x), x, np.zeros((len(FUNCTIONS), len(x)), dtype), to="hip", timed=False
    )
    assert report.verdicts == {"hip": "close"}, report
    with np.errstate(all="ignore"):
        for row, (function, bound) in zip(report.arrays["hip"]["y"], FUNCTIONS.items(), strict=True):
            np.testing.assert_array_max_ulp(row, getattr(np, function)(x.astype(np.longdouble)).astype(dtype), bound)


def test_fast_powers_and_logarithms_are_within_a_unit():
    result = run_hip(r"""
        __global__ void k() {
            for (float x = -149; x < 130; x += 0.37f)
                printf("%a %a %a\n", x, __builtin_amdgcn_exp2f(x), __builtin_amdgcn_logf(x * x * x * x));
            printf("%a %a %a\n", -4.0f, __builtin_amdgcn_exp2f(-4), __builtin_amdgcn_logf(256));
        }
        int main() { k<<<1, 1>>>(); }""")
    x, power, logarithm = np.array(
        [list(map(float.fromhex, line.split())) for line in result.stdout.splitlines()], np.float32
    ).T
    with np.errstate(all="ignore"):
        exact = np.exp2(x.astype(float)).astype(np.float32)
    np.testing.assert_array_max_ulp(power, np.where(exact < 2.0**-126, 0, exact), 1)
    np.testing.assert_array_max_ulp(logarithm, np.log2((x * x * x * x).astype(float)).astype(np.float32), 2)
    assert (power[-1], logarithm[-1]) == (1 / 16, 8)


@pytest.mark.parametrize(("lanes", "device"), [(32, "gfx1100 11.0 32"), (64, "gfx942 9.4 64")])
def test_the_runtime_refuses_what_amds_does(lanes, device):
    result = run_hip(
        r"""
        __global__ void __launch_bounds__(128) k(int *out) {
            if (threadIdx.x % 2) *out = __shfl(7, 0);  // from a lane that is not active
        }
        #define SHOW(...) __VA_ARGS__; printf("%d ", hipGetLastError())
        int main() {
            int *out;
            hipDeviceProp_t p;
            hipGetDeviceProperties(&p, 0), hipMallocManaged(&out, 4), *out = 1;
            SHOW(hipDeviceSetLimit(hipLimitPrintfFifoSize, 1 << 20));
            SHOW(hipFuncSetAttribute((void *)k, hipFuncAttributeMaxDynamicSharedMemorySize, 65537));
            SHOW(k<<<1, 2, 65537>>>(out));
            SHOW(k<<<1, 129>>>(out));
            SHOW(k<<<1, 2, 65536>>>(out));
            hipDeviceSynchronize();
            printf("%s %d.%d %d %d", p.gcnArchName, p.major, p.minor, p.warpSize, *out);
        }""",
        lanes,
    )
    assert result.stdout == f"215 1 1 719 0 {device} 0"


def test_a_lock_that_one_lane_of_each_wavefront_takes_does_not_hang():
    result = run_hip(r"""
        __global__ void k(int *lock, volatile int *total) {
            if (__lane_id()) return;
            while (atomicCAS(lock, 0, 1)) {}
            *total = *total + 1;
            __threadfence();
            atomicExch(lock, 0);
        }
        int main() {
            int *p;
            hipMallocManaged(&p, 8), p[0] = p[1] = 0;
            k<<<5, 128>>>(p, p + 1);
            hipDeviceSynchronize();
            printf("%d", p[1]);
        }""")
    assert result.stdout == "20"


def test_too_much_shared_memory_does_not_build():
    with pytest.raises(pk.BuildError, match=r"local memory .* exceeds"):
        run_hip("__global__ void k(int *x) { __shared__ volatile int s[16385]; s[*x] = 1; }\nint main() {}")


def test_a_port_for_64_lanes_is_right_only_for_such_an_architecture():
    kernel = "__global__ void k(int *x) {{ x[threadIdx.x] = {}; }}"
    main = "int main() { int *x; cudaMalloc(&x, 256); k<<<1, 64>>>(x); }"
    program = pk.loads(kernel.format("63") + main)
    port = (
        "#include <hip/hip_runtime.h>\n" + kernel.format("__shfl(int(threadIdx.x), 63)") + main.replace("cuda", "hip")
    )
    assert "with 32 lanes only" in program.verify(to="hip", hip=port, timed=False).reasons["hip"]
    assert program.verify(to="hip", hip=port, timed=False, arch="gfx942").ok


@pytest.mark.slow
def test_the_last_bits_of_amds_math_are_not_called_a_fault():
    program = pk.loads(
        "__global__ void k(float *x) { for (int i = 0; i < 200; ++i) x[threadIdx.x] = 9 * sinf(x[threadIdx.x]); }"
    )
    call, x = program.kernels["k"][1, 64], np.linspace(1, 2, 64, dtype=np.float32)
    report = call.verify(x, to="hip", timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and "large-rounding" in report.reason_codes["hip"]
    wrong = program.translate("hip").code.replace("9 * sinf", "900 * sinf")  # beyond where any rounding leads
    assert call.verify(x, to="hip", hip=wrong, timed=False).verdicts == {"hip": "different"}


def test_only_the_reader_of_ir_uses_regular_expressions():
    modules = (path for path in (PACKAGE / "engine").rglob("*.py") if path.parent.name != "ir")
    for module in modules:
        nodes = list(ast.walk(ast.parse(module.read_text())))
        imported = {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
        assert "re" not in imported | {node.module for node in nodes if isinstance(node, ast.ImportFrom)}, module


NARROW = """#include <cstdio>
__global__ void k(signed char *x, int *y) { y[0] = x[0]; y[1] = (unsigned char)x[0]; x[1] = 0x17f; }
int main() {
    signed char *x; int *y;
    cudaMallocManaged(&x, 4), cudaMallocManaged(&y, 8), x[0] = -2, x[1] = x[2] = x[3] = 0;
    k<<<1, 1>>>(x, y), cudaDeviceSynchronize(), printf("%d %d %d %d", y[0], y[1], x[1], x[2]);
}"""


def test_loads_and_stores_in_assembly_have_their_width_and_sign():
    program, wait = pk.loads(NARROW), r"\n\ts_waitcnt vmcnt(0)"
    body = f"""asm volatile("flat_load_sbyte %0, %1 {wait}" : "=v"(y[0]) : "v"(x));
        asm volatile("flat_load_ubyte %0, %1 {wait}" : "=v"(y[1]) : "v"(x));
        asm volatile("flat_store_byte %0, %1 {wait}" : : "v"(x + 1), "v"(0x17f));"""
    port = program.translate("hip").code.replace("y[0] = x[0]; y[1] = (unsigned char)x[0]; x[1] = 0x17f;", body)
    report = program.verify(to="hip", hip=port, timed=False)
    assert "asm" in port and report.ok and report.stdout["hip"] == "-2 254 127 0", report
    moved = program.verify(to="hip", hip=port.replace("%1 ", "%1 offset:1 "), timed=False)
    assert moved.verdicts == {"hip": "inconclusive"} and "inline assembly" in moved.reasons["hip"]


def test_a_small_copy_in_a_stream_is_compared_where_the_original_makes_it_too():
    program = pk.loads("""__global__ void k(int *x, int value) { *x = value; }
        int main() {
            int *x, first;
            cudaMalloc(&x, 4);
            k<<<1, 1>>>(x, 1), cudaMemcpy(&first, x, 4, cudaMemcpyDeviceToHost), k<<<1, 1>>>(x, 2);
        }""")
    port = program.translate("hip").code.replace("hipMemcpy(", "hipMemcpyWithStream(").replace("ToHost", "ToHost, 0")
    assert program.verify(to="hip", hip=port, timed=False).ok
    assert program.verify(to="hip", hip=port.replace("(x, 1)", "(x, 5)"), timed=False).verdicts == {"hip": "different"}


CALLS = """#include <hip/hip_runtime.h>
    #include <new>
    struct Shape { __host__ __device__ virtual int sides() { return 3; } };
    __host__ __device__ int four() { return 4; }
    __device__ int (*on_device)() = four;
    __global__ void build(Shape *shape) { new (shape) Shape; }
    __global__ void call(Shape *shape, int (*function)()) { printf("%d %d", shape->sides(), function()); }
    int main(int, char **argv) {
        Shape *shape;
        int (*function)() = four;
        hipMallocManaged(&shape, sizeof *shape);
        if (*argv[1] == 'o') new (shape) Shape; else build<<<1, 1>>>(shape);
        if (*argv[1] != 'f') hipMemcpyFromSymbol(&function, HIP_SYMBOL(on_device), sizeof function);
        call<<<1, 1>>>(shape, function);
        hipDeviceSynchronize();
    }"""


def test_a_kernel_cannot_call_the_hosts_code(cli, tmp_path):
    (tmp_path / "calls.hip").write_text(CALLS)
    assert cli("run", tmp_path / "calls.hip", "--", "right").stdout == "3 4"
    for from_the_host in ("object", "function"):
        result = cli("run", tmp_path / "calls.hip", "--", from_the_host)
        assert result.returncode != 0 and "calls a host function" in result.stderr


def test_each_default_architecture_has_its_say():
    """This stack fits a wave of 32 lanes, and not one of 64."""
    program = pk.loads("""__global__ void k(int *x) { x[0] = 1; }
        int main() { int *x; cudaMalloc(&x, 4); k<<<1, 1>>>(x); }""")
    port = program.translate("hip").code.replace("x[0] = 1;", "volatile int a[50000]; a[threadIdx.x] = 1; x[0] = a[0];")
    report = program.verify(to="hip", hip=port, timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and "stack frame size" in report.reasons["hip"]
