"""Puts the checker's calls around every access, branch and barrier of a lowered module. See checker/checker.h."""

import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntFlag

from porting_kit.engine import accessors, addresses, ir, loop_iterations, passes
from porting_kit.engine.ir import Instruction, Operand
from porting_kit.engine.local_variables import NAME_MARK, UNSET_MARK
from porting_kit.errors import BuildError
from porting_kit.recording.layout import Array, Site

_MOST_SITES = 0xFFFE
COPIES = tuple(f"@{space}mem{verb}" for space in ("", "llvm.") for verb in ("cpy", "move", "set"))
# The vendors' libraries that count on lanes in step, and read shared memory that they have not set.
_IN_STEP = {"cuda": ["/cub/"], "hip": ["/rocprim/", "/cub/"], "sycl": ["/oneapi/dpl/"]}
# What SYCL's built-ins tell the checker of the atomic or the barrier that follows.
_SCOPE_MARK, _FENCES_MARK = "@pk_scope_of_next", "@pk_barrier_fences"
_OF_BLOCK = Operand("i32", "2")  # as SPIR-V numbers the scopes. An atomic of HIP's keeps no wider one
# Their other calls to the checker. Those that have a site take it first.
_MARKS_WITH_SITE = {"@pk_atomic_order", "@pk_call_async_copy", "@pk_fails_spuriously"}
_ASYNC_COPY = "@pk_copy_async"  # CUDA's, which the runtime makes later as a write at this site
_OTHER_MARKS = {"@pk_order_stores", "@pk_uniform_argument", "@pk_uniform_bytes", "@pk_sub_group_fence"}
_OTHER_MARKS |= {"@pk_begin_async_copy", "@pk_end_async_copy", "@pk_await_async_copies"}
# The texture units check their own accesses, if they are given a site; see pk/texture_units.h.
TEXEL_READS = {"@pk_texture_fetch", "@pk_texture_sample", "@pk_texture_gather", "@pk_surface_read", "@pk_texel_read"}
TEXEL_WRITES = {"@pk_surface_write", "@pk_texel_write"}
_DECLARATIONS = """
declare void @pk_atomic_scope(i32, i32)
declare ptr @pk_access(ptr, ptr, i64, i64, i32)
declare void @pk_through_accessor(i32, ptr, i64, ptr, i64, i64, i64, i1 zeroext)
declare void @pk_unset_local(i32, i64)
declare void @pk_past_the_row(i32, i64)
declare void @pk_branch(i32, i1 zeroext)
declare void @pk_at_barrier(i32)
declare void @pk_in_iteration(i64)
declare void @pk_fence(i1 zeroext, i1 zeroext, i1 zeroext)
define internal void @pk.unless(i1 %right, ptr %report, i32 %site, i64 %index) alwaysinline {
  br i1 %right, label %done, label %wrong
wrong:
  call void %report(i32 %site, i64 %index)
  br label %done
done:
  ret void
}"""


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
    IN_STEP = 1024
    TEXEL = 2048


@dataclass(frozen=True)
class Checked:
    text: str
    sites: tuple[Site, ...]
    shared: tuple[Array, ...]


def instrument(
    module: ir.Module, names: list[str], optimise: passes.Optimiser, dialect: str, groups: str, vector_forms: set[str]
) -> Checked:
    """`groups` defines the kernels' `vector_forms`, which run the blocks that are not watched."""
    own = {item.symbol for items in (module.globals, module.functions, module.declarations) for item in items}
    needed = sorted(symbol for symbol in own & set(ir.symbols(groups)) if not symbol.startswith("@llvm."))
    declared = "".join(f"declare void {symbol}()\n" for symbol in sorted(vector_forms))
    module = accessors.marked(module) if dialect == "sycl" else module
    module = passes.inlined(
        module.plus(ir.read_module(declared + passes.keeping(needed))), "mem2reg,early-cse,adce", optimise
    )
    others = tuple(declaration for declaration in module.declarations if declaration.symbol not in vector_forms)
    checked = _Instrumenter(replace(module, declarations=others), names, dialect).checked()
    return replace(checked, text=checked.text + groups)


