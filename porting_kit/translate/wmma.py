"""nvcuda::wmma. A port gets a namespace `wmma` of its own, from data/fragments.h, so its calls stay as they are."""

import re
from collections.abc import Callable, Container, Iterator

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

# The positions of the fragments among each one's arguments.
_FRAGMENTS = {"load_matrix_sync": (0,), "store_matrix_sync": (1,), "mma_sync": (0, 1, 2, 3)}
COLLECTIVES = frozenset(_FRAGMENTS)

_HALF = {"hip": "__half", "sycl": "sycl::half"}
# A template or a macro may hide a fragment's type, so a port gets instructions for each type that is named.
_TYPES = {
    "wmma-half": re.compile(r"(__|nv_)?half"),
    "wmma-bfloat16": re.compile(r"(__)?nv_bfloat16"),
    "wmma-int8": re.compile(r"(__)?u?_?int(_least|_fast)?8_t|(un)?signed char|char (un)?signed|u_char"),
    "precision": re.compile(r"tf32"),
}
_OPERAND = re.compile(r"wmma::fragment<nvcuda::wmma::matrix_a, (\d+), (\d+), (\d+),")
_COUNTERPARTS = {"hip": "rocWMMA", "sycl": "DPC++'s joint_matrix"}
_IN_SYCL = "The port multiplies tiles with shuffles, which is right on any device and uses no matrix unit."
_IN_HIP = (
    "The port multiplies tiles of 16 x 16 with MFMA on gfx90a and gfx942, if both warps of a wavefront take part, and "
    "with WMMA on RDNA 3, unless they are TF32. Otherwise it uses no matrix unit. It keeps NVIDIA's layout of "
    "fragments, which costs shuffles."
)
_OTHER_SHAPE = "The port multiplies tiles of {} x {} x {} with shuffles, and uses no matrix unit for them."


def rewrite(translation: Translation) -> None:
    if not _is_included(translation):
        return
    helpers, own = translation.helpers, namespace(translation)
    helpers.values |= {"WMMA": own, "HALF": _HALF[translation.dialect]}
    calls = list(_collectives(translation))
    if _rewrite_qualifiers(translation, own):
        helpers.require("wmma_fragments")
    if calls:
        helpers.require("wmma_functions")
    if translation.dialect == "hip":
        _choose_instructions(translation)
        _include_halves_once(translation)
    for call in [call for call in calls if call.text == "mma_sync"][:1]:
        _note_matrix_units(translation, call)


def pass_item(translation: Translation, item_at: Callable[[Token], str], predicated: Container[Token]) -> None:
    for call in (call for call in _collectives(translation) if call not in predicated):
        translation.by(rule("wmma-item", name=call.text)).insert_after(syntax.call_opening(call), f"{item_at(call)}, ")


def namespace(translation: Translation) -> str:
    """`wmma`, unless the program has a function or the like of that name."""
    meanings = translation.parsed.meanings
    is_taken = any(
        token in meanings and meanings[token].declaration is token and token.previous.text != "namespace"
        for token in translation.spelled("wmma")
    )
    return translation.helpers.fresh("wmma", reuse=True) if is_taken else "wmma"


def is_collective(translation: Translation, token: Token) -> bool:
    return token.text in COLLECTIVES and _is_call(translation, token)


def only_reads(translation: Translation, callee: Token, argument: Token) -> bool:
    """These functions assign to their first argument alone."""
    is_ours = callee.text in {*COLLECTIVES, "fill_fragment"} and _is_call(translation, callee)
    return is_ours and argument.previous.text == ","


def operands(call: Token) -> tuple[list[Span], list[Span]]:
    """Its fragments, and its other arguments."""
    given, positions = list(enumerate(arguments(syntax.call_opening(call)))), _FRAGMENTS[call.text]
    return [span for at, span in given if at in positions], [span for at, span in given if at not in positions]


def _is_included(translation: Translation) -> bool:
    return "mma.h" in translation.parsed.sources.all_system_headers


