"""All that is asked of one port that is different."""

import math
from dataclasses import replace

from porting_kit.backends.stepping import stepping
from porting_kit.checks.checker import checked_build
from porting_kit.checks.faults import index_of, who
from porting_kit.compare.tolerance import Tolerance
from porting_kit.diagnose.diagnosis import Diagnosis, WritingThread
from porting_kit.diagnose.first_difference import Search, Wrong
from porting_kit.diagnose.hints import hints
from porting_kit.errors import BuildError
from porting_kit.experiments.pair import Pair
from porting_kit.experiments.without_fma import WithoutFma
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Run
from porting_kit.source import libraries
from porting_kit.verdict.evidence import PortEvidence
from porting_kit.verdict.judgement import Judgement


def diagnose(
    judgement: Judgement,
    evidence: PortEvidence,
    pair: Pair | None,
    link_flags: tuple[str, ...],
    tolerance: Tolerance,
    monitor: Monitor,
) -> Diagnosis:
    found, run = hints(judgement, monitor.check), judgement.run
    # Stepping shares files with the run, and needs a record of it to name the buffers by.
    if not run or not pair or not pair.original.build.can_step or not pair.port.build.can_step:
        return Diagnosis(hints=tuple(found))
    diagnosis = _first_difference(pair, run, link_flags, tolerance)
    if _is_from_fma(judgement, evidence, pair, tolerance):
        math_too = " and both have the same math functions" * pair.port.build.code.own_math
        found.append(
            f"The difference goes when multiplies and adds are not fused{math_too}, so it is rounding. "
            "Widen rtol, or write fma() where you want it."
        )
    return replace(diagnosis, hints=tuple(found))


def _first_difference(pair: Pair, run: Run, link_flags: tuple[str, ...], tolerance: Tolerance) -> Diagnosis:
    search = Search(pair.parsed, pair.original.build.code, pair.reference, run, tolerance)
    # Only the engine sees where a call into a library of headers begins and ends.
    on_engine = pair.dialect == "hip" and pair.is_on_cpu
    invocation = replace(pair.invocation, requests={"PK_STEPS_IN_HEADERS": "1"} if on_engine else {})
    with (
        stepping(pair.original.build, Conditions(), invocation, pair.monitor) as original,
        stepping(pair.port.build, run.conditions, invocation, pair.monitor) as port,
    ):
        found = search.run(original, port)
    # The checker counts launches alone, where the steps count a library's calls too.
    launch = found.launch if found.cause != "copy" and not libraries.used(pair.parsed.sources) else None
    if search.wrong and launch and (writer := _writer(pair, run.conditions, link_flags, launch, search.wrong)):
        whose = "It is written" if writer.dialect == pair.dialect else "In the original it is written"
        text = f"{found.text}. {whose} by {who(writer.block, writer.thread)}, at {writer.file}:{writer.line}"
        return replace(found, text=text, writer=writer)
    return found


def _writer(
    pair: Pair, of_port: Conditions, link_flags: tuple[str, ...], launch: int, wrong: Wrong
) -> WritingThread | None:
    for dialect, side, conditions, allocation in (
        (pair.dialect, pair.port, of_port, wrong.allocations[1]),
        ("cuda", pair.original, Conditions(), wrong.allocations[0]),
    ):
        if dialect == "sycl" or side.build.device.kind != "cpu":
            continue
        try:
            build = checked_build(side.build.sources, dialect, link_flags, pair.monitor)
        except BuildError:
            continue  # too large to be checked
        invocation = replace(pair.invocation, requests={"PK_WATCH": f"{launch} {allocation} {wrong.offset}"})
        run = build.run(replace(conditions, waits=True), invocation, pair.monitor)
        if writes := [entry for entry in run.for_checker if entry.get("what") == "writer"]:
            site, block, thread = build.code.sites[writes[-1]["site"]], writes[-1]["block"], writes[-1]["thread"]
            return WritingThread(dialect, site.file, site.line, index_of(block), index_of(thread))
    return None


def _is_from_fma(judgement: Judgement, evidence: PortEvidence, pair: Pair, tolerance: Tolerance) -> bool:
    """It costs two builds, so it is tried only where all that is wrong is floats that were written."""
    wrong = [row for row in judgement.buffers if row.wrong]
    if not judgement.run or not wrong or not all(row.holds_floats and math.isfinite(row.max_abs) for row in wrong):
        return False
    done = [rerun.result for rerun in evidence.reruns if rerun.done and isinstance(rerun.experiment, WithoutFma)]
    unfused = done[0] if done else WithoutFma(replace(pair, runs=(judgement.run,))).run()
    return unfused is not None and unfused.judged(replace(tolerance, ignore=(*tolerance.ignore, "stdout"))).passes
