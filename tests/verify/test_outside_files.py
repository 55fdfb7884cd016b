"""Files that a program writes outside its working folder are compared, and left as they were."""

import shutil
from pathlib import Path

import pytest

import porting_kit as pk

PROGRAM = """#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <unistd.h>
namespace fs = std::filesystem;
__global__ void k(int *x) { *x *= 2; }
int main() {
    const std::string sum = std::string(getenv("RESULTS")) + "/sum.txt";
    int *x;
    cudaMallocManaged(&x, 4);
    std::ifstream(sum) >> *x;
    k<<<1, 1>>>(x);
    cudaDeviceSynchronize();
    std::ofstream("/dev/null") << 1;
    WRITE;
}"""
WAYS = {
    "rewrite": "std::ofstream(sum) << *x + 1",
    "append": 'std::ofstream(sum, std::ios::app) << " " << *x + 1',
    "rename": 'std::ofstream(sum + ".new") << *x + 1; rename((sum + ".new").c_str(), sum.c_str())',
    "temporary": 'std::string own = sum + "XXXXXX"; dprintf(mkstemp(&own[0]), "%d", *x + 1); rename(&own[0], &sum[0])',
    "temporary folder": 'std::string own = sum + "XXXXXX"; mkdtemp(&own[0]); std::ofstream(own + "/x") << *x + 1',
    "left-over temporary": 'std::string own = sum + "XXXXXX.t"; dprintf(mkstemps(&own[0], 2), "%d", *x + 1)',
    "through a hard link": 'link(sum.c_str(), "work.txt"); std::ofstream("work.txt") << *x + 1',
    "empty the folder": 'std::filesystem::remove_all(getenv("RESULTS")); '
    'std::filesystem::create_directory(getenv("RESULTS")); std::ofstream(sum) << *x + 1',
    "link": 'std::ofstream(sum + "~") << *x + 1; link((sum + "~").c_str(), (sum + "2").c_str()); '
    'remove((sum + "~").c_str())',
    "remove": 'remove(sum.c_str()); std::ofstream(sum + ".new") << *x + 1',
}


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.setenv("RESULTS", str(tmp_path))
    (file := tmp_path / "sum.txt").write_text("20")
    before = file.stat().st_mtime_ns
    yield file
    assert ([*tmp_path.iterdir()], file.read_text(), file.stat().st_mtime_ns) == ([file], "20", before)


@pytest.mark.parametrize(
    ("dialect", "way"),
    [
        ("hip", "rewrite"),
        *(pytest.param("hip", way, marks=pytest.mark.slow) for way in [*WAYS][1:]),
        pytest.param("sycl", "rewrite", marks=pytest.mark.slow),
    ],
)
def test_they_are_compared(results, dialect, way):
    program = pk.loads(PROGRAM.replace("WRITE", WAYS[way]))
    port = program.translate(dialect).code
    reports = [
        program.verify(to=dialect, timed=own is port, diagnose=True, **{dialect: own})
        for own in (port, port.replace("*x + 1", "*x + 2"))
    ]
    assert [report.reason_codes[dialect][0] for report in reports] == ["all-identical", "wrong-line"]
    assert "42" in reports[1].reasons[dialect] and "41" in reports[1].reasons[dialect]


@pytest.mark.parametrize("dialect", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_one_that_only_the_port_writes(results, dialect):
    program = pk.loads(PROGRAM.replace("WRITE", "(void)0"))
    port = program.translate(dialect).code.replace("(void)0", WAYS["rewrite"])
    assert program.verify(to=dialect, timed=False, **{dialect: port}).reason_codes[dialect][0] == "extra-file"


def test_without_the_hooks_a_file_that_an_argument_names_is_watched(results, monkeypatch):
    """As on a GPU."""
    monkeypatch.setattr("porting_kit.backends.base.Build.watches_files", False)
    program = pk.loads(PROGRAM.replace("WRITE", 'system(("echo 7 > " + sum).c_str())'))
    port = program.translate("hip").code.replace("echo 7", "echo 9")
    assert program.verify(to="hip", hip=port, args=[results], timed=False).reason_codes["hip"][0] == "wrong-line"


def test_one_that_cannot_be_put_back_is_kept_and_named(tmp_path, monkeypatch):
    (file := tmp_path / "sum.txt").write_text("20")
    monkeypatch.setenv("RESULTS", str(tmp_path))
    program = pk.loads(PROGRAM.replace("WRITE", 'remove(&sum[0]), system(("mkdir " + sum).c_str())'))
    with pytest.raises(pk.InputError, match=f"{file} could not be put back") as raised:
        program.verify(to="hip", timed=False)
    kept = Path(str(raised.value).split()[-1])
    assert kept.read_text() == "20"
    shutil.rmtree(kept.parent)


def test_folders_and_modes_are_put_back_and_a_removal_is_a_difference(tmp_path, monkeypatch):
    def state():
        return {path: (path.lstat().st_mode, path.is_file() and path.read_text()) for path in tmp_path.rglob("*")}

    monkeypatch.setenv("RESULTS", str(tmp_path))
    (tmp_path / "private/empty").mkdir(parents=True)
    for name in ("sum.txt", "private/notes", "plain", "mine"):
        (tmp_path / name).write_text("20")
    (tmp_path / "private").chmod(0o700)
    before = state()
    work = """fs::current_path(getenv("RESULTS"));
        fs::remove_all("private"), std::ofstream("private") << 1;
        fs::remove("plain"), fs::create_directories("plain/deep"), std::ofstream("plain/deep/new") << 2;
        fs::permissions(sum, fs::perms::owner_read), fs::create_symlink(sum, "latest");"""
    program = pk.loads(PROGRAM.replace("WRITE", work))
    port = program.translate("hip").code
    ports = port, port.replace('fs::remove("plain")', 'fs::remove("plain"), fs::remove("mine")')
    codes = [program.verify(to="hip", hip=own, timed=False).reason_codes["hip"][0] for own in ports]
    assert codes == ["all-identical", "extra-file"] and state() == before
