"""The AMD architectures that one program is built for. Those whose code is the same share one copy of it."""

from dataclasses import dataclass

from porting_kit.engine import ir
from porting_kit.source.files import Sources
from porting_kit.source.tokens import Token

MANAGED_STORAGE = ".managed"  # as clang names it for HIP
_COPY = ".copy"
_KNOWN = (
    "gfx942",
    "gfx90a",
    "gfx908",
    "gfx906",
    "gfx900",
    "gfx1030",
    "gfx1100",
    "gfx1101",
    "gfx1102",
    "gfx1200",
    "gfx1201",
)
_MOST_ARCHITECTURES = 6
_OF_TEXTURE_UNITS = frozenset(
    {"hipTextureObject_t", "hipSurfaceObject_t", "hipMallocArray", "hipMalloc3DArray", "hipCreateTextureObject"}
)
# A program that names one of these has another way for the GPUs that lack texture units.
_WITHOUT_TEXTURE_UNITS = frozenset({"__HIP_NO_IMAGE_SUPPORT", "__gfx942__", "hipDeviceAttributeImageSupport"})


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
    """Those asked for. Or else one of each width, and any that has code of its own. gfx942 has no texture units."""
    if sources.architectures:
        return sources.architectures
    samples = _needs_texture_units(sources)
    chosen = ["gfx1100", "gfx90a" if samples else "gfx942"]
    for macro in dict.fromkeys(token.text for token in architecture_macros(sources)):
        if not any(defines(name, macro) for name in chosen):
            chosen += [name for name in _KNOWN if defines(name, macro) and not (samples and name > "gfx940")][:1]
    return tuple(chosen[:_MOST_ARCHITECTURES])


def _needs_texture_units(sources: Sources) -> bool:
    words = {token.text for token in sources.tokens}
    has_references = any(token.text == "texture" and token.next.text == "<" for token in sources.tokens)
    return (has_references or bool(words & _OF_TEXTURE_UNITS)) and not words & _WITHOUT_TEXTURE_UNITS


def architecture_macros(sources: Sources) -> list[Token]:
    """Where a condition of the preprocessor's names one architecture, or a family."""
    in_conditions = (token for token in sources.tokens if token.directive and "if" in token.directive.next.text[:4])
    return [token for token in in_conditions if token.text.startswith(("__gfx", "__GFX")) and token.text[5:6].isdigit()]


def defines(architecture: str, macro: str) -> bool:
    return macro in {f"__{architecture}__", f"__GFX{Target(architecture).major}__"}


def copy_suffix(copy: int) -> str:
    return f"{_COPY}{copy}"


def split_copy(symbol: str) -> tuple[str, int]:
    """Its name to the host's code, and which copy it is of."""
    name, _, copy = ir.plain_name(symbol).partition(_COPY)
    return name, int(copy or 0)
