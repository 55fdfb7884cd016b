import importlib
import pkgutil

import pytest

import benchmarks

NAMES = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name != "__main__"]


@pytest.mark.parametrize("name", NAMES)
def test_each_benchmark_still_loads(name):
    assert importlib.import_module(f"benchmarks.{name}").__doc__
