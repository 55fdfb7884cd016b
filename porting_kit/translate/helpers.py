"""The short definitions that a port may need, and names for them that clash with none of the user's.

They are written in the headers under data/ and in the libraries' folders, and each uses only those above it.
A line `//: name` starts one, and lists every name that it defines. A line that ends in `//? word` is kept only if the
program has that word or feature, and one that ends in `//? !word` only if it has not. Several words must all hold.
A word in `values`, written as `@RANK`, stands for its value.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from porting_kit import features
from porting_kit.source.tokens import Token, tokenize
from porting_kit.translate.rules import Text, rule

_DATA = Path(__file__).with_name("data")
_TEXTURES = ("../arrays", "textures", "../sampling", "../fetches", "../surfaces")
# The libraries' own helpers come after these.
_FIRST = {
    "hip": ("core", "host", "graphs", "../conversions", "../rounding", *_TEXTURES, "../fragments", "wmma"),
    "sycl": (
        *("host", "devices", "graphs", "nodes", "capture", "pools"),
        *("properties", "clock", "../rounding", "../conversions", "arithmetic", "warps", "halves", "../fragments"),
        *("wmma", "groups", "texture_types", *_TEXTURES, "mkl", "objects", "pytorch"),
    ),
}
_VALUE = re.compile(r"@([A-Z]+)")
_PORTABLE = {"hip": "__device__ ", "sycl": ""}
_EVERYWHERE = {"hip": "__host__ __device__ ", "sycl": ""}
# What the helpers that both targets share spell otherwise in each.
_OF_TARGET = {"hip": {"BOTH": "__host__ __device__", "MATH": "std"}, "sycl": {"BOTH": "inline", "MATH": "sycl"}}
_VECTOR_ELEMENTS = {
    "char": ("signed char", 1),
    "uchar": ("unsigned char", 1),
    "short": ("short", 2),
    "ushort": ("unsigned short", 2),
    "int": ("int", 4),
    "uint": ("unsigned", 4),
    "long": ("long", 8),
    "ulong": ("unsigned long", 8),
    "longlong": ("long long", 8),
    "ulonglong": ("unsigned long long", 8),
    "float": ("float", 4),
    "double": ("double", 8),
}
VECTOR_TYPES = tuple(f"{name}{length}" for name in _VECTOR_ELEMENTS for length in range(1, 5))


class Helpers:
    """Names in `kept` are CUDA's own, which a helper goes on providing. `local_names` are for variables."""

    def __init__(self, dialect: str, taken: set[str], kept: Iterable[str], local_names: Iterable[str] = ()) -> None:
        self.features = {*taken, f"for-{dialect}"}
        self.values = dict(_OF_TARGET.get(dialect, {}))
        self._sections = sections_of(dialect)
        self._taken = set(taken)
        self._substitutes: dict[str, str] = {}
        self._kept, self._kept_in_use = set(kept), set[str]()
        defined = [name for names in self._sections for name in names if name not in self._kept]
        self._renamed = {name: self.fresh(name) for name in [*defined, *local_names]}

    @property
    def names(self) -> frozenset[str]:
        return frozenset(self._renamed.values())

    def fresh(self, name: str, reuse: bool = False) -> str:
        """A name that nothing else has. With `reuse` it may be given out again, for another scope."""
        while name in self._taken:
            name += "_"
        if not reuse:
            self._taken.add(name)
        return name

    def substitute(self, name: str, text: str) -> None:
        """From now on `text` takes that helper's place, in other helpers too."""
        self._substitutes[name] = text

    def require(self, name: str) -> None:
        """For a helper that adds overloads, and so is never named."""
        self._kept_in_use.add(name)

    def code(self, text: str) -> str:
        """`text`, with the helpers' names as this port spells them."""
        text = _respelled(text, self._substitutes)
        self._kept_in_use |= {token.text for token in _free_names(text)} & self._kept
        return _respelled(text, self._renamed)

    def definitions(self, port_text: str) -> tuple[list[str], list[Text]]:
        """The headers and the helpers that `port_text` needs."""
        spelled = {token.text for token in tokenize("", port_text)}
        wanted = {name for name, renamed in self._renamed.items() if renamed in spelled} | self._kept_in_use
        wanted -= self._substitutes.keys()
        chosen: list[tuple[str, list[str]]] = []
        # A helper uses only those above it.
        for names, lines in reversed(self._sections.items()):
            if wanted.intersection(names):
                chosen.insert(0, (names[0], self._select(lines)))
                wanted |= {token.text for token in _free_names(_respelled("\n".join(chosen[0][1]), self._substitutes))}
        headers = [line for _, lines in chosen for line in lines if line.startswith("#include")]
        bodies = {name: "\n".join(line for line in lines if line not in headers).strip() for name, lines in chosen}
        return list(dict.fromkeys(headers)), [
            rule("helper", name=name)(self.code(body)) for name, body in bodies.items() if body
        ]

    def _select(self, lines: list[str]) -> list[str]:
        parted = (line.partition("//? ") for line in lines)
        return [
            _VALUE.sub(lambda found: self.values[found[1]], code.rstrip())
            for code, _, words in parted
            if all((word.lstrip("!") in self.features) != word.startswith("!") for word in words.split())
        ]


