"""Where AMD's headers come from, and what is said without them."""

import shutil

import pytest

import porting_kit as pk
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, rocm, store

FILL = "__global__ void k(int *x) { *x = 1; }\nint main() { int *x; cudaMalloc(&x, 4); k<<<1, 1>>>(x); }"


def installed(home, version):
    for name in rocm._FOLDERS:
        (home / "include" / name).mkdir(parents=True)
    (home / "include/stdio.h").write_text("#error the system's own")
    lines = (
        f"#define HIP_VERSION_{part} {number}\n"
        for part, number in zip(("MAJOR", "MINOR", "PATCH"), version, strict=True)
    )
    (home / "include/hip/hip_version.h").write_text("".join(lines))


@pytest.mark.parametrize(("version", "is_taken"), [((7, 1, 5), True), ((6, 3, 0), True), ((6, 2, 9), False)])
def test_an_installed_rocm_is_taken_if_it_is_new_enough(tmp_path, monkeypatch, version, is_taken):
    installed(tmp_path, version)
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))
    found = rocm.find(Monitor())
    assert (found.version == version) == is_taken and not (found.root / "include/stdio.h").exists()


@pytest.mark.skipif(not shutil.which("apt-get"), reason="the source is apt's")
def test_an_unsigned_source_is_refused_and_not_tried_again_at_once(tmp_path, monkeypatch):
    math = store.ensure(catalog.ROCM_MATH, Monitor())
    for folder in ("toolchains", "mirror"):
        (tmp_path / folder).mkdir()
    (tmp_path / "toolchains" / math.name).symlink_to(math)
    (tmp_path / "mirror/Packages").touch()
    monkeypatch.setenv("PORTING_KIT_CACHE", str(tmp_path))
    monkeypatch.delenv("PORTING_KIT_TOOLCHAINS", raising=False)
    monkeypatch.setenv("PORTING_KIT_APT_SOURCE", f"deb file:{tmp_path}/mirror ./")
    monkeypatch.setattr(rocm, "_installed", lambda *_: None)
    why = rocm.find_or_why(Monitor())
    assert "could not fetch ROCm's headers" in why and "mirror" in why
    monkeypatch.setattr(store, "ensure", None)
    assert rocm.find_or_why(Monitor()) == why


def test_a_verdict_names_the_version_and_the_architectures():
    report = pk.loads(FILL).verify(to="hip", timed=False)
    assert report.ok and "imitation" not in report.reasons["hip"]
    assert f"{rocm.find(Monitor()).title} for gfx1100 and gfx942" in report.to_dict()["platforms"]["hip"]["compiler"]


def test_without_amds_headers_the_verdict_says_so_and_an_architecture_is_no_pass(monkeypatch):
    monkeypatch.setenv("PORTING_KIT_ROCM", "off")
    report = pk.loads(FILL).verify(to="hip", timed=False)
    assert report.ok and "imitation of AMD's headers" in report.reasons["hip"]
    report = pk.loads(FILL).verify(to="hip", timed=False, arch="gfx942")
    assert report.verdicts == {"hip": "inconclusive"} and "not compiled for gfx942" in report.reasons["hip"]


def test_an_architecture_that_amds_tools_do_not_know_is_no_pass():
    report = pk.loads(FILL).verify(to="hip", timed=False, arch="gfx999")
    assert report.verdicts == {"hip": "inconclusive"} and "gfx999" in report.reasons["hip"]
