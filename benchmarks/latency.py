"""From an edit to a verdict, beside a build by nvcc or icpx: python -m benchmarks.latency"""

import functools
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import porting_kit as pk
from benchmarks.final_verdict import Timer
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, clang, store
from porting_kit.verify import watching

LESSON = (Path(__file__).with_name("programs") / "lesson.cu").read_text()
ROUNDS = 5
_edits = itertools.count(time.time_ns() // 1000 % 10**9)  # never in the cache


def edited() -> str:
    return LESSON.replace("EDITED = 0", f"EDITED = {next(_edits)}")


def timed(step: Callable[[], float | None]) -> float:
    """A step may say itself how long the part took that counts."""
    start = time.perf_counter()
    return step() or time.perf_counter() - start


def to_panes() -> None:
    program = pk.loads(edited())
    for dialect in ("hip", "sycl"):
        program.translate(dialect)


def to_verdict(dialect: str) -> None:
    if not (report := pk.loads(edited()).verify(to=dialect, device="cpu", timed=False)).ok:
        sys.exit(repr(report))


def to_first_comparison() -> float:
    start = time.perf_counter()
    with watching.watched_by(timer := Timer()):
        to_verdict("hip")
    return timer.first - start


def main() -> None:
    nvcc, dpcpp = (store.ensure(toolchain, Monitor()) for toolchain in (catalog.NVCC[13], catalog.DPCPP))
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str | Path) -> None:
            environment = os.environ | {"PATH": f"{nvcc / 'bin'}:{os.environ['PATH']}"}
            subprocess.run(
                command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
            )

        def from_the_shell(source: Callable[[], str], *options: str) -> None:
            Path(folder, "given.cu").write_text(source())
            run(Path(sys.executable).with_name("porting-kit"), "verify", "given.cu", "--device=cpu", *options)

        Path(folder, "lesson.cu").write_text(LESSON)
        Path(folder, "lesson.cpp").write_text(pk.loads(LESSON).translate("sycl").code)
        host = next((nvcc / "bin").glob("*-g++"))
        peers = {
            "nvcc": functools.partial(run, nvcc / "bin/nvcc", "-O2", "-ccbin", host, "lesson.cu"),
            "icpx": functools.partial(run, dpcpp / "bin/icpx", *clang.target_flags(dpcpp), "-fsycl", "lesson.cpp"),
        }
        ours: dict[str, tuple[str, Callable[[], float | None]]] = {
            "Edit to panes, in a notebook": ("nvcc", to_panes),
            "Edit to the first HIP comparison, in a notebook": ("nvcc", to_first_comparison),
            "Edit to HIP verdict, in a notebook": ("nvcc", lambda: to_verdict("hip")),
            "Edit to HIP verdict, by command": ("nvcc", lambda: from_the_shell(edited, "--to=hip", "--no-timing")),
            "Both verdicts on an unchanged file, by command": (
                "nvcc",
                lambda: from_the_shell(lambda: LESSON, "--no-timing"),
            ),
            "The same, with timings": ("nvcc", lambda: from_the_shell(lambda: LESSON)),
            "Edit to SYCL verdict, in a notebook": ("icpx", lambda: to_verdict("sycl")),
        }
        steps = {**peers, **{name: step for name, (_, step) in ours.items()}}
        # In turn, so that a busy moment falls on all alike. The first round warms the caches.
        rounds = [{name: timed(step) for name, step in steps.items()} for _ in range(1 + ROUNDS)]
    seconds = {name: statistics.median(timings[name] for timings in rounds[1:]) for name in steps}
    print("| Step | Seconds | By the peer's |\n|---|---|---|")
    for name, (peer, _) in ours.items():
        print(
            f"| {name} | {seconds[name]:.2f} | {seconds[name] / seconds[peer]:.2f} of {peer}'s {seconds[peer]:.1f} s |"
        )


if __name__ == "__main__":
    main()
