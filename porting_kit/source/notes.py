"""What the kit has to say about a line."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["info", "warning", "error"]


@dataclass(frozen=True, order=True)
class Note:
    """`message` gives the reason and what to do. `id` is stable; docs/translation.md lists them."""

    file: str
    line: int
    severity: Severity
    id: str
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.severity} [{self.id}]: {self.message}"
