import os
import re
from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.toolchains.clang import INCLUDE
from porting_kit.translate import tables

TESTS = Path(__file__).parent.parent
STORED = ["programs/matmul", "programs/shuffle_reduction", "programs/streams", "features/language"]


def notes(source, dialect="sycl"):
    return [(note.line, note.id) for note in pk.loads(source).translate(dialect).notes if note.severity != "info"]


@pytest.mark.parametrize("dialect", ["hip", "sycl"])
@pytest.mark.parametrize("name", STORED)
def test_a_change_in_the_output_shows_in_review(name, dialect):
    """Other tests run these ports. UPDATE_STORED=1 writes them anew."""
    port = pk.load(TESTS / f"{name}.cu").translate(dialect)
    stored = Path(__file__).parent / "stored" / port.sources.main.name
    if os.environ.get("UPDATE_STORED"):
        stored.write_text(port.code)
    assert port.code == stored.read_text()


@pytest.mark.parametrize("dialect", ["hip", "sycl"])
@pytest.mark.parametrize("name", [*STORED, "features/runtime", "cases/names_in_strings"])
def test_comments_survive_and_lines_map_back(name, dialect):
    program = pk.load(TESTS / f"{name}.cu")
    port, original = program.translate(dialect), program.code.splitlines()
    assert all(comment.strip() in port.code for comment in re.findall(r"//(.*)", program.code))
    mapped = [(line, origin) for line, origin in zip(port.code.splitlines(), port.line_map, strict=True) if origin]
    assert [origin for _, origin in mapped] == sorted(origin for _, origin in mapped)
    unique = {line.strip(): number for number, line in enumerate(original, 1) if original.count(line) == 1}
    assert all(origin == unique[line.strip()] for line, origin in mapped if len(line) > 30 and line.strip() in unique)


def test_a_helper_appears_only_if_it_is_used():
    code = pk.loads("__global__ void k(float2 *v) { v[0].x = 1; }").translate("sycl").code
    assert "struct alignas(8) float2" in code
    assert not re.search(r"make_float2|atomic|stream|SYCL_TRY|sycl::ext", code)


def test_every_function_that_the_engine_declares_has_a_row():
    headers = [INCLUDE / "common/pk/api.h", INCLUDE / "cuda/cuda_runtime.h"]
    declared = {f"cuda{name}" for path in headers for name in re.findall(r"^PK_CALL\((\w+)", path.read_text(), re.M)}
    assert len(declared) > 50 and declared <= tables.cuda_names()


def test_every_note_is_documented():
    manual = (TESTS.parent / "docs/translation.md").read_text()
    assert [name for name in tables.note_texts() if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("switch (threadIdx.x) { case 5: __syncthreads(); }", "divergent-collective"),
        ("if (int odd = threadIdx.x % 2) x[0] = __shfl_sync(0xaaaaaaaa, odd, 1);", "divergent-collective"),
        ("x[0] = threadIdx.x % 2 ? __shfl_sync(~0u, 1, 0) : 0;", "divergent-collective"),
        ("int n = 9, *at = &n; *at = threadIdx.x; do __syncthreads(); while (n--);", "divergent-collective"),
        ("do { if (threadIdx.x + 16 < 32) x[0] = __shfl_sync(~0u, 1, 0); } while (x[1]);", "divergent-collective"),
        ("if (threadIdx.x < 5) return; int &mine = x[threadIdx.x]; __syncthreads(); mine = 1;", "divergent-collective"),
        ("while (atomicCAS(x, 0, 1)) {}", "spin-lock"),
        ("x[0] = __shfl_sync(0xffff, 1, 0);", "partial-mask"),
        ("__shared__ int s[9]; volatile int *v = s; v[0] = 1;", "lockstep"),
        ('printf("hello");', "extension"),
        ("x[0] = clock64();", "device-clock"),
        ("x = (int *)malloc(4);", "device-heap"),
        ("static int calls; x[0] = ++calls;", "unsupported"),
        ("int (*f)(int) = abs; x[0] = f(1);", "function-pointer"),
        ("__shared__ int (*rows)[2]; x[0] = !rows;", "unsupported"),
        ("x[0] = scalbnf(1.5f, 2);", "library-math"),
    ],
)
def test_what_sycl_does_not_promise_gets_a_note(body, expected):
    assert (2, expected) in notes(f"__global__ void k(int *x) {{\n{body}\n}}")


