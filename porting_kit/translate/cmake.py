"""The CMakeLists.txt of an exported port."""

import itertools
import posixpath
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

import jinja2

from porting_kit.errors import InputError
from porting_kit.source import libraries
from porting_kit.source.files import SYCL_HEADERS, SourceFile, has_main
from porting_kit.translate.port import Port

_TEMPLATE = Path(__file__).with_name("data") / "CMakeLists.txt.jinja"
_SOURCE_DIR = "\0"  # stands for the variable, which a user's own text cannot name
_RESERVED = frozenset({"all", "clean", "help", "install", "test"})


def project(port: Port, main_name: str, fragment: bool) -> str:
    """A `fragment` adds one target to a project of the user's, and leaves that project's settings alone."""
    sources = port.sources

    def path(name: str) -> str:
        return f"{_SOURCE_DIR}/" * fragment + posixpath.normpath(posixpath.join(sources.folder, name))

    def whole_path(name: str) -> str:
        return f"{_SOURCE_DIR}/" * (not fragment) + path(name)

    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters["quoted"] = _quoted
    on_device = [
        unit
        for unit in sources.units
        if (sources.language(unit) == "gpu" if port.dialect != "sycl" else sources.system_headers(unit) & SYCL_HEADERS)
    ]

    def options(unit: SourceFile) -> list[str]:
        own, local = sources.options_of(unit), {file.name for file in sources.forced_files(unit)}
        forced = (whole_path(name) if name in local else name for name in own.forced)
        offloading = ["-fsycl"] * (port.dialect == "sycl" and unit in on_device)
        return [
            *offloading,
            *own.flags,
            *(f"-U{name}" for name in own.undefined),
            *(f"-include{name}" for name in forced),
        ]

    def folders(unit: SourceFile) -> list[str]:
        return [whole_path(folder) for folder in sources.options_of(unit).include_dirs or ()]

    def language(unit: SourceFile) -> list[str]:
        is_hip = port.dialect != "sycl" and unit in on_device
        return ["CXX"] * (
            not is_hip and sources.language(unit) != "c" and unit.name.lower().endswith((".c", ".cu", ".hip"))
        )

    settings = {
        "COMPILE_DEFINITIONS": lambda unit: sources.options_of(unit).defines,
        "COMPILE_OPTIONS": options,
        "INCLUDE_DIRECTORIES": folders,
        "LANGUAGE": language,
    }
    properties = defaultdict(list)
    for (name, of), unit in itertools.product(settings.items(), sources.units):
        if values := tuple(of(unit)):
            properties[name, values].append(path(unit.name))
    return environment.from_string(_TEMPLATE.read_text()).render(
        dialect=port.dialect,
        name=_target_name(main_name) + f"_{port.dialect}" * fragment,
        fragment=fragment,
        has_main=any(map(has_main, sources.files)),
        units=[path(unit.name) for unit in sources.units],
        device_units=[path(unit.name) for unit in on_device],
        has_c=any(sources.language(unit) == "c" for unit in sources.units),
        standard=max(sources.std, "c++17").removeprefix("c++"),
        include_dirs=[path(folder) for folder in sources.include_dirs],
        defines=sources.defines,
        properties=properties,
        outside_dirs=sources.outside.chosen_dirs,
        library_dirs=sources.outside.library_dirs,
        libraries=sources.outside.libraries,
        openmp=sources.uses_openmp,
        rocm=[own for own in libraries.used(sources) if own.cmake_target and port.dialect != "cuda"],
        of_toolkit=[own.link_name("cu") for own in libraries.used(sources) if own.linked and port.dialect == "cuda"],
        mkl=any("oneapi/mkl" in file.text for file in sources.files),
        boost=any("<boost/random/sobol.hpp>" in file.text for file in sources.files),
        dpl=libraries.ONEDPL_DEFINES * libraries.uses_onedpl(sources),
    )


def _target_name(main_name: str) -> str:
    name = re.sub(r"[^\w-]", "_", PurePosixPath(main_name).stem, flags=re.ASCII)
    return f"{name}_" if name in _RESERVED else name


def _quoted(text: str) -> str:
    if ";" in text or "$<" in text:
        raise InputError(f"CMake cannot take {text!r} as plain text: it has a ; or a $<")
    quoted = text if re.fullmatch(r"[\0\w./=+-]+", text) else '"' + re.sub(r'([\\"$])', r"\\\1", text) + '"'
    return quoted.replace(_SOURCE_DIR, "${CMAKE_CURRENT_LIST_DIR}")
