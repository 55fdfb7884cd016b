"""Wrong ports that one run on the program's own input would pass, and right ones that are laid out otherwise."""

from pathlib import Path

import pytest

import porting_kit as pk

HERE = Path(__file__).parent


def verified(kind, name, **options):
    port = HERE / kind / f"{name}.hip"
    given = {"hip": port if port.exists() else None, "probes": True} | options
    return pk.load(port.with_suffix(".cu")).verify(to="hip", timed=False, **given)


def outcome(report):
    return report.verdicts["hip"], *report.reason_codes["hip"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("branch_for_amd_only", ("different", "some-architectures-only", "wrong-values")),
        ("branch_not_taken", ("different", "fails-probe", "wrong-values")),
        ("copy_lands_elsewhere", ("different", "copy-lands-elsewhere")),
        ("host_does_the_work", ("inconclusive", "port-launches-nothing")),
        ("result_on_stderr", ("different", "wrong-line")),
        ("small_values", ("different", "wrong-values")),
        pytest.param("tail_dropped", ("different", "fails-probe", "wrong-values"), marks=pytest.mark.slow),
        ("write_before_start", ("different", "port-has-fault")),
    ],
)
def test_a_wrong_port(name, expected):
    assert outcome(verified("wrong", name))[: len(expected)] == expected


def test_a_failing_probe_is_a_counterexample_with_a_map_and_a_diagnosis(monkeypatch):
    monkeypatch.delenv("PORTING_KIT_DIAGNOSE")
    report = verified("wrong", "constant_inputs")
    assert outcome(report)[:3] == ("different", "fails-probe", "wrong-values")
    arrays = report.counterexamples["hip"].arrays
    a, b, c = (arrays["cuda"][name].reshape(32, 32) for name in "abc")
    assert c == pytest.approx(a @ b, abs=1e-4) and len(set(a.flat)) > 1000
    assert report.to_dict()["maps"][0]["buffer"] == "c" and report.diagnoses["hip"]["launch"] == 1
    assert verified("wrong", "constant_inputs", probes="mixed").reasons == report.reasons
    assert verified("wrong", "constant_inputs", probes=False).ok


def test_a_failing_size_can_be_rerun_as_the_programs_own():
    report = verified("wrong", "guard_dropped")
    assert outcome(report)[:3] == ("different", "fails-probe", "port-has-fault") and "--set n=2053" in str(report)
    assert report.findings[["dialect", "line", "kind"]].values.tolist() == [["hip", 3, "out-of-bounds"]] * 2
    assert verified("wrong", "guard_dropped", constants={"n": 2053}, probes=False).verdicts["hip"] == "different"


def test_an_edited_line_that_never_runs_leaves_the_verdict_open():
    report = verified("wrong", "branch_not_taken", probes=False)
    assert outcome(report) == ("inconclusive", "not-all-tried", "all-identical", "ports-line-unrun")
    assert set(report.coverage.query("state != 'ran'").dialect) == {"cuda", "hip"}


@pytest.mark.parametrize(
    ("name", "options", "verdict"),
    [
        ("banner", {}, "identical"),
        ("padded", {}, "identical"),
        ("renamed", {}, "identical"),
        ("sized_by_device", {}, "identical"),
        ("tuned_for_64", {"arch": "gfx942"}, "identical"),
        ("tuned_for_64", {}, "different"),
        ("other_block", {}, "inconclusive"),
        ("other_block", {"ignore": "partial"}, "identical"),
        ("chaotic", {}, "inconclusive"),
        ("tree_sum", {}, "inconclusive"),
    ],
)
def test_a_right_port(name, options, verdict):
    assert verified("right", name, **options).verdicts["hip"] == verdict


def test_a_pass_says_what_it_rests_on():
    report = verified("right", "renamed")
    assert [line.partition(":")[0] for line in report.basis["hip"]] == [
        *("Checker", "Inputs", "Sizes", "Device lines", "Architectures")
    ]
    assert report.buffers[["buffer", "partner"]].values.tolist() == [["x", "in"], ["y", "out"]]
