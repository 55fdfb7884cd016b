import cProfile
import json
import pstats

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.source import constants, project
from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.overrides import Overrides
from porting_kit.verify import options

LESSON = """#include <stdio.h>
#define N (1 << 30)
__global__ void fill(int *x) {
    const int TILE = 1024;
    __shared__ int tile[TILE];
    tile[threadIdx.x] = N;
    x[threadIdx.x] = tile[threadIdx.x] + TILE;
}
int main() {
    int *x, host[4];
    cudaMalloc(&x, N * sizeof(int));
    fill<<<1, 4>>>(x);
    cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d\\n", host[3]);
}
"""


def sources(text, name="a.cu", **options):
    return Sources((SourceFile(name, text),), **options)


def found(text):
    return {constant.name: constant.value for constant in constants.listed(sources(text).files)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#define N (2048*2048) // big\n#define M N*N\n#define E 1e6", {"N": "(2048*2048)", "M": "N*N", "E": "1e6"}),
        ("#define M (N + 1)\n#define N 4", {"M": "(N + 1)", "N": "4"}),
        ("static const int a = 1, *p = 0, b{2}, c(3), d = {4}, e[1] = {5};", {"a": "1", "b": "2", "c": "3", "d": "4"}),
        ("constexpr std::size_t n = (size_t)1 << 20;", {"n": "(size_t)1 << 20"}),
        ("const auto n = static_cast<long>(2) * sizeof(float);", {"n": "static_cast<long>(2) * sizeof(float)"}),
        ("typedef float real; const real dt = real(-0.5); dim3 block(4); cudaStream_t s = 0;", {"dt": "real(-0.5)"}),
        ("namespace c { const int n = 2; } int main() { int m = c::n * 2; }", {"n": "2", "m": "c::n * 2"}),
        ("struct S { static const int n = 2; int m = 3; void f() { int k = 4; } };", {"n": "2", "k": "4"}),
        ("void f() { int n = 1; n++; } int main() { int n = 1<<20; s.n = a & n; }", {"n": "1<<20"}),
        ("const int n = 8; void k(int n) { int half = n / 2; }", {"n": "8"}),
        ("void k(int n) { int half = n / 2; } int main() { int n = 8; }", {"n": "8"}),
        ("#ifndef N\n#define N 1\n#endif", {"N": "1"}),
        ("#ifndef A_H\n#define A_H 1\nint f();\n#endif", {}),
        ('#define F(x) 1\n#define G\n#define T (float)\n#define S "1"\n#define A B\n#define B A', {}),
        ("#if A\n#define N f()\n#else\n#define N 4\n#endif", {}),
        ("void k(int d = 1) { const int i = threadIdx.x, j = i + 1; for (int n = 0; n < 4;) {} }", {}),
        ("int main() { int a = 1, b = 2, c = 3, d = a; a += 1; f((void *)&b); cin >> c; }", {}),
        ("template <int N = 4> void f(); __device__ int flag = 0; int g(int); // int n = 3;", {}),
    ],
)
def test_what_is_a_constant(text, expected):
    assert list(found(text).items()) == list(expected.items())


def test_finding_is_linear():
    def calls(count):
        chain = "".join(f"#define C{i} (C{i + 1} + 1)\nvoid f{i}() {{ int n = 1; n++; }}\n" for i in range(count))
        with cProfile.Profile() as profile:
            assert len(found(f"{chain}#define C{count} 1")) == count + 1
        return pstats.Stats(profile).total_calls

    assert calls(4000) < 10 * calls(500)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#define N 4 // four\nint x;", "#define N (1 << 3) // four\nint x;"),
        ("#define N-4", "#define N (1 << 3)"),
        ("#define N (2 * \\\n 2)\nint x;", "#define N (1 << 3) \\\n\nint x;"),
        ("const int N{2 *\n2}, M = N;", "const int N{1 << 3\n}, M = N;"),
        ("#if A\nint N = 1;\n#else\nint N = 2;\n#endif", "#if A\nint N = 1 << 3;\n#else\nint N = 1 << 3;\n#endif"),
        (
            "void f() { int N = 4; } void g() { int N(2*2); }",
            "void f() { int N = 1 << 3; } void g() { int N(1 << 3); }",
        ),
    ],
)
def test_substitution_keeps_the_lines(text, expected):
    assert Overrides(sources(text), {"N": "1 << 3"}).in_original().main.text == expected


@pytest.mark.parametrize(
    ("original", "message"),
    [
        (sources("#define M 1\nconst int K = 2;"), "no constant called N. The constants are: M, K"),
        (sources("#ifndef N\n#define N 4\n#endif", defines=("N=2",)), "-D defines it too"),
        (sources("void f() { int N = 1; }\nvoid g() { int N = 2; }"), r"1 \(int, a.cu:1\) and 2 \(int, a.cu:2\)"),
        (sources("#define N 1\n#undef N\n#define N 2"), "several different definitions"),
    ],
)
def test_a_setting_that_would_not_do_what_it_says_is_refused(original, message):
    with pytest.raises(pk.InputError, match=message):
        Overrides(original, {"N": "8"})


