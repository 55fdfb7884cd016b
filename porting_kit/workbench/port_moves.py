"""Takes a .cu file's ports and their record along when the file is renamed, or saved under another name."""

import itertools
import shutil
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.translate import TARGETS
from porting_kit.translate.port import port_name
from porting_kit.workbench import disk
from porting_kit.workbench.port_files import PortFiles


class InTheWay(InputError):
    """The user must say whether files of theirs may be set aside."""


def take_along(old: PortFiles, new: PortFiles, *, keep: bool, set_aside: bool) -> list[Path]:
    """With `keep` they are copied. Returns the new names of what was set aside."""
    moves = {
        _whole(old, dialect): new.root(dialect) if old.has_folder(dialect) else _beside(new, dialect)
        for dialect in TARGETS
        if _whole(old, dialect).exists()
    }
    # The ports of a file that had the new name go too, or they would pass for this one's.
    earlier = {_whole(new, dialect): dialect for dialect in TARGETS if new.bases(dialect)}
    occupied = [path for path in dict.fromkeys([*moves.values(), *earlier]) if path.exists() and path not in moves]
    precious = [path for path in occupied if path not in earlier or not _is_translation(new, earlier[path])]
    if precious and not set_aside:
        names = " and ".join(path.name for path in precious)
        raise InTheWay(f"{names} {'are' if precious[1:] else 'is'} in the way of the ports of {old.cuda.name}.")

    spared = [path.rename(_unused_name(path)) for path in precious]
    for path in set(occupied) - set(precious):
        (shutil.rmtree if path.is_dir() else Path.unlink)(path)
    for source, target in moves.items():
        copy = shutil.copytree if source.is_dir() else shutil.copyfile
        if source != target:
            (copy if keep else shutil.move)(source, target)
    old.copy_record_to(new)
    for dialect in filter(new.has_folder, TARGETS):
        main = new.main_path(dialect)
        if (under_old_name := main.with_name(port_name(old.cuda.name, dialect))).exists() and not main.exists():
            under_old_name.rename(main)
    if not keep:
        old.record_path.unlink(missing_ok=True)
    return spared


def _whole(ports: PortFiles, dialect: str) -> Path:
    return ports.root(dialect) if ports.has_folder(dialect) else _beside(ports, dialect)


def _beside(ports: PortFiles, dialect: str) -> Path:
    return ports.cuda.with_name(port_name(ports.cuda.name, dialect))


def _is_translation(ports: PortFiles, dialect: str) -> bool:
    """Whether nothing in the port is the user's."""
    whole, bases = _whole(ports, dialect), set(ports.bases(dialect).values())
    paths = [path for path in whole.rglob("*") if not path.is_dir()] if whole.is_dir() else [whole]
    return len(paths) <= len(ports.bases(dialect)) and all(disk.read(path)[1] in bases for path in paths)


def _unused_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.bak{number if number > 1 else ''}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
