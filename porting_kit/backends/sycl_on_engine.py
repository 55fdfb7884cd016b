"""SYCL under the checker, on an engine that presents itself as a GPU."""

import functools
from pathlib import Path

from porting_kit import machine
from porting_kit.backends import sycl_implementations
from porting_kit.backends.base import Build
from porting_kit.backends.sycl import SyclBackend
from porting_kit.backends.sycl_compiler import SUB_GROUP_SIZE, SyclCompiler, is_in_condition, with_sub_group_size
from porting_kit.devices.device import cpu
from porting_kit.engine import native
from porting_kit.engine.lowering import Form
from porting_kit.engine.sycl import build as engine
from porting_kit.engine.tools import Tools
from porting_kit.errors import SourceError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.files import Sources
from porting_kit.source.tokens import Token
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import side_by_side

_WATCHING_THE_HOST = ("-fsanitize-coverage=func,trace-loads,trace-stores",)
_ENVIRONMENT = {
    "ONEAPI_DEVICE_SELECTOR": "*:*",
    "SYCL_DEVICE_ALLOWLIST": "DeviceType:gpu",
    "SYCL_CACHE_PERSISTENT": "0",
}
_WIDTHS = 32, 64


def build(
    sources: Sources, link_flags: tuple[str, ...], monitor: Monitor, watches_host: bool, form: Form = "checked"
) -> Build:
    """With `watches_host`, each access of the host's is held against the copies that are under way."""
    if reason := SyclBackend().unavailable():
        raise ToolchainError(reason)
    sycl = sycl_implementations.of_route(None, monitor)
    compiler = of_kernels = SyclCompiler(sycl, sources, monitor)
    if _uses_of_size(sources) == {"required"}:
        of_kernels = SyclCompiler(sycl, with_sub_group_size(sources, engine.ANY_SUB_GROUP_SIZE), monitor)

    def make(folder: Path) -> None:
        assert sycl.prefix
        objects, device = side_by_side(
            [
                functools.partial(compiler.objects, _WATCHING_THE_HOST * watches_host),
                functools.partial(of_kernels.device_code, engine.DEVICE_FLAGS),
            ]
        )
        icpx, *options = sycl.command
        link: list[str | Path] = [Path(icpx), *options, *sycl.for_linking, *objects, *link_flags, *compiler.openmp()[1]]
        tools = Tools(folder, monitor)
        link += compiler.mkl_options(objects, folder)
        link += [*native.for_pytorch(tools, sources), *sources.outside.link_flags()]
        engine.make_program(tools, engine.Parts(sycl.prefix, device, link, objects if watches_host else ()), form)

    inputs = compiler.inputs, link_flags, watches_host, form, machine.processor_flags()
    folder = cached("sycl-checked", inputs, make, monitor)
    environment = {**sycl.environment, **_ENVIRONMENT}
    return Build(
        sources, folder / "program", cpu(), environment, DeviceCode.from_json((folder / "code.json").read_bytes())
    )


def trials(made: Build, link_flags: tuple[str, ...], monitor: Monitor) -> list[tuple[Build, Conditions]]:
    """Both orders of work, and each size of sub-group that a GPU may give it, where that can matter.

    Raises BuildError if the port has a size that the engine cannot build.
    """
    required = made.code.required_lanes
    first, *others = [lanes for lanes in _WIDTHS if lanes in required or not required] or [32]
    wide = [(made, Conditions(lanes=lanes)) for lanes in others if made.code.uses_lanes]
    if made.code.uses_lanes and "other" in _uses_of_size(made.sources):
        of_64 = with_sub_group_size(made.sources, 64)
        wide = [(build(of_64, link_flags, monitor, False), Conditions(lanes=64))] if _compiles(of_64, monitor) else []
    return [(made, Conditions(lanes=first)), (made, Conditions(lanes=first, order=1)), *wide]


def _compiles(sources: Sources, monitor: Monitor) -> bool:
    """A port that DPC++ refuses at one size gives a clear message that it has no such size."""
    compiler = SyclCompiler(sycl_implementations.of_route(None, monitor), sources, monitor)
    try:
        compiler.objects()  # which has a pass for the device too
    except SourceError:
        return False
    return True


def _uses_of_size(sources: Sources) -> set[str]:
    """Of the macro, if a build may set it. While it is only `required` of kernels, one build serves for all sizes."""
    uses = [token for token in sources.tokens if token.text == SUB_GROUP_SIZE]
    is_given = any(define.partition("=")[0] == SUB_GROUP_SIZE for define in sources.defines)
    if is_given or not any(map(is_in_condition, uses)):
        return set()
    return {
        "required" if token.previous.previous.text == "reqd_sub_group_size" else "other"
        for token in uses
        if not _only_names(token)
    }


def _only_names(token: Token) -> bool:
    """As `#ifndef` and `#define` do. What `#if SUB_GROUP_SIZE == 64` chooses depends on the value."""
    directive = token.directive
    return bool(directive and token is directive.next.next and directive.next.text not in {"if", "elif"})
