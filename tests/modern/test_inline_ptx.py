"""Inline PTX on the engine and in ports, against the manual."""

import re
import subprocess
import textwrap

import pytest

import porting_kit as pk
from porting_kit import ptx
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store
from porting_kit.translate.port import all_names
from tests.modern import ptx_arithmetic, ptx_memory_variants, ptx_variants, ptx_warps

GROUPS = {
    name: tables for tables in (ptx_arithmetic, ptx_variants, ptx_warps, ptx_memory_variants) for name in tables.GROUPS
}
# The engine's and the ports' own code for the others is run by the cases too.
QUICK = {("bits", "cuda"), ("bits", "hip"), ("integers", "cuda"), ("conversions", "cuda")}


@pytest.mark.parametrize(
    ("group", "dialect"),
    [
        pytest.param(group, dialect, marks=[pytest.mark.slow] * ((group, dialect) not in QUICK))
        for group in GROUPS
        for dialect in ("cuda", "hip", "sycl")
    ],
)
def test_each_instruction_gives_what_the_manual_says(group, dialect, run):
    tables = GROUPS[group]
    program = pk.loads(tables.program(tables.GROUPS[group]))
    assert dialect == "cuda" or not [note for note in program.translate(dialect).notes if note.severity == "error"]
    for lanes in (32, 64) if dialect == "hip" else (32,):
        assert tables.mistakes(tables.GROUPS[group], run(program, dialect, lanes).stdout) == {}


@pytest.mark.slow
@pytest.mark.parametrize("group", [*ptx_warps.GROUPS, *ptx_memory_variants.GROUPS])
def test_the_checker_finds_nothing_in_them(group):
    assert (check := pk.loads(ptx_warps.program(GROUPS[group].GROUPS[group])).check()).ok, check.findings.to_string()


