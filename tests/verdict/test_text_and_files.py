"""The rules for what a program prints and writes."""

import numpy as np
import pytest

from porting_kit.verdict.reference import SourceFacts
from tests.verdict.records import FLOATS, INTEGERS, judged, outcome, reference, run

ROUNDED = np.nextafter(FLOATS, np.float32(9))


@pytest.mark.parametrize(
    ("values", "printed", "verdict"),
    [
        (FLOATS, "low 0.333333 high 1 share 0.1\n1.000000e-04", "identical"),
        (FLOATS, "low  0.333333  high 1 share 0.1\n\n1.000000e-04\n", "identical"),
        (ROUNDED, "low 0.333334 high 1 share 0.1\n1.000000e-04", "close"),
        (FLOATS, "low 1 high 0.333333 share 0.1\n1.000000e-04", "different"),
        (ROUNDED, "low 0.333333 high 1 share 0.2\n1.000000e-04", "different"),
        (ROUNDED, "low 0.333333 high 2 share 0.1\n1.000000e-04", "different"),
        (FLOATS, "low 0.333333 high 1 share 0.1\n2.000000e-04", "different"),
        (FLOATS, "low 0.333333 high 1 share 0.1", "different"),
    ],
)
def test_printed_numbers_keep_their_places_and_their_few_digits(values, printed, verdict):
    original = run(FLOATS, stdout="low 0.333333 high 1 share 0.1\n1.000000e-04")
    judgement = judged(original, run(values, stdout=printed))
    assert (judgement.verdict, judgement.stdout) == (verdict, verdict)


def test_stdout_may_be_ignored():
    judgement = judged(run(INTEGERS, stdout="1"), run(INTEGERS, stdout="2"), ignore=("stdout",))
    assert (judgement.verdict, judgement.stdout) == ("identical", "ignored")


@pytest.mark.parametrize(
    ("printed", "aside", "wrong", "options"),
    [
        ("took 5 ms, sum 7", "took 90 ms, sum 7", "took 5 ms, sum 8",
         {"perturbed": [run(stdout="took 6 ms, sum 7", under={"other_clock": True})]}),
        ("a.cu:12: found 12", "a.hip:14: found 12", "a.cu:12: found 14",
         {"facts": SourceFacts(printed_places=("a.cu:12",))}),
        ("Thrust v3.2.0 found 3", "Thrust v2.5.1 found 3", "Thrust v3.2.0 found 2",
         {"facts": SourceFacts(reads_library_version=True)}),
    ],
    ids=["time", "line", "version"],
)  # fmt: skip
def test_a_word_is_set_aside_only_on_evidence_and_a_result_beside_it_is_not(printed, aside, wrong, options):
    original = reference(run(stdout=printed), **options)
    assert outcome(original, run(stdout=aside)) == "identical all-identical"
    assert (
        outcome(original, run(stdout=wrong))
        == outcome(run(stdout=printed), run(stdout=aside))
        == "different wrong-line"
    )


def test_only_what_kernels_print_may_come_in_any_order():
    original = run(stdout="thread 0\nthread 1\nfirst\nsecond\n", device_output=["thread 0\nthread 1\n"])
    assert judged(original, run(stdout="thread 1\nthread 0\nfirst\nsecond\n")).verdict == "identical"
    assert judged(original, run(stdout="thread 0\nthread 1\nsecond\nfirst\n")).verdict == "different"


@pytest.mark.parametrize(
    ("values", "files", "expected"),
    [
        (FLOATS, {}, "identical all-identical"),
        (FLOATS, {"a.txt": b"sum 8"}, "different wrong-line"),
        (FLOATS, {"a.txt": None}, "different missing-file"),
        (FLOATS, {"b.bin": b"\0\1"}, "different other-file-size"),
        (FLOATS, {"b.bin": b"\0\1\3"}, "different wrong-file-byte"),
        (ROUNDED, {"b.bin": b"\0\1\3"}, "inconclusive file-may-be-rounded wrong-file-byte"),
        (FLOATS, {"c.txt": b"more"}, "inconclusive extra-file"),
    ],
)
def test_files(values, files, expected):
    written = {"a.txt": b"sum 7", "b.bin": b"\0\1\2"}
    port = run(values, files={name: data for name, data in (written | files).items() if data})
    assert outcome(run(FLOATS, files=written), port) == expected
    assert judged(run(FLOATS, files=written), port, ignore=tuple(files)).passes


def test_a_file_that_varies_in_the_original():
    base = run(INTEGERS, files={"log": b"\0"})
    original = reference(base, run(INTEGERS, files={"log": b"\1"}, under={"order": 2}))
    assert outcome(original, base) == "inconclusive file-varies"


def test_stderr_is_compared_too():
    original = run(INTEGERS, stderr="sum 7: PASSED")
    assert outcome(original, run(INTEGERS, stderr="sum 8: FAILED")) == "different wrong-line"
    assert judged(original, run(INTEGERS, stderr="sum 8: FAILED"), ignore=("stderr",)).verdict == "identical"


def test_a_dialects_name_is_set_aside_and_the_words_beside_it_are_not():
    original = run(INTEGERS, stdout="CUDA sum by cuBLAS: 7")
    assert judged(original, run(INTEGERS, stdout="HIP sum by hipBLAS: 7")).verdict == "identical"
    assert judged(original, run(INTEGERS, stdout="HIP mean by hipBLAS: 7")).verdict == "different"
