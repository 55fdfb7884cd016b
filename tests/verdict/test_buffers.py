"""The rules for a port's memory, and for how its runs end."""

import numpy as np
import pytest

from tests.verdict.records import FLOATS, INTEGERS, buffer, changed, judged, outcome, reference, run, unwritten

WRONG = changed(INTEGERS, 9, 0)
WRONG_VALUE = "wrong-values element other-value"
WHOLE = [(0, INTEGERS)]


@pytest.mark.parametrize(
    ("port", "expected"),
    [
        (run(INTEGERS), "identical all-identical"),
        (run(buffer(INTEGERS, "renamed")), "identical all-identical"),
        (run(WRONG), f"different {WRONG_VALUE}"),
        (run(unwritten(INTEGERS, 7, 0)), "different wrong-values element never-written"),
        (run(INTEGERS[:200]), "inconclusive other-size"),
        (run(buffer(INTEGERS, used_too_early=True)), "different missing-wait"),
        (run(buffer(INTEGERS, overrun=True)), "different port-fails buffer-overrun"),
        (run(INTEGERS, status=1), "different port-fails exit-status"),
        (run(status=-11), "different port-fails crash"),
        (run(status=-9, exceeded="output"), "different port-fails output-limit"),
        (run(status=-15, exceeded="time"), "inconclusive port-unproven time-limit"),
        (run(status=-9, exceeded="memory"), "inconclusive port-unproven memory-limit"),
        (run(status=-6, device=""), "inconclusive port-unproven crash"),
        (run(INTEGERS, gaps=["too large"]), "inconclusive port-unproven incomplete-record"),
        (run(), "inconclusive no-partner"),
        (run(buffer(INTEGERS, copies=WHOLE, is_sycl_buffer=True)), "identical all-identical"),
        (run(INTEGERS, buffer(FLOATS[:4], "y", [(0, FLOATS[:4])], is_sycl_buffer=True)), "identical all-identical"),
        (run(buffer(INTEGERS, copies=WHOLE)), "inconclusive extra-host-copy"),
        (run(INTEGERS, buffer(FLOATS[:4], "y")), "identical all-identical"),
        (run(INTEGERS, buffer(FLOATS[:4], "y", [(0, FLOATS[:4])])), "inconclusive extra-buffer"),
    ],
)
def test_one_run_of_a_port(port, expected):
    assert outcome(run(INTEGERS), port) == expected


@pytest.mark.parametrize(
    ("copies", "space", "expected"),
    [
        ([(9, INTEGERS[9:]), (0, INTEGERS[:9])], "device", "identical all-identical"),
        ([(0, WRONG)], "device", "different wrong-values element-in-first-copy other-value"),
        ([(0, INTEGERS[:9])], "device", "different missing-host-copy"),
        ([], "managed", "inconclusive read-in-place"),
        (WHOLE * 2, "device", "inconclusive extra-host-copy"),
    ],
)
def test_copies_to_the_host_may_be_split_but_not_changed_dropped_or_added(copies, space, expected):
    assert outcome(run(buffer(INTEGERS, copies=WHOLE)), run(buffer(INTEGERS, copies=copies, space=space))) == expected


@pytest.mark.parametrize(("number", "ordinal"), [(2, "2nd"), (8, "8th"), (11, "11th"), (21, "21st"), (23, "23rd")])
def test_a_wrong_value_in_a_later_copy_is_placed(number, ordinal):
    original, port = (run(buffer(INTEGERS, copies=[*WHOLE * (number - 1), (0, last)])) for last in (INTEGERS, WRONG))
    assert str(judged(original, port).reason) == (
        f"x[9] in the {ordinal} device-to-host copy is 0 where the original has 10 (1 of {256 * number} values differ)"
    )


def test_values_that_the_original_never_writes_do_not_count():
    odd = INTEGERS % 2 == 1
    original = reference(
        *(run(buffer(unwritten(INTEGERS, odd, fill), fill=fill), under={"fill": fill}) for fill in (0, 1))
    )
    assert outcome(original, run(changed(INTEGERS, odd, 0))) == "identical all-identical"
    assert outcome(original, run(WRONG)) == f"different {WRONG_VALUE} unwritten-values"


