"""Names the ordinary slip behind a port's build errors, where the port's text shows one."""

import re

from porting_kit.source.files import SYCL_HEADERS, Sources
from porting_kit.source.tokens import Token
from porting_kit.verify import harness

_PLACE = re.compile(r"^(.+?):(\d+): error: ", re.MULTILINE)
_IN_SYCL = {
    "__syncthreads": "sycl::group_barrier(item.get_group())",
    "__syncwarp": "sycl::group_barrier(item.get_sub_group())",
    "threadIdx": "item.get_local_id(d), where x is the last dimension",
    "blockIdx": "item.get_group(d), where x is the last dimension",
    "blockDim": "item.get_local_range(d), where x is the last dimension",
    "gridDim": "item.get_group_range(d), where x is the last dimension",
    "warpSize": "item.get_sub_group().get_max_local_range()[0]",
    "__shared__": "a sycl::local_accessor, declared in the command group",
    "__global__": "a lambda, or a plain function that a lambda calls",
    "__device__": "a plain function",
    "<<<": "queue.parallel_for with a sycl::nd_range",
    "atomicAdd": "fetch_add on a sycl::atomic_ref",
}
_WITH_MASK = re.compile(r"(__shfl(?:_up|_down|_xor)?|__ballot|__any|__all)_sync")
_SYNC_SWITCH = "HIP_ENABLE_WARP_SYNC_BUILTINS"


def explained(log: str, port: Sources, dialect: str, called: str = "") -> str:
    """`log` is a BuildError's. `called` is the function that Python calls, if the port is no whole program."""
    start, words = f"{port.main.name}:1: error: ", {token.text for token in port.tokens}
    places = dict.fromkeys((file, int(line)) for file, line in _PLACE.findall(log))
    if places and (header := _missing_header(port, dialect)):
        problem, first_error = f"the port does not include {dialect.upper()}'s header", log.partition("\n")[0]
        return f"{start}{problem}. Begin it with `#include <{header}>`\n{first_error}"
    if called and called not in words:
        return f"{start}the port has no function called `{called}`, which is the one to be verified. Keep that name"
    if called and places and all(file == harness.FILE_NAME for file, _ in places):
        named = next(token for token in port.tokens if token.text == called)
        problem = f"`{called}` cannot be called as the original is. Keep its parameters"
        return f"{named.file}:{named.line}: error: {problem}\n{log}"
    first = (token for token in port.tokens if (token.file, token.line) == next(iter(places), None))
    for token in first:
        if message := _of_cuda(token, dialect, words):
            text = next(file.text for file in port.files if file.name == token.file)
            line = text.split("\n")[token.line - 1].strip()
            return f"{token.file}:{token.line}: error: {message}\n    {line}"
    return log


def _missing_header(port: Sources, dialect: str) -> str | None:
    """A library's header, or one that a macro names, may bring it."""
    headers = port.all_system_headers
    if port.uses_pytorch or any(file.has_indirect_include for file in port.files):
        return None
    if dialect == "hip" and not any(header.startswith(("hip", "roc", "thrust/")) for header in headers):
        return "hip/hip_runtime.h"
    if dialect == "sycl" and not any(header in SYCL_HEADERS or header.startswith("oneapi/") for header in headers):
        return "sycl/sycl.hpp"
    return None


def _of_cuda(token: Token, dialect: str, words: set[str]) -> str | None:
    if dialect == "sycl" and token.text in _IN_SYCL:
        return f"`{token.text}` is CUDA's. In SYCL, use {_IN_SYCL[token.text]}"
    if dialect == "hip" and _SYNC_SWITCH not in words and (found := _WITH_MASK.fullmatch(token.text)):
        switch = f"`#define {_SYNC_SWITCH}` ahead of HIP's header"
        return f"in HIP, use `{found[1]}`, which takes no mask. `{token.text}` needs {switch}, and a 64-bit mask"
    return None
