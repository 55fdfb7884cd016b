import os

import pytest

from porting_kit.toolchains import catalog
from tests.toolchains.mirror import Mirror, add_package, write_index

_OF_FETCHING = ("CONDA", "MAMBA", "PIXI", "RATTLER", "PIP_", "XDG_CONFIG", "PORTING_KIT_CONDA", "NETRC")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """With none of the user's own settings for conda or pip."""
    for name in list(os.environ):
        if name.startswith(_OF_FETCHING) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    return tmp_path / "home"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PORTING_KIT_TOOLCHAINS", str(tmp_path / "tool chains"))
    return tmp_path / "tool chains"


@pytest.fixture
def mirror(tmp_path, monkeypatch, home, folder):
    """Has `small` and its dependency under /conda-forge. No setting names it yet."""
    add_package(tmp_path / "mirror/conda-forge", "small", depends=["base"])
    add_package(tmp_path / "mirror/conda-forge", "base")
    write_index(tmp_path / "mirror/conda-forge")
    with Mirror(tmp_path / "mirror") as server:
        # It refuses to tunnel, so a request that ignores the mirror fails and never leaves the machine.
        monkeypatch.setenv("https_proxy", server.url)
        yield server


@pytest.fixture
def channel(mirror, monkeypatch):
    """The mirror, in use."""
    monkeypatch.setenv("PORTING_KIT_CONDA_CHANNEL", f"{mirror.url}/conda-forge")
    return mirror


@pytest.fixture
def small():
    return catalog.Toolchain("small", "small 1", "is small", "MIT", 2, ("small",))
