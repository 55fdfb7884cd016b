"""A sample of benchmarks/verdicts.py."""

import pytest

from benchmarks import verdicts

KINDS = ["index", "bound", "constant", "dropped term", "double to float", "short copy"]


@pytest.mark.parametrize(
    ("dialect", "kind"),
    [
        *(("hip", kind) for kind in [*KINDS, "dropped barrier", "dropped wait"]),
        *(("sycl", kind) for kind in ["constant", "short copy"]),
        *(pytest.param("sycl", kind, marks=pytest.mark.slow) for kind in KINDS[:2] + KINDS[3:5]),
    ],
)
def test_an_edit_that_changes_the_result_is_called_different(dialect, kind):
    of_kind = [trial for trial in verdicts.trials(dialect) if trial.mutant.kind == kind]
    attempts = map(verdicts.attempt, verdicts.sample(of_kind, 6))
    assert next(verdict for effect, verdict in attempts if effect == "changes") == "different"


def test_float_atomics_raise_no_false_alarm():
    assert verdicts.false_alarms("shuffle_reduction", 3) == 0
