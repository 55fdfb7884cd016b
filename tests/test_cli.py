import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Lab, chromium, server
from tests.programs.oracles import FOLDER

ROOT = Path(__file__).parent.parent
SAXPY = FOLDER / "saxpy.cu"


def write(folder, text, name="test.cu"):
    (folder / name).write_text(text)
    return folder / name


def test_translate(cli, tmp_path):
    result = cli("translate", write(tmp_path, '__global__ void k() { printf("hi"); }'), "--to", "sycl")
    assert result.returncode == 0 and result.stdout.startswith("#include <sycl/sycl.hpp>")
    assert result.stderr.startswith("test.cu:1: warning [extension]: ")
    assert (
        cli("translate", write(tmp_path, "__device__ int f() { static int n; return ++n; }"), "--to", "sycl").returncode
        == 1
    )
    result = cli("translate", write(tmp_path, "int x = ;"), "--to", "hip")
    assert (result.returncode, result.stdout) == (2, "") and result.stderr.startswith("test.cu:1: error")


def test_a_saved_port_runs_and_verifies_and_never_overwrites_the_original(cli, tmp_path):
    source = shutil.copytree(FOLDER, tmp_path / "source")
    result = cli("translate", source / "saxpy.cu", "--to", "hip", "-o", source / "saxpy.hip")
    assert result.returncode == 2 and "would overwrite" in result.stderr and not (source / "saxpy.hip").exists()

    port = tmp_path / "port/saxpy.hip"
    assert cli("translate", SAXPY, "--to", "hip", "-o", port).returncode == 0
    assert cli("run", port).stdout.startswith("10000 results")
    assert cli("verify", SAXPY, "--to", "hip", "--hip", port).returncode == 0
    port.write_text(port.read_text().replace("0.25f", "0.26f"))
    result = cli("verify", SAXPY, "--to", "hip", "--hip", port, "--", "quiet")
    assert result.returncode == 1 and "HIP: different: d_y[0] is" in result.stdout


def test_run_is_transparent(cli, tmp_path):
    source = write(
        tmp_path,
        """__global__ void k() { printf("%d ", warpSize); }
        int main(int, char **argv) { k<<<1, 1>>>(); cudaDeviceSynchronize();
            printf("%s %c", argv[1], getchar()); return 7; }""",
    )
    result = cli("run", source, "--", "--word", input="x")
    assert (result.stdout, result.returncode) == ("32 --word x", 7)
    assert cli("run", source, "--warp-size", "64").returncode == 2
    result = cli("run", write(tmp_path, "int main() { abort(); }"))
    assert result.returncode == 134 and "SIGABRT" in result.stderr


def test_verify_writes_json_and_html(cli, tmp_path):
    result = cli("verify", SAXPY, "--json", "--html", tmp_path / "report.html")
    report = json.loads(result.stdout)
    assert result.returncode == 0 and report["format"] == 1 and report["verdicts"].keys() == {"hip", "sycl"}
    assert "d_y" in (tmp_path / "report.html").read_text()
    assert cli("verify", SAXPY, env=os.environ | {"PORTING_KIT_SYCL": "off"}).returncode == 2


@pytest.mark.parametrize(
    "bad", [["--to", "opencl"], ["--rtol", "-1"], ["--hip", "missing.hip"], ["-D", "1"], ["other.cu"]]
)
def test_bad_options(cli, bad):
    result = cli("verify", SAXPY, *bad)
    assert result.returncode == 2 and "Traceback" not in result.stderr and result.stderr


def test_doctor(cli, tmp_path):
    assert [line.split()[:2] for line in cli("doctor").stdout.splitlines()[:3]] == [
        [name, "ok"] for name in ("CUDA", "HIP", "SYCL")
    ]
    result = cli("doctor", env=os.environ | {"PORTING_KIT_TOOLCHAINS": str(tmp_path)})
    assert result.stdout.count("`porting-kit setup`") == 3 and not list(tmp_path.iterdir())


@pytest.mark.slow
def test_lab_serves_the_tour_and_keeps_the_users_copy(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--no-browser", f"--port={port}", "--ip=127.0.0.1", "--IdentityProvider.token=secret"]
    command = [Path(sys.executable).with_name("porting-kit"), "lab", *options]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    tour = tmp_path / "porting-kit-notebooks/tour.ipynb"
    for expected in ("%%port matmul", "%%port edited"):
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as server:
            try:
                for _ in range(600):
                    with socket.socket() as probe:
                        if probe.connect_ex(("127.0.0.1", port)) == 0:
                            break
                    time.sleep(0.1)
                assert (
                    expected
                    in direct.open(f"http://127.0.0.1:{port}/api/contents/tour.ipynb?token=secret").read().decode()
                )
            finally:
                server.terminate()
        tour.write_text(tour.read_text().replace("%%port matmul", "%%port edited"))


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_works_installed_outside_the_checkout(origin, tmp_path):
    requirement = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
        (requirement,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    subprocess.run([tmp_path / "env/bin/pip", "install", "--quiet", requirement], check=True)
    result = subprocess.run(
        [tmp_path / "env/bin/porting-kit", "verify", SAXPY], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert list((tmp_path / "env").rglob("porting_kit/notebooks/tour.ipynb"))
    assert list((tmp_path / "env").rglob("porting_kit/notebook/static/view.js"))
    with server(tmp_path / "lab", python=tmp_path / "env/bin/python") as info, chromium() as browser:
        expect(Lab(browser, info).page.locator(".jp-LauncherCard", has_text="SAXPY")).to_be_visible()
