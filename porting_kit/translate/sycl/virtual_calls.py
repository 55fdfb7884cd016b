"""Virtual calls, which SYCL forbids in kernels.

Each object holds the number of its class, and a virtual function becomes a plain one that picks the overrider by that
number. So calls stay as they are written, and only overriders get another name. data/sycl/objects.h has the helpers.
"""

import re

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import END, Span, Token, arguments, closing_angle
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl import heap, hierarchies, numbered_classes
from porting_kit.translate.sycl.call_graph import CallGraph
from porting_kit.translate.sycl.hierarchies import Class, Hierarchy, Slot, ending, is_pure, member_start, name_of
from porting_kit.translate.sycl.overriders import Overriders
from porting_kit.translate.translation import Translation

_SPECIFIERS = frozenset({"virtual", "override", "final"})


def rewrite(translation: Translation, graph: CallGraph) -> None:
    """After the other rules, since it copies declarations that they have edited."""
    used = [own for own in graph.hierarchies if _is_used_by_kernels(translation, graph, own)]
    if not used:
        return
    numbered_classes.rewrite(translation, used)
    overriders = Overriders(translation, graph, [slot for own in used for slot in own.slots if not slot.is_destructor])
    for hierarchy in used:
        _refuse_run_time_types(translation, hierarchy)
        for slot in hierarchy.slots:
            for method in slot.declarations:
                _drop_specifiers(translation, method)
            if slot.is_destructor:
                _rewrite_destructors(translation, graph, hierarchy, slot)
            else:
                _Function(translation, overriders, slot).rewrite()
    names = {slot.first.name for own in used for slot in own.slots}
    for method in (method for found in graph.classes_of_unknown_bases for method in found.methods):
        if method.name in names and method.on_device:
            translation.note(method.at, "virtual-call", why="its class's base is not known, and may have it as virtual")
    overriders.rewrite_calls()


def _is_used_by_kernels(translation: Translation, graph: CallGraph, hierarchy: Hierarchy) -> bool:
    declared = {function.at for function in translation.parsed.functions}
    for slot in hierarchy.slots:
        uses = translation.spelled("delete" if slot.is_destructor else slot.first.name)
        if slot.first.at.text == "operator" or any(use not in declared and graph.runs_on_device(use) for use in uses):
            return True
    return False


def _drop_specifiers(translation: Translation, method: Function) -> None:
    editor = translation.by(rule("not-virtual"))
    for token in Span(member_start(method.at), method.at):
        if token.text == "virtual":
            editor.remove(token)
    for token in ending(method):
        if token.text in _SPECIFIERS:
            editor.remove(token)


def _names_class(translation: Translation, span: Span, hierarchy: Hierarchy) -> bool:
    """Whether the value is of one of its classes, or points to one, as the last name in it tells."""
    last = span.last
    while last.text in {"]", ")"} and last.partner:
        last = last.partner.previous if last.partner is not span.first else last.previous
    meaning = translation.parsed.meanings.get(last)
    words = set(re.findall(r"\w+", meaning.type or "")) if meaning else set()
    return any(own.name.text in words for own in hierarchy.classes)


def _refuse_run_time_types(translation: Translation, hierarchy: Hierarchy) -> None:
    names = {own.name.text for own in hierarchy.classes}
    words = ["dynamic_cast", "typeid", *["unique_ptr"] * any(slot.is_destructor for slot in hierarchy.slots)]
    for token in (token for word in words for token in translation.spelled(word)):
        given = Span(token.next, closing_angle(token.next) or token.next.partner or token.next)
        if names.intersection(given.words) or (token.text == "typeid" and _names_class(translation, given, hierarchy)):
            translation.note(token, "virtual-call", why=f"`{token.text}` needs the class's table of virtual functions")


def _rewrite_destructors(translation: Translation, graph: CallGraph, hierarchy: Hierarchy, slot: Slot) -> None:
    code, editor = translation.helpers.code, translation.by(rule("not-virtual"))
    translation.helpers.features.add("virtual-destructors")
    for method in filter(is_pure, slot.declarations):
        editor.remove(Span(*ending(method)[-2:]))
    destructors = {f"~{own.name.text}": own for own in hierarchy.classes}
    bodies = {
        function: destructors[name]
        for function in translation.parsed.functions
        if (name := function.name.partition("<")[0]) in destructors and function.body.partner
    }
    for function, owner in bodies.items():
        is_base = any(owner in other.parents for other in hierarchy.classes)
        if is_base and "(" in Span(function.body, function.body.partner or END).words:
            translation.by(rule("class-number")).insert_after(function.body, code(" set_dynamic_class(this);"))
    for keyword in heap.expressions(translation, "delete"):
        if keyword.next.text != "[" and _names_class(translation, heap.deleted(keyword), hierarchy):
            if translation.function_at(keyword) in bodies:
                translation.note(
                    keyword, "virtual-call", why="a destructor that deletes an object of its own class is recursive"
                )
            elif not graph.runs_on_device(keyword):
                heap.rewrite_delete(translation, keyword)
    for use in (token for own in hierarchy.classes for token in translation.spelled(own.name.text)):
        access, closing = use.previous.previous, syntax.call_opening(use).partner
        if use.previous.text == "~" and access.text in syntax.MEMBER_ACCESS and closing:
            target = Span(syntax.postfix_start(access.previous), access.previous)
            opening = code("destroy_object(") + "&" * (access.text == ".")
            editor.replace(Span(target.first, closing), opening, target, ")")


