"""Runs a port under the checker. A fault that the original does not have is the port's own."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from porting_kit.checks.faults import MEMORY_ORDERS
from porting_kit.checks.sampling import SampledCheck
from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments.pair import Pair
from porting_kit.monitor import Monitor
from porting_kit.recording.findings import Fault
from porting_kit.recording.kernel_names import library_kernel_name, template_of
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.verdict.failures import failure, unusable
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.reference import checkers_word


@dataclass(frozen=True)
class Checks:
    dialect: str
    of_original: str
    original: SampledCheck | None
    port: SampledCheck | None
    build_error: str = ""  # the port's, on the engine
    for_hand_overs: "Checks | None" = None  # of whole launches, where the original has fences and the sample was less


@dataclass(frozen=True)
class PortCheck:
    pair: Pair
    activity: str = "checking for races and memory faults"

    def applies(self, judgement: Judgement, tolerance: Tolerance) -> bool:
        return judgement.verdict != "different" and judgement.run is not None and judgement.run.ended

    def run(self, judgement: Judgement, tolerance: Tolerance, monitor: Monitor) -> Checks:
        programs = self.pair.original.program, self.pair.program
        original, port = side_by_side(functools.partial(program.checked, monitor) for program in programs)
        dialects, build_error = (self.pair.dialect, programs[0].dialect), self.pair.program.build_error
        checks = Checks(*dialects, original, port, build_error)
        samples = [check.sample for check in (original, port) if check and check.sample]
        if samples[1:] and samples[0].has_fences and any(sample.skips_atomics for sample in samples):
            original, port = side_by_side(functools.partial(own.checked_for_hand_overs, monitor) for own in programs)
            return replace(checks, for_hand_overs=Checks(*dialects, original, port))
        return checks

    def holds_at_any_tolerance(self, result: Checks) -> bool:
        return True

    def interpret(self, result: Checks, judgement: Judgement, tolerance: Tolerance) -> Judgement:
        judgement = with_findings(judgement, result)
        if judgement.passes and result.for_hand_overs:
            judgement = _with_hand_overs(judgement, result.for_hand_overs)
        if result.port and result.build_error and judgement.passes:
            return judgement.qualified(Code.NOT_ALL_TRIED, gap=Code.SUB_GROUP_SIZE_UNTRIED(why=result.build_error))
        if judgement.passes and (cause := _own_failure(result)):
            return replace(judgement, reason=Code.FAILS_UNDER_CHECKER(cause=cause))
        if not result.port or not (sample := result.port.sample):
            return judgement.resting_on(Code.NOT_CHECKED(why=_why_unchecked(result)))
        if not sample.watched_blocks:
            return judgement.resting_on(Code.NOTHING_TO_CHECK())
        if sample.is_whole:
            return judgement.resting_on(Code.CHECKED_WHOLLY())
        some = f"{sample.watched_launches:,} of {sample.launches:,} launches"
        launches = "every launch" if sample.watched_launches == sample.launches else some
        return judgement.resting_on(
            Code.CHECKED_IN_PART(watched=sample.watched_blocks, blocks=sample.blocks, launches=launches)
        )


def _with_hand_overs(judgement: Judgement, checks: Checks) -> Judgement:
    """Unless both were watched whole, a fault of the port's may be one that the original has in another block."""
    samples = (check and check.sample for check in (checks.original, checks.port))
    if not all(sample and not sample.skips_atomics for sample in samples):
        return judgement.resting_on(Code.HAND_OVERS_SAMPLED())
    found = with_findings(judgement, checks)
    return judgement if found.passes else replace(found, coverage=judgement.coverage)


def _own_failure(checks: Checks) -> Reason | None:
    """How the port ended early, unless the checker's slowness or the original's own fault explains it."""

    def failures(check: SampledCheck | None) -> list[Reason]:
        runs = check.runs if check and not check.sample else ()
        return [cause for run in runs if run.outcome.exceeded is None and (cause := failure(run))]

    inherited = {cause.code for cause in failures(checks.original)}
    return next((cause for cause in failures(checks.port) if cause.code not in inherited), None)


def _why_unchecked(checks: Checks) -> Reason | str:
    causes = filter(None, map(unusable, checks.port.runs if checks.port else ()))
    return next((Code.ON_THE_ENGINE(cause=cause) for cause in causes), checks.build_error)


