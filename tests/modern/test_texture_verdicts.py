"""What verdicts and the checker see of textures and surfaces, in generated ports and in those that use HIP's own."""

import re
from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation, run_plainly
from porting_kit.engine.targets import architectures_for
from porting_kit.monitor import Monitor
from porting_kit.source import project
from porting_kit.source.files import source_file

LAYERED = Path(__file__).parent / "cases/layered_surface.cu"
MAKERS = """#include <cstdio>
#include <cstring>
cudaArray_t array_of(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags, void *texels) {
    cudaMemcpy3DParms copy = {};
    cudaMalloc3DArray(&copy.dstArray, &format, extent, flags);
    copy.extent = make_cudaExtent(extent.width, extent.height + !extent.height, extent.depth + !extent.depth);
    copy.srcPtr = make_cudaPitchedPtr(texels, extent.width * 4, extent.width, copy.extent.height);
    copy.kind = cudaMemcpyHostToDevice;
    if (texels) cudaMemcpy3D(&copy);
    return copy.dstArray;
}
cudaResourceDesc over(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray, resource.res.array.array = array;
    return resource;
}
cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc how = {}) {
    cudaTextureObject_t made = 0;
    return cudaCreateTextureObject(&made, &resource, &how, nullptr), made;
}
cudaSurfaceObject_t surface_of(cudaArray_t array) {
    const cudaResourceDesc resource = over(array);
    cudaSurfaceObject_t made = 0;
    return cudaCreateSurfaceObject(&made, &resource), made;
}
"""
# Nothing copies the surfaces back.
PAINTING = (
    MAKERS
    + """
__global__ void paint(cudaTextureObject_t layers, cudaTextureObject_t lines,
                      cudaSurfaceObject_t box, cudaSurfaceObject_t row) {
    const int x = threadIdx.x, y = threadIdx.y;
    const float value = tex2DLayered<float>(layers, x - 0.25f, y + 0.5f, 1) + tex1DLayered<float>(lines, x, y);
    surf3Dwrite(value, box, x * 4, y, 1);
    if (y == 0) surf1Dwrite(make_short2(-x, value), row, x * 4);
}
int main() {
    float texels[32];
    for (int i = 0; i < 32; ++i) texels[i] = i * i % 23 + 0.5f;
    const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
    cudaTextureDesc how = {};
    how.filterMode = cudaFilterModeLinear, how.addressMode[0] = how.addressMode[1] = cudaAddressModeBorder;
    how.borderColor[0] = COLOUR;
    const auto layers = texture_of(over(array_of(floats, make_cudaExtent(4, 4, 2), cudaArrayLayered, texels)), how);
    const auto lines = texture_of(over(array_of(floats, make_cudaExtent(8, 0, 4), cudaArrayLayered, texels)));
    cudaArray_t box = array_of(floats, make_cudaExtent(4, 4, 2), cudaArraySurfaceLoadStore, nullptr);
    const cudaChannelFormatDesc pairs = cudaCreateChannelDesc<short2>();
    cudaArray_t row = array_of(pairs, make_cudaExtent(4, 0, 0), cudaArraySurfaceLoadStore, nullptr);
    paint<<<1, dim3(4, 4)>>>(layers, lines, surface_of(box), surface_of(row));
    return cudaDeviceSynchronize();
}"""
)
GATHERING = (
    MAKERS
    + """
__global__ void gather(cudaTextureObject_t plane, float4 *out) { *out = tex2Dgather<float4>(plane, 1, 1, 0); }
int main() {
    float texels[] = {1, 2, 3, 4};
    float4 *out;
    cudaMalloc(&out, sizeof *out);
    const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
    cudaArray_t array = array_of(floats, make_cudaExtent(2, 2, 0), cudaArrayTextureGather, texels);
    gather<<<1, 1>>>(texture_of(over(array)), out);
    return cudaDeviceSynchronize();
}"""
)
PITCHED = (
    MAKERS
    + """
__global__ void show(cudaTextureObject_t rows) { printf("%g\\n", tex2D<float>(rows, 1.75f, 1.5f)); }
int main() {
    float texels[192], *rows;
    for (int i = 0; i < 192; ++i) texels[i] = i;
    cudaMalloc(&rows, sizeof texels);
    cudaMemcpy(rows, texels, sizeof texels, cudaMemcpyHostToDevice);
    for (const size_t pitch : {128, 256}) {
        cudaResourceDesc resource = {cudaResourceTypePitch2D};
        resource.res.pitch2D = {rows, cudaCreateChannelDesc<float>(), 8, 3, pitch};
        cudaTextureDesc how = {};
        how.filterMode = cudaFilterModeLinear;
        show<<<1, 1>>>(texture_of(resource, how));
    }
    return cudaDeviceSynchronize();
}"""
)
BINDLESS = (
    MAKERS
    + """
__constant__ cudaTextureObject_t last;
__global__ void pick(const cudaTextureObject_t *table, float *out) {
    out[threadIdx.x] = tex1D<float>(table[threadIdx.x % 2], threadIdx.x) + tex1D<float>(last, 0);
}
int main() {
    float texels[] = {1, 2, 3, 4, 5, 6, 7, 8}, *out;
    const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
    cudaTextureObject_t made[2], *table;
    for (int i = 0; i < 2; ++i)
        made[i] = texture_of(over(array_of(floats, make_cudaExtent(4, 0, 0), 0, texels + 4 * i)));
    cudaMalloc(&table, sizeof made);
    cudaMalloc(&out, 4 * sizeof(float));
    cudaMemcpy(table, made, sizeof made, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(last, made + 1, sizeof last);
    pick<<<1, 4>>>(table, out);
    return cudaDeviceSynchronize();
}"""
)
FAULTS = (
    MAKERS
    + """
__global__ void use(char fault, cudaTextureObject_t plane, cudaSurfaceObject_t sheet, float *out) {
    const int x = threadIdx.x;
    if (fault == 'r') surf2Dwrite(float(x), sheet, x / 2 * 4, 0);  // race
    if (fault == 'u') out[x] = surf2Dread<float>(sheet, x * 4, 1);  // uninitialized
    if (fault == 'f') out[x] = tex2D<float>(plane, x, 0);  // use-after-free
    if (fault == 'o') surf2Dwrite(1.0f, sheet, x * 4, 2);
    if (fault == 'b') surf2Dwrite(1.0f, sheet, x, 0);
    if (fault == 'l') out[x] = tex2DLayered<float>(plane, x, 0, 0);
    if (fault == '-') surf2Dwrite(tex2D<float>(plane, x, 0), sheet, x * 4, 0);
}
int main(int, char **arguments) {
    float texels[128] = {}, *out;
    cudaMalloc(&out, sizeof texels);
    const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
    cudaArray_t array = array_of(floats, make_cudaExtent(64, 2, 0), 0, texels);
    const cudaTextureObject_t plane = texture_of(over(array));
    const char fault = arguments[1][0];
    if (fault == 'f') cudaFreeArray(array);
    if (fault == 'c') cudaMemcpy2DToArray(array, 8, 0, texels, 256, 256, 1, cudaMemcpyHostToDevice);  // out-of-bounds
    cudaArray_t sheet = array_of(floats, make_cudaExtent(64, 2, 0), cudaArraySurfaceLoadStore, nullptr);
    use<<<1, 64>>>(fault, plane, surface_of(sheet), out);
    return cudaDeviceSynchronize() != cudaSuccess;
}"""
)