def _collectives(translation: Translation) -> Iterator[Token]:
    return (token for name in _FRAGMENTS for token in translation.spelled(name) if _is_call(translation, token))


def _is_call(translation: Translation, token: Token) -> bool:
    """Of CUDA's function. In a template or a macro the compiler may not say, and then its qualifier does."""
    if not _is_included(translation) or not syntax.call_opening(token) or token.previous.text in syntax.MEMBER_ACCESS:
        return False
    if meaning := translation.parsed.meanings.get(token):
        return meaning.origin == "cuda"
    if token.previous.text == "::" and token.previous.previous.text in _aliases(translation):
        return True
    is_own = token.text in translation.parsed.functions_named or token.text in translation.macros_by_name
    return not is_own and token.previous.text != "define"


def _aliases(translation: Translation) -> set[str]:
    starts = (syntax.qualified_start(token) for token in translation.spelled("wmma") if token.next.text == ";")
    return {"wmma", *(start.previous.previous.text for start in starts if start.previous.text == "=")}


def _rewrite_qualifiers(translation: Translation, own: str) -> bool:
    """Takes `nvcuda` out. False if the program never names the namespace."""
    editor, spelled = translation.by(rule("wmma-namespace")), translation.spelled("wmma")
    is_shadowed = any(token.next.text in {"{", "="} and token.previous.text == "namespace" for token in spelled)
    for token in translation.spelled("nvcuda"):
        first = syntax.qualified_start(token)
        is_own_alias = (first.previous.previous.text, first.previous.text) == (own, "=") and not token.parent
        if token.next.text == ";" or is_own_alias:
            editor.remove(syntax.statement_around(token))
        elif token.next.text == "::" and (is_shadowed or first is not token):
            editor.replace(Span(first, token.next), "::")
        elif token.next.text == "::":
            editor.remove(Span(token, token.next))
    named = [token for token in spelled if token.next.text == "::" or "namespace" in _words_before(token)]
    for token in named if own != "wmma" else ():
        editor.replace(token, own)
    return bool(named)


def _words_before(name: Token) -> list[str]:
    return Span(syntax.statement_start(name), name).words if name.next.text in {";", "="} else []


def _shapes(translation: Translation) -> set[tuple[int, ...]]:
    """Of the products, as far as the compiler has told them."""
    types = {meaning.type or "" for meaning in translation.parsed.meanings.values()}
    return {tuple(map(int, shape)) for spelled in types for shape in _OPERAND.findall(spelled)}


def _choose_instructions(translation: Translation) -> None:
    pairs = {f"{token.previous.text} char" for token in translation.spelled("char")}
    pairs |= {f"char {token.next.text}" for token in translation.spelled("char")}
    words = translation.words | pairs
    named = {feature for feature, pattern in _TYPES.items() if any(map(pattern.fullmatch, words))}
    translation.helpers.features |= {"wmma-in-hip", *named, *["matrix-units"] * bool(named)}
    if "wmma-bfloat16" in named:
        translation.headers.append("#include <hip/hip_bf16.h>")


def _include_halves_once(translation: Translation) -> None:
    """mma.h becomes HIP's header for halves, which the file may have already."""
    for file in translation.parsed.files:
        names = [header.text[1:-1] for header in file.headers]
        for index, header in enumerate(file.headers):
            if names[index] == "mma.h" and "cuda_fp16.h" in names[:index]:
                translation.by(rule("cuda-header", old="mma.h")).remove(Span(header.directive or header, header))


def _note_matrix_units(translation: Translation, call: Token) -> None:
    shapes = _shapes(translation)
    others = [_OTHER_SHAPE.format(*shape) for shape in sorted(shapes) if shape[:2] != (16, 16)]
    in_hip = others + [_IN_HIP] * (len(others) < len(shapes) or not shapes)
    for what in in_hip if translation.dialect == "hip" else [_IN_SYCL]:
        translation.note(call, "matrix-units", what=what, counterpart=_COUNTERPARTS[translation.dialect])
