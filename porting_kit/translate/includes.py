"""Swaps CUDA's headers for the target's, and finds the place for the helpers."""

import itertools

from porting_kit import features
from porting_kit.features import libcudacxx
from porting_kit.source import pytorch, unknown
from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.parse import Parsed, is_cuda_header
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.edits import Editor, Edits
from porting_kit.translate.rendering import PortLine
from porting_kit.translate.rules import Text, rule
from porting_kit.translate.tables import math_functions

_MARK = "\1helpers"
# What HIP keeps outside its runtime's header.
HIP_HEADERS = {
    "cooperative_groups.h": "hip/hip_cooperative_groups.h",
    "cooperative_groups/reduce.h": "hip/hip_cooperative_groups.h",
    "cooperative_groups/scan.h": "hip/hip_cooperative_groups.h",
    "cuda_fp16.h": "hip/hip_fp16.h",
    "cuda_bf16.h": "hip/hip_bf16.h",
    "mma.h": "hip/hip_fp16.h",
    "cuComplex.h": "hip/hip_complex.h",
    **{old: new for library in features.LIBRARIES for old, new in library.hip_headers.items()},
    **{header: counterpart for header, counterpart in unknown.HEADERS.items() if counterpart},
}

_OTHER_MATH = ("lround", "lrint", "llround", "llrint", "frexp", "modf", "nearbyint", "remquo", "scalbn", "nan")
# nvcc includes these without being asked. A port gets the ones that it needs.
_IMPLIED = {
    "assert": "assert",
    "limits": "CHAR_BIT INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX LLONG_MAX LLONG_MIN UCHAR_MAX SHRT_MAX",
    "math": "M_PI M_E INFINITY NAN HUGE_VAL abs isnan isinf isfinite "
    + " ".join(f"{name} {name}f" for name in [*math_functions(), *_OTHER_MATH]),
    "stdio": "printf fprintf puts FILE",
    "stdlib": "malloc calloc free exit rand srand atoi atof abs EXIT_FAILURE EXIT_SUCCESS RAND_MAX",
    "string": "memcpy memset memcmp strcmp strlen",
    "time": "time clock clock_t time_t CLOCKS_PER_SEC",
}


def hip_header(name: str) -> str | None:
    return "hipcub/hipcub.hpp" if name.startswith("cub/") else HIP_HEADERS.get(name)


def rewrite(edits: Edits, parsed: Parsed, dialect: str, runtime_header: str, switches: list[Text]) -> None:
    """Marks where each unit's preamble goes: ahead of the user's macros, which could break it."""
    sources, removed = parsed.sources, set[Token]()
    runtime = rule("runtime-header", new=runtime_header[1:-1])
    # Only an extension's files of bindings are read, and get no runtime.
    plain = (unit for unit in sources.units if sources.uses_pytorch and unit not in parsed.units)
    for_host = {file.name for unit in plain for file in sources.closure(unit)}
    for header in (header for file in parsed.files for header in file.headers if not sources.resolve(header)):
        if standard := libcudacxx.headers.STANDARD.get(header.text[1:-1]):
            Editor(edits, rule("libcudacxx")).replace(header, f"<{standard}>")
        elif dialect == "hip" and (counterpart := hip_header(header.text[1:-1])):
            Editor(edits, rule("hip-header", old=header.text[1:-1], new=counterpart)).replace(
                header, f"<{counterpart}>"
            )
            if header.text[1:-1] == "cuda_bf16.h":  # which brings half precision along, and HIP's does not
                Editor(edits, rule("library-header", name=HIP_HEADERS["cuda_fp16.h"])).insert_below(
                    header, f"#include <{HIP_HEADERS['cuda_fp16.h']}>"
                )
        elif dialect == "hip" and header.file in for_host and header.text[1:-1] in pytorch.OF_RUNTIME:
            Editor(edits, rule("hip-header", old=header.text[1:-1], new=pytorch.HIP_FOR_HOST)).replace(
                header, f"<{pytorch.HIP_FOR_HOST}>"
            )
        elif is_cuda_header(name := header.text[1:-1]) and (dialect == "sycl" or not name.startswith("thrust/")):
            removed.add(header)
    for unit in (unit for unit in parsed.units if unit.tokens):
        leading = _leading_headers(sources, unit)
        for switch in dict.fromkeys(switches):
            Editor(edits, switch.rule).insert_above(unit.tokens[0], switch.text)
        first = next((header for header in leading if is_cuda_header(header.text[1:-1])), None)
        if first and first in removed:
            Editor(edits, rule("runtime-header-replaces", old=first.text[1:-1], new=runtime_header[1:-1])).replace(
                first, runtime_header
            )
            removed.remove(first)
        else:
            Editor(edits, runtime).insert_above(unit.tokens[0], f"#include {runtime_header}")
        if leading:
            Editor(edits, runtime).insert_below(leading[-1], _MARK)
        else:
            Editor(edits, runtime).insert_above(unit.tokens[0], _MARK)
    for header in removed:
        Editor(edits, rule("cuda-header", old=header.text[1:-1])).remove(Span(header.directive or header, header))


