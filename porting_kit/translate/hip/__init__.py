"""CUDA to HIP: the tables, and a few rules where the same spelling means something else."""

from porting_kit.source import syntax
from porting_kit.source.parse import Parsed
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate import child_launches, groups, standard, tables, textures, unported, wmma
from porting_kit.translate.hip import arithmetic, graphs, libraries, runtime
from porting_kit.translate.hip.vectors import Vectors
from porting_kit.translate.port import Port
from porting_kit.translate.rows import adds_narrow_floats, apply_row
from porting_kit.translate.rules import of_name, rule
from porting_kit.translate.translation import Translation

# ROCm 6's grid_group lacks these.
_OF_GRIDS = {
    "num_blocks": "(1ull * gridDim.x * gridDim.y * gridDim.z)",
    "block_rank": "((1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)",
}
_OLDER_MEMBERS = {"num_threads": "size", "dim_threads": "group_dim"}
_VOTES_SWITCH = "#define HIP_ENABLE_WARP_SYNC_BUILTINS  // ROCm 6 needs this for a group's votes"


def translate(parsed: Parsed) -> Port:
    translation = Translation(parsed, "hip")
    child_launches.rewrite(translation)
    rows = tables.rows("hip")
    host_warp_sizes: list[Token] = []
    pinned = False
    for token in translation.names:
        _rename_own_atomic(translation, token)
        if _apply_to_group(translation, token):
            continue
        if translation.apply_common_rule(token) or token.text not in rows or not translation.is_builtin(token):
            continue
        if token.text in {"atomicCAS", "atomicExch"}:
            _report_lock(translation, token)
        elif token.text.startswith("__shfl_xor"):
            arithmetic.keep_lane_bits(translation, token)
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
    runtime.rewrite(translation)
    graphs.rewrite(translation)
    libraries.rewrite(translation)
    wmma.rewrite(translation)
    standard.rewrite(translation)
    textures.rewrite(translation)
    unported.rewrite(translation)
    return translation.finish("<hip/hip_runtime.h>")


def _apply_to_group(translation: Translation, token: Token) -> bool:
    if token.text == "tiled_partition" and token.next.text == "<":
        for parent in arguments(syntax.call_opening(token))[:1]:
            meaning = translation.parsed.meanings.get(parent.first)
            if "tiled_partition" in parent.words or (meaning and "thread_block_tile" in (meaning.type or "")):
                translation.by(rule("tile-of-tile")).replace(parent, "cooperative_groups::this_thread_block()")
                translation.note(token, "tile-of-tile")
    if (
        token.text == "coalesced_threads"
        and "warpSize" in translation.words
        and groups.is_of_groups(translation, token)
    ):
        translation.switches.append(rule("group-votes")(_VOTES_SWITCH))
        translation.by(rule("coalesced-warp")).replace(
            Span(syntax.qualified_start(token), token), translation.helpers.code("coalesced_in_warp")
        )
    if token.previous.text not in syntax.MEMBER_ACCESS:
        return groups.apply_helper(translation, token)
    if token.text in _OLDER_MEMBERS and groups.is_of_groups(translation, token):
        translation.by(of_name(token.text)).replace(token, _OLDER_MEMBERS[token.text])
    elif token.text in _OF_GRIDS and token.next.partner and groups.is_of_groups(translation, token):
        translation.by(rule("grid-member", name=token.text)).replace(
            Span(syntax.postfix_start(token), token.next.partner), _OF_GRIDS[token.text]
        )
    elif token.text in {"ballot", "any", "all"} and groups.is_of_groups(translation, token):
        translation.switches.append(rule("group-votes")(_VOTES_SWITCH))
    return False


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
