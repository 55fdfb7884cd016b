"""The labs: as they are handed out, with their solutions, and through nbgrader."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest
from nbgrader.api import Gradebook

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
LABS = sorted(NOTEBOOKS.glob("labs/*.ipynb"))
IN_CI = ("3-races",)


@pytest.fixture(autouse=True)
def as_a_student(default_settings, monkeypatch):
    monkeypatch.delenv("PORTING_KIT_DIAGNOSE")
    monkeypatch.delenv("PORTING_KIT_PROBES")


def marked(notebook, role):
    return [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get(role)]


def answered(lab, change=lambda text: text):
    notebook = nbformat.read(lab, 4)
    for cell in marked(notebook, "solution"):
        (solution,) = NOTEBOOKS.glob(f"solutions/{lab.stem}/{cell.metadata.nbgrader.grade_id}.*")
        magic = cell.source.partition("\n")[0] + "\n" if cell.source.startswith("%%") else ""
        cell.source = magic + change(solution.read_text())
    return notebook


def failing(notebook, folder):
    shutil.copytree(NOTEBOOKS / "labs", folder)
    nbclient.execute(notebook, cwd=folder, timeout=900, allow_errors=True)
    errors = ((cell, output) for cell in notebook.cells for output in cell.get("outputs", []) if "ename" in output)
    return [(cell.id, output.ename, output.evalue) for cell, output in errors]


@pytest.mark.parametrize(
    "lab", [pytest.param(lab, id=lab.stem, marks=[pytest.mark.slow] * (lab.stem not in IN_CI)) for lab in LABS]
)
def test_each_exercise_fails_as_handed_out_and_passes_with_its_solution(lab, tmp_path):
    handed_out = nbformat.read(lab, 4)
    tests = [(cell.id, "AssertionError") for cell in marked(handed_out, "grade")]
    errors = failing(handed_out, tmp_path / "before")
    assert len(tests) >= 2 and [error[:2] for error in errors] == tests, errors
    assert failing(answered(lab), tmp_path / "after") == []


def test_a_failure_is_shown_with_the_cells_own_line_and_no_traceback(tmp_path):
    lab = nbformat.read(NOTEBOOKS / "labs/1-first-port.ipynb", 4)
    answer, test = marked(lab, "solution")[-1], marked(lab, "grade")[-1]
    lab.cells = [lab.cells[1], *lab.cells[lab.cells.index(answer) - 1 : lab.cells.index(test) + 1]]
    failing(lab, tmp_path / "lab")
    shown, error = (output for output in test.outputs if output.output_type != "stream")
    line = next(number for number, text in enumerate(answer.source.split("\n"), 1) if "<<<" in text)
    assert f"ramp.hip:{line}: " in shown.data["text/html"] and "ramp&lt;&lt;&lt;n / 256" in shown.data["text/html"]
    assert error.ename == "AssertionError" and len(error.traceback) == 1


@pytest.mark.slow
def test_a_class_is_graded_by_nbgrader(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")  # nbgrader calls alembic by name

    def nbgrader(command):
        subprocess.run(["nbgrader", command, "lanes"], cwd=tmp_path, check=True)

    lab = next(lab for lab in LABS if "lanes" in lab.name)
    shutil.copy(NOTEBOOKS / "nbgrader_config.py", tmp_path)
    (tmp_path / "source/lanes").mkdir(parents=True)
    shutil.copy(lab, tmp_path / "source/lanes")
    nbgrader("generate_assignment")
    released = tmp_path / "release/lanes" / lab.name

    def hanging_then_crashing(text):
        fault = "*(volatile int *)8 = 1;" if "__ballot" in text else "for (volatile int i = 1; i;) {}"
        return text.replace("main() {", f"main() {{ {fault}")

    # Each of the two exercises is graded alone, so one student can fail in two ways.
    wrong_then_empty = nbformat.read(released, 4)
    _, last = marked(wrong_then_empty, "solution")
    last.source = last.source.partition("\n")[0] + "\n\n"
    submissions = {
        "right": answered(released),
        "wrong": wrong_then_empty,
        "faulty": answered(released, hanging_then_crashing),
        "half": answered(released, lambda text: text.replace("__popcll", "__popc")),
    }
    for student, notebook in submissions.items():
        (folder := tmp_path / "submitted" / student / "lanes").mkdir(parents=True)
        nbformat.write(notebook, folder / lab.name)
    nbgrader("autograde")
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as book:
        scores = {student: book.find_submission("lanes", student).score for student in submissions}
    assert scores == dict.fromkeys(submissions, 0) | {"right": 2, "half": 1}