@pytest.mark.slow
@pytest.mark.parametrize("group", sorted(GROUPS.keys() - {"legacy"}))
def test_nvidias_assembler_takes_them(group, tmp_path):
    (tmp_path / "all.cu").write_text(GROUPS[group].program(GROUPS[group].GROUPS[group]))
    nvcc = store.ensure(catalog.NVCC[13], Monitor()) / "bin/nvcc"
    architecture = "sm_90" if group == "variants" else "sm_80"
    done = subprocess.run(
        [nvcc, f"-arch={architecture}", "-cubin", "all.cu"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def with_main(kernel, threads=64, blocks=1):
    return f"""#include <cstdio>
{textwrap.dedent(kernel).strip()}
int main() {{
    unsigned *out, h[{blocks * threads}];
    cudaMalloc(&out, sizeof h), cudaMemset(out, 0, sizeof h);
    k<<<{blocks}, {threads}>>>(out);
    cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
    for (unsigned value : h) printf("%u ", value);
}}
"""


def printed(values):
    return "".join(f"{value % 2**32} " for value in values)


# Each adds 2^32 - 40 + t to t * 2^32 + 2t, and keeps the upper word.
IN_ALL_DIALECTS = {
    "a carry between macros": r"""
        #define ADD_CC(d, a, b) asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(d) : "r"(a) "r"(b));
        #define ADDC(d, a, b) \
            asm volatile("addc.u32 %0, %1, %2;" \
                         : "=r"(d) : "r"(a), "r"(b))
        __global__ void k(unsigned *out) {
            unsigned low, carry = 0, t = threadIdx.x;
            ADD_CC(low, t - 40 | 0xffffff00, t + t)
            if (t < 64) ADDC(out[t], t, carry); else out[t] = low;
        }""",
    "a carry between functions": r"""
        __device__ unsigned add_cc(unsigned a, unsigned b) {
            asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
            return a;
        }
        __device__ unsigned addc(unsigned a) {
            unsigned d;
            asm volatile("addc.u32 %0, %1, 0;" : "=r"(d) : "0"(a));
            return d;
        }
        __global__ void k(unsigned *out) {
            add_cc(threadIdx.x - 40 | 0xffffff00, 2 * threadIdx.x);
            out[threadIdx.x] = addc(threadIdx.x);
        }""",
    "registers that outlive an asm, and text from macros": r"""
        #define WIDTH "u32"
        #define TEST(how, a, b) asm volatile("setp." #how "." WIDTH " over, %0, %1;" :: "r"(a), "r"(b))
        __global__ void k(unsigned *out) {
            unsigned t = threadIdx.x, *next = out + t, calls = 0;
            asm volatile("{ .reg .pred over;");
            TEST(lt, (t - 40 | 0xffffff00) + 2 * t, 2 * t);
            asm volatile("{ .reg .u32 n; mov.u32 n, %tid.x; @over add.u32 n, n, 1; st.u32 [%0], n; st.u32 [%0], n; }}"
                         :: "l"((++calls, next++)) : "memory");
            asm volatile("" ::: "memory");
            asm("add.u64 %0, %0, -4;" : "+l"(next));
            *next *= calls;
            asm volatile("exit;");
            *next = 0;
            asm volatile("trap;");
        }""",
}


@pytest.mark.parametrize("dialect", ["cuda", "hip", pytest.param("sycl", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", IN_ALL_DIALECTS)
def test_state_passes_from_one_asm_to_the_next(name, dialect, run):
    expected = printed(t + ((t - 40 | 0xFFFFFF00) % 2**32 + 2 * t >= 2**32) for t in range(64))
    assert run(pk.loads(with_main(IN_ALL_DIALECTS[name])), dialect).stdout == expected


FROM_THE_ENGINE = r"""
    __device__ int in_global;
    __global__ void k(unsigned *out) {
        __shared__ unsigned long long gate;
        unsigned own, spaces = 0, size, done;
        const void *pointers[] = {&gate, &own, out, &in_global}, *pointer = pointers[threadIdx.x % 4];
        asm("{ .reg .pred p; isspacep.shared p, %1; @p add.u32 %0, %0, 1; isspacep.local p, %1; @p add.u32 %0, %0, 2;"
            " isspacep.global p, %1; @p add.u32 %0, %0, 4; }" : "+r"(spaces) : "l"(pointer));
        asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
        if (threadIdx.x == 99)
            asm("discard.global.L2 [%0], 128; applypriority.global.L2::evict_normal [%0], 128;" :: "l"(out));
        if (!threadIdx.x) asm volatile("mbarrier.init.b64 [%0], 1;" :: "l"(&gate));
        __syncthreads();
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.b64 p, [%1], 0;"
                     " vote.ballot.b32 %0, p; shfl.up.b32 %0, %0, 1, 0; }"
                     : "=r"(done) : "l"(&gate));
        out[threadIdx.x] = spaces + size + done;
    }"""


def test_the_engine_knows_which_memory_a_pointer_leads_into(run):
    assert run(pk.loads(with_main(FROM_THE_ENGINE))).stdout == printed([1, 2, 4, 4] * 16)


# One pair of warps fills a buffer that another pair empties, three times.
HANDED_OVER = r"""
    __global__ void k(unsigned *out) {
        __shared__ unsigned buffer[64];
        const unsigned t = threadIdx.x % 64;
        for (int round = 0; round < 3; ++round)
            if (threadIdx.x >= 64) {
                if (round) asm volatile("bar.sync 2, 128;" ::: "memory");
                buffer[t] = t * (round + 1);
                asm volatile("bar.arrive 1, 128;" ::: "memory");
            } else {
                asm volatile("bar.sync 1, 128;" ::: "memory");
                out[t] = 2 * out[t] + buffer[63 - t];
                if (round < 2) asm volatile("barrier.arrive.aligned 2, 128;" ::: "memory");
            }
    }"""


@pytest.mark.checked
def test_named_barriers_hand_a_buffer_from_producers_to_consumers():
    program = pk.loads(with_main(HANDED_OVER, threads=128))
    report = program.verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "identical"}, report
    assert report.stdout["cuda"] == printed([11 * (63 - t) for t in range(64)] + [0] * 64)
    assert {note.line for note in program.translate("sycl").notes if note.id == "inline-ptx"} == {9, 13}


COPIED = r"""
    __global__ void k(unsigned *out) {
        __shared__ __align__(16) unsigned tile[64];
        __shared__ unsigned long long gate;
        const unsigned t = threadIdx.x, to = __cvta_generic_to_shared(tile + t), at = __cvta_generic_to_shared(&gate);
        if (!t) asm volatile("mbarrier.init.shared.b64 [%0], 64;" :: "r"(at));
        __syncthreads();
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: "r"(to), "l"(out + t));
        WAITS
        out[t] = tile[OTHER];
    }"""


@pytest.mark.parametrize(
    ("waits", "other", "kind"),
    [
        ("__syncthreads();", "t", "missing-wait"),
        ('asm volatile("cp.async.wait_group 0;");', "t", "missing-wait"),
        (
            'asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" :: "r"(at)); __syncthreads();',
            "t",
            "missing-wait",
        ),
        ('__syncthreads(); asm volatile("cp.async.wait_all;");', "t / 32 * 31", "race"),
    ],
    ids=["no wait", "no commit", "no wait for the mbarrier", "no barrier after the wait"],
)
def test_a_copy_that_may_not_have_landed_is_found(waits, other, kind):
    findings = pk.loads(with_main(COPIED.replace("WAITS", waits).replace("OTHER", other))).check().findings
    assert (kind, 10) in zip(findings.kind, findings.line, strict=True), findings.to_string()


def test_a_producer_that_does_not_wait_for_its_consumers_races():
    hasty = (
        re.sub(r"if \(round( < 2)?\) asm.*", "", HANDED_OVER)
        .replace("arrive 1,", "arrive %0,")
        .replace("sync 1,", "sync %0,")
    )
    hasty = hasty.replace('128;" :::', '128;" :: "r"(round) :')
    assert set(pk.loads(with_main(hasty, threads=128)).check().findings.kind) == {"race"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0}, 0, 0, 1;", "Hopper's wgmma"),
        ("cp.async.bulk.tensor.1d.shared::cluster.global.tile [%0], [0], [0];", "Hopper's TMA"),
        ("add.rz.u32 %0, %0, 1;", "`add.rz.u32`"),
        ("add.u32 %0, %0;", "`add.u32` with these operands"),
        ("mov.u32 %0, %%gridid;", "gridid"),
    ],
)
def test_what_is_not_taken_is_refused_by_name_and_line(text, named, run):
    program = pk.loads(f'__global__ void k(int *x) {{\n asm("{text}" : "+r"(*x)); }}\nint main() {{}}')
    with pytest.raises(pk.BuildError, match=rf"cell\.cu:2: error: .*{re.escape(named)}"):
        run(program)
    for target in ("hip", "sycl"):
        (note,) = (note for note in program.translate(target).notes if note.severity == "error")
        assert (note.line, note.id) == (2, "inline-ptx") and named in note.message


@pytest.mark.parametrize(
    "text",
    [
        "add.u32 %0, %1, %2;",
        "bra nowhere;",
        ".reg .b128 wide;",
        "ld.v2.u32 {%0}, [%1];",
        "mov.u32 3, %0;",
        "mov.u32 %0, 1 <<;",
        "{ .shared .u32 x; }",
    ],
)
def test_ptx_that_makes_no_sense_is_refused(text):
    with pytest.raises(ptx.Refused):
        ptx.read(text, 2)


def test_ptx_for_a_later_gpu_that_is_left_out_is_no_error():
    source = (
        '__global__ void k() {\n#if __CUDA_ARCH__ >= 900\n asm("wgmma.fence.sync.aligned;");\n#endif\n}\nint main() {}'
    )
    assert [(note.line, note.id) for note in pk.loads(source).translate("hip").notes if note.severity != "info"] == [
        (3, "not-compiled")
    ]


def test_a_port_keeps_the_ptx_and_the_places_of_its_lines():
    source = with_main(
        r"""
        __global__ void k(unsigned *out) {
            unsigned bit_field = threadIdx.x;
            asm("bfe.u32 %0, %1, 1, 3;"
                : "=r"(out[threadIdx.x]) : "r"(bit_field));
            if (threadIdx.x % 2) do { __syncthreads(); } while (0);
        }"""
    )
    port = pk.loads(source).translate("sycl")
    lines = dict(zip(map(str.strip, port.code.split("\n")), port.line_map, strict=False))
    assert lines["// bfe.u32 %0, %1, 1, 3"] == lines["out[item.get_local_id(0)] = bit_field_(bit_field, 1u, 3u);"] == 4
    assert lines["int main() {"] == 8
    assert [(note.line, "line 6" in note.message) for note in port.notes if note.severity == "error"] == [(6, True)]


@pytest.mark.parametrize("dialect", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_headers_with_ptx_share_their_helpers(dialect, run, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/lane.h").write_text('#pragma once\n#define LANE(x) asm("mov.u32 %0, %%laneid;" : "=r"(x))\n')
    kernel = '#include "lib/lane.h"\n__global__ void k(unsigned *out) { unsigned a; LANE(a);'
    kernel += 'asm("mov.u32 %0, %%warpid;" : "=r"(out[threadIdx.x])); out[threadIdx.x] += 2 * a; }'
    (tmp_path / "main.cu").write_text(with_main(kernel))
    program = pk.load(tmp_path / "main.cu")
    assert run(program, dialect, 32).stdout == printed(t // 32 + 2 * (t % 32) for t in range(64))
    assert program.translate(dialect).files.keys() <= all_names(program._parsed.sources, dialect)
    report = program.verify(to=dialect, timed=False)
    assert report.verdicts == {dialect: "identical"} and "lane_in_warp" in report.to_html()


@pytest.mark.slow
@pytest.mark.checked
def test_a_warp_that_returns_ahead_of_matrix_instructions_still_meets_the_barriers_in_sycl():
    kernel = r"""
        #include <cuda_fp8.h>
        #define LOAD(R, at) asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(R) : "r"(at))
        __global__ void __launch_bounds__(64) k(unsigned *out) {
            __shared__ __align__(16) unsigned tile[32];
            if (threadIdx.x >= 32 + out[0]) return;
            unsigned loaded[1];
            tile[threadIdx.x] = 3 * threadIdx.x;
            __syncthreads();
            unsigned row = __cvta_generic_to_shared(tile + threadIdx.x % 8 * 4);
            LOAD(loaded[0], row);
            __syncthreads();
            out[32 + threadIdx.x] = loaded[0];
        }"""
    report = pk.loads(with_main(kernel)).verify(to="sycl", timed=False)
    assert report.verdicts == {"sycl": "identical"} and "error" not in set(report.notes.severity), report
    assert report.stdout["sycl"] == printed([0] * 32 + [3 * t for t in range(32)])
