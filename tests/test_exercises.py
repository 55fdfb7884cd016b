import numpy as np
import pytest

import porting_kit as pk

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
    with pytest.raises(AssertionError, match=r"(?s)different: with input 2 of 2.*Hint: Round up") as raised:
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


@pytest.mark.parametrize("answer", ["", "// later\n", "int main() { “ }", "oops"])
def test_what_is_no_program_is_graded_and_not_raised(answer):
    grade = pk.Exercise(pk.loads(FILL), "hip", inputs=[[64]]).grade(answer)
    assert (grade.ok, grade.verdict) == (False, "inconclusive")


def test_a_faulty_reference_is_not_held_against_the_answer(right):
    with pytest.raises(pk.InputError, match="reference cannot judge"):
        pk.Exercise(pk.loads(FILL), "hip").grade(right)
