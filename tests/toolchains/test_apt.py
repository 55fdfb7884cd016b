"""Unpacking a distribution's package with the real apt, from a mirror that wants a login."""

import hashlib
import shutil
import subprocess

import pytest

from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store
from tests.toolchains.mirror import files_with

pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="the source is apt's")

TINY = catalog.Toolchain("tiny", "tiny", "is tiny", "MIT", 1, ("tiny-dev",), from_apt=True)
CONTROL = "Package: tiny-dev\nVersion: 1\nArchitecture: all\nMaintainer: nobody\nDescription: tiny\n"


@pytest.fixture(autouse=True)
def repository(mirror, home, monkeypatch):
    for name, text in {"DEBIAN/control": CONTROL, "usr/include/tiny.h": "header"}.items():
        (home / "tiny" / name).parent.mkdir(0o755, parents=True)
        (home / "tiny" / name).write_text(text)
    subprocess.run(["dpkg-deb", "--build", home / "tiny", mirror.root / "tiny.deb"], check=True, capture_output=True)
    data = (mirror.root / "tiny.deb").read_bytes()
    entry = f"Filename: tiny.deb\nSize: {len(data)}\nSHA256: {hashlib.sha256(data).hexdigest()}\n"
    (mirror.root / "Packages").write_text(CONTROL + entry)
    (home / "apt.conf").write_text('Acquire::http::Proxy::127.0.0.1 "DIRECT";')
    monkeypatch.setenv("APT_CONFIG", str(home / "apt.conf"))
    monkeypatch.setenv("PORTING_KIT_APT_SOURCE", f"deb [trusted=yes] http://me:secret@{mirror.host} ./")
    mirror.login = b"me:secret"


def test_the_login_reaches_the_mirror_and_no_file(folder):
    assert (store.ensure(TINY, Monitor()) / "usr/include/tiny.h").read_text() == "header"
    assert not files_with("secret", folder)


def test_a_failure_gives_apts_error_without_the_login(mirror, folder):
    (mirror.root / "tiny.deb").unlink()
    with pytest.raises(ToolchainError, match=r"tiny\.deb +404") as raised:
        store.ensure(TINY, Monitor())
    assert "secret" not in str(raised.value) and not files_with("secret", folder)
