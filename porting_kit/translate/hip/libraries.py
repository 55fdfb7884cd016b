"""Where ROCm's libraries differ from CUDA's by more than a name in the tables."""

import re

from porting_kit.source import libraries, syntax
from porting_kit.source.tokens import Span, Token, arguments, closing_angle
from porting_kit.translate import tables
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
_BY_WARPS = re.compile(r"BLOCK_(LOAD|STORE)_WARP_TRANSPOSE(_TIMESLICED)?")
NEED_ARGUMENTS = frozenset({*_OF_TYPES, *_CASTS})


def rewrite(translation: Translation) -> None:
    used = libraries.used(translation.parsed.sources)
    if libraries.THRUST in used:
        _thrust(translation)
    if libraries.CUB in used:
        _cub(translation)
    if libraries.BLAS in used:
        _blas(translation)
        _blas_lt(translation)
    if libraries.FFT in used:
        _fft(translation)


def _thrust(translation: Translation) -> None:
    for token in translation.spelled("cuda") + translation.spelled("cuda_category"):
        if token.previous.previous.text in {"thrust", "system"}:
            translation.by(rule("thrust-system")).replace(token, token.text.replace("cuda", "hip"))
    for token in translation.spelled("not_fn"):
        if token.previous.text == "::" and token.previous.previous.text == "thrust":
            translation.by(rule("not-fn", new="negation_of")).replace(
                Span(token.previous.previous, token), translation.helpers.code("negation_of")
            )
    sources = translation.parsed.sources
    for unit in translation.parsed.units:
        translation.headers += [f"#include <{header}>" for header in libraries.implied_headers(sources, unit)]


def _cub(translation: Translation) -> None:
    for token in translation.spelled("cub"):
        if token.next.text == "::" or token.previous.text == "namespace":
            translation.by(rule("hipcub")).replace(token, "hipcub")
    translation.headers += [f"#include <{header}>" for header in libraries.standard_headers(translation.parsed.tokens)]
    for token in translation.spelled("WarpReduce") + translation.spelled("WarpScan"):
        end = closing_angle(token.next) if token.next.text == "<" else None
        if end and not any(inner.text == "," and inner.parent is token.parent for inner in Span(token, end)):
            translation.by(rule("warp-template")).insert_before(end, ", 32")  # hipCUB's default is a whole wavefront
    for token in (name for name in translation.names if _BY_WARPS.fullmatch(name.text)):
        # A block of whole warps may end in half a wavefront. The items come out in the same places.
        translation.by(rule("warp-transpose")).replace(
            token, token.text.replace("WARP_", "").removesuffix("_TIMESLICED")
        )
    for token in translation.spelled("ExclusiveScan") + translation.spelled("Reduce"):
        given = arguments(token.next) if token.previous.previous.text.startswith("Device") else []
        for first in given[5 if token.text == "ExclusiveScan" else 6 :][:1]:
            if first.last.kind == "number":
                opening = translation.helpers.code("scan_start<decltype(")
                translation.by(rule("scan-start")).wrap(first, f"{opening}{translation.text_of(given[2])})>(", ")")


def _fft(translation: Translation) -> None:
    """A plan is a number in cuFFT, and a pointer in hipFFT."""
    meanings = translation.parsed.meanings
    plans = {token.next for token in translation.spelled("cufftHandle")}
    for token in (name for name in translation.names if name in meanings and meanings[name].declaration in plans):
        first = token.next.next
        last = first.next if first.text == "-" else first
        if token.next.text in {"=", "==", "!="} and last.kind == "number" and last.text != "0":
            translation.by(rule("fft-handle")).wrap(Span(first, last), "hipfftHandle(", ")")


def _blas(translation: Translation) -> None:
    for pattern, switch in _BLAS_SWITCHES.items():
        if any(re.match(pattern, word) for word in translation.words & tables.cuda_names()):
            translation.switches.append(rule("blas-types")(switch))
    # cuBLAS's header brings the 16-bit floats along.
    narrow = [word for word in translation.words & tables.topic_entries("halves").keys() if _is_used(translation, word)]
    if narrow:
        translation.headers.append("#include <hip/hip_fp16.h>")
    if any("bfloat" in type_name for type_name in narrow):
        translation.headers.append("#include <hip/hip_bf16.h>")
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


def _blas_lt(translation: Translation) -> None:
    """A handle that is put to use must be hipBLASLt's own. unported.py renames the rest."""
    if translation.words.isdisjoint(tables.unported_names("cuBLASLt")):
        return
    translation.headers.append("#include <hipblaslt/hipblaslt.h>")
    for name in ("LtHandle_t", "LtCreate", "LtDestroy"):
        for token in translation.spelled(f"cublas{name}"):
            translation.by(rule("blas-lt")).replace(token, f"hipblas{name}")


def _is_used(translation: Translation, name: str) -> bool:
    return any(map(translation.is_builtin, translation.spelled(name)))


def _convert_compute_type(translation: Translation, callee: Token) -> None:
    for given in arguments(syntax.call_opening(callee))[-2:-1]:
        meaning = translation.parsed.meanings.get(given.last)
        if not given.last.text.startswith("CUBLAS_COMPUTE") and not (meaning and meaning.type == "cublasComputeType_t"):
            translation.by(rule("compute-type")).wrap(given, translation.helpers.code("compute_type_of("), ")")
