"""A script that installs conda-forge packages: installer.py PREFIX/MARKER PACKAGE...

Ahead of them, `--wheels` says that they are wheels from PyPI, `--apt SOURCE` that they are a distribution's packages,
and `--alone` that what they depend on is not wanted.
It prints `[bytes done, bytes in all]` as it goes, and writes the marker when the prefix is whole.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import rattler
from filelock import FileLock

from porting_kit.toolchains import apt


class _Reporter(rattler.InstallerReporter):
    def __init__(self, total: int) -> None:
        self._total = total
        self._done: dict[int, int] = {}

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._done[download_idx] = progress
        sys.stdout.write(json.dumps([sum(self._done.copy().values()), self._total]) + "\n")
        sys.stdout.flush()


async def _install(prefix: Path, downloads: Path, packages: list[str]) -> None:
    wanted = [package for package in packages if package != "--alone"]
    records = await rattler.solve(
        ["conda-forge"],
        wanted,
        gateway=rattler.Gateway(cache_dir=downloads / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    if wanted != packages:
        records = [record for record in records if any(rattler.MatchSpec(one).matches(record) for one in wanted)]
    reporter = _Reporter(sum(record.size or 0 for record in records))  # type: ignore[abstract]  # each callback is optional
    await rattler.install(records, prefix, cache_dir=downloads / "packages", reporter=reporter)


def _install_wheels(prefix: Path, wheels: list[str]) -> None:
    options = ["--no-deps", "--no-cache-dir", "--ignore-installed", "--only-binary=:all:", f"--prefix={prefix}"]
    done = subprocess.run([sys.executable, "-m", "pip", "install", *options, *wheels], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr.strip().rpartition("\n")[2])


def main(marker: Path, packages: list[str]) -> None:
    prefix = marker.parent
    downloads = prefix.with_name(prefix.name + ".downloads")
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_name(prefix.name + ".lock")):
        if marker.exists():
            return
        # What an interrupted fetch left cannot be trusted.
        for leftover in (prefix, downloads):
            shutil.rmtree(leftover, ignore_errors=True)
        if packages[0] == "--wheels":
            _install_wheels(prefix, packages[1:])
        elif packages[0] == "--apt":
            apt.unpack(packages[2:], prefix, downloads, packages[1])
        else:
            asyncio.run(_install(prefix, downloads, packages))
        shutil.rmtree(downloads, ignore_errors=True)
        marker.touch()


if __name__ == "__main__":
    status = 0
    try:
        main(Path(sys.argv[1]), sys.argv[2:])
    except Exception as error:  # rattler's errors share no base class
        print(error, file=sys.stderr, flush=True)
        status = 1
    # rattler's threads can call back into an interpreter that is shutting down, and crash it.
    os._exit(status)
