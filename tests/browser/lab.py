"""A real JupyterLab in Chromium, for the tests, the benchmark and the README's picture."""

import contextlib
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time

import nbformat
from playwright.sync_api import expect, sync_playwright

STALE = "Changed since the last run: not verified yet"
PATIENCE_MS = int(os.environ.get("PATIENCE_MS", "240000"))
expect.set_options(timeout=PATIENCE_MS)

_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_SELECT = """(line, wanted) => {
    const places = [], walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); )
        if (node.parentElement.isContentEditable) places.push(...node.data.split("").map((_, at) => [node, at]));
    const start = places.map(([node, at]) => node.data[at]).join("").indexOf(wanted);
    const [last, at] = places[start + wanted.length - 1];
    getSelection().setBaseAndExtent(...places[start], last, at + 1);
}"""


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


@contextlib.contextmanager
def server(folder, disabled=(), python=sys.executable, variables=None, application="jupyterlab"):
    """Serves `folder`/work, with none of the user's own Jupyter settings. Yields the server's info."""
    config, runtime = folder / "config", folder / "runtime"
    for name in ("work", "config/labconfig"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    page_config = {"disabledExtensions": dict.fromkeys(disabled, True)}
    (config / "labconfig/page_config.json").write_text(json.dumps(page_config))
    for name, values in _SETTINGS.items():
        path = config / "lab/user-settings" / f"{name.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    folders = {"JUPYTER_CONFIG_DIR": config, "JUPYTER_RUNTIME_DIR": runtime, "JUPYTER_DATA_DIR": folder / "data"}
    environment = os.environ | folders | (variables or {})
    with socket.create_server(("127.0.0.1", 0)) as free:  # an older server takes port 0 for its own
        port = free.getsockname()[1]
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--LabApp.expose_app_in_browser=True",
    ]
    options += [f"--IdentityProvider.token={secrets.token_hex()}", "--LabApp.extension_manager=readonly"]
    options += ["--JupyterNotebookApp.expose_app_in_browser=True"] * (application == "notebook")
    with (folder / "server.log").open("w") as log:
        command = [python, "-m", application, *options]
        process = subprocess.Popen(command, cwd=folder / "work", env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while "is running at" not in (said := (folder / "server.log").read_text()):
            assert process.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.2)
        info = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
        yield info | {"work": folder / "work", "environment": environment}
    finally:
        process.terminate()
        process.wait(60)


