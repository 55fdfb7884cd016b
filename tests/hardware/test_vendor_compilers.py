"""The test programs, by the vendors' own compilers."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.backends import vendor
from porting_kit.backends.amd import AmdBackend, find_hipcc
from porting_kit.backends.nvidia import Nvcc, NvidiaBackend, find_nvcc
from porting_kit.devices.device import Device
from porting_kit.errors import BuildError
from porting_kit.monitor import Monitor
from porting_kit.resources import amd, occupancy
from porting_kit.source import libraries
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.compiler import run_tool

TESTS = Path(__file__).parent.parent
PROGRAMS = sorted((TESTS / "programs").glob("*.cu"))
LIBRARIES = [*sorted((TESTS / "libraries").glob("*.cu")), TESTS / "cases/cublas_in_macro.cu"]
CASES = sorted({*(TESTS / "cases").glob("*.cu")} - {*LIBRARIES})
BEYOND_THE_CORE = [
    Path(pk.__file__).with_name("health") / "engine.cu",
    *(
        TESTS / f"features/{name}.cu"
        for name in ("groups", "destructors_and_callbacks", "macros_and_kernel_pointers", "idioms", "language")
    ),
]
# Most of a build is the host's compiler and the linker, which have the same to do for most programs. These are built
# whole, for their streams, symbols, halves, groups and tracing. Calls to a library that is linked always are.
LINKED = [
    *(TESTS / f"{name}.cu" for name in ("programs/shuffle_reduction", "programs/streams", "cases/constant_symbols")),
    *BEYOND_THE_CORE,
]
NOT_LINKED = [path for path in (*PROGRAMS, *CASES) if path not in LINKED]
LINKED_TEMPLATES = {"tiles"}  # for CUB. Thrust is linked in the programs that also call cuBLAS
# The machine's own may have come without its libraries, or be too old to stop early.
FETCHED = Nvcc(catalog.NVCC[13].title, toolchain=catalog.NVCC[13])


def each_of(paths, quick):
    return [pytest.param(path, id=path.stem, marks=[] if path.stem in quick else [pytest.mark.slow]) for path in paths]


def on_nvidia(dialect):
    return NvidiaBackend(dialect, Device("nvidia", "H100", architecture="sm_90"), find_nvcc("sm_90", None, Monitor()))


def on_amd():
    return AmdBackend(Device("amd", "MI200", architecture="gfx90a"), find_hipcc(Monitor()))


def recorded(build):
    return b"__wrap_" in build.executable.read_bytes()


def sources_of(program, dialect):
    return program._parsed.sources if dialect == "cuda" else program.translate(dialect).sources


def compile_only(driver, sources, folder, *action):
    """With a build's own arguments, but only as far as `action` says. Raises what a build would."""
    space = vendor.Workspace(sources, folder)
    for unit in sources.units:
        run_tool([driver.program, *space.arguments(unit, driver), *action], space.cwd, Monitor(), driver.environment)


def compile_by_nvcc(program, dialect, folder):
    """The pass for the device reads the host's code too. The code of Thrust's and CUB's kernels is NVIDIA's affair."""
    sources = sources_of(program, dialect)
    has_templates = {libraries.THRUST, libraries.CUB} & {*libraries.used(sources)}
    action = ["-ptx", "-fdevice-syntax-only"] if has_templates else ["-cubin"]
    compile_only(FETCHED.driver(dialect, "sm_90", False, Monitor()), sources, folder, *action, "-o", "made")


@pytest.mark.parametrize("dialect", ["cuda", "hip"])
@pytest.mark.parametrize("path", each_of(LINKED, {"shuffle_reduction"}))
def test_nvcc_builds_with_the_recorder(path, dialect):
    assert recorded(on_nvidia(dialect).build(sources_of(pk.load(path), dialect), (), Monitor()))


