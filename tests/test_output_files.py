"""What the commands may replace, and where they write."""

import io
import os
import resource
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import porting_kit as pk
from porting_kit.cli import app

HEADER = """#pragma once
#include "size.h"
inline void wait() { cudaDeviceSynchronize(); }
"""
SOURCE = """#include "util.h"
__global__ void k(int *x) { *x = SIZE; }
int main() { int *x; cudaMallocManaged(&x, 4); k<<<1, 1>>>(x); wait(); printf("%d", *x); }
"""
STORED_RUN = Path(__file__).parent / "verify/format_1.run"
VERIFY = "verify src/a.cu --to hip --no-timing"
# Each command, with the file that it writes in out/.
WRITERS = {
    "translate src/a.cu --to hip -o out/": "a.hip",
    "export src/a.cu --to hip -o out/": "a.hip",
    "run src/a.cu --save out/": "a.run",
    f"{VERIFY} --html out/": "a.html",
    "survey src --names-only --html out/": "survey.html",
    "sweep src/a.cu --to hip --vary SIZE=7 --plot out/": "a.png",
}


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def change(name, old, new):
    put(name, Path(name).read_text().replace(old, new))


def tree():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    put("src/a.cu", SOURCE)
    put("src/util.h", HEADER)
    put("src/size.h", "#define SIZE 7\n")


@pytest.fixture
def kit(monkeypatch):
    """Runs a command in this process, which spares the imports."""
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def call(line, status=0):
        monkeypatch.setattr(sys, "argv", ["porting-kit", *line.split()])
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return call


@pytest.fixture
def refused(kit, monkeypatch):
    """Returns the message of a command that exits 2, having run and written nothing."""

    def call(line):
        before = tree()
        with monkeypatch.context() as patch:
            for name in ("api.steps.verify", "experiments.trials.run_original"):
                patch.setattr(f"porting_kit.{name}", lambda *_: pytest.fail("the run was started"))
            message = kit(line, status=2)
        assert tree() == before
        return message

    return call


@pytest.mark.parametrize(("command", "name"), WRITERS.items())
def test_a_command_replaces_its_own_output_until_that_is_edited(kit, refused, command, name):
    path = Path("out", name)
    kit(command)
    first = path.read_bytes()
    change("src/a.cu", "wait();", "wait(); cudaGetLastError();")
    kit(command.replace("SIZE=7", "SIZE=8"))  # a plot of the same point may come out the same
    assert path.read_bytes() != first and not list(Path("out").glob(".*"))
    path.write_text("mine")
    message = refused(command)
    assert str(path) in message and "--force" in message
    path.chmod(0o640)
    kit(f"{command} --force")
    assert path.read_bytes() != b"mine" and path.stat().st_mode & 0o777 == 0o640


def test_assembly_is_refused_before_the_run(refused):
    put("out/sm_90.ptx", "mine")
    assert "out/sm_90.ptx" in refused(f"{VERIFY} --arch sm_90 --assembly out --html page.html")
    assert "two outputs" in refused(f"{VERIFY} --arch sm_90 --assembly new --html new")


def test_a_file_that_appears_during_the_run_is_kept(kit, monkeypatch):
    monkeypatch.setattr(pk.Report, "to_html", lambda _: put("page.html", "mine") or "page")
    assert "--force" in kit(f"{VERIFY} --html page.html", status=2)
    assert Path("page.html").read_text() == "mine"


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"{VERIFY} --html TARGET", "src/a.cu"),
        (f"{VERIFY} --html TARGET --hip mine/a.hip", "mine/mine.h"),
        (f"{VERIFY} --html TARGET --against old.run", "old.run"),
        (f"{VERIFY} --html TARGET --data data", "data/numbers.svg"),
        ("verify src --html TARGET", "src/compile_commands.json"),
        ("run src/a.cu --save TARGET --stdin old.run", "old.run"),
        ("run src/a.cu --save TARGET -- old.run", "old.run"),
        ("sweep src/a.cu --vary args=data/numbers.svg --plot TARGET", "data/numbers.svg"),
        ("survey src --names-only --html TARGET", "src/util.h"),
        ("translate src/a.cu --to hip -o TARGET", "src/a.cu"),
    ],
)
def test_an_input_is_never_replaced(refused, command, name, link):
    put("mine/a.hip", '#include "mine.h"')
    put("mine/mine.h", "int main() {}")
    put("data/numbers.svg", "1 2 3")
    put("src/compile_commands.json", '[{"directory": ".", "file": "a.cu", "command": "nvcc"}]')
    shutil.copy(STORED_RUN, "old.run")
    if link:
        link(name, name := "link.svg")
    assert f"{name}, which is an input" in refused(command.replace("TARGET", f"{name} --force"))


def test_an_output_in_a_data_folder_does_not_become_an_input(kit):
    for _ in range(2):
        kit(f"{VERIFY} --data src --html src/pages/")
    assert Path("src/pages/a.html").is_file()


