"""The workbench on .cu files, and what else the plugin adds to JupyterLab."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import STALE
from tests.browser.programs import GRID, RIGHT, WRONG


def test_open_with_saves_the_ports_beside_the_file_and_overwrites_nothing_unasked(lab):
    cuda, hip = lab.folder / "my grid.cu", lab.folder / "my grid.hip"
    saved = b"\xef\xbb\xbf// caf\xe9\r\n" + GRID.replace("\n", "\r\n").encode()
    cuda.write_bytes(saved)
    lab.command("filebrowser:refresh")
    lab.page.locator(".jp-DirListing-item", has_text="my grid.cu").click(button="right")
    lab.page.locator(".lm-Menu-itemLabel", has_text="Open With").click()
    lab.page.locator(".lm-Menu-itemLabel", has_text="Porting Workbench").click()
    bench = lab.workbench()
    bench.settle("HIP and SYCL match the CUDA")
    assert b"hipMalloc" in hip.read_bytes() and b"malloc_device" in (lab.folder / "my grid.sycl.cpp").read_bytes()

    bench.retype("hip", RIGHT, WRONG)
    bench.retype("cuda", "last %g", "final %g")
    expect(bench.root.get_by_text("not saved")).to_have_count(1)
    assert cuda.read_bytes() == saved
    bench.verify()
    bench.settle("HIP differs from the CUDA")
    assert cuda.read_bytes() == saved.replace(b"last %g", b"final %g")
    assert all(part.encode() in hip.read_bytes() for part in (WRONG, "final %g"))

    lab.reload()
    bench.settle("HIP differs from the CUDA")
    theirs = hip.read_bytes().replace(WRONG.encode(), b"1 + y + x;")
    bench.retype("cuda", "final %g", "lost %g")
    hip.write_bytes(theirs)
    cuda.write_bytes(cuda.read_bytes() + b"// theirs\r\n")
    bench.verify()
    expect(bench.root.get_by_role("alertdialog")).to_contain_text("my grid.cu on disk is not the text")
    bench.button("Discard my edit").click()
    bench.settle("HIP and SYCL match the CUDA")
    assert "1 + y + x;" in bench.text("hip") and "// theirs" in bench.text("cuda") and b"lost" not in cuda.read_bytes()


@pytest.mark.slow
def test_a_line_magics_edits_outlive_a_move_a_reload_and_a_rerun(lab):
    cuda, hip = lab.folder / "grid.cu", lab.folder / "grid.hip"
    cuda.write_text(GRID)
    lab.notebook("%port grid.cu --to hip --no-timing")
    lab.run_all()
    bench = lab.workbench()
    bench.settle("HIP matches the CUDA")
    bench.retype("cuda", "last %g", "final %g")
    bench.retype("hip", RIGHT, WRONG)
    expect(bench.root.get_by_text("not saved")).to_have_count(1)
    lab.until(lambda: hip.exists() and WRONG in hip.read_text())

    def move():
        lab.page.evaluate("jupyterapp.shell.currentWidget.content.moveCell(1, 0)")
        lab.page.evaluate("jupyterapp.shell.currentWidget.content.moveCell(0, 1)")

    for step in (move, lambda: (lab.save(), lab.reload())):
        step()
        expect(bench.headline).to_have_text(STALE)
        assert "final %g" in bench.text("cuda") and WRONG in bench.text("hip")
    lab.wait_for_kernel()
    lab.run_all()
    expect(bench.card("hip")).to_contain_text("different")
    assert "final %g" in bench.text("cuda") and cuda.read_text() == GRID
    bench.button("Verify").click()
    bench.settle("HIP differs from the CUDA")
    lab.save()
    assert "final %g" in cuda.read_text() and "porting_kit.drafts" not in (lab.folder / "test.ipynb").read_text()

    lab.write("grid.hip", hip.read_text().replace(WRONG, RIGHT))
    expect(bench.headline).to_have_text(STALE)
    bench.tab("Buffers").get_by_label("rtol").fill("0.5")
    bench.button("Judge again").click()
    expect(bench.card("hip")).to_contain_text("close")
    expect(bench.headline).to_have_text(STALE)
    bench.button("Verify").click()
    bench.settle("HIP matches the CUDA")


@pytest.mark.slow
def test_cuda_that_does_not_compile_can_be_mended_in_its_tab(lab):
    (lab.folder / "grid.cu").write_text(GRID.replace(RIGHT, "oops;"))
    lab.open("grid.cu", factory="Porting Workbench")
    bench = lab.workbench()
    bench.settle("Nothing was verified")
    expect(bench.root).to_contain_text("grid.cu:8: error: use of undeclared identifier 'oops'")
    bench.retype("cuda", "oops;", RIGHT)

    lab.page.locator(".lm-DockPanel-tabBar .lm-mod-current .lm-TabBar-tabCloseIcon").click()
    lab.page.locator(".jp-Dialog").get_by_role("button", name="Cancel").click()
    lab.command("porting-kit:verify")
    bench.settle("HIP and SYCL match the CUDA")
    assert (lab.folder / "grid.cu").read_text() == GRID


@pytest.mark.slow
def test_the_launcher_has_examples_and_files_are_highlighted(lab):
    (lab.folder / "warp_sum.cu").write_text("// mine")
    lab.page.locator(".jp-LauncherCard", has_text="Warp sum").click()
    bench = lab.workbench()
    bench.settle("HIP and SYCL match the CUDA")
    assert (lab.folder / "warp_sum.cu").read_text() == "// mine"
    expect(bench.tab("Output")).to_contain_text(f"total = {sum(i % 7 for i in range(1 << 16))}")
    bench.tab("Notes").get_by_role("button").first.click()
    expect(bench.why).to_contain_text("32")

    lab.page.evaluate("jupyterapp.commands.execute('apputils:activate-command-palette')")
    lab.page.keyboard.type("verify the ports")
    expect(lab.page.locator(".lm-CommandPalette-item", has_text="Verify the Ports")).to_be_enabled()
    lab.page.keyboard.press("Escape")

    for name in ("a.cu", "a.cuh", "a.hip"):
        (lab.folder / name).write_text("__global__ void f(); // a comment")
        lab.open(name)
        spans = lab.page.locator(".jp-FileEditor:visible .cm-line span")
        expect(spans.first).to_have_text("__global__")
        expect(spans.last).to_have_text("// a comment")


@pytest.mark.slow
def test_a_project_has_a_tab_for_each_file_and_one_for_the_helpers(lab):
    (lab.folder / "main.cu").write_text("void fill(int *x);\nint main() { int *x; cudaMalloc(&x, 128); fill(x); }\n")
    kernel = "__global__ void k(int *x) { x[threadIdx.x] = warpSize + 1; }\n"
    (lab.folder / "fill.cu").write_text(kernel + "void fill(int *x) { k<<<1, 32>>>(x); }\n")
    lab.notebook("%port main.cu fill.cu --to hip --no-timing")
    lab.run_all()
    bench = lab.workbench()
    bench.settle("HIP matches the CUDA")
    tabs = bench.root.get_by_role("tablist", name="Files").get_by_role("tab")
    expect(tabs).to_have_text(["main.cu", "fill.cu", "hip_helpers.h"])
    tabs.nth(2).click()
    expect(bench.pane("hip")).to_contain_text("constexpr int warp_lanes")
    tabs.nth(1).click()
    bench.retype("hip", "+ 1", "+ 2")
    bench.verify()
    bench.settle("HIP differs from the CUDA")
    assert "warp_lanes + 2" in (lab.folder / "main-hip/fill.hip").read_text()