@pytest.mark.parametrize("dialect", ["cuda", "hip"])
@pytest.mark.parametrize("path", each_of(NOT_LINKED, {"histogram"}))
def test_nvcc_compiles(path, dialect, tmp_path):
    compile_by_nvcc(pk.load(path), dialect, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("headers", ["", "#include <thrust/version.h>"], ids=["plain", "templates"])
def test_compiling_alone_finds_mistakes_on_both_sides(headers, tmp_path):
    program = pk.loads(f"""{headers}
        #ifndef __clang__
        template <class T> void on_the_host(T x) {{ x.first(); }}
        template <class T> __global__ void on_the_device(T x) {{ x.second(); }}
        int main() {{ on_the_host(1); on_the_device<<<1, 1>>>(1); }}
        #endif""")
    with pytest.raises(BuildError, match=r"(?s)(?=.*x\.first)(?=.*x\.second)"):
        compile_by_nvcc(program, "cuda", tmp_path)


def test_the_engines_headers_choose_types_and_overloads_as_nvcc_does(run):
    program = pk.load(TESTS / "hardware/as_nvcc.cu")
    assert on_nvidia("cuda").build(program._parsed.sources, (), Monitor()).executable.is_file()
    assert run(program).outcome.status == 0


def test_hipcc_builds_the_port_with_the_recorder():
    port = pk.load(TESTS / "programs/shuffle_reduction.cu").translate("hip")
    assert recorded(on_amd().build(port.sources, (), Monitor()))


@pytest.mark.slow
@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_hipcc_accepts_the_port(path, tmp_path):
    """Its ROCm may be older than the engine's. AMD's code generator has its say in every build for the engine."""
    driver = find_hipcc(Monitor()).driver("gfx90a", False)
    compile_only(driver, pk.load(path).translate("hip").sources, tmp_path, "-c", "-fsyntax-only")


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["cuda", "hip"])
@pytest.mark.parametrize("path", LIBRARIES, ids=lambda path: path.stem)
def test_nvcc_builds_calls_to_libraries(path, dialect, tmp_path):
    program = pk.load(path)
    if path.stem in LINKED_TEMPLATES or any(library.linked for library in libraries.used(program._parsed.sources)):
        backend = replace(on_nvidia(dialect), nvcc=FETCHED, options=("-O0", "-Ofc=max"))
        assert recorded(backend.build(sources_of(program, dialect), (), Monitor()))
    else:
        compile_by_nvcc(program, dialect, tmp_path)


@pytest.mark.slow
def test_several_files_and_the_api_that_nvcc_has_removed(tmp_path):
    program = pk.load(TESTS / "project/compile_commands.json")
    assert recorded(on_nvidia("cuda").build(program._parsed.sources, (), Monitor()))
    # Debian's hipcc comes without OpenMP, which that project uses.
    (tmp_path / "main.cu").write_text("__device__ int one(); __global__ void k(int *x) { *x = one(); }\nint main() {}")
    (tmp_path / "one.cu").write_text("__device__ int one() { return 1; }")
    assert recorded(on_amd().build(pk.load(tmp_path).translate("hip").sources, (), Monitor()))
    old = pk.loads("""__global__ void vote(int *x) { *x = __shfl_down(*x, 1) + __ballot(*x); }
        int main() { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0); cudaMemPrefetchAsync(0, p.clockRate, 0);
                     vote<<<1, p.deviceOverlap>>>(0); cudaThreadSynchronize(); }""")
    assert recorded(on_nvidia("cuda").build(old._parsed.sources, (), Monitor()))


def test_a_files_name_never_reaches_the_compilers_shells(tmp_path):
    folder = tmp_path / "a $(touch ran) 'b', `touch ran`"
    folder.mkdir()
    (folder / "size.h").write_text("#define SIZE 4")
    (main := tmp_path / "é $(touch ran).cu").write_text(
        "#include <size.h>\nint main() { void *x; cudaMalloc(&x, SIZE); }"
    )
    program = pk.load(main, include=[folder])
    for backend, sources in [
        (on_nvidia("cuda"), program._parsed.sources),
        (on_amd(), program.translate("hip").sources),
    ]:
        assert not list(backend.build(sources, (), Monitor()).executable.parent.rglob("ran"))


@pytest.mark.parametrize("architecture", ["gfx942", "gfx1100"])
@pytest.mark.parametrize("path", each_of([*PROGRAMS, *CASES], {"matmul", "shuffle_reduction"}))
def test_amds_compiler_builds_the_port(path, architecture):
    program = pk.load(path)
    result = amd.compile_for(program.translate("hip").sources, architecture, Monitor())
    assert (result.status, result.message) == ("compiled", "")
    assert {kernel.kernel.partition("<")[0] for kernel in result.kernels} == {
        name.rpartition("::")[2] for name in program.kernels
    }


@pytest.mark.slow
def test_hip_python_compiles_a_kernel(tmp_path):
    source = "template <class T> __global__ void twice(T *x) { x[threadIdx.x] *= BY; }"
    job = {"source": source, "kernel": "twice<float>", "architecture": "gfx942", "options": ["-DBY=2"]}
    script = f"""from pathlib import Path
from porting_kit.backends.launcher import HipPython
HipPython._compile({job!r}, Path())"""
    hiprtc = catalog.Toolchain("rocm", "hiprtc", "", "MIT", 120, ("hip-runtime-amd=6.3.3", "rocm-device-libs"))
    libraries = {"LD_LIBRARY_PATH": store.ensure(hiprtc, Monitor()) / "lib"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | libraries, check=True)
    assert (tmp_path / "name").read_text() == "_Z5twiceIfEvPT_"  # by the Itanium ABI
    assert b"amdgcn-amd-amdhsa--gfx942" in (tmp_path / "code").read_bytes()


