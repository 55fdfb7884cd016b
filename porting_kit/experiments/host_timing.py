"""A kernel that reads the clock may wait for the host with a timeout. What it then sees depends on who is quicker."""

from dataclasses import dataclass

from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments.pair import Pair
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Observation
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code
from porting_kit.verdict.runs import judge_runs


@dataclass(frozen=True)
class HostTiming:
    """The engine starts a launch as late as it may. This starts the original's at once, as other devices do."""

    pair: Pair
    activity: str = "trying the original at another pace"

    def applies(self, judgement: Judgement, tolerance: Tolerance) -> bool:
        original = self.pair.original
        reads_clock = Observation.KERNEL_CLOCK in original.reference.run.observations
        is_on_engine = self.pair.dialect != "sycl" and self.pair.is_on_cpu
        return judgement.verdict == "different" and reads_clock and not is_on_engine and original.build is not None

    def run(self, judgement: Judgement, tolerance: Tolerance, monitor: Monitor) -> bool:
        """Whether its results change."""
        original = self.pair.original
        assert original.build
        run = original.build.run(Conditions(waits=True), original.invocation, monitor)
        return run.ended and judge_runs(original.reference, [run], tolerance, monitor.check).verdict == "different"

    def holds_at_any_tolerance(self, result: bool) -> bool:
        return False

    def interpret(self, result: bool, judgement: Judgement, tolerance: Tolerance) -> Judgement:
        return judgement.qualified(Code.DEPENDS_ON_TIMING) if result else judgement
