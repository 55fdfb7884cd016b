"""What is verified: a whole program, or one call of a kernel or a host function."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from porting_kit.backends.base import Invocation, LoneKernel
from porting_kit.compare.answers import Answer
from porting_kit.recording.journal import Run
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.constants import Constant
from porting_kit.source.files import Sources
from porting_kit.source.parse import Parsed
from porting_kit.translate.port import Port
from porting_kit.verdict.reasons import Reason


@dataclass(frozen=True)
class Subject:
    """`complete` makes a runnable program of any dialect's sources.

    `invocation` may look at the original's types, and raise InputError. `not_runnable` says why there is only
    something to compile. `oracle` asks a function of the user's what each buffer should hold.
    It and `shapes` get the original's run. `on_side_stream` is used instead, if the original is as right there.
    `gaps` get a translation and its port, and say what this call cannot show of the difference.
    """

    parsed: Parsed
    ports: dict[str, Port]
    invocation: Callable[[DeviceCode], Invocation]
    complete: Callable[[Sources], Sources] = lambda sources: sources
    lone_kernel: Callable[[Sources], LoneKernel | None] = lambda _: None
    link_flags: tuple[str, ...] = ()
    called: str = ""  # the kernel or function that Python names
    not_runnable: str | None = None
    oracle: Callable[[Run], dict[str, Answer]] | None = None
    suggested_calls: str = ""
    shapes: Callable[[Run], dict[str, tuple[int, ...]]] = lambda _: {}
    results: Callable[[DeviceCode], dict[str, str]] = lambda _: {}  # the types of the buffers that a caller gets
    translations: dict[str, Port] = field(default_factory=dict)  # as generated, whatever the `ports` are
    on_side_stream: Invocation | None = None
    gaps: Callable[[Sources, Sources], Iterable[Reason]] = lambda *_: ()
    args: tuple[str, ...] = ()
    constants: tuple[Constant, ...] = ()
    written: dict[str, Sources] = field(default_factory=dict)  # by dialect, before any constant was overridden

    @property
    def dialect(self) -> str:
        """The original's."""
        return self.parsed.dialect

    def sources_in(self, dialect: str) -> Sources:
        return self.ports[dialect].sources if dialect in self.ports else self.parsed.sources