LIMITS = """#include <vector>
#include <cstdio>
struct Scale {
    float by;
    Scale(const std::vector<float> &from) : by(from[0]) {}
    __device__ float operator()(float x) const { return by * x; }
};
template <int N> __global__ void tiled(float *x, Scale scale) {
    __shared__ float tile[N];
    extern __shared__ float more[];
    more[threadIdx.x] = tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = scale(tile[N - 1 - threadIdx.x]) + more[0];
}
int main() {
    float *x;
    cudaMalloc(&x, 256);
    cudaMemset(x, 0, 256);
    cudaFuncSetAttribute(tiled<64>, cudaFuncAttributeMaxDynamicSharedMemorySize, 80000);
    tiled<64><<<1, 64, 80000>>>(x, Scale({2}));
}
"""


def test_resources_side_by_side_and_a_limit_of_one_vendor(cli, tmp_path):
    (tmp_path / "limits.cu").write_text(LIMITS)
    report = pk.load(tmp_path / "limits.cu").verify(to="hip", device="cpu", arch="sm_90,gfx942", timed=False)
    table, data = report.resources.set_index("architecture"), report.to_dict()
    assert table.kernel.tolist() == ["tiled<64>"] * 2 and table.shared_bytes.tolist() == [80000 + 64 * 4] * 2
    # Two blocks of two warps fit in 228 KB, of the 64 warps that there is room for.
    assert table.occupancy["sm_90"] == 4 / 64 and (table.registers > 0).all()
    assert (
        "On gfx942, tiled<64> needs 80256 bytes of shared memory, and may have 65536. It fits on sm_90."
        in data["remarks"]
    )
    assert data["platforms"]["hip"]["evidence"] == "compiled by AMD's compiler for gfx942, run on the CPU engine"
    assert "// limits.cu:12: __syncthreads();\n    bar.sync" in report.assembly["sm_90"]
    assert "s_barrier" in report.assembly["gfx942"].partition(": __syncthreads();")[2]
    assert "s_barrier" in report.to_html()
    result = cli(
        "verify", "limits.cu", "--to=hip", "--device=cpu", "--arch=sm_90,gfx942", "--assembly=out", cwd=tmp_path
    )
    assert "occupancy" in result.stdout and (tmp_path / "out/sm_90.ptx").read_text() == report.assembly["sm_90"]


@pytest.mark.slow
def test_a_spill_on_one_vendor_and_a_port_that_amd_refuses():
    source = """__global__ void __launch_bounds__(1024, 2) crowded(float *x) {
        float kept[64];
        for (int i = 0; i < 64; ++i) kept[i] = ((volatile float *)x)[i];
        for (int i = 0; i < 64; ++i) ((volatile float *)x)[i] = kept[63 - i] * kept[i];
    }
    int main() { float *x; cudaMalloc(&x, 256); cudaMemset(x, 0, 256); crowded<<<1, 1>>>(x); }"""
    program, options = pk.loads(source), {"to": "hip", "device": "cpu", "timed": False}
    # Two blocks of 1024 threads leave each 32 of NVIDIA's registers, and one block leaves each 128 of AMD's.
    (remark,) = program.verify(arch=["sm_80", "gfx90a"], **options).to_dict()["remarks"]
    assert remark.startswith("crowded spills") and remark.endswith("on sm_80, not on gfx90a.")
    port = program.translate("hip").code.replace(
        "float kept[64];", "\n#ifdef __AMDGCN__\n#error no\n#endif\nfloat kept[64];"
    )
    report = program.verify(hip=port, arch="gfx90a", **options)
    assert report.verdicts == {"hip": "inconclusive"} and "does not build" in report.reasons["hip"]
    assert [result["status"] for result in report.to_dict()["compiled"]] == ["refused"]


def test_occupancy_follows_nvidias_guide():
    # The best practices guide works these out for compute capability 7.0 and 37 registers.
    assert occupancy.of("sm_70", 128, 37, 0, None) == (0.75, "")
    assert occupancy.of("sm_70", 320, 37, 0, None) == (0.625, "")
    assert occupancy.of("sm_80", 1024, 65, 0, None)[1].startswith("needs 73728 registers")
    assert occupancy.of("gfx90a", 256, 128, 0, waves=4) == (0.5, "")
    with pytest.raises(pk.InputError, match="not an architecture"):
        pk.loads("int main() {}").verify(arch="sm_90; rm")


@pytest.mark.parametrize(
    ("kernels", "launches", "architecture", "status"),
    [
        (
            "template <int (*F)(int)> __global__ void k(int *x) { *x = F(1); }",
            "k<next><<<1, 1>>>(x);",
            "gfx942",
            "compiled",
        ),
        (
            "template <class T> __global__ void k(int *x) {}",
            "struct Own {}; k<Own><<<1, 1>>>(x);",
            "gfx942",
            "compiled",
        ),
        ("__global__ void k(int *x) {}", "k<<<1, 1>>>(x);", "gfx999", "not compiled"),
    ],
)
def test_amds_compiler_takes_any_instance_of_a_kernel(kernels, launches, architecture, status):
    text = f"__device__ int next(int a) {{ return a + 1; }}\n{kernels}\nint main() {{ int *x = 0; {launches} }}"
    result = amd.compile_for(pk.loads(text).translate("hip").sources, architecture, Monitor())
    assert result.status == status, result.message
