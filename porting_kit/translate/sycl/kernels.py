"""Turns each kernel into a host function that submits its body."""

import re
from collections import Counter
from dataclasses import dataclass, field

from porting_kit.source import syntax
from porting_kit.source.parse import Function, Parameter
from porting_kit.source.tokens import Span, Token, skip
from porting_kit.translate.rules import Text, of_name, rule
from porting_kit.translate.sycl import nontrivial_types
from porting_kit.translate.sycl.call_graph import CallGraph, Node
from porting_kit.translate.sycl.dimensions import Shape
from porting_kit.translate.sycl.function_pointers import retype_kernel_pointers
from porting_kit.translate.sycl.hoisting import hoisted
from porting_kit.translate.sycl.implicit_parameters import Resources, prepend
from porting_kit.translate.sycl.memory import Declared, replace_statements
from porting_kit.translate.translation import Translation

_STEPS = frozenset({"++", "--"})
_REFERENCE = re.compile(r"&\s*(__restrict\w*)?$|\(&\s*(__restrict)?\)[][\d]+$")


@dataclass
class _Wrapper:
    """What goes around a kernel's body: in the command group, in the lambda's captures, and at the lambda's top."""

    group: list[Text] = field(default_factory=list)
    captures: list[str] = field(default_factory=list)
    top: list[Text] = field(default_factory=list)
    in_place: dict[Declared, list[Text]] = field(default_factory=dict)
    accessors: set[str] = field(default_factory=set)


def rewrite_kernels(translation: Translation, graph: CallGraph, resources: Resources, narrow: set[Node]) -> None:
    """The `narrow` kernels need sub-groups of 32."""
    kernels = [function for function in translation.parsed.functions if function.is_kernel]
    names = {kernel.at for kernel in kernels} | _other_declarations(translation, kernels)
    for name in names:
        prepend(
            translation, syntax.call_opening(name), [of_name("__global__")(translation.helpers.code("launch config"))]
        )
    copied_by_code = nontrivial_types.types_with_copiers(translation, graph.hierarchies)
    for kernel in kernels:
        # A macro that defines kernels is edited once, however often it is used.
        if kernel.body.partner and translation.function_at(kernel.body) is kernel:
            wrapper = _Wrapper()
            _provide_needs(translation, graph, resources, kernel, wrapper)
            _copy_parameters(translation, kernel, wrapper, copied_by_code)
            node = graph.of_function[kernel]
            size = ("32" if node in narrow else "SUB_GROUP_SIZE") if graph.uses_warps(kernel) else ""
            _write(translation, kernel, kernel.body.partner, wrapper, resources.dimensions.of(node), size)
    retype_kernel_pointers(translation, names)


def _other_declarations(translation: Translation, kernels: list[Function]) -> set[Token]:
    """Explicit instantiations, which the parser does not list. A kernel that it has not seen at all gets a note."""
    found, seen = set(), {kernel.at for kernel in kernels}
    for token in translation.names:
        if token.text == "__global__" and not token.directive:
            name = token
            while name and (
                not syntax.call_opening(name) or name.text.startswith("__") or _is_attribute(translation, name, seen)
            ):
                name = skip(name)
            if (
                syntax.statement_start(token).text in {"template", "extern"}
                and skip(syntax.call_opening(name)).text == ";"
            ):
                found.add(name)
            elif name not in seen:
                translation.note(token, "not-compiled", name=f"The kernel {name.text}")
    return found


def _is_attribute(translation: Translation, name: Token, kernels: set[Token]) -> bool:
    return name.text in translation.macros_by_name and skip(name.next) in kernels


