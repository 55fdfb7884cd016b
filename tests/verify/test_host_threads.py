"""Programs whose results land in an order that chance decides."""

import pytest

import porting_kit as pk

WORKERS = """
#include <cstdio>
#include <thread>
#include <unistd.h>
__global__ void scale(int *x, int by) { x[threadIdx.x] *= by; }
int results[4][64];
void work(int id) {
    usleep(1000 * ((id + getpid()) * 7 % 4));
    int *x;
    cudaMalloc(&x, 256);
    for (int i = 0; i < 64; ++i) results[id][i] = i + id;
    cudaMemcpy(x, results[id], 256, cudaMemcpyHostToDevice);
    scale<<<1, 64>>>(x, id + 2);
    cudaMemcpy(results[id], x, 256, cudaMemcpyDeviceToHost);
}
int main() {
    std::thread workers[4];
    for (int id = 0; id < 4; ++id) workers[id] = std::thread(work, id);
    for (auto &worker : workers) worker.join();
}"""

LAST_WRITER = """
__global__ void mark(int *x) { atomicExch(x, blockIdx.x * 32 + threadIdx.x); atomicAdd(x + 1, 2); }
int main() {
    int *x, *pinned;
    cudaMalloc(&x, 8); cudaMallocHost(&pinned, 8); cudaMemset(x, 0, 8);
    mark<<<8, 32>>>(x);
    cudaMemcpy(pinned, x, 8, cudaMemcpyDeviceToHost);
}"""


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [pytest.param(WORKERS, "id + 2", "id % 3 + 2", marks=pytest.mark.slow), (LAST_WRITER, "1, 2)", "1, 1)")],
    ids=["threads that allocate in any order", "the last atomic's value, copied to pinned memory"],
)
def test_a_right_port_passes_and_a_wrong_one_does_not(source, old, new):
    program = pk.loads(source)
    report = program.verify(to="hip", timed=False, probes=True)
    assert report.verdicts == {"hip": "identical"}, report
    wrong = program.translate("hip").code.replace(old, new)
    assert program.verify(to="hip", hip=wrong, timed=False).verdicts == {"hip": "different"}
