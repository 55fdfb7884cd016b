"""Programs that use what CUDA has added since the textbooks, against outputs that NumPy gave."""

from pathlib import Path

import pytest

import porting_kit as pk

CASES = sorted(Path(__file__).with_name("cases").glob("*.cu"))
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)


@each_case
def test_the_original_prints_its_output_and_has_no_fault(case, run):
    program = pk.load(case)
    assert run(program).stdout == case.with_suffix(".out").read_text()
    assert (check := program.check()).ok, check.findings


@each_case
def test_the_hip_port_prints_it_at_both_widths(case, run):
    program = pk.load(case)
    for lanes in (32, 64):
        assert run(program, "hip", lanes).stdout == case.with_suffix(".out").read_text(), lanes


@each_case
@pytest.mark.slow
def test_both_ports_verify(case, monkeypatch):
    monkeypatch.setenv("PORTING_KIT_PROBES", "on")
    report = pk.load(case).verify(timed=False)
    assert report.ok, report
    assert report.stdout["sycl"] == case.with_suffix(".out").read_text()
