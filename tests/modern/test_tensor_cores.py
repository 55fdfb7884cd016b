"""wmma in all three dialects, against NumPy and the PTX manual."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.errors import BuildError
from tests.hardware.test_vendor_compilers import compile_by_nvcc

PROGRAMS = Path(__file__).with_name("tensor_cores")
WARPS, IDLE_WARP, LD = 5, 2, 48  # as in products.cuh
SHAPES = (16, 16, 16), (32, 8, 16), (8, 32, 16)
slow = pytest.mark.slow


@dataclass(frozen=True)
class Product:
    shape: tuple[int, int, int]
    types: tuple[str, str, str]  # of the operands, of C and of D
    layouts: tuple[str, str, str, str]

    @property
    def call(self):
        a, b, c, d = self.layouts
        given = ", ".join([*map(str, self.shape), *self.types])
        return f"show<{given}, tc::{a}_major, tc::{b}_major>(tc::mem_{c}_major, tc::mem_{d}_major);"

    def expected(self):
        (m, n, k), (operands, before, after) = self.shape, self.types
        memory = [numbers(*pair) for pair in ((operands, 2), (operands, 3), (before, 5), (after, 7))]
        views = (own if layout == "row" else own.mT for own, layout in zip(memory, self.layouts, strict=True))
        a, b, c, d = views
        for warp in set(range(WARPS)) - {IDLE_WARP}:
            d[warp, :m, :n] = a[warp, :m, :k] @ b[warp, :k, :n] + c[warp, :m, :n]
        return memory[3].ravel()


def numbers(kind, seed):
    index = np.arange(WARPS * 32 * LD).reshape(WARPS, 32, LD)
    drawn = (index * index % 1009 * seed + index) % 1013
    whole = {"signed char": np.int8, "unsigned char": np.uint8, "int": np.int32}.get(kind)
    return drawn.astype(whole).astype(float) if whole else (drawn % 17 - 8) / 4


def all_products():
    types = [("half", "float", "float"), ("half", "half", "half"), ("__nv_bfloat16", "float", "float")]
    types += [(operands, "int", "int") for operands in ("signed char", "unsigned char")]
    kinds = [*itertools.product(SHAPES, types)]
    kinds += [(SHAPES[0], ("half", "half", "float")), (SHAPES[0], ("half", "float", "half"))]
    kinds += [((16, 16, 8), ("tc::precision::tf32", "float", "float")), ((8, 8, 4), ("double",) * 3)]
    layouts = list(itertools.product(("row", "col"), repeat=4))
    return [Product(*kind, layouts[7 * number % 16]) for number, kind in enumerate(kinds)]


def products_program(products):
    calls = "\n".join(product.call for product in products)
    return pk.loads(f"{(PROGRAMS / 'products.cuh').read_text()}\nint main() {{\n{calls}\n}}\n")


def rows_of(result):
    assert result.outcome.status == 0, result.outcome.stderr
    return [np.array(line.split(), float) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("dialect", "widths"),
    [
        ("cuda", [32]),
        pytest.param("hip", [32, 64], marks=slow),
        pytest.param("sycl", [32], marks=slow),
    ],
)
def test_each_type_shape_and_layout_multiplies_as_numpy_does(run, dialect, widths):
    products = all_products()
    program = products_program(products)
    for lanes in widths:
        for product, row in zip(products, rows_of(run(program, dialect, lanes)), strict=True):
            np.testing.assert_array_equal(row, product.expected(), err_msg=f"{product} at {lanes} lanes")


@slow
@pytest.mark.parametrize("dialect", ["cuda", "hip"])
def test_nvcc_takes_each_of_them_too(dialect, tmp_path):
    compile_by_nvcc(products_program(all_products()), dialect, tmp_path)


def manuals_places():
    """Rows and columns by lane and element, from the manual's figures for mma.m16n8k16 and mma.m16n8k8."""
    group, thread = np.divmod(np.arange(32), 4)
    pair = [2 * thread, 2 * thread + 1]
    a = [(row, column + right) for right in (0, 8) for row in (group, group + 8) for column in pair]
    b = [(row + down, group + right) for right in (0, 8) for down in (0, 8) for row in pair]
    short_a = [(group, thread), (group + 8, thread), (group, thread + 4), (group + 8, thread + 4)]
    short_b = [(thread, group), (thread + 4, group), (thread, group + 8), (thread + 4, group + 8)]
    return a + a, b + b, a, short_a, short_b


