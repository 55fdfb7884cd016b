"""Rewrites inline PTX as plain CUDA, which both targets then translate. The PTX stays as a comment."""

import re
from collections.abc import Iterator
from dataclasses import replace

from porting_kit import ptx
from porting_kit.source import assembly, syntax
from porting_kit.source.assembly import Asm
from porting_kit.source.notes import Note
from porting_kit.source.parse import Function, Parsed
from porting_kit.source.tokens import END, Span, Token
from porting_kit.translate import tables
from porting_kit.translate.expansion import Edit, Rewrite
from porting_kit.translate.helpers import Helpers
from porting_kit.translate.inline_ptx import lasting, layout
from porting_kit.translate.inline_ptx.statements import Context, Expression, Line, Writer
from porting_kit.translate.port import helpers_name
from porting_kit.translate.rules import Rule, rule
from porting_kit.translate.sycl.control import is_in_lambda
from porting_kit.translate.with_helpers import rewritten_with_helpers

_ADDRESSES = {
    "__cvta_generic_to_shared": "shared_address",
    "__cvta_shared_to_generic": "(void *)shared_pointer",
    **{f"__cvta_generic_to_{space}": "size_t" for space in ("global", "constant", "local")},
    **{f"__cvta_{space}_to_generic": "(void *)" for space in ("global", "constant", "local")},
}
_SPACE_TESTS = frozenset({"__isShared", "__isGlobal", "__isLocal", "__isConstant"})
_OF_WHOLE_WARPS = "load_matrices", "transpose_matrix", "multiply_tiles"  # PTX calls them .aligned
NAMES = frozenset({*_ADDRESSES, *_SPACE_TESTS})
_NUMBERS = {"unsigned int": "u32", "int": "s32", "float": "f32", "double": "f64", "unsigned short": "u16"}
_NUMBERS |= {"short": "s16", "unsigned long": "u64", "long": "s64", "unsigned long long": "ull", "long long": "ll"}
_CHANGES = syntax.ASSIGNMENTS | {"++", "--"}


def as_cuda(parsed: Parsed, target: str) -> Rewrite | None:
    """None if the program has no PTX."""
    if not any(token.text in assembly.KEYWORDS or token.text in NAMES for token in parsed.tokens):
        return None
    return _Rewriter(parsed, target).rewrite()


def left_as_it_was(rewrite: Rewrite, parsed: Parsed) -> Rewrite:
    """For when the C++ does not compile where the asm stood."""
    lines = {(file, change.line) for file, change in rewrite.changes}
    left = (token for token in parsed.tokens if token.text in assembly.KEYWORDS and (token.file, token.line) in lines)
    notes = [_note(token, "inline-ptx", what="operands that its C++ does not take") for token in left]
    return Rewrite(parsed.sources, [], (*notes, *(note for note in rewrite.notes if note.severity == "error")))


def _note(token: Token, id: str, **words: object) -> Note:
    text = tables.note_texts()[id]
    return Note(token.file, token.line, text.severity, id, text.message.format(**words))


