"""The state of one translation, and the steps that both targets take."""

import bisect
import posixpath
import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from porting_kit.source import lambdas, pytorch, syntax
from porting_kit.source.files import SourceFile
from porting_kit.source.notes import Note
from porting_kit.source.parse import Function, Parsed
from porting_kit.source.tokens import Span, Token
from porting_kit.translate import expansion, includes, rendering, tables
from porting_kit.translate.edits import Editor, Edits
from porting_kit.translate.helpers import VECTOR_TYPES, Helpers
from porting_kit.translate.port import LineMap, Port, helpers_name, port_names
from porting_kit.translate.rendering import PortLine
from porting_kit.translate.rules import Change, FileRules, Rule, Text, rule

_LOOKS_LIKE_CUDA = re.compile(r"cuda[A-Z]\w*")
# A program may add overloads of these, and a call in a template may still mean CUDA's.
_OVERLOADED = re.compile(r"__|cuda|atomic|make_|(min|max|sqrt|exp|log|pow|fabs|abs|floor|fmin|fmax|fmod)f?$")
_ONCE_PER_FILE = frozenset(
    {
        "aliasing",
        "bindings",
        "copies-at-once",
        "child-list",
        "graph",
        "error-code",
        "in-step",
        "textures",
        "virtual-depth",
        "software-texture",
        "priority",
        "warp-size",
        "exceptions",
        "one-device",
        "devices",
        "pool",
        "fast-math",
        "rounding",
        "architecture",
        "library",
        "onemath",
        "random-stream",
    }
)
_DEVICE_PASS = {"hip": "__HIP_DEVICE_COMPILE__", "sycl": "__SYCL_DEVICE_ONLY__"}


