"""An edit that names a dimension must not be carried into a kernel whose dimensions are numbered otherwise."""

import pytest

from porting_kit.translate.merging import DIVIDER, MINE, Edit, has_conflict, merge
from porting_kit.workbench import cell_edits
from tests.workbench.blocks import to_block


def port(first, second):
    steps = "".join(f"    step_{{0}}_{number}();\n" for number in range(12))
    kernel = "void {0}(launch config) {{\n  submit([=](sycl::nd_item<{1}> item) {{\n" + steps + "  }});\n}}\n"
    return kernel.format("first", first) + kernel.format("second", second)


def edited(text, line):
    return text.replace("    step_second_6();\n", f"    step_second_6();\n{line}\n")


def in_a_file(old, line, new):
    return merge(Edit(old, edited(old, line)), new)


def in_a_cell(old, line, new, version=1):
    block = "\n".join([f"//%% sycl edits v{version}", *to_block(old, edited(old, line))])
    return merge(cell_edits.as_edit(cell_edits.split("a.cu", block)[1]["sycl", None], new), new)


@pytest.mark.parametrize("merged", [in_a_file, in_a_cell])
@pytest.mark.parametrize(
    "line",
    ["x[item.get_local_id(1)] = 0;", "n = item.get_group( 2 );", "f(config.range());", "n = item.get_group()[0];"],
)
@pytest.mark.parametrize("new", [port(3, 2), port(1, 1)])
def test_it_is_a_conflict(merged, line, new):
    text = merged(port(3, 3), line, new)
    assert text.partition(MINE)[2].partition(DIVIDER)[0].strip() == line


@pytest.mark.parametrize("merged", [in_a_file, in_a_cell])
@pytest.mark.parametrize(
    ("line", "new"),
    [("sycl::group_barrier(item.get_group());", port(1, 1)), ("x[item.get_local_id(2)] = 0;", port(1, 3))],
)
def test_an_edit_that_still_means_the_same_is_merged(merged, line, new):
    assert merged(port(3, 3), line, new) == edited(new, line)


def test_a_block_of_version_2_was_written_for_fewer_dimensions():
    assert not has_conflict(in_a_cell(port(1, 2), "x[item.get_local_id(1)] = 0;", port(1, 2), version=2))


def test_a_block_of_version_2_knows_its_own_kernels_dimensions():
    assert has_conflict(in_a_cell(port(1, 2), "x[item.get_local_id(1)] = 0;", port(2, 3), version=2))
    assert not has_conflict(in_a_cell(port(1, 2), "x[item.get_local_id(1)] = 0;", port(3, 2), version=2))


def test_a_cells_edit_finds_its_place_among_lines_that_were_renumbered():
    old = """void k(launch config, int *x) {
  config.queue().parallel_for(config.range(), [=](sycl::nd_item<3> item) {
    int i = item.get_group(2) * item.get_local_range(2) + item.get_local_id(2);
    step_second_6();
    int lane = item.get_local_id(2) % 32;
    x[item.get_group(2)] = lane;
  });
}
"""
    new = old.replace("item.get_group(2) * item.get_local_range(2) + item.get_local_id(2)", "item.get_global_id(0)")
    new = new.replace("(2)", "(0)").replace("<3>", "<1>").replace(".range()", ".range_1d()")
    assert in_a_cell(old, "mine();", new) == edited(new, "mine();")
