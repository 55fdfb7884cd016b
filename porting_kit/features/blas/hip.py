"""Where hipBLAS differs from cuBLAS by more than a name."""

import re

from porting_kit.source import syntax
from porting_kit.source.tokens import Token, arguments
from porting_kit.translate import enum_numbers, tables
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_BLAS_SWITCHES = {
    r"cublas(C(?!reate|ompute)|Z|Sc(asum|nrm2)|Dz|I[cz]a|\w+Ex$)": (
        "#define HIPBLAS_V2  // ROCm 6 needs this for hipComplex and hipDataType"
    ),
    r"cublasHgemm": "#define HIPBLAS_USE_HIP_HALF  // or a half is an unsigned short to hipBLAS",
}
_OF_TYPES = ("cublasGemmEx", "cublasGemmBatchedEx", "cublasGemmStridedBatchedEx")
_ELEMENTS = {"S": "float", "D": "double", "C": "hipComplex", "Z": "hipDoubleComplex"}
# By their places, the parameters that hipBLAS has with other consts than cuBLAS.
_CASTS = {
    "cublasGemmBatchedEx": {7: "const void **", 10: "const void **", 14: "void **"},
    **{f"cublas{letter}getrsBatched": {4: f"{name} *const *"} for letter, name in _ELEMENTS.items()},
    **{f"cublas{letter}getriBatched": {2: f"{name} *const *", 4: "int *"} for letter, name in _ELEMENTS.items()},
}
NEED_ARGUMENTS = frozenset({*_OF_TYPES, *_CASTS})


def rewrite(translation: Translation) -> None:
    for pattern, switch in _BLAS_SWITCHES.items():
        if any(re.match(pattern, word) for word in translation.words & tables.cuda_names()):
            translation.switches.append(rule("blas-types")(switch))
    # cuBLAS's header brings the 16-bit floats along.
    narrow = [word for word in translation.words & tables.topic_entries("halves").keys() if _is_used(translation, word)]
    if narrow:
        translation.headers.append("#include <hip/hip_fp16.h>")
    if any("bfloat" in type_name for type_name in narrow):
        translation.headers.append("#include <hip/hip_bf16.h>")
    enum_numbers.rewrite(translation)
    for name in _OF_TYPES:
        for token in translation.spelled(name):
            _convert_compute_type(translation, token)
    for name, casts in _CASTS.items():
        for token in translation.spelled(name):
            for place, given in enumerate(arguments(syntax.call_opening(token))):
                if place in casts:
                    bare = syntax.is_primary(given)
                    translation.by(rule("blas-cast")).wrap(
                        given, f"({casts[place]})" + "(" * (not bare), ")" * (not bare)
                    )


def _is_used(translation: Translation, name: str) -> bool:
    return any(map(translation.is_builtin, translation.spelled(name)))


def _convert_compute_type(translation: Translation, callee: Token) -> None:
    for given in arguments(syntax.call_opening(callee))[-2:-1]:
        meaning = translation.parsed.meanings.get(given.last)
        if not given.last.text.startswith("CUBLAS_COMPUTE") and not (meaning and meaning.type == "cublasComputeType_t"):
            translation.by(rule("compute-type")).wrap(given, translation.helpers.code("compute_type_of("), ")")
