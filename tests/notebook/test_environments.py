"""The installed wheel, among the versions that users have."""

import asyncio
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
import rattler

from porting_kit.view.report import MIME_TYPE
from tests.browser.lab import PATIENCE_MS, Lab, Workbench, chromium, server
from tests.browser.programs import GRID, RIGHT, WRONG

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
# What the package google-colab pins, and what else Colab's image has of ours.
COLAB = ["ipykernel==6.17.1", "ipython==7.34.0", "pandas==2.2.2", "jupyter-server==2.14.0", "tornado==6.4.2"]
COLAB += ["jupyter-client==7.4.9", "ipywidgets==7.7.1", "traitlets==5.7.1", "numpy==2.0.2", "psutil==5.9.5"]
CELL = "%%port grid --to hip --no-timing\n" + GRID
# The part of google.colab that anywidget calls.
AS_IN_COLAB = """import sys, types
manager = types.SimpleNamespace(_installed_url="manager.js")
sys.modules["google.colab.output"] = types.SimpleNamespace(enable_custom_widget_manager=list, _widgets=manager)"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def environment(folder, python=sys.executable):
    subprocess.run([python, "-m", "venv", folder / "env"], check=True)
    return folder / "env/bin/python"


def pip(python, *arguments):
    return subprocess.run([python, "-m", "pip", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def outputs_of(python, notebook, folder):
    nbformat.write(notebook, path := folder / "run.ipynb")
    script = "import nbclient, nbformat; nbformat.write(nbclient.execute(nbformat.read('run.ipynb', 4)), 'run.ipynb')"
    own = {"PATH": f"{python.parent}:{os.environ['PATH']}", "JUPYTER_DATA_DIR": str(folder), "PYTHONPATH": ""}
    own["PORTING_KIT_PROBES"] = "on"  # as for a user
    subprocess.run([python, "-c", script], cwd=folder, env=os.environ | own, check=True)
    return [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]


def assert_the_tour_runs(python, folder):
    outputs = outputs_of(python, nbformat.read(ROOT / "notebooks/tour.ipynb", 4), folder)
    whole, broken, _, call = (own.data[MIME_TYPE] for own in outputs if MIME_TYPE in own.get("data", {}))
    assert whole["ok"] and call["ok"] and broken["verdicts"] == {"hip": "different"}


def assert_an_edit_is_verified(bench):
    bench.settle("HIP matches the CUDA")
    bench.retype("hip", RIGHT, WRONG)
    bench.verify()
    bench.settle("HIP differs from the CUDA")


def assert_the_workbench_works(python, folder, disabled=()):
    with server(folder / "lab", disabled, python, {"PYTHONPATH": ""}) as info, chromium() as browser:
        lab = Lab(browser, info)
        lab.notebook(CELL)
        lab.run_all()
        assert_an_edit_is_verified(lab.workbench())


def test_beside_colabs_pins(wheel, tmp_path):
    python = environment(tmp_path)
    pip(python, "install", *COLAB)
    pip(python, "install", wheel)
    assert set(COLAB) <= set(pip(python, "freeze").lower().replace("_", "-").split())
    assert_the_tour_runs(python, tmp_path)
    assert_the_workbench_works(python, tmp_path, disabled=["porting-kit"])

    cells = map(nbformat.v4.new_code_cell, (AS_IN_COLAB, "%load_ext porting_kit", CELL))
    (output,) = outputs_of(python, nbformat.v4.new_notebook(cells=list(cells)), tmp_path)
    view = "application/vnd.jupyter.widget-view+json"
    assert view in output.data and output.metadata[view]["colab"]["custom_widget_manager"]["url"] == "manager.js"


def test_at_the_lowest_declared_versions(wheel, tmp_path):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    python = environment(tmp_path)
    pip(python, "install", wheel, *(re.sub(r">=([\d.]+).*", r"==\1", own) for own in declared))
    assert_the_tour_runs(python, tmp_path)
    assert_the_workbench_works(python, tmp_path)


@pytest.mark.parametrize("broken", ["ipykernel==7.0.0", "ipykernel==7.0.1", "jupyterlab==4.4.3"])
def test_pip_refuses_the_releases_that_hang(wheel, broken):
    command = [sys.executable, "-m", "pip", "install", "--dry-run", wheel, broken]
    assert "ResolutionImpossible" in subprocess.run(command, capture_output=True, text=True).stderr


def test_on_the_newest_python(wheel, tmp_path):
    async def install():
        records = await rattler.solve(["conda-forge"], ["python"], virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, tmp_path / "python", show_progress=False)

    asyncio.run(install())
    python = environment(tmp_path, tmp_path / "python/bin/python")
    pip(python, "install", wheel)
    assert_the_tour_runs(python, tmp_path)


def test_in_notebook_7(wheel, tmp_path):
    python = environment(tmp_path)
    pip(python, "install", wheel, "notebook>=7,<8")
    with server(tmp_path, (), python, {"PYTHONPATH": ""}, "notebook") as info, chromium() as browser:
        tour = nbformat.read(ROOT / "notebooks/tour.ipynb", 4)
        tour.cells.append(nbformat.v4.new_code_cell(CELL))
        nbformat.write(tour, info["work"] / "tour.ipynb")
        page = browser.new_page(viewport={"width": 1400, "height": 1100})
        page.goto(f"{info['url']}notebooks/tour.ipynb?token={info['token']}")
        idle = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
        page.wait_for_function(idle, timeout=PATIENCE_MS)
        assert page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        assert_an_edit_is_verified(Workbench(page.locator(".pkw", has_text="grid[y * W + x]").last))
        assert "//%% hip edits" in page.evaluate("jupyterapp.shell.currentWidget.model.toString()")
