"""Which nd_item a kernel gets, and which expressions become SYCL's global queries."""

import re

import numpy as np
import pytest

import porting_kit as pk

# What is ahead of the launch, its configuration, and in how many dimensions that can be.
LAUNCHES = [
    ("", "(n + 255) / 256, 256", 1),
    ("dim3 g((n + 7) / 8), b(8, 1, 1);", "g, b", 1),
    ('dim3 g, b = 8; g.x = n / b.x; printf("%u %u", g.y, b.z);', "g, b", 1),
    ("dim3 g(n); g.y = 1;", "g, WIDTH", 1),
    ("", "dim3(n, 2), 8", 2),
    ("const dim3 b = {4, 2}, copy = b;", "n, copy", 2),
    ("dim3 g(n); if (n > 9) g.y *= 2;", "g, 8", 2),
    ("dim3 g(n); g = dim3(n, n);", "g, 8", 2),
    ("dim3 g(n); grow(g.y);", "g, 8", 2),
    ("dim3 g(n);\n#ifdef LARGE\ng.z = 2;\n#endif\n", "g, 8", 3),
    ("dim3 g(n); deepen(g);", "g, 8", 3),
    ("dim3 g(n); dim3 &same = g; same.z = 2;", "g, 8", 3),
    ("dim3 g(n); (&g.x)[2] = 2;", "g, 8", 3),
    ("dim3 last(n); DEEPEN;", "last, 8", 3),
    ("", "given, 8", 3),
    ("", "cube(n), 8", 3),
    ("", "CUBE, 8", 3),
    ("auto g = cube(n);", "g, 8", 3),
    ("dim3 g[] = {1, {1, 1, 2}};", "g[n], 8", 3),
    ("dim3 g(1, 1, 2);", "n > 2 ? g : n + 1, 8", 3),
    ("", "BOTH, 0", 3),
    ("dim3 b(SHAPE);", "1, b", 3),
]
HEAD = """#include <cstdio>
#define WIDTH (2 * 64)
#define CUBE dim3(2, 2, 2)
#define DEEPEN last.z++
#define SHAPE 4, 4
#define BOTH 4, CUBE
void grow(unsigned &size) { size++; }
void deepen(dim3 &size) { size.z++; }
dim3 cube(int n) { return dim3(n, n, n); }
"""


def ranks(source):
    code = pk.loads(source).translate("sycl").code
    found = re.findall(r"void (\w+)\((?:launch config[^{]*\{[^{]*?)?sycl::nd_item<(\d)>", code)
    return {name: int(rank) for name, rank in found}


def test_a_kernel_has_the_dimensions_that_its_launches_can_have():
    source = HEAD
    for index, (ahead, configuration, _) in enumerate(LAUNCHES):
        text = f"{ahead} k{index}<<<{configuration}>>>();"
        source += f"__global__ void k{index}() {{}}\nvoid run{index}(int n, dim3 given) {{ {text} }}\n"
    found = ranks(source)
    assert [(*case[:2], found[f"k{index}"]) for index, case in enumerate(LAUNCHES)] == LAUNCHES


def test_those_that_share_a_function_or_a_pointer_share_a_rank():
    assert ranks("""
    #define COLUMN threadIdx.x
    __device__ void shared(int *x) { x[threadIdx.x] = 1; }
    __device__ void own(int *x) { x[blockIdx.x] = 1; }
    __device__ void own(float *x) { x[blockIdx.z] = 1; }
    __global__ void line(int *x) { shared(x); }
    __global__ void plane(int *x) { shared(x); x[COLUMN] = 2; }
    __global__ void by_macro(int *x) { x[COLUMN] = 2; }
    __global__ void alone(int *x) { own(x); }
    __global__ void names_y(int *x) { x[threadIdx.y] = 1; }
    __global__ void pointed_to(int *x) {}
    __global__ void unused(int *x) {}
    int main() {
        line<<<1, 1>>>(0); plane<<<dim3(1, 2), 1>>>(0); by_macro<<<1, 1>>>(0); alone<<<1, 1>>>(0); names_y<<<1, 1>>>(0);
        auto pointer = pointed_to;
        pointed_to<<<1, 1>>>(0); pointer<<<1, dim3(1, 2)>>>(0);
    }""") == {
        **dict.fromkeys(["shared", "line", "plane", "by_macro", "names_y", "pointed_to"], 2),
        "own": 3,  # the last of that name
        "alone": 1,
        "unused": 1,
    }


