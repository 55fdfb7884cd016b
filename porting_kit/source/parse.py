"""A parsed CUDA program: its tokens, with what the compiler knows about them."""

import functools
import json
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from porting_kit.errors import BuildError, InputError
from porting_kit.monitor import Monitor
from porting_kit.source import inactive, libraries, pasted, preamble, pytorch, unknown
from porting_kit.source.files import SourceFile, Sources, has_main
from porting_kit.source.tokens import END, Span, Token
from porting_kit.source.unit_cache import Layout
from porting_kit.toolchains import catalog, clang, rocm, store
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import side_by_side

# How a real number is computed: ("between", low, high), ("variable", its name, its first value), or an operator or a
# library's function with its operands. None if that is not known.
Formula = tuple[Any, ...] | None


@dataclass(frozen=True)
class Meaning:
    """What a name refers to. `type` is canonical, or None where a macro's uses give it several."""

    origin: Literal["user", "cuda", "system", "pytorch"]
    declaration: Token
    type: str | None


@dataclass(frozen=True)
class Call:
    """The arguments' types before conversion, and the result's."""

    arguments: tuple[str, ...]
    result: str


@dataclass(frozen=True)
class Parameter:
    name: Token
    type: str
    written_type: str


@dataclass(frozen=True, eq=False)
class Function:
    """One declaration. `body` is its opening brace, or END. `special` marks constructors and the like."""

    name: str
    qualified: str
    at: Token
    start: Token
    body: Token
    spaces: frozenset[str]
    member: bool
    special: bool
    template: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    compiled: bool = True  # False in a branch that the defines leave out

    @property
    def defaulted(self) -> set[str]:
        """The template parameters that have a default."""
        return {
            token.text for token in Span(self.start, self.at) if token.text in self.template and token.next.text == "="
        }

    @property
    def is_kernel(self) -> bool:
        return "global" in self.spaces

    @property
    def has_tensors(self) -> bool:
        """Whether it takes or returns any of PyTorch's."""
        returns = (
            self.start.file == self.at.file
            and self.start.start < self.at.start
            and "Tensor" in Span(self.start, self.at).words
        )
        return returns or any(re.search(r"\bat::Tensor\b", parameter.type) for parameter in self.parameters)

    @property
    def on_device(self) -> bool:
        return bool(self.spaces & {"global", "device"})


@dataclass(frozen=True, eq=False)
class Variable:
    """A variable in one of the device's memory spaces."""

    at: Token
    space: Literal["shared", "constant", "device", "managed"]
    dynamic: bool
    const: bool


@dataclass(frozen=True)
class Conversion:
    """Of a real number to an integer, by a cast, by an `update` such as `+=`, or unasked.

    `start` is the first token of the cast or of the value. If that is in a macro, `site` is the macro's name where it
    is used. `assigned` begins the left side of an assignment. An `operand` is one of an overloaded operator's. A
    conversion is only `possible` where a type depends on a template's arguments.
    """

    form: Literal["cast", "implicit", "update", "operand"]
    start: Token
    site: Token
    assigned: Token
    integer: str
    limits: list[int] | None
    real: str
    of_class: bool
    formula: Formula
    possible: bool
    in_instance: bool


@dataclass(frozen=True)
class PointerUse:
    """A call through a pointer to a function, which `closing` ends, or a lambda's conversion to such a pointer."""

    form: Literal["call", "lambda"]
    start: Token
    site: Token
    closing: Token
    signature: str
    in_instance: bool


@dataclass(frozen=True)
class EnumConversion:
    """Of the value from `site` to `last`, to or from a library's enum. `start` and `site` are as a Conversion's."""

    enum: str
    to_number: bool
    start: Token
    site: Token
    last: Token
    in_instance: bool


