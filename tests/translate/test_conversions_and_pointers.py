"""Where the SYCL port steps in, and where it keeps out. test_meaning_in_sycl.py runs such ports."""

import pytest

import porting_kit as pk

FITS = [
    "(int)2.5f",
    "N * 1.5",
    "(int)(threadIdx.x * 0.5f)",
    "(int)ceilf(n / 32.0f)",
    "(unsigned char)fminf(fmaxf(x, 0.0f), 255.0f)",
    "max(0.0f, min(x, 99.0f)) * 2 + 0.5f",
    "(unsigned char)(__saturatef(x) * 255)",
    "static_cast<int>(sqrtf(threadIdx.x))",
    "(int)kept",
    "(bool)x",
]
MAY_NOT_FIT = [
    "(int)x",
    "(int)(n * 2.0f)",
    "(unsigned)(n * 0.5f)",
    "(int)fminf(x, 255.0f)",
    "(unsigned char)fminf(fmaxf(x, 0.0f), 256.0f)",
    "(int)(x < 0 ? 0 : x > 9 ? 9 : x)",  # a NaN passes
    "(int)(1.0f / threadIdx.x)",
    "(int)changed",
]


def clamps(line):
    return any(helper in line for helper in ("saturated<", "device_cast<", "saturating("))


def own_lines(source):
    """Those of the port that come from the CUDA, by their line there."""
    port = pk.loads(source).translate("sycl")
    return {origin: line for line, origin in zip(port.code.split("\n"), port.line_map, strict=False) if origin}


def notes(source):
    return [(note.line, note.id) for note in pk.loads(source).translate("sycl").notes if note.severity != "info"]


def test_a_value_that_plainly_fits_is_converted_as_it_was():
    head = """constexpr int N = 8; __global__ void k(int *out, float x, int n) {
        float kept = fmaxf(fminf(x, 9), 0), changed = fmaxf(fminf(x, 9), 0); changed *= x;\n"""
    lines = own_lines(head + "".join(f"out[0] = {value};\n" for value in FITS + MAY_NOT_FIT) + "}")
    assert [value for line, value in enumerate(FITS + MAY_NOT_FIT, 3) if clamps(lines[line])] == MAY_NOT_FIT


def test_host_code_and_templates_of_integers_keep_their_casts():
    source = """template <class T> __global__ void k(T *x) { int i = x[0]; x[i] = (int)x[1]; }
        int f(float x, long *given) { k<<<1, 1>>>(given); return x; }"""
    assert not any(map(clamps, own_lines(source).values()))


def test_a_template_with_no_instance_clamps_what_may_be_a_real_number():
    """As a kernel that is launched from Python is."""
    lines = own_lines("template <class T> __global__ void k(T *x) {\nint i = x[0];\nx[i] = (T)x[1];\nx[2] = i; }")
    assert [clamps(lines[line]) for line in (2, 3, 4)] == [True, True, False]


def test_a_conversion_that_cannot_be_reached_gets_a_note():
    source = """__device__ int lookup(int i) { return i; }
        #define BOTH(x) (lookup(x) + x)
        __global__ void k(float *x) { x[0] = BOTH(x[1]); }"""
    assert notes(source) == [(3, "float-to-integer")]


@pytest.mark.parametrize(
    ("above", "chosen", "below"),
    [
        ("__device__ int one(int) { return 1; }", "x[1] ? one : +[](int a) { return a; }", ""),
        ("__device__ int one(int) { return 1; } __device__ int one(float) { return 2; }", "one", ""),
        ("", "table[0]", "__device__ int late(int a) { return a; } __global__ void set(F *f) { *f = late; }"),
        ("", "table[0]", ""),
    ],
    ids=["lambda", "overloaded", "declared later", "no target"],
)
def test_a_call_that_cannot_be_made_direct_is_an_error(above, chosen, below):
    source = f"""typedef int (*F)(int); {above}
        __global__ void k(int *x, F *table) {{ F f; f = {chosen}; x[0] = f(1); }}
        {below}"""
    assert notes(source) == [(2, "function-pointer")]


def test_recursion_through_a_pointer_is_an_error():
    source = """typedef int (*F)(int); __device__ int down(int n); __device__ F next = down;
        __device__ int down(int n) { return n ? next(n - 1) : 0; }"""
    assert (2, "function-pointer") in notes(source)


def test_a_program_that_cannot_see_a_failure_gets_plain_calls():
    source = "void f(int device, int *x) { cudaSetDevice(device); cudaMalloc(&x, 4); }"
    code = pk.loads(source).translate("sycl").code
    assert "sycl::malloc_device(4, q)" in code and "last_error" not in code
