"""What the first release stored still opens whole. release_1/README.md says how each file was made."""

import json
import re
import shutil
from html import unescape
from pathlib import Path

import nbformat
import pytest

import porting_kit as pk
from porting_kit.translate.merging import DIVIDER, MINE, THEIRS, has_conflict, merge
from porting_kit.view import html
from porting_kit.view.report import MIME_TYPE
from porting_kit.workbench import cell_edits, file_requests
from porting_kit.workbench.bench import Bench

STORED = Path(__file__).with_name("release_1")
_, PORT_CELL, FILE_CELL = nbformat.read(STORED / "notebook/ports.ipynb", as_version=4).cells
DRAFTS = "porting_kit.drafts.v1"
REPORTS = {
    "--json": json.loads((STORED / "one_file/report.json").read_text()),
    "%%port": PORT_CELL.outputs[0].data[MIME_TYPE],
    "%port": FILE_CELL.outputs[0].data[MIME_TYPE],
}
LINE, _, BODY = PORT_CELL.source.removeprefix("%%port").partition("\n")
EDITED = "    x[i] = step * i + (i == 7);"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Works in a copy of one of the folders. SYCL is translated and merged, but not built."""
    monkeypatch.setenv("PORTING_KIT_SYCL", "off")

    def copy(name):
        monkeypatch.chdir(shutil.copytree(STORED / name, tmp_path / name))
        return tmp_path / name

    return copy


def ask(folder, type, **request):
    reply = file_requests.answer({"type": type, **request}, folder)
    assert "error" not in reply, reply
    return reply["result"]


def panes(report):
    return {
        (dialect, file["name"]): file.get("written", file["code"])
        for dialect, files in report["files"].items()
        for file in files
    }


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def verified_in_tab(folder):
    return Bench(ask(folder, "open", file="ramp.cu")["bench"]["line"], None, in_tab=True).verify({}).to_dict()


def conflict(theirs):
    return "\n".join([MINE, EDITED, DIVIDER, theirs, THEIRS])


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_shows_its_verdicts_code_and_output(name):
    report = REPORTS[name]
    shown = " ".join(unescape(re.sub("<[^>]*>", "", html.fragment(report))).split())
    lines = [line for text in [*panes(report).values(), *report["stdout"].values()] for line in text.split("\n")]
    wanted = [*report["verdicts"].values(), *report["reasons"].values(), *lines]
    wanted += [diagnosis["hints"][0] for diagnosis in report["diagnoses"].values()]
    assert [text for text in wanted if " ".join(text.split()) not in shown] == []


def test_a_saved_run_gives_the_report_that_it_gave(folder):
    folder("one_file")
    then = REPORTS["--json"]
    report = pk.load("ramp.cu").verify(to="hip", hip=Path("ramp.hip"), against="ramp.run", args=[3])
    assert report.arrays["cuda"]["x"].tolist() == [3 * index for index in range(8)]
    now = report.to_dict()
    assert now.keys() >= then.keys() and now["format"] == then["format"]
    assert (now["verdicts"], now["stdout"]) == (then["verdicts"], then["stdout"])
    assert now["platforms"]["cuda"]["saved_in"] == "ramp.run"
    assert now["timings"][0] == now["timings"][0] | then["timings"][0]


def test_a_cells_edits_give_the_ports_that_the_release_ran():
    hunks, applied = cell_edits.split("cell.cu", BODY)[1], {}
    for dialect, (main, header) in REPORTS["%%port"]["files"].items():
        for key, file in (((dialect, None), main), ((dialect, header["name"]), header)):
            if "base" in file:
                applied[key] = merge(cell_edits.as_edit(hunks[key], file["base"]), file["base"]) == file["code"]
    assert applied == dict.fromkeys([("hip", None), ("sycl", None), ("hip", "allocate.cuh")], True)


def test_a_cell_runs_with_its_edits_and_they_follow_the_cuda(folder):
    folder("notebook")
    for body, word in [(BODY, "last"), ("// A remark\n" * 5 + BODY.replace('"last', '"final'), "final")]:
        report = Bench(LINE, body).verify({}).to_dict()
        assert (report["stdout"]["cuda"], report["stdout"]["hip"]) == (f"{word} 21\n", f"{word} 22\n")
        assert report["verdicts"]["hip"] == "different"
        assert "x[i] = i * step;" in panes(report)["sycl", "cell.sycl.cpp"]
        assert "return x; // by hand" in panes(report)["hip", "allocate.cuh"]
        assert not any(map(has_conflict, panes(report).values()))


def test_a_cells_edit_conflicts_with_a_change_to_its_line(folder):
    folder("notebook")
    report = Bench(LINE, BODY.replace("step * i;", "step * i * i;", 1)).verify({}).to_dict()
    assert conflict("    x[i] = step * i * i;") in panes(report)["hip", "cell.hip"]
    assert has_conflict(panes(report)["sycl", "cell.sycl.cpp"]) and report["verdicts"]["hip"] == "inconclusive"


@pytest.mark.parametrize(
    "name, files",
    [
        ("one_file", ["ramp.cu", "ramp.hip", "ramp.sycl.cpp"]),
        ("with_header", ["*.cu", "*.cuh", "ramp-hip/*", "ramp-sycl/*"]),
    ],
)
def test_a_tab_opens_with_every_file_and_its_translation(folder, name, files):
    opened = ask(here := folder(name), "open", file="ramp.cu")
    paths = [path for pattern in files for path in here.glob(pattern)]
    assert sorted(panes(opened).values()) == sorted(path.read_text() for path in paths)
    for dialect, entry in json.loads((here / ".ramp.cu.ports.json").read_text())["ports"].items():
        assert {file["name"]: file["base"] for file in opened["files"][dialect]} == entry["bases"]


def test_a_tab_runs_with_its_controls(folder):
    report = verified_in_tab(folder("one_file"))
    assert report["stdout"]["cuda"] == f"last {3 * 15}\n"
    assert [(row["values"], row["wrong"]) for row in report["buffers"] if row["dialect"] == "hip"] == [(16, 1)]


@pytest.mark.parametrize("name, port", [("one_file", "ramp.hip"), ("with_header", "ramp-hip/ramp.hip")])
def test_a_files_edits_merge_or_conflict_when_the_cuda_changes(folder, name, port):
    here = folder(name)
    change(here / "ramp.cu", '"last', '"final')
    report, merged = verified_in_tab(here), (here / port).read_text()
    assert report["verdicts"]["hip"] == "different" and EDITED in merged and '"final' in merged
    if name == "with_header":
        assert "return x; // by hand" in panes(report)["hip", "allocate.cuh"]

    change(here / "ramp.cu", "step * i;", "step * i * i;")
    assert conflict("    x[i] = step * i * i;") in panes(verified_in_tab(here))["hip", "ramp.hip"]
    assert (here / port).read_text() == merged


@pytest.mark.parametrize("cell", [PORT_CELL, FILE_CELL], ids=["%%port", "%port"])
def test_drafts_are_current_and_can_be_saved(folder, cell):
    """These are the view's requests for them. The view itself reads the metadata, and is tested in a browser."""
    here, bench, drafts = folder("notebook"), cell.outputs[0].data[MIME_TYPE]["bench"], cell.metadata[DRAFTS]
    stamps = {path: draft["stamp"] for path, draft in drafts.items()}
    assert ask(here, "read", live=None, stamps=stamps, texts=[], **{"from": "."}) == {"changes": {}}
    source = {"line": bench["line"], "body": bench["body"]}
    for path, draft in drafts.items():
        assert ((here / path).read_text() == draft["text"]) == draft["kept"]
        write = {"dialect": "hip" if path.endswith(".hip") else "cuda", "name": path}
        write |= {key: draft[key] for key in ("text", "base", "stamp")}
        ask(here, "save", source=source, write=write, **{"from": "."})
        assert (here / path).read_text() == draft["text"]