@dataclass(frozen=True)
class Parsed:
    """Tokens in inactive branches, in unused macros and in dependent code have no entry in `meanings` or `calls`.

    If it `is_partial`, `unknown` has the names with no meaning that look like CUDA's, and HIP's for each.
    """

    sources: Sources
    functions: tuple[Function, ...]
    variables: tuple[Variable, ...]
    meanings: dict[Token, Meaning]
    calls: dict[Token, Call]
    conversions: tuple[Conversion, ...]
    pointer_uses: tuple[PointerUse, ...]
    instances: Counter[Token]  # by a template's body, how many of its instances were read in all units
    class_instances: dict[Token, list[str]]  # by a class template's name, those that there are objects of
    enum_conversions: tuple[EnumConversion, ...] = ()
    unknown: dict[str, str | None] = field(default_factory=dict)
    is_partial: bool = False
    missing_headers: frozenset[str] = frozenset()
    dialect: clang.GpuDialect = "cuda"
    bindings_error: str = ""  # why its host code that uses PyTorch is left out
    # If it is a rewrite whose lines have moved: by file, the user's line for each of its own.
    written_lines: dict[str, tuple[int, ...]] = field(default_factory=dict)
    # The helpers that a rewrite has added, which a warp calls with all its lanes or with none.
    whole_warp: frozenset[str] = frozenset()

    def written_line(self, token: Token) -> int:
        return self.written_lines[token.file][token.line - 1] if token.file in self.written_lines else token.line

    @cached_property
    def units(self) -> list[SourceFile]:
        return cuda_units(self.sources)

    @cached_property
    def files(self) -> list[SourceFile]:
        return cuda_files(self.sources)

    @cached_property
    def tokens(self) -> list[Token]:
        return [token for file in self.files for token in file.tokens]

    @cached_property
    def functions_named(self) -> dict[str, list[Function]]:
        found = defaultdict(list)
        for function in self.functions:
            found[function.name].append(function)
        return dict(found)

    @property
    def has_main(self) -> bool:
        plain = (unit for unit in self.sources.units if unit not in self.units)
        return any(function.qualified == "main" and function.body for function in self.functions) or any(
            map(has_main, plain)
        )


def is_cuda_header(name: str) -> bool:
    return name in clang.CUDA_HEADERS or name in unknown.HEADERS or name.startswith(("thrust/", "cub/"))


def cuda_units(sources: Sources) -> list[SourceFile]:
    def uses_cuda(unit: SourceFile) -> bool:
        headers = sources.system_headers(unit)
        if not _binds(sources, unit):
            return any(map(is_cuda_header, headers))
        tokens = (token for file in sources.closure(unit) for token in file.tokens)
        return any(map(is_cuda_header, headers - pytorch.OF_RUNTIME)) or pytorch.needs_runtime(tokens)

    by_language = ((sources.language(unit), unit) for unit in sources.units)
    return [unit for language, unit in by_language if language == "gpu" or (language == "c++" and uses_cuda(unit))]


def _binds(sources: Sources, unit: SourceFile) -> bool:
    return any(map(pytorch.is_header, sources.system_headers(unit)))


def _read_units(sources: Sources) -> list[SourceFile]:
    """Also those that use PyTorch and nothing of CUDA's runtime."""
    of_cuda = cuda_units(sources)
    return [unit for unit in sources.units if unit in of_cuda or _binds(sources, unit)]


def cuda_files(sources: Sources) -> list[SourceFile]:
    """Those that CUDA's names can appear in. Plain C and C++ is left alone."""
    reached = {file.name for unit in _read_units(sources) for file in sources.closure(unit)}
    return [file for file in sources.files if file.name in reached]


def parse_hip(sources: Sources, monitor: Monitor) -> Parsed:
    """With AMD's headers."""
    if sources.uses_pytorch:
        raise InputError(f"{sources.main.name}: a PyTorch extension must be given as CUDA, and this is HIP")
    return replace(_parse(sources, monitor, False, rocm.find(monitor, libraries.used(sources))), dialect="hip")


def parse(sources: Sources, monitor: Monitor) -> Parsed:
    """A PyTorch extension whose host code needs more than the kit's tensors have is read without that code."""
    if not sources.uses_pytorch or not sources.with_bindings:
        return _as_far_as_can_be(sources, monitor)
    try:
        return _parse(sources, monitor, lenient=False)
    except BuildError as error:
        return replace(_as_far_as_can_be(replace(sources, with_bindings=False), monitor), bindings_error=str(error))


