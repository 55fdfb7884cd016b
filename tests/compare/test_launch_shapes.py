"""A buffer's rows and columns."""

import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation, record
from porting_kit.compare.launch_shapes import launch_shape
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Allocation, FlatLaunch


@pytest.mark.parametrize(
    ("launches", "count", "shape"),
    [
        pytest.param([((4, 2), (16, 16))], 32 * 64, (32, 64), id="whole blocks"),
        pytest.param([((7, 4), (16, 16))], 60 * 100, (60, 100), id="rounded up"),
        pytest.param([((2, 30), (256, 1))], 30 * 500, (30, 500), id="a row of blocks to a row"),
        pytest.param([((2, 2), (16, 16))], 24 * 24, (24, 24), id="a square before 18x32"),
        pytest.param([((2, 2), (16, 16))], 20 * 30, None, id="20x30 or 24x25"),
        pytest.param([((2, 2), (16, 16)), ((15, 10), (2, 2))], 20 * 30, (20, 30), id="a second launch decides"),
        pytest.param([((4, 2), (16, 16)), ((2, 4), (16, 16))], 32 * 64, None, id="launches conflict"),
        pytest.param([((4, 2), (16, 16)), ((3, 1), (16, 16))], 32 * 64, (32, 64), id="a launch over a part"),
        pytest.param([((4, 2), (32, 8))], 64 * 128, (64, 128), id="32x8 threads to a tile"),
        pytest.param([((4, 4), (16, 16))], 256 * 256, (256, 256), id="16 elements to a thread"),
        pytest.param([((4, 4), (16, 16))], 256, None, id="a histogram beside an image"),
        pytest.param([], 1024, None, id="no launch"),
    ],
)
def test_a_shape_from_launches(launches, count, shape):
    allocation = Allocation(
        0, 4 * count, "device", None, (), flat_launches=[FlatLaunch(*launch) for launch in launches]
    )
    assert launch_shape(allocation, count) == shape


def test_the_engine_records_launches_and_pitches():
    program = pk.loads("""
        __global__ void touch(float *x) {}
        int main() {
            static float host[5][100];
            float *image, *line, *volume, *shrinking, *pitched;
            size_t pitch;
            cudaMalloc(&image, 60 * 100 * 4);
            cudaMalloc(&line, 1024 * 4);
            cudaMalloc(&volume, 1024 * 4);
            cudaMalloc(&shrinking, 90 * 100 * 4);
            cudaMallocPitch(&pitched, &pitch, 400, 5);
            touch<<<24, 256>>>(image);
            for (int i = 0; i < 100; ++i) touch<<<dim3(7, 4), dim3(16, 16)>>>(image);
            touch<<<4, 256>>>(line);
            touch<<<dim3(2, 2, 2), dim3(16, 16)>>>(volume);
            for (int i = 0; i < 90; ++i) touch<<<dim3(100 - i, 90 - i), 1>>>(shrinking);
            cudaMemcpy2D(pitched, pitch, host, 400, 400, 5, cudaMemcpyHostToDevice);
        }""")
    build = backend_for("cuda").build(program._parsed.sources, (), Monitor())
    allocations = record(build, Conditions(), Invocation(), Monitor()).allocations
    shapes = [launch_shape(allocation, allocation.size // 4) for allocation in allocations]
    assert shapes == [(60, 100), None, None, (90, 100), (5, 512 // 4)]
    assert [len(allocation.flat_launches) for allocation in allocations] == [1, 0, 0, 8, 0]
