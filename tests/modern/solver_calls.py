"""Every routine of cuSOLVER's that the kit has. A result that is not unique is held to what defines it."""

import numpy as np

from tests.modern.library_programs import PADDING, TYPES, Program, assert_close, padded, unpadded

VECTORS, NO_VECTORS = "CUSOLVER_EIG_MODE_VECTOR", "CUSOLVER_EIG_MODE_NOVECTOR"
TRIANGLES = {"CUBLAS_FILL_MODE_LOWER": np.tril, "CUBLAS_FILL_MODE_UPPER": np.triu}


def adjoint(matrix):
    return matrix.conj().T


def assert_orthonormal(columns):
    assert_close(adjoint(columns) @ columns, np.eye(columns.shape[1]))


def assert_lu(a, factors, pivots=()):
    (rows, columns), exchanged = a.shape, a.copy()
    both, steps = unpadded(factors, rows, columns), min(a.shape)
    for row, other in enumerate(np.subtract(pivots, 1)):
        exchanged[[row, other]] = exchanged[[other, row]]
    lower = np.tril(both, -1)[:, :steps] + np.eye(rows, steps, dtype=a.dtype)
    assert_close(lower @ np.triu(both)[:steps], exchanged)
    assert len(pivots) == 0 or np.abs(lower).max() <= 1.42  # LAPACK measures a complex pivot by |re| + |im|


