"""Compares what two runs printed, setting aside only what the reference's own runs show to be incidental."""

import difflib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from porting_kit.compare.numbers import SURE
from porting_kit.compare.tolerance import MOST_SPREAD, SPREAD_MULTIPLE
from porting_kit.recording.journal import Observation, Run

# Why words are not compared. Reports store these as they are.
Incidental = Literal[
    "a time",
    "an address",
    "a figure of the device",
    "the device's name",
    "a line of the source",
    "a library's version",
    "its order",
]

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?:nan|inf)\b)"
_WORD = re.compile(rf"0x[0-9a-f]{{9,}}\b|{_NUMBER}|[^\W\d]+|\S")
_IS_NUMBER = re.compile(_NUMBER)
_ADDRESS = re.compile(r"0x[0-9a-f]{9,}")
_DEVICE_NAME = "DEVICE_NAME"
# The names that each dialect gives to the same thing.
_SYNONYMS = dict.fromkeys(["hipSuccess", "sycl_success"], "cudaSuccess")
_PORT_SUFFIX = re.compile(r"\.(?:hip|sycl\.cpp)\b")  # in __FILE__
_LIBRARY_VERSION = re.compile(r"\b(?:thrust|cub)\W+v(?:ersion)?\W*(\d+(?:\.\d+)*)", re.IGNORECASE)
_MOST_LINES_TO_ALIGN = 2000
_MANY_WORDS = 1000


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    words: tuple[str, ...]

    @cached_property
    def shape(self) -> tuple[str, ...]:
        return tuple("#" if _IS_NUMBER.fullmatch(word) or _ADDRESS.fullmatch(word) else word for word in self.words)


@dataclass(frozen=True)
class Slack:
    """`rounded`: the data behind the numbers is known to differ a little. Numbers below `noise` are all alike."""

    relative: float
    absolute: float = 0.0
    noise: float = 0.0
    rounded: bool = False


@dataclass(frozen=True)
class SetAside:
    line: int | None
    text: str
    why: Incidental


@dataclass(frozen=True)
class TextComparison:
    """`first_unlike` is the original's line and the other's. `rounded`: some numbers agree only within the slack."""

    first_unlike: tuple[Line | None, Line | None] | None = None
    rounded: bool = False


