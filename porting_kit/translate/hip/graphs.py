"""Where the structs of HIP's graphs and pools are not CUDA's."""

from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.rules import of_name, rule
from porting_kit.translate.translation import Translation

_REORDERED = {"cudaKernelNodeParams": "kernel_node_parameters", "cudaMemsetParams": "memset_parameters"}
_HOLD_LOCATIONS = frozenset({"cudaMemPoolProps", "cudaMemAccessDesc", "cudaMemAllocNodeParams", "cudaMemPoolGetAccess"})
_OF_LOCATIONS = ("cudaMemLocation", "cudaMemLocationType", "cudaMemLocationTypeDevice")


def rewrite(translation: Translation) -> None:
    """After the tables' rows, whose names it replaces."""
    if not _REORDERED.keys().isdisjoint(translation.words):
        for brace in (token for token in translation.parsed.tokens if token.text == "{" and token.partner):
            _keep_order(translation, brace)
    if not _HOLD_LOCATIONS.isdisjoint(translation.words):
        # Elsewhere a helper stands in, since ROCm 6 has no location for the host.
        for token in (token for name in _OF_LOCATIONS for token in translation.spelled(name)):
            new = f"hip{token.text.removeprefix('cuda')}"
            translation.by(of_name(token.text, new)).replace(token, new)


def _keep_order(translation: Translation, brace: Token) -> None:
    """Values that are listed without their members' names go through a function that has CUDA's order."""
    assert brace.partner
    helper, values = _REORDERED.get(_initialized_type(translation, brace)), arguments(brace)
    if helper and values and values[0].first.text != "." and Span(brace, brace.partner).words != ["{", "0", "}"]:
        opening = translation.helpers.code(f"{helper}(")
        translation.by(rule("member-order")).wrap(Span(values[0].first, values[-1].last), opening, ")")


def _initialized_type(translation: Translation, brace: Token) -> str:
    before = brace.previous
    if before.text == "return":
        function = translation.function_at(brace)
        words = Span(function.start, function.at).words if function and function.start else []
        return next((word for word in words if word in _REORDERED), "")
    if before.text in {"{", ","} and brace.parent and brace.parent.text == "{":
        outer = _initialized_type(translation, brace.parent)
        return outer.partition("[")[0].strip() if "[" in outer else ""
    name = before.previous if before.text == "=" else before
    is_element = name.text == "]" and name.partner is not None
    variable = name.partner.previous if is_element and name.partner else name
    meaning = translation.parsed.meanings.get(variable)
    if variable.text in _REORDERED or not meaning:
        return variable.text
    declared = (meaning.type or "").removeprefix("const ")
    return declared.partition("[")[0].strip() if is_element and meaning.declaration is not variable else declared
