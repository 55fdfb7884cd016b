"""Random sequences of edit, save, rename, change on disk, restart and reload, in a tab of a real JupyterLab.

extension/test/files.test.ts plays thousands of these against a model of the server and the kernel.
"""

import random

import pytest
from playwright.sync_api import expect

from tests.browser.lab import STALE
from tests.browser.programs import host_program

ENDINGS = {"cuda": ".cu", "hip": ".hip", "sycl": ".sycl.cpp"}


class User:
    """Each change adds a line that is like no other, and none is ever taken out."""

    def __init__(self, lab, seed):
        self.lab, self.random, self.stem = lab, random.Random(seed), "a"
        self.lines = {dialect: [] for dialect in ENDINGS}
        self.count = 0
        host_program(lab.folder)
        (lab.folder / "a.hip").unlink()
        self.bench = lab.open_tab("a.cu")
        self.wait_for_run()

    def file(self, dialect):
        return self.lab.folder / f"{self.stem}{ENDINGS[dialect]}"

    def new_line(self, dialect):
        """Each dialect has a place of its own, so that a merge has no conflict."""
        self.count += 1
        self.lines[dialect].append(line := f"// change {self.count}.")
        return ("int main(", f"{line}\nint main(") if dialect == "cuda" else ('#include "v', f'{line}\n#include "v')

    def edit(self):
        dialect = self.random.choice(list(ENDINGS))
        self.bench.retype(dialect, *self.new_line(dialect))

    def save(self):
        self.lab.save()

    def verify(self):
        self.bench.button("Verify").click()
        self.wait_for_run()
        assert self.bench.headline.text_content() != STALE

    def rename(self):
        self.count += 1
        self.lab.rename(f"{self.stem}.cu", f"name{self.count}.cu")
        self.stem = f"name{self.count}"
        expect(self.bench.root.locator(".pkw-file").first).to_have_text(f"{self.stem}.cu")
        self.wait_for_run()

    def change_on_disk(self):
        self.save()
        dialect = self.random.choice(list(ENDINGS))
        self.file(dialect).write_text(self.file(dialect).read_text().replace(*self.new_line(dialect)))
        self.lab.until(lambda: self.lines[dialect][-1] in self.bench.text(dialect))

    def restart(self):
        self.lab.shut_down_kernels()

    def reload(self):
        self.lab.reload()
        self.wait_for_run()

    def wait_for_run(self):
        expect(self.bench.card("sycl")).to_contain_text("identical")
        expect(self.bench.button("Stop")).to_have_count(0)
        self.ran = {dialect: self.file(dialect).read_text() for dialect in ENDINGS}

    def check(self):
        shown = {dialect: self.bench.text(dialect) for dialect in ENDINGS}
        for dialect, lines in self.lines.items():
            assert [line for line in lines if shown[dialect].count(line) != 1] == []
        assert (self.bench.headline.text_content() == STALE) == (shown != self.ran)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_no_text_is_lost_and_no_verdict_looks_current_for_other_text(lab, seed):
    user = User(lab, seed)
    actions = [user.edit] * 3 + [user.save, user.verify, user.rename, user.change_on_disk, user.restart, user.reload]
    for action in user.random.sample(actions * 2, 2 * len(actions)):
        action()
        user.check()
    user.save()
    assert all(line in user.file(dialect).read_text() for dialect, lines in user.lines.items() for line in lines)
    # After a reload JupyterLab itself asks for the file by the name in the address bar, which a rename leaves there.
    lab.errors[:] = [error for error in lab.errors if "/api/contents/" not in error]
