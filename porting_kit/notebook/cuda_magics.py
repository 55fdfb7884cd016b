"""nvcc4jupyter's magics, and the groups of files that they keep."""

import functools
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from IPython.core.magic import Magics, cell_magic, line_cell_magic, line_magic, magics_class

from porting_kit.notebook import cuda_flags, cuda_runs

_SHARED, _OLD_GROUP = "shared", "src"


def _helping(magic: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(magic)
    def call(*given: Any) -> None:
        try:
            magic(*given)
        except cuda_flags.BadFlags as error:
            print(error)

    return call


@magics_class
class CudaMagics(Magics):
    @cell_magic
    @_helping
    def cuda(self, line: str, cell: str) -> None:
        """Build and run the cell, which is CUDA, HIP or SYCL, with the files of the group `shared`.

        %%cuda [-t] [-p] [-l ncu|nsys] [-a "PROFILER ARGUMENTS"] [-c "COMPILER ARGUMENTS"]
        """
        self._run_cell(line, cell)

    @cell_magic
    @_helping
    def cu(self, line: str, cell: str) -> None:
        """The older name of %%cuda."""
        self._run_cell(line, cell)

    @cell_magic
    @_helping
    def cuda_group_save(self, line: str, cell: str) -> None:
        """Keep the cell as a file of a group: %%cuda_group_save -n NAME.cu -g GROUP"""
        given = cuda_flags.parse("%%cuda_group_save", line, name=True, group=True)
        _save(self._group(given.group), given.name, cell)

    @line_magic
    @_helping
    def cuda_group_run(self, line: str) -> None:
        """Build a group's files into one program, and run it: %cuda_group_run -g GROUP [the flags of %%cuda]"""
        self._run_group(line)

    @line_cell_magic
    @_helping
    def cuda_run(self, line: str, cell: str = "") -> None:
        """Build and run what the older `%%cuda -n NAME` has saved."""
        self._run_group(f"-g {_OLD_GROUP} {line}")

    @line_magic
    @_helping
    def cuda_group_delete(self, line: str) -> None:
        """Forget a group: %cuda_group_delete -g GROUP"""
        shutil.rmtree(self._group(cuda_flags.parse("%cuda_group_delete", line, group=True).group), ignore_errors=True)

    def _run_cell(self, line: str, cell: str) -> None:
        if not cuda_flags.names_a_file(line):
            given = cuda_flags.parse("%%cuda", line, runs=True)
            main = _save(Path(self._scratch.name, "cell"), "single_file.cu", cell)
            return cuda_runs.run([main, *self._units(_SHARED)], self._folders(), given)
        given = cuda_flags.parse("%%cuda", line, name=True)
        path = _save(self._group(_OLD_GROUP), given.name, cell)
        if str(given.compile).lower() == "true":
            return self._run_group(f"-g {_OLD_GROUP}")
        return print(f"File written in {path}")

    def _run_group(self, line: str) -> None:
        given = cuda_flags.parse("%cuda_group_run", line, runs=True, group=True)
        if not self._group(given.group).is_dir():
            raise RuntimeError(f'Group "{given.group}" does not exist.')
        if not (units := self._units(given.group)):
            raise RuntimeError(f'Group "{given.group}" does not have any .cu files.')
        cuda_runs.run([*dict.fromkeys([*units, *self._units(_SHARED)])], self._folders(given.group), given)

    @functools.cached_property
    def _scratch(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(prefix="porting-kit-")

    def _group(self, name: str) -> Path:
        return Path(self._scratch.name, "groups", _plain(name))

    def _units(self, group: str) -> list[Path]:
        return sorted(self._group(group).glob("*.cu"))

    def _folders(self, *groups: str) -> list[Path]:
        return [folder for folder in map(self._group, (_SHARED, *groups)) if folder.is_dir()]


def _plain(name: str) -> str:
    if "/" in name or name in {"", ".", ".."}:
        raise ValueError(f"{name!r} is a path. Give a plain name")
    return name


def _save(folder: Path, name: str, text: str) -> Path:
    if not name.endswith((".cu", ".h", ".cuh")):
        raise ValueError(f'The name "{name}" must end in ".cu" or ".h".')
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / _plain(name)).write_text(text, "utf-8")
    return path
