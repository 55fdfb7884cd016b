"""How the workbench feels on large inputs, each beside a peer in the same run: python -m benchmarks.workbench"""

import copy
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbclient
import nbformat
import numpy as np

import porting_kit as pk
from porting_kit.devices.device import cpu
from porting_kit.view import differences
from porting_kit.view.report import MIME_TYPE
from porting_kit.view.wording import figure
from tests.browser.lab import Lab, chromium, server

_MATMUL = (Path(__file__).parents[1] / "extension/examples/matmul.cu").read_text()
_FRAMES, _KEYS, _REPORTS = 400, 40, 20
_SCROLL = """async (box, frames) => {
    const times = [];
    for (let frame = 0; frame <= frames; frame++) {
        box.scrollTop += 60;
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, index) => time - times[index]);
}"""


def long_file() -> str:
    """3,000 lines, as dense in kernels and API calls as the example is."""
    kernel, _, main = _MATMUL[_MATMUL.index("__global__") :].partition("int main")
    unit = f"{kernel}void run{main}\n"
    parts = [unit.replace("matmul", f"matmul{k}").replace("run", f"run{k}") for k in range(3000 // unit.count("\n"))]
    text = "#include <cstdio>\n#include <vector>\n#define TILE 16\n" + "".join(parts) + "int main() { run0(); }\n"
    return text + "// padding\n" * (3000 - text.count("\n"))


def busy_ms(lab: Lab, work: Callable[[], Any]) -> tuple[float, Any]:
    """The time that the page's main thread spends on `work`."""
    session = lab.page.context.new_cdp_session(lab.page)
    session.send("Performance.enable")

    def so_far() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1e3 * float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

    before, result = so_far(), work()
    return so_far() - before, result


def feel(lab: Lab, scroller: str, line: str) -> dict[str, float]:
    box = lab.page.locator(f"{scroller}:visible").first
    lab.page.wait_for_timeout(2000)
    busy, frames = busy_ms(lab, lambda: box.evaluate(_SCROLL, _FRAMES))
    box.evaluate("box => box.scrollTop = 0")
    lab.page.locator(f"{line}:visible").first.click()
    lab.page.keyboard.press("End")
    typing, _ = busy_ms(lab, lambda: lab.page.keyboard.type(" " * _KEYS, delay=120))
    return {
        "scrolling: median frame, ms": statistics.median(frames),
        "scrolling: 95th percentile frame, ms": statistics.quantiles(frames, n=20)[-1],
        "scrolling: work per frame, ms": busy / _FRAMES,
        "typing: work per key, ms": typing / _KEYS,
    }


def compare(title: str, ours: dict[str, float], peer: dict[str, float]) -> None:
    print(f"\n| {title} | Ours | Peer | Ratio |\n|---|---|---|---|")
    for name, value in ours.items():
        print(f"| {name} | {figure(value)} | {figure(peer[name])} | {value / peer[name]:.2g} |", flush=True)


def measure_long_file(browser: Any, info: dict[str, Any]) -> None:
    lab = Lab(browser, info)
    (lab.folder / "long.cu").write_text(long_file())
    lab.open("long.cu", factory="Porting Workbench")
    lab.workbench().settle("HIP and SYCL match the CUDA")
    lab.workbench().button("Fold").click()
    ours = feel(lab, ".pkw-box", "[data-pane=sycl] .cm-line")
    lab.open("long.cu", factory="Editor")
    peer = feel(lab, ".jp-FileEditor .cm-scroller", ".jp-FileEditor .cm-line")
    compare("3,000 lines: three panes, against JupyterLab's editor on one", ours, peer)
    lab.close()


def measure_many_reports(browser: Any, info: dict[str, Any]) -> None:
    results = []
    for with_view in (True, False):
        lab = Lab(browser, info)
        notebook = nbformat.read(info["work"] / "one.ipynb", 4)
        if not with_view:
            del notebook.cells[1].outputs[0].data[MIME_TYPE]
        notebook.cells += [copy.deepcopy(notebook.cells[1]) | {"id": f"copy{k}"} for k in range(_REPORTS - 1)]
        nbformat.write(nbformat.from_dict(notebook), lab.folder / "many.ipynb")
        # Otherwise JupyterLab strips the plain report's styles.
        trust = [str(Path(sys.executable).with_name("jupyter-trust")), lab.folder / "many.ipynb"]
        subprocess.run(trust, env=info["environment"], check=True, capture_output=True)
        started = time.monotonic()
        lab.open("many.ipynb")
        lab.page.locator(".pkw, .pk").first.wait_for(state="attached")
        opening = {"opening, to the first report, s": time.monotonic() - started}
        results.append(opening | feel(lab, ".jp-WindowedPanel-outer", ".jp-Cell .cm-line"))
        lab.close()
    compare(f"{_REPORTS} reports, against the same notebook with plain HTML outputs", *results)


def save_one_report(folder: Path) -> None:
    cells = [nbformat.v4.new_code_cell(text) for text in ("%load_ext porting_kit", f"%%port matmul\n{_MATMUL}")]
    notebook = nbformat.v4.new_notebook(cells=cells)
    empty = len(nbformat.writes(notebook))
    nbformat.write(nbclient.execute(notebook), folder / "one.ipynb")
    print(f"One report adds {((folder / 'one.ipynb').stat().st_size - empty) / 1e3:.0f} kB to a notebook.")


def measure_large_buffer() -> None:
    program = pk.loads(
        "__global__ void fill(float *x) { for (int i = blockIdx.x; i < 100000000; i += 1000) x[i] = 1; }\n"
        "int main() { float *x; cudaMalloc(&x, 400000000); fill<<<1000, 1>>>(x); cudaDeviceSynchronize(); }"
    )
    port = program.translate("hip").code.replace("= 1;", "= 1 + (i == 76543210);")
    report = program.verify(to="hip", hip=port, timed=False)
    assert [sample["index"] for sample in report.to_dict()["maps"][0]["first"]] == [76543210]

    def cost(work: Callable[[], object]) -> dict[str, float]:
        tracemalloc.start()
        started = time.monotonic()
        work()
        seconds, peak = time.monotonic() - started, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return {"time, s": seconds, "extra memory, MB": peak / 1e6}

    ours = cost(lambda: differences.error_map(report._results, "hip", "x", columns=10000))
    peer = cost(lambda: np.isclose(report.arrays["hip"]["x"], report.arrays["cuda"]["x"]))
    compare("Mapping 100 million floats with one wrong, against `np.isclose`", ours, peer)


def main() -> None:
    print(f"On {cpu().name}, in headless Chromium with no GPU.")
    with tempfile.TemporaryDirectory() as folder, server(Path(folder)) as info:
        save_one_report(info["work"])
        with chromium() as browser:
            measure_long_file(browser, info)
            measure_many_reports(browser, info)
    measure_large_buffer()


if __name__ == "__main__":
    main()