class _Function:
    """Rewrites the declarations of one virtual function."""

    def __init__(self, translation: Translation, overriders: Overriders, slot: Slot) -> None:
        self._translation, self._overriders, self._slot = translation, overriders, slot
        self._own_name, self._is_nested = overriders.names[slot], slot in overriders.nested
        self._editor = translation.by(rule("overrider", name=slot.first.name, new=self._own_name))

    def rewrite(self) -> None:
        translation, slot = self._translation, self._slot
        for method, owner in slot.declarations.items():
            first, why = member_start(method.at), rule("virtual-call", name=method.name)
            if method.special:
                translation.note(method.at, "virtual-call", why="it is a conversion operator")
            elif is_pure(method):
                translation.by(why).replace(Span(first, ending(method)[-1].next), self._dispatcher(method))
            else:
                if self._needs_dispatcher(method, owner):
                    margin = translation.edits.margin(first)
                    translation.by(why).insert_before(first, f"{self._dispatcher(method)}\n{margin}")
                if (access := _access(method, owner)) != "public":
                    self._editor.insert_before(first, "public: ")
                    self._editor.insert_after(method.body.partner or _semicolon(method), f" {access}:")
                self._rename(method, first)
        for method in self._overriders.outside_classes(slot):
            first = member_start(method.at)
            self._rename(method, closing_angle(first.next).next if first.text == "template" else first)

    def _rename(self, method: Function, first: Token) -> None:
        self._editor.replace(name_of(method), self._own_name)
        if self._overriders.is_template(method):
            self._editor.insert_before(first, f"template <int {self._overriders.depth}> ")

    def _needs_dispatcher(self, method: Function, owner: Class) -> bool:
        """A derived class makes do with its base's, unless a call through it could then mean something else."""

        def manner(one: Function, its_class: Class) -> tuple[object, ...]:
            result = [word for word in Span(member_start(one.at), one.at).words if word not in _SPECIFIERS]
            return result, _access(one, its_class)

        first = self._slot.first
        return (
            method is first
            or owner.is_generic
            or manner(method, owner) != manner(first, self._slot.declarations[first])
            or any("=" in span.words for span in arguments(name_of(method).last.next))
            or any(other.name == method.name and other is not method for other in owner.methods)
        )

    def _dispatcher(self, method: Function) -> str:
        translation, name, depth = self._translation, name_of(method), self._overriders.depth
        parameters, values = [], []
        written = [span for span in arguments(name.last.next) if span.words != ["void"]]
        for index, (span, parameter) in enumerate(zip(written, method.parameters, strict=False), 1):
            own = parameter.name.text or translation.helpers.fresh(f"argument{index}", reuse=True)
            kind, equals, default = translation.text_of(span).partition(" =")
            parameters.append(f"{kind}{f' {own}' * (not parameter.name)}{equals}{default}")
            values.append(f"std::move({own})" if parameter.type.endswith("&&") else own)
        kept = ending(method)[:-2] if is_pure(method) else ending(method)
        qualifiers = translation.text_of(Span(kept[0], kept[-1].partner or kept[-1])) if kept else ""
        head = f"{translation.text_of(Span(member_start(method.at), name.last))}({', '.join(parameters)}) {qualifiers}"
        call = f"{translation.helpers.code('VIRTUAL_CALL')}({''.join(name.words)}, {self._own_name}"
        if self._is_nested:
            head = f"template <int {depth} = 0> {head}"
            call = f"{translation.helpers.code('NESTED_CALL')}({method.name}, {self._own_name}, {depth}"
        return f"{head.strip()} {{ return {call}, ({', '.join(values)})); }}"


def _semicolon(method: Function) -> Token:
    return syntax.statement_around(method.at).last


def _access(method: Function, owner: Class) -> str:
    labels = (token for token in Span(owner.body, method.at) if token.parent is owner.body and token.next.text == ":")
    found = [token.text for token in labels if token.text in hierarchies.ACCESS]
    return found[-1] if found else "public" if owner.keyword.text == "struct" else "private"
