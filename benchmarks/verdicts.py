"""Are wrong ports called different, and right ones not?    python -m benchmarks.verdicts [--sycl N] [--repeats N]

Whether an edit changes the result is decided without the verifier: the edited port is run plainly, dumps the result
that its host received, and that is held against NumPy. It is then verified in a run that prints nothing.
"""

import argparse
import os
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import porting_kit as pk
from benchmarks.mutations import Mutant, mutants
from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation, run_plainly
from porting_kit.monitor import Monitor
from porting_kit.verify.options import given_port
from tests.programs.oracles import FOLDER, ORACLES, agrees

_SECONDS = 10


@dataclass(frozen=True)
class Trial:
    program: str
    dialect: str
    mutant: Mutant


def load(name: str) -> pk.Program:
    return pk.load(FOLDER / f"{name}.cu")


def trials(dialect: str) -> list[Trial]:
    return [Trial(name, dialect, mutant) for name in ORACLES for mutant in mutants(load(name).translate(dialect))]


def sample(everything: list[Trial], count: int) -> list[Trial]:
    """Seeded, and taking each kind of edit in turn."""
    seen: Counter[str] = Counter()

    def turn(trial: Trial) -> int:
        seen[trial.mutant.kind] += 1
        return seen[trial.mutant.kind]

    return sorted(random.Random(0).sample(everything, len(everything)), key=turn)[:count]


def attempt(trial: Trial) -> tuple[str, str]:
    """What the edit does by NumPy (`changes`, `harmless`, `hangs` or `does not build`), and the verdict."""
    program = load(trial.program)
    port = given_port(program.translate(trial.dialect), trial.mutant.code)
    try:
        build = backend_for(trial.dialect).build(port.sources, (), Monitor())
    except pk.BuildError:
        return "does not build", "inconclusive"
    run = run_plainly(build, 32, Invocation(["dump"], timeout=_SECONDS), Monitor())
    right = agrees(run.outcome.stdout, ORACLES[trial.program]()[1])
    given = {trial.dialect: port}
    report = program.verify(to=trial.dialect, args=["quiet"], timeout=_SECONDS, timed=False, **given)
    return "hangs" if run.outcome.exceeded else "harmless" if right else "changes", report.verdicts[trial.dialect]


def false_alarms(name: str, repeats: int, to: Iterable[str] = ("hip", "sycl")) -> int:
    program = load(name)
    return sum(not program.verify(to=list(to), timed=False).ok for _ in range(repeats))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sycl", type=int, default=48, help="how many SYCL edits to try; every HIP edit is tried")
    parser.add_argument("--repeats", type=int, default=20, help="how often to verify each right port")
    given = parser.parse_args()
    chosen = [*trials("hip"), *sample(trials("sycl"), given.sycl)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(attempt, chosen))
        alarms = sum(pool.map(lambda name: false_alarms(name, given.repeats), ORACLES))

    table: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    missed = 0
    for trial, (effect, verdict) in zip(chosen, results, strict=True):
        if effect == "changes":
            table[trial.mutant.kind, trial.dialect].update({"changes": 1, "caught": verdict == "different"})
        if effect != "does not build" and (effect == "changes") != (verdict == "different"):
            missed += effect == "changes"
            print(f"{effect}, and {verdict}: {trial.program} ({trial.dialect}): {trial.mutant.line}")
    print(f"\n{'edit':<18}{'port':<6}{'change the result':>19}{'called different':>18}")
    for (kind, dialect), counts in sorted(table.items()):
        print(f"{kind:<18}{dialect:<6}{counts['changes']:>19}{counts['caught']:>18}")
    print(f"\nAll edits: {dict(Counter(effect for effect, _ in results))}. Missed: {missed}.")
    print(f"False alarms in {given.repeats} verifications of each of {len(ORACLES)} programs: {alarms}.")
    return int(bool(missed or alarms))


if __name__ == "__main__":
    sys.exit(main())
