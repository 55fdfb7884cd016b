"""Lets Interrupt Kernel stop a run that no cell started."""

import contextlib
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator

_SENTINEL = "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); sys.stdin.read()"


@contextlib.contextmanager
def setting(stop: threading.Event) -> Iterator[None]:
    """An idle kernel ignores SIGINT, and only its main thread may change that.

    But Jupyter signals the kernel's whole process group, so a child that dies of the signal tells of it.
    """
    with subprocess.Popen([sys.executable, "-I", "-S", "-c", _SENTINEL], stdin=subprocess.PIPE) as sentinel:

        def watch() -> None:
            if sentinel.wait() == -signal.SIGINT:
                stop.set()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            sentinel.kill()