def _provide_needs(
    translation: Translation, graph: CallGraph, resources: Resources, kernel: Function, wrapper: _Wrapper
) -> None:
    code = translation.helpers.code
    own = graph.declared_in(kernel)
    dynamic = [declaration for declaration in own if declaration.dynamic]
    callees_need_dynamic = any("dynamic" in used.needs for _, used in graph.of_function[kernel].uses)
    views = resources.file_scope_views(kernel)
    needs = resources.ordered(graph.of_function[kernel].needs)
    # Namesakes of the kernel's own are each declared in their scope or branch, and so do not clash.
    passed = [resources.name(need) for need in needs if need not in own]
    for name, count in Counter(
        [*passed, *{declaration.name.text for declaration in own if not declaration.dynamic}]
    ).items():
        if count > 1:
            translation.note(kernel.at, "unsupported", name=f"A kernel that reaches two variables called `{name}`")
    for need in needs:
        if need == "dynamic":
            if (
                len(dynamic) == 1
                and not callees_need_dynamic
                and not views
                and _only_subscripted(translation, dynamic[0])
            ):
                element, name = resources.types[dynamic[0]], dynamic[0].name.text
                size = f"{code('config')}.local_bytes / sizeof({element})"
                allocation = rule("dynamic-accessor")(f"sycl::local_accessor<{element}> {name}({size}, {code('cgh')});")
                wrapper.group += hoisted(translation, kernel, dynamic[0], allocation)
                wrapper.in_place[dynamic[0]] = []
            else:
                chunks = code("sycl::local_accessor<local_chunk> dynamic_local(local_chunks(config.local_bytes), cgh);")
                wrapper.group.append(rule("dynamic-accessor")(chunks))
                address = code("void *dynamic_shared = local_address(dynamic_local);")
                wrapper.top += [rule("dynamic-address")(address), *views]
                wrapper.in_place |= {declaration: [resources.dynamic_view(declaration)] for declaration in dynamic}
        elif isinstance(need, Declared) and need.space == "shared":
            alone = sum(declaration.name.text == need.name.text for declaration in own) == 1
            subscripted = need in own and alone and _only_subscripted(translation, need)
            allocation, names = _local_memory(translation, resources, need, subscripted, wrapper)
            if need in own:
                wrapper.group += hoisted(translation, kernel, need, allocation)
                wrapper.in_place[need] = names
            else:
                wrapper.group.append(allocation)
                wrapper.top += names
        elif isinstance(need, Declared):
            _capture_address(translation, wrapper, need.name.text, need.qualified)


def _capture_address(translation: Translation, wrapper: _Wrapper, name: str, qualified: str) -> None:
    address = translation.helpers.fresh(f"{name}_address", reuse=True)
    wrapper.captures.append(f"{address} = &{qualified}")
    wrapper.top.append(rule("captured-address", name=name)(f"auto &{name} = *{address};"))


def _local_memory(
    translation: Translation, resources: Resources, shared: Declared, subscripted: bool, wrapper: _Wrapper
) -> tuple[Text, list[Text]]:
    """The accessor for a static shared variable, and what declares the variable's name if that is another."""
    code, name, type_text = translation.helpers.code, resources.name(shared), resources.types[shared]
    accessor, viewed = rule("accessor", name=name), rule("shared-view")
    if subscripted:
        bounds = shared.bound_texts(translation)
        rank, extent = (
            (f", {len(bounds)}", f"sycl::range<{len(bounds)}>({', '.join(bounds)})") if bounds[1:] else ("", bounds[0])
        )
        element = shared.element_text(translation)
        return accessor(f"sycl::local_accessor<{element}{rank}> {name}({extent}, {code('cgh')});"), []
    # The body needs a real array or variable: it takes an address, a size, or a row.
    storage = translation.helpers.fresh(f"{name}_local", reuse=True)
    while storage in wrapper.accessors:
        storage = translation.helpers.fresh(f"{storage}_", reuse=True)
    wrapper.accessors.add(storage)
    if shared.aligned or "volatile" in type_text.split():
        size = f"{code('local_chunks')}(sizeof({type_text}))"
        view = f"auto &{name} = *static_cast<{shared.type_text(translation, '*')}>({code('local_address')}({storage}));"
        return accessor(f"{code('sycl::local_accessor<local_chunk>')} {storage}({size}, {code('cgh')});"), [
            viewed(view)
        ]
    view = f"{shared.type_text(translation, f'&{name}')} = {storage};"
    return accessor(f"sycl::local_accessor<{type_text}, 0> {storage}({code('cgh')});"), [viewed(view)]