def with_preamble(lines: list[PortLine], headers: list[Text], helpers: list[Text]) -> list[PortLine]:
    at = next(index for index, line in enumerate(lines) if line.text == _MARK)
    added = _preamble(headers, helpers)
    if added and at + 1 < len(lines) and lines[at + 1].text.strip():
        added.append(PortLine())
    first = next(index for index, line in enumerate(lines) if line.text.strip())
    return [*lines[first:at], *added, *lines[at + 1 :]]


def shared_header(runtime_header: str, headers: list[str], helpers: list[Text]) -> list[PortLine]:
    runtime = rule("runtime-header", new=runtime_header[1:-1])(f"#include {runtime_header}")
    preamble = _preamble([runtime, *map(_wanted, headers)], helpers)
    return [PortLine("#pragma once", None, [rule("helpers-header")]), PortLine(), *preamble, PortLine()]


def _preamble(headers: list[Text], helpers: list[Text]) -> list[PortLine]:
    first_rules = {header.text: header.rule for header in reversed(headers)}
    lines = [PortLine(text, None, [first_rules[text]]) for text in dict.fromkeys(header.text for header in headers)]
    for helper, previous in zip(helpers, ["\n", *(helper.text for helper in helpers)], strict=False):
        lines += [PortLine()] * ("\n" in helper.text + previous)
        lines += [PortLine(text, None, [helper.rule]) for text in helper.text.split("\n")]
    return lines


def implied_in(sources: Sources, unit: SourceFile, declared: set[str]) -> list[str]:
    """The headers whose names it uses, and that nvcc gave it without being asked."""
    words = {token.text for file in sources.closure(unit) for token in file.tokens} - declared
    return [f"{name}.h" for name, uses in _IMPLIED.items() if words & set(uses.split())]


def missing(sources: Sources, unit: SourceFile, declared: set[str], wanted: list[str]) -> list[Text]:
    """The #include lines that `unit` lacks: for what nvcc gave it without being asked, and those that are `wanted`."""
    included = sources.system_headers(unit)
    # Only <math.h> puts the float overloads in the global namespace, where nvcc has them.
    present = {name for name in _IMPLIED if f"{name}.h" in included or (name != "math" and f"c{name}" in included)}
    implied = [name for name in implied_in(sources, unit, declared) if name.removesuffix(".h") not in present]
    leading = {f"#include {token.text}" for token in _leading_headers(sources, unit)}
    renamed = HIP_HEADERS | libcudacxx.headers.STANDARD
    leading |= {f"#include <{new}>" for old, new in renamed.items() if f"#include <{old}>" in leading}
    lines = [rule("implied-header", header=name)(f"#include <{name}>") for name in implied]
    return lines + [_wanted(line) for line in wanted if line not in leading]


def _wanted(line: str) -> Text:
    header = line.partition("<")[2].partition(">")[0]
    if header.startswith("oneapi/"):
        return rule("oneapi-header", header=header)(line)
    return (
        rule("library-header", name=header)
        if header.startswith(("hip", "thrust/"))
        else rule("standard-header", header=header)
    )(line)


def _leading_headers(sources: Sources, file: SourceFile) -> list[Token]:
    """The system headers that the file includes before it does anything else."""
    triples = zip(*[iter(file.tokens)] * 3, strict=False)
    run = itertools.takewhile(lambda triple: triple[2].kind == "header" and triple[2].directive is triple[0], triples)
    return list(itertools.takewhile(lambda header: not sources.resolve(header), (header for _, _, header in run)))
