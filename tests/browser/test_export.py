"""File > Save and Export Notebook As > HTML."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.lab import PATIENCE_MS

TEXT = "<i>mine</i> & $x$"
PROGRAM = f"""#include <cstdio>
#define N 32
// {TEXT}
__global__ void fill(float *x) {{
    x[threadIdx.y * N + threadIdx.x] = threadIdx.x + 1;
}}
int main() {{
    float *x, last;
    cudaMalloc(&x, N * 16 * sizeof *x);
    fill<<<1, dim3(N, 16)>>>(x);
    cudaMemcpy(&last, x + 5, sizeof last, cudaMemcpyDeviceToHost);
    printf("{TEXT} %g\\n", last);
    fprintf(stderr, "said aside");
}}
"""
CELLS = [
    'import porting_kit as pk\nprogram = pk.load("fill.cu")',
    'program.verify(to="hip", hip=program.translate("hip").code.replace("+ 1;", "+ 1 + (threadIdx.x == 5);"))',
    "program.check()",
    'pk.survey(".", names_only=True)',
    'program.sweep({"N": [32]}, to="hip")',
    'from porting_kit.view import html\ndisplay({"text/html": html.download("clang", 10**6, 4 * 10**6)}, raw=True)',
]


def exported(lab, sanitised):
    page = lab.page
    page.get_by_role("menuitem", name="File", exact=True).click()
    page.get_by_text("Save and Export Notebook As").click()
    page.locator(".lm-Menu").get_by_text("HTML", exact=True).click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("checkbox")).to_be_checked()
    dialog.get_by_role("checkbox").set_checked(sanitised)
    downloads = []
    page.context.on("page", lambda opened: opened.on("download", lambda download: downloads.append(download)))
    page.on("download", lambda download: downloads.append(download))
    dialog.locator(".jp-mod-accept").click()
    for _ in range(PATIENCE_MS // 100):
        if downloads:
            break
        page.wait_for_timeout(100)
    path = lab.folder / ("sanitised.html" if sanitised else "whole.html")
    downloads[0].save_as(path)
    shown = page.context.new_page()
    shown.route(re.compile("^https?:"), lambda route: route.abort())  # nbconvert's page asks for MathJax
    shown.goto(path.as_uri())
    page.bring_to_front()
    return shown


@pytest.mark.slow
def test_an_export_is_readable_whether_or_not_it_is_sanitised(lab):
    (lab.folder / "fill.cu").write_text(PROGRAM)
    lab.notebook(*CELLS)
    lab.command("notebook:run-all-cells")
    for sanitised in (True, False):
        page = exported(lab, sanitised)
        outputs = page.locator(".jp-OutputArea-output")
        text = "\n".join(outputs.all_inner_texts())
        assert not re.findall(r"</?[a-z]+[ >]|color-mix|\.pk|&\w+;", text.replace(TEXT, "").replace("<cstdio>", ""))
        for said in ("HIP ≠ different", f"// {TEXT}", f"{TEXT} 7", "said aside", "Nothing found in fill", "1 of 4 MB"):
            assert said in text
        assert text.count("Buffers") == 1
        for cells in (["x", "float", "HIP", "≠ different", "512", "16"], ["32", "fill", "hip"], ["fill.cu"]):
            rows = (row.locator("td").all_inner_texts() for row in outputs.locator("tr", has_text=cells[-1]).all())
            assert any(row[: len(cells)] == cells for row in rows), cells
        cuda, hip = (line.bounding_box() for line in outputs.locator("pre", has_text="int main()").all())
        assert cuda["y"] == hip["y"] and cuda["x"] < hip["x"]
        line = outputs.locator("pre", has_text="    float *x, last;").first
        assert line.evaluate("line => getComputedStyle(line).textAlign") == "left"
        expect(outputs.locator("img:visible")).to_have_count(1)  # the sweep's plot
        assert outputs.locator("svg.pk-map:visible").count() == (not sanitised)
    page.locator("summary", has_text="fill.cu").click()
    expect(line).to_be_hidden()
