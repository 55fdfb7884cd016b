"""The JupyterLab plugin's way into the kernel."""

from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from porting_kit.workbench.channel import Channel

_TARGET = "porting_kit.v1"


def register() -> None:
    """The plugin calls this by name, since the kernel may not have loaded the magics."""
    # The kernel's own manager: an older ipykernel does not use the `comm` package's.
    if kernel := getattr(InteractiveShell.instance(), "kernel", None):
        kernel.comm_manager.register_target(_TARGET, _open)


def _open(opened: Any, _: dict[str, Any]) -> None:
    channel = Channel(InteractiveShell.instance(), opened.send)
    opened.on_msg(lambda message: channel.receive(message["content"]["data"]))
