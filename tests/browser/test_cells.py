"""The workbench as a cell's output."""

import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import nbclient
import nbformat
import pytest
from playwright.sync_api import expect

from porting_kit.view.report import MIME_TYPE
from tests.browser.lab import STALE
from tests.browser.programs import GRID, RIGHT, SPINS, WRONG
from tests.processes import programs_under

HIP_ONLY = "%%port grid --to hip --no-timing\n" + GRID


def started(lab, *cells):
    lab.notebook(*cells)
    lab.run_all()
    return lab.workbench()


def test_break_the_sycl_find_the_place_mend_it_and_reload(lab):
    bench = started(lab, "%%port grid\n" + GRID)
    bench.settle("HIP and SYCL match the CUDA")
    expect(bench.card("sycl")).to_contain_text("Intel DPC++ 2025.3 · Intel OpenCL on")
    expect(bench.tab("Timings")).to_contain_text("JIT compilation")
    assert bench.root.locator(".pkw-whisker").count() == 3

    bench.line("cuda", "threadIdx.x").hover()
    expect(bench.why).to_contain_text("The usual index in x")
    expect(bench.pane("sycl").locator(".pkw-lit .pkw-token", has_text="get_global_id").first).to_be_visible()
    tops = {bench.pane(dialect).locator(".pkw-lit").first.bounding_box()["y"] for dialect in ("cuda", "hip", "sycl")}
    assert len(tops) == 1

    bench.retype("sycl", RIGHT, WRONG)
    expect(bench.headline).to_have_text(STALE)
    bench.verify()
    bench.settle("SYCL differs from the CUDA")
    expect(bench.card("hip")).to_contain_text("identical")
    panel = bench.tab("Buffers")
    heat_map = panel.get_by_role("img", name="Heat map. Wrong values lie within row 5, column 40.")
    area, ring = heat_map.bounding_box(), heat_map.locator(".pkw-ring").bounding_box()
    assert int((ring["x"] + ring["width"] / 2 - area["x"]) / area["width"] * 64) == 40
    assert int((ring["y"] + ring["height"] / 2 - area["y"]) / area["height"] * 32) == 5
    expect(panel.get_by_role("table", name="First elements").locator("td")).to_contain_text(["[5][40]", "46", "47"])

    bench.retype("sycl", "x == 40", "x == 4000")
    bench.verify()
    bench.settle("HIP and SYCL match the CUDA")

    lab.save()
    lab.restart_kernel()
    lab.reload()
    bench.settle("HIP and SYCL match the CUDA")
    assert "x == 4000" in bench.text("sycl")
    bench.button("Verify").click()
    expect(bench.button("Stop")).to_be_visible()
    bench.settle("HIP and SYCL match the CUDA")
    assert "x == 4000" in bench.text("sycl")


def test_stop_ends_a_hanging_run_even_while_a_cell_runs(lab, jupyter):
    hanging = HIP_ONLY.replace(RIGHT, SPINS).replace("--no-timing", "--timeout 900")
    bench = started(lab, hanging, "import time; time.sleep(900)")
    expect(bench.card("cuda")).to_contain_text("running…")
    assert "hipMalloc" in bench.text("hip")
    bench.button("Stop").click()
    bench.settle("Stopped before there was a verdict on HIP")
    expect(lab.page.locator(".jp-OutputArea-child").last).to_have_text("stopped", use_inner_text=True)

    lab.wait_for_kernel()
    lab.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 2")
    lab.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
    bench.button("Verify").click()
    expect(bench.card("cuda")).to_contain_text("running…")
    bench.button("Stop").click()
    bench.settle("Stopped before there was a verdict on HIP")
    assert programs_under(jupyter["pid"]) == []
    assert lab.page.evaluate("jupyterapp.shell.currentWidget.model.cells.get(2).executionState") == "running"


@pytest.mark.slow
def test_an_edit_is_kept_in_the_cell_and_merged_when_the_cuda_changes(lab):
    bench = started(lab, HIP_ONLY)
    bench.settle("HIP matches the CUDA")
    bench.retype("hip", RIGHT, WRONG)
    expect(lab.page.locator(".pkw-cell-edits")).to_have_text("✎ Your edits to the HIP port: 1 place")
    lab.save()
    headless = nbclient_reports(lab.folder / "test.ipynb")
    assert headless["verdicts"] == {"hip": "different"}

    # Never verified here, so only the cell knows of it.
    lab.reload()
    expect(bench.headline).to_have_text(STALE)
    assert WRONG in bench.text("hip")

    bench.retype("cuda", "#define W 64", "// wider\n#define W 128")
    bench.verify()
    bench.settle("HIP differs from the CUDA")
    assert "#define W 128" in lab.cell_text(1)
    assert all(part in bench.text("hip") for part in ("// wider", "W 128", WRONG))

    lab.set_cell_text(1, lab.cell_text(1).replace(RIGHT, "2 + x + y;", 1))
    expect(bench.headline).to_have_text(STALE)
    lab.run_all()
    bench.settle("No verdict on HIP")
    assert all(part in bench.text("hip") for part in ("<<<<<<< your edit", WRONG, "2 + x + y;"))
    bench.button("Take the new translation").click()
    bench.verify()
    bench.settle("HIP matches the CUDA")
    assert "edits v" not in lab.cell_text(1)


