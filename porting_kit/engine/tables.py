"""Writes, in LLVM IR, the tables of kernels and device variables that runtime/runtime.h declares."""

import re

from porting_kit.engine import ir
from porting_kit.engine.pointers import Pointers
from porting_kit.engine.split import Split
from porting_kit.toolchains.clang import GpuDialect

_KERNEL = "{ ptr, ptr, ptr, ptr, i64, i64, i64, i64, ptr, ptr, ptr, i64, ptr }"
_MODULE = "{ i64, i64, i64, ptr, i64, ptr }"
_PARAMETER = "{ i64, i64, i64, i64 }"
_VARIABLE = "{ ptr, ptr, ptr, i64, i64, ptr }"
_SUSPENDING = {"@pk_barrier", "@pk_meet_mask", "@pk_meet_active", "@pk_converge", "@pk_spin"}
_ARGUMENTS = "ptr %arguments"
_MOST_THREADS = 1024


class Tables:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._kernels: list[str] = []
        self._variables: list[str] = []

    @staticmethod
    def initial_value(symbol: str) -> str:
        return '@"pk.initial.' + symbol[1:].strip('"') + '"'

    def add_kernel(
        self, kernel: ir.Function, name: str, pointers: list[Pointers], module: ir.Module, split: Split
    ) -> None:
        used = module.reachable(kernel)
        shared = [
            each
            for each in module.globals
            if each.symbol in used and each.space == ir.SHARED_SPACE and not each.declared_only
        ]
        if len(pointers) != len(kernel.parameters):
            pointers = [Pointers(int(_stored_type(each) == "ptr")) for each in kernel.parameters]
        parameters = [
            f"{{ i64 {ir.size_of(_stored_type(each))}, i64 {own.own}, i64 {own.in_element}, i64 {own.element_bytes} }}"
            for each, own in zip(kernel.parameters, pointers, strict=True)
        ]
        fields = [
            f"ptr {self._string(ir.plain_name(kernel.symbol))}",
            f"ptr {self._string(name)}",
            f"ptr {self._function(_ARGUMENTS, _run_thread(kernel))}",
            f"ptr {self._fill_shared(shared)}",
            f"i64 {ir.total(ir.size_of(variable.type) for variable in shared)}",
            f"i64 {_launch_bound(kernel, module)}",
            f"i64 {int(bool(used & _SUSPENDING))}",
            f"i64 {len(parameters)}",
            f"ptr {self._array(_PARAMETER, parameters)}",
            *(f"ptr {each}" for each in split.functions),
            f"i64 {split.width}",
            f"ptr {self._string(split.why)}",
        ]
        self._kernels.append(f"{{ {', '.join(fields)} }}")

    def add_variable(self, variable: ir.Global, name: str, recorded: bool, managed: bool) -> None:
        names = f"ptr {self._string(ir.plain_name(variable.symbol))}, ptr {self._string(name)}"
        initial = self.initial_value(variable.symbol) if managed else "null"
        size = ir.size_of(variable.type)
        self._variables.append(f"{{ {names}, ptr {variable.symbol}, i64 {size}, i64 {int(recorded)}, ptr {initial} }}")

    def text(self, dialect: GpuDialect, syncs_grid: bool) -> str:
        kernels = f"i64 {len(self._kernels)}, ptr {self._array(_KERNEL, self._kernels)}"
        variables = f"i64 {len(self._variables)}, ptr {self._array(_VARIABLE, self._variables)}"
        traits = f"i64 {int(dialect == 'hip')}, i64 {int(syncs_grid)}"
        module = f"@pk_module = constant {_MODULE} {{ {traits}, {kernels}, {variables} }}"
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
            f"  call void @llvm.memset.p0.i64(ptr {each.symbol}, i8 %byte, i64 {ir.size_of(each.type)}, i1 false)"
            for each in shared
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
        if "byval(" in parameter:
            passed.append(f"{parameter} %address{index}")
        else:
            body.append(f"  %value{index} = load {_stored_type(parameter)}, ptr %address{index}")
            passed.append(f"{parameter.replace(' noalias', '')} %value{index}")
    return [*body, f"  call void {kernel.symbol}({', '.join(passed)})"]


def _stored_type(parameter: str) -> str:
    _, by_value, rest = parameter.partition("byval(")
    return ir.split_outside_brackets(rest, ")")[0] if by_value else ir.split_outside_brackets(parameter, " ")[0]


def _launch_bound(kernel: ir.Function, module: ir.Module) -> int:
    groups = tuple(f"attributes {group} " for group in re.findall(r"#\d+", kernel.header))
    attributes = "".join(line for line in module.other if line.startswith(groups))
    found = re.search(r'"nvvm\.maxntid"="(\d+)', attributes)
    return int(found[1]) if found else _MOST_THREADS
