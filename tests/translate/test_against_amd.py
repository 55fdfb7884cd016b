"""HIP ports against AMD's own compiler and AMD's own list of names."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.monitor import Monitor
from porting_kit.source import project
from porting_kit.source.files import source_file
from porting_kit.source.tokens import tokenize
from porting_kit.toolchains import catalog, store
from porting_kit.translate import tables

TESTS = Path(__file__).parent.parent
INSTANCES = {"idioms": ["in_a_template<float>"]}
# tests/hardware compiles the other programs. Those left out here need headers or managed variables, which hiprtc lacks.
SOURCES = [
    path
    for path in sorted(TESTS.glob("features/*.cu"))
    if path.stem not in {"habits", "handles", "language", "runtime"}
]


def compile_for_amd(code, architecture, kernels=()):
    prefix = store.ensure(catalog.HIPRTC, Monitor())
    environment = os.environ | {"LD_LIBRARY_PATH": str(prefix / "lib"), "ROCM_PATH": str(prefix)}
    command = [sys.executable, Path(__file__).with_name("compile_for_amd.py"), architecture, *kernels]
    return subprocess.run(command, input=code, env=environment, capture_output=True, text=True, timeout=300)


def device_code(program):
    """The HIP port without its includes, host functions and bfloat16, for which hiprtc has no headers."""
    functions = [each for each in program._parsed.functions if each.at.file == program._parsed.sources.main.name]
    host = {
        line
        for each in functions
        if each.body and not each.on_device
        for line in range(each.start.line, each.body.partner.line + 1)
    }
    port = program.translate("hip")
    lines = zip(port.code.split("\n"), port.line_map, strict=False)
    kept = [line for line, origin in lines if origin not in host and not re.search(r"^#include|bfloat|\(both\)", line)]
    return "\n".join(['#define NAN __builtin_nanf("")', "namespace std { using ::exp; }", *kept])


@pytest.mark.parametrize("architecture", ["gfx942", pytest.param("gfx1100", marks=pytest.mark.slow)])
@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_device_code_compiles(path, architecture):
    architecture = "gfx90a" if (path.stem, architecture) == ("textures", "gfx942") else architecture  # it has none
    result = compile_for_amd(device_code(pk.load(path)), architecture, INSTANCES.get(path.stem, ()))
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 0


def test_the_compiler_refuses_untranslated_code():
    result = compile_for_amd((TESTS / "features/warps.cu").read_text(), "gfx942")
    assert result.returncode == 1 and "__shfl_sync" in result.stderr


def test_every_host_name_is_one_of_amds():
    from hip import hip

    known = set(dir(hip))
    known |= {member for name in dir(hip) for member in getattr(getattr(hip, name), "__members__", ())}
    forms = [form for row in tables.rows("hip").values() for form in [row.name or "", *row.forms.values()]]
    emitted = {token.text for form in forms for token in tokenize("", form) if re.match("hip[A-Z]", token.text)}
    assert len(emitted) > 150
    # hip_complex.h is all inline, so it has no bindings. AMD's compiler meets those names in tests/features/halves.cu.
    known |= {f"hip{name[2:]}" for name in tables.topic_entries("complex")}
    assert emitted - known == {"hipStreamPerThread"}  # a macro in hip_runtime_api.h, which has no binding either


def argument_count(binding):
    """hip-python returns what C hands back through a pointer. Its docstring lists that, after any status."""
    signature, _, rest = binding.__doc__.partition("\n")
    results = re.findall(r"^\s+\* (.*)", rest.partition("Returns:")[2], re.MULTILINE)
    given = re.findall(r"\w+[,)]", signature.partition("(")[2])
    return len(given) + sum("hiprandStatus" not in each for each in results)


@pytest.mark.parametrize(("topic", "name"), [("blas", "hipblas"), ("fft", "hipfft"), ("random", "hiprand")])
def test_library_names_and_argument_counts_are_amds(topic, name):
    module = importlib.import_module(f"hip.{name}")
    known = {
        *dir(module),
        *(each for name in dir(module) for each in getattr(getattr(module, name), "__members__", ())),
    }
    entries, counterparts = tables.topic_entries(topic), tables.hip_counterparts()
    emitted = {counterparts[each]: entry for each, entry in entries.items() if each in counterparts}
    # Typedefs of plain types and the device's functions have no bindings.
    unbound = r"hipfft(Double)?(Complex|Real)|hiprand(State\w*|_\w+|4)?"
    assert not [each for each in emitted.keys() - known if not re.fullmatch(unbound, each)]
    # A port keeps a call's arguments, and compiles against the engine's header.
    counts = {each: argument_count(getattr(module, each)) for each, entry in emitted.items() if entry.get("status")}
    text = f"""#include <{name}/{name}.h>
        template <class R, class... A> constexpr int count(R (*)(A...)) {{ return sizeof...(A); }}
        template <class R, class C, class... A> constexpr int count(R (C::*)(A...) const) {{ return sizeof...(A); }}
        template <class C> constexpr int count(const C &) {{ return count(&C::operator()); }}
        int main() {{}}
    """
    text += "".join(f"static_assert(count({each}) == {count});\n" for each, count in counts.items())
    assert len(counts) > 10
    backend_for("hip").build(project.from_text(source_file("counts.hip", text), (), (), (), "c++17"), (), Monitor())
