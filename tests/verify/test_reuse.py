"""What an edit leaves as it was is neither compiled nor run again, and nothing else is taken from before."""

from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.backends import base
from porting_kit.source import unit_cache
from porting_kit.toolchains import compiler

SLOW = r"""
#include <cstdio>
#include <fstream>
#include <unistd.h>
__global__ void scale(float *x, float by) { x[threadIdx.x] = by * threadIdx.x; }
int main() {
    float by = 2, *x;
    READ
    usleep(100000);
    cudaMalloc(&x, 32 * sizeof(float));
    scale<<<1, 32>>>(x, by);
    cudaDeviceSynchronize();
    std::ofstream("out.txt") << by;
}
"""


@pytest.fixture
def ran(monkeypatch):
    """The dialect of each process that is started."""
    started, run_process = [], base.run_process

    def noting(*arguments, executable, **options):
        started.append(executable.parent.name.partition("-")[0])
        return run_process(*arguments, executable=executable, **options)

    monkeypatch.setattr(base, "run_process", noting)
    return started


def verified(text, **options):
    return pk.loads(text).verify(to="hip", timed=False, **options)


def test_an_edit_to_the_port_runs_only_the_port(ran):
    text = SLOW.replace("READ", "")
    assert verified(text).ok
    ran.clear()
    port = pk.loads(text).translate("hip").code
    assert verified(text, hip=port.replace("by * threadIdx.x", "threadIdx.x * by")).ok
    assert set(ran) == {"hip"}
    assert verified(text, hip=port.replace("<< by", "<< 3")).verdicts == {"hip": "different"}


def test_other_inputs_are_run_anew(tmp_path):
    text = SLOW.replace("READ", 'float more; std::ifstream("in.txt") >> by; scanf("%f", &more); by += more;')
    for given, typed in ((1, "2"), (3, "2"), (3, "4")):
        (tmp_path / "in.txt").write_text(str(given))
        report = verified(text, data=[tmp_path / "in.txt"], stdin=typed)
        assert report.ok and report.arrays["cuda"]["x"][1] == given + int(typed)


@pytest.mark.parametrize(
    "reading",
    [
        'std::ifstream("PATH") >> by;',
        'fscanf(fopen("PATH", "r"), "%f", &by);',
        'fscanf(popen("cat PATH", "r"), "%f", &by);',
    ],
)
def test_a_run_that_reads_the_rest_of_the_machine_is_not_kept(tmp_path, reading):
    text = SLOW.replace("READ", reading.replace("PATH", str(tmp_path / "by")))
    for value in (3, 4):
        (tmp_path / "by").write_text(str(value))
        report = verified(text)
        assert report.ok and report.arrays["cuda"]["x"][1] == value


def test_only_the_files_that_include_an_edit_are_compiled_again(tmp_path, monkeypatch, run):
    compiled = set()

    def noting(command, *arguments):
        compiled.update(Path(word).name.partition(".")[0] for word in command if word.endswith((".cu", ".hip", ".cpp")))
        return compiler.run_tool(command, *arguments)

    monkeypatch.setattr(unit_cache, "run_tool", noting)
    kernel = '__global__ void NAME_kernel() { printf("%d ", VALUE); }\nvoid NAME() { NAME_kernel<<<1, 1>>>(); }\n'
    files = {
        "main.cu": "void one(), two();\nint main() { one(); two(); cudaDeviceSynchronize(); }",
        "one.cu": '#include <cstdio>\n#include "one.h"\n' + kernel.replace("NAME", "one"),
        "two.cu": '#include <cstdio>\n#define HEADER "two.h"\n#include HEADER\n' + kernel.replace("NAME", "two"),
    }

    def printed(one, two):
        for name, text in (files | {"one.h": f"#define VALUE {one}\n", "two.h": f"#define VALUE {two}\n"}).items():
            (tmp_path / name).write_text(f"{text}\n// {tmp_path}\n")
        compiled.clear()
        program = pk.load(*(tmp_path / name for name in files))
        return {run(program, dialect).stdout for dialect in ("cuda", "hip")}

    assert printed(1, 2) == {"1 2 "} and compiled == {"main", "one", "two"}
    assert printed(1, 3) == {"1 3 "} and compiled == {"two"}
    # What a macro includes may be any file.
    assert printed(4, 3) == {"4 3 "} and compiled == {"one", "two"}


@pytest.mark.parametrize(
    ("text", "defines"),
    [
        ('#define HEADER "PATH"\n#include HEADER', {}),
        ("#include HEADER", {"HEADER": '"PATH"'}),
        ("#define QUOTE(x) #x\n#define NAMED(x) QUOTE(x)\n#define PLACE PATH\n#include NAMED(PLACE)", {}),
        (r'asm(".incbin \"PATH\"");', {}),
    ],
)
def test_a_file_that_no_cache_would_see_change_is_refused(tmp_path, text, defines):
    (path := tmp_path / "value.h").write_text("// empty\n")
    text, defines = (
        text.replace("PATH", str(path)),
        {name: defines[name].replace("PATH", str(path)) for name in defines},
    )
    with pytest.raises(pk.InputError, match=r":\d: .*value.h"):
        pk.loads(f"{text}\nint main() {{}}", defines=defines).verify(to="hip")


def test_so_is_one_that_a_port_includes(tmp_path):
    (path := tmp_path / "value.h").write_text("// empty\n")
    text = SLOW.replace("READ", "")
    with pytest.raises(pk.InputError, match=r"value.h"):
        verified(text, hip=f'#include "{path}"\n{pk.loads(text).translate("hip").code}')
