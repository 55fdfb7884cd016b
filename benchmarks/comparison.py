"""Comparing 1 GB of mapped buffers, beside numpy.allclose: python -m benchmarks.comparison"""

import functools
import tempfile
import timeit
import tracemalloc
from pathlib import Path
from typing import Any

import numpy as np

from porting_kit.compare.numbers import never_stop
from porting_kit.compare.tolerance import Tolerance
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Allocation, Run
from porting_kit.recording.layout import DeviceCode
from porting_kit.toolchains.process import Outcome
from porting_kit.verdict.difference_maps import with_maps
from porting_kit.verdict.original_runs import OriginalRuns, establish
from porting_kit.verdict.runs import judge_runs

COUNT = 1 << 28
PORTS = {
    "equal": ("identical", lambda x: x),
    "one value wrong": ("different", lambda x: np.append(x[:-1], -x[-1])),
    "every value rounded differently": ("close", lambda x: np.nextafter(x, np.float32(3))),
    "every value negated": ("different", lambda x: -x),
    "every value random": (
        "different",
        lambda x: np.random.default_rng(1).standard_normal(len(x), np.float32),
    ),
}


def run_of(values: Any) -> Run:
    buffer = Allocation(1 << 40, values.nbytes, "device", 0x5D, (), "x", declared_type="float", known=1)
    buffer.contents = values.view(np.uint8)
    return Run(Conditions(), Outcome(0, b"", b"", 0, None), None, "cpu", ended=True, allocations=[buffer])


def compare(original: Any, port: Any, verdict: str) -> None:
    reference = establish(DeviceCode(), OriginalRuns(run_of(original)))
    judgement = with_maps(judge_runs(reference, [run_of(port)], Tolerance()), {}, never_stop)
    if judgement.verdict != verdict:
        raise SystemExit(f"{judgement.verdict}: {judgement.reason}")


def mapped(values: Any, path: Path) -> Any:
    values.tofile(path)
    return np.asarray(np.memmap(path, np.float32, "r"))


def main() -> None:
    print("| The port | Time, by allclose's | Extra memory, MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        original = mapped(1 + np.random.default_rng(0).random(COUNT, np.float32), Path(folder, "original"))
        for name, (verdict, change) in PORTS.items():
            port = mapped(change(original), Path(folder, "port"))
            ours = functools.partial(compare, original, port, verdict)
            own, peer = (
                min(timeit.repeat(step, number=1, repeat=2))
                for step in (ours, functools.partial(np.allclose, original, port))
            )
            tracemalloc.start()
            ours()
            print(f"| {name} | {own / peer:.2f} | {tracemalloc.get_traced_memory()[1] >> 20} |", flush=True)
            tracemalloc.stop()


if __name__ == "__main__":
    main()
