"""The result of a verification."""

import math
import uuid
import weakref
from dataclasses import asdict, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from porting_kit.compare.timings import Timing
from porting_kit.compare.tolerance import DEFAULT_TOLERANCES
from porting_kit.recording.journal import Run
from porting_kit.resources.compiled import Usage
from porting_kit.resources.roofline import Bound
from porting_kit.source.notes import Note
from porting_kit.verdict.buffers import COLUMNS
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.levels import PASSING, Verdict
from porting_kit.verify.results import Results
from porting_kit.view import checks, compiled, diagnostics, differences, html, panes, rooflines
from porting_kit.view.plain import frame, plain

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
MIME_TYPE = f"application/vnd.porting-kit.report.v{FORMAT_VERSION}+json"
_MOST_OUTPUT = 8000
_MOST_ROWS, _MOST_LINES = 300, 5000
_UNREPORTED = ("port_kernel", "departure")  # of a diagnosis

# The reports that a notebook has shown, so that their views can ask for more.
SHOWN = weakref.WeakValueDictionary[str, "Report"]()


class Report:
    """Verdicts, and the evidence for them. In a notebook it shows itself."""

    def __init__(self, results: Results) -> None:
        self._results = results

    @property
    def ok(self) -> bool:
        """Whether every port is identical or close."""
        verdicts = self.verdicts
        return verdicts.keys() >= self._results.ports.keys() and set(verdicts.values()) <= PASSING

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {name: judgement.verdict for name, judgement in self._judgements.items()}

    @property
    def reasons(self) -> dict[str, str]:
        return {name: str(judgement.reason) for name, judgement in self._judgements.items()}

    @property
    def reason_codes(self) -> dict[str, list[str]]:
        """What a script should test in place of a reason's wording. The outermost code comes first."""
        return {name: [code.id for code in judgement.reason.codes] for name, judgement in self._judgements.items()}

    @cached_property
    def buffers(self) -> "pd.DataFrame":
        return frame(self._buffer_rows(), ["dialect", *COLUMNS])

    @cached_property
    def timings(self) -> "pd.DataFrame":
        return frame([asdict(timing) for timing in self._results.timings], [field.name for field in fields(Timing)])

    @cached_property
    def notes(self) -> "pd.DataFrame":
        return frame(self._note_rows(), ["dialect", *(field.name for field in fields(Note))])

    @cached_property
    def findings(self) -> "pd.DataFrame":
        """The checker's faults in the HIP that the CUDA does not have; or with `check=True`, all of both."""
        return checks.findings_frame(self._findings())

    @property
    def basis(self) -> dict[str, list[str]]:
        """What each pass rests on: inputs, sizes, checks, lines and architectures."""
        return {
            name: list(map(str, judgement.basis)) for name, judgement in self._judgements.items() if judgement.passes
        }

    @cached_property
    def coverage(self) -> "pd.DataFrame":
        """Whether each line of device code `ran`, ran `partly`, or `never` did."""
        return frame(self._coverage_rows(), ["dialect", "file", "line", "state"])

    @property
    def counterexamples(self) -> dict[str, "Report"]:
        """For each port that fails a probe, the report on that input."""
        return {
            name: Report(replace(self._results, reference=failed.reference, judgements={name: failed}))
            for name, judgement in self._judgements.items()
            if (failed := judgement.counterexample)
        }

    @cached_property
    def traffic(self) -> "pd.DataFrame":
        return checks.traffic_frame(self._results.check_results)

    @property
    def diagnoses(self) -> dict[str, dict[str, Any]]:
        """Where each port that is different first goes wrong."""
        return {
            dialect: {name: value for name, value in asdict(diagnosis).items() if name not in _UNREPORTED}
            for dialect, diagnosis in sorted(self._results.diagnoses.items())
        }

    @cached_property
    def resources(self) -> "pd.DataFrame":
        """What each kernel takes on each architecture of `arch`."""
        kernel, *others = (field.name for field in fields(Usage))
        return frame(compiled.rows(self._results.compiled), [kernel, "architecture", *others])

    @cached_property
    def costs(self) -> "pd.DataFrame":
        """With `cost`, each kernel's bytes and operations in all its launches, and a lower bound on their time."""
        return frame([asdict(bound) for bound in self._results.bounds], [field.name for field in fields(Bound)])

    @cached_property
    def assembly(self) -> dict[str, str]:
        """PTX, or AMD's assembly, by architecture."""
        found = self._results
        return {result.architecture: compiled.listing(result, found) for result in found.compiled if result.assembly}

    @cached_property
    def arrays(self) -> dict[str, dict[str, NDArray[Any]]]:
        """The last contents of each buffer, read-only, by dialect and by its name in the original."""
        buffers = self._results.reference.buffers if self._results.reference else []
        elements = {buffer.allocation.name: buffer.element for buffer in buffers}
        outputs = {self._results.dialect: {buffer.allocation.name: buffer.allocation for buffer in buffers}}
        outputs |= {dialect: judgement.outputs for dialect, judgement in self._judgements.items()}

        def shaped(name: str, array: NDArray[Any]) -> NDArray[Any]:
            shape = self._results.shapes.get(name)
            return array.reshape(shape) if shape is not None and math.prod(shape) == array.size else array

        def typed(dialect: str, name: str, contents: NDArray[Any]) -> NDArray[Any]:
            run = self._judgements[dialect].run if dialect in self._judgements else None
            return elements[name].array(elements[name].as_original(contents, run) if run else contents)

        return {
            dialect: {
                name: shaped(name, typed(dialect, name, allocation.contents))
                for name, allocation in found.items()
                if allocation.contents is not None
            }
            for dialect, found in outputs.items()
        }

    @property
    def stdout(self) -> dict[str, str]:
        """What each program printed. Its clocks were scripted, so any times in it mean nothing."""
        return {dialect: run.stdout for dialect, run in self._runs.items()}

    @property
    def stderr(self) -> dict[str, str]:
        """What each program wrote to stderr."""
        return {dialect: run.stderr for dialect, run in self._runs.items()}

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data, in the format that docs/reference.md describes."""
        found, reference = self._results, self._results.reference
        set_aside = reference.texts["stdout"].set_aside() if reference and reference.texts else []
        rows = sorted(self._buffer_rows(), key=lambda row: row["verdict"] in PASSING)
        data = {
            "format": FORMAT_VERSION,
            **({"original": found.dialect} if found.dialect != "cuda" else {}),
            "ok": self.ok,
            "verdicts": self.verdicts,
            "reasons": self.reasons,
            "reason_codes": self.reason_codes,
            "basis": self.basis,
            "unfinished": {
                name: {"verdict": judgement.verdict, "reason": str(judgement.reason)}
                for name, judgement in found.unfinished.items()
                if name not in found.judgements
            },
            "coverage": self._coverage_rows()[:_MOST_LINES],
            "activity": found.activity_in_full,
            "platforms": {
                dialect: asdict(platform) | {"evidence": compiled.evidence(found, dialect)}
                for dialect, platform in found.platforms.items()
            },
            "diagnoses": self.diagnoses,
            **checks.stored(found.check_results),
            "findings": self._findings(),
            "compiled": compiled.stored(found.compiled),
            "resources": compiled.rows(found.compiled)[:_MOST_ROWS],
            **({"costs": rooflines.stored(found.bounds)} if found.bounds else {}),
            "tolerance": asdict(found.tolerance)
            | {"defaults": {f"float{8 * size}": value for size, value in DEFAULT_TOLERANCES.items()}},
            "files": panes.files(found),
            "args": list(found.args),
            "constants": [asdict(constant) for constant in found.constants],
            "notes": self._note_rows(),
            "buffers": rows[:_MOST_ROWS],
            "buffers_left_out": max(0, len(rows) - _MOST_ROWS),
            "maps": differences.stored_maps(found),
            "diagnostics": [
                diagnostic
                for dialect, text in sorted(found.build_errors.items())
                for diagnostic in diagnostics.located(dialect, text)
            ],
            "timings": [asdict(timing) for timing in found.timings],
            "overheads": [asdict(overhead) for overhead in found.overheads],
            "stdout": {dialect: _shortened(text) for dialect, text in self.stdout.items()},
            "stderr": {dialect: _shortened(text) for dialect, text in self.stderr.items()},
            "stdout_diff": {
                dialect: judgement.shown.stdout_diff
                for dialect, judgement in self._judgements.items()
                if judgement.shown.stdout_diff
            },
            "set_aside": [asdict(words) for words in set_aside[:_MOST_ROWS]],
            "remarks": list(found.all_remarks),
            "suggested_calls": found.suggested_calls,
        }
        return plain(data)  # type: ignore[no-any-return]

    def to_html(self) -> str:
        """One self-contained page, with no script in it."""
        return html.page(self.to_dict())

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        data, run = self.to_dict(), uuid.uuid4().hex
        SHOWN[run] = self
        # The workbench's panes take the original to be CUDA.
        for_workbench = {MIME_TYPE: data | {"run": run}} if self._results.dialect == "cuda" else {}
        return {**for_workbench, "text/html": html.fragment(data), "text/plain": repr(self)}

    def __repr__(self) -> str:
        lines = [f"{name}: {judgement.verdict}: {judgement.reason}" for name, judgement in self._judgements.items()]
        for name, diagnosis in self._results.diagnoses.items():
            lines += [f"{name}: {text}" for text in (diagnosis.text, *diagnosis.hints) if text]
        lines += [str(fault) for result in self._results.check_results for fault in result.faults]
        return "\n".join([*lines, *(f"{name}: {doing}" for name, doing in self._results.activity_in_full.items())])

    @property
    def _judgements(self) -> dict[str, Judgement]:
        return dict(sorted(self._results.judgements.items(), key=lambda item: (item[0] == "numpy", item[0])))

    @property
    def _runs(self) -> dict[str, Run]:
        reference = self._results.reference
        ports = {dialect: judgement.run for dialect, judgement in self._judgements.items() if judgement.run}
        return ({self._results.dialect: reference.run} if reference else {}) | ports

    def _buffer_rows(self) -> list[dict[str, Any]]:
        return [
            {"dialect": dialect} | {column: getattr(row, column) for column in COLUMNS}
            for dialect, judgement in self._judgements.items()
            for row in judgement.shown.buffers
        ]

    def _findings(self) -> list[dict[str, Any]]:
        checked = checks.stored(self._results.check_results)["findings"]
        places = {(row["dialect"], row["file"], row["line"], row["kind"]) for row in checked}
        own = ((name, fault) for name, judgement in self._judgements.items() for fault in judgement.faults)
        return [*checked, *(checks.finding(name, fault) for name, fault in own if (name, *fault.key[:3]) not in places)]

    def _coverage_rows(self) -> list[dict[str, Any]]:
        """The lines that did not run come first."""
        sides = {name: own for judgement in self._judgements.values() for name, own in judgement.coverage.items()}
        rows = [
            {"dialect": dialect, "file": file, "line": line, "state": state}
            for dialect, coverage in sides.items()
            for (file, line), state in coverage.lines().items()
        ]
        return sorted(rows, key=lambda row: row["state"] == "ran")

    def _note_rows(self) -> list[dict[str, Any]]:
        return [
            {"dialect": dialect} | asdict(note) for dialect, port in self._results.ports.items() for note in port.notes
        ]


def _shortened(text: str) -> str:
    if len(text) <= _MOST_OUTPUT:
        return text
    return (
        f"{text[: _MOST_OUTPUT // 2]}\n[{len(text) - _MOST_OUTPUT} characters left out]\n{text[-_MOST_OUTPUT // 2 :]}"
    )
