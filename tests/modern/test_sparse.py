"""cuSPARSE: its routines against NumPy, what it refuses, and wrong ports."""

from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.features import sparse
from porting_kit.monitor import Monitor
from porting_kit.toolchains import rocm
from tests.amd.test_toolchain import installed
from tests.libraries.test_in_streams import recorded
from tests.modern.library_programs import edited, parameters_in_rocm
from tests.modern.sparse_calls import SparseCalls

CASE = Path(__file__).with_name("cases") / "sparse_csr.cu"
SLOW = pytest.mark.slow
# y = A x, in managed memory. Its argument is a mistake to make.
PRODUCT = """#include <cusparse.h>
#include <cstdio>
int main(int count, char **words) {
    const char mistake = count > 1 ? *words[1] : 0;
    int *offsets, *columns;
    float *values, *x, *y, one = 1, zero = 0;
    cudaMallocManaged(&offsets, 12), cudaMallocManaged(&columns, 8), cudaMallocManaged(&values, 8);
    cudaMallocManaged(&x, 8), cudaMallocManaged(&y, 8);
    for (int i = 0; i < 2; ++i) offsets[i] = i, columns[i] = 1 - i, values[i] = i + 2, x[i] = i + 4, y[i] = 0;
    offsets[2] = 2, columns[0] += mistake == 'i';
    cusparseHandle_t handle;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t in, out;
    cusparseCreate(&handle);
    const cudaDataType type = mistake == 'h' ? CUDA_R_16F : CUDA_R_32F;
    cusparseCreateCsr(&a, 2, 2, 2, offsets, columns, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, type);
    cusparseCreateDnVec(&in, 2, x, type), cusparseCreateDnVec(&out, 2, y, type);
    size_t bytes;
    void *room = nullptr;
    cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, in, &zero, out, type,
                            CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
    cudaMalloc(&room, bytes);
    cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, in, &zero, out, type,
                 CUSPARSE_SPMV_ALG_DEFAULT, room);
    one = 7, cusparseDestroySpMat(a), cusparseDestroyDnVec(in), cusparseDestroyDnVec(out);
    cudaDeviceSynchronize();
    printf("%g %g, with %zu bytes\\n", y[0], y[1], bytes);
}"""


@pytest.mark.parametrize(
    ("to", "letters"), [("hip", "C"), pytest.param("hip", "SDZ", marks=SLOW), pytest.param("sycl", "SDCZ", marks=SLOW)]
)
def test_every_routine(to, letters):
    report = SparseCalls(letters).verify(to)
    assert report.ok, report


def test_a_call_owns_its_arguments_and_bad_ones_are_named(run):
    program = pk.loads(PRODUCT)
    assert run(program).stdout.startswith("10 12,")
    assert "sparse::gemv, by an index of its sparse matrix, reaches outside" in run(program, args=("index",)).stderr
    narrow = run(program, args=("half",))
    assert (
        narrow.outcome.status
        and "sparse::gemv with integers or 16-bit floats as values is not covered" in narrow.stderr
    )


@SLOW
def test_the_checker_gives_the_line_of_an_index_out_of_range():
    findings = pk.loads(PRODUCT).check(args=["index"]).findings
    assert findings[["kind", "line"]].values.tolist() == [["out-of-bounds", 24]]


@SLOW
def test_a_workspaces_size_is_not_compared():
    """A buffer that is called `buffer` is not paired by its name."""
    report = pk.loads(PRODUCT.replace("room", "buffer")).verify(to="sycl", timed=False)
    assert report.verdicts == {"sycl": "identical"} and report.stdout["sycl"] != report.stdout["cuda"], report


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("hipDeviceSynchronize();", "", id="no wait"),
        pytest.param("hipMalloc(&room, bytes);", "", id="no workspace", marks=SLOW),
        pytest.param(
            "SpMV(handle, HIPSPARSE_OPERATION_NON_", "SpMV(handle, HIPSPARSE_OPERATION_", id="transposed", marks=SLOW
        ),
        pytest.param("ALG_DEFAULT, room", "COO_ALG1, room", id="an algorithm for another format", marks=SLOW),
        pytest.param("INDEX_BASE_ZERO", "INDEX_BASE_ONE", id="base", marks=SLOW),
    ],
)
def test_a_wrong_hip_port_is_different(old, new):
    assert edited(pk.loads(PRODUCT), "hip", old, new).verdicts == {"hip": "different"}


@SLOW
def test_a_sycl_port_that_ignores_the_padding_is_different():
    assert edited(pk.load(CASE), "sycl", "WIDTH, LDB, db", "WIDTH, WIDTH, db").verdicts == {"sycl": "different"}


def test_a_routine_that_is_not_covered_is_refused_at_its_line():
    program = pk.loads("#include <cusparse.h>\nint main() {\n    cusparseSpGEMM_createDescr(nullptr);\n}")
    for to in ("hip", "sycl"):
        assert [(note.line, note.severity) for note in program.translate(to).notes] == [(3, "error")]
    assert "hipsparseSpGEMM_createDescr" in program.translate("hip").code


def test_the_recorder_finds_each_workspace_where_amds_header_has_it():
    for routine, place in sparse.WORKSPACE_PLACES.items():
        assert "buffer" in parameters_in_rocm(f"hipsparse{routine}")[place].lower(), routine
        query = f"hipsparse{routine.removesuffix('_analysis')}_bufferSize"
        assert f"given[{len(parameters_in_rocm(query)) - 1}]" in sparse.LIBRARY.calls.afterwards(query)


def test_an_installed_rocm_without_it_serves_other_programs(tmp_path, monkeypatch):
    installed(tmp_path, (7, 1, 5))
    (tmp_path / "include/hipsparse").rmdir()
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))
    assert rocm.find(Monitor()).version == (7, 1, 5)
    assert (rocm.find(Monitor(), [sparse.LIBRARY]).root / "include/hipsparse/hipsparse.h").is_file()


@SLOW
def test_random_rounding_moves_a_long_sum_further_than_a_short_one():
    """Or a right port of conjugate gradients, whose library adds in another order, would be `different`."""
    text = """#include <cublas_v2.h>
    #include <cstdio>
    int main() {
        float *ones, sum;
        cudaMallocManaged(&ones, 4 << 20);
        for (int i = 0; i < 1 << 20; ++i) ones[i] = 1;
        cublasHandle_t handle;
        cublasCreate(&handle);
        for (int round = 0; round < 8; ++round)
            for (int n : {64, 1 << 20}) cublasSasum(handle, n, ones, 1, &sum), printf("%g ", (sum / n - 1) * 0x1p23);
    }"""
    errors = [abs(float(word)) for word in recorded(text, PK_ROUNDING="1").stdout.split()]
    assert max(errors[::2]) < 10 < max(errors[1::2]) < 100
