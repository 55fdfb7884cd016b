"""A build's flags, and the ways in which its files come."""

import json
from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.source import compile_options, project
from porting_kit.source.compile_options import Command

CASES = Path(__file__).with_name("cases")
MAIN = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"


def write(folder, **files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return folder


def database(folder, **commands):
    entries = [{"directory": ".", "file": name, "command": command} for name, command in commands.items()]
    return write(folder, **{"compile_commands.json": json.dumps(entries)})


def command(line):
    return compile_options.of_compiler(Path("/a.cu"), line.split(), compile_options.within(Path("/")), "here")


# What `nvcc --dryrun` hands to the preprocessor for each.
@pytest.mark.parametrize(
    ("line", "defines", "undefined"),
    [
        ("nvcc -DA=1,B=2", ("A=1", "B=2"), ()),
        ("g++ -DA=1,B=2", ("A=1,B=2",), ()),
        (r"nvcc -DA=1\,2", ("A=1,2",), ()),
        ("nvcc -DA=1,B=2 -UA -Ulinux", ("B=2",), ("A", "linux")),
        ("nvcc -UA --define-macro A=3", ("A=3",), ()),
        ("ccache nvcc -Xcompiler -Wall,-DA=1 -lineinfo -o -DB", ("A=1",), ()),
        ("cl.exe /nologo /DA=1 /UB", ("A=1",), ("B",)),
    ],
)
def test_macros_are_read_as_their_compiler_does(line, defines, undefined):
    assert (command(line).defines, command(line).undefined) == (defines, undefined)


@pytest.mark.parametrize("flag", ["-m32", "-Xcompiler -funsigned-char", "-Xcompiler=-O2,-fshort-enums", "--machine 32"])
def test_a_flag_that_cannot_be_honoured_is_refused(tmp_path, flag):
    database(write(tmp_path, **{"a.cu": MAIN}), **{"a.cu": f"nvcc {flag} -c a.cu"})
    with pytest.raises(pk.InputError, match=r"entry 1: .* changes what the program means"):
        pk.load(tmp_path)


def test_a_flag_that_only_relaxes_is_left_out_and_named():
    sources = pk.loads(MAIN, flags="-O3 --use_fast_math --default-stream per-thread")._parsed.sources
    assert sources.remarks[0].startswith("--use_fast_math --default-stream=per-thread: left out")


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match="libs"):
        pk.loads(MAIN, libs=["z"])


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("case", "printed"), [("forced_include", "N=64\n"), ("cpp_as_cuda", "")])
def test_the_cases_verify(case, printed, to):
    report = pk.load(CASES / case).verify(to=to, timed=False)
    assert (report.verdicts, report.stdout) == ({to: "identical"}, {"cuda": printed, to: printed}), report


@pytest.mark.slow
def test_a_forced_header_may_hold_kernels(tmp_path):
    header = '__global__ void k(int *x) { atomicAdd(x, threadIdx.x); }\ninline void say(int n) { printf("%d", n); }\n'
    main = "int main() { int *x; cudaMallocManaged(&x, 4); *x = 0; k<<<1, 4>>>(x); cudaDeviceSynchronize(); say(*x); }"
    write(tmp_path, **{"inc/all.h": header, "a.cu": main})
    report = pk.load(tmp_path / "a.cu", include=[tmp_path / "inc"], flags="-include all.h").verify(timed=False)
    assert report.ok and set(report.stdout.values()) == {"6"}, report


def test_each_file_has_its_own_folders_macros_and_contraction(tmp_path, run):
    # Rounded by itself, (1 + 2^-12)^2 loses its last term of 2^-24.
    kernel = 'static __global__ void k(float a, float b) { printf("%d %g ", WHICH, a * a - b); }\n'
    launch = "k<<<1, 1>>>(1 + 0x1p-12f, 1 + 0x1p-11f); cudaDeviceSynchronize();"
    files = {
        "one/config.h": "#define WHICH 1",
        "two/config.h": "#ifdef linux\n#error\n#endif\n#define WHICH 2",
        "a.cu": f"#include <config.h>\n{kernel}void other();\nint main() {{ {launch} other(); }}",
        "B.CU": f"#include <config.h>\n{kernel}void other() {{ {launch} }}",
    }
    database(
        write(tmp_path, **files), **{"a.cu": "nvcc -Ione", "B.CU": "nvcc -isystem two -Dlinux -Ulinux -fmad=false"}
    )
    assert run(pk.load(tmp_path), "cuda").stdout == f"1 {2**-24:g} 2 0 "


