"""From a program and an edited port of it to a verdict. The rules themselves are tested in tests/verdict."""

from typing import NamedTuple

import pytest

import porting_kit as pk


def program(kernel, host="", launch="k<<<4, 64>>>(x);", type_name="int", count=256, head=""):
    return pk.loads(f"""{head}
        __global__ void k({type_name} *x) {{ const int i = blockIdx.x * blockDim.x + threadIdx.x; {kernel} }}
        int main() {{
            {type_name} *x, h[{count}];
            cudaMalloc(&x, sizeof h);
            {launch}
            cudaMemcpy(h, x, sizeof h, cudaMemcpyDeviceToHost);
            {host}
        }}""")


class Judged(NamedTuple):
    verdict: str
    codes: set[str]
    text: str


def judged(original, *edits, dialect="hip", **options):
    code = original.translate(dialect).code
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in code
        code = code.replace(old, new)
    report = original.verify(to=dialect, timed=False, **{dialect: code}, **options)
    return Judged(
        report.verdicts[dialect],
        set(report.reason_codes[dialect]),
        report.reasons[dialect] + "".join(report.buffers.detail),
    )


@pytest.mark.parametrize(
    ("original", "code"),
    [
        (lambda: program("x[i] = 1;", launch="k<<<1, 2048>>>(x);"), "runtime-fault"),
        (lambda: program("x[i] = 1;", "cudaMemcpy(h, x + 1, sizeof h, cudaMemcpyDeviceToHost);"), "runtime-fault"),
        (lambda: program(""), "nothing-to-compare"),
        (lambda: program("x[i] += 1.5f;", type_name="float"), "uninitialised-memory"),
        (lambda: program("x[i] = fmaxf(x[i], 1);", type_name="float"), "uninitialised-memory"),
        (lambda: program("x[i] = fminf(x[i], 1);", type_name="float"), "uninitialised-memory"),
        (lambda: program("__shared__ int s[64]; x[i] = s[threadIdx.x];"), "uninitialised-memory"),
        (lambda: program("float sum; for (int j = 0; j < 4; ++j) sum += j; x[i] = sum;"), "uninitialised-memory"),
        (lambda: program("x[0] = i;"), "race"),
    ],
)
def test_an_original_that_cannot_be_trusted(original, code):
    result = judged(original())
    assert result.verdict == "inconclusive" and code in result.codes


def test_bytes_that_were_never_written_do_not_count():
    original = program("if (i % 2) x[i] = 0;", type_name="float")
    assert judged(original).verdict == "identical"
    result = judged(original, "if (i % 2)", "if (i % 2 && i != 7)")
    assert result.verdict == "different" and "never-written" in result.codes and "x[7]" in result.text


def test_a_port_that_leans_on_fresh_memory():
    original = program("x[i] += 2;", launch="cudaMemset(x, 0, sizeof h); k<<<4, 64>>>(x);", type_name="float")
    assert judged(original, "hipMemset(x, 0, sizeof h);", "").verdict == "different"


def test_a_port_that_writes_past_the_end():
    original = program("if (i < 200) x[i] = i;", count=200)
    assert judged(original, "i < 200", "i <= 200").codes >= {"port-fails", "buffer-overrun"}


def test_a_result_that_is_overwritten_later_still_counts():
    original = program("x[i] = i;", "cudaMemset(x, 0, sizeof h);")
    result = judged(original, "x[i] = i", "x[i] = i + (i == 9)")
    assert result.verdict == "different" and "x[9] as copied to the host is 10 where the original has 9" in result.text


def test_copies_may_be_split_but_not_dropped_or_added():
    original, copy = program("x[i] = i;"), "hipMemcpy(h, x, sizeof h, hipMemcpyDeviceToHost);"
    halves = "hipMemcpy(h + 9, x + 9, sizeof h - 36, hipMemcpyDefault); hipMemcpy(h, x, 36, hipMemcpyDefault);"
    assert judged(original, copy, halves).verdict == "identical"
    assert judged(original, copy, "").verdict == "different"
    assert judged(original, copy, copy * 2).verdict == "inconclusive"


