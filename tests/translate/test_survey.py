"""A survey says of a file what translating and compiling it does."""

import porting_kit as pk

FILES = {
    "include/lib/scale.h": "__device__ inline int scaled(int x) { return SCALE * x; }",
    "src/plain.cu": '#include "lib/scale.h"\n__global__ void k(int *x) { *x = scaled(*x); }',
    "src/recursive.cu": "\n__device__ int f(int n) { return n ? f(n - 1) : 0; }\n__global__ void k() { f(1); }",
    "src/unbuilt.cu": "__global__ void k() {}\n\n// Each target has one of these names.\nint sycl, hipFree;",
    "src/broken.cu": "__global__ void k() {\n    missing(); }",
    "src/alone.cuh": "__device__ int count() { static int calls; return ++calls; }",
}


def test_a_survey_agrees_with_translation(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    by_names = pk.survey(tmp_path, names_only=True).by_file
    assert {*by_names.hip, *by_names.sycl} == {"ports by itself"}
    survey = pk.survey(tmp_path, defines={"SCALE": 3})
    assert {row.file: (row.hip, row.sycl) for row in survey.by_file.itertuples()} == {
        "include/lib/scale.h": ("ports by itself", "ports by itself"),
        "src/plain.cu": ("ports by itself", "ports by itself"),
        "src/recursive.cu": ("ports by itself", "no counterpart"),
        "src/unbuilt.cu": ("no counterpart", "no counterpart"),
        "src/broken.cu": ("needs a look", "needs a look"),
        "src/alone.cuh": ("ports by itself", "no counterpart"),
    }
    found = {(row.file, row.name): row.line for row in survey.names.itertuples() if row.api == "Trial translation"}
    assert found["src/recursive.cu", "[recursion]"] == found["src/broken.cu", "does not compile"] == 2
    assert found["src/unbuilt.cu", "its port does not compile"] == 4
