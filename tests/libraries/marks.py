"""Which ports a test of a library is run on."""

import pytest

_SYCL = pytest.param("sycl", marks=pytest.mark.slow)
BOTH = pytest.mark.parametrize("to", ["hip", _SYCL])
# Thrust, CUB and their counterparts take up to a minute to build, so most of their tests are in the full run.
TEMPLATES = pytest.mark.parametrize(
    "to",
    [
        pytest.param("hip", marks=[pytest.mark.imitated, pytest.mark.slow], id="imitated"),
        pytest.param("hip", marks=pytest.mark.slow),
        _SYCL,
    ],
)
