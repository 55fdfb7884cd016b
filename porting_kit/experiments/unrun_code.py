"""A run says nothing of code that it never reached. That matters where a port departs from the translation."""

import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from porting_kit import settings
from porting_kit.backends.sycl_compiler import is_in_condition
from porting_kit.compare.tolerance import Tolerance
from porting_kit.engine import targets
from porting_kit.experiments import hidden_edits
from porting_kit.experiments.pair import Pair
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Observation
from porting_kit.source.constants import definitions
from porting_kit.source.files import SourceFile, Sources
from porting_kit.translate.port import Port, port_names
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.line_coverage import Coverage
from porting_kit.verdict.reasons import Code, Reason

Line = tuple[str, int]
Lines = dict[int, tuple[str, ...]]  # the words of each, by its number
_OF_VENDORS = {"nvidia": ("__NVPTX", "__SYCL_CUDA_ARCH"), "amd": ("__AMDG", "__gfx", "__GFX")}


@dataclass(frozen=True)
class Departures:
    """The port's lines that are not the translation's, and the CUDA's lines whose translation the port lacks."""

    port: frozenset[Line]
    original: frozenset[Line]


@dataclass(frozen=True)
class UnrunCode:
    """`written` is the port before any constant was set. With `one_kernel`, only what was launched counts.

    `known_gaps` were found without a run.
    """

    pair: Pair
    translation: Port
    written: Sources
    one_kernel: bool
    known_gaps: tuple[Reason, ...] = ()
    activity: str = "looking at coverage"

    def applies(self, judgement: Judgement, tolerance: Tolerance) -> bool:
        return judgement.passes

    def run(self, judgement: Judgement, tolerance: Tolerance, monitor: Monitor) -> tuple[Departures, ...]:
        """By each way to align the port with the translation. It is enough that one leaves no gap."""
        sides = self.pair.original.parsed.sources, self.translation, self.written
        whole, coverage = departures(*sides), judgement.coverage.get(self.pair.dialect)
        if not coverage or not whole.port:
            return (whole,)
        return whole, departures(*sides, kernels=coverage.function_spans())

    def holds_at_any_tolerance(self, result: tuple[Departures, ...]) -> bool:
        return True

    def interpret(self, result: tuple[Departures, ...], judgement: Judgement, tolerance: Tolerance) -> Judgement:
        coverage, dialect = dict(judgement.coverage), self.pair.dialect
        if self.one_kernel and dialect in coverage and (check := self.pair.program.check):
            coverage[dialect] = coverage[dialect].of_kernels(_kernels(check.runs[0].launched))
        judgement = replace(judgement, coverage=coverage).resting_on(*self._basis(coverage.get(dialect)))
        gaps = [next(self._gaps(found, coverage, judgement), None) for found in result]
        return judgement.qualified(Code.NOT_ALL_TRIED, gap=gaps[-1]) if all(gaps) else judgement

    def _gaps(self, found: Departures, coverage: dict[str, Coverage], judgement: Judgement) -> Iterator[Reason]:
        yield from self.known_gaps
        yield from hidden_edits.in_build(self.pair.original.parsed.sources, self.written)
        if found.port or found.original:
            yield from hidden_edits.suspicions(self.translation.sources, self.written, found.port)
            if judgement.verdict == "close":
                for token in hidden_edits.directed_roundings(self.pair.original.parsed.sources):
                    yield Code.OTHER_ROUNDING(file=token.file, line=token.line)
            yield from self._unchecked_edits(judgement)
            yield from self._unchecked_orders(judgement)
        yield from self._wrong_masks()
        yield from self._unchecked_divergence(found)
        yield from (self._untried_in_sycl if self.pair.dialect == "sycl" else self._untried)(found)
        yield from _unrun(coverage.get(self.pair.dialect), found.port, Code.PORTS_LINE_UNRUN)
        if original := coverage.get(self.pair.original.program.dialect):
            launched = _kernels(self.pair.original.reference.run.launched)
            yield from _unrun(original.of_kernels(launched), found.original, Code.ORIGINALS_LINE_UNRUN)

    @property
    def _architectures(self) -> tuple[str, ...]:
        build = self.pair.build
        return build.code.architectures or (build.device.architecture,) * (build.device.kind == "amd")

    def _basis(self, coverage: Coverage | None) -> Iterator[Reason]:
        if states := list(coverage.lines().values()) if coverage else []:
            partly = [Code.LINES_PARTLY_RUN(count=states.count("partly"))] * ("partly" in states)
            yield Code.LINES_RUN(ran=len(states) - states.count("never"), lines=len(states)).noting(*partly)
        if self._architectures:
            yield Code.ARCHITECTURES_TRIED(architectures=" and ".join(self._architectures))

    def _unchecked_edits(self, judgement: Judgement) -> Iterator[Reason]:
        """A probe at another size will do, if it was checked. So will a user's choice to do without DPC++."""
        check, basis = self.pair.program.check, {own.code: own for own in judgement.basis}
        if Code.NOT_CHECKED not in basis or (Code.SIZES_TRIED in basis and check and self.pair.runs_on_engine):
            return
        if limits := [run.outcome.exceeded for run in check.runs if run.outcome.exceeded] if check else []:
            yield Code.EDITS_UNCHECKED(limit=limits[0])
        elif self.pair.dialect != "sycl" or settings.sycl_enabled():
            yield Code.EDITS_UNCHECKABLE(why=basis[Code.NOT_CHECKED].fields["why"])

    def _unchecked_orders(self, judgement: Judgement) -> Iterator[Reason]:
        """Races that the checker cannot see. Buffers order their own commands, as one in-order queue does."""
        if any(own.code == Code.HAND_OVERS_SAMPLED for own in judgement.basis):
            yield Code.HAND_OVERS_UNTRIED()
        check = self.pair.program.check
        for run in check.runs if check else ():
            has_usm = any(not own.is_sycl_buffer and not own.is_of_library for own in run.allocations)
            if has_usm and {Observation.HOST_TASK_ON_THREAD, Observation.UNORDERED_QUEUES} <= run.observations:
                yield Code.HOST_TASK_HIDES_RACES()

    def _wrong_masks(self) -> Iterator[Reason]:
        """HIP's plain warp functions have none. The engine lets the lanes go on, where a GPU need not."""
        check = self.pair.program.check
        runs = (*self.pair.runs, *(check.runs if check else ()))
        if self.pair.dialect == "cuda" and any(Observation.ABSENT_LANES in run.observations for run in runs):
            yield Code.WRONG_MASK()

    def _unchecked_divergence(self, found: Departures) -> Iterator[Reason]:
        """The translation has said that it is undefined, and only the checker could have cleared it."""
        for note in () if self.pair.runs_on_engine else self.translation.notes:
            if note.id == "divergent-collective" and not found.port:
                yield Code.DIVERGENCE_UNCHECKED(file=note.file, line=note.line)

    def _untried_in_sycl(self, found: Departures) -> Iterator[Reason]:
        """The translation itself asks which GPU it is for, to choose the size of a sub-group."""
        kind = self.pair.build.device.kind
        for token in self.written.tokens:
            vendor = next((name for name, prefixes in _OF_VENDORS.items() if token.text.startswith(prefixes)), kind)
            if is_in_condition(token) and vendor != kind and (token.file, token.line) in found.port:
                yield Code.VENDOR_UNTRIED(file=token.file, line=token.line, macro=token.text)

    def _untried(self, found: Departures) -> Iterator[Reason]:
        macros = targets.architecture_macros(self.written)
        tried = {
            macro.directive
            for macro in macros
            if any(targets.defines(name, macro.text) for name in self._architectures)
        }
        for macro in macros:
            if macro.directive not in tried and found.port:
                yield Code.ARCHITECTURE_UNTRIED(file=macro.file, line=macro.line, macro=macro.text)


