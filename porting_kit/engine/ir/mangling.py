"""What only the mangled names of SYCL's functions tell."""

import re

_JOINT_ALGORITHM = re.compile(r"@_ZN4sycl3_V1\d+joint_[a-z_]+INS0_\d(group|sub_group)")
_POINTER = re.compile(r"PU3AS(\d)(?:Dv(\d+)_)?(DF16_|Dh|\w)")


def joint_algorithms_group(symbol: str) -> str | None:
    """`group` or `sub_group`, if it is one of the `joint_` algorithms."""
    return found[1] if (found := _JOINT_ALGORITHM.match(symbol)) else None


def first_pointer(symbol: str) -> tuple[int, str | None, str]:
    """Of its parameters: the address space, the length if it points to vectors, and the code of the element's type."""
    found = _POINTER.search(symbol)
    assert found
    return int(found[1]), found[2], found[3]