@pytest.mark.parametrize(
    "work",
    [
        "cudaMallocManaged(&seen, 256); k<<<1, 64>>>(seen);",
        "cudaMallocHost(&seen, 256); cudaMemcpyAsync(seen, x, 256, cudaMemcpyDeviceToHost);",
    ],
    ids=["managed", "pinned"],
)
def test_a_dropped_wait_shows_even_if_nothing_is_printed(work):
    original = program("x[i] = i;", f"int *seen; {work} cudaDeviceSynchronize(); volatile int last = seen[63];")
    assert judged(original).verdict == "identical"
    result = judged(original, "hipDeviceSynchronize();", "")
    assert result.verdict == "different" and "missing-wait" in result.codes


def test_renamed_buffers_pair_by_size_and_order():
    assert (
        judged(program("x[i] = i;"), "*x, h", "*y, h", "&x", "&y", ">>>(x)", ">>>(y)", "h, x,", "h, y,").verdict
        == "identical"
    )


def test_buffers_from_a_checked_wrapper_keep_their_names_in_sycl():
    report = pk.loads("""#define CHECK(call) if (call) exit(1)
        __global__ void k(short *a, short *b, int *c) { *a = 1, *b = 2, *c = 3; }
        int main() {
            auto shorts = [] { short *p; CHECK(cudaMalloc(&p, 4)); return p; };
            auto ints = [] { int *p; CHECK(cudaMalloc(&p, 4)); return p; };
            short *first = shorts();
            short *second = shorts();
            k<<<1, 1>>>(first, second, ints());
        #ifdef SYCL_LANGUAGE_VERSION
            written for another port
        #endif
        }""").verify(to="sycl", timed=False)
    assert report.verdicts == {"sycl": "identical"} and "own-branch" in set(report.notes.id), report
    assert [report.arrays["sycl"][name][0] for name in ("first", "second", "p")] == [1, 2, 3]


def test_structs_compare_by_field_and_pointers_by_target():
    head = "struct Node { char tag; double weight; Node *next; unsigned flag : 3; float pair[2]; };"
    fill = "Node n; n.tag = i; n.weight = i / 3.0; n.next = x + (i + 1) % 256;"
    fill += "n.flag = 5; n.pair[0] = n.pair[1] = i; x[i] = n;"
    original = program(fill, type_name="Node", head=head)
    assert original.verify(timed=False).verdicts == {"hip": "identical", "sycl": "identical"}
    assert judged(original, "i / 3.0", "i * (1 / 3.0)").verdict == "close"
    assert "x[0].next points elsewhere" in judged(original, "(i + 1) % 256", "(i + 2) % 256").text
    assert "x[0].flag" in judged(original, "flag = 5", "flag = 4").text
    assert "x[0].pair[1] is 1.0" in judged(original, "x[i] = n", "n.pair[1] += 1; x[i] = n").text


def test_a_list_that_atomics_fill_is_a_multiset():
    original = program("if (i % 3 == 0) x[atomicAdd(&used, 1)] = i;", head="__device__ int used;")
    result = judged(original)
    assert result.verdict == "close" and "multiset" in result.text
    assert judged(original, "] = i;", "] = i + (i == 99);").verdict == "different"


def test_float_atomics_allow_the_references_own_spread_and_no_more():
    launch = "cudaMemset(x, 0, sizeof h); k<<<2000, 64>>>(x);"
    original = program("atomicAdd(x, 1.0f + i % 97 / 97.0f);", launch=launch, type_name="float", count=1)
    assert judged(original).verdict in {"identical", "close"}
    assert judged(original, "1.0f + i", "1.01f + i").verdict == "different"


def test_a_warp_size_assumption_shows_at_64_lanes():
    original = program("x[i] = __shfl_sync(0xffffffff, i, 0);")
    assert judged(original).verdict == "identical"
    result = judged(original, ", warp_lanes)", ")")
    assert result.verdict == "different" and "one-width-only" in result.codes and "64 lanes" in result.text


