"""Virtual calls and the device's heap in SYCL. cases/device_objects.cu has what they must compute."""

from pathlib import Path

import pytest

import porting_kit as pk

OBJECTS = Path(__file__).with_name("cases") / "device_objects.cu"
slow = pytest.mark.slow

CHAIN = """#include <cstdio>
struct Link { __device__ virtual int length() const { return threadIdx.x; } };
struct Longer : Link {
    const Link *rest;
    __device__ Longer(const Link *rest) : rest(rest) {}
    __device__ int length() const override { return 1 + rest->length(); }
};
__global__ void measure(int count, int *out) {
    const Link *chain = new Link;
    for (int i = 0; i < count; ++i) chain = new Longer(chain);
    out[threadIdx.x] = chain->length();
    if (threadIdx.x == 0) out[2] = malloc(64 << 20) == nullptr;
}
int main(int, char **arguments) {
    int *out, host[3];
    cudaMalloc(&out, sizeof host);
    measure<<<1, 2>>>(atoi(arguments[1]), out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d %d %d", host[0], host[1], host[2]);
}"""

RACING = """__global__ void make(int **made) { *made = new int(0); }
__global__ void count(int **made) { **made += 1; }
__global__ void count_safely(int **made) { atomicAdd(*made, 1); }
int main() {
    int **made;
    cudaMalloc(&made, sizeof *made);
    make<<<1, 1>>>(made), count_safely<<<2, 1>>>(made), count<<<2, 1>>>(made);
}"""

SHAPES = """#pragma once
struct Shape {
    __host__ __device__ virtual int area() const = 0;
    __host__ __device__ virtual ~Shape() {}
};
struct Square : Shape {
    int side;
    __host__ __device__ Square(int side) : side(side) {}
    __host__ __device__ int area() const override;
};
void make(Shape **shape);
"""
MAKING = """#include "shapes.h"
__host__ __device__ int Square::area() const { return side * side; }
__global__ void build(Shape **shape) { *shape = new Square(7); }
void make(Shape **shape) { build<<<1, 1>>>(shape); }
"""
USING = """#include <cstdio>
#include "shapes.h"
__global__ void store(int *out, int value) { *out = value; }
__global__ void use(Shape **shape, int *out) { store<<<1, 1>>>(out, (*shape)->area()); delete *shape; }
int main() {
    Shape **shape, *on_host = new Square(3);
    int *out, host;
    cudaMalloc(&shape, sizeof *shape), cudaMalloc(&out, sizeof host);
    make(shape);
    use<<<1, 1>>>(shape, out);
    cudaMemcpy(&host, out, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d %d", host, on_host->area());
    delete on_host;
}"""


def test_the_sycl_port_of_the_case_keeps_its_meaning(run):
    case = OBJECTS.with_name("device_virtuals.cu")
    assert run(pk.load(case), "sycl").stdout == case.with_suffix(".out").read_text()


def test_the_checker_finds_a_race_in_the_heap():
    found = pk.loads(RACING).check().findings
    assert list(zip(found.line, found.kind, strict=True)) == [(2, "race")]


@slow
def test_too_deep_a_call_is_not_passed_over_and_a_full_heap_gives_null(run):
    program = pk.loads(CHAIN)
    assert run(program, "sycl", args=["16"]).stdout == "16 17 1"
    deeper = run(program, "sycl", args=["17"])
    assert "VIRTUAL_DEPTH" in deeper.stdout and deeper.outcome.status != 0


@slow
def test_classes_and_the_heap_are_shared_by_source_files_and_work_on_the_host(tmp_path):
    for name, text in {"shapes.h": SHAPES, "making.cu": MAKING, "using.cu": USING}.items():
        (tmp_path / name).write_text(text)
    report = pk.load(tmp_path).verify(timed=False)
    assert report.ok, report
    assert report.stdout["sycl"] == "49 9"


@slow
@pytest.mark.parametrize(
    ("right", "wrong"),
    [("polymorphic<Animal, true>", "polymorphic<Animal, false>"), ("Sum, public dynamic_class<Doubled>", "Sum")],
    ids=["destructor-not-virtual", "class-not-numbered"],
)
def test_a_wrong_port_is_different(right, wrong):
    program = pk.load(OBJECTS)
    code = program.translate("sycl").code
    assert right in code
    assert program.verify(to="sycl", sycl=code.replace(right, wrong), timed=False).verdicts == {"sycl": "different"}


def test_what_cannot_be_made_direct_is_refused():
    source = """struct A { __device__ virtual int f() { return 1; } __device__ virtual ~A() {} };
        struct B { __device__ virtual int g() { return 2; } };
        struct Both : A, B {};
        struct Shared : virtual A {};
        template <class Base> struct Mixed : Base { __device__ int f() { return 3; } };
        struct Owner : A { A *other; __device__ ~Owner() { delete other; } };
        __device__ int ask(B *b) { return b->g(); }
        struct Asking : B { B *next; __device__ int g() override { return ask(next); } };
        __global__ void k(A *a, B *b, int *out) { struct Local : A {}; *out = a->f() + ask(b); delete a; }
        bool is_owner(A *a) { return dynamic_cast<Owner *>(a); }"""
    notes = pk.loads(source).translate("sycl").notes
    assert [note.line for note in notes if note.id == "virtual-call"] == [2, 3, 4, 5, 6, 9, 10]


def test_a_constructor_that_makes_its_like_is_recursion():
    source = """struct Tree {
        Tree *left;
        __device__ Tree() : left(nullptr) {}
        __device__ Tree(int, int) : left(new Tree) {}
        __device__ Tree(int depth) { left = depth ? new Tree(depth - 1) : nullptr; }
    };"""
    assert [note.line for note in pk.loads(source).translate("sycl").notes if note.id == "recursion"] == [5]


def test_classes_that_only_the_host_calls_are_left_alone():
    classes = "struct A { virtual int f() { return 1; } };\nstruct B : A { int f() override { return 2; } };"
    source = classes.replace("int f", "__host__ __device__ int f") + "\nint main() { return A(B()).f(); }"
    assert classes in pk.loads(source).translate("sycl").code
