import ast
import functools
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit import features
from porting_kit.source.files import SourceFile
from porting_kit.translate import TARGETS, helpers, tables, why
from porting_kit.translate.rules import of_name, rule

TESTS = Path(__file__).parent.parent
FOLDERS = "programs", "cases", "features", "libraries", "names", "amd/cases", "translate/meaning"
PROGRAMS = [path for folder in FOLDERS for path in sorted((TESTS / folder).glob("*.cu"))]
IN_CI = "programs", "cases", "features"
LAST_RESORT = "has moved to a neighbouring line"

LESSON = """#include "cuda_runtime.h"
__constant__ int taps[2] = {
    1, 2
};
__device__ int tap(int i) { return taps[i]; }
__global__ void k(int *out) {
    const int size = 32;
    __shared__ int tile[size];
    int x = threadIdx.x;
    int y = blockIdx.y;
    int z = blockDim.z;  // not threadIdx.y
    const int weight = tap(x);
    tile[x] = y + z + weight;
    __syncthreads();
    x = __shfl_down_sync(__activemask(), x, 1);
    atomicAdd(out, x);
}
int main() {
    int *d, h;
    cudaMalloc(&d, 4);
    k<<<1, 32, 0, cudaStreamDefault>>>(d);
    cudaMemcpy(&h, d,
               sizeof h,
               cudaMemcpyDeviceToHost
    );
    puts("cudaFree(d)"); cudaDeviceSynchronize();
}
"""


@functools.cache
def lesson(dialect):
    """The sentences by the text of a line: of the CUDA, and of what the port added."""
    port = pk.loads(LESSON).translate(dialect)
    told = why.explain(SourceFile("cell.cu", LESSON), port.sources.main, port.line_map, port.rules[0], dialect)
    sentences, old, new = told["sentences"], LESSON.split("\n"), port.code.split("\n")
    cuda = {old[int(line) - 1].strip(): [sentences[index] for index in said] for line, said in told["cuda"].items()}
    added = {line.strip(): sentences[index] for first, last, index in told["added"] for line in new[first - 1 : last]}
    return cuda, added


def words_by_line(file, line_map=None):
    words = defaultdict(list)
    for token in file.tokens:
        words[line_map[token.line - 1] if line_map else token.line].append(token.text)
    return words


@pytest.mark.parametrize(
    "path",
    [pytest.param(path, id=path.stem, marks=[pytest.mark.slow] * (path.parent.name not in IN_CI)) for path in PROGRAMS],
)
def test_every_change_has_a_reason_and_nothing_else_has(path):
    program = pk.load(path)
    for dialect in TARGETS:
        port = program.translate(dialect)
        assert "clash" not in {note.id for note in port.notes}
        files = zip(program._parsed.sources.files, port.sources.files, port.line_maps, port.rules, strict=True)
        for old, new, line_map, rules in files:
            told = why.explain(old, new, line_map, rules, dialect)
            assert json.loads(json.dumps(told)) == told and len(set(told["sentences"])) == len(told["sentences"])
            assert not [
                sentence
                for sentence in told["sentences"]
                if LAST_RESORT in sentence or re.search(r"(?<!\w)\{\w+\}|\$", sentence)
            ]
            before, after = words_by_line(old), words_by_line(new, line_map)
            assert set(told["cuda"]) == {str(line) for line in before if before[line] != after[line]}
            assert all(1 <= len(said) <= 3 for said in told["cuda"].values())
            covered = [line for first, last, _ in told["added"] for line in range(first, last + 1)]
            covered = [number for number in covered if new.text.split("\n")[number - 1].strip()]
            lines = zip(new.text.split("\n"), line_map, strict=False)
            assert covered == [number for number, (line, origin) in enumerate(lines, 1) if line.strip() and not origin]


@pytest.mark.parametrize("dialect", TARGETS)
def test_every_name_and_helper_has_words(dialect):
    wording = why.wording_of(dialect)
    assert all(wording.of_rule(rule("helper", name=names[0])) for names in helpers.sections_of(dialect))
    for name in tables.rows(dialect):
        assert "$" not in wording.of_rule(of_name(name, "new")), name