def test_a_port_does_not_replace_another_ports_header(kit, refused):
    kit("translate src/a.cu --to hip -o out/a.hip")
    assert "out/util.h belongs to the HIP port" in refused("translate src/a.cu --to sycl -o out/a.sycl.cpp")
    shutil.copytree("src", "other")
    change("other/size.h", "7", "8")
    assert "out/size.h" in refused("translate other/a.cu --to hip -o out/b.hip")
    assert "out/a.hip" in refused("survey src --names-only --html out/a.hip")


def test_a_shared_header_is_kept_even_if_the_record_is_lost(kit, refused, monkeypatch, tmp_path):
    put("src/util.h", '#include "size.h"\ninline void wait() {}\n')
    hip, sycl = (f"translate src/a.cu --to {target} -o out/" for target in ("hip", "sycl"))
    kit(hip)
    kit(sycl)
    change("src/size.h", "7", "8")
    assert "out/size.h belongs to the SYCL port" in refused(hip)

    monkeypatch.setenv("PORTING_KIT_TOOLCHAINS", str(pk.settings.toolchain_folder()))
    monkeypatch.setenv("PORTING_KIT_CACHE", str(tmp_path / "empty"))
    change("src/size.h", "8", "7")
    kit(hip)
    change("src/size.h", "7", "8")
    assert "out/size.h" in refused(hip)


@pytest.mark.parametrize(("output", "main"), [("out/", "out/a.hip"), ("out/b.hip", "out/b.hip"), ("src", "src/a.hip")])
def test_headers_from_above_stay_inside_the_output_folder(kit, output, main):
    Path("src").rename("inc")
    put("src/a.cu", SOURCE.replace('"util.h"', '"../inc/util.h"\n#include "external/inc/util.h"'))
    put("src/external/inc/util.h", "// Another header of that name.\n")
    before = tree()
    kit(f"translate src/a.cu --to hip -o {output}")
    assert all(path.is_relative_to(Path(main).parent) for path, _ in tree().items() - before.items())
    shutil.rmtree("inc")
    assert kit(f"run {main}").endswith("7")


def test_a_written_port_needs_no_include_folder(kit):
    Path("src").rename("inc")
    put("src/a.cu", f"#include <helper_cuda.h>\n{SOURCE}")
    kit("translate src/a.cu -I inc --to hip -o out/a.hip")
    assert kit("run out/a.hip").endswith("7")


def test_a_port_beside_its_cuda_leaves_plain_headers_alone(kit, refused):
    Path("plain.h").write_bytes(b"#define SIZE 7\r\ninline void wait() {}\r\n")
    change("src/a.cu", "util.h", "../plain.h")
    before = tree()
    kit("translate src/a.cu --to hip -o src")
    assert [path for path, _ in tree().items() - before.items()] == [Path("src/a.hip")]
    put("src/b.cu", "int main() {}")
    assert "src/b.cu" in refused("translate src/a.cu --to hip -o src/b.cu")


def test_a_saved_run_is_known_by_its_contents():
    program = pk.load("src/a.cu")
    np.savez("results.npz", x=[1])
    shutil.copy(STORED_RUN, "annotated.run")
    with zipfile.ZipFile("annotated.run", "a") as archive:
        archive.writestr("notes.txt", "mine")
    before = tree()
    for name in ("results.npz", "annotated.run"):
        with pytest.raises(pk.InputError, match=f"(?s){name}.*force=True"):
            program.save_run(name)
    assert tree() == before
    shutil.copy(STORED_RUN, "old.run")
    assert program.save_run("old.run") == "7" and Path("old.run").read_bytes() != STORED_RUN.read_bytes()


def test_python_takes_force():
    program = pk.load("src/a.cu")
    put("out/CMakeLists.txt", "mine")
    put("out/a.run", "mine")
    with pytest.raises(pk.InputError, match="force=True"):
        program.export("out", "hip")
    program.export("out", "hip", force=True)
    program.save_run("out/", force=True)
    assert "add_executable" in Path("out/CMakeLists.txt").read_text() and zipfile.is_zipfile("out/a.run")


def test_a_write_that_fails_leaves_the_earlier_port_whole():
    pk.load("src/a.cu").export("out", "hip")
    change("src/a.cu", "<<<1, 1>>>", "<<<2, 1>>>")
    put("src/size.h", "#define SIZE 7\n" + "// long\n" * 2000)
    program, before = pk.load("src/a.cu"), tree()
    program.translate("hip")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8000, limits[1]))
    try:
        with pytest.raises(OSError):
            program.export("out", "hip")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert tree() == before


def test_stdout_is_written_to_where_the_shell_left_it():
    command = [Path(sys.executable).with_name("porting-kit"), "survey", "src", "--names-only", "--html", "/dev/stdout"]
    piped = subprocess.run(command, check=True, capture_output=True).stdout
    with Path("log").open("w+b", buffering=0) as log:
        log.write(b"earlier\n")
        subprocess.run(command, check=True, stdout=log)
    assert b"</html>" in piped and Path("log").read_bytes() == b"earlier\n" + piped


def test_a_pipe_gets_the_main_file_alone(kit):
    os.mkfifo("pipe")
    with io.FileIO(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        assert "util.h changed too" in kit("translate src/a.cu --to hip -o pipe")
        assert b"hipMallocManaged" in pipe.read() and not Path("util.h").exists()
