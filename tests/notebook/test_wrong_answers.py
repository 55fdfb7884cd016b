"""Likely wrong answers to each exercise of the labs. The first hint must name the real cause."""

import functools
import re
import shutil
from pathlib import Path

import nbformat
import pytest

from tests.notebook.test_labs import LABS, NOTEBOOKS, as_a_student, marked  # noqa: F401

BARRIER = "__syncthreads();"
GROUP_BARRIER = "sycl::group_barrier(item.get_group());"
STEP = "part[t] += part[t + half];"
GEMM = "N, M, K, &one, b, N, a, K, &zero, c, N"
# By exercise: a piece of the solution, what takes its place, and what the first hint must say.
WRONG = {
    "adding": [
        ("hipMalloc(&b", "cudaMalloc(&b", r":13: .*CUDA's name"),
        ("#include <hip/hip_runtime.h>", "", r"#include <hip/hip_runtime.h>"),
        ("hipMemcpy(b, a, sizeof host", "hipMemcpy(b, a, n", r":5: uninitialized: .* reads b\["),
    ],
    "squares": [
        ("if (i < n) ", "", r":8: out-of-bounds: .* writes x\[3\d\d\]"),
        ("item.get_global_id(0)", "blockIdx.x * 128 + threadIdx.x", r":7: `blockIdx` is CUDA's.*item.get_group"),
        ("get_global_id", "get_local_id", r"Only the first 128 of the 300 elements"),
    ],
    "ramp": [
        ("(n + 255) / 256", "n / 256", r":13: .*a grid of 3 blocks where the original has 4"),
        ("if (i < n) ", "", r":6: out-of-bounds"),
        ("(n + 255) / 256, 256", "1, n + 255", r":13: launch-config"),
    ],
    "table": [
        (
            "column = item.get_global_id(1)",
            "column = item.get_global_id(0)",
            r"of the 1536 values of table are never written",
        ),
        ("table[row * 64 + column]", "table[column * 24 + row]", r":9: table is the transpose"),
        ("({24, 64}, {8, 16})", "({3, 4}, {8, 16})", r":6: launch-config"),
    ],
    "cube": [
        ("all(4, 12, 32)", "all(2, 3, 4)", r":7: launch-config"),
        ("all(4, 12, 32), group(2, 4, 8)", "all(32, 12, 4), group(8, 4, 2)", r":7: this launch is made with a grid of"),
        ("group(2, 4, 8)", "group(4, 4, 4)", r":7: this launch is made with a grid of"),
    ],
    "striding": [
        ("for (; i < n; i += gridDim.x * blockDim.x)", "if (i < n)", r":4: Only the first 256 of the 5000"),
        ("<<<2, 128>>>", "<<<40, 128>>>", r"Keep `<<<2, 128>>>`"),
        ("i < n;", "i <= n;", r":6: out-of-bounds: .* writes x\[200\]"),
    ],
    "tree": [
        (f"x[t];\n    {BARRIER}", "x[t];", r":8: race: .*Put __syncthreads\(\) between them"),
        (f"{STEP}\n        {BARRIER}", f"{{ {STEP} {BARRIER} }}", r"never reaches the barrier at line 9"),
        (f"{STEP}\n        {BARRIER}", STEP, r":9: race: .*Put __syncthreads\(\) between them\."),
    ],
    "histogram": [
        (
            "atomicAdd(&counts[i * i % 16], 1)",
            "counts[i * i % 16] += 1",
            r":5: race: .*use an atomic, or a second launch",
        ),
        (
            "atomicAdd(&counts[i * i % 16], 1)",
            "__syncthreads(), counts[i * i % 16]++",
            r":5: race: .*Blocks cannot wait",
        ),
        ("&counts[", "counts[", r":5: no matching function for call to 'atomicAdd'"),
    ],
    "mirror": [
        (GROUP_BARRIER, "", r":13: race: .*Put a group_barrier between them"),
        (GROUP_BARRIER, BARRIER, r":12: `__syncthreads` is CUDA's.*sycl::group_barrier"),
        ("127 - t", "128 - t", r":13: out-of-bounds: .*tile\[128\]"),
    ],
    "sums": [
        ("(value, 0, 32)", "(value, 0)", r":6: warp-size: this shuffle has no width"),
        (", 32)", ")", r":6: warp-size: this shuffle has no width"),
        ("__shfl(value", "__shfl_sync(0xffffffff, value", r":6: in HIP, use `__shfl`, which takes no mask"),
    ],
    "votes": [
        ("unsigned long long votes", "unsigned votes", r":4: warp-size: this mask has room for 32 lanes"),
        ("__popcll", "__popc", r":5: warp-size: this mask has room for 32 lanes.*__popcll"),
        ("% warpSize", "% 32", r":5: warp-size: this counts threads in warps of 32(?!.*shuffle)"),
    ],
    "tolerance": [("1e-6", "1e-2", "too loose"), ("1e-6", "1e-3", "too loose"), ("1e-6", "1e-9", "too tight")],
    "gaps": [
        ("1 / (sqrtf(x + 1) + sqrtf(x))", "sqrtf(x + 1) - sqrtf(x)", r":5: .*Precision is lost"),
        ("1 / (sqrtf(x + 1) + sqrtf(x))", "0.5f / sqrtf(x)", r":5: .*to about 3 significant digits"),
        ("1 / (sqrtf(x + 1) + sqrtf(x))", "1 / sqrtf(x + 0.5f)", r":5: .* is 2 times the original's"),
    ],
    "long_sum": [
        ("lost = (next - sum) - term;", "", r"Precision is lost.*a long sum"),
        ("float sum = 0, lost = 0;", "auto sum = 0.0, lost = 0.0;", r"`0.0` is a double"),
        ("(next - sum) - term", "term - (next - sum)", r"Precision is lost"),
    ],
    "shading": [
        (
            "column = blockIdx.x * 32 + threadIdx.x, row",
            "row = blockIdx.x * 32 + threadIdx.x, column",
            r":5: this global write takes 32 transactions",
        ),
        (
            "image[row * 64 + column] = row + 0.5f * column",
            "image[row * 64 + column] = column + 0.5f * row",
            r":5: image is the transpose",
        ),
        ("dim3(2, 2), dim3(32, 32)", "64, 64", r"Keep `<<<dim3"),
    ],
    "tiling": [
        ("[32][33]", "[33][32]", r":8: this shared read takes 32 passes"),
        ("[32][33]", "[32][34]", r":8: this shared read takes 2 passes"),
        (BARRIER, "", r":8: race"),
    ],
    "product": [
        (GEMM, "M, N, K, &one, a, M, b, K, &zero, c, M", r":17: .*It reads matrices by columns: check the order"),
        (
            "HIPBLAS_OP_N, HIPBLAS_OP_N, " + GEMM,
            "HIPBLAS_OP_T, HIPBLAS_OP_T, M, N, K, &one, a, K, b, N, &zero, c, M",
            r":17: c is the transpose",
        ),
        (
            GEMM,
            "N, M, K, &one, b, K, a, M, &zero, c, M",
            r":17: .*gemm was refused for an invalid size or leading dimension",
        ),
    ],
    "round_trip": [
        ("/= N", "/= sqrtf(N)", r":6: Every value of x is 6.928 times"),
        ("/= N", "/= 1", r"Every value of x is 48 times"),
        ("/= N", "/= N * N", r":6: Every value of x is 0.02083 times"),
    ],
    "offsets": [
        ("exclusive", "inclusive", r"starts\[i\] holds the original's starts\[i \+ 1\]"),
        ("100, starts)", "100, starts, 1)", r":10: Every value of starts is 1 more than"),
        ("sizes + 100", "sizes + 99", r"Only the tail of starts is wrong, from element 99"),
    ],
    "peaks": [
        ("% 32 == 0", "== 0", "the first of each 32 threads"),
        ("% 32 == 0", "% 32 == 1", "the first of each 32 threads"),
        ("threadIdx.x % 32", "lane", r"peaks.cu:4: error: use of undeclared identifier 'lane'"),
    ],
    "loading": [
        (', "heat/src/peaks.cu"', "", r"find_peaks.* is used but never defined. Is a source file missing"),
        ('["heat/include"]', "[]", r"heat\.h"),
        ("256", "128", "CELLS must be 256"),
    ],
    "exporting": [
        ('("hip", "sycl")', '("hip",)', "Export the sycl port"),
        ("to=target", 'to="hip"', "holds the other port"),
        ("out / target", "target", "Export the hip port into ports/hip"),
    ],
    "cells": [
        ("floorf", "", r":6: cell is wrong only where the original's value is negative"),
        (
            "floorf(position[i] * 4.0f)",
            "floorf(position[i]) * 4",
            r":6: Every value of cell is 0.*rounding a fraction too early",
        ),
        (
            "(int)floorf(position[i] * 4.0f)",
            "(int)floorf(position[i] * 4.0f) - 1",
            r":6: Every value of cell is 1 less than",
        ),
    ],
    "flipping": [
        ("HEIGHT - 1 - row", "WIDTH - 1 - row", r":11: out-of-bounds"),
        ("HEIGHT - 1 - row", "HEIGHT - row", r":11: out-of-bounds: .* reads in\["),
        ("mirrored * WIDTH", "mirrored * HEIGHT", r":11: out has the original's values, but in other places"),
    ],
    "reaching": [
        ('"--edges", ', "", "`wraps` is false"),
        ('", "', " ", "a string of its own"),
        ('["--edges", "periodic"]', '"--edges periodic"', "Give a list"),
    ],
    "unpacking": [
        ("field < 8 ? field : field - 16", "field", r":6: weights is wrong only where .* is negative"),
        ("field < 8 ?", "field <= 8 ?", r":6: weights is wrong only where .* is -8"),
        ("threadIdx.x / 8]", "threadIdx.x]", r":5: out-of-bounds: .* reads packed\["),
    ],
    "tile": [
        ("b[column * 16 + k]", "b[k * 16 + column]", r":9: .*Two indices of b are swapped"),
        (
            "float(a[row * 16 + k]) * float(b[column * 16 + k])",
            "float(a[row * 16 + k] * b[column * 16 + k])",
            r":9: .*Precision is lost",
        ),
        ("row = i / 16, column = i % 16", "row = i % 16, column = i / 16", r":9: c is the transpose"),
    ],
    "doubles": [
        ("exp(", "expf(", r"Precision is lost.*a narrow type"),
        ("exp(-x[i])", "T(exp(float(-x[i])))", r"Precision is lost.*a narrow type"),
        ("data_ptr<scalar_t>", "data_ptr<float>", r"expected scalar type Float but found Double"),
    ],
    "strides": [
        ("input.contiguous()", "input", r":17: this launch is made with input for x"),
        (
            "auto x = input.contiguous();",
            "auto x = input; x.contiguous();",
            r":17: this launch is made with input for x",
        ),
        ("input.contiguous()", "input.contiguous", r":13: .*must be called"),
    ],
}
IN_CI = ("tree", "histogram", "ramp")


