import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import porting_kit as pk
from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.tokens import arguments, tokenize
from porting_kit.translate import rendering
from porting_kit.translate.edits import Edits

CLEAN = "// café\n#define FILL(x) \\\n\tx[threadIdx.x] = 1\n__global__ void k(int *x) { /* é */ FILL(x); }\n"
FRAGMENTS = [
    *"(){}[]<>#\"'\\/*\n\t ,;é",
    "//",
    "/*",
    "*/",
    "<<<",
    ">>>",
    "name",
    "1.5e-3f",
    'R"x(',
    ')x"',
    "#include ",
    "#if",
]


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_any_text_comes_through_the_editor_unchanged(text):
    file = SourceFile("any.cu", text)
    assert "\n".join(line.text for line in rendering.render(Edits(Sources((file,)), None), file)[0]) == text
    lines = text.split("\n")
    assert all(lines[token.line - 1][token.column - 1] == token.text[0] for token in file.tokens)


@pytest.mark.parametrize(
    ("call", "count"),
    [
        ("f()", 0),
        ("f(g(1, 2), {3, 4})", 2),
        ("f(Pair<4, 8>::value, 1)", 2),
        ("f(a < b, c > d)", 2),
        ("f(\",\", ',')", 2),
    ],
)
def test_arguments_are_split_at_the_right_commas(call, count):
    assert len(arguments(tokenize("", call)[1])) == count


@pytest.mark.parametrize(
    "saved",
    [CLEAN.replace("\n", "\r\n").encode(), b"\xef\xbb\xbf" + CLEAN.encode(), CLEAN.encode("latin-1")],
    ids=["crlf", "bom", "latin-1"],
)
def test_a_file_as_people_save_it_gives_the_same_port(saved, tmp_path):
    path = tmp_path / "Week 3: l'été" / "-my kernel.cu"
    path.parent.mkdir()
    path.write_bytes(saved)
    code = pk.load(path).translate("sycl").code.replace("\udce9", "é")
    assert code == pk.loads(CLEAN).translate("sycl").code


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"", "has no code"),
        (b"\x7fELF\0\0", "binary"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        ("int main() {\n puts(\u201chi\u201d); }".encode(), r"bad\.cu:2: .* typographic"),
        (b" " * (8 << 20) + b";", "limit of 8 MB"),
    ],
    ids=["empty", "binary", "utf-16", "quotes", "large"],
)
def test_unusable_input_is_refused_with_its_cause(saved, message, tmp_path):
    (tmp_path / "bad.cu").write_bytes(saved)
    with pytest.raises(pk.InputError, match=message):
        pk.load(tmp_path / "bad.cu")


@pytest.mark.parametrize(
    "line", ["undefined_name();", "int *p; cudaMalloc(p, 4);", "std::vector<int &> v;", "atomicAdd((int *)0, 1);"]
)
def test_a_compile_error_points_at_the_users_line(line):
    with pytest.raises(pk.BuildError) as caught:
        pk.loads(f"#include <vector>\nint main() {{\n{line}\n}}")
    assert str(caught.value).startswith("cell.cu:3: error: ")
    assert "/include/" not in str(caught.value)


def test_no_break_spaces_from_a_web_page_are_spaces():
    text = "__global__ void k(int *x) { __shared__ int s[2]; x[0] = s[threadIdx.x]; }"
    pasted = pk.loads(text.replace(" ", "\u00a0")).translate("sycl").code
    assert pasted.split() == pk.loads(text).translate("sycl").code.split()


def test_headers_defines_and_include_folders(tmp_path):
    for folder in ("common", "library", "chapter 1"):
        (tmp_path / folder).mkdir()
    (tmp_path / "common/kernel.h").write_text("__global__ void k(int *x) { x[threadIdx.x] = N * FACTOR; }")
    (tmp_path / "library/factor.h").write_text("#define FACTOR 3")
    main = tmp_path / "chapter 1/main.cu"
    main.write_text(
        '#include <factor.h>\n#include "../common/kernel.h"\nint main() { int *x; cudaMalloc(&x, 8); k<<<1, 2>>>(x); }'
    )
    report = pk.load(main, include=[tmp_path / "library"], defines={"N": 7}).verify(timed=False)
    assert report.ok, report
    assert report.arrays["sycl"]["x"].tolist() == [21, 21]


def test_chevrons_with_spaces_in_them_are_a_launch(run):
    program = pk.loads("""#include <vector>
        template <class T> int &operator<<(int &, const std::vector<T> &);
        template <class T> struct Box { friend int &operator<< <T>(int &, const std::vector<T> &); };
        __global__ void say(int n) { printf("%d ", n); }
        int main() {
            std::vector<std::vector<std::vector<int>> > (nested);
            say << <1, 4 >> 1 >> > (7);
            say<<<1, 1>> >(8);
        }""")
    assert run(program).stdout == run(program, "hip").stdout == "7 7 8 "
