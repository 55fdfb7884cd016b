"""What a report says beyond its verdicts, on real runs."""

import json
import threading

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends import choice, inventory
from porting_kit.backends.base import Invocation
from porting_kit.compare import maps
from porting_kit.compare.tolerance import Tolerance
from porting_kit.errors import InputError, Stopped
from porting_kit.monitor import Monitor
from porting_kit.verify.options import Options
from porting_kit.verify.results import rejudged
from porting_kit.verify.session import Session
from porting_kit.verify.subject import Subject
from porting_kit.view.diagnostics import located
from porting_kit.view.differences import error_map
from porting_kit.view.report import Report

SOURCE = """__global__ void k(float *x) { const int i = blockIdx.x * 64 + threadIdx.x; x[i] = i + 1; }
int main(int argc, char **) {
    float *x, *spare, h[256];
    cudaMalloc(&x, sizeof h);
    cudaMalloc(&spare, 64);
    k<<<4, 64>>>(x);
    cudaMemcpy(h, x, sizeof h, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 9000; ++i) printf("line %d\\n", i);
}
"""


@pytest.fixture(scope="module")
def program():
    return pk.loads(SOURCE)


def verified(program, *edits, **options):
    code = program.translate("hip").code
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in code
        code = code.replace(old, new)
    return program.verify(to="hip", hip=code, timed=False, **options)


def test_the_map_is_of_the_output_that_decided_and_is_made_once(program, monkeypatch):
    spoilt = (
        "hipMemset(x + 70, 0, 4); hipMemcpy(h, x, sizeof h, hipMemcpyDeviceToHost); k<<<4, 64>>>(x); 0 && hipMemcpy("
    )
    report = verified(program, "hipMemcpy(", spoilt, "hipMalloc(&spare, 64);", "")
    found = report._results
    zoomed = error_map(found, "hip", "x", 100, [0, 3, 60, 80])
    assert (zoomed["columns"], zoomed["shape_from"], zoomed["grid"]) == (100, "given", [3, 20])
    for arguments, message in [
        (("sycl", "x"), "no verdict on 'sycl'"),
        (("hip", "y"), "Those compared are: x, spare"),
        (("hip", "spare"), "spare cannot be mapped: spare has no partner"),
        *((("hip", "x", columns), "from 0 to 256") for columns in (-1, 257, 1.5, "4", True)),
    ]:
        with pytest.raises(InputError, match=message):
            error_map(found, *arguments)

    monkeypatch.delattr(maps, "summarise")
    [stored] = json.loads(json.dumps(report.to_dict(), allow_nan=False))["maps"]
    assert (stored["elements"], stored["columns"], stored["window"]) == (256, None, [0, 1, 0, 256])
    assert "as copied to the host" in stored["remark"] and stored["first"] == zoomed["first"]
    assert [(sample["index"], sample["expected"], sample["actual"]) for sample in stored["first"]] == [
        (70, "71.0", "0.0")
    ]


def test_judging_again_equals_a_fresh_verification_and_looks_at_every_run(program):
    edit = "x[i] = i + 1;", "x[i] = (i + 1) * (warpSize == 64 ? 1.01f : 1.0001f);"
    first = verified(program, *edit)
    for rtol, verdict, reason in [(1e-3, "different", "with 64 lanes only"), (0.1, "close", "within tolerance")]:
        again = rejudged(first._results, Tolerance(rtol), Monitor())
        assert Report(again).to_dict() == verified(program, *edit, rtol=rtol).to_dict()
        assert again.judgements["hip"].verdict == verdict and reason in Report(again).reasons["hip"]
    assert Report(rejudged(again, Tolerance(), Monitor())).to_dict() == first.to_dict()


def test_a_function_is_judged_again_without_being_called(program):
    calls = []

    def expected(x):
        calls.append(x)
        return np.arange(1, 257) * 1.001

    def verify(**options):
        kernel = program.kernels["k"][4, 64]
        return kernel.verify(np.zeros((8, 32), np.float32), expected=expected, to="hip", timed=False, **options)

    first = verify()
    again = Report(rejudged(first._results, Tolerance(0.01), Monitor()))
    assert (first.verdicts["numpy"], again.verdicts["numpy"], len(calls)) == ("different", "close", 1)
    assert again.to_dict() == verify(rtol=0.01).to_dict()
    [stored] = again.to_dict()["maps"]
    assert (stored["dialect"], stored["columns"], stored["shape_from"]) == ("numpy", 32, "array")
    assert error_map(again._results, "numpy", "x", 0)["grid"] == [1, 256]


def test_a_build_error_has_its_line_and_stays_when_judged_again(program):
    report = verified(program, "k<<<", "missing = 1; k<<<")
    [error] = report.to_dict()["diagnostics"]
    [file] = report.to_dict()["files"]["hip"]
    assert (error["dialect"], error["file"]) == ("hip", file["name"]) and "'missing'" in error["message"]
    assert "missing = 1" in file["code"].split("\n")[error["line"] - 1]
    assert Report(rejudged(report._results, Tolerance(1), Monitor())).reasons == report.reasons


def test_an_original_that_does_not_build_has_the_error():
    program = pk.loads(
        '__global__ void k() {\n asm volatile("wgmma.fence.sync.aligned;");\n}\nint main() { k<<<1, 1>>>(); }'
    )
    data = program.verify(to="hip").to_dict()
    assert [(diagnostic["dialect"], diagnostic["line"]) for diagnostic in data["diagnostics"]] == [
        ("cuda", 2)
    ] and not data["activity"]


