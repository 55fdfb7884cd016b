"""A notebook that was written for nvcc4jupyter."""

import re

import pytest

HELLO = """#include <cstdio>
#ifndef N
#define N 2
#endif
__global__ void hello() { printf("thread %d\\n", threadIdx.x); }
int main() { hello<<<1, N>>>(); cudaDeviceSynchronize(); }"""
TWO = "thread 0\nthread 1\n"


def test_a_cell_and_its_flags(kernel):
    assert kernel.printed(f"%%cuda\n{HELLO}") == kernel.printed(f"%%cu\n{HELLO}") == TWO
    for flags in ('-c "-O3"', '--compiler-args "--optimize 3 -l curand -lm"', '-c "-Xcompiler -Wall"'):
        assert kernel.printed(f"%%cuda {flags}\n{HELLO}") == TWO
    said = kernel.printed(f'%%cuda -c "-arch=sm_75 -lcudnn"\n{HELLO}')
    assert "-arch=sm_75 -lcudnn: left out" in said and TWO in said
    assert re.fullmatch(r".* per loop \(mean .* 7 runs.*\) on .*core.*\n", kernel.printed(f"%%cuda -t -p\n{HELLO}"))
    said = kernel.printed(f'%%cuda -p -l nsys -a "profile --stats=true"\n{HELLO}')
    assert "needs an NVIDIA GPU for nsys" in said and TWO in said

    kernel.printed("from porting_kit import Profiler, set_defaults")
    kernel.printed("set_defaults(profiler=Profiler.NSYS, compiler_args='-D N=1', profiler_args='profile')")
    assert "for nsys" in (said := kernel.printed(f"%%cuda --profile\n{HELLO}")) and "thread 1" not in said
    assert kernel.printed(f'%%cuda -c "-O3"\n{HELLO}') == TWO


def test_failures_are_printed_and_not_raised(kernel, tmp_path):
    assert "single_file.cu:2: error" in kernel.printed("%%cuda\nint main() {\n oops; }")
    for flags in ("--nonsense", '-c "open', "-l curand", "-c '-O3 -g'"):
        assert "usage: %%cuda" in (said := kernel.printed(f"%%cuda {flags}\n{HELLO}")) and "thread" not in said
    said = kernel.printed('%%cuda\nint main() { fclose(fopen("made", "w")); fputs("é!", stderr); return 3; }')
    assert "é!" in said and "status 3" in said and (tmp_path / "made").exists()


def test_groups(kernel):
    for cell in (
        '-n "twice.h" -g "shared"\nint twice(int);',
        "-n twice.cu -g shared\nint twice(int x) { return 2 * x; }",
        "--name base.h --group mine\n#define BASE 21",
    ):
        assert kernel.printed(f"%%cuda_group_save {cell}") == ""
    assert kernel.printed('%%cuda\n#include "twice.h"\nint main() { printf("%d", twice(4)); }') == "8"
    assert "any .cu files" in kernel.run("%cuda_group_run -g mine")[0]["evalue"]
    main = '#include "twice.h"\n#include "base.h"\nint main() { printf("%d", twice(BASE) + MORE); }'
    kernel.printed(f"%%cuda_group_save -n main.cu -g mine\n{main}")
    assert kernel.printed('%cuda_group_run -g mine -c "-DMORE=1"') == "43"
    assert kernel.printed("%cuda_group_delete -g mine") == kernel.printed("%cuda_group_delete -g mine") == ""
    assert kernel.run("%cuda_group_run -g mine")[0]["ename"] == "RuntimeError"
    for line in (
        "%%cuda_group_save -n a.txt -g a\n;",
        "%%cuda_group_save -n ../a.h -g a\n;",
        "%cuda_group_delete -g ..",
    ):
        assert kernel.run(line)[0]["ename"] == "ValueError"


def test_the_older_way_to_save_and_run(kernel):
    assert kernel.printed("%%cuda --name n.h\n#define N 1").startswith("File written in ")
    assert kernel.printed(f'%%cuda -n main.cu -c true\n#include "n.h"\n{HELLO}') == "thread 0\n"
    assert kernel.printed("%%cuda_run\n# nothing") == "thread 0\n"


@pytest.mark.parametrize("dialect", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_a_cell_in_another_dialect(kernel, dialect):
    code = {
        "hip": f"#include <hip/hip_runtime.h>\n{HELLO.replace('cudaD', 'hipD')}",
        "sycl": """#include <sycl/sycl.hpp>
            int main() {
                sycl::queue q;
                int *x = sycl::malloc_shared<int>(2, q);
                q.parallel_for(2, [=](size_t i) { x[i] = i; }).wait();
                printf("thread %d\\nthread %d\\n", x[0], x[1]);
            }""",
    }
    assert kernel.printed(f"%%cuda\n{code[dialect]}") == TWO
