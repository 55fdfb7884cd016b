"""Takes one barrier or bounds guard at a time out of the test programs, and checks: python -m benchmarks.safeguards

It exits with 1 if a removal changes the result and nothing is found. Read those that change nothing.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import porting_kit as pk

TESTS = Path(__file__).parent.parent / "tests"
REMOVALS = {
    "barrier": [(r"__syncthreads\(\)|__syncwarp\(\)", "(void)0")],
    "guard": [
        (r"(?<=if \()\w+ < \w+(?: && \w+ < \w+)*(?=\))", "true"),
        (r"(?<=if \()\w+ >= \w+(?=\) return)", "false"),
    ],
}
DEVICE_FUNCTION = re.compile(r"^[^\n]*__(?:global|device)__[^;]*?\{$.*?^\}", re.MULTILINE | re.DOTALL)


def mutants(text: str) -> Iterator[tuple[str, int, str]]:
    for kind, patterns in REMOVALS.items():
        for pattern, instead in patterns:
            for function in DEVICE_FUNCTION.finditer(text):
                for match in re.compile(pattern).finditer(text, *function.span()):
                    yield (
                        kind,
                        text.count("\n", 0, match.start()) + 1,
                        text[: match.start()] + instead + text[match.end() :],
                    )


def outcome(original: pk.Program, mutant: pk.Program) -> str:
    if len(mutant.check().findings):
        return "found"
    report = original.verify(to="hip", hip=mutant.translate("hip").code, timed=False, diagnose=False)
    return "result unchanged" if report.ok else "MISSED"


def main() -> int:
    counts: Counter[tuple[str, str]] = Counter()
    for path in sorted(TESTS.glob("programs/*.cu")):
        original = pk.load(path)
        for kind, line, text in mutants(path.read_text()):
            result = outcome(original, pk.loads(text, include=[path.parent]))
            counts[kind, result] += 1
            print(f"{path.name}:{line}: {kind}: {result}", flush=True)
    for (kind, result), count in sorted(counts.items()):
        print(f"{count} {kind}s: {result}")
    return int(any(result == "MISSED" for _, result in counts))


if __name__ == "__main__":
    sys.exit(main())
