"""Where toolchains are installed, and fetching one on first need."""

import json
import os
import sys
import threading
from pathlib import Path

from porting_kit import machine, settings
from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor, Progress
from porting_kit.toolchains.catalog import Toolchain
from porting_kit.toolchains.process import Limits, Outcome, run_process

# Written last. Conda prefixes cannot be moved, so this stands in for an atomic rename.
COMPLETE = ".complete"
_ATTEMPTS = 3

_fetching: dict[Toolchain, threading.Lock] = {}


def prefix_of(toolchain: Toolchain) -> Path:
    return settings.toolchain_folder() / toolchain.identity


def is_installed(toolchain: Toolchain) -> bool:
    try:
        return (prefix_of(toolchain) / COMPLETE).exists()
    except PermissionError:
        raise ToolchainError(
            f"you may not read {prefix_of(toolchain)}. Its owner can run `chmod -R a+rX {settings.toolchain_folder()}`"
        ) from None


def ensure(toolchain: Toolchain, monitor: Monitor) -> Path:
    """The toolchain's prefix. Touches the network and writes only if it is not installed yet."""
    if not is_installed(toolchain):
        with _fetching.setdefault(toolchain, threading.Lock()):  # two dialects may want one library
            if not is_installed(toolchain):
                _fetch(toolchain, monitor)
    return prefix_of(toolchain)


def _fetch(toolchain: Toolchain, monitor: Monitor) -> None:
    if reason := machine.unsupported():
        raise ToolchainError(reason)
    if (folder := settings.toolchain_folder()).exists() and not os.access(folder, os.W_OK):
        raise ToolchainError(
            f"{toolchain.title} is not in {folder}, which is read-only. "
            "That folder's owner can add it with `porting-kit setup`"
        )
    about = f"{toolchain.download_mb} MB; licence: {toolchain.licence}"
    title = f"Fetching {toolchain.title} from {toolchain.origin} ({about})"
    for attempt in range(1, _ATTEMPTS + 1):
        again = f". The transfer was interrupted: attempt {attempt} of {_ATTEMPTS}" if attempt > 1 else ""
        outcome = _run_installer(toolchain, title + again, monitor)
        if outcome.status != os.EX_TEMPFAIL:
            break
    if outcome.status != 0:
        cause = outcome.stderr.decode(errors="replace").strip() or f"the installer ended with status {outcome.status}"
        raise ToolchainError(
            f"could not fetch {toolchain.title} into {folder}: {cause}\n"
            "Check the network and the free disk space, then run `porting-kit setup`. "
            f"{_mirror_setting(toolchain)} names a mirror."
        )


def _mirror_setting(toolchain: Toolchain) -> str:
    if toolchain.wheels:
        return "PIP_INDEX_URL"
    return "PORTING_KIT_APT_SOURCE" if toolchain.from_apt else "PORTING_KIT_CONDA_CHANNEL"


def _run_installer(toolchain: Toolchain, title: str, monitor: Monitor) -> Outcome:
    """In a child process, because rattler's threads cannot be interrupted."""
    pending = bytearray()
    done = total = 0

    def on_stdout(chunk: bytes) -> None:
        nonlocal done, total
        *lines, rest = (pending + chunk).split(b"\n")
        pending[:] = rest
        if lines:
            done, total = json.loads(lines[-1])
            monitor.on_progress(Progress(title, done, total))

    # Mirrors reach it through the environment: any user of the machine can read a command line.
    command = [sys.executable, "-P", str(Path(__file__).with_name("installer.py"))]
    command += ["--wheels"] * bool(toolchain.wheels) + ["--apt"] * toolchain.from_apt + ["--alone"] * toolchain.alone
    command += [str(prefix_of(toolchain) / COMPLETE), *toolchain.wheels, *toolchain.packages]
    monitor.on_progress(Progress(title, 0, 0))
    try:
        return run_process(command, monitor, Limits(), on_stdout=on_stdout)
    finally:
        monitor.on_progress(Progress(title, done, total, finished=True))