def _only_subscripted(translation: Translation, shared: Declared) -> bool:
    """Whether an accessor can take the array's place and name."""
    if (
        not 1 <= len(shared.bounds) <= (1 if shared.dynamic else 3)
        or shared.aligned
        or "volatile" in shared.statement.words
    ):
        return False
    for token in translation.spelled_for(shared.owner, shared.name.text):
        if token is shared.name:
            continue
        meaning, after = translation.parsed.meanings.get(token), token.next
        for _ in shared.bounds:
            if after.text != "[" or (meaning and not token.directive and meaning.declaration is not shared.name):
                return False
            after = skip(after)
        if token.previous.text == "&" and token.previous.previous.text == ")":
            return False  # cast to another type, which may need more alignment
    return True


def _copy_parameters(translation: Translation, kernel: Function, wrapper: _Wrapper, copied_by_code: set[str]) -> None:
    """A SYCL kernel's captures are const, where each CUDA thread has its own copy to change."""
    has_numbers = "numbered-functions" in translation.helpers.features
    has_device_branch = any(translation.function_at(use) is kernel for use in translation.spelled("__CUDA_ARCH__"))
    for parameter in kernel.parameters:
        name = parameter.name.text
        uses = translation.spelled_for(kernel, name)
        if name and _REFERENCE.search(parameter.type):
            _capture_address(translation, wrapper, name, name)  # capturing it would copy what it refers to
        elif name and (
            nontrivial_types.needs_bytes(kernel, parameter, copied_by_code)
            or (has_numbers and nontrivial_types.may_hold_function_pointer(parameter))
        ):
            given, own = (translation.helpers.fresh(f"{name}_{word}", reuse=True) for word in ("given", "bytes"))
            wrapper.captures.append(f"{given} = {translation.helpers.code('bytes_of')}({name})")
            wrapper.top += map(
                rule("parameter-as-bytes", name=name), [f"auto {own} = {given};", f"auto &{name} = {own}.value();"]
            )
        elif name and any(_may_change(translation, parameter, use) for use in uses if use is not parameter.name):
            given = translation.helpers.fresh(f"{name}_given", reuse=True)
            wrapper.captures.append(f"{given} = {name}")
            wrapper.top.append(rule("copied-parameter", name=name)(f"auto {name} = {given};"))
        elif name and has_device_branch:
            wrapper.captures.append(f"{name} = {name}")  # the host skips that branch, and must capture the same


def _may_change(translation: Translation, parameter: Parameter, use: Token) -> bool:
    pointer = "*" in parameter.type.rpartition(">")[2] or parameter.type.endswith("]")
    if use.previous.text in syntax.MEMBER_ACCESS or (parameter.type.startswith("const ") and not pointer):
        return False
    if use.previous.text == "(" and use.previous.partner is use.next and use.previous.previous.kind != "name":
        return use.next.next.text in syntax.ASSIGNMENTS | _STEPS or use.previous.previous.text in _STEPS
    before, after = use.previous, use.next
    if after.text in {"[", "->", ".", "("}:
        return not pointer
    binary = before.previous.kind in {"name", "number"} or before.previous.text in {")", "]"}
    if {before.text, after.text} & _STEPS or (
        before.text == "&" and (not binary or before.previous.previous.text == "*")
    ):
        return True
    if after.text in syntax.ASSIGNMENTS:
        return before.text != "*"
    if before.text in {"(", ","} and after.text in {")", ","} and use.parent:
        return _may_change_argument(translation, use.parent)
    return before.text == "=" and before.previous.previous.text == "&"


