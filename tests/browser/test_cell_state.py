"""A cell's workbench, while the cell, the page and the kernel change around it."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.lab import STALE
from tests.browser.programs import GRID, RIGHT, SPINS, WRONG
from tests.processes import programs_under

CELL = "%%port grid --to hip --no-timing\n" + GRID
HANGING = CELL.replace(RIGHT, SPINS).replace("--no-timing", "--timeout 900")
MATCH, STOPPED = "HIP matches the CUDA", "Stopped before there was a verdict on HIP"


def started(lab, cell=CELL):
    lab.notebook(cell)
    lab.run_all()
    return lab.workbench()


def saved_page(lab):
    lab.save()
    data = nbformat.read(lab.folder / "test.ipynb", 4).cells[1].outputs[0].data
    return data["text/html"] + data["text/plain"]


@pytest.mark.slow
def test_an_export_shows_no_verdict_under_an_edit_that_was_not_verified(lab):
    bench = started(lab)
    bench.settle(MATCH)
    verified = saved_page(lab)
    bench.retype("hip", RIGHT, WRONG)
    assert "identical" in verified and "identical" not in saved_page(lab) and STALE in saved_page(lab)

    lab.reload()
    expect(bench.headline).to_have_text(STALE)
    lab.set_cell_text(1, CELL)
    expect(bench.headline).to_have_text(MATCH)
    assert saved_page(lab) == verified


@pytest.mark.slow
def test_leaving_a_pane_takes_the_focus_along_and_a_comment_below_the_edits_is_safe(lab):
    bench = started(lab)
    bench.settle(MATCH)
    cells, keys = lab.page.locator(".jp-Notebook .jp-Cell"), lab.page.keyboard
    bench.retype("hip", RIGHT, WRONG)
    for count, leave in enumerate((lambda: keys.press("Escape"), cells.nth(1).locator(".jp-InputPrompt").click), 3):
        bench.line("hip", WRONG).click()
        leave()
        expect(cells.nth(1)).to_be_focused()
        keys.press("b")
        expect(cells).to_have_count(count)
    assert re.findall(r"^//\+.*", lab.cell_text(1), re.M) == [f"//+    grid[y * W + x] = {WRONG}"]

    note = "// why I did it\n//- it is faster"
    lab.set_cell_text(1, f"{lab.cell_text(1)}\n{note}")
    bench.retype("hip", "x == 40", "x == 41")
    bench.verify()
    bench.settle("HIP differs from the CUDA")
    assert "x == 41" in bench.text("hip") and lab.cell_text(1).endswith(note)


@pytest.mark.slow
def test_an_edit_that_the_cuda_has_caught_up_with_does_not_come_back(lab):
    bench = started(lab)
    bench.settle(MATCH)
    bench.retype("hip", RIGHT, "7;")
    bench.retype("cuda", RIGHT, "7;")
    bench.verify()
    bench.settle(MATCH)
    assert lab.cell_text(1).strip() == CELL.replace(RIGHT, "7;").strip()
    bench.retype("cuda", "= 7;", f"= {RIGHT}")
    bench.verify()
    bench.settle(MATCH)


@pytest.mark.slow
def test_a_run_is_found_again_after_a_reload_and_an_interrupt_stops_a_panes_run(lab, jupyter):
    bench = started(lab, HANGING)
    expect(bench.card("cuda")).to_contain_text("running…")
    lab.save()
    lab.reload()
    expect(bench.headline).to_have_text("Verifying HIP…")
    before = programs_under(jupyter["pid"])
    bench.button("Verify").click()
    lab.until(lambda: (now := programs_under(jupyter["pid"])) and not set(now) & set(before))

    expect(bench.card("cuda")).to_contain_text("running…")
    lab.menu("Kernel", "Interrupt Kernel")
    bench.settle(STOPPED)
    assert programs_under(jupyter["pid"]) == []


@pytest.mark.slow
def test_a_report_is_not_left_with_the_error_of_the_run_before_it(lab):
    bench = started(lab, HANGING)
    expect(bench.card("cuda")).to_contain_text("running…")
    bench.button("Stop").click()
    error = lab.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    expect(error).to_have_count(1)
    bench.retype("cuda", SPINS, RIGHT)
    bench.verify()
    bench.settle(MATCH)
    expect(error).to_have_count(0)


@pytest.mark.slow
def test_a_notebook_that_shares_anothers_kernel_can_verify(lab):
    lab.notebook(name="first.ipynb")
    kernel = lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session.kernel.id")
    cells = [nbformat.v4.new_code_cell(text) for text in ("%load_ext porting_kit", CELL)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), lab.folder / "second.ipynb")
    lab.open("second.ipynb", factory="Notebook", kernel={"id": kernel})
    lab.wait_for_kernel()
    lab.run_all()
    bench = lab.workbench()
    bench.settle(MATCH)
    bench.retype("hip", RIGHT, WRONG)
    bench.verify()
    bench.settle("HIP differs from the CUDA")


@pytest.mark.slow
def test_stderr_code_and_a_refused_tolerance_are_shown_where_they_belong(lab):
    bench = started(lab, CELL.replace("    cudaFree", '    fputs("to stderr", stderr);\n    cudaFree'))
    bench.settle(MATCH)
    expect(bench.tab("Output")).to_contain_text("CUDA wrote to stderr:to stderr")
    panel = bench.tab("Buffers")
    panel.get_by_label("rtol").fill("tiny")
    bench.button("Judge again").click()
    expect(panel.get_by_role("alert")).to_contain_text("rtol must be a number")
    expect(panel.get_by_role("alert")).to_be_in_viewport()

    bench.retype("hip", "fputs(", "void absent(); absent(); fputs(")
    bench.verify()
    bench.settle("No verdict on HIP")
    expect(bench.card("hip").locator("code")).to_have_text("absent()")


@pytest.mark.slow
def test_an_option_that_a_line_with_a_variable_cannot_keep_is_named(lab):
    (lab.folder / "grid.cu").write_text(GRID)
    bench = started(lab, cell := "n = 5\n%port grid.cu --to hip --no-timing -DUNUSED=$n")
    bench.settle(MATCH)
    bench.tab("Buffers").get_by_label("rtol").fill("0.1")
    bench.button("Judge again").click()
    expect(bench.root.get_by_role("alert")).to_contain_text("-DUNUSED=5 --rtol=0.1")
    assert lab.cell_text(1) == cell
