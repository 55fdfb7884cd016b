"""The view's requests about files. They need no kernel, so the Jupyter server answers them.

Each is about a `folder`. extension/src/model/channel.ts has the types.
"""

import contextlib
import shutil
import socket
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source import build_systems
from porting_kit.translate import TARGETS
from porting_kit.translate.port import port_name
from porting_kit.view.plain import plain
from porting_kit.workbench import command, disk, port_files, port_moves, replies
from porting_kit.workbench.bench import Bench, Write
from porting_kit.workbench.command import Controls
from porting_kit.workbench.port_files import PortFiles
from porting_kit.workbench.replies import Message


def answer(request: Message, folder: Path) -> Message:
    handlers: dict[str, Callable[[Message, Path], Message]] = {
        "open": _open,
        "read": read,
        "save": _save,
        "rename": _rename,
        "save_as": _save_as,
    }
    with build_systems.running_nothing():  # the request may come of a notebook that is not trusted
        return replies.reply(lambda: handlers[request["type"]](request, folder))


def read(request: Message, folder: Path) -> Message:
    """The files whose stamp is not the one given, with the text of those among `texts`."""
    live = request["live"]
    if live and live["host"] != socket.gethostname() and not Path(live["folder"]).is_dir():
        return {"changes": {}}  # the kernel's disk is not this one
    folder = Path(live["folder"]) if live and Path(live["folder"]).is_dir() else folder / request["from"]
    changes: dict[str, Message] = {}
    for name, known in request["stamps"].items():
        if (stamp := disk.stamp(folder / name)) != known:
            changes[name] = {"stamp": stamp}
            with contextlib.suppress(InputError):  # no pane could hold it
                stamp, text = disk.read(folder / name) if name in request["texts"] else (stamp, None)
                changes[name] = {"stamp": stamp} | ({} if text is None else {"text": plain(text)})
    return {"changes": changes}


def _open(request: Message, folder: Path) -> Message:
    bench = _as_last_run(folder / request["file"])
    return plain({"files": bench.saved_files(), "bench": bench.describe(folder)})  # type: ignore[no-any-return]


def _save(request: Message, folder: Path) -> Message:
    source = request["source"]
    bench = Bench(command.expanded(source["line"], {}), source["body"], folder=folder / request["from"])
    return {"stamp": bench.save(Write(**request["write"]))}


def _rename(request: Message, folder: Path) -> Message:
    """The file itself has its new name already. Unless it is `in_use`, only ports that are on record follow it."""
    with port_files.locked():
        old = PortFiles(folder / request["file"])
        if not request["in_use"] and not old.record_path.exists():
            return {"set_aside": []}
        new = PortFiles(folder / request["to"])
        spared = port_moves.take_along(old, new, keep=False, set_aside=request["set_aside"])
    return {"set_aside": [path.name for path in spared]}


def _save_as(request: Message, folder: Path) -> Message:
    """Copies the program, and saves the panes' `writes` into the copy."""
    old, new = folder / request["file"], folder / request["to"]
    if not new.parent.is_dir() or new.is_dir():
        raise InputError(f"{request['to']}: {'is a folder' if new.is_dir() else 'its folder does not exist'}")
    with port_files.locked():
        spared = port_moves.take_along(PortFiles(old), PortFiles(new), keep=True, set_aside=request["set_aside"])
    if old.exists():
        shutil.copyfile(old, new)  # for its BOM and line ends
    disk.write(new, request["text"])
    names = {port_name(old.name, dialect): port_name(new.name, dialect) for dialect in TARGETS}
    for write in (Write(**written) for written in request["writes"]):
        # A port's file is a copy, but a header of the CUDA's is shared with the original.
        is_copy = write.dialect != "cuda" and (write.name in names or write.base is not None)
        _as_last_run(new).save(replace(write, name=names.get(write.name, write.name), overwrite=is_copy))
    return {"set_aside": [path.name for path in spared]}


def _as_last_run(cuda: Path) -> Bench:
    line = command.quoted(f"./{cuda.name}")
    with contextlib.suppress(InputError):  # verifying it will say what is wrong with the record
        stored = PortFiles(cuda).controls
        controls = Controls(**{field.name: stored[field.name] for field in fields(Controls) if field.name in stored})
        return Bench(command.expanded(command.with_controls(line, Controls(), controls), {}), None, True, cuda.parent)
    return Bench(command.expanded(line, {}), None, True, cuda.parent)
