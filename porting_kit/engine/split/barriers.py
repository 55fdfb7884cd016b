"""Writes a group's barriers. To wait, it suspends as a coroutine, so LLVM keeps only what lives across the cut.

A group only counts a barrier as it comes to it, and waits for all that it owes when it next uses memory. So the groups
that sit out the steps of a reduction are resumed once, or never.
"""

from collections.abc import Iterable

from porting_kit.engine.ir import Instruction
from porting_kit.engine.split import operations
from porting_kit.engine.split.flow import Flow
from porting_kit.engine.split.values import Values

_OF_THE_THREAD = frozenset({"@pk_thread_index", "@pk_block_index", "@pk_block_size", "@pk_grid_size", "@pk_warp_size"})


class Barriers:
    """`may_owe` says whether a barrier may lie behind the point being written, with no wait since."""

    def __init__(self, flow: Flow, out: Values) -> None:
        self._flow, self._out, self._owed = flow, out, out.slot("i32")
        self.may_owe = False

    def are_in(self, blocks: Iterable[str]) -> bool:
        return any(own.callee == "@pk_barrier" for name in blocks for own in self._flow.blocks[name].body)

    def begin(self) -> None:
        self._out.do(f"store i32 0, ptr {self._owed}")

    def enter_loop(self, blocks: Iterable[str]) -> None:
        if self.are_in(blocks):
            self.may_owe = True
        else:
            self._wait()

    def ahead_of(self, instruction: Instruction) -> None:
        if _has_effect(instruction):
            self._wait()

    def arrive(self, barrier: Instruction, mask: str) -> None:
        out, vote = self._out, barrier.call.arguments[0]
        if vote.value != "0":
            self._wait()  # or the votes would count at an earlier barrier
            votes = out.both(mask, out.let(f"icmp ne {out.wide('i32')} {out.vector(vote)}, zeroinitializer"))
            count = out.let(f"trunc i64 {out.let(f'call i64 @llvm.ctpop.i64(i64 {out.bits(votes)})')} to i32")
            total = out.let(f"add i32 {out.let('load i32, ptr @pk_group_votes')}, {count}")
            out.do(f"store i32 {total}, ptr @pk_group_votes")
        if vote.value != "0" or barrier.result in self._flow.used:
            self._wait()
            self.give_way()
            out.scalars[barrier.result] = out.let("load i32, ptr getelementptr (i32, ptr @pk_group_votes, i64 1)")
        else:
            owed = out.let(f"add nuw i32 {out.let(f'load i32, ptr {self._owed}')}, 1")
            out.do(f"store i32 {owed}, ptr {self._owed}")
            self.may_owe = True

    def give_way(self, barriers: str = "1") -> None:
        out, resumed = self._out, self._out.label()
        out.do(f"store i32 {barriers}, ptr @pk_group_waits")
        state = out.let("call i8 @llvm.coro.suspend(token none, i1 false)")
        out.do(f"switch i8 {state}, label %leave [i8 0, label {resumed} i8 1, label %never]")
        out.begin(resumed)

    def _wait(self) -> None:
        if not self.may_owe:
            return
        out, waiting, done = self._out, self._out.label(), self._out.label()
        owed = out.let(f"load i32, ptr {self._owed}")
        out.do(f"br i1 {out.let(f'icmp ne i32 {owed}, 0')}, label {waiting}, label {done}")
        out.begin(waiting)
        self.give_way(owed)
        out.do(f"br label {done}")
        out.begin(done)
        self.begin()
        self.may_owe = False


def _has_effect(instruction: Instruction) -> bool:
    """Whether it may tell when it runs, or let another group tell."""
    if instruction.operation == "call":
        return not operations.is_ignored(instruction) and not operations.is_pure(instruction)
    if instruction.operation == "load":
        return _OF_THE_THREAD.isdisjoint(instruction.symbols)
    return bool(instruction.access) or instruction.operation == "fence"