def _may_change_argument(translation: Translation, opening: Token) -> bool:
    callee = syntax.name_before(opening)
    meaning = translation.parsed.meanings.get(callee)
    if (
        meaning
        and meaning.origin == "user"
        and "(" not in (meaning.type or "")
        and meaning.declaration.previous.text != "struct"
    ):
        return True  # a function object, whose parameters are not known
    if macros := translation.macros_by_name.get(callee.text):
        return any(token.text in syntax.ASSIGNMENTS | _STEPS | {"&"} for macro in macros for token in macro.body)
    namesakes = translation.parsed.functions_named.get(callee.text, [])
    by_reference = any(
        parameter.type.endswith("&") and not parameter.type.startswith("const ")
        for function in namesakes
        for parameter in function.parameters
    )
    return by_reference or callee.text == "swap"


def _kernel_name(translation: Translation, kernel: Function) -> str:
    """DPC++ names a lambda after its function, and would take static kernels of one name in two files for the same."""
    namesakes = (
        function for function in translation.parsed.functions_named[kernel.name] if function.is_kernel and function.body
    )
    files = sorted({namesake.at.file for namesake in namesakes})
    return f"<class {kernel.name}_{files.index(kernel.at.file) + 1}>" if files[1:] else ""


def _write(
    translation: Translation, kernel: Function, closing: Token, wrapper: _Wrapper, shape: Shape, sub_group_size: str
) -> None:
    edits, code, opening = translation.edits, translation.helpers.code, kernel.body
    margin = edits.margin(closing if closing.previous.line < closing.line else kernel.at)
    inner = edits.margin(opening.next) if opening.next.line > opening.line else ""
    step = inner.removeprefix(margin) if len(inner) > len(margin) else "    "

    item = code("item")
    if shape.flat:
        item = code("flat_item")
        wrapper.top.insert(0, rule("shaped-item")(code("const shaped_item item{flat_item, config.block};")))
    attribute = sub_group_size and code(f" [[sycl::reqd_sub_group_size({sub_group_size})]]")
    if attribute:
        translation.helpers.require("has_warps")
    if sub_group_size == "32":
        translation.helpers.features.add("narrow-kernels")
        translation.note(kernel.at, "sub-group-size")
    translation.helpers.features.add(f"with-{shape.range}")
    captures = ", ".join(["=", *wrapper.captures])
    name = _kernel_name(translation, kernel)
    head = f"[{captures}](sycl::nd_item<{shape.rank}> {item}){attribute}"
    call = f".parallel_for{name}({code('config')}.{shape.range}(), {head} {{"
    if attribute:
        why = rule("parallel-for-in-sub-groups")
    else:
        why = rule("parallel-for-with-captures") if wrapper.captures else rule("parallel-for")
    lines = [(1, why(code("config.queue()") + call))]
    if wrapper.group:
        lines = [
            (1, rule("command-group")(code("config.queue().submit([&](sycl::handler &cgh) {"))),
            *((2, line) for line in [*wrapper.group, why(code("cgh") + call)]),
        ]
    depth = lines[-1][0]
    lines += [(depth + 1, line) for line in wrapper.top]

    replace_statements(translation, wrapper.in_place)
    if opening.next is not closing:
        if opening.next.line == opening.line:
            edits.break_before(opening.next, margin + step * (depth + 1))
        edits.indent(Span(opening.next, closing.previous), step * depth, added_too=True)
    for level, line in reversed(lines):
        translation.by(line.rule).insert_after_line(opening, f"\n{margin}{step * level}{line.text}", first=True)
    if closing.previous.line == closing.line:
        edits.break_before(closing, margin)
    ends = "".join(f"{step * level}}});\n{margin}" for level in range(depth, 0, -1))
    translation.by(rule("end-of-kernel")).insert_before(closing, ends)
