"""Do wrong ports fail, and right ones not?    python -m benchmarks.verdicts [--edits N] [--right N]

Whether an edit is wrong is decided without the verifier: the edited port is run plainly, and what it dumps is held
against NumPy. For the programs of tests/programs that is on their own input. For those of weak_tests.py it is on other
sizes and data, which the verifier never sees. DPC++'s CPU device forgives a dropped barrier, atomic or wait, so in SYCL
such an edit is as wrong as the same one in HIP.
"""

import argparse
import functools
import os
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import porting_kit as pk
from benchmarks import hosts
from benchmarks.mutations import Mutant, mutants
from benchmarks.weak_tests import KERNELS
from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation, record
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.verify.options import given_port
from tests.programs.oracles import FOLDER, ORACLES, agrees

_SECONDS = 4
_WEAK = {kernel.name: kernel for kernel in KERNELS}
_PAST_THE_FIRST_COMPARISON = {"fails-probe", "port-has-fault", "not-all-tried", "relies-on-lockstep"}
_FORGIVEN = {"dropped barrier", "dropped atomic", "dropped wait"}
_REPEATS = 4  # of each right port, since atomics and threads take another order each time


@dataclass(frozen=True)
class Trial:
    program: str
    dialect: str
    mutant: Mutant
    is_weak: bool = False


@dataclass(frozen=True)
class Outcome:
    """`effect` is `wrong`, `harmless`, `hangs` or `does not build`. Only a wrong edit is verified."""

    effect: str
    verdict: str = ""
    was_hidden: bool = False


@functools.cache
def load(name: str, is_weak: bool) -> pk.Program:
    return pk.loads(hosts.program(_WEAK[name])) if is_weak else pk.load(FOLDER / f"{name}.cu")


def trials(dialect: str) -> list[Trial]:
    ports = {name: load(name, False).translate(dialect) for name in ORACLES}
    return [Trial(name, dialect, mutant) for name, port in ports.items() for mutant in mutants(port)]


def weak_trials(names: Iterable[str] = tuple(_WEAK), dialect: str = "hip") -> list[Trial]:
    return [
        Trial(name, dialect, mutant, is_weak=True)
        for name in names
        for mutant in mutants(load(name, True).translate(dialect), list(_WEAK[name].sizes))
        if mutant.origin < _line_of_witness(name)
    ]


@functools.cache
def _line_of_witness(name: str) -> int:
    """From there on the text is the benchmark's own means of telling a wrong edit, which no verification runs."""
    return load(name, True).code.partition("int witness() {")[0].count("\n") + 1


def sample(everything: list[Trial], count: int) -> list[Trial]:
    """Seeded, and taking each kind of edit in turn."""
    seen: Counter[str] = Counter()

    def turn(trial: Trial) -> int:
        seen[trial.mutant.kind] += 1
        return seen[trial.mutant.kind]

    return sorted(random.Random(0).sample(everything, len(everything)), key=turn)[:count]


def attempt(trial: Trial) -> Outcome:
    program = load(trial.program, trial.is_weak)
    port = given_port(program.translate(trial.dialect), trial.mutant.code)
    if (effect := _effect(trial, port)) != "wrong":
        return Outcome(effect)
    options = {trial.dialect: port, "args": [] if trial.is_weak else ["quiet"], "timeout": _SECONDS}
    report = program.verify(to=trial.dialect, probes=True, timed=False, diagnose=False, **options)
    was_hidden = not _PAST_THE_FIRST_COMPARISON.isdisjoint(report.reason_codes[trial.dialect])
    return Outcome(effect, report.verdicts[trial.dialect], was_hidden or report.ok)


def _effect(trial: Trial, port: pk.Port) -> str:
    try:
        build = backend_for(trial.dialect).build(port.sources, (), Monitor())
    except pk.BuildError:
        return "does not build"
    if trial.dialect == "sycl" and trial.mutant.kind in _FORGIVEN and (twin := _in_hip(trial)):
        return _effect(twin, given_port(load(trial.program, trial.is_weak).translate("hip"), twin.mutant.code))
    for stdin, is_right in _witnesses(trial):
        outcome = record(build, Conditions("plain"), Invocation(["dump"], stdin, _SECONDS), Monitor()).outcome
        if outcome.exceeded or not is_right(outcome.stdout):
            return "hangs" if outcome.exceeded else "wrong"
    return "harmless"


