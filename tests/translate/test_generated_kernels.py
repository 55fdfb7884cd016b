"""Seeded random kernels, on which the three dialects must agree. One program holds many, as SYCL builds slowly."""

import random
from pathlib import Path

import pytest

import porting_kit as pk

HEAD = """#define RANK ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
#define THREADS (blockDim.x * blockDim.y * blockDim.z)
#define MIX(a, b) (a) * 2654435761u + (b >> 3)
#define WAIT() __syncthreads()
#define LAUNCH(kernel, block, ...) kernel<<<dim3(2, 2), block>>>(__VA_ARGS__)
__device__ unsigned where() { return blockIdx.y * gridDim.x + blockIdx.x; }
__device__ unsigned neighbour(unsigned v, int by) { return __shfl_xor_sync(0xffffffff, v, by); }
template <int width, class T> __device__ T half_sum(T v, bool mine) {
    if (mine) for (int d = width / 2; d; d /= 2) v += __shfl_xor_sync(0xffff, v, d);
    return v;
}
template <class T> __device__ T staged(T *tile, T v, int turns) {
    for (int turn = 0; turn < turns; ++turn) {
        tile[RANK] = v;
        __syncthreads();
        v += tile[0];
        __syncthreads();
    }
    return v;
}
__device__ void vote_into(unsigned &v, unsigned *totals) {
    v += __ballot_sync(~0u, v & 8);
    atomicAdd(totals, v);
}
"""
BLOCKS = ["64", "96", "dim3(16, 4)", "dim3(8, 4, 3)", "dim3(32, 2)"]
INDICES = [f"{name}.{axis}" for name in ("threadIdx", "blockIdx", "blockDim", "gridDim") for axis in "xyz"]


def value(rng, depth=2):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice([*INDICES, "v", "v", "v", "RANK", "where()", str(rng.randrange(1, 99))])
    left, right = value(rng, depth - 1), value(rng, depth - 1)
    forms = [
        "({} + {})",
        "({} - {})",
        "({} * {})",
        "({} ^ {})",
        "(MIX({}, {}))",
        "({} / ({} | 1))",
        "min(1u * {}, 1u * {})",
    ]
    return rng.choice(forms).format(left, right)


def of_warps(rng, depth=1):
    """What whole warps do together, and not all warps alike."""
    some = f"(RANK / 32 + {rng.randrange(4)}) % {rng.choice([2, 3])}"
    plain = [f"v ^= neighbour(v, {rng.randrange(1, 8)});", "vote_into(v, totals);", "v += __all_sync(~0u, v % 64);"]
    if not depth:
        return rng.choice(plain)
    one, other = of_warps(rng, rng.randrange(depth)), of_warps(rng, 0)
    jump = rng.choice(["break", "continue"])
    return rng.choice([
        f"if ({some}) {{ {one} }}",
        f"if ({some}) {other} else {{ v += {value(rng)}; {one} }}",
        f"for (int j{depth} = RANK / 32; j{depth} < 3; ++j{depth}) {{ {one} v += j{depth}; }}",
        f"for (int j{depth} = 0; j{depth} < 3; ++j{depth}) {{ {one} if ({some} == j{depth}) {jump}; {other} }}",
    ])  # fmt: skip


def divergent_step(rng):
    by = rng.randrange(1, 16)
    low, high = (f"v += __shfl_xor_sync({mask}, v + {by}, {by});" for mask in ("0xffff", "0xffff0000"))
    return rng.choice([
        of_warps(rng, 2),
        of_warps(rng, 2),
        f"if (RANK % 32 < 16) {low}",
        f"if (RANK % 32 + 16 < 32) {{ {low} }} else {{ {high} }}",
        f"v = half_sum<{rng.choice([4, 16])}>(v, RANK % 32 < 16);",
        f"if (RANK & {by}) v += __popc(__activemask());",
    ])  # fmt: skip


def step(rng, all_alive, nested=False):
    """Once some threads have returned, nothing may read what only they would have written."""
    by, width = rng.randrange(1, 8), rng.choice([8, 16, 32])
    slot = f"(RANK + {rng.randrange(64)}) % THREADS" if all_alive else "0"
    steps = [
        f"v += {value(rng)};",
        f"if ({value(rng)} % 3 == 0) v ^= {value(rng)};",
        f"tile[RANK] = v; {rng.choice(['__syncthreads()', 'WAIT()'])}; v += tile[{slot}]; __syncthreads();",
        rng.choice(["atomicAdd(&totals[0], v);", "atomicMax(&totals[1], v);", "atomicXor(totals + 2, v);"]),
        "v += __syncthreads_count(v & 2);",
        f"v = staged(tile, v, {by % 3});",
    ]
    if all_alive:
        shuffle = rng.choice(["__shfl_sync", "__shfl_up_sync", "__shfl_down_sync", "__shfl_xor_sync"])
        steps += [f"v += {shuffle}(0xffffffff, v, {by}, {width});", f"v ^= neighbour(v + 1, {by});"]
        steps += ["v += __ballot_sync(0xffffffff, v & 4);", "v += __any_sync(~0u, v % 37 == 0) + warpSize;"]
        steps += [divergent_step(rng) for _ in range(6)]
    if not nested:
        steps.append(f"for (int k = 0; k < {by % 3 + 1}; ++k) {{ {step(rng, all_alive, nested=True)} v += k; }}")
    return rng.choice(steps)


def kernel(rng, number):
    lines = [step(rng, all_alive=True) for _ in range(rng.randrange(2, 6))]
    if rng.random() < 0.5:
        lines.append(f"if (RANK > 0 && {value(rng)} % 4 == 1) return;")
        lines += [step(rng, all_alive=False) for _ in range(rng.randrange(1, 4))]
    body = "\n    ".join(lines)
    return f"""__global__ void k{number}(unsigned *out, unsigned *totals) {{
    __shared__ unsigned tile[96];
    unsigned v = (RANK + {97 * number}) * 2654435761u >> 7;
    v += {value(rng)};
    {body}
    out[where() * THREADS + RANK] = v;
}}
"""


def program_of(rng, count):
    kernels = "".join(kernel(rng, number) for number in range(count))
    launches = (f"LAUNCH(k{number}, {rng.choice(BLOCKS)}, out + {384 * number}, totals);" for number in range(count))
    main = f"""int main() {{
        unsigned *out, *totals;
        cudaMalloc(&out, {384 * count} * 4); cudaMemset(out, 0, {384 * count} * 4);
        cudaMalloc(&totals, 12); cudaMemset(totals, 0, 12);
        {" ".join(launches)}
    }}"""
    return HEAD + kernels + main


@pytest.mark.checked
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def test_the_dialects_agree(seed):
    count = 12
    report = pk.loads(program_of(random.Random(seed), count)).verify(timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    assert len(set(report.arrays["sycl"]["out"].tolist())) > 100 * count // 2
    assert not {"divergent-collective", "sub-group-size"} & set(report.notes.id)
    assert "Sub-groups: of 32 and 64" in report.basis["sycl"]


@pytest.mark.slow
@pytest.mark.checked
@pytest.mark.parametrize("name", ["condition_as_parameter", "return_ahead_of_call", "shuffle_in_branch"])
def test_divergence_that_sycl_leaves_undefined_is_repaired(name):
    report = pk.load(Path(__file__).parent / f"undefined/{name}.cu").verify(to="sycl", timed=False)
    assert report.verdicts == {"sycl": "identical"} and "Checker: every block" in report.basis["sycl"], report
