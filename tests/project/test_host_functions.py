"""Libraries with no main, whose host functions are called from Python."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

LIBRARY = Path(__file__).with_name("cases") / "library.cu"
VALUES = np.random.default_rng(0).random(100, np.float32) + 1
LAUNCHERS = """
template <class T> __global__ void scale(const T *x, T *y, int n, T by) {
    if (threadIdx.x < n) y[threadIdx.x] = by * x[threadIdx.x];
}
template <class T> double scaled(const T *x, T *y, int n, T by) {
    scale<<<1, 128>>>(x, y, n, by);
    T first;
    cudaMemcpy(&first, y, sizeof first, cudaMemcpyDeviceToHost);
    return first + 0.5;
}
void counted(int &count) { ++count; }
"""


def smoothed(host, n, steps):
    for _ in range(steps):
        padded = np.pad(host, 1, "edge")
        host[:] = (padded[:-2] + padded[1:-1] + padded[2:]) / np.float32(3)


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_a_function_of_host_arrays_is_held_against_numpy(to):
    report = pk.load(LIBRARY).functions["smooth"].verify(VALUES, 100, 3, expected=smoothed, to=to, timed=False)
    assert report.ok and set(report.verdicts) == {to, "numpy"}, report
    assert report.arrays[to]["return_value"].tolist() == [0] and report.arrays[to]["host"].dtype == np.float32


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return take_last_error();", "host[99] *= 2; return 0;"),
        ("return take_last_error();", "return 1;"),
        ("(a, b, n)", "(s ? a : host, b, n)"),
    ],
    ids=["host code", "the returned number", "a host pointer in a kernel"],
)
def test_a_wrong_port_is_different(old, new):
    program = pk.load(LIBRARY)
    code = program.translate("hip").code
    assert old in code
    report = program.functions["smooth"].verify(VALUES, 100, 3, to="hip", hip=code.replace(old, new), timed=False)
    assert report.verdicts == {"hip": "different"}, report


@pytest.mark.slow
def test_a_template_takes_device_arrays_and_is_probed():
    program, x = pk.loads(LAUNCHERS), np.ones(100)
    given = {"on_device": ["x", "y"], "timed": False, "probes": True}
    report = program.functions["scaled"].verify(x, np.zeros(100), 100, 3, expected=lambda x, y, n, by: by * x, **given)
    assert report.ok and report.arrays["sycl"]["return_value"].tolist() == [3.5], report
    wrong = program.translate("hip").code.replace("by * x[threadIdx.x]", "by * x[threadIdx.x / 99 ? 0 : threadIdx.x]")
    report = program.functions["scaled"].verify(x, np.zeros(100), 100, 3, to="hip", hip=wrong, **given)
    assert report.verdicts == {"hip": "different"}, report


def test_what_cannot_be_called_is_named():
    functions = pk.loads(LAUNCHERS).functions
    assert list(functions) == ["scaled", "counted"]
    with pytest.raises(pk.InputError, match="count, is a reference"):
        functions["counted"].verify(1)
    with pytest.raises(pk.InputError, match="names z, and the arrays are: x, y"):
        functions["scaled"].verify(VALUES, VALUES.copy(), 100, 2, on_device="z")


def test_it_is_exported_as_a_library(tmp_path):
    pk.load(LIBRARY).export(tmp_path, "hip")
    assert "add_library(library library.hip)" in (tmp_path / "CMakeLists.txt").read_text()