def departures(original: Sources, translation: Port, port: Sources, kernels: Collection[Line] = ()) -> Departures:
    """Layout and comments do not count. A line also departs if a constant or a macro that it names does.

    `kernels` are the port's lines of device code, which are then aligned by themselves. So it does not count that they
    have moved past host code, as into a lambda. Their order among themselves still does.
    """
    cuda_names = {ported: name for name, ported in port_names(original, translation.dialect).items()}
    generated = dict(zip(translation.sources.files, translation.line_maps, strict=True))
    # A port of the user's may keep the CUDA's names for its files, or end them in .cpp.
    by_name = {cuda_names.get(file.name, ""): file for file in generated}
    by_name = {re.sub(r"\.cu$", ".cpp", name): file for name, file in by_name.items()} | by_name
    by_name |= {file.name: file for file in generated}
    added, dropped, kept = set[Line](), dict[SourceFile, set[int]](), set[SourceFile]()
    for file in port.files:
        before = translation.sources.main if file is port.main else by_name.get(file.name, SourceFile("", ""))
        gone, new = _changed_lines(_lines(before), lines := _lines(file))
        if own := {number: words for number, words in lines.items() if (file.name, number) in kernels}:
            gone, in_kernels = _changed_lines(_lines(before), own)
            new = new - own.keys() | in_kernels
        added |= {(file.name, line) for line in new}
        dropped[before] = gone
        kept.add(before)
    dropped |= {file: set(_lines(file)) for file in generated.keys() - kept}
    lacking = {
        (cuda_names[file.name], origin)
        for file, gone in dropped.items()
        for line in (gone if file.name in cuda_names else ())
        if (origin := generated[file][line - 1])
    }
    names = {
        token.text for token in port.tokens if token.previous.text == "define" and (token.file, token.line) in added
    }
    names |= {define.partition("=")[0] for define in _defines(port) ^ _defines(translation.sources)}
    known = {(one.name.text, *one.value.words) for one in definitions(translation.sources.files)} if added else set()
    for constant in definitions(port.files) if added else ():
        if (constant.name.text, *constant.value.words) not in known or not names.isdisjoint(constant.uses):
            names.add(constant.name.text)
    added |= {(token.file, token.line) for token in port.tokens if token.text in names}
    return Departures(frozenset(added), frozenset(lacking))


