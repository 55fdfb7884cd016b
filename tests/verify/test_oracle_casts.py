"""`expected=`: no cast of the function's answer may hide a difference."""

import numpy as np
import pytest

import porting_kit as pk

# It leaves its argument as it is, so each test says what the original holds.
SOURCE = "struct Pair { float weight; int id; };\ntemplate <class T> __global__ void keep(T *x) {}"
PAIR = np.dtype([("weight", "f4"), ("id", "i4")])
WIDE_PAIR = np.dtype([("weight", "f8"), ("id", "i8")])
TYPES = {"int32": "int", "int64": "long", "float32": "float", "float16": "__half", "bool": "bool"}
WRAPPED = 10**10 % 2**32


@pytest.fixture(scope="module")
def verify():
    kernels = pk.loads("#include <cuda_fp16.h>\n" + SOURCE).kernels

    def call(held, function):
        kernel = kernels[f"keep<{TYPES.get(held.dtype.name, 'Pair')}>"][1, 1]
        return kernel.verify(held, expected=function, to="hip", timed=False)

    return call


@pytest.mark.parametrize(
    ("held", "answer", "said"),
    [
        (np.int32([1, WRAPPED]), np.int64([1, 10**10]), "x[1] is 10000000000, which int32 cannot hold"),
        (np.int32([1, 0]), [1, 0.5], "x[1] is 0.5"),
        (np.int32([1, -1]), np.uint32([1, 2**32 - 1]), "x[1] is 4294967295"),
        (np.int32([1, -(2**31)]), np.array([1, np.nan]), "x[1] is nan"),
        (np.int64([1, 2**53]), [1.0, 2**53 + 1], f"x[1] is {2**53 + 1}"),
        (np.array([False, True]), np.array([0, 2]), "x[1] is 2"),
        (np.float32([1, 2]), np.array([1, 2 + 3j]), "x[1] is (2+3j)"),
        (np.float32([1, np.inf]), np.array([1, 1e39]), "x[1] is 1e+39"),
        (np.float16([1, np.inf]), np.array([1, 70000]), "x[1] is 70000"),
        (np.array([(1, WRAPPED)], PAIR), np.array([(1, 10**10)], WIDE_PAIR), "x[0].id is 10000000000"),
        (np.array([(1, 2)], PAIR), np.array([(1, 2)], [("id", "i4"), ("weight", "f4")]), "x[0].weight is 2.0"),
    ],
)  # fmt: skip
def test_an_answer_that_only_a_cast_makes_equal_is_different(verify, held, answer, said):
    report = verify(held, lambda x: answer)
    assert report.verdicts["numpy"] == "different" and said in report.reasons["numpy"], report
    assert said in report.to_html()


def test_the_errors_are_those_of_the_answer_as_given(verify):
    [row] = verify(np.int32([4, WRAPPED, 2]), lambda x: [5, 10**10, 2]).buffers.query("dialect == 'numpy'").itertuples()
    assert (row.wrong, row.max_abs, row.max_rel) == (2, 10**10 - WRAPPED, pytest.approx(10**10 / WRAPPED - 1))


@pytest.mark.parametrize(
    ("held", "answer", "verdict"),
    [
        (np.float32([0.1, 1]), np.array([0.1, 1]), "close"),
        (np.float32([2**24, 1]), np.array([2**24 + 1, 1]), "close"),
        (np.float32([0.5, np.inf, np.nan]), np.array([0.5, np.inf, np.nan]), "identical"),
        (np.float32([1, 2]), np.array([1 + 0j, 2]), "identical"),
        (np.int32([-3, 1]), np.array([-3.0, 1.0]), "identical"),
        (np.array([(0.1, 2)], PAIR), np.array([(2, 0.1)], [("id", "i8"), ("weight", "f8")]), "close"),
    ],
)
def test_bit_for_bit_is_said_only_if_nothing_was_rounded(verify, held, answer, verdict):
    report = verify(held, lambda x: answer)
    assert (report.verdicts["numpy"], "bit for bit" in report.reasons["numpy"]) == (verdict, verdict == "identical")


@pytest.mark.parametrize(
    ("held", "answer"),
    [(np.array([(1, 1)], PAIR), np.ones(1)), (np.int32([1]), np.array(["1"])), (np.float32([np.nan, 1]), [None, 1])],
)
def test_an_answer_of_another_kind_is_refused(verify, held, answer):
    with pytest.raises(pk.InputError, match="the function's answer for 'x'"):
        verify(held, lambda x: answer)


@pytest.mark.parametrize(
    ("held", "statement", "verdict"),
    [
        (np.int32([0, 0]), "x[:] = np.array([0, 0.5])", "inconclusive"),
        (np.int32([0, 0]), "x.reshape(2, 1)[1][0] = 0.5", "inconclusive"),
        (np.int32([0, 0]), "x.fill(0.5)", "inconclusive"),
        (np.int32([0, 0]), "x += np.int64([0, 2**32])", "inconclusive"),
        (np.int32([0, 0]), "np.copyto(x, np.int64([0, 2**32]))", "inconclusive"),
        (np.int32([0, 0]), "np.put(x, [1], [0.5])", "inconclusive"),
        (np.int32([0, 0]), "np.add.at(x, [1, 1], 0.5)", "inconclusive"),
        (np.int32([0, 0]), "np.sum(np.full((4, 2), 2**30, np.int32), axis=0, out=x)", "inconclusive"),
        (np.array([(1, 0)], PAIR), "x['id'] = 0.5", "inconclusive"),
        (np.array([(1, 0)], PAIR), "x[0] = (1, 0.5)", "inconclusive"),
        (np.array([(1, 0)], PAIR), "x[0]['id'] = 0.5", "inconclusive"),
        (np.array([(1, 0)], PAIR), "for each in x: each[1] = 0.5", "inconclusive"),
        (np.array([(1, 0)], PAIR), "x[0]['id'] = 0.0; x.copy()[0]['id'] = 0.5", "identical"),
        (np.float32([0.1, 1]), "x[0] = 0.1", "close"),
        (np.float32([np.inf, 1]), "x[0] = 1e39", "inconclusive"),
        (np.int32([0, 0]), "x[x > 0] = 0.5; x[1] = 0.0", "identical"),
        (np.int32([0, 0]), "x[:] = 1.5", "different"),
        (np.int32([0, 0]), "x[:] = np.array([0, 0.5]).astype(np.int32)", "identical"),
        (np.int32([0, 0]), "x.copy()[0] = 0.5", "identical"),
        (np.int32([0, 0]), "np.add(x, [0, 2**32], out=x, where=np.array([True, False]))", "identical"),
    ],
)  # fmt: skip
@pytest.mark.filterwarnings("ignore:overflow")
def test_a_cast_in_an_assignment_is_noticed(verify, held, statement, verdict):
    assert verify(held, lambda x: exec(statement, {"np": np, "x": x})).verdicts["numpy"] == verdict
