"""Rewrites of CUDA that add lines: longer statements, and helpers that are then translated with the program."""

import itertools
import posixpath
from dataclasses import replace

from porting_kit.source.files import SourceFile
from porting_kit.source.parse import Parsed
from porting_kit.translate.expansion import Edit, Origin, Rewrite
from porting_kit.translate.rules import Change, Rule, Text


def rewritten_with_helpers(
    parsed: Parsed, by_rule: dict[Rule, list[Edit]], headers: list[str], helpers: list[Text], why: Rule, name: str
) -> Rewrite:
    """If only one source file is edited, it holds the helpers itself. Otherwise they get a header, called `name`."""
    sources, edits = parsed.sources, [edit for own in by_rule.values() for edit in own]
    edited = {span.first.file for span, _ in edits}
    preamble = [*dict.fromkeys(headers), *(line for helper in helpers for line in ("", *helper.text.split("\n")))]
    is_shared = bool(helpers) and (len(edited) > 1 or not edited <= {unit.name for unit in sources.units})
    files, origins = [], {}
    for file in sources.files:
        lines, own = _edited(file, [edit for edit in edits if edit[0].first.file == file.name])
        if file.name in edited:
            here, there = (posixpath.join("/", sources.folder, path) for path in (file.name, name))
            added = [f'#include "{posixpath.relpath(there, posixpath.dirname(here))}"'] if is_shared else preamble
            added = [line for line in added if not line.startswith("#include") or line not in _leading(file, lines)]
            at = len(_leading(file, lines))
            added += [""] * (bool(helpers) and not is_shared and bool(lines[at].strip()))
            lines[at:at], own[at:at] = added, [why] * len(added)
            origins[file.name] = tuple(own)
        files.append(SourceFile(file.name, "\n".join(lines)) if file.name in edited else file)
    if is_shared:
        files.append(SourceFile(name, "\n".join(lines := ["#pragma once", "", *preamble, ""])))
        origins[name] = (why,) * len(lines)
    changes = [
        (span.first.file, Change(line, rule, continued=line > span.first.line))
        for rule, own_edits in by_rule.items()
        for span, _ in own_edits
        for line in range(span.first.line, span.last.line + 1)
    ]
    return Rewrite(replace(sources, files=tuple(files)), changes, origins=origins)


def _leading(file: SourceFile, lines: list[str]) -> list[str]:
    """Up to the last of the system headers that come ahead of all else, and so of the user's macros."""
    triples = zip(*[iter(file.tokens)] * 3, strict=False)
    headers = itertools.takewhile(lambda own: own[2].directive is own[0] and own[2].text[:1] == "<", triples)
    return lines[: max((header.line for _, _, header in headers), default=0)]


def _edited(file: SourceFile, edits: list[Edit]) -> tuple[list[str], list[Origin]]:
    """Its lines, and where each comes from. What is new in an edit counts as the edit's first line."""
    pieces, origins, position, line = [], list[Origin]([1]), 0, 1
    for span, text in sorted(edits, key=lambda edit: edit[0].first.start):
        if span.first.start >= position:
            pieces += [file.text[position : span.first.start], text]
            origins += [*range(line + 1, span.first.line + 1), *[span.first.line] * text.count("\n")]
            position, line = span.last.end, span.last.line
    origins += range(line + 1, file.text.count("\n") + 2)
    return "".join([*pieces, file.text[position:]]).split("\n"), origins
