"""Gives a port the original's random numbers, where its own library would give others."""

import itertools
from dataclasses import dataclass, replace

from porting_kit.backends.base import LEVELS_ABOVE, Invocation
from porting_kit.features.random import in_kernels
from porting_kit.recording.journal import Run
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.translate import tables
from porting_kit.verdict.caveats import RandomNumbers
from porting_kit.verdict.reasons import Code

_FILE = "../" * LEVELS_ABOVE + "porting-kit-draws"  # read by recording/native/draws.cpp


@dataclass(frozen=True)
class RandomSources:
    """Whose library gives each side its numbers: `cpu` for the kit's, `nvidia` or `amd`. A SYCL port brings its own."""

    original: Sources
    port: Sources
    dialect: str
    of_original: str
    of_port: str

    @property
    def needs_replay(self) -> bool:
        return libraries.RANDOM in libraries.used(self.original) and not self._is_one("random_generator")

    def replaying(self, invocation: Invocation, original: Run) -> Invocation:
        if not self.needs_replay:
            return invocation
        kept = itertools.takewhile(lambda draw: draw.numbers is not None, original.draws)
        parts = (f"{draw.what}\n".encode() + draw.numbers.tobytes() for draw in kept if draw.numbers is not None)
        return replace(invocation, files={**invocation.files, _FILE: b"".join(parts)})

    def caveat(self) -> RandomNumbers | None:
        if libraries.RANDOM not in libraries.used(self.original):
            return None
        names = {word for word in _words(self.original) & tables.cuda_names() if word.startswith(in_kernels.PREFIXES)}
        states = {name for name in names if name.startswith("curandState")}
        helpers = {"sobol_state" if state in in_kernels.SOBOL_STATES else "random_state" for state in states}
        if "curand_init" not in names or all(map(self._is_one, helpers)):
            return RandomNumbers(self.needs_replay)
        if self.dialect == "sycl" and not all(map(self._has, helpers)):
            return RandomNumbers(self.needs_replay, Code.OWN_GENERATOR())
        has_philox = "amd" not in (self.of_original, self.of_port * (self.dialect != "sycl"))
        if has_philox and names <= in_kernels.KEPT:
            return RandomNumbers(self.needs_replay)
        nearly_same = has_philox and names <= in_kernels.KEPT | in_kernels.NEARLY_KEPT
        return RandomNumbers(self.needs_replay, Code.DRAWS_IN_KERNELS(), nearly_same)

    def _is_one(self, helper: str) -> bool:
        if self.dialect != "sycl":
            return self.of_original == self.of_port
        return self.of_original == "cpu" and self._has(helper)

    def _has(self, helper: str) -> bool:
        return any(word.rstrip("_") == helper for word in _words(self.port))


def _words(sources: Sources) -> set[str]:
    return {token.text for file in sources.files for token in file.tokens}
