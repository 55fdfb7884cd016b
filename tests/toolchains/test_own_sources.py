from porting_kit.toolchains import own_sources


def test_a_digest_follows_includes_and_no_other_file(tmp_path, monkeypatch):
    (folder := tmp_path / "engine/pk").mkdir(parents=True)
    (folder.parent / "main.cpp").write_text('#include "pk/near.h"\n')
    (folder / "near.h").write_text("#  include <far.inc>\n#include <vector>\n")
    monkeypatch.setattr(own_sources, "PACKAGE", tmp_path)

    def forget():
        own_sources._digest.cache_clear()
        own_sources._read.cache_clear()
        own_sources._by_name.cache_clear()

    def after_writing(name, text):
        (folder / name).write_text(text)
        forget()
        try:
            return own_sources.digest(["clang++", "-c", folder.parent / "main.cpp"])
        finally:
            forget()

    first = after_writing("far.inc", "1")
    assert after_writing("unrelated.h", "2") == first
    assert after_writing("far.inc", "3") != first
