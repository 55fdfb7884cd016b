"""Says why each line of a generated port differs from the CUDA. data/why.toml has the wording, and explains its rules.

It goes by what went from a line and what came, so the translator need not know of it.
"""

import functools
import re
import string
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from porting_kit.source.files import SourceFile
from porting_kit.translate import helpers, tables
from porting_kit.translate.port import LineMap

_MOST_SENTENCES = 3
_RANKS = {"first": 0, "name": 1, "later": 2, "last": 3, "otherwise": 4}
_NOT_CODE = re.compile(r"""//.*|/\*.*?(?:\*/|$)|\\$|"(?:\\.|[^"\\])*"|'(?<!\w')(?:\\.|[^'\\])+'""")
_QUOTED_HEADER = re.compile(r'#\s*include\s*"(.*?)"')
_IDLE_SPACE = re.compile(r" (?:(?!\w)|(?<!\w ))")
_WORD = re.compile(r"[A-Za-z_]\w*")
_FIELD = re.compile(r"\{(\w+)\}")
_ARGUMENT = re.compile(r"\$(\*?)[fdkm(]?(\d+)(?:(?<=\(\d)\))?")
_CLASH_MARK = re.compile(r"_(?<=[A-Za-z0-9]_)_*\b")


def explain(original: SourceFile, ported: SourceFile, line_map: LineMap, dialect: str) -> dict[str, Any]:
    """`cuda` gives each changed line its `sentences` by index, the most telling first.

    `added` holds `[first, last, index]` for the lines of the port that come from no CUDA line.
    """
    wording, sentences = _wording(dialect), dict[str, int]()
    became: dict[int | None, list[str]] = defaultdict(list)
    added: dict[int, str] = {}
    for number, (line, origin) in enumerate(zip(ported.text.split("\n"), line_map, strict=False), 1):
        became[origin].append(line.strip())
        if origin is None:
            added[number] = line

    def index(sentence: str) -> int:
        return sentences.setdefault(sentence, len(sentences))

    changed = _changed_lines(wording, original.text.split("\n"), became)
    cuda = {str(number): [*map(index, said)] for number, said in changed}
    ranges: list[list[int]] = []
    for first, last, sentence in _added_lines(wording, added):
        if ranges and ranges[-1][1:] == [first - 1, index(sentence)]:
            first = ranges.pop()[0]
        ranges.append([first, last, index(sentence)])
    return {"sentences": [*sentences], "cuda": cuda, "added": ranges}


@dataclass(frozen=True)
class _Rule:
    now: re.Pattern[str] | None
    was: str
    must_go: bool
    rank: int
    says: str

    def matches(self, before: str, after: str) -> Iterator[tuple[int, str, str]]:
        """The place in the CUDA line, the text there that is accounted for, and the sentence."""
        came = [match for match in self.now.finditer(after) if _grew(match[0], before, after)] if self.now else [None]
        for new in came:
            fields = new.groupdict("") if new else {}
            if not self.was:
                yield 0, "", _filled(self.says, fields)
                continue
            for old in re.finditer(_filled(self.was, fields), before):
                if not self.must_go or _grew(old[0], after, before):
                    yield old.start(), old[0], _filled(self.says, fields | old.groupdict(""))


class _Wording:
    """One dialect's part of why.toml."""

    def __init__(self, dialect: str) -> None:
        data = tomllib.loads((Path(__file__).with_name("data") / "why.toml").read_text())
        both, own = data["both"], data[dialect]
        self.dialect, self.general = dialect, both["general"] | own.get("general", {})
        self.names, self.helpers = _by_name(both["names"] | own["names"]), _by_name(both["helpers"] | own["helpers"])
        rules = [rule for entry in [*own["changed"], *both["changed"]] for rule in _rules(entry)]
        self.rules = [rule for rule in rules if rule.rank < _RANKS["otherwise"]]
        self.last_rules = [rule for rule in rules if rule.rank == _RANKS["otherwise"]]
        self.added = [(re.compile(entry["now"]), entry["says"]) for entry in [*own.get("added", ()), *both["added"]]]
        self.rows = tables.rows(dialect)
        for names, lines in helpers.sections_of(dialect).items():
            opening = [line for line in lines if not line.startswith("#include")][:3]
            if comment := next((line[3:] for line in opening if line.startswith("// ")), None):
                self.helpers.setdefault(names[0], comment)
        # By first line: the name, and each line with whether a port may leave it out.
        self.sections: dict[str, list[tuple[str, list[tuple[str, bool]]]]] = defaultdict(list)
        for names, lines in helpers.sections_of(dialect).items():
            parted = (line.partition("//? ") for line in lines if line and not line.startswith("#include"))
            body = [(_unmarked(code), bool(condition)) for code, _, condition in parted]
            self.sections[body[0][0]].append((names[0], body))

    def say(self, template: str, **fields: str) -> str:
        return _filled(template, {"target": self.dialect.upper(), **fields})

    def of_name(self, name: str, before: str, after: str) -> str | None:
        """For a CUDA name that went. Without words of its own, it is described from the translator's tables."""
        if name in self.names:
            return self.say(self.names[name], name=name)
        row = self.rows[name]
        form, new = next(iter(row.forms.values()), ""), row.name
        if new is not None:
            pattern = re.compile(rf"(?<!\w){re.escape(new)}_*(?!\w)")
            if len(spelled := pattern.findall(after)) <= len(pattern.findall(before)):
                return None  # it went with an argument that was dropped
            kind = "number" if new.lstrip("-").isdigit() else "function" if f"{name}(" in before else "name"
            return self.say(self.general[kind], name=name, new=spelled[0])
        letters = string.ascii_lowercase[: max((int(found[2]) + 1 for found in _ARGUMENT.finditer(form)), default=0)]
        call = f"{name}({', '.join(letters)})" if letters else name
        new = _ARGUMENT.sub(lambda found: found[1] + string.ascii_lowercase[int(found[2])], form)
        if not set(_WORD.findall(_unmarked(new))) <= {*letters, *_WORD.findall(_unmarked(after))}:
            return None  # likewise
        kind = "dropped" if not form else "value" if -1 in row.forms else "form"
        return self.say(self.general.get(row.note) or self.general[kind], name=name, call=call, new=new)

    def of_helper(self, name: str) -> str:
        vector = name.removeprefix("make_")
        if vector in helpers.VECTOR_TYPES:
            return self.say(self.general["vector"], name=vector)
        return self.say(self.helpers.get(name, self.general["unexplained"]), name=name)


