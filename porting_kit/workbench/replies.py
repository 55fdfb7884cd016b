"""Turns a view's request into its reply, in a kernel or in the Jupyter server."""

import traceback
from collections.abc import Callable
from typing import Any

from porting_kit.errors import PortingError, Stopped
from porting_kit.view.plain import plain
from porting_kit.workbench.attempts import Forgotten
from porting_kit.workbench.bench import NotPart
from porting_kit.workbench.disk import ChangedOnDisk
from porting_kit.workbench.port_moves import InTheWay

Message = dict[str, Any]

_KINDS: dict[type, str] = {
    ChangedOnDisk: "changed-on-disk",
    NotPart: "not-part",
    InTheWay: "in-the-way",
    Stopped: "stopped",
    Forgotten: "forgotten",
}


def reply(answer: Callable[[], Message]) -> Message:
    try:
        return {"result": answer()}
    except (PortingError, OSError) as error:
        return {"error": plain({"message": str(error), "kind": _KINDS.get(type(error))})}
    except Exception:  # the view must not be left waiting
        return {"error": plain({"message": f"porting-kit failed:\n{traceback.format_exc()}", "kind": None})}
