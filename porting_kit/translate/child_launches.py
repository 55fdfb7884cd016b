"""Dynamic parallelism, which neither target has. A kernel writes its launches into a list, and the host makes them.

The list is the last parameter of each kernel that may launch, and the first of each device function on the way.
data/child_launches.h has the helpers.
"""

from porting_kit.source import syntax
from porting_kit.source.child_launches import kernel_of, whole
from porting_kit.source.parse import Function
from porting_kit.source.tokens import END, Span, Token, arguments, closing_angle, split_commas
from porting_kit.translate import device_runtime
from porting_kit.translate.edits import Part
from porting_kit.translate.launching_code import LaunchingCode
from porting_kit.translate.rows import grouped
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_NULLS = frozenset({"0", "NULL"})
# These only ask about a kernel, or tune it.
_ABOUT_KERNELS = ("cudaFunc", "cudaOccupancy")


def rewrite(translation: Translation) -> None:
    """Ahead of the other rules, from which it claims the runtime's names in device code."""
    device_runtime.rewrite_limits(translation)
    if not translation.parsed.sources.child_launches.uses_device_runtime:
        return
    code = LaunchingCode(translation)
    _Rewriter(translation, code).rewrite()
    device_runtime.rewrite_calls(translation, code)


class _Rewriter:
    def __init__(self, translation: Translation, code: LaunchingCode) -> None:
        self._translation, self._code, self._sites = translation, code, 0
        self._editor = translation.by(rule("child-list"))

    def rewrite(self) -> None:
        translation, code = self._translation, self._code
        if code.reads_errors:
            translation.helpers.features.add("reads-child-errors")
        launches = list(filter(None, map(syntax.launch_at, translation.parsed.tokens)))
        for launch in launches:
            if code.is_on_device(launch.opening) or launch.callee.text in code.parents:
                self._launch(launch)
        callees = {launch.callee for launch in launches}
        for name in code.parents:
            for token in filter(code.means_kernel, translation.spelled(name)):
                if code.declares_kernel(token):
                    self._add_to_kernel(token)
                elif token not in callees and not (token.parent or END).previous.text.startswith(_ABOUT_KERNELS):
                    self._refuse(token, f"`{name}` launches kernels, and is named here other than in a launch")
        for token in code.uses_of_functions:
            self._add_to_function(token)

    def _refuse(self, token: Token, why: str) -> None:
        self._translation.note(token, "dynamic-parallelism", why=why)

    def _launch(self, launch: syntax.Launch) -> None:
        translation, code, helper = self._translation, self._code, self._translation.helpers.code
        kernel, span, is_child = kernel_of(launch), whole(launch), code.is_on_device(launch.opening)
        kernels = code.kernels(launch.callee)
        if not kernel or not span or (launch.opening.directive and is_child):
            return self._refuse(launch.opening, "this launch is in a macro that could not be expanded")
        if why := self._obstacle(launch, kernels, is_child):
            return self._refuse(launch.opening, why)
        opening: list[Part] = [helper("launch_parent(")]
        if is_child:
            self._sites += 1
            opening = [helper(f"launch_child<{self._sites}"), *self._tags(launch, kernels[0]), f">({code.list_name}, "]
        else:
            translation.note(launch.opening, "child-list", name=launch.callee.text)
        launcher = "PARENT_LAUNCHER(" if launch.callee.text in code.parents else "LAUNCHER("
        sizes = Span(launch.opening.next, launch.closing.previous)
        translation.by(rule("child-launch") if is_child else rule("parent-launch")).replace(
            span,
            *opening,
            helper(launcher),
            kernel,
            helper("), launch_config("),
            sizes,
            ")",
            *self._values(launch),
            ")",
        )
        return None

    def _obstacle(self, launch: syntax.Launch, kernels: list[Function], is_child: bool) -> str:
        if not kernels:
            return "this launch goes through a pointer"
        if is_child and not self._code.has_list(launch.opening):
            return "this launch is in an operator, a constructor, or a function or lambda that the host has too"
        if any(parameter.type.endswith("&") for kernel in kernels for parameter in kernel.parameters) and is_child:
            return f"`{launch.callee.text}` takes a reference"
        if any(given.first.text == "{" for given in arguments(launch.call)):
            return "an argument of this launch is a list in braces, with no type"
        return ""

    def _tags(self, launch: syntax.Launch, kernel: Function) -> list[Part]:
        """In a template, one launch may be of several instances of its kernel."""
        owner, opening = self._translation.function_at(launch.opening), launch.callee.next
        if opening.text != "<" or not owner or not (owner.template or owner.member):
            return []
        head = next(
            token.next for token in Span(syntax.statement_start(kernel.at), kernel.at) if token.text == "template"
        )
        parameters, parts = split_commas(head, closing_angle(head)), list[Part]()
        for index, given in enumerate(split_commas(opening, launch.opening.previous)):
            parameter = parameters[min(index, len(parameters) - 1)].words if parameters else []
            is_type = parameter[:1] in (["class"], ["typename"]) and "::" not in parameter[:3]
            value = grouped(self._translation, given)
            parts += [", ", given] if is_type else [self._translation.helpers.code(", value_tag<"), *value, ">"]
        return parts

    def _values(self, launch: syntax.Launch) -> list[Part]:
        """They reach the kernel as variables, which are no null pointers. Its list comes after any defaults."""
        given, kernels = arguments(launch.call), self._code.kernels(launch.callee)
        for index, value in enumerate(given):
            types = [parameter.type for kernel in kernels for parameter in kernel.parameters[index:][:1]]
            if value.first is value.last and value.first.text in _NULLS and all("*" in own for own in types) and types:
                self._editor.replace(value.first, "nullptr")
        parts: list[Part] = []
        if given:
            is_below = given[0].first.line > launch.call.line
            parts = [f",\n{self._translation.edits.margin(given[0].first)}" if is_below else ", "]
            parts.append(Span(given[0].first, given[-1].last))
        for kernel in kernels if launch.callee.text in self._code.parents else ():
            defaults = [_default(own) for own in arguments(syntax.call_opening(kernel.at))[len(given) :]]
            if defaults and all(defaults):
                return parts + [part for value in defaults if value for part in (", ", value)]
        return parts

    def _add_to_kernel(self, name: Token) -> None:
        translation, code = self._translation, self._code
        opening = syntax.call_opening(name)
        own = [span for span in arguments(opening) if span.words != ["void"]]
        if not opening.partner or any("..." in span.words for span in own):
            return self._refuse(name, f"`{name.text}` launches kernels, and has a parameter pack")
        body = next((kernel.body for kernel in code.kernels(name) if kernel.at is name), END)
        given = code.list_name
        if body and code.reads_errors:
            given = translation.helpers.fresh(f"{given}_given", reuse=True)
            gap = " " if body.next.line == body.line else f"\n{translation.edits.margin(body.next)}"
            self._editor.insert_after_line(body, f"{gap}auto {code.list_name} = {given};")
        parameter = f"{translation.helpers.code('child_list')} {given}" + " = {}" * any(map(_default, own))
        self._drop_void(opening)
        self._editor.insert_before(opening.partner, ", " * bool(own) + parameter)
        return None

    def _add_to_function(self, name: Token) -> None:
        code, opening = self._code, syntax.call_opening(name)
        is_declaration = any(function.at is name for function in self._translation.parsed.functions_named[name.text])
        if not opening.partner or not (is_declaration or code.has_list(name)):
            return self._refuse(name, f"`{name.text}` launches kernels, and cannot be passed the launch list here")
        kind = self._translation.helpers.code("child_list &" if code.reads_errors else "child_list ")
        text = kind * is_declaration + code.list_name
        if self._drop_void(opening) or opening.next is opening.partner:
            return self._editor.insert_before(opening.partner, text)
        return self._editor.insert_before(opening.next, f"{text}, ")

    def _drop_void(self, opening: Token) -> bool:
        is_void = opening.next.text == "void" and opening.next.next is opening.partner
        if is_void:
            self._editor.remove(opening.next)
        return is_void


def _default(parameter: Span) -> Span | None:
    equals = next((token for token in parameter if token.text == "=" and token.parent is parameter.first.parent), None)
    return Span(equals.next, parameter.last) if equals else None
