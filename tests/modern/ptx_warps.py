"""PTX's instructions that involve a warp or memory, each with what the manual says that a thread gets.

A row's code runs in each of 64 threads, in a kernel of its own. It has `t`, `x = value(t)`, 256 words of `room` in
shared memory and of `far` in global memory, which both begin as `value(i)`. It sets `d`.
"""

import functools
import itertools
import operator

import numpy as np

from tests.modern.ptx_arithmetic import clamp, decoded, encoded

THREADS = 64


def value(index):
    return (index * index * 2654435761 + 12345 * index + 7) % 2**32


def warp(t):
    return range(t & 32, (t & 32) + 32)


def asm(text, *inputs, result='"=r"(d)'):
    return f'asm volatile("{text}" : {result} : {", ".join(inputs)} : "memory");'


X, NEAR, FAR = '"r"(x)', '"r"(unsigned(__cvta_generic_to_shared(room + 4 * t)))', '"l"(far + 4 * t)'


def shuffled(mode, t, b, c):
    lane, offset, segment = t % 32, b & 31, c >> 8 & 31
    least, most = lane & segment, lane & segment | c & 31 & ~segment
    source = {"up": lane - offset, "down": lane + offset, "bfly": lane ^ offset, "idx": least | offset & ~segment}[mode]
    is_within = source >= most if mode == "up" else source <= most
    return value((t & 32) + (source if is_within else lane)), is_within


def ballot(t, test):
    return sum(bool(test(other)) << other % 32 for other in warp(t))