def renamed(cuda):
    """As hipify would port it."""
    return "#include <hip/hip_runtime.h>\n" + re.sub(
        "cuda(?=[A-Z])", "hip", cuda.replace("#include <cuda_runtime.h>", "")
    )


def hip_sources(text):
    return project.from_text(source_file("port.hip", text), (), (), (), "c++17")


def judged(cuda, hip):
    # gfx90a, the default for 64 lanes, cannot filter a layered texture.
    arch = "gfx1100,gfx908" if "cudaArrayLayered" in cuda and "cudaFilterModeLinear" in cuda else ""
    report = pk.loads(cuda).verify(to="hip", hip=hip, arch=arch, timed=False)
    return report.verdicts["hip"], report.reasons["hip"]


@pytest.mark.parametrize(
    ("fault", "kind"), [("r", "race"), ("u", "uninitialized"), ("f", "use-after-free"), ("c", "out-of-bounds")]
)
def test_the_checker_sees_texels(fault, kind):
    line = next(number for number, text in enumerate(FAULTS.split("\n"), 1) if text.endswith(f"// {kind}"))
    findings = pk.loads(FAULTS).check(args=[fault]).findings
    assert list(zip(findings.line, findings.kind, strict=True)) == [(line, kind)]


def test_a_right_use_has_no_finding():
    assert pk.loads(FAULTS).check(args=["-"]).ok


@pytest.mark.parametrize(
    ("fault", "words"), [("o", "outside its array"), ("b", "counts bytes"), ("l", "does not match")]
)
def test_a_use_that_a_gpu_refuses_ends_the_kernel(fault, words, run):
    result = run(pk.loads(FAULTS), args=[fault])
    assert result.outcome.status == 1 and words in result.stderr


def test_only_a_port_that_needs_texture_units_avoids_mi300():
    assert architectures_for(pk.loads(PITCHED).translate("hip").sources) == ("gfx1100", "gfx942")
    assert architectures_for(hip_sources(renamed(PITCHED))) == ("gfx1100", "gfx90a")


