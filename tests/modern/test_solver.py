"""cuSOLVER: its routines against NumPy, and verdicts on results that are not unique."""

import re
from dataclasses import replace

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends.nvidia import Nvcc
from porting_kit.features.solver import wrapping
from porting_kit.monitor import Monitor
from porting_kit.recording import library_calls
from porting_kit.toolchains import catalog
from tests.hardware.test_vendor_compilers import on_nvidia, sources_of
from tests.libraries.test_in_streams import recorded
from tests.modern.library_programs import edited, parameters_in_rocm
from tests.modern.matmul_calls import MatmulCalls
from tests.modern.solver_calls import SolverCalls
from tests.modern.sparse_calls import SparseCalls
from tests.names import constants
from tests.names.test_constants import values

SLOW = pytest.mark.slow
# The matrix is symmetric, and its eigenvalues are 1, 3, 3 and 9.
EIGENVECTORS = """#include <cusolverDn.h>
#include <cstdio>
int main() {
    double a[16] = {4, 2, 2, 1,  2, 4, 1, 2,  2, 1, 4, 2,  1, 2, 2, 4}, *vectors, *values, *room;
    int *info, size;
    cudaMalloc(&vectors, sizeof a), cudaMalloc(&values, 4 * sizeof *a), cudaMalloc(&info, sizeof *info);
    cudaMemcpy(vectors, a, sizeof a, cudaMemcpyHostToDevice);
    cusolverDnHandle_t handle;
    cusolverDnCreate(&handle);
    const cublasFillMode_t fill = CUBLAS_FILL_MODE_LOWER;
    cusolverDnDsyevd_bufferSize(handle, CUSOLVER_EIG_MODE_VECTOR, fill, 4, vectors, 4, values, &size);
    cudaMalloc(&room, size * sizeof *room);
    cusolverDnDsyevd(handle, CUSOLVER_EIG_MODE_VECTOR, fill, 4, vectors, 4, values, room, size, info);
    cudaMemcpy(a, vectors, sizeof a, cudaMemcpyDeviceToHost);
    for (double x : a) printf("%.6f ", x);
    printf("with a workspace of %d\\n", size);
}"""
# A library in place of NVIDIA's, behind the recorder's own wrappers. It takes the last of equal pivots.
OTHER_LIBRARY = """#include <cstdio>
#include <utility>
%s
void pk::record::around_library(const char *, void (*call)(void *), void *data, void *) { call(data); }
void pk::vendor::wait_for_device() {}
extern "C" long __real_cusolverDnDgetrf(PK_ANY) {
    double *x = (double *)d;
    int *pivots = (int *)stack.words[0];
    for (int step = 0; step < b; ++step) {
        int best = step;
        for (int row = step; row < b; ++row) best = fabs(x[step * e + row]) >= fabs(x[step * e + best]) ? row : best;
        for (int column = 0; column < c; ++column) std::swap(x[column * e + step], x[column * e + best]);
        for (int row = step + 1; row < b; ++row) {
            x[step * e + row] /= x[step * e + step];
            for (int column = step + 1; column < c; ++column)
                x[column * e + row] -= x[step * e + row] * x[column * e + step];
        }
        pivots[step] = best + 1;
    }
    return printf("%%d ", pivots[0]), 0;
}
extern "C" long __real_cusolverDnDgetrf_bufferSize(PK_ANY) { return *(int *)f = 40, 0; }
int main() {
    const double given[] = {1, -1, 1, 99,  2, 1, -1, 99,  0, 3, 1, 99};
    double *a, *room;
    int *pivots, size;
    cudaMallocManaged(&a, sizeof given), cudaMallocManaged(&pivots, 12), memcpy(a, given, sizeof given);
    __wrap_cusolverDnDgetrf_bufferSize(0, 3, 3, long(a), 4, long(&size), 0, 0, 0, 0, {});
    cudaMalloc(&room, size * sizeof *room);
    __wrap_cusolverDnDgetrf(0, 3, 3, long(a), 4, long(room), 0, 0, 0, 0, {{long(pivots)}});
}"""


@pytest.mark.parametrize(
    ("to", "letters"), [("hip", "D"), pytest.param("hip", "SCZ", marks=SLOW), pytest.param("sycl", "SDCZ", marks=SLOW)]
)
def test_every_routine(to, letters):
    report = SolverCalls(letters).verify(to)
    assert report.ok, report


def test_a_right_port_with_other_signs_and_another_basis_passes(run):
    program = pk.loads(EIGENVECTORS)
    report = edited(program, "hip", "FILL_MODE_LOWER", "FILL_MODE_UPPER")
    assert report.ok and any("one rule" in line for line in report.basis["hip"]), report
    # Outside a verification, the two triangles do give other vectors.
    one, other = (run(pk.loads(EIGENVECTORS.replace("LOWER", fill))).stdout.split()[:16] for fill in ("LOWER", "UPPER"))
    assert np.abs(np.array(one, float) - np.array(other, float)).max() > 0.1


@SLOW
def test_eigenvectors_that_are_printed_agree_in_sycl_and_the_workspaces_size_need_not():
    report = pk.loads(EIGENVECTORS).verify(to="sycl", timed=False)
    assert report.ok and report.stdout["sycl"].split()[-1] != report.stdout["cuda"].split()[-1], report


