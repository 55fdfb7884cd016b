"""Gives polymorphic classes the bases that number their objects, and lists them all at the end of each source file."""

from porting_kit.source.tokens import Span, Token
from porting_kit.translate.rules import rule
from porting_kit.translate.sycl.hierarchies import Class, Hierarchy
from porting_kit.translate.translation import Translation

_UNNAMED = "(anonymous namespace)::"
_KEYWORDS = frozenset({"class", "typename", "int", "unsigned", "bool", "size_t", "auto", "..."})


def rewrite(translation: Translation, hierarchies: list[Hierarchy]) -> None:
    for hierarchy in hierarchies:
        destroys = any(slot.is_destructor for slot in hierarchy.slots)
        for own in hierarchy.classes:
            if why := _obstacle(translation, own):
                translation.note(own.name, "virtual-call", why=why)
            else:
                _add_base(translation, own, destroys)
    _list_classes(translation, hierarchies)


def _obstacle(translation: Translation, own: Class) -> str:
    if own.parents[1:] or any("virtual" in base.words for base in own.bases):
        return f"`{own.name.text}` has a virtual base, or several with virtual functions"
    if translation.function_at(own.name) or own.name.directive:
        return f"`{own.name.text}` is defined in a function or a macro"
    if any(_parameter_name(span).text in _KEYWORDS for span in own.template_parameters):
        return f"a parameter of the template `{own.name.text}` has no name"
    return ""


def _parameter_name(parameter: Span) -> Token:
    return next((token.previous for token in parameter if token.text == "="), parameter.last)


def _add_base(translation: Translation, own: Class, destroys: bool) -> None:
    code, editor = translation.helpers.code, translation.by(rule("class-number"))
    itself = translation.text_of(own.written)
    if own.written.first is own.written.last and (parameters := own.template_parameters):
        itself += f"<{', '.join(_parameter_name(span).text + '...' * ('...' in span.words) for span in parameters)}>"
    if own.parents:
        editor.insert_after(own.bases[-1].last, f", public {code('dynamic_class')}<{itself}>")
        return
    # It comes first, where the table's address was.
    base = f"public {code('polymorphic')}<{itself}, {str(destroys).lower()}>"
    if own.bases:
        editor.insert_before(own.bases[0].first, f"{base}, ")
    else:
        editor.insert_after(own.body.previous, f" : {base}")


def _list_classes(translation: Translation, hierarchies: list[Hierarchy]) -> None:
    """A class has the same place in the list of each source file."""
    parsed, code = translation.parsed, translation.helpers.code
    types = {own: _types(translation, own) for hierarchy in hierarchies for own in hierarchy.classes}
    for unit in (unit for unit in parsed.units if unit.tokens):
        files = {file.name for file in parsed.sources.closure(unit)}
        for own in types:
            if own.root.name.file in files and own.name.file not in files:
                translation.note(
                    own.name, "virtual-call", why=f"{unit.name} includes this class's base, but not the class"
                )
        listed = [text if own.name.file in files else "void" for own in types for text in types[own]]
        if set(listed) - {"void"}:
            line = (
                f"template <class> struct {code('dynamic_classes')} : {code('class_list')}<{', '.join(listed)}> {{}};"
            )
            translation.by(rule("class-list")).insert_below(unit.tokens[-1], line)


def _types(translation: Translation, own: Class) -> list[str]:
    """For a template, the instances that the program makes objects of. None for a class that is not compiled."""
    meaning = translation.parsed.meanings.get(own.name)
    plain = [meaning.type] if meaning and meaning.type and not translation.function_at(own.name) else []
    found = translation.parsed.class_instances.get(own.name, []) if own.is_generic else plain
    return [text.replace(_UNNAMED, "") for text in found]
