"""All that is asked of one port that is different."""

from dataclasses import replace

from porting_kit.backends.base import Invocation
from porting_kit.backends.stepping import stepping
from porting_kit.checks.checker import checked_build
from porting_kit.checks.faults import index_of, who, words_of
from porting_kit.checks.sampling import SAMPLES
from porting_kit.compare.pairing import pair_buffers
from porting_kit.compare.tolerance import Tolerance
from porting_kit.diagnose import transposed_input
from porting_kit.diagnose.diagnosis import Diagnosis, WritingThread
from porting_kit.diagnose.first_difference import Search, Wrong
from porting_kit.diagnose.hints import hints
from porting_kit.errors import BuildError
from porting_kit.experiments.pair import Pair
from porting_kit.experiments.port_check import PortCheck, with_findings
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.findings import Fault, likeliest_cause
from porting_kit.recording.journal import Run
from porting_kit.source import libraries
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code
from porting_kit.verdict.runs import judge_runs


def diagnose(judgement: Judgement, pair: Pair, tolerance: Tolerance, monitor: Monitor) -> Diagnosis:
    """A fault that the checker finds says more than the first wrong value, unless it follows from that."""
    found = _by_stepping(judgement, pair, tolerance, monitor)
    fault = likeliest_cause(_own_faults(judgement, pair, tolerance, monitor))
    if fault and (fault.kind != "uninitialized" or _reads_it_first(fault, found, judgement)):
        return replace(found, text=str(fault).removesuffix("."), cause="fault", writer=None)
    patterns = hints(judgement, pair.program.sources, pair.dialect, monitor.check)
    if not patterns and found.cause == "kernel" and found.buffer:
        patterns += transposed_input.hints(pair, found.buffer, tolerance, monitor)
    return replace(found, hints=tuple(patterns))


def _own_faults(judgement: Judgement, pair: Pair, tolerance: Tolerance, monitor: Monitor) -> tuple[Fault, ...]:
    checks = PortCheck(pair).run(judgement, tolerance, monitor)
    return with_findings(judgement, checks).faults if checks.original else ()


def _reads_it_first(fault: Fault, found: Diagnosis, judgement: Judgement) -> bool:
    """Memory is also unset where an earlier kernel has failed to write it."""
    if found.cause == "copy":
        return found.buffer in judgement.outputs and fault.variable == judgement.outputs[found.buffer].name
    return found.cause in {None, "elsewhere"} or (found.cause == "kernel" and fault.kernel == found.port_kernel)


def _by_stepping(judgement: Judgement, pair: Pair, tolerance: Tolerance, monitor: Monitor) -> Diagnosis:
    run, original = judgement.run, pair.original
    # Stepping shares files with the run, and needs a record of it to name the buffers by.
    if (
        not run
        or all(run is not own for own in pair.runs)
        or not judgement.reference
        or not original.build
        or pair.invocation.ranks > 1
        or pair.invocation.outside_files  # with those, two runs cannot go side by side
        or run.outside_files
        or not (original.build.can_step and pair.build.can_step)
    ):
        return Diagnosis()
    partners = pair_buffers(judgement.reference.run, pair.runs[0], dict(tolerance.pairs))
    pairs = {
        index: partner.allocation for index, partner in partners.items() if partner.allocation < len(run.allocations)
    }
    # Buffers that a loop swaps are paired by what the host gets at the end, and were each other's at the start.
    if _names(judgement.reference.run) == _names(run) and not tolerance.pairs:
        pairs = {index: index for index in pairs}
    search = Search(original.parsed, original.code, judgement.reference, run, pairs, tolerance)
    # Only the engine sees where a call into a library of headers begins and ends.
    requests = {"PK_STEPS_IN_HEADERS": "1"} if pair.dialect == "hip" and pair.is_on_cpu else {}
    with (
        stepping(original.build, Conditions(), _asking(original.invocation, requests), monitor, {}) as ours,
        stepping(pair.build, run.conditions, _asking(pair.invocation, requests), monitor, run.titles) as theirs,
    ):
        first = search.run(ours, theirs)
        if first.cause == "elsewhere":
            return _after_the_launches(first, judgement, theirs.finish(), tolerance, monitor)
    # The checker counts launches alone, where the steps count a library's calls too.
    launch = first.launch if first.cause != "copy" and not libraries.used(original.parsed.sources) else None
    if search.wrong and launch and (writer := _writer(pair, run.conditions, launch, search.wrong, monitor)):
        whose = "It is written" if writer.dialect == pair.dialect else "In the original it is written"
        culprit = who(writer.block, writer.thread, words_of(writer.dialect == "sycl"))
        text = f"{first.text}. {whose} by {culprit}, at {writer.file}:{writer.line}"
        return replace(first, text=text, writer=writer)
    return first


def _after_the_launches(
    found: Diagnosis, judgement: Judgement, stepped: Run, tolerance: Tolerance, monitor: Monitor
) -> Diagnosis:
    """The `stepped` run has waited after each launch."""
    assert judgement.reference
    if judgement.reason.find(Code.MISSING_WAIT) or (
        judge_runs(judgement.reference, [stepped], tolerance, monitor.check).passes
    ):
        return replace(
            found, text="The port is right if it waits after each launch. Look for a missing wait", cause="missing-wait"
        )
    return replace(found, text=f"{found.text}, so look at the host code: what it copies back, prints or returns")


def _names(run: Run) -> list[str]:
    return [allocation.name for allocation in run.allocations]


def _asking(invocation: Invocation, requests: dict[str, str]) -> Invocation:
    return replace(invocation, requests={**invocation.requests, **requests})


def _writer(pair: Pair, of_port: Conditions, launch: int, wrong: Wrong, monitor: Monitor) -> WritingThread | None:
    for program, ran, conditions, allocation in (
        (pair.program, pair.build, of_port, wrong.allocations[1]),
        (pair.original.program, pair.original.build, Conditions(), wrong.allocations[0]),
    ):
        if not ran or ran.device.kind != "cpu":
            continue
        try:
            build = checked_build(program.sources, program.dialect, program.link_flags, monitor, whole=False)
        except BuildError:
            continue  # the engine cannot check it
        invocation = _asking(program.invocation, {"PK_WATCH": f"{launch} {allocation} {wrong.offset}", SAMPLES: "0"})
        run = build.run(replace(conditions, waits=True), invocation, monitor)
        if writes := [entry for entry in run.for_checker if entry.get("what") == "writer"]:
            site, block, thread = build.code.sites[writes[-1]["site"]], writes[-1]["block"], writes[-1]["thread"]
            return WritingThread(program.dialect, site.file, site.line, index_of(block), index_of(thread))
    return None
