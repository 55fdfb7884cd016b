"""Each cuBLAS routine as a call, beside what NumPy makes of it.

A case has three arrays of its own, a, b and c. Matrices have a leading dimension of 7, and vectors a stride of 2.
"""

import numpy as np

M, N, K, LD, SIZE, ALPHA, BETA = 3, 5, 4, 7, 128, 1.5, -0.25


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
    upper = np.zeros((n, n))
    upper[np.triu_indices(n)] = data[: n * (n + 1) // 2]
    return upper.T


def mirrored(lower):
    return lower + np.tril(lower, -1).T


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
    f"?geam({TURNED}, {PLAIN}, M, N, alpha, a, LD, beta, b, LD, c, LD)": lambda a, b, c: put(
        matrix(c, M, N), ALPHA * matrix(a, N, M).T + BETA * matrix(b, M, N)
    ),
}


def inputs():
    places = np.arange(3 * SIZE)
    return ((places * 37 % 17 + 16) / 16 * np.where(places % 5 % 2, -1, 1)).reshape(3, SIZE)


def expected():
    results = np.tile(inputs(), (len(CASES), 1, 1))
    for arrays, compute in zip(results, CASES.values(), strict=True):
        compute(*arrays)
    return results


def program():
    """It leaves its results in `S` and `D`: in the host's pointer mode, and then in the device's."""
    lines = [
        "#include <cublas_v2.h>",
        f"const int M = {M}, N = {N}, K = {K}, LD = {LD}, SIZE = {SIZE};",
        "int main() { cublasHandle_t handle; cublasCreate(&handle); int failed = 0;",
    ]
    for letter, kind in (("S", "float"), ("D", "double")):
        count = 2 * len(CASES) * 3 * SIZE
        lines.append(f"""{{ {kind} *{letter}, *factors, **table, kept[4], given[] = {{{ALPHA}, {BETA}, -1, 2, 3, 4, 5}};
            int *found, kept_index;
            cudaMallocManaged(&{letter}, {count} * sizeof({kind}));
            cudaMallocManaged(&table, 6 * sizeof(void *));
            cudaMallocManaged(&found, sizeof(int));
            cudaMalloc(&factors, sizeof given);
            cublasSetVector(7, sizeof({kind}), given, 1, factors, 1);
            for (int i = 0, at = 0; i < {count}; at = ++i % (3 * SIZE))
                {letter}[i] = (at * 37 % 17 + 16) / (at % 5 % 2 ? -16.0 : 16.0);
            {kind} *a = {letter}, *b, *c, *r;
            for (int on_device = 0; on_device < 2; ++on_device) {{
            cublasSetPointerMode(handle, on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
            const {kind} *alpha = on_device ? factors : given, *beta = alpha + 1;
            int *index = on_device ? found : &kept_index;""")
        for call in CASES:
            name, _, given = call.replace("I?", f"I{letter.lower()}").replace("?", letter).partition("(")
            lines += [
                "b = a + SIZE, c = b + SIZE, r = on_device ? c : kept;",
                "for (int i = 0; i < 4; ++i) kept[i] = c[i];",
                "for (int i = 0; i < 6; ++i) table[i] = a + i / 2 * SIZE + i % 2 * 40;",
                f"failed += cublas{name}(handle, {given} != CUBLAS_STATUS_SUCCESS;",
                "cudaDeviceSynchronize();",
                "c[0] = *index;" * ("index" in call),
                "for (int i = 0; i < 4; ++i) c[i] = r[i];" * (" r" in call.replace("(", " ")),
                "a += 3 * SIZE;",
            ]
        lines.append("} }")
    short = "cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST); float one = 1, *x; cudaMalloc(&x, 400);"
    short += f"failed += cublasSgemm(handle, {PLAIN}, {PLAIN}, 5, 5, 5, &one, x, 2, x, 5, &one, x, 5)"
    short += " != CUBLAS_STATUS_INVALID_VALUE;"
    return "\n".join([*lines, short, "cublasDestroy(handle); return failed; }"])