class _Rewriter:
    def __init__(self, parsed: Parsed, target: str) -> None:
        self._parsed, self._target = parsed, target
        defines = (define for unit in parsed.sources.units for define in parsed.sources.defines_of(unit))
        taken = {token.text for token in parsed.tokens} | {define.partition("=")[0] for define in defines}
        self._helpers = Helpers("ptx", taken, ())
        self._helpers.features = {f"for-{target}"}
        self._reserved = tables.cuda_names() | layout.KEYWORDS | self._helpers.names
        macros = filter(None, (syntax.macro_at(token) for token in parsed.tokens if token.directive is token))
        self._macros = {macro.name.text: macro for macro in macros}
        self._notes: dict[object, Note] = {}
        self._edits: dict[Rule, list[Edit]] = {}

    def rewrite(self) -> Rewrite:
        parsed, spell = self._parsed, self._helpers.code
        asms = {asm.span.first: asm for asm in map(assembly.asm_at, parsed.tokens) if asm and self._is_ptx(asm)}
        blocks = dict(self._blocks(asms))
        homes = lasting.homes(parsed, blocks, self._target, spell, self._fresh)
        for keyword, block in blocks.items():
            try:
                self._replace(asms[keyword], block, Context(self._target, spell, self._fresh, homes.variables))
            except ptx.Refused as refused:
                self._refuse(keyword, refused)
            if homes.carry_is_shared and block.takes_carry:
                self._once(keyword, "ptx-carry")
        for function, opening in homes.openings.items():
            self._add(rule("ptx-state"), Span(function.body, function.body), layout.opened(parsed, function, opening))
        for token in (token for token in parsed.tokens if token.text in NAMES and not self._is_users(token)):
            if token.text in _SPACE_TESTS:
                self._notes[token] = _note(token, "unsupported", name=token.text, target=self._target.upper())
            else:
                self._add(rule("ptx-address", name=token.text), Span(token, token), self._spelled(token))
        headers, helpers = self._helpers.definitions("\n".join(text for own in self._edits.values() for _, text in own))
        headers = ["#include <stdint.h>", *headers] * bool(self._edits)
        name = helpers_name(parsed.sources, "ptx")
        rewrite = rewritten_with_helpers(parsed, self._edits, headers, helpers, rule("ptx-helper"), name)
        return replace(rewrite, notes=tuple(self._notes.values()), whole_warp=frozenset(map(spell, _OF_WHOLE_WARPS)))

    def _is_users(self, token: Token) -> bool:
        return token.text in self._parsed.functions_named or token.text in self._macros

    def _function_at(self, token: Token) -> Function | None:
        holding = (
            own
            for own in reversed(self._parsed.functions)
            if own.body.file == token.file and own.body.start < token.start
        )
        return next((own for own in holding if token.start < (own.body.partner or END).start), None)

    def _is_ptx(self, asm: Asm) -> bool:
        function = self._function_at(asm.span.first)
        return bool(function and function.on_device and "host" not in function.spaces) or assembly.looks_like_ptx(asm)

    def _blocks(self, asms: dict[Token, Asm]) -> Iterator[tuple[Token, ptx.Block]]:
        for keyword, asm in asms.items():
            try:
                yield keyword, assembly.block_of(asm, self._macros)
            except ptx.Refused as refused:
                self._refuse(keyword, refused)

    def _refuse(self, keyword: Token, refused: ptx.Refused) -> None:
        function = self._function_at(keyword)
        macro = syntax.macro_at(keyword.directive) if keyword.directive and not function else None
        is_unused = macro and sum(token.text == macro.name.text for token in self._parsed.tokens) == 1
        if is_unused or assembly.is_for_later_gpus(keyword, self._parsed.tokens):
            self._notes[keyword] = _note(keyword, "not-compiled", name=f"Inline PTX with {refused}")
        else:
            self._notes[keyword] = _note(keyword, "inline-ptx", what=refused)

    def _replace(self, asm: Asm, block: ptx.Block, context: Context) -> None:
        keyword, operations = asm.span.first, {instruction.operation for instruction in block.instructions}
        function = self._function_at(keyword)
        if "exit" in operations and not (function and function.is_kernel and not is_in_lambda(keyword, function)):
            raise ptx.Refused("`exit` outside a kernel's own body")
        lines = Writer(block, [self._expression(own) for own in asm.operands], context).lines()
        if not block.statements and asm.clobbers_memory:  # it only kept the compiler from moving accesses
            lines = [Line("__threadfence_block()")]
        self._add(rule("inline-ptx"), *layout.in_place_of(self._parsed, asm, lines))
        if "mma" in operations:
            self._once(keyword, "ptx-matrix")
        if not operations.isdisjoint({"ld", "st", "copy_async", "ldmatrix"}):
            self._once(keyword, "aliasing")
        if "copy_async" in operations:
            self._once(keyword, "ptx-copy")
        if "mbarrier_test" in operations or lasting.has_named_barrier(block):
            self._once(keyword, f"ptx-barrier-{self._target}")

    def _expression(self, operand: assembly.Operand) -> Expression:
        span = operand.expression
        text = "".join(" " * (token.start > token.previous.end) + self._spelled(token) for token in span).strip()
        macro = syntax.macro_at(span.first.directive) if span.first.directive else None
        is_opaque = span.first.text in self._macros or (macro is not None and span.first.text in macro.parameters)
        meaning = self._parsed.meanings.get(span.first) if span.first is span.last and not macro else None
        kind = re.sub(r"\b(const|volatile)\b|&", "", meaning.type or "").strip() if meaning else ""
        calls = (token for token in span if token.kind == "name" and syntax.call_opening(token))
        has_effects = not _CHANGES.isdisjoint(span.words) or any(
            call.text in self._parsed.functions_named or call.text.startswith("atomic") for call in calls
        )
        is_primary = syntax.is_primary(span) and not is_opaque
        return Expression(operand.constraint, text, _NUMBERS.get(kind, ""), is_primary, has_effects)

    def _spelled(self, token: Token) -> str:
        is_cudas = token.text in _ADDRESSES and not self._is_users(token)
        return self._helpers.code(_ADDRESSES[token.text]) if is_cudas else token.text

    def _fresh(self, name: str) -> str:
        """The same for the same `name`. It hides nothing that the statement uses."""
        return self._helpers.fresh(name + "_" * (name in self._reserved), reuse=True)

    def _once(self, token: Token, id: str) -> None:
        self._notes.setdefault((token.file, id), _note(token, id))

    def _add(self, why: Rule, span: Span, text: str) -> None:
        self._edits.setdefault(why, []).append((span, text))
