"""Compares what two runs printed, setting aside only what the reference's own runs show to be incidental."""

import difflib
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from porting_kit.compare.verdicts import MOST_SPREAD, SPREAD_MULTIPLE, Verdict
from porting_kit.recording.journal import Run

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?:nan|inf)\b)"
_WORD = re.compile(rf"0x[0-9a-f]{{9,}}\b|{_NUMBER}|[^\W\d]+|\S")
_IS_NUMBER = re.compile(_NUMBER)
_ADDRESS = re.compile(r"0x[0-9a-f]{9,}")
_DEVICE_NAME = "DEVICE_NAME"
# The names that each dialect gives to the same thing.
_SYNONYMS = dict.fromkeys(["hipSuccess", "sycl_success"], "cudaSuccess")
_MOST_LINES_TO_ALIGN = 2000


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
    why: str


@dataclass
class ExpectedText:
    """`incidental` and `spreads` are keyed by (index in `lines`, index of the word)."""

    run: Run
    device_shapes: set[tuple[str, ...]] = field(default_factory=set)
    lines: list[Line] = field(default_factory=list)
    incidental: dict[tuple[int, int], str] = field(default_factory=dict)
    spreads: dict[tuple[int, int], float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.device_shapes = {line.shape for line in _lines(self.run.device_output, "")}
        self.lines = self.arrange(self.run)

    def arrange(self, run: Run) -> list[Line]:
        """The host's lines in their order, and then the kernels', which have none."""
        lines = _lines(run.stdout, run.device)
        shapes = self.device_shapes
        if "device-fragments" in self.run.mentions:
            # Threads print parts of lines, so only words are theirs alone.
            lines = [Line(line.number, line.text, (word,)) for line in lines for word in line.words]
            shapes = {(word,) for shape in shapes for word in shape}
        if not shapes:
            return lines
        from_device = sorted((line for line in lines if line.shape in shapes), key=_sort_key)
        return [*(line for line in lines if line.shape not in shapes), *from_device]

    def learn_incidental(self, run: Run, why: str, slack: Slack) -> None:
        """Sets aside what is another under `run`'s clock or device description."""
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
        grouped: dict[tuple[int, str], list[str]] = defaultdict(list)
        for (index, position), why in sorted(self.incidental.items()):
            grouped[self.lines[index].number, why].append(self.lines[index].words[position])
        found = [SetAside(number, " ".join(words), why) for (number, why), words in grouped.items()]
        found += [
            SetAside(line.number, self.run.device, "the device's name")
            for line in self.lines
            if _DEVICE_NAME in line.words
        ]
        if self.run.device_output.count("\n") > 1 or "device-fragments" in self.run.mentions:
            found.append(SetAside(None, "what kernels print", "its order"))
        return found

    @property
    def has_content(self) -> bool:
        return any(line.words for line in self.lines)

    def judge(self, run: Run, slack: Slack) -> tuple[Verdict, str]:
        theirs = self.arrange(run)
        if unmatched := _first_unlike(self.lines, theirs):
            return "different", _contrast(*unmatched)
        verdict: Verdict = "identical"
        for index, (line, other) in enumerate(zip(self.lines, theirs, strict=True)):
            for position, (want, got) in enumerate(
                zip(line.words, other.words, strict=True) if line.words != other.words else ()
            ):
                if not self._agree((index, position), want, got, slack):
                    return "different", _contrast(line, other)
                if want != got and (index, position) not in self.incidental:
                    verdict = "close"
        return verdict, ""

    def _agree(self, key: tuple[int, int], want: str, got: str, slack: Slack) -> bool:
        if want == got or key in self.incidental:
            return True
        if not _are_floats(want, got):
            return False
        a, b = float(want), float(got)
        if a == b or (a != a and b != b) or max(abs(a), abs(b)) <= slack.noise:
            return True
        allowed = slack.absolute + slack.relative * abs(a) + SPREAD_MULTIPLE * self.spreads.get(key, 0.0)
        # Close values can round to neighbouring last digits. With few digits, that needs some other sign of closeness.
        unit = min(_last_digit(want), _last_digit(got))
        if slack.rounded or unit <= 10 * slack.relative * abs(a):
            allowed += unit * 1.0001
        return abs(a - b) <= allowed < float("inf")


def _lines(text: str, device: str) -> list[Line]:
    lines = []
    for number, line in enumerate(text.splitlines(), 1):
        words = _WORD.findall(line.replace(device, f" {_DEVICE_NAME} ") if device else line)
        if words:
            lines.append(Line(number, line, tuple(_SYNONYMS.get(word, word) for word in words)))
    return lines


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


def _contrast(want: Line | None, got: Line | None) -> str:
    def quoted(line: Line | None) -> str:
        return f'"{line.text.strip()[:160]}"' if line else "nothing"

    number = next(line.number for line in (got, want) if line)
    return f"line {number} of stdout is {quoted(got)} where the original has {quoted(want)}"
