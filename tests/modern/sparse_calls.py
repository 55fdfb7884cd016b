"""Every routine of cuSPARSE's that the kit has, against NumPy's dense arithmetic."""

import itertools

import numpy as np

from tests.modern.library_programs import PADDING, TYPES, Program, assert_close, padded, unpadded

OPERATIONS = {
    "CUSPARSE_OPERATION_NON_TRANSPOSE": lambda matrix: matrix,
    "CUSPARSE_OPERATION_TRANSPOSE": np.transpose,
    "CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE": lambda matrix: matrix.conj().T,
}
PLAIN, TRANSPOSED, CONJUGATED = OPERATIONS
BASES = "CUSPARSE_INDEX_BASE_ZERO", "CUSPARSE_INDEX_BASE_ONE"
WIDTHS = {np.int32: "CUSPARSE_INDEX_32I", np.int64: "CUSPARSE_INDEX_64I"}


def stored(matrix, format, base=0, width=np.int32):
    """The two arrays of indices, and the values."""
    lines = matrix.T if format == "Csc" else matrix
    outer, inner = np.nonzero(lines)
    values = lines[outer, inner]
    if format != "Coo":
        outer = np.concatenate([[0], np.count_nonzero(lines, axis=1).cumsum()])
    return (outer + base).astype(width), (inner + base).astype(width), values


def incomplete_lu(matrix):
    """By its definition: Gaussian elimination that keeps to the pattern."""
    factors = matrix.astype(complex)
    for step in range(len(matrix)):
        factors[step + 1 :, step] /= factors[step, step]
        factors[step + 1 :, step + 1 :] -= np.outer(factors[step + 1 :, step], factors[step, step + 1 :])
        factors[matrix == 0] = 0
    return factors


