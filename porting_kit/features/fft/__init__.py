"""cuFFT."""

from porting_kit.features.library import Calls, Library, StandIn

LIBRARY = Library(
    name="fft",
    cuda="cuFFT",
    hip="hipFFT",
    sycl="oneMKL",
    headers=r"cufft(Xt)?\.h|hipfft/.*",
    cmake_target="hip::hipfft",
    rocm_packages=("hipfft",),
    rocm_folders=("hipfft",),
    hip_headers=dict.fromkeys(("cufft.h", "cufftXt.h"), "hipfft/hipfft.h"),
    brings=("cuComplex.h",),
    linked="fft",
    nvidia_download_mb=190,
    on_engine=StandIn("eigen", "Eigen's FFT", "MPL-2.0", 2, ("eigen=5.0.1",), include="include/eigen3"),
    mkl_parts=("dft",),
    calls=Calls(
        "dft::",
        (
            (r"_ZN6oneapi3mkl3dft\d+(compute_(?:for|back)ward).*", lambda found: f"dft::{found[1]}"),
            (r"_ZN6oneapi3mkl3dft.*6commit.*", lambda _: ""),
        ),
    ),
    complex_types={"cufftComplex": "float2", "cufftDoubleComplex": "double2"},
    takes_complex=r"cufftExec\w+",
    not_covered="cuFFT's callbacks, and its plans for several GPUs",
)
