"""Each cuBLAS routine as a call, beside what NumPy makes of it.

A case has three arrays of its own, a, b and c. Matrices have a leading dimension of 7, and vectors a stride of 2.
"""

import re
from dataclasses import dataclass

import numpy as np

M, N, K, LD, SIZE, ALPHA, BETA = 3, 5, 4, 7, 128, 1.5, -0.25
GAMMA = 0.5 + 2j


def matrix(data, rows, columns):
    return data[: LD * columns].reshape(columns, LD).T[:rows]


def vector(data, count):
    return data[: 2 * count : 2]


def symmetric(data, n):
    """From the lower triangle."""
    return np.tril(matrix(data, n, n)) + np.tril(matrix(data, n, n), -1).T


def banded(data, rows, columns, below, above):
    return np.array(
        [[data[j * LD + above + i - j] if -above <= i - j <= below else 0 for j in range(columns)] for i in range(rows)]
    )


def unpacked(data, n):
    """A lower triangle."""
    upper = np.zeros((n, n), data.dtype)
    upper[np.triu_indices(n)] = data[: n * (n + 1) // 2]
    return upper.T


def mirrored(lower):
    return lower + np.tril(lower, -1).T


def hermitian(lower):
    return np.tril(lower, -1) + np.tril(lower, -1).conj().T + np.diag(lower.diagonal().real)


def add_hermitian(target, values, factor=1):
    in_lower(target, hermitian(factor * target + values))


def add_packed_hermitian(data, values):
    data[: N * (N + 1) // 2] = hermitian(unpacked(data, N) + values).T[np.triu_indices(N)]


def both_conjugated(x, y):
    return GAMMA * np.outer(x, y.conj()) + np.conj(GAMMA) * np.outer(y, x.conj())


def sizes(values):
    return np.abs(values.real) + np.abs(values.imag)


def solves(a, b, c):
    for at in (0, 40):
        put(matrix(c[at:], N, K), ALPHA * np.linalg.solve(np.tril(matrix(a[at:], N, N)).T, matrix(c[at:], N, K)))


def put(target, values):
    target[...] = values


def update(target, values):
    put(target, ALPHA * values + BETA * target)


def in_lower(target, values):
    put(target, np.where(np.tri(len(target)), values, target))


def add_packed(data, values):
    data[: N * (N + 1) // 2] += ALPHA * values.T[np.triu_indices(N)]


def rotate(x, y, rows):
    x[:], y[:] = np.array(rows) @ [x, y]


def givens(c):
    radius = np.hypot(c[0], c[1]) * np.sign(max(c[:2], key=abs))
    cosine, sine = c[0] / radius, c[1] / radius
    c[:4] = radius, sine if abs(c[0]) > abs(c[1]) else 1 / cosine, cosine, sine


def both_ways(x, y):
    return np.outer(x, y) + np.outer(y, x)


def products(a, b, c):
    for at in (0, 40):
        update(matrix(c[at:], M, N), matrix(a[at:], K, M).T @ matrix(b[at:], K, N))


def unit(a):
    return np.tril(matrix(a, N, N), -1) + np.eye(N)


LOWER, PLAIN, TURNED = "CUBLAS_FILL_MODE_LOWER", "CUBLAS_OP_N", "CUBLAS_OP_T"
TRIANGLE = f"{LOWER}, {TURNED}, CUBLAS_DIAG_NON_UNIT"
PRODUCT = f"{TURNED}, {PLAIN}, M, N, K, alpha"

# `?` is the precision's letter.
# `r` is c's first element in the device's pointer mode, and is copied there in the host's.
CASES = {
    "I?amax(N, a, 2, index)": lambda a, b, c: put(c[:1], 1 + np.abs(vector(a, N)).argmax()),
    "I?amin(N, a, 2, index)": lambda a, b, c: put(c[:1], 1 + np.abs(vector(a, N)).argmin()),
    "?asum(N, a, 2, r)": lambda a, b, c: put(c[:1], np.abs(vector(a, N)).sum()),
    "?nrm2(N, a, 2, r)": lambda a, b, c: put(c[:1], np.linalg.norm(vector(a, N))),
    "?dot(N, a, 2, b, 1, r)": lambda a, b, c: put(c[:1], vector(a, N) @ b[:N]),
    "?rotg(r, r + 1, r + 2, r + 3)": lambda a, b, c: givens(c),
    "?axpy(N, alpha, a, 2, c, -1)": lambda a, b, c: put(c[:N], c[:N] + ALPHA * vector(a, N)[::-1]),
    "?copy(N, a, 2, c, 1)": lambda a, b, c: put(c[:N], vector(a, N)),
    "?scal(N, alpha, c, 2)": lambda a, b, c: put(vector(c, N), ALPHA * vector(c, N)),
    "?swap(N, b, 2, c, 1)": lambda a, b, c: rotate(vector(b, N), c[:N], [[0, 1], [1, 0]]),
    "?rot(N, b, 2, c, 1, alpha, beta)": lambda a, b, c: rotate(vector(b, N), c[:N], [[ALPHA, BETA], [-BETA, ALPHA]]),
    "?rotm(N, b, 2, c, 1, alpha + 2)": lambda a, b, c: rotate(vector(b, N), c[:N], [[2, 4], [3, 5]]),
    f"?gemv({TURNED}, M, N, alpha, a, LD, b, 2, beta, c, 2)": lambda a, b, c: update(
        vector(c, N), matrix(a, M, N).T @ vector(b, M)
    ),
    f"?gbmv({PLAIN}, M, N, 1, 2, alpha, a, LD, b, 2, beta, c, 2)": lambda a, b, c: update(
        vector(c, M), banded(a, M, N, 1, 2) @ vector(b, N)
    ),
    "?ger(M, N, alpha, a, 2, b, 1, c, LD)": lambda a, b, c: put(
        matrix(c, M, N), matrix(c, M, N) + ALPHA * np.outer(vector(a, M), b[:N])
    ),
    f"?symv({LOWER}, N, alpha, a, LD, b, 2, beta, c, 1)": lambda a, b, c: update(c[:N], symmetric(a, N) @ vector(b, N)),
    f"?sbmv({LOWER}, N, 2, alpha, a, LD, b, 2, beta, c, 1)": lambda a, b, c: update(
        c[:N], mirrored(banded(a, N, N, 2, 0)) @ vector(b, N)
    ),
    f"?spmv({LOWER}, N, alpha, a, b, 2, beta, c, 1)": lambda a, b, c: update(
        c[:N], mirrored(unpacked(a, N)) @ vector(b, N)
    ),
    f"?syr({LOWER}, N, alpha, a, 1, c, LD)": lambda a, b, c: in_lower(
        matrix(c, N, N), matrix(c, N, N) + ALPHA * np.outer(a[:N], a[:N])
    ),
    f"?syr2({LOWER}, N, alpha, a, 1, b, 2, c, LD)": lambda a, b, c: in_lower(
        matrix(c, N, N), matrix(c, N, N) + ALPHA * both_ways(a[:N], vector(b, N))
    ),
    f"?spr({LOWER}, N, alpha, a, 1, c)": lambda a, b, c: add_packed(c, np.outer(a[:N], a[:N])),
    f"?spr2({LOWER}, N, alpha, a, 1, b, 2, c)": lambda a, b, c: add_packed(c, both_ways(a[:N], vector(b, N))),
    f"?trmv({TRIANGLE}, N, a, LD, c, 1)": lambda a, b, c: put(c[:N], np.tril(matrix(a, N, N)).T @ c[:N]),
    f"?trsv({LOWER}, {PLAIN}, CUBLAS_DIAG_UNIT, N, a, LD, c, 1)": lambda a, b, c: put(
        c[:N], np.linalg.solve(unit(a), c[:N])
    ),
    f"?tbmv({TRIANGLE}, N, 2, a, LD, c, 1)": lambda a, b, c: put(c[:N], banded(a, N, N, 2, 0).T @ c[:N]),
    f"?tbsv({TRIANGLE}, N, 2, a, LD, c, 1)": lambda a, b, c: put(
        c[:N], np.linalg.solve(banded(a, N, N, 2, 0).T, c[:N])
    ),
    f"?tpmv({TRIANGLE}, N, a, c, 1)": lambda a, b, c: put(c[:N], unpacked(a, N).T @ c[:N]),
    f"?tpsv({TRIANGLE}, N, a, c, 1)": lambda a, b, c: put(c[:N], np.linalg.solve(unpacked(a, N).T, c[:N])),
    f"?gemm({PLAIN}, {TURNED}, M, N, K, alpha, a, LD, b, LD, beta, c, LD)": lambda a, b, c: update(
        matrix(c, M, N), matrix(a, M, K) @ matrix(b, N, K).T
    ),
    f"?gemmStridedBatched({PRODUCT}, a, LD, 40, b, LD, 40, beta, c, LD, 40, 2)": products,
    f"?gemmBatched({PRODUCT}, table, LD, table + 2, LD, beta, table + 4, LD, 2)": products,
    f"?symm(CUBLAS_SIDE_RIGHT, {LOWER}, M, N, alpha, a, LD, b, LD, beta, c, LD)": lambda a, b, c: update(
        matrix(c, M, N), matrix(b, M, N) @ symmetric(a, N)
    ),
    f"?syrk({LOWER}, {TURNED}, N, K, alpha, a, LD, beta, c, LD)": lambda a, b, c: in_lower(
        matrix(c, N, N), ALPHA * matrix(a, K, N).T @ matrix(a, K, N) + BETA * matrix(c, N, N)
    ),
    f"?syr2k({LOWER}, {PLAIN}, N, 1, alpha, a, LD, b, LD, beta, c, LD)": lambda a, b, c: in_lower(
        matrix(c, N, N), ALPHA * both_ways(a[:N], b[:N]) + BETA * matrix(c, N, N)
    ),
    f"?trsm(CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, {PLAIN}, CUBLAS_DIAG_NON_UNIT, "
    "M, N, alpha, a, LD, c, LD)": lambda a, b, c: put(
        matrix(c, M, N), ALPHA * np.linalg.solve(np.triu(matrix(a, M, M)), matrix(c, M, N))
    ),
    f"?trmm(CUBLAS_SIDE_RIGHT, {TRIANGLE}, M, N, alpha, a, LD, b, LD, c, LD)": lambda a, b, c: put(
        matrix(c, M, N), ALPHA * matrix(b, M, N) @ np.tril(matrix(a, N, N)).T
    ),
    f"?trsmBatched(CUBLAS_SIDE_LEFT, {TRIANGLE}, N, K, alpha, table, LD, table + 4, LD, 2)": solves,
    "?dgmm(CUBLAS_SIDE_RIGHT, M, N, a, LD, b, 2, c, LD)": lambda a, b, c: put(
        matrix(c, M, N), matrix(a, M, N) * vector(b, N)
    ),
    f"?geam({TURNED}, {PLAIN}, M, N, alpha, a, LD, beta, b, LD, c, LD)": lambda a, b, c: put(
        matrix(c, M, N), ALPHA * matrix(a, N, M).T + BETA * matrix(b, M, N)
    ),
}


_OF_REALS = r"I.a|.(asum|nrm2|dot|rot|ger|s[ybp]mv|s[yp]r2?\()"
MIRRORED = "CUBLAS_OP_C"
# `!` is the letter of the real type. `real` and `real + 1` are alpha and beta in it, and `norm` is where r begins.
COMPLEX_CASES = {call: compute for call, compute in CASES.items() if not re.match(_OF_REALS, call)} | {
    "I?amax(N, a, 2, index)": lambda a, b, c: put(c[:1].real, 1 + sizes(vector(a, N)).argmax()),
    "I?amin(N, a, 2, index)": lambda a, b, c: put(c[:1].real, 1 + sizes(vector(a, N)).argmin()),
    "!?asum(N, a, 2, norm)": lambda a, b, c: put(c[:1].real, sizes(vector(a, N)).sum()),
    "!?nrm2(N, a, 2, norm)": lambda a, b, c: put(c[:1].real, np.linalg.norm(vector(a, N))),
    "?dotu(N, a, 2, b, 1, r)": lambda a, b, c: put(c[:1], vector(a, N) @ b[:N]),
    "?dotc(N, a, 2, b, 1, r)": lambda a, b, c: put(c[:1], vector(a, N).conj() @ b[:N]),
    "?!scal(N, real, c, 2)": lambda a, b, c: put(vector(c, N), ALPHA * vector(c, N)),
    "?geru(M, N, gamma, a, 2, b, 1, c, LD)": lambda a, b, c: put(
        matrix(c, M, N), matrix(c, M, N) + GAMMA * np.outer(vector(a, M), b[:N])
    ),
    "?gerc(M, N, gamma, a, 2, b, 1, c, LD)": lambda a, b, c: put(
        matrix(c, M, N), matrix(c, M, N) + GAMMA * np.outer(vector(a, M), b[:N].conj())
    ),
    f"?hemv({LOWER}, N, alpha, a, LD, b, 2, beta, c, 1)": lambda a, b, c: update(
        c[:N], hermitian(matrix(a, N, N)) @ vector(b, N)
    ),
    f"?hbmv({LOWER}, N, 2, alpha, a, LD, b, 2, beta, c, 1)": lambda a, b, c: update(
        c[:N], hermitian(banded(a, N, N, 2, 0)) @ vector(b, N)
    ),
    f"?hpmv({LOWER}, N, alpha, a, b, 2, beta, c, 1)": lambda a, b, c: update(
        c[:N], hermitian(unpacked(a, N)) @ vector(b, N)
    ),
    f"?her({LOWER}, N, real, a, 1, c, LD)": lambda a, b, c: add_hermitian(
        matrix(c, N, N), ALPHA * np.outer(a[:N], a[:N].conj())
    ),
    f"?her2({LOWER}, N, gamma, a, 1, b, 2, c, LD)": lambda a, b, c: add_hermitian(
        matrix(c, N, N), both_conjugated(a[:N], vector(b, N))
    ),
    f"?hpr({LOWER}, N, real, a, 1, c)": lambda a, b, c: add_packed_hermitian(c, ALPHA * np.outer(a[:N], a[:N].conj())),
    f"?hpr2({LOWER}, N, gamma, a, 1, b, 2, c)": lambda a, b, c: add_packed_hermitian(
        c, both_conjugated(a[:N], vector(b, N))
    ),
    f"?hemm(CUBLAS_SIDE_RIGHT, {LOWER}, M, N, alpha, a, LD, b, LD, beta, c, LD)": lambda a, b, c: update(
        matrix(c, M, N), matrix(b, M, N) @ hermitian(matrix(a, N, N))
    ),
    f"?herk({LOWER}, {MIRRORED}, N, K, real, a, LD, real + 1, c, LD)": lambda a, b, c: add_hermitian(
        matrix(c, N, N), ALPHA * matrix(a, K, N).conj().T @ matrix(a, K, N), BETA
    ),
    f"?her2k({LOWER}, {PLAIN}, N, 1, gamma, a, LD, b, LD, real + 1, c, LD)": lambda a, b, c: add_hermitian(
        matrix(c, N, N), both_conjugated(a[:N], b[:N]), BETA
    ),
    f"?gemm({MIRRORED}, {TURNED}, M, N, K, gamma, a, LD, b, LD, beta, c, LD)": lambda a, b, c: update(
        matrix(c, M, N), GAMMA / ALPHA * matrix(a, K, M).conj().T @ matrix(b, N, K).T
    ),
    f"?geam({MIRRORED}, {PLAIN}, M, N, gamma, a, LD, beta, b, LD, c, LD)": lambda a, b, c: put(
        matrix(c, M, N), GAMMA * matrix(a, N, M).conj().T + BETA * matrix(b, M, N)
    ),
}


@dataclass(frozen=True)
class Family:
    """`types` are by the letter of each precision. A value is made of `parts` reals."""

    cases: dict
    types: dict
    parts: int
    factors: str

    def expected(self):
        places = np.arange(3 * SIZE * self.parts)
        inputs = (places * 37 % 17 + 16) / 16 * np.where(places % 5 % 2, -1, 1)
        results = np.tile(inputs.view(complex if self.parts == 2 else float).reshape(3, SIZE), (len(self.cases), 1, 1))
        for arrays, compute in zip(results, self.cases.values(), strict=True):
            compute(*arrays)
        return results.view(float)

    def program(self):
        """Its results are in arrays named by the letters: in the host's pointer mode, and then in the device's."""
        lines = [
            "#include <cublas_v2.h>",
            f"const int M = {M}, N = {N}, K = {K}, LD = {LD}, SIZE = {SIZE};",
            "int main() { cublasHandle_t handle; cublasCreate(&handle); int failed = 0;",
        ]
        for (letter, kind), real in zip(self.types.items(), ("float", "double"), strict=True):
            lines += self._precision(letter, kind, real)
        short = "cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST); float one = 1, *x; cudaMalloc(&x, 400);"
        short += f"failed += cublasSgemm(handle, {PLAIN}, {PLAIN}, 5, 5, 5, &one, x, 2, x, 5, &one, x, 5)"
        short += " != CUBLAS_STATUS_INVALID_VALUE;"
        return "\n".join([*lines, short, "cublasDestroy(handle); return failed; }"])

    def _precision(self, letter, kind, real):
        stride = 3 * SIZE * self.parts
        count = 2 * len(self.cases) * stride
        yield f"""{{ {kind} *factors, **table, kept[4], given[7] = {{{self.factors}}};
            {real} *{letter};
            int *found, kept_index;
            cudaMallocManaged(&{letter}, {count} * sizeof({real}));
            cudaMallocManaged(&table, 6 * sizeof(void *));
            cudaMallocManaged(&found, sizeof(int));
            cudaMalloc(&factors, sizeof given);
            cublasSetVector(7, sizeof({kind}), given, 1, factors, 1);
            for (int i = 0, at = 0; i < {count}; at = ++i % {stride})
                {letter}[i] = (at * 37 % 17 + 16) / (at % 5 % 2 ? -16.0 : 16.0);
            {kind} *a = ({kind} *){letter}, *b, *c, *r;
            {real} *norm;
            for (int on_device = 0; on_device < 2; ++on_device) {{
            cublasSetPointerMode(handle, on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
            const {kind} *alpha = on_device ? factors : given, *beta = alpha + 1, *gamma = alpha + 2;
            const {real} *real = (const {real} *)(alpha + 3);
            int *index = on_device ? found : &kept_index;"""
        for call in self.cases:
            name, _, given = call.partition("(")
            first = name[0].replace("?", letter).replace("!", "S" if real == "float" else "D")
            rest = name[1:].replace("?", letter.lower()).replace("!", "s" if real == "float" else "d")
            yield from [
                f"b = a + SIZE, c = b + SIZE, r = on_device ? c : kept, norm = ({real} *)r;",
                "for (int i = 0; i < 4; ++i) kept[i] = c[i];",
                "for (int i = 0; i < 6; ++i) table[i] = a + i / 2 * SIZE + i % 2 * 40;",
                f"failed += cublas{first}{rest}(handle, {given} != CUBLAS_STATUS_SUCCESS;",
                "cudaDeviceSynchronize();",
                f"*({real} *)c = *index;" * ("index" in call),
                "for (int i = 0; i < 4; ++i) c[i] = r[i];" * bool(re.search(r"\b(r|norm)\b", given)),
                "a += 3 * SIZE;",
            ]
        yield "} }"


FAMILIES = {
    "real": Family(CASES, {"S": "float", "D": "double"}, 1, f"{ALPHA}, {BETA}, -1, 2, 3, 4, 5"),
    "complex": Family(
        COMPLEX_CASES,
        {"C": "cuComplex", "Z": "cuDoubleComplex"},
        2,
        f"{{{ALPHA}, 0}}, {{{BETA}, 0}}, {{{GAMMA.real}, {GAMMA.imag}}}, {{{ALPHA}, {BETA}}}",
    ),
}
