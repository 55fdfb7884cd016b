"""What a verdict rests on: the first comparison, the basis, coverage, probes, pairing and rounding noise."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.lab import STALE

PORTS = Path(__file__).parents[1] / "ports"
MATCH, DIFFERS = "HIP matches the CUDA", "HIP differs from the CUDA"

# No data can make `i` negative.
BRANCH = """__global__ void twice(float *x) {
    int i = threadIdx.x;
    if (i < 0)
        x[0] = -1;
    x[i] *= 2;
}
int main() {
    float host[64], *x;
    for (int i = 0; i < 64; ++i) host[i] = i;
    cudaMalloc(&x, sizeof host);
    cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
    twice<<<1, 64>>>(x);
    cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
}"""

# An unfinished banner may be gone before a test could look, so the page keeps each one.
KEEP_UNFINISHED = """() => {
    window.unfinished = [];
    new MutationObserver(() => {
        const banner = document.querySelector(".pkw-banner:has(.pkw-unfinished)");
        const hasVerdict = !!banner?.querySelector(".pkw-badge, .pkw-basis");
        if (banner) unfinished.push({classes: banner.className, text: banner.textContent, hasVerdict});
    }).observe(document.body, {subtree: true, childList: true, characterData: true});
}"""


def started(lab, case, options="--probes off"):
    for ending in (".cu", ".hip"):
        shutil.copy(PORTS / f"{case}{ending}", lab.folder / f"a{ending}")
    lab.notebook(f"%port a.cu --to hip --no-timing {options}")
    lab.run_all()
    return lab.workbench()


def is_beside(mark, line):
    return abs(mark.bounding_box()["y"] - line.bounding_box()["y"]) < 9


def test_an_unfinished_comparison_becomes_a_pass_with_its_basis_and_its_coverage(lab):
    lab.notebook("%%port p --to hip --no-timing --probes mixed\n" + BRANCH)
    lab.page.evaluate(KEEP_UNFINISHED)
    lab.run_all()
    bench = lab.workbench()
    bench.settle(MATCH)
    unfinished = lab.page.evaluate("unfinished")
    assert {(banner["classes"], banner["hasVerdict"]) for banner in unfinished} == {("pkw-banner pkw-pending", False)}
    assert any("HIP unfinished trying other data…So far identical" in banner["text"] for banner in unfinished)
    expect(bench.card("hip")).not_to_contain_text("unfinished")

    basis = bench.root.locator("[data-basis=hip]")
    assert basis.bounding_box()["height"] < 24
    basis.locator("summary").click()
    expect(basis.get_by_role("listitem").filter(has_text="Inputs: its own, mixed")).to_be_visible()

    for dialect in ("cuda", "hip"):
        marks = bench.pane(dialect).locator(".pkw-coverage")
        for text, title in (("x[0] = -1", "never ran"), ("i < 0", "ran in part"), ("*= 2", "This line ran.")):
            line = bench.line(dialect, text)
            assert any(is_beside(mark, line) for mark in marks.get_by_title(title).all()), (dialect, text)
    bench.line("hip", "x[0] = -1").hover()
    expect(bench.why).to_contain_text("This line never ran.")

    bench.retype("hip", "i < 0", "i < 1")
    expect(bench.headline).to_have_text(STALE)
    expect(bench.root.locator(".pkw-coverage span, .pkw-basis")).to_have_count(0)


@pytest.mark.slow
def test_the_buffers_of_a_failing_probe_are_marked_as_its(lab):
    bench = started(lab, "wrong/constant_inputs", "--probes mixed")
    bench.settle(DIFFERS)
    panel = bench.tab("Buffers")
    expect(panel.locator(".pkw-probe")).to_contain_text("HIP are from a probe")
    expect(panel.get_by_role("region", name="c in HIP")).to_contain_text("c in HIP, on the probe:")
    expect(panel.get_by_role("img", name="Heat map")).to_be_visible()


@pytest.mark.slow
def test_the_ports_own_fault_is_marked_without_check(lab):
    bench = started(lab, "wrong/write_before_start")
    bench.settle(DIFFERS)
    line = bench.line("hip", "y[i - 1]")
    assert is_beside(bench.pane("hip").locator(".pkw-signs .pkw-error"), line)
    expect(bench.pane("cuda").locator(".pkw-signs .pkw-error")).to_have_count(0)
    expect(bench.tab("Findings")).to_contain_text("a.hip:3")
    expect(bench.tab("Buffers").locator(".pkw-probe")).to_have_count(0)


@pytest.mark.slow
def test_a_renamed_buffer_shows_its_partner(lab):
    bench = started(lab, "right/renamed")
    bench.settle(MATCH)
    expect(bench.tab("Buffers").get_by_role("row", name="y in HIP")).to_contain_text("y = out by its host destination")


@pytest.mark.slow
def test_judging_again_is_busy_while_it_measures_the_noise_and_then_shows_digits(lab):
    bench = started(lab, "right/tree_sum", "--probes off --atol 0 --ignore stdout")
    bench.settle(DIFFERS)
    panel = bench.tab("Buffers")
    expect(panel.get_by_role("columnheader", name="Digits")).to_have_count(0)
    panel.get_by_label("atol").fill("")
    bench.button("Judge again").click()
    expect(panel.get_by_role("progressbar")).to_be_visible()
    expect(bench.headline).to_have_text("Judging again…")
    bench.settle(MATCH)
    assert 2 < float(panel.get_by_role("row", name="total in HIP").get_by_role("cell").last.inner_text()) < 6
