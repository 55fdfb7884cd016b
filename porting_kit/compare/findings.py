"""All that a verification has found so far."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from porting_kit.compare.diagnosis import Diagnosis
from porting_kit.compare.evidence import with_evidence
from porting_kit.compare.judge import Judgement, judge
from porting_kit.compare.numbers import Check, carry_on
from porting_kit.compare.opinions import judge_answers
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


def rejudged(findings: Findings, tolerance: Tolerance, check: Check = carry_on) -> Findings:
    """What the same runs show under another tolerance. Whatever was never run keeps its verdict."""
    reference = findings.reference

    def again(old: Judgement) -> Judgement:
        if reference is None or not (old.runs or old.answers):
            return old
        if old.runs:
            new = judge(reference, old.runs, tolerance, check, old.unfused, old.relayed)
        else:
            new = judge_answers(reference, old.answers, tolerance, check)
        return with_evidence(new, reference, findings.shapes, check)

    judgements = {name: again(each) for name, each in findings.judgements.items()}
    diagnoses = {name: each for name, each in findings.diagnoses.items() if judgements[name].verdict == "different"}
    return replace(findings, tolerance=tolerance, judgements=judgements, diagnoses=diagnoses)
