"""A sample of benchmarks/verdicts.py."""

import pytest

from benchmarks import verdicts

KINDS = ["index", "bound", "constant", "dropped term", "double to float", "short copy"]


def first_wrong(trials):
    return next(outcome for outcome in map(verdicts.attempt, verdicts.sample(trials, 6)) if outcome.effect == "wrong")


@pytest.mark.parametrize(
    ("dialect", "kind"),
    [
        *(("hip", kind) for kind in [*KINDS, "dropped barrier", "dropped wait"]),
        *(("sycl", kind) for kind in ["constant", "short copy"]),
        *(pytest.param("sycl", kind, marks=pytest.mark.slow) for kind in KINDS[:2] + KINDS[3:5]),
        *(pytest.param("sycl", kind, marks=pytest.mark.slow) for kind in ["dropped barrier", "dropped wait"]),
    ],
)
def test_an_edit_that_changes_the_result_is_called_different(dialect, kind):
    assert (
        first_wrong([trial for trial in verdicts.trials(dialect) if trial.mutant.kind == kind]).verdict == "different"
    )


@pytest.mark.parametrize(
    ("program", "kind"), [("gemm", "swapped dimension"), ("convolve", "dropped guard"), ("largest", "other operator")]
)
def test_an_edit_that_the_programs_own_input_hides_is_called_different(program, kind):
    trials = [trial for trial in verdicts.weak_trials([program]) if trial.mutant.kind == kind]
    hidden = next(outcome for outcome in map(verdicts.attempt, trials) if outcome.was_hidden)
    assert hidden.verdict == "different"


@pytest.mark.parametrize(
    "number", [16, 29, *(pytest.param(number, marks=pytest.mark.slow) for number in range(40, 48))]
)
def test_a_restructured_port_raises_no_false_alarm(number):
    assert {verdict for verdict, _ in verdicts.right_port(number, repeats=2)} <= {"identical", "close"}
