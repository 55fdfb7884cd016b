"""CUDA to HIP: the tables, and a few rules where the same spelling means something else."""

from porting_kit.source import syntax
from porting_kit.source.parse import Conversion, Parsed
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate import (
    child_launches,
    conversions,
    shuffled_variables,
    standard,
    tables,
    textures,
    unported,
    wmma,
)
from porting_kit.translate.groups import choose_helpers
from porting_kit.translate.hip import arithmetic, graphs, groups, libraries, pytorch, runtime
from porting_kit.translate.hip.vectors import Vectors
from porting_kit.translate.port import Port
from porting_kit.translate.rows import adds_narrow_floats, apply_row
from porting_kit.translate.rules import of_name, rule
from porting_kit.translate.translation import Translation


def translate(parsed: Parsed) -> Port:
    translation = Translation(parsed, "hip")
    child_launches.rewrite(translation)
    rows = tables.rows("hip")
    host_warp_sizes: list[Token] = []
    pinned = False
    choose_helpers(translation)
    for token in translation.names:
        _rename_own_atomic(translation, token)
        if groups.apply(translation, token):
            continue
        if translation.apply_common_rule(token) or token.text not in rows or not translation.is_builtin(token):
            continue
        if token.text in {"atomicCAS", "atomicExch"}:
            _report_lock(translation, token)
        elif token.text.startswith("__shfl_xor"):
            arithmetic.keep_lane_bits(translation, token)
        elif token.text == "__launch_bounds__":
            # HIP's is a macro, which takes a comma among a template's arguments for one of its own.
            for span in arguments(token.next):
                if any(own.text == "," and own.parent is token.next for own in span):
                    translation.by(rule("macro-argument")).wrap(span, "(", ")")
        if token.text in {"min", "max"}:
            arithmetic.spell_out_min_max(translation, token)
        elif adds_narrow_floats(translation, token):
            translation.by(of_name(token.text)).replace(token, translation.helpers.code("atomic_add_narrow"))
        elif token.previous.text in syntax.MEMBER_ACCESS:
            host_warp_sizes += [token] if token.text == "warpSize" else []
        elif token.text != "__launch_bounds__" or len(arguments(token.next)) > 1:
            apply_row(translation, token, rows[token.text], {})
            pinned |= rows[token.text].note == "warp-size"
    if pinned:
        # The host must size its launches for the same 32 lanes as the kernels now use.
        for token in host_warp_sizes:
            translation.by(rule("host-warp-size")).replace(
                Span(syntax.postfix_start(token), token), translation.helpers.code("warp_lanes")
            )
    (vectors := Vectors(translation)).rewrite()
    arithmetic.rewrite(translation, bool(vectors.plain))
    _clamp_to_64_bits(translation)
    runtime.rewrite(translation)
    graphs.rewrite(translation)
    libraries.rewrite(translation)
    shuffled_variables.initialize(translation)
    wmma.rewrite(translation)
    standard.rewrite(translation)
    textures.rewrite(translation)
    unported.rewrite(translation)
    pytorch.rewrite(translation)
    return pytorch.as_pytorch_builds_it(translation.finish("<hip/hip_runtime.h>"))


def _clamp_to_64_bits(translation: Translation) -> None:
    def applies(conversion: Conversion) -> bool:
        function = translation.function_at(conversion.site)
        is_wide = conversion.limits is not None and conversion.limits[1] >> 32 > 0 and not conversion.possible
        return is_wide and (
            conversion.site in translation.in_device_lambdas or (function is not None and function.on_device)
        )

    conversions.rewrite(translation, applies, set())


def _rename_own_atomic(translation: Translation, token: Token) -> None:
    """HIP has the overloads, such as atomicMax for float, that CUDA programs must write for themselves."""
    meaning = translation.parsed.meanings.get(token)
    if token.text.startswith("atomic") and token.text in tables.cuda_names() and meaning and meaning.origin == "user":
        own = translation.helpers.fresh(f"{token.text}Custom", reuse=True)
        translation.by(rule("own-atomic", name=token.text, new=own)).replace(token, own)


def _report_lock(translation: Translation, token: Token) -> None:
    """A loop that retries with the value it read always ends. One that waits for a constant needs another lane."""
    given, waits = arguments(token.next), token.parent and token.parent.previous.text == "while"
    if waits and given[1:] and all(span.first.kind == "number" for span in given[1:]):
        translation.note(token, "wavefront-lock")
