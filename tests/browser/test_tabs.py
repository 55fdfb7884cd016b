"""A tab on a .cu file, while the files, their names and the kernel change around it."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.lab import STALE, Lab, server
from tests.browser.programs import GRID, HOST, RIGHT, WRONG, host_program

MATCH = "HIP and SYCL match the CUDA"
DIRTY = re.compile("jp-mod-dirty")


def current_tab(lab):
    return lab.page.locator(".lm-DockPanel-tabBar .jp-mod-current")


def opened(lab):
    host_program(lab.folder)
    bench = lab.open_tab("a.cu")
    bench.settle(MATCH)
    return bench


@pytest.mark.slow
def test_a_verdict_holds_only_while_the_files_are_as_they_were(lab):
    bench = opened(lab)
    hip, header = lab.folder / "a.hip", lab.folder / "value.h"
    changes = [
        lambda: hip.write_text(HOST.replace("+ N", "- N")),
        lambda: header.write_text("#define VALUE 0\n"),
        lambda: hip.rename(hip.with_name("b.hip")),
        header.unlink,
        lambda: lab.write("a.sycl.cpp", HOST.replace("+ N", "* N")),
    ]
    for change in changes:
        change()
        expect(bench.headline).to_have_text(STALE)
        host_program(lab.folder)
        expect(bench.headline).to_have_text(MATCH)

    bench.retype("cuda", "VALUE + N", "typed")
    (lab.folder / "a.cu").write_text(HOST + "// from a terminal\n")
    expect(bench.root).to_contain_text("Changed on disk since you began to edit here: a.cu")
    lab.menu("File", "Reload CUDA from Disk")
    lab.answer("Reload")
    lab.until(lambda: bench.text("cuda") == HOST + "// from a terminal\n")


@pytest.mark.slow
def test_saving_needs_no_kernel_and_verify_starts_one(lab):
    bench = opened(lab)
    lab.shut_down_kernels()
    bench.retype("cuda", "VALUE + N", "VALUE - N")
    expect(current_tab(lab)).to_have_class(DIRTY)
    lab.page.keyboard.press("Control+s")
    expect(current_tab(lab)).not_to_have_class(DIRTY)
    assert "VALUE - N" in (lab.folder / "a.cu").read_text()
    assert lab.page.evaluate("[...jupyterapp.serviceManager.sessions.running()].length") == 0
    bench.button("Verify").click()
    bench.settle("HIP and SYCL differ from the CUDA")


@pytest.mark.slow
def test_ports_edits_and_controls_follow_a_rename(lab):
    (lab.folder / "grid.cu").write_text(GRID)
    own = '#include <cstdio>\nint main() { puts("mine"); }\n'
    (lab.folder / "grid.sycl.cpp").write_text(own)
    bench = lab.open_tab("grid.cu")
    bench.root.get_by_role("button", name="Arguments and sizes").click()
    bench.root.get_by_label("Arguments", exact=True).fill("word")
    bench.button("Apply").click()
    bench.settle("SYCL differs from the CUDA")
    bench.retype("hip", RIGHT, WRONG)
    bench.retype("sycl", "mine", "still mine")
    bench.retype("cuda", "last %g", "final %g")

    (lab.folder / "sub").mkdir()
    for old, new in (("grid.cu", "b.cu"), ("b.cu", "sub/c.cu"), ("sub/c.cu", "grid.cu"), ("grid.cu", "d.cu")):
        lab.rename(old, new)
    expect(bench.root.locator(".pkw-file")).to_have_text(["d.cu", "d.hip", "d.sycl.cpp"])
    bench.settle(STALE)
    assert "final %g" in bench.text("cuda") and WRONG in bench.text("hip") and "still mine" in bench.text("sycl")
    assert (lab.folder / "d.cu").read_text() == GRID and (lab.folder / "d.sycl.cpp").read_text() == own
    bench.button("Verify").click()
    bench.settle("HIP and SYCL differ from the CUDA")
    expect(bench.tab("Output")).to_contain_text("final 95 word")
    files = sorted(path.name for path in lab.folder.rglob("*.*") if path.is_file() and "checkpoint" not in path.name)
    assert files == [".d.cu.ports.json", "d.cu", "d.hip", "d.sycl.cpp"]


@pytest.mark.slow
def test_save_as_takes_the_edits_to_the_new_file(lab):
    bench = opened(lab)
    bench.retype("cuda", "VALUE + N", "N + VALUE")
    bench.retype("hip", "VALUE + N", "VALUE - N")
    lab.menu("File", "Save CUDA As")
    name = lab.page.locator(".jp-Dialog input")
    name.fill(name.input_value().replace("a.cu", "b.cu"))
    lab.answer("Save")
    expect(bench.root.locator(".pkw-file").first).to_have_text("b.cu")
    bench.settle("HIP differs from the CUDA")
    assert "N + VALUE" in (lab.folder / "b.cu").read_text() and "VALUE - N" in (lab.folder / "b.hip").read_text()
    assert (lab.folder / "a.cu").read_text() == (lab.folder / "a.hip").read_text() == HOST
    expect(lab.page.locator(".pkw")).to_have_count(1)


@pytest.mark.slow
def test_a_second_view_shows_the_same_text_and_leaves_the_kernel_to_the_first(lab):
    first = opened(lab)
    lab.menu("File", "New View for CUDA")
    second = lab.workbench(1)
    second.retype("cuda", "VALUE + N", "VALUE - N")
    second.verify()
    for view in (first, second):
        view.settle("HIP and SYCL differ from the CUDA")
    kernels = "[...jupyterapp.serviceManager.sessions.running()].map(each => each.kernel.id)"
    before = lab.page.evaluate(kernels)
    current_tab(lab).locator(".lm-TabBar-tabCloseIcon").click()
    expect(lab.page.locator(".pkw")).to_have_count(1)
    first.retype("cuda", "VALUE - N", "VALUE + N")
    first.verify()
    first.settle(MATCH)
    assert lab.page.evaluate(kernels) == before and len(before) == 1


@pytest.mark.slow
def test_architectures_may_be_parted_by_spaces_and_cleared(lab):
    (lab.folder / "grid.cu").write_text(GRID)
    bench = lab.open_tab("grid.cu")
    bench.root.get_by_role("button", name="Devices").click()
    for typed, tabs in (("gfx90a gfx942", 1), ("", 0)):
        bench.root.get_by_label("Also compile for").fill(typed)
        bench.button("Apply").click()
        bench.settle(MATCH)
        expect(bench.root.get_by_role("tab", name="Resources")).to_have_count(tabs)


@pytest.mark.slow
def test_a_tab_takes_a_second_source_file_and_remembers_it(lab):
    (lab.folder / "a.cu").write_text('#include <cstdio>\nint more();\nint main() { printf("%d", more()); }\n')
    (lab.folder / "more.cu").write_text("int more() { return 1234; }\n")
    bench = lab.open_tab("a.cu")
    bench.root.get_by_role("button", name="Files").click()
    bench.root.get_by_label("Other source files").fill("more.cu")
    bench.button("Apply").click()
    for _ in range(2):
        bench.settle(MATCH)
        expect(bench.tab("Output")).to_contain_text("1234")
        lab.reload()


@pytest.mark.slow
def test_unsaved_text_outlives_a_reload_and_is_offered_when_its_program_is_deleted(lab):
    bench = opened(lab)
    bench.retype("hip", "VALUE + N", "VALUE - N")
    lab.reload()
    bench.settle(STALE)
    assert "VALUE - N" in bench.text("hip") and (lab.folder / "a.hip").read_text() == HOST
    lab.page.evaluate("void jupyterapp.commands.execute('docmanager:delete')")
    lab.answer("Delete")
    expect(lab.page.locator(".jp-Dialog")).to_contain_text("a.hip has edits that are not saved")
    lab.page.locator(".jp-Dialog input").fill("kept.hip")
    lab.answer("Save")
    lab.until(lambda: (lab.folder / "kept.hip").exists() and "VALUE - N" in (lab.folder / "kept.hip").read_text())


@pytest.mark.slow
def test_the_settings_are_labelled_and_an_unknown_kernel_is_named(browser, tmp_path):
    settings = tmp_path / "config/lab/user-settings/porting-kit/plugin.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"kernel": "nowhere", "hiddenPanes": ["hip"]}')
    with server(tmp_path) as info:
        lab = Lab(browser, info)
        host_program(lab.folder)
        expect(lab.open_tab("a.cu").root).to_contain_text('name the kernel "nowhere", but there is only python3')
        lab.command("settingeditor:open", query="Porting Workbench")
        expect(lab.page.locator(".jp-SettingsForm:visible")).to_contain_text("Panes that start hidden")


@pytest.mark.slow
def test_a_small_window_shows_three_panes_and_the_tabs_below_them(browser, jupyter):
    lab = Lab(browser, jupyter, size=(1280, 720))
    (lab.folder / "grid.cu").write_text(GRID)
    bench = lab.open_tab("grid.cu")
    expect(bench.card("hip")).to_contain_text("identical")
    for dialect in ("cuda", "hip", "sycl"):
        assert bench.pane(dialect).is_visible()
    tabs = bench.root.get_by_role("tablist", name="Evidence").bounding_box()
    area = lab.page.locator(".pkw-tab").bounding_box()
    assert tabs["y"] + tabs["height"] <= area["y"] + area["height"]
    lab.close()