def test_a_database_from_windows_is_found_where_it_is_now(tmp_path):
    write(tmp_path, **{"src/a.cu": f'#include "sizes.h"\n{MAIN}', "Ana's include/sizes.h": ""})
    home = r"C:\Users\Ana B\proj"
    line = rf'''C:\CUDA\bin\nvcc.exe -DNAME=\"x\" -I"{home}\Ana's include" -IC:\CUDA\include -Xcompiler="/EHsc" -c'''
    entry = {"directory": "C:/Users/Ana B/proj/out/build", "file": rf"{home}\src\a.cu", "command": line}
    write(tmp_path, **{"out/build/compile_commands.json": json.dumps([entry])})
    sources = project.load([tmp_path / "out/build/compile_commands.json"])
    assert ([file.name for file in sources.files], sources.defines) == (
        ["a.cu", "../Ana's include/sizes.h"],
        ('NAME="x"',),
    )


def test_dots_lead_out_of_a_link_as_they_do_for_a_compiler(tmp_path):
    write(tmp_path, **{"real/src/a.cu": f'#include "../n.h"\n{MAIN}', "real/n.h": "// right", "n.h": "// wrong"})
    (tmp_path / "link").symlink_to("real/src")
    assert project.load([tmp_path / "link/a.cu"]).files[1].text == "// right"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"Here it is\n```cuda\n{MAIN}```\n", "cell.cu:2: is a Markdown fence"),
        (
            "".join(f"{number:3}  {line}\n" for number, line in enumerate(MAIN.splitlines(), 7)),
            "cell.cu:1: .* line numbers",
        ),
    ],
)
def test_what_was_pasted_along_is_named(text, message):
    with pytest.raises(pk.InputError, match=message):
        pk.loads(text).translate("hip")


def test_a_missing_header_does_not_stop_a_translation():
    port = pk.loads(f'#include <absent/api.h>\n#include "other.h"\nabsent_t handle;\n{MAIN}').translate("sycl")
    assert [(note.id, note.line) for note in port.notes] == [("missing-header", 1), ("missing-header", 2)]
    assert "parallel_for" in port.code and "absent_t handle;" in port.code


def test_a_header_that_a_macro_names_is_found(tmp_path):
    files = {"a.cu": f'#include "pick.h"\n#include CHOSEN\n{MAIN}', "pick.h": '#define CHOSEN "own/n.h"'}
    write(tmp_path, **files, **{"own/n.h": '#include "m.h"', "own/m.h": ""})
    assert [file.name for file in project.load([tmp_path / "a.cu"]).files] == ["a.cu", "pick.h", "own/n.h", "own/m.h"]


def test_so_is_one_that_a_flag_names(tmp_path):
    write(tmp_path, **{"a.cu": f"#include CHOSEN\n{MAIN}", "n.h": ""})
    assert [file.name for file in project.load([tmp_path / "a.cu"], defines=['CHOSEN="n.h"']).files] == ["a.cu", "n.h"]


def test_files_keep_the_order_that_saved_runs_know_them_by(tmp_path):
    files = {"a.cu": '#include "a.h"\nint main() {}', "a.h": '#include "deep.h"', "b.cu": '#include "b.h"'}
    write(tmp_path, **files, **{"deep.h": "", "b.h": ""})
    assert [file.name for file in project.load([tmp_path]).files] == ["a.cu", "b.cu", "a.h", "b.h", "deep.h"]


def test_a_c_file_that_a_cpp_compiler_builds_is_cpp():
    words = ["g++-12", "-c", "a.c"]
    assert compile_options.of_compiler(Path("a.c"), words, Path, "").last("language") == "c++"
    assert Command(Path("a.c")).last("language") == ""
