"""libcu++ on the engine and in ports, against values from NumPy."""

import functools
import re
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

HERE = Path(__file__).with_name("libcudacxx")
slow = pytest.mark.slow


def atomics():
    i = np.arange(288)
    values = i * 37 % 101 - 40
    product = functools.reduce(lambda old, index: old * (index + 2) % 1009, range(288), 1)
    words = [values.min(), values.max(), 2**23 - 1, 1023 - 127, np.bitwise_xor.reduce(values), product, 77]
    handed_over = [-np.count_nonzero(values % 2), 10 + 11 + 14, 3, 300]
    return [*words, *handed_over, values.sum() / 4, 5 + (1 << i % 40).sum(), 1000 - 288, 1, 1, 9, -144]


def views():
    values, rows = np.arange(35) * 11 % 29, []
    for thread, word in enumerate(map(int, 40 * values)):
        chosen, above = values[4 + thread % 6], [value for value in values[-20:] if value > thread]
        rows += [
            word.bit_count() + 100 * ((word // 40).bit_count() == 1),
            32 - word.bit_length() + 100 * ((word & -word).bit_length() - 1 if word else 32),
            word.bit_length(),
            -(-word // 7) - (-word // 64) * 64,
            np.clip(chosen - values[0], 3, 12),
            [*above, -1][0],
            np.float32(word).view(np.int32) >> 20,
            min(32767 - word, 32000),
            max(chosen, values[0], values[-1]) + 4 * 35,
        ]
    z = np.arange(35) + 2j
    return [*(values.reshape(5, 7).T + 5).flat, *rows, *((z * np.conj(z + 1)).real + 40 * values)]


def reversed_tiles(values):
    return [*values.reshape(-1, 64)[:, ::-1].flat]


def copies():
    values = np.arange(192) ** 2 % 97 + 1
    return reversed_tiles(values * (np.arange(192) % 4 < 3)) + 3 * reversed_tiles(values)


def roles():
    t = np.arange(64)[::-1]
    return [*2 * reversed_tiles(np.arange(320) ** 2 % 97), *(2 * t + 64), *(3 * t), 74, 75]


def with_thrust():
    return [*np.bincount((np.arange(60) ** 2 % 23).reshape(6, 10)[:, :5].ravel() % 4)]


def numbers(stdout):
    return [*map(float, stdout.split())]


def programs(*fast):
    cases = [
        pytest.param(one, id=one.__name__, marks=[slow] * (one not in fast)) for one in (atomics, views, copies, roles)
    ]
    return pytest.mark.parametrize("expected", cases)


def load(expected):
    return pk.load(HERE / f"{expected.__name__}.cu")


@programs(atomics, views, copies)
def test_the_original(expected, run):
    assert numbers(run(load(expected)).stdout) == expected()


@slow
@pytest.mark.imitated
@pytest.mark.checked
def test_beside_thrust():
    report = load(with_thrust).verify(to="hip", timed=False)
    assert report.ok, report
    assert numbers(report.stdout["cuda"]) == with_thrust()


@programs(copies)
def test_the_checker_finds_nothing(expected):
    assert (check := load(expected).check()).ok, check.findings


@programs(atomics)
def test_the_hip_port_at_both_widths(expected, run):
    program = load(expected)
    assert not re.search("cuda(::|/)", program.translate("hip").code)
    for lanes in (32, 64):
        assert numbers(run(program, "hip", lanes).stdout) == expected(), lanes


@programs()
@pytest.mark.checked
def test_the_ports_verify(expected):
    targets = ["hip"] if expected is roles else ["hip", "sycl"]  # SYCL's CPU device runs one work-item at a time
    report = load(expected).verify(to=targets, timed=False)
    assert report.ok, report
    assert all(numbers(report.stdout[target]) == expected() for target in targets)


@slow
@pytest.mark.parametrize(
    ("expected", "wait"),
    [
        (copies, "__pipeline_wait_prior(TILES - 1 - k);"),
        (copies, "cg::wait_prior<1>(block);"),
        (copies, "pipe.consumer_wait();"),
        (copies, "cuda::pipeline_producer_commit(pipe, barriers[0]);"),
    ],
)
def test_a_missing_wait_shows(expected, wait, run):
    text = (HERE / "copies.cu").read_text()
    program = pk.loads(text.replace(wait, "__syncthreads();"))
    assert numbers(run(program).stdout) != expected()
    assert not program.check().ok


@slow
@pytest.mark.checked
@pytest.mark.parametrize(
    ("expected", "to", "old", "new"),
    [
        (atomics, "hip", "<int, __HIP_MEMORY_SCOPE_AGENT> least", "<int, __HIP_MEMORY_SCOPE_WORKGROUP> least"),
        (atomics, "hip", "fetch_add(1, std::memory_order_acq_rel)", "fetch_add(1, std::memory_order_relaxed)"),
        (atomics, "sycl", "<int, sycl::memory_scope::device> least", "<int, sycl::memory_scope::work_group> least"),
        (atomics, "sycl", "fetch_add(1, sycl::memory_order_acq_rel)", "fetch_add(1, sycl::memory_order_relaxed)"),
        (copies, "hip", "meet(barriers[1]);", ""),
        (roles, "hip", "pipe.producer_acquire();", ""),
    ],
)
def test_a_wrong_port_does_not_pass(expected, to, old, new):
    program = load(expected)
    code = program.translate(to).code
    assert old in code
    assert program.verify(to=to, timed=False, **{to: code.replace(old, new)}).verdicts == {to: "different"}


@pytest.mark.parametrize("to", ["hip", "sycl"])
def test_each_wait_that_spins_has_a_warning(to):
    lines = (HERE / "roles.cu").read_text().split("\n")
    warned = [lines[note.line - 1] for note in load(roles).translate(to).notes if note.id == "spinning-wait"]
    words = ["using barrier", "make_pipeline", "cuda::latch", "binary_semaphore", "counting_semaphore", "flag.wait"]
    assert len(warned) == len(words) and all(word in line for word, line in zip(words, warned, strict=True))


@pytest.mark.parametrize("to", ["hip", "sycl"])
def test_what_has_no_port_is_refused_at_its_line(to):
    program = pk.loads("""#include <cuda/barrier>
        #include <cuda/std/chrono>
        #include <cuda/std/mdspan>
        __global__ void wait(cuda::barrier<cuda::thread_scope_device> *all) { all->arrive_and_wait(); }
        __global__ void tick(long *out) { *out = cuda::std::chrono::system_clock::now().time_since_epoch().count(); }
        __global__ void map(cuda::std::mdspan<int, cuda::std::dims<1>> row) { row[0] = row.mapping()(0); }""")
    errors = [
        (note.line, note.message.split(" has no")[0])
        for note in program.translate(to).notes
        if note.severity == "error"
    ]
    assert errors == [
        (2, "The header <cuda/std/chrono>"),
        (4, "cuda::barrier"),
        (5, "cuda::std::chrono"),
        (6, "`mapping` of libcu++'s mdspan"),
    ]


def test_names_are_found_through_an_open_namespace():
    code = (
        pk.loads("""#include <cuda/std/span>
        using namespace cuda::std;
        __global__ void clear(span<int> all, size_t at) { all[at] = 0; }""")
        .translate("sycl")
        .code
    )
    assert "using namespace std;" in code and "sycl::span<int> all, size_t at" in code
