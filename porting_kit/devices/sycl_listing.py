"""What DPC++'s `sycl-ls` lists, within what the user's environment allows."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from porting_kit.toolchains.compiler import side_by_side

SELECTOR = "ONEAPI_DEVICE_SELECTOR"
# Until 2024.1 a line began [ext_oneapi_cuda:gpu:0], and now [cuda:gpu][cuda:0]. Under a filter it has no number.
_LINE = re.compile(
    r"\[(?:ext_oneapi_)?(?P<backend>\w+):(?P<type>\w+)(?::(?P<old>\d+))?\](?:\[\w+:(?P<new>\d+)\])? "
    r"[^,\n]*, +(?P<name>.*?) +(?:OpenCL )?(?:\d+\.\d|gfx\w+)"
)


@dataclass(frozen=True)
class Listed:
    """`selector` leaves a program this device alone."""

    backend: str
    type: str
    index: int
    name: str
    selector: str


def allowed(listing: Callable[[Mapping[str, str]], str], environment: Mapping[str, str]) -> list[Listed]:
    """`listing` runs sycl-ls in an environment. DPC++ itself says what the user's selector means."""
    unselected = {name: value for name, value in environment.items() if name != SELECTOR}
    devices = _read(listing(unselected))
    if not (own := environment.get(SELECTOR, "").strip("; ")):
        return devices
    # Discarding the others can only narrow the user's choice, also where that is a part of a device.
    usable = [device for device in devices if device.backend != "host"]
    narrowed = [
        replace(device, selector=";".join([own, *(f"!{other.selector}" for other in usable if other is not device)]))
        for device in usable
    ]

    def is_left(device: Listed) -> Callable[[], bool]:
        return lambda: bool(_read(listing({**unselected, SELECTOR: device.selector})))

    return [device for device, left in zip(narrowed, side_by_side(map(is_left, narrowed)), strict=True) if left]


def _read(text: str) -> list[Listed]:
    """A back end numbers the devices that SYCL_DEVICE_ALLOWLIST has left, in the order of the list."""
    found, counts = [], Counter[str]()
    for line in _LINE.finditer(text):
        backend = line["backend"]
        index = int(line["new"] or line["old"] or counts[backend])
        counts[backend] += 1
        found.append(Listed(backend, line["type"], index, line["name"], f"{backend}:{index}"))
    return found
