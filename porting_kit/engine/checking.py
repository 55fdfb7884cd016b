"""Puts the checker's calls around every access, branch and barrier of a lowered module. See checker/checker.h."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from enum import IntFlag

from porting_kit.engine import addresses, ir, passes
from porting_kit.engine.debug_info import DebugInfo
from porting_kit.engine.instructions import Instruction, Operand, operand
from porting_kit.errors import BuildError
from porting_kit.recording.layout import Array, Site

_MOST_SITES = 0xFFFE
_NAME_MARK, _UNSET_MARK = "@pk.names", "@pk.unset"
_LOAD = re.compile(r"  (%\d+) = load \w+, ptr (%\d+),.*(, !dbg !\d+)")
# Those that do not give a variable's address away.
_PLAIN_USE = re.compile(
    r"(?:= load \w+|^  store \w+ [^,]*), ptr (%\d+),|#dbg_declare\(ptr (%\d+),"
    r"|lifetime\S*\(i64 \d+, ptr (%\d+)|^  (%\d+) = alloca",
    re.MULTILINE,
)
_DECLARATIONS = """
declare ptr @pk_access(ptr, ptr, i64, i64, i32)
declare void @pk_unset_local(i32, i64)
declare void @pk_past_the_row(i32, i64)
declare void @pk_branch(i32, i1 zeroext)
declare void @pk_at_barrier(i32)
declare void @pk_fence(i1 zeroext)
declare void @pk_note_shared(ptr, i64)
define internal void @pk.unless(i1 %right, ptr %report, i32 %site, i64 %index) alwaysinline {
  br i1 %right, label %done, label %wrong
wrong:
  call void %report(i32 %site, i64 %index)
  br label %done
done:
  ret void
}"""
MARKS = f"declare void {_NAME_MARK}(ptr, i32)\ndeclare void {_UNSET_MARK}(i1, i32) memory(inaccessiblemem: write)\n"


class Trait(IntFlag):
    READS = 1
    WRITES = 2
    ATOMIC = 4
    EXCHANGES = 8
    VOLATILE = 16
    LENIENT = 32
    WHOLE = 64
    LOCAL = 128
    FENCED = 256
    NAMED = 512


@dataclass(frozen=True)
class Checked:
    text: str
    sites: tuple[Site, ...]
    shared: tuple[Array, ...]


def mark_locals(function: ir.Function, debug: DebugInfo, names: list[str]) -> None:
    """While variables are still in memory: names each local array, and notes whether each plain variable has been set.

    A mark's last argument is a place in `names`.
    """
    if debug.is_library(debug.of(function.header)):
        return
    text = "\n".join(function.body)
    types = dict(re.findall(r"^  (%\d+) = alloca (.*), align \d+$", text, re.MULTILINE))
    described = {slot: debug.attributes(node) for slot, node in re.findall(r"#dbg_declare\(ptr (%\d+), (!\d+)", text)}
    declared = {
        slot: each["name"] for slot, each in described.items() if slot in types and "name" in each and "arg" not in each
    }
    plain, every = Counter("".join(each) for each in _PLAIN_USE.findall(text)), Counter(re.findall(r"%\d+", text))
    flags = {slot: f"%set.{slot[1:]}" for slot in declared if plain[slot] == every[slot]}
    # Lanes with nothing to give pass an unset value to a shuffle, as CUDA's own guide does.
    shuffled = set(re.findall(r"%\d+", "".join(re.findall(r" call .*@_Z\w*shfl.*", text))))
    body = [f"  {flag} = alloca i1" for flag in flags.values()]

    def name(slot: str) -> str:
        names.append(declared[slot])
        return f"i32 {len(names) - 1}"

    for number, line in enumerate(function.body):
        body.append(line)
        if (found := re.search(r"#dbg_declare\(ptr (%\d+),", line)) and found[1] in declared:
            if found[1] in flags:
                body.append(f"  store i1 false, ptr {flags[found[1]]}")
            elif types[found[1]].startswith("["):
                body.append(f"  call void {_NAME_MARK}(ptr {found[1]}, {name(found[1])})")
        elif (found := re.match(r"  store .*, ptr (%\d+),", line)) and found[1] in flags:
            body.append(f"  store i1 true, ptr {flags[found[1]]}")
        elif (found := _LOAD.match(line)) and found[2] in flags and found[1] not in shuffled:
            body.append(f"  %was.{number} = load i1, ptr {flags[found[2]]}")
            body.append(f"  call void {_UNSET_MARK}(i1 %was.{number}, {name(found[2])}){found[3]}")
    function.body = body


def instrument(text: str, names: list[str], optimise: passes.Optimiser) -> Checked:
    module = passes.inlined(re.sub(r"@(malloc|free)\(", r"@pk_device_\1(", text), "mem2reg,early-cse,adce", optimise)
    return _Instrumenter(module, names).checked()


class _Instrumenter:
    def __init__(self, module: ir.Module, names: list[str]) -> None:
        self._module, self._names = module, names
        self._debug, self._types = DebugInfo(module.other), passes.Types(module)
        self._globals = {each.symbol: each for each in module.globals}
        self._sites: list[Site] = []
        self._rows: list[str] = []
        self._has_fences = False
        self._defined: dict[str, Instruction] = {}
        self._arrays: dict[str, str] = {}
        self._confirmed: set[str] = set()

    def checked(self) -> Checked:
        module = self._module
        lines = [line for line in module.other if not line.startswith("; ")]
        lines += [each.line for each in module.globals]
        for function in module.functions:
            lines += [function.header, *self._body(function), "}"]
        if len(self._sites) > _MOST_SITES:
            raise BuildError(f"the device code has more than {_MOST_SITES} accesses and branches, too many to check")
        shared = [each for each in module.globals if "thread_local" in each.prefix and not each.declared_only]
        lines += [
            _DECLARATIONS,
            f"@pk_sites = constant [{len(self._rows)} x {{ i32, i32 }}] [{', '.join(self._rows)}]",
            f"@pk_site_count = constant i32 {len(self._rows)}",
            "define void @pk_list_shared() {",
            *(f"  call void @pk_note_shared(ptr {each.symbol}, i64 {self._types[each.type].size})" for each in shared),
            "  ret void\n}\n",
        ]
        arrays = (self._array(self._debug.of(each.rest).get("name", ""), each.type) for each in shared)
        return Checked("\n".join(lines), tuple(self._sites), tuple(arrays))

    def _body(self, function: ir.Function) -> list[str]:
        read = [(line, Instruction.read(line)) for line in function.body]
        every = [each for _, each in read if each]
        self._defined = {each.result: each for each in every}
        self._has_fences = any(each.operation == "fence" for each in every)
        self._arrays = {each.call[2][0].value: self._name(each) for each in every if each.callee == _NAME_MARK}
        self._confirmed = {operand(each.items[0]).value for each in every if each.operation == "cmpxchg"}
        return [new for line, each in read for new in (self._rewritten(line, each) if each else [line])]

    def _name(self, mark: Instruction) -> str:
        return self._names[int(mark.call[2][1].value)]

    def _rewritten(self, line: str, each: Instruction) -> list[str]:
        traits = Trait.VOLATILE * ("volatile" in each.flags) | Trait.ATOMIC * ("atomic" in each.flags)
        traits |= Trait.FENCED * (self._has_fences and "volatile" in each.flags)
        match each.operation, each.callee:
            case "load", _:
                pointer = operand(re.sub(r" (monotonic|acquire|seq_cst)$", "", each.items[1])).value
                traits |= Trait.READS | Trait.LENIENT * (pointer in self._confirmed)
                return self._access(line, each, pointer, str(self._types[each.items[0]].size), traits)
            case "store", _:
                value, pointer = (
                    operand(each.items[0]),
                    operand(re.sub(r" (monotonic|release|seq_cst)$", "", each.items[1])).value,
                )
                return self._access(
                    line, each, pointer, str(self._types[value.type].size), traits | Trait.WRITES, value
                )
            case (("atomicrmw" | "cmpxchg"), _):
                pointer = each.items[0].partition("ptr ")[2]
                value = operand(re.sub(r"( monotonic)+$", "", each.items[1 + (each.operation == "cmpxchg")]))
                exchanges = each.operation == "cmpxchg" or each.rest.startswith("xchg")
                traits = Trait.READS | Trait.WRITES | Trait.ATOMIC | Trait.EXCHANGES * exchanges
                return self._access(line, each, pointer, str(self._types[value.type].size), traits, value)
            case "fence", _:
                return [f"  call void @pk_fence(i1 {str('syncscope' not in each.rest).lower()})", line]
            case "br", _ if len(each.items) == 3 and self._is_users(each):
                return [f"  call void @pk_branch(i32 {self._site(each, 'branch')}, {each.items[0]})", line]
            case _, "@pk_barrier":
                return [f"  call void @pk_at_barrier(i32 {self._site(each, 'barrier')})", line]
            case _, callee if callee == _NAME_MARK or (callee == _UNSET_MARK and each.call[2][0].value == "true"):
                return []
            case _, callee if callee == _UNSET_MARK:
                site = self._site(each, "read", array=Array(self._name(each), (), 0))
                return [f"  call void @pk.unless({each.call[2][0]}, ptr @pk_unset_local, i32 {site}, i64 0)"]
            case _, callee if re.match(r"@(llvm\.)?mem(cpy|move|set)\b", callee) and "!dbg" in each.notes:
                return self._copy(line, each)
        return [line]

    def _copy(self, line: str, each: Instruction) -> list[str]:
        to, source, size = each.call[2][:3]
        if source.type != "ptr":
            is_fill = source.value in self._defined and "@pk_scratch_fill" in self._defined[source.value].rest
            return [line] if is_fill else self._access(line, each, to.value, size.value, Trait.WRITES | Trait.WHOLE)
        *reading, line = self._access(line, each, source.value, size.value, Trait.READS | Trait.WHOLE, last=True)
        checked = Operand("ptr", reading[-1].split()[0]) if reading else source
        return [*reading, *self._access(line, each, to.value, size.value, Trait.WRITES | Trait.WHOLE, checked)]

    def _access(
        self,
        line: str,
        each: Instruction,
        pointer: str,
        size: str,
        traits: int,
        value: Operand | None = None,
        last: bool = False,
    ) -> list[str]:
        """The lines that check it, and then `line` with the address that the check gives."""
        base, array, object_bytes = addresses.base(pointer, self._defined), None, 0
        variable, origin = self._globals.get(base), self._defined.get(base)
        if origin and origin.operation == "alloca":
            if base not in self._arrays:
                return [line]
            array, traits = self._array(self._arrays[base], origin.items[0]), traits | Trait.LOCAL
            object_bytes = self._types[origin.items[0]].size
        elif variable and "thread_local" not in variable.prefix and (variable.constant or base.startswith("@_ZZ")):
            array = self._array(self._debug.of(variable.rest).get("name", "a constant"), variable.type)
            object_bytes = self._types[variable.type].size
        if "!dbg" not in each.notes or (variable and base.startswith("@pk_") and base != "@pk_dynamic_shared"):
            return [line]  # the engine's own
        kind = "atomic" if traits & Trait.ATOMIC else "write" if traits & Trait.WRITES else "read"
        traits |= Trait.NAMED * bool(variable)
        site = self._site(each, kind, traits, object_bytes, array, int(size) if size.isdecimal() else 1)
        lines, bits = self._as_bits(value, f"%bits.{site}")
        for index, extent in addresses.inner_indices(pointer, self._defined) if size != "0" else ():
            row = self._site(each, kind, array=Array("", (extent,), 1))
            lines.append(f"  %within.{row} = icmp ult i64 {index}, {extent}")
            lines.append(f"  call void @pk.unless(i1 %within.{row}, ptr @pk_past_the_row, i32 {row}, i64 {index})")
        lines.append(
            f"  %checked.{site} = call ptr @pk_access(ptr {pointer}, ptr {base}, i64 {size}, i64 {bits}, i32 {site})"
        )
        places = [found.span() for found in re.finditer(rf"(?<= ){re.escape(pointer)}(?=[, )])", line)]
        start, end = places[-1 if last or each.operation == "store" else 0]
        return [*lines, f"{line[:start]}%checked.{site}{line[end:]}"]

    def _as_bits(self, value: Operand | None, name: str) -> tuple[list[str], str]:
        if value is None or value.type[0] in "%{[<" or (width := 8 * self._types[value.type].size) > 64:
            return [], "0"
        if value.type == "ptr":
            return [f"  {name} = ptrtoint {value} to i64"], name
        widen = "zext" if width < 64 else "bitcast"
        narrow = value.type if value.type.startswith("i") else f"i{width}"
        return [f"  {name}.own = bitcast {value} to {narrow}", f"  {name} = {widen} {narrow} {name}.own to i64"], name

    def _array(self, name: str, kind: str) -> Array:
        extents = []
        while kind.startswith("["):
            extents.append(int(kind[1:].partition(" ")[0]))
            kind = self._types[kind].parts[0]
        return Array(name, tuple(extents), self._types[kind].size)

    def _is_users(self, each: Instruction) -> bool:
        places = self._debug.places(each.notes)
        return bool(places) and not os.path.isabs(places[0][0])  # noqa: PTH117

    def _site(
        self,
        each: Instruction,
        kind: str,
        traits: int = 0,
        object_bytes: int = 0,
        array: Array | None = None,
        size: int = 0,
    ) -> int:
        """What a library does is put at the user's line that called it."""
        own = (place for place in self._debug.places(each.notes) if not os.path.isabs(place[0]))  # noqa: PTH117
        file, line = next(own, ("", 0))
        self._sites.append(Site(os.path.normpath(file), line, kind, size, bool(traits & Trait.VOLATILE), array))
        self._rows.append(f"{{ i32, i32 }} {{ i32 {int(traits)}, i32 {object_bytes} }}")
        return len(self._sites) - 1
