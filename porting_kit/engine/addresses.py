"""What an address in a function is worked out from, for the checker."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from porting_kit.engine import accessors, ir

Defined = Mapping[str, ir.Instruction]
_NEVER_ALIKE = frozenset({"alloca", "call", "phi", "label", "cmpxchg", "atomicrmw"})


class _ValueNumbers:
    """Gives two addresses that are worked out alike the same name, also by way of objects that only hold one value.

    SYCL's `atomic_ref` and `id` are such objects, and unoptimised code copies them from one variable to the next.
    """

    def __init__(self, body: Sequence[ir.Instruction], defined: Defined) -> None:
        self._defined = defined
        self._known: dict[str, str] = {}
        self._first: dict[str, str] = {}
        self._writes: dict[str, list[ir.Instruction]] = defaultdict(list)
        for instruction in body:
            if instruction.operation == "store" and instruction.access:
                self._writes[instruction.access.pointer].append(instruction)
            elif instruction.callee.startswith("@llvm.memcpy"):
                self._writes[instruction.call.arguments[0].value].append(instruction)

    def of(self, value: str) -> str:
        if value not in self._known:
            self._known[value] = value  # for one that is worked out from itself
            self._known[value] = self._number(value)
        return self._known[value]

    def _number(self, value: str) -> str:
        step = self._defined.get(value)
        if step and step.callee == accessors.MARK:
            return self.of(step.call.arguments[0].value)
        if not step or step.operation in _NEVER_ALIKE:
            return value
        if step.operation == "load" and step.access and (held := self._held_in(step.access.pointer, step.access.type)):
            return self.of(held)
        formula = step.operation + ir.renamed(step.rest, {own: self.of(own) for own in ir.values(step.rest)})
        return self._first.setdefault(formula, value)

    def _is_variable(self, pointer: str) -> bool:
        return pointer in self._defined and self._defined[pointer].operation == "alloca"

    def _held_in(self, variable: str, kind: str) -> str | None:
        """The only value that it is ever given."""
        passed = set()
        while self._is_variable(variable) and variable not in passed and len(writes := self._writes[variable]) == 1:
            if access := writes[0].access:
                return access.value if access.type == kind else None
            passed.add(variable)
            variable = writes[0].call.arguments[1].value
        return None


def confirmed(body: Sequence[ir.Instruction], defined: Defined) -> set[str]:
    """The addresses of the loads that may only give a compare-and-swap its first guess."""
    swapped = [own.access.pointer for own in body if own.operation == "cmpxchg" and own.access]
    if not swapped:
        return set()
    numbers = _ValueNumbers(body, defined)
    names = {value: numbers.of(value) for value in defined}  # in order, which keeps the recursion shallow
    wanted = {names.get(pointer, pointer) for pointer in swapped}
    loaded = {own.access.pointer for own in body if own.operation == "load" and own.access}
    return {pointer for pointer in loaded if names.get(pointer, pointer) in wanted}


def base(pointer: str, defined: Defined) -> str:
    """The pointer that it is counted from. One that walks through a variable or an accessor is counted from that."""
    nearest, roots = _without_steps(pointer, defined), set()
    for value in (pending := [nearest]):
        if (step := defined.get(value)) and step.operation == "phi":
            ways = list(step.incoming[1].values())
        elif step and step.operation == "select":
            ways = [step.operand(1).value, step.operand(2).value]
        else:
            roots.add(value)
            continue
        pending += {_without_steps(way, defined) for way in ways} - set(pending)
    root = roots.pop() if len(roots) == 1 else nearest
    is_object = root in defined and (defined[root].operation == "alloca" or defined[root].callee == accessors.MARK)
    return root if root.startswith("@") or is_object else nearest


def inner_indices(pointer: str, defined: Defined, types: ir.Types) -> Iterator[tuple[str, int]]:
    """Each index into a row or a member array, with its extent. Past that it may still be inside the variable."""
    while (step := defined.get(pointer)) and step.operation == "getelementptr" and step.items[2:3] == ["i64 0"]:
        pointer, extent = step.operand(1).value, types[step.items[0]].length or 0
        is_inner = pointer in defined and defined[pointer].operation == "getelementptr"
        # A last member with one element is an old way to write one of any length.
        if extent > 1 and is_inner and len(step.items) == 4 and step.operand(3).type == "i64":
            yield step.operand(3).value, extent


def _without_steps(pointer: str, defined: Defined) -> str:
    while (step := defined.get(pointer)) and step.operation == "getelementptr":
        pointer = step.operand(1).value
    return next(iter(ir.symbols(pointer)), pointer)
