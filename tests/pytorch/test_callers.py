"""A port must serve the original's callers: on their stream, by the same names, and with the same memory."""

import runpy
import shutil

import pytest
import setuptools
import torch
from torch.utils import cpp_extension

import porting_kit as pk
from tests.pytorch.test_extensions import CASES, SLOW

X = torch.linspace(0, 1, 20).reshape(4, 5)
EARLY = "total.to(torch::kCPU, torch::kInt, true)"


@pytest.fixture(scope="module")
def operators():
    return pk.load(CASES / "operators.cu")


def edited(program, name, old, new, x=X, to="hip"):
    port = program.translate(to).code
    assert old in port
    given = (x, 3.0) if name.startswith("scale") else (x,)
    return program.functions[name].verify(*given, to=to, timed=False, diagnose=False, **{to: port.replace(old, new)})


@SLOW
@pytest.mark.parametrize(
    ("name", "old", "new", "verdict"),
    [
        ("count", "sizeof(int), stream)", "sizeof(int), 0)", "different"),
        ("count", "total.to(torch::kCPU)", EARLY, "different"),
        ("scale", "return y;", "return y.t().contiguous().t();", "different"),
        ("twice_", "(scale(x, 2))", "(scale(x, 2)).clone()", "different"),
        ("scale", 'py::arg("a") = 2.0', 'py::arg("a") = 7.0', "different"),
        ("scale", 'py::arg("a")', 'py::arg("b")', "different"),
        ("scale_op", "float a)", "int a)", "different"),
        ("scale_op", "(mine,", "(other,", "different"),
        ("scale", "x.contiguous()", "x", "inconclusive"),
        ("scale", "const c10::cuda::CUDAGuard guard(x.device());", "", "inconclusive"),
        ("count", "total.to(torch::kCPU);", f"{EARLY}; stream.synchronize();", "identical"),
        ("scale_op", "x, float a) -> Tensor", "x,float a)->Tensor", "identical"),
    ],
)
def test_an_edit_that_a_caller_may_notice(operators, name, old, new, verdict):
    report = edited(operators, name, old, new)
    assert report.verdicts == {"hip": verdict}, report


@SLOW
def test_a_strided_argument_settles_whether_strides_are_seen_to(operators):
    assert edited(operators, "scale", "x.contiguous()", "x", X.T).verdicts == {"hip": "different"}
    assert edited(operators, "scale", "x.contiguous()", "x.reshape(-1)", X.T).ok


@SLOW
def test_an_original_that_leaves_the_current_stream_is_called_on_the_default_one(operators):
    program = pk.loads(operators.code.replace("sizeof(int), stream)", "sizeof(int), 0)"))
    for own, stream in ((program, "the default one"), (operators, "another")):
        report = own.functions["count"].verify(X, expected=lambda x: int((x > 0.5).sum()), to="hip", timed=False)
        assert report.ok and any(f"with {stream} as" in line for line in report.basis["hip"]), report


def test_an_export_keeps_the_modules_name_and_never_replaces_its_script(tmp_path, monkeypatch):
    package = shutil.copytree(CASES / "package", tmp_path / "package")
    script = (package / "setup.py").read_text().replace('Extension("scatter"', 'Extension("ops._C"')
    (package / "setup.py").write_text(script)
    program = pk.load(package)
    with pytest.raises(pk.InputError, match="is an input"):
        program.export(package, "hip", force=True)
    assert (package / "setup.py").read_text() == script
    program.export(tmp_path / "hip", "hip")
    names = []
    monkeypatch.setattr(setuptools, "setup", lambda **_: None)
    monkeypatch.setattr(cpp_extension, "CUDAExtension", lambda name, *_, **__: names.append(name))
    runpy.run_path(tmp_path / "hip/setup.py")
    assert names == ["ops._C"]
