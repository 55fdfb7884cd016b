"""cuBLASLt's matmul: against NumPy, and wrong ports."""

import pytest

import porting_kit as pk
from tests.modern.library_programs import edited
from tests.modern.matmul_calls import MatmulCalls

SLOW = pytest.mark.slow
# It casts cuBLAS's handle, and gives no C.
LAYER = """#include <cublasLt.h>
#include <cstdio>
int main() {
    float *a, *b, *d, *bias, one = 1, zero = 0;
    cudaMallocManaged(&a, 64), cudaMallocManaged(&b, 64), cudaMallocManaged(&d, 64), cudaMallocManaged(&bias, 16);
    for (int i = 0; i < 16; ++i) a[i] = i % 5 - 2, b[i] = i % 3 - 1, d[i] = 0, bias[i % 4] = i % 4 * 0.25f;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t square;
    cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatrixLayoutCreate(&square, CUDA_R_32F, 4, 4, 4);
    const cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_GELU_BIAS;
    cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
    cublasLtMatmul(reinterpret_cast<cublasLtHandle_t>(handle), product, &one, a, square, b, square,
                   &zero, nullptr, square, d, square, nullptr, nullptr, 0, 0);
    cudaDeviceSynchronize();
    printf("%g\\n", d[5]);
}"""
# Each launch makes y = 6 x, and then solves 2 x = y.
CAPTURED = """#include <cublasLt.h>
#include <cusparse.h>
#include <cstdio>
int main() {
    float *v, alpha = 3, one = 1, zero = 0;
    int *indices;
    cudaMallocManaged(&v, 1024), cudaMallocManaged(&indices, 8);
    float *two = v, *x = v + 64, *y = v + 128;
    *two = 2, *x = 1, indices[0] = 0, indices[1] = 1;
    cudaStream_t stream;
    cublasLtHandle_t light;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t one_by_one;
    cudaStreamCreate(&stream), cublasLtCreate(&light);
    cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatrixLayoutCreate(&one_by_one, CUDA_R_32F, 1, 1, 1);
    cusparseHandle_t handle;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t in, out;
    cusparseSpSVDescr_t solver;
    cusparseCreate(&handle), cusparseSetStream(handle, stream), cusparseSpSV_createDescr(&solver);
    cusparseCreateCoo(&a, 1, 1, 1, indices, indices, two, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&in, 1, y, CUDA_R_32F), cusparseCreateDnVec(&out, 1, x, CUDA_R_32F);
    const cusparseOperation_t op = CUSPARSE_OPERATION_NON_TRANSPOSE;
    size_t bytes;
    void *room;
    cusparseSpSV_bufferSize(handle, op, &one, a, in, out, CUDA_R_32F, CUSPARSE_SPSV_ALG_DEFAULT, solver, &bytes);
    cudaMalloc(&room, bytes);
    cusparseSpSV_analysis(handle, op, &one, a, in, out, CUDA_R_32F, CUSPARSE_SPSV_ALG_DEFAULT, solver, room);
    cudaGraph_t graph;
    cudaGraphExec_t steps;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cublasLtMatmul(light, product, &alpha, two, one_by_one, x, one_by_one, &zero, y, one_by_one, y, one_by_one,
                   nullptr, nullptr, 0, stream);
    cusparseSpSV_solve(handle, op, &one, a, in, out, CUDA_R_32F, CUSPARSE_SPSV_ALG_DEFAULT, solver);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&steps, graph, 0);
    alpha = 0, cublasLtMatrixLayoutDestroy(one_by_one), cublasLtMatmulDescDestroy(product);
    cudaStreamSynchronize(stream);
    printf("%g ", *x);
    for (int i = 0; i < 3; ++i) cudaGraphLaunch(steps, stream);
    cudaStreamSynchronize(stream);
    printf("%g\\n", *x);
    cusparseSpSV_destroyDescr(solver);
}"""


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=SLOW)])
def test_every_epilogue_and_type(to):
    report = MatmulCalls(beyond_rocm_6=False).verify(to)
    assert report.ok, report


@SLOW
def test_what_rocm_6_lacks_is_computed_but_only_passes_in_sycl():
    calls = MatmulCalls(beyond_rocm_6=True)
    assert calls.verify("sycl").ok
    report = calls.verify("hip")
    assert report.verdicts == {"hip": "inconclusive"} and report.reason_codes["hip"][0] == "needs-newer-rocm"
    notes = [note for note in pk.loads(calls.text).translate("hip").notes if note.id == "newer-rocm"]
    assert len({note.message for note in notes}) == 3


@SLOW
def test_both_ports_of_a_layer_pass():
    report = pk.loads(LAYER).verify(timed=False)
    assert report.ok, report


@SLOW
def test_a_matmul_and_a_triangular_solve_are_captured_into_a_graph():
    report = pk.loads(CAPTURED).verify(timed=False)
    assert report.ok and set(report.stdout.values()) == {"1 27\n"}, report


@SLOW
@pytest.mark.parametrize(
    ("to", "old", "new"),
    [
        pytest.param("hip", "(lt_handle_for(handle))", "(handle)", id="hipBLAS's handle"),
        pytest.param("hip", "&zero, d,", "&zero, nullptr,", id="no C"),
        pytest.param("hip", "EPILOGUE_GELU_BIAS", "EPILOGUE_RELU_BIAS", id="another activation"),
        pytest.param("sycl", "(x + Sum(0.044715) * x * x * x)", "(Sum(1.0666) * x)", id="GELU by a sigmoid"),
    ],
)
def test_a_wrong_port_is_different(to, old, new):
    assert edited(pk.loads(LAYER), to, old, new).verdicts == {to: "different"}