_wording = functools.cache(_Wording)


def _changed_lines(
    wording: _Wording, lines: list[str], became: Mapping[int | None, list[str]]
) -> Iterator[tuple[int, list[str]]]:
    reasons = functools.cache(functools.partial(_reasons, wording))
    of_statement: list[str] = []  # a call that spans lines is explained where it begins
    for number, line in enumerate(lines, 1):
        ported = became.get(number, [])
        touched = ported != [line.strip()]
        before = _code(line) if touched or of_statement else ""
        if touched and before and before != (after := _code(*ported)):
            said = reasons(before, after)
            if not said and (after or not of_statement):
                guesses = (match for rule in wording.last_rules for match in rule.matches(before, after))
                said = [wording.say(sentence) for _, _, sentence in guesses][:1]
            of_statement = said[:1] or of_statement
            yield number, said or of_statement or [wording.say(wording.general["unexplained"])]
        if (before.endswith((";", "){")) or before.startswith("#")) and not line.endswith("\\"):
            of_statement = []


def _reasons(wording: _Wording, before: str, after: str) -> list[str]:
    found: list[tuple[int, int, str]] = []
    accounted: set[str] = set()
    for rule in wording.rules:
        if rule.now is None or rule.now.search(after):
            for place, text, sentence in rule.matches(before, after):
                found.append((rule.rank, place, wording.say(sentence)))
                accounted.update(_WORD.findall(text) if rule.rank < _RANKS["last"] else ())
    old, new = _WORD.findall(before), _WORD.findall(after)
    for name in dict.fromkeys(old):
        known = name in wording.rows or name in wording.names
        went = known and name not in accounted and old.count(name) > new.count(name)
        if went and (named := wording.of_name(name, before, after)):
            found.append((_RANKS["name"], before.find(name), named))
    found.sort(key=lambda explanation: explanation[:2])
    return [*dict.fromkeys(sentence for _, _, sentence in found)][:_MOST_SENTENCES]


def _added_lines(wording: _Wording, added: dict[int, str]) -> Iterator[tuple[int, int, str]]:
    last = 0
    for number, line in added.items():
        if number <= last or not line.strip():
            continue
        sections = wording.sections.get(_unmarked(line), ())
        ends = ((_section_end(body, added, number), name) for name, body in sections)
        last, name = max(ends, default=(0, ""))
        if last:
            yield number, last, wording.of_helper(name)
        elif code := _code(line):
            matches = ((says, found.groupdict("")) for now, says in wording.added if (found := now.search(code)))
            says, fields = next(matches, (wording.general["unexplained"], {}))
            yield number, number, wording.say(says, **fields)


def _section_end(body: list[tuple[str, bool]], added: dict[int, str], number: int) -> int:
    """The last line of this helper if it begins at `number`, or else 0."""
    for code, optional in body:
        number += added.get(number) == "" and not optional
        if _unmarked(added.get(number, "")) == code:
            number += 1
        elif not optional:
            return 0
    return number - 1


def _rules(entry: dict[str, Any]) -> Iterator[_Rule]:
    for values in entry.get("each", [{}]):
        now, was, on, says = (_filled(entry.get(key, ""), values) for key in ("now", "was", "on", "says"))
        yield _Rule(re.compile(now) if now else None, was or on, bool(was), _RANKS[entry.get("rank", "name")], says)


def _by_name(table: dict[str, str]) -> dict[str, str]:
    return {name: sentence for names, sentence in table.items() for name in names.split()}


def _code(*lines: str) -> str:
    """The tokens, with a space only between two words. Comments and literals are left out, except a header's name."""
    text = " ".join(_NOT_CODE.sub(" ", _QUOTED_HEADER.sub(r"#include<\1>", line)) for line in lines)
    return _IDLE_SPACE.sub("", " ".join(text.split()))


def _unmarked(line: str) -> str:
    """Without the underscores that keep a helper's name apart from one of the user's."""
    return _CLASH_MARK.sub("", line).strip()


def _grew(text: str, before: str, after: str) -> bool:
    return not text or after.count(text) > before.count(text)


def _filled(template: str, fields: Mapping[str, object]) -> str:
    return _FIELD.sub(lambda found: str(fields.get(found[1], found[0])), template) if fields else template