@pytest.mark.slow
def test_a_generated_port_uses_the_texture_units_where_they_serve():
    """With its software filter broken, only the aligned rows on the GPU that has units come out right."""
    program = pk.loads(PITCHED)
    port = program.translate("hip").code
    report = program.verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "identical"} and "gfx942" in str(report.to_dict())
    broken = port.replace("float sum = -0.0f;", "float sum = 1000;")
    build = backend_for("hip").build(hip_sources(broken), (), Monitor())
    printed = [run_plainly(build, lanes, Invocation(()), Monitor()).stdout.split() for lanes in (32, 64)]
    assert printed == [["1033.25", "65.25"], ["1033.25", "1065.25"]]


@pytest.mark.slow
@pytest.mark.parametrize("cuda", [PAINTING.replace("COLOUR", "0"), LAYERED.read_text()], ids=["painting", "layered"])
def test_hips_own_textures_and_surfaces_are_judged(cuda):
    # HIP reads a surface only through a pointer, takes no boundary mode, and has no default for an array's flags.
    port = re.sub(r"int (\w+) = surf2Dread<int>\(", r"int \1; surf2Dread(&\1, ", renamed(cuda))
    verdict, reason = judged(cuda, port.replace(", hipBoundaryModeZero", "").replace("H, D));", "H, D), 0);", 1))
    assert verdict == "identical", reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cuda", "change", "words"),
    [
        (PAINTING.replace("COLOUR", "0"), ("x * 4, y, 1", "y * 4, x, 1"), "dstArray#3["),
        (PAINTING.replace("COLOUR", "0"), ("row, x * 4", "row, x"), "dstArray#4["),
        (PAINTING.replace("COLOUR", "9"), ("", ""), "dstArray#3["),
        (GATHERING, ("", ""), "out"),
        (PITCHED, ("", ""), "256 bytes"),
    ],
    ids=["transposed", "x-in-texels", "border-colour", "gather", "pitch"],
)
def test_wrong_ports_with_hips_own(cuda, change, words):
    """The last three only change prefixes, where AMD's textures are unlike CUDA's."""
    verdict, reason = judged(cuda, renamed(cuda).replace(*change))
    assert verdict == "different" and words in reason, reason


@pytest.mark.slow
def test_a_wrong_surface_in_sycl_is_found_though_nothing_reads_it():
    program = pk.loads(PAINTING.replace("COLOUR", "9"))
    port = program.translate("sycl").code
    assert program.verify(to="sycl", timed=False).ok
    report = program.verify(to="sycl", sycl=port.replace("x * 4, y, 1", "y * 4, x, 1"), timed=False)
    assert report.verdicts == {"sycl": "different"} and report.reason_codes["sycl"][0] == "wrong-values", report


@pytest.mark.slow
def test_textures_in_device_memory_are_no_results():
    report = pk.loads(BINDLESS).verify(timed=False, probes=True)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    assert report.arrays["cuda"]["out"].tolist() == [6, 11, 8, 13]


@pytest.mark.slow
@pytest.mark.imitated
def test_a_port_builds_without_amds_headers(run):
    assert run(pk.loads(PITCHED), "hip").stdout.split() == ["33.25", "65.25"]


@pytest.mark.slow
def test_gfx90a_cannot_filter_a_volume():
    cuda = """__global__ void k(cudaTextureObject_t volume, float *y) { *y = tex3D<float>(volume, 1, 1, 1); }
    int main() {
        float values[8] = {1, 2, 3, 4, 5, 6, 7, 8}, *y;
        cudaMalloc(&y, 4);
        cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
        cudaResourceDesc resource = {};
        cudaMemcpy3DParms copy = {};
        cudaMalloc3DArray(&copy.dstArray, &format, copy.extent = make_cudaExtent(2, 2, 2), 0);
        copy.srcPtr = make_cudaPitchedPtr(values, 8, 2, 2), copy.kind = cudaMemcpyHostToDevice;
        cudaMemcpy3D(&copy);
        resource.resType = cudaResourceTypeArray, resource.res.array.array = copy.dstArray;
        cudaTextureDesc sampling = {};
        sampling.filterMode = cudaFilterModeLinear;
        cudaTextureObject_t volume;
        if (cudaCreateTextureObject(&volume, &resource, &sampling, nullptr)) return 1;
        k<<<1, 1>>>(volume, y);
    }"""
    program, hip = pk.loads(cuda), "#include <hip/hip_runtime.h>\n" + cuda.replace("cuda", "hip")
    passes = [program.verify(to="hip", hip=hip, arch=arch, timed=False).ok for arch in ("gfx1100", "gfx90a")]
    assert passes == [True, False]
