"""Port CUDA to HIP and SYCL, and check the ports by running them.

import porting_kit as pk
report = pk.load("saxpy.cu").verify()
"""

from typing import TYPE_CHECKING

from porting_kit.api import Exercise, Grade, Kernel, Program, devices, load, loads, survey
from porting_kit.errors import BuildError, InputError, PortingError, ToolchainError
from porting_kit.notebook.cuda_flags import Profiler, set_defaults
from porting_kit.translate.port import Port
from porting_kit.view.checks import Check
from porting_kit.view.report import Report
from porting_kit.view.survey import Survey
from porting_kit.view.sweep import Sweep

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__all__ = [
    "BuildError",
    "Check",
    "Exercise",
    "Grade",
    "InputError",
    "Kernel",
    "Port",
    "PortingError",
    "Profiler",
    "Program",
    "Report",
    "Survey",
    "Sweep",
    "ToolchainError",
    "devices",
    "load",
    "loads",
    "set_defaults",
    "survey",
]


def load_ipython_extension(shell: "InteractiveShell") -> None:
    # IPython is slow to import, and only a notebook needs it.
    from porting_kit.notebook import comms
    from porting_kit.notebook.cuda_magics import CudaMagics
    from porting_kit.notebook.magics import PortMagics

    comms.register()
    shell.register_magics(PortMagics, CudaMagics)
