"""Translate parsed CUDA into a port, as edits on the original text."""

from porting_kit.errors import InputError
from porting_kit.source.parse import Parsed
from porting_kit.translate import hip, sycl
from porting_kit.translate.port import Port

TARGETS = ("hip", "sycl")


def translate(parsed: Parsed, target: str) -> Port:
    if target not in TARGETS:
        raise InputError(f"the target must be hip or sycl, not {target!r}")
    return hip.translate(parsed) if target == "hip" else sycl.translate(parsed)
