"""The package of an exported PyTorch extension: its setup.py, and the bindings that load_inline would have written."""

import posixpath
import re
from pathlib import Path, PurePosixPath

import jinja2

from porting_kit.errors import InputError
from porting_kit.source import libraries
from porting_kit.source.build_systems import setup_script
from porting_kit.source.files import SourceFile, Sources, absolute
from porting_kit.source.parse import Parsed
from porting_kit.source.tokens import Span, arguments
from porting_kit.translate.port import Port

_TEMPLATE = Path(__file__).with_name("data") / "setup.py.jinja"
_FOR_HOST = ".cpp", ".cc", ".cxx", ".c"
_PRIVATE = frozenset({"static", "inline"})
_LENIENCE = ("-Wno-narrowing", "-Wno-register", "-fno-strict-aliasing")


def added_files(port: Port, original: Parsed) -> list[SourceFile]:
    """Named from the package's folder. PyTorch chooses a file's compiler by its suffix, so some get a wrapper."""
    sources = port.sources

    def path(name: str) -> str:
        return posixpath.normpath(posixpath.join(sources.folder, name))

    if len({(own.defines, own.undefined, own.flags) for own in map(sources.options_of, sources.units)}) > 1:
        raise InputError("PyTorch builds all of an extension's files with one set of flags, and these have several")
    added, units = [], []
    for unit in sources.units:
        suffixes = (".hip",) if port.dialect == "hip" and sources.language(unit) == "gpu" else _FOR_HOST
        if unit.name.endswith(suffixes):
            units.append(path(unit.name))
        else:
            added.append(SourceFile(path(unit.name) + suffixes[0], f'#include "{posixpath.basename(unit.name)}"\n'))
    if module := _module(original):
        added.append(SourceFile(f"{_stem(original.sources)}_module.cpp", module))
    options, local = sources.options_of(sources.main), {file.name for file in sources.forced_files(sources.main)}
    system = [f"-include{name}" for name in options.forced if name not in local]
    outside = [f"-isystem{folder}" for folder in sources.outside.chosen_dirs]
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters["python"] = ascii
    script = environment.from_string(_TEMPLATE.read_text()).render(
        dialect=port.dialect,
        kind="CUDAExtension" if port.dialect == "hip" else "SyclExtension",
        name=_module_name(original.sources),
        units=[*units, *(file.name for file in added)],
        include_dirs=[path(folder) for folder in sources.include_dirs],
        defines=[_macro(define) for define in sources.defines_of(sources.main)],
        flags=["-O2", *_LENIENCE, *options.flags, *(f"-U{name}" for name in options.undefined), *system, *outside]
        + [f"-D{define}" for define in libraries.ONEDPL_DEFINES] * libraries.uses_onedpl(sources),
        forced=[path(name) for name in options.forced if name in local],
        libraries=[own.link_name("hip") for own in libraries.used(sources) if own.linked and port.dialect == "hip"]
        + [name for name in sources.outside.libraries if "/" not in name],
        library_dirs=list(sources.outside.library_dirs),
        link_flags=["-qmkl"] * bool(libraries.mkl_parts(sources))
        + [name for name in sources.outside.libraries if "/" in name],
    )
    return [*added, SourceFile("setup.py", script)]


def _macro(define: str) -> tuple[str, str | None]:
    name, equals, value = define.partition("=")
    return name, value if equals else None


def _module_name(sources: Sources) -> str:
    """Python finds a module by the name that its source gives it, unless that is left to the build."""
    given = (arguments(token.next)[0].first.text for token in sources.tokens if token.text == "PYBIND11_MODULE")
    in_source = next((name for name in given if name != "TORCH_EXTENSION_NAME"), None)
    in_script = setup_script.module_name(absolute(sources.home / sources.main.name))
    if in_script and in_source in {None, in_script.rpartition(".")[2]}:
        return in_script
    return in_source or _stem(sources)


def _stem(sources: Sources) -> str:
    return re.sub(r"\W|^(?=\d)", "_", PurePosixPath(sources.main.name).stem, flags=re.ASCII)


def _module(original: Parsed) -> str:
    """For sources that have none, as load_inline's. It binds each plain function that takes or returns tensors."""
    if any(token.text.startswith(("PYBIND11_MODULE", "TORCH_LIBRARY")) for token in original.sources.tokens):
        return ""
    defined = [own for own in original.functions if own.body and own.has_tensors and own.qualified == own.name]
    heads = {own.name: Span(own.start, own.body.previous) for own in defined if not own.template}
    texts, names = {file.name: file.text for file in original.files}, [own.name for own in defined]
    heads = {name: head for name, head in heads.items() if names.count(name) == 1 and _PRIVATE.isdisjoint(head.words)}
    if not heads:
        raise InputError("it has no PYBIND11_MODULE, and no function of tensors was found to bind. Add a module")
    declarations = (f"{texts[head.first.file][head.first.start : head.last.end]};" for head in heads.values())
    bindings = (f'    m.def("{name}", &{name});' for name in heads)
    module = ["PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {", *bindings, "}"]
    return "\n".join(["#include <torch/extension.h>", "", *declarations, "", *module, ""])
