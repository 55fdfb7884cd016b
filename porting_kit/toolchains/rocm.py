"""AMD's own headers and device libraries, and how the fetched clang is told to read HIP with them."""

import hashlib
import os
import re
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from porting_kit import features, settings
from porting_kit.errors import ToolchainError
from porting_kit.features.library import Library
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached, private_folder

_OLDEST = (6, 3)
# An installed ROCm may share its folder with the system's C library, which must stay out of a build.
_FOLDERS = ("hip", *(folder for library in features.LIBRARIES for folder in library.rocm_folders))
_OPTIONAL = {folder for library in features.LIBRARIES if library.rocm_may_lack_it for folder in library.rocm_folders}
_RETRY_SECONDS = 3600  # a mirror that cannot be reached may take a minute to say so
_lock = threading.Lock()


@dataclass(frozen=True)
class Rocm:
    """`root` has `include`. `version` is HIP's: major, minor and patch."""

    root: Path
    version: tuple[int, ...]
    bitcode: Path

    @property
    def title(self) -> str:
        return f"ROCm {self.version[0]}.{self.version[1]}"

    def language_flags(self, prefix: Path, side: Literal["host", "device"], architecture: str) -> list[str]:
        """As hipcc reads a file, but with the device libraries left for the caller to link."""
        return [
            *("-x", "hip", f"--cuda-{side}-only", f"--offload-arch={architecture}", "-nogpulib"),
            *(f"--rocm-path={self.root}", f"--hip-version={'.'.join(map(str, self.version))}"),
            "-fuse-cuid=none",  # or the name of the file would be in each build, and in its precompiled header
            *("-Xclang", "-mno-constructor-aliases"),
            *self._common_flags(prefix),
        ]

    def plain_flags(self, prefix: Path, language: str) -> list[str]:
        lenience = clang.C_LENIENCE if language == "c" else ()
        return ["-x", language, "-D__HIP_PLATFORM_AMD__", *self._common_flags(prefix), *lenience]

    def _common_flags(self, prefix: Path) -> list[str]:
        ours = clang.search_flags("-idirafter", clang.header_folders("common"))
        headers = ["-isystem", str(self.root / "include"), *ours]
        return [*clang.target_flags(prefix), *headers, *clang.LENIENCE]

    def device_libraries(self, architecture: str, lanes: int) -> list[Path]:
        """With hipcc's defaults."""
        controls = "daz_opt_off unsafe_math_off finite_only_off correctly_rounded_sqrt_on abi_version_600"
        names = [
            *controls.split(),
            f"wavefrontsize64_{'on' if lanes == 64 else 'off'}",
            f"isa_version_{architecture[3:]}",
        ]
        found = [self.bitcode / f"{name}.bc" for name in ("ocml", "ockl", *(f"oclc_{name}" for name in names))]
        if not found[-1].exists():
            raise ToolchainError(f"{catalog.ROCM_MATH.title} do not know {architecture}")
        return found


def find(monitor: Monitor, used: Sequence[Library] = (), afresh: bool = False) -> Rocm:
    """The machine's own, if it has the libraries that are `used`, or else one that is fetched.

    Raises ToolchainError with why there is neither.
    """
    if not settings.rocm_enabled():
        raise ToolchainError("PORTING_KIT_ROCM is off")
    root = _installed(monitor, used)
    with _lock:
        math = _fetched(catalog.ROCM_MATH, monitor, afresh)
        root = root or _fetched(catalog.ROCM_HEADERS, monitor, afresh) / "usr"
    if (version := _version(root)) < _OLDEST:
        raise ToolchainError(f"the ROCm that apt has is older than 6.3. Remove {root.parent}, and name a newer suite")
    return Rocm(root, version, math / "lib/amdgcn/bitcode")


def find_or_why(monitor: Monitor, used: Sequence[Library] = ()) -> Rocm | str:
    try:
        return find(monitor, used)
    except ToolchainError as error:
        return str(error).partition("\n")[0]


def _installed(monitor: Monitor, used: Sequence[Library]) -> Path | None:
    wanted = {*_FOLDERS} - _OPTIONAL | {folder for library in used for folder in library.rocm_folders}
    homes = (Path(home).resolve() for home in (os.environ.get("ROCM_PATH") or "/opt/rocm", "/usr"))
    whole = (home for home in homes if all((home / "include" / folder).is_dir() for folder in wanted))
    if not (home := next((path for path in whole if _version(path) >= _OLDEST), None)):
        return None
    present = [name for name in _FOLDERS if (home / "include" / name).is_dir()]

    def make(folder: Path) -> None:
        (folder / "include").mkdir()
        for name in present:
            (folder / "include" / name).symlink_to(home / "include" / name)

    return cached("rocm", (home, _version(home), present), make, monitor)


def _fetched(toolchain: catalog.Toolchain, monitor: Monitor, afresh: bool) -> Path:
    if store.is_installed(toolchain):
        return store.prefix_of(toolchain)
    source = settings.apt_source() if toolchain.from_apt else settings.conda_channel()
    tried = hashlib.sha256(f"{store.prefix_of(toolchain)} {source}".encode()).hexdigest()[:16]
    failure = private_folder("failures") / tried
    if not afresh and failure.exists() and time.time() - failure.stat().st_mtime < _RETRY_SECONDS:
        raise ToolchainError(failure.read_text())
    try:
        return store.ensure(toolchain, monitor)
    except ToolchainError as error:
        failure.write_text(str(error))
        raise


def _version(root: Path) -> tuple[int, ...]:
    header = root / "include/hip/hip_version.h"
    text = header.read_text(errors="replace") if header.is_file() else ""
    return tuple(map(int, re.findall(r"#define HIP_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", text)))
