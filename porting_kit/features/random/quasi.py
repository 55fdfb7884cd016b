"""Which programs use Sobol's sequence. Its starting numbers, Joe and Kuo's, come from Boost, which only they fetch."""

import re
from collections.abc import Iterable

BOOST_HEADER = "boost/random/sobol.hpp"
_OF_GENERATOR = re.compile(
    r"(CU|HIP)RAND_RNG_QUASI_\w+|(cu|hip)rand(SetQuasiRandomGeneratorDimensions|GenerateLongLong)"
)
_OF_VECTORS = re.compile(r"(cu|hip)randGetDirectionVectors(32|64)")


def has_generator(words: Iterable[str]) -> bool:
    return any(map(_OF_GENERATOR.fullmatch, words))


def needs_directions(words: Iterable[str]) -> bool:
    return any(_OF_GENERATOR.fullmatch(word) or _OF_VECTORS.fullmatch(word) for word in words)
