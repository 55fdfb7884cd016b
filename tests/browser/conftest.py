import pytest

from tests.browser.lab import Lab, chromium, server


@pytest.fixture(scope="session")
def jupyter(tmp_path_factory):
    # The server starts before any test's own environment is set.
    with server(tmp_path_factory.mktemp("jupyter"), variables={"PORTING_KIT_PROBES": "off"}) as info:
        yield info


@pytest.fixture
def browser():
    """For one test only: Playwright holds the thread's event loop, which the notebook tests need."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def lab(browser, jupyter):
    opened = Lab(browser, jupyter)
    yield opened
    errors = list(opened.errors)
    opened.close()
    assert errors == []
