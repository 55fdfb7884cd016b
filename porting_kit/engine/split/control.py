"""Writes a kernel's control flow for a group of lanes.

A branch that they share stays a branch. Any other narrows a mask of the lanes that are at work, which is never empty.
"""

from porting_kit.engine.ir import Operand
from porting_kit.engine.split.barriers import Barriers
from porting_kit.engine.split.flow import Block, Flow, Unsuited
from porting_kit.engine.split.lanes import Lanes
from porting_kit.engine.split.uniformity import Uniformity
from porting_kit.engine.split.values import ALL_LANES, KeptMask, Values

DECLARATIONS = """
@pk_group_waits = external dso_local thread_local(localexec) global i32
@pk_group_votes = external dso_local thread_local(localexec) global [2 x i32]
declare void @pk_group_thread(i32, i32, i32, i64)
declare void @pk_texture_sample_lanes(i64, i64, i32, ptr, ptr, ptr, ptr, ptr, i32, ptr)
declare ptr @pk_group_frame(i64)"""


class ControlFlowWriter:
    def __init__(self, flow: Flow, shapes: Uniformity, in_shared: set[str]) -> None:
        self._flow, self._shapes, self._out = flow, shapes, Values(shapes)
        self._lanes = Lanes(flow, self._out, in_shared)
        self._written: set[str] = set()
        # A phi is a variable in memory here, which LLVM puts back in registers: a scalar, a vector or both.
        self._slots = {
            phi.result: (self._out.slot(phi.type), self._out.slot(self._out.wide(phi.type)))
            for block in flow.blocks.values()
            for phi in block.phis
        }
        self._barriers = Barriers(flow, self._out)
        self._has_barrier = self._barriers.are_in(flow.blocks)
        self._over_the_grid = _grid_stride_loops(flow, shapes)
        self._striding = set() if self._has_barrier else self._over_the_grid
        self.waits = self._has_barrier or bool(self._striding)

    def function(self, name: str, is_full: bool) -> list[str]:
        """With `is_full`, every lane has a thread."""
        out = self._out
        waits = self.waits
        if waits:
            token = out.let("call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)")
            frame = out.let(f"call ptr @pk_group_frame(i64 {out.let('call i64 @llvm.coro.size.i64()')})")
            out.do(f"%handle = call ptr @llvm.coro.begin(token {token}, ptr {frame})")
        at_work = out.let(f"icmp slt {out.wide('i32')} {out.steps('i32')}, {out.splat('i32', '%lanes')}")
        self._barriers.begin()
        self._region(next(iter(self._flow.blocks)), "", ALL_LANES if is_full else at_work)
        ending = ["  br label %leave", "never:", "  unreachable", "leave:"]
        ending += (
            ["  call i1 @llvm.coro.end(ptr %handle, i1 false, token none)", "  ret ptr %handle"]
            if waits
            else ["  ret ptr null"]
        )
        header = f"define internal ptr {name}(ptr %arguments, i32 %x, i32 %y, i32 %z, i32 %lanes) nounwind"
        return [f"{header}{' presplitcoroutine' * waits} {{", *out.slots, *out.lines, *ending, "}"]

    def _region(self, name: str, stop: str, mask: str) -> None:
        while name != stop:
            name = self._loop(name, mask) if name in self._flow.latches else self._block(name, mask)

    def _loop(self, header: str, mask: str) -> str:
        """Returns its exit."""
        out, latch = self._out, self._flow.blocks[self._flow.latches[header]]
        top, done, still_in = out.label(), out.label(), KeptMask(out, opaque=header in self._striding)
        divergent, leaving = latch.name in self._shapes.divergent, self._flow.joins[latch.name]
        self._barriers.enter_loop(inside := self._flow.controlled_by(latch.name))
        still_in.keep(mask)
        memory, outer = self._lanes.memory, self._lanes.memory.reach
        waits = header not in self._over_the_grid and self._barriers.are_in(inside)
        memory.reach = "stride" if header in self._striding else None if waits else "strides"
        out.do(f"br label {top}")
        out.begin(top)
        mask = still_in.recall() if divergent else mask
        if header != latch.name:
            self._region(self._block(header, mask), latch.name, mask)
            if latch.name in self._flow.latches:
                raise Unsuited("its loops are unstructured")
        self._body(latch, mask)
        memory.reach = outer
        if divergent:
            staying, left = self._divide(latch, mask)[:: 1 if latch.successors[0] == header else -1]
            self._pass(latch.name, leaving, left)
            self._pass(latch.name, header, staying)
            still_in.keep(staying)
            again = out.label()
            out.do(f"br i1 {out.any(staying)}, label {again}, label {done}")
            out.begin(again)
            if header in self._striding:
                self._barriers.give_way()  # so that the block's other groups use the memory next to this one's
            out.do(f"br label {top}")
            out.begin(done)
            return leaving
        again = out.label()
        targets = ", ".join(f"label {again if successor == header else done}" for successor in latch.successors)
        out.do(f"br i1 {out.scalar(Operand('i1', latch.condition))}, {targets}")
        out.begin(again)
        self._pass(latch.name, header, mask)
        out.do(f"br label {top}")
        out.begin(done)
        self._pass(latch.name, leaving, mask)
        return leaving

    def _block(self, name: str, mask: str) -> str:
        """With all that its branch decides on. Returns the block at which that ends."""
        out, block = self._out, self._flow.blocks[name]
        if self._flow.header_of(name):
            raise Unsuited("its loops are unstructured")
        self._body(block, mask)
        join = self._flow.joins.get(name, "")
        if not block.condition:
            self._pass(name, join, mask)
        elif name in self._shapes.divergent:
            arms = list(zip(block.successors, self._divide(block, mask), strict=True))
            for successor, own in sorted(arms, key=lambda arm: arm[0] != join):
                if successor == join:
                    self._pass(name, join, own)
                else:
                    taken, after = out.label(), out.label()
                    out.do(f"br i1 {out.any(own)}, label {taken}, label {after}")
                    may_owe = self._barriers.may_owe
                    known = out.only_lanes.get((block.condition, successor == block.successors[0]))
                    self._arm(taken, name, successor, known if known and mask == ALL_LANES else own, after)
                    self._barriers.may_owe |= may_owe
                    out.begin(after)
        else:
            first, second, after = out.label(), out.label(), out.label()
            out.do(f"br i1 {out.scalar(Operand('i1', block.condition))}, label {first}, label {second}")
            before, by_either = self._barriers.may_owe, False
            for label, successor in zip((first, second), block.successors, strict=True):
                self._barriers.may_owe = before
                self._arm(label, name, successor, mask, after)
                by_either |= self._barriers.may_owe
            self._barriers.may_owe = by_either
            out.begin(after)
        return join

    def _arm(self, label: str, origin: str, first: str, mask: str, after: str) -> None:
        self._out.begin(label)
        self._pass(origin, first, mask)
        self._region(first, self._flow.joins[origin], mask)
        self._out.do(f"br label {after}")

    def _divide(self, block: Block, mask: str) -> tuple[str, str]:
        """The lanes for which its condition holds, and the others."""
        out = self._out
        taking = out.both(mask, out.vector(Operand("i1", block.condition)))
        return taking, out.let(f"xor {out.mask_type} {mask}, {taking}")

    def _pass(self, origin: str, target: str, mask: str) -> None:
        """Gives the phis of `target` what these lanes bring from `origin`."""
        out = self._out
        for phi in (phi for phi in (self._flow.blocks[target].phis if target else ()) if origin in phi.incoming):
            given, stride = Operand(phi.type, phi.incoming[origin]), self._shapes.of(phi.result)
            scalar, vector = self._slots[phi.result]
            if stride is not None:
                out.do(f"store {phi.type} {out.scalar(given)}, ptr {scalar}")
            if stride != 0:
                value = out.vector(given)
                if self._shapes.blends(target, phi) and self._flow.latches.get(target) != origin:
                    value = out.choose(mask, phi.type, value, out.let(f"load {out.wide(phi.type)}, ptr {vector}"))
                out.do(f"store {out.wide(phi.type)} {value}, ptr {vector}")

    def _body(self, block: Block, mask: str) -> None:
        out = self._out
        if block.name in self._written:
            raise Unsuited("its branches are unstructured")
        self._written.add(block.name)
        for phi in block.phis:
            stride = self._shapes.of(phi.result)
            forms = [(out.scalars, phi.type, stride is not None), (out.vectors, out.wide(phi.type), stride != 0)]
            for (names, kind, has), slot in zip(forms, self._slots[phi.result], strict=True):
                if has:
                    names[phi.result] = out.let(f"load {kind}, ptr {slot}")
                    out.do(f"store {kind} undef, ptr {slot}")  # or it would be kept for the next time round
            if stride and phi.type == "i32":  # cheaper to work out again than to keep
                first = out.splat("i32", out.scalars[phi.result])
                out.vectors[phi.result] = out.let(f"add {out.wide('i32')} {first}, {out.steps('i32', stride)}")
        for instruction in block.body:
            if instruction.callee == "@pk_barrier":
                self._barriers.arrive(instruction, mask)
            else:
                self._barriers.ahead_of(instruction)
                self._lanes.write(instruction, mask)


def _grid_stride_loops(flow: Flow, shapes: Uniformity) -> set[str]:
    """By their headers: those that move the thread's index on by what is worked out from the grid's size."""
    far: set[str] = set()
    for instruction in flow.instructions:
        if "@pk_grid_size" in instruction.symbols or (
            instruction.operation != "load" and far.intersection(instruction.values)
        ):
            far.add(instruction.result)
    return {
        header
        for header, latch in flow.latches.items()
        if any(shapes.of(phi.result) and phi.incoming.get(latch) in far for phi in flow.blocks[header].phis)
    }
