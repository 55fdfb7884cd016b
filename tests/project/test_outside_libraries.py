"""Libraries of the machine's. ./kit test installs them."""

import re
import shlex
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

CASES = Path(__file__).with_name("cases")
SQUARES = """#include <cstdio>
__global__ void square(int *x) { x[threadIdx.x] = threadIdx.x * threadIdx.x; }
int main() {
    int host[32], *x;
    cudaMalloc(&x, sizeof host); square<<<1, 32>>>(x); cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
    %s
}"""


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_zlib_is_linked_by_name(to):
    program = pk.loads("#include <zlib.h>\n" + SQUARES % 'printf("%lu", crc32(0, (Bytef *)host, 128));', libraries="z")
    report = program.verify(to=to, timed=False)
    assert report.ok and report.stdout[to] == str(zlib.crc32(np.arange(32, dtype=np.int32) ** 2)), report


@pytest.mark.slow
def test_the_command_takes_a_library_and_names_one_that_is_missing(cli):
    assert re.fullmatch(r"1\.\d[\d.]*\n", cli("run", CASES / "links_zlib.cu", "-lz").stdout)
    assert "`zlibVersion` is used but never defined" in cli("run", CASES / "links_zlib.cu").stderr
    assert "library zz is not found" in cli("run", CASES / "links_zlib.cu", "-l", "zz").stderr
    assert cli("translate", CASES / "links_zlib.cu", "-l", "zz", "--to", "hip").returncode == 0


@pytest.mark.slow
def test_hdf5_is_taken_with_the_flags_that_pkg_config_gives():
    flags = subprocess.run(["pkg-config", "--cflags", "--libs", "hdf5"], capture_output=True, text=True, check=True)
    writing = """const hsize_t count = 32;
        const hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
        const hid_t set = H5Dcreate(file, "x", H5T_NATIVE_INT, H5Screate_simple(1, &count, 0), 0, 0, 0);
        H5Dwrite(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, host);
        double back[32];
        H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, back);
        H5Dclose(set); H5Fclose(file); printf("%g", back[31]);"""
    program = pk.loads("#include <hdf5.h>\n" + SQUARES % writing, flags=shlex.split(flags.stdout))
    assert list(program.translate("hip").files) == ["cell.hip"]
    report = program.verify(timed=False)
    assert report.ok and set(report.stdout.values()) == {"961"}, report


@pytest.mark.parametrize("kind", ["a", pytest.param("so", marks=pytest.mark.slow)])
def test_a_library_that_is_built_again_is_linked_again(tmp_path, run, kind):
    (tmp_path / "a.cu").write_text('extern "C" int answer();\n' + SQUARES % 'printf("%d", answer());')
    library = tmp_path / f"libanswer.{kind}"
    for answer in (41, 42):
        # stat is a symbol only of newer C libraries than the compilers' own.
        (tmp_path / "c.c").write_text(
            f'#include <sys/stat.h>\nint answer() {{ struct stat s; return stat("/", &s) + {answer}; }}'
        )
        subprocess.run(["cc", "-fPIC", "-c", "c.c"], cwd=tmp_path, check=True)
        subprocess.run(
            [*(["ar", "rcs"] if kind == "a" else ["cc", "-shared", "-o"]), library, "c.o"], cwd=tmp_path, check=True
        )
        assert run(pk.load(tmp_path / "a.cu", library), "cuda").stdout == str(answer)


@pytest.mark.slow
def test_mpi_is_found_by_its_header():
    report = pk.load(CASES / "uses_mpi.cu").verify(timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
