"""Runs a program on the engine with the counter, and bounds its kernels on each GPU that its dialect is for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from porting_kit.backends import sycl_on_engine
from porting_kit.backends.base import Build, Invocation
from porting_kit.backends.engine import EngineBackend
from porting_kit.engine.targets import Target, architectures_for
from porting_kit.errors import BuildError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Observation, Run
from porting_kit.recording.kernel_names import kernel_name
from porting_kit.resources import amd, nvidia, roofline
from porting_kit.resources.gpus import GPUS, KINDS, Gpu
from porting_kit.source.files import Sources

_PATIENCE = 10  # a counted run is on fibers, with a call at each access


@dataclass(frozen=True)
class Counted:
    bounds: tuple[roofline.Bound, ...]
    remarks: tuple[str, ...]


def count(
    sources: Sources, dialect: str, link_flags: tuple[str, ...], invocation: Invocation, monitor: Monitor
) -> Counted:
    gpus, name = [gpu for gpu in GPUS if gpu.dialect == dialect], dialect.upper()
    if dialect == "hip":
        # An original is for one architecture, and a port with textures is not for those that have no texture units.
        possible = {Target(own).lanes if sources.architectures else own for own in architectures_for(sources)}
        gpus = [gpu for gpu in gpus if possible & {gpu.architecture, Target(gpu.architecture).lanes}]
    try:
        build = _built(
            replace(sources, architectures=tuple(gpu.architecture for gpu in gpus if dialect == "hip")),
            dialect,
            link_flags,
            monitor,
        )
    except (BuildError, ToolchainError) as error:
        return Counted((), (f"{name} cannot be counted: {error}",))
    # As under a sampled check, a repeated launch may be replayed.
    invocation = replace(invocation, timeout=_PATIENCE * invocation.timeout, requests={"PK_SAMPLES": "1"})
    bounds, remarks = list[roofline.Bound](), list[str]()
    for gpu in gpus:
        run = build.run(_conditions(build, gpu), invocation, monitor)
        if problem := run.abnormal_end() or next(iter(run.faults), None) or (None if run.ended else "did not end"):
            remarks.append(f"{name} was not counted for the {gpu.name}, since that run {problem}.")
            continue
        if Observation.LIBRARY_CALL in run.observations:
            remarks.append("The counts leave out the work of libraries such as BLAS, FFT and random numbers.")
        occupancies, why = _occupancies(sources, gpu, run, monitor)
        remarks += [f"There is no occupancy for the {gpu.name}: {why}"] if why else []
        bounds += roofline.bounds(list(_counts(run)), gpu, occupancies)
    return Counted(tuple(bounds), tuple(dict.fromkeys(remarks)))


def _built(sources: Sources, dialect: str, link_flags: tuple[str, ...], monitor: Monitor) -> Build:
    if dialect == "sycl":
        return sycl_on_engine.build(sources, link_flags, monitor, False, "counting")
    return EngineBackend("hip" if dialect == "hip" else "cuda", form="counting").build(sources, link_flags, monitor)


def _conditions(build: Build, gpu: Gpu) -> Conditions:
    if gpu.dialect == "hip":
        return Conditions(lanes=Target(gpu.architecture).lanes, architecture=gpu.architecture)
    return Conditions(lanes=64 if build.code.required_lanes == (64,) else 32)


def _counts(run: Run) -> Iterator[roofline.Counts]:
    for entry in (entry for entry in run.for_checker if entry["kind"] == "counts"):
        figures = {name: entry[name] for name in ("launches", "blocks", "read", "written", "shared", "distinct")}
        yield roofline.Counts(kernel_name(entry["kernel"]), **figures, operations={kind: entry[kind] for kind in KINDS})


def _occupancies(sources: Sources, gpu: Gpu, run: Run, monitor: Monitor) -> tuple[Mapping[str, float | None], str]:
    """And why the vendor's compiler gave none. Intel's tells of registers only on a GPU."""
    if not gpu.architecture:
        return {}, ""
    compiled = (amd if gpu.dialect == "hip" else nvidia).compile_for(sources, gpu.architecture, monitor)
    why = compiled.message if compiled.status != "compiled" else ""
    return {usage.kernel: usage.occupancy for usage in compiled.as_launched(run.launched).kernels}, why
