import pytest

from tests.notebook.kernels import Kernel


@pytest.fixture
def kernel(tmp_path):
    started = Kernel(tmp_path)
    yield started
    started.close()
