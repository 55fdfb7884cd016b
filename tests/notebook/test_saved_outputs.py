"""What the Python interface leaves in a notebook's outputs."""

from pathlib import Path

import nbformat

TOUR = Path(__file__).parents[2] / "notebooks/tour.ipynb"
SWEEP = """import porting_kit as pk
program = pk.loads("#define N 1\\n__global__ void k() {}\\nint main() { return N; }")
program.sweep({"N": [1]}, to="hip")"""
DOWNLOAD = """from porting_kit.monitor import Progress
from porting_kit.verify import watching
with watching.current().monitoring() as monitor:
    monitor.on_progress(Progress("Fetching clang", 1, 4_000_000))
    monitor.on_progress(Progress("Fetching clang", 4_000_000, 4_000_000, finished=True))"""


def test_progress_is_shown_without_a_widget(kernel):
    for code, last in ((SWEEP, "100%"), (DOWNLOAD, "4.0/4.0 MB")):
        reply, outputs = kernel.run(code)
        assert reply["status"] == "ok", reply
        bundles = [output["data"] for output in outputs if "data" in output]
        assert not any("application/vnd.jupyter.widget-view+json" in bundle for bundle in bundles)
        assert any(last in bundle.get("text/html", "") for bundle in bundles)


def test_the_tour_goes_on_after_n_is_changed(kernel):
    _, program, evidence, *_ = (cell.source for cell in nbformat.read(TOUR, 4).cells if cell.cell_type == "code")
    assert "n = 256" in program
    kernel.run(program.replace("%%port matmul", "%%port matmul --to hip --no-timing").replace("n = 256", "n = 32"))
    assert "agrees with NumPy: True" in kernel.printed(evidence)
