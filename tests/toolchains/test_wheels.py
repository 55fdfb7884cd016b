"""Installing wheels with the real pip, whatever Python and settings the user has."""

import subprocess
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path

import pytest

from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store, wheels
from tests.toolchains.mirror import add_wheel, link_wheel

TINY = catalog.Toolchain("tiny", "tiny 1", "is tiny", "MIT", 1, (), ("tiny==1",))
SYSTEM_PYTHON = "/usr/bin/python3"


@pytest.fixture(autouse=True)
def index(mirror, monkeypatch):
    add_wheel(mirror.root / "simple", "tiny")
    monkeypatch.setenv("PIP_INDEX_URL", f"{mirror.url}/simple")


def is_whole(prefix):
    return (prefix / "include/tiny.h").is_file() and (prefix / "lib/libtiny.so").is_file()


@pytest.mark.parametrize("variable", ["PIP_USER", "PIP_TARGET", "PIP_ROOT"])
def test_settings_that_would_install_elsewhere_are_overridden(home, monkeypatch, variable):
    monkeypatch.setenv(variable, "1" if variable == "PIP_USER" else str(home / "elsewhere"))
    assert is_whole(store.ensure(TINY, Monitor()))
    assert not list(home.rglob("tiny*")) and not list(Path(sysconfig.get_path("purelib")).glob("tiny-*"))


def test_debians_own_python_installs_where_the_kit_looks(tmp_path, monkeypatch):
    is_debians = "import pip, sys, sysconfig; assert sys.version_info >= (3, 11); sysconfig.get_paths('posix_local')"
    if not Path(SYSTEM_PYTHON).exists() or subprocess.run([SYSTEM_PYTHON, "-c", is_debians]).returncode:
        pytest.skip("it needs Debian's python3 and python3-pip")
    monkeypatch.setattr(sys, "executable", SYSTEM_PYTHON)
    monkeypatch.setenv("PIP_REQUIRE_VIRTUALENV", "1")
    wheels.install(TINY.wheels, tmp_path / "prefix", tmp_path / "downloads")
    assert is_whole(tmp_path / "prefix")


def test_a_run_of_pip_that_installs_nothing_is_not_marked_complete(monkeypatch):
    monkeypatch.setenv("PIP_DRY_RUN", "1")
    with pytest.raises(ToolchainError, match="pip installed nothing"):
        store.ensure(TINY, Monitor())
    assert not store.is_installed(TINY)


def test_the_error_is_pips_own_with_no_upgrade_notice_or_password(mirror, monkeypatch):
    link_wheel(mirror.root / "simple", "pip", "99")
    link_wheel(mirror.root / "simple", "absent", "1")
    monkeypatch.setenv("PIP_INDEX_URL", f"http://me:secret@{mirror.host}/simple")
    with pytest.raises(ToolchainError, match=r"404.*absent-1") as raised:
        store.ensure(replace(TINY, wheels=("absent==1",)), Monitor())
    assert "secret" not in str(raised.value) and not mirror.count("/pip/")
