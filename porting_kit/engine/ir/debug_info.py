"""Kernel signatures and the layout of types, read from the debug information of a device module.

Unlike the syntax tree, it describes every instance of a template in full.
"""

import posixpath
import re
from collections.abc import Iterable

from porting_kit.engine.ir.syntax import unescape
from porting_kit.recording.layout import BFLOAT, Field, Layout

_NODE = re.compile(r"!(\d+) = (?:distinct )?!(\w*)[({](.*)[)}]")
_ATTRIBUTE = re.compile(r'(\w+): ("[^"]*"|[^,]*)')
_ENCODINGS = {"DW_ATE_float": "f", "DW_ATE_signed": "i", "DW_ATE_signed_char": "i"}
_POINTERS = {"DW_TAG_pointer_type", "DW_TAG_reference_type"}
_RECORDS = {"DW_TAG_structure_type", "DW_TAG_class_type"}
_TRANSPARENT = {"DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type"}


class DebugInfo:
    def __init__(self, lines: Iterable[str]) -> None:
        self._nodes = {f"!{found[1]}": (found[2], found[3]) for line in lines if (found := _NODE.fullmatch(line))}
        self._attributes: dict[str, dict[str, str]] = {}
        self.layouts: dict[str, Layout] = {}

    def attributes(self, node: str) -> dict[str, str]:
        if node not in self._attributes:
            text = self._nodes.get(node, ("", ""))[1]
            self._attributes[node] = {key: unescape(value.strip('"')) for key, value in _ATTRIBUTE.findall(text)}
        return self._attributes[node]

    def of(self, node: str) -> dict[str, str]:
        """The description attached to a function, a global variable or an instruction."""
        attached = self.attributes(node)
        return self.attributes(attached["var"]) if "var" in attached else attached

    def integers(self, node: str) -> list[int]:
        return [int(item.split()[-1]) for item in self._items(node)]

    def places(self, node: str) -> list[tuple[str, int]]:
        """An instruction's file and line, and then those of the calls that it was inlined at."""
        found, place = [], self.of(node)
        while "scope" in place:
            found.append((self._file(self.attributes(place["scope"])), int(place.get("line", 0))))
            place = self.attributes(place.get("inlinedAt", ""))
        return found

    def function_of(self, place: str) -> dict[str, str]:
        """In which an instruction was written, wherever it has been inlined."""
        scope = self.of(place)
        while "scope" in scope and "spFlags" not in scope:
            scope = self.attributes(scope["scope"])
        return scope

    def is_compilers_own(self, place: str) -> bool:
        """Whether it is in a function that nobody wrote, such as the kernel that DPC++ puts around a lambda."""
        return "DIFlagArtificial" in self.function_of(place).get("flags", "")

    def is_library(self, scope: dict[str, str]) -> bool:
        return self._file(scope).startswith("/")

    def _file(self, scope: dict[str, str]) -> str:
        """The user's files are compiled by relative paths, and only they."""
        file = self.attributes(scope.get("file", ""))
        return posixpath.join(file.get("directory", "").removesuffix("."), file.get("filename", "/"))

    def parameter_types(self, function: dict[str, str]) -> list[str]:
        signature = self.attributes(function["type"])
        return [self.describe(node) for node in self._items(signature["types"])[1:]]

    def is_const(self, node: str) -> bool:
        while (tag := self.attributes(node).get("tag")) in _TRANSPARENT | {"DW_TAG_array_type"}:
            if tag == "DW_TAG_const_type":
                return True
            node = self.attributes(node).get("baseType", "null")
        return False

    def describe(self, node: str) -> str:
        """Adds the type and those it leads to to `layouts`, and returns its key there."""
        attributes = self.attributes(node)
        tag = attributes.get("tag")
        if tag in _TRANSPARENT or (tag == "DW_TAG_enumeration_type" and "baseType" in attributes):
            return self.describe(attributes.get("baseType", "null"))
        if node not in self.layouts:
            self.layouts[node] = Layout("void", "opaque", 1)  # ends the recursion through a list's `next`
            if attributes:
                self.layouts[node] = self._layout(attributes)
        return node

    def _layout(self, attributes: dict[str, str]) -> Layout:
        tag, name, size = attributes.get("tag"), attributes.get("name", ""), int(attributes.get("size", 8)) // 8
        if "encoding" in attributes and size <= 8:
            return Layout(name, "number", size, f"{_ENCODINGS.get(attributes['encoding'], 'u')}{size}")
        if name in {"Half", "BFloat16"} and self.is_library(attributes):  # PyTorch's
            name = "__half" if name == "Half" else BFLOAT
        if name == "__half":
            return Layout(name, "number", 2, "f2")
        if name in {"__nv_bfloat16", "__hip_bfloat16"}:
            return Layout(BFLOAT, "number", 2, "u2")
        if tag in _POINTERS:
            return Layout("pointer", "pointer", 8, element=self.describe(attributes.get("baseType", "null")))
        if tag == "DW_TAG_array_type":
            return Layout("array", "array", size, element=self.describe(attributes["baseType"]))
        if tag in _RECORDS and "elements" in attributes:
            fields = tuple(filter(None, map(self._field, map(self.attributes, self._items(attributes["elements"])))))
            if name.startswith("HIP_vector_type<") and (members := self._of_vector(attributes)):
                return Layout(name, "record", size, fields=members)
            if name.startswith("tuple<") and [field.name for field in fields] == ["__base_"]:
                return Layout(name, "record", size, fields=self._of_tuple(fields[0]), is_tuple=True)
            return Layout(name, "record", size, fields=fields)
        return Layout(name, "opaque", size)

    def _of_vector(self, vector: dict[str, str]) -> tuple[Field, ...]:
        """HIP's vectors keep their members in a union, which would be opaque."""
        element, count = (self.attributes(item) for item in self._items(vector.get("templateParams", "")) or ["", ""])
        if "type" not in element:
            return ()
        kind = self.describe(element["type"])
        names = "xyzw"[: int(count["value"].split()[-1])]
        return tuple(Field(name, 8 * index * self.layouts[kind].size, kind) for index, name in enumerate(names))

    def _of_tuple(self, base: Field) -> tuple[Field, ...]:
        """Thrust's tuple holds one base for each member, and each base holds its value."""
        holders = (field for field in self.layouts[base.type].fields if self.layouts[field.type].fields)
        return tuple(
            Field(str(index), holder.bit_offset, self.layouts[holder.type].fields[0].type)
            for index, holder in enumerate(holders)
        )

    def _field(self, member: dict[str, str]) -> Field | None:
        if member.get("tag") not in {"DW_TAG_member", "DW_TAG_inheritance"} or "Static" in member.get("flags", ""):
            return None
        bits = (int(member["size"]),) if "BitField" in member.get("flags", "") else ()
        return Field(member.get("name", ""), int(member.get("offset", 0)), self.describe(member["baseType"]), *bits)

    def _items(self, node: str) -> list[str]:
        return [item for item in self._nodes.get(node, ("", ""))[1].split(", ") if item]
