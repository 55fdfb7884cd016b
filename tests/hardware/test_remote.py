"""A real Dask cluster of two worker processes, on loopback."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import porting_kit as pk
from porting_kit.experiments.pair import Pair
from tests.hardware.clusters import local_client
from tests.processes import programs_under

SOURCE = """#include <cstdio>
#include <unistd.h>
#define BLOCK 32
__global__ void squares(int *x) { x[threadIdx.x] = threadIdx.x * threadIdx.x; }
int main(int argc, char **argv) {
    while (argc > 1 && access(argv[1], F_OK) != 0) usleep(10000);
    int *x;
    cudaMallocManaged(&x, BLOCK * sizeof(int));
    squares<<<1, BLOCK>>>(x);
    cudaDeviceSynchronize();
    printf("%d", x[7]);
}"""
WITH_INPUT = """__global__ void twice(int *x) { x[threadIdx.x] *= 2; }
int main() {
    int *x;
    cudaMallocManaged(&x, 32 * sizeof(int));
    for (int i = 0; i < 32; i++) x[i] = i;
    twice<<<1, 32>>>(x);
    return cudaDeviceSynchronize();
}"""


@pytest.fixture
def client():
    with local_client(n_workers=2, threads_per_worker=3, env={"PORTING_KIT_SYCL": "off"}) as started:
        yield started


@pytest.mark.slow
def test_a_port_is_verified_although_a_worker_is_killed(client, tmp_path):
    assert set(pk.devices(client).query("usable").device) >= {"cpu@0", "cpu@1"}
    program, workers = pk.loads(SOURCE), client.run(os.getpid).values()
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(program.verify, to="hip", device="cpu", cluster=client, args=[tmp_path / "go"])
        while not (busy := [pid for pid in workers if programs_under(pid)]):
            assert not pending.done(), pending.result()
            time.sleep(0.1)
        (running,) = programs_under(busy[0])
        os.kill(busy[0], signal.SIGKILL)
        psutil.wait_procs([running], 30)
        (tmp_path / "go").touch()
        report = pending.result()
    assert report.verdicts == {"hip": "identical"} and report.stdout["hip"] == "49"
    assert report.arrays["hip"]["x"].tolist() == [index * index for index in range(32)]
    assert report.timings.dialect.tolist() == ["cuda", "hip"] and "was lost, and" in " ".join(
        report.to_dict()["remarks"]
    )

    client.wait_for_workers(2, timeout=120)  # its nanny starts the killed one again
    port = program.translate("hip").code.replace("* threadIdx.x", "* 7")
    wrong = program.verify(
        hip=port, to="hip", device="cuda=cpu@0,hip=cpu@1", cluster=client.scheduler.address, timed=False
    )
    assert wrong.verdicts == {"hip": "different"} and wrong.to_dict()["platforms"]["hip"]["id"] == "cpu@1"


@pytest.mark.slow
def test_a_sweep_is_spread_over_the_workers(client):
    table = pk.loads(SOURCE).sweep({"BLOCK": [8, 16, 2048]}, to="hip", on=["cpu"], cluster=client).table
    assert table.verdict.tolist() == ["reference", "identical"] * 2 + ["invalid"]
    done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(done.values()) > 6  # more than being asked for its devices


@pytest.mark.slow
def test_a_port_does_not_pass_if_the_cluster_is_lost_during_a_probe(client, monkeypatch):
    def lose_the_cluster(pair):
        client.close()
        return False  # as for SYCL that the engine cannot run, which is probed on the worker

    monkeypatch.setattr(Pair, "runs_on_engine", property(lose_the_cluster))
    program = pk.loads(WITH_INPUT)
    report = program.verify(to="hip", device="cpu", cluster=client, probes="on", timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and "scheduler" in report.reasons["hip"]


def test_a_file_that_is_no_schedulers_is_refused():
    with pytest.raises(pk.InputError, match="does not lead to a Dask scheduler"):
        pk.devices(__file__)
