import subprocess
import sys
from pathlib import Path

import pytest

from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation, run_plainly
from porting_kit.experiments.as_on_a_gpu import AsOnGpu
from porting_kit.experiments.port_check import PortCheck
from porting_kit.monitor import Monitor
from porting_kit.source.device_count import device_count

# These test what programs compute. Checking each of their ports as well would only double their builds.
_OF_CONFORMANCE = ("amd", "features", "libraries", "names", "project", "translate", "test_programs.py")


def pytest_addoption(parser):
    parser.addoption("--experiments", action="store_true", help="check and probe every port, as a user's are")


@pytest.fixture(autouse=True)
def default_settings(monkeypatch, request):
    """The cache is the user's own, so that toolchains are fetched once. Nothing else of theirs may change a result."""
    for name in ("SYCL", "MEMORY_MB", "OUTPUT_MB", "RECORD_MB"):
        monkeypatch.delenv(f"PORTING_KIT_{name}", raising=False)
    monkeypatch.setenv("PORTING_KIT_DEVICE", "cpu")  # tests/hardware is where GPUs are used
    monkeypatch.setenv("PORTING_KIT_DIAGNOSE", "off")  # and tests/diagnose where its further builds are paid for
    everywhere = request.config.getoption("experiments")
    monkeypatch.setenv("PORTING_KIT_PROBES", "on" if everywhere else "off")  # and tests/ports where the probes are
    of_conformance = request.path.relative_to(Path(__file__).parent).parts[0] in _OF_CONFORMANCE
    if of_conformance and not everywhere and not request.node.get_closest_marker("checked"):
        for experiment in (PortCheck, AsOnGpu):
            monkeypatch.setattr(experiment, "applies", lambda *_: False)
    if request.node.get_closest_marker("imitated"):
        monkeypatch.setenv("PORTING_KIT_ROCM", "off")


@pytest.fixture
def run():
    """Builds a program in a dialect, translating it if need be, and runs it as from a shell."""

    def build_and_run(program, dialect="cuda", lanes=32, args=()):
        sources = program._parsed.sources if dialect == "cuda" else program.translate(dialect).sources
        build = backend_for(dialect).build(sources, (), Monitor())
        return run_plainly(build, lanes, Invocation(args, devices=device_count(program._parsed.tokens)), Monitor())

    return build_and_run


@pytest.fixture
def cli():
    def call(*args, **options):
        command = [Path(sys.executable).with_name("porting-kit"), *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, timeout=900, **options)

    return call
