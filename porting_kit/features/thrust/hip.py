"""Where rocThrust differs from Thrust by more than a name."""

from porting_kit.source import libraries
from porting_kit.source.tokens import Span
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation


def rewrite(translation: Translation) -> None:
    for token in translation.spelled("cuda") + translation.spelled("cuda_category"):
        if token.previous.previous.text in {"thrust", "system"}:
            translation.by(rule("thrust-system")).replace(token, token.text.replace("cuda", "hip"))
    for token in translation.spelled("not_fn"):
        if token.previous.text == "::" and token.previous.previous.text == "thrust":
            translation.by(rule("not-fn", new="negation_of")).replace(
                Span(token.previous.previous, token), translation.helpers.code("negation_of")
            )
    for token in translation.spelled("partition") + translation.spelled("partition_copy"):
        if token.previous.text == "::" and token.previous.previous.text == "thrust":
            translation.by(rule("stable-partition")).replace(token, f"stable_{token.text}")
    sources = translation.parsed.sources
    for unit in translation.parsed.units:
        translation.headers += [f"#include <{header}>" for header in libraries.implied_headers(sources, unit)]
