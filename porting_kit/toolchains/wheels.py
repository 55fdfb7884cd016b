"""Installs wheels into a prefix with pip, which knows the user's index, proxy and certificates."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from porting_kit.errors import ToolchainError

_ONLY_THESE = ("--no-deps", "--only-binary=:all:", "--ignore-installed", "--no-cache-dir", "--no-compile")
_NOT_ELSEWHERE = ("--no-user", "--target=", "--root=/")  # each overrides a setting that the user may have
_QUIET = ("--no-input", "--disable-pip-version-check", "--no-color")
_LINES_OF_ERROR = 4  # the cause, such as a refused connection, comes ahead of pip's conclusion


def install(wheels: Sequence[str], prefix: Path, downloads: Path) -> None:
    shutil.rmtree(staging := downloads / "prefix", ignore_errors=True)
    options = [*_ONLY_THESE, *_NOT_ELSEWHERE, *_QUIET, f"--prefix={staging}"]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "pip", "install", *options, *wheels],
        env=os.environ | {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_REQUIRE_VENV": "0"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise ToolchainError("\n".join(done.stderr.strip().splitlines()[-_LINES_OF_ERROR:]) or "pip failed")
    # Debian's Python puts everything under PREFIX/local. The metadata is in ROOT/lib/pythonX.Y/*-packages either way.
    if not (metadata := next(staging.rglob("*.dist-info"), None)):
        raise ToolchainError("pip installed nothing. `pip config list` shows its settings")
    metadata.parents[3].rename(prefix)
