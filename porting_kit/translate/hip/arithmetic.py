"""Where HIP lacks one of CUDA's overloads, or has it for the device alone."""

import re

from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate import tables
from porting_kit.translate.helpers import sections_of
from porting_kit.translate.rows import chosen_overload, converted, pointee
from porting_kit.translate.rules import of_name, rule
from porting_kit.translate.translation import Translation

_ON_HOST = "host_"
_OF_HALVES = re.compile(r"__h(add|sub|mul|div|neg|abs|max|min|isnan|eq|lt|le|gt|ge)|__half_as_\w+|__\w+_as_half")
_SIGNS = frozenset({"+", "-", "*", "/", "+=", "-=", "*=", "/="})


def rewrite(translation: Translation, has_plain_vectors: bool) -> None:
    has_bfloats = any("bfloat16" in word for word in translation.words & tables.cuda_names())
    host_forms = {name for names in sections_of("hip") for name in names if name.startswith(_ON_HOST)}
    for token in translation.parsed.tokens:
        if (overload := chosen_overload(translation, token)) != token.text and translation.is_builtin(token):
            translation.by(rule("float-overload", name=token.text)).replace(token, overload)
        if token.text in _SIGNS:
            meaning = translation.parsed.meanings.get(token)
            if (
                meaning
                and meaning.origin == "cuda"
                and "__half " in (meaning.type or "")
                and _on_host(translation, token)
            ):
                translation.helpers.require("host_halves")
        elif token.text not in tables.cuda_names() or not translation.is_builtin(token):
            continue
        elif (form := _host_form(token.text)) in host_forms and _on_host(translation, token):
            translation.helpers.require(form)
        elif token.text.startswith("__shfl") and has_bfloats:
            translation.helpers.require("bfloat16_shuffles")
        elif token.text == "__ldg" and (has_bfloats or has_plain_vectors) and token.next.partner:
            (address,) = arguments(token.next)  # AMD's is a plain load too, for the types that it knows
            translation.by(of_name(token.text)).replace(
                Span(token, token.next.partner), "(", *pointee(translation, address), ")"
            )


def spell_out_min_max(translation: Translation, token: Token) -> None:
    """ROCm 6 has no overloads for mixed types, and on the host it has only the one for int, which truncates."""
    call, function = translation.parsed.calls.get(token), translation.function_at(token)
    if call is None:
        is_overloaded = token.text in translation.parsed.functions_named
        if token.next.text == "(" and len(arguments(token.next)) == 2 and not is_overloaded:
            first = token.previous if token.previous.text == "::" else token
            new = translation.helpers.code(f"common_{token.text}")
            translation.by(rule("generic-min-max", name=token.text, new=new)).replace(Span(first, token), new)
    elif {argument.removeprefix("const ") for argument in call.arguments} == {"int"}:
        return
    elif function and "global" not in function.spaces and function.spaces != {"device"}:
        floating = call.result in {"float", "double"}
        new = f"std::f{token.text}" if floating else f"std::{token.text}<{call.result}>"
        translation.by(rule("host-min-max", name=token.text, new=new)).replace(token, new)
        translation.headers.append("#include <cmath>" if floating else "#include <algorithm>")
    elif len(set(call.arguments)) > 1 and token.next.partner:
        first_argument, second = (
            converted(translation, token, span, index, call.result, alone=True)
            for index, span in enumerate(arguments(token.next))
        )
        call_span = Span(token, token.next.partner)
        translation.by(rule("mixed-min-max")).replace(call_span, f"{token.text}(", *first_argument, ", ", *second, ")")


def keep_lane_bits(translation: Translation, shuffle: Token) -> None:
    """NVIDIA's hardware reads five bits of the mask. AMD's header would take a negative one out of the 32 lanes."""
    for mask in arguments(shuffle.next)[1 + shuffle.text.endswith("_sync") :][:1]:
        if {"-", "~"} & set(mask.words):
            translation.by(rule("lane-mask")).wrap(mask, "(", ") & 31")


def _host_form(name: str) -> str:
    """The helper that gives the host this function, if there is one."""
    if name.endswith("2half_rn") and not name.startswith("__float"):
        return "host_whole_halves"
    return "host_halves" if _OF_HALVES.fullmatch(name) else _ON_HOST + name


def _on_host(translation: Translation, token: Token) -> bool:
    """A macro may be used there, and a lambda in a host function may not be."""
    function = translation.function_at(token)
    return not function or not function.on_device or "host" in function.spaces
