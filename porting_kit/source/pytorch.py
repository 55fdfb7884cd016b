"""What a program uses of PyTorch: its headers, the host code that needs tensors, and the functions that it binds.

Every build gets the kit's stand-in for those headers, which is in include/common/pk/torch/.
"""

import re
from collections.abc import Iterable

from porting_kit.source.tokens import END, Span, Token, arguments, skip

INLINE_HEADER = "torch/types.h"  # which load_inline puts ahead of a source
HIP_FOR_HOST = "hip/hip_runtime_api.h"
OF_RUNTIME = frozenset({"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h"})
STAND_IN = "pk/torch.h"
NATIVE = "backends/pytorch"  # the stand-in's own C++
BRINGS = frozenset({"cuda_fp16.h", "cuda_bf16.h"})  # to a .cu file
NAMESPACES = frozenset({"torch", "at", "c10", "py", "pybind11"})

_HEADER = re.compile(r"(torch|ATen|c10|pybind11|THC)/.*")
# By the stand-in's header, those that it serves for. ROCm's PyTorch has `hip` and `HIP` in their names.
COVERED = {
    STAND_IN: [
        *(f"torch/{name}.h" for name in ("all", "autograd", "cuda", "extension", "library", "python", "script")),
        *("torch/serialize/tensor.h", "torch/torch.h", "torch/types.h", "torch/csrc/utils/pybind.h"),
        *(f"ATen/{name}.h" for name in ("ATen", "AccumulateType", "Context", "DeviceGuard", "Dispatch", "Functions")),
        *(f"ATen/{name}.h" for name in ("NativeFunctions", "OpMathType", "Operators", "Tensor", "TensorUtils")),
        *(
            "ATen/Utils.h",
            "ATen/autocast_mode.h",
            "ATen/ceil_div.h",
            "ATen/core/Tensor.h",
            "ATen/core/TensorAccessor.h",
        ),
        *(f"c10/core/{name}.h" for name in ("Device", "DeviceGuard", "Scalar", "ScalarType", "TensorOptions")),
        *(f"c10/util/{name}.h" for name in ("ArrayRef", "BFloat16", "Exception", "Half", "Optional", "irange")),
        *("c10/macros/Macros.h", "pybind11/pybind11.h", "pybind11/stl.h"),
    ],
    "pk/torch/torch_cuda.h": [
        *(f"ATen/cuda/{name}.h" for name in ("CUDAContext", "CUDAContextLight", "Exceptions")),
        *(f"c10/cuda/CUDA{name}.h" for name in ("Exception", "Functions", "Guard", "Macros", "Stream")),
        "ATen/cuda/DeviceUtils.cuh",
    ],
    "pk/torch/torch_atomics.h": ["ATen/cuda/Atomic.cuh", "ATen/cuda/CUDAApplyUtils.cuh", "THC/THCAtomics.cuh"],
    "pk/torch/torch_xpu.h": ["ATen/xpu/XPUContext.h", "c10/xpu/XPUFunctions.h", "c10/xpu/XPUStream.h"],
}
_STAND_INS = {
    spelling: stand_in
    for stand_in, headers in COVERED.items()
    for header in headers
    for spelling in (header, header.replace("/cuda/", "/hip/").replace("/CUDA", "/HIP"))
}
# Names that torch/extension.h lacks, each with the headers that bring it. The first is the one to suggest.
_WITH_CONTEXT = "ATen/cuda/CUDAContext.h", "ATen/cuda/CUDAApplyUtils.cuh"
_WITH_STREAMS = "c10/cuda/CUDAStream.h", "c10/cuda/CUDAGuard.h", *_WITH_CONTEXT
_DECLARED_IN = {
    r"(Optional)?CUDA(Stream)?Guard": ("c10/cuda/CUDAGuard.h",),
    r"(get(Current|Default))?CUDAStream": _WITH_STREAMS,
    r"get(Current)?DeviceProperties": (*_WITH_CONTEXT, "ATen/cuda/CUDAContextLight.h", "ATen/xpu/XPUContext.h"),
    r"C10_CUDA_(KERNEL_LAUNCH_)?CHECK": (
        *("c10/cuda/CUDAException.h", "c10/cuda/CUDAFunctions.h", "ATen/cuda/CUDAContextLight.h"),
        *("ATen/cuda/Exceptions.h", *_WITH_STREAMS),
    ),
    r"AT_CUDA_CHECK": ("ATen/cuda/Exceptions.h", *_WITH_CONTEXT),
    r"gpuAtomic\w+": ("ATen/cuda/Atomic.cuh", "ATen/cuda/CUDAApplyUtils.cuh", "THC/THCAtomics.cuh"),
    r"(getCurrent)?XPUStream": ("c10/xpu/XPUStream.h", "ATen/xpu/XPUContext.h"),
}
_OF_CUDA = re.compile(r".*/cuda/.*|THC/.*")
_NEEDS_RUNTIME = re.compile(
    r"cuda[A-Z]\w+|dim3|(u?(char|short|int|long)|float|double)[1-4]"
    r"|\w*CUDAStream|\w*DeviceProperties|\w+_CUDA_\w*CHECK|C10_WARP_SIZE"
)
_MACRO = re.compile(r"PYBIND11_MODULE|TORCH_LIBRARY\w*")
_FOR_KERNELS = re.compile(r"Half|BFloat16|\w*TensorAccessor\d*|\w+PtrTraits|acc_type|opmath_type|ceil_div|xpu")