class Lab:
    """One page, with a workspace and a folder of its own. `errors` are those of the browser's console."""

    def __init__(self, browser, info, theme="light", size=(1400, 1100)):
        self._info, self._name = info, secrets.token_hex(4)
        self.folder = info["work"] / self._name
        self.folder.mkdir()
        viewport = {"width": size[0], "height": size[1]}
        permissions = ["clipboard-read", "clipboard-write"]
        self.page = browser.new_context(viewport=viewport, color_scheme=theme, permissions=permissions).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors = []
        self.page.on(
            "console", lambda said: said.type == "error" and self.errors.append(f"{said.text} {said.location}")
        )
        self.page.on("pageerror", lambda error: self.errors.append(str(error.stack)))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(f"{info['url']}lab/workspaces/{self._name}/tree/{self._name}?token={info['token']}")
        self._wait_until_started()

    def close(self):
        self.shut_down_kernels()
        self.page.context.close()

    def shut_down_kernels(self):
        self.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")

    def command(self, name, **args):
        self.page.evaluate("([name, args]) => jupyterapp.commands.execute(name, args).then(() => {})", [name, args])

    def open(self, name, **args):
        self.command("docmanager:open", path=f"{self._name}/{name}", **args)

    def open_tab(self, name):
        self.open(name, factory="Porting Workbench")
        return self.workbench()

    def rename(self, old, new):
        """As the file browser would."""
        rename = "([old, now]) => jupyterapp.serviceManager.contents.rename(old, now).then(() => {})"
        self.page.evaluate(rename, [f"{self._name}/{old}", f"{self._name}/{new}"])

    def menu(self, *labels):
        self.page.locator(".lm-MenuBar-itemLabel", has_text=labels[0]).first.click()
        for label in labels[1:]:
            self.page.locator(".lm-Menu-itemLabel", has_text=re.compile(f"^{re.escape(label)}")).last.click()

    def answer(self, button):
        """Presses a button of JupyterLab's dialog."""
        self.page.locator(".jp-Dialog").get_by_role("button", name=button).click()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(100)

    def write(self, name, text):
        """As an editor in another tab would."""
        save = """([path, content]) =>
            jupyterapp.serviceManager.contents.save(path, {type: 'file', format: 'text', content})"""
        self.page.evaluate(save, [f"{self._name}/{name}", text])

    def notebook(self, *cells, name="test.ipynb"):
        """Opens a new notebook whose first cell loads the magics."""
        made = [nbformat.v4.new_code_cell(text) for text in ("%load_ext porting_kit", *cells)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(nbformat.v4.new_notebook(cells=made, metadata={"kernelspec": kernel}), self.folder / name)
        self.open(name)
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function("jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'")

    def run_all(self):
        """Does not wait for the cells."""
        self.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")

    def restart_kernel(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def cell_text(self, index):
        return self.page.evaluate(f"jupyterapp.shell.currentWidget.model.cells.get({index}).sharedModel.getSource()")

    def set_cell_text(self, index, text):
        cell = f"jupyterapp.shell.currentWidget.model.cells.get({index})"
        self.page.evaluate(f"text => {cell}.sharedModel.setSource(text)", text)

    def save(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")

    def reload(self):
        self.page.reload()
        self._wait_until_started()

    def workbench(self, index=0):
        return Workbench(self.page.locator(".pkw:visible").nth(index))

    def _wait_until_started(self):
        self.page.wait_for_function("window.jupyterapp")
        self.page.evaluate("jupyterapp.restored.then(() => {})")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)


class Workbench:
    def __init__(self, root):
        self.root, self.page = root, root.page
        self.headline, self.why = root.locator(".pkw-headline b"), root.locator(".pkw-why")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def tab(self, name):
        self.root.get_by_role("tab", name=name).click()
        return self.root.get_by_role("tabpanel")

    def card(self, dialect):
        return self.root.locator(f"[data-card={dialect}]")

    def pane(self, dialect):
        return self.root.locator(f"[data-pane={dialect}]")

    def text(self, dialect):
        self.button(f"Copy the {dialect.upper()}").click()
        expect(self.root).to_contain_text(f"Copied the {dialect.upper()}")
        return self.page.evaluate("navigator.clipboard.readText()")

    def line(self, dialect, text):
        """Scrolls until it is drawn: an editor draws only what is near the screen."""
        found, box = self.pane(dialect).locator(".cm-line", has_text=text).first, self.root.locator(".pkw-box")
        box.evaluate("box => box.scrollIntoView({block: 'center'})")
        expect(self.pane(dialect).locator(".cm-line").first).to_be_attached()
        for top in range(0, box.evaluate("box => box.scrollHeight"), 300):
            if found.count():
                break
            box.evaluate(f"box => box.scrollTop = {top}")
            self.page.wait_for_timeout(100)
        assert found.count(), f"the {dialect} pane has no line with {text!r}"
        return found

    def retype(self, dialect, old, new):
        """Selects `old`, which may be part of a line, and types over it."""
        line = self.line(dialect, old)
        line.click(position={"x": 12, "y": 5})
        line.evaluate(_SELECT, old)
        self.page.wait_for_timeout(100)  # the editor learns of a selection from an event
        self.page.keyboard.insert_text(new) if new else self.page.keyboard.press("Delete")

    def verify(self):
        self.page.keyboard.press("Shift+Enter")

    def settle(self, headline):
        """Waits for this headline, and for the run to end."""
        expect(self.headline).to_have_text(headline)
        expect(self.button("Stop")).to_have_count(0)
