"""Gives size constants other values, in the original and its ports alike, without hiding a mistake in a port."""

import ast
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

from porting_kit.errors import InputError
from porting_kit.source.constants import Definition, definitions
from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.tokens import skip

_MOST_NAMES = 30
_MOST_TOKENS = 64
_WHOLE = re.compile(r"0|[1-9]\d{0,9}")
_INT_OR_WIDER = re.compile(r"auto|u?int|u?long|(un)?signed|(s?size|ptrdiff|u?int(32|64))_t")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda left, right: left // right if right else -1,
    ast.LShift: lambda left, right: left << right if right < 31 else -1,
}


class Overrides:
    """New values for constants of `original`, which raises InputError for any that would not take effect as meant."""

    def __init__(self, original: Sources, values: Mapping[str, str]) -> None:
        self._values, self._ours = values, _Table(original)
        for name in values:
            _check_defines(original, name)
            if name not in self._ours.named:
                known = [*self._ours.named]
                shown = ", ".join(known[:_MOST_NAMES]) + (", ..." if known[_MOST_NAMES:] else "")
                raise InputError(f"there is no constant called {name}. The constants are: {shown or 'none'}")
            if len(self._ours.meanings(name)) > 1 and not self._ours.are_alternatives(name):
                raise InputError(
                    f"{name} has several different definitions: {self._ours.describe(name)}. Rename one to set it"
                )

    def in_original(self) -> Sources:
        return self._ours.substituted(self._values)

    def in_port(self, dialect: str, sources: Sources, generated: bool) -> Sources:
        theirs, port = _Table(sources), f"the {dialect.upper()} port"
        for name in self._values:
            _check_defines(sources, name)
            self._check_port(name, theirs, port, generated)
        return theirs.substituted(self._values)

    def _check_port(self, name: str, theirs: "_Table", port: str, generated: bool) -> None:
        """The value that is replaced must have been the same, and so must the constants that it was made from."""
        ours, seen = self._ours, {name}
        for word in (pending := [name]):
            if word not in theirs.named:
                raise InputError(f"cannot set {name}: {port} has no constant called {word}")
            if ours.meanings(word) != theirs.meanings(word):
                raise InputError(
                    f"cannot set {name}, which would hide a difference: {word} is {ours.describe(word)}, "
                    f"but {theirs.describe(word)} in {port}. Define it in the same way in both"
                )
            if len(ours.meanings(word)) > 1 and not generated:
                raise InputError(
                    f"cannot set {name}, which would hide whether {port} takes the same value of {word}: "
                    f"{ours.describe(word)}. Keep one definition"
                )
            unworked = (definition for definition in ours.named[word] if definition not in ours.numbers)
            fresh = sorted({used for definition in unworked for used in definition.uses} - seen)
            seen.update(fresh)
            pending += fresh


def whole_numbers(sources: Sources) -> dict[str, int]:
    """The constants that are plainly one whole number, and are made from no other."""
    table = _Table(sources)
    return {
        name: table.numbers[first]
        for name, (first, *_) in table.named.items()
        if first in table.numbers and not first.uses and len(table.meanings(name)) == 1
    }


class _Table:
    """One program's constants. `numbers` has those that are plainly a whole number, however it is spelled."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._files = sources, _included(sources)
        self.named: dict[str, list[Definition]] = {}
        self.numbers: dict[Definition, int] = {}
        for definition in definitions(self._files):
            self.named.setdefault(definition.name.text, []).append(definition)
            if (number := self._work_out(definition)) >= 0:
                self.numbers[definition] = number

    def meanings(self, name: str) -> set[object]:
        return {
            self.numbers.get(definition, (definition.type, *definition.value.words)) for definition in self.named[name]
        }

    def are_alternatives(self, name: str) -> bool:
        """Definitions in one scope must be in branches that exclude each other, unless an #undef parts them."""
        tokens = (token for file in self._files for token in file.tokens)
        undefined = any(token.text == name and token.previous.text == "undef" for token in tokens)
        return not undefined and len({definition.name.parent for definition in self.named[name]}) == 1

    def describe(self, name: str) -> str:
        def one(definition: Definition) -> str:
            return f"{definition.written} ({', '.join(filter(None, [' '.join(definition.type), definition.place]))})"

        return " and ".join(map(one, self.named[name][:4]))

    def substituted(self, values: Mapping[str, str]) -> Sources:
        by_file: dict[str, list[Definition]] = defaultdict(list)
        for constant in (definition for name in values for definition in self.named[name]):
            by_file[constant.name.file].append(constant)
        files = (
            _edited(file, by_file[file.name], values) if file.name in by_file else file for file in self._sources.files
        )
        return replace(self._sources, files=tuple(files))

    def _work_out(self, definition: Definition) -> int:
        """Negative where the type, a macro's missing parentheses or an overflow could matter."""
        value, words = definition.value, definition.value.words
        enclosed = not definition.is_macro or (value.first.text == "(" and not skip(value.first)) or len(words) == 1
        known = {
            name: str(self.numbers[constant]) for name, constant in definition.uses.items() if constant in self.numbers
        }
        words = [known.get(word, word) for word in words]
        plain = all(_WHOLE.fullmatch(word) or word in {"(", ")", "+", "-", "*", "/", "<<"} for word in words)
        if enclosed and plain and len(words) <= _MOST_TOKENS and all(map(_INT_OR_WIDER.fullmatch, definition.type)):
            return _evaluate(ast.parse(" ".join(words), mode="eval").body)
        return -1


def _evaluate(node: ast.expr) -> int:
    """These operators bind in Python as they do in C++."""
    result = -1
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        result = node.value
    elif isinstance(node, ast.BinOp) and min(sides := (_evaluate(node.left), _evaluate(node.right))) >= 0:
        result = _OPERATORS[type(node.op)](*sides)
    return result if result < 1 << 31 else -1


def _included(sources: Sources) -> list[SourceFile]:
    """A given port is handed the generated headers too, and may not include them."""
    return list({file.name: file for unit in sources.units for file in sources.closure(unit)}.values())


def _check_defines(sources: Sources, name: str) -> None:
    if any(define.partition("=")[0] == name for unit in sources.units for define in sources.defines_of(unit)):
        raise InputError(f"cannot set {name}, since -D defines it too. Give its value in one place")


def _edited(file: SourceFile, found: list[Definition], values: Mapping[str, str]) -> SourceFile:
    pieces, position = [], 0
    for constant in sorted(found, key=lambda definition: definition.name.start):
        start, end, value = (
            constant.value.first.start,
            constant.value.last.end,
            values[constant.name.text],
        )
        if constant.is_macro and not re.fullmatch(r"[\w.']+|\([^()]*\)", value):
            value = f"({value})"
        gap = " " if start == constant.name.end else ""
        breaks = (" \\\n" if constant.is_macro else "\n") * file.text.count("\n", start, end)
        pieces += [file.text[position:start], gap, value, breaks]
        position = end
    return SourceFile(file.name, "".join([*pieces, file.text[position:]]))
