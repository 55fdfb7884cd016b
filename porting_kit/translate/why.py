"""Says why each line of a generated port differs from the CUDA, from the rules that edited it."""

import functools
import re
import string
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from porting_kit import features
from porting_kit.source.files import SourceFile
from porting_kit.translate import helpers, tables
from porting_kit.translate.port import LineMap
from porting_kit.translate.rules import Change, FileRules, Rule

_MOST_SENTENCES = 3
_NOT_CODE = re.compile(r"//.*|/\*.*?(?:\*/|$)|\\$|\s")
_FIELD = re.compile(r"\{(\w+)\}")
_ARGUMENT = re.compile(r"\$(\*?)[fdkmv(]?(\d+)(?:(?<=\(\d)\))?")


def explain(
    original: SourceFile, ported: SourceFile, line_map: LineMap, rules: FileRules, dialect: str
) -> dict[str, Any]:
    """`cuda` gives each changed line its `sentences` by index, the most telling first.

    `added` holds `[first, last, index]` for the lines of the port that come from no CUDA line.
    """
    wording, sentences = wording_of(dialect), dict[str, int]()

    def index(sentence: str) -> int:
        return sentences.setdefault(sentence, len(sentences))

    by_line = defaultdict(list)
    for change in rules.changes:
        by_line[change.line].append(change)
    changed = _changed_lines(original, ported, line_map)
    cuda = {str(line): [*map(index, wording.of_changes(by_line[line]))] for line in changed}
    ranges: list[list[int]] = []
    for number, rule in enumerate(rules.added, 1):
        if rule:
            sentence = index(wording.of_rule(rule))
            first = ranges.pop()[0] if ranges and ranges[-1][1:] == [number - 1, sentence] else number
            ranges.append([first, number, sentence])
    return {"sentences": [*sentences], "cuda": cuda, "added": ranges}


def _changed_lines(original: SourceFile, ported: SourceFile, line_map: LineMap) -> Iterator[int]:
    """An edit may span lines whose code it keeps."""
    became: dict[int | None, str] = defaultdict(str)
    for line, origin in zip(ported.text.split("\n"), line_map, strict=False):
        became[origin] += _NOT_CODE.sub("", line)
    with_code = {token.line for token in original.tokens}
    for number, line in enumerate(original.text.split("\n"), 1):
        if number in with_code and _NOT_CODE.sub("", line) != became[number]:
            yield number


class Wording:
    """One dialect's part of why.toml."""

    def __init__(self, dialect: str) -> None:
        data = tomllib.loads((Path(__file__).with_name("data") / "why.toml").read_text())
        merged = {part: data["both"][part] | data.get(dialect, {}).get(part, {}) for part in data["both"]}
        for path in features.paths("why.toml"):
            for part, sentences in tomllib.loads(path.read_text()).get(dialect, {}).items():
                merged[part] |= sentences
        self._dialect, self._general, self.rules = dialect, merged["general"], merged["rules"]
        self._names, self._helpers = _by_name(merged["names"]), _by_name(merged["helpers"])
        self._ranks = {
            id: rank for rank, key in ((-1, "first"), (1, "later"), (2, "last")) for id in data["order"][key]
        }
        self._droppable = data["droppable"]
        for names, lines in helpers.sections_of(dialect).items() if dialect != "cuda" else ():
            opening = [line for line in lines if not line.startswith("#include")][:3]
            if comment := next((line[3:] for line in opening if line.startswith("// ")), None):
                self._helpers.setdefault(names[0], comment)

    def of_changes(self, changes: Sequence[Change]) -> list[str]:
        """A call that spans lines is explained where it begins."""
        own = [change for change in changes if not change.continued]
        telling = [
            change for change in own if not change.dropped or dict(change.rule.fields).get("name") in self._droppable
        ]
        rules = [change.rule for change in telling] or [change.rule for change in changes if not change.dropped][-1:]
        rules.sort(key=lambda rule: self._ranks.get(rule.id, 0))
        return [*dict.fromkeys(map(self.of_rule, rules))][:_MOST_SENTENCES] or [self._say(self._general["moved"])]

    def of_rule(self, rule: Rule) -> str:
        fields = dict(rule.fields)
        if rule.id == "name":
            return self._of_name(**fields)
        return self._of_helper(**fields) if rule.id == "helper" else self._say(self.rules[rule.id], **fields)

    def _of_name(self, name: str, new: str, kind: str) -> str:
        """Without words of its own, it is described from the translator's tables."""
        if name in self._names:
            return self._say(self._names[name], name=name, new=new)
        row = tables.rows(self._dialect)[name]
        if row.name is not None:
            return self._say(self._general["number" if new.lstrip("-").isdigit() else kind], name=name, new=new)
        form = next(iter(row.forms.values()))
        letters = string.ascii_lowercase[: max((int(found[2]) + 1 for found in _ARGUMENT.finditer(form)), default=0)]
        call = f"{name}({', '.join(letters)})" if letters else name
        written = _ARGUMENT.sub(lambda found: found[1] + string.ascii_lowercase[int(found[2])], form)
        kind = "dropped" if not form else "value" if -1 in row.forms else "form"
        return self._say(self._general.get(row.note) or self._general[kind], name=name, call=call, new=written)

    def _of_helper(self, name: str) -> str:
        if (vector := name.removeprefix("make_")) in helpers.VECTOR_TYPES:
            return self._say(self._general["vector"], name=vector)
        return self._say(self._helpers[name], name=name)

    def _say(self, template: str, **fields: str) -> str:
        fields["target"] = self._dialect.upper()
        return _FIELD.sub(lambda found: fields.get(found[1], found[0]), template)


wording_of = functools.cache(Wording)


def _by_name(table: dict[str, str]) -> dict[str, str]:
    return {name: sentence for names, sentence in table.items() for name in names.split()}