class SparseCalls(Program):
    def __init__(self, letters):
        super().__init__("cusparse.h", "CUSPARSE_STATUS_SUCCESS")
        self.handle = self.fresh("cusparseHandle_t")
        self.call("cusparseCreate", f"&{self.handle}")
        self._described = []
        for self.letter in letters:
            self.dtype, self.cpp, self.type = TYPES[self.letter]
            self.operations = [PLAIN, TRANSPOSED, *[CONJUGATED] * (self.letter in "CZ")]
            for part in (self.products, self.solves, self.conversions, self.preconditioners):
                part()
        self.zero_pivots()  # near the end, since random rounding mends one, and the program then stops
        self.descriptors()
        for kind, name in self._described:
            self.call(f"cusparseDestroy{kind}", name)
        self.call("cusparseDestroy", self.handle)

    def described(self, kind, function, *arguments):
        name = self.fresh(f"cusparse{'Const' * ('Const' in function)}{kind}Descr_t")
        self.call(f"cusparseCreate{function}", f"&{name}", *arguments)
        self._described.append((kind, name))
        return name

    def sparse(self, matrix, format="Csr", base=0, width=np.int32, const=""):
        arrays = stored(matrix, format, base, width)
        rest = *[WIDTHS[width]] * (1 if format == "Coo" else 2), BASES[base], self.type
        return self.described(
            "SpMat", const + format, *matrix.shape, arrays[2].size, *map(self.on_device, arrays), *rest
        )

    def dense(self, values, by_rows=False, const=""):
        """Its descriptor and its buffer."""
        if values.ndim == 1:
            buffer = self.on_device(values)
            return self.described("DnVec", f"{const}DnVec", len(values), buffer, self.type), buffer
        memory, leading = padded(values, by_rows)
        buffer, order = self.on_device(memory), f"CUSPARSE_ORDER_{'ROW' if by_rows else 'COL'}"
        return self.described("DnMat", f"{const}DnMat", *values.shape, leading, buffer, self.type, order), buffer

    def sized(self, routine, *arguments, count="size_t"):
        """A workspace of the size that the routine asks for."""
        size = self.fresh(count)
        self.call(f"cusparse{routine}_bufferSize", self.handle, *arguments, f"&{size}")
        return self.workspace(size)

    def with_gaps(self, rows, columns):
        """Row 2 and column 1 are empty."""
        row, column = np.mgrid[:rows, :columns]
        return self.random(self.letter, rows, columns) * (((3 * row + column) % 4 != 0) & (row != 2) & (column != 1))

    def multiply(self, a, format, ops, orders=(False, False), base=0, width=np.int32, beta=None, on_device=False):
        routine, op_a = "SpMV" if len(ops) == 1 else "SpMM", OPERATIONS[ops[0]](a)
        op_b = self.random(self.letter, op_a.shape[1], *[3] * (len(ops) - 1))
        alpha, beta = (
            self.random(self.letter, 1)[0],
            self.random(self.letter, 1)[0] if beta is None else self.dtype(beta),
        )
        old = self.random(self.letter, *(op_a @ op_b).shape)
        b, _ = self.dense(OPERATIONS[ops[-1]](op_b) if ops[1:] else op_b, orders[0], "Const" * base)
        c, result = self.dense(old if beta else old * np.nan, orders[1])
        alpha_at, beta_at = map(self.on_device if on_device else self.on_host, (alpha, beta))
        matrix = self.sparse(a, format, base, width, "Const" * base)
        given = *ops, alpha_at, matrix, b, beta_at, c, self.type, f"CUSPARSE_{routine.upper()}_ALG_DEFAULT"
        self.call("cusparseSetPointerMode", self.handle, f"CUSPARSE_POINTER_MODE_{'DEVICE' if on_device else 'HOST'}")
        workspace = self.sized(routine, *given)
        self.call(f"cusparse{routine}_preprocess", self.handle, *given, workspace)
        self.call(f"cusparse{routine}", self.handle, *given, workspace)
        expected = alpha * op_a @ op_b + beta * old
        self.expect(
            f"{self.letter} {format} {ops} {orders}", result, padded(expected, orders[1])[0] if ops[1:] else expected
        )

    def products(self):
        a, formats = self.with_gaps(5, 7), ("Csr", "Csc", "Coo")
        self.multiply(a, "Csr", [PLAIN], base=1, width=np.int64, on_device=True)
        self.multiply(a, "Csr", [PLAIN], beta=0)
        self.multiply(a, "Csr", [PLAIN, PLAIN], beta=0, base=1)
        self.multiply(0 * a, "Csr", [PLAIN])
        for number, (format, op) in enumerate(itertools.product(formats, self.operations)):
            self.multiply(a, format, [op], base=number % 2, width=[*WIDTHS][number // 2 % 2])
        for number, (op, *orders) in enumerate(itertools.product(self.operations, (False, True), (False, True))):
            self.multiply(a, formats[number % 3], [self.operations[number // 3 % len(self.operations)], op], orders)

    def solves(self):
        """The matrix is whole, and a solve reads one triangle of it."""
        a = self.with_gaps(5, 5) + (4 * np.eye(5)).astype(self.dtype)
        for number, (op, fill, diagonal) in enumerate(
            itertools.product(self.operations, ("LOWER", "UPPER"), ("UNIT", "NON_UNIT"))
        ):
            triangle = (np.tril if fill == "LOWER" else np.triu)(a)
            if diagonal == "UNIT":
                np.fill_diagonal(triangle, 1)
            matrix = self.sparse(a, "Coo" if number % 3 == 1 else "Csr", number % 2)
            for kind, attribute, value in (("FillMode", "FILL_MODE", fill), ("DiagType", "DIAG_TYPE", diagonal)):
                variable = self.fresh(f"cusparse{kind}_t")
                self.add(f"{variable} = CUSPARSE_{attribute}_{value};")
                self.call(
                    "cusparseSpMatSetAttribute",
                    matrix,
                    f"CUSPARSE_SPMAT_{attribute}",
                    f"&{variable}",
                    f"sizeof {variable}",
                )
            self.solve(matrix, triangle, [op], in_place=number == 1)
            self.solve(matrix, triangle, [op, [PLAIN, TRANSPOSED][number // 2 % 2]], (number % 3 == 0, number % 2 == 0))

    def solve(self, matrix, triangle, ops, orders=(False, False), in_place=False):
        routine = "SpSV" if len(ops) == 1 else "SpSM"
        op_b, alpha = self.random(self.letter, 5, *[2] * (len(ops) - 1)), self.random(self.letter, 1)[0]
        b, side = self.dense(OPERATIONS[ops[-1]](op_b) if ops[1:] else op_b, orders[0])
        c, result = (b, side) if in_place else self.dense(0 * op_b, orders[1])
        kept = self.fresh(f"cusparse{routine}Descr_t")
        self.call(f"cusparse{routine}_createDescr", f"&{kept}")
        given = *ops, self.on_host(alpha), matrix, b, c, self.type, f"CUSPARSE_{routine.upper()}_ALG_DEFAULT", kept
        self.call(f"cusparse{routine}_analysis", self.handle, *given, self.sized(routine, *given))
        self.call(f"cusparse{routine}_solve", self.handle, *given)
        self.call(f"cusparse{routine}_destroyDescr", kept)
        expected = np.linalg.solve(OPERATIONS[ops[0]](triangle), alpha * op_b)
        self.expect(
            f"{self.letter} {routine} {ops} {orders}", result, padded(expected, orders[1])[0] if ops[1:] else expected
        )

    def conversions(self):
        a = self.with_gaps(5, 7)
        for number, format in enumerate(("Csr", "Csc", "Coo")):
            base, by_rows = number % 2, number == 2
            dense, result = self.dense(np.full_like(a, np.nan), by_rows)
            given = self.sparse(a, format, base), dense, "CUSPARSE_SPARSETODENSE_ALG_DEFAULT"
            self.call("cusparseSparseToDense", self.handle, *given, self.sized("SparseToDense", *given))
            self.check(
                f"{format} to dense", lambda got, by_rows=by_rows: assert_close(unpadded(got, 5, 7, by_rows), a), result
            )

            arrays = stored(a, format, base)
            buffers = self.unset(arrays)
            rest = *["CUSPARSE_INDEX_32I"] * (1 if format == "Coo" else 2), BASES[base], self.type
            made = self.described(
                "SpMat", format, 5, 7, 0, "nullptr" if format == "Coo" else buffers[0], "nullptr", "nullptr", *rest
            )
            given = dense, made, "CUSPARSE_DENSETOSPARSE_ALG_DEFAULT"
            self.call(
                "cusparseDenseToSparse_analysis", self.handle, *given, workspace := self.sized("DenseToSparse", *given)
            )
            sizes = [self.fresh("int64_t") for _ in range(3)]
            self.call("cusparseSpMatGetSize", made, *(f"&{size}" for size in sizes))
            self.require(f"{sizes[0]} == 5 && {sizes[1]} == 7 && {sizes[2]} == {np.count_nonzero(a)}")
            self.call(f"cusparse{format}SetPointers", made, *buffers)
            self.call("cusparseDenseToSparse_convert", self.handle, *given, workspace)
            self.expect_each(f"dense to {format}", buffers, arrays)

        for base, action in enumerate(("CUSPARSE_ACTION_NUMERIC", "CUSPARSE_ACTION_SYMBOLIC")):
            (offsets, columns, values), rows, transposed = (
                stored(a, "Csr", base),
                stored(a, "Coo", base)[0],
                stored(a, "Csc", base),
            )
            made_offsets, made_rows, *made = self.unset([offsets, rows, *transposed])
            self.call("cusparseXcoo2csr", self.handle, self.on_device(rows), len(rows), 5, made_offsets, BASES[base])
            self.call("cusparseXcsr2coo", self.handle, made_offsets, len(rows), 5, made_rows, BASES[base])
            given = 5, 7, len(rows), self.on_device(values), made_offsets, self.on_device(columns), made[2], *made[:2]
            given += self.type, action, BASES[base], "CUSPARSE_CSR2CSC_ALG1"
            self.call("cusparseCsr2cscEx2", self.handle, *given, self.sized("Csr2cscEx2", *given))
            moved = np.full_like(values, PADDING) if base else transposed[2]
            self.expect_each(action, [made_offsets, made_rows, *made], [offsets, rows, *transposed[:2], moved])

    def unset(self, arrays):
        return [self.on_device(np.full_like(array, PADDING)) for array in arrays]

    def expect_each(self, title, buffers, arrays):
        for buffer, array in zip(buffers, arrays, strict=True):
            self.expect(title, buffer, array)

    def preconditioners(self):
        lower = np.tril(self.with_gaps(6, 6), -1)
        a = (lower + lower.conj().T + 12 * np.eye(6)).astype(self.dtype)
        factors = incomplete_lu(a)
        # Of a Hermitian matrix, U is D times L's conjugate transpose.
        cholesky = (np.tril(factors, -1) + np.eye(6)) * np.sqrt(np.diag(factors).real) + np.triu(a, 1)
        self.expect("ILU(0)", self.factor("ilu", a, 0, -1), factors[a != 0])
        self.expect("IC(0)", self.factor("ic", a, 1, -1), cholesky[a != 0])

    def zero_pivots(self):
        self.factor("ilu", np.array([[2, 4], [1, 2]], self.dtype), 1, 2)
        self.factor("ic", np.array([[2, 0], [1, 0]], self.dtype), 0, 1)

    def factor(self, kind, a, base, zero_pivot):
        how, kept, position = self.fresh("cusparseMatDescr_t"), self.fresh(f"csr{kind}02Info_t"), self.fresh("int")
        self.call("cusparseCreateMatDescr", f"&{how}")
        self.call("cusparseSetMatIndexBase", how, BASES[base])
        self.call(f"cusparseCreateCsr{kind}02Info", f"&{kept}")
        offsets, columns, values = map(self.on_device, stored(a, "Csr", base))
        routine, given = f"{self.letter}csr{kind}02", (len(a), np.count_nonzero(a), how, values, offsets, columns, kept)
        workspace = self.sized(routine, *given, count="int")
        self.call(f"cusparse{routine}_analysis", self.handle, *given, "CUSPARSE_SOLVE_POLICY_USE_LEVEL", workspace)
        self.call(f"cusparse{routine}", self.handle, *given, "CUSPARSE_SOLVE_POLICY_USE_LEVEL", workspace)
        status = "CUSPARSE_STATUS_ZERO_PIVOT" if zero_pivot >= 0 else None
        self.call(f"cusparseXcsr{kind}02_zeroPivot", self.handle, kept, f"&{position}", status=status)
        self.require(f"{position} == {zero_pivot}")
        self.call(f"cusparseDestroyCsr{kind}02Info", kept)
        self.call("cusparseDestroyMatDescr", how)
        return values

    def reads_back(self, function, of, kind, expected):
        self.call(function, of, f"&{(variable := self.fresh(kind))}")
        self.require(f"{variable} == {expected}")

    def descriptors(self):
        stream, how = self.fresh("cudaStream_t"), self.fresh("cusparseMatDescr_t")
        self.add(f"cudaStreamCreate(&{stream});")
        self.call("cusparseSetStream", self.handle, stream)
        self.reads_back("cusparseGetStream", self.handle, "cudaStream_t", stream)
        self.call("cusparseCreateMatDescr", f"&{how}")
        for name, value in {
            "Type": "MATRIX_TYPE_SYMMETRIC",
            "FillMode": "FILL_MODE_UPPER",
            "DiagType": "DIAG_TYPE_UNIT",
            "IndexBase": "INDEX_BASE_ONE",
        }.items():
            self.call(f"cusparseSetMat{name}", how, f"CUSPARSE_{value}")
            self.require(f"cusparseGetMat{name}({how}) == CUSPARSE_{value}")
        a = self.with_gaps(4, 4)
        matrix, (vector, _), (dense, other) = self.sparse(a, "Coo", 1), self.dense(a[0, :3]), self.dense(a)
        self.reads_back("cusparseSpMatGetFormat", matrix, "cusparseFormat_t", "CUSPARSE_FORMAT_COO")
        self.reads_back("cusparseSpMatGetIndexBase", matrix, "cusparseIndexBase_t", BASES[1])
        for kind, descriptor in (("SpMat", matrix), ("DnVec", vector), ("DnMat", dense)):
            self.call(f"cusparse{kind}SetValues", descriptor, f"{other} + 1")
            self.reads_back(f"cusparse{kind}GetValues", descriptor, "void *", f"{other} + 1")
        upper, asked = self.fresh("cusparseFillMode_t"), self.fresh("cusparseFillMode_t")
        self.add(f"{upper} = CUSPARSE_FILL_MODE_UPPER, {asked} = CUSPARSE_FILL_MODE_LOWER;")
        self.call("cusparseSpMatSetAttribute", matrix, "CUSPARSE_SPMAT_FILL_MODE", f"&{upper}", f"sizeof {upper}")
        self.call("cusparseSpMatGetAttribute", matrix, "CUSPARSE_SPMAT_FILL_MODE", f"&{asked}", f"sizeof {asked}")
        self.require(f"{asked} == {upper}")
        one, invalid = self.on_host(self.dtype(1)), "CUSPARSE_STATUS_INVALID_VALUE"
        given = PLAIN, one, matrix, vector, one, vector, self.type, "CUSPARSE_SPMV_ALG_DEFAULT"
        self.call("cusparseSpMV", self.handle, *given, self.workspace(1024), status=invalid)
        self.call("cusparseCreateDnMat", f"&{dense}", 4, 4, 3, other, self.type, "CUSPARSE_ORDER_COL", status=invalid)
        self.require(f"cusparseGetErrorString({invalid})[0]")
        self.call("cusparseSetPointerMode", self.handle, "CUSPARSE_POINTER_MODE_DEVICE")
        self.reads_back("cusparseGetPointerMode", self.handle, "cusparsePointerMode_t", "CUSPARSE_POINTER_MODE_DEVICE")
        for kind in (
            "Status",
            "Operation",
            "Order",
            "Action",
            "MatrixType",
            "IndexType",
            "SolvePolicy",
            "SpMatAttribute",
        ):
            self.fresh(f"cusparse{kind}_t")
        for kind in ("SpMV", "SpMM", "SpSV", "SpSM", "SparseToDense", "DenseToSparse", "Csr2Csc"):
            self.fresh(f"cusparse{kind}Alg_t")
        self.add("\n#ifndef CUSPARSEAPI\nreturn 1;\n#endif")
