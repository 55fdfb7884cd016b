"""All that a verification has found so far."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from porting_kit.compare.diagnosis import Diagnosis
from porting_kit.compare.evidence import with_evidence
from porting_kit.compare.hints import hints
from porting_kit.compare.judge import Judgement
from porting_kit.compare.numbers import Check, carry_on
from porting_kit.compare.opinions import judge_answers
from porting_kit.compare.ports import PortRuns, judge_port
from porting_kit.compare.reference import Reference
from porting_kit.compare.timings import Overhead, Timing
from porting_kit.compare.verdicts import Tolerance
from porting_kit.resources.compiled import Compiled
from porting_kit.source.constants import Constant
from porting_kit.source.files import Sources
from porting_kit.translate.port import Port

if TYPE_CHECKING:
    from porting_kit.checks.running import Checkup


@dataclass(frozen=True)
class Platform:
    """`id` is as `--device` takes it. `saved_in` names the file that the original's runs came from."""

    compiler: str
    device: str
    id: str = "cpu"
    saved_in: str = ""


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """Whatever is not done yet has its `activity`: the original, a port, `numpy`, or a later step."""

    sources: Sources
    ports: dict[str, Port]
    platforms: dict[str, Platform]
    tolerance: Tolerance
    activity: dict[str, str] = field(default_factory=dict)
    reference: Reference | None = None
    judgements: dict[str, Judgement] = field(default_factory=dict)
    timings: tuple[Timing, ...] = ()
    remarks: tuple[str, ...] = ()
    suggested_calls: str = ""
    shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    args: tuple[str, ...] = ()
    constants: tuple[Constant, ...] = ()
    written: dict[str, Sources] = field(default_factory=dict)  # by dialect, before any constant was overridden
    overheads: tuple[Overhead, ...] = ()
    build_errors: dict[str, str] = field(default_factory=dict)
    compiled: tuple[Compiled, ...] = ()
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    checkups: tuple["Checkup", ...] = ()
    port_runs: dict[str, PortRuns] = field(default_factory=dict)  # of each port that built
    diagnosing: bool = False
    verified: "Findings | None" = None  # as the verification left them, if these were judged again

    @property
    def all_remarks(self) -> tuple[str, ...]:
        """With those that depend on the tolerance."""
        if self.reference is None or self.reference.problem:
            return self.remarks
        run = self.reference.run
        names = [allocation.name for allocation in run.allocations]
        unknown = ", ".join(name for name in self.tolerance.ignore if name not in {"stdout", *names, *run.files})
        remark = f"There is no {unknown} to ignore. The buffers are: {', '.join(names[:30])}."
        return (remark, *self.remarks) if unknown else self.remarks


def rejudged(findings: Findings, tolerance: Tolerance, check: Check = carry_on) -> Findings:
    """What a verification at another tolerance makes of the same runs. A port that did not build keeps its verdict."""
    reference, verified = findings.reference, findings.verified or findings
    if reference is None:
        return replace(findings, tolerance=tolerance)

    def again(name: str, old: Judgement) -> Judgement:
        if name in findings.port_runs:
            new, _ = judge_port(reference, findings.port_runs[name], tolerance, check)
        elif name not in findings.ports:
            new = judge_answers(reference, old.answers, tolerance, check)
        else:
            return old
        return with_evidence(new, reference, findings.shapes, check)

    judgements = {name: again(name, old) for name, old in findings.judgements.items()}
    # The first launch that differs depends on the tolerance, and takes new runs to find. Hints need none.
    kept = verified.diagnoses if _agree_on_every_value(verified.tolerance, tolerance, reference) else {}
    diagnoses = {}
    for dialect, judgement in judgements.items():
        if findings.diagnosing and dialect in findings.ports and judgement.verdict == "different":
            if dialect in kept:
                diagnoses[dialect] = kept[dialect]
            elif found := hints(judgement, check):
                diagnoses[dialect] = Diagnosis(hints=tuple(found))
    return replace(findings, tolerance=tolerance, judgements=judgements, diagnoses=diagnoses, verified=verified)


def _agree_on_every_value(one: Tolerance, other: Tolerance, reference: Reference) -> bool:
    floats = any(buffer.element.holds_floats for buffer in reference.buffers if not one.skips(buffer.allocation))
    return one == other if floats else one.ignore == other.ignore
