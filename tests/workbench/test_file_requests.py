"""What the view asks of the Jupyter server, which has no kernel."""

import pytest

from porting_kit.workbench import file_requests
from porting_kit.workbench.bench import Bench
from porting_kit.workbench.port_files import PortFiles

CUDA, OWN = "int main() {}\n", "// my own port\n"


def ask(folder, type, **request):
    reply = file_requests.answer({"type": type, **request}, folder)
    return reply.get("result") or reply["error"]


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {str(path.relative_to(folder)): path.read_text() for path in found}


def program(folder, stem, hip):
    """With a HIP port that was translated as `// HIP`, and a SYCL port of the user's own."""
    for name, text in {".cu": CUDA, ".hip": hip, ".sycl.cpp": OWN}.items():
        (folder / f"{stem}{name}").write_text(text)
    saved = PortFiles(folder / f"{stem}.cu")
    saved.record_base("hip", f"{stem}.hip", "// HIP\n")
    saved.keep_controls({"args": stem})


def rename(folder, old, new, **how):
    if (folder / old).exists():
        (folder / old).replace(folder / new)
    return ask(folder, "rename", file=old, to=new, **{"in_use": True, "set_aside": False} | how)


def test_a_change_is_seen_whoever_makes_it(tmp_path):
    program(tmp_path, "a", "// HIP\n")
    homes = ask(tmp_path, "open", file="a.cu")["bench"]["homes"]
    stamps = {home["path"]: home["stamp"] for files in homes.values() for home in files.values()}
    look = {"live": None, "from": ".", "stamps": stamps, "texts": ["a.hip"]}
    assert sorted(stamps) == ["a.cu", "a.hip", "a.sycl.cpp"] and ask(tmp_path, "read", **look)["changes"] == {}

    (tmp_path / "a.hip").write_text("// hip\n")
    (tmp_path / "a.cu").write_text("// not asked for\n")
    (tmp_path / "a.sycl.cpp").unlink()
    changes = ask(tmp_path, "read", **look)["changes"]
    assert changes["a.hip"]["text"] == "// hip\n" and changes["a.sycl.cpp"] == {"stamp": None}
    assert list(changes["a.cu"]) == ["stamp"]


@pytest.mark.parametrize(
    ("new", "counts"),
    [
        ("cuda/v.h", True),  # ahead of inc/v.h
        ("own/v.h", True),
        ("cuda/more.cu", True),
        ("own/more.hip", True),
        ("cuda/compile_commands.json", True),
        ("given/deep/more.bin", True),
        ("named/more.bin", True),
        ("late.txt", True),
        ("cuda/a.sycl.cpp", False),
        ("own/notes.txt", False),
    ],
)
def test_a_new_file_is_seen_if_a_run_would_take_it_up(tmp_path, monkeypatch, new, counts):
    text = '#include "v.h"\nconst char *name = "late.txt";\nint main() {}\n'
    for name in ("cuda/a.cu", "own/a.hip", "inc/v.h", "given/one.bin", "named/one.bin", new):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        if name != new:
            (tmp_path / name).write_text(text if "/a." in name else "")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("porting_kit.api.Program.verify", lambda *_, **__: None)
    bench = Bench("cuda -I inc --hip own --to hip --data given -- named", None)
    bench.verify({})
    look = {"live": None, "from": ".", "stamps": bench.describe(tmp_path)["inputs"], "texts": []}
    assert ask(tmp_path, "read", **look)["changes"] == {}
    (tmp_path / new).write_text("\n")
    assert bool(ask(tmp_path, "read", **look)["changes"]) == counts


def test_cuda_that_is_past_reading_can_still_be_saved_but_not_over_a_change(tmp_path):
    (tmp_path / "a.cu").write_text('#include "missing.h"\n')
    bench = ask(tmp_path, "open", file="a.cu")["bench"]
    write = {"dialect": "cuda", "name": "a.cu", "text": CUDA, "stamp": bench["homes"]["cuda"]["a.cu"]["stamp"]}
    request = {"source": {"line": bench["line"], "body": None}, "from": "."}
    assert "stamp" in ask(tmp_path, "save", **request, write=write)
    assert ask(tmp_path, "save", **request, write=write | {"text": "// older"})["kind"] == "changed-on-disk"
    assert files_in(tmp_path) == {"a.cu": CUDA}


@pytest.mark.parametrize("new", ["b", "elsewhere/a"])
def test_ports_and_controls_follow_a_rename(tmp_path, new):
    (tmp_path / "elsewhere").mkdir()
    program(tmp_path, "a", "// HIP, edited\n")
    rename(tmp_path, "a.cu", f"{new}.cu")
    assert files_in(tmp_path) == {f"{new}.cu": CUDA, f"{new}.hip": "// HIP, edited\n", f"{new}.sycl.cpp": OWN}
    moved = tmp_path / f"{new}.cu"
    opened = ask(moved.parent, "open", file=moved.name)
    assert opened["bench"]["controls"]["args"] == "a" and opened["files"]["hip"][0]["base"] == "// HIP\n"
    assert "base" not in opened["files"]["sycl"][0] and not (tmp_path / ".a.cu.ports.json").exists()


def test_a_file_with_no_workbench_is_renamed_alone(tmp_path):
    for name in ("a.cu", "a.hip"):
        (tmp_path / name).write_text(OWN)
    rename(tmp_path, "a.cu", "b.cu", in_use=False)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.hip", "b.cu"]


def test_files_in_the_way_are_set_aside_only_when_asked_unless_they_are_mere_translations(tmp_path):
    program(tmp_path, "a", "// HIP, edited\n")
    program(tmp_path, "b", "// HIP\n")
    (tmp_path / "b.sycl.cpp").write_text("// b's own\n")
    before = files_in(tmp_path)
    del before["a.cu"]
    assert rename(tmp_path, "a.cu", "b.cu")["kind"] == "in-the-way" and files_in(tmp_path) == before
    assert rename(tmp_path, "a.cu", "b.cu", set_aside=True) == {"set_aside": ["b.sycl.cpp.bak"]}
    expected = {"b.cu": CUDA, "b.hip": "// HIP, edited\n", "b.sycl.cpp": OWN, "b.sycl.cpp.bak": "// b's own\n"}
    assert files_in(tmp_path) == expected


def test_save_as_puts_the_edits_in_the_copy_and_leaves_the_original(tmp_path):
    program(tmp_path, "a", "// HIP, edited\n")
    before = files_in(tmp_path)
    write = {"dialect": "sycl", "name": "a.sycl.cpp", "text": "// typed\n", "stamp": "any"}
    ask(tmp_path, "save_as", file="a.cu", to="b.cu", text="// new\n", writes=[write], set_aside=False)
    assert files_in(tmp_path) == before | {"b.cu": "// new\n", "b.hip": "// HIP, edited\n", "b.sycl.cpp": "// typed\n"}
