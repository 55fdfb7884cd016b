"""Which lines of a port count as its own, and so must have run."""

from dataclasses import replace

import pytest

import porting_kit as pk
from porting_kit.experiments.unrun_code import departures
from porting_kit.source import project

KERNELS = """#include <cuda_runtime.h>
#define SCALE 2
__global__ void k(int *x) {
    if (x[0] < 0)
        x[1] = SCALE * x[0];
}
"""


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("", "", set()),
        ("x[0] < 0)\n       ", "x[0]<0)  /* below */", set()),
        ("x[1] =", "x[2] =", {5}),
        ("SCALE 2", "SCALE 3", {2, 5}),
    ],
)
@pytest.mark.parametrize("name", ["kernels.hip", "kernels.cu", "kernels.cpp"])
def test_only_other_tokens_depart_whatever_the_file_is_called(tmp_path, name, old, new, lines):
    (tmp_path / "port").mkdir()
    (tmp_path / "main.cu").write_text("int main() {}")
    (tmp_path / "kernels.cu").write_text(KERNELS)
    program = pk.load(tmp_path / "main.cu", tmp_path / "kernels.cu")
    translation = program.translate("hip")
    (tmp_path / "port/main.hip").write_text(translation.code)
    (tmp_path / "port" / name).write_text(translation.files["kernels.hip"].replace(old, new))
    port = project.load([tmp_path / "port/main.hip", tmp_path / "port" / name])
    assert departures(program._parsed.sources, translation, port).port == {(name, line) for line in lines}


HOST = "".join(f"int host{number} = {number};\n" for number in range(9))
FIRST, SECOND = "    if (x[0] < 0) x[1] = 1;\n", "    if (x[0] < 1) x[1] = 2;\n"


@pytest.mark.parametrize(("body", "departing"), [(FIRST + SECOND, 0), (SECOND + FIRST, 1)])
def test_a_kernel_may_move_past_host_code_but_keeps_its_own_order(tmp_path, body, departing):
    start = "__global__ void k(int *x) {\n"
    program = pk.loads(f"{start}{FIRST}{SECOND}}}\n{HOST}")
    (tmp_path / "port.hip").write_text(f"{HOST}{start}{body}}}\n")
    sides = program._parsed.sources, program.translate("hip"), project.load([tmp_path / "port.hip"])
    kernel = {("port.hip", 11), ("port.hip", 12)}
    assert kernel <= departures(*sides).port
    assert len(kernel & departures(*sides, kernels=kernel).port) == departing


def test_a_line_departs_if_the_build_gives_its_macro_another_value():
    program = pk.loads(KERNELS.replace("#define SCALE 2", ""), defines=["SCALE=2"])
    translation = program.translate("hip")
    found = departures(program._parsed.sources, translation, replace(translation.sources, defines=("SCALE=3",)))
    assert {line for _, line in found.port} == {5}
