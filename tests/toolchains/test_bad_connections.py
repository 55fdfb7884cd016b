"""Fetching from a mirror that refuses, stalls, breaks off or is slow."""

import time
from dataclasses import replace

import pytest

from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.toolchains import store

INDEX, SMALL, BASE = "repodata.json", "small-1-0.conda", "base-1-0.conda"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setenv("CONDA_REMOTE_READ_TIMEOUT_SECS", "2")


def is_whole(prefix):
    return [(prefix / "share" / name).read_text() for name in ("base", "small")] == ["1", "1"]


@pytest.mark.parametrize(("name", "fault"), [(INDEX, 503), (SMALL, 503), (SMALL, 429), (SMALL, "cut")])
def test_a_passing_fault_does_not_end_the_fetch(channel, small, name, fault):
    channel.faults = {name: [fault]}
    assert is_whole(store.ensure(small, Monitor())) and not channel.faults[name]


@pytest.mark.slow
@pytest.mark.parametrize("name", [INDEX, SMALL])
@pytest.mark.parametrize("fault", ["mute", "stall"])
def test_a_stalled_transfer_is_announced_and_started_again(channel, small, impatient, name, fault):
    channel.faults, seen = {name: [fault]}, []
    assert is_whole(store.ensure(small, Monitor(seen.append)))
    assert any("attempt 2 of 3" in progress.title for progress in seen)
    assert seen[-1].done == seen[-1].total > 0


@pytest.mark.slow
def test_a_mirror_that_always_stalls_is_given_up(channel, small, impatient):
    channel.faults = {SMALL: ["stall"] * 9}
    with pytest.raises(ToolchainError, match="nothing arrived for 2 s"):
        store.ensure(small, Monitor())
    assert not store.is_installed(small)


@pytest.mark.slow
@pytest.mark.parametrize("name", [INDEX, SMALL])
def test_a_transfer_may_outlast_the_time_out_while_it_moves(channel, small, impatient, name):
    channel.faults = {name: ["drip"] * 9}
    assert is_whole(store.ensure(small, Monitor()))


def test_a_missing_package_is_not_asked_for_again(channel, small):
    channel.faults = {SMALL: [404]}
    with pytest.raises(ToolchainError, match="404"):
        store.ensure(replace(small, alone=True), Monitor())
    assert channel.count(SMALL) == 1


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_failed_fetch_keeps_the_packages_that_are_whole(channel, folder, small, monkeypatch, is_damaged):
    def until_base_is_linked():
        while not (store.prefix_of(small) / "share/base").exists() and not channel.closing.is_set():
            time.sleep(0.02)

    monkeypatch.setenv("CONDA_REMOTE_MAX_RETRIES", "0")
    channel.faults, channel.before_fault = {SMALL: [503]}, until_base_is_linked
    with pytest.raises(ToolchainError, match="503"):
        store.ensure(small, Monitor())
    if is_damaged:
        next(folder.glob("*.downloads/packages/base-1-0/share/base")).write_text("2")
    assert is_whole(store.ensure(small, Monitor()))
    assert channel.count(BASE) == 1 + is_damaged and not list(folder.glob("*.downloads"))
