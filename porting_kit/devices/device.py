"""One piece of hardware."""

import os
import platform
import zlib
from dataclasses import dataclass
from typing import Literal

from porting_kit import machine, settings

Kind = Literal["cpu", "nvidia", "amd", "intel"]

VISIBLE = {"nvidia": "CUDA_VISIBLE_DEVICES", "amd": "HIP_VISIBLE_DEVICES", "intel": "ZE_AFFINITY_MASK"}


@dataclass(frozen=True)
class Device:
    """`driver` is the latest CUDA that it supports, as 12040 for 12.4. `via` names a compiler other than the usual one,
    and `worker` the remote worker that has it.
    """

    kind: Kind
    name: str
    index: int = 0
    architecture: str = ""
    lanes: int = 32
    driver: int = 0
    via: str = ""
    worker: str = ""

    @property
    def id(self) -> str:
        """As `--device` takes it."""
        place = self.kind if self.kind == "cpu" else f"{self.kind}:{self.index}"
        return place + f"/{self.via}" * bool(self.via) + f"@{self.worker}" * bool(self.worker)

    @property
    def lock_name(self) -> str:
        """Home folders are often shared among machines."""
        below_hip = [os.environ.get("ROCR_VISIBLE_DEVICES", "")] * (self.kind == "amd")
        number = zlib.crc32(repr([*below_hip, *self.alone().values()]).encode())
        return f"{platform.node()}-{self.kind}-{number:x}"

    def alone(self) -> dict[str, str]:
        """The setting that hides the vendor's other GPUs. A scheduler may have hidden some already."""
        if self.kind not in VISIBLE:
            return {}
        # HIP goes by CUDA's list where it has none of its own.
        names = [VISIBLE[self.kind], *[VISIBLE["nvidia"]] * (self.kind == "amd")]
        if not (listed := next(filter(None, map(os.environ.get, names)), "")):
            return {VISIBLE[self.kind]: str(self.index)}
        # An entry of Intel's may show as several devices. The whole list is then safer than a guess.
        visible = listed.split(",")
        return {VISIBLE[self.kind]: visible[self.index].strip() if self.index < len(visible) else listed}

    def answers_to(self, reported: str) -> bool:
        """Whether a runtime that names its device so may mean this one. Each has its own name for a CPU."""
        return self.kind == "cpu" or reported in self.name or self.name in reported


def cpu() -> Device:
    cores = settings.cores()
    return Device("cpu", f"{machine.processor_name()}, {cores} core{'s' * (cores != 1)}")
