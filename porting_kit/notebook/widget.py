"""The workbench as a widget, for front ends that lack the JupyterLab plugin.

An output only names the widget once a page has answered, so a notebook that is run with no page keeps plain reports.
Colab loads no widget until an output names it, so there that comes first.
The view's code goes in a message, where no notebook saves it.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
from IPython.core.interactiveshell import InteractiveShell

from porting_kit.view.report import MIME_TYPE
from porting_kit.workbench.channel import Channel

Bundle = dict[str, Any]
Draw = Callable[[Bundle, dict[str, Any]], None]  # with its metadata

_STATIC = Path(__file__).with_name("static")
_VIEW_TYPE = "application/vnd.jupyter.widget-view+json"
_plugin_seen = False


class _Workbench(anywidget.AnyWidget):
    _esm = (_STATIC / "loader.js").read_text()

    def __init__(self, shell: InteractiveShell, bundle: Bundle, draw: Draw) -> None:
        super().__init__()
        self._bundle, self._draw = bundle, draw
        self._channel = Channel(shell, self._reply)
        self.on_msg(lambda _, message, __: self._receive(message))
        self._is_in_colab = "google.colab.output" in sys.modules
        if self._is_in_colab:
            self._show()

    def _receive(self, message: dict[str, Any]) -> None:
        global _plugin_seen
        match message["type"]:
            case "plugin":
                _plugin_seen = True
                self.layout.close()
                self.close()
            case "hello":
                code = (_STATIC / "view.js").read_text() if message["needs_code"] else None
                self.send({"code": code, "report": self._bundle[MIME_TYPE]})
                if not self._is_in_colab:  # where each new output would say hello again
                    self._show()
            case _:
                self._channel.receive(message)

    def _reply(self, message: dict[str, Any]) -> None:
        self.send(message)
        if bundle := message.get("result", {}).get("bundle"):
            self._bundle = bundle
            self._show()

    def _show(self) -> None:
        own, metadata = self._repr_mimebundle_() or ({}, {})
        self._draw(self._bundle | {_VIEW_TYPE: own[_VIEW_TYPE]}, metadata)


def offer(shell: InteractiveShell, bundle: Bundle, draw: Draw) -> None:
    if not _plugin_seen:
        _Workbench(shell, bundle, draw)
