"""A hub's user, who is not root, has no network, and can only read the toolchains that root fetched."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from porting_kit import settings
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, rocm, store
from porting_kit.toolchains.cache import PACKAGE

pytestmark = pytest.mark.slow

NOBODY = 65534
ALONE = ["unshare", "--mount", "--net"]
SAXPY = Path(__file__).parents[1] / "programs/saxpy.cu"


@pytest.fixture
def their_home():
    """Not in tmp_path, which is closed to other users."""
    can_isolate = (
        shutil.which("unshare") and shutil.which("setpriv") and not subprocess.run([*ALONE, "true"]).returncode
    )
    if os.geteuid() or not can_isolate:
        pytest.skip("becoming a second user needs root and a mount namespace")
    with tempfile.TemporaryDirectory() as name:
        os.chown(name, NOBODY, NOBODY)
        for source in (SAXPY, SAXPY.with_name("common.h")):
            shutil.copy(source, name)
        yield Path(name)


def as_second_user(home, toolchains, *arguments):
    """Runs `porting-kit`. Python and the toolchains may be in root's home, so a private mount shows those alone."""
    shown = sorted({Path(path).resolve() for path in (sys.base_prefix, sys.prefix, PACKAGE.parent, toolchains)})
    closed = {parent for path in shown for parent in path.parents if not parent.stat().st_mode & 0o001}
    steps = [f"exec {number}<{shlex.quote(str(path))}" for number, path in enumerate(shown, 3)]
    steps += [shlex.join(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", str(path)]) for path in _outermost(closed)]
    for number, path in enumerate(map(shlex.quote, map(str, shown)), 3):
        steps += [f"mkdir -p {path}", f"mount --no-canonicalize -o bind,ro /proc/self/fd/{number} {path}"]
    steps += [f'exec setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups "$@"']
    environment = {"HOME": home, "PATH": "/usr/bin:/bin", "PYTHONPATH": PACKAGE.parent}
    environment |= {"PORTING_KIT_TOOLCHAINS": toolchains, "PORTING_KIT_DEVICE": "cpu"}
    program = [sys.executable, "-c", "from porting_kit.cli import app; app()", *arguments]
    command = [*ALONE, "sh", "-ec", "\n".join(steps), "sh", *program]
    return subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True, umask=0o022)


def _outermost(folders):
    return [folder for folder in folders if folders.isdisjoint(folder.parents)]


def test_a_second_user_verifies_both_ports_with_read_only_toolchains(their_home):
    for toolchain in (catalog.CLANG, catalog.DPCPP):
        store.ensure(toolchain, Monitor())
    headers = rocm.find(Monitor())
    done = as_second_user(their_home, settings.toolchain_folder(), "verify", "saxpy.cu", "--json", "--no-timing")
    assert done.returncode == 0, done.stdout + done.stderr
    report = json.loads(done.stdout)
    assert report["ok"] and report["verdicts"].keys() == {"hip", "sycl"}
    assert headers.title in report["platforms"]["hip"]["compiler"]
    assert (their_home / ".cache/porting-kit/builds").stat().st_uid == NOBODY


@pytest.mark.parametrize(("mode", "advice"), [(0o755, "porting-kit setup"), (0o700, "chmod -R a+rX")])
def test_a_toolchain_that_is_missing_or_closed_says_what_its_keeper_must_do(their_home, folder, mode, advice):
    folder.mkdir()
    folder.chmod(mode)
    done = as_second_user(their_home, folder, "verify", "saxpy.cu", "--to", "hip")
    assert done.returncode == 2 and advice in done.stderr and "Traceback" not in done.stderr