@pytest.mark.parametrize(
    ("message", "places"),
    [
        ("my file:2: b.cu:7: error: no 'x'\n    a.cu:1: error: quoted", [("my file:2: b.cu", 7, "no 'x'")]),
        ("a.cu:3: holds a NUL byte", [("a.cu", 3, "holds a NUL byte")]),
        ("error: failed at lib.h:4: here\na.cu: has no code in it\na.cu:1:2: warning: unused", []),
    ],
)
def test_places_in_an_errors_text(message, places):
    assert [(place["file"], place["line"], place["message"]) for place in located("cuda", message)] == places


@pytest.mark.parametrize(("ignore", "verdict"), [((), "different"), ("stdout", "ignored")])
def test_a_difference_in_the_middle_of_a_long_output_is_shown(program, ignore, verdict):
    data = verified(program, '\\n", i)', '\\n", i == 4500 ? 0 : i)', ignore=ignore).to_dict()
    diff = data["stdout_diff"]["hip"]
    assert (diff["verdict"], len(diff["rows"]), diff["left_out"]) == (verdict, 5, 0)
    assert diff["rows"][2] == [4501, "line 4500", 4501, "line 0"]


def session(program, on_change, monitor):
    ports = {"hip": program.translate("hip")}
    subject = Subject(program._parsed, ports, lambda _: Invocation(), translations=ports)
    placement = choice.place(choice.requests("cpu"), ["cuda", "hip"], inventory.cpu_only())
    return Session(subject, Options.checked(to="hip"), placement, monitor, on_change)


def test_activity_says_what_each_dialect_is_doing(program):
    steps = []
    found = session(program, lambda found: steps.append(found.activity), Monitor()).run()
    assert steps[0] == {"cuda": "building", "hip": "building"} and found.activity == {}
    assert any(step.get("cuda") == "running" for step in steps) and {"hip": "running"} in steps
    assert not any(step.get("hip") == "running" and "cuda" in step for step in steps)
    data = Report(found).to_dict()
    assert data["maps"] == data["diagnostics"] == [] and data["stdout_diff"] == {}
    assert {overhead["dialect"] for overhead in data["overheads"] if overhead["bytes"] == 1024} == {"cuda", "hip"}


@pytest.mark.parametrize(
    ("name", "doing"), [("cuda", "building"), ("cuda", "running"), ("hip", "running"), ("timings", "timing HIP")]
)
def test_a_stop_from_another_thread_is_published_and_raised(name, doing):
    slow = pk.loads("#include <unistd.h>\n" + SOURCE.replace("k<<<", "usleep(200000); k<<<"))
    monitor, steps, asked = Monitor(), [], []

    def on_change(found):
        steps.append(found.activity)
        if found.activity.get(name) == doing and not asked:
            asked.append(doing)
            threading.Timer(0 if doing == "building" else 0.05, monitor.stop.set).start()

    with pytest.raises(Stopped):
        session(slow, on_change, monitor).run()
    assert steps[-1][name] == "stopped" and set(steps[-1].values()) == {"stopped"}


def test_a_list_that_atomics_fill_is_mapped_sorted_and_a_pointer_by_its_target():
    program = pk.loads("""
        __global__ void k(int *list, int *count, int **last) {
            list[atomicAdd(count, 1)] = threadIdx.x * 2;
            if (threadIdx.x == 0) *last = list + 3;
        }
        int main() {
            int *list, *count, **last;
            cudaMalloc(&list, 256); cudaMalloc(&count, 4); cudaMalloc(&last, 8);
            cudaMemset(count, 0, 4);
            k<<<1, 64>>>(list, count, last);
            cudaDeviceSynchronize();
        }""")
    report = verified(program, "threadIdx.x * 2", "threadIdx.x * 2 + (threadIdx.x == 9)", "list + 3", "list + 4")
    items, pointer = report.to_dict()["maps"]
    assert "sorted" in items["remark"] and [(sample["index"], sample["actual"]) for sample in items["first"]] == [
        (9, "19")
    ]
    assert [pointer["first"][0][side] for side in ("expected", "actual")] == ["list + 12 bytes", "list + 16 bytes"]


def test_an_integer_buffer_has_its_relative_error_and_a_nan_is_infinitely_far():
    program = pk.loads("""__global__ void k(int *n, float *x) { n[0] = -200; n[1] = 8; x[0] = 1; x[1] = 2; }
        int main() { int *n; float *x; cudaMalloc(&n, 8); cudaMalloc(&x, 8); k<<<1, 1>>>(n, x); }""")
    rows = verified(program, "-200", "-150", "n[1] = 8", "n[1] = 12", "x[1] = 2", "x[1] = NAN").to_dict()["buffers"]
    assert [[row[key] for key in ("max_abs", "max_rel", "max_ulp")] for row in rows] == [[50, 4 / 8, 50], [None] * 3]


def test_stderr_is_reported_even_if_it_is_ignored():
    program = pk.loads('int main() { puts("out"); fprintf(stderr, "<first>%9000s", "last"); }')
    report = verified(program, "first", "other", ignore="stderr")
    assert report.ok and report.stderr == {"cuda": f"<first>{'last':>9000}", "hip": f"<other>{'last':>9000}"}
    stored = report.to_dict()["stderr"]["hip"]
    assert stored.startswith("<other>") and stored.endswith("last") and len(stored) < 8100
    assert "&lt;other&gt;  " in report.to_html()
