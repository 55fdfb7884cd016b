"""Answers the view's requests. Each runs on a thread of its own, so that none waits for another or for a cell.

A request is `{ticket, type, ...}`. It gets any number of `{ticket, update}`, and then `{ticket, result}` or
`{ticket, error}`. extension/src/model/channel.ts has the types.
"""

import socket
import threading
import uuid
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from porting_kit.compare.tolerance import Tolerance
from porting_kit.errors import InputError, PortingError, Stopped
from porting_kit.monitor import Monitor, Progress
from porting_kit.verify import hardware, options
from porting_kit.verify.results import Results, rejudged
from porting_kit.view import diagnostics, differences
from porting_kit.view.plain import plain
from porting_kit.view.report import Report
from porting_kit.workbench import attempts, command, file_requests, interrupts, replies
from porting_kit.workbench.attempts import Attempt
from porting_kit.workbench.bench import Bench, Write
from porting_kit.workbench.command import Controls
from porting_kit.workbench.replies import Message

Send = Callable[[Message], None]

_FOLLOW_SECONDS = 0.2


class Channel:
    def __init__(self, shell: InteractiveShell, send: Send) -> None:
        self._shell, self._send = shell, send

    def receive(self, request: Message) -> None:
        threading.Thread(target=self._answer, args=(request,), daemon=True).start()

    def _answer(self, request: Message) -> None:
        def update(news: Message) -> None:
            self._send({"ticket": request["ticket"], "update": news})

        handlers = {"read": self._read, "save": self._save, "verify": self._verify, "stop": self._stop}
        handlers |= {"locate": self._locate, "follow": self._follow}
        handlers |= {"judge": self._judge, "map": self._map, "devices": self._devices}
        self._send({"ticket": request["ticket"]} | replies.reply(lambda: handlers[request["type"]](request, update)))

    def _read(self, request: Message, _: Send) -> Message:
        return file_requests.read(request, Path(self._shell.starting_dir))

    def _save(self, request: Message, _: Send) -> Message:
        return {"stamp": self._bench(request["source"]).save(Write(**request["write"]))}

    def _verify(self, request: Message, update: Send) -> Message:
        def on_progress(progress: Progress) -> None:
            update({"download": None if progress.finished else asdict(progress)})

        source, controls, run = request["source"], request["controls"], request["run"]
        source = self._with_controls(source, controls) if controls else source
        owner = _owner(run, source)
        attempt = Attempt(self._bench(source), owner, lambda now: update({"report": now.data()}), on_progress, run)
        update({"line": source["line"], "run": attempt.id})
        try:
            with interrupts.setting(attempt.stop):
                attempt.run(self._shell.user_ns)
        except PortingError as error:
            if attempt.results is None and not isinstance(error, Stopped):
                failure = {"message": str(error), "diagnostics": diagnostics.located("cuda", str(error))}
                return {"failure": plain(failure) | {"controls": attempt.origin()["controls"]}}
            if attempt.results is None or not isinstance(error, Stopped):
                raise
        return {"bundle": attempt.bundle()}

    def _locate(self, request: Message, _: Send) -> Message:
        """Where a report's files are, and whether its run, or one in its place, is still going."""
        latest = attempts.latest(request["run"], request["cell"])
        if not latest or not latest.bench:
            return {"live": None, "latest": None, "running": False}
        live = {"folder": str(latest.bench.working_folder), "host": socket.gethostname()}
        return {"live": live, "latest": latest.id, "running": not latest.ended.is_set()}

    def _follow(self, request: Message, update: Send) -> Message:
        """Reports on a run that another page, or an earlier load of this one, has started."""
        attempt, shown = attempts.find(request["run"]), None
        while attempt and not attempt.ended.wait(_FOLLOW_SECONDS):
            if attempt.results is not shown:
                shown = attempt.results
                update({"report": attempt.data()})
        if not attempt or attempt.results is None:
            raise Stopped("stopped")
        return {"bundle": attempt.bundle()}

    def _stop(self, request: Message, _: Send) -> Message:
        if attempt := attempts.find(request["run"]):
            attempt.stop.set()
        return {"found": attempt is not None}

    def _judge(self, request: Message, _: Send) -> Message:
        results, earlier = attempts.results_of(request["run"]), attempts.find(request["run"])
        with interrupts.setting(stop := threading.Event()):  # it may make experiments
            judged = rejudged(results, _tolerance(results, request), Monitor(stop=stop))
        bench = line = None
        if earlier and earlier.bench and request["source"]:
            tolerances = {name: request[name] for name in ("rtol", "atol")}
            bench = earlier.bench.with_tolerance(**tolerances)
            current = asdict(command.controls_of(self._bench(request["source"]).given))
            line = self._with_controls(request["source"], current | tolerances)["line"]
        attempt = Attempt(bench, _owner(request["run"], request["source"]), lambda _: None)
        attempt.show(judged)
        attempt.ended.set()
        shown = self._shell.user_ns.get("_report")
        if isinstance(shown, Report) and shown._results is results:
            self._shell.user_ns["_report"] = Report(judged)
        return {"bundle": attempt.bundle(), "line": line}

    def _map(self, request: Message, _: Send) -> Message:
        chosen = {name: request[name] for name in ("dialect", "buffer", "columns", "window")}
        return differences.error_map(attempts.results_of(request["run"]), **chosen)

    def _devices(self, request: Message, _: Send) -> Message:
        with hardware.available(self._bench(request["source"]).cluster(self._shell.user_ns), Monitor()) as found:
            return {"devices": hardware.table(found)}

    def _bench(self, source: Message) -> Bench:
        variables = {} if source["in_tab"] else self._shell.user_ns
        return Bench(command.expanded(source["line"], variables), source["body"], source["in_tab"])

    def _with_controls(self, source: Message, controls: Message) -> Message:
        old, new = command.controls_of(self._bench(source).given), Controls(**controls)
        return source | {"line": command.with_controls(source["line"], old, new)}


def _owner(run: str | None, source: Message | None) -> str:
    if source and source["in_tab"]:
        return "tab"  # which has the kernel to itself
    cell = (source or {}).get("cell", "")
    earlier = attempts.latest(run, cell)
    return earlier.owner if earlier else f"{cell} {uuid.uuid4().hex}"


def _tolerance(results: Results, request: Message) -> Tolerance:
    def number(name: str) -> float | None:
        try:
            return float(request[name]) if request[name] else None
        except ValueError:
            raise InputError(f"{name} must be a number such as 1e-4, not {request[name]!r}") from None

    checked = options.Options.checked(rtol=number("rtol"), atol=number("atol")).tolerance
    return replace(results.tolerance, rtol=checked.rtol, atol=checked.atol)
