"""Gives the lanes of a warp the reconvergence that hardware gives them.

A warp function without a mask acts on "the active lanes", and code that shares `volatile` memory may rely on lanes
moving in step. Fibers have neither, so each thread keeps its position in the program: the calls that led to where it
waits, numbered in source order. The runtime lets the lanes with the earliest position go first. The end of each loop
is a position too, so that no lane laps another.
"""

import re

from porting_kit.engine.ir import SYMBOL, Function, Module, is_indirect_call

_MEET_ACTIVE = "@pk_meet_active"
_CALLEE = re.compile(rf" call .*?({SYMBOL})\(")
_VOLATILE = re.compile(r" (?:load|store) volatile ")
_LABEL = re.compile(r"(\d+):")
_BACK_EDGE = re.compile(r"  br .*!llvm\.loop")

DECLARATIONS = ("declare void @pk_enter(i32)", "declare void @pk_leave()", "declare void @pk_converge(i32)")


def instrument(module: Module) -> None:
    direct = {_MEET_ACTIVE} | {each.symbol for each in module.functions if any(map(_VOLATILE.search, each.body))}
    converging = {each.symbol for each in module.functions if module.reachable(each) & direct}
    for function in module.functions:
        if function.symbol in converging:
            _instrument(function, converging)


def _instrument(function: Function, converging: set[str]) -> None:
    body: list[str] = []
    labels: dict[str, int] = {}
    last_site = -1
    for site, line in enumerate(function.body):
        callee = _CALLEE.search(line)
        if label := _LABEL.match(line):
            labels[label[1]] = site
        if (callee and callee[1] in converging) or is_indirect_call(line):
            body += [f"  call void @pk_enter(i32 {site})", line, "  call void @pk_leave()"]
            last_site = site
            continue
        loop_starts = [labels.get(target, site) for target in re.findall(r"label %(\d+)", line)]
        if _VOLATILE.search(line) or (_BACK_EDGE.match(line) and min(loop_starts) < last_site):
            body.append(f"  call void @pk_converge(i32 {site})")
            last_site = site
        body.append(line)
    function.body = body
    function.references.add("@pk_converge")
