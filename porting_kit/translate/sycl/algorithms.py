"""Thrust and CUB. An algorithm of oneDPL's must be told where to run, which Thrust reads from its iterators' types."""

import re

from porting_kit.source import libraries, syntax
from porting_kit.source.parse import Call, Function
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate import tables
from porting_kit.translate.edits import Part
from porting_kit.translate.rules import Rule, of_name, rule
from porting_kit.translate.translation import Translation

_ON_HOST = "oneapi::dpl::execution::seq"
_POLICY = re.compile(
    r"thrust::(?:(?P<host>host|seq|(?:system::)?(?:cpp|omp|tbb)::par)|device|(?:system::)?cuda::par(?:_nosync)?)$"
)
_POLICY_TYPE = re.compile(r"(?:const )?thrust::[\w:]*(?:par_t|par_nosync_t|seq_t|execute_\w+|OnStream)\b")
_VERSIONS = {
    "THRUST_VERSION": "THRUST_LEVEL",
    "THRUST_MAJOR_VERSION": "(THRUST_LEVEL / 100000)",
    "THRUST_MINOR_VERSION": "(THRUST_LEVEL / 100 % 1000)",
    "THRUST_SUBMINOR_VERSION": "(THRUST_LEVEL % 100)",
}
_OF_DEVICE = re.compile(r"device_ptr|device_reference|cpp::pointer|thrust::pointer")
_OF_HOST = re.compile(r"\*$|\* ?const$|\[\d*\]$|normal_iterator|ostream_iterator|insert_iterator|^(const )?std::_\w+")
# With a single value to look for, these are the standard library's.
_SEARCHES = frozenset({"lower_bound", "upper_bound", "binary_search", "equal_range"})
_HEADERS = {
    "oneapi::dpl::minstd_rand": ("oneapi/dpl/random",),
    "oneapi::dpl::ranlux": ("oneapi/dpl/random",),
    "oneapi::dpl::": ("oneapi/dpl/execution", "oneapi/dpl/algorithm", "oneapi/dpl/iterator", "oneapi/dpl/numeric"),
    "std::complex": ("complex",),
    "std::system_error": ("system_error",),
    "std::": ("algorithm", "functional", "numeric", "tuple"),
}


def rewrite(translation: Translation) -> None:
    used = libraries.used(translation.parsed.sources)
    for space, library in (("thrust", libraries.THRUST), ("cub", libraries.CUB)):
        for token in translation.spelled(space) if library in used else ():
            if token.previous.text == "namespace" and token.next.next.text != "placeholders":
                _open_namespace(translation, token)
            elif policy := _policy_at(translation, token):
                translation.by(rule("policy")).replace(policy[0], *policy[1])
            elif token.next.text == "::":
                name = token.next.next
                name = name.next.next if name.text in {"random", "system"} and name.next.text == "::" else name
                _rename(translation, Span(token.previous if _is_global(token) else token, name), space)
        if library in used:
            _rename_bare_names(translation, space)
    for macro, value in _VERSIONS.items() if libraries.THRUST in used else ():
        for token in translation.spelled(macro):
            translation.by(of_name(token.text)).replace(token, translation.helpers.code(value))
    if bringer := next((library for library in used if library.standard_headers), None):
        translation.headers += [
            f"#include <{header}>" for header in libraries.standard_headers(bringer, translation.parsed.tokens)
        ]
    if _calls_functors(translation):
        _make_functors_const(translation)


def host_reads_device_memory(translation: Translation) -> bool:
    """Through a device_ptr, or in an algorithm that the port's host runs. Such memory must be shared in SYCL."""
    words = translation.words if libraries.THRUST in libraries.used(translation.parsed.sources) else set()
    takes_raw_pointers = any(_policy_at(translation, token) for token in translation.spelled("thrust"))
    return bool(
        words & {"device_ptr", "device_pointer_cast"} or (takes_raw_pointers and words & {*_SEARCHES, "shuffle"})
    )


