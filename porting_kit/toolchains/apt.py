"""Unpacks a distribution's packages into a folder, with no root and no change to the system.

apt checks each against the signed index of its suite.
"""

import platform
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

# The suite that has ROCm 6.3 or later, with its component. A newer suite's headers serve an older system.
_SUITES = {"debian": "sid main", "ubuntu": "resolute universe"}
_HOOKS = ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success")


def unpack(packages: Sequence[str], prefix: Path, source: str) -> None:
    """`source` is a line as in sources.list. With none, it is the machine's own mirror."""
    if not shutil.which("apt-get"):
        raise RuntimeError("this system has no apt")
    # Not among the toolchains, which others may read: the source may hold a password.
    with tempfile.TemporaryDirectory() as work:
        _unpack(packages, prefix, Path(work), source)


def _unpack(packages: Sequence[str], prefix: Path, work: Path, source: str) -> None:
    for folder in ("lists/partial", "cache/archives/partial", "none"):
        (work / folder).mkdir(parents=True)
    (work / "status").touch()
    (work / "sources.list").write_text(f"{source or _own_source()}\n")
    private = {
        "Dir::State": work,
        "Dir::State::lists": work / "lists",
        "Dir::State::status": work / "status",
        "Dir::Cache": work / "cache",
        "Dir::Etc::SourceList": work / "sources.list",
        "Dir::Etc::SourceParts": work / "none",
        "Acquire::Languages": "none",
        "Acquire::Check-Valid-Until": "false",  # a mirror may lag behind the week that an index is good for
        "Acquire::Retries": 1,
        "APT::Update::Error-Mode": "any",
    }
    # The system's hooks would refresh its own caches. `#clear` can only be said in a file.
    (work / "apt.conf").write_text("".join(f"#clear APT::Update::{hook};\n" for hook in _HOOKS))
    apt = ["apt-get", "-qq", "-c", str(work / "apt.conf"), *(f"-o{name}={value}" for name, value in private.items())]
    _run([*apt, "update"], work)
    _run([*apt, "download", *packages], work)
    for package in work.glob("*.deb"):
        _run(["dpkg-deb", "--extract", str(package), str(prefix)], work)


def _own_source() -> str:
    system = platform.freedesktop_os_release()
    family = next((name for name in (system["ID"], *system.get("ID_LIKE", "").split()) if name in _SUITES), None)
    release = system.get("UBUNTU_CODENAME") or system.get("VERSION_CODENAME")
    listed = _run(["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(COMPONENT) $(REPO_URI)"])
    # Another maker's repository for this release has no such suite, and the system's own comes first.
    mirrors = [row[2] for row in map(str.split, listed.splitlines()) if row[:2] == [release, "main"]]
    if not family or not mirrors:
        raise RuntimeError("apt has no mirror of Debian or Ubuntu here. Name one in PORTING_KIT_APT_SOURCE")
    return f"deb [signed-by=/usr/share/keyrings/{family}-archive-keyring.gpg] {mirrors[0]} {_SUITES[family]}"


def _run(command: list[str], folder: Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        lines = [line for line in done.stderr.splitlines() if line and not line.startswith("W: ")]  # apt's warnings
        raise RuntimeError(lines[0] if lines else f"{command[0]} failed")
    return done.stdout
