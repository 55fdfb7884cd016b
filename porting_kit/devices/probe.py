"""A script that asks a vendor's driver for its GPUs, and prints them as JSON: probe.py nvidia|amd

It exits with the reason if it cannot. It is a process of its own because a broken driver can crash or hang.
"""

import ctypes
import json
import os
import re
import sys
from collections.abc import Callable
from typing import Any

_CAPABILITY = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR
_NO_DEVICE = 100  # in both drivers


def _library(names: list[str], missing: str) -> ctypes.CDLL:
    for name in names:
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    sys.exit(missing)


def _number(function: Callable[..., int], *arguments: int) -> int:
    value = ctypes.c_int()
    if status := function(ctypes.byref(value), *arguments):
        sys.exit(f"its driver failed with error {status}")
    return value.value


def _name(function: Callable[..., int], device: int) -> str:
    name = ctypes.create_string_buffer(256)
    function(name, len(name), device)
    return name.value.decode(errors="replace")


def _nvidia() -> list[dict[str, Any]]:
    driver = _library(["libcuda.so.1"], "NVIDIA's driver is not installed. With such a GPU, that is all you need")
    if status := driver.cuInit(0):
        text = ctypes.c_char_p()
        driver.cuGetErrorString(status, ctypes.byref(text))
        cause = (text.value or b"error %d" % status).decode(errors="replace")
        sys.exit("its driver finds no GPU" if status == _NO_DEVICE else f"its driver does not start: {cause}")
    found = []
    for index in range(_number(driver.cuDeviceGetCount)):
        device = _number(driver.cuDeviceGet, index)
        major, minor = (_number(driver.cuDeviceGetAttribute, attribute, device) for attribute in _CAPABILITY)
        name, version = _name(driver.cuDeviceGetName, device), _number(driver.cuDriverGetVersion)
        found.append({"index": index, "name": name, "architecture": f"sm_{major}{minor}", "driver": version})
    return found


def _amd() -> list[dict[str, Any]]:
    names = ["libamdhip64.so", *(f"libamdhip64.so.{major}" for major in (7, 6, 5))]
    runtime = _library(
        [f"{os.environ.get('ROCM_PATH', '/opt/rocm')}/lib/{names[0]}", *names],
        "ROCm is not installed. With an AMD GPU, install its HIP runtime and hipcc",
    )
    count = ctypes.c_int()
    if status := runtime.hipGetDeviceCount(ctypes.byref(count)):
        sys.exit(
            "ROCm finds no GPU. If there is one, check that you may use /dev/kfd"
            if status == _NO_DEVICE
            else f"ROCm does not start: error {status}"
        )
    found = []
    for index in range(count.value):
        # The layout of these changes between releases, and only gcnArchName is wanted.
        properties = ctypes.create_string_buffer(1 << 14)
        runtime.hipGetDeviceProperties(properties, index)
        architecture = b"".join(re.findall(rb"gfx[0-9a-f]+", properties.raw)[-1:]).decode()
        lanes = 32 if re.fullmatch(r"gfx1\w{3}", architecture) else 64
        name = _name(runtime.hipDeviceGetName, index)
        found.append({"index": index, "name": name, "architecture": architecture, "lanes": lanes})
    return found


if __name__ == "__main__":
    print(json.dumps({"nvidia": _nvidia, "amd": _amd}[sys.argv[1]]()))
