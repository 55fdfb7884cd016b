"""Makes plainer CUDA of what would keep a name or a declaration from the translator. Line numbers hold.

Most of that is macros, which are written out if they paste a name together, part it from its arguments, stand for
several of those, declare shared memory, or launch a kernel in a program whose kernels launch others.
"""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from porting_kit.source import assembly, libraries, syntax
from porting_kit.source.child_launches import DEVICE_CALLS
from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.notes import Note
from porting_kit.source.parse import Parsed
from porting_kit.source.tokens import Span, Token, arguments, skip
from porting_kit.translate import tables
from porting_kit.translate.rules import Change, Rule, rule

Edit = tuple[Span, str]
Origin = int | Rule  # the line that a line was, or why it is new

_OF_COMPLEX = re.compile(r"c(a?(sin|cos|tan)h?|abs|arg|exp|imag|log|onj|pow|proj|real|sqrt)[fl]?")


@dataclass(frozen=True)
class Rewrite:
    """`changes` are by file, as are `origins` for the files whose lines have moved."""

    sources: Sources
    changes: list[tuple[str, Change]]
    notes: tuple[Note, ...] = ()
    origins: Mapping[str, tuple[Origin, ...]] = field(default_factory=dict)
    whole_warp: frozenset[str] = frozenset()  # as in Parsed


def expanded(parsed: Parsed, dialect: str, needs_arguments: set[str]) -> Rewrite | None:
    """None if no macro is in the way. `needs_arguments` are the calls whose arguments must be in sight."""
    macros: dict[str, list[syntax.Macro]] = {}
    for defined in filter(None, (syntax.macro_at(token) for token in parsed.tokens if token.directive is token)):
        macros.setdefault(defined.name.text, []).append(defined)
    uses: dict[str, list[Token]] = {}
    for token in parsed.tokens:
        if token.text in macros and token.previous.text not in {"define", "undef"}:
            uses.setdefault(token.text, []).append(token)
    plans: dict[Token, list[Edit]] = {}
    for name, found in uses.items():
        macro = _chosen(macros[name], needs_arguments)
        if not macro or (dialect == "hip" and is_prefix(macro, found)):
            continue
        if (
            _hides_a_name(macro, found, needs_arguments)
            or _takes_a_name(parsed, macro, needs_arguments)
            or _builds_ptx(macro)
            or (dialect == "sycl" and _declares_shared(macro))
            or _hides_a_child_launch(parsed, macro)
        ):
            written = [edit for use in found if (edit := _written_out(macro, use))]
            plans |= {macro.name: written} if len(written) == len(found) else {}
    if not plans:
        return None
    definitions = {name: Span(name.directive or name, syntax.last_of_directive(name)) for name in plans}
    edits = [edit for written in plans.values() for edit in written]
    # A use inside another, or in a macro that goes too, needs its definition for one more round.
    inner = {token for span in [*definitions.values(), *dict(edits)] for token in span if token is not span.first}
    removals = [(span, "") for name, span in definitions.items() if inner.isdisjoint(uses[name.text])]
    text = tables.note_texts()["expanded"]
    notes = [
        Note(name.file, name.line, text.severity, "expanded", text.message.format(name=name.text)) for name in plans
    ]
    rewrite = rewritten(parsed.sources, {rule("macro-written-out"): edits, rule("macro-in-the-way"): removals})
    return replace(rewrite, notes=tuple(notes))


def with_plain_names(parsed: Parsed) -> Rewrite | None:
    """`cublasSgemm_v2` as `cublasSgemm`, which the tables have."""
    edits: dict[Rule, list[Edit]] = {}
    for token, plain in libraries.versioned_names(parsed.sources).items():
        edits.setdefault(rule("versioned-name", name=plain), []).append((Span(token, token), plain))
    return rewritten(parsed.sources, edits) if edits else None


def without_clashes(parsed: Parsed) -> Rewrite | None:
    """Renames the variables at file scope that SYCL's header declares as functions, by way of <complex.h>."""
    meanings = (own for own in parsed.meanings.values() if own.origin == "user" and "(" not in (own.type or "("))
    taken = set(filter(_OF_COMPLEX.fullmatch, {own.declaration.text for own in meanings if not own.declaration.parent}))
    words, edits = {token.text for token in parsed.sources.tokens}, dict[Rule, list[Edit]]()
    for token in (token for token in parsed.sources.tokens if token.text in taken):
        new = next(name for count in itertools.count(1) if (name := token.text + "_" * count) not in words)
        edits.setdefault(rule("taken-name", name=token.text), []).append((Span(token, token), new))
    return rewritten(parsed.sources, edits) if edits else None


def with_calls(parsed: Parsed, names: set[str]) -> Rewrite | None:
    """A function that is passed or stored, as a lambda that calls it, where the port must see the arguments."""
    edits: list[Edit] = []
    for token in parsed.tokens:
        meaning = parsed.meanings.get(token) if token.text in names and token.text.startswith("cu") else None
        count = _parameter_count(meaning.type or "") if meaning and meaning.origin == "cuda" else None
        if count is not None and token.next.text in {",", ")", ";", "}"} and not token.directive:
            given = [f"arg{index + 1}" for index in range(count)]
            call = f"[]({', '.join(f'auto &&{name}' for name in given)}) {{ return {token.text}({', '.join(given)}); }}"
            edits.append((Span(token.previous if token.previous.text == "&" else token, token), call))
    return rewritten(parsed.sources, {rule("function-as-value"): edits}) if edits else None


def _parameter_count(function_type: str) -> int | None:
    if re.match(r"const pk::blas::(Routine|Reduction)<", function_type):
        return function_type.count(",") + 2  # the engine's object for a routine, which lists all but the handle
    listed = re.search(r"\(([^()]*)\)$", function_type)
    return listed[1].count(",") + bool(listed[1]) if listed else None