def nbclient_reports(path):
    """In a process of its own, since Playwright holds this one's event loop."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        notebook = pool.submit(nbclient.execute, nbformat.read(path, 4), str(path.parent)).result()
    return notebook.cells[1].outputs[0]["data"][MIME_TYPE]


@pytest.mark.slow
def test_errors_sit_in_the_gutter_and_reverting_asks_first(lab):
    bench = started(lab, HIP_ONLY)
    bench.settle("HIP matches the CUDA")
    bench.retype("hip", RIGHT, "1 + oops;")
    bench.verify()
    bench.settle("No verdict on HIP")
    sign = bench.pane("hip").locator(".pkw-signs .pkw-error")
    expect(sign).to_have_attribute("title", "use of undeclared identifier 'oops'")
    assert abs(bench.line("hip", "oops").bounding_box()["y"] - sign.bounding_box()["y"]) < 9

    bench.button("Revert the HIP").click()
    bench.button("Cancel").click()
    assert "oops" in bench.text("hip")
    bench.retype("cuda", "float *d_grid", "flot *d_grid")
    bench.verify()
    bench.settle("Nothing was verified")
    expect(bench.pane("cuda").locator(".pkw-signs .pkw-error").first).to_have_attribute(
        "title", "unknown type name 'flot'"
    )
    assert "oops" in bench.text("hip")

    bench.button("Revert the HIP").click()
    bench.button("Discard my edits").click()
    bench.retype("cuda", "flot", "float")
    bench.verify()
    bench.settle("HIP matches the CUDA")
    assert lab.cell_text(1).strip() == HIP_ONLY.strip()


@pytest.mark.slow
def test_controls_go_into_the_magics_line_and_judging_again_repeats_no_run(lab):
    # Each run leaves a mark outside its own folder, by a command, which the kit does not undo.
    marks = lab.folder / "runs"
    counting = HIP_ONLY.replace("    cudaFree", f'    system("echo >> {marks}");\n    cudaFree')
    bench = started(lab, counting)
    bench.settle("HIP matches the CUDA")
    bench.root.get_by_role("button", name="Arguments and sizes").click()
    bench.root.get_by_label("Arguments", exact=True).fill("'{6*7} $HOME'")
    bench.retype("hip", "#define W 64", "#define W 32")
    bench.root.get_by_label("W", exact=True).fill("8")
    bench.button("Apply").click()
    bench.settle("Nothing was verified")
    expect(bench.root).to_contain_text("cannot set W, which would hide a difference")
    bench.root.get_by_label("W", exact=True).fill("")
    bench.button("Apply").click()
    bench.settle("HIP differs from the CUDA")
    bench.retype("hip", "#define W 32", "#define W 64")
    bench.root.get_by_label("W", exact=True).fill("16")
    expect(bench.headline).to_have_text(STALE)
    bench.retype("hip", RIGHT, "(1 + x + y) * (y ? 1 : 1.01f);")
    bench.verify()
    bench.settle("HIP differs from the CUDA")
    expect(bench.tab("Output")).to_contain_text("last 47 {6*7} $HOME")
    expect(bench.line("hip", "#define W")).to_have_text("#define W 64→ 16")

    panel = bench.tab("Buffers")
    panel.get_by_label("Columns", exact=True).fill("0")
    lab.page.keyboard.press("Enter")
    expect(panel.get_by_role("img", name="Error plot. Wrong values lie within elements 0 to 15.")).to_be_visible()
    # The first pass calls for the checker's runs, which then serve any tolerance.
    panel.get_by_label("rtol").fill("0.03")
    bench.button("Judge again").click()
    bench.settle("HIP matches the CUDA")
    runs = marks.read_text()
    panel.get_by_label("rtol").fill("0.02")
    bench.button("Judge again").click()
    lab.until(lambda: "--rtol=0.02" in lab.cell_text(1))
    bench.settle("HIP matches the CUDA")
    expect(bench.card("hip")).to_contain_text("close")
    assert marks.read_text() == runs
    line = "%%port grid --to hip --no-timing --set W=16 --rtol=0.02 -- '{{6*7}} $''HOME'"
    assert lab.cell_text(1).split("\n")[0] == line


@pytest.mark.slow
def test_a_magic_with_variables_is_followed_and_verifying_waits_for_its_cell(lab):
    cell = HIP_ONLY.replace("--no-timing", "--no-timing -- $word")
    go = lab.folder / "go"
    cell = cell.replace("    cudaFree", f'    while (!fopen("{go}", "r")) {{}}\n    cudaFree')
    bench = started(lab, "word = 'early'", cell, "print('reached')")
    bench.retype("hip", RIGHT, WRONG)
    bench.verify()
    expect(bench.root).to_contain_text("verified again when this run ends")
    go.touch()
    bench.settle("HIP differs from the CUDA")
    expect(lab.page.locator(".jp-OutputArea-child").last).to_have_text("reached", use_inner_text=True)

    kept = lab.cell_text(2)
    for changed in (kept.replace("$word", "$other"), kept.replace("%%port", "# %%port")):
        lab.set_cell_text(2, changed)
        expect(bench.headline).to_have_text(STALE)
        lab.set_cell_text(2, kept)
        expect(bench.headline).to_have_text("HIP differs from the CUDA")


@pytest.mark.slow
def test_it_works_by_keyboard_and_in_a_narrow_window(lab):
    bench = started(lab, HIP_ONLY.replace("#define", "// unchanged\n" * 20 + "#define"))
    bench.settle("HIP matches the CUDA")
    keys = lab.page.keyboard
    # As Notebook 7 does, which hears a key before the element that has the focus.
    lab.page.evaluate("document.addEventListener('keydown', key => jupyterapp.commands.processKeydownEvent(key), true)")
    lab.page.locator(".jp-Cell .cm-content").nth(1).click()
    expect(lab.page.locator(".jp-Cell .cm-line", has_text="__global__").first.locator("span").first).to_have_text(
        "__global__"
    )
    keys.press("Alt+p")
    expect(bench.button("Verify")).to_be_focused()
    for key in ("d", "d", "Tab", "Tab", "Enter"):
        keys.press(key)
    expect(bench.root.get_by_label("Arguments", exact=True)).to_be_visible()

    editor = bench.root.get_by_role("textbox", name="HIP: grid.hip")
    for _ in range(20):
        if editor.evaluate("editor => editor === document.activeElement"):
            break
        keys.press("Tab")
    expect(editor).to_be_focused()
    keys.press("Control+Home")
    expect(bench.why).to_contain_text("HIP")
    expect(bench.pane("hip").locator(".pkw-fold")).to_have_count(1)
    for _ in range(7):
        keys.press("ArrowDown")
    expect(bench.pane("hip").locator(".pkw-fold")).to_have_count(0)
    keys.press("Tab")
    expect(bench.root.get_by_role("tab", name="Buffers")).to_be_focused()
    keys.press("ArrowRight")
    expect(bench.root.get_by_role("tabpanel")).to_contain_text("last 95")

    lab.page.set_viewport_size({"width": 780, "height": 900})
    expect(bench.pane("hip")).to_be_hidden()
    bench.button("HIP").click()
    expect(bench.pane("cuda")).to_be_hidden()
    assert bench.line("hip", "hipMemcpy(").bounding_box()["height"] > 30
    assert bench.root.evaluate("root => root.scrollWidth <= root.clientWidth")


def test_a_stored_report_needs_no_kernel_and_none_of_the_optional_keys(lab):
    data = json.loads((Path(__file__).parents[1] / "view/format_1_required_keys.json").read_text())
    outputs = [nbformat.v4.new_output("display_data", {MIME_TYPE: stored}) for stored in (data, {"format": 1})]
    cell = nbformat.v4.new_code_cell("report", outputs=outputs)
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), lab.folder / "stored.ipynb")
    lab.open("stored.ipynb", factory="Notebook", kernelPreference={"shouldStart": False})
    bench = lab.workbench()
    expect(bench.headline).to_have_text("HIP differs from the CUDA")
    expect(bench.line("hip", "*= 3").locator(".pkw-token")).to_have_text("3")
    expect(bench.tab("Output")).to_contain_text("12")
    expect(bench.tab("Timings")).to_contain_text("twice")
    expect(lab.page.get_by_text("This report is damaged")).to_be_visible()

    bench.button("Save the HIP").click()
    lab.page.locator(".jp-Dialog").get_by_role("button", name="Save").click()
    expect(bench.root).to_contain_text("Saved")
    assert (lab.folder / "twice.hip").read_text() == data["files"]["hip"][0]["code"]
    bench.button("Save the SYCL").click()
    lab.page.locator(".jp-Dialog input").fill("twice.hip")
    lab.page.keyboard.press("Enter")
    expect(lab.page.locator(".jp-Dialog")).to_contain_text("already exists")
    lab.page.keyboard.press("Enter")
    expect(lab.page.locator(".jp-Dialog")).to_have_count(0)
    assert (lab.folder / "twice.hip").read_text() == data["files"]["hip"][0]["code"]
    # ipywidgets' own plugin fails in any notebook that has no kernel.
    lab.errors[:] = [
        error for error in lab.errors if "jupyterlab-manager" not in error.partition("\n")[2].split("\n")[0]
    ]
