import pytest

import porting_kit as pk

PROGRAM = """__global__ void look(bool *failed, int n) { if (n < 0) *failed = true; }
int main() {
    bool *failed;
    cudaMallocManaged(&failed, sizeof *failed);
    *failed = false;
    look<<<1, 1>>>(failed, 1);
    cudaDeviceSynchronize();
    puts(*failed ? "failed" : "passed");
}"""


@pytest.mark.slow
def test_a_flag_that_is_never_cleared_shows_on_either_side():
    program, cleared = pk.loads(PROGRAM), "*failed = false;"
    port = program.translate("hip").code
    assert program.verify(to="hip", hip=port.replace(cleared, ""), timed=False).verdicts == {"hip": "different"}
    report = pk.loads(PROGRAM.replace(cleared, "")).verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and "uninitialised" in report.reasons["hip"]
