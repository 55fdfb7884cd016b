"""Lets CMake configure a HIP or SYCL project, such as an export, on a machine with neither ROCm nor oneAPI."""

import re
from pathlib import Path

from porting_kit import features

_IS_HIP = re.compile(r"^\s*project\s*\([^)]*\sHIP\b", re.IGNORECASE | re.MULTILINE)
_OF_SYCL = {"MKL": "MKL::MKL_SYCL", "oneDPL": "oneDPL"}
# Nothing is compiled, so CMake is told what it would otherwise find out by running the compiler.
_HIP_COMPILER = {
    "PLATFORM": "amd",
    "ARCHITECTURES": "gfx942",
    "COMPILER_ID_RUN": "1",
    "COMPILER_FORCED": "1",
    "COMPILER_ID": "Clang",
    "COMPILER_VERSION": "17",
    "STANDARD_COMPUTED_DEFAULT": "17",
    "EXTENSIONS_COMPUTED_DEFAULT": "ON",
}


def settings_for(folder: Path, toolkit: Path) -> dict[str, str | Path]:
    """A project that merely looks for HIP beside CUDA must not find it, or it might build its HIP instead."""
    root, text = toolkit.with_name("packages"), (folder / "CMakeLists.txt").read_text(errors="replace")
    settings: dict[str, str | Path] = {}
    targets = dict(_OF_SYCL) if "-fsycl" in text else {}
    if _IS_HIP.search(text):
        settings = {f"CMAKE_HIP_{name}": value for name, value in _HIP_COMPILER.items()}
        settings |= {"CMAKE_HIP_COMPILER": toolkit / "bin/nvcc", "CMAKE_HIP_COMPILER_ROCM_ROOT": root}
        of_rocm = filter(None, (library.cmake_target for library in features.LIBRARIES))
        targets = {"hip-lang": "hip-lang::device", "hip": "hip::host hip::device"}
        targets |= {target.partition("::")[2]: target for target in of_rocm}
    for package, names in targets.items():
        (home := root / "lib/cmake" / package).mkdir(parents=True, exist_ok=True)
        lines = (f"if(NOT TARGET {name})\nadd_library({name} INTERFACE IMPORTED)\nendif()\n" for name in names.split())
        (home / f"{package.lower()}-config.cmake").write_text("".join(lines))
        settings[f"{package}_DIR"] = home
    return settings