def _as_far_as_can_be(sources: Sources, monitor: Monitor) -> Parsed:
    """A program that needs a header or a part of CUDA which is not here is read as far as it can be."""
    try:
        return _parse(sources, monitor, lenient=False)
    except BuildError as error:
        pasted.refuse_leftovers(sources)
        lacked = [name for name in unknown.quoted_in(str(error), sources) if not unknown.declared_by_the_kit(name)]
        parsed = _parse(sources, monitor, lenient=True) if lacked or libraries.explains(str(error), sources) else None
        own = (
            {token.text for token, meaning in parsed.meanings.items() if meaning.origin == "user"} if parsed else set()
        )
        if not parsed or (lacked and own.issuperset(lacked)):
            raise
    names = {token.text for token in unknown.candidates(parsed.tokens) if token not in parsed.meanings} - own
    found = unknown.counterparts(names, monitor)
    # A compiler's built-ins look like device functions, and so count only if it has objected to them.
    return replace(
        parsed,
        is_partial=True,
        unknown={
            name: found.get(name) for name in names if name in {*found, *lacked} or not unknown.is_of_kernels(name)
        },
    )


def _parse(sources: Sources, monitor: Monitor, lenient: bool, amds: rocm.Rocm | None = None) -> Parsed:
    prefix = store.ensure(catalog.CLANG, monitor)

    reader = [sys.executable, "-P", str(Path(__file__).with_name("reader.py")), str(prefix / "lib/libclang.so.13")]

    def precompiling(flags: list[str], product: str) -> list[str | Path]:
        # libclang may be another build than the compiler, and then cannot read what that has made.
        return [*reader, "--save", product, *flags, "-Xclang", "-fno-pch-timestamp"]

    def read(folder: Path) -> None:
        layout = Layout(sources, folder, sources.write(folder, on_engine=not amds, to_parse=not amds))
        lenience = [*libraries.empty_headers(sources, folder / "empty"), "--lenient"] if lenient else []

        def read_unit(unit: SourceFile) -> str:
            if amds:
                return layout.printed(
                    unit, [*reader, unit.argument, *_hip_flags(amds, prefix, sources, unit, folder)], monitor
                )
            header = clang.RUNTIME_HEADERS["cuda"] if sources.language(unit) == "gpu" else None
            language = clang.plain_flags(prefix, "cuda", "c++")
            if header:
                language = clang.language_flags(prefix, "cuda", "host")
                language += preamble.flags(precompiling, language, sources, unit, header, monitor)
            flags = [
                *sources.flags(folder, unit, header),
                *libraries.engine_flags(sources, unit, "cuda", monitor),
                *lenience,
            ]
            return layout.printed(unit, [*reader, unit.argument, *language, *flags], monitor)

        facts = side_by_side(functools.partial(read_unit, unit) for unit in _read_units(sources))
        (folder / "facts.json").write_text(f"[{','.join(facts)}]")

    by_unit = json.loads((cached("parse", (sources, prefix, lenient, amds), read, monitor) / "facts.json").read_text())
    merged: dict[str, list[Any]] = defaultdict(list)
    for kind, found in (pair for facts in by_unit for pair in facts.items()):
        merged[kind] += found
    return replace(_attach(sources, merged), missing_headers=libraries.missing_headers(merged["included"], sources))


def _hip_flags(amds: rocm.Rocm, prefix: Path, sources: Sources, unit: SourceFile, folder: Path) -> list[str]:
    language = amds.language_flags(prefix, "host", "gfx942")
    header = clang.RUNTIME_HEADERS["hip"] if clang.RUNTIME_HEADERS["hip"] in sources.system_headers(unit) else None
    return [*language, f"-resource-dir={prefix / 'lib/clang/21'}", *sources.flags(folder, unit, header)]


