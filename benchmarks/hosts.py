"""Writes a program around each kernel of weak_tests.py, in any of several right ways."""

import random
import re
from dataclasses import dataclass, fields

import numpy as np

from benchmarks.weak_tests import Array, Kernel

# Elements on each side of a witness's buffers, where a stray write shows and a stray read finds this value.
_MARGIN, _STRAY = 4096, 1000
_WITNESS_SIZES = ((37, 21, 11), (19, 45, 26))
_LONGER = 9  # times, for a kernel with one size


@dataclass(frozen=True)
class Layout:
    """How a port may differ from its original, and be right."""

    renamed: bool = False
    other_kernel_name: bool = False
    reordered: bool = False
    padded: bool = False
    merged: bool = False
    wrapped: bool = False
    managed: bool = False
    in_halves: bool = False
    in_stream: bool = False
    other_block: bool = False
    double_sums: bool = False
    commuted: bool = False

    @staticmethod
    def drawn(generator: random.Random) -> "Layout":
        return Layout(*(generator.random() < 0.3 for _ in fields(Layout)))


def program(kernel: Kernel, layout: Layout = Layout()) -> str:
    """Given an argument, it takes its sizes and buffers from stdin, and dumps the buffers."""
    name = f"{kernel.name}_kernel" if layout.other_kernel_name else kernel.name
    order = list(kernel.buffers)[:: -1 if layout.reordered else 1]
    parameters = [f"{'const ' * (not kernel.buffers[own].out)}{kernel.buffers[own].type} *{own}" for own in order]
    parameters += [f"int {size}" for size in kernel.sizes]
    launch = kernel.launch.replace("BLOCK", "256" if layout.other_block and kernel.any_block else "128")

    def call(prefix: str, stream: str = "") -> str:
        return f"{name}<<<{launch}{stream}>>>({', '.join([*(prefix + own for own in order), *kernel.sizes])});"

    prefix = "gpu_" if layout.renamed else "d_"
    lines = [
        "#include <cstdio>",
        "#include <cstdlib>",
        f"__global__ void {name}({', '.join(parameters)}) {{\n        {_body(kernel, layout)}\n}}",
        "int witness();",
        "void *allocated(size_t bytes);",
        "int main(int argc, char **) {",
        "if (argc > 1) return witness();",
        *(f"const int {size} = {value};" for size, value in kernel.sizes.items()),
        *_allocations(kernel, layout, order, prefix),
        "cudaStream_t stream; cudaStreamCreate(&stream);" * layout.in_stream,
        *(_copy(kernel, layout, own, prefix, inwards=True) for own in order if kernel.buffers[own].own),
        call(prefix, ", 0, stream" * layout.in_stream),
        *(_copy(kernel, layout, own, prefix, inwards=False) for own in order if kernel.buffers[own].out),
        "cudaStreamSynchronize(stream);" * layout.in_stream,
        "}",
        "void *allocated(size_t bytes) { void *p; cudaMalloc(&p, bytes); return p; }",
        *_witness(kernel, call("")),
    ]
    return "\n".join(filter(None, lines)) + "\n"


def _body(kernel: Kernel, layout: Layout) -> str:
    body = kernel.body
    if layout.double_sums and "fmaxf(sum" not in body:
        body = re.sub(r"float (sum|fx|mean) = ", r"double \1 = ", body)
    if layout.commuted:
        body = re.sub(r"(\+= )(\w+\[[^\]]*\]) \* (\w+\[[^\]]*\]);", r"\1\3 * \2;", body)
        body = re.sub(r"\b(blockIdx\.\w \* blockDim\.\w) \+ (threadIdx\.\w)", r"\2 + \1", body)
        body = re.sub(r"(; |if \()(\w+) < (\w+)(?=[;)])", r"\1\3 > \2", body)
    return body