@pytest.mark.parametrize(
    ("to", "old", "new"),
    [
        pytest.param("hip", "    for (double x", "    a[5] = -a[5];\n    for (double x", id="one element's sign"),
        pytest.param("hip", "1, 2, 2, 4}", "1, 2, 2, 4.000001}", id="another matrix", marks=SLOW),
        pytest.param(
            "hip",
            "Dsyevd(handle, HIPSOLVER_EIG_MODE_",
            "Dsyevd(handle, HIPSOLVER_EIG_MODE_NO",
            id="no vectors",
            marks=SLOW,
        ),
        pytest.param("hip", "size * sizeof *room", "size", id="bytes for elements", marks=SLOW),
        pytest.param(
            "sycl", "fill, 4, vectors, 4, values, info", "fill, 3, vectors, 4, values, info", id="order", marks=SLOW
        ),
    ],
)
def test_a_wrong_port_is_different(to, old, new):
    assert edited(pk.loads(EIGENVECTORS), to, old, new).verdicts == {to: "different"}


@SLOW
def test_a_port_that_finds_the_vectors_by_itself_is_neither_passed_nor_called_different():
    found = """const double s = sqrt(0.5), own[] = {.5, -.5, -.5, .5,  s, 0, 0, -s,  0, s, -s, 0,  .5, .5, .5, .5};
    const double w[] = {1, 3, 3, 9};
    hipMemcpy(vectors, own, sizeof own, hipMemcpyHostToDevice), hipMemcpy(values, w, sizeof w, hipMemcpyHostToDevice);
    hipMemset(info, 0, sizeof *info);  // """
    report = edited(pk.loads(EIGENVECTORS), "hip", "hipsolverDnDsyevd(", found)
    assert report.verdicts == {"hip": "inconclusive"} and report.reason_codes["hip"][0] == "other-free-choices"


def test_a_real_librarys_tied_pivots_are_chosen_again_and_its_workspace_is_set_aside():
    wrappers = library_calls.source({"cusolverDnDgetrf": "", "cusolverDnDgetrf_bufferSize": ""})
    run = recorded(OTHER_LIBRARY % wrappers)
    factors, pivots, room = run.allocations
    assert run.stdout == "3 " and pivots.contents.view(np.int32).tolist() == [1, 2, 3]
    assert factors.contents.view(float).tolist() == [1, -1, 1, 99, 2, 3, -1, 99, 0, 3, 4, 99]
    assert room.is_workspace and not factors.is_workspace


def test_the_recorder_reads_each_argument_where_amds_header_has_it():
    theirs = {
        "a": "A",
        "fill": "uplo",
        "job": "jobz",
        "job_u": "jobu",
        "job_v": "jobv",
        "economy": "econ",
        "op": "trans",
    }
    theirs |= {"values": "[WS]", "pivots": "devIpiv", "work": "work(OnDevice)?", "size": "lwork(OnDevice)?"}
    theirs |= {"options": "params", "type": "dataTypeA", "of_tau": "dataTypeTau", "compute": "computeType"}
    for routine, both in wrapping.PARAMETERS.items():
        for ending, ours in zip(("", "_bufferSize"), both, strict=True):
            symbol = f"hipsolverDn{'D' * (routine[0] != 'X')}{routine}{ending}"
            for own, name in zip(ours.split(), parameters_in_rocm(symbol)[1:], strict=False):
                assert re.fullmatch(theirs.get(own, own), name, re.IGNORECASE), (symbol, own)
            assert wrapping.afterwards(symbol)


@pytest.fixture(scope="module")
def all_three():
    parts = SparseCalls("SZ"), SolverCalls("SZ"), MatmulCalls(beyond_rocm_6=False)
    return pk.loads(
        "".join(part.text.replace("main()", f"part{n}()") for n, part in enumerate(parts)) + "int main() {}"
    )


@SLOW
@pytest.mark.parametrize("dialect", ["cuda", "hip"])
def test_nvcc_builds_the_calls_with_the_recorder(all_three, dialect):
    backend = replace(on_nvidia(dialect), nvcc=Nvcc("nvcc", toolchain=catalog.NVCC[13]), options=("-O0",))
    assert backend.build(sources_of(all_three, dialect), (), Monitor()).executable.is_file()


@SLOW
def test_an_exported_project_links_each_library(all_three, tmp_path):
    all_three.export(tmp_path, "hip")
    linked = re.findall(r"PRIVATE (roc::\w+)", (tmp_path / "CMakeLists.txt").read_text())
    assert linked == ["roc::hipblas", "roc::hipblaslt", "roc::hipsolver", "roc::hipsparse"]


@SLOW
def test_the_stand_ins_constants_have_amds_values(run, monkeypatch):
    names = [name for name in constants.FAMILY_OF if re.match("CU(SPARSE|SOLVER|BLASLT)", name)]
    with_amds_headers = values(names, "hip", run)
    monkeypatch.setenv("PORTING_KIT_ROCM", "off")
    assert values(names, "hip", run) == with_amds_headers and len(names) > 100
