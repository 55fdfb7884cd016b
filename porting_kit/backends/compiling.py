"""Compiles a port's files without linking them, so that one file of a program can be tried alone."""

from porting_kit.backends import sycl_implementations
from porting_kit.backends.sycl import SyclBackend
from porting_kit.backends.sycl_compiler import SyclCompiler
from porting_kit.engine import build
from porting_kit.errors import ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.toolchains import rocm


def check(dialect: str, sources: Sources, monitor: Monitor) -> None:
    """Raises BuildError, or ToolchainError if there is no compiler for it."""
    if dialect == "hip":
        build.check(sources, rocm.find(monitor, libraries.used(sources)), monitor)
    elif reason := SyclBackend().unavailable():
        raise ToolchainError(reason)
    else:
        SyclCompiler(sycl_implementations.of_route(None, monitor), sources, monitor).objects()
