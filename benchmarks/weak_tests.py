"""Kernels as people test them: at one round size, on data that is constant, positive or symmetric.

Each also has a NumPy function, which says on any input whether an edit is wrong.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

Array = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Buffer:
    """`count` is an expression in the sizes, and `own` the program's value for element `i`. A result has `out`.

    `rich` makes other data from a random generator, the count and the sizes.
    """

    count: str
    own: str = ""
    type: str = "float"
    out: bool = False
    rich: Callable[..., Array] = lambda random, count, **_: 3 * random.standard_normal(count)


@dataclass(frozen=True)
class Kernel:
    """Its parameters are the buffers and then the sizes. With `any_block`, BLOCK in `launch` may be another."""

    name: str
    sizes: dict[str, int]
    buffers: dict[str, Buffer]
    launch: str
    body: str
    oracle: Callable[..., Array] = field(repr=False)
    any_block: bool = True


def _over(x: str, y: str = "") -> str:
    if y:
        return f"dim3(({x} + BLOCK / 8 - 1) / (BLOCK / 8), ({y} + 15) / 16), dim3(BLOCK / 8, 16)"
    return f"({x} + BLOCK - 1) / BLOCK, BLOCK"


def _result(count: str, type: str = "float", own: str = "") -> Buffer:
    return Buffer(count, own, type, out=True)


def _integers(count: str, own: str, low: int, high: str) -> Buffer:
    return Buffer(count, own, "int", rich=lambda random, count, **sizes: random.integers(low, eval(high, sizes), count))


def _softmax(x: Array, rows: int, width: int, **_: Array) -> Array:
    powers = np.exp(x.reshape(rows, width))
    return powers / powers.sum(1, keepdims=True)


def _layer_norm(x: Array, gain: Array, bias: Array, rows: int, width: int, **_: Array) -> Array:
    x = x.reshape(rows, width)
    return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 0.01) * gain + bias


def _jacobi(u: Array, f: Array, nx: int, ny: int, nz: int, **_: Array) -> Array:
    u, inner = u.reshape(nz, ny, nx), (slice(1, -1),) * 3
    around = sum(weight * np.roll(u, step, axis) for axis, weight in enumerate((0.5, 2, 1)) for step in (1, -1))
    new = u.copy()
    new[inner] = ((around - f.reshape(u.shape)) / 7)[inner]
    return new


def _forces(px: Array, py: Array, mass: Array, **_: Array) -> Array:
    apart = np.stack([px - px[:, None], py - py[:, None]], 2)
    return (apart * (mass / ((apart**2).sum(2) + 0.25) ** 1.5)[..., None]).sum(1)


def _adam(w: Array, g: Array, m: Array, v: Array, **_: Array) -> Array:
    g = np.clip(g, -2, 2) + 0.125 * w
    return w - 0.5 * (0.75 * m + 0.25 * g) / (np.sqrt(0.875 * np.abs(v) + 0.125 * g * g) + 0.0625)


def _upscale(image: Array, w: int, h: int, **_: Array) -> Array:
    for axis, size in enumerate((h, w)):
        image = image.reshape(-1, w) if not axis else image
        image = np.apply_along_axis(
            lambda line, n=size: np.interp(np.arange(2 * n) / 2, np.arange(n), line), axis, image
        )
    return image


def _tridiagonal(low: Array, mid: Array, up: Array, x: Array, **_: Array) -> Array:
    return (np.diag(low[1:], -1) + np.diag(mid) + np.diag(up[:-1], 1)) @ x


def _life(cells: Array, w: int, h: int, **_: Array) -> Array:
    alive = cells.reshape(h, w) > 0
    around = sliding_window_view(np.pad(alive, 1, "wrap"), (3, 3)).sum((2, 3)) - alive
    return (around == 3) | (alive & (around == 2))


def _piecewise(x: Array, **_: Array) -> Array:
    return np.select([x < -3, x < 0, x > 6], [0.25 * x - 1.5, 2 * (np.exp(x) - 1), 6 + 0.125 * (x - 6)], x * x / 6)


def _upwind(q: Array, speed: Array, **_: Array) -> Array:
    return q - 0.25 * speed * np.where(speed > 0, q - np.roll(q, 1), np.roll(q, -1) - q)


_I = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
_XY = "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;"
_GEMM = {"a": Buffer("m * k", "1.0f"), "b": Buffer("k * n", "2.0f")}
_PLANE = {"w": 64, "h": 64}

KERNELS = (
    Kernel(
        "gemm", {"m": 64, "n": 64, "k": 64}, _GEMM | {"c": _result("m * n", own="0.0f")}, _over("n", "m"),
        f"""{_XY}
        if (x >= n || y >= m) return;
        float sum = 0.0f;
        for (int j = 0; j < k; ++j) sum += a[y * k + j] * b[j * n + x];
        c[y * n + x] = 1.5f * sum - 0.5f * c[y * n + x];""",
        lambda a, b, c, m, n, k: 1.5 * a.reshape(m, k) @ b.reshape(k, n) - 0.5 * c.reshape(m, n),
    ),
    Kernel(
        "tiled_gemm", {"m": 64, "n": 64, "k": 64}, _GEMM | {"c": _result("m * n")}, _over("n", "m"),
        f"""__shared__ float left[16][16], right[16][16];
        {_XY}
        int tx = threadIdx.x, ty = threadIdx.y;
        float sum = 0.0f;
        for (int start = 0; start < k; start += 16) {{
            left[ty][tx] = y < m && start + tx < k ? a[y * k + start + tx] : 0.0f;
            right[ty][tx] = start + ty < k && x < n ? b[(start + ty) * n + x] : 0.0f;
            __syncthreads();
            for (int j = 0; j < 16; ++j) sum += left[ty][j] * right[j][tx];
            __syncthreads();
        }}
        if (y < m && x < n) c[y * n + x] = sum;""",
        lambda a, b, m, n, k, **_: a.reshape(m, k) @ b.reshape(k, n), any_block=False,
    ),
    Kernel(
        "transpose", _PLANE, {"in": Buffer("w * h", "i % w + i / w"), "out": _result("w * h")}, _over("w", "h"),
        f"""__shared__ float tile[16][17];
        {_XY}
        if (x < w && y < h) tile[threadIdx.y][threadIdx.x] = in[y * w + x];
        __syncthreads();
        x = blockIdx.y * 16 + threadIdx.x;
        y = blockIdx.x * 16 + threadIdx.y;
        if (x < h && y < w) out[y * h + x] = tile[threadIdx.x][threadIdx.y];""",
        lambda w, h, **given: given["in"].reshape(h, w).T, any_block=False,
    ),
    Kernel(
        "activation", {"n": 1024}, {"x": Buffer("n", "i % 10 * 0.5f"), "y": _result("n")}, _over("n"),
        f"""{_I}
        if (i < n) {{
            float v = x[i];
            if (v < -3.0f)
                y[i] = 0.25f * v - 1.5f;
            else if (v < 0.0f)
                y[i] = 2.0f * (expf(v) - 1.0f);
            else if (v > 6.0f)
                y[i] = 6.0f + 0.125f * (v - 6.0f);
            else
                y[i] = v * v / 6.0f;
        }}""",
        _piecewise,
    ),
    Kernel(
        "convolve", _PLANE, {"image": Buffer("w * h", "1.0f"), "mask": Buffer("9", "0.125f"), "out": _result("w * h")},
        _over("w", "h"),
        f"""{_XY}
        if (x >= w || y >= h) return;
        float sum = 0.0f;
        for (int dy = 0; dy < 3; ++dy)
            for (int dx = 0; dx < 3; ++dx) {{
                int sx = min(max(x + dx - 1, 0), w - 1), sy = min(max(y + dy - 1, 0), h - 1);
                sum += image[sy * w + sx] * mask[dy * 3 + dx];
            }}
        out[y * w + x] = sum;""",
        lambda image, mask, w, h, **_: (
            sliding_window_view(np.pad(image.reshape(h, w), 1, "edge"), (3, 3)) * mask.reshape(3, 3)
        ).sum((2, 3)),
    ),
    Kernel(
        "softmax", {"rows": 32, "width": 256}, {"x": Buffer("rows * width", "1.0f"), "y": _result("rows * width")},
        "rows, 128",
        """__shared__ float part[128];
        int t = threadIdx.x, base = blockIdx.x * width;
        float sum = 0.0f;
        for (int j = t; j < width; j += 128) sum += expf(x[base + j]);
        part[t] = sum;
        __syncthreads();
        for (int step = 64; step > 0; step /= 2) {
            if (t < step) part[t] += part[t + step];
            __syncthreads();
        }
        for (int j = t; j < width; j += 128) y[base + j] = expf(x[base + j]) / part[0];""",
        _softmax, any_block=False,
    ),
    Kernel(
        "layer_norm", {"rows": 128, "width": 128},
        {"x": Buffer("rows * width", "i % 4"), "gain": Buffer("width", "1.0f"), "bias": Buffer("width", "0.0f"),
         "y": _result("rows * width")},
        _over("rows"),
        f"""{_I}
        if (i >= rows) return;
        float mean = 0.0f, spread = 0.0f;
        for (int j = 0; j < width; ++j) mean += x[i * width + j] / width;
        for (int j = 0; j < width; ++j) spread += (x[i * width + j] - mean) * (x[i * width + j] - mean);
        float scale = 1.0f / sqrtf(spread / width + 0.01f);
        for (int j = 0; j < width; ++j) y[i * width + j] = (x[i * width + j] - mean) * scale * gain[j] + bias[j];""",
        _layer_norm,
    ),
    Kernel(
        "gemv", {"m": 128, "n": 128},
        {"a": Buffer("m * n", "1.0f"), "x": Buffer("n", "1.0f"), "bias": Buffer("m", "0.0f"), "y": _result("m")},
        _over("m"),
        f"""{_I}
        if (i < m) {{
            float sum = bias[i];
            for (int j = 0; j < n; ++j) sum += a[i * n + j] * x[j];
            y[i] = fmaxf(sum, 0.125f * sum);
        }}""",
        lambda a, x, bias, m, n, **_: np.maximum(y := a.reshape(m, n) @ x + bias, y / 8),
    ),
    Kernel(
        "ell_spmv", {"rows": 256, "per_row": 8},
        {"value": Buffer("rows * per_row", "1.0f"), "column": _integers("rows * per_row", "i % rows", -1, "rows"),
         "x": Buffer("rows", "1.0f"), "y": _result("rows")},
        _over("rows"),
        f"""{_I}
        if (i >= rows) return;
        float sum = 0.0f;
        for (int j = 0; j < per_row; ++j) {{
            int at = column[j * rows + i];
            if (at >= 0) sum += value[j * rows + i] * x[at];
        }}
        y[i] = sum;""",
        lambda value, column, x, rows, **_: (value * x[column] * (column >= 0)).reshape(-1, rows).sum(0),
    ),
    Kernel(
        "max_pool", _PLANE, {"image": Buffer("4 * w * h", "i"), "out": _result("w * h")}, _over("w", "h"),
        f"""{_XY}
        if (x < w && y < h) {{
            int at = 2 * y * 2 * w + 2 * x;
            float top = fmaxf(image[at], image[at + 1]);
            float bottom = fmaxf(image[at + 2 * w], image[at + 2 * w + 1]);
            out[y * w + x] = top > bottom ? top : bottom;
        }}""",
        lambda image, w, h, **_: image.reshape(h, 2, w, 2).max((1, 3)),
    ),
    Kernel(
        "histogram", {"n": 2048}, {"keys": _integers("n", "i % 64", -20, "90"), "bins": _result("16", "int", "0")},
        _over("n"),
        f"""__shared__ int own[16];
        {_I}
        if (threadIdx.x < 16) own[threadIdx.x] = 0;
        __syncthreads();
        if (i < n) atomicAdd(&own[min(abs(keys[i]) / 4, 15)], 1);
        __syncthreads();
        if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);""",
        lambda keys, bins, **_: bins + np.bincount(np.minimum(abs(keys) // 4, 15), minlength=16),
    ),
    Kernel(
        "block_scan", {"n": 1024}, {"x": _integers("n", "1", -99, "99"), "y": _result("n", "int")}, _over("n"),
        f"""__shared__ int sums[128];
        {_I}
        int t = threadIdx.x;
        sums[t] = i < n ? x[i] : 0;
        for (int step = 1; step < 128; step *= 2) {{
            __syncthreads();
            int before = t >= step ? sums[t - step] : 0;
            __syncthreads();
            sums[t] += before;
        }}
        if (i < n) y[i] = sums[t] - x[i];""",
        lambda x, n, **_: np.concatenate([np.cumsum(x[at : at + 128]) for at in range(0, n, 128)]) - x, any_block=False,
    ),
    Kernel(
        "jacobi", {"nx": 32, "ny": 32, "nz": 32},
        {"u": Buffer("nx * ny * nz", "1.0f"), "f": Buffer("nx * ny * nz", "0.0f"), "next": _result("nx * ny * nz")},
        _over("nx", "ny"),
        f"""{_XY}
        if (x >= nx || y >= ny) return;
        for (int z = 0; z < nz; ++z) {{
            int at = (z * ny + y) * nx + x, plane = nx * ny;
            if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1) {{
                float sum = u[at - 1] + u[at + 1] + 2.0f * (u[at - nx] + u[at + nx]);
                next[at] = (sum + 0.5f * (u[at - plane] + u[at + plane]) - f[at]) / 7.0f;
            }} else
                next[at] = u[at];
        }}""",
        _jacobi,
    ),
    Kernel(
        "forces", {"n": 128},
        {"px": Buffer("n", "i"), "py": Buffer("n", "i"), "mass": Buffer("n", "1.0f"), "force": _result("2 * n")},
        _over("n"),
        f"""{_I}
        if (i >= n) return;
        float fx = 0.0f, fy = 0.0f;
        for (int j = 0; j < n; ++j) {{
            float dx = px[j] - px[i], dy = py[j] - py[i];
            float squared = dx * dx + dy * dy + 0.25f, pull = mass[j] / (squared * sqrtf(squared));
            fx += pull * dx;
            fy += pull * dy;
        }}
        force[2 * i] = fx;
        force[2 * i + 1] = fy;""",
        _forces,
    ),
    Kernel(
        "largest", {"rows": 128, "width": 128}, {"x": Buffer("rows * width", "i"), "at": _result("rows", "int")},
        _over("rows"),
        f"""{_I}
        if (i < rows) {{
            int best = 0;
            for (int j = 1; j < width; ++j)
                if (fabsf(x[i * width + j]) > fabsf(x[i * width + best])) best = j;
            at[i] = best;
        }}""",
        lambda x, rows, **_: abs(x).reshape(rows, -1).argmax(1),
    ),
    Kernel(
        "complex_fma", {"n": 512},
        {"a": Buffer("2 * n", "1.0f"), "b": Buffer("2 * n", "1.0f"), "c": _result("2 * n", own="0.0f")}, _over("n"),
        f"""{_I}
        if (i >= n) return;
        float ar = a[2 * i], ai = a[2 * i + 1], br = b[2 * i], bi = b[2 * i + 1];
        c[2 * i] += ar * br - ai * bi;
        c[2 * i + 1] += ar * bi + ai * br;""",
        lambda a, b, c, **_: (a.view(complex) * b.view(complex)).view(float) + c,
    ),
    Kernel(
        "huber_loss", {"n": 1024},
        {"guess": Buffer("n", "1.5f"), "truth": Buffer("n", "1.0f"), "loss": _result("1", own="0.0f")}, _over("n"),
        f"""{_I}
        if (i < n) {{
            float error = fabsf(guess[i] - truth[i]);
            if (error > 2.0f)
                atomicAdd(loss, 2.0f * (error - 1.0f));
            else
                atomicAdd(loss, 0.5f * error * error);
        }}""",
        lambda guess, truth, loss, **_: loss + np.where((e := abs(guess - truth)) > 2, 2 * (e - 1), e * e / 2).sum(),
    ),
    Kernel(
        "embedding", {"words": 64, "n": 64, "width": 64},
        {"table": Buffer("words * width", "i % width"), "ids": _integers("n", "i % words", 0, "words"),
         "place": Buffer("n * width", "0.0f"), "out": _result("n * width")},
        _over("width", "n"),
        f"""{_XY}
        if (x < width && y < n) out[y * width + x] = 8.0f * table[ids[y] * width + x] + place[y * width + x];""",
        lambda table, ids, place, width, **_: 8 * table.reshape(-1, width)[ids] + place.reshape(-1, width),
    ),
    Kernel(
        "upscale", {"w": 32, "h": 32}, {"image": Buffer("w * h", "1.0f"), "out": _result("4 * w * h")},
        _over("2 * w", "2 * h"),
        f"""{_XY}
        if (x >= 2 * w || y >= 2 * h) return;
        int x0 = x / 2, y0 = y / 2, x1 = min(x0 + 1, w - 1), y1 = min(y0 + 1, h - 1);
        float fx = 0.5f * x - x0, fy = 0.5f * y - y0;
        float top = image[y0 * w + x0] * (1.0f - fx) + image[y0 * w + x1] * fx;
        float bottom = image[y1 * w + x0] * (1.0f - fx) + image[y1 * w + x1] * fx;
        out[y * 2 * w + x] = top + (bottom - top) * fy;""",
        _upscale,
    ),
    Kernel(
        "distances", {"m": 32, "n": 32, "d": 32},
        {"p": Buffer("m * d", "2.0f"), "q": Buffer("n * d", "1.0f"), "out": _result("m * n")}, _over("n", "m"),
        f"""{_XY}
        if (x < n && y < m) {{
            float sum = 0.0f, most = 0.0f;
            for (int j = 0; j < d; ++j) {{
                float apart = fabsf(p[y * d + j] - q[x * d + j]);
                sum += apart;
                most = fmaxf(most, apart);
            }}
            out[y * n + x] = sum / d - most;
        }}""",
        lambda p, q, d, **_: (apart := abs(p.reshape(-1, 1, d) - q.reshape(-1, d))).mean(2) - apart.max(2),
    ),
    Kernel(
        "adam", {"n": 1024},
        {"g": Buffer("n", "1.0f"), "m": Buffer("n", "0.0f"), "v": Buffer("n", "0.0f"), "w": _result("n", own="1.0f")},
        _over("n"),
        f"""{_I}
        if (i >= n) return;
        float slope = fminf(fmaxf(g[i], -2.0f), 2.0f) + 0.125f * w[i];
        float first = 0.75f * m[i] + 0.25f * slope;
        float second = 0.875f * fabsf(v[i]) + 0.125f * slope * slope;
        w[i] = w[i] - 0.5f * first / (sqrtf(second) + 0.0625f);""",
        _adam,
    ),
    Kernel(
        "permute", {"batch": 16, "heads": 16, "length": 16},
        {"x": Buffer("batch * heads * length", "1.0f"), "y": _result("batch * heads * length")},
        _over("batch * heads * length"),
        f"""{_I}
        if (i >= batch * heads * length) return;
        int l = i % length, h = i / length % heads, b = i / (length * heads);
        y[(l * batch + b) * heads + h] = x[i];""",
        lambda x, batch, heads, length, **_: x.reshape(batch, heads, length).transpose(2, 0, 1),
    ),
    Kernel(
        "tridiagonal", {"n": 512},
        {"low": Buffer("n", "-1.0f"), "mid": Buffer("n", "2.0f"), "up": Buffer("n", "-1.0f"), "x": Buffer("n", "1.0f"),
         "y": _result("n")},
        _over("n"),
        f"""{_I}
        if (i < n) {{
            float sum = mid[i] * x[i];
            if (i > 0) sum += low[i] * x[i - 1];
            if (i + 1 < n) sum += up[i] * x[i + 1];
            y[i] = sum;
        }}""",
        _tridiagonal,
    ),
    Kernel(
        "life", _PLANE, {"cells": _integers("w * h", "i % 2", 0, "2"), "next": _result("w * h", "int")},
        _over("w", "h"),
        f"""{_XY}
        if (x >= w || y >= h) return;
        int around = 0, alive = cells[y * w + x] > 0;
        for (int dy = -1; dy < 2; ++dy)
            for (int dx = -1; dx < 2; ++dx) around += cells[(y + dy + h) % h * w + (x + dx + w) % w] > 0;
        around = around - alive;
        next[y * w + x] = around == 3 || (alive && around == 2);""",
        _life,
    ),
    Kernel(
        "upwind", {"n": 1024}, {"q": Buffer("n", "i < n / 2"), "speed": Buffer("n", "1.0f"), "next": _result("n")},
        _over("n"),
        f"""{_I}
        if (i >= n) return;
        int left = i > 0 ? i - 1 : n - 1, right = i < n - 1 ? i + 1 : 0;
        if (speed[i] > 0.0f)
            next[i] = q[i] - 0.25f * speed[i] * (q[i] - q[left]);
        else
            next[i] = q[i] - 0.25f * speed[i] * (q[right] - q[i]);""",
        _upwind,
    ),
)  # fmt: skip
