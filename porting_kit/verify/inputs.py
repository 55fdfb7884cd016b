"""Lists the files that a run reads, so that no output replaces one."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from porting_kit.output_files import Inputs
from porting_kit.source import project
from porting_kit.source.files import Sources
from porting_kit.source.units import Paths
from porting_kit.translate.saving import on_disk
from porting_kit.verify.data import locate, named_absolutely


def of_run(
    sources: Sources, args: Sequence[str], data: Sequence[str | Path], others: Iterable[Path | None] = ()
) -> Inputs:
    """`others` are further files that the command reads."""
    given = [Path(path) for path in ([data] if isinstance(data, str | Path) else data)]
    found = [*filter(None, locate(sources, args, given).values()), *named_absolutely(sources, args)]
    words = {Path(part) for word in args for part in (word, word.partition("=")[2])}
    named = [*on_disk(sources), *given, *words.intersection(found), *filter(None, others)]
    return Inputs(named, found)


def of_own_port(path: Path) -> list[Path]:
    return [*on_disk(project.load([path])), *databases([path])]


def databases(paths: Paths) -> list[Path]:
    """What may be a compilation database, if a program is given as `paths`."""
    return [file for path in map(Path, paths) for file in (path, *project.databases_in(path))]
