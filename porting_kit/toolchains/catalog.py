"""The pinned toolchains and libraries."""

import hashlib
from dataclasses import dataclass

from porting_kit import features, machine
from porting_kit.features.library import Library


@dataclass(frozen=True)
class Toolchain:
    name: str
    title: str
    purpose: str
    licence: str
    download_mb: int
    packages: tuple[str, ...]
    wheels: tuple[str, ...] = ()  # from PyPI, in place of packages
    from_apt: bool = False  # the packages are a distribution's, which cannot be pinned
    alone: bool = False  # without what the packages depend on

    @property
    def origin(self) -> str:
        return "PyPI" if self.wheels else "apt's mirror" if self.from_apt else "conda-forge"

    @property
    def identity(self) -> str:
        """Changes with the pins, so that a new release never reuses an old installation or its builds."""
        return f"{self.name}-{hashlib.sha256(' '.join((*self.packages, *self.wheels)).encode()).hexdigest()[:8]}"


# Programs built against this sysroot run on any Linux since 2018.
_SYSROOT = f"sysroot_{machine.CONDA_PLATFORM}=2.28"

CLANG = Toolchain(
    name="clang",
    title="clang 21.1",
    purpose="parses CUDA, and builds CUDA and HIP for the CPU engine",
    licence="Apache-2.0 with LLVM exception; GNU libraries under GPL-3.0 with runtime exception and LGPL",
    download_mb=250,
    packages=(
        "clangxx=21.1.8",
        "libclang13=21.1.8",
        "llvm-tools=21.1.8",
        f"libgcc-devel_{machine.CONDA_PLATFORM}=14.4",
        f"libstdcxx-devel_{machine.CONDA_PLATFORM}=14.4",
        _SYSROOT,
    ),
)

DPCPP = Toolchain(
    name="dpcpp",
    title="Intel DPC++ 2025.3",
    purpose="builds SYCL and runs it on the CPU",
    licence="Intel End User License Agreement for Developer Tools",
    download_mb=720,
    packages=(
        f"dpcpp_{machine.CONDA_PLATFORM}=2025.3.2",
        "intel-opencl-rt=2025.3.2",
        f"gxx_{machine.CONDA_PLATFORM}=14",
        _SYSROOT,
    ),
)


def _nvcc(release: str, version: str) -> Toolchain:
    return Toolchain(
        name="nvcc",
        title=f"nvcc {release}",
        purpose="compiles for NVIDIA's GPUs",
        licence="NVIDIA CUDA Toolkit EULA",
        download_mb=245,
        packages=(f"cuda-nvcc-impl={version}", "cuda-cudart-static", f"gxx_impl_{machine.CONDA_PLATFORM}=14", _SYSROOT),
    )


# By the major version of CUDA that a driver must support. CUDA 13 has dropped the GPUs before Turing.
NVCC = {13: _nvcc("13.0", "13.0.88"), 12: _nvcc("12.9", "12.9.86")}


def nvidia_library(library: Library, nvcc: Toolchain) -> Toolchain:
    """For an nvcc that was fetched."""
    if not library.nvidia_download_mb:
        return nvidia_library(next(other for other in features.LINKED if other.name in library.needs), nvcc)
    name, release = library.cuda.lower(), nvcc.title.split()[-1]
    title, packages = f"{library.cuda} of CUDA {release}", (f"lib{name}-dev", f"cuda-version={release}")
    return Toolchain(name, title, "runs on NVIDIA's GPUs", nvcc.licence, library.nvidia_download_mb, packages)


def stand_in(library: Library) -> Toolchain:
    """What does a GPU library's work on the engine."""
    own = library.on_engine
    assert own
    return Toolchain(own.name, own.title, f"stands in for {library.cuda}", own.licence, own.download_mb, own.packages)


ROCM_HEADERS = Toolchain(
    name="rocm-headers",
    title="ROCm's headers",
    purpose="are what HIP is built with",
    licence="MIT, BSD and Apache-2.0",
    download_mb=14,
    packages=(
        "libamdhip64-dev",
        *(f"lib{name}-dev" for library in features.LIBRARIES for name in library.rocm_packages),
    ),
    from_apt=True,
)
ROCM_MATH = Toolchain(
    "rocm-math", "ROCm 6.4's device libraries", "are HIP's math", "NCSA", 1, ("rocm-device-libs=6.4.3",), alone=True
)

BOOST = Toolchain(
    "boost",
    "Boost's headers",
    "have Sobol's direction numbers",
    "BSL-1.0",
    15,
    ("libboost-headers=1.91.0",),
    alone=True,
)

MKL_PARTS = tuple(dict.fromkeys(part for library in features.LIBRARIES for part in library.mkl_parts))
MKL_HEADERS = {part: f"oneapi/mkl/{'spblas' if part == 'sparse' else part}.hpp" for part in MKL_PARTS}
# conda-forge has no whole build of these two. The wheels are Intel's own.
ONEDPL = Toolchain(
    "onedpl",
    "oneDPL 2022.10",
    "runs Thrust's ports to SYCL",
    "Apache-2.0 with LLVM exception",
    1,
    (),
    ("onedpl-devel==2022.10.0",),
)
ONEMKL = Toolchain(
    name="onemkl",
    title="oneMKL 2025.3",
    purpose="runs the SYCL ports of NVIDIA's math libraries",
    licence="Intel Simplified Software License",
    download_mb=265,
    packages=(),
    wheels=tuple(
        f"{name}==2025.3.1"
        for name in ("mkl", "mkl-include", *(f"onemkl-sycl-{part}" for part in (*MKL_PARTS, "include")))
    ),
)
