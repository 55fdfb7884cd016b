"""All that is asked of one port that is different."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from porting_kit.backends.base import Build, Invocation
from porting_kit.checks.faults import index_of, who
from porting_kit.checks.running import checked_build
from porting_kit.compare.diagnosis import Diagnosis, Writer
from porting_kit.compare.hints import hints
from porting_kit.compare.judge import Judgement, judge
from porting_kit.compare.reference import Reference, establish
from porting_kit.compare.verdicts import Tolerance
from porting_kit.diagnose.divergence import Search, Wrong
from porting_kit.diagnose.lockstep import stepping
from porting_kit.errors import BuildError
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.source.parse import Parsed


@dataclass(frozen=True)
class Inquiry:
    """`builds` are by dialect, and lack what cannot be run here. `rebuild` makes another for the same device."""

    parsed: Parsed
    builds: dict[str, Build]
    rebuild: Callable[[str, Sources], Build]
    link_flags: tuple[str, ...]
    reference: Reference
    invocation: Invocation
    tolerance: Tolerance
    monitor: Monitor

    def diagnose(self, dialect: str, judgement: Judgement) -> Diagnosis:
        found, run = Diagnosis(hints=tuple(hints(judgement, self.monitor.check))), judgement.run
        # Stepping shares files with the run, and needs a record of it to name the buffers by.
        if run is None or not all(each in self.builds and self.builds[each].can_step for each in ("cuda", dialect)):
            return found
        search = Search(self.parsed, self.builds["cuda"].code, self.reference, run, self.tolerance)
        # Only the engine sees where a call into a library of headers begins and ends.
        on_engine = dialect == "hip" and all(self.builds[each].device.kind == "cpu" for each in ("cuda", dialect))
        asked = replace(self.invocation, requests={"PK_STEPS_IN_HEADERS": "1"} if on_engine else {})
        with (
            stepping(self.builds["cuda"], Conditions(), asked, self.monitor) as original,
            stepping(self.builds[dialect], run.conditions, asked, self.monitor) as port,
        ):
            found = replace(search.run(original, port), hints=found.hints)
        # The checker counts launches alone, where the steps count a library's calls too.
        launch = found.launch if found.cause != "copy" and not libraries.used(self.parsed.sources) else None
        if search.wrong and launch and (writer := self._writer(dialect, run.conditions, launch, search.wrong)):
            whose = "It is written" if writer.dialect == dialect else "In the original it is written"
            text = f"{found.text}. {whose} by {who(writer.block, writer.thread)}, at {writer.file}:{writer.line}"
            found = replace(found, text=text, writer=writer)
        if self._is_from_contraction(dialect, judgement):
            math_too = " and both have the same math functions" * self.builds[dialect].code.own_math
            hint = (
                f"The difference goes when multiplies and adds are not fused{math_too}, so it is rounding. "
                "Widen rtol, or write fma() where you want it."
            )
            found = replace(found, hints=(*found.hints, hint))
        return found

    def _writer(self, dialect: str, conditions: Conditions, launch: int, wrong: Wrong) -> Writer | None:
        for name, allocation in ((dialect, wrong.allocations[1]), ("cuda", wrong.allocations[0])):
            if name == "sycl" or self.builds[name].device.kind != "cpu":
                continue
            try:
                build = checked_build(self.builds[name].sources, name, self.link_flags, self.monitor)
            except BuildError:
                continue  # too large to be checked
            asked = replace(self.invocation, requests={"PK_WATCH": f"{launch} {allocation} {wrong.offset}"})
            run = build.run(replace(conditions if name == dialect else Conditions(), waits=True), asked, self.monitor)
            if last := [each for each in run.for_checker if each.get("what") == "writer"][-1:]:
                site = build.code.sites[last[0]["site"]]
                return Writer(name, site.file, site.line, index_of(last[0]["block"]), index_of(last[0]["thread"]))
        return None

    def _is_from_contraction(self, dialect: str, judgement: Judgement) -> bool:
        """It costs two builds, so it is tried only where all that is wrong is floats that were written."""
        wrong = [row for row in judgement.buffers if row.wrong]
        rounded = (judgement.holds_floats(row.buffer) and math.isfinite(row.max_abs) for row in wrong)
        if not judgement.run or not wrong or not all(rounded):
            return False
        original, port = (
            self.rebuild(name, replace(self.builds[name].sources, contracts=False)) for name in ("cuda", dialect)
        )
        base, refilled = (
            original.run(each, self.invocation, self.monitor) for each in (Conditions(), Conditions(fill=1, order=1))
        )
        for ours, known in zip(base.allocations, self.reference.run.allocations, strict=False):
            ours.declared_type = known.declared_type
        runs = [port.run(judgement.run.conditions, self.invocation, self.monitor)]
        tolerance = replace(self.tolerance, ignore=(*self.tolerance.ignore, "stdout"))
        return judge(establish(original.code, base, [refilled], []), runs, tolerance).verdict in {"identical", "close"}
