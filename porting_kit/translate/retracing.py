"""Makes a port of rewritten CUDA refer to the CUDA as it was before the rewrite."""

from collections.abc import Sequence
from dataclasses import replace

from porting_kit.source.notes import Note
from porting_kit.source.parse import Parsed
from porting_kit.translate.expansion import Origin, Rewrite
from porting_kit.translate.port import LineMap, Port
from porting_kit.translate.rules import FileRules, Rule


def before(rewrite: Rewrite, port: Port, names: Sequence[str]) -> Port:
    """With the rewrite's own notes and rules too. `names` are those of the CUDA files, in the port's order."""
    line_maps, rules = list(port.line_maps), list(port.rules)
    for index, name in enumerate(names):
        if origins := rewrite.origins.get(name):
            line_maps[index], rules[index] = _moved(line_maps[index], rules[index], origins)
        rules[index] = rules[index].after(change for file, change in rewrite.changes if file == name)
    notes = {*filter(None, (_moved_note(note, rewrite) for note in port.notes)), *rewrite.notes}
    return replace(port, line_maps=tuple(line_maps), notes=tuple(sorted(notes)), rules=tuple(rules))


def written_lines(rewrite: Rewrite, earlier: Parsed) -> dict[str, tuple[int, ...]]:
    """A new line counts as the first that was rewritten."""
    first = min((change.line for _, change in rewrite.changes), default=1)
    found = dict(earlier.written_lines)
    for name, origins in rewrite.origins.items():
        lines = (origin if isinstance(origin, int) else first for origin in origins)
        found[name] = tuple(found[name][min(line, len(found[name])) - 1] if name in found else line for line in lines)
    return found


def _moved(line_map: LineMap, rules: FileRules, origins: Sequence[Origin]) -> tuple[LineMap, FileRules]:
    earlier = [origins[line - 1] if line else None for line in line_map]
    added = [origin if isinstance(origin, Rule) else rule for origin, rule in zip(earlier, rules.added, strict=False)]
    changes = (
        replace(change, line=line) for change in rules.changes if isinstance(line := origins[change.line - 1], int)
    )
    moved = tuple(origin if isinstance(origin, int) else None for origin in earlier)
    return moved, FileRules(tuple(changes), (*added, *rules.added[len(added) :]))


def _moved_note(note: Note, rewrite: Rewrite) -> Note | None:
    """One about a helper goes to the first line that was rewritten, if it is an error."""
    if not (origins := rewrite.origins.get(note.file)):
        return note
    if isinstance(line := origins[note.line - 1], int):
        return replace(note, line=line)
    file, line = min((file, change.line) for file, change in rewrite.changes)
    return replace(note, file=file, line=line) if note.severity == "error" else None
