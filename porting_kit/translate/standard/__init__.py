"""libcu++. A name becomes the standard library's where C++17 has it, and otherwise the target's own, or a helper."""

from collections.abc import Callable

from porting_kit.source import libraries, syntax
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.rules import Rule, rule
from porting_kit.translate.standard import counterparts, spellings, synchronization
from porting_kit.translate.standard.spellings import Use
from porting_kit.translate.translation import Translation

# What the helpers that both targets share leave open.
_VALUES = {
    "hip": {"SCOPE": "int", "SYSTEM": "__HIP_MEMORY_SCOPE_SYSTEM", "BLOCK": "__HIP_MEMORY_SCOPE_WORKGROUP"},
    "sycl": {
        "SCOPE": "sycl::memory_scope",
        "SYSTEM": "sycl::memory_scope::system",
        "BLOCK": "sycl::memory_scope::work_group",
    },
}
# A helper has a member only if the program has one of these words.
_FEATURES = {
    "atomic-and": {"fetch_and", "&="},
    "atomic-or": {"fetch_or", "|="},
    "atomic-xor": {"fetch_xor", "^="},
    "atomic-compare": {"compare_exchange_strong", "compare_exchange_weak", "counting_semaphore", "binary_semaphore"},
    "atomic-wait": {"notify_one", "notify_all", "wait"},
    **{operator: {operator} for operator in ("-=", "&=", "|=", "^=", "++", "--")},
}


def rewrite(translation: Translation, item_at: Callable[[Token], str] | None = None) -> None:
    """`item_at` spells SYCL's work-item."""
    synchronization.rewrite_group_copies(translation)
    if not libraries.uses_libcudacxx(translation.parsed.sources):
        return
    texts = {token.text for token in translation.parsed.tokens}
    translation.helpers.values |= _VALUES[translation.dialect]
    translation.helpers.features |= {feature for feature, words in _FEATURES.items() if words & texts}
    _refuse_headers_and_members(translation)
    found = spellings.find(translation)
    for statement, new in found.declarations.items():
        editor = translation.by(rule("libcudacxx-using"))
        editor.replace(statement, new) if new else editor.remove(statement)
    plan = synchronization.Plan(translation, found.uses)
    plan.rewrite_waits(item_at)
    for use in found.uses:
        if helper := plan.helper_for(use):
            _replace(translation, use, helper[0], helper[1])
        else:
            _rename(translation, use)


def _refuse_headers_and_members(translation: Translation) -> None:
    sources = translation.parsed.sources
    for header in (header for file in translation.parsed.files for header in file.headers):
        if not sources.resolve(header) and counterparts.is_unported_header(header.text[1:-1]):
            translation.note(header, "unsupported", name=f"The header {header.text}")
    for member in translation.names:
        if member.previous.text in syntax.MEMBER_ACCESS and (owner := spellings.class_of_owner(translation, member)):
            is_late = (owner, member.text) in {("array", "fill"), ("array", "swap")} and _is_too_new(
                translation, member
            )
            if is_late or member.text in counterparts.lacking(owner):
                translation.note(member, "unsupported", name=f"`{member.text}` of libcu++'s {owner.lstrip('_')}")


def _is_too_new(translation: Translation, token: Token) -> bool:
    """For a function of the standard library's that is constexpr, and so open to a HIP kernel, only from C++20."""
    function = translation.function_at(token)
    on_device = function is not None and function.on_device
    return translation.dialect == "hip" and on_device and translation.parsed.sources.std < "c++20"


def _rename(translation: Translation, use: Use) -> None:
    new = counterparts.of(translation.dialect).get(use.name)
    if use.name == "std::get" and "array" in translation.words and "tuple" not in translation.words:
        new = counterparts.Counterpart("std::get", "array")
    if new is None or (new.is_late and _is_too_new(translation, use.span.last)):
        translation.note(use.span.last, "unsupported", name=f"cuda::{use.name}")
        return
    if use.name == "memcpy_async":
        translation.note(use.span.last, "copies-at-once")
    translation.headers += [f"#include <{new.header}>"] * bool(new.header)
    _replace(translation, use, new.name)


def _replace(translation: Translation, use: Use, new: str, dropped: Span | None = None) -> None:
    """Token by token, since a shared variable's type is copied so."""
    is_helper = counterparts.is_helper(translation.dialect, new)
    why: Rule = rule("libcudacxx-helper", name=f"cuda::{use.name}", new=new) if is_helper else rule("libcudacxx")
    if use.span.first.previous.text == "typename" and "::" not in new:
        translation.by(why).insert_before(use.span.first, "::")  # `typename` needs a qualified name
    for token in [*use.span, *(dropped or ())]:
        translation.by(why).replace(token, translation.helpers.code(new) if token is use.span.last else "")
