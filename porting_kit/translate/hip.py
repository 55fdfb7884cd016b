"""CUDA to HIP: the tables, and two rules where the same spelling means something else."""

from porting_kit.source import syntax
from porting_kit.source.parse import Parsed
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate import tables
from porting_kit.translate.port import Port
from porting_kit.translate.rows import apply_row, converted
from porting_kit.translate.translation import Translation


def translate(parsed: Parsed) -> Port:
    translation = Translation(parsed, "hip")
    rows = tables.rows("hip")
    host_warp_sizes: list[Token] = []
    pinned = False
    for token in translation.names:
        if translation.apply_common_rule(token) or token.text not in rows or not translation.is_builtin(token):
            continue
        if token.text in {"min", "max"}:
            _spell_out_min_max(translation, token)
        elif token.previous.text in syntax.MEMBER_ACCESS:
            host_warp_sizes += [token] if token.text == "warpSize" else []
        elif token.text != "__launch_bounds__" or len(arguments(token.next)) > 1:
            apply_row(translation, token, rows[token.text], {})
            pinned |= rows[token.text].note == "warp-size"
    if pinned:
        # The host must size its launches for the same 32 lanes as the kernels now use.
        for token in host_warp_sizes:
            translation.editor.replace(Span(syntax.postfix_start(token), token), translation.helpers.code("warp_lanes"))
    return translation.finish("<hip/hip_runtime.h>")


def _spell_out_min_max(translation: Translation, token: Token) -> None:
    """ROCm 6 has no overloads for mixed types, and on the host it has only the one for int, which truncates."""
    call, function = translation.parsed.calls.get(token), translation.function_at(token)
    if call is None or {each.removeprefix("const ") for each in call.arguments} == {"int"}:
        return
    if function and "global" not in function.spaces and function.spaces != {"device"}:
        floating = call.result in {"float", "double"}
        translation.editor.replace(token, f"std::f{token.text}" if floating else f"std::{token.text}<{call.result}>")
        translation.headers.append("#include <cmath>" if floating else "#include <algorithm>")
    elif len(set(call.arguments)) > 1 and token.next.partner:
        first, second = (
            converted(translation, token, span, index, call.result, alone=True)
            for index, span in enumerate(arguments(token.next))
        )
        translation.editor.replace(Span(token, token.next.partner), f"{token.text}(", *first, ", ", *second, ")")
