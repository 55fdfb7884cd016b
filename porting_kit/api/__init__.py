"""The Python interface. The magics and the command line are thin shells over it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from porting_kit.api.exercise import Exercise
from porting_kit.api.kernels import Kernel
from porting_kit.api.program import Program
from porting_kit.errors import InputError
from porting_kit.source import files, hosted, project
from porting_kit.source.files import Defines
from porting_kit.translate import survey as surveying
from porting_kit.verify import hardware, options, watching
from porting_kit.verify.trial_ports import TrialPorts
from porting_kit.view.grade import Grade
from porting_kit.view.survey import Survey

if TYPE_CHECKING:
    import pandas as pd


__all__ = ["Exercise", "Grade", "Kernel", "Program", "devices", "load", "loads", "survey"]


def devices(cluster: Any = None) -> "pd.DataFrame":
    """What each dialect can run on, here or on a Dask Client's workers, and why other devices cannot be used."""
    import pandas as pd

    with watching.current().monitoring() as monitor, hardware.available(cluster, monitor, afresh=True) as found:
        return pd.DataFrame(hardware.table(found))


def survey(
    folder: str | os.PathLike[str],
    *,
    include: Sequence[str | Path] = (),
    defines: Defines = (),
    names_only: bool = False,
) -> Survey:
    """What the code under `folder` uses of CUDA, and how much of that ports by itself.

    Each file is translated and its ports are compiled, which takes seconds. `names_only` leaves that out.
    """
    surveyed, watcher = surveying.survey(Path(folder)), watching.current()
    if not names_only:
        with watcher.monitoring() as monitor, watcher.counting("Trying each file") as on_done:
            tried = TrialPorts(Path(folder), surveyed, include, defines, monitor).uses(on_done)
        surveyed = replace(surveyed, uses=[*surveyed.uses, *tried], tried=True)
    return Survey(files.absolute(folder).name, surveyed)


def load(
    path: str | os.PathLike[str],
    *others: str | os.PathLike[str],
    include: Sequence[str | Path] = (),
    defines: Defines = (),
    std: str = "c++17",
    **build: Unpack[project.BuildOptions],
) -> "Program":
    """Reads a program, with its local headers: its .cu, .cpp and .c files, their folder, or compile_commands.json.

    A folder's CMakeLists.txt or Makefile is run, to learn its flags. A .py file gives its strings that hold kernels.
    """
    if isinstance(path, str) and ("\n" in path or "__global__" in path):
        raise InputError("load takes a file's name, and this is source code. Use loads")
    return Program(project.load([path, *others], include, defines, std, **build))


def loads(
    text: str | hosted.RawCode,
    name: str = "cell.cu",
    *,
    include: Sequence[str | Path] = (),
    defines: Defines = (),
    std: str = "c++17",
    **build: Unpack[project.BuildOptions],
) -> "Program":
    """Reads CUDA from a string, or a CuPy RawKernel or RawModule. Headers are looked for in the current folder."""
    if isinstance(text, os.PathLike) or options.is_source_name(text):
        raise InputError(f"loads takes source code, and {text} is a file's name. Use load")
    code, compiler_options = hosted.text_and_options(text)
    main = files.source_file(Path(name).name, code)
    return Program(project.from_text(main, (), include, defines, std, compiler_options, **build))
