"""What the vendors' compilers said, as a report shows it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from porting_kit.resources.compiled import Compiled
from porting_kit.verify.results import Results

_MOST_INSTRUCTIONS = 3000
_VENDORS = {"cuda": "NVIDIA", "hip": "AMD"}
_GPUS = {"nvidia": "an NVIDIA GPU", "amd": "an AMD GPU", "intel": "an Intel GPU"}


def rows(results: Sequence[Compiled]) -> list[dict[str, Any]]:
    found = [{"architecture": result.architecture} | asdict(usage) for result in results for usage in result.kernels]
    return sorted(found, key=lambda row: row["kernel"])


def stored(results: Sequence[Compiled]) -> list[dict[str, Any]]:
    """The assembly is in stretches that came from one source line."""
    found = []
    for result in results:
        stretches: list[dict[str, Any]] = []
        for instruction in result.assembly[:_MOST_INSTRUCTIONS]:
            if not stretches or (stretches[-1]["file"], stretches[-1]["line"]) != (instruction.file, instruction.line):
                stretches.append({"file": instruction.file, "line": instruction.line, "text": instruction.text})
            else:
                stretches[-1]["text"] += f"\n{instruction.text}"
        facts = {name: getattr(result, name) for name in ("architecture", "dialect", "compiler", "status", "message")}
        found.append(facts | {"assembly": stretches, "left_out": max(0, len(result.assembly) - _MOST_INSTRUCTIONS)})
    return found


def listing(result: Compiled, found: Results) -> str:
    """The assembly, with each source line as a comment above what it became."""
    sources = found.sources if result.dialect == found.dialect else found.ports[result.dialect].sources
    texts, lines, place = {file.name: file.text.split("\n") for file in sources.files}, [], ("", 0)
    for line in result.assembly:
        if line.line and (line.file, line.line) != place:
            lines.append(
                f"// {line.file}:{line.line}: {''.join(texts.get(line.file, [])[line.line - 1 :][:1]).strip()}"
            )
        place = line.file, line.line
        lines.append(line.text)
    return "\n".join(lines)


def evidence(found: Results, dialect: str) -> str:
    """What a verdict rests on, so that having compiled for a GPU is never taken for having run on one."""
    platform = found.platforms[dialect]
    on_cpu = "the CPU" if dialect == "sycl" else "the CPU engine"
    ran = f"run on {_GPUS.get(platform.id.partition(':')[0], on_cpu)}"
    ran += f", as saved in {platform.saved_in}" * bool(platform.saved_in)
    judgement = found.judgements.get(dialect)
    if not (found.reference if dialect == found.dialect else judgement and judgement.run):
        ran = "not run" if judgement or dialect not in found.activity else ""
    built = ", ".join(
        result.architecture for result in found.compiled if result.dialect == dialect and result.status == "compiled"
    )
    return ", ".join(filter(None, [built and f"compiled by {_VENDORS[dialect]}'s compiler for {built}", ran]))