@functools.cache
def lab_of(name):
    (solution,) = NOTEBOOKS.glob(f"solutions/*/{name}.*")
    return nbformat.read(NOTEBOOKS / f"labs/{solution.parent.name}.ipynb", 4)


def run_up_to_the_test(name, old, new):
    """The cells that it needs, with the solutions. Only lab 8's exercises build on each other."""
    names, wanted = {}, {name, f"{name}-test"}
    exec("from pathlib import Path; import numpy as np; import porting_kit as pk", names)
    for cell in lab_of(name).cells:
        own = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        if own and cell.metadata.nbgrader.solution:
            (solution,) = NOTEBOOKS.glob(f"solutions/*/{own}.*")
            text = solution.read_text()
            assert own != name or old in text
            text = text.replace(old, new) if own == name else text
            if cell.source.startswith("%%writefile"):
                Path(cell.source.split()[1]).write_text(text)
            else:
                exec(text, names)
        elif own.endswith("-given") or own in wanted or (name, own) == ("exporting", "loading-test"):
            exec(cell.source, names)
        if own == f"{name}-test":
            return


def test_every_exercise_has_three():
    exercises = [cell.metadata.nbgrader.grade_id for lab in LABS for cell in marked(nbformat.read(lab, 4), "solution")]
    assert sorted(exercises) == sorted(name for name, answers in WRONG.items() if len(answers) >= 3)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        pytest.param(name, *answer, id=f"{name}-{number}", marks=[pytest.mark.slow] * (name not in IN_CI))
        for name, answers in WRONG.items()
        for number, answer in enumerate(answers, 1)
    ],
)
def test_the_first_hint_names_the_cause(name, old, new, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(NOTEBOOKS / "labs", tmp_path / "labs"))
    with pytest.raises(AssertionError) as raised:
        run_up_to_the_test(name, old, new)
    said = " ".join(str(raised.value).split())
    print(raised.value)
    first = said.split("Hint: ")[1] if "Hint: " in said else said
    assert re.search(cause, first)
    assert not re.search(r"cell\.cu|porting-kit-|--\w+|^Right|identical", said.replace("--edges", ""))
