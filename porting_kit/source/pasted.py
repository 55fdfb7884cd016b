"""Names what came along with code that was pasted from a page, once that code has failed to compile."""

import itertools
import re

from porting_kit.errors import InputError
from porting_kit.source.files import Sources

_NUMBERED = re.compile(r"\s*(\d+)[:.|]?(\s|$)")


def refuse_leftovers(sources: Sources) -> None:
    for file in sources.files:
        lines = file.text.split("\n")
        if fence := next((own for own in file.tokens if lines[own.line - 1].lstrip().startswith("```")), None):
            raise InputError(f"{file.name}:{fence.line}: is a Markdown fence. Delete it, and all that is not code")
    for unit in (unit for unit in sources.units if unit.tokens):
        first = unit.tokens[0].line
        starts = map(_NUMBERED.match, filter(str.strip, unit.text.split("\n")[first - 1 :]))
        numbers = [int(found[1]) for found in itertools.islice(starts, 2) if found]
        if numbers[1:] and numbers[0] < numbers[1]:
            raise InputError(f"{unit.name}:{first}: the lines begin with line numbers. Copy the code without them")
