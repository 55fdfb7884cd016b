"""Many kernels at once, and kernels that meet with accidents."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from porting_kit import settings
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store
from tests.notebook.kernels import Kernel

SAXPY = Path(__file__).parents[1] / "programs/saxpy.cu"
VERIFY = f"""import porting_kit as pk
program = pk.load({str(SAXPY)!r})
port = program.translate("hip").code.replace("i < n", "i < n - %d")
print(program.verify(to="hip", hip=port, timed=False).verdicts["hip"])"""
# Its constant keeps clang busy for a minute or more.
LONG_BUILD = """template <int N> constexpr long busy() {
    long x = N; for (int i = 0; i < 100000; ++i) x += i % 7; return x; }
template <int N> long all() { constexpr long x = busy<N>(); if constexpr (N) return x + all<N - 1>(); return x; }
int main() { return all<800>(); }"""


@pytest.fixture
def cold_cache(monkeypatch, tmp_path):
    store.ensure(catalog.CLANG, Monitor())
    monkeypatch.setenv("PORTING_KIT_TOOLCHAINS", str(settings.toolchain_folder()))
    monkeypatch.setenv("PORTING_KIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def cache_with_runtimes(request):
    """Cold but for the engine's own objects, which take half a minute and are only needed to link."""
    builds = settings.cache_folder() / "builds"
    cache = request.getfixturevalue("cold_cache")
    for folder in (*builds.glob("runtime-*"), *builds.glob("hip-runtime-*")):
        if not folder.suffix:
            shutil.copytree(folder, cache / "builds" / folder.name)


@pytest.mark.slow
def test_eight_kernels_share_a_cold_cache(cold_cache, tmp_path):
    kernels, began = [Kernel(tmp_path) for _ in range(8)], time.time()
    try:
        with ThreadPoolExecutor(8) as pool:
            verdicts = list(pool.map(lambda number: kernels[number].printed(VERIFY % (number % 3)), range(8)))
    finally:
        for kernel in kernels:
            kernel.close()
    assert verdicts == ["different\n" if number % 3 else "identical\n" for number in range(8)]
    assert {path.stat().st_mode & 0o777 for path in cold_cache.iterdir()} == {0o700}
    assert not [path for path in store.prefix_of(catalog.CLANG).rglob("*") if path.lstat().st_mtime > began]


def building(kernel):
    """Starts a long build, and gives the kernel's process and its compilers."""
    kernel.client.execute(f"%%cuda\n{LONG_BUILD}")
    own, deadline = psutil.Process(kernel.manager.provisioner.pid), time.monotonic() + 300
    while time.monotonic() < deadline:
        try:
            if found := [child for child in own.children(True) if "single_file.cu" in " ".join(child.cmdline())]:
                return own, found
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    raise TimeoutError


@pytest.mark.slow
def test_a_kernel_killed_in_a_build_leaves_nothing_behind(cache_with_runtimes, tmp_path):
    kernel = Kernel(tmp_path)
    own, _ = building(kernel)
    children = own.children(True)
    own.kill()
    _, left = psutil.wait_procs(children, 10)
    kernel.close()
    assert not [process for process in left if process.status() != psutil.STATUS_ZOMBIE]
    assert subprocess.check_output([sys.executable, "-c", VERIFY % 0], text=True) == "identical\n"


@pytest.mark.slow
def test_a_killed_compiler_is_not_the_programs_fault(kernel):
    _, compilers = building(kernel)
    said = ""
    while not kernel.client.shell_channel.msg_ready():
        subprocess.run(["kill", "-KILL", *(str(compiler.pid) for compiler in compilers)], capture_output=True)
        time.sleep(0.5)
        compilers = [
            child for child in psutil.Process(kernel.manager.provisioner.pid).children() if "clang" in child.name()
        ]
    while "killed" not in said:
        said = kernel.client.get_iopub_msg(timeout=10)["content"].get("text", "")
    assert "was killed from outside" in said


@pytest.mark.slow
def test_a_full_disk_is_named_and_does_no_harm(cold_cache):
    alone = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"]).returncode:
        pytest.skip("a small disk needs a mount namespace, which this machine does not allow")
    cold_cache.mkdir()
    script = """verify() { "$0" verify "$1" --to hip --no-timing 2>&1; echo "status $? ====="; }
        mount -t tmpfs -o size=8k tmpfs "$PORTING_KIT_CACHE"
        for size in 8k 2m 1g; do mount -o remount,size=$size "$PORTING_KIT_CACHE"; verify "$1"; done
        cat /dev/zero > "$PORTING_KIT_CACHE/filler" 2> /dev/null; truncate -s -16k "$PORTING_KIT_CACHE/filler"
        verify "$1"; rm "$PORTING_KIT_CACHE/filler"; verify "$1"
    """
    command = [*alone, "sh", "-c", script, Path(sys.executable).with_name("porting-kit"), SAXPY]
    said = subprocess.check_output(command, text=True).split("=====")[:-1]
    assert ["status 0" in text for text in said] == [False, False, True, False, True], said
    assert all("disk is full" in said[index] and "Traceback" not in said[index] for index in (0, 1, 3)), said
