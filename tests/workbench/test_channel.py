"""What the view asks of the kernel, with no browser."""

import json
import os
import queue

import pytest
from IPython.core.interactiveshell import InteractiveShell

from porting_kit.view.report import MIME_TYPE
from porting_kit.workbench import attempts, command, file_requests
from porting_kit.workbench.channel import Channel

CUDA = """#include "twice.cuh"
int main(int argc, char **argv) {
    int *x;
    cudaMallocManaged(&x, 4);
    *x = 21;
    twice<<<1, 1>>>(x);
    cudaDeviceSynchronize();
    printf("%d %s", *x, argv[argc - 1]);
}
"""
HEADER = "__global__ void twice(int *x) { *x *= 2; }\n"
CONTROLS = {
    "args": "",
    "constants": {},
    "rtol": "",
    "atol": "",
    "device": "",
    "arch": "",
    "check": False,
    "sources": "",
}


class View:
    def __init__(self, in_tab=True):
        self.replies, self.shell = queue.Queue(), InteractiveShell()
        self.channel = Channel(self.shell, self.replies.put)
        self.source = {"line": "src/a.cu --to hip --no-timing", "body": None, "in_tab": in_tab}

    def ask(self, type, **request):
        self.channel.receive({"ticket": "1", "type": type, **request})
        while "update" in (reply := json.loads(json.dumps(self.replies.get(timeout=600)))):
            self.source["line"] = reply["update"].get("line", self.source["line"])
        return reply.get("result") or reply["error"]

    def verify(self, **controls):
        result = self.ask("verify", source=self.source, controls=controls and CONTROLS | controls, run=None)
        self.report = result.get("bundle", {}).get(MIME_TYPE)
        return self.report or result

    def save(self, dialect, old, new, index=0, **changes):
        file = self.report["files"][dialect][index]
        home = self.report["bench"]["homes"][dialect][file["name"]]
        base = file.get("base", file["code"] if "why" in file else None)
        write = {"dialect": dialect, "name": file["name"], "text": file["code"].replace(old, new), "base": base}
        write |= {"stamp": home["stamp"], "folder": home["folder"]}
        return self.ask("save", source=self.source, write=write | changes)


