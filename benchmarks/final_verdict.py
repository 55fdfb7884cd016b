"""The time to HIP's final verdict, by that to its first comparison: python -m benchmarks.final_verdict"""

import statistics
import time

import porting_kit as pk
from porting_kit.verify import watching
from porting_kit.verify.results import Results
from tests.programs.oracles import FOLDER, ORACLES


class Timer(watching.Watcher):
    """Notes when the first comparison is shown."""

    first = 0.0

    def show(self, results: Results) -> None:
        if results.unfinished and not self.first:
            self.first = time.perf_counter()


def times(name: str) -> tuple[float, float]:
    """From an edit that the cache has not seen."""
    text, start, timer = (FOLDER / f"{name}.cu").read_text(), time.perf_counter(), Timer()
    with watching.watched_by(timer):
        program = pk.loads(f"{text}\nint edited_{time.time_ns()};\n", include=[FOLDER])
        assert program.verify(to="hip", device="cpu", probes=True, timed=False).ok
    return timer.first - start, time.perf_counter() - start


def main() -> None:
    print("| Program | First comparison, s | Final verdict, s | Ratio |\n|---|---|---|---|")
    times(next(iter(ORACLES)))  # which precompiles the headers
    ratios = []
    for name in ORACLES:
        first, final = times(name)
        ratios.append(final / first)
        print(f"| {name} | {first:.2f} | {final:.2f} | {ratios[-1]:.2f} |", flush=True)
    print(f"\nThe geometric mean is {statistics.geometric_mean(ratios):.2f}, and the largest {max(ratios):.2f}.")


if __name__ == "__main__":
    main()
