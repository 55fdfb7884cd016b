"""Files that a program writes outside its working folder."""

import pytest

import porting_kit as pk

PROGRAM = """#include <cstdlib>
#include <fstream>
#include <string>
__global__ void k(int *x) { *x = 20; }
int main() {
    int *x;
    cudaMallocManaged(&x, 4);
    k<<<1, 1>>>(x);
    cudaDeviceSynchronize();
    std::ofstream("/dev/null") << 1;
    std::ofstream(std::string(getenv("RESULTS")) + "/sum.txt", std::ios::MODE) << *x + 1 << "\\n";
}"""


@pytest.mark.parametrize(
    ("dialect", "mode"),
    [("hip", "trunc"), *(pytest.param(*own, marks=pytest.mark.slow) for own in [("hip", "app"), ("sycl", "trunc")])],
)
def test_they_are_compared(tmp_path, monkeypatch, dialect, mode):
    monkeypatch.setenv("RESULTS", str(tmp_path))
    program = pk.loads(PROGRAM.replace("MODE", mode))
    port = program.translate(dialect).code
    ports = port, port.replace("*x + 1", "*x + 2"), port.replace("/sum.txt", "/other.txt")
    codes = [program.verify(to=dialect, timed=False, **{dialect: own}).reason_codes[dialect][0] for own in ports]
    assert codes == ["all-identical", "wrong-line", "missing-file"]
