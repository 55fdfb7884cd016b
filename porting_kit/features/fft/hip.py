"""Where hipFFT differs from cuFFT by more than a name."""

from porting_kit.source.tokens import Span
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation


def rewrite(translation: Translation) -> None:
    """A plan is a number in cuFFT, and a pointer in hipFFT."""
    meanings = translation.parsed.meanings
    plans = {token.next for token in translation.spelled("cufftHandle")}
    for token in (name for name in translation.names if name in meanings and meanings[name].declaration in plans):
        first = token.next.next
        last = first.next if first.text == "-" else first
        if token.next.text in {"=", "==", "!="} and last.kind == "number" and last.text != "0":
            translation.by(rule("fft-handle")).wrap(Span(first, last), "hipfftHandle(", ")")
