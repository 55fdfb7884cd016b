"""cuBLAS's modes have other numbers in hipBLAS and oneMKL. Where a program uses one as a number, it keeps CUDA's."""

from collections import defaultdict

from porting_kit.source.parse import EnumConversion
from porting_kit.source.tokens import END, Span, Token
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

# What each one's two helpers begin with.
_HELPERS = {
    "cublasOperation_t": "operation",
    "cublasFillMode_t": "fill_mode",
    "cublasDiagType_t": "diagonal",
    "cublasSideMode_t": "side",
}
# These take a mode from an int32_t, which must then hold the library's own number.
_READ_FROM_MEMORY = frozenset({"CUBLASLT_MATMUL_DESC_TRANSA", "CUBLASLT_MATMUL_DESC_TRANSB"})


def rewrite(translation: Translation) -> None:
    """All of a type's conversions are rewritten or none is, since a number may well be turned back into a mode."""
    for name, helper in _HELPERS.items():
        own = _outside_plain_switches([found for found in translation.parsed.enum_conversions if found.enum == name])
        written = {
            (found.site, found.last, found.to_number)
            for found in own
            if not found.in_instance or _has_one_type(translation, found.last)
        }
        stuck = [
            found
            for found in own
            if (found.site, found.last, found.to_number) not in written or _is_of_macro(translation, found)
        ]
        if name == "cublasOperation_t" and not _READ_FROM_MEMORY.isdisjoint(translation.words):
            stuck = own
        for found in stuck:
            translation.note(found.site, "enum-number", name=name)
        for first, last, to_number in () if stuck else sorted(written, key=lambda one: (one[0].start, -one[1].start)):
            call = translation.helpers.code(f"{helper}_{'number' if to_number else 'numbered'}(")
            translation.by(rule("enum-number", name=name)).wrap(Span(first, last), call, ")")


def _has_one_type(translation: Translation, name: Token) -> bool:
    """In every instance of a template, as `test->mode` has if all that is called `mode` is declared alike."""
    meanings = (translation.parsed.meanings.get(token) for token in translation.spelled(name.text))
    types = {meaning.type and meaning.type.removeprefix("const ") for meaning in meanings if meaning}
    return len(types) == 1 and types <= {*_HELPERS, "int", "unsigned int"}


def _is_of_macro(translation: Translation, conversion: EnumConversion) -> bool:
    """It is in a macro's body or is a whole argument, so that the same text may also be used as it is."""
    first, last = conversion.site, conversion.last
    if conversion.start is not first or not first or not last or first.directive:
        return True
    is_argument = first.previous.text in {"(", ","} and last.next.text in {")", ","}
    return is_argument and (first.parent or END).previous.text in translation.macros_by_name


def _outside_plain_switches(conversions: list[EnumConversion]) -> list[EnumConversion]:
    """A switch on a mode, with a mode's name in each label, works with any numbering."""
    labels: dict[Token | None, set[Token]] = defaultdict(set)
    for conversion in conversions:
        if conversion.site.previous.text == "case":
            labels[conversion.site.parent].add(conversion.site)
    plain = set[Token]()
    for conversion in conversions:
        body = conversion.last.next.next
        if conversion.to_number and conversion.site.previous.previous.text == "switch" and body.partner:
            cases = {token.next for token in Span(body, body.partner) if token.text == "case" and token.parent is body}
            plain |= {conversion.site, *cases} if cases == labels[body] else set()
    return [conversion for conversion in conversions if conversion.site not in plain]
