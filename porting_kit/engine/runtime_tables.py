"""Writes, in LLVM IR, the tables of kernels and device variables that runtime/runtime.h declares."""

from collections.abc import Sequence
from dataclasses import replace

from porting_kit.engine import child_launches, ir
from porting_kit.engine.kernels import KernelFacts
from porting_kit.engine.retargeting import for_cpu
from porting_kit.engine.split import Split
from porting_kit.engine.targets import Target, split_copy

_FORM = "{ ptr, i64 }"
_KERNEL = f"{{ ptr, ptr, ptr, ptr, i64, i64, i64, i64, ptr, {f'{_FORM}, ' * 4}i64, i64, ptr, {'i64, ' * 4}i64 }}"
_MODULE = "{ i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, ptr }"
_STORAGE = "{ ptr, i64 }"
_TARGET = "{ ptr, i64, i64, i64, i64 }"
_PARAMETER = "{ i64, i64, i64, i64, ptr }"
_VARIABLE = "{ ptr, ptr, ptr, i64, i64, ptr, i64 }"
_SUSPENDING = {
    "@pk_barrier",
    "@pk_meet_mask",
    "@pk_meet_active",
    "@pk_converge",
    "@pk_spin",
    "@pk_spin_on",
    "@pk_poll",
}
_HEAP = {"@malloc", "@free"}  # any kernel may have been handed what another has allocated
_ARGUMENTS = "ptr %arguments"
_MOST_THREADS = 1024
_DIALECTS = "cuda", "hip", "sycl"


class Tables:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._kernels: list[str] = []
        self._variables: list[str] = []
        self._storage: list[str] = []

    def add_kernel(self, kernel: ir.Function, facts: KernelFacts, module: ir.Module, split: Split) -> None:
        used = module.reachable(kernel)
        shared = [
            variable
            for variable in module.globals
            if variable.symbol in used and variable.space == ir.SHARED_SPACE and variable.value
        ]
        has_shared = any(own.symbol in used and own.space == ir.SHARED_SPACE for own in module.globals)
        mangled, copy = split_copy(kernel.symbol)
        parameters = [
            f"{{ i64 {ir.size_of(parameter.stored_type)}, i64 {own.own}, "
            f"i64 {own.in_element}, i64 {own.element_bytes}, ptr {self._string(local) if local else 'null'} }}"
            for parameter, own, local in zip(kernel.parameters, facts.pointers, facts.local_names, strict=True)
        ]
        fields = [
            f"ptr {self._string(mangled)}",
            f"ptr {self._string(facts.name)}",
            f"ptr {self._function(_ARGUMENTS, _run_thread(kernel))}",
            f"ptr {self._fill_shared(shared)}",
            f"i64 {ir.total(ir.size_of(variable.type) for variable in shared)}",
            f"i64 {_launch_bound(kernel, module)}",
            f"i64 {int(bool(used & (_SUSPENDING | child_launches.NEEDING_FIBERS)))}",
            f"i64 {len(parameters)}",
            f"ptr {self._array(_PARAMETER, parameters)}",
            *(f"{_FORM} {{ ptr {form.function}, i64 {form.width} }}" for form in (*split.masked, *split.full)),
            f"i64 {int(split.by_warps)}",
            f"i64 {int(not split.waits and not has_shared)}",
            f"ptr {self._string(split.why)}",
            f"i64 {copy}",
            f"i64 {int(facts.of_library)}",
            f"i64 {facts.lanes}",
            f"i64 {int(not facts.of_library and not module.references.isdisjoint(_HEAP))}",
            f"i64 {int(not facts.of_library and _contends(used, module))}",
        ]
        self._kernels.append(f"{{ {', '.join(fields)} }}")

    def add_variable(self, variable: ir.Global, name: str, recorded: bool, initial: str) -> None:
        """`initial` is where a managed variable's first value is, and null for any other."""
        mangled, copy = split_copy(variable.symbol)
        names = f"ptr {self._string(mangled)}, ptr {self._string(name)}"
        storage = f"ptr {variable.symbol}, i64 {ir.size_of(variable.type)}"
        self._variables.append(f"{{ {names}, {storage}, i64 {int(recorded)}, ptr {initial}, i64 {copy} }}")

    def add_storage(self, variable: ir.Global) -> None:
        self._storage.append(f"{{ ptr {variable.symbol}, i64 {ir.size_of(variable.type)} }}")

    def text(self, dialect: str, syncs_grid: bool, targets: Sequence[Target]) -> str:
        rows = [
            f"{{ ptr {self._string(one.name)}, i64 {one.lanes}, i64 {one.major}, i64 {one.minor}, i64 {one.copy} }}"
            for one in targets
        ]
        listed = f"i64 {len(rows)}, ptr {self._array(_TARGET, rows)}"
        kernels = f"i64 {len(self._kernels)}, ptr {self._array(_KERNEL, self._kernels)}"
        variables = f"i64 {len(self._variables)}, ptr {self._array(_VARIABLE, self._variables)}"
        storage = f"i64 {len(self._storage)}, ptr {self._array(_STORAGE, self._storage)}"
        traits = f"i64 {_DIALECTS.index(dialect)}, i64 {int(syncs_grid)}"
        module = f"@pk_module = constant {_MODULE} {{ {traits}, {kernels}, {variables}, {listed}, {storage} }}"
        return "\n".join([*self._lines, module, ""])

    def _fresh(self) -> str:
        return f"@pk.table.{len(self._lines)}"

    def _string(self, text: str) -> str:
        symbol, data = self._fresh(), text.encode() + b"\0"
        escaped = "".join(f"\\{byte:02X}" for byte in data)
        self._lines.append(f'{symbol} = private constant [{len(data)} x i8] c"{escaped}"')
        return symbol

    def _array(self, element: str, items: list[str]) -> str:
        symbol, listed = self._fresh(), ", ".join(f"{element} {item}" for item in items)
        self._lines.append(f"{symbol} = private constant [{len(items)} x {element}] [{listed}]")
        return symbol

    def _function(self, parameter: str, body: list[str]) -> str:
        symbol = self._fresh()
        self._lines += [f"define internal void {symbol}({parameter}) nounwind {{", *body, "  ret void", "}"]
        return symbol

    def _fill_shared(self, shared: list[ir.Global]) -> str:
        fills = [
            f"  call void @llvm.memset.p0.i64(ptr {variable.symbol}, i8 %byte, "
            f"i64 {ir.size_of(variable.type)}, i1 false)"
            for variable in shared
        ]
        return self._function("i32 %fill", ["  %byte = trunc i32 %fill to i8", *fills])