def is_prefix(macro: syntax.Macro, uses: list[Token]) -> bool:
    """Whether HIP only needs `hip##` where the macro has `cuda##`: each name that it makes differs in that alone."""
    rows, own = tables.rows("hip"), {token.text for token in macro.body}
    for use in uses:
        edit = None if use.directive else _written_out(macro, use)
        made = set(re.findall(r"\bcuda\w*", edit[1])) - own - set(edit[0].words) if edit else set()
        if not made or any(name not in rows or rows[name].name != f"hip{name[4:]}" for name in made):
            return False
    return True


def _chosen(definitions: list[syntax.Macro], names: set[str]) -> syntax.Macro | None:
    """Among alternatives for several runtimes, CUDA's is the one that the original was built with."""
    if len(definitions) == 1:
        return definitions[0]
    of_cuda = [
        definition
        for definition in definitions
        if any(token.text == "cuda" or token.text in names for token in definition.body)
    ]
    others = [
        definition for definition in definitions if any(token.text.startswith("hip") for token in definition.body)
    ]
    return of_cuda[0] if len(of_cuda) == 1 and len(others) == len(definitions) - 1 else None


def _declares_shared(macro: syntax.Macro) -> bool:
    """SYCL allocates each such variable elsewhere, by its own name and type."""
    return len(macro.body) > 1 and any(token.text == "__shared__" for token in macro.body)


def _hides_a_child_launch(parsed: Parsed, macro: syntax.Macro) -> bool:
    """Device code needs other text than the host for a launch or a call of the runtime."""
    found = parsed.sources.child_launches
    calls = DEVICE_CALLS - {"cudaGetErrorString", "cudaGetErrorName"}
    return bool(found.launches) and any(
        token.text == "<<<" or (token.text in calls and found.is_in_device_code(token)) for token in macro.body
    )


def _builds_ptx(macro: syntax.Macro) -> bool:
    """From its arguments, so that only each use says which instruction it is."""
    asms = filter(None, map(assembly.asm_at, macro.body))
    return any(token.text in macro.parameters for asm in asms for token in asm.template)


def _takes_a_name(parsed: Parsed, macro: syntax.Macro, names: set[str]) -> bool:
    """As a program's own `__shfl` for newer CUDA does, which would catch the port's calls of the real one."""
    return macro.name.text in names and any(token.text in names and token in parsed.meanings for token in macro.body)


def _hides_a_name(macro: syntax.Macro, uses: list[Token], names: set[str]) -> bool:
    for token in macro.body:
        if token.text.startswith("cuda") and token.next.text == "##":
            return True
        if token.text in names and (not syntax.call_opening(token) or "__VA_ARGS__" in _words_in(token.next)):
            return token.text.startswith(("cu", "__shfl")) or not token.next
    lists = any(token.text == "," and token.parent is macro.body[0].parent for token in macro.body)
    if lists and any(use.parent and syntax.name_before(use.parent).text in names for use in uses):
        return True
    given = (argument for use in uses if macro.parameters for argument in arguments(use.next))
    return any(
        span.first is span.last and span.first.text in names and span.first.text.startswith("cu") for span in given
    )


def _words_in(opening: Token) -> list[str]:
    return [argument.first.text for argument in arguments(opening)]


def _written_out(macro: syntax.Macro, use: Token) -> Edit | None:
    head = macro.name.next
    if use.directive and use.directive.next.text != "define":
        return None  # a test of whether it is defined
    if head.text != "(" or head.start != macro.name.end:
        return Span(use, use), _joined(macro.body, {})
    if not use.next.partner or use.next.text != "(":
        return None
    names = ["__VA_ARGS__" if argument.first.text == "..." else argument.first.text for argument in arguments(head)]
    values, token = [list[Token]()], use.next.next
    while token is not use.next.partner:
        if token.text == "," and len(values) < len(names):
            values.append([])
        else:
            values[-1] += Span(token, skip(token).previous)
        token = skip(token)
    bound = dict.fromkeys(names, "") | {name: _joined(value, {}) for name, value in zip(names, values, strict=False)}
    return Span(use, use.next.partner), _joined(macro.body, bound)


def _joined(tokens: list[Token], bound: dict[str, str]) -> str:
    text = ""
    for token in tokens:
        word = bound.get(token.text, token.text)
        if token.previous.text == "#" and token.text in bound:
            word = '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
        if token.previous.text == "##" and not word:
            text = text.removesuffix(",")
        spaced = text and token.start > token.previous.end and token.previous.text not in {"#", "##"}
        text += "" if token.text == "##" else " " * bool(spaced) + ("" if token.text == "#" else word)
    return text


def rewritten(sources: Sources, by_rule: dict[Rule, list[Edit]]) -> Rewrite:
    edits = [edit for own in by_rule.values() for edit in own]
    changes = [
        (span.first.file, Change(line, why))
        for why, own in by_rule.items()
        for span, _ in own
        for line in range(span.first.line, span.last.line + 1)
    ]
    files = (_edited(file, [edit for edit in edits if edit[0].first.file == file.name]) for file in sources.files)
    return Rewrite(replace(sources, files=tuple(files)), changes)


def _edited(file: SourceFile, edits: list[Edit]) -> SourceFile:
    pieces, position = [], 0
    for span, text in sorted(edits, key=lambda edit: edit[0].first.start):
        if span.first.start >= position:
            breaks = file.text.count("\n", span.first.start, span.last.end)
            pieces += [
                file.text[position : span.first.start],
                text,
                (" \\\n" if span.first.directive and text else "\n") * breaks,
            ]
            position = span.last.end
    return SourceFile(file.name, "".join([*pieces, file.text[position:]])) if edits else file
