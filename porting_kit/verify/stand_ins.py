"""What a verdict must admit when a library's work was done by another."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from porting_kit.compare.findings import Platform
from porting_kit.compare.judge import Judgement
from porting_kit.source import functors, libraries
from porting_kit.source.files import Sources


def admitted(
    judgement: Judgement, dialect: str, original: Sources, port: Sources, platforms: Mapping[str, Platform]
) -> Judgement:
    used, sides = libraries.used(original), {"cuda": original, dialect: port}
    on_engine = (each for side, each in sides.items() if side != "sycl" and kind_of(platforms[side]) == "cpu")
    words = (functors.unlike_on_the_host(each.tokens) for each in on_engine)
    if judgement.verdict != "inconclusive" and (word := next(filter(None, words), None)):
        reason = (
            f"{word.file}:{word.line}: on the CPU engine Thrust and CUB call a functor as host code, where {word.text} "
            f"means something else than on a GPU. As it ran here, {judgement.reason}"
        )
        return replace(judgement, verdict="inconclusive", reason=reason)
    if used and dialect == "hip" and kind_of(platforms["hip"]) != "amd" and judgement.verdict != "inconclusive":
        on_cpu = kind_of(platforms["hip"]) == "cpu"
        stood_in = (f"{each.stand_in if on_cpu else each.cuda} stood in for {each.hip}" for each in used)
        return replace(judgement, reason=f"{judgement.reason} ({', '.join(stood_in)})")
    return judgement


def remarks(original: Sources, platforms: Mapping[str, Platform]) -> Iterator[str]:
    if libraries.RANDOM in libraries.used(original) and kind_of(platforms["cuda"]) == "cpu":
        yield (
            "On the CPU, the original and its ports are all given one stream of random numbers, which is Philox's. "
            "A GPU gives the same only where the program asks for Philox."
        )


def kind_of(platform: Platform) -> str:
    return re.split(r"\W", platform.id)[0]
