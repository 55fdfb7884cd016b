"""What a verdict must admit when a library's work was done by another, or AMD's headers were not used."""

from collections.abc import Iterator, Mapping

from porting_kit.backends.base import Build
from porting_kit.source import libraries
from porting_kit.source.files import Sources
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verify.platform import Platform


def of_hip(original: Sources, port: Build) -> Iterator[Reason]:
    if port.device.kind == "amd":
        return
    for library in libraries.used(original):
        if library.linked or (library.rocm_packages and not port.code.architectures):
            stand_in = library.stand_in if port.device.kind == "cpu" else library.cuda
            yield Code.LIBRARY_STAND_IN(stand_in=stand_in, library=library.hip)
    if port.why_imitated:
        yield Code.IMITATED_HEADERS(why=port.why_imitated)


def remarks(original: Sources, platforms: Mapping[str, Platform]) -> Iterator[str]:
    if libraries.RANDOM in libraries.used(original) and next(iter(platforms.values())).kind == "cpu":
        yield (
            "On the CPU, the original and its ports are all given one stream of random numbers, which is Philox's. "
            "A GPU gives the same only where the program asks for Philox."
        )
