import re
import shutil
import subprocess
import sys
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
@pytest.mark.parametrize(
    "page", ["port-a-kernel", "judge-a-port", "teaching", "hardware", "diagnosing", "libraries", "pytorch", "cost"]
)
def test_the_other_examples_run(page):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    assert "assert " in example
    exec(example, {})


def test_the_coverage_page_is_current():
    from docs import coverage

    assert coverage.PAGE.read_text() == coverage.text(), "run python -m docs.coverage"


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", prose):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, file, anchor))
    assert broken == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "statuses"),
    [("port-a-kernel", [0, 0, 0]), ("judge-a-port", [0, 0, 1, 1]), ("port-a-project", [0, 0, 0, 0, 0, 0])],
)
def test_the_commands_of_a_task_page_can_be_followed(name, statuses, tmp_path):
    for folder in ("tests/programs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "kit").symlink_to(Path(sys.executable).with_name("porting-kit"))
    page = (ROOT / f"docs/{name}.md").read_text().replace("/tmp/", f"{tmp_path}/")
    results = []
    for command in re.findall(r"^    ((?:\./kit|cp|sed) .*)", page, re.MULTILINE):
        if "porting-kit.toml" in command:
            (tmp_path / "heat/porting-kit.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
        results.append(subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True))
    assert [result.returncode for result in results] == statuses, results
