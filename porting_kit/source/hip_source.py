"""Tells a program that is written in HIP from CUDA that has a branch for HIP."""

import re

from porting_kit.source.files import SourceFile, Sources

_OF_RUNTIME = re.compile(r"(cuda|hip)[A-Z]\w+")


def dialect_of(sources: Sources) -> str:
    """HIP is often kept in .cu and .cpp files, so its headers and calls decide."""
    if sources.dialect == "sycl" or not any(header.startswith("hip/") for header in sources.all_system_headers):
        return sources.dialect
    if sources.main.name.lower().endswith(".hip") or _always_includes_hip(sources.main):
        return "hip"
    runtimes = {found[1] for token in sources.tokens if (found := _OF_RUNTIME.fullmatch(token.text))}
    return "hip" if runtimes == {"hip"} else "cuda"


def _always_includes_hip(file: SourceFile) -> bool:
    depth = 0
    for token in file.tokens:
        if token.directive is token:
            depth += token.next.text.startswith("if") - (token.next.text == "endif")
        elif token.kind == "header" and token.text[1:].startswith("hip/") and not depth:
            return True
    return False
