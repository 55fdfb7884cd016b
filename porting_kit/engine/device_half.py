"""A program's device code as an object file. It is kept by its IR, which an edit to host code seldom changes."""

import functools
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from porting_kit import machine
from porting_kit.engine import ir, objects
from porting_kit.engine.amd import generating, joining
from porting_kit.engine.compiling import Compiler, RocmCompiler
from porting_kit.engine.lowering import Form
from porting_kit.engine.targets import Target, architectures_for
from porting_kit.engine.tools import Tools
from porting_kit.toolchains.cache import cached
from porting_kit.toolchains.compiler import side_by_side


@dataclass(frozen=True)
class Built:
    """`folder` has device.o and code.json. The host's object files must export the `exported` variables."""

    folder: Path
    exported: list[str]


@dataclass(frozen=True)
class _Linked:
    """All the files' device code, which each form is made from. `shared` are the variables that several share."""

    text: str
    shared: set[str]
    targets: list[Target]


def built(compiler: Compiler, form: Form) -> Built:
    """The plain form of HIP must get through AMD's back end too."""
    code = _Code(compiler)
    steps: list[Callable[[], object]] = [functools.partial(code.lowered, form)]
    if isinstance(compiler, RocmCompiler) and form == "plain":
        steps.append(functools.partial(code.pass_back_end, compiler))
    folder = side_by_side(steps)[0]
    assert isinstance(folder, Path)
    return Built(folder, (folder / "exported").read_text().splitlines())


class _Code:
    def __init__(self, compiler: Compiler) -> None:
        self._compiler, self._monitor = compiler, compiler.monitor
        rocm = compiler.rocm if isinstance(compiler, RocmCompiler) else None
        self._texts = compiler.device_texts(architectures_for(compiler.sources) if rocm else [""])
        digests = {
            (architecture, index): hashlib.sha256(text.encode(errors="surrogateescape")).digest()
            for architecture, own in self._texts.items()
            for index, text in own.items()
        }
        self._inputs = digests, compiler.dialect, compiler.prefix, rocm
        self._module: ir.Module | None = None  # if this object has linked it

    def lowered(self, form: Form) -> Path:
        def make(folder: Path) -> None:
            kept = cached("device-linked", self._inputs, self._link, self._monitor) / "linked.json"
            linked = msgspec.json.decode(kept.read_bytes(), type=_Linked)
            module, tools = self._module or ir.read_module(linked.text), Tools(folder, self._monitor)
            managed = objects.device_object(tools, module, self._compiler.dialect, linked.targets, form)
            (folder / "exported").write_text("".join(f"{name}\n" for name in sorted({*managed, *linked.shared})))
            for intermediate in folder.glob("*.ll"):
                intermediate.unlink()

        return cached("device", (self._inputs, form, machine.processor_flags()), make, self._monitor)

    def pass_back_end(self, compiler: RocmCompiler) -> None:
        def make(_: Path) -> None:
            pairs = [(copy, name) for copy in self._copies for name in copy.architectures]
            side_by_side(functools.partial(generating.check, compiler, copy, name) for copy, name in pairs)

        cached("device-for-amd", self._inputs, make, self._monitor)

    @functools.cached_property
    def _copies(self) -> list[joining.Copy]:
        return joining.copies(self._texts)

    def _link(self, folder: Path) -> None:
        if isinstance(self._compiler, RocmCompiler):
            (self._module, shared), targets = (
                joining.joined(self._compiler, self._copies),
                joining.targets(self._copies),
            )
        else:
            (self._module, shared), targets = self._compiler.device_code(self._texts[""]), []
        (folder / "linked.json").write_bytes(msgspec.json.encode(_Linked(self._module.text(), shared, targets)))
