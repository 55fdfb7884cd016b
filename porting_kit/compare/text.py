"""Compares what two runs printed, setting aside only what the reference's own runs show to be incidental."""

import copy
import difflib
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from porting_kit.compare.tolerance import MOST_SPREAD, NOISE_MULTIPLE, SMALL, SPREAD_MULTIPLE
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
    "the order of atomics",
    "a dialect's name",
]

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?:nan|inf)\b)"
_WORD = re.compile(rf"0x[0-9a-f]{{9,}}\b|{_NUMBER}|[^\W\d]+|\S")
_IS_NUMBER = re.compile(_NUMBER)
_ADDRESS = re.compile(r"0x[0-9a-f]{9,}")
_DEVICE_NAME = "DEVICE_NAME"
# The names that each dialect gives to the same thing.
_SYNONYMS = {"cuda_success": "cudaSuccess"}
_DIALECT = re.compile(r"\b(?:(?:cu|hip|roc)(?=blas|fft|rand|sparse|solver)|cuda|hip|sycl|rocm|dpc\+\+)", re.IGNORECASE)
_DIALECT_NAME = re.compile(r"\b(?:cuda)\b", re.IGNORECASE)
_PORT_SUFFIX = re.compile(r"\.(?:hip|sycl\.cpp)\b")  # in __FILE__
_LIBRARY_VERSION = re.compile(r"\b(?:thrust|cub)\W+v(?:ersion)?\W*(\d+(?:\.\d+)*)", re.IGNORECASE)
_MOST_LINES_TO_ALIGN = 2000
_MANY_MOVED = 16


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
    """An error up to `small` is small, whatever its number. `rounded`: the buffers are known to differ a little."""

    relative: float
    absolute: float = 0.0
    small: float = 0.0
    rounded: bool = False


@dataclass(frozen=True)
class SetAside:
    line: int | None
    text: str
    why: Incidental


@dataclass(frozen=True)
class TextComparison:
    """`first_unlike` is the original's line and the other's. `rounded`: some numbers agree only within the slack.

    With `unsure`, those two lines differ by no more than rounding can make them, but by much. With `negative_time`,
    they differ in the sign of a time.
    """

    first_unlike: tuple[Line | None, Line | None] | None = None
    rounded: bool = False
    unsure: bool = False
    negative_time: bool = False


