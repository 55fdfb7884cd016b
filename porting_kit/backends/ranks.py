"""Starts a program as several ranks of MPI, all on this machine."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from porting_kit.errors import ToolchainError
from porting_kit.toolchains.process import Outcome

MOST_RANKS = 64
# Open MPI would refuse root, and more ranks than cores, and would tie the engine's threads to one core.
ENVIRONMENT = {
    **dict.fromkeys(("OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"), "1"),
    **dict.fromkeys(("OMPI_MCA_rmaps_base_oversubscribe", "OMPI_MCA_mpi_yield_when_idle"), "1"),
    **dict.fromkeys(("OMPI_MCA_hwloc_base_binding_policy", "PRTE_MCA_hwloc_default_binding_policy"), "none"),
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
_STREAMS = "stdout", "stderr"
_SIGNALLED = 128


def command(program: str, count: int, args: Sequence[str]) -> list[str]:
    if not (launcher := shutil.which("mpirun") or shutil.which("mpiexec")):
        raise ToolchainError("several ranks need mpirun or mpiexec on the PATH")
    return [launcher, "-n", str(count), "-host", "localhost", program, *args]


def folders_in(folder: Path, count: int) -> list[Path]:
    """Where each one's record goes; see recording/native/journal.cpp."""
    return [folder / f"rank-{rank}" for rank in range(count)]


def printed_files(folders: Sequence[Path]) -> list[Path]:
    return [folder / stream for folder in folders for stream in _STREAMS]


def with_output(outcome: Outcome, folders: Sequence[Path]) -> Outcome:
    """Rank by rank, since the launcher would mix their lines by chance. Its own words count only if one never began."""

    def printed(stream: str) -> bytes:
        texts = (path.read_bytes() if (path := folder / stream).exists() else b"" for folder in folders)
        return b"".join(
            b"[rank %d]\n%b" % (rank, text.removesuffix(b"\n") + b"\n") for rank, text in enumerate(texts) if text
        )

    have_begun = all(path.exists() for path in printed_files(folders))
    status = _SIGNALLED - outcome.status if _SIGNALLED < outcome.status < _SIGNALLED + 32 else outcome.status
    stdout, stderr = map(printed, _STREAMS)
    return replace(outcome, status=status, stdout=stdout, stderr=stderr + outcome.stderr * (not have_begun))
