"""cuBLAS's modes as numbers, which are others in hipBLAS and oneMKL."""

import pytest

import porting_kit as pk

AS_NUMBERS = """#include <cublas_v2.h>
#include <cstdio>
#include <iostream>
template <class Real> struct Test { cublasOperation_t op; cublasFillMode_t fill; Real alpha; };
template <class Real> void show(const Test<Real> *test) { printf("%d %d ", (unsigned int)test->op, test->fill); }
const char *title(cublasOperation_t op) {
    switch (op) {
    case CUBLAS_OP_N: return "plain";
    case CUBLAS_OP_T: return "turned";
    default: return op == CUBLAS_OP_C ? "adjoint" : "?";
    }
}
int main(int count, char **) {
    const Test<float> given = {CUBLAS_OP_C, CUBLAS_FILL_MODE_LOWER};
    show(&given), printf("%c ", "NTC"[given.op]);
    std::cout << CUBLAS_SIDE_RIGHT << (CUBLAS_DIAG_UNIT ? " unit " : " other ");
    const int kept = CUBLAS_OP_T;
    printf("%s %s ", title(cublasOperation_t(kept)), title((cublasOperation_t)(count + 1)));
    switch (given.fill) { case 0: printf("lower "); break; default: printf("upper "); }
    switch (kept) { case CUBLAS_OP_T: printf("1 "); }
    printf("%d %d %d", static_cast<cublasFillMode_t>(count) == CUBLAS_FILL_MODE_UPPER,
           cublasDiagType_t(count) == CUBLAS_DIAG_UNIT, cublasSideMode_t(count - 1) != CUBLAS_SIDE_LEFT);
}"""


@pytest.mark.parametrize("dialect", ["cuda", "hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_a_mode_keeps_cudas_number(dialect, run):
    assert run(pk.loads(AS_NUMBERS), dialect).stdout == "2 0 C 1 unit turned adjoint lower 1 1 1 0"


def test_modes_that_are_only_told_apart_stay_as_they_are():
    code = pk.loads(AS_NUMBERS).translate("hip").code
    assert "switch (op) {\n    case HIPBLAS_OP_N:" in code and "op == HIPBLAS_OP_C ?" in code


@pytest.mark.parametrize(
    "use",
    [
        "#define NUMBER(op) int(op)\nint f() { return NUMBER(CUBLAS_OP_T); }",
        "template <class T> int number(T mode) { return mode; }\nint f() { return number(CUBLAS_OP_T); }",
        "void f(cublasLtMatmulDesc_t product) {\nint32_t op = CUBLAS_OP_T;"
        " cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &op, sizeof op); }",
    ],
    ids=["macro", "template", "attribute"],
)
def test_where_one_conversion_cannot_be_rewritten_none_is(use):
    back = "cublasOperation_t back(int number) { return (cublasOperation_t)number; }"
    port = pk.loads(f"#include <cublasLt.h>\n{use}\n{back}").translate("hip")
    assert "enum-number" in [note.id for note in port.notes] and "operation_number" not in port.code
