"""A script that installs conda-forge packages: installer.py [--alone | --wheels | --apt] PREFIX/MARKER PACKAGE...

It prints `[bytes done, bytes in all]` as it goes, and writes the marker when the prefix is whole. It exits with
EX_TEMPFAIL if a transfer was interrupted; another run then goes on from the packages that have arrived.
"""

import argparse
import json
import os
import shutil
import sys
import types
from pathlib import Path

from filelock import FileLock

if __name__ == "__main__":
    # Skips the kit's __init__, which imports all of it. The kit's own build runs this with few of its dependencies.
    sys.modules["porting_kit"] = types.ModuleType("porting_kit")
    sys.modules["porting_kit"].__path__ = [str(Path(__file__).parents[1])]

from porting_kit import settings
from porting_kit.toolchains import apt, conda, credentials, wheels


def _print_progress(done: int, total: int) -> None:
    sys.stdout.write(json.dumps([done, total]) + "\n")
    sys.stdout.flush()


def _install(options: argparse.Namespace) -> None:
    prefix = options.marker.absolute().parent
    downloads = prefix.with_name(prefix.name + ".downloads")
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_name(prefix.name + ".lock")):
        if options.marker.exists():
            return
        shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted fetch linked cannot be trusted
        if options.wheels:
            wheels.install(options.packages, prefix, downloads)
        elif options.apt:
            apt.unpack(options.packages, prefix, settings.apt_source())
        else:
            conda.install(options.packages, prefix, downloads, options.alone, _print_progress)
        shutil.rmtree(downloads, ignore_errors=True)
        options.marker.touch()


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--alone", action="store_true", help="without what the packages depend on")
    parser.add_argument("--wheels", action="store_true", help="the packages are wheels from PyPI")
    parser.add_argument("--apt", action="store_true", help="the packages are a distribution's")
    parser.add_argument("marker", type=Path)
    parser.add_argument("packages", nargs="+")
    try:
        _install(parser.parse_args())
    except Exception as error:  # a traceback could show a mirror's credentials
        print(credentials.redact(str(error)), file=sys.stderr, flush=True)
        return os.EX_TEMPFAIL if isinstance(error, conda.Interrupted) else 1
    return 0


if __name__ == "__main__":
    # rattler's threads can call back into an interpreter that is shutting down, and crash it.
    os._exit(main())
