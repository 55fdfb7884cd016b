"""Where hipBLASLt differs from cuBLASLt by more than a name."""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

NEED_ARGUMENTS = frozenset({"cublasLtMatmul"})
_C, _D = 8, 10  # among a matmul's arguments


def rewrite(translation: Translation) -> None:
    translation.headers.append("#include <hipblas/hipblas.h>")  # which comes along in CUDA
    for token in translation.spelled("cublasLtHandle_t"):
        if operand := _operand_of_cast(token):
            translation.by(rule("blas-lt-handle")).wrap(operand, translation.helpers.code("lt_handle_for("), ")")
    for token in translation.spelled("cublasLtMatmul"):
        given = arguments(syntax.call_opening(token))
        if len(given) > _D and given[_C].words in (["nullptr"], ["NULL"], ["0"]):
            translation.by(rule("blas-lt-addend")).replace(given[_C], translation.text_of(given[_D]))
    for token in translation.spelled("cublasLtMatmulDescCreate"):
        for compute in arguments(syntax.call_opening(token))[1:2]:
            if compute.last.text.startswith("CUBLAS_COMPUTE_16F"):
                translation.note(compute.last, "newer-rocm")


def _operand_of_cast(type_name: Token) -> Span | None:
    closing = type_name.next
    if closing.text == ">" and type_name.previous.previous.text.endswith("_cast") and closing.next.partner:
        return Span(closing.next.next, closing.next.partner.previous)
    is_cast = closing.partner is type_name.previous and type_name.previous.previous.kind != "name"
    if is_cast or (closing.text == ")" and type_name.previous.previous.text == "return"):
        return syntax.value_after(closing) if closing.next.kind == "name" else None
    return None
