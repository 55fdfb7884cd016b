"""Programs of several files, their data, and the projects that they are exported as."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, clang, store
from porting_kit.workbench.bench import Bench

HERE = Path(__file__).parent
# Each of the first four numbers is halved, and gets its index and 100. The two biases add 2 * 10 + 3 * 1.
RESULT = "".join(f"{number / 2 + index + 100:g} 23\n" for index, number in enumerate([2, 4, 8, 16]))
WRITER = """#include <chrono>
__global__ void k(int *x) { *x = 41; }
int main(int argc, char **argv) {
    int *x; cudaMallocManaged(&x, 4); k<<<1, 1>>>(x); cudaDeviceSynchronize();
    const double now = std::chrono::steady_clock::now().time_since_epoch().count();
    fprintf(fopen("out/log.txt", "w"), "%d after %f\\n", *x + 1, now);
    fwrite(x, 4, 1, fopen("../raw.bin", "wb"));
}"""


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """With a space and a quote in its path."""
    folder = shutil.copytree(
        HERE, tmp_path / "Ana's lab 3", ignore=shutil.ignore_patterns("*.py", "__pycache__", "cases")
    )
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.slow
def test_a_database_of_cuda_cpp_and_c_verifies(copy):
    before = set(copy.rglob("*"))
    report = pk.load("compile_commands.json").verify(timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    assert report._results.reference.run.files == {"result.txt": RESULT.encode()}
    assert set(copy.rglob("*")) == before
    panes = {file["name"]: file.get("of") for file in report.to_dict()["files"]["sycl"]}
    assert panes["../lib/relax.sycl.cpp"] == "../lib/relax.cu" and "sycl_helpers.h" in panes
    assert "helper_cuda.h" in " ".join(report.to_dict()["remarks"])


def test_plain_c_is_not_translated_and_a_kernel_in_any_file_can_be_launched(copy):
    program = pk.load(copy)
    assert program.translate("sycl").files["../lib/numbers.c"] == (copy / "lib/numbers.c").read_text()
    (copy / "lib/fill.cu").write_text("static __global__ void fill(int *x) { x[threadIdx.x] = 5; }")
    (copy / "app/other.cu").write_text("__global__ void other() {}")
    report = pk.load("app/other.cu", "lib/fill.cu").kernels["fill"][1, 3].verify(np.zeros(3, np.int32), to="hip")
    assert report.arrays["hip"]["x"].tolist() == [5, 5, 5]


@pytest.mark.slow
def test_the_command_and_the_magic_take_several_files(copy, cli):
    files = ["main.cu", "../lib/relax.cu", "../lib/upload.cpp", "../lib/numbers.c"]
    options = ["-I", "../common", "-D", "LIMIT=4", "-D", "SCALE=0.5f"]
    done = cli("run", *files, *options, "--as", "hip", "--warp-size", "64", cwd=copy / "app")
    assert (done.returncode, (copy / "app/result.txt").read_text()) == (0, RESULT), done.stderr
    missing = cli("run", *files[:3], *options, cwd=copy / "app")
    assert missing.returncode == 2 and "`read_numbers` is used but never defined" in missing.stderr
    os.chdir("app")
    names = {}
    assert Bench(" ".join([*files, "field", *options, "--to hip --no-timing"]), None, in_tab=True).verify(names).ok
    assert "add_bias" in names["field"].kernels and "hipMemcpyToSymbol" in Path("main-hip/lib/relax.hip").read_text()


@pytest.mark.parametrize("name", ["compile_commands.json", "."])
def test_two_programs_are_not_taken_for_one(tmp_path, name):
    for letter in "ab":
        (tmp_path / f"{letter}.cu").write_text("int main() {}")
    if name != ".":
        entries = [{"directory": ".", "file": f"{name}.cu", "command": f"nvcc -DOF={name}"} for name in "ab"]
        (tmp_path / name).write_text(json.dumps(entries), encoding="utf-8-sig")
        assert pk.load(tmp_path / name, tmp_path / "b.cu")._parsed.sources.defines == ("OF=b",)
    with pytest.raises(pk.InputError, match=r"several programs \(a.cu, b.cu\)"):
        pk.load(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[\n{]", r"json:2: is not JSON"),
        ("{}", "not a list"),
        (r'[{"file": "a.cu", "directory": ".", "command": "nvcc\u00a0-DN=1"}]', "entry 1: a no-break space"),
        ('[{"file": "a.cu"}]', "entry 1 must"),
        ("[]", "lists no"),
    ],
)
def test_a_bad_database_is_refused(tmp_path, text, message):
    (tmp_path / "compile_commands.json").write_text(text)
    with pytest.raises(pk.InputError, match=message):
        pk.load(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "verdict", "reason"),
    [
        ("now);", "now + 0);", "identical", "2 files"),
        ("*x + 1", "*x + 2", "different", 'line 1 of the file out/log.txt is "43'),
        ("fwrite(x, 4", "fwrite(x, 2", "different", "../raw.bin has 2 bytes"),
        ('"../raw.bin"', '"raw.bin"', "different", "leaves the file ../raw.bin alone"),
    ],
)
def test_written_files_are_compared_and_stay_out_of_the_users_folders(copy, old, new, verdict, reason):
    (copy / "out").mkdir()
    program = pk.loads(WRITER)
    report = program.verify(to="hip", hip=program.translate("hip").code.replace(old, new), timed=False)
    assert report.verdicts == {"hip": verdict} and reason in report.reasons["hip"], report
    assert not [*(copy / "out").iterdir(), *copy.parent.glob("*.bin")]


def test_data_whose_name_is_computed_can_be_given(copy):
    program = pk.loads("""int main() {
        char name[32]; sprintf(name, "co%sn/numbers.txt", "mmo");
        FILE *file = fopen(name, "r+");
        return file ? (printf("%c", fgetc(file)), rewind(file), fputs("9", file) < 0) : 1;
    }""")
    assert not program.verify(to="hip", timed=False).ok
    assert program.verify(to="hip", data="common", timed=False).stdout == {"cuda": "2", "hip": "2"}
    assert (copy / "common/numbers.txt").read_text().startswith("2")
    with pytest.raises(pk.InputError, match="no such data"):
        program.verify(data=["absent"])


@pytest.mark.slow
def test_the_stand_ins_serve_a_sample_and_a_book_example(run):
    sample = pk.loads("""#include <helper_functions.h>
        #include <helper_cuda.h>
        int main(int argc, const char **argv) {
            StopWatchInterface *timer; sdkCreateTimer(&timer); sdkStartTimer(&timer); sdkStopTimer(&timer);
            const float a[] = {3, 4}, b[] = {3, 4.5f};
            printf("%d %d %d%d%d%d", getCmdLineArgumentInt(argc, argv, "n"), checkCmdLineFlag(argc, argv, "nn"),
                   compareData(a, b, 2, 0.4f, 0), compareData(a, b, 2, 0.4f, 0.6f),
                   sdkCompareL2fe(a, b, 2, 0.09f), sdkCompareL2fe(a, b, 2, 0.11f));
            checkCudaErrors(cudaSetDevice(3));
        }""")
    book = pk.loads("""#include "../common/book.h"
        int main() { HANDLE_NULL(big_random_block(4)); HANDLE_ERROR(cudaFree((void *)8)); }""")
    for dialect in ("cuda", "hip"):
        result = run(sample, dialect, args=["--n=12"])
        assert (result.stdout, result.outcome.status) == ("12 0 0101", 1) and "invalid device" in result.stderr
        assert "invalid argument" in run(book, dialect).stdout


def test_export_keeps_edits_and_keeps_defines_as_text(copy, cli):
    assert cli("export", ".", "--to", "hip", "-o", "port", "-D", 'NAME="${x}"').returncode == 0
    listing = (copy / "port/CMakeLists.txt").read_text()
    assert r'"NAME=\"\${x}\""' in listing and "lib/relax.hip PROPERTY LANGUAGE HIP" in listing
    (copy / "port/app/main.hip").write_text("mine")
    again = cli("export", ".", "--to", "hip", "-o", "port", "-D", 'NAME="${x}"')
    assert again.returncode == 2 and (copy / "port/app/main.hip").read_text() == "mine"
    assert cli("export", ".", "--to", "hip", "-o", ".").returncode == 2


@pytest.mark.slow
def test_an_exported_sycl_project_builds_with_cmake_and_dpcpp_alone(copy):
    upload = copy / "lib/upload.cpp"  # this DPC++ comes without OpenMP
    upload.write_text(
        upload.read_text().replace("<omp.h>", "<new>").replace("omp_get_thread_num()", "0").replace("+= 2", "+= 1")
    )
    pk.load(copy).export("port", "sycl")
    prefix = store.ensure(catalog.DPCPP, Monitor())
    cmake, flags = Path(sys.executable).with_name("cmake"), " ".join(clang.target_flags(prefix))
    compilers = {"CXX": f"{prefix}/bin/icpx", "CC": f"{prefix}/bin/icx", "CXXFLAGS": flags, "CFLAGS": flags}
    runtime = backend_for("sycl").build(pk.loads("int main() {}").translate("sycl").sources, (), Monitor()).environment
    environment = os.environ | compilers | {"LDFLAGS": "-fuse-ld=lld", "PATH": f"{cmake.parent}:{os.environ['PATH']}"}
    for command in ([cmake, "-G", "Ninja", "-S", "port", "-B", "build"], [cmake, "--build", "build"]):
        subprocess.run(command, env=environment, check=True, timeout=600)
    subprocess.run(["../build/main"], cwd="app", env=runtime, check=True, timeout=60)
    assert (copy / "app/result.txt").read_text() == RESULT


@pytest.mark.slow
def test_a_vector_type_that_plain_cpp_defines_for_itself_still_links(tmp_path):
    files = {
        "pair.h": """#include <cmath>
            #ifdef __CUDACC__
            #define BOTH __host__ __device__
            #else
            #define BOTH
            struct double2 { double x, y; };
            #endif
            double total(const double2 *);
            BOTH inline double root(double x) { return sqrt(x); }""",
        "main.cpp": '#include <cstdio>\n#include "pair.h"\nint main() { double2 p{1, 2}; printf("%g", total(&p)); }',
        "total.cu": """#include "pair.h"
            __managed__ double sum;
            __global__ void add(double2 p) { sum = root(p.x) + p.y; }
            double total(const double2 *p) { add<<<1, 1>>>(*p); cudaDeviceSynchronize(); return sum; }""",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    report = pk.load(tmp_path).verify(timed=False)
    assert report.ok and set(report.stdout.values()) == {"3"}, report
