"""The kit's tensors, held against PyTorch's by building one file with each."""

import os
import re
import sys
from pathlib import Path

import pytest
import torch
from torch.utils import cpp_extension

import porting_kit as pk
from porting_kit.source import pytorch
from porting_kit.toolchains import clang

SOURCE = Path(__file__).parent / "cases/operations.cpp"


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_each_operation_gives_and_refuses_what_pytorchs_does(to, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")  # for ninja
    real = cpp_extension.load(f"operations_{to}", [str(SOURCE)], ["-O0", "-w"], build_directory=str(tmp_path))
    torch.manual_seed(0)
    x, y, z, w = (torch.rand(shape) + 0.01 for shape in [(4, 6), (4, 6), (2, 6, 3), (2, 3, 4, 5)])
    functions, options = pk.load(SOURCE).functions, {"to": to, "timed": False}
    report = functions["operations"].verify(
        x, y, z, w, torch.tensor([3, 0, 2, 2, 1]), expected=real.operations, **options
    )
    assert report.ok and report.verdicts[to] == "identical", report
    report = functions["refusals"].verify(x, expected=real.refusals, **options)
    assert report.verdicts == {to: "identical", "numpy": "identical"}, report
    assert report.arrays[to]["return_value"].tolist() == [1] * 15 + [0] * 2


def test_each_header_that_is_covered_is_one_of_pytorchs():
    folders = list(map(Path, cpp_extension.include_paths()))
    headers = [name for names in pytorch.COVERED.values() for name in names]
    # THC comes only with its builds for GPUs.
    assert [name for name in headers if not any((folder / name).is_file() for folder in folders)] == [
        "THC/THCAtomics.cuh"
    ]


def test_each_operation_is_among_those_that_are_held_against_pytorch():
    listed = (clang.INCLUDE / "common/pk/torch/torch_operations.inc").read_text().partition("// Views")[2]
    names = re.findall(r"PK_(?:UNARY|BINARY|SCALED|REDUCTION)\((\w+)|PK_(?:OPERATION|NULLARY)\([^,]+, (\w+)", listed)
    as_operators = {"neg", "mul", "div", "eq", "ne", "lt", "le", "gt", "ge"}
    assert {"".join(name) for name in names} - as_operators <= set(re.findall(r"(\w+)\(", SOURCE.read_text()))
