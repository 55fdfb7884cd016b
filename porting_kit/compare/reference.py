"""The original's runs: whether they can be trusted, and what they expect of a port."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.baselines import Doubt, Expectation, expect
from porting_kit.compare.elements import Element, find_elements
from porting_kit.compare.files import ExpectedFile, expect_file
from porting_kit.compare.outputs import Outputs, pair_allocations
from porting_kit.compare.text import ExpectedText, Slack
from porting_kit.compare.verdicts import Tolerance
from porting_kit.recording.journal import Allocation, Run
from porting_kit.recording.layout import DeviceCode

_CAUSES: dict[Doubt, str] = {
    "fill": "changes with what fresh memory holds, so it rests on uninitialised memory or a read out of bounds",
    "rounding": "changes by more than 0.1% with the order of threads, from a race or from float atomics that cancel",
    "order": "changes with the order in which threads or streams run, so there is a race",
}
_BY_CLOCK = "changes from run to run, and a kernel reads the clock. If that is for a seed, pass one in from the host"
# Printed numbers below this may be figures of rounding error, if the buffers' own tolerance is as large.
_MOST_NOISE = 1e-3
_MOST_LISTS = 64


@dataclass(frozen=True)
class ExpectedBuffer:
    allocation: Allocation
    element: Element
    last: Expectation
    copied: Expectation | None

    @property
    def expectations(self) -> list[Expectation]:
        return [self.last, self.copied] if self.copied else [self.last]


@dataclass
class Reference:
    """`problem` says why no port can be judged, whatever the options. `unsteady`: more runs would tell more."""

    run: Run
    problem: str | None = None
    buffers: list[ExpectedBuffer] = field(default_factory=list)
    parallel: list[tuple[str, str]] = field(default_factory=list)  # lists whose items belong together
    text: ExpectedText | None = None
    text_doubt: str | None = None
    files: list[ExpectedFile] = field(default_factory=list)
    unsteady: bool = False
    by_device: frozenset[str] = frozenset()  # buffers that change with the device's description

    def doubt(self, tolerance: Tolerance) -> str | None:
        """Why no port can be judged."""
        if self.problem:
            return self.problem
        buffers = [each for each in self.buffers if not tolerance.skips(each.allocation)]
        for buffer in buffers:
            name = buffer.allocation.name
            if doubt := next((each.doubt for each in buffer.expectations if each.doubt), None):
                if doubt == "order" and "kernel-clock" in self.run.mentions:
                    return f"in the original, {name} {_BY_CLOCK}. Or ignore {name} if it is no result"
                advice = f"{_where_to_look(self.run, doubt)}. Or ignore {name} if it is no result"
                return f"in the original, {name} {_CAUSES[doubt]}. {advice}"
            if any(_all_nan(each) for each in buffer.last.baselines):
                return f"in the original, {name} is NaN throughout, which any wrong port could match"
        prints = self.text is not None and self.text.has_content and not tolerance.ignores("stdout")
        if self.text_doubt and not tolerance.ignores("stdout"):
            return self.text_doubt
        baselines = [baseline for buffer in buffers for each in buffer.expectations for baseline in each.baselines]
        writes = any(each.contents and not tolerance.ignores(each.name) for each in self.files)
        if (
            not prints
            and not writes
            and not any(each.unwritten is None or not each.unwritten.all() for each in baselines)
        ):
            return "there is nothing to compare: the original writes no device memory and prints nothing"
        return None

    def slack(self, tolerance: Tolerance, rounded: bool) -> Slack:
        """For printed numbers, whose type is not known: that of the least precise floats in the buffers."""
        floats = [each for buffer in self.buffers for each in buffer.last.baselines if each.values.dtype.kind == "f"]
        noises = (tolerance.absolute(each.values.itemsize, each.typical) for each in floats)
        relative = tolerance.relative(min((each.values.itemsize for each in floats), default=4))
        return Slack(
            relative, tolerance.atol or 0.0, min(max(noises, default=0.0), _MOST_NOISE) if rounded else 0.0, rounded
        )


def misbehaviour(run: Run) -> str | None:
    """What a run did that a sound program does not, as a predicate."""
    if run.faults and (run.outcome.exceeded is None or "trap" in run.mentions):
        return run.faults[0]
    if ending := run.abnormal_end():
        return ending
    if run.outcome.status != 0:
        text = f"exited with status {run.outcome.status}{_last_words(run)}"
        return text + (". It read standard input to its end" if run.read_stdin else "")
    if overrun := next((each for each in run.allocations if each.overrun), None):
        return f"wrote past the end of {overrun.name}"
    return None


def _last_words(run: Run) -> str:
    said = (run.stderr.strip() or run.stdout.strip()).splitlines()[-1:]
    return "".join(f' after printing "{line.strip()[:160]}"' for line in said)


def shortcoming(run: Run) -> str | None:
    """Why a run's record is not whole, as a predicate."""
    if "out-of-memory" in run.mentions:
        return "ran out of device memory, which is half of PORTING_KIT_MEMORY_MB"
    if run.gaps:
        return f"could not be recorded in full: {run.gaps[0]}"
    if not run.ended and not misbehaviour(run):
        return "ended without running its exit handlers, so its memory was not recorded"
    return None


