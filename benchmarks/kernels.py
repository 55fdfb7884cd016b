"""The CPU engine, with CUDA and with HIP, beside DPC++ on the same processor: python -m benchmarks.kernels"""

import statistics
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

import porting_kit as pk

PROGRAMS = Path(__file__).with_name("programs")
N = 1 << 22


def expected(x: Any, y: Any) -> Iterator[tuple[int, Any]]:
    """Each kernel's result, with its place in `outputs`."""
    square, smoothed = x.reshape(2048, 2048), np.zeros((2048, 2048))
    smoothed[1:-1, 1:-1] = (square[1:-1, :-2] + square[1:-1, 2:] + square[:-2, 1:-1] + square[2:, 1:-1]) / 4
    powers = np.exp(x.reshape(-1, 1024))
    large = 2 * x + y, 2 * x + y, smoothed, square.T, x.reshape(-1, 256).cumsum(1), powers / powers.sum(1)[:, None]
    yield from zip(range(0, 6 * N, N), large, strict=True)

    numbers, steps = np.arange(1, 65537), np.zeros(65536)
    while (going := numbers != 1).any():
        numbers, steps = np.where(going, np.where(numbers % 2, 3 * numbers + 1, numbers // 2), 1), steps + going
    distances = sum(np.subtract.outer(axis[:4096], axis[:4096]) ** 2 for axis in (x, y))
    product = x[: 512**2].reshape(512, 512) @ y[: 512**2].reshape(512, 512)
    small = product, x.reshape(-1, 256).sum(1), x.reshape(-1, 32).sum(1), ((distances + 0.01) ** -0.5).sum(1), steps
    image = x[: 1024**2].reshape(1024, 1024)
    across = 0.75 * image[:, ::2] + 0.25 * image[:, 1::2]
    left, right = x[: 2 * 256**2].astype(np.float16).astype(np.float64).reshape(2, 256, 256)
    special = 0.25 * across[::2] + 0.75 * across[1::2], left @ right
    yield from zip(range(6 * N, 7 * N, N // 8), (*small, *special), strict=False)


def check(arrays: Mapping[str, Any]) -> None:
    x, y = (arrays[name].astype(np.float64) for name in "xy")
    for start, values in expected(x, y):
        np.testing.assert_allclose(arrays["outputs"][start : start + values.size], values.ravel(), rtol=1e-4)
    np.testing.assert_array_equal(arrays["counts"], 9 * np.bincount((x * 256).astype(int)))


def limits(dialect: str) -> list[float]:
    command = [
        Path(sys.executable).with_name("porting-kit"),
        "run",
        PROGRAMS / "limits.cu",
        f"--as={dialect}",
        "--device=cpu",
    ]
    return [*map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())]


def main() -> None:
    report = pk.load(PROGRAMS / "kernels.cu").verify(device="cpu", probes=False, rtol=1e-4, timeout=300)
    if not report.ok:
        sys.exit(repr(report))
    for dialect in ("cuda", "hip", "sycl"):
        check(report.arrays[dialect])
    times = report.timings.pivot(index="kernel", columns="dialect", values="median_ms")
    print(*report.timings.device.unique(), sep="\n")
    print("| Kernel | Engine, ms | DPC++, ms | Times as fast | HIP's time, by CUDA's |\n|---|---|---|---|---|")
    for kernel, row in times.iterrows():
        print(f"| {kernel} | {row.cuda:.1f} | {row.sycl:.1f} | {row.sycl / row.cuda:.2f} | {row.hip / row.cuda:.2f} |")
    print(f"Geometric mean: {statistics.geometric_mean(times.sycl / times.cuda):.2f}")
    print(f"Of HIP's time by CUDA's: {statistics.geometric_mean(times.hip / times.cuda):.2f}")
    (launch, streaming, plain, striding), their_launch = limits("cuda"), limits("sycl")[0]
    for kernel, milliseconds in (("streaming", streaming), ("grid_stride", striding)):
        print(f"{kernel} reaches {plain / milliseconds:.0%} of a plain threaded loop")
    print(f"An empty launch costs {launch / their_launch:.2f} of DPC++'s")


if __name__ == "__main__":
    main()
