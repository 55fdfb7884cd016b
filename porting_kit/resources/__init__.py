"""What the vendors' own compilers say of a program, with no GPU: whether it builds, and what each kernel takes."""

import re
from collections.abc import Sequence

from porting_kit.errors import InputError

_ARCHITECTURE = re.compile(r"sm_\d{2,3}[af]?|gfx[0-9a-f]{3,4}")


def architectures(given: str | Sequence[str]) -> tuple[str, ...]:
    """Commas or spaces part them."""
    words = (given if isinstance(given, str) else " ".join(map(str, given))).replace(",", " ").split()
    if unknown := [word for word in words if not is_architecture(word)]:
        raise InputError(f"{unknown[0]!r} is not an architecture. Give some such as sm_90,gfx942,gfx1100")
    return tuple(dict.fromkeys(words))


def is_architecture(word: str) -> bool:
    return bool(_ARCHITECTURE.fullmatch(word))


def dialect_for(architecture: str) -> str:
    return "cuda" if architecture.startswith("sm_") else "hip"
