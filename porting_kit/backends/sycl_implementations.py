"""How each SYCL implementation is called."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from porting_kit import settings
from porting_kit.devices import discovery
from porting_kit.devices.discovery import SyclRoute
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import private_folder

TITLES = {"": catalog.DPCPP.title, "icpx": "DPC++, as installed", "acpp": "AdaptiveCpp"}  # by a device's `via`
# DPC++ defaults to fast math, which no port should be judged by. Its host math library is left out, so that host
# code computes exactly what the original's does.
_ARITHMETIC = ("-fp-model=precise", "-no-intel-lib=libimf")
# The CPU device's sycl::native functions keep far fewer digits than a GPU's, which are CUDA's intrinsics.
_NATIVE_AS_PRECISE = (
    *(
        f"-D__spirv_ocl_native_{name}=__spirv_ocl_{name}"
        for name in ("cos", "sin", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "sqrt", "rsqrt")
    ),
    "-D__spirv_ocl_native_divide=[](auto a, auto b) { return a / b; }",
    "-D__spirv_ocl_native_recip=[](auto a) { return 1.0f / a; }",
)
_TARGETS = {
    "nvidia": ("-fsycl-targets=nvptx64-nvidia-cuda", "-Xsycl-target-backend", "--cuda-gpu-arch={}"),
    "amd": ("-fsycl-targets=amdgcn-amd-amdhsa", "-Xsycl-target-backend", "--offload-arch={}"),
}


@dataclass(frozen=True)
class Implementation:
    command: tuple[str, ...]
    offload: tuple[str, ...] = ()  # to compile a file with kernels, and to link
    for_host: tuple[str, ...] = ()  # goes ahead of an option that kernels must not get
    for_linking: tuple[str, ...] = ()
    prefix: Path | None = None  # of the DPC++ that the kit fetched
    is_hooked: bool = False  # recorded in its Unified Runtime, and otherwise by a forced header
    build_environment: Mapping[str, str] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)


def of_route(route: SyclRoute | None, monitor: Monitor) -> Implementation:
    """With no route, the fetched DPC++ on its own CPU device."""
    if route and route.compiler:
        # The user's compiler finds its own parts through the variables that its set-up script has set.
        own = discovery.with_libraries()
        if route.device.via == "acpp":
            return Implementation((str(route.compiler),), build_environment=own, environment=own | route.selection)
        command = str(route.compiler), *_ARITHMETIC
        return Implementation(
            command, _offload(route), ("-Xarch_host",), build_environment=own, environment=own | route.selection
        )
    prefix = store.ensure(catalog.DPCPP, monitor)
    own = discovery.for_fetched_dpcpp(prefix) if route else {}
    return Implementation(
        (str(prefix / "bin/icpx"), *clang.target_flags(prefix), *_ARITHMETIC, *_NATIVE_AS_PRECISE * (not route)),
        _offload(route),
        ("-Xarch_host",),
        ("-fuse-ld=lld",),
        prefix,
        is_hooked=not route,
        build_environment=own,
        environment=own | route.selection if route else _on_the_cpu(prefix),
    )


def _offload(route: SyclRoute | None) -> tuple[str, ...]:
    if not route:
        return ("-fsycl",)
    return "-fsycl", *(word.format(route.device.architecture) for word in _TARGETS.get(route.device.kind, ()))


def _on_the_cpu(prefix: Path) -> dict[str, str]:
    return {
        "LD_LIBRARY_PATH": str(prefix / "lib"),
        "OCL_ICD_VENDORS": str(prefix / "etc/OpenCL/vendors"),
        "OCL_ICD_FILENAMES": "",
        "ONEAPI_DEVICE_SELECTOR": "opencl:cpu",
        "SYCL_DEVICE_ALLOWLIST": "DeviceType:cpu",
        "DPCPP_CPU_NUM_CUS": str(settings.cores()),
        "SYCL_CACHE_DIR": str(private_folder("sycl")),
    }
