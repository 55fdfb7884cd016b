import functools
import itertools
import json
import re
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

HERE = Path(__file__).parent
TESTS = HERE.parent
MARK = re.compile(r"// FAULT ?(\w*): ([\w-]+)")


def marks(path):
    lines = enumerate(path.read_text().split("\n"), 1)
    return {found[1]: (number, found[2]) for number, line in lines if (found := MARK.search(line))}


def found(check):
    assert "incomplete" not in repr(check)
    return list(zip(check.findings.line, check.findings.kind, strict=True))


load = functools.cache(pk.load)


@pytest.mark.parametrize("dialect", ["cuda", pytest.param("hip", marks=pytest.mark.slow)])
def test_each_fault_gets_its_kind_at_its_line(dialect):
    program, cases = load(HERE / "faults.cu"), marks(HERE / "faults.cu")
    # HIP's __syncwarp takes no mask, so the port waits for the whole warp.
    cases = {name: mark for name, mark in cases.items() if (name, dialect) != ("half_a_warp_waits", "hip")}
    line_map = program.translate("hip").line_map if dialect == "hip" else range(1, 1000)
    results = {
        name: [(line_map[line - 1], kind) for line, kind in found(program.check(dialect, args=[name]))]
        for name in cases
    }
    assert len(cases) >= 47 and results == {name: [mark] for name, mark in cases.items()}
    assert program.check(dialect, args=["none of them"]).ok


@pytest.mark.parametrize("dialect", ["cuda", pytest.param("hip", marks=pytest.mark.slow)])
def test_work_that_races_across_streams_is_found_where_the_wait_is_missing(dialect):
    program, cases = load(HERE / "streams.cu"), marks(HERE / "streams.cu")
    line_map = program.translate(dialect).line_map if dialect != "cuda" else range(1, 1000)
    results = {
        name: [(line_map[line - 1], kind) for line, kind in found(program.check(dialect, args=[name]))]
        for name in (*cases, "right")
    }
    assert len(cases) == 9 and results == {"right": []} | {name: [mark] for name, mark in cases.items()}


@pytest.mark.slow
def test_commands_that_race_across_queues_are_found():
    program = load(HERE / "streams.cu")
    cases = marks(HERE / "streams.cu").keys()
    results = {name: list(program.check("sycl", args=[name]).findings.kind) for name in (*cases, "right")}
    assert results == {"right": []} | {name: ["race"] for name in cases}
    assert program.check("sycl", args=["two_kernels"]).findings.kernel[0] == "add"


@pytest.mark.parametrize("path", sorted(TESTS.glob("cases/faulty/*.cu")), ids=lambda path: path.stem)
def test_the_command_names_the_marked_fault(cli, path):
    result, (line, kind) = cli("check", path), marks(path)[""]
    assert result.returncode == 1 and [line.split(": ")[:2] for line in result.stdout.splitlines()] == [
        [f"{path.name}:{line}", kind]
    ]


def test_a_finding_says_who_what_and_how_often():
    program = load(HERE / "faults.cu")
    race = program.check(args=["across_blocks"]).findings.iloc[0]
    assert (race.block, race.thread, race.variable, race["index"]) == ((1, 0, 0), (0, 0, 0), "x", (1,))
    assert race.other.startswith("write by thread 0 of block 0") and "second launch" in race.fix
    tile = program.check(args=["shared_array"]).findings.iloc[0]
    assert (tile.variable, tile["index"], tile["count"]) == ("small", (8, 0), 32) and "8 x 4 elements" in tile.message


def test_a_million_repeats_are_one_finding():
    kernel = pk.loads("__global__ void fill(float *x) { x[blockIdx.x * 256 + threadIdx.x] = 1; }").kernels["fill"]
    check = kernel[4096, 256].check(np.zeros(100, np.float32))
    assert check.findings[["kind", "variable", "count"]].values.tolist() == [["out-of-bounds", "x", 2**20 - 100]]
    assert "1,048,476 times" in check._repr_html_()


def right_programs():
    quick = {"right", "matmul", "shuffle_reduction"}
    paths = [HERE / "right.cu", *sorted(TESTS.glob("programs/*.cu")), *sorted(TESTS.glob("cases/*.cu"))]
    paths += sorted(TESTS.glob("libraries/*.cu"))
    # rocPRIM takes up to a minute to build for the checker, and other programs here run the same algorithms of it.
    repeated = {("cccl_functors", "hip"), ("thrust_stream_policy", "hip")}
    for path, dialect in itertools.product(paths, ["cuda", "hip"]):
        if (path.stem, dialect) not in repeated:
            slow = [pytest.mark.slow] * (path.stem not in quick or dialect == "hip")
            yield pytest.param(path, dialect, id=f"{path.stem}-{dialect}", marks=slow)


@pytest.mark.parametrize(("path", "dialect"), list(right_programs()))
def test_a_right_program_has_no_finding(path, dialect):
    check = load(path).check(dialect)
    assert check.ok, repr(check)


