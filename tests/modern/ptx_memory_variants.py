"""Each type and operation of the loads, stores and atomics, and what else ptx_warps.py leaves out."""

import operator

from tests.modern.ptx_arithmetic import FORMATS, decoded, encoded, width
from tests.modern.ptx_warps import FAR, X, asm, mistakes, multiplication, program, shuffled, value

__all__ = ["GROUPS", "mistakes", "program"]
# Adds up the thread's 16 bytes of global memory.
OF_MEMORY = " d += far[4 * t] + 3 * far[4 * t + 1] + 5 * far[4 * t + 2] + 7 * far[4 * t + 3];"
# As halves, floats and doubles, these bits are ordinary numbers of either sign.
KEPT, SET = 0x83FF83FF, 0x40004000


def pair(t, index, word=value):
    return word(4 * t + 2 * index) | word(4 * t + 2 * index + 1) << 32


def of_memory(first, second):
    return first + 3 * (first >> 32) + 5 * second + 7 * (second >> 32)


def stored(old, bits, new):
    return old >> bits << bits | new % 2**bits


def moves():
    """A register that is wider than the type shows how a load extends it, and that a store does not."""
    for kind in (*(f"{letter}{bits}" for letter in "bus" for bits in (8, 16, 32, 64)), "f32", "f64"):
        bits, held = width(kind), 32 if kind == "f32" else 64
        summed = "mov.b32 %0, v;" if held == 32 else "mov.b64 {low, high}, v; mad.lo.u32 %0, high, 3, low;"

        def loaded(t, kind=kind, bits=bits, held=held):
            number = decoded(kind.replace("f", "b"), pair(t, 0) % 2**bits) % 2**held
            return number + 3 * (number >> 32)

        start = f"{{ .reg .b{held} v; .reg .b32 low, high; "
        for load, store in (("ld", "st.relaxed.gpu"), ("ld.relaxed.gpu", "st")):
            yield (
                asm(f"{start}{load}.{kind} v, [%1]; {store}.{kind} [%1 + 8], v; {summed} }}", FAR) + OF_MEMORY,
                lambda t, bits=bits, f=loaded: f(t) + of_memory(pair(t, 0), stored(pair(t, 1), bits, pair(t, 0))),
            )
        yield asm(f"{start}ldu.{kind} v, [%1]; {summed} }}", '"l"(far + 20)'), lambda t, f=loaded: f(5)
    text = "ld.relaxed.gpu.u8 %0, [%1 + 3]; st.relaxed.gpu.u8 [%1 + 9], %0; st.relaxed.gpu.u16 [%1 + 14], %0;"
    yield (
        asm(text, FAR) + OF_MEMORY,
        lambda t: (
            (top := value(4 * t) >> 24) + of_memory(pair(t, 0), pair(t, 1) & 0xFFFFFFFF00FF | top << 8 | top << 48)
        ),
    )
    for load, store, count in (("ld", "st", 2), ("ld", "st", 4), ("ld.relaxed.gpu", "st.relaxed.gpu", 4)):
        names = [f"v{index}" for index in range(count)]
        text = f"{{ .reg .b16 v<4>; {load}.v{count}.u16 {{{', '.join(names)}}}, [%0]; "
        text += f"{store}.v{count}.u16 [%0 + 8], {{{', '.join(names[::-1])}}}; }}"

        def turned(t, count=count):
            halves = sum((pair(t, 0) >> 16 * at & 0xFFFF) << 16 * (count - 1 - at) for at in range(count))
            return of_memory(pair(t, 0), stored(pair(t, 1), 16 * count, halves))

        yield "d = 0; " + asm(text, FAR, result="") + OF_MEMORY, turned
    text = "{ .reg .b32 v<4>; ldu.v4.u32 {v0, v1, v2, %0}, [%1]; ldu.v2.u32 {v0, v1}, [%1]; sub.u32 %0, %0, v1; }"
    yield asm(text, '"l"(far + 20)'), lambda t: value(23) - value(21)