TIMED = r"""
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    srand(time(0));
    auto start = std::chrono::steady_clock::now();
    clock_t ticks = clock();
    double ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    printf("%s has %zu bytes at %p\n", p.name, p.totalGlobalMem, x);
    printf("took %.2f ms, %ld ticks, result %.3f, count %d, random %d %u\n",
           ms, clock() - ticks, h[5] / 7.0, h[6], rand(), std::random_device()());"""


def test_the_memory_and_time_that_the_process_used_are_no_results():
    usage = 'rusage u; getrusage(RUSAGE_SELF, &u); printf("%ld KB, %ld us", u.ru_maxrss, u.ru_utime.tv_usec);'
    original = program("x[i] = i;", usage, head="#include <sys/resource.h>")
    assert judged(original, "rusage u;", "rusage u; memset(malloc(1 << 28), 1, 1 << 28);").verdict == "identical"


def test_a_port_that_is_ended_from_outside_has_shown_nothing():
    original = program("x[i] = i;", "raise(0);", head="#include <csignal>")
    assert judged(original, "raise(0)", "raise(SIGTERM)").verdict == "inconclusive"


def test_the_limit_on_output_is_no_fault_of_a_port_if_the_original_printed_as_much(tmp_path, monkeypatch):
    original = program("x[i] = i;", 'for (int i = 0; i < 15000; ++i) printf("%099d\\n", i);')
    original.save_run(tmp_path / "a.run")
    monkeypatch.setenv("PORTING_KIT_OUTPUT_MB", "1")
    assert original.verify(to="hip", against=tmp_path / "a.run", timed=False).verdicts == {"hip": "inconclusive"}