@dataclass
class ExpectedText:
    """`incidental` and `spreads` are keyed by (index in `lines`, index of the word)."""

    run: Run
    lines: list[Line] = field(default_factory=list)
    incidental: dict[tuple[int, int], Incidental] = field(default_factory=dict)
    spreads: dict[tuple[int, int], float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        fragments = Observation.PARTIAL_LINES in self.run.observations
        self._pools = _lines_printed_on(self.run) if fragments else {}
        self._device_shapes = (
            set() if fragments else {line.shape for line in _lines("".join(self.run.device_output), "")}
        )
        self.lines = self.arrange(self.run)
        self._word_count = sum(len(line.words) for line in self.lines)

    def set_aside_places(self, places: Sequence[str]) -> None:
        for place in places:
            for index, line in enumerate(self.lines):
                if found := re.search(rf"{re.escape(place)}\b", line.text):
                    self.incidental[index, self._words_before(line, found.end()) - 1] = "a line of the source"

    def set_aside_library_versions(self) -> None:
        for index, line in enumerate(self.lines):
            if found := _LIBRARY_VERSION.search(line.text):
                for position in range(*(self._words_before(line, column) for column in found.span(1))):
                    self.incidental[index, position] = "a library's version"

    def _words_before(self, line: Line, column: int) -> int:
        return len(_lines(line.text[:column], self.run.device)[0].words)

    def arrange(self, run: Run) -> list[Line]:
        """The host's lines in their order, and then the kernels', which have none."""
        host: list[Line] = []
        device: list[tuple[int, Line]] = []
        for line in _lines(run.stdout, run.device):
            if line.number in self._pools:
                # Threads print parts of these lines, so only words are theirs alone.
                device += [(self._pools[line.number], Line(line.number, line.text, (word,))) for word in line.words]
            elif self._device_shapes and line.shape in self._device_shapes:
                device.append((0, line))
            else:
                host.append(line)
        return [*host, *(line for _, line in sorted(device, key=lambda pair: (pair[0], _sort_key(pair[1]))))]

    def learn_incidental(self, run: Run, slack: Slack) -> None:
        """Sets aside what is another under `run`'s clock or device description."""
        why: Incidental = "a time" if run.conditions.other_clock else "a figure of the device"
        for index, other in _aligned(self.lines, self.arrange(run)):
            for position, (want, got) in enumerate(zip(self.lines[index].words, other.words, strict=True)):
                if not self._agree((index, position), want, got, slack):
                    self.incidental[index, position] = why

    def learn_variation(self, run: Run, atomics_round: bool, slack: Slack) -> Line | None:
        """Returns a line that differs in `run` for no reason that can be allowed for."""
        theirs = self.arrange(run)
        if unmatched := _first_unlike(self.lines, theirs):
            return unmatched[0] or unmatched[1]
        for index, (line, other) in enumerate(zip(self.lines, theirs, strict=True)):
            for position, (want, got) in enumerate(
                zip(line.words, other.words, strict=True) if line.words != other.words else ()
            ):
                key = index, position
                if want != got and _ADDRESS.fullmatch(want):
                    self.incidental[key] = "an address"
                elif (
                    atomics_round
                    and _are_floats(want, got)
                    and (move := abs(float(want) - float(got))) <= MOST_SPREAD * abs(float(want))
                ):
                    self.spreads[key] = max(self.spreads.get(key, 0.0), move)
                elif not self._agree(key, want, got, slack if atomics_round else Slack(0.0)):
                    return line
        return None

    def set_aside(self) -> list[SetAside]:
        grouped: dict[tuple[int, Incidental], list[str]] = defaultdict(list)
        for (index, position), why in sorted(self.incidental.items()):
            grouped[self.lines[index].number, why].append(self.lines[index].words[position])
        found = [SetAside(number, " ".join(words), why) for (number, why), words in grouped.items()]
        found += [
            SetAside(line.number, self.run.device, "the device's name")
            for line in self.lines
            if _DEVICE_NAME in line.words
        ]
        if "".join(self.run.device_output).count("\n") > 1 or Observation.PARTIAL_LINES in self.run.observations:
            found.append(SetAside(None, "what kernels print", "its order"))
        return found

    @property
    def has_content(self) -> bool:
        return any(line.words for line in self.lines)

    def compare(self, run: Run, slack: Slack) -> TextComparison:
        theirs = self.arrange(run)
        if unmatched := _first_unlike(self.lines, theirs):
            return TextComparison(unmatched)
        rounded = False
        for index, (line, other) in enumerate(zip(self.lines, theirs, strict=True)):
            for position, (want, got) in enumerate(
                zip(line.words, other.words, strict=True) if line.words != other.words else ()
            ):
                if not self._agree((index, position), want, got, slack):
                    return TextComparison((line, other))
                rounded |= want != got and (index, position) not in self.incidental
        return TextComparison(rounded=rounded)

    def _agree(self, key: tuple[int, int], want: str, got: str, slack: Slack) -> bool:
        if want == got or key in self.incidental:
            return True
        if not _are_floats(want, got):
            return False
        a, b = float(want), float(got)
        if a == b or (a != a and b != b) or max(abs(a), abs(b)) <= slack.noise:
            return True
        # A figure of error is a difference of close values, and moves as far as they do.
        if abs(a - b) <= min(slack.noise, SURE * abs(a)):
            return True
        allowed = slack.absolute + slack.relative * abs(a) + SPREAD_MULTIPLE * self.spreads.get(key, 0.0)
        # Close values can round to neighbouring last digits. With few digits that is rare, and more likely a fault,
        # unless a great many numbers are printed.
        unit = min(_last_digit(want), _last_digit(got))
        fine = unit <= (MOST_SPREAD if slack.rounded else 10 * slack.relative) * abs(a)
        if fine or (slack.rounded and unit <= 0.1 and self._word_count >= _MANY_WORDS):
            allowed += unit * 1.0001
        return abs(a - b) <= allowed < float("inf")


def _lines(text: str, device: str) -> list[Line]:
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        plain = line.replace(device, f" {_DEVICE_NAME} ") if device else line
        words = _WORD.findall(_PORT_SUFFIX.sub(".cu", plain))
        if words:
            lines.append(Line(number, line, tuple(_SYNONYMS.get(word, word) for word in words)))
    return lines


def _lines_printed_on(run: Run) -> dict[int, int]:
    """From each line that kernels printed on to the first line of its stretch."""
    pools: dict[int, int] = {}
    stdout, position, number = run.stdout, 0, 1
    for chunk in run.device_output:
        if (start := stdout.find(chunk, position)) >= 0:
            first = number + stdout.count("\n", position, start)
            position, number = start + len(chunk), first + chunk.count("\n")
            pools |= dict.fromkeys(range(first, number + (not chunk.endswith("\n"))), pools.get(first, first))
    return pools


def _sort_key(line: Line) -> tuple[tuple[str, ...], list[float]]:
    values = [float(word) for word in line.words if _IS_NUMBER.fullmatch(word)]
    return line.shape, [value if value == value else float("inf") for value in values]


def _are_floats(want: str, got: str) -> bool:
    return (
        bool(_IS_NUMBER.fullmatch(want) and _IS_NUMBER.fullmatch(got))
        and not (want + got).replace("-", "").replace("+", "").isdecimal()
    )


def _last_digit(number: str) -> float:
    mantissa, _, exponent = number.lower().partition("e")
    return float(f"1e{int(exponent or 0) - len(mantissa.partition('.')[2])}")


def _first_unlike(ours: list[Line], theirs: list[Line]) -> tuple[Line | None, Line | None] | None:
    """The first pair of lines that cannot be compared word by word."""
    for one, other in zip([*ours, None], [*theirs, None], strict=False):
        if (one and len(one.words)) != (other and len(other.words)):
            return one, other
    return None


def _aligned(ours: list[Line], theirs: list[Line]) -> list[tuple[int, Line]]:
    if _first_unlike(ours, theirs) is None:
        return list(enumerate(theirs))
    left, right = ([line.shape for line in lines[:_MOST_LINES_TO_ALIGN]] for lines in (ours, theirs))
    blocks = difflib.SequenceMatcher(None, left, right).get_matching_blocks()
    return [(block.a + step, theirs[block.b + step]) for block in blocks for step in range(block.size)]