def test_tolerances():
    original, port = run(FLOATS), run(FLOATS * np.float32(1.001))
    assert outcome(original, run(np.nextafter(FLOATS, np.float32(9)))) == "close all-close largest-error"
    assert outcome(original, port) == f"different {WRONG_VALUE}"
    assert judged(original, port, rtol=2e-3).verdict == judged(original, port, atol=3e-3).verdict == "close"
    assert judged(run(INTEGERS), run(INTEGERS + 1), rtol=1, atol=9).verdict == "different"


def test_large_values_do_not_hide_an_error_in_a_small_one():
    figures = np.float32([2.5e6, 9e9, 0.25])
    assert outcome(run(figures), run(changed(figures, 2, 0.2501))) == f"different {WRONG_VALUE}"


def test_float_atomics_allow_some_times_the_originals_own_spread():
    def scaled(by, **traits):
        return run(FLOATS * np.float32(1 + by), **traits)

    original = reference(scaled(0), scaled(1e-5, under={"order": 2}), atomics_round=True)
    assert judged(original, scaled(7e-5)).verdict == "close"
    assert outcome(original, scaled(3e-4)) == f"different {WRONG_VALUE}"


def shuffled(seed, squares_reversed=False, **traits):
    items = np.random.default_rng(seed).permutation(INTEGERS)
    return run(items, buffer(items[:: -1 if squares_reversed else 1] ** 2, "squares"), **traits)


def test_lists_that_atomics_fill_are_multisets_and_keep_their_partners():
    original = reference(*(shuffled(order, under={"order": order}) for order in range(3)), atomics_place=True)
    assert outcome(original, shuffled(9)) == "close all-close"
    assert outcome(original, shuffled(9, squares_reversed=True)) == "different mispaired-lists"
    assert outcome(original, run(WRONG, buffer(INTEGERS**2, "squares"))) == f"different {WRONG_VALUE} multiset"


def test_a_buffer_that_depends_on_the_device_may_differ_between_two_kinds():
    original = reference(run(INTEGERS), perturbed=[run(WRONG, under={"other_device": True})])
    assert outcome(original, run(WRONG)) == f"different {WRONG_VALUE}"
    assert outcome(original, run(WRONG, hardware="another")) == f"inconclusive depends-on-device {WRONG_VALUE}"


@pytest.mark.parametrize(
    ("wrong", "qualifier"),
    [({0, 1, 2, 3}, ""), ({2, 3}, "one-width-only "), ({1}, "intermittent "), ({1, 2, 3}, "intermittent ")],
)
def test_the_worst_of_several_runs_decides(wrong, qualifier):
    trials = [{"lanes": lanes, "fill": fill} for lanes in (32, 64) for fill in (0, 1)]
    runs = [run(WRONG if index in wrong else INTEGERS, under=trial) for index, trial in enumerate(trials)]
    assert outcome(run(INTEGERS), *runs) == f"different {qualifier}{WRONG_VALUE}"


def test_a_fault_tells_more_than_the_wrong_values_of_another_run():
    runs = run(WRONG), run(WRONG, faults=["lost an update"], under={"order": 1})
    assert outcome(run(INTEGERS), *runs) == "different port-fails runtime-fault"


@pytest.mark.parametrize(
    ("copies", "ports", "expected"),
    [
        ([(9, INTEGERS[9:20])], WHOLE, "identical all-identical"),
        (WHOLE, [], "different missing-host-copy"),
        ([(9, INTEGERS[9:20])], [(0, INTEGERS - 1)], "inconclusive read-through-accessors"),
        ([(0, INTEGERS - 1), *WHOLE], WHOLE, "inconclusive read-through-accessors"),
    ],
)
def test_sycl_copies_all_of_a_buffer_by_itself(copies, ports, expected):
    port = run(buffer(INTEGERS, copies=ports, is_sycl_buffer=True))
    assert outcome(run(buffer(INTEGERS, copies=copies)), port) == expected
