"""What is said of a long run: how far it is, how long it may yet take, and which sizes would finish in time."""

import math
import re
from dataclasses import dataclass

from porting_kit.errors import InputError
from porting_kit.monitor import RunProgress
from porting_kit.recording.journal import Observation, Run
from porting_kit.source import size_constants
from porting_kit.source.files import Sources
from porting_kit.source.overrides import Overrides, whole_numbers

_LEAST_SECONDS_IN_KERNEL = 1.0  # before its pace says anything
_SHARE_OF_LIMIT = 8  # a verdict takes many runs, and the checked ones are slower
_AT_A_GUESS = 2  # how many times the limit a run needs, if all that is known is that it has passed it
_FEW, _LEAST_SIDE, _LEAST_LENGTH = 4, 64, 1024
_REPEATS = re.compile(r"iter|repeat|reps?\b|steps|loops|runs|trials|rounds|epochs", re.IGNORECASE)


@dataclass(frozen=True)
class Forecast:
    """`launches` are how many the run will make, if another has shown that."""

    progress: RunProgress
    launches: int | None = None

    @staticmethod
    def like(progress: RunProgress, other: Run | None) -> "Forecast":
        """Where launches are replayed, the pace of the first says nothing of the rest."""
        return Forecast(progress, other.launches if other and Observation.REPLAYED not in other.observations else None)

    @property
    def seconds_left(self) -> float | None:
        """Without the number of launches, only those of the one that is running."""
        now = self.progress
        if self.launches and 1 < now.launches <= self.launches:
            done = now.launches - 1 + (now.share or 0)
            return now.seconds * (self.launches - done) / done
        if now.share and now.in_kernel >= _LEAST_SECONDS_IN_KERNEL:
            return now.in_kernel * ((self.launches or 1) - now.share) / now.share
        return None

    @property
    def is_too_long(self) -> bool:
        return self.progress.seconds + (self.seconds_left or 0) > self.progress.limit

    @property
    def too_long_by(self) -> float:
        """The factor by which its work should shrink."""
        needs = max(self.progress.seconds + (self.seconds_left or 0), _AT_A_GUESS * self.progress.limit)
        return needs / self.progress.limit * _SHARE_OF_LIMIT

    def text(self) -> str:
        now, left = self.progress, self.seconds_left
        place = "in host code"
        if now.kernel:
            of_all = f" of {self.launches:,}" if self.launches and now.launches <= self.launches else ""
            share = f", {now.share:.0%} done" if now.share and now.in_kernel >= _LEAST_SECONDS_IN_KERNEL else ""
            place = f"in launch {now.launches:,}{of_all} ({now.kernel}{share})"
        rest = (
            "" if left is None or left < 1 else f", {'about' if self.launches else 'at least'} {_duration(left)} left"
        )
        return f"{_duration(now.seconds)} so far, {place}{rest}"


@dataclass(frozen=True)
class LongRun:
    seconds: float
    text: str
    is_too_long: bool

    @staticmethod
    def of(forecast: Forecast, sources: Sources, warns: bool) -> "LongRun":
        """It is not stopped on a forecast: the blocks or launches that are left may have little to do."""
        now, is_too_long = forecast.progress, warns and forecast.is_too_long
        warning = f". At this pace it will pass the time limit of {now.limit:g} s. "
        return LongRun(
            now.seconds, forecast.text() + (warning + _offer(sources, forecast) if is_too_long else ""), is_too_long
        )


def stopped(who: str, sources: Sources, forecast: Forecast) -> str:
    """Of a run that has passed its time limit."""
    left = forecast.seconds_left
    needed = f" It needed {'about' if forecast.launches else 'at least'} {_duration(left)} more." if left else ""
    return f"{who} did not finish within the time limit.{needed} {_offer(sources, forecast)}"


def _offer(sources: Sources, forecast: Forecast) -> str:
    sizes = " ".join(f"--set {name}={value}" for name, value in _smaller(sources, forecast).items())
    return f"Try {sizes}, or a longer --timeout." if sizes else "Give it smaller sizes, or a longer --timeout."


def _smaller(sources: Sources, forecast: Forecast) -> dict[str, int]:
    """Fewer repeats come first. Sizes are halved, which keeps them whole blocks."""
    now, factor, fixed = forecast.progress, forecast.too_long_by, size_constants.in_shared_memory(sources)
    numbers = {
        name: value
        for name, value in whole_numbers(sources).items()
        if name not in fixed and not size_constants.is_tuning(name) and _can_be_set(sources, name, value)
    }
    found = {name: _FEW for name, value in numbers.items() if _REPEATS.search(name) and value > _FEW}
    if found and now.launches > _FEW:
        factor /= now.launches / _FEW
    sizes = size_constants.sizes_among({name: numbers[name] for name in numbers.keys() - found}, now.allocated)
    for name, value in sorted(sizes.items()) if factor > 1 else ():
        is_side = size_constants.is_side(value, sizes.values(), now.allocated)
        halvings = math.ceil(math.log2(factor) / (2 if is_side else 1))
        if (new := max(value >> halvings, _LEAST_SIDE if is_side else _LEAST_LENGTH)) < value:
            found[name] = new
    return found


def _can_be_set(sources: Sources, name: str, value: int) -> bool:
    try:
        Overrides(sources, {name: str(value)})
    except InputError:
        return False
    return True


def _duration(seconds: float) -> str:
    return (
        f"{seconds:.0f} s"
        if seconds < 100
        else f"{seconds / 60:.0f} min"
        if seconds < 6000
        else f"{seconds / 3600:.0f} h"
    )
