"""The state of one translation, and the steps that both targets take."""

import bisect
import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from porting_kit.source import syntax
from porting_kit.source.files import SourceFile
from porting_kit.source.notes import Note
from porting_kit.source.parse import Function, Parsed
from porting_kit.source.tokens import Span, Token
from porting_kit.translate import includes, tables
from porting_kit.translate.edits import Editor
from porting_kit.translate.helpers import Helpers
from porting_kit.translate.port import LineMap, Port, port_name

_LOOKS_LIKE_CUDA = re.compile(r"cuda[A-Z]\w*")
_ONCE_PER_FILE = frozenset({"warp-size", "exceptions", "one-device", "fast-math", "rounding", "architecture"})
_DEVICE_PASS = {"hip": "__HIP_DEVICE_COMPILE__", "sycl": "__SYCL_DEVICE_ONLY__"}


class Translation:
    def __init__(self, parsed: Parsed, dialect: str, local_names: tuple[str, ...] = ()) -> None:
        self.parsed, self.dialect = parsed, dialect
        self.editor = Editor(parsed.sources)
        self.names = [token for token in parsed.tokens if token.kind == "name"]
        self.words = {token.text for token in self.names} | {each.partition("=")[0] for each in parsed.sources.defines}
        self.helpers = Helpers(dialect, self.words, tables.cuda_names(), local_names)
        self.headers: list[str] = []
        self._notes: dict[object, Note] = {}

    @cached_property
    def macros(self) -> dict[Token, syntax.Macro]:
        """The user's macros, by the `#` of their definitions."""
        return {
            token: macro
            for token in self.parsed.tokens
            if token.directive is token and (macro := syntax.macro_at(token))
        }

    @cached_property
    def macros_by_name(self) -> dict[str, list[syntax.Macro]]:
        found = defaultdict(list)
        for macro in self.macros.values():
            found[macro.name.text].append(macro)
        return dict(found)

    def spelled(self, text: str) -> list[Token]:
        return self._by_text.get(text, [])

    @cached_property
    def _by_text(self) -> dict[str, list[Token]]:
        found = defaultdict(list)
        for token in self.names:
            found[token.text].append(token)
        return found

    @cached_property
    def _user_declared(self) -> set[str]:
        return {token.text for token, meaning in self.parsed.meanings.items() if meaning.origin == "user"}

    def is_builtin(self, token: Token, origins: tuple[str, ...] = ("cuda",)) -> bool:
        """Whether a name that CUDA has means CUDA's here, and not something of the user's or the standard library's."""
        if meaning := self.parsed.meanings.get(token):
            return meaning.origin in origins
        macro = self.macros.get(token.directive) if token.directive else None
        if macro and (token is macro.name or token.text in macro.parameters):
            return False
        if token.previous.text in syntax.MEMBER_ACCESS or "##" in {token.previous.text, token.next.text}:
            return False
        if token.previous.text == "::" and token.previous.previous.kind == "name":
            return "system" in origins and token.previous.previous.text == "std"
        # Keywords are macros, and some programs define them away for other compilers.
        return token.text not in self.macros_by_name or token.text.startswith("__")

    def function_at(self, token: Token) -> Function | None:
        """The innermost function whose definition holds `token`."""
        starts, functions = self._definitions.get(token.file, ([], []))
        index = bisect.bisect_right(starts, token.start)
        # Definitions nest only through local classes, so the search is short.
        for function in reversed(functions[max(0, index - 32) : index]):
            if function.body.partner and token.start <= function.body.partner.start:
                return function
        return None

    @cached_property
    def _definitions(self) -> dict[str, tuple[list[int], list[Function]]]:
        by_file: dict[str, tuple[list[int], list[Function]]] = defaultdict(lambda: ([], []))
        for function in self.parsed.functions:
            if function.body and function.body.file == function.at.file:
                by_file[function.at.file][0].append(function.at.start)
                by_file[function.at.file][1].append(function)
        return by_file

    def note(self, token: Token, id: str, **words: object) -> None:
        text = tables.note_texts()[id]
        message = text.message.format(**{"name": token.text, "target": self.dialect.upper()} | words)
        key = (token.file, id) if id in _ONCE_PER_FILE else (token.file, token.line, message)
        self._notes.setdefault(key, Note(token.file, token.line, text.severity, id, message))

    def apply_common_rule(self, token: Token) -> bool:
        """Rules that hold for both targets. True if one has dealt with `token`."""
        function = self.function_at(token)
        if token.text == "__CUDA_ARCH__" and _tests_definition(token):
            self.editor.replace(token, _DEVICE_PASS[self.dialect])
        elif token.text in {"asm", "__asm__", "__asm"} and function and function.on_device:
            self.note(token, "inline-ptx")
        elif token.text.startswith("cuda") and token.next.text == "##":
            self.note(token, "pasted-name")
        elif token.text in tables.cuda_names() or token.text in self._user_declared:
            return False
        elif _LOOKS_LIKE_CUDA.fullmatch(token.text) and self.is_builtin(token):
            self.note(token, "not-compiled")
        else:
            return False
        return True

    def finish(self, runtime_header: str) -> Port:
        sources = self.parsed.sources
        mark = includes.rewrite(self.editor, sources, self.dialect, runtime_header)
        rendered = [self.editor.render(file) for file in sources.files]
        headers, helpers = self.helpers.definitions("\n".join(line for lines, _ in rendered for line in lines))
        implied = includes.implied_headers(sources, self.words - self._user_declared)
        rendered[0] = _splice(
            *rendered[0], mark, includes.preamble(sources, [*implied, *self.headers, *headers], helpers)
        )
        names = [port_name(sources.main.name, self.dialect), *(file.name for file in sources.files[1:])]
        files = tuple(SourceFile(name, "\n".join(lines)) for name, (lines, _) in zip(names, rendered, strict=True))
        line_maps = tuple(origins if lines[-1] else origins[:-1] for lines, origins in rendered)
        return Port(self.dialect, replace(sources, files=files), line_maps, tuple(sorted(self._notes.values())))

    def drop_call(self, span: Span, as_value: str) -> None:
        if not syntax.is_statement(span):
            self.editor.replace(span, self.helpers.code(as_value))
        elif span.first.previous.text in {";", "{", "}"}:
            self.editor.remove(Span(span.first, span.last.next))
        else:
            self.editor.replace(Span(span.first, span.last.next), "{}")


def _tests_definition(token: Token) -> bool:
    before = token.previous.previous if token.previous.text == "(" else token.previous
    return before.text in {"ifdef", "ifndef", "defined"}


def _splice(lines: list[str], origins: LineMap, mark: str, added: list[str]) -> tuple[list[str], LineMap]:
    at = lines.index(mark)
    if added and at + 1 < len(lines) and lines[at + 1].strip():
        added = [*added, ""]
    first = next(index for index, line in enumerate(lines) if line.strip())
    return [*lines[first:at], *added, *lines[at + 1 :]], (*origins[first:at], *[None] * len(added), *origins[at + 1 :])
