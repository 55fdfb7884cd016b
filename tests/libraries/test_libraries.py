"""Each library's routines against NumPy, on the engine and in SYCL."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from tests.libraries import routines

HERE = Path(__file__).parent
BOTH = pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])


def results(program, to):
    report = program.verify(to=to, timed=False)
    assert report.ok, report
    return [(report.arrays[dialect], report.stdout[dialect]) for dialect in ("cuda", to)]


def steps(count, scale=1, shift=5):
    return (np.arange(count) * 37 % 17 - shift) / scale


@BOTH
def test_every_blas_routine_in_both_pointer_modes(to):
    for arrays, _ in results(pk.loads(routines.program()), to):
        for letter, tolerance in (("S", 2e-5), ("D", 1e-13)):
            for mode in arrays[letter].reshape(2, -1, 3, routines.SIZE):
                for call, got, want in zip(routines.CASES, mode, routines.expected(), strict=True):
                    np.testing.assert_allclose(got, want, tolerance, tolerance, err_msg=call)


@BOTH
def test_every_kind_of_transform(to):
    def ramp(count, kind=float):
        return steps(count, 4, 8).view(kind)

    spread, gathered = ramp(400, complex), ramp(400, complex)
    rows, columns = np.mgrid[:3, :5]
    for batch in range(2):
        gathered[90 * batch + 3 * (7 * rows + columns)] = 15 * np.fft.ifft2(
            spread[40 * batch + 2 * (6 * rows + columns)]
        )
    expected = {
        "rows": np.fft.fft(ramp(90, complex).reshape(3, 15)),
        "back": 105 * np.fft.ifftn(ramp(210, complex).reshape(3, 5, 7)),
        "spectrum": np.fft.rfft2(ramp(54).reshape(6, 9)),
        "again": 54 * ramp(54),
        "gathered": gathered,
    }
    for arrays, _ in results(pk.load(HERE / "transforms.cu"), to):
        for name, values in expected.items():
            np.testing.assert_allclose(arrays[name], values.ravel().view(float), atol=1e-4, err_msg=name)
        np.testing.assert_allclose(
            arrays["padded"].reshape(2, 12)[:, :10], 10 * ramp(24).reshape(2, 12)[:, :10], atol=1e-12
        )


@BOTH
def test_random_numbers(to):
    for arrays, _ in results(pk.load(HERE / "draws.cu"), to):
        # Random123's known answer for a key and a counter of zero.
        assert arrays["words"][:4].tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
        assert len(set(arrays["words"])) == 256 and 0 < arrays["uniform"].min() < arrays["uniform"].max() <= 1
        moments = [each(arrays[name]) for name in ("uniform", "normal") for each in (np.mean, np.std)]
        np.testing.assert_allclose(moments, [0.5, 12**-0.5, 3, 2], rtol=0.03)


@BOTH
def test_cub(to):
    x = steps(192).astype(int)
    before, falling = np.cumsum(x) - x, np.argsort(-x, kind="stable")
    of_block = [
        before,
        np.argsort(x, kind="stable"),
        x[:96].reshape(-1, 8).cumsum(1).ravel(),
        x[:96].reshape(3, 32).sum(1),
    ]
    of_device = [before, np.maximum.accumulate(x), x[falling], before[falling], [x.sum(), x.min()]]
    for arrays, _ in results(pk.load(HERE / "collectives.cu"), to):
        assert arrays["out"][:483].tolist() == np.concatenate(of_block).tolist()
        assert arrays["out"][576:580].tolist() == [x[:70].sum(), x.max(), x[5], x.sum()]
        assert arrays["whole"][:770].tolist() == np.concatenate(of_device).tolist()


@BOTH
def test_thrust(to):
    x = steps(301).astype(int)
    order, odd = np.argsort(-x, kind="stable"), x[x % 2 != 0]
    expected = {
        "order": order,
        "gathered": x[order],
        "before": np.cumsum(x) - x,
        "cubes": x**3,
        "products": x * order / 3,
    }
    # The C++ standard gives minstd_rand's ten thousandth number.
    figures = len(odd), x.sum() - 4, x.argmax(), 2 * x.sum() + 1, 729, sum(x == 3), sum(x < 0), 399268537, x[7]
    for arrays, stdout in results(pk.load(HERE / "algorithms.cu"), to):
        for name, values in expected.items():
            np.testing.assert_allclose(arrays[name], values, rtol=1e-6, err_msg=name)
        assert arrays["firsts"][:17].tolist() == np.unique(-x, return_index=True)[1].tolist()
        assert arrays["kept"][: len(odd)].tolist() == odd.tolist() and stdout.split() == list(map(str, figures))
