"""A port's buffers are paired by what they do, however they are named and laid out."""

import numpy as np
import pytest

from porting_kit.recording.journal import Input
from tests.verdict.records import INTEGERS, as_bytes, buffer, changed, judged, outcome, reference, run

DOUBLED, OTHER = 2 * INTEGERS, 3 * INTEGERS


def given(values, name, at=0, part=None, **traits):
    data = as_bytes(values if part is None else part)
    return buffer(values, name, inputs=[Input("copied", at, len(data), data)], **traits)


def result(values, name, to="h", **traits):
    return buffer(values, name, [(0, values)], destinations={to: 0}, **traits)


def passed_as(*parameters):
    slots = [(f"_Z1{kernel}Pi", index, 0) for kernel, index in parameters]
    return {"bindings": slots, "pointers": dict.fromkeys(slots, 0)}


ORIGINAL = run(given(INTEGERS, "x"), result(DOUBLED, "y"))


def grounds(*arguments, **options):
    return {row.buffer: (row.partner, row.paired_by) for row in judged(*arguments, **options).buffers}


def test_what_a_buffer_does_counts_for_more_than_its_name():
    port = run(result(DOUBLED, "x"), given(INTEGERS, "y"))
    assert grounds(ORIGINAL, port) == {"x": ("y", "input"), "y": ("x", "destination")}
    assert judged(ORIGINAL, port).verdict == "identical"
    assert judged(ORIGINAL, run(result(OTHER, "x"), given(INTEGERS, "y"))).verdict == "different"


def test_copying_back_the_wrong_buffer_is_wrong_though_both_hold_the_right_values():
    port = run(given(INTEGERS, "x", copies=[(0, INTEGERS)], destinations={"h": 0}), buffer(DOUBLED, "y"))
    assert judged(ORIGINAL, port).verdict == "different"


@pytest.mark.parametrize(("values", "verdict"), [(DOUBLED, "identical"), (changed(DOUBLED, 255, 0), "different")])
def test_padding_and_merging(values, verdict):
    padded = buffer(np.concatenate([values, OTHER[:9]]), "y", [(0, values)], destinations={"h": 0})
    assert judged(ORIGINAL, run(given(INTEGERS, "x"), padded)).verdict == verdict
    both = np.concatenate([INTEGERS, values])
    merged = run(given(both, "all", part=INTEGERS, copies=[(256, values)], destinations={"h": 1024}))
    assert judged(ORIGINAL, merged).verdict == verdict
    assert grounds(ORIGINAL, merged)["y"] == ("all + 1024 bytes", "destination")


def test_a_guess_never_gives_different_and_the_user_can_settle_it():
    original, port = run(buffer(DOUBLED, "y")), run(buffer(OTHER, "z"))
    assert outcome(original, port).startswith("inconclusive guessed-partner")
    assert judged(original, port, pairs=(("y", "z"),)).verdict == "different"
    by_parameter = (run(buffer(values, name, **passed_as(("k", 0)))) for values, name in ((DOUBLED, "y"), (OTHER, "z")))
    assert judged(*by_parameter).verdict == "different"


def test_scratch_memory_may_go_but_a_result_may_not():
    scratch = buffer(OTHER, "t", **passed_as(("f", 1), ("g", 0)))
    assert judged(run(scratch, result(DOUBLED, "y")), run(result(DOUBLED, "y"))).verdict == "identical"
    original = run(buffer(OTHER, "t", **passed_as(("f", 1))), result(DOUBLED, "y"))
    assert outcome(original, run(result(DOUBLED, "y"))) == "inconclusive no-partner"
    assert judged(original, run(result(DOUBLED, "y")), ignore=("t",)).verdict == "identical"


@pytest.mark.parametrize(
    ("landings", "to", "expected"),
    [
        ([7000, 7512], "h", "identical all-identical"),
        ([7000, 7000], "h", "different copy-lands-elsewhere"),
        ([7000, 7000], "stage", "inconclusive may-be-staged copy-lands-elsewhere"),
    ],
)
def test_the_parts_of_a_result_must_land_side_by_side(landings, to, expected):
    halves = [(0, DOUBLED[:128]), (128, DOUBLED[128:])]
    original = run(buffer(DOUBLED, "y", halves, landings=[100, 612], destinations={"h": 0}))
    assert outcome(original, run(buffer(DOUBLED, "y", halves, landings=landings, destinations={to: 0}))) == expected


def test_managed_memory_counts_after_each_wait():
    def managed(first):
        states = {1: as_bytes(first), 2: as_bytes(DOUBLED)}
        return run(buffer(DOUBLED, space="managed", states=states), launches=2)

    assert outcome(managed(INTEGERS), managed(INTEGERS)) == "identical all-identical"
    assert outcome(managed(INTEGERS), managed(OTHER)) == "different wrong-values element-after-wait other-value"


def test_a_port_must_compute_its_results_on_the_device():
    original = run(result(DOUBLED, "y", **passed_as(("k", 0))), launched={"k": (64, 0)}, launches=1)
    assert outcome(original, run(result(DOUBLED, "y"), launches=0)) == "inconclusive port-launches-nothing"
    copied_in = given(DOUBLED, "y", copies=[(0, DOUBLED)], destinations={"h": 0})
    assert outcome(original, run(copied_in, launches=1)) == "inconclusive result-copied-in"


def test_values_that_the_order_of_atomics_decides_are_set_aside_only_if_there_is_no_race():
    def with_winner(winner, rest=INTEGERS, **traits):
        return run(buffer(changed(rest, 0, winner), **passed_as(("k", 0))), **traits)

    runs, code = (with_winner(1), with_winner(900, under={"order": 2})), {"ordering_kernels": ("_Z1kPi",)}
    original = reference(*runs, faults=(), **code)
    assert outcome(original, with_winner(77)) == "identical all-identical unordered-in"
    assert judged(original, with_winner(77, OTHER)).verdict == "different"
    assert outcome(reference(*runs, **code), with_winner(1)) == "inconclusive buffer-varies race try-check"


def test_results_may_have_another_layout_if_an_input_has():
    def transposed(values):
        return values.reshape(16, 16).T.ravel()

    port = run(given(transposed(INTEGERS), "x"), result(transposed(DOUBLED), "y"))
    assert outcome(ORIGINAL, port).startswith("inconclusive other-layout")
    assert judged(ORIGINAL, run(given(INTEGERS, "x"), result(transposed(DOUBLED), "y"))).verdict == "different"
    assert judged(ORIGINAL, run(given(OTHER, "x"), result(transposed(DOUBLED), "y"))).verdict == "different"
