"""The inline assembly that the engine runs: one load or store with cache bits, and its wait, as rocPRIM has them."""

from porting_kit.engine import ir

_BITS = {"byte": 8, "short": 16, "dword": 32, "dwordx2": 64, "dwordx4": 128, "b128": 128}
_BITS |= {sign + size: _BITS[size] for sign in "su" for size in ("byte", "short")}
_LOADS = {"flat_load", "global_load", "ds_load", "ds_read"}
_STORES = {"flat_store", "global_store", "ds_store", "ds_write"}
_CACHE_BITS = {"off", "sc0", "sc1", "nt", "glc", "slc", "dlc", "th", "scope"}


def as_access(call: ir.Instruction, own: str) -> list[ir.Instruction] | None:
    """The bits are there so that other blocks see it, which an atomic does here. `own` is a name that is free."""
    if call.operation != "call" or call.callee:
        return None
    lines = [part.split() for part in call.call.assembly.replace("\\09", " ").split("\\0A")]
    if len(lines) != 2 or lines[0][1:3] != ["$0,", "$1"] or not "".join(lines[1]).startswith("s_wait"):
        return None
    verb, _, size = lines[0][0].rpartition("_")
    modifiers = {word.partition(":")[0] for word in lines[0][3:]}
    if verb not in _LOADS | _STORES or size not in _BITS or not modifiers <= _CACHE_BITS:
        return None
    bits, loads = _BITS[size], verb in _LOADS
    place = f"{call.call.arguments[0]} monotonic, align {bits // 8}{call.debug_note}"
    kind = call.call.type if loads else call.call.arguments[1].type
    if kind == f"i{bits}":
        given = f"{call.result} = load atomic {kind}" if loads else f"store atomic {call.call.arguments[1]}"
        return ir.code(f"{given}, {place}")
    if bits >= 32 or kind not in {"i16", "i32"}:
        return None
    if loads:
        widened = f"{'sext' if size in {'sbyte', 'sshort'} else 'zext'} i{bits} {own} to {kind}"
        return ir.code(f"{own} = load atomic i{bits}, {place}", f"{call.result} = {widened}")
    return ir.code(f"{own} = trunc {call.call.arguments[1]} to i{bits}", f"store atomic i{bits} {own}, {place}")
