"""What a verdict must admit when a library's work was done by another, or AMD's headers were not used."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from porting_kit.backends.base import Build
from porting_kit.compare.findings import Platform
from porting_kit.compare.judge import Judgement
from porting_kit.source import functors, libraries
from porting_kit.source.files import Sources


def admitted(
    judgement: Judgement, dialect: str, original: Sources, port: Build, platforms: Mapping[str, Platform]
) -> Judgement:
    used, sides = libraries.used(original), {"cuda": original}
    sides |= {dialect: port.sources} if port.why_imitated else {}
    on_engine = (each for side, each in sides.items() if kind_of(platforms[side]) == "cpu")
    words = (functors.unlike_on_the_host(each.tokens) for each in on_engine)
    if judgement.verdict != "inconclusive" and (word := next(filter(None, words), None)):
        reason = (
            f"{word.file}:{word.line}: on the CPU engine Thrust and CUB call a functor as host code, where {word.text} "
            f"means something else than on a GPU. As it ran here, {judgement.reason}"
        )
        return replace(judgement, verdict="inconclusive", reason=reason)
    if dialect != "hip" or (kind := kind_of(platforms["hip"])) == "amd" or judgement.verdict == "inconclusive":
        return judgement
    replaced = (each for each in used if each.linked or not port.code.architectures)
    admissions = [f"{each.stand_in if kind == 'cpu' else each.cuda} stood in for {each.hip}" for each in replaced]
    if port.why_imitated:
        admissions.append(
            f"built with the kit's imitation of AMD's headers, which may differ, since {port.why_imitated}"
        )
    return replace(judgement, reason=f"{judgement.reason} ({', '.join(admissions)})") if admissions else judgement


def remarks(original: Sources, platforms: Mapping[str, Platform]) -> Iterator[str]:
    if libraries.RANDOM in libraries.used(original) and kind_of(platforms["cuda"]) == "cpu":
        yield (
            "On the CPU, the original and its ports are all given one stream of random numbers, which is Philox's. "
            "A GPU gives the same only where the program asks for Philox."
        )


def kind_of(platform: Platform) -> str:
    return re.split(r"\W", platform.id)[0]