def _allocations(kernel: Kernel, layout: Layout, order: list[str], prefix: str) -> list[str]:
    allocate = "cudaMallocManaged" if layout.managed else "cudaMalloc"
    room = {own: f"({kernel.buffers[own].count}{' + 48' * layout.padded})" for own in order}
    lines = [f"float *arena; {allocate}(&arena, ({' + '.join(room.values())}) * 4);"] * layout.merged
    for index, own in enumerate(order):
        buffer, pointer = kernel.buffers[own], prefix + own
        lines.append(f"{buffer.type} *h_{own} = ({buffer.type} *)malloc(({buffer.count}) * 4);")
        lines += [f"for (int i = 0; i < {buffer.count}; ++i) h_{own}[i] = {buffer.own};"] * bool(buffer.own)
        if layout.merged:
            before = " + ".join(["arena", *(room[other] for other in order[:index])])
            lines.append(f"{buffer.type} *{pointer} = ({buffer.type} *)({before});")
        elif layout.wrapped:
            lines.append(f"{buffer.type} *{pointer} = ({buffer.type} *)allocated({room[own]} * 4);")
        else:
            lines.append(f"{buffer.type} *{pointer}; {allocate}(&{pointer}, {room[own]} * 4);")
    return lines


def _copy(kernel: Kernel, layout: Layout, own: str, prefix: str, inwards: bool) -> str:
    count = f"({kernel.buffers[own].count})"
    parts = [("", f"{count} / 2"), (f" + {count} / 2", f"({count} - {count} / 2)")]
    to, source = (prefix + own, f"h_{own}")[:: 1 if inwards else -1]
    kind = "cudaMemcpyHostToDevice" if inwards else "cudaMemcpyDeviceToHost"
    call, stream = ("cudaMemcpyAsync", ", stream") if layout.in_stream else ("cudaMemcpy", "")
    return "\n".join(
        f"{call}({to}{at}, {source}{at}, {size} * 4, {kind}{stream});"
        for at, size in (parts if layout.in_halves else [("", count)])
    )


def _witness(kernel: Kernel, call: str) -> list[str]:
    lines = ["int witness() {", *(f"int {size}; fread(&{size}, 4, 1, stdin);" for size in kernel.sizes)]
    whole = {own: f"({buffer.count} + {2 * _MARGIN})" for own, buffer in kernel.buffers.items()}
    for own, buffer in kernel.buffers.items():
        lines.append(f"{buffer.type} *{own}; cudaMallocManaged(&{own}, {whole[own]} * 4);")
        lines.append(f"fread({own}, 4, {whole[own]}, stdin); {own} += {_MARGIN};")
    lines += [call, "cudaDeviceSynchronize();"]
    return [*lines, *(f"fwrite({own} - {_MARGIN}, 4, {whole[own]}, stdout);" for own in whole), "return 0;", "}"]


def witnesses(kernel: Kernel) -> list[tuple[bytes, list[Array]]]:
    """Each is the program's input, and by NumPy what it must dump."""
    found = []
    for seed, values in enumerate(_WITNESS_SIZES):
        sizes = {name: value * (_LONGER if len(kernel.sizes) == 1 else 1) for name, value in zip(kernel.sizes, values)}  # noqa: B905
        generator = np.random.default_rng(seed)
        given = {
            name: buffer.rich(generator, eval(buffer.count, dict(sizes)), **sizes).astype(f"{buffer.type[0]}4")
            for name, buffer in kernel.buffers.items()
        }
        wide = {name: array.astype(f"{array.dtype.kind}8") for name, array in given.items()}
        answer = np.ravel(kernel.oracle(**wide, **sizes))
        after = [answer.astype(array.dtype) if kernel.buffers[name].out else array for name, array in given.items()]
        stdin = [np.int32(list(sizes.values())), *map(_with_margins, given.values())]
        found.append((b"".join(array.tobytes() for array in stdin), list(map(_with_margins, after))))
    return found


def _with_margins(array: Array) -> Array:
    return np.pad(array, _MARGIN, constant_values=_STRAY)


def agrees(dump: bytes, expected: list[Array]) -> bool:
    if len(dump) != sum(array.nbytes for array in expected):
        return False
    starts = np.cumsum([0, *(array.nbytes for array in expected)])
    return all(
        np.allclose(np.frombuffer(dump, array.dtype, len(array), start), array, rtol=1e-4, atol=1e-4)
        for array, start in zip(expected, starts, strict=False)
    )
