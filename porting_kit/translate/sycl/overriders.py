"""The new names of overriders, the calls that must use them, and the virtual functions that lead back to themselves.

Those last, as the `hit` of a ray tracer's list, become templates over the depth of the call.
"""

from collections import defaultdict

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import Token, arguments
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl.call_graph import CallGraph
from porting_kit.translate.sycl.hierarchies import Slot, is_pure, is_same_function
from porting_kit.translate.translation import Translation


class Overriders:
    def __init__(self, translation: Translation, graph: CallGraph, slots: list[Slot]) -> None:
        self._translation, self._graph = translation, graph
        stems = {slot: "operator" if slot.first.at.text == "operator" else slot.first.name for slot in slots}
        self.names = {slot: translation.helpers.fresh(f"{stem}_impl") for slot, stem in stems.items()}
        self.depth = translation.helpers.fresh("call_depth")
        self._slot_of = {method: slot for slot in slots for method in (*slot.declarations, *self.outside_classes(slot))}
        declared = {method.at: slot for method, slot in self._slot_of.items()}
        self._calls = {
            token: found
            for name in dict.fromkeys(slot.first.name for slot in slots)
            for token in translation.spelled(name)
            if token not in declared and token.next.text == "(" and (found := self._called(token, declared))
        }
        self.nested = {slot for slot in slots if slot in self._reached(slot, through_others=False)}
        self._templates = self._nesting_overriders()
        for slot in slots:
            self._refuse_what_cannot_nest(slot)

    def outside_classes(self, slot: Slot) -> list[Function]:
        """The definitions of those that their classes only declare."""
        found = []
        for method, owner in slot.declarations.items():
            namesakes = self._translation.parsed.functions_named[method.name]
            outside = [own for own in namesakes if own.qualified == method.qualified and own.at.previous.text == "::"]
            found += [own for own in outside if is_same_function(own, method, by_types=not owner.is_generic)]
        return list(dict.fromkeys(found))

    def is_template(self, method: Function) -> bool:
        return (method.qualified, self._slot_of[method]) in self._templates

    def _nesting_overriders(self) -> set[tuple[str, Slot]]:
        """Those that call a nested function, by their names. All of them, where a template names one with its class."""
        calls = {token: slot for token, slot in self._calls.items() if slot in self.nested}
        unresolved = {slot for token, slot in calls.items() if token.previous.text == "::" and not self._named(token)}
        callers = set(map(self._translation.function_at, calls))
        return {
            (method.qualified, slot)
            for method, slot in self._slot_of.items()
            if slot in unresolved or (slot in self.nested and method in callers)
        }

    def _named(self, name: Token) -> Function | None:
        meaning = self._translation.parsed.meanings.get(name)
        return next((method for method in self._slot_of if meaning and method.at is meaning.declaration), None)

    def rewrite_calls(self) -> None:
        translation = self._translation
        for token, slot in self._calls.items():
            caller = self._slot_of.get(translation.function_at(token))  # type: ignore[arg-type]
            is_within = caller in self.nested and slot in self.nested
            editor = translation.by(rule("overrider", name=token.text, new=self.names[slot]))
            if token.previous.text == "::":
                own, named = self.names[slot], self._named(token)
                takes_depth = self.is_template(named) if named else slot in self.nested
                editor.replace(token, f"template {own}<{self.depth if is_within else 0}>" if takes_depth else own)
            elif is_within:
                translation.note(token, "virtual-depth")
                keyword = "template " * (token.previous.text in syntax.MEMBER_ACCESS)
                translation.by(rule("nested-call")).replace(token, f"{keyword}{token.text}<{self.depth} + 1>")
        for slot in self.names:
            for token in translation.spelled("operator") if slot.first.at.text == "operator" else ():
                if token.previous.text == "::" and token.next.text == slot.first.at.next.text and token.parent:
                    translation.note(token, "virtual-call", why="a virtual operator is called with its class's name")

    def _called(self, name: Token, declared: dict[Token, Slot]) -> Slot | None:
        """Where the compiler could not tell, as in a template, the name and the count of arguments do."""
        if meaning := self._translation.parsed.meanings.get(name):
            return declared.get(meaning.declaration)
        namesakes = [slot for slot in self.names if slot.first.name == name.text]
        fitting = [slot for slot in namesakes if len(slot.first.parameters) == len(arguments(name.next))]
        is_foreign = name.previous.text == "::" and name.previous.previous.text in {"std", "thrust", "cub"}
        return None if is_foreign else (fitting or namesakes)[0]

    def _reached(self, start: Slot, through_others: bool) -> set[Slot]:
        """The virtual functions that it calls, however indirectly."""
        methods, reached = defaultdict(list), set[Slot]()
        for method, slot in self._slot_of.items():
            methods[slot].append(self._graph.of_function[method])
        for node in (pending := list(methods[start])):
            for token, used in node.uses:
                if token in self._calls and token.previous.text != "::":
                    reached.add(self._calls[token])
                    fresh = methods[self._calls[token]]
                else:
                    meaning = self._translation.parsed.meanings.get(token)
                    is_meant = not meaning or any(own.at is meaning.declaration or own.body for own in used.functions)
                    is_plain = token not in self._calls and not any(own in self._slot_of for own in used.functions)
                    fresh = [used] if through_others and is_plain and is_meant else []
                pending += (own for own in fresh if own not in pending)
        return reached

    def _refuse_what_cannot_nest(self, slot: Slot) -> None:
        translation = self._translation
        if slot not in self.nested and slot in self._reached(slot, through_others=True):
            translation.note(slot.first.at, "virtual-call", why="it recurses through a non-virtual function")
        units = {unit.name for unit in translation.parsed.units}
        for method in self.outside_classes(slot):
            if self.is_template(method) and len(units) > 1 and method.at.file in units:
                why = "it may be recursive, and so must be defined in its class's header"
                translation.note(method.at, "virtual-call", why=why)
            if any(is_pure(own) and own.qualified == method.qualified for own in slot.declarations):
                translation.note(method.at, "virtual-call", why="it is pure, and yet has a definition")
