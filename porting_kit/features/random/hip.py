"""Where hipRAND differs from cuRAND by more than a name."""

from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation


def rewrite(translation: Translation) -> None:
    if translation.words.isdisjoint({"curandStateSobol64", "curandStateSobol64_t"}):
        return
    for token in filter(translation.is_builtin, translation.spelled("curand")):
        call = translation.parsed.calls.get(token)
        if token.next.text == "(" and (not call or call.result != "unsigned int"):
            whole = "hiprand_long_long" if call else translation.helpers.code("random_word")
            translation.by(rule("sobol-word")).replace(token, whole)
