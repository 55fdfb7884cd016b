"""AMD's matrix instructions on the engine, against NumPy and the layouts of AMD's Matrix Instruction Calculator."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pytest

from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation, run_plainly
from porting_kit.engine.targets import Target
from porting_kit.errors import BuildError
from porting_kit.monitor import Monitor
from porting_kit.source.files import SourceFile, Sources

IN_CPP = {"f16": "_Float16", "bf16": "short", "f32": "float", "xf32": "float", "f64": "double", "i32": "int"}
HEAD = """#include <hip/hip_runtime.h>
#include <stdio.h>
template <class T, int n> using Vector = T __attribute__((ext_vector_type(n)));
template <class T> __device__ T own(const unsigned *words) {
    T value;
    return __builtin_memcpy(&value, (const char *)words + sizeof(T) * threadIdx.x, sizeof(T)), value;
}
__managed__ unsigned result[64 * 32];
template <class T> __device__ void keep(T d) { __builtin_memcpy(result + sizeof d / 4 * threadIdx.x, &d, sizeof d); }
void show(int words) {
    (void)hipDeviceSynchronize();
    for (int i = 0; i < words; ++i) printf("%u%c", result[i], i + 1 < words ? ' ' : '\\n');
}
"""


def encoded(values, kind):
    """As bytes, by lane."""
    if kind == "bf16":
        return (values.astype("f4").view("u4") >> 16).astype("u2").view("u1")
    if kind == "iu4":
        return (values[:, ::2] & 15 | values[:, 1::2] << 4).astype("u1")
    if kind == "xf32":  # with bits that the instruction must ignore
        return (values.astype("f4").view("u4") | 0x1FFF * (values != 0).astype("u4")).view("u1")
    return values.astype({"f16": "f2", "f32": "f4", "f64": "f8", "i32": "i4"}.get(kind, "i1")).view("u1")


def cpp_type(kind, size):
    if kind in {"i8", "iu8", "iu4"}:
        return "long" if (kind, size) == ("i8", 8) else f"Vector<int, {size // 4}>" if size > 4 else "int"
    count = size * 8 // int(kind[-2:])
    return f"Vector<{IN_CPP[kind]}, {count}>" if count > 1 else IN_CPP[kind]


@dataclass(frozen=True)
class Instruction:
    """`modifiers` are its last arguments."""

    name: str
    blocks: int = 1
    modifiers: tuple[int, ...] = ()

    def __post_init__(self):
        found = re.match(r"\w+?_(\w+?)_(\d+)x\d+x(\d+)_?(bf16|x?f\d\d|iu?\d)", self.name)
        self.__dict__.update(sums=found[1], size=int(found[2]), depth=int(found[3]), operands=found[4])
        self.__dict__.update(is_mfma=self.name.startswith("mfma"), is_rdna4=self.name.endswith("gfx12"))

    def operand_place(self, block, line, k):
        """The lane and the element."""
        if self.is_mfma:
            held = self.depth * self.size * self.blocks // 64
            return (k // held * self.blocks + block) * self.size + line, k % held
        if self.is_rdna4:
            return (
                (16 * (k // 4 % 2) + line, k // 8 * 4 + k % 4)
                if "16" in self.operands
                else (16 * (k // 8) + line, k % 8)
            )
        return line, k

    def sum_place(self, block, i, j):
        if not self.is_mfma:
            upper = self.modifiers[0] if "16" in self.sums and not self.is_rdna4 else None
            element = i // 2 if upper is None else i // 2 * 2 + upper
            return (16 * (i // 8) + j, i % 8) if self.is_rdna4 else (16 * (i % 2) + j, element)
        if self.sums == "f64":
            return (16 * (i % 4) + j, i // 4) if self.size == 16 else (16 * i + 4 * block + j, 0 * i)
        return {
            4: (4 * block + j, i),
            16: (16 * (i // 4) + j, 4 * block + i % 4),
            32: (32 * (i // 4 % 2) + j, 16 * block + 4 * (i // 8) + i % 4),
        }[self.size]

    def registers(self, random):
        """A, B, C and the D that is due, by lane and element."""
        lanes, shape = 64 if self.is_mfma else 32, (self.blocks, self.size)
        (block, line, k), at_sum = np.indices((*shape, self.depth)), self.sum_place(*np.indices((*shape, self.size)))
        lane, element = self.operand_place(block, line, k)
        a, b = (random.integers(-3, 4, (lanes, element.max() + 1)) for _ in "ab")
        if not self.is_mfma and not self.is_rdna4:
            a[16:], b[16:] = a[:16], b[:16]
        c = random.integers(-9, 10, (lanes, at_sum[1].max() + 1 if self.is_mfma else -(-at_sum[1].max() // 8) * 8))
        cbsz, abid, blgp = self.modifiers if self.is_mfma else (0, 0, 0)
        of_a = self.operand_place(block // 2**cbsz * 2**cbsz + abid, line, k)[0]
        of_b = [lane, lane % 32, lane % 32 + 32, (lane + 16) % 64, *(lane % 16 + 16 * group for group in range(4))][
            blgp
        ]
        unsigned = 2 ** int(self.operands[2]) if self.operands.startswith("iu") else 0  # A is signed, and B is not
        d = c.copy()
        d[at_sum] += a[of_a, element] @ (b % unsigned if unsigned else b)[of_b, element].mT
        return [*(encoded(own, self.operands) for own in (a, b)), *(encoded(own, self.sums) for own in (c, d))], at_sum

    def kernel(self, number, given):
        kinds = self.operands, self.operands, self.sums
        tables = [f"__device__ unsigned {name}{number}[] = {{{str(own.view('u4').ravel().tolist())[1:-1]}}};"
                  for name, own in zip("abc", given, strict=True)]  # fmt: skip
        a, b, c = (f"own<{cpp_type(kind, own.shape[1])}>({name}{number})"
                   for name, kind, own in zip("abc", kinds, given, strict=True))  # fmt: skip
        operands = ["true", a, "false", b, c, "false"] if self.operands.startswith("iu") else [a, b, c]
        call = f"__builtin_amdgcn_{self.name}({', '.join([*operands, *map(str, self.modifiers)])})"
        return "\n".join([*tables, f"__global__ void k{number}() {{ keep({call}); }}"])


def mfma(names):
    """Each is followed by its number of blocks."""
    words = names.split()
    return [
        Instruction(f"mfma_{name}", int(blocks), (0, 0, 0))
        for name, blocks in zip(words[::2], words[1::2], strict=True)
    ]


def wmma(ending):
    names = "f32_16x16x16_f16", "f32_16x16x16_bf16", "i32_16x16x16_iu8", "i32_16x16x16_iu4"
    return [Instruction(f"wmma_{name}_w32{ending}") for name in names]


COMMON = mfma("f32_16x16x16f16 1 f32_32x32x8f16 1 f32_4x4x4f16 16 f64_16x16x4f64 1 f32_16x16x4f32 1")
FOUR_BLOCKS = mfma("f32_16x16x1f32 4")[0]
NARROW = [f"wmma_{kind}_16x16x16_{kind}" for kind in ("f16", "bf16")]
SETS = [
    pytest.param("gfx942", [*COMMON, replace(FOUR_BLOCKS, modifiers=(1, 1, 3))], id="common"),
    *(
        pytest.param(*case, marks=pytest.mark.slow, id=case[0])
        for case in {
            "gfx942": mfma(
                """f32_32x32x1f32 2 f32_4x4x1f32 16 f32_32x32x2f32 1 f32_32x32x4f16 2 f32_16x16x4f16 4 f64_4x4x4f64 4
                i32_32x32x4i8 2 i32_16x16x4i8 4 i32_4x4x4i8 16 i32_16x16x32_i8 1 i32_32x32x16_i8 1 f32_16x16x8_xf32 1
                f32_32x32x4_xf32 1 f32_32x32x4bf16_1k 2 f32_16x16x4bf16_1k 4 f32_4x4x4bf16_1k 16 f32_32x32x8bf16_1k 1
                f32_16x16x16bf16_1k 1"""
            )
            + [replace(FOUR_BLOCKS, modifiers=(2, blgp % 4, blgp)) for blgp in range(8)],
            "gfx90a": mfma(
                """i32_16x16x16i8 1 i32_32x32x8i8 1 f32_32x32x2bf16 2 f32_16x16x2bf16 4 f32_4x4x2bf16 16
                f32_32x32x4bf16 1 f32_16x16x8bf16 1"""
            ),
            "gfx1100": wmma("")
            + [
                Instruction(f"{name}{tied}_w32", 1, (upper,))
                for name in NARROW
                for tied in ("", "_tied")
                for upper in (0, 1)
            ],
            "gfx1200": wmma("_gfx12") + [Instruction(f"{name}_w32_gfx12") for name in NARROW],
        }.items()
    ),
]


def run_on(architecture, text):
    sources = Sources((SourceFile("test.hip", HEAD + text),), architectures=(architecture,))
    build = backend_for("hip").build(sources, (), Monitor())
    return run_plainly(build, Target(architecture).lanes, Invocation(), Monitor())


@pytest.mark.parametrize(("architecture", "instructions"), SETS)
def test_each_instruction_multiplies_as_numpy_does(architecture, instructions):
    random = np.random.default_rng(5)
    cases = [instruction.registers(random) for instruction in instructions]
    kernels = [own.kernel(number, cases[number][0][:3]) for number, own in enumerate(instructions)]
    calls = [f"k{number}<<<1, {len(d)}>>>(), show({d.size // 4});" for number, ((*_, d), _) in enumerate(cases)]
    result = run_on(architecture, "\n".join([*kernels, "int main() {", *calls, "}"]))
    assert result.outcome.status == 0, result.stderr
    for own, ((*_, due), at_sum), line in zip(instructions, cases, result.stdout.splitlines(), strict=True):
        kind = f"u{int(own.sums[-2:]) // 8}"
        due, got = due.view(kind), np.array(line.split(), "u4").view(kind).reshape(len(due), -1)
        np.testing.assert_array_equal(got[at_sum], due[at_sum], err_msg=str(own))
        leaves_halves_undefined = own.modifiers in {(0,), (1,)} and "tied" not in own.name
        assert (got == due).all() != leaves_halves_undefined, own


@pytest.mark.slow
@pytest.mark.parametrize(
    ("architecture", "statement", "fault"),
    [
        (
            "gfx942",
            "if (threadIdx.x < 32) keep(__builtin_amdgcn_mfma_f32_16x16x4f32(1, 2, {}, 0, 0, 0));",
            "not active",
        ),
        (
            "gfx1100",
            "keep(__builtin_amdgcn_wmma_f32_16x16x16_bf16_w32({short(threadIdx.x)}, {}, {}));",
            "lanes 16 to 31",
        ),
    ],
)
def test_lanes_that_do_not_give_their_operands_are_a_fault(architecture, statement, fault):
    result = run_on(architecture, f"__global__ void k() {{ {statement} }} int main() {{ k<<<1, 64>>>(), show(1); }}")
    assert result.outcome.status != 0 and fault in result.stderr


@pytest.mark.slow
def test_an_instruction_that_the_engine_lacks_is_refused_at_its_line():
    kernel = "__global__ void k() { keep(__builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(1, 2, {}, 0, 0, 0)); }"
    with pytest.raises(BuildError, match=r"test.hip:14: .* cannot run AMD's instruction mfma.f32.16x16x32.fp8.fp8"):
        run_on("gfx942", kernel + "int main() {}")
