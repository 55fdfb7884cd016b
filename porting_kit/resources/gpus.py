"""The published peaks of four GPUs, at their boost clocks. Those of the matrix units are for dense 16-bit operands."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

Kind = Literal["half", "float", "double", "matrix"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Gpu:
    """A block runs on one of its `units`. `bandwidth` is in bytes a second, and `peaks` in operations."""

    name: str
    dialect: str
    architecture: str
    units: int
    bandwidth: float
    peaks: Mapping[Kind, float]


def _teraflops(*figures: float) -> dict[Kind, float]:
    return {kind: figure * 1e12 for kind, figure in zip(KINDS, figures, strict=True)}


GPUS = (
    Gpu("H100 SXM", "cuda", "sm_90", 132, 3.35e12, _teraflops(133.8, 66.9, 33.5, 989.4)),
    Gpu("MI300X", "hip", "gfx942", 304, 5.3e12, _teraflops(163.4, 163.4, 81.7, 1307.4)),
    # Its units are the pairs of its 96 compute units.
    Gpu("RX 7900 XTX", "hip", "gfx1100", 48, 0.96e12, _teraflops(122.8, 61.4, 1.92, 122.8)),
    Gpu("Max 1550", "sycl", "", 128, 3.2768e12, _teraflops(104.9, 52.4, 52.4, 838.9)),
)