@pytest.mark.parametrize(
    "value", ["", "M", "2^10", "2**10", "1; f()", "(1", "1)", "1 // x", "1\n+2", "1k", "08", True, None, np.inf]
)
def test_a_value_must_be_arithmetic_on_numbers(value):
    with pytest.raises(pk.InputError, match="must be a number"):
        options.Options.checked(constants={"N": value})


def test_settings():
    given = ["N=4", "M = (1 << 4) * 2u", "E=-1e-3f", "N=1'000"]
    assert options.from_words({"constants": given})["constants"] == {"N": "1'000", "M": "(1 << 4) * 2u", "E": "-1e-3f"}
    assert options.Options.checked(constants={"N": np.int64(4), "E": 1e-7}).constants == {"N": "4", "E": "1e-07"}
    with pytest.raises(pk.InputError, match="NAME=VALUE"):
        options.from_words({"constants": ["N"]})


@pytest.mark.parametrize(
    ("original", "port"),
    [
        ("#define N 1024", "#define SIZE 1024"),
        ("#define N 1024", "#define N 1000"),
        ("#define N 1024", "#define N 1024u"),
        ("#define N (1 << 10)", "#define N 1 << 10"),
        ("const int N = 100000;", "const short N = 100000;"),
        ("const long N = 1L << 33;", "const int N = 1L << 33;"),
        ("#define W 2\n#define N (W * W)", "#define W 3\n#define N (W * W)"),
        ("#define W 2.0\n#define N (W * W)", "#define W 3.0\n#define N (W * W)"),
        ("void f() { int N = 4; } void g() { int N = 4; }", "void f() { int N = 4; } void g() { int N = 5; }"),
        ("#if A\n#define N 1\n#else\n#define N 2\n#endif", "#if !A\n#define N 1\n#else\n#define N 2\n#endif"),
    ],
)
def test_a_setting_never_hides_a_mistake_in_a_port(original, port):
    with pytest.raises(pk.InputError, match="cannot set N"):
        Overrides(sources(original), {"N": "8"}).in_port("hip", sources(port, "a.hip"), generated=False)


def test_a_port_may_spell_the_same_number_in_its_own_way():
    overrides = Overrides(sources("#define W 32\n#define N (W << 5)"), {"N": "8"})
    assert overrides.in_port("hip", sources("constexpr size_t N = 1024;"), False).main.text == "constexpr size_t N = 8;"


def test_headers_count_only_where_they_are_included(tmp_path):
    (tmp_path / "sizes.h").write_text("#define N 4\n")
    (tmp_path / "a.cu").write_text('#include "sizes.h"\nint n = N;\n')
    original = project.load([tmp_path / "a.cu"])
    assert [(constant.name, constant.file, constant.line) for constant in constants.listed(original.files)] == [
        ("n", "a.cu", 2),
        ("N", "sizes.h", 1),
    ]
    overrides = Overrides(original, {"N": "8"})
    assert overrides.in_original().files[1].text == "#define N 8\n"
    with pytest.raises(pk.InputError, match="has no constant called N"):
        overrides.in_port("hip", sources("int n = 8;").over(original), False)


def test_a_lesson_is_verified_at_a_smaller_size():
    program = pk.loads(LESSON)
    report = program.verify(constants={"N": 64, "TILE": "2 * 2"}, args=[7], timed=False)
    assert report.ok and report.stdout == dict.fromkeys(["cuda", "hip", "sycl"], "68\n")
    results = report._results
    assert [(constant.name, constant.override) for constant in results.constants] == [("N", "64"), ("TILE", "2 * 2")]
    assert results.args == ("7",) and results.written["cuda"].main.text == LESSON
    assert results.written["sycl"] == program.translate("sycl").sources
    assert results.ports["sycl"].line_map == program.translate("sycl").line_map
    assert program.constants == {"N": "(1 << 30)", "TILE": "1024"}


def test_a_given_port_is_set_and_still_judged():
    program = pk.loads(LESSON)
    wrong = program.translate("hip").code.replace("+ TILE", "- TILE")
    assert program.verify(to="hip", hip=wrong, constants={"N": 64}, timed=False).verdicts == {"hip": "different"}
    with pytest.raises(pk.InputError, match="would hide a difference"):
        program.verify(to="hip", hip=program.translate("hip").code.replace("<< 30", "<< 29"), constants={"N": 64})


def test_a_kernel_launch_takes_constants():
    kernel = pk.loads(LESSON).kernels["fill"][1, 4]
    report = kernel.verify(np.zeros(4, np.int32), to="hip", constants={"N": 1}, timed=False)
    assert report.ok and list(report.arrays["hip"]["x"]) == [1025] * 4


@pytest.mark.slow
def test_the_command_line(cli, tmp_path):
    (path := tmp_path / "lesson.cu").write_text(LESSON)
    for dialect in ("cuda", "hip"):
        assert cli("run", path, "--as", dialect, "--set", "N=64", "--set", "TILE=4").stdout == "68\n"
    result = cli("verify", path, "--to", "hip", "--set", "N=64", "--no-timing", "--json")
    assert result.returncode == 0 and json.loads(result.stdout)["constants"][0]["override"] == "64"
    result = cli("run", path, "--set", "M=1")
    assert result.returncode == 2 and "The constants are: N, TILE" in result.stderr