def with_findings(judgement: Judgement, checks: Checks) -> Judgement:
    """And with the coverage."""
    sides = {checks.of_original: checks.original, checks.dialect: checks.port}
    coverage = {dialect: check.coverage for dialect, check in sides.items() if check and check.coverage}
    judgement = replace(judgement, coverage=coverage)
    if not checks.port:
        return judgement
    names = {partner.name: name for name, partner in judgement.outputs.items()}
    faults = checks.port.faults
    if checks.original:
        faults += _weakened(checks.port, checks.original, names, "acquire")
        if judgement.passes and (unsure := _more_unacquired(checks.port, checks.original)):
            reason = Code.ACQUIRE_MAY_BE_DROPPED(finding=checkers_word(unsure))
            judgement = replace(judgement, reason=reason, faults=unsure)
        # Many algorithms have this pattern by chance, and are right without the order.
        if judgement.passes and (weaker := _weakened(checks.port, checks.original, names, "seq_cst")):
            judgement = replace(
                judgement, reason=Code.WEAKER_MEMORY_ORDER(finding=checkers_word(weaker)), faults=weaker
            )
    if not (found := (*faults, *checks.port.lockstep)):
        return judgement
    if not checks.original:
        return replace(judgement, reason=Code.FAULT_MAY_BE_INHERITED(finding=checkers_word(found)), faults=found)
    # A sub-group need not move in step, so a race that a warp forgives is no excuse in SYCL.
    originals = (*checks.original.faults, *checks.original.lockstep * (checks.dialect == "hip"))
    own = _not_among(found, originals, names)
    if not own:
        return replace(
            judgement, reason=judgement.reason.noting(Code.INHERITED_FAULT(finding=checkers_word(originals)))
        )
    kernels = {template_of(name) for name in checks.original.runs[0].launched}
    kinds = {fault.kind for fault in originals}
    certain = [
        fault for fault in own if fault in faults and (fault.kind not in kinds or template_of(fault.kernel) in kernels)
    ]
    if certain:
        reason = Code.PORT_HAS_FAULT(finding=checkers_word(certain))
    elif own[0] in checks.port.lockstep:
        reason = Code.RELIES_ON_LOCKSTEP(finding=checkers_word(own))
    else:
        reason = Code.FAULT_MAY_BE_INHERITED(finding=checkers_word(own))
    keeps_reason = judgement.verdict == "different"
    return replace(judgement, reason=judgement.reason if keeps_reason else reason, faults=tuple(own))


def _weakened(port: SampledCheck, original: SampledCheck, names: Mapping[str, str], order: str) -> tuple[Fault, ...]:
    """Much CUDA has only the writer's fence, and works. So a missing order counts only where the original has it."""
    has, lacks = MEMORY_ORDERS[order]

    def is_dropped(fault: Fault) -> bool:
        buffers, lacking = ({own.variable for own in _beside(fault, original, kind)} for kind in (has, lacks))
        if lacking:
            return order == "acquire" and names.get(fault.variable, fault.variable) in buffers - lacking
        # A sample may have missed the original's hand-over of another buffer.
        is_whole = original.sample is not None and original.sample.is_whole
        return bool(buffers) if is_whole else names.get(fault.variable) in buffers

    known = {fault.key for fault in port.faults}
    return tuple({own.key: own for own in port.hand_overs[lacks] if own.key not in known and is_dropped(own)}.values())


def _more_unacquired(port: SampledCheck, original: SampledCheck) -> tuple[Fault, ...]:
    """Where the original acquires in some places only, one that the port drops shows only in their number."""
    has, lacks = MEMORY_ORDERS["acquire"]

    def is_one_too_many(fault: Fault) -> bool:
        own, originals = ({other.key for other in _beside(fault, check, lacks)} for check in (port, original))
        return bool(_beside(fault, original, has)) and 0 < len(originals) < len(own)

    return tuple({own.key: own for own in port.hand_overs[lacks] if is_one_too_many(own)}.values())


def _beside(fault: Fault, check: SampledCheck, kind: str) -> list[Fault]:
    """The hand-overs of that kind in the fault's kernel, or in any if that has another name here."""

    launched = set(map(template_of, check.runs[0].launched))
    kernels = launched & {template_of(fault.kernel)} or launched
    return [own for own in check.hand_overs[kind] if template_of(own.kernel) in kernels]


def _not_among(faults: Sequence[Fault], originals: Sequence[Fault], names: Mapping[str, str]) -> list[Fault]:
    """Lines move in a port, so faults go by kind and kernel, and by buffer where the port's has a partner."""

    def key(fault: Fault, buffers: Mapping[str, str]) -> tuple[str, str, str]:
        kernel = "" if library_kernel_name(fault.kernel) else template_of(fault.kernel)
        return fault.kind, kernel, buffers.get(fault.variable, "")

    by_kernel = [replace(own, kernel=name) for own in originals for name in (own.kernel, *own.other_kernels)]
    known = Counter(key(fault, {name: name for name in names.values()}) for fault in by_kernel)
    counts = Counter(key(fault, names) for fault in faults)
    # One race shows at more of its lines in a wider warp.
    return [
        fault
        for fault in faults
        if (own := key(fault, names)) not in known or (fault.kind != "race" and counts[own] > known[own])
    ]
