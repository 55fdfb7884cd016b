"""The C library in device code: math, printf, and what SYCL does not have."""

from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments
from porting_kit.translate import tables
from porting_kit.translate.edits import Part
from porting_kit.translate.rows import adds_narrow_floats, converted
from porting_kit.translate.rules import of_name, rule
from porting_kit.translate.sycl.call_graph import INDEX_QUERIES, CallGraph
from porting_kit.translate.sycl.overloads import is_resolved
from porting_kit.translate.translation import Translation

_LIBRARY = ("cuda", "system")
_C_LIBRARY_ONLY = frozenset({"frexp", "modf", "remquo", "scalbn", "nan"})
# fmin and fmax pass over a NaN, as CUDA's min and max do.
_OF_ONE_TYPE = {"float": "f", "double": "f"} | {
    f"{sign}{size}": "" for sign in ("", "unsigned ") for size in ("int", "long", "long long")
}
# SYCL has these only with a floating-point result.
_ROUNDINGS = {
    "nearbyint": ("rint", None),
    "lrint": ("rint", "long"),
    "llrint": ("rint", "long long"),
    "lround": ("round", "long"),
    "llround": ("round", "long long"),
}


def apply(translation: Translation, graph: CallGraph, token: Token) -> bool:
    if token.text == "__align__" and token.previous.text in {"struct", "class", "union"}:
        translation.by(of_name(token.text)).replace(token, "alignas")
        return True
    if adds_narrow_floats(translation, token):
        translation.by(of_name(token.text)).replace(token, translation.helpers.code("atomic_add_narrow"))
        return True
    # Those have no SYCL, and DPC++ takes the C library's math in kernels too.
    if token.file in translation.in_plain_units and token.text not in {"printf", "clock"}:
        return False
    if token.text in {"min", "max"} and _least_or_greatest(translation, token):
        return True
    if not graph.runs_on_device(token):
        return False
    if token.next.text != "(" or not token.next.partner or not translation.is_builtin(token, _LIBRARY):
        return False
    call = translation.parsed.calls.get(token)
    if call and any("complex<" in argument for argument in call.arguments):
        return False  # SYCL's math takes real numbers only, and std's overloads work in kernels
    name = Span(syntax.qualified_start(token), token)
    base = token.text if token.text in tables.math_functions() or token.text == "modf" else token.text.removesuffix("f")
    if token.text == "printf":
        _printf(translation, name)
    elif token.text == "clock":
        reading = translation.helpers.code("std::clock_t(device_clock())")
        translation.by(of_name(token.text)).replace(Span(name.first, token.next.partner), reading)
        translation.note(token, "device-clock")
    elif base == "sincos":
        translation.by(of_name(token.text)).replace(name, translation.helpers.code("sine_and_cosine"))
    elif base in tables.math_functions():
        _math(translation, name, base)
    elif base in _ROUNDINGS:
        function, result = _ROUNDINGS[base]
        translation.by(of_name(token.text)).replace(name, f"sycl::{function}")
        if base != token.text:
            translation.by(of_name(token.text)).wrap(arguments(token.next)[0], "float(", ")")
        if result:
            translation.by(of_name(token.text)).wrap(
                Span(name.first, token.next.partner), f"static_cast<{result}>(", ")"
            )
    elif base in _C_LIBRARY_ONLY:
        translation.note(token, "library-math")
    elif token.text == "abs":
        _absolute(translation, name)
    else:
        return False
    return True


def _least_or_greatest(translation: Translation, name: Token) -> bool:
    """SYCL's take two of one type. A port may give the result of CUDA's other functions another."""
    call = translation.parsed.calls.get(name)
    if not call or not is_resolved(translation, name) or not translation.is_builtin(name) or not name.next.partner:
        return False
    if call.result not in _OF_ONE_TYPE or {own.removeprefix("const ") for own in call.arguments} != {call.result}:
        return False
    for word in Span(name.next, name.next.partner).words:
        is_math = not tables.math_functions().keys().isdisjoint({word, word.removesuffix("f")})
        macros = translation.macros_by_name.get(word, ())
        if any(token.kind == "name" for macro in macros for token in macro.body) or (
            word in tables.cuda_names() and word not in {"min", "max", *INDEX_QUERIES} and not is_math
        ):
            return False
    new = f"sycl::{_OF_ONE_TYPE[call.result]}{name.text}"
    translation.by(rule("min-or-max", name=name.text, new=new)).replace(Span(syntax.qualified_start(name), name), new)
    return True


def _printf(translation: Translation, name: Span) -> None:
    translation.by(rule("printf")).replace(name, "sycl::ext::oneapi::experimental::printf")
    fix = "The standard alternative is sycl::stream, which has no format strings."
    translation.note(name.last, "extension", name="call printf in a kernel", fix=fix)


def _absolute(translation: Translation, name: Span) -> None:
    call = translation.parsed.calls.get(name.last)
    if call and call.result in {"float", "double"}:
        translation.by(rule("float-abs")).replace(name, "sycl::fabs")
    elif call and call.result == call.arguments[0].removeprefix("const "):
        translation.by(rule("integer-abs")).replace(name, "sycl::abs")
    else:
        translation.note(name.last, "library-math")


def _math(translation: Translation, name: Span, base: str) -> None:
    token, count = name.last, tables.math_functions()[base]
    given, call = arguments(token.next), translation.parsed.calls.get(token)
    if base != token.text:
        precision = "float"
    elif call:
        # C++ computes in double unless every argument is a float.
        precision = (
            "float"
            if {argument.removeprefix("const ") for argument in call.arguments[:count]} == {"float"}
            else "double"
        )
    else:
        # In a template or a macro the types are not known, and SYCL's functions take neither integers nor a mixture.
        translation.note(token, "library-math")
        return
    parts: list[Part] = []
    for index, span in enumerate(given):
        parts += [", "] if index else []
        parts += converted(translation, token, span, index, precision, alone=True) if index < count else [span]
    if all(isinstance(part, Span) or part == ", " for part in parts):
        translation.by(rule("math", name=token.text, base=base)).replace(name, f"sycl::{base}")
    elif token.next.partner:
        translation.by(rule("math", name=token.text, base=base)).replace(
            Span(name.first, token.next.partner), f"sycl::{base}(", *parts, ")"
        )
