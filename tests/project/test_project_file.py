"""porting-kit.toml, and exporting what was verified."""

from xml.etree import ElementTree

import pytest

import porting_kit as pk
from porting_kit.verify import project_file
from porting_kit.workbench.bench import Bench

SOURCE = """#include <cstdio>
#include <cstdlib>
__global__ void k(int n) { printf("%d", n * SCALE + 1); }
int main(int argc, char **argv) { k<<<1, 1>>>(atoi(argv[1])); cudaDeviceSynchronize(); }
"""
LISTED = """to = "hip"
defines = {SCALE = 10}

[programs.right]
sources = "src/a.cu"
args = [4]

[programs.own]
sources = ["src/a.cu"]
hip = "own.hip"
inputs.zero.args = [0]
inputs.two.args = [2]

[programs."broken <1>"]
sources = "src/absent.cu"
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.cu").write_text(SOURCE)
    (tmp_path / "own.hip").write_text(
        "#include <hip/hip_runtime.h>\n" + SOURCE.replace("cuda", "hip").replace("n * ", "n * n * ")
    )
    (tmp_path / project_file.NAME).write_text(LISTED, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.chdir(tmp_path / "src")
    return tmp_path


def test_verify_runs_them_all_and_writes_junit(folder, cli):
    done = cli("verify", "--junit", "out.xml", cwd=folder / "src")
    assert done.returncode == 1 and done.stdout.splitlines()[-1] == "2 identical, 1 different, 1 error", done
    suite = ElementTree.parse(folder / "src/out.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["4", "1", "1"]
    outcomes = {case.get("classname"): case[0].tag for case in suite}
    assert outcomes == {"right": "system-out", "own/zero": "system-out", "own/two": "failure", "broken <1>": "error"}
    assert cli("verify", "right", "own/zero", cwd=folder).returncode == 0


def test_a_command_and_the_magic_take_a_programs_options_unless_they_have_their_own(folder, cli):
    assert cli("run", "a.cu", cwd=folder / "src").stdout == "41"
    assert cli("run", "right", "-D", "SCALE=3", "--", "2", cwd=folder).stdout == "7"
    assert Bench("a.cu --no-timing", None).verify({}).stdout == {"cuda": "41", "hip": "41"}


def test_an_option_that_is_typed_stands_even_with_its_default_value(folder, cli):
    (folder / project_file.NAME).write_text("timeout = 1e-9\n" + LISTED)
    assert [cli("run", "right", *words, cwd=folder).returncode for words in ([], ["--timeout", "60"])] == [124, 0]
    assert [Bench(line, None).given.timeout for line in ("a.cu", "a.cu --timeout=60")] == [1e-9, 60]


def test_run_and_check_take_the_port_that_verify_does(folder, cli):
    assert cli("run", "own", "--as", "hip", "--", "2", cwd=folder).stdout == "41"
    (folder / "bad.hip").write_text((folder / "own.hip").read_text().replace("<<<1, 1>>>", "<<<1, 2048>>>"))
    assert "launch-config" in cli("check", "right", "--hip", "bad.hip", cwd=folder).stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[programs.a]\nsources = ", "line 2|end of document"),
        ('rtol = 1\n[programs.a]\nargs = ["x"]', "programs.a: has no sources"),
        ('[programs.a]\nsources = "a.cu"\nrtoll = 1', "Is it rtol"),
        ('[programs.a]\nsources = "a.cu"\nrtol = "1"', "programs.a: rtol: Expected `float`"),
        ('[programs.a]\nsources = "a.cu"\ninputs.b.std = "c++20"', "std belongs to the program"),
        ("rtol = 1", "needs a table for each of its programs"),
    ],
)
def test_a_mistake_in_it_is_named(tmp_path, text, message):
    (tmp_path / project_file.NAME).write_text(text)
    with pytest.raises(pk.InputError, match=message):
        project_file.read(tmp_path / project_file.NAME)


def test_export_takes_the_users_own_port_and_never_replaces_it(folder, cli):
    assert cli("export", "own", "--to", "hip", "-o", "out", cwd=folder).returncode == 0
    own = (folder / "own.hip").read_text()
    assert (folder / "out/own.hip").read_text() == own and "SCALE=10" in (folder / "out/CMakeLists.txt").read_text()


def test_export_takes_the_edits_of_the_workbench(folder, cli):
    Bench("a.cu --no-timing", None, in_tab=True).verify({})
    port = folder / "src/a.hip"
    port.write_text(port.read_text() + "// mine\n")
    assert cli("export", "a.cu", "--to", "hip", "-o", "../out", "--fragment", cwd=folder / "src").returncode == 0
    assert (folder / "out/a.hip").read_text().endswith("// mine\n")
    assert "add_executable(a_hip ${CMAKE_CURRENT_LIST_DIR}/a.hip)" in (folder / "out/hip.cmake").read_text()
    Bench("a.cu edited --no-timing", None).verify(names := {})
    names["edited"].export(folder / "again", "hip")
    assert (folder / "again/a.hip").read_text().endswith("// mine\n")