def _make_functors_const(translation: Translation) -> None:
    """oneDPL calls a functor as const, so its call operator must be, and the members that this calls."""
    members = [function for function in translation.parsed.functions if function.on_device and function.body.partner]
    pending = [member for member in members if member.name == "operator()" and not _keeps_state(translation, member)]
    have_const = {member.name for member in members if member.body.previous.text == "const"}
    for function in pending:
        if function.body.previous.text != ")" or "static" in Span(function.start, function.at).words:
            continue
        translation.by(rule("const-functor")).insert_after(function.body.previous, " const")
        called = set(Span(function.body, function.body.partner or function.body).words) - have_const
        pending += [
            member
            for member in members
            if member.member and not member.special and member.name in called and member.at.parent is function.at.parent
            if member not in pending and not _keeps_state(translation, member)
        ]


def _keeps_state(translation: Translation, function: Function) -> bool:
    """Whether it changes a member, as the running total that CUB's scans call back does."""
    steps, meanings = {"++", "--"}, translation.parsed.meanings
    return any(
        (token.next.text in syntax.ASSIGNMENTS | steps or token.previous.text in steps)
        and token.previous.text != "*"
        and token in meanings
        and meanings[token].declaration.parent is function.at.parent is not None
        for token in Span(function.body, function.body.partner or function.body)
    )


def _calls_functors(translation: Translation) -> bool:
    used = libraries.used(translation.parsed.sources)
    return libraries.THRUST in used or any(
        word.startswith("Device") for word in translation.words & tables.algorithms("cub").keys()
    )


def _is_global(token: Token) -> bool:
    return token.previous.text == "::" and token.previous.previous.kind != "name"


def _policy_at(translation: Translation, first: Token) -> tuple[Span, list[Part]] | None:
    """The policy that begins here, and what it becomes. An allocator for its scratch memory is of no use to oneDPL."""
    last, start = first, first.previous if _is_global(first) else first
    while last.next.text == "::":
        last = last.next.next
    if not (named := _POLICY.match("".join(Span(first, last).words))):
        return None
    if last.next.text == "(" and last.next.partner:
        last = last.next.partner
    stream: list[Span] = []
    if last.next.next.text == "on" and (opening := syntax.call_opening(last.next.next)).partner:
        stream, last = arguments(opening), opening.partner
    return Span(start, last), [_ON_HOST] if named["host"] else [translation.helpers.code("dpl_policy("), *stream, ")"]


def _open_namespace(translation: Translation, token: Token) -> None:
    last = token.next.next if token.next.next.text == "random" else token
    if token.previous.previous.text == "using" and last.next.text == ";":
        translation.by(rule("using-namespace", name=token.text)).remove(Span(token.previous.previous, last.next))
    else:
        translation.note(token, "unsupported", name=f"This use of the namespace {token.text}")


def _rename_bare_names(translation: Translation, space: str) -> None:
    """A name may be the library's by `using`, or by its arguments' namespace. The compiler says which."""
    opened = any(token.previous.text == "namespace" for token in translation.spelled(space) if token.next.text == ";")
    known = {*tables.algorithms(space), *(tables.algorithms("algorithms") if space == "thrust" else ())}
    for name in translation.names:
        if name.text not in known or name.text in tables.cuda_names() or name.previous.text in {"::", ".", "->"}:
            continue
        meaning, call = translation.parsed.meanings.get(name), translation.parsed.calls.get(name)
        by_arguments = (
            space == "thrust" and call is not None and any("thrust::" in argument for argument in call.arguments)
        )
        is_type = name.next.text == "<" or name.next.kind == "name"
        if (opened or by_arguments) and (meaning.origin != "user" if meaning else is_type):
            _rename(translation, Span(name, name), space)


