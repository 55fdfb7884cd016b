"""CUDA's fast functions keep subnormal numbers, unless it is built with -ftz. HIP's of the same names do not."""

import numpy as np

import porting_kit as pk

KERNEL = """__global__ void tails(float *x) {
    x[0] = __expf(x[0]), x[1] = __exp10f(x[1]), x[2] = __log2f(x[2]);
}"""


def test_a_hip_port_keeps_them():
    given = np.float32([-88, -38.5, 2.0**-140])
    report = pk.loads(KERNEL).kernels["tails"][1, 1].verify(given, to="hip", timed=False)
    assert report.ok, report
    np.testing.assert_allclose(report.arrays["hip"]["x"], [np.exp(-88), 10**-38.5, -140], rtol=2e-5)