@pytest.mark.parametrize("dialect", ["cuda", pytest.param("hip", marks=slow), pytest.param("sycl", marks=slow)])
def test_elements_are_where_nvidia_has_them_and_round_and_saturate_as_there(run, dialect):
    *shown, above, below = rows_of(run(pk.load(PROGRAMS / "elements.cu"), dialect))
    *tiles, truncated, rounded, ties = (row.reshape(32, 16) for row in shown)
    for tile, places in zip(tiles, manuals_places(), strict=True):
        numbered = [16 * row + column for row, column in places] + [np.full(32, -1)] * (16 - len(places))
        np.testing.assert_array_equal(tile, np.transpose(numbered))
    assert (truncated[:, :8] == 1).all() and (rounded[:, :8] == 1 + 2**-10).all()
    np.testing.assert_array_equal(ties[:, :8].ravel(), -1 - np.floor(np.arange(256) / 4 + 0.5) / 1024)
    whole = 2**31 - 6 + 16 * 100 * 100
    assert [*above, *below] == [whole - 2**32, 2**31 - 1, 2**32 - whole, -(2**31)]


@slow
@pytest.mark.checked
def test_macros_templates_and_warps_that_part_port_at_either_width():
    report = pk.load(PROGRAMS / "spellings.cu").verify(timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    assert "Sub-groups: of 32 and 64" in report.basis["sycl"]
    tiles = (np.arange(1024) ** 2 % 23 - 11).reshape(4, 16, 16)
    uneven = [tiles[:warp].sum(0) @ tiles[warp] + (warp > 0) for warp in range(4)]
    np.testing.assert_array_equal(np.array(report.stdout["cuda"].split(), int), np.ravel([uneven, (tiles @ tiles).mT]))


def test_ports_keep_the_calls_and_say_where_they_use_no_matrix_unit():
    program = pk.load(PROGRAMS / "spellings.cu")
    hip, sycl = program.translate("hip"), program.translate("sycl")
    assert "nvcuda" not in hip.code + sycl.code and "wmma::mma_sync(sum, a[i], b, sum);" in hip.code
    assert "wmma::mma_sync({item, inside}, sum, a[i], b, sum);" in sycl.code
    assert "mfma_f32_16x16x16f16" in hip.code and "mfma_i32" not in hip.code
    for port, counterpart in ((hip, "rocWMMA"), (sycl, "joint_matrix")):
        assert all(note.severity == "info" for note in port.notes), port.notes
        assert [counterpart in note.message for note in port.notes if note.id == "matrix-units"] == [True]


KERNEL = """#include <mma.h>
using namespace nvcuda;
__global__ void k(half *a, float *c, int choice) {
    __shared__ float staged[256];
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum = {};
    %s
}
int main(int, char **given) {
    half *a;
    float *c;
    cudaMalloc(&a, 1024), cudaMalloc(&c, 1024), cudaMemset(a, 0, 1024);
    k<<<1, 64>>>(a, c, given[1] ? atoi(given[1]) : 0);
    printf("%%d", cudaDeviceSynchronize());
}
"""


def test_a_misaligned_tile_or_a_missing_lane_ends_the_kernel_at_its_line(run):
    load = "wmma::load_matrix_sync(left, a + (choice == 1 ? 4 : 8), choice == 2 ? 20 : 24);"
    program = pk.loads(KERNEL % f"if (choice != 3 || threadIdx.x != 40) {load}")
    results = [run(program, args=[str(choice)]) for choice in range(4)]
    assert [result.stdout for result in results] == ["0", "716", "716", "719"]
    assert all("cell.cu:7: " in result.stderr for result in results[1:])


def test_the_checker_sees_a_tiles_loads_and_stores():
    statements = """wmma::load_matrix_sync(left, a, 40), c[threadIdx.x] = left.x[7];
    sum.x[0] = threadIdx.x, wmma::store_matrix_sync(staged, sum, 16, wmma::mem_row_major);"""
    findings = pk.loads(KERNEL % statements).check().findings
    assert set(zip(findings.line, findings.kind, strict=True)) == {(7, "out-of-bounds"), (8, "race")}


def test_sub_byte_types_are_refused_by_name(run):
    program = pk.loads(
        KERNEL % "wmma::fragment<wmma::matrix_a, 8, 8, 32, wmma::experimental::precision::s4, wmma::row_major> t;"
    )
    assert (7, "unported") in [(note.line, note.id) for note in program.translate("sycl").notes]
    with pytest.raises(BuildError, match=r"cell.cu:7: .*'experimental'"):
        run(program)


def test_loops_over_fragments_stay_as_they_are_after_an_early_return():
    loops = """if (threadIdx.x >= choice) return;
    for (int i = 0; i < 8; ++i) sum.x[i] = i;
    for (int i = 0; i < 2; ++i) wmma::store_matrix_sync(c + 256 * i, sum, 16, wmma::mem_row_major);"""
    code = pk.loads(KERNEL % loops).translate("sycl").code
    assert "for (int i = 0; i < 2; ++i) wmma::store_matrix_sync({item, active}, c + 256 * i, sum" in code


def test_a_kernel_under_an_architecture_test_is_ported_though_the_host_has_its_own_grid_dim():
    guarded = """\n#if __CUDA_ARCH__ >= 700
    if (threadIdx.y < gridDim.x) wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);\n#endif"""
    port = pk.loads((KERNEL % guarded).replace("k<<<1,", "dim3 gridDim;\n    k<<<gridDim,")).translate("sycl")
    assert re.search(r"get_group_range.*wmma::store_matrix_sync\(item, c,", port.code) and "dim3 gridDim;" in port.code
    assert {note.id for note in port.notes if note.severity != "info"} == {"sub-group-size"}


def test_a_program_may_have_a_wmma_of_its_own(run):
    text = (KERNEL % "wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);").replace("using namespace nvcuda;", "")
    program = pk.loads(re.sub(r"\bk\b", "wmma", text.replace("wmma::", "nvcuda::wmma::")))
    assert "wmma_::store_matrix_sync(c, sum, 16, wmma_::mem_row_major)" in program.translate("hip").code
    assert "void wmma(half *a" in program.translate("hip").code


OF_HALVES = {"STORED": "half", "OPERAND": "half", "STEP": 16, "SUM": "float"}
OF_TF32 = {"STORED": "float", "OPERAND": "wmma::precision::tf32", "STEP": 8, "SUM": "float"}
BY_LOOPS = """for (int i = threadIdx.x; i < 256; i += 64) {
    %s sum = 0;
    for (int k = DEPTH - 1; k >= 0; --k) sum = float(sum) + %s(a[i / 16 * DEPTH + k]) * float(b[i %% 16 * DEPTH + k]);
    c[i] = sum;
}"""
BY_MFMA = """using Part = _Float16 __attribute__((ext_vector_type(4)));
const int line = threadIdx.x %% 16, quarter = threadIdx.x / 16;
float __attribute__((ext_vector_type(4))) sum = {};
for (int k = line * DEPTH + 4 * quarter; k < (line + 1) * DEPTH; k += 16)
    sum = __builtin_amdgcn_mfma_f32_16x16x16f16(*(const Part *)&a[k], *(const Part *)&b[k], sum, 0, 0, 0);
for (int i = 0; i < 4; ++i) c[(%s) * 16 + line] = sum[i];"""
BFLOAT = "[](float x) { return __uint_as_float(__float_as_uint(x) >> 16 << 16); }"
IN_HALF = OF_HALVES | {"SUM": "half"}
RIGHT, UNSURE, WRONG = {"close"}, {"close", "inconclusive"}, {"different"}
PORTS = {
    "mfma": (OF_HALVES, BY_MFMA % "4 * quarter + i", RIGHT),
    "sums in half": (OF_HALVES, BY_LOOPS % ("half", "float"), WRONG),
    "mfma with the layout of doubles": (OF_HALVES, BY_MFMA % "4 * i + quarter", WRONG),
    "backwards": (OF_HALVES, BY_LOOPS % ("float", "float"), RIGHT),
    "one term is 0.1% off": (OF_HALVES, BY_LOOPS % ("float", "(k == 9 ? 1.001f : 1) * float"), WRONG),
    "wider sums": (IN_HALF, BY_LOOPS % ("float", "float"), UNSURE),
    "a term is lost in half": (IN_HALF, BY_LOOPS % ("float", "(k != 9) * float"), WRONG),
    "float for TF32": (OF_TF32, BY_LOOPS % ("float", "float"), UNSURE),
    "bfloat16 for TF32": (OF_TF32, BY_LOOPS % ("float", BFLOAT), WRONG),
}


@pytest.mark.parametrize(
    ("defines", "body", "verdicts"),
    [pytest.param(*PORTS[name], id=name, marks=[slow] * (number > 1)) for number, name in enumerate(PORTS)],
)
def test_a_port_may_sum_in_another_order_but_not_otherwise(tmp_path, defines, body, verdicts):
    program = pk.load(PROGRAMS / "cancelling.cu", defines=defines)
    (port := tmp_path / "port.hip").write_text(re.sub(r"(?s)// begin.*// end", body, program.translate("hip").code))
    report = program.verify(hip=port, to="hip", arch="gfx942", timed=False)
    assert report.verdicts["hip"] in verdicts, report


@slow
@pytest.mark.parametrize(
    ("dialect", "old", "new"),
    [
        ("hip", "if (__ballot(true) != ~0ull) return false;", ""),
        ("hip", "__shfl(word, source, warp_lanes)", "__shfl(word, source)"),
        ("hip", "stride, order);\n    warp_barrier();", "stride, order);"),
        ("sycl", "get_local_linear_id() % warp_lanes), active", "get_local_linear_id()), active"),
        ("sycl", "stride, order);\n    sycl::group_barrier(lane.group);", "stride, order);"),
    ],
)
def test_a_port_that_is_right_only_at_32_lanes_or_in_lockstep_does_not_pass(tmp_path, dialect, old, new):
    program = pk.load(PROGRAMS / "spellings.cu")
    code = program.translate(dialect).code
    assert old in code
    (port := tmp_path / {"hip": "port.hip", "sycl": "port.cpp"}[dialect]).write_text(code.replace(old, new))
    report = program.verify(**{dialect: port}, to=dialect, timed=False)
    assert report.verdicts[dialect] == "different", report


@pytest.mark.slow
def test_subnormal_factors_survive_on_gfx90a_only_if_the_port_avoids_mfma_for_them():
    program = pk.loads("""#include <mma.h>
    using namespace nvcuda;
    __global__ void k(const half *a, const half *b, float *c) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
        wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
        wmma::load_matrix_sync(left, a, 16), wmma::load_matrix_sync(right, b, 16), wmma::fill_fragment(sum, 0);
        wmma::mma_sync(sum, left, right, sum);
        wmma::store_matrix_sync(c + threadIdx.x / 32 * 256, sum, 16, wmma::mem_row_major);
    }""")
    a, b, c = np.full(256, 2**-20, np.float16), np.full(256, 1024, np.float16), np.zeros(512, np.float32)
    port = program.translate("hip").code
    results = [
        program.kernels["k"][1, 64].verify(a, b, c, to="hip", hip=own, arch="gfx90a", timed=False).arrays["hip"]["c"]
        for own in (port, port.replace("0x1p-14f", "0.0f"))
    ]
    assert (results[0] == 2**-6).all() and not results[1].any()
