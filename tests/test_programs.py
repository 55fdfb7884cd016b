"""Whole programs, against outputs that NumPy gave."""

from pathlib import Path

import pytest

import porting_kit as pk
from tests.programs.oracles import FOLDER, ORACLES, agrees

CASES = Path(__file__).parent / "cases"
NAMES = sorted(path.stem for path in CASES.glob("*.cu"))


# Between them, these have plain kernels, shared memory, warp functions and streams.
QUICK = {"saxpy", "matmul", "shuffle_reduction", "streams"}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in ORACLES]
)
def test_all_three_dialects_match_numpy(name):
    report = pk.load(FOLDER / f"{name}.cu").verify()
    assert report.ok, report
    buffer, expected = ORACLES[name]()
    for dialect in ("cuda", "hip", "sycl"):
        assert agrees(report.arrays[dialect][buffer].tobytes(), expected), dialect
    kernels = report.timings.groupby("dialect").kernel.apply(set)
    assert kernels["cuda"] == kernels["hip"] == kernels["sycl"]
    assert (report.timings.median_ms > 0).all() and report.timings.device.str.contains("core").all()


# rocThrust takes long to build.
@pytest.mark.parametrize("name", [pytest.param(name, marks=[pytest.mark.slow] * ("thrust" in name)) for name in NAMES])
def test_cases_print_their_output_on_the_engine(name, run):
    program, expected = pk.load(CASES / f"{name}.cu"), (CASES / f"{name}.out").read_text()
    for dialect, lanes in (("cuda", 32), ("hip", 32), ("hip", 64)):
        assert run(program, dialect, lanes).stdout == expected, (dialect, lanes)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_cases_print_their_output_in_sycl(name):
    report = pk.load(CASES / f"{name}.cu").verify(to="sycl", timed=False)
    assert report.stdout["sycl"] == (CASES / f"{name}.out").read_text()
    assert report.verdicts == {"sycl": "identical"}


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("accumulator_not_cleared", "uninitialised memory"),
        ("reduction_no_barrier", "reduction_no_barrier.cu:13: race"),
        ("unguarded_tail_write", "wrote past the end of d"),
        ("host_reads_device_memory", "SIGSEGV (a bad memory access) in host code"),
    ],
)
def test_a_faulty_original_is_inconclusive(name, reason):
    report = pk.load(CASES / "faulty" / f"{name}.cu").verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "inconclusive"}
    assert reason in report.reasons["hip"]