def _respelled(text: str, names: dict[str, str]) -> str:
    pieces, position = [], 0
    for token in _free_names(text) if names else ():
        pieces += [text[position : token.start], names.get(token.text, token.text)]
        position = token.end
    return "".join([*pieces, text[position:]])


@functools.lru_cache(4096)
def _free_names(text: str) -> list[Token]:
    return [
        token for token in tokenize("", text) if token.kind == "name" and token.previous.text not in {".", "->", "::"}
    ]


@functools.cache
def sections_of(dialect: str) -> dict[tuple[str, ...], list[str]]:
    """Those of `ptx` are CUDA."""
    if dialect == "ptx":
        return _sections_in([_DATA / "ptx/arithmetic.h", _DATA / "ptx/threads.h"], "hip")
    sections = _vector_sections() if dialect == "sycl" else _plain_vector_sections()
    first = [_DATA / dialect / f"{name}.h" for name in _FIRST[dialect]]
    last = dict.fromkeys(file for library in features.LIBRARIES for file in library.sycl_helpers if dialect == "sycl")
    others = [file for file in features.paths(f"helpers/{dialect}/*.h") if file not in last]
    others += features.paths("helpers/common/*.h")
    return sections | _sections_in([*first, *others, *last, _DATA / "common.h", _DATA / "child_launches.h"], dialect)


def _sections_in(files: list[Path], dialect: str) -> dict[tuple[str, ...], list[str]]:
    sections = {}
    for file in files:
        text = file.read_text().replace("PORTABLE ", _PORTABLE[dialect]).replace("EVERYWHERE ", _EVERYWHERE[dialect])
        for section in text.split("\n//: ")[1:]:
            names, *lines = section.split("\n")
            sections[tuple(names.split())] = lines
    return sections


def _vectors() -> Iterator[tuple[str, str, str, str, str]]:
    """Each one's name, alignment, element, members, and those as parameters."""
    for name in VECTOR_TYPES:
        (element, size), members = _VECTOR_ELEMENTS[name[:-1]], "xyzw"[: int(name[-1])]
        aligned = f"alignas({min(16, size * len(members))}) " if len(members) % 2 == 0 else ""
        yield name, aligned, element, ", ".join(members), ", ".join(f"{element} {member}" for member in members)


def _plain_vector_sections() -> dict[tuple[str, ...], list[str]]:
    """See hip/vectors.py."""
    sections: dict[tuple[str, ...], list[str]] = {}
    for name, aligned, element, listed, parameters in _vectors():
        own, both, members = name.capitalize(), "__host__ __device__", "v." + listed.replace(", ", ", v.")
        sections[own, f"make_{own}"] = [
            f"// CUDA's {name} is a plain struct. HIP's has constructors and operators that would be in the way.",
            f"struct {aligned}{own} {{",
            f"    {element} {listed};",
            f"    {both} operator {name}() const {{ return make_{name}({listed}); }}",
            f"    template <class Vector> {both} static {own} of(const Vector &v) {{ return {{{members}}}; }}",
            "};",
            f"{both} inline {own} make_{own}({parameters}) {{ return {{{listed}}}; }}",
        ]
    return sections


def _vector_sections() -> dict[tuple[str, ...], list[str]]:
    """Plain structs, since sycl::vec has another size, alignment and way to name its members."""
    sections: dict[tuple[str, ...], list[str]] = {}
    for name, aligned, element, listed, parameters in _vectors():
        sections[(name,)] = [f"struct {aligned}{name} {{ {element} {listed}; }};"]
        sections[(f"make_{name}",)] = [f"inline {name} make_{name}({parameters}) {{ return {{{listed}}}; }}"]
    return sections
