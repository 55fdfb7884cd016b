"""MPI programs on several ranks, each held against its counterpart."""

from pathlib import Path

import pytest

import porting_kit as pk

HALO = Path(__file__).with_name("cases") / "halo.cu"
SLOW = pytest.mark.slow


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=SLOW)])
def test_each_rank_has_buffers_and_output_of_its_own(to):
    report = pk.load(HALO).verify(to=to, ranks=3, timed=False)
    assert report.verdicts == {to: "identical"}, report
    assert report.stdout[to] == "".join(f"[rank {rank}]\ntotal 9\n" for rank in range(3))
    assert [report.arrays[to][name][5] for name in ("y", "y#rank1", "y#rank2")] == [2, 3, 4]


@SLOW
@pytest.mark.checked
@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("+ rank;", "+ (1 - rank);", "wrong-values"),  # the ranks' results change places
        ("(i ? x[i - 1]", "(i ? x[i - 1 + rank]", "fails-probe"),
        ("if (i < n)", "if (rank && i == n) y[0] += 0 * x[n];\n    if (i < n)", "port-has-fault"),
        ("std::printf", "if (rank) std::abort();\n    std::printf", "port-fails"),
    ],
)
def test_a_port_that_is_wrong_on_a_later_rank(old, new, reason):
    program = pk.load(HALO)
    port = program.translate("hip").code
    assert old in port
    report = program.verify(to="hip", hip=port.replace(old, new), ranks=2, probes="mixed", timed=False)
    assert report.verdicts == {"hip": "different"} and reason in report.reason_codes["hip"], report


@SLOW
def test_the_commands_take_ranks(cli):
    assert cli("run", HALO, "--ranks", 2).stdout == "total 5\n" * 2
    assert cli("check", HALO, "--ranks", 2).returncode == 0
    assert cli("verify", HALO, "--to", "hip", "--ranks", 2).returncode == 0


@pytest.mark.parametrize(("file", "ranks"), [(HALO, 0), (HALO, 65), (HALO.with_name("library.cu"), 2)])
def test_ranks_that_cannot_be_are_refused(file, ranks):
    with pytest.raises(pk.InputError, match="rank"):
        pk.load(file).verify(ranks=ranks)
