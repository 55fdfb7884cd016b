"""Reports hold what their schema says, no more and no less, and the view's types are that schema's."""

import json
from pathlib import Path

import msgspec
import pytest

import porting_kit as pk
from extension import schema_types
from porting_kit.view import schema
from porting_kit.workbench.bench import Bench
from tests.stored.test_release_1 import REPORTS

SOURCE = """#include <cstdio>
#include <ctime>
#define N 64
__global__ void k(float *x) {
    __shared__ float tile[N];
    tile[threadIdx.x] = threadIdx.x + warpSize, __syncthreads();
    x[threadIdx.x] = tile[N - 1 - threadIdx.x];
}
int main() {
    float *x, h[N];
    const long began = clock();
    cudaMalloc(&x, sizeof h);
    k<<<1, N>>>(x);
    k<<<1, N>>>(x);
    cudaMemcpy(h, x, sizeof h, cudaMemcpyDeviceToHost);
    printf("%g %g at %ld\\n", h[0], h[N - 1], clock() - began);
}
"""


def assert_conforms(data):
    """Decoding drops the keys that the schema lacks."""
    text = json.dumps(data)
    assert json.loads(msgspec.json.encode(msgspec.json.decode(text, type=schema.Report))) == json.loads(text)


def test_the_views_types_are_current():
    assert schema_types.FILE.read_text() == schema_types.text(), "run python -m extension.schema_types"


@pytest.mark.parametrize("name", REPORTS)
def test_the_first_releases_reports_conform(name):
    assert_conforms(REPORTS[name])


def test_the_least_report_conforms():
    assert_conforms(json.loads(Path(__file__).with_name("format_1_required_keys.json").read_text()))


def test_a_report_with_every_part_conforms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PORTING_KIT_DIAGNOSE", "on")
    Path("k.cu").write_text(SOURCE)
    port = pk.load("k.cu").translate("hip").code.replace(", __syncthreads()", "")
    Path("wrong.hip").write_text(port)
    Path("broken.hip").write_text(port.replace("tile[N];", "tile[M];"))
    wrong = pk.load("k.cu").verify(to="hip", hip=Path("wrong.hip"), arch="gfx942").to_dict()
    checked = pk.load("k.cu").verify(to="hip", hip=Path("wrong.hip"), check=True, cost=True, timed=False).to_dict()
    broken = pk.load("k.cu").verify(to="hip", hip=Path("broken.hip"), timed=False).to_dict()
    bench = Bench("--to hip", SOURCE)
    shown = bench.verify({}).to_dict() | {"bench": bench.describe(tmp_path)}
    from_hip = pk.load("wrong.hip").verify(to="cuda", timed=False, diagnose=False).to_dict()
    for data in (wrong, checked, broken, shown, from_hip):
        assert_conforms(data)
    filled = {key for data in (wrong, checked, broken, shown, from_hip) for key, value in data.items() if value}
    seldom = {"activity", "args", "buffers_left_out", "remarks", "run", "suggested_calls", "unfinished"}
    assert schema.Report.__annotations__.keys() - filled <= seldom
