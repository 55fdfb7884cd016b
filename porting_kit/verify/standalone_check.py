"""A check with no verification around it."""

from collections.abc import Callable

from porting_kit.backends.base import Invocation
from porting_kit.checks import checker
from porting_kit.checks.checker import CheckResult
from porting_kit.errors import InputError
from porting_kit.recording.layout import DeviceCode
from porting_kit.source import files
from porting_kit.verify import watching


def check_alone(
    sources: files.Sources,
    dialect: str,
    invocation: Callable[[DeviceCode], Invocation],
    link_flags: tuple[str, ...] = (),
) -> CheckResult:
    if dialect not in {"cuda", "hip", "sycl"}:
        raise InputError(f"CUDA, HIP and SYCL can be checked, and not {dialect!r}")
    if not link_flags and not any(token.text == "main" for file in sources.files for token in file.tokens):
        raise InputError(f"{sources.main.name} has no main. From Python, use kernels[name][grid, block].check(...)")
    with watching.current().monitoring() as monitor:
        build = checker.checked_build(sources, dialect, link_flags, monitor)
        return checker.check(build, dialect, link_flags, invocation(build.code), monitor)
