"""What each instruction reads and gives, and which calls have a vector form."""

from porting_kit.engine.ir import Instruction, Operand, is_scalar
from porting_kit.engine.ir.instructions import BINARY, CASTS
from porting_kit.engine.split.flow import Unsuited

MEETINGS = frozenset({"@pk_meet_mask", "@pk_meet_active"})
OF_WARPS = MEETINGS | {"@pk_lane", "@pk_lane_value", "@pk_lane_votes"}
CLASS_TEST = "@llvm.is.fpclass."

# A fiber gives way at the last two. Lanes need not, since a loop that may wait for another thread is refused.
_IGNORED = (
    *("@llvm.lifetime", "@llvm.assume", "@llvm.experimental.noalias", "@llvm.invariant"),
    *("@pk_poll", "@pk_spin_on"),
)
_IN_LIBC = ("sqrt", "fma", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "fabs", "copysign")
_ONLY_INTRINSICS = """fmuladd roundeven minnum maxnum smin smax umin umax abs ctpop ctlz cttz bswap bitreverse fshl fshr
    sadd.sat ssub.sat uadd.sat usub.sat"""
_ELEMENTWISE = {f"@llvm.{name}": name for name in (*_IN_LIBC, *_ONLY_INTRINSICS.split())}
_OF_LIBC = {f"@{name}{ending}": name for name in _IN_LIBC for ending in ("", "f")}
_IMPURE = ("@pk_", "@llvm.trap")


def is_ignored(instruction: Instruction) -> bool:
    """A hint, or an empty piece of assembly."""
    return instruction.operation == "call" and (not instruction.callee or instruction.callee.startswith(_IGNORED))


def signature(instruction: Instruction) -> tuple[str, list[Operand]]:
    """The type of the result, and the operands. A store's and an atomic's are the address and then the value."""
    kind, operands = _signature(instruction)
    is_copy = instruction.operation == "bitcast"
    if not all(map(is_scalar, (kind, *(given.type for given in operands)))):
        raise Unsuited("it handles a struct or a vector as one value" if not is_copy else "it reinterprets a vector")
    return kind, operands


def _signature(instruction: Instruction) -> tuple[str, list[Operand]]:
    operation = instruction.operation
    if operation in BINARY or instruction.predicate:
        return "i1" if instruction.predicate else instruction.pair[0].type, instruction.pair
    if operation in CASTS:
        return instruction.cast[1], [instruction.cast[0]]
    if access := instruction.access:
        written = [Operand(access.type, access.value)] if access.value else []
        return "void" if operation == "store" else access.type, [Operand("ptr", access.pointer), *written]
    match operation:
        case "select" | "fneg" | "freeze":
            return instruction.operand(-1).type, list(map(Operand.read, instruction.items))
        case "getelementptr":
            return "ptr", list(map(Operand.read, instruction.items[1:]))
        case "call" if instruction.is_indirect_call:
            raise Unsuited("it is recursive, or calls through a pointer")
        case "call":
            return ("void", []) if is_ignored(instruction) else (instruction.call.type, instruction.call.arguments)
        case "alloca" if instruction.allocated:
            return "ptr", []
        case "fence":
            return "void", []
    raise Unsuited("it handles a struct or a vector as one value")


def elementwise(callee: str) -> str | None:
    """The intrinsic that does the same to each lane of a vector."""
    return _OF_LIBC.get(callee) or _ELEMENTWISE.get(callee.rpartition(".")[0])


def is_pure(instruction: Instruction) -> bool:
    return not instruction.callee.startswith(_IMPURE) and all(
        given.type != "ptr" for given in instruction.call.arguments
    )


def text(instruction: Instruction, operation: str, kind: str, given: list[Operand]) -> str:
    """With none of its promises about overflow, which an idle lane may break."""
    if operation in CASTS:
        return f"{operation} {given[0]} to {kind}"
    if operation in BINARY or operation in {"icmp", "fcmp"}:
        return f"{operation} {f'{instruction.predicate} '.lstrip()}{given[0]}, {given[1].value}"
    return f"{operation} {f'{instruction.items[0]}, ' * (operation == 'getelementptr')}{', '.join(map(str, given))}"
