"""Findings, devices and resources, in the workbench."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

PROGRAM = """__global__ void reverse(float *x) {
    __shared__ float staged[64];
    staged[threadIdx.x] = x[2 * threadIdx.x];
    __syncthreads();
    x[2 * threadIdx.x] = staged[63 - threadIdx.x] + threadIdx.x;
}
int main() {
    float *x;
    cudaMalloc(&x, 512);
    cudaMemset(x, 0, 512);
    for (int i = 0; i < 5; ++i) reverse<<<1, 64>>>(x);
    cudaDeviceSynchronize();
}"""


def test_a_dropped_barrier_is_a_finding(lab):
    lab.notebook("%%port p --to hip --no-timing\n" + PROGRAM)
    lab.run_all()
    bench = lab.workbench()
    bench.settle("HIP matches the CUDA")
    bench.retype("hip", "__syncthreads();", "")
    # The cell grows when the edit is written into it, which moves the buttons.
    cell = "jupyterapp.shell.currentWidget.model.cells.get(1).sharedModel"
    lab.page.wait_for_function(f"{cell}.getSource().includes('hip edits v')")
    bench.button("Check").click()
    expect(bench.tab("Findings")).to_contain_text("Put __syncthreads() between them")
    # 32 lanes, 8 bytes apart, span 8 sectors of 32 bytes.
    expect(bench.tab("Memory")).to_contain_text("8 transactions")
    assert "--check" in lab.cell_text(1)


def test_an_architecture_brings_resources(lab):
    lab.notebook("%%port p --to hip --no-timing\n" + PROGRAM)
    lab.run_all()
    bench = lab.workbench()
    bench.settle("HIP matches the CUDA")
    bench.root.get_by_role("button", name="Devices").click()
    bench.root.get_by_label("HIP on").select_option("cpu")
    bench.root.get_by_label("Also compile for").fill("gfx942")
    bench.button("Apply").click()
    expect(bench.tab("Resources").first.get_by_role("row", name="Shared bytes")).to_contain_text("256")
    assert "gfx942" in lab.cell_text(1)


def test_a_cost_brings_bounds_and_rooflines(lab):
    text = (Path(__file__).parent.parent / "verify/costs.cu").read_text()
    lab.notebook("%%port p --to hip --no-timing --cost\n" + text)
    lab.run_all()
    bench = lab.workbench()
    bench.settle("HIP matches the CUDA")
    costs = bench.tab("Cost on a GPU")
    expect(costs.get_by_role("row", name="saxpy")).to_contain_text("12.6 MB")
    expect(costs.get_by_role("img", name="The roofline of")).to_have_count(3)