UPDATES = {"add": operator.add, "min": min, "max": max, "and": operator.and_, "or": operator.or_, "xor": operator.xor}
UPDATES |= {"inc": lambda a, b: 0 if a >= b else a + 1, "dec": lambda a, b: b if a == 0 or a > b else a - 1}
UPDATES |= {"cas": lambda a, b: b}


def update(mnemonic):
    """The thread's first 8 bytes are updated with its second, which then get what an `atom` has found."""
    name, operation, *_, kind = mnemonic.split(".")
    part, bits = kind.removesuffix("x2"), width(kind)
    code = f"for (int i = 0; i < 4; ++i) far[4 * t + i] = far[4 * t + i] & {KEPT:#x} | {SET:#x}; " * (part in FORMATS)
    text = f"{{ .reg .b{bits} a, b; ld.b{bits} a, [%0]; ld.b{bits} b, [%0 + 8]; {mnemonic} "
    text += "[%0], b; }" if name == "red" else f"b, [%0], {'a, ' * (operation == 'cas')}b; st.b{bits} [%0 + 8], b; }}"

    def expected(t):
        old, given = (pair(t, at, (lambda i: value(i) & KEPT | SET) if part in FORMATS else value) for at in (0, 1))
        new = sum(
            encoded(part, UPDATES[operation](*(decoded(part, (own >> at) % 2 ** width(part)) for own in (old, given))))
            << at
            for at in range(0, bits, width(part))
        )
        return of_memory(stored(old, bits, new), stored(given, bits, old) if name == "atom" else given)

    return f"{code}d = 0; {asm(text, FAR, result='')}{OF_MEMORY}", expected


def others():
    for ending in (
        "add.f32",
        "add.f64",
        "add.u64",
        "min.s64",
        "xor.b64",
        "add.noftz.f16",
        "add.noftz.f16x2",
        "cas.b64",
    ):
        yield update(f"atom.{ending}")
    for ending in ("and.b32", "or.b64", "xor.b32", "inc.u32", "dec.u32", "min.s32", "max.s64", "add.f64"):
        yield update(f"red.{ending}")
    yield update("red.add.noftz.f16")
    vote = "{ .reg .pred p, q; setp.lt.u32 p, %1, 41; "
    yield asm(vote + "vote.ballot.sync.b32 %0, p, -1; }", '"r"(t)'), lambda t: 511 if t >= 32 else -1
    yield asm(vote + "barrier.red.popc.u32 %0, 0, p; }", '"r"(t)'), lambda t: 41
    yield asm(vote + "bar.red.and.pred q, 0, p; selp.u32 %0, 5, 6, q; }", '"r"(t)'), lambda t: 6
    yield asm(vote + "barrier.red.or.pred q, 0, p; selp.u32 %0, 5, 6, q; }", '"r"(t)'), lambda t: 5
    yield multiplication((8, 8, 4), ("f64",) * 4, ".rn")


def legacy():
    """With no `.sync`, which ptxas no longer takes."""
    for mode, c in (("up", 0), ("down", 31), ("bfly", 31), ("idx", 0x181F)):
        yield asm(f"shfl.{mode}.b32 %0, %1, 5, {c};", X), lambda t, mode=mode, c=c: shuffled(mode, t, 5, c)[0]
    start = "{ .reg .pred p, q; setp.gt.u32 p, %1, 40; "
    yield asm(start + "vote.ballot.b32 %0, p; }", '"r"(t)'), lambda t: -512 * (t >= 32)
    for mode, in_warps in {"all": (0, 0), "any": (0, 1), "uni": (1, 0)}.items():
        text = f"{start}vote.{mode}.pred q, p; selp.u32 %0, 1, 0, q; }}"
        yield asm(text, '"r"(t)'), lambda t, in_warps=in_warps: in_warps[t // 32]


GROUPS = {"memory variants": [*moves(), *others()], "legacy": list(legacy())}