@pytest.fixture
def src(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    (folder := tmp_path / "src").mkdir()
    (folder / "a.cu").write_text(CUDA)
    (folder / "twice.cuh").write_text(HEADER)
    return folder


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_command_verifies_the_edited_port_that_it_would_export(src, cli):
    View().verify()
    assert cli("verify", src / "a.cu", "--to", "hip", "--no-timing").returncode == 0
    change(src / "a.hip", "21", "22")
    result = cli("verify", src / "a.cu", "--to", "hip", "--no-timing")
    assert result.returncode == 1 and "your edited HIP port" in result.stderr


def test_a_port_follows_the_cuda_and_keeps_what_was_edited_in_any_editor(src):
    view, hip = View(), src / "a.hip"
    assert view.verify()["ok"]
    change(src / "a.cu", "21", "50")
    assert view.verify()["stdout"]["hip"].startswith("100") and "50" in hip.read_text()

    change(hip, "*x = 50", "*x = 51")
    change(src / "a.cu", "%d %s", "%d, %s")
    assert view.verify()["stdout"]["hip"].startswith("102,") and "%d, %s" in hip.read_text()

    before = hip.read_text()
    change(src / "a.cu", "50", "60")
    for _ in range(2):
        assert view.verify()["files"]["hip"][0]["code"].count("<<<<<<< your edit") == 1
        assert view.report["verdicts"] == {"hip": "inconclusive"} and hip.read_text() == before


@pytest.mark.parametrize("in_tab", [True, False])
def test_a_port_of_the_users_own_is_judged_and_never_touched(src, in_tab):
    own = '#include <cstdio>\nint main() { printf("mine"); }\n'
    (src / "a.hip").write_text(own)
    view = View(in_tab)
    for _ in range(2):
        assert view.verify()["verdicts"] == {"hip": "different"} and (src / "a.hip").read_text() == own
        change(src / "a.cu", "21", "21 + 1")
    view.save("hip", "mine", "edited")
    assert (src / "a.hip").read_text() == own.replace("mine", "edited")


def test_the_line_magic_writes_nothing_until_there_is_an_edit_and_then_asks(src):
    view = View(in_tab=False)
    view.verify()
    assert sorted(path.name for path in src.iterdir()) == ["a.cu", "twice.cuh"]
    (src / "a.hip").write_text("// mine")
    assert view.save("hip", "21", "22")["kind"] == "changed-on-disk" and (src / "a.hip").read_text() == "// mine"
    view.save("hip", "21", "22", overwrite=True)
    assert view.verify()["stdout"]["hip"].startswith("44")


@pytest.mark.parametrize("in_tab", [True, False])
def test_a_port_with_translated_headers_gets_a_folder(src, in_tab):
    header = HEADER + "inline void wait_for_it() { cudaDeviceSynchronize(); }\n"
    (src.parent / "twice.cuh").write_text(header)
    change(src / "a.cu", '"twice', '"../twice')
    view = View(in_tab)
    view.verify()
    view.save("hip", "*= 2", "*= 3", index=1)
    assert view.verify()["stdout"]["hip"].startswith("63")
    assert "*= 3" in (src / "a-hip/twice.cuh").read_text() and "hipMalloc" in (src / "a-hip/src/a.hip").read_text()
    assert (src.parent / "twice.cuh").read_text() == header


def test_an_edited_port_moves_when_its_headers_need_a_folder_or_a_deeper_one(src):
    view = View()
    view.verify()
    view.save("hip", "21", "22")
    (src / "twice.cuh").write_text(HEADER + "inline void wait_for_it() { cudaDeviceSynchronize(); }\n")
    (src / "a-hip").mkdir()
    (src / "a-hip/a.hip").write_text("// mine")
    assert "out of the way" in view.verify()["failure"]["message"] and "22" in (src / "a.hip").read_text()
    (src / "a-hip/a.hip").unlink()
    assert view.verify()["stdout"]["hip"].startswith("44") and not (src / "a.hip").exists()
    view.save("hip", "*= 2", "*= 3", index=1)

    (src.parent / "up.h").write_text("// nothing")
    change(src / "a.cu", "int main", '#include "../up.h"\nint main')
    assert view.verify()["stdout"]["hip"].startswith("66")
    saved = sorted(str(path.relative_to(src / "a-hip")) for path in (src / "a-hip").rglob("*.*"))
    assert saved == ["src/a.hip", "src/twice.cuh", "up.h"]


def test_editing_a_header_that_needed_no_translation_gives_the_port_a_folder(src):
    view = View()
    view.verify()
    view.save("hip", "*= 2", "*= 3", index=1)
    assert view.verify()["stdout"]["hip"].startswith("63") and (src / "twice.cuh").read_text() == HEADER
    assert sorted(path.name for path in (src / "a-hip").iterdir()) == ["a.hip", "twice.cuh"]


def test_a_folder_that_cannot_be_written_is_verified_all_the_same(src, monkeypatch):
    # Permissions do not bind root, who may be running this.
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode, **how: str(path) != "src" and access(path, mode, **how))
    assert View().verify(args="1")["ok"] and sorted(path.name for path in src.iterdir()) == ["a.cu", "twice.cuh"]


def test_a_rerun_takes_the_place_of_its_own_cells_run_only(src):
    view = View(in_tab=False)

    def rerun(cell, run):
        reply = view.ask("verify", source=view.source | {"cell": cell}, controls=None, run=run)
        return reply["bundle"][MIME_TYPE]["run"]

    first = rerun("original", None)
    rerun("copy", first)
    assert attempts.find(first)
    rerun("original", first)
    assert not attempts.find(first)


@pytest.mark.parametrize("dialect", ["cuda", "hip"])
def test_only_the_programs_own_files_can_be_written(src, dialect):
    view = View()
    view.verify()
    assert "no longer part" in view.save(dialect, "21", "22", name="../other.txt")["message"]
    assert list(src.parent.rglob("other.txt")) == []


