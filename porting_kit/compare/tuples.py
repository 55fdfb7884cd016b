"""A SYCL port's std::tuple holds its members last first, where Thrust's holds them in order."""

import re

from porting_kit.recording.layout import DeviceCode, Layout

_ALIGNED_VECTOR = re.compile(r"(u?(char|short|int|long|longlong)|float|double)[24]")


def byte_order(code: DeviceCode, layout: Layout) -> tuple[int, ...]:
    """For each byte of a value, where it lies if every tuple in it is a std::tuple."""
    order = list(range(layout.size))
    if layout.kind == "array" and (inner := code.layouts[layout.element]).size:
        one = byte_order(code, inner)
        return tuple(start + byte for start in range(0, layout.size, inner.size) for byte in one)
    end = 0
    for field in reversed(layout.fields):
        member, own = code.layouts[field.type], field.bit_offset // 8
        start = end + -end % _alignment(code, member) if layout.is_tuple else own
        if field.bits is None and (end := start + member.size) <= layout.size:
            order[own : own + member.size] = (start + byte for byte in byte_order(code, member))
    return tuple(order)


def holds_tuples(code: DeviceCode, layout: Layout) -> bool:
    parts = [layout.element] if layout.kind == "array" else [field.type for field in layout.fields]
    return layout.is_tuple or any(holds_tuples(code, code.layouts[part]) for part in parts)


def _alignment(code: DeviceCode, layout: Layout) -> int:
    if layout.kind == "array":
        return _alignment(code, code.layouts[layout.element])
    if _ALIGNED_VECTOR.fullmatch(layout.name) or not layout.fields:
        return min(max(layout.size, 1), 16)
    return max(_alignment(code, code.layouts[field.type]) for field in layout.fields)
