"""What a verdict must admit when a library's work was done by another."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from porting_kit.compare.findings import Platform
from porting_kit.compare.judge import Judgement
from porting_kit.source import libraries
from porting_kit.source.files import Sources

_OTHER_NUMBERS = (
    "but the two were given different random numbers, and equal distributions would prove nothing. "
    "--device cpu gives them the same"
)


def admitted(judgement: Judgement, dialect: str, original: Sources, platforms: Mapping[str, Platform]) -> Judgement:
    used = libraries.used(original)
    kinds = {_kind(platforms[each]) for each in ("cuda", dialect)}
    one_stream = kinds == {"cpu"} or (kinds, dialect) == ({"nvidia"}, "hip")
    if libraries.RANDOM in used and judgement.verdict == "different" and not one_stream:
        return replace(judgement, verdict="inconclusive", reason=f"{judgement.reason}; {_OTHER_NUMBERS}")
    if used and dialect == "hip" and _kind(platforms["hip"]) != "amd" and judgement.verdict != "inconclusive":
        on_cpu = _kind(platforms["hip"]) == "cpu"
        stood_in = (f"{each.stand_in if on_cpu else each.cuda} stood in for {each.hip}" for each in used)
        return replace(judgement, reason=f"{judgement.reason} ({', '.join(stood_in)})")
    return judgement


def remarks(original: Sources, platforms: Mapping[str, Platform]) -> Iterator[str]:
    if libraries.RANDOM in libraries.used(original) and _kind(platforms["cuda"]) == "cpu":
        yield (
            "On the CPU, the original and its ports are all given one stream of random numbers, which is Philox's. "
            "On GPUs, each vendor's library gives its own."
        )


def _kind(platform: Platform) -> str:
    return re.split(r"\W", platform.id)[0]
