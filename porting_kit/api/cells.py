"""What an exercise needs of the notebook that it is in, if it is in one."""

import sys
from pathlib import Path
from typing import Any, TypeVar

E = TypeVar("E", bound=BaseException)


def show(value: object) -> bool:
    """Returns whether there is a notebook to show it in."""
    if _shell():
        sys.modules["IPython"].display.display(value)
    return bool(_shell())


def without_traceback(error: E, summary: str) -> E:
    """IPython then prints one line in place of the kit's frames."""
    error._render_traceback_ = lambda: [f"{type(error).__name__}: {summary}"]  # type: ignore[attr-defined]
    return error


def has_written(path: Path) -> bool:
    """Whether the file is still as a `%%writefile` cell wrote it."""
    if not (shell := _shell()) or not path.is_file():
        return False
    cells = (cell.partition("\n") for cell in shell.history_manager.input_hist_raw)
    text = path.read_text(errors="replace").rstrip()
    return any(magic.startswith(("%%writefile", "%%file")) and body.rstrip() == text for magic, _, body in cells)


def _shell() -> Any:
    """IPython is slow to import, and a notebook has imported it."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
