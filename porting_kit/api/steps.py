"""What verifying a program and verifying one kernel have in common."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from porting_kit.errors import InputError
from porting_kit.source import files
from porting_kit.source.parse import Parsed, parse, parse_hip
from porting_kit.translate import targets_of
from porting_kit.verify import hardware, options, standalone_check, watching
from porting_kit.verify.session import Session
from porting_kit.verify.subject import Subject
from porting_kit.view.checks import Check
from porting_kit.view.report import Report


def parsed(sources: files.Sources, dialect: str = "cuda") -> Parsed:
    with watching.current().monitoring() as monitor:
        return (parse_hip if dialect == "hip" else parse)(sources, monitor)


def check(original: str, dialect: str | None, subject_for: Callable[[options.Options], Subject], **given: Any) -> Check:
    """Of the original by default. Only the port that is to be checked is made."""
    dialect = dialect or original
    is_port = dialect in targets_of(original)
    chosen = options.Options.checked(original, to=dialect if is_port else "sycl", **given)
    subject = subject_for(chosen if is_port else replace(chosen, targets=()))
    sources = subject.sources_in(dialect)
    return Check(
        standalone_check.check_alone(subject.complete(sources), dialect, subject.invocation, subject.link_flags),
        sources,
    )


def verify(subject: Subject, chosen: options.Options) -> Report:
    watcher = watching.current()
    if chosen.against and any(device.dialect == "cuda" for device in chosen.devices):
        raise InputError(
            f"the original does not run, since {chosen.against.name} takes its place. Name no device for it"
        )
    dialects = [*(() if chosen.against else (subject.dialect,)), *subject.ports]
    with (
        watcher.monitoring() as monitor,
        hardware.placed(chosen.devices, dialects, chosen.cluster, monitor, watcher.first_worker) as placement,
    ):
        return Report(Session(subject, chosen, placement, monitor, watcher.show).run())
