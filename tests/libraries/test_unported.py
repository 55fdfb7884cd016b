"""What the kit says of libraries that it does not run, in a port and in a survey."""

import pytest

import porting_kit as pk
from porting_kit.source import libraries
from porting_kit.translate import tables

NETWORK = """#include <cudnn.h>
#include <cuda.h>
#include <mma.h>
using namespace nvcuda;
#define CUDNN_CHECK(call) if ((call) != CUDNN_STATUS_SUCCESS) return 1
__global__ void clear(float *x) {
    wmma::fragment<wmma::matrix_a, 8, 8, 32, wmma::experimental::precision::u4, wmma::row_major> a;
    x[threadIdx.x] = 0;
}
int main() {
    cudnnHandle_t handle;
    CUDNN_CHECK(cudnnCreate(&handle));
    float *x;
    cudaMalloc(&x, 4);
    clear<<<1, 1>>>(x);
    cudnnSoftmaxForward(handle);
    cuInit(0);
}
"""


def test_names_that_map_are_renamed_and_the_counterpart_is_named():
    program = pk.loads(NETWORK)
    hip, sycl = program.translate("hip"), program.translate("sycl")
    for line in (
        "#include <miopen/miopen.h>",
        "!= miopenStatusSuccess",
        "CUDNN_CHECK(miopenCreate(&handle));",
        "hipMalloc(&x, 4);",
        "hipInit(0);",
    ):
        assert line in hip.code
    assert "nvcuda" not in hip.code and "get_local_id" in sycl.code and "cudnnCreate" in sycl.code
    errors = [(note.line, note.id) for note in hip.notes if note.severity == "error"]
    assert errors == [(5, "unported"), (7, "unported"), (7, "unsupported"), (16, "unsupported"), (17, "unported")]
    assert "MIOpen" in str(hip.notes) and "oneDNN" in str(sycl.notes)
    report = program.verify(to="hip")
    assert report.verdicts == {"hip": "inconclusive"} and "cudnn.h" in report.reasons["hip"]


def test_another_mistake_is_still_refused_where_such_a_library_is_left_out():
    with pytest.raises(pk.BuildError, match=r"cell\.cu:4"):
        pk.loads("#ifdef MANY\n#include <nccl.h>\n#endif\nint main() { return missing; }")


def test_the_new_names_are_amds():
    from hip import hip, rccl

    known = {name for module in (hip, rccl) for name in names_in(module)}
    bound = [unported.cuda for unported in libraries.UNPORTED if unported.cuda not in {"cuDNN", "Sub-byte wmma"}]
    emitted = {
        new for library in bound for old, new in tables.unported_names(library).items() if not old.endswith(".h")
    }
    # Aliases of int and of void * have no bindings.
    plain = {"hipDevice_t", "hipDeviceptr_t"}
    assert len(emitted) > 80 and emitted - known - plain == set()


def names_in(module):
    return {
        *dir(module),
        *(member for name in dir(module) for member in getattr(getattr(module, name), "__members__", ())),
    }


@pytest.fixture
def code_base(tmp_path):
    (tmp_path / "a <b>").mkdir()
    (tmp_path / "a <b>/network.cu").write_bytes(b"\xef\xbb\xbf" + NETWORK.replace("\n", "\r\n").encode())
    (tmp_path / "own.cuh").write_text("void cudaCheck(cudaError_t cudaStatus);  // cudaGraphLaunch")
    (tmp_path / "plain.cu").write_text("void f(int *x) { cudaCheck(cudaFree(x)); cudaFree(x); thrust::sort(x, x); }")
    (tmp_path / "hard.cu").write_text(
        '__global__ void k() {\n asm("wgmma.fence.sync.aligned;");\n k<<<1, 1>>>(); }\nint n = cudaMadeUp();'
    )
    (tmp_path / "host.c").write_text("int min(int a, int b);")
    (tmp_path / "wide.cu").write_text("cudaFree", encoding="utf-16")
    return tmp_path


def test_a_survey_by_file_and_by_api(code_base):
    survey = pk.survey(code_base, names_only=True)
    assert survey.by_file.set_index("file").hip.to_dict() == {
        "a <b>/network.cu": "no counterpart",
        "hard.cu": "no counterpart",
        "own.cuh": "ports by itself",
        "plain.cu": "ports by itself",
    }
    names = survey.names.set_index(["file", "name"])
    assert names.loc["plain.cu"].uses.to_dict() == {"cudaFree": 2, "thrust::sort": 1}
    lacking = names.loc["hard.cu"].query("sycl == 'no counterpart'").line.to_dict()
    assert lacking == {"inline PTX": 2, "cudaMadeUp": 4}
    network = survey.by_api.set_index("api").loc["cuDNN"]
    assert network[["hip needs a look", "hip no counterpart", "sycl no counterpart"]].tolist() == [3, 1, 4]


def test_the_command_and_its_page(code_base, cli):
    result = cli("survey", code_base, "--names-only", "--html", code_base / "page.html")
    assert result.returncode == 0 and "HIP: Of 4 files with CUDA, 2 port by themselves" in result.stdout
    assert "wide.cu: holds a NUL byte" in result.stdout
    page = (code_base / "page.html").read_text()
    assert "a &lt;b&gt;/network.cu" in page and "a <b>" not in page
    missing = cli("survey", code_base / "nowhere")
    assert missing.returncode == 2 and "no such folder" in missing.stderr


def test_a_library_that_the_defines_leave_out_is_no_error():
    program = pk.loads(
        "#include <cuda.h>\n#ifdef DRIVER\nCUresult start() { return cuInit(0); }\n#endif\nint main() {}"
    )
    for target in ("hip", "sycl"):
        assert [(note.line, note.id) for note in program.translate(target).notes] == [(3, "not-compiled")]