class SolverCalls(Program):
    def __init__(self, letters):
        super().__init__("cusolverDn.h", "CUSOLVER_STATUS_SUCCESS")
        self.handle, self.options = self.fresh("cusolverDnHandle_t"), self.fresh("cusolverDnParams_t")
        self.call("cusolverDnCreate", f"&{self.handle}")
        self.call("cusolverDnCreateParams", f"&{self.options}")
        self.call("cusolverDnSetAdvOptions", self.options, "CUSOLVERDN_GETRF", "CUSOLVER_ALG_0")
        stream, asked = self.fresh("cudaStream_t"), self.fresh("cudaStream_t")
        self.add(f"cudaStreamCreate(&{stream});")
        self.call("cusolverDnSetStream", self.handle, stream)
        self.call("cusolverDnGetStream", self.handle, f"&{asked}")
        self.require(f"{asked} == {stream}")
        self.jacobi = {method: self.jacobi_settings(method) for method in ("syevj", "gesvdj")}
        for self.letter in letters:
            self.dtype, self.cpp, self.type = TYPES[self.letter]
            self.is_complex, self.real = self.letter in "CZ", np.finfo(self.dtype).dtype
            for part in (self.lu, self.cholesky, self.qr, self.eigenvalues, self.singular_values, self.of_any_type):
                part()
        for method, settings in self.jacobi.items():
            self.call(f"cusolverDnX{method}GetSweeps", self.handle, settings, f"&{(sweeps := self.fresh('int'))}")
            self.call(
                f"cusolverDnX{method}GetResidual", self.handle, settings, f"&{(residual := self.fresh('double'))}"
            )
            self.require(f"{sweeps} > 0 && {sweeps} <= 50 && {residual} >= 0")
            self.call(f"cusolverDnDestroy{method.capitalize()}Info", settings)
        self.call("cusolverDnDestroyParams", self.options)
        self.call("cusolverDnDestroy", self.handle)
        for kind in ("Status", "EigMode", "AlgMode", "DnFunction", "_int", "PrecType", "IRSRefinement"):
            self.fresh(f"cusolver{kind}_t")
        self.add("\n#ifndef CUSOLVER_COMMON_H_\nreturn 1;\n#endif")

    def jacobi_settings(self, method):
        self.call(f"cusolverDnCreate{method.capitalize()}Info", f"&{(settings := self.fresh(f'{method}Info_t'))}")
        for name, value in {"Tolerance": 0.0, "MaxSweeps": 50, "SortEig": 1}.items():
            self.call(f"cusolverDnX{method}Set{name}", settings, value)
        return settings

    def matrix(self, values):
        """Its buffer and leading dimension."""
        memory, leading = padded(values.astype(self.dtype))
        return self.on_device(memory), leading

    def unset(self, count, dtype=None):
        return self.on_device(np.full(count, PADDING, dtype or self.dtype))

    def info(self, expected=0):
        self.expect("info", buffer := self.unset(1, np.int32), [expected])
        return buffer

    def sized(self, routine, *arguments, then=()):
        """A workspace of the size that the routine asks for, and that size."""
        self.run(f"{routine}_bufferSize", *arguments, f"&{(size := self.fresh('int'))}", *then)
        return self.workspace(size, self.cpp), size

    def run(self, routine, *arguments, status=None):
        self.call(f"cusolverDn{self.letter}{routine}", self.handle, *arguments, status=status)

    def expect_matrix(self, title, matrix, values):
        self.expect(f"{self.letter}{title}", matrix[0], padded(values)[0])

    def dominant(self, size):
        return (self.random(self.letter, size, size) + 9 * np.eye(size)).astype(self.dtype)

    def positive_definite(self, size):
        return (root := self.dominant(size)) @ adjoint(root)

    def getrf(self, a, pivoting=True, info=0):
        factors, pivots = self.matrix(a), self.unset(min(a.shape), np.int32) if pivoting else "nullptr"
        self.run("getrf", *a.shape, *factors, self.sized("getrf", *a.shape, *factors)[0], pivots, self.info(info))
        self.check(f"{self.letter}getrf of {a}", lambda *got: assert_lu(a, *got), factors[0], *[pivots] * pivoting)
        return factors, pivots

    def lu(self):
        self.getrf(self.random(self.letter, 6, 4))
        self.getrf(self.random(self.letter, 3, 5))
        self.getrf(np.zeros((1, 1), self.dtype), info=1)
        self.getrf(self.dominant(5)[:, :3], pivoting=False)
        self.getrf(np.array([[1, 2, 3], [2, 4, 6], [4, 8, 1]], self.dtype), info=2)
        self.getrf(np.array([[1, 2, 0], [-1, 1, 3], [1, -1, 1]], self.dtype))  # its pivots are tied
        a, b = self.dominant(5)[::-1], self.random(self.letter, 5, 2)
        for op, system, pivoting in (("N", a, True), ("T", a.T, True), ("C", adjoint(a), True), ("N", a[::-1], False)):
            (factors, pivots), sides = self.getrf(a if pivoting else system, pivoting), self.matrix(b)
            self.run("getrs", f"CUBLAS_OP_{op}", 5, 2, *factors, pivots, *sides, self.info())
            self.expect_matrix(f"getrs {op}", sides, np.linalg.solve(system, b))
        unused = self.unset(1, np.int32)
        self.run(
            "getrs", "CUBLAS_OP_N", 5, 2, factors[0], 4, pivots, *sides, unused, status="CUSOLVER_STATUS_INVALID_VALUE"
        )

    def cholesky(self):
        a, b = self.positive_definite(5), self.random(self.letter, 5, 2)
        for fill, triangle in TRIANGLES.items():
            rest, lower = np.where(triangle(np.ones((5, 5))), 0, PADDING), np.linalg.cholesky(a)
            factor, sides = self.matrix(triangle(a) + rest), self.matrix(b)
            self.run("potrf", fill, 5, *factor, *self.sized("potrf", fill, 5, *factor), self.info())
            self.run("potrs", fill, 5, 2, *factor, *sides, self.info())
            self.expect_matrix("potrf", factor, (lower if triangle is np.tril else adjoint(lower)) + rest)
            self.expect_matrix("potrs", sides, np.linalg.solve(a, b))
            indefinite = self.matrix(a - np.diag([0, 0, 1000, 0, 0]))
            self.run("potrf", fill, 5, *indefinite, *self.sized("potrf", fill, 5, *indefinite), self.info(3))

    def qr(self):
        """NumPy's is LAPACK's, whose signs all three libraries keep to."""
        a, kind = self.random(self.letter, 6, 4), "un" if self.is_complex else "or"
        (q, _), (reflectors, scalars) = np.linalg.qr(a, "complete"), np.linalg.qr(a, "raw")
        factors, formed, tau = self.matrix(a), self.matrix(reflectors.T), self.unset(4)
        self.run("geqrf", 6, 4, *factors, tau, *self.sized("geqrf", 6, 4, *factors), self.info())
        self.expect_matrix("geqrf", factors, reflectors.T)
        self.expect("tau", tau, scalars)
        self.run(f"{kind}gqr", *(given := (6, 4, 4, *formed, tau)), *self.sized(f"{kind}gqr", *given), self.info())
        self.expect_matrix("orgqr", formed, q[:, :4])
        c = self.random(self.letter, 6, 3)
        for side, op, start, product in (
            ("LEFT", "TC"[self.is_complex], c, adjoint(q) @ c),
            ("RIGHT", "N", c.T, c.T @ q),
        ):
            given = (
                f"CUBLAS_SIDE_{side}",
                f"CUBLAS_OP_{op}",
                *start.shape,
                4,
                *factors,
                tau,
                *(result := self.matrix(start)),
            )
            self.run(f"{kind}mqr", *given, *self.sized(f"{kind}mqr", *given), self.info())
            self.expect_matrix(f"ormqr {side}", result, product)

    def eigenvalues(self):
        general = self.random(self.letter, 5, 5)
        repeated = (np.ones((5, 5)) + np.eye(5)).astype(self.dtype)  # four of its eigenvalues are 1
        lower, upper = TRIANGLES
        for method, a, job, fill in (
            ("evd", general + adjoint(general), VECTORS, lower),
            ("evd", general + adjoint(general), NO_VECTORS, upper),
            ("evd", repeated, VECTORS, upper),
            ("evj", general + adjoint(general), VECTORS, upper),
        ):
            routine, last = ("he" if self.is_complex else "sy") + method, [self.jacobi["syevj"]] * (method == "evj")
            matrix, values = self.matrix(TRIANGLES[fill](a)), self.unset(5, self.real)
            given = job, fill, 5, *matrix, values
            self.run(routine, *given, *self.sized(routine, *given, then=last), self.info(), *last)
            self.expect(self.letter + routine, values, np.linalg.eigvalsh(a))

            def check(vectors, values, a=a):
                assert_orthonormal(vectors := unpadded(vectors, 5, 5))
                assert_close(vectors * values @ adjoint(vectors), a)

            if job == VECTORS:
                self.check(f"{self.letter}{routine}'s vectors", check, matrix[0], values)

    def singular_values(self):
        tall, of_rank_one = (
            self.random(self.letter, 6, 3),
            self.random(self.letter, 5, 1) @ self.random(self.letter, 1, 3),
        )
        for a, jobs in ((tall, "AA"), (tall, "SS"), (tall, "NN"), (tall, "OS"), (tall, "SO"), (of_rank_one, "AA")):
            self.svd(a, jobs, is_jacobi=False)
        for a, jobs in ((tall, "AA"), (tall.T, "SS"), (tall.T, "AA"), (tall, "NN")):
            self.svd(a, jobs, is_jacobi=True)

    def svd(self, a, jobs, is_jacobi):
        (m, n), least = a.shape, min(a.shape)
        left_shape, right_shape = (m, m if jobs[0] == "A" else least), (n, n if jobs[1] == "A" else least)
        right_shape = right_shape if is_jacobi else right_shape[::-1]
        matrix, values = self.matrix(a), self.unset(least, self.real)
        u, v = self.matrix(np.zeros(left_shape)), self.matrix(np.zeros(right_shape))
        if is_jacobi:
            given, last = (
                (NO_VECTORS if jobs == "NN" else VECTORS, int(jobs == "SS"), m, n, *matrix, values, *u, *v),
                [self.jacobi["gesvdj"]],
            )
            self.run("gesvdj", *given, *self.sized("gesvdj", *given, then=last), self.info(), *last)
        else:
            self.run(
                "gesvd",
                *map(repr, jobs),
                m,
                n,
                *matrix,
                values,
                *u,
                *v,
                *self.sized("gesvd", m, n),
                "nullptr",
                self.info(),
            )
        self.expect(f"{self.letter}gesvd {jobs}", values, np.linalg.svd(a, compute_uv=False))

        def check(left, values, right):
            left = unpadded(left, *left_shape)
            right = unpadded(right, m, n)[:least] if jobs[1] == "O" else unpadded(right, *right_shape)
            right = right if is_jacobi else adjoint(right)
            assert_orthonormal(left), assert_orthonormal(right)
            assert_close(left[:, :least] * values @ adjoint(right[:, :least]), a)

        if jobs != "NN":
            left, right = ((matrix if job == "O" else own)[0] for job, own in zip(jobs, (u, v), strict=True))
            self.check(f"{self.letter}gesvd's vectors {jobs} {is_jacobi}", check, left, values, right)

    def factor_of_any_type(self, routine, *arguments, then=()):
        sizes, given = [self.fresh("size_t"), self.fresh("size_t")], (self.handle, self.options, *arguments)
        self.call(f"cusolverDnX{routine}_bufferSize", *given, self.type, *(f"&{size}" for size in sizes))
        room = self.workspace(sizes[0]), sizes[0], f"new char[{sizes[1]}]", sizes[1]
        self.call(f"cusolverDnX{routine}", *given, *then, self.type, *room, self.info())

    def of_any_type(self):
        a, b, fill = self.positive_definite(4), self.random(self.letter, 4, 2), "CUBLAS_FILL_MODE_LOWER"
        factors, sides, pivots = self.matrix(a[::-1]), self.matrix(b), self.unset(4, np.int64)
        self.factor_of_any_type("getrf", 4, 4, self.type, *factors, then=[pivots])
        self.call(
            "cusolverDnXgetrs",
            self.handle,
            self.options,
            "CUBLAS_OP_N",
            4,
            2,
            self.type,
            *factors,
            pivots,
            self.type,
            *sides,
            self.info(),
        )
        self.check("Xgetrf", lambda *got: assert_lu(a[::-1], *got), factors[0], pivots)
        self.expect_matrix("Xgetrs", sides, np.linalg.solve(a[::-1], b))
        factor, sides = self.matrix(a), self.matrix(b)
        self.factor_of_any_type("potrf", fill, 4, self.type, *factor)
        self.expect_matrix("Xpotrf", factor, np.linalg.cholesky(a) + np.triu(a, 1))
        self.call(
            "cusolverDnXpotrs",
            self.handle,
            self.options,
            fill,
            4,
            2,
            self.type,
            *factor,
            self.type,
            *sides,
            self.info(),
        )
        self.expect_matrix("Xpotrs", sides, np.linalg.solve(a, b))
        factors, tau = self.matrix(b), self.unset(2)
        self.factor_of_any_type("geqrf", 4, 2, self.type, *factors, self.type, tau)
        self.expect_matrix("Xgeqrf", factors, np.linalg.qr(b, "raw")[0].T)
