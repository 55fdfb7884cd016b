"""Where a dialect ran, as a report says it."""

import re
from dataclasses import dataclass

from porting_kit.backends.base import Backend


@dataclass(frozen=True)
class Platform:
    """`id` is as `--device` takes it. `saved_in` names the file that the original's runs came from."""

    compiler: str
    device: str
    id: str = "cpu"
    saved_in: str = ""

    @property
    def kind(self) -> str:
        return re.split(r"\W", self.id)[0]


def platform_of(backend: Backend) -> Platform:
    where = f", on the worker {backend.device.worker}" * bool(backend.device.worker)
    return Platform(backend.compiler, backend.runs_on + where, backend.device.id)
