"""What killed processes and DPC++ leave in the cache."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from porting_kit.monitor import Monitor
from porting_kit.toolchains import cache

HOLDS_A_FOLDER = """from porting_kit.toolchains.cache import scratch
with scratch() as folder:
    (folder / "data").write_text("x")
    print(folder, flush=True)
    input()"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PORTING_KIT_CACHE", str(tmp_path))


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_the_next_run_removes_the_folder_of_a_killed_one(tmp_path, ending):
    command = [sys.executable, "-c", HOLDS_A_FOLDER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        folder = Path(other.stdout.readline().strip())
        with cache.scratch() as own, cache.scratch():
            assert (folder / "data").exists() and own.exists()
        other.send_signal(ending)
        other.wait()
    with cache.scratch():
        assert not folder.exists()
    assert not any((tmp_path / "runs").iterdir())


def test_another_machines_run_is_left_alone(tmp_path):
    (theirs := tmp_path / "runs/00000000-abc").mkdir(parents=True)
    with cache.scratch():
        assert theirs.exists()


def test_dpcpps_oldest_kernels_go(tmp_path, monkeypatch):
    monkeypatch.setenv("PORTING_KIT_CACHE_MB", "8")
    for age in range(4):
        (image := tmp_path / f"sycl/device/{age}/options").mkdir(parents=True)
        (image / "0.bin").write_bytes(bytes(400_000))
        os.utime(image.parent, (1000 - age, 1000 - age))
    cache.cached("any", 1, lambda folder: None, Monitor())
    assert sorted(path.name for path in tmp_path.glob("sycl/*/*")) == ["0", "1"]
