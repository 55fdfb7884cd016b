"""Exported ports, built by CMake with the vendors' compilers alone."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, clang, store

pytestmark = pytest.mark.slow

SORTING = """#include <thrust/device_vector.h>
extern "C" int from_c();
int from_cpp();
__global__ void k(int *x) { *x = ZERO; }
int main() {
    thrust::device_vector<int> x(1);
    k<<<1, 1>>>(thrust::raw_pointer_cast(x.data()));
    return x[0] + from_c() + from_cpp();
}
"""
BESIDE = {
    "b.cpp": "int from_cpp() { return ZERO; }",
    "c.c": "#ifdef NDEBUG\n#error\n#endif\nint from_c(void) { return ZERO; }",
    "config.h": "#define ZERO 0",
}


def built(source, *options, **environment):
    cmake = Path(sys.executable).with_name("cmake")
    environment = os.environ | environment | {"PATH": f"{cmake.parent}:{os.environ['PATH']}"}
    for command in (["-G", "Ninja", "-S", source, "-B", source / "build", *options], ["--build", source / "build"]):
        done = subprocess.run(
            [cmake, *command], env=environment, capture_output=True, text=True, timeout=900, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
    return source / "build"


def for_amd():
    options = ["-DCMAKE_HIP_PLATFORM=amd", "-DCMAKE_HIP_ARCHITECTURES=gfx90a"]
    if (debians := Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"))).joinpath("cmake/hip-lang").is_dir():
        # Debian's ROCm lies where CMake does not look, so ask its hipcc.
        asking = [
            "env",
            "HIP_PLATFORM=amd",
            "HIPCC_VERBOSE=1",
            "hipcc",
            "--offload-arch=gfx90a",
            "-fsyntax-only",
            "-xhip",
            os.devnull,
        ]
        _, compiler, *words = shlex.split(subprocess.run(asking, capture_output=True, text=True, check=True).stdout)
        flags = " ".join(word for word in words if word.startswith(("--hip-", "--rocm-")))
        options += [
            f"-DCMAKE_HIP_COMPILER_ROCM_LIB={debians}",
            f"-DCMAKE_HIP_COMPILER={compiler}",
            f"-DCMAKE_HIP_FLAGS={flags}",
        ]
    return options


def program(folder, main, **options):
    for name, text in (BESIDE | {"a.cu": main}).items():
        (folder / name).write_text(text)
    return pk.load(
        *(folder / name for name in ("a.cu", "b.cpp", "c.c")), flags=["-include", str(folder / "config.h")], **options
    )


def test_a_hip_fragment_builds_within_the_users_project(tmp_path):
    main = '#include <zlib.h>\n__global__ void k() { printf("%d", ZERO + MINE); }\n'
    main += "int main() { k<<<1, 1>>>(); return crc32(0, 0, 0); }"
    program(tmp_path, f"#ifndef MINE\n#define MINE 0\n#define NOT_MINE\n#endif\n{main}", libraries="z").export(
        tmp_path / "hip", "hip", fragment=True
    )
    (port := tmp_path / "hip/a.hip").write_text(port.read_text().replace("#define NOT_MINE", "#error"))
    start = "cmake_minimum_required(VERSION 3.21)\nproject(mine LANGUAGES CXX)\nadd_compile_definitions(MINE=1)\n"
    (tmp_path / "CMakeLists.txt").write_text(f"{start}include(hip/hip.cmake)\n")
    assert b"gfx90a" in (built(tmp_path, *for_amd()) / "a_hip").read_bytes()


def test_a_hip_library_builds(tmp_path):
    pk.load(shutil.copy(Path(__file__).with_name("cases") / "library.cu", tmp_path)).export(tmp_path / "hip", "hip")
    assert b"smooth" in (built(tmp_path / "hip", *for_amd(), "-DBUILD_SHARED_LIBS=ON") / "liblibrary.so").read_bytes()


def test_rocthrusts_flags_stay_away_from_plain_cpp(tmp_path):
    # As ROCm's package is, with a header that this older compiler can read.
    (root := tmp_path / "rocm/include/thrust").mkdir(parents=True)
    (root / "version.h").write_text("#define THRUST_VERSION 1")
    (tmp_path / "rocm/rocthrust-config.cmake").write_text(f"""add_library(roc::rocthrust INTERFACE IMPORTED)
        set_target_properties(roc::rocthrust PROPERTIES INTERFACE_INCLUDE_DIRECTORIES {root.parent}
            INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-x hip>")""")
    program(tmp_path, "#include <thrust/version.h>\nint main() { return THRUST_VERSION; }").export(
        tmp_path / "hip", "hip"
    )
    assert (built(tmp_path / "hip", *for_amd(), f"-DCMAKE_PREFIX_PATH={tmp_path / 'rocm'}") / "a").is_file()