@dataclass
class ExpectedText:
    """`incidental` and `noise` are keyed by (index in `lines`, index of the word)."""

    run: Run
    lines: list[Line] = field(default_factory=list)
    incidental: dict[tuple[int, int], Incidental] = field(default_factory=dict)
    noise: dict[tuple[int, int], float] = field(default_factory=dict)
    durations: set[tuple[int, int]] = field(default_factory=set)  # times that are positive under both clocks

    def __post_init__(self) -> None:
        fragments = Observation.PARTIAL_LINES in self.run.observations
        self._pools = _lines_printed_on(self.run) if fragments else {}
        self._device_shapes = (
            set() if fragments else {line.shape for line in _lines("".join(self.run.device_output), "")}
        )
        self.lines = self.arrange(self.run)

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
                if self._agreement((index, position), want, got, slack) != "agree":
                    self.incidental[index, position] = why
                    if run.conditions.other_clock and _sign(want) > 0 and _sign(got) > 0:
                        self.durations.add((index, position))

    def with_noise(self, rounded: Run) -> "ExpectedText":
        """`rounded` is a run with random rounding."""
        noisy = copy.copy(self)
        noisy.noise = dict(self.noise)
        for index, other in _aligned(self.lines, self.arrange(rounded)):
            for key, want, got in _unlike_words(index, self.lines[index], other):
                if _IS_NUMBER.fullmatch(want) and _IS_NUMBER.fullmatch(got):
                    noisy.noise[key] = max(noisy.noise.get(key, 0.0), NOISE_MULTIPLE * _distance(want, got))
        return noisy

    def learn_variation(self, run: Run, slack: Slack, may_be_unordered: bool = False) -> Line | None:
        """Returns a line that differs in `run` for no reason that can be allowed for.

        `slack.rounded` says that the order of atomics can change rounding, and `may_be_unordered` any number.
        """
        theirs = self.arrange(run)
        if unmatched := _first_unlike(self.lines, theirs):
            return unmatched[0] or unmatched[1]
        for index, (line, other) in enumerate(zip(self.lines, theirs, strict=True)):
            for key, want, got in _unlike_words(index, line, other):
                move = _distance(want, got) if slack.rounded and _are_floats(want, got) else math.inf
                if _ADDRESS.fullmatch(want):
                    self.incidental[key] = "an address"
                elif move < math.inf and move <= max(MOST_SPREAD * abs(float(want)), slack.small):
                    self.noise[key] = max(self.noise.get(key, 0.0), SPREAD_MULTIPLE * move)
                elif self._agreement(key, want, got, Slack(0.0)) == "agree":
                    continue
                elif may_be_unordered and _IS_NUMBER.fullmatch(want) and _IS_NUMBER.fullmatch(got):
                    self.incidental[key] = "the order of atomics"
                else:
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
        named = (
            (line.number, _DIALECT_NAME.search(line.text.replace(self.run.device or "\0", ""))) for line in self.lines
        )
        found += [SetAside(number, name[0], "a dialect's name") for number, name in named if name]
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
        found = TextComparison()
        for index, (line, other) in enumerate(zip(self.lines, theirs, strict=True)):
            for key, want, got in _unlike_words(index, line, other):
                if (agreement := self._agreement(key, want, got, slack)) == "differ":
                    return TextComparison((line, other))
                if key in self.durations and _sign(got) < 0:
                    found = TextComparison((line, other), negative_time=True)
                elif agreement == "unsure" and not found.first_unlike:
                    found = TextComparison((line, other), unsure=True)
                elif not found.rounded and not found.first_unlike and key not in self.incidental:
                    found = TextComparison(rounded=True)
        return found

    def _agreement(
        self, key: tuple[int, int], want: str, got: str, slack: Slack
    ) -> Literal["agree", "unsure", "differ"]:
        if want == got or key in self.incidental:
            return "agree"
        if not (_IS_NUMBER.fullmatch(want) and _IS_NUMBER.fullmatch(got)):
            return "differ"
        distance, noise = _distance(want, got), self.noise.get(key, 0.0)
        if not _are_floats(want, got):
            return "unsure" if noise and distance <= noise else "differ"
        size = abs(float(want)) if distance < math.inf else 0.0
        allowed, unit = slack.absolute + slack.relative * size, 1.0001 * min(_last_digit(want), _last_digit(got))
        # Close values can round to neighbouring last digits. With few digits that takes evidence.
        flips = noise or (slack.rounded and len(self.noise) >= _MANY_MOVED)
        if distance <= allowed + unit * bool(flips or unit <= 10 * slack.relative * size):
            return "agree"
        if distance > allowed + noise:
            return "differ"
        return "agree" if distance <= max(SMALL * size, slack.small) else "unsure"


def differ_only_in_numbers(one: str, other: str) -> bool:
    return [line.shape for line in _lines(one, "")] == [line.shape for line in _lines(other, "")]


def _unlike_words(index: int, line: Line, other: Line) -> Iterator[tuple[tuple[int, int], str, str]]:
    pairs = zip(line.words, other.words, strict=True) if line.words != other.words else ()
    return (((index, position), want, got) for position, (want, got) in enumerate(pairs) if want != got)


def _sign(word: str) -> int:
    number = float(word) if _IS_NUMBER.fullmatch(word) else 0.0
    return (number > 0) - (number < 0)


def _distance(want: str, got: str) -> float:
    one, other = float(want), float(got)
    if one == other or (math.isnan(one) and math.isnan(other)):
        return 0.0
    return abs(one - other) if math.isfinite(one - other) else math.inf


def _lines(text: str, device: str) -> list[Line]:
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        plain = line.replace(device, f" {_DEVICE_NAME} ") if device else line
        words = _WORD.findall(_DIALECT.sub("cuda", _PORT_SUFFIX.sub(".cu", plain)))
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