def _rename(translation: Translation, name: Span, space: str) -> None:
    word, opening = name.last.text, syntax.call_opening(name.last)
    if space == "thrust" and word in tables.algorithms("algorithms") and opening.partner:
        _call(translation, name, opening)
    elif word in tables.algorithms(space):
        _replace(translation, name, tables.algorithms(space)[word][0], rule("library-name", name=f"{space}::{word}"))
    else:
        translation.note(name.last, "unsupported", name=f"{space}::{word}")


def _replace(translation: Translation, name: Span, new: str, why: Rule) -> None:
    headers = next((headers for start, headers in _HEADERS.items() if new.startswith(start)), ())
    translation.headers += [f"#include <{header}>" for header in headers]
    if name.first.previous.text == "typename" and "::" not in new:
        translation.by(why).insert_before(name.first, "::")  # `typename` needs a qualified name
    # Token by token, since a shared variable's type is copied so.
    for token in name:
        translation.by(why).replace(token, translation.helpers.code(new) if token is name.last else "")


def _call(translation: Translation, name: Span, opening: Token) -> None:
    word, given = name.last.text, arguments(opening)
    new, order = tables.algorithms("algorithms")[word]
    call, function = translation.parsed.calls.get(name.last), translation.function_at(name.last)
    is_sequential = bool(given) and given[0].last.text == "seq"
    if _has_policy(translation, call, given):
        policy: list[Part] = [given.pop(0)]
    else:
        policy = _implied_policy(translation, call, given)
        if word in {"copy", "copy_n"} and (not call or any(map(_is_of_host, call.arguments))):
            new, policy = f"{word}_across", []
    by_stencil, counts = tables.algorithms("stencils").get(word, ("", ()))
    in_kernel = bool(function and function.on_device and "host" not in function.spaces)
    policy = [_ON_HOST] if in_kernel else policy
    alone = in_kernel or (function and function.on_device and is_sequential)
    if alone and word in tables.algorithms("in_thread") and len(given) not in counts:
        new, policy = tables.algorithms("in_thread")[word][0], []
    elif len(given) in counts:
        new = by_stencil
    elif word == "reduce_by_key" and any(one.words == other.words for one in given[:3] for other in given[3:5]):
        new = "reduce_runs_in_place"
    elif word in _SEARCHES and len(given) < 5:
        new, policy = f"std::{word}", []
    if not new or not given or not opening.partner:
        translation.note(name.last, "unsupported", name=f"This use of thrust::{word}")
        return
    if word == "shuffle":
        translation.note(name.last, "shuffle")
    _replace(translation, name, new, why := rule("algorithm", name=word))
    translation.headers += [f"#include <{header}>" for header in _HEADERS["oneapi::dpl::"]]
    translation.headers += ["#include <oneapi/dpl/memory>"] * word.startswith("uninitialized_")
    kept: list[Part] = [Span(given[0].first, given[-1].last)]
    if len(order) == len(given):
        kept = [part for index in order for part in (", ", given[index])]
        del kept[0]
    translation.by(why).replace(Span(opening, opening.partner), "(", *policy, *[", "] * bool(policy), *kept, ")")


def _has_policy(translation: Translation, call: Call | None, given: list[Span]) -> bool:
    if not given or (call and call.arguments and _POLICY_TYPE.match(call.arguments[0])):
        return bool(given)
    first = given[0].first
    return bool(_policy_at(translation, first.next if first.text == "::" else first))


def _implied_policy(translation: Translation, call: Call | None, given: list[Span]) -> list[Part]:
    code = translation.helpers.code
    if not call and given:
        return [code("policy_for<decltype("), given[0], ")>()"]
    types = call.arguments if call else ()
    on_host = any(map(_is_of_host, types)) and not any(map(_OF_DEVICE.search, types))
    return [_ON_HOST if on_host else code("dpl_policy()")]


def _is_of_host(iterator: str) -> bool:
    return bool(_OF_HOST.search(iterator)) and not _OF_DEVICE.search(iterator)