def test_times_and_the_device_are_set_aside_and_a_result_on_the_same_line_is_not():
    original = program("x[i] = i;", TIMED, head="#include <chrono>\n#include <random>")
    report = original.verify(timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    aside = {aside["why"]: aside["text"] for aside in report.to_dict()["set_aside"]}
    assert aside.keys() == {"a time", "a figure of the device", "an address", "the device's name"}
    assert len(aside["a time"].split()) == 2
    assert judged(original, "ms, clock() - ticks", "ms * 9, clock() - ticks + 5").verdict == "identical"
    assert judged(original, "/ 7.0", "/ 7.01").verdict == judged(original, "h[6]", "h[7]").verdict == "different"


@pytest.mark.parametrize("form", [r'"thread %d has %d\n", i, i * i', '"%d ", i * i'], ids=["lines", "fragments"])
def test_kernels_may_print_in_any_order(form):
    original = program(f"printf({form});", r'printf("\ndone\n");')
    assert original.verify(timed=False).verdicts == {"hip": "identical", "sycl": "identical"}
    assert judged(original, "i * i", "i * i + (i == 200)").verdict == "different"


def test_a_file_that_the_program_writes_counts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    original = program("x[i] = i;", 'fprintf(fopen("out.txt", "w"), "%d", h[3]);')
    assert judged(original).verdict == "identical"
    assert "the file out.txt" in judged(original, "h[3]", "h[4]").text
    assert not list(tmp_path.iterdir())


def test_a_file_that_an_argument_names_is_copied_and_the_users_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/in.txt").write_text("7")
    original = pk.loads("""int main(int, char **argv) {
        putchar(fgetc(fopen(argv[1], "r")));
        fputs("overwritten", fopen(argv[1], "w")); }""")
    report = original.verify(to="hip", args=["data/in.txt"])
    assert report.ok and report.stdout["hip"] == "7"
    assert (tmp_path / "data/in.txt").read_text() == "7"
    assert judged(original, "overwritten", "otherwise", args=["data/in.txt"]).verdict == "different"


def test_a_sycl_port_written_by_hand():
    by_hand = """#include <sycl/sycl.hpp>
        int main() {
            sycl::queue queue;
            int h[256];
            %s
        }"""
    usm = """int *x = sycl::malloc_device<int>(256, queue);
        sycl::event done = queue.parallel_for(256, [=](sycl::id<1> i) { x[i] = i * 3; });
        queue.submit([&](sycl::handler &cgh) { cgh.depends_on(done); cgh.copy(x, h, 256); }).wait();"""
    buffered = """sycl::buffer x(h, sycl::range(256));
        queue.submit([&](sycl::handler &cgh) {
            sycl::accessor out(x, cgh);
            cgh.parallel_for(256, [=](sycl::id<1> i) { out[i] = i * 3 + (i == 7); });
        });"""
    original = program("x[i] = i * 3;")
    assert original.verify(to="sycl", sycl=by_hand % usm).verdicts == {"sycl": "identical"}
    report = original.verify(to="sycl", sycl=by_hand % buffered, timed=False)
    assert report.verdicts == {"sycl": "different"} and report.buffers.wrong.tolist() == [1]


def test_with_sycl_switched_off_the_rest_works(monkeypatch):
    monkeypatch.setenv("PORTING_KIT_SYCL", "off")
    report = program("x[i] = i;").verify()
    assert report.verdicts == {"hip": "identical", "sycl": "inconclusive"} and not report.ok
    assert "PORTING_KIT_SYCL" in report.reasons["sycl"]
    assert set(report.timings.dialect) == {"cuda", "hip"}


def test_a_run_that_launches_nothing_proves_nothing():
    original = program("x[i] = i;", launch='puts("usage: program N"); return 0;')
    result = judged(original)
    assert result.verdict == "inconclusive" and "no-launch" in result.codes and "usage: program N" in result.text
    report = program("x[i] = i;", head="__global__ void idle() {}").verify(to="hip", timed=False)
    assert report.ok and report.to_dict()["remarks"] == [
        "The verdicts say nothing of kernels that were never launched: idle."
    ]


@pytest.mark.parametrize(
    ("kernel", "atomic", "plain"),
    [
        ("atomicAdd(&x[i % 4], 1);", "atomicAdd(&x[i % 4], 1)", "x[i % 4]++"),
        ("if (threadIdx.x == 0) atomicAdd(x, 2);", "atomicAdd(x, 2)", "x[0] = x[0] + 2"),
        (
            "__shared__ int s; s = 0; __syncthreads(); atomicAdd(&s, 1); __syncthreads(); x[i] = s;",
            "atomicAdd(&s, 1)",
            "s += 1",
        ),
    ],
    ids=["global", "across blocks", "shared"],
)
def test_a_dropped_atomic_is_a_race_though_fibers_never_lose_an_update(kernel, atomic, plain):
    launch = "cudaMemset(x, 0, sizeof h); k<<<64, 4>>>(x);"
    result = judged(program(kernel, launch=launch), atomic, plain)
    assert result.verdict == "different" and result.codes & {"runtime-fault", "intermittent"}
    assert judged(program(kernel.replace(atomic, plain), launch=launch)).verdict == "inconclusive"


def test_updates_that_something_orders_are_no_race():
    kernel = """
        __shared__ int s;
        int local[2] = {0, 0}, *own = local;
        own[i % 2] += 1;
        if (threadIdx.x == 0) s = 0;
        for (int turn = 0; turn < 64; ++turn) { __syncthreads(); if (threadIdx.x == turn) s += turn; }
        __syncthreads();
        for (int turn = 0; turn < 32; ++turn) { if (threadIdx.x == turn) s += 1; __syncwarp(); }
        __syncthreads();
        x[i] = s;
        x[i] += local[0];"""
    assert judged(program(kernel, launch="k<<<4, 64>>>(x); k<<<4, 64>>>(x);")).verdict == "identical"


def test_too_little_dynamic_shared_memory():
    original = program(
        "extern __shared__ int s[]; s[threadIdx.x] = i; x[i] = s[threadIdx.x];", launch="k<<<4, 64, 256>>>(x);"
    )
    result = judged(original, "64, 256>>>", "64, 64>>>")
    assert result.verdict == "different" and "past the dynamic shared memory" in result.text


def test_items_of_a_multiset_keep_their_buckets_and_their_partners():
    buckets = program("int b = i % 4; x[b * 64 + atomicAdd(&used[b], 1)] = i;", head="__device__ int used[4];")
    assert judged(buckets).verdict == "close"
    assert judged(buckets, "i % 4", "i / 64").verdict == "different"
    pairs = program("int p = atomicAdd(&used, 1); x[p] = i; y[p] = i * i;", head="__device__ int used, y[256];")
    assert judged(pairs).verdict == "close"
    result = judged(pairs, "y[p]", "y[255 - p]")
    assert result.verdict == "different" and "mispaired-lists" in result.codes


def test_integers_in_a_pool_of_floats_are_exact():
    head, launch = "__global__ void count(int *c) { c[threadIdx.x] = threadIdx.x; }", "k<<<1, 64>>>(x);"
    original = program("x[i] = i;", launch=f"{launch} count<<<1, 64>>>((int *)x + 64);", type_name="float", head=head)
    assert judged(original, "= threadIdx.x;", "= threadIdx.x + 7;").verdict == "different"


def test_symbols_of_one_name_keep_their_own_types():
    head = "template <class T> __device__ T last[2];"
    report = program("last<double>[0] = 0.5; last<short>[1] = 7; x[i] = 1;", head=head).verify(to="hip", timed=False)
    assert report.ok
    assert sorted(report.arrays["hip"][name].tolist() for name in ("last", "last#2")) == [[0, 7], [0.5, 0]]


def test_pinned_memory_in_a_template_takes_the_type_of_what_was_copied_to_it():
    program = pk.loads("""__global__ void k(float *x) { x[threadIdx.x] = threadIdx.x + 1.0f; }
        template <class T> void run() {
            T *host, *device; cudaMallocHost(&host, 128); cudaMalloc(&device, 128);
            k<<<1, 32>>>(device); cudaMemcpy(host, device, 128, cudaMemcpyDeviceToHost);
        }
        int main() { run<float>(); }""")
    nudged = program.translate("hip").code.replace("1.0f", "1.0000002f")
    report = program.verify(to="hip", hip=nudged, timed=False)
    assert report.verdicts == {"hip": "close"} and set(report.buffers.type) == {"float"}


ESCAPE = """float re = 0, im = 0;
    const float c = i % 64 / 2560.0f - 0.76f, d = i / 64 / 2560.0f + 0.1f;
    for (x[i] = 0; x[i] < 300 && re * re + im * im < 4; ++x[i]) {
        const float next = re * re - im * im + c;
        im = 2 * re * im + d, re = next;
    }"""


@pytest.mark.slow
def test_fusing_that_changes_a_count_proves_nothing_and_a_fault_never_passes():
    original = program(ESCAPE, launch="k<<<64, 64>>>(x);", count=4096)
    result = judged(original, dialect="sycl")
    assert result.verdict == "inconclusive" and "large-rounding" in result.codes
    rare = judged(original, "x[i] < 300", "x[i] < (i == 77 ? 2 : 300)", dialect="sycl")
    assert rare.verdict == "inconclusive" and "among-unstable" in rare.codes
    assert judged(original, "x[i] < 300", "x[i] < (i % 8 ? 300 : 2)", dialect="sycl").verdict == "different"


@pytest.mark.slow
def test_a_wrong_term_that_is_zero_unless_fused_is_no_match():
    kernel = "const float a = 1.1f + i, b = 3.3f + i, p = a * b; x[i] = i % 16 ? p : 1e7f * (a * b - p);"
    assert judged(program(kernel, type_name="float"), "1e7f", "-3e9f", dialect="sycl").verdict not in {
        "identical",
        "close",
    }


def test_bfloats_may_differ_in_their_last_places():
    original = program("x[i] = __float2bfloat16(i + 64);", type_name="__nv_bfloat16", head="#include <cuda_bf16.h>")
    assert judged(original, "i + 64", "(i + 64) * 1.005f").verdict == "close"
    assert judged(original, "i + 64", "(i + 64) * 1.02f").verdict == "different"
    result = judged(original, "i + 64", "i + 64 + (i == 6) * 10")
    assert result.verdict == "different" and "x[6] is 80.0 where the original has 70.0" in result.text


@pytest.mark.parametrize("allocate", ["posix_memalign(&fresh, 64, 1024)", "fresh = aligned_alloc(64, 1024)"])
def test_aligned_host_memory_is_fresh_too(allocate):
    launch = f"void *fresh; {allocate}; cudaMemcpy(x, fresh, 1024, cudaMemcpyHostToDevice); k<<<4, 64>>>(x);"
    result = judged(program("x[i] += 1;", launch=launch))
    assert result.verdict == "inconclusive" and "uninitialised-memory" in result.codes


def test_bfloats_that_are_all_nan_or_share_a_pool_with_integers():
    bfloats = {"type_name": "__nv_bfloat16", "head": "#include <cuda_bf16.h>"}
    assert "all-nan" in judged(program("x[i] = __float2bfloat16(sqrtf(-1.0f - i));", **bfloats)).codes
    bfloats["head"] += "\n__global__ void number(int *at) { at[threadIdx.x] = threadIdx.x + 1; }"
    launch = "k<<<1, 128>>>(x); number<<<1, 8>>>((int *)(x + 128));"
    pool = program("x[i] = __float2bfloat16(i + 1);", launch=launch, **bfloats)
    assert judged(pool, "threadIdx.x + 1;", "5000 - threadIdx.x;").verdict == "different"


def test_pairs_that_a_library_fills_as_reals_are_not_complex():
    launch = """curandGenerator_t g; curandCreateGenerator(&g, CURAND_RNG_PSEUDO_DEFAULT);
        curandGenerateUniform(g, (float *)x, 512); k<<<4, 64>>>(x);"""
    kernel = "x[i].x = 1000 + 1000 * x[i].x; x[i].y = 0.001f * x[i].y;"
    original = program(kernel, launch=launch, type_name="float2", head="#include <curand.h>")
    assert judged(original, "0.001f", "-0.01f").verdict == "different"


def test_amds_conversions_of_halves_truncate():
    original = program("x[i] = __half2int_rn(__float2half(i + 0.75f));", head="#include <cuda_fp16.h>")
    assert judged(original).verdict == "identical"
    assert judged(original, "half_as<int>(rintf(float(", "((__half2int_rn(").verdict == "different"


def test_a_printed_line_of_the_source_is_set_aside_and_a_result_beside_it_is_not():
    head = '#define LOG(n) printf("%s:%d: %d found in %s:%d\\n", __FILE__, __LINE__, n, __FILE__, n)'
    original = program("x[i] = i;", "LOG(h[3]);", head=head)
    assert judged(original, "#define LOG", "\n\n#define LOG").verdict == "identical"
    assert judged(original, "__FILE__, n)", "__FILE__, n + 1)").verdict == "different"


def test_a_program_need_not_launch_the_kernels_of_a_header(tmp_path):
    (tmp_path / "shared.h").write_text("__global__ void unused() {}")
    (tmp_path / "main.cu").write_text('#include "shared.h"\nint main() { puts("hello"); }')
    assert pk.load(tmp_path / "main.cu").verify(to="hip", timed=False).verdicts == {"hip": "identical"}


def test_a_printed_version_of_thrust_is_set_aside_and_a_result_beside_it_is_not():
    """NVIDIA's Thrust and rocThrust are numbered apart."""
    shown = 'printf("Thrust v%d.%d.0 found %d\\n", THRUST_MAJOR_VERSION, THRUST_MINOR_VERSION, h[3]);'
    original = program("x[i] = i;", shown, head="#include <thrust/version.h>")
    assert judged(original).verdict == "identical"
    assert judged(original, "VERSION, h[3]", "VERSION, h[4]").verdict == "different"