@functools.cache
def _hip_trials(weak: str | None) -> list[Trial]:
    return weak_trials([weak]) if weak else trials("hip")


def _in_hip(trial: Trial) -> Trial | None:
    edits = _hip_trials(trial.program if trial.is_weak else None)
    place = trial.program, trial.mutant.kind, trial.mutant.origin
    return next((own for own in edits if (own.program, own.mutant.kind, own.mutant.origin) == place), None)


def _witnesses(trial: Trial) -> list[tuple[bytes, Callable[[bytes], bool]]]:
    if not trial.is_weak:
        return [(b"", lambda dump: agrees(dump, ORACLES[trial.program]()[1]))]
    found = hosts.witnesses(_WEAK[trial.program])
    return [(stdin, functools.partial(hosts.agrees, expected=expected)) for stdin, expected in found]


def right_port(number: int, repeats: int = _REPEATS) -> list[tuple[str, str]]:
    """Verdicts and reasons. First come the generated ports of tests/programs, and then restructured ones."""
    if number < len(ORACLES):
        name, options = list(ORACLES)[number], {}
        program = load(name, False)
    else:
        kernel, layout = KERNELS[number % len(KERNELS)], hosts.Layout.drawn(random.Random(number))
        name, program = f"{kernel.name} {[key for key, on in vars(layout).items() if on]}", load(kernel.name, True)
        port = pk.loads(hosts.program(kernel, layout)).translate("hip")
        assert _effect(Trial(kernel.name, "hip", Mutant("", "", ""), is_weak=True), port) == "harmless", name
        options = {"to": "hip", "hip": port.code}
    reports = [program.verify(probes=True, timed=False, diagnose=False, **options) for _ in range(repeats)]
    return [(verdict, f"{name}: {report.reasons[to]}") for report in reports for to, verdict in report.verdicts.items()]


def _wrong_ports(pool: ProcessPoolExecutor, edits: int | None, sycl: int) -> bool:
    chosen = [*trials("hip"), *weak_trials()]
    chosen = chosen if edits is None else sample(chosen, edits)
    chosen += sample([*trials("sycl"), *weak_trials(dialect="sycl")], sycl)
    table: dict[str, Counter[str]] = defaultdict(Counter)
    effects: Counter[str] = Counter()
    for trial, outcome in zip(chosen, pool.map(attempt, chosen), strict=True):
        effects[outcome.effect] += 1
        if outcome.effect != "wrong":
            continue
        verdict = outcome.verdict if outcome.verdict in {"different", "inconclusive"} else "passed"
        for row in (trial.mutant.kind, "total", f"total in {trial.dialect}"):
            table[row].update({"wrong": 1, "hidden": outcome.was_hidden, verdict: 1})
        if verdict != "different":
            print(f"{verdict}: {trial.program} ({trial.dialect}, {trial.mutant.kind}): {trial.mutant.line}", flush=True)
    columns = ("wrong", "hidden", "different", "inconclusive", "passed")
    print(f"\n{'edit':<20}{''.join(f'{column:>14}' for column in columns)}")
    for kind, counts in sorted(table.items()):
        print(f"{kind:<20}{''.join(f'{counts[column]:>14}' for column in columns)}")
    print(f"\nAll edits: {dict(effects)}.", flush=True)
    return 100 * table["total"]["passed"] <= effects["wrong"]


def _right_ports(pool: ProcessPoolExecutor, count: int) -> bool:
    verdicts: Counter[str] = Counter()
    for results in pool.map(right_port, range(count)):
        verdicts.update(verdict for verdict, _ in results)
        for verdict, reason in {result for result in results if result[0] in {"different", "inconclusive"}}:
            print(f"{verdict}: {reason}", flush=True)
    print(f"\n{verdicts.total()} verifications of right ports: {dict(verdicts)}.")
    return not verdicts["different"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, help="how many edits to try in HIP; by default all")
    parser.add_argument("--sycl", type=int, default=400, help="how many in SYCL")
    parser.add_argument("--right", type=int, default=240, help="how many programs' right ports to verify")
    given = parser.parse_args()
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        held = [_wrong_ports(pool, given.edits, given.sycl), _right_ports(pool, given.right)]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
