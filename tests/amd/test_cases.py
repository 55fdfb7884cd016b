"""CUDA whose plain renaming does not build on ROCm, or means something else there. Each file's first line says how."""

from pathlib import Path

import pytest

import porting_kit as pk

HERE = Path(__file__).parent
# By CUDA's manuals.
PRINTED = {
    "bf16_greater": "0 0\n",
    "bf16_shuffle": "1.5\n",
    "compiler_version": "1\n",
    "complex_plus_scalar": "3 3\n",
    "device_assert": "",
    "fft_handle": "4\n",
    "float_overloads": "16 16 9 4\n",
    "gemm_ex_tf32": "7 10 15 22\n",
    "groups_alias": "aaaaaaaa aaaaaaaa\n",
    "host_half": "48 20992\n",
    "intrinsic_edges": "0 1.5e+09 nan\n",
    "last_error": "an error\n",
    "math_mode": "2\n",
    "refused_settings": "ok\nok\n",
    "scan_int_start": "0 0.5 1 1.5\n",
    "template_min_signs": "7 1.5\n",
    "vector_aggregates": "6 1 2\n",
    "vector_operators": "0 2 4\n",
    "warp_transpose": "190\n",
}
QUICK = {"complex_plus_scalar", "intrinsic_edges", "last_error", "refused_settings", "template_min_signs"}


def case(name):
    return pk.load(HERE / "cases" / f"{name}.cu")


def marked(names):
    return [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in sorted(names)]


@pytest.mark.parametrize("name", marked(PRINTED))
def test_the_port_keeps_cudas_result(name):
    report = case(name).verify(to="hip", timed=False)
    assert report.ok and report.stdout["hip"].replace("-nan", "nan") == PRINTED[name], report


@pytest.mark.parametrize("name", marked(path.stem for path in (HERE / "renamed").iterdir()))
def test_a_plain_renaming_does_not_pass(name):
    report = case(name).verify(to="hip", hip=HERE / "renamed" / f"{name}.hip", timed=False)
    assert not report.ok and "the original" not in report.reasons["hip"].partition(":")[0][:12], report


def test_a_spin_lock_is_refused():
    program = case("spin_lock")
    report = program.verify(to="hip", timed=False)
    assert report.stdout["cuda"] == "64\n" and report.verdicts == {"hip": "different"}
    assert "AMD's GPUs run them in lockstep, so it hangs" in report.reasons["hip"]
    assert [(note.line, note.id) for note in program.translate("hip").notes] == [(4, "wavefront-lock")]
