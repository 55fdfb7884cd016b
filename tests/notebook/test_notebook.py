"""The magics, in a real kernel."""

import time
from html.parser import HTMLParser
from pathlib import Path

import nbclient
import nbformat

import porting_kit as pk
from porting_kit.view.report import MIME_TYPE

ROOT = Path(__file__).parents[2]
HANGS = "__global__ void spin(volatile int *x) { *x = 1; while (*x) {} }\n"
HANGS += "int main() { int *x; cudaMalloc(&x, 4); spin<<<1, 1>>>(x); cudaDeviceSynchronize(); }"


def reports(outputs):
    return [output["data"][MIME_TYPE] for output in outputs if MIME_TYPE in output.get("data", {})]


def test_the_tour_runs_and_saves_its_verdicts(tmp_path, monkeypatch):
    monkeypatch.delenv("PORTING_KIT_PROBES")
    notebook = nbformat.read(ROOT / "notebooks/tour.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=900)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    whole, broken, snippet, call = reports(outputs)
    assert whole["ok"] and [row["dialect"] for row in whole["timings"]] == ["cuda", "hip", "sycl"]
    assert broken["verdicts"] == {"hip": "different"}
    assert 'rows.kernels["row_sums<float>"]' in snippet["suggested_calls"]
    assert call["ok"] and "numpy" in call["verdicts"]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "agrees with NumPy: True" in printed and "allclose: True" in printed


def test_the_panes_come_first_and_a_file_takes_options(kernel, tmp_path):
    (tmp_path / "my file.cu").write_text('int main(int, char **argv) { printf("%s %d", argv[1], N); }')
    reply, outputs = kernel.run('%port "my file.cu" mine --to hip -DN=4 -- --flag')
    assert reply["status"] == "ok"
    first, *_, last = reports(outputs)
    assert first["verdicts"] == {} and first["files"].keys() == {"cuda", "hip"}
    assert last["verdicts"] == {"hip": "identical"} and last["stdout"]["hip"] == "--flag 4"
    assert kernel.value("type(mine).__name__, _report.ok") == "('Program', True)"


def test_mistakes_are_told_without_a_traceback(kernel):
    reply, _ = kernel.run("%%port\nint main() {\n    oops;\n}")
    assert reply["traceback"] == ["cell.cu:3: error: use of undeclared identifier 'oops'", "    oops;"]
    assert kernel.run("%%port --nonsense\nint main() {}")[0]["ename"] == "UsageError"
    assert "no such file" in kernel.run("%port missing.cu")[0]["evalue"]


def test_the_kernel_outlives_a_crash_and_an_interrupt(kernel):
    _, outputs = kernel.run("%%port --to hip\nint main() { *(volatile int *)8 = 1; }")
    assert "SIGSEGV" in reports(outputs)[-1]["reasons"]["hip"]

    request = kernel.client.execute(f"%%port --to hip --timeout 600\n{HANGS}", stop_on_error=False)
    deadline = time.monotonic() + 300
    while not (running := kernel.programs()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    kernel.manager.interrupt_kernel()
    reply = kernel.client.get_shell_msg(timeout=60)
    assert (reply["parent_header"]["msg_id"], reply["content"]["ename"]) == (request, "KeyboardInterrupt")
    assert not any(program.is_running() for program in running)
    assert kernel.value("6 * 7") == "42"


def test_what_a_user_wrote_stays_text():
    attack = "</pre></style><script>alert(1)</script><img src=x onerror=alert(1)>"
    program = pk.loads(f'// {attack}\nint main() {{ puts("{attack}"); }}', name='"><img src=x>.cu')
    port = program.translate("hip").code.replace('puts("', 'puts("<b>')
    tags, texts = set(), []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)

        def handle_data(self, text):
            texts.append(text)

    report = program.verify(to="hip", hip=port)
    Reader().feed(report.to_html())
    assert report.verdicts == {"hip": "different"}
    assert not tags & {"script", "img"} and "".join(texts).count(attack) >= 6


def test_every_line_of_a_port_written_by_hand_is_shown():
    port = "#include <hip/hip_runtime.h>\nint main() { puts(FIRST); }"
    report = pk.loads('\nint main() { puts("a"); }').verify(to="hip", hip=port)
    assert all(word in report.to_html() for word in ("hip_runtime.h", "FIRST"))
