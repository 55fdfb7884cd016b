"""Gives a port the original's random numbers, where its own library would give others."""

import itertools
from dataclasses import dataclass, replace

from porting_kit.backends.base import LEVELS_ABOVE, Invocation
from porting_kit.compare.judge import Judgement
from porting_kit.recording.journal import Run
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.translate import tables

_FILE = "../" * LEVELS_ABOVE + "porting-kit-draws"  # read by recording/native/draws.cpp
_ALIAS = "using generator_handle = random_generator *;"
# With these alone, the kit's Philox gives a kernel what cuRAND's does, to the bit.
_KEPT_IN_KERNELS = frozenset(
    {"curand_init", "curandStatePhilox4_32_10", "curandStatePhilox4_32_10_t"}
    | {"curand_uniform", "curand_uniform4", "curand_uniform_double", "curand_uniform2_double"}
)
# A GPU makes these from the same words, but with its fast sine and logarithm.
_NEARLY_KEPT = frozenset(
    f"curand_{each}" for each in ("normal", "normal2", "normal4", "normal_double", "normal2_double")
)
_IN_KERNELS = ("curand_", "curandState")


@dataclass(frozen=True)
class Streams:
    """Whose library gives each side its numbers: `cpu` for the kit's, `nvidia` or `amd`. A SYCL port brings its own."""

    original: Sources
    port: Sources
    dialect: str
    of_original: str
    of_port: str

    @property
    def needs_replay(self) -> bool:
        return libraries.RANDOM in libraries.used(self.original) and not self._is_one("random_generator")

    def to_build(self) -> Sources:
        """A SYCL port's generator is its own text, so the recorder must be put in there. No line moves."""
        if self.dialect != "sycl" or not self.needs_replay:
            return self.port
        files = (replace(each, text=each.text.replace(_ALIAS, "#include <pk/replaying.h>")) for each in self.port.files)
        return replace(self.port, files=tuple(files))

    def replaying(self, invocation: Invocation, original: Run) -> Invocation:
        if not self.needs_replay or not original.draws:
            return invocation
        kept = itertools.takewhile(lambda each: each.numbers is not None, original.draws)
        parts = (f"{each.what}\n".encode() + each.numbers.tobytes() for each in kept if each.numbers is not None)
        return replace(invocation, files={**invocation.files, _FILE: b"".join(parts)})

    def admitted(self, judgement: Judgement, original: Run) -> Judgement:
        """A verdict stands only if the two had the same numbers."""
        if (
            libraries.RANDOM not in libraries.used(self.original)
            or not judgement.run
            or judgement.verdict == "inconclusive"
        ):
            return judgement
        replays = self.needs_replay and bool(original.draws or judgement.run.draws)
        obstacle = _obstacle(original, judgement.run) if replays else None
        kept = _KEPT_IN_KERNELS if judgement.verdict == "different" else _KEPT_IN_KERNELS | _NEARLY_KEPT
        if why := obstacle or self._obstacle_in_kernels(kept):
            reason = f"but the two had other random numbers, and equal distributions would prove nothing: {why}"
            return replace(judgement, verdict="inconclusive", reason=f"{judgement.reason}; {reason}")
        if replays:
            return replace(judgement, reason=f"{judgement.reason} (given the original's random numbers, by replay)")
        return judgement

    def _is_one(self, helper: str) -> bool:
        if self.dialect != "sycl":
            return self.of_original == self.of_port
        return self.of_original == "cpu" and self._has(helper)

    def _has(self, helper: str) -> bool:
        return any(word.rstrip("_") == helper for word in _words(self.port))

    def _obstacle_in_kernels(self, kept: frozenset[str]) -> str | None:
        names = {each for each in _words(self.original) & tables.cuda_names() if each.startswith(_IN_KERNELS)}
        if "curand_init" not in names or self._is_one("random_state"):
            return None
        if self.dialect == "sycl" and not self._has("random_state"):
            return "the port's kernels have a generator of their own"
        if names <= kept and "amd" not in (self.of_original, self.of_port * (self.dialect != "sycl")):
            return None
        return "what kernels draw cannot be replayed. --device cpu gives both one stream"


def _words(sources: Sources) -> set[str]:
    return {token.text for file in sources.files for token in file.tokens}


def _obstacle(original: Run, port: Run) -> str | None:
    """Why the replay stopped short."""
    pairs = itertools.zip_longest(*([each.what for each in run.draws] for run in (original, port)), fillvalue="nothing")
    for number, (wanted, asked) in enumerate(pairs, 1):
        if wanted != asked:
            return f"draw {number} is of {wanted} in the original, and of {asked} in the port"
    if any(each.numbers is None for each in original.draws):
        return "the original draws too many to replay. --device cpu gives both one stream"
    return None