class Translation:
    def __init__(self, parsed: Parsed, dialect: str, local_names: tuple[str, ...] = ()) -> None:
        self.parsed, self.dialect = parsed, dialect
        self.edits = Edits(parsed.sources, self._note_clash)
        defines = [define for unit in parsed.sources.units for define in parsed.sources.defines_of(unit)]
        self.names = [token for token in parsed.tokens if token.kind == "name"]
        defined = {define.partition("=")[0] for define in defines}
        self.words = {token.text for token in self.names} | defined
        # `thrust::device_vector` does not take the name `device_vector`.
        bare = {
            name.text for name in self.names if (name.previous.previous.text, name.previous.text) != ("thrust", "::")
        }
        self.helpers = Helpers(dialect, bare | defined, tables.cuda_names(), local_names)
        self.headers: list[str] = []
        self.switches: list[Text] = []  # lines that must come ahead of every header
        self.claimed: set[Token] = set()
        self._by_owner: dict[str, dict[object, list[Token]]] = {}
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

    @cached_property
    def in_plain_units(self) -> set[str]:
        """The files that are also compiled as part of one that gets no runtime."""
        sources = self.parsed.sources
        plain = (unit for unit in sources.units if unit not in self.parsed.units)
        return {file.name for unit in plain for file in sources.closure(unit)}

    def claim(self, tokens: list[Token]) -> None:
        """Keeps from all later rules the names that one has dealt with."""
        self.claimed.update(tokens)
        self.names = [token for token in self.names if token not in self.claimed]
        for text in {token.text for token in tokens}:
            self._by_text[text] = [token for token in self.spelled(text) if token not in self.claimed]

    def spelled(self, text: str) -> list[Token]:
        return self._by_text.get(text, [])

    def spelled_for(self, function: Function | None, text: str) -> list[Token]:
        """In `function`, and in any macro, since that may be used there."""
        if text not in self._by_owner:
            owners = self._by_owner[text] = defaultdict(list)
            for token in self.spelled(text):
                owners["macro" if token.directive else self.function_at(token)].append(token)
        return [*self._by_owner[text][function], *self._by_owner[text]["macro"]]

    @cached_property
    def in_device_lambdas(self) -> set[Token]:
        return {token for body in lambdas.device_bodies(self.parsed.tokens) for token in body}

    @cached_property
    def _by_text(self) -> dict[str, list[Token]]:
        found = defaultdict(list)
        for token in self.names:
            found[token.text].append(token)
        return found

    @cached_property
    def _user_declared(self) -> set[str]:
        return {token.text for token, meaning in self.parsed.meanings.items() if meaning.origin == "user"}

    @cached_property
    def _not_included(self) -> set[str]:
        headers = {header.text[1:-1] for file in self.parsed.files for header in file.headers}
        return tables.names_without(headers | pytorch.BRINGS if self.parsed.sources.uses_pytorch else headers)

    def is_builtin(self, token: Token, origins: tuple[str, ...] = ("cuda",)) -> bool:
        """Whether a name that CUDA has means CUDA's here, and not something of the user's or the standard library's."""
        if token.text in {"gridDim", "blockDim"} and token.previous.text in syntax.MEMBER_ACCESS:
            return False  # a member of a launch's parameters
        if meaning := self.parsed.meanings.get(token):
            return meaning.origin in origins
        if token.text in self._not_included or (self._may_be_users(token) and not _OVERLOADED.match(token.text)):
            return False
        if token.text == "texture" and token.next.text != "<":
            return False
        macro = self.macros.get(token.directive) if token.directive else None
        if macro and (token is macro.name or token.text in macro.parameters):
            return False
        if token.previous.text in syntax.MEMBER_ACCESS or "##" in {token.previous.text, token.next.text}:
            return False
        if token.previous.text == "::" and token.previous.previous.kind == "name":
            return "system" in origins and token.previous.previous.text == "std"
        # Keywords are macros, and some programs define them away for other compilers.
        return token.text not in self.macros_by_name or token.text.startswith("__")

    def _may_be_users(self, name: Token) -> bool:
        """A host function's `dim3 gridDim` does not hide a kernel's, though the compiler has skipped that branch."""
        owners = self._owners_of_users_names.get(name.text, set())
        return bool(owners) if name.directive else not owners.isdisjoint({None, self.function_at(name)})

    @cached_property
    def _owners_of_users_names(self) -> dict[str, set[Function | None]]:
        """The functions that declare each, and None for any other scope."""
        found = defaultdict(set)
        for token, meaning in self.parsed.meanings.items():
            if meaning.origin == "user":
                owner = self.function_at(meaning.declaration)
                found[token.text].add(owner if owner and owner.body.start < meaning.declaration.start else None)
        return found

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

    def by(self, rule: Rule) -> Editor:
        return Editor(self.edits, rule)

    def text_of(self, span: Span) -> str:
        return rendering.text_of(self.edits, span)

    def _note_clash(self, token: Token, one: Rule, other: Rule) -> None:
        self.note(token, "clash", one=one.id, other=other.id)

    def apply_common_rule(self, token: Token) -> bool:
        """Rules that hold for both targets. True if one has dealt with `token`."""
        function = self.function_at(token)
        if self.dialect == "sycl" and token in self.parsed.sources.architecture_guards:
            self.by(rule("kernel-architecture")).replace(token, self.helpers.code("KERNEL_ARCH"))
            self.note(token, "architecture")
        elif token.text == "__CUDA_ARCH__" and _tests_definition(token):
            self.by(rule("device-pass", new=_DEVICE_PASS[self.dialect])).replace(token, _DEVICE_PASS[self.dialect])
        elif function and function.on_device and _casts_a_pointer(token):
            self.note(token, "aliasing")
            return False
        elif token.text.startswith("cuda") and token.next.text == "##":
            self._pasted(token)
        elif token.text in tables.cuda_names() or token.text in self._user_declared:
            return False
        elif token.text in self.parsed.unknown and self.is_builtin(token):
            self._rename_unknown(token)
        elif _LOOKS_LIKE_CUDA.fullmatch(token.text) and self.is_builtin(token):
            self.note(token, "not-compiled")
        else:
            return False
        return True

    def _rename_unknown(self, token: Token) -> None:
        if self.dialect == "hip" and (counterpart := self.parsed.unknown[token.text]):
            self.by(rule("unchecked-name", old=token.text, new=counterpart)).replace(token, counterpart)
            self.note(token, "unchecked", counterpart=counterpart)
        else:
            self.note(token, "unsupported")

    def _pasted(self, token: Token) -> None:
        macro = self.macros.get(token.directive or token)
        uses = [token for token in self.spelled(macro.name.text) if token.previous.text != "define"] if macro else []
        if self.dialect == "hip" and macro and expansion.is_prefix(macro, uses):
            self.by(rule("hiding-macro")).replace(token, f"hip{token.text[4:]}")
        else:
            self.note(token, "pasted-name")

    def finish(self, runtime_header: str) -> Port:
        """One unit holds its helpers itself. Several share a header of them."""
        sources = self.parsed.sources
        for span in (span for file in self.parsed.files if not sources.with_bindings for span in file.bindings):
            self.note(span.first, "bindings")
        includes.rewrite(self.edits, self.parsed, self.dialect, runtime_header, self.switches)
        rendered, changes = {}, {}
        for file in sources.files:
            rendered[file.name], changes[file.name] = rendering.render(self.edits, file)
        text = "\n".join(line.text for file in self.parsed.files for line in rendered[file.name])
        headers, helpers = self.helpers.definitions(text)
        names, shared, options = port_names(sources, self.dialect), None, list(sources.own_options)

        def has_cuda(header: SourceFile) -> bool:
            files = sources.closure(header)
            is_changed = any("\n".join(line.text for line in rendered[file.name]) != file.text for file in files)
            return is_changed or any(
                token.text in {"__global__", "__device__"} for file in files for token in file.tokens
            )

        # A header that the build includes ahead of a file cannot use what that file begins with.
        early = {unit for unit in self.parsed.units if any(map(has_cuda, sources.forced_files(unit)))}
        if early or (helpers and len(self.parsed.units) > 1):
            shared = helpers_name(sources, self.dialect)
            rendered[shared], names[shared] = includes.shared_header(runtime_header, headers, helpers), shared
            headers, helpers = [], []
        for unit in (unit for unit in self.parsed.units if unit.tokens):
            wanted = includes.missing(sources, unit, self._user_declared, [*self.headers, *headers])
            if shared:
                here = posixpath.dirname(posixpath.join("/", sources.folder, unit.name))
                path = posixpath.relpath(posixpath.join("/", sources.folder, shared), here)
                wanted.append(rule("helpers-header")(f'#include "{path}"'))
            if unit in early:
                index, implied = sources.units.index(unit), includes.implied_in(sources, unit, self._user_declared)
                options[index] = replace(options[index], forced=(*implied, shared or "", *options[index].forced))
            rendered[unit.name] = includes.with_preamble(rendered[unit.name], wanted, helpers)
        if self.dialect == "hip" and sources.main not in self.parsed.units:  # it is renamed, and stays plain C++
            options = options or list(map(sources.options_of, sources.units))
            options[0] = replace(options[0], language=sources.language(sources.main))
        files = tuple(SourceFile(names[name], "\n".join(line.text for line in rendered[name])) for name in rendered)
        return Port(
            self.dialect,
            replace(sources, files=files, own_options=tuple(options)),
            tuple(map(_line_map, rendered.values())),
            tuple(sorted(self._notes.values())),
            rules=tuple(_file_rules(lines, changes.get(name, [])) for name, lines in rendered.items()),
        )

    def drop_call(self, span: Span, as_value: str, why: Rule) -> None:
        if not syntax.is_statement(span):
            self.by(why).replace(span, self.helpers.code(as_value))
        elif span.first.previous.text in {";", "{", "}"}:
            self.by(why).remove(Span(span.first, span.last.next))
        else:
            self.by(why).replace(Span(span.first, span.last.next), "{}")


def _casts_a_pointer(token: Token) -> bool:
    """By `reinterpret_cast`, or in C's way to a vector type."""
    in_c = token.text in VECTOR_TYPES and token.previous.text in {"(", "const"} and token.next.text == "*"
    return token.text == "reinterpret_cast" or (in_c and token.next.next.text == ")")


def _tests_definition(token: Token) -> bool:
    before = token.previous.previous if token.previous.text == "(" else token.previous
    return before.text in {"ifdef", "ifndef", "defined"}


def _line_map(lines: list[PortLine]) -> LineMap:
    return tuple(line.origin for line in (lines if lines[-1].text else lines[:-1]))


def _file_rules(lines: list[PortLine], changes: list[Change]) -> FileRules:
    return FileRules(tuple(changes), tuple(line.rules[0] if line.rules and not line.origin else None for line in lines))