def is_header(name: str) -> bool:
    return bool(_HEADER.fullmatch(name))


def missing_headers(names: Iterable[str], included: Iterable[str]) -> dict[str, str]:
    """By name. The stand-in declares everything, where PyTorch's own headers would not."""
    has = {header.replace("/hip/", "/cuda/").replace("/HIP", "/CUDA") for header in included}
    lacking = {re.compile(pattern): headers[0] for pattern, headers in _DECLARED_IN.items() if has.isdisjoint(headers)}
    return {name: header for name in names for pattern, header in lacking.items() if pattern.fullmatch(name)}


def is_for_cuda(header: str) -> bool:
    """PyTorch for XPU lacks these."""
    return is_header(header) and bool(_OF_CUDA.fullmatch(header))


def stand_ins(headers: Iterable[str], for_all: bool) -> dict[str, str]:
    """The text of each of PyTorch's that the kit covers. With `for_all` the others are empty."""
    own = [name for name in headers if is_header(name) and ".." not in name]
    texts = {name: f"#include <{_STAND_INS[name]}>\n" for name in own if name in _STAND_INS}
    return dict.fromkeys(own * for_all, "") | texts | ({"Python.h": ""} if own else {})


def has_atomics(headers: Iterable[str]) -> bool:
    return any(_STAND_INS.get(header) == "pk/torch/torch_atomics.h" for header in headers)


def needs_runtime(tokens: Iterable[Token]) -> bool:
    """Most files of bindings use no more of CUDA than a guard, and their ports need no GPU compiler."""
    return any(_NEEDS_RUNTIME.fullmatch(token.text) or _waits_for_device(token) for token in tokens)


def _waits_for_device(token: Token) -> bool:
    return token.text in {"synchronize", "device_synchronize"} and token.previous.text == "::"


def relies_on_load_inline(tokens: list[Token]) -> bool:
    """Whether it uses tensors and includes no header that may declare them."""
    names = (token for token in tokens if token.text == "Tensor" and token.previous.previous.text in {"torch", "at"})
    headers = (token.text for token in tokens if token.kind == "header")
    return any(names) and not any(is_header(header[1:-1]) or header[0] == '"' for header in headers)


def bound_functions(tokens: Iterable[Token]) -> dict[str, Span]:
    """By the name that Python calls it, what a module binds. One that a macro's parameter names is not seen."""
    found = {}
    for token in tokens:
        if token.text in {"def", "impl"} and token.previous.text == "." and token.next.text == "(":
            name, *others = arguments(token.next) or [Span(END, END)]
            text = next((own.text for own in name if own.text.startswith('"')), "")
            functions = [span for span in others if span.last.text not in {"kCUDA", "kXPU"}]
            if text and functions and not token.directive and not _is_for_cpu(token, others):
                found[text.strip('"').partition("(")[0].rpartition(":")[2]] = functions[0]
    return found


def _is_for_cpu(binding: Token, given: list[Span]) -> bool:
    head = binding.parent.previous.partner if binding.parent else END
    key = arguments(head)[1].words if head and head.previous.text == "TORCH_LIBRARY_IMPL" else []
    return given[0].last.text == "kCPU" or bool(key and not key[0].startswith(("CUDA", "Composite")))


def binding_code(tokens: list[Token]) -> list[Span]:
    """The host's declarations at file scope that use more of PyTorch than a kernel may, or call one that does."""
    has_header = any(token.kind == "header" and is_header(token.text[1:-1]) for token in tokens)
    if not has_header and not any(token.text in {"torch", "at"} and token.next.text == "::" for token in tokens):
        return []
    bound: set[str] = set()
    found = []
    for span in _declarations(next((token for token in tokens if not token.directive), None)):
        uses = (
            (token.text in NAMESPACES and token.next.text == "::" and not _FOR_KERNELS.fullmatch(token.next.next.text))
            or (token.text in {*bound, "Tensor"} and token.previous.text not in {"::", "."})
            or _MACRO.fullmatch(token.text)
            for token in span
        )
        if any(uses) and not {"__global__", "__device__"}.intersection(span.words):
            found.append(span)
            bound |= {token.previous.text for token in span if token.text == "(" and token.parent is span.first.parent}
    return found


def _declarations(token: Token | None) -> list[Span]:
    found = []
    while token and token.text != "}":
        last = token
        while skip(last) and last.text not in {";", "{"}:
            last = skip(last)
        if last.text == "{" and token.text in {"namespace", "extern"} and last.previous.text != ")":
            found += _declarations(last.next)
        else:
            found.append(Span(token, last.partner or last))
        token = skip(last)
    return found