def _attach(sources: Sources, facts: dict[str, Any]) -> Parsed:
    places = {(file.name, offset): token for file in sources.files for offset, token in _byte_offsets(sources, file)}

    def token(place: list[Any] | None) -> Token:
        return places.get((place[0], place[1]), END) if place else END

    def function(fact: dict[str, Any]) -> Function:
        parameters = tuple(
            Parameter(token(parameter["at"]) if parameter["name"] else END, parameter["type"], parameter["written"])
            for parameter in fact["parameters"]
        )
        where: dict[str, Any] = {key: token(fact[key]) for key in ("at", "start", "body")}
        if (body := where["body"]).directive and where["at"].directive is not body.directive and body.previous.partner:
            where["at"] = body.previous.partner.previous  # a macro's parameter stands for the name
        lists: dict[str, Any] = {
            "spaces": frozenset(fact["spaces"]),
            "template": tuple(fact["template"]),
            "parameters": parameters,
        }
        return Function(**fact | where | lists)

    def formula(parts: list[Any] | None) -> Formula:
        if parts is None or parts[0] == "between":
            return tuple(parts) if parts else None
        if parts[0] == "variable":
            return "variable", token(parts[1]), formula(parts[2])
        return parts[0], *map(formula, parts[1:])

    def with_tokens(fact: dict[str, Any], **others: Any) -> dict[str, Any]:
        return fact | {"start": token(fact["start"][0]), "site": token(fact["start"][1])} | others

    def pointer_use(fact: dict[str, Any]) -> PointerUse:
        end = fact.pop("end")
        return PointerUse(**with_tokens(fact, closing=token(end and [end[0], end[1] - 1])))

    def enum_conversion(fact: dict[str, Any]) -> EnumConversion:
        file, end = fact.pop("end")
        last = next(filter(None, (token([file, offset]) for offset in range(end - 1, -1, -1))), END)
        return EnumConversion(**with_tokens(fact, last=last))

    meanings: dict[Token, Meaning] = {}
    for place, spelling, origin, declared, type_name in facts["names"]:
        if (name := token(place)).text in {spelling.partition("<")[0], spelling.removeprefix("operator")}:
            agreed = name not in meanings or meanings[name].type == type_name
            # Where a template's instances mean a function of the user's and one of CUDA's, the port needs CUDA's too.
            if name in meanings and (meanings[name].origin, origin) == ("cuda", "user"):
                origin, declared = "cuda", None
            meanings[name] = Meaning(origin, token(declared), type_name if agreed else None)
    uses: dict[Token, set[Call]] = defaultdict(set)
    for fact in facts["calls"]:
        uses[token(fact["at"])].add(Call(tuple(fact["arguments"]), fact["result"]))

    class_instances: dict[Token, set[str]] = defaultdict(set)
    for place, instance in facts["class_instances"]:
        class_instances[token(place)].add(instance)

    # Explicit instantiations and repeated macro expansions report one declaration more than once.
    functions = {(made.at, made.name): made for made in map(function, facts["functions"]) if made.at}
    variables = {
        at: Variable(at, fact["space"], fact["dynamic"], fact["const"])
        for fact in facts["variables"]
        if (at := token(fact["at"]))
    }
    known = {*meanings, *(at for at, _ in functions), *variables}
    tokens = [token for file in cuda_files(sources) for token in file.tokens]
    for kind, fields in inactive.declarations(tokens, known):
        if kind == "variable":
            variables[fields["at"]] = Variable(**fields)
        else:
            parameters = tuple(Parameter(name, written, written) for name, written in fields.pop("parameters"))
            functions[fields["at"], fields["name"]] = Function(**fields, parameters=parameters, compiled=False)
    return Parsed(
        sources,
        tuple(sorted(functions.values(), key=lambda function: (function.at.file, function.at.start))),
        tuple(sorted(variables.values(), key=lambda variable: (variable.at.file, variable.at.start))),
        meanings,
        {callee: calls.pop() for callee, calls in uses.items() if len(calls) == 1},
        tuple(
            Conversion(**with_tokens(fact, assigned=token(fact["assigned"]), formula=formula(fact["formula"])))
            for fact in facts["conversions"]
        ),
        tuple(map(pointer_use, facts["pointer_uses"])),
        Counter(filter(None, map(token, facts["instantiated"]))),
        {template: sorted(names) for template, names in class_instances.items()},
        tuple(map(enum_conversion, facts["enum_conversions"])),
    )


def _byte_offsets(sources: Sources, file: SourceFile) -> list[tuple[int, Token]]:
    """In the copy that the compiler has read."""
    offsets, offset, position = [], 0, 0
    insertions = sources.child_launches.insertions(file.name)[::-1]
    for token in file.tokens:
        while insertions and insertions[-1][0] <= token.start:
            offset += len(insertions.pop()[1])
        offset += len(file.text[position : token.start].encode(errors="surrogateescape"))
        position = token.start
        offsets.append((offset, token))
    return offsets
