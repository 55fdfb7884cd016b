"""The source files of a report, as plain data."""

import functools
from typing import Any

from porting_kit.source.files import SourceFile, Sources
from porting_kit.translate import merging, why
from porting_kit.translate.port import Port, port_names
from porting_kit.verify.results import Results

Pane = dict[str, Any]


def files(found: Results) -> dict[str, list[Pane]]:
    """By dialect. docs/reference.md says what each key holds."""
    original = found.written.get(found.dialect, found.sources)
    panes = {found.dialect: [_pane(*pair) for pair in zip(found.sources.files, original.files, strict=True)]}
    for dialect, port in found.ports.items():
        written = found.written.get(dialect, port.sources)
        names = port_names(original, dialect)
        panes[dialect] = [_port_pane(port, written, index, original, names) for index in range(len(written.files))]
    return panes


def _pane(run: SourceFile, written: SourceFile) -> Pane:
    return {"name": run.name, "code": run.text} | ({} if written == run else {"written": written.text})


def _port_pane(port: Port, written: Sources, index: int, original: Sources, names: dict[str, str]) -> Pane:
    file = written.files[index]
    pane = _pane(port.sources.files[index], file)
    cuda = next(
        (source for source in original.files if index == 0 or file.name in {source.name, names[source.name]}),
        None,
    )
    if index and cuda and cuda.name != file.name:
        pane["of"] = cuda.name
    if not port.line_maps:
        return pane | {"line_map": _matched(cuda.text, file.text) if cuda else []}
    base = port.generated.sources.files[index] if port.generated else file
    line_map = (port.generated or port).line_maps[index]
    reasons = _reasons(cuda or SourceFile("", ""), base, line_map, port.rules[index], port.dialect)
    return pane | {"line_map": port.line_maps[index], "why": reasons} | ({} if base == file else {"base": base.text})


# A report is made anew at each step of a verification.
_matched = functools.lru_cache(maxsize=32)(merging.match_lines)
_reasons = functools.lru_cache(maxsize=32)(why.explain)
