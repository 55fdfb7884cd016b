"""Finds the types that have code to copy or destroy them, and others that a SYCL kernel cannot capture."""

import re

from porting_kit.source.parse import Function, Parameter
from porting_kit.source.tokens import Span
from porting_kit.translate.sycl.hierarchies import Hierarchy
from porting_kit.translate.translation import Translation

_NUMBER = re.compile(r"((const|unsigned|signed|long|short|int|char|bool|float|double) ?)+")


def types_with_copiers(translation: Translation, hierarchies: list[Hierarchy]) -> set[str]:
    """With those that hold one, or derive from one."""
    found = {hierarchy.root.name.text for hierarchy in hierarchies}
    for function in (function for function in translation.parsed.functions if function.special and function.body):
        name = function.name.removeprefix("~").partition("<")[0]
        copies = [_bare(parameter.type) for parameter in function.parameters] == [
            name
        ] and "&&" not in function.parameters[0].type
        found |= {name} if copies or function.name.startswith("~") else set()
    held: dict[str, set[str]] = {}
    for keyword in (token for word in ("struct", "class") for token in translation.spelled(word) if found):
        opening = keyword
        while opening and opening.text not in {"{", ";", ">", ")", ","}:
            opening = opening.next
        inside = Span(keyword.next.next, opening.partner or keyword) if opening.text == "{" else ()
        members = (
            token for token in inside if token.parent in {opening, keyword.parent} and token.next.text not in {"*", "&"}
        )
        held.setdefault(keyword.next.text, set()).update(token.text for token in members)
    while fresh := {name for name, words in held.items() if words & found} - found:
        found |= fresh
    return found


def needs_bytes(kernel: Function, parameter: Parameter, copied_by_code: set[str]) -> bool:
    if not copied_by_code or parameter.type.endswith(("*", "]", "__restrict")):
        return False
    return _bare(parameter.type) in copied_by_code or _bare(parameter.written_type) in kernel.template


def may_hold_function_pointer(parameter: Parameter) -> bool:
    """DPC++ takes a captured pointer for an address in the device's memory, and loses a function's number."""
    if re.search(r"\(\*(const)?\)\(", parameter.type):
        return True
    return not parameter.type.endswith(("*", "*const", "]", "__restrict")) and not _NUMBER.fullmatch(parameter.type)


def _bare(type_text: str) -> str:
    return re.sub(r"<.*>|\b(const|struct|class)\b|&", "", type_text).strip().rpartition("::")[2]
