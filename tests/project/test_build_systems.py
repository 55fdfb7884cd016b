"""Folders that CMake or Make builds, on a machine that need have no nvcc."""

import pytest

import porting_kit as pk
from porting_kit.source import build_systems, project

SOURCES = {
    "src/main.cu": """#include <cstdio>
        #include "scale.h"
        #include "version.h"
        int main() { printf("%d %d %d", scaled(1), offset(), VERSION); }""",
    "include/scale.h": 'int scaled(int);\nextern "C" int offset();',
    "lib/scale.cu": """__global__ void k(int *x) { *x *= FACTOR; }
        int scaled(int n) {
            int *x; cudaMallocManaged(&x, 4); *x = n; k<<<1, 1>>>(x); cudaDeviceSynchronize(); return *x;
        }""",
    "lib/offset.c": "#include <zlib.h>\nint offset(void) { return OFFSET + (int)crc32(0, 0, 0); }",
    "tools/other.cpp": "int main() {}",
}
START = """cmake_minimum_required(VERSION 3.20)
    set(FACTOR 3 CACHE STRING "")
    file(WRITE ${CMAKE_BINARY_DIR}/made/version.h "#define VERSION 7")
"""
END = """
    set_source_files_properties(lib/offset.c PROPERTIES COMPILE_DEFINITIONS OFFSET=5)
    find_package(ZLIB REQUIRED)
    target_link_libraries(app scale ZLIB::ZLIB)
    add_executable(other tools/other.cpp)
"""
BUILDS = {
    "CMake": {
        "CMakeLists.txt": START
        + """project(p LANGUAGES C CXX CUDA)
        find_package(CUDAToolkit REQUIRED)
        add_library(scale lib/scale.cu lib/offset.c)
        target_compile_features(scale PUBLIC cuda_std_17)
        target_compile_options(scale PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-DFACTOR=${FACTOR},UNUSED=1>)
        target_include_directories(scale PUBLIC include ${CMAKE_BINARY_DIR}/made)
        target_link_libraries(scale CUDA::cublas)
        add_executable(app src/main.cu)"""
        + END
    },
    "FindCUDA": {
        "CMakeLists.txt": START
        + """project(p)
        find_package(CUDA REQUIRED)
        include_directories(include ${CMAKE_BINARY_DIR}/made)
        list(APPEND CUDA_NVCC_FLAGS -DFACTOR=${FACTOR})
        cuda_add_library(scale lib/scale.cu lib/offset.c)
        cuda_add_executable(app src/main.cu)"""
        + END
    },
    "Make": {
        "include/version.h": "#define VERSION 7",
        "Makefile": """NVCC = /usr/local/cuda-9/bin/nvcc
all: app other
app: main.o
\t$(MAKE) -C lib
\t@echo linking; $(NVCC) -o $@ $^ -Llib -lscale -lcudart `echo -lz`
main.o: src/main.cu
\tcd src && $(NVCC) -I../include \\
\t  -dc main.cu -o ../$@
other: tools/other.cpp
\t$(CXX) $< -o $@
""",
        "lib/Makefile": """FACTOR = 3
CFLAGS = -DOFFSET=5
libscale.a: scale.o offset.o
\tar rcs $@ $^
%.o: %.cu
\tnvcc -DFACTOR=$(FACTOR) -c $<
""",
    },
}


