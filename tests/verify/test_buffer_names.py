"""A buffer has the name that the user knows it by."""

import porting_kit as pk

WRAPPERS = """
void *raw(size_t bytes) { void *p; cudaMalloc(&p, bytes); return p; }
template <class T> T *zeros(int count) { T *typed = (T *)raw(count * sizeof(T)); cudaMemset(typed, 0, count); return typed; }
struct Vector {
    int *data;
    Vector(int count) { cudaMalloc(&data, count * 4); }
};
struct Sparse {
    int *rows, *values;
    void reserve(int count) { cudaMalloc(&rows, count * 4); cudaMalloc(&values, count * 4); }
};
int trial() { int *own; cudaMalloc(&own, 4); cudaFree(own); return 0; }
int main() {
    int *a = zeros<int>(8), *b = zeros<int>(8), *list[2];
    for (int i = 0; i < 2; ++i) list[i] = zeros<int>(8);
    Vector u(8), v(8);
    Sparse left, right;
    left.reserve(8);
    right.reserve(8);
    int first = trial();
    int second = trial();
}"""  # noqa: E501


def test_behind_wrappers_constructors_and_methods():
    report = pk.loads(WRAPPERS).verify(to="hip", timed=False)
    members = [f"{owner}.{member}" for owner in ("left", "right") for member in ("rows", "values")]
    expected = ["a", "b", "list[i]", "list[i]#2", "u", "v", *members, "own", "own#2"]
    assert list(report.arrays["cuda"]) == list(report.arrays["hip"]) == expected