def test_a_kernel_with_no_launch_takes_any():
    assert ranks("__global__ void k(int *x) { x[threadIdx.x] = 1; }") == {"k": 3}


QUERIES = {
    "int a = blockIdx.x * blockDim.x + threadIdx.x": "int a = item.get_global_id(0)",
    "int b = threadIdx.x + (blockDim.x * blockIdx.x) + 1": "int b = item.get_global_id(0) + 1",
    "size_t c = blockIdx.x * blockDim.x + threadIdx.x": "size_t c = unsigned(item.get_global_id(0))",
    "size_t d = (size_t)blockIdx.x * blockDim.x + threadIdx.x": "size_t d = item.get_global_id(0)",
    "auto e = (long long)blockIdx.x * blockDim.x + threadIdx.x": "auto e = (long long)item.get_global_id(0)",
    "auto f = blockIdx.x * blockDim.x + threadIdx.x": "auto f = unsigned(item.get_global_id(0))",
    "a += blockDim.x * gridDim.x": "a += item.get_global_range(0)",
    "a = 2 * (blockIdx.x * blockDim.x + threadIdx.x)": "a = 2 * (item.get_global_id(0))",
}
OTHERS = [
    "a = 2 * blockIdx.x * blockDim.x + threadIdx.x",
    "a = blockIdx.x * blockDim.x + threadIdx.x * 2",
    "a = 9 - blockIdx.x * blockDim.x + threadIdx.x",
    "a = 9 / blockDim.x * gridDim.x",
    "a = abs((int)(blockIdx.x * blockDim.x) + threadIdx.x * 1.f)",
    "a = twice(blockIdx.x * blockDim.x) + threadIdx.x",
    "a = (char)blockIdx.x * blockDim.x + threadIdx.x",
    "a = 2 * INDEX",
]


def test_the_usual_index_is_the_global_id():
    code = (
        pk.loads(f"""#define INDEX blockIdx.x * blockDim.x + threadIdx.x
    __device__ int twice(int a) {{ return 2 * a; }}
    __global__ void k() {{ {"; ".join([*QUERIES, *OTHERS])}; }}
    __global__ void mixed(int a) {{ a = blockIdx.y * blockDim.x + threadIdx.x; }}
    int main() {{ k<<<1, 1>>>(); }}""")
        .translate("sycl")
        .code
    )
    assert "; ".join(QUERIES.values()) in code and code.count("get_global") == len(QUERIES)


@pytest.mark.slow
def test_a_launch_from_python_may_have_more_dimensions_than_the_programs_own():
    program = pk.loads("""__global__ void count(int *x) {
        atomicAdd(x + threadIdx.x, __shfl_xor_sync(~0u, threadIdx.x, 8));
    }
    int main() { count<<<1, 32>>>(0); }""")
    report = program.kernels["count"][(1, 1, 3), (16, 2)].verify(np.zeros(16, np.int32), to="sycl", timed=False)
    assert report.ok and np.array_equal(report.arrays["sycl"]["x"], 6 * (np.arange(16) ^ 8)), report


@pytest.mark.slow
def test_a_port_refuses_a_launch_in_more_dimensions_than_its_kernel_has():
    program = pk.loads(
        "__global__ void k(int *x) { *x = 1; }\nint main() { int *x; cudaMalloc(&x, 4); k<<<1, 1>>>(x); }"
    )
    port = program.translate("sycl").code.replace("launch(1, 1)", "launch(dim3(1, 2), 1)")
    report = program.verify(to="sycl", sycl=port, timed=False)
    assert not report.ok and "this kernel has no y or z" in report.stderr["sycl"]