@pytest.mark.parametrize(
    ("body", "takes_flag"),
    [
        ("for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d); return v;", False),
        ("while (v != 1) v = v % 2 ? 3 * v + 1 : v / 2; return __shfl_sync(~0u, v, 0);", True),
        ("for (int d = 0; d != v; d += 2); return __shfl_sync(~0u, v, 0);", True),
        ("const int table[4] = {1, 2, 3, 4}; return __shfl_sync(~0u, table[v], 0);", True),
    ],
)
def test_idle_threads_run_a_helper_unguarded_only_if_no_value_can_harm_it(body, takes_flag):
    kernel = "__global__ void k(int *x) { if (threadIdx.x < 32) x[threadIdx.x] = helper(x[threadIdx.x]); }"
    port = pk.loads(f"__device__ int helper(int v) {{ {body} }}\n{kernel}").translate("sycl")
    assert ("bool active = true" in port.code) == takes_flag and {note.id for note in port.notes} == {"early-return"}


def test_warps_that_part_beyond_repair_get_sub_groups_of_32():
    source = "__global__ void k(int *x) { do { if (threadIdx.x < 32) x[0] = __shfl_sync(~0u, 1, 0); } while (x[1]); }"
    assert notes(source) == [(1, "sub-group-size")]
    assert "reqd_sub_group_size(32)" in pk.loads(source).translate("sycl").code


@pytest.mark.parametrize(
    "body",
    [
        "if (blockIdx.x > 0) __syncthreads();",
        "if (threadIdx.x == 0) x[0] = 1; __syncthreads();",
        "if (threadIdx.x < 32) x[0] = __shfl_sync(0xFFFFFFFFu, 1, 0);",
        "__syncthreads(); if (threadIdx.x) return; x[0] = 1;",
    ],
)
def test_sound_code_gets_no_warning(body):
    assert {name for _, name in notes(f"__global__ void k(int *x) {{\n{body}\n}}")} <= {"early-return"}


def test_nothing_is_dropped_in_silence():
    source = """#define API(name) cuda##name
        __device__ int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
        #ifdef OTHER
        __global__ void unseen() { cudaIpcGetMemHandle(0, 0); }
        #endif
        __global__ void k() {}
        void *pointer = (void *)k;"""
    assert notes(source) == [(1, "pasted-name"), (2, "recursion"), (4, "not-compiled"), (7, "kernel-pointer")]
    assert notes("\ntemplate <class T> __constant__ T mask[4];") == [(2, "unsupported")]
    assert notes(source, "hip") == [(4, "not-compiled")]


@pytest.mark.parametrize(
    ("source", "note", "reason"),
    [
        ('__global__ void k(int *x) {\nasm("wgmma.fence.sync.aligned;"); }', "inline-ptx", "Hopper's wgmma"),
    ],
)
def test_what_cannot_be_run_is_refused_by_construct_and_line(source, note, reason):
    assert (2, note) in notes(source, "hip") and (2, note) in notes(source, "sycl")
    report = pk.loads(source + "\nint main() {}").verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "inconclusive"}
    assert "cell.cu:2: error" in report.reasons["hip"] and reason in report.reasons["hip"]


def test_a_constructor_that_needs_indices_keeps_blocks_in_rows():
    source = """struct Place { int row; __device__ Place() : row(threadIdx.y) {} };
        __global__ void k(int *x) { x[0] = __shfl_sync(~0u, Place().row, 0); }"""
    assert {name for _, name in notes(source)} == {"extension", "block-rows"}
    assert "shaped_item" not in pk.loads(source).translate("sycl").code


def test_a_pasted_prefix_is_swapped_for_hip_where_that_is_enough():
    source = "#define API(name) cuda##name\nvoid f(void *p) { API(Free)(p); }"
    assert "#define API(name) hip##name" in pk.loads(source).translate("hip").code
    assert "hipHostFree(p);" in pk.loads(source.replace("Free", "FreeHost")).translate("hip").code


def test_the_users_own_half_and_texture_stay():
    own = "#define MID half + texture + hexp(1)\nint texture;\nint f(int half, int hexp) { return half; }"
    assert own in pk.loads(f"#include <cuda_fp16.h>\n{own}").translate("sycl").code


def test_host_min_of_floats_does_not_become_hips_integer_min():
    code = (
        pk.loads("float f(float a, size_t n) { return min(a, 0.5f) + max(n, size_t(2)) + min(1, 2); }")
        .translate("hip")
        .code
    )
    assert "std::fmin(a, 0.5f) + std::max<unsigned long>(n, size_t(2)) + min(1, 2)" in code
