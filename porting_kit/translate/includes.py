"""Swaps CUDA's headers for the target's, and finds the place for the helpers."""

import itertools

from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.tokens import Span, Token
from porting_kit.toolchains.clang import INCLUDE
from porting_kit.translate.edits import Editor
from porting_kit.translate.tables import math_functions

_CUDA_HEADERS = frozenset(path.name for path in (INCLUDE / "cuda").iterdir())
_MARK = "\1helpers"

# nvcc includes these without being asked. A port gets the ones that it needs.
_IMPLIED = {
    "assert": "assert",
    "limits": "CHAR_BIT INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX LLONG_MAX LLONG_MIN UCHAR_MAX SHRT_MAX",
    "math": "M_PI M_E INFINITY NAN HUGE_VAL abs isnan isinf isfinite "
    + " ".join(f"{name} {name}f" for name in [*math_functions(), "lround", "lrint", "frexp", "modf", "nearbyint"]),
    "stdio": "printf fprintf puts FILE",
    "stdlib": "malloc calloc free exit rand srand atoi atof abs EXIT_FAILURE EXIT_SUCCESS RAND_MAX",
    "string": "memcpy memset memcmp strcmp strlen",
    "time": "time clock clock_t time_t CLOCKS_PER_SEC",
}


def rewrite(editor: Editor, sources: Sources, dialect: str, runtime_header: str) -> str:
    """Returns the line that marks where the preamble goes: ahead of the user's macros, which could break it."""
    local = {file.name.rpartition("/")[2] for file in sources.files}
    cuda = [
        token
        for file in sources.files
        for token in file.tokens
        if token.kind == "header" and token.text[1:-1] in _CUDA_HEADERS - local
    ]
    leading = _leading_headers(sources.main, local)
    first = next((header for header in leading if header in cuda), None)
    for header in cuda:
        if header.text[1:-1] == "cooperative_groups.h" and dialect == "hip":
            editor.replace(header, "<hip/hip_cooperative_groups.h>")
            first = None if header is first else first
        elif header is first:
            editor.replace(header, runtime_header)
        elif header.directive:
            editor.remove(Span(header.directive, header))

    start = sources.main.tokens[0]
    if not first:
        editor.insert_above(start, f"#include {runtime_header}")
    if leading:
        editor.insert_below(leading[-1], _MARK)
    else:
        editor.insert_above(start, _MARK)
    return _MARK


def preamble(sources: Sources, headers: list[str], helpers: list[str]) -> list[str]:
    present = {f"#include {token.text}" for token in _leading_headers(sources.main, set())}
    lines = [header for header in dict.fromkeys(headers) if header not in present]
    for helper, previous in zip(helpers, ["\n", *helpers], strict=False):
        lines += ["", *helper.split("\n")] if "\n" in helper + previous else [helper]
    return lines


def implied_headers(sources: Sources, words: set[str]) -> list[str]:
    included = {token.text[1:-1] for file in sources.files for token in file.tokens if token.kind == "header"}
    # Only <math.h> puts the float overloads in the global namespace, where nvcc has them.
    present = {name for name in _IMPLIED if f"{name}.h" in included or (name != "math" and f"c{name}" in included)}
    return [
        f"#include <{name}.h>" for name, uses in _IMPLIED.items() if name not in present and words & set(uses.split())
    ]


def _leading_headers(file: SourceFile, local: set[str]) -> list[Token]:
    """The system headers that the file includes before it does anything else."""
    triples = zip(*[iter(file.tokens)] * 3, strict=False)
    run = itertools.takewhile(lambda triple: triple[2].kind == "header" and triple[2].directive is triple[0], triples)
    headers = (header for _, _, header in run)
    return list(itertools.takewhile(lambda header: header.text[1:-1].rpartition("/")[2] not in local, headers))