def collectives():
    for mode, (b, c) in itertools.product(
        ("up", "down", "bfly", "idx"), ((3, 31), (5, 0), (37, 0x181F), (2, 0x1800), (9, 12))
    ):
        yield (
            asm(f"shfl.sync.{mode}.b32 %0, %1, {b}, {c}, -1;", X),
            lambda t, given=(b, c), mode=mode: shuffled(mode, t, *given)[0],
        )
        yield (
            asm(
                f"{{ .reg .pred p; shfl.sync.{mode}.b32 %0|p, %1, %2, {c}, 0xffffffff; @p not.b32 %0, %0; }}",
                X,
                f'"r"(t * {b})',
            ),
            lambda t, b=b, c=c, mode=mode: functools.reduce(
                lambda got, p: ~got if p else got, shuffled(mode, t, t * b, c)
            ),
        )
    for test in (lambda t: t % 3 == 0, lambda t: t >= 32):
        given = '"r"(unsigned(t % 3 == 0))' if test(0) else '"r"(t / 32)'
        start = "{ .reg .pred p, q; setp.ne.u32 p, %1, 0; "
        yield asm(start + "vote.sync.ballot.b32 %0, !p, -1; }", given), lambda t, test=test: ~ballot(t, test)
        for mode, holds in {"all": {2**32 - 1}.__contains__, "any": bool, "uni": {0, 2**32 - 1}.__contains__}.items():
            text = f"{start}vote.sync.{mode}.pred q, p, -1; selp.u32 %0, 1, 0, q; }}"
            yield asm(text, given), lambda t, test=test, holds=holds: holds(ballot(t, test))
    yield (
        asm("match.any.sync.b32 %0, %1, -1;", '"r"(x % 5)'),
        lambda t: ballot(t, lambda o: value(o) % 5 == value(t) % 5),
    )
    yield asm("match.all.sync.b64 %0, %1, -1;", '"l"(1ull << 32 + t / 40)'), lambda t: -(t < 32)
    for name, join in {
        "add.u32": operator.add,
        "max.u32": max,
        "and.b32": operator.and_,
        "or.b32": operator.or_,
        "xor.b32": operator.xor,
    }.items():
        yield (
            asm(f"redux.sync.{name} %0, %1, -1;", '"r"(x | 6)'),
            lambda t, join=join: functools.reduce(join, (value(o) | 6 for o in warp(t))),
        )
    yield asm("redux.sync.min.s32 %0, %1, -1;", X), lambda t: min(decoded("s32", value(other)) for other in warp(t))
    yield asm("activemask.b32 %0;"), lambda t: -1
    masks = {"eq": operator.eq, "lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
    for name, holds in masks.items():
        yield asm(f"mov.u32 %0, %%lanemask_{name};"), lambda t, holds=holds: ballot(t, lambda other: holds(other, t))
    for name, expected in {
        "%laneid": lambda t: t % 32,
        "%%warpid": lambda t: t // 32,
        "%%tid.x": int,
        "%%ntid.x": lambda t: 64,
        "%%ctaid.y": lambda t: 0,
        "%%nctaid.z": lambda t: 1,
        "WARP_SZ": lambda t: 32,
    }.items():
        yield asm(f"mov.u32 %0, {name};"), expected
    vote = "{ .reg .pred p, q; setp.lt.u32 p, %1, 41; "
    yield asm(vote + "bar.red.popc.u32 %0, 0, !p; }", '"r"(t)'), lambda t: 23
    yield asm(vote + "barrier.red.and.aligned.pred q, 0, p; selp.u32 %0, 5, 6, q; }", '"r"(t)'), lambda t: 6
    yield asm(vote + "bar.red.or.pred q, 1, p; selp.u32 %0, 5, 6, q; }", '"r"(t)'), lambda t: 5
    for barrier, other in (
        ("bar.sync 0", 63),
        ("bar.warp.sync -1", 31),
        ("barrier.sync.aligned 3, 64", 33),
        ("bar.sync %0, 32", 7),
    ):
        waits = asm(f"{barrier};", '"r"(1 + t / 32)', result="")
        yield f"room[t] = ~x; {waits} d = room[t ^ {other}];", lambda t, other=other: ~value(t ^ other)


def half(index):
    return value(index // 2) >> 16 * (index % 2) & 0xFFFF


def loaded(t, matrix, transposed):
    """The rows are given in reverse, so that row r begins at half 8 * (63 - r)."""
    places = [(t % 32 // 4, 2 * (t % 4) + i)[:: -1 if transposed else 1] for i in (0, 1)]
    low, high = (half(8 * (63 - ((t & 32) + 8 * matrix + row)) + column) for row, column in places)
    return low | high << 16


def accesses():
    for space, at in (("global", FAR), ("shared", NEAR), ("shared::cta", NEAR), ("", '"l"(room + 4 * t)')):
        dot = f".{space}" * bool(space)
        yield asm(f"ld{dot}.s8 %0, [%1 + 5];", at), lambda t: decoded("s8", value(4 * t + 1) >> 8 & 255)
        yield asm(f"ld.volatile{dot}.u16 %0, [%1+%2];", at, '"n"(6)'), lambda t: value(4 * t + 1) >> 16
        yield (
            "float a, b, c; "
            + asm(f"ld{dot}.v4.b32 {{%0, %1, %2, %3}}, [%4];", at, result='"=f"(a), "=f"(b), "=f"(c), "=r"(d)')
            + " d -= 3 * __float_as_uint(b);",
            lambda t: value(4 * t + 3) - 3 * value(4 * t + 1),
        )
        memory = "far" if space == "global" else "room"
        read = f" d = {memory}[4 * t] ^ 5 * {memory}[4 * t + 1];"
        yield asm(f"st{dot}.v2.u32 [%0], {{%1, 9}};", at, X, result="") + read, lambda t: value(t) ^ 45
        yield (
            asm(f"st{dot}.u8 [%0], %1;", at, X, result="") + read,
            lambda t: (value(4 * t) & ~255 | value(t) & 255) ^ 5 * value(4 * t + 1),
        )
        yield (
            asm(
                f"st.release.cta{dot}.v2.u16 [%1], {{3, 4}}; fence.acq_rel.gpu; membar.cta;"
                f"ld.acquire.gpu{dot}.b32 %0, [%1];",
                at,
            ),
            lambda t: 0x40003,
        )
    for qualifiers in (
        "global.nc",
        "global.cg.L2::128B",
        "global.nc.L1::no_allocate",
        "weak.global.cv",
        "relaxed.sys.global",
    ):
        yield asm(f"ld.{qualifiers}.u32 %0, [%1 + 4];", FAR), lambda t: value(4 * t + 1)
    yield asm("ldu.global.u32 %0, [%1];", '"l"(far + 3)'), lambda t: value(3)
    yield (
        asm("{ .reg .u32 a; ld.relaxed.gpu.v2.u32 {a, %0}, [%1]; sub.u32 %0, %0, a; }", FAR),
        lambda t: value(4 * t + 1) - value(4 * t),
    )
    policies = (
        "createpolicy.fractional.L2::evict_last.b64 p, 0.5",
        "createpolicy.range.L2::evict_first.b64 p, [%1], 16, 32",
    )
    for policy in policies:
        hints = "prefetch.global.L2 [%1]; prefetchu.L1 [%1]; nanosleep.u32 10;"
        yield (
            asm(f"{{ .reg .b64 p; {policy}; {hints} ld.global.L2::cache_hint.u32 %0, [%1], p; }}", FAR),
            lambda t: value(4 * t),
        )
    yield (
        asm(
            "{ .reg .u64 s, g; .reg .u32 n; cvta.to.shared.u64 s, %1; cvt.u32.u64 n, s; ld.shared.u32 %0, [n + 8];"
            "cvta.shared.u64 g, s; ld.u32 n, [g]; add.u32 %0, %0, n;"
            "cvta.to.global.u64 g, %2; ld.global.u32 n, [g]; add.u32 %0, %0, n; }",
            '"l"(room + 4 * t)',
            FAR,
        ),
        lambda t: value(4 * t + 2) + 2 * value(4 * t),
    )
    updates = {
        "add.u32": operator.add,
        "max.u32": max,
        "and.b32": operator.and_,
        "or.b32": operator.or_,
        "xor.b32": operator.xor,
    }
    updates |= {"min.s32": lambda a, b: min(decoded("s32", a), decoded("s32", b)), "exch.b32": lambda a, b: b}
    updates |= {"inc.u32": lambda a, b: 0 if a >= b else a + 1, "dec.u32": lambda a, b: b if a == 0 or a > b else a - 1}
    for (name, update), (space, at, memory) in zip(
        updates.items(), itertools.cycle((("global", FAR, "far"), ("shared", NEAR, "room")))
    ):
        yield (
            asm(f"atom.acq_rel.gpu.{space}.{name} %0, [%1], %2;", at, X) + f" d -= 3 * {memory}[4 * t];",
            lambda t, update=update: value(4 * t) - 3 * update(value(4 * t), value(t)),
        )
    yield (
        asm("atom.global.cas.b32 %0, [%1], %2, 5;", FAR, '"r"(far[4 * t] + t % 2)') + " d ^= far[4 * t];",
        lambda t: 0 if t % 2 else value(4 * t) ^ 5,
    )
    total = " __syncthreads(); d = far[0];"
    cleared = "if (!t) far[0] = far[1] = 0; __syncthreads(); "
    yield (
        cleared + asm("red.global.add.f32 [%0], %1;", '"l"(far)', '"f"(t * 0.5f)', result="") + total,
        lambda t: encoded("f32", 1008),
    )
    yield (
        cleared
        + asm("red.release.sys.add.u64 [%0], %1;", '"l"(far)', '"l"(1ull * x)', result="")
        + total.replace("0", "1"),
        lambda t: sum(map(value, range(64))) >> 32,
    )
    yield (
        cleared + asm("red.global.add.noftz.f16x2 [%0], %1;", '"l"(far)', '"r"(0x40003c00)', result="") + total,
        lambda t: encoded("f16", 128) << 16 | encoded("f16", 64),
    )
    reversed_row = '"r"(unsigned(__cvta_generic_to_shared(room + 4 * (63 - t))))'
    for count, transposed in itertools.product((1, 2, 4), (False, True)):
        registers = ", ".join(f"%{index}" for index in range(count))
        text = f"ldmatrix.sync.aligned.m8n8.x{count}{'.trans' * transposed}.shared.b16 {{{registers}}}, [%{count}];"
        yield (
            "unsigned m[4] = {}; "
            + asm(text, reversed_row, result=", ".join(f'"=r"(m[{index}])' for index in range(count)))
            + " d = m[0] + 3 * m[1] + 5 * m[2] + 7 * m[3];",
            lambda t, count=count, transposed=transposed: sum(
                (2 * i + 1) * loaded(t, i, transposed) for i in range(count)
            ),
        )
    yield (
        asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;", X),
        lambda t: sum(half(2 * (t & 32) + 8 * (2 * (t % 4) + i) + t % 32 // 4) << 16 * i for i in (0, 1)),
    )


def copies():
    source = '"l"(far + 4 * (63 - t))'
    read = " __syncthreads(); d = room[4 * (t ^ 1)] + 3 * room[4 * (t ^ 1) + 1] + 5 * room[4 * (t ^ 1) + 3];"

    def after(t, size, count):
        new = b"".join(value(4 * (63 - (t ^ 1)) + i).to_bytes(4, "little") for i in range(4))[:count].ljust(size, b"\0")
        words = [
            int.from_bytes(new[4 * i : 4 * i + 4], "little") if 4 * i < size else value(4 * (t ^ 1) + i)
            for i in range(4)
        ]
        return words[0] + 3 * words[1] + 5 * words[3]

    for cache, size in (("ca", 4), ("ca", 8), ("cg", 16)):
        copy = f"cp.async.{cache}.shared.global.L2::128B [%0], [%1], {size}"
        yield (
            asm(f"{copy}; cp.async.wait_all;", NEAR, source, result="") + read,
            lambda t, size=size: after(t, size, size),
        )
        yield (
            asm(
                f"{copy}, %2; cp.async.commit_group; cp.async.commit_group; cp.async.wait_group 1;",
                NEAR,
                source,
                f'"r"(t % {size + 1})',
                result="",
            )
            + read,
            lambda t, size=size: after(t, size, (t ^ 1) % (size + 1)),
        )
    start = "__shared__ unsigned long long gate; const unsigned at = __cvta_generic_to_shared(&gate); if (!t) "
    gate, tested = '"r"(at)', "{{ .reg .pred p; mbarrier.test_wait{}.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }}"
    arrive = "unsigned long long state; " + asm("mbarrier.arrive.shared.b64 %0, [%1];", gate, result='"=l"(state)')
    wait = "for (d = 0; !d;) " + asm(tested.format(""), gate, '"l"(state)')
    copy = asm("cp.async.cg.shared.global [%0], [%1], 16;", NEAR, source, result="")

    def with_gate(count):
        return start + asm(f"mbarrier.init.shared.b64 [%0], {count};", gate, result="") + " __syncthreads(); "

    read = read.removeprefix(" __syncthreads();")
    tracked = asm("cp.async.mbarrier.arrive.shared.b64 [%0];", gate, result="")
    yield with_gate(64) + copy + tracked + arrive + wait + read, lambda t: after(t, 16, 16)
    spin = "{ .reg .pred p; again: mbarrier.test_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }"
    by_parity = [asm(spin, gate, f'"r"({parity})', result="") for parity in (0, 1)]
    yield (
        with_gate(64) + copy + tracked.replace("arrive", "arrive.noinc") + by_parity[0] + read,
        lambda t: after(t, 16, 16),
    )
    arrives, drops = (asm(f"mbarrier.{how}.shared.b64 _, [%0];", gate, result="") for how in ("arrive", "arrive_drop"))
    yield (
        with_gate(64)
        + f"if (t % 2) {drops} else {arrives}"
        + by_parity[0]
        + f" __syncthreads(); if (t % 2 == 0) {{ room[t] = ~x; {arrives} }}"
        + by_parity[1]
        + " d = room[t & ~1 ^ 62];",
        lambda t: ~value(t & ~1 ^ 62),
    )
    pending = asm(
        "{ .reg .b64 s; mbarrier.arrive.noComplete.shared.b64 s, [%1], 2; mbarrier.pending_count.b64 %0, s; }", gate
    )
    ended = asm("mbarrier.inval.shared.b64 [%0];", gate, result="")
    yield with_gate(9) + f"d = 0; if (!t) {{ {pending} {ended} }}", lambda t: 0 if t else 9


def place_in_a(kind, lane, i):
    """The row and column of a lane's element i, from the manual's formulas."""
    group, member = lane // 4, lane % 4
    if kind in {"f16", "bf16"}:
        return group + 8 * (i % 4 >= 2), 2 * member + i % 2 + 8 * (i >= 4)
    if kind in {"tf32", "f64"}:
        return group + 8 * (i % 2), member + 4 * (i >= 2)
    if kind[1:] == "8":
        return group + 8 * (i % 8 >= 4), 4 * member + i % 4 + 16 * (i >= 8)
    return group + 8 * (i % 16 >= 8), 8 * member + i % 8 + 32 * (i >= 16)


def place_in_b(kind, lane, i):
    group, member = lane // 4, lane % 4
    if kind in {"f16", "bf16"}:
        return 2 * member + i % 2 + 8 * (i >= 2), group
    if kind in {"tf32", "f64"}:
        return member + 4 * i, group
    return (4 * member + i % 4 + 16 * (i >= 4) if kind[1:] == "8" else 8 * member + i % 8 + 32 * (i >= 8)), group


def place_in_c(lane, i):
    return lane // 4 + 8 * (i >= 2), 2 * (lane % 4) + i % 2


def registers_of(kind, elements):
    bits = 32 if kind == "tf32" else int(kind.lstrip("bfus"))
    # A tf32's low bits are ignored.
    words = [encoded("f32", own) | 0x1234 if kind == "tf32" else encoded(kind, own) for own in map(int, elements)]
    each = max(32 // bits, 1)
    return [
        sum(word << bits * at for at, word in enumerate(words[first : first + each]))
        for first in range(0, len(words), each)
    ]


def multiplication(shape, kinds, option=""):
    """Small whole numbers, so that every order of the sum is exact."""
    (m, n, k), generator = shape, np.random.default_rng(sum(shape))
    ranges = {"u8": (0, 256), "s8": (-128, 128), "u4": (0, 16), "s4": (-8, 8), "s32": (2**31 - 2**16, 2**31)}
    a, b, c = (
        generator.integers(*ranges.get(kind, (-7, 8)), (2, *size))
        for kind, size in zip(kinds[1:], ((m, k), (k, n), (m, n)), strict=True)
    )
    product = np.vectorize(lambda exact: clamp("s32", exact))(a @ b + c) if option else a @ b + c
    places = [functools.partial(place_in_a, kinds[1]), functools.partial(place_in_b, kinds[2]), place_in_c]

    def held(t, matrix, place, kind):
        return registers_of(kind, [matrix[t // 32][place(t % 32, i)] for i in range(matrix[0].size // 32)])

    given = [[held(t, *operand) for operand in zip((a, b, c), places, kinds[1:], strict=True)] for t in range(THREADS)]
    results = [held(t, product, place_in_c, kinds[0]) for t in range(THREADS)]
    counts, numbers = [len(results[0]), *map(len, given[0])], itertools.count()
    lists = ", ".join("{" + ", ".join(f"%{next(numbers)}" for _ in range(count)) + "}" for count in counts)
    word, letter = ("unsigned long long", "l") if kinds[0] == "f64" else ("unsigned", "r")
    table = ", ".join(f"{register:#x}" for own in given for operand in own for register in operand)
    text = f"mma.sync.aligned.m{m}n{n}k{k}.row.col{option}.{'.'.join(kinds)} {lists};"
    inputs = (f'"{letter}"(given[{sum(counts[1:])} * t + {index}])' for index in range(sum(counts[1:])))
    code = f"static const {word} given[] = {{{table}}}; {word} r[4] = {{}}; "
    code += asm(text, *inputs, result=", ".join(f'"={letter}"(r[{index}])' for index in range(counts[0])))
    code += " d = (r[0] + 3 * r[1] + 5 * r[2] + 7 * r[3])" + " >> 32" * (letter == "l") + ";"
    return code, lambda t: sum((2 * i + 1) * own for i, own in enumerate(results[t])) >> 32 * (letter == "l")


def multiplications():
    for k, sums in itertools.product((8, 16), ("f16", "f32")):
        yield multiplication((16, 8, k), (sums, "f16", "f16", sums))
    yield from (multiplication((16, 8, k), ("f32", "bf16", "bf16", "f32")) for k in (8, 16))
    yield from (multiplication((16, 8, k), ("f32", "tf32", "tf32", "f32")) for k in (4, 8))
    yield multiplication((8, 8, 4), ("f64",) * 4)
    for bits in (8, 4):
        yield multiplication((8, 8, 128 // bits), ("s32", f"s{bits}", f"u{bits}", "s32"))
        yield multiplication((16, 8, 128 // bits), ("s32", f"u{bits}", f"u{bits}", "s32"), ".satfinite")
        yield multiplication((16, 8, 256 // bits), ("s32", f"u{bits}", f"s{bits}", "s32"))


GROUPS = {"collectives": list(collectives()), "memory": [*accesses(), *copies()], "matrices": list(multiplications())}


def program(rows):
    kernels = "".join(
        f"__global__ void row_{number}(unsigned *far, unsigned *out) {{\n"
        "    __shared__ __align__(16) unsigned room[256];\n"
        "    const unsigned t = threadIdx.x, x = prepare(room, far);\n"
        f"    unsigned d;\n    {code}\n    out[{number * THREADS} + t] = d;\n}}\n"
        for number, (code, _) in enumerate(rows)
    )
    launches = "".join(f"    row_{number}<<<1, {THREADS}>>>(far, out);\n" for number in range(len(rows)))
    return f"""#include <cstdio>
__device__ unsigned value(unsigned index) {{ return index * index * 2654435761u + 12345 * index + 7; }}
__device__ unsigned prepare(unsigned *room, unsigned *far) {{
    for (int i = threadIdx.x; i < 256; i += 64) room[i] = far[i] = value(i);
    __syncthreads();
    return value(threadIdx.x);
}}
{kernels}
int main() {{
    unsigned *far, *out, results[{len(rows) * THREADS}];
    cudaMalloc(&far, 1024), cudaMalloc(&out, sizeof results);
{launches}    cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    for (int i = 0; i < {len(rows) * THREADS}; ++i) printf("%u%c", results[i], (i + 1) % {THREADS} ? ' ' : '\\n');
}}
"""


def mistakes(rows, stdout):
    pairs = (
        (code, line.split(), [str(int(expected(t)) % 2**32) for t in range(THREADS)])
        for (code, expected), line in zip(rows, stdout.splitlines(), strict=True)
    )
    return {
        code[-300:]: next((t, got[t], wanted[t]) for t in range(THREADS) if got[t] != wanted[t])
        for code, got, wanted in pairs
        if got != wanted
    }