def entry(name: str, kernel: ir.Function) -> str:
    """A function that runs one thread."""
    return "\n".join([f"define void {name}({_ARGUMENTS}) nounwind {{", *_run_thread(kernel), "  ret void", "}", ""])


def _run_thread(kernel: ir.Function) -> list[str]:
    """Calls the kernel with the values that an array of pointers leads to."""
    body, passed = [], []
    for index, parameter in enumerate(kernel.parameters):
        body.append(f"  %slot{index} = getelementptr ptr, ptr %arguments, i64 {index}")
        body.append(f"  %address{index} = load ptr, ptr %slot{index}")
        given = f"%address{index}" if parameter.in_memory else f"%value{index}"
        body += [] if parameter.in_memory else [f"  {given} = load {parameter.type}, ptr %address{index}"]
        passed.append(str(replace(for_cpu(parameter), name=given)))
    return [*body, f"  call void {kernel.symbol}({', '.join(passed)})"]


def _launch_bound(kernel: ir.Function, module: ir.Module) -> int:
    if bounds := module.attribute(kernel, "amdgpu-flat-work-group-size"):
        return int(bounds.split(",")[-1])
    return int((module.attribute(kernel, "nvvm.maxntid") or str(_MOST_THREADS)).split(",")[0])


def _contends(used: set[str], module: ir.Module) -> bool:
    body = (own for function in module.functions if function.symbol in used for own in function.body)
    has_race_to_win = any(own.exchanges or "atomic" in own.flags for own in body)
    return has_race_to_win and used.isdisjoint(child_launches.NEEDING_FIBERS)
