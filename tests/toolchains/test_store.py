"""Fetching, shown on a toolchain of one small package, and the build cache."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

import porting_kit as pk
from porting_kit.errors import Stopped
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.cache import cached
from porting_kit.verify import watching


def test_fetches_at_once_share_one_installation_and_then_need_no_network(channel, folder, small, monkeypatch):
    seen = []
    with ThreadPoolExecutor(3) as pool:
        prefixes = set(pool.map(lambda _: store.ensure(small, Monitor(seen.append)), range(3)))
    (prefix,) = prefixes
    assert prefix.parent == folder and (prefix / "share/small").is_file()
    assert "2 MB; licence: MIT" in seen[0].title
    assert sum(progress.finished and progress.total > 0 for progress in seen) == 1
    monkeypatch.setattr(store, "run_process", None)
    assert store.ensure(small, Monitor()) == prefix


def test_an_interrupted_fetch_leaves_nothing_that_is_trusted(channel, small):
    stop = threading.Event()
    channel.faults = {"small-1-0.conda": ["stall"]}
    channel.before_fault = stop.set
    with pytest.raises(Stopped):
        store.ensure(small, Monitor(stop=stop))
    (store.prefix_of(small) / "share").mkdir(parents=True, exist_ok=True)
    (store.prefix_of(small) / "share/base").write_text("half a file")
    assert (store.ensure(small, Monitor()) / "share/base").read_text() == "1"


def test_a_fetch_that_fails_says_why(channel):
    impossible = catalog.Toolchain("none", "small 99", "", "", 1, ("small=99",))
    with pytest.raises(pk.ToolchainError, match="could not fetch small 99"):
        store.ensure(impossible, Monitor())
    assert not store.is_installed(impossible)


def test_sycl_is_not_fetched_into_a_folder_that_it_cannot_run_from(folder, cli):
    assert "a path with no space" in cli("doctor").stdout
    assert not folder.exists()


def test_the_hip_verdict_does_not_wait_for_the_sycl_download(tmp_path, monkeypatch):
    real_prefix = store.prefix_of
    monkeypatch.setattr(
        store,
        "prefix_of",
        lambda toolchain: tmp_path / "dpcpp" if toolchain is catalog.DPCPP else real_prefix(toolchain),
    )
    shown = []

    class Impatient(watching.Watcher):
        def show(self, findings):
            shown.append(findings)
            if "hip" in findings.judgements:
                raise KeyboardInterrupt

    # While the lock is held, the fetch stands still as if another process were making it.
    with FileLock(tmp_path / "dpcpp.lock"), watching.watched_by(Impatient()), pytest.raises(KeyboardInterrupt):
        pk.loads('int main() { puts("hello"); }').verify()
    assert {name: judgement.verdict for name, judgement in shown[-1].judgements.items()} == {"hip": "identical"}


def test_the_cache_makes_each_product_once_and_keeps_no_failure(tmp_path, monkeypatch):
    monkeypatch.setenv("PORTING_KIT_CACHE", str(tmp_path))
    made = []

    def fail(folder):
        (folder / "half").touch()
        raise pk.BuildError("no")

    with pytest.raises(pk.BuildError):
        cached("test", 1, fail, Monitor())
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda inputs: cached("test", inputs, made.append, Monitor()), [1, 1, 1, 2]))
    assert len(made) == len(folders) == 2
    assert not any(list(folder.iterdir()) for folder in folders)


def test_the_cache_drops_the_oldest_but_none_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("PORTING_KIT_CACHE", str(tmp_path))
    monkeypatch.setenv("PORTING_KIT_CACHE_MB", "1")

    def product(name):
        return cached("test", name, lambda folder: (folder / "data").write_bytes(bytes(300_000)), Monitor())

    def left_after(name):
        os.utime(tmp_path / "builds/last.trim", (0, 0))
        folders[name] = product(name)
        return "".join(name for name, folder in folders.items() if folder.exists())

    folders = {name: product(name) for name in "abc"}
    for when, folder in enumerate(folders.values()):
        os.utime(folder, (when, when))
    product("a")
    assert [left_after(name) for name in "def"] == ["acd", "ade", "adef"]


def test_a_changed_header_or_define_is_built_anew(tmp_path, run):
    (tmp_path / "main.cu").write_text('#include "value.h"\nint main() { printf("%d", VALUE + EXTRA); }')
    printed = []
    for value, extra in ((1, 10), (2, 10), (2, 20)):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}")
        printed.append(run(pk.load(tmp_path / "main.cu", defines={"EXTRA": extra})).stdout)
    assert printed == ["11", "12", "22"]