def establish(code: DeviceCode, base: Run, varied: list[Run], disguised: list[Run]) -> Reference:
    """`varied` differ from `base` in fill and order; `disguised` in clock or device description."""
    for run in [base, *varied]:
        if problem := shortcoming(run) or misbehaviour(run):
            when = (
                "" if run is base else " when run again with other contents of fresh memory or another order of threads"
            )
            return Reference(base, f"the original {problem}{when}")
    if code.kernels and not base.launched and "no-launch" not in base.mentions:
        return Reference(base, f"the original launched none of its kernels{_last_words(base)}. Does it need arguments?")
    if unlike := [run for run in varied if _sizes(run) != _sizes(base)]:
        return Reference(base, f"the memory that the original allocates {_cause(base, unlike)}", unsteady=True)

    reference = Reference(base)
    outputs = [Outputs(run, pair_allocations(base.allocations, run.allocations)) for run in [base, *varied]]
    for index, element in enumerate(find_elements(code, base.allocations)):
        allocation = base.allocations[index]
        last = _expect(outputs, index, element, False, code)
        copied = _expect(outputs, index, element, True, code) if allocation.deliveries else None
        reference.buffers.append(ExpectedBuffer(allocation, element, last, copied))
    lists = [(each.allocation.name, each.last.multiset) for each in reference.buffers if each.last.multiset]
    reference.parallel = [
        (a, b) for (a, one), (b, other) in itertools.combinations(lists[:_MOST_LISTS], 2) if one.moves_with(other)
    ]
    reference.by_device = frozenset(
        name for run in disguised if run.conditions.other_device for name in _moved(base, run)
    )
    _expect_text(reference, code, varied, disguised)
    slack = reference.slack(Tolerance(), rounded=code.atomics_round)
    reference.files = [expect_file(name, base, varied, disguised, slack) for name in base.files]
    reference.unsteady |= any(each.varies for buffer in reference.buffers for each in buffer.expectations)
    return reference


def _expect(outputs: list[Outputs], index: int, element: Element, copied: bool, code: DeviceCode) -> Expectation:
    base, *others = (each.of(each.run.allocations[each.pairs[index]], element, copied) for each in outputs)
    return expect(base, others, element, code)


def _expect_text(reference: Reference, code: DeviceCode, varied: list[Run], disguised: list[Run]) -> None:
    base = reference.run
    text = reference.text = ExpectedText(base)
    slack = reference.slack(Tolerance(), rounded=code.atomics_round)
    for run in disguised:
        text.learn_incidental(run, slack)
    unlike = {
        id(run): line
        for run in varied
        if run.stdout != base.stdout and (line := text.learn_variation(run, code.atomics_round, slack))
    }
    if unlike:
        cause = _cause(base, [run for run in varied if id(run) in unlike])
        number = next(iter(unlike.values())).number
        reference.text_doubt = f"line {number} of the original's stdout {cause}. Mend that, or ignore stdout"
    reference.unsteady |= bool(unlike or text.spreads)


def _moved(base: Run, other: Run) -> list[str]:
    theirs = {each.name: each.contents for each in other.allocations}
    contents = ((each.name, each.contents, theirs.get(each.name)) for each in base.allocations)
    return [name for name, one, two in contents if one is None or two is None or not numbers.same_bits(one, two)]


def _sizes(run: Run) -> list[int]:
    return sorted(allocation.size for allocation in run.allocations)


def _cause(base: Run, differing: list[Run]) -> str:
    return _CAUSES["order" if any(run.conditions.fill == base.conditions.fill for run in differing) else "fill"]


def _where_to_look(run: Run, doubt: Doubt) -> str:
    if doubt != "fill" or "library-call" not in run.mentions:
        return "`check` finds the place"
    if run.refused:
        return f"Note that {run.refusals()}"
    return "`check` finds the place in a kernel. In a library call, look at the sizes, and at a beta other than 0"


def _all_nan(baseline: numbers.Baseline) -> bool:
    values = baseline.values if baseline.unwritten is None else baseline.values[~baseline.unwritten]
    if not values.size or (values.dtype.kind != "f" and not baseline.bfloat):
        return False
    return bool(np.isnan(baseline.number(values.flat[0])) and np.isnan(baseline.number(values)).all())
