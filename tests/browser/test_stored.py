"""A notebook and files as the first release left them. tests/stored/release_1/README.md says how they were made."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.lab import STALE

STORED = Path(__file__).parents[1] / "stored/release_1"


@pytest.mark.slow
def test_a_notebook_opens_with_its_edits_and_its_unsaved_drafts(lab):
    shutil.copytree(STORED / "notebook", lab.folder, dirs_exist_ok=True)
    lab.open("ports.ipynb")
    lab.wait_for_kernel()
    cell, file = lab.workbench(0), lab.workbench(1)
    expect(cell.headline).to_have_text(STALE)
    assert "step * i + (i == 7);" in cell.text("hip") and "i * step;" in cell.text("sycl")
    cell.root.get_by_role("tab", name="allocate.cuh").click()
    assert "static inline int" in cell.text("cuda") and "// by hand" in cell.text("hip")
    expect(file.headline).to_have_text(STALE)
    assert "final %d" in file.text("cuda") and "i * step;" in file.text("hip")

    file.button("Verify").click()
    file.settle("HIP matches the CUDA")
    expect(file.tab("Output")).to_contain_text("final 7")
    cell.button("Verify").click()
    cell.settle("HIP differs from the CUDA")
    assert "static inline int" in (lab.folder / "allocate.cuh").read_text() and "// by hand" in cell.text("hip")


@pytest.mark.slow
def test_a_file_opens_with_its_edits_and_its_controls(lab):
    shutil.copytree(STORED / "one_file", lab.folder, dirs_exist_ok=True)
    bench = lab.open_tab("ramp.cu")
    bench.settle("HIP differs from the CUDA")
    expect(bench.root.locator(".pkw-headline")).to_contain_text("N = 16 and arguments 3")
    assert "+ (i == 7)" in bench.text("hip")
