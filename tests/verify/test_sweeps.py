import json

import numpy as np
import pytest

import porting_kit as pk

SOURCE = """#include <cstdlib>
#define BLOCK 64
__global__ void twice(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= 2;
#if WIDE
    if (i < n) x[i] += 1;
#endif
}
int main(int argc, char **argv) {
    const int n = atoi(argv[1]);
    float *x;
    cudaMalloc(&x, n * sizeof(float));
    cudaMemset(x, 0, n * sizeof(float));
    twice<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(x, n);
}
"""


def test_each_point_is_verified_and_an_invalid_one_is_a_row():
    grid = {"BLOCK": [64, 2048], "args": [1000, 4000]}
    result = pk.loads(SOURCE).sweep(grid, to="hip", bytes_moved=lambda args: 8 * args)
    table = result.table
    assert table.verdict.tolist() == ["reference", "identical"] * 2 + ["invalid"] * 2
    assert "a block of 2048x1x1 threads" in table.reason.iloc[-1]
    valid = table.iloc[:4]
    assert valid.gb_per_s.tolist() == pytest.approx((8 * valid["args"] / valid.median_ms / 1e6).tolist())
    (axes,) = result.plot(x="args").axes
    assert [text.get_text() for text in axes.get_legend().texts] == ["CUDA", "HIP"] and "CPU engine" in axes.get_title()
    assert "a block of 2048x1x1 threads" in result._repr_mimebundle_()["text/html"]


def test_a_kernels_launch_and_macros_are_swept_against_numpy():
    def doubled(x, n):
        return 2 * x

    result = (
        pk.loads(SOURCE)
        .kernels["twice"]
        .sweep(
            {"block": [32], "WIDE": [0, 1]},
            launch=lambda block: (128 // block, block),
            arguments=(np.arange(128, dtype=np.float32), 128),
            to="hip",
            expected=doubled,
        )
    )
    assert result.table[["WIDE", "verdict"]].values.tolist() == [[0, "reference"], [0, "identical"], [1, "invalid"]]


@pytest.mark.slow
def test_the_command_has_no_time_for_a_wrong_port(cli, tmp_path):
    (tmp_path / "twice.cu").write_text(SOURCE.replace("#if WIDE", "#if WIDE && defined(__HIP__)"))
    result = cli("sweep", "twice.cu", "--vary=WIDE=0,1", "--to=hip", "--json", "--plot=a.svg", "--", 100, cwd=tmp_path)
    last = json.loads(result.stdout)[-1]
    assert (result.returncode, last["verdict"], last["median_ms"]) == (1, "different", None)
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_mistakes_in_the_grid_are_refused_at_once():
    program = pk.loads(SOURCE)
    for grid, why in [
        ({"BLOK": [1]}, "not in the source"),
        ({"BLOCK": 64}, "needs a list"),
        ({"BLOCK": range(10**9)}, "10000"),
    ]:
        with pytest.raises(pk.InputError, match=why):
            program.sweep(grid)
    with pytest.raises(pk.InputError, match="cannot be used"):
        program.sweep({"BLOCK": [1]}, on=["intel:9"])
