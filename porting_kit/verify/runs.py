"""The runs that a verdict needs."""

import re
from dataclasses import dataclass, replace

from porting_kit.backends.base import Build, Invocation
from porting_kit.compare import tuples
from porting_kit.compare.reference import Reference, establish, misbehaviour, shortcoming
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Run
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.files import SYCL_HEADERS, Sources
from porting_kit.source.parse import Parsed
from porting_kit.source.places import printed_places, reads_library_version

_VARIED = (Conditions(fill=1, order=1), Conditions(order=2))
# These tell the fill from the order as the cause of a difference, and measure the spread that atomics bring.
_MORE_VARIED = (Conditions(fill=1), Conditions(order=1), Conditions(order=3), Conditions(order=4))
_DISGUISES = {"clock": Conditions(other_clock=True), "device": Conditions(other_device=True)}


@dataclass(frozen=True)
class OriginalRuns:
    base: Run
    varied: tuple[Run, ...] = ()
    disguised: tuple[Run, ...] = ()

    def reference(self, code: DeviceCode) -> Reference:
        return establish(code, self.base, list(self.varied), list(self.disguised))


def run_original(
    parsed: Parsed, build: Build, invocation: Invocation, monitor: Monitor
) -> tuple[OriginalRuns, Reference]:
    def run(*several: Conditions) -> tuple[Run, ...]:
        return tuple(build.run(each, invocation, monitor) for each in several)

    runs = OriginalRuns(run(Conditions())[0])
    types = {(token.file, token.start): meaning.type for token, meaning in parsed.meanings.items()}
    for allocation in runs.base.allocations:
        if allocation.receiver and (declared := types.get(allocation.receiver[:2])):
            allocation.declared_type = _pointee(declared, allocation.receiver[2])
    runs.base.places = printed_places(parsed, runs.base.stdout)
    if reads_library_version(parsed):
        runs.base.mentions.add("library-version")
    if _only_includes_kernels(parsed) or ("library-call" in runs.base.mentions and _has_only_dead_kernels(parsed)):
        runs.base.mentions.add("no-launch")
    if not shortcoming(runs.base) and not misbehaviour(runs.base):
        topics = runs.base.mentions & (set(_DISGUISES) if runs.base.stdout or runs.base.files else {"device"})
        runs = OriginalRuns(runs.base, run(*_VARIED), run(*(_DISGUISES[each] for each in sorted(topics))))
    if (reference := runs.reference(build.code)).unsteady:
        runs = replace(runs, varied=(*runs.varied, *run(*_MORE_VARIED)))
        reference = runs.reference(build.code)
    return runs, reference


def run_port(build: Build, trials: list[Conditions], invocation: Invocation, monitor: Monitor) -> list[Run]:
    runs = []
    for conditions in trials:
        runs.append(build.run(conditions, invocation, monitor))
        if _has_standard_tuples(build.sources):
            runs[-1].mentions.add(tuples.MENTION)
        if runs[-1].outcome.exceeded:
            break
    return runs


def run_timed(build: Build, lanes: int, invocation: Invocation, monitor: Monitor) -> Run:
    # Each kernel's first launch is repeated, so this may take a few times as long.
    return build.run(Conditions("time", lanes=lanes), replace(invocation, timeout=3 * invocation.timeout), monitor)


def _has_standard_tuples(port: Sources) -> bool:
    """In place of Thrust's, which a HIP port keeps."""
    is_sycl = not port.all_system_headers.isdisjoint(SYCL_HEADERS)
    names = (each for file in port.files for each in file.tokens if each.text == "tuple")
    return is_sycl and any(each.previous.previous.text == "std" for each in names)


def _only_includes_kernels(parsed: Parsed) -> bool:
    """A program that launches nothing may still share a header with some that do."""
    units = {each.name for each in parsed.sources.units}
    if any(each.is_kernel and each.at.file in units for each in parsed.functions):
        return False
    return not any(token.text == "<<<" or token.text.startswith("cudaLaunch") for token in parsed.tokens)


def _has_only_dead_kernels(parsed: Parsed) -> bool:
    """Whether no arguments could make it launch one."""
    kernels = [each for each in parsed.functions if each.is_kernel]
    names, declarations = {each.at.text for each in kernels}, {each.at for each in kernels}
    return not any(each.text == "<<<" or (each.text in names and each not in declarations) for each in parsed.tokens)


def _pointee(declared: str, subscripts: int) -> str | None:
    """The type that a variable points to, if it is a plain pointer or an element of an array of them."""
    if states := re.search(r"device_vector<(curandState\w*)", declared):
        return states[1]  # which are not compared. Another vector's type is known from its use
    bare = re.sub(r"\b(const|volatile|__restrict)\b", "", declared)
    levels = bare.count("*") + bare.count("[")
    return bare.partition("*")[0].strip().rpartition("::")[2] if levels == subscripts + 1 and "*" in bare else None