def test_every_rule_has_a_sentence_with_its_fields_and_every_sentence_a_rule():
    sentences = [pair for dialect in TARGETS for pair in why.wording_of(dialect).rules.items()]
    wanted = {id: set(re.findall(r"\{(\w+)\}", sentence)) - {"target"} for id, sentence in sentences}
    used = set()
    for path in [*Path(why.__file__).parent.rglob("*.py"), *features.paths("*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case ast.Call(ast.Name("rule"), [ast.Constant(id)], keywords) if id not in {"name", "helper"}:
                    assert wanted[id] <= {keyword.arg for keyword in keywords}, id
                    used.add(id)
    assert wanted.keys() - used == {"thread-index", "block-index", "block-size", "grid-size"}  # which a table chooses


@pytest.mark.parametrize(
    ("dialect", "line", "beginnings"),
    [
        (
            "sycl",
            "int x = threadIdx.x;",
            ["`threadIdx.x` is `get_local_id(2)`. SYCL counts dimensions from the slowest"],
        ),
        ("sycl", "int y = blockIdx.y;", ["`blockIdx.y` is `get_group(1)`: a block is a work-group"]),
        ("sycl", "int z = blockDim.z;  // not threadIdx.y", ["`blockDim.z` is `get_local_range(0)`"]),
        ("sycl", "__syncthreads();", ["`__syncthreads()` is a barrier for the work-group"]),
        ("sycl", "__global__ void k(int *out) {", ["A kernel becomes a host function"]),
        ("sycl", "k<<<1, 32, 0, cudaStreamDefault>>>(d);", ["SYCL has no `<<<...>>>`."]),
        ("sycl", "__shared__ int tile[size];", ["`__shared__` memory is called local memory in SYCL."]),
        ("sycl", "const int size = 32;", ["The size or type of shared memory depends on this"]),
        ("sycl", "const int weight = tap(x);", ["Shared memory and device variables are not global"]),
        (
            "sycl",
            "x = __shfl_down_sync(__activemask(), x, 1);",
            ["`__shfl_down_sync` becomes the helper `shuffle_down`"],
        ),
        ("sycl", "atomicAdd(out, x);", []),
        ("sycl", "tile[x] = y + z + weight;", []),
        ("sycl", "};", ["SYCL 2020 has no `__constant__` variables."]),
        ("sycl", "cudaMemcpyDeviceToHost", ["SYCL tells a copy's direction from its pointers"]),
        ("sycl", 'puts("cudaFree(d)"); cudaDeviceSynchronize();', ["SYCL waits for a queue and not for a device"]),
        ("hip", '#include "cuda_runtime.h"', ["`<hip/hip_runtime.h>` declares HIP's runtime"]),
        ("hip", "cudaMalloc(&d, 4);", ["`cudaMalloc` is `hipMalloc` in HIP, with the same arguments."]),
        ("hip", "int x = threadIdx.x;", []),
        (
            "hip",
            "x = __shfl_down_sync(__activemask(), x, 1);",
            ["`__shfl_down_sync` becomes HIP's `__shfl_down`, which takes no mask"],
        ),
    ],
)
def test_changed_lines(dialect, line, beginnings):
    assert line in [line.strip() for line in LESSON.split("\n")]
    said = lesson(dialect)[0].get(line, [])
    assert len(said) == len(beginnings) and all(map(str.startswith, said, beginnings)), said


@pytest.mark.parametrize(
    ("code", "beginning"),
    [
        ("sycl::local_accessor<int> tile(size, cgh);", "The `__shared__` memory `tile`."),
        ("config.queue().submit(", "A command group"),
        ("cgh.parallel_for(", "`parallel_for` runs the lambda once for each work-item"),
        ("Type atomicAdd(", "SYCL has no `atomicAdd`. This one is made from `sycl::atomic_ref`"),
        ("using device_atomic", "SYCL makes an access atomic through an `atomic_ref`."),
        ("struct launch {", "Holds what CUDA writes between `<<<` and `>>>`."),
        ("#include <stdio.h>", "The program uses names from `<stdio.h>`."),
    ],
)
def test_added_lines(code, beginning):
    (sentence,) = (sentence for line, sentence in lesson("sycl")[1].items() if code in line)
    assert sentence.startswith(beginning)
