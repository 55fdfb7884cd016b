"""Failures that CUDA reports by a status or by the last error, and that SYCL would pass over.

A program that cannot see a failure gets the plain call, which is shorter.
"""

from dataclasses import replace

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate.tables import Row
from porting_kit.translate.translation import Translation

_READERS = frozenset({"cudaGetLastError", "cudaPeekAtLastError"})
_LAUNCHES_WITH_STATUS = frozenset({"cudaLaunchKernel", "cudaLaunchCooperativeKernel"})
# Which arguments are the number of a device.
_DEVICE_NUMBERS = {
    "cudaSetDevice": (0,),
    "cudaGetDeviceProperties": (1,),
    "cudaDeviceGetAttribute": (2,),
    "cudaDeviceGetDefaultMemPool": (1,),
}


def features(translation: Translation) -> dict[str, bool]:
    """For the helpers. A call whose own status is used sets `checks-status` too, as its row is applied."""
    reads = not _READERS.isdisjoint(translation.words)
    return {"checks-status": reads, "checks-launches": reads or not _LAUNCHES_WITH_STATUS.isdisjoint(translation.words)}


def is_observed(translation: Translation, name: Token) -> bool:
    """Whether the program can learn that this call has failed."""
    closing = syntax.call_opening(name).partner
    call = Span(syntax.qualified_start(name), closing or name)
    return not syntax.is_statement(call) or not _READERS.isdisjoint(translation.words)


def with_device_checks(translation: Translation, name: Token, row: Row) -> Row:
    """`row`, made to fail for any device but the first."""
    if name.text not in _DEVICE_NUMBERS or not is_observed(translation, name):
        return row
    given = arguments(syntax.call_opening(name))
    numbers = (index for index in _DEVICE_NUMBERS.get(name.text, ()) if index < len(given))
    checks = [f"check_device(${index})" for index in numbers if given[index].words != ["0"]]
    return replace(row, forms={least: ", ".join(filter(None, [*checks, form])) for least, form in row.forms.items()})