def _defines(sources: Sources) -> set[str]:
    return {*sources.defines, *(define for options in sources.own_options for define in options.defines)}


def _lines(file: SourceFile) -> Lines:
    lines: Lines = {}
    for token in file.tokens:
        lines[token.line] = (*lines.get(token.line, ()), token.text)
    return lines


def _changed_lines(before: Lines, after: Lines) -> tuple[set[int], set[int]]:
    old, new = (list(lines.items()) for lines in (before, after)) if before != after else ([], [])
    matcher = difflib.SequenceMatcher(None, [words for _, words in old], [words for _, words in new], autojunk=False)
    gone, added = set[int](), set[int]()
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        hunks = old[start:end], new[new_start:new_end]
        if len({tuple(word for _, words in hunk for word in words) for hunk in hunks}) > 1:
            gone |= {number for number, _ in hunks[0]}
            added |= {number for number, _ in hunks[1]}
    return gone, added


def _unrun(coverage: Coverage | None, lines: frozenset[Line], code: Code) -> Iterator[Reason]:
    for (file, line), state in coverage.lines().items() if coverage and lines else ():
        if state != "ran" and (file, line) in lines:
            yield code(
                file=file, line=line, what="never ran" if state == "never" else "has a branch that was never taken"
            )


def _kernels(launched: dict[str, tuple[int, int]]) -> set[str]:
    return {re.split(r"<|:\d", name)[0] for name in launched}
