"""The CMakeLists.txt of an exported port."""

import posixpath
import re
from pathlib import Path, PurePosixPath

import jinja2

from porting_kit.errors import InputError
from porting_kit.source import libraries
from porting_kit.source.files import SYCL_HEADERS
from porting_kit.translate.port import Port

_TEMPLATE = Path(__file__).with_name("data") / "CMakeLists.txt.jinja"
_RESERVED = frozenset({"all", "clean", "help", "install", "test"})


def project(port: Port, main_name: str) -> str:
    sources = port.sources

    def path(name: str) -> str:
        return posixpath.normpath(posixpath.join(sources.folder, name))

    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters["quoted"] = _quoted
    on_device = [
        unit
        for unit in sources.units
        if (sources.language(unit) == "gpu" if port.dialect == "hip" else sources.system_headers(unit) & SYCL_HEADERS)
    ]
    own_defines = zip(sources.units, sources.own_defines, strict=False)
    return environment.from_string(_TEMPLATE.read_text()).render(
        dialect=port.dialect,
        name=_target_name(main_name),
        units=[path(unit.name) for unit in sources.units],
        device_units=[path(unit.name) for unit in on_device],
        has_c=any(sources.language(unit) == "c" for unit in sources.units),
        standard=max(sources.std, "c++17").removeprefix("c++"),
        include_dirs=[path(folder) for folder in sources.include_dirs],
        defines=sources.defines,
        own_defines={path(unit.name): defines for unit, defines in own_defines if defines},
        openmp=sources.uses_openmp,
        rocm=[library.cmake_target for library in libraries.used(sources) if library.cmake_target],
        mkl=any("oneapi/mkl" in file.text for file in sources.files),
        dpl=any("oneapi/dpl" in file.text for file in sources.files),
    )


def _target_name(main_name: str) -> str:
    name = re.sub(r"[^\w-]", "_", PurePosixPath(main_name).stem, flags=re.ASCII)
    return f"{name}_" if name in _RESERVED else name


def _quoted(text: str) -> str:
    if ";" in text or "$<" in text:
        raise InputError(f"CMake cannot take {text!r} as plain text: it has a ; or a $<")
    return text if re.fullmatch(r"[\w./=+-]+", text) else '"' + re.sub(r'([\\"$])', r"\\\1", text) + '"'