def test_arguments_stay_text_and_a_tab_remembers_them(src):
    view = View(in_tab=False)
    view.shell.user_ns["name"] = "expanded"
    assert view.verify(args="'$name {6*7} --to'")["stdout"]["cuda"] == "42 $name {6*7} --to"
    assert "No closing quotation" in view.verify(args="'open")["message"]
    assert "rtol" in view.verify(rtol="tiny")["message"]
    View().verify(args="1 2", rtol="0.5")
    opened = file_requests.answer({"type": "open", "file": "a.cu"}, src)["result"]
    assert opened["bench"]["controls"] == CONTROLS | {"args": "1 2", "rtol": "0.5"}


def test_a_rerun_expands_the_notebooks_variables_and_none_of_the_kits(src):
    view = View(in_tab=False)
    view.shell.user_ns |= {"source": "mine", "line": 7}
    view.source["line"] += " -- $source-$line"
    assert view.verify()["stdout"]["cuda"] == "42 mine-7"


@pytest.mark.parametrize("typed", ["sm_90 gfx942", "sm_90, gfx942", " sm_90 "])
def test_architectures_with_spaces_can_be_set_and_cleared(typed):
    plain, spaced = command.Controls(), command.Controls(arch=typed)
    line = command.with_controls("a.cu --to hip", plain, spaced)
    given = command.parse(line, takes_file=True)
    assert given.arch.replace(",", " ").split() == typed.replace(",", " ").split() and given.name is None
    assert command.with_controls(line, command.controls_of(given), plain) == "a.cu --to hip"


def test_a_tab_can_be_given_more_source_files_and_lose_them_again(src):
    (src / "more.cu").write_text("int more() { return 5; }\n")
    change(src / "a.cu", "int main", "int more();\nint main")
    view = View()
    assert [file["name"] for file in view.verify(sources="src/more.cu")["files"]["cuda"]].count("more.cu") == 1
    assert "not a source file" in view.verify(sources="notes.txt")["message"]
    assert "more.cu" not in [file["name"] for file in view.verify(sources="")["files"]["cuda"]]


def test_a_page_finds_the_run_that_took_the_place_of_the_one_it_saved(src):
    view = View(in_tab=False)
    source = view.source | {"cell": "mine"}
    first = view.ask("verify", source=source, controls=None, run=None)["bundle"][MIME_TYPE]["run"]
    second = view.ask("verify", source=source, controls=None, run=first)["bundle"][MIME_TYPE]["run"]
    found = view.ask("locate", run=first, cell="mine")
    assert (found["latest"], found["running"], found["live"]["folder"]) == (second, False, str(src.parent))
    assert view.ask("follow", run=second)["bundle"][MIME_TYPE]["ok"]
    assert view.ask("locate", run=first, cell="a copy")["latest"] is None


def test_a_format_1_record_is_read_and_any_other_is_refused(src):
    view, record = View(), src / ".a.cu.ports.json"
    generated = view.verify()["files"]["hip"][0]["code"]
    ports = {"hip": {"folder": None, "bases": {"a.hip": generated.replace("21", "20")}}}
    record.write_text(json.dumps({"format": 1, "controls": {}, "ports": ports}))
    (src / "a.hip").write_text(generated.replace("21", "20") + "// mine\n")
    assert view.verify()["files"]["hip"][0]["code"] == generated + "// mine\n"
    outside = json.dumps({"format": 1, "controls": {}, "ports": {"hip": {"folder": "../..", "bases": {}}}})
    for text, message in (('{"format": 2}', "later release"), ("{", "is damaged"), (outside, "is damaged")):
        record.write_text(text)
        assert message in view.verify()["failure"]["message"] and record.read_text() == text


def test_a_run_that_the_kernel_does_not_hold_says_so(src):
    assert View().ask("judge", run="gone", source=None, rtol="1", atol="")["kind"] == "forgotten"
