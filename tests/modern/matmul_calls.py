"""cuBLASLt's matmul with each epilogue, type and layout, against NumPy."""

import numpy as np

from tests.modern.library_programs import PADDING, Program, padded

# A bfloat16 is held as its bits.
TYPES = {"16F": np.float16, "16BF": np.uint16, "32F": np.float32, "64F": np.float64, "8I": np.int8, "32I": np.int32}
EPILOGUES = "DEFAULT", "RELU", "BIAS", "RELU_BIAS", "GELU", "GELU_BIAS", "GELU_AUX", "GELU_AUX_BIAS"
_ROUNDING = {"16F": 2**-11, "16BF": 2**-8, "32F": 1e-6, "64F": 1e-14, "32I": 0}
M, N, K = 8, 4, 12


def stored_as(kind, values):
    values = np.asarray(values)
    return (values.astype(np.float32).view(np.uint32) >> 16 if kind == "16BF" else values).astype(TYPES[kind])


def gelu(x):
    """As cuBLAS's manual defines it."""
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


class MatmulCalls(Program):
    """With `beyond_rocm_6`, it has the calls that hipBLASLt gained later, and otherwise the rest."""

    def __init__(self, beyond_rocm_6):
        super().__init__("cublasLt.h", "CUBLAS_STATUS_SUCCESS")
        self.handle, self.stream = self.fresh("cublasLtHandle_t"), self.fresh("cudaStream_t")
        self.precisions = set()
        self.call("cublasLtCreate", f"&{self.handle}")
        self.add(f"cudaStreamCreate(&{self.stream});")
        if beyond_rocm_6:
            for by_rows in ("abcd", "a", "bc", "d"):
                self.matmul(by_rows=by_rows, flips="a", epilogue="RELU")
            self.matmul(on_device=True)
            self.matmul("16F", "16F", "16F")
        else:
            self.of_column_major_matrices()
        self.call("cublasLtDestroy", self.handle)
        for kind in ("MatmulDescAttributes", "MatrixLayoutAttribute", "MatmulPreferenceAttributes", "MatmulAlgo"):
            self.fresh(f"cublasLt{kind}_t")

    def of_column_major_matrices(self):
        for number, epilogue in enumerate(EPILOGUES):
            self.matmul(epilogue=epilogue, flips=("", "a", "b", "ab")[number % 4], batches=1 + number % 3)
        self.matmul(in_place=True, batches=2)
        self.matmul(beta=0)
        self.matmul(beta=0, epilogue="BIAS", in_place=True)
        self.matmul("64F", "64F", "64F", epilogue="GELU_BIAS")
        self.matmul("8I", "32I", "32I", flips="a")
        self.matmul("8I", "32F", flips="a")
        for narrow in ("16F", "16BF"):
            self.matmul(narrow, narrow, epilogue="GELU_AUX_BIAS")
            self.matmul(narrow, narrow, epilogue="RELU_BIAS", bias_type="32F")
            self.matmul(narrow, "32F", flips="b")
        self.call("cublasCreate", f"&{(plain := self.fresh('cublasHandle_t'))}")
        self.matmul(beta=0, has_c=False, handle=f"(cublasLtHandle_t){plain}")

    def set(self, kind, of, attribute, declaration, value):
        variable, asked, written = self.fresh(declaration), self.fresh(declaration), self.fresh("size_t")
        self.add(f"{variable} = {value};")
        self.call(f"cublasLt{kind}SetAttribute", of, attribute, f"&{variable}", f"sizeof {variable}")
        self.call(f"cublasLt{kind}GetAttribute", of, attribute, f"&{asked}", f"sizeof {asked}", f"&{written}")
        self.require(f"{asked} == {variable} && {written} == sizeof {asked}")

    def operand(self, kind, batch, by_rows):
        """Its buffer and its layout."""
        parts = [padded(matrix, by_rows, 4) for matrix in batch]
        buffer, layout = (
            self.on_device(stored_as(kind, [memory for memory, _ in parts])),
            self.fresh("cublasLtMatrixLayout_t"),
        )
        self.call("cublasLtMatrixLayoutCreate", f"&{layout}", f"CUDA_R_{kind}", *batch[0].shape, parts[0][1])
        if by_rows:
            self.set("MatrixLayout", layout, "CUBLASLT_MATRIX_LAYOUT_ORDER", "cublasLtOrder_t", "CUBLASLT_ORDER_ROW")
        if len(batch) > 1:
            self.set("MatrixLayout", layout, "CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT", "int", len(batch))
            self.set("MatrixLayout", layout, "CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET", "int64_t", len(parts[0][0]))
        return buffer, layout

    def expect_batch(self, title, kind, buffer, batch, by_rows=False):
        expected = np.concatenate([padded(matrix, by_rows, 4)[0] for matrix in batch])

        def check(actual):
            actual = (actual.astype(np.uint32) << 16).view(np.float32) if kind == "16BF" else actual
            np.testing.assert_allclose(actual.astype(float), expected, _ROUNDING[kind], _ROUNDING[kind] / 10)

        self.check(title, check, buffer)

    def matmul(
        self,
        given="32F",
        made="32F",
        sums="32F",
        *,
        epilogue="DEFAULT",
        flips="",
        by_rows="",
        batches=1,
        beta=-1,
        **how,
    ):
        self.precisions.add((given, made, sums))
        scale = 8 if given == "8I" else 1 / 2
        a, b, c = (self.random("D", batches, *shape) * scale for shape in ((M, K), (K, N), (M, N)))
        self.call(
            "cublasLtMatmulDescCreate",
            f"&{(operation := self.fresh('cublasLtMatmulDesc_t'))}",
            f"CUBLAS_COMPUTE_{sums}",
            f"CUDA_R_{sums}",
        )

        def set(attribute, declaration, value):
            self.set("MatmulDesc", operation, f"CUBLASLT_MATMUL_DESC_{attribute}", declaration, value)

        operands = []
        for name, batch in (("a", a), ("b", b)):
            set(f"TRANS{name.upper()}", "cublasOperation_t", "CUBLAS_OP_T" if name in flips else "CUBLAS_OP_N")
            operands.append(self.operand(given, batch.transpose(0, 2, 1) if name in flips else batch, name in by_rows))
        old = self.operand(made, c if beta else c * np.nan, "c" in by_rows)
        new = old if how.get("in_place") else self.operand(made, np.full_like(c, PADDING), "d" in by_rows)
        set("EPILOGUE", "cublasLtEpilogue_t", f"CUBLASLT_EPILOGUE_{epilogue}")
        expected, title = 2 * a @ b + beta * c, f"{given} {made} {epilogue} {flips=} {by_rows=} {how}"
        if "BIAS" in epilogue:
            expected += (bias := self.random("D", M, 1))
            set("BIAS_POINTER", "const void *", self.on_device(stored_as(how.get("bias_type", made), bias)))
        if "bias_type" in how:
            set("BIAS_DATA_TYPE", "cudaDataType_t", f"CUDA_R_{how['bias_type']}")
        if "AUX" in epilogue:
            set(
                "EPILOGUE_AUX_POINTER",
                "void *",
                kept := self.on_device(stored_as(made, np.full((batches, N, M + 4), PADDING))),
            )
            set("EPILOGUE_AUX_LD", "int64_t", M + 4)
            set("EPILOGUE_AUX_BATCH_STRIDE", "int64_t", N * (M + 4))
            self.expect_batch(f"the input of {title}", made, kept, expected)
        if how.get("on_device"):
            set("POINTER_MODE", "cublasLtPointerMode_t", "CUBLASLT_POINTER_MODE_DEVICE")
        alpha_at, beta_at = (
            (self.on_device if how.get("on_device") else self.on_host)(stored_as(sums, factor)) for factor in (2, beta)
        )
        handle, layouts = how.get("handle", self.handle), [layout for _, layout in (*operands, old, new)]
        algorithm = self.algorithm(handle, operation, layouts) if batches == 1 else "nullptr"
        arrays = *operands[0], *operands[1], beta_at, old[0] if how.get("has_c", True) else "nullptr", old[1], *new
        self.call(
            "cublasLtMatmul", handle, operation, alpha_at, *arrays, algorithm, self.workspace(4096), 4096, self.stream
        )
        self.call("cublasLtMatmulDescDestroy", operation)
        for layout in dict.fromkeys(layouts):
            self.call("cublasLtMatrixLayoutDestroy", layout)
        if not beta and old is not new:
            self.add(f"cudaMemset({old[0]}, 0, {batches * N * (M + 4)} * sizeof *{old[0]});")
        expected = gelu(expected) if "GELU" in epilogue else np.maximum(expected, 0) if "RELU" in epilogue else expected
        self.expect_batch(title, made, new[0], expected, "d" in by_rows)

    def algorithm(self, handle, operation, layouts):
        preference, result, found = map(
            self.fresh, ("cublasLtMatmulPreference_t", "cublasLtMatmulHeuristicResult_t", "int")
        )
        self.call("cublasLtMatmulPreferenceCreate", f"&{preference}")
        self.set("MatmulPreference", preference, "CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES", "uint64_t", 4096)
        self.call(
            "cublasLtMatmulAlgoGetHeuristic", handle, operation, *layouts, preference, 1, f"&{result}", f"&{found}"
        )
        self.require(f"{found} == 1 && {result}.state == CUBLAS_STATUS_SUCCESS && {result}.workspaceSize <= 4096")
        self.call("cublasLtMatmulPreferenceDestroy", preference)
        return f"&{result}.algo"