def lay_out(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return folder


@pytest.mark.parametrize("build", ["CMake", pytest.param("FindCUDA", marks=pytest.mark.slow), "Make"])
def test_the_program_with_cuda_is_built_as_its_project_says(tmp_path, run, build):
    folder = lay_out(tmp_path / "my project", SOURCES | BUILDS[build])
    assert run(pk.load(folder), "cuda").stdout == "3 5 7"
    sources = project.load([folder], build_args=["FACTOR=4" if build == "Make" else "-DFACTOR=4"])
    assert "FACTOR=4" in {define for unit in sources.units for define in sources.defines_of(unit)}
    assert sources.folder == "src" and sources.outside.libraries[0] in {
        "z",
        *(own for own in sources.outside.libraries if "libz." in own),
    }
    assert [unit.name for unit in project.load([folder, folder / "tools/other.cpp"]).units] == ["other.cpp"]


def test_several_programs_with_cuda_are_listed(tmp_path):
    lay_out(tmp_path, {"src/a.cu": "int main() {}", "src/b.cu": "int main() {}"})
    lay_out(tmp_path, {"Makefile": "all:\n\tnvcc src/a.cu -o a\n\tnvcc src/b.cu -o b\n"})
    with pytest.raises(pk.InputError, match=r"several programs.*a\.cu, .*b\.cu"):
        pk.load(tmp_path)


def test_reading_a_makefile_changes_no_file_and_sees_past_what_is_built(tmp_path):
    rules = """-include config.mk ../common.mk
app: src/a.cu notes
\tnvcc -DN=$(N) -DM=$(M) $< -o $@ || nvcc -DN=0 $< -o $@
config.mk:
\techo N=1 > $@
.PHONY: notes
notes:
\t+rm notes.txt
"""
    files = {"src/a.cu": "int main() {}", "Makefile": rules, "config.mk": "N=2", "notes.txt": "mine", "app": "\x7fELF"}
    folder = lay_out(lay_out(tmp_path, {"common.mk": "M=3"}) / "p", files)
    assert project.load([folder]).defines == ("N=2", "M=3")
    assert {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()} == files


@pytest.mark.parametrize(
    ("rules", "defines"),
    [
        ("export NVCC_APPEND_FLAGS=-DV=3\nall:\n\tnvcc -DV=1 a.cu", ("V=3",)),
        ("all:\n\tnvcc -DV=3 -Xcompiler -DV=5 a.cu", ("V=3",)),
        ("all:\n\tnvcc -rdc=true -G a.cu", ("__CUDACC_RDC__=1",)),
    ],
)
def test_macros_that_are_not_plain_to_see(tmp_path, rules, defines):
    lay_out(tmp_path, {"a.cu": "#ifdef __CUDACC_RDC__\n#endif\nint main() {}", "Makefile": rules})
    assert project.load([tmp_path]).defines == defines


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("if [ -f fast ]; then nvcc -DV=7 a.cu; else nvcc a.cu; fi", "the shell decides"),
        ("nvcc -DV=7 a.cu -o fast; nvcc a.cu -o slow", "in several ways: fast, slow"),
    ],
)
def test_no_guess_is_made_between_two_builds(tmp_path, recipe, message):
    lay_out(tmp_path, {"a.cu": "int main() {}", "Makefile": f"all:\n\t{recipe}"})
    with pytest.raises(pk.InputError, match=message):
        project.load([tmp_path])


def test_a_build_that_fails_says_why(tmp_path):
    lay_out(tmp_path, {"src/a.cu": "int main() {}", "Makefile": "$(error Set SDK first)"})
    with pytest.raises(pk.InputError, match="Set SDK first"):
        pk.load(tmp_path)
    (tmp_path / "b.cu").write_text("int main() {}")
    assert "Set SDK first" in project.load([tmp_path]).remarks[0]


def test_the_server_runs_no_makefile(tmp_path):
    lay_out(
        tmp_path, {"a.cu": "int main() {}", "Makefile": f"$(shell touch {tmp_path}/ran)\nall:\n\tnvcc -DN=2 a.cu\n"}
    )
    with build_systems.running_nothing():
        assert project.load([tmp_path]).defines == () and not (tmp_path / "ran").exists()
    assert project.load([tmp_path]).defines == ("N=2",)
    (tmp_path / "ran").unlink()
    with build_systems.running_nothing():
        assert project.load([tmp_path]).defines == ("N=2",) and not (tmp_path / "ran").exists()


def test_a_makefile_serves_where_cmake_cannot_configure(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("a_macro_of_the_parent_project(app)\n")
    (tmp_path / "Makefile").write_text("app: app.cu\n\tnvcc -DSEED=1 app.cu -o app\n")
    (tmp_path / "app.cu").write_text("int main() { return SEED; }\n")
    sources = project.load([tmp_path])
    assert "SEED=1" in sources.defines_of(sources.main) and "a_macro_of_the_parent_project" in sources.remarks[0]
