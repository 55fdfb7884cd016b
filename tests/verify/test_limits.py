"""Programs that misbehave."""

import psutil
import pytest

import porting_kit as pk


def verify(body, kernel="", **options):
    source = f"""#include <unistd.h>
        #include <vector>
        __global__ void worker(volatile int *x) {{ x[0] = 1; {kernel} }}
        int main() {{ int *x; cudaMalloc(&x, 4); worker<<<1, 1>>>(x); cudaDeviceSynchronize(); {body} }}"""
    return pk.loads(source).verify(**{"to": "hip", "timeout": 30, "timed": False} | options)


@pytest.mark.parametrize(
    ("body", "kernel", "options", "reason"),
    [
        ("", "while (x[0]) {}", {"timeout": 2}, "time limit of 2 s, in kernel worker"),
        ("for (;;) pause();", "", {"timeout": 2}, "time limit of 2 s, in host code"),
        ("", "x[1 << 30] = 0;", {}, "a kernel, worker, that made a bad memory access"),
        ('for (;;) puts("flood");', "", {}, "printing more than 1 MB"),
        (
            "for (std::vector<std::vector<int>> v;;) v.emplace_back(1 << 20, v.size());",
            "",
            {},
            "memory limit of 300 MB",
        ),
        ("while (cudaMalloc(&x, 1 << 24) == cudaSuccess) {}", "", {}, "ran out of device memory"),
        ('int n; if (scanf("%d", &n) != 1) return 1;', "", {}, "It read standard input"),
        ('for (int n; scanf("%d", &n) != 1;) {}', "", {"timeout": 2}, "It read standard input"),
        ("throw 5;", "", {}, "SIGABRT in host code: terminate called"),
        ("_exit(0);", "", {}, "memory was not recorded"),
        ("void missing(); missing();", "", {}, "`missing()` is used but never defined"),
    ],
)
def test_the_report_says_what_happened(body, kernel, options, reason, monkeypatch):
    monkeypatch.setenv("PORTING_KIT_MEMORY_MB", "300")
    monkeypatch.setenv("PORTING_KIT_OUTPUT_MB", "1")
    report = verify(body, kernel, **options)
    assert report.verdicts == {"hip": "inconclusive"}
    assert reason in report.reasons["hip"]


def test_standard_input_can_be_given():
    report = verify('int n; scanf("%d", &n); printf("%d", n + 1);', stdin="41")
    assert report.ok and report.stdout["hip"] == "42"


def test_a_programs_children_end_with_it():
    report = verify('if (pid_t child = fork()) printf("%d", child); else for (;;) pause();', ignore="stdout")
    child = int(report.stdout["cuda"])
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == psutil.STATUS_ZOMBIE


def test_a_sycl_port_that_crashes_names_its_kernel():
    program = pk.loads("""__global__ void worker(int *x) { x[0] = 1; }
        int main() { int *x; cudaMalloc(&x, 4); worker<<<1, 1>>>(x); cudaDeviceSynchronize(); }""")
    report = program.verify(to="sycl", sycl=program.translate("sycl").code.replace("x[0] = 1", "x[1l << 50] = 1"))
    assert report.verdicts == {"sycl": "different"}
    assert "SIGSEGV (a bad memory access) in kernel worker" in report.reasons["sycl"]


def test_a_port_that_does_not_compile_is_shown_its_own_line():
    report = verify("", hip="#include <hip/hip_runtime.h>\nint main() {\n oops; }")
    assert report.verdicts == {"hip": "inconclusive"}
    assert "cell.hip:3: error: use of undeclared identifier 'oops'" in report.reasons["hip"]


def test_amds_compiler_names_a_device_function_that_no_file_defines():
    port = """#include <hip/hip_runtime.h>
        __device__ int missing(int);
        __global__ void worker(int *x) { x[0] = missing(1); }
        int main() { int *x; hipMalloc(&x, 4); worker<<<1, 1>>>(x); hipDeviceSynchronize(); }"""
    assert "`missing(int)` is used but never defined" in verify("", hip=port).reasons["hip"]


def test_runs_that_share_a_file_do_not_go_side_by_side(tmp_path):
    lock = f'"{tmp_path}/lock"'
    body = f'FILE *own = fopen({lock}, "wx"); if (!own) return 1; usleep(200000); fclose(own); unlink({lock});'
    assert verify(body).verdicts == {"hip": "identical"}


@pytest.mark.slow
def test_a_sampled_check_of_a_large_matrix_needs_little_more_memory_than_the_matrix(monkeypatch):
    monkeypatch.setenv("PORTING_KIT_MEMORY_MB", "700")
    program = pk.loads("""constexpr size_t side = 8192;
    __global__ void column_sums(const float *x, float *sums) {
        const int column = blockIdx.x * 64 + threadIdx.x;
        float sum = 0;
        for (size_t row = 0; row < side; ++row) sum += x[row * side + column];
        sums[column] = sum;
    }
    int main() {
        float *x, *sums;
        cudaMalloc(&x, 4 * side * side), cudaMalloc(&sums, 4 * side);
        for (size_t half : {0, 1}) cudaMemset(x + half * side * side / 2, 0, 2 * side * side);
        column_sums<<<side / 64, 64>>>(x, sums);
    }""")
    assert "edges first" in program.verify(to="hip", timed=False).basis["hip"][0]
