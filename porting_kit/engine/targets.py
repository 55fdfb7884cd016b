"""The AMD architectures that one program is built for. Those whose code is the same share one copy of it."""

from dataclasses import dataclass

from porting_kit.engine import ir
from porting_kit.source.files import Sources

MANAGED_STORAGE = ".managed"  # as clang names it for HIP
_COPY = ".copy"
_SAMPLING = ("tex1D", "tex2D", "tex3D", "texCubemap", "surf1D", "surf2D", "surf3D")


@dataclass(frozen=True)
class Target:
    """As in gfx90a, the last two characters of its name are the minor version and the stepping."""

    name: str
    copy: int = 0

    @property
    def major(self) -> int:
        return int(self.name[3:-2], 10)

    @property
    def minor(self) -> int:
        return int(self.name[-2], 16)

    @property
    def lanes(self) -> int:
        return 64 if self.major < 10 else 32


def architectures_for(sources: Sources) -> tuple[str, ...]:
    """Those asked for, or else one of each width. gfx942 has no texture units."""
    samples = any(token.text.startswith(_SAMPLING) and token.next.text in {"(", "<"} for token in sources.tokens)
    return sources.architectures or ("gfx1100", "gfx90a" if samples else "gfx942")


def copy_suffix(copy: int) -> str:
    return f"{_COPY}{copy}"


def split_copy(symbol: str) -> tuple[str, int]:
    """Its name to the host's code, and which copy it is of."""
    name, _, copy = ir.plain_name(symbol).partition(_COPY)
    return name, int(copy or 0)
