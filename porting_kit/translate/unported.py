"""Libraries that the kit does not port: a note names the counterpart, and HIP gets the names that map one to one."""

import re

from porting_kit.source import libraries
from porting_kit.source.libraries import Unported
from porting_kit.source.tokens import Token
from porting_kit.translate import tables
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_ADVICE = {
    "hip": "Names that map one to one are renamed, unchecked. Build the exported project with that library.",
    "sycl": "Its calls are left as they were. Port them by hand.",
}


def rewrite(translation: Translation) -> None:
    for header in (header for file in translation.parsed.files for header in file.headers):
        if header.text[1:-1] in translation.parsed.missing_headers:
            translation.note(header, "missing-header")
    for library in libraries.unported(translation.parsed.sources):
        names = tables.unported_names(library.cuda)
        uses = [name for name in translation.names if _is_of(translation, library, name)]
        firsts = {token.file: token for token in reversed(uses)}.values()
        if not translation.parsed.is_partial:  # it compiles without the library, so the defines leave these out
            for first in firsts:
                translation.note(first, "not-compiled", name=library.cuda)
            continue
        for first in firsts:
            counterpart = library.hip if translation.dialect == "hip" else library.sycl
            advice = _ADVICE[translation.dialect]
            translation.note(first, "unported", name=library.cuda, counterpart=counterpart, advice=advice)
        if translation.dialect != "hip" or not uses:
            continue
        for header in (
            header for file in translation.parsed.files for header in file.headers if header.text[1:-1] in names
        ):
            translation.by(rule("unported-name", name=header.text[1:-1])).replace(
                header, f"<{names[header.text[1:-1]]}>"
            )
        for token in uses:
            if token.text in names:
                translation.by(rule("unported-name", name=token.text)).replace(token, names[token.text])
            else:
                translation.note(token, "unsupported")


def _is_of(translation: Translation, library: Unported, token: Token) -> bool:
    if token.text not in tables.unported_names(library.cuda) and not re.fullmatch(library.names, token.text):
        return False
    return token.previous.previous.text == "wmma" or (
        token.text not in tables.cuda_names() and translation.is_builtin(token)
    )