def without_marks(module: ir.Module) -> ir.Module:
    """For code that the checker does not watch."""
    marks = {_SCOPE_MARK, _FENCES_MARK, *_MARKS_WITH_SITE, *_OTHER_MARKS}
    return module.with_functions(
        function.with_body(own for own in function.body if own.callee not in marks or own.result)
        if marks & function.references
        else function
        for function in module.functions
    )


def listing(shared: Sequence[ir.Global]) -> str:
    """A function that tells the runtime where the calling thread has these variables."""
    calls = (f"  call void @pk_note_shared(ptr {own.symbol}, i64 {ir.size_of(own.type)})\n" for own in shared)
    return f"declare void @pk_note_shared(ptr, i64)\ndefine void @pk_list_shared() {{\n{''.join(calls)}  ret void\n}}\n"


class _Instrumenter:
    def __init__(self, module: ir.Module, names: list[str], dialect: str) -> None:
        self._module, self._names, self._dialect = module, names, dialect
        self._debug, self._types = ir.DebugInfo(module.metadata), ir.Types(module)
        self._globals = {variable.symbol: variable for variable in module.globals}
        self._barriers = {"@pk_barrier", "@pk_meet_mask"} if dialect == "sycl" else {"@pk_barrier"}
        self._sites: list[Site] = []
        self._rows: list[str] = []
        self._has_fences = False
        self._defined: dict[str, Instruction] = {}
        self._arrays: dict[str, str] = {}
        self._confirmed: set[str] = set()
        self._scope: Operand | None = None

    def checked(self) -> Checked:
        module = self._module.with_functions(map(self._instrumented, self._module.functions))
        if len(self._sites) > _MOST_SITES:
            raise BuildError(f"the device code has more than {_MOST_SITES} accesses and branches, too many to check")
        shared = [variable for variable in module.globals if variable.is_thread_local and variable.value]
        lines = [
            module.without_debug_info().text(),
            _DECLARATIONS,
            "declare void @pk_order_stores(i1 zeroext)"
            * ("@pk_order_stores" not in {own.symbol for own in module.declarations}),
            f"@pk_sites = constant [{len(self._rows)} x {{ i32, i32 }}] [{', '.join(self._rows)}]",
            f"@pk_site_count = constant i32 {len(self._rows)}",
            listing(shared),
        ]
        arrays = (
            self._array(self._debug.of(variable.node).get("name", "local memory"), variable.type) for variable in shared
        )
        return Checked("\n".join(lines), tuple(self._sites), tuple(arrays))

    def _instrumented(self, function: ir.Function) -> ir.Function:
        if self._dialect == "sycl":
            function = loop_iterations.counted(function, self._barriers, "@pk_in_iteration")
        every = function.body
        self._defined = {instruction.result: instruction for instruction in every}
        self._has_fences = any(instruction.operation == "fence" for instruction in every)
        self._arrays = {
            instruction.call.arguments[0].value: self._name(instruction)
            for instruction in every
            if instruction.callee == NAME_MARK
        }
        self._confirmed = addresses.confirmed(every, self._defined)
        return function.with_body(new for instruction in every for new in self._rewritten(instruction))

    def _name(self, mark: Instruction) -> str:
        return self._names[int(mark.call.arguments[1].value)]

    def _rewritten(self, instruction: Instruction) -> list[Instruction]:
        if instruction.operation in {"fence", "load"} and "seq_cst" in instruction.rest.replace(",", " ").split():
            return [
                *ir.code(f"call void @pk_order_stores(i1 {int(not instruction.scope)})"),
                *self._checked(instruction),
            ]
        return self._checked(instruction)

    def _checked(self, instruction: Instruction) -> list[Instruction]:
        if access := instruction.access:
            value = Operand(access.type, access.value) if access.value else None
            size = str(self._types[access.type].size)
            return self._access(instruction, access.pointer, size, self._traits(instruction, access), value)
        match instruction.operation, instruction.callee:
            case "fence", _:
                order = instruction.rest.split()[-1]
                facts = (f"i1 {int(fact)}" for fact in (not instruction.scope, order != "release", order != "acquire"))
                return [*ir.code(f"call void @pk_fence({', '.join(facts)})"), instruction]
            case _, callee if callee in _MARKS_WITH_SITE:
                site = self._site(instruction, "atomic")
                return [Instruction.read(instruction.text.replace(f"{callee}(i32 0", f"{callee}(i32 {site}"))]
            case _, callee if callee == _ASYNC_COPY:
                site = self._site(instruction, "write", Trait.WRITES)
                return [Instruction.read(instruction.text.replace("(i32 noundef 0,", f"(i32 {site},", 1))]
            case _, callee if callee in TEXEL_READS or callee in TEXEL_WRITES:
                kind, traits = (
                    ("read", Trait.READS | Trait.TEXEL)
                    if callee in TEXEL_READS
                    else ("write", Trait.WRITES | Trait.WHOLE)
                )
                return [instruction.with_pointer("-1", str(self._site(instruction, kind, traits, size=1)))]
            case "br", _ if instruction.targets[1:] and self._is_users(instruction):
                return [
                    *ir.code(f"call void @pk_branch(i32 {self._site(instruction, 'branch')}, {instruction.items[0]})"),
                    instruction,
                ]
            case _, callee if callee in self._barriers:
                return [*ir.code(f"call void @pk_at_barrier(i32 {self._site(instruction, 'barrier')})"), instruction]
            case _, accessors.MARK:
                return ir.code(f"{instruction.result} = getelementptr i8, {instruction.call.arguments[0]}, i64 0")
            case _, callee if callee == _SCOPE_MARK:
                self._scope = instruction.call.arguments[0]
                return []
            case _, callee if callee == NAME_MARK or (
                callee == UNSET_MARK and instruction.call.arguments[0].value == "true"
            ):
                return []
            case _, callee if callee == UNSET_MARK:
                site = self._site(instruction, "read", array=Array(self._name(instruction), (), 0))
                was_set = instruction.call.arguments[0]
                return ir.code(f"call void @pk.unless({was_set}, ptr @pk_unset_local, i32 {site}, i64 0)")
            case _, callee if callee.startswith(COPIES) and instruction.note("dbg"):
                return self._copy(instruction)
        return [instruction]

    def _traits(self, instruction: Instruction, access: ir.Access) -> int:
        if instruction.operation in {"atomicrmw", "cmpxchg"}:
            return Trait.READS | Trait.WRITES | Trait.ATOMIC | Trait.EXCHANGES * instruction.exchanges
        traits = Trait.VOLATILE * ("volatile" in instruction.flags) | Trait.ATOMIC * ("atomic" in instruction.flags)
        traits |= Trait.FENCED * (self._has_fences and "volatile" in instruction.flags)
        if instruction.operation == "store":
            return traits | Trait.WRITES
        return traits | Trait.READS | Trait.LENIENT * (access.pointer in self._confirmed)

    def _copy(self, instruction: Instruction) -> list[Instruction]:
        to, source, size = instruction.call.arguments[:3]
        if source.type != "ptr":
            is_fill = source.value in self._defined and "@pk_scratch_fill" in self._defined[source.value].symbols
            return (
                [instruction]
                if is_fill
                else self._access(instruction, to.value, size.value, Trait.WRITES | Trait.WHOLE)
            )
        *reading, instruction = self._access(
            instruction, source.value, size.value, Trait.READS | Trait.WHOLE, last=True
        )
        checked = Operand("ptr", reading[-1].result) if reading else source
        return [*reading, *self._access(instruction, to.value, size.value, Trait.WRITES | Trait.WHOLE, checked)]

    def _access(
        self,
        instruction: Instruction,
        pointer: str,
        size: str,
        traits: int,
        value: Operand | None = None,
        last: bool = False,
    ) -> list[Instruction]:
        """What checks it, and then the instruction with the address that the check gives."""
        scope = None
        if traits & Trait.ATOMIC:
            scope, self._scope = self._scope or (_OF_BLOCK if instruction.scope else None), None
        base, array, object_bytes = addresses.base(pointer, self._defined), None, 0
        variable, origin = self._globals.get(base), self._defined.get(base)
        if origin and origin.operation == "alloca":
            if base not in self._arrays:
                return [instruction]
            array, traits = self._array(self._arrays[base], origin.items[0]), traits | Trait.LOCAL
            object_bytes = self._types[origin.items[0]].size
        elif variable and not variable.is_thread_local and (variable.constant or base.startswith("@_ZZ")):
            array = self._array(self._debug.of(variable.node).get("name", "a constant"), variable.type)
            object_bytes = self._types[variable.type].size
        if not instruction.note("dbg") or (variable and base.startswith("@pk_") and base != "@pk_dynamic_shared"):
            return [instruction]  # the engine's own
        kind = "atomic" if traits & Trait.ATOMIC else "write" if traits & Trait.WRITES else "read"
        traits |= Trait.NAMED * bool(variable) | Trait.IN_STEP * self._is_in_step(instruction)
        site = self._site(instruction, kind, traits, object_bytes, array, int(size) if size.isdecimal() else 1)
        lines, bits = self._as_bits(value, f"%bits.{site}")
        lines += [f"call void @pk_atomic_scope(i32 {site}, {scope})"] if scope else []
        if origin and origin.callee == accessors.MARK:
            accessor = ", ".join(map(str, origin.call.arguments))
            lines.append(f"call void @pk_through_accessor(i32 {site}, ptr {pointer}, i64 {size}, {accessor})")
        for index, extent in addresses.inner_indices(pointer, self._defined, self._types) if size != "0" else ():
            row = self._site(instruction, kind, array=Array("", (extent,), 1))
            lines.append(f"%within.{row} = icmp ult i64 {index}, {extent}")
            lines.append(f"call void @pk.unless(i1 %within.{row}, ptr @pk_past_the_row, i32 {row}, i64 {index})")
        lines.append(
            f"%checked.{site} = call ptr @pk_access(ptr {pointer}, ptr {base}, i64 {size}, i64 {bits}, i32 {site})"
        )
        return [*ir.code(*lines), instruction.with_pointer(pointer, f"%checked.{site}", last)]

    def _as_bits(self, value: Operand | None, name: str) -> tuple[list[str], str]:
        if value is None or not ir.is_scalar(value.type) or (width := 8 * self._types[value.type].size) > 64:
            return [], "0"
        if value.type == "ptr":
            return [f"{name} = ptrtoint {value} to i64"], name
        widen = "zext" if width < 64 else "bitcast"
        narrow = value.type if value.type.startswith("i") else f"i{width}"
        return [f"{name}.own = bitcast {value} to {narrow}", f"{name} = {widen} {narrow} {name}.own to i64"], name

    def _array(self, name: str, kind: str) -> Array:
        extents = []
        while (length := self._types[kind].length) is not None:
            extents.append(length)
            kind = self._types[kind].parts[0]
        return Array(name, tuple(extents), self._types[kind].size)

    def _is_users(self, instruction: Instruction) -> bool:
        places = self._debug.places(instruction.note("dbg"))
        return bool(places) and not os.path.isabs(places[0][0])  # noqa: PTH117

    def _is_in_step(self, instruction: Instruction) -> bool:
        """Not a header's operator or copy that the user's code calls for itself, nor a functor of the user's."""
        files = (file for file, _ in self._debug.places(instruction.note("dbg")))
        return any(own in file for file in itertools.takewhile(os.path.isabs, files) for own in _IN_STEP[self._dialect])

    def _site(
        self,
        instruction: Instruction,
        kind: str,
        traits: int = 0,
        object_bytes: int = 0,
        array: Array | None = None,
        size: int = 0,
    ) -> int:
        """What a library does is put at the user's line that called it."""
        own = (place for place in self._debug.places(instruction.note("dbg")) if not os.path.isabs(place[0]))  # noqa: PTH117
        file, line = next(own, ("", 0))
        self._sites.append(Site(os.path.normpath(file), line, kind, size, bool(traits & Trait.VOLATILE), array))
        self._rows.append(f"{{ i32, i32 }} {{ i32 {int(traits)}, i32 {object_bytes} }}")
        return len(self._sites) - 1
