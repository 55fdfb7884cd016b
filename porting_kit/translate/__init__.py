"""Translate parsed CUDA into a port, as edits on the original text."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from porting_kit.errors import BuildError, InputError
from porting_kit.source.files import Sources
from porting_kit.source.parse import Parsed
from porting_kit.translate import expansion, from_hip, helpers, hip, inline_ptx, named_types, retracing, sycl, tables
from porting_kit.translate.hip.libraries import needing_arguments
from porting_kit.translate.port import Port

DIALECTS = ("cuda", "hip", "sycl")
TARGETS = ("hip", "sycl")  # for CUDA
_MOST_ROUNDS = 4


def targets_of(dialect: str) -> tuple[str, ...]:
    return tuple(other for other in DIALECTS if other != dialect)


def translate(parsed: Parsed, target: str, parse: Callable[[Sources], Parsed], least_rank: int = 1) -> Port:
    """`parse` reads the program again, if some of its macros have to be written out first.

    A kernel that is launched from Python must take `least_rank` dimensions, whatever the program's own launches have.
    """
    if target not in (targets := targets_of(parsed.dialect)):
        raise InputError(f"the target must be {' or '.join(targets)}, not {target!r}")
    if parsed.dialect == "hip":
        return _from_hip(parsed, target, parse, least_rank)
    needs_arguments, rewrites = _needing_arguments(target), list[expansion.Rewrite]()

    def adopt(rewrite: expansion.Rewrite | None) -> bool:
        """If the plainer program does not compile, what it was to help with gets a note of its own."""
        nonlocal parsed
        if rewrite:
            with suppress(BuildError):
                lines, whole_warp = retracing.written_lines(rewrite, parsed), parsed.whole_warp | rewrite.whole_warp
                parsed = replace(parse(rewrite.sources), written_lines=lines, whole_warp=whole_warp)
                rewrites.append(rewrite)
                return True
        return False

    adopt(expansion.with_plain_names(parsed))
    for _ in range(_MOST_ROUNDS):
        if not adopt(expansion.expanded(parsed, target, needs_arguments)):
            break
    adopt(expansion.with_calls(parsed, needs_arguments))
    if target == "sycl":
        adopt(expansion.without_clashes(parsed))
        adopt(named_types.with_named_types(parsed))
    if (without_ptx := inline_ptx.as_cuda(parsed, target)) and not adopt(without_ptx):
        rewrites.append(inline_ptx.left_as_it_was(without_ptx, parsed))
    port = hip.translate(parsed) if target == "hip" else sycl.translate(parsed, least_rank)
    names = [file.name for file in parsed.sources.files]
    for rewrite in reversed(rewrites):
        port = retracing.before(rewrite, port, names)
    return port


def _from_hip(parsed: Parsed, target: str, parse: Callable[[Sources], Parsed], least_rank: int) -> Port:
    """The operators of vectors are added only if the CUDA does not compile without them."""
    plain, errors = from_hip.as_cuda(parsed), []
    has_vectors = any(token.text in helpers.VECTOR_TYPES for token in parsed.tokens)
    for rewrite in [plain, *[from_hip.as_cuda(parsed, with_operators=True)] * has_vectors]:
        try:
            as_cuda = parse(rewrite.sources)
        except BuildError as error:
            errors.append(error)
            continue
        if target == "cuda":
            return from_hip.port_of(rewrite, parsed)
        names = [file.name for file in parsed.sources.files]
        return retracing.before(rewrite, translate(as_cuda, target, parse, least_rank), names)
    if target == "cuda":
        return from_hip.port_of(plain, parsed)
    raise BuildError(f"SYCL is made via CUDA, and that CUDA does not compile. Translate to CUDA first:\n{errors[-1]}")


def _needing_arguments(target: str) -> set[str]:
    names = {name for name, row in tables.rows(target).items() if row.forms and -1 not in row.forms}
    return names | (needing_arguments() if target == "hip" else set())
