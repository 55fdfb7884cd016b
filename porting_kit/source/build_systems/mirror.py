"""A copy of a project for Make to run in. Even a dry run carries out some recipes, and those may write and delete."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from porting_kit.source.build_systems.tools import Unreadable
from porting_kit.source.files import MOST_BYTES

_MOST_FILES = 50_000
_LEVELS_ABOVE = 3  # that `../` can reach
_OF_PRODUCTS = b"\x7fELF", b"!<arch>"


@contextlib.contextmanager
def of(folder: Path) -> Iterator[Path]:
    """Gives the root under which it has its own path. It lacks what has been built, so that Make would build that.

    What lies beside it is only linked, and is as old as it was: Make does no more there than `make -n` would.
    """
    with tempfile.TemporaryDirectory(prefix="porting-kit-") as name:
        root = Path(name).resolve()
        _copy(folder, root / folder.relative_to("/"))
        for above in folder.parents[:_LEVELS_ABOVE]:
            with contextlib.suppress(PermissionError):
                for path in above.iterdir():
                    if not os.path.lexists(link := root / path.relative_to("/")):
                        link.symlink_to(path)
        yield root


def _copy(folder: Path, copy: Path) -> None:
    count = 0

    def left_out(parent: str, names: list[str]) -> list[str]:
        nonlocal count
        if (count := count + len(names)) > _MOST_FILES:
            raise Unreadable(f"{folder}: has more than {_MOST_FILES:,} files, too many to read its Makefile safely")
        return [name for name in names if name == ".git" or _is_product(Path(parent, name))]

    def copy_file(source: str, target: str) -> None:
        if os.path.getsize(source) <= MOST_BYTES:  # noqa: PTH202
            shutil.copy2(source, target)
        else:  # data, of which only the date matters
            Path(target).touch()
            shutil.copystat(source, target)

    shutil.copytree(folder, copy, symlinks=True, ignore=left_out, copy_function=copy_file)


def _is_product(path: Path) -> bool:
    """Nor can anything be copied that cannot be read."""
    if path.is_symlink() or (path.is_dir() and os.access(path, os.R_OK | os.X_OK)):
        return False
    if not path.is_file() or not os.access(path, os.R_OK):
        return True
    with path.open("rb") as file:
        return file.read(8).startswith(_OF_PRODUCTS)
