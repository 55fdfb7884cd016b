"""The libraries of the machine's that a program uses. They are built against as they are, and never translated."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from porting_kit import features
from porting_kit.errors import BuildError

_MULTIARCH = sysconfig.get_config_var("MULTIARCH") or ""
# The compilers bring their own C and C++ libraries.
_STANDARD_HEADER = re.compile(
    r"\w+|(sys|arpa|net|netinet|linux|bits|ext|tr1|experimental)/.*"
    r"|(alloca|assert|complex|ctype|dirent|dlfcn|endian|errno|execinfo|fcntl|fenv|float|getopt|glob|inttypes|libgen"
    r"|limits|locale|malloc|math|memory|omp|pthread|sched|semaphore|setjmp|signal|std\w+|strings?|time|unistd|wchar"
    r"|wctype|\w*intrin)\.h"
)
# A system's copy of these must not fill a gap in the kit's: NVIDIA's are licensed for its GPUs alone.
_OF_VENDORS = re.compile(
    r"(cu(?!rl|rses|ps)|nv|npp|nccl|mma\.|thrust/|cooperative_groups|hip|roc(?!ksdb)|sycl/|CL/sycl|oneapi/(dpl|mkl)).*"
    r"|(torch|ATen|c10|THC)/.*"
)
# What every build links by itself, or by the headers that the program includes.
_IMPLIED = re.compile(
    rf"(cu|hip)({features.PREFIXES})(Lt)?(_static)?|cuda|cudart(_static)?|cudadevrt|culibos|nvToolsExt|amdhip64"
    r"|c|m|dl|rt|util|pthread|stdc\+\+|gcc(_s)?|g?omp"
)


@dataclass(frozen=True)
class Outside:
    """`libraries` are names, as -l takes them, or paths. `stamp` changes when one of them or of their headers does."""

    include_dirs: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()
    stamp: tuple[int, ...] = ()

    def plus(self, other: "Outside") -> "Outside":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Outside(*(tuple(dict.fromkeys((*own, *theirs))) for own, theirs in pairs))

    @property
    def chosen_dirs(self) -> list[str]:
        """Those that a system's own compiler would not search by itself."""
        return [folder for folder in self.include_dirs if Path(folder) not in _headers_of_system()]

    def link_flags(self, with_own_libc: bool = True) -> list[str]:
        """For a compiler `with_own_libc`, which is older than the one that the libraries were built with."""
        found = [self._file_of(library) for library in self.libraries]
        if missing := [library for library, file in zip(self.libraries, found, strict=True) if not file]:
            raise BuildError(f"error: the library {missing[0]} is not found. Install it, or give its folder with -L")
        files = [file for file in found if file]
        shared = (file.parent for file in files if file.suffix != ".a")
        folders = dict.fromkeys(folder for folder in shared if folder not in _libraries_of_system())
        libc = [self._file_of(":libc.so.6"), self._file_of(":libm.so.6")] if files and with_own_libc else []
        flags = [*map(str, files), *map(str, filter(None, libc))]
        return flags + ["-Wl,--allow-shlib-undefined"] * bool(libc) + [f"-Wl,-rpath,{folder}" for folder in folders]

    def _file_of(self, library: str) -> Path | None:
        names = [library.removeprefix(":")] if library[0] in ":/" else [f"lib{library}.so", f"lib{library}.a"]
        folders = [*map(Path, self.library_dirs), *_in_environment("LIBRARY_PATH", "lib")]
        folders += [Path("/usr/local/lib"), *_libraries_of_system()]
        return next((folder / name for folder in folders for name in names if (folder / name).is_file()), None)


def of(
    headers: Iterable[str], include_dirs: Sequence[Path], libraries: Sequence[str], library_dirs: Sequence[str]
) -> Outside:
    """`headers` are those that the program includes and does not have."""
    wanted = sorted(
        name for name in headers if not _STANDARD_HEADER.fullmatch(name) and not _OF_VENDORS.fullmatch(name)
    )
    folders, stamps = list(include_dirs), list[int]()
    defaults = [*_in_environment("CPATH", "include"), *_headers_of_system()]
    for name in wanted:
        if path := next((own / name for own in (*include_dirs, *defaults) if (own / name).is_file()), None):
            folders += defaults
            stamps.append(path.stat().st_mtime_ns)
    stamps += [_newest_in(folder) for folder in include_dirs if not is_installed(folder)]
    own = tuple(library for library in libraries if not _IMPLIED.fullmatch(_name_of(library)))
    made = Outside(tuple(str(folder) for folder in dict.fromkeys(folders) if folder.is_dir()), own, tuple(library_dirs))
    stamps += [file.stat().st_mtime_ns for file in map(made._file_of, own) if file]
    return Outside(made.include_dirs, own, made.library_dirs if own else (), tuple(stamps))


def is_installed(folder: Path) -> bool:
    """Whether a package manager keeps this folder of headers."""
    homes = [*_headers_of_system(), Path("/usr/lib"), Path("/usr/lib64"), *_in_environment("", "include")]
    return any(folder.is_relative_to(home) for home in homes)


def mpi_words() -> list[str]:
    """The command that MPI's compiler wrapper stands for. Open MPI, MPICH and Intel's all take -show."""
    if not (wrapper := shutil.which("mpicxx")):
        return []
    return subprocess.run([wrapper, "-show"], capture_output=True, text=True, check=False, timeout=30).stdout.split()


def _name_of(library: str) -> str:
    return Path(library).name.removeprefix("lib").partition(".")[0] if library.startswith("/") else library


def _newest_in(folder: Path) -> int:
    return max((path.lstat().st_mtime_ns for path in folder.rglob("*")), default=0)


def _in_environment(variable: str, subfolder: str) -> list[Path]:
    """As a cluster's modules set it, and then the conda environment's."""
    prefix = Path(os.environ.get("CONDA_PREFIX") or sys.prefix)
    listed = [Path(folder).absolute() for folder in os.environ.get(variable, "").split(os.pathsep) if folder]
    return listed + [prefix / subfolder] * (prefix / "conda-meta").is_dir()


def _headers_of_system() -> list[Path]:
    return [Path("/usr/local/include"), Path("/usr/include", _MULTIARCH), Path("/usr/include")]


def _libraries_of_system() -> list[Path]:
    return [Path("/usr/lib", _MULTIARCH), Path("/lib", _MULTIARCH), Path("/usr/lib64"), Path("/usr/lib")]
