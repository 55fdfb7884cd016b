"""Warp reductions and scans, and what functions of one name or one template must not share."""

import re
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

HERE = Path(__file__).with_name("meaning")


def printed_by_the_port(name):
    """The verdict has run it on the engine too, with sub-groups of 32 and of 64."""
    report = pk.load(HERE / f"{name}.cu").verify(to="sycl", timed=False)
    assert report.verdicts == {"sycl": "identical"}, report
    assert any(line.startswith("Checker: every block") for line in report.basis["sycl"])
    return [[int(word) for word in line.split()] for line in report.stdout["sycl"].splitlines()]


def test_only_loops_with_the_same_result_become_group_algorithms():
    code = pk.load(HERE / "warp_algorithms.cu").translate("sycl").code.partition("#define ALL")[2]
    same, _, others = code.partition("// The loops below")
    assert "for (" not in same and "unroll" not in same and "_over_warp" not in others


@pytest.mark.parametrize(
    "use",
    [
        "out[threadIdx.x] = sum;",
        "if (threadIdx.x % 32 == 1) *out = sum;",
        "if (threadIdx.x % 32 == 0 || *out) *out = sum;",
        "if (threadIdx.x & 31 == 0) *out = sum;",
        "if (*out) sum = 0; *out = sum;",
        "*out = __shfl_sync(~0u, sum, 1);",
        "*out = *alias;",
    ],
)
def test_a_sum_that_another_lane_may_read_keeps_its_shuffles(use):
    code = pk.loads(f"""__device__ int total(int v) {{
        for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
        return v;
    }}
    __global__ void k(int *out) {{ int sum; {"int *alias = &sum;" * ("alias" in use)} sum = total(1); {use} }}""")
    assert "shuffle_down(item, v, d)" in code.translate("sycl").code


@pytest.mark.slow
@pytest.mark.checked
def test_group_algorithms_give_what_the_shuffles_gave():
    x, lane = ((np.arange(96) * 37 + 11) % 101 - 50).reshape(3, 32), np.arange(32)
    sums, down, up = x.sum(1, keepdims=True), x, x
    for step in (16, 8, 4, 2, 1):
        down = down + down[:, np.where(lane + step < 32, lane + step, lane)]
    for step in (1, 2, 4, 8, 16):
        up = up + up[:, np.where(lane >= step, lane - step, lane)] * (np.arange(96).reshape(3, 32) >= step)
    rows = [x.max(1, keepdims=True), np.where(lane, 2 * sums, sums), x.cumsum(1), x.min(1, keepdims=True), down]
    rows += [x.reshape(6, 16).sum(1).repeat(16).reshape(3, 32), sums, up]
    assert printed_by_the_port("warp_algorithms") == [np.broadcast_to(row, (3, 32)).ravel().tolist() for row in rows]


def test_an_overload_has_only_its_own_needs():
    port = pk.load(HERE / "instances.cu").translate("sycl")
    assert "int next(int value)" in port.code and "int (&row)[32]" in port.code
    assert {note.id for note in port.notes if note.severity != "info"} == {"extension"}


@pytest.mark.slow
@pytest.mark.checked
def test_each_instance_of_a_template_has_its_own_shared_array():
    thread = np.arange(32)
    both = np.roll(2 * thread, -1) + np.roll(3 * thread, -2) + thread % 2
    assert printed_by_the_port("instances") == [list(both + 123 + 5 + 2 + thread + (3 * 2654435761 % 2**32 >> 24))]


def test_a_warp_reduce_changes_only_its_own_kernel():
    code = pk.load(HERE / "cub_scopes.cu").translate("sycl").code
    assert re.findall(r"void (\w+)\(launch[^{]*\{[^{]*\{[^{]*reqd_sub_group_size", code) == ["of_warps"]


@pytest.mark.slow
@pytest.mark.checked
def test_cubs_warps_are_32_lanes_of_any_sub_group():
    threads = np.arange(64).reshape(2, 32)
    of_warps = np.where(threads % 32, threads.cumsum(1) - threads, threads.sum(1, keepdims=True))
    assert printed_by_the_port("cub_scopes") == [[*of_warps.ravel(), threads.sum()]]


@pytest.mark.slow
def test_a_sycl_that_may_choose_another_size_of_sub_group_is_stopped():
    # DPC++'s CPU device offers 4 to 64, and without its macro the port does not trust the attribute.
    program = pk.load(HERE / "warp_algorithms.cu")
    port = program.translate("sycl").code.replace("__LIBSYCL_MAJOR_VERSION", "ANOTHER_SYCL")
    report = program.verify(to="sycl", sycl=port, timed=False)
    assert not report.ok and "needs sub-groups of 32 or 64, not 4" in str(report) and not report.stdout.get("sycl")
