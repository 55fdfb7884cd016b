import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_the_references_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/reference.md").read_text(), re.DOTALL)
    names = {}
    exec(example, names)
    assert names["report"].ok


@pytest.mark.slow
@pytest.mark.parametrize("page", ["hardware", "diagnosing", "libraries", "teaching", "pytorch", "cost"])
def test_the_other_examples_run(page):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    assert "assert " in example
    exec(example, {})


def test_the_coverage_page_is_current():
    from docs import coverage

    assert coverage.PAGE.read_text() == coverage.text(), "run python -m docs.coverage"
