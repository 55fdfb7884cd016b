"""ROCm's PyTorch keeps CUDA's names, and its build maps the headers, so little of an extension's host code changes."""

from dataclasses import replace

from porting_kit.translate.port import Port
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation


def rewrite(translation: Translation) -> None:
    if not translation.parsed.sources.uses_pytorch:
        return
    for token in translation.spelled("C10_WARP_SIZE"):
        if token.previous.text not in {"define", "ifdef", "ifndef"}:
            lanes = "32" if token.directive and token.directive.next.text != "define" else "warp_lanes"
            translation.by(rule("pytorch-warp-size")).replace(token, translation.helpers.code(lanes))
    if any("nv_bfloat16" in word for word in translation.words):  # PyTorch's headers bring it only for CUDA
        translation.headers.append("#include <hip/hip_bf16.h>")


def as_pytorch_builds_it(port: Port) -> Port:
    """With the macro that PyTorch defines for every file, so that the branches that will run are those verified."""
    sources = port.sources
    if sources.uses_pytorch and any(token.text == "USE_ROCM" for token in sources.tokens):
        sources = replace(sources, defines=(*sources.defines, "USE_ROCM=1"))
    return replace(port, sources=sources)
