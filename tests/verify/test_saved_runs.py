"""A run of the original that travels as a file."""

import json
import os
import zipfile
from pathlib import Path

import pytest

import porting_kit as pk

SOURCE = """#include <cstdio>
#include <cstdlib>
#define N 64
__global__ void ramp(float *x, float step) { x[threadIdx.x] = step * threadIdx.x; }
int main(int, char **argv) {
    float host[N], *x;
    cudaMalloc(&x, sizeof host);
    ramp<<<1, N>>>(x, atof(argv[1]));
    cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
    printf("%g after %ld ticks\\n", host[6], (clock(), clock()));
}
"""
STORED = Path(__file__).with_name("format_1.run")


def test_a_saved_run_takes_the_place_of_the_original(cli, tmp_path):
    (tmp_path / "ramp.cu").write_text(SOURCE)
    saving = cli("run", "ramp.cu", "--save", "ramp.run", "--", "0.5", cwd=tmp_path)
    assert saving.returncode == 0 and saving.stdout.startswith("3 after")
    # As a student might have it: another name, a comment, and Windows' line ends.
    (tmp_path / "mine.cu").write_bytes(b"// mine\r\n" + SOURCE.replace("\n", "\r\n").encode())
    result = cli("verify", "mine.cu", "--to=hip", "--against=ramp.run", "--json", "--", "0.5", cwd=tmp_path)
    report = json.loads(result.stdout)
    assert result.returncode == 0 and report["platforms"]["cuda"]["saved_in"] == "ramp.run"
    assert [timing["dialect"] for timing in report["timings"]] == ["cuda", "hip"] and report["set_aside"][0][
        "why"
    ] == "a time"


def test_format_1_still_opens():
    program = pk.loads(SOURCE)
    if os.environ.get("WRITE_FORMAT_1"):
        program.save_run(STORED, args=[0.5])
    options = {"to": "hip", "against": STORED, "args": [0.5], "timed": False}
    report = program.verify(**options)
    assert report.ok and report.arrays["cuda"]["x"].tolist() == [index / 2 for index in range(64)]
    port = program.translate("hip").code.replace("step * threadIdx.x", "step * 1.001f * threadIdx.x")
    assert program.verify(hip=port, **options).verdicts == {"hip": "different"}


def rewritten(path, change):
    with zipfile.ZipFile(STORED) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


def test_a_run_of_something_else_is_refused(tmp_path):
    program = pk.loads(SOURCE)
    (tmp_path / "text").write_text("no archive")
    (tmp_path / "cut").write_bytes(STORED.read_bytes()[:-40])
    newer = rewritten(tmp_path / "newer", lambda _, data: data.replace(b'"format":1', b'"format":2'))
    short = rewritten(tmp_path / "short", lambda name, data: data if name == "run.json" else data[:-4])
    for options, why in [
        ({"args": [0.25]}, "other arguments.*: 0.5"),
        ({"stdin": "1"}, "other arguments, standard input"),
        ({"constants": {"N": 32}}, "another source"),
        ({"against": tmp_path / "text"}, "is not a saved run"),
        ({"against": tmp_path / "cut"}, "is damaged"),
        ({"against": tmp_path / "none"}, "No such file"),
        ({"against": newer}, "has format 2"),
        ({"against": short}, "does not match its digest"),
    ]:
        with pytest.raises(pk.InputError, match=why):
            program.verify(**{"to": "hip", "against": STORED, "args": [0.5]} | options)
    with pytest.raises(pk.InputError, match="force=True"):
        program.save_run(tmp_path / "text", args=[0.5])
    with pytest.raises(pk.InputError, match="nothing was saved, since the original crashed"):
        program.save_run(tmp_path / "crash")
    assert not (tmp_path / "crash").exists()


def test_a_file_that_is_read_where_it_lies_is_part_of_the_input(tmp_path):
    (data := tmp_path / "data").write_text("1")
    program, given = pk.loads(SOURCE), {"args": [0.5, data]}
    program.save_run(tmp_path / "run", **given)
    data.write_text("2")
    with pytest.raises(pk.InputError, match="other arguments, standard input or data files"):
        program.verify(to="hip", against=tmp_path / "run", **given)


def test_a_comment_does_not_change_a_buffers_type(tmp_path):
    source = """__global__ void k(void *x) { *(int *)x = 0x3f800000; }
        int main() { float *y; int *x; cudaMalloc(&y, 4); cudaMalloc(&x, 4); k<<<1, 1>>>(x); k<<<1, 1>>>(y); }"""
    pk.loads(source).save_run(tmp_path / "run")
    # Now `y` is where `x` was.
    program = pk.loads(f"/*{' ' * (source.index('&x') - source.index('&y') - 4)}*/{source}")
    port = program.translate("hip").code.replace("0x3f800000", "0x3f800001")
    assert program.verify(to="hip", hip=port, against=tmp_path / "run", timed=False).verdicts == {"hip": "different"}
