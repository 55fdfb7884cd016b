"""The line of a %port or %%port magic: reading it, and writing the view's controls back into it."""

import argparse
import functools
import keyword
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from IPython.utils.text import DollarFormatter

from porting_kit import resources
from porting_kit.errors import InputError
from porting_kit.source import project
from porting_kit.verify import options
from porting_kit.verify.option_table import TABLE, named_in

_WORD = re.compile(r"""(?:[^\s'"\\]|\\.|'[^']*'|"(?:\\.|[^"\\])*")+""")
_CONTROLS = {"--set": "constants"} | {f"--{name}": name for name in ("rtol", "atol", "device", "arch", "check")}


class BadLine(InputError):
    """The magic's line cannot be read."""


@dataclass(frozen=True)
class Controls:
    """The options that the view has controls for, as the user typed them. Empty text means the default."""

    args: str = ""
    constants: dict[str, str] = field(default_factory=dict)
    rtol: str = ""
    atol: str = ""
    device: str = ""
    arch: str = ""
    check: bool = False
    sources: str = ""

    def words(self) -> tuple[list[str], list[str]]:
        """The further files and the options, and the program's arguments."""
        words = [f"./{word}" if word.startswith("-") else word for word in _split(self.sources)]
        if others := [word for word in words if not project.names_a_file(word)]:
            raise BadLine(f"{others[0]!r} is not a source file. Headers are found automatically")
        words += [word for name, value in self.constants.items() for word in ("--set", f"{name}={value}")]
        words += [f"--{name}={value}" for name in ("rtol", "atol", "device", "arch") if (value := getattr(self, name))]
        return words + ["--check"] * self.check, _split(self.args)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadLine(f"{message}\n{self.format_usage()}")


def parse(line: str, takes_file: bool) -> argparse.Namespace:
    words = _split(line)
    divide = words.index("--") if "--" in words else len(words)
    given = _parser(takes_file).parse_intermixed_args(words[:divide])
    if given.arch:  # in `--arch sm_90 gfx942`, the second is no variable's name
        further = [word for word in given.words if resources.is_architecture(word.strip(","))]
        given.arch = " ".join([given.arch, *further])
        given.words = [word for word in given.words if word not in further]
    named = [word for word in given.words if not project.names_a_file(word)]
    if named[1:]:
        raise BadLine(f"{named[1]!r} is not a source file. A program's own arguments go after --")
    given.name = named[0] if named else None
    given.others = [Path(word).expanduser() for word in given.words if word not in named]
    if given.name and (not given.name.isidentifier() or keyword.iskeyword(given.name)):
        raise BadLine(f"{given.name!r} cannot be the name of a Python variable")
    given.typed = named_in(words[:divide])
    vars(given).update(options.from_words({name: getattr(given, name) for name in TABLE}), args=words[divide + 1 :])
    return given


def controls_of(given: argparse.Namespace) -> Controls:
    rtol, atol = ("" if value is None else repr(value).removesuffix(".0") for value in (given.rtol, given.atol))
    device, sources = ",".join(given.device), shlex.join(map(str, given.others))
    return Controls(shlex.join(given.args), given.constants, rtol, atol, device, given.arch, given.check, sources)


def with_controls(line: str, old: Controls, new: Controls) -> str:
    """`line` is as written, with any $variables in it. Only what a changed control stands for is rewritten."""
    changed: dict[str, Any] = {name: value for name, value in vars(new).items() if value != getattr(old, name)}
    if not changed:
        return line
    words = _WORD.findall(line)
    divide = words.index("--") if "--" in words else len(words)
    kept = [word for word, control in _controls_behind(words[:divide], old) if control not in changed]
    added, new_args = Controls(**changed).words()
    args = [quoted(word) for word in new_args] if "args" in changed else words[divide + 1 :]
    return " ".join([*kept, *map(quoted, added), *(["--", *args] if args else [])])


def _controls_behind(words: list[str], controls: Controls) -> Iterator[tuple[str, str | None]]:
    """Each word as written, with the control that it belongs to, if any."""
    sources, awaited = list(map(Path, _split(controls.sources))), ""
    for index, written in enumerate(words):
        word = "".join(_split(expanded(written, {})))
        if awaited:
            yield written, _CONTROLS.get(awaited)
            awaited = ""
        elif word.startswith("-"):
            yield written, _CONTROLS.get(word.partition("=")[0])
            awaited = word if word in _flags_with_values() else ""
        elif controls.arch and resources.is_architecture(word.strip(",")):
            yield written, "arch"
        else:  # the first word may be the main file
            yield written, "sources" if index and Path(word) in sources else None


def expanded(line: str, variables: Mapping[str, Any]) -> str:
    """As IPython expands a magic's line, but with these variables alone: its own call adds its caller's locals."""
    try:
        return DollarFormatter().vformat(line, (), dict(variables))
    except Exception:  # IPython too leaves such a line as it is
        return line


def unexpanded(line: str) -> str:
    """A line that expands to `line`."""
    return re.sub(r"\$(?=[\w.$])", "{'$'}", line.replace("{", "{{").replace("}", "}}"))


def quoted(word: str) -> str:
    # The empty quotes part a $ from its name, which IPython would take for a variable.
    return unexpanded(shlex.quote(word).replace("$", "$''"))


@functools.cache
def _flags_with_values() -> frozenset[str]:
    actions = _parser(takes_file=False)._actions
    return frozenset(flag for action in actions if action.nargs != 0 for flag in action.option_strings)


def _split(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise BadLine(f"{error} in: {line}") from None


def _parser(takes_file: bool) -> _Parser:
    parser = _Parser(prog="%port" if takes_file else "%%port", add_help=False, allow_abbrev=False)
    if takes_file:
        parser.add_argument("file", type=Path)
    else:
        parser.set_defaults(file=None)
    parser.add_argument("words", nargs="*", metavar="FILE or NAME")
    for option in TABLE.values():
        if option.kind is bool:
            flag = option.flag.replace("--", "--no-") if option.default else option.flag
            parser.add_argument(flag, dest=option.name, action="store_false" if option.default else "store_true")
        elif option.repeats:
            parser.add_argument(option.flag, dest=option.name, type=option.kind, action="append", default=[])
        else:
            parser.add_argument(option.flag, dest=option.name, type=option.kind, default=option.default)
    return parser
