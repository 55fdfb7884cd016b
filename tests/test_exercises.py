import numpy as np
import pytest

import porting_kit as pk
from porting_kit.checks import checker

FILL = """__global__ void fill(int *x, int n) { int i = blockIdx.x * 32 + threadIdx.x; if (i < n) x[i] = 7 * i + 1; }
int main(int, char **argv) {
    int n = atoi(argv[1]), *x;
    cudaMalloc(&x, n * sizeof(int));
    fill<<<(n + 31) / 32, 32>>>(x, n);
}"""


@pytest.fixture
def right():
    return pk.loads(FILL).translate("hip").code


def test_every_input_counts_and_the_solution_is_not_shown(right, monkeypatch):
    monkeypatch.delenv("PORTING_KIT_DIAGNOSE")
    exercise = pk.Exercise(pk.loads(FILL), "hip", inputs=[[64], [70]], hint="Round up.")
    assert exercise.grade(right).ok and not exercise.grade(right).hints
    with pytest.raises(AssertionError, match=r"(?s)Not yet: with input 2 of 2.*answer.hip:.*Hint: Round up") as raised:
        exercise.assert_right(right.replace("(n + 31) / 32", "n / 32"))
    assert "n + 31" not in str(raised.value)


@pytest.mark.slow
def test_a_right_result_with_a_race_is_not_right():
    program = pk.loads(
        "__global__ void k(int *x) { __shared__ int s; if (!threadIdx.x) s = 1; __syncthreads(); *x = s; }"
    )
    exercise = pk.Exercise(program.kernels["k"][1, 2], "hip", inputs=[[np.zeros(1, np.int32)]])
    grade = exercise.grade(program.translate("hip").code.replace("*x = s;", "*x = 1; s = threadIdx.x;"))
    assert not grade.ok and "race" in grade.findings[0], grade


@pytest.mark.parametrize("answer", ["", "// later\n", "int main() { “ }", "oops", None, 5, "answer.hip"])
def test_what_is_no_program_is_graded_and_not_raised(answer):
    grade = pk.Exercise(pk.loads(FILL), "hip", inputs=[[64]]).grade(answer)
    assert (grade.ok, grade.verdict) == (False, "inconclusive")


def test_a_faulty_reference_is_not_held_against_the_answer(right):
    with pytest.raises(pk.InputError, match="reference cannot judge"):
        pk.Exercise(pk.loads(FILL), "hip").grade(right)


def test_a_port_is_an_answer_too():
    program = pk.loads(FILL)
    assert pk.Exercise(program, "hip", inputs=[[64]]).grade(program.translate("hip")).ok


@pytest.mark.parametrize(
    ("slip", "error", "said"),
    [
        (lambda: pk.Exercise(FILL, "hip"), pk.InputError, r"this is a str. Make one with pk.loads"),
        (lambda: pk.Exercise(pk.loads(FILL), "hip", input=[[1]]), TypeError, "Did you mean 'inputs'"),
        (lambda: pk.loads(FILL).verify(rtoll=1), TypeError, "Did you mean 'rtol'"),
        (lambda: pk.loads(FILL).kernels["fill"][4, 256](1, 2), TypeError, r"\[grid, block\].verify"),
        (lambda: pk.loads(FILL).verify(hip=5), pk.InputError, "its text, a pathlib.Path or a Port"),
        (lambda: pk.load(FILL), pk.InputError, "Use loads"),
        (lambda: pk.loads("fill.cu"), pk.InputError, "Use load$"),
    ],
)
def test_a_slip_is_named_at_once(slip, error, said):
    with pytest.raises(error, match=said):
        slip()


def test_a_renamed_kernel_is_named_and_no_file_of_the_kits(right):
    exercise = pk.Exercise(pk.loads(FILL).kernels["fill"][1, 32], "hip", inputs=[[np.zeros(32, np.int32), 32]])
    grade = exercise.grade(right.replace("fill", "filling"))
    assert "no function called `fill`" in grade.hints[0] and "porting-kit" not in repr(grade)
    assert exercise.grade(right.replace("7 * i", "7 * j")).excerpt[1].endswith("7 * j + 1; }")


def test_an_answer_that_hangs_is_not_run_again_under_the_checker(right, monkeypatch):
    checked, check = [], checker.check
    monkeypatch.setattr(
        checker, "check", lambda build, dialect, *rest: checked.append(dialect) or check(build, dialect, *rest)
    )
    exercise = pk.Exercise(pk.loads(FILL), "hip", inputs=[[64], [70]], timeout=2)
    grade = exercise.grade(right.replace("if (i < n) x[i]", "while (i < n) ((volatile int *)x)[i]"))
    assert checked == ["cuda"] and not grade.ok
    assert "never finished" in grade.hints[0] and "void fill" in grade.excerpt[1]


@pytest.mark.slow
def test_another_input_makes_up_for_a_gap_in_coverage_but_not_for_waste(right):
    exercise = pk.Exercise(pk.loads(FILL), "hip", inputs=[[64], [70]], coalesced=True)
    assert exercise.grade(right.replace("if (i < n) x[i] = 7 * i + 1;", "if (i >= n) return; x[i] = 1 + 7 * i;")).ok
    grade = exercise.grade(right.replace("if (i < n)", "if (n == 64) i = threadIdx.x * 2 + blockIdx.x;\nif (i < n)"))
    assert not grade.ok and "transactions" in grade.hints[0]
