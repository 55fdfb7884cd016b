"""SYCL under the checker. What it computes there is held against DPC++'s own CPU device, or a known sum."""

import re
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation
from porting_kit.backends.sycl import SyclBackend
from porting_kit.checks import checker
from porting_kit.checks.faults import hand_overs_of
from porting_kit.devices.device import cpu
from porting_kit.devices.discovery import SyclRoute
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.source import project
from porting_kit.toolchains import catalog, store

HERE = Path(__file__).parent


def load(name):
    return project.load([HERE / f"{name}.sycl.cpp"])


def on_both(sources, whole=True):
    checked = checker.checked_build(sources, "sycl", (), Monitor(), whole)
    builds = backend_for("sycl").build(sources, (), Monitor()), checked
    return [build.run(Conditions(), Invocation(), Monitor()) for build in builds], builds[1]


def marks_in(sources):
    lines = enumerate(sources.main.text.split("\n"), 1)
    return {(number, mark[1]) for number, line in lines if (mark := re.search(r"\S +// ([a-z-]+)$", line))}


def test_each_fault_is_found_at_its_line():
    sources = load("faults")
    result = checker.check(checker.checked_build(sources, "sycl", (), Monitor()), "sycl", (), Invocation(), Monitor())
    assert {(fault.line, fault.kind) for fault in result.faults} == marks_in(sources)
    assert {"first", "second", "buffer"} <= {fault.variable for fault in result.faults}
    assert not any("__syncthreads" in str(fault) or "thread" in fault.message for fault in result.faults)


def runs_with_marked_findings(name, whole=False):
    sources = load(name)
    checked = checker.checked_build(sources, "sycl", (), Monitor(), whole)
    runs = [checked.run(Conditions(order=order), Invocation(), Monitor()) for order in (0, 1)]
    for run in runs:
        found = {(fault.line, fault.kind) for fault in checker.confirmed_faults(run, checked, Invocation(), Monitor())}
        for mark in ("acquired", "unacquired"):
            found |= {(own.line, mark) for own in hand_overs_of(run, checked)[mark]}
        assert found == marks_in(sources) and run.ended, run.stderr
    return runs


@pytest.mark.slow
def test_what_a_group_must_do_alike_and_what_orders_it():
    runs_with_marked_findings("synchronization")


@pytest.mark.slow
def test_each_accessor_has_its_own_range_and_mode():
    runs_with_marked_findings("accessors", whole=True)


@pytest.mark.slow
def test_each_broken_precondition_is_found_at_its_line():
    for run in runs_with_marked_findings("preconditions"):
        # A lone weak compare-and-swap fails, a strong one and a loop succeed, and a failure gives the value it saw.
        assert run.stdout.split() == ["0", "7", "7", "7", "streamed"]


@pytest.mark.slow
def test_each_style_runs_and_is_recorded():
    sources = load("styles")
    runs, checked = on_both(sources)
    for run in runs:
        assert run.stdout.split() == re.findall(r"// (\d+)$", sources.main.text, re.MULTILINE), run.stderr
        own = [allocation.name for allocation in run.allocations if not allocation.is_workspace]
        assert set(own) - {"total"} == {"in", "out", "grid", "x", "y", "totals"} and not run.gaps
    assert checker.confirmed_faults(runs[1], checked, Invocation(), Monitor()) == []
    assert {"main:23", "main:35", "main:47"} <= runs[1].launched.keys()


@pytest.mark.slow
def test_device_globals_asynchronous_copies_and_hierarchical_kernels():
    sources = load("extensions")
    runs, checked = on_both(sources, whole=False)
    for run in runs:
        assert run.stdout.split() == re.findall(r"// (\d+)$", sources.main.text, re.MULTILINE), run.stderr
    assert checker.confirmed_faults(runs[1], checked, Invocation(), Monitor()) == []


@pytest.mark.slow
def test_races_in_those(tmp_path):
    text = load("extensions").main.text.replace("x[i] = table[i % 4]", "x[i] = table[i % 4]++")
    text = text.replace("item.wait_for(item.async_work_group_copy(local,", "void(item.async_work_group_copy(local,")
    (tmp_path / "a.cpp").write_text(text.replace("tile[item.get_local_id(0)] =", "tile[item.get_local_id(0) / 2] ="))
    checked = checker.checked_build(project.load([tmp_path / "a.cpp"]), "sycl", (), Monitor(), whole=False)
    faults = checker.confirmed_faults(
        checked.run(Conditions(), Invocation(), Monitor()), checked, Invocation(), Monitor()
    )
    assert {fault.kernel for fault in faults if fault.kind == "race"} == {"main:18", "main:22", "main:35"}


@pytest.mark.slow
def test_what_the_engine_cannot_run_is_named(tmp_path):
    (tmp_path / "a.cpp").write_text("""#include <sycl/sycl.hpp>
    int main() {
        sycl::queue().parallel_for(sycl::nd_range<1>(32, 32), [](sycl::nd_item<1> item) {
            const auto some = sycl::ext::oneapi::experimental::this_kernel::get_opportunistic_group();
            sycl::reduce_over_group(some, 1, sycl::plus<>());
        });
    }""")
    with pytest.raises(pk.BuildError, match="cannot run SPIR-V's"):
        checker.checked_build(project.load([tmp_path / "a.cpp"]), "sycl", (), Monitor(), whole=False)


@pytest.mark.slow
def test_the_built_in_functions():
    (theirs, ours), checked = on_both(load("builtins"))
    expected, actual = (np.loadtxt(run.stdout.splitlines()) for run in (theirs, ours))
    assert len(expected) > 30_000 and np.array_equal(expected[:, :2], actual[:, :2])
    # OpenCL allows some functions of floats 16 units in the last place. Integers must be equal.
    is_whole = (expected[:, 2] * 256 % 1 == 0) & (abs(expected[:, 2]) > 1e4)
    agrees = np.isclose(actual[:, 2], expected[:, 2], rtol=2e-6 * ~is_whole, atol=0, equal_nan=True)
    assert agrees.all(), np.column_stack([expected, actual[:, 2]])[~agrees][:30]
    assert checker.confirmed_faults(ours, checked, Invocation(), Monitor()) == []


@pytest.mark.slow
def test_rectangles_under_each_recorder():
    a = np.arange(35).reshape(5, 7) ** 2
    b = np.full((5, 7), 0x01010101)
    b[:4, 6], b[1:4, :3] = 0x02020202, a[:3, :3]
    sources = project.load([HERE.parent / "ports/right/rectangles.sycl.cpp"])
    vendors = str(store.ensure(catalog.DPCPP, Monitor()) / "etc/OpenCL/vendors")
    route = SyclRoute(None, cpu(), {"ONEAPI_DEVICE_SELECTOR": "opencl:cpu", "OCL_ICD_VENDORS": vendors})
    by_forced_header = SyclBackend(route).build(sources, (), Monitor()).run(Conditions(), Invocation(), Monitor())
    for run in (*on_both(sources, whole=False)[0], by_forced_header):
        copies = [(offset, data.view(np.int32).tolist()) for offset, data in run.allocations[0].host_copies]
        assert copies == list(zip(range(0, 320, 64), (a + b).tolist(), strict=True)), run.stderr
        assert run.launches == 1 and not run.gaps