def test_onedpls_flags_stay_away_from_the_c_compiler(tmp_path):
    program(tmp_path, SORTING).export(tmp_path / "sycl", "sycl")
    prefix, onedpl = (store.ensure(toolchain, Monitor()) for toolchain in (catalog.DPCPP, catalog.ONEDPL))
    compilers = {"CXX": f"{prefix}/bin/icpx", "CC": "gcc", "CXXFLAGS": " ".join(clang.target_flags(prefix))}
    options = f"-DCMAKE_PREFIX_PATH={onedpl}", "-DCMAKE_CXX_LINK_FLAGS=-fuse-ld=lld -Wl,--allow-shlib-undefined"
    assert (built(tmp_path / "sycl", *options, **compilers) / "a").is_file()


def test_a_port_of_hip_builds_with_nvcc(tmp_path):
    pk.load(shutil.copy(Path(__file__).parents[1] / "from_hip/native.hip", tmp_path)).export(tmp_path / "cuda", "cuda")
    prefix = store.ensure(catalog.NVCC[13], Monitor())
    options = f"-DCMAKE_CUDA_COMPILER={prefix}/bin/nvcc", "-DCMAKE_CUDA_ARCHITECTURES=90"
    assert b"sm_90" in (built(tmp_path / "cuda", *options) / "native").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["hip", "sycl"])
def test_an_export_with_a_library_is_verified_with_its_own_flags(tmp_path, dialect):
    source = """#include <cublas_v2.h>
    int main() {
        float *x, factor = FACTOR;
        cudaMallocManaged(&x, sizeof *x);
        *x = 1;
        cublasHandle_t handle;
        cublasCreate(&handle);
        cublasSscal(handle, 1, &factor, x, 1);
        cudaDeviceSynchronize();
    }"""
    (tmp_path / "main.cu").write_text(source)
    (tmp_path / "Makefile").write_text("main: main.cu\n\tnvcc -DFACTOR=2 main.cu -o main\n")
    program, port = pk.load(tmp_path), tmp_path / "port"
    program.export(port, dialect)
    assert program.verify(to=dialect, timed=False, **{dialect: port}).ok
    build_file = port / "CMakeLists.txt"
    build_file.write_text(build_file.read_text().replace("FACTOR=2", "FACTOR=3"))
    assert program.verify(to=dialect, timed=False, **{dialect: port}).verdicts == {dialect: "different"}


@pytest.mark.slow
@pytest.mark.parametrize("old", [" src/rod.hip", "target_include_directories(main PRIVATE include)"])
def test_an_export_takes_nothing_from_the_original_that_its_build_lacks(tmp_path, old):
    program, build_file = pk.load(Path(__file__).parents[2] / "examples/heat"), tmp_path / "CMakeLists.txt"
    program.export(tmp_path, "hip")
    build_file.write_text(build_file.read_text().replace(old, "", 1))
    assert program.verify(args=[10], to="hip", hip=tmp_path, timed=False).reason_codes["hip"] == ["port-does-not-build"]