def test_hip_written_for_32_lanes(cli, tmp_path):
    (tmp_path / "vote.hip").write_text("""#include <hip/hip_runtime.h>
        __global__ void count(int *out) {
            unsigned votes = __ballot(1);
            if (threadIdx.x % warpSize == 0) atomicAdd(out, __popcll(votes));
        }
        int main() { int *out; hipMalloc(&out, 4); hipMemset(out, 0, 4); count<<<1, 64>>>(out); }""")
    result = cli("check", tmp_path / "vote.hip", "--json")
    (finding,) = json.loads(result.stdout)["findings"]
    assert (finding["kind"], finding["line"]) == ("warp-size", 3) and "is 32 where 32 lanes give 64" in finding[
        "message"
    ]


def test_a_warp_of_32_in_no_usual_pattern(cli, tmp_path):
    (tmp_path / "last.hip").write_text("""#include <hip/hip_runtime.h>
        __global__ void last(int *out) {
            out[threadIdx.x] = __shfl(int(threadIdx.x), 31);
        }
        int main() { int *out; hipMalloc(&out, 256); last<<<1, 64>>>(out); }""")
    assert cli("check", tmp_path / "last.hip").stdout.startswith("last.hip:3: warp-size: this shuffle has no width")
    (tmp_path / "up.hip").write_text((tmp_path / "last.hip").read_text().replace("__shfl(", "__shfl_up("))
    assert cli("check", tmp_path / "up.hip").stdout.startswith("up.hip:3: warp-size: this 31")


def test_a_run_that_does_not_finish_is_not_clean(cli, tmp_path):
    (tmp_path / "stops.cu").write_text("int main() { abort(); }")
    result = cli("check", tmp_path / "stops.cu")
    assert (result.returncode, result.stdout) == (2, "") and "crashed with SIGABRT" in result.stderr


TRANSPOSES = """__global__ void naive(float *out, const float *in) {
    const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    out[x * 64 + y] = in[y * 64 + x];
}
#include <initializer_list>
__global__ void tiled(float *out, const float *in) {
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * 64 + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    out[(blockIdx.x * 32 + threadIdx.y) * 64 + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
__global__ void padded(float *out, const float *in) {
    __shared__ float tile[32][33];
    tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * 64 + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    out[(blockIdx.x * 32 + threadIdx.y) * 64 + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
    if (threadIdx.y * 32 + threadIdx.x < 40) tile[0][32] = 0;
}
int main() {
    float *in, *out;
    cudaMalloc(&in, 64 * 64 * 4), cudaMalloc(&out, 64 * 64 * 4), cudaMemset(in, 0, 64 * 64 * 4);
    for (auto kernel : {naive, tiled, padded}) kernel<<<dim3(2, 2), dim3(32, 32)>>>(out, in);
}"""


def test_the_counts_of_three_transposes_are_those_on_paper():
    counts = pk.loads(TRANSPOSES).check().traffic.set_index(["line", "access", "lanes"])
    # 32 floats in a row are 4 transactions of 32 bytes. Two such rows are 4 of 64 bytes. A column takes one for each
    # float, and at 64 lanes two neighbouring columns share theirs.
    row, column = [4, 4], [32, 32]
    # The banks serve 32 lanes at a time. A column of a 32-wide tile is in one bank, and of a 33-wide one in all.
    expected = {
        (3, "global read"): row,
        (3, "global write"): column,
        (8, "global read"): row,
        (8, "shared write"): [1, 2],
        (10, "shared read"): [32, 64],
        (10, "global write"): row,
        (16, "shared read"): [1, 2],
        (17, "branch"): [1 / 32, 1 / 16],
    }
    assert {key: counts.per_request.loc[key].tolist() for key in expected} == expected
    assert counts.requests.loc[3, "global write"].tolist() == [128, 64] and counts.at_best.loc[
        3, "global write"
    ].tolist() == [4, 4]


@pytest.mark.parametrize(
    ("grid", "statement", "fix"),
    [
        (1, "x[0] += 1;", "Several threads write one place"),
        (1, "x[threadIdx.x] += x[threadIdx.x ^ 1];", "Put __syncthreads() between them"),
        (2, "x[0] += 1;", "Blocks cannot wait for each other"),
    ],
)
def test_a_races_fix_cures_all_its_repeats(grid, statement, fix):
    kernel = pk.loads(f"__global__ void k(int *x) {{ {statement} }}").kernels["k"]
    (found,) = kernel[grid, 64].check(np.ones(64, np.int32)).findings.fix
    assert found.startswith(fix)


def test_a_gap_between_large_copies_is_unset_also_in_a_copy_of_the_whole():
    program = pk.loads("""#include <cstdlib>
    constexpr int part = 1 << 15;
    __global__ void k(const int *x, int *y, int at) { *y = x[at]; }
    int main(int, char **argv) {
        static int host[part];
        int *x, *copy, *y;
        cudaMalloc(&x, 4 * sizeof host), cudaMalloc(&copy, 4 * sizeof host), cudaMalloc(&y, 4);
        for (int at : {3, 0, 1}) cudaMemcpy(x + at * part, host, sizeof host, cudaMemcpyHostToDevice);
        cudaMemcpy(copy, x, 4 * sizeof host, cudaMemcpyDeviceToDevice);
        k<<<1, 1>>>(atoi(argv[2]) ? copy : x, y, atoi(argv[1]));
    }""")
    for copied in (0, 1):
        places = (2 << 15) - 1, 2 << 15, (3 << 15) - 1, 3 << 15
        assert [program.check(args=[at, copied]).ok for at in places] == [True, False, False, True]
