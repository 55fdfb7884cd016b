"""Run a compiler, and turn its failure into an error that speaks of the user's lines."""

import contextvars
import os
import re
import signal
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from porting_kit import features, settings
from porting_kit.errors import BuildError, SourceError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.toolchains.cache import disk_full
from porting_kit.toolchains.process import Limits, Outcome, run_process

T = TypeVar("T")

_BUILD_SECONDS = 600
# These would let a toolkit or environment that happens to be on the machine change a build.
_FOREIGN = re.compile(r"CPATH|C(PLUS)?_INCLUDE_PATH|(LD_)?LIBRARY_PATH|LD_PRELOAD|CCC_.*|ICP?XCFG|(CUDA|HIP|ROCM)_PATH")
_DIAGNOSTIC = re.compile(r"(?P<file>[^\n]+?):(?P<line>\d+):\d+: (?P<kind>(?:fatal )?error|note|warning): (?P<text>.*)")
_NVCC_PLACE = re.compile(r"^([^\n]+?)\((\d+)\): (?:catastrophic )?(?=error)", re.MULTILINE)
_UNDEFINED = re.compile(r"undefined (?:reference to `|symbol: )(.*?)'?$", re.MULTILINE)
_CUDA_NAME = re.compile(
    r"(undeclared identifier|unknown type name|no template named) '(cuda[A-Z]|__[a-z]|tex(ture|\dD|Cube)|surf\dD|nvtx)"
    r"|'(cu[a-z_]|thrust/|cub/|nv|mma\.h|helper_)[^']*' file not found"
)
_OF_HIP = re.compile(rf"hip({features.PREFIXES})?[A-Z]\w+$")
_LAUNCH_IN_KERNEL = re.compile(r"to __global__ function .*(in|from) (__global__|__device__)")
_RUNTIME_IN_KERNEL = re.compile(r"call to 'cuda\w+'.*__host__ function from __(global|device)__")
_UNUSUAL_CHILD = "device code can name a kernel only in CUDA, and in a launch that is written in one piece"
_NO_ROOM = re.compile(r"(No space left on device|Disk quota exceeded)'?$", re.MULTILINE)
_KILLED = re.compile(r"unable to execute command: (Killed|Terminated)$", re.MULTILINE)
_MOST_ERRORS = 10
# A compiler makes millions of small allocations. With huge pages, and a heap that grows in large steps, clang takes
# about a seventh less time. A C library ignores the settings that it does not know.
_MALLOC = {"hugetlb": 1, "top_pad": 64 << 20, "mmap_threshold": 32 << 20, "tcache_count": 1000}
_TUNED = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items())}


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _FOREIGN.fullmatch(name)} | {"LC_ALL": "C"}


def run_tool(
    command: Sequence[str | Path], cwd: Path, monitor: Monitor, environment: Mapping[str, str] | None = None
) -> str:
    """Returns the tool's stdout. The user's files must be named by relative paths, and only they."""
    return _finished(command, cwd, monitor, environment).stdout.decode(errors="surrogateescape")


def tool_log(
    command: Sequence[str | Path], cwd: Path, monitor: Monitor, environment: Mapping[str, str] | None = None
) -> str:
    """As `run_tool`, for one that reports on stderr."""
    return _finished(command, cwd, monitor, environment).stderr.decode(errors="replace")


def _finished(
    command: Sequence[str | Path], cwd: Path, monitor: Monitor, environment: Mapping[str, str] | None
) -> Outcome:
    limits = Limits(_BUILD_SECONDS, max(settings.memory_limit(), 4 << 30), 256 << 20)
    outcome = run_process(
        command, monitor, limits, cwd=cwd, env={**_TUNED, **clean_environment(), **(environment or {})}
    )
    if outcome.exceeded:
        raise BuildError(f"the compiler was stopped at its {outcome.exceeded} limit")
    if outcome.status != 0:
        log = outcome.stderr.decode(errors="replace")
        # Neither says anything of the program.
        if _NO_ROOM.search(log):
            raise disk_full()
        if outcome.status in {-signal.SIGKILL, -signal.SIGTERM} or _KILLED.search(log):
            raise ToolchainError(f"{Path(command[0]).name} was killed from outside, as when memory runs short")
        is_placed = any("error" in found["kind"] for found in _DIAGNOSTIC.finditer(log))
        raise (SourceError if is_placed else BuildError)(explain(log, cwd))
    return outcome


def side_by_side(jobs: Iterable[Callable[[], T]], at_once: int | None = None) -> list[T]:
    context = contextvars.copy_context()  # on a Dask worker, it holds the client's limits
    with ThreadPoolExecutor(at_once or settings.cores()) as pool:
        return list(pool.map(lambda job: context.copy().run(job), jobs))


def explain(log: str, cwd: Path) -> str:
    """A compiler's errors, each at the line of the user's that led to it and followed by that line."""
    errors: list[list[re.Match[str]]] = []
    for found in _DIAGNOSTIC.finditer(_NVCC_PLACE.sub(r"\1:\2:0: ", log)):
        if found["kind"] != "note":
            errors.append([])
        if errors:
            errors[-1].append(found)
    messages = [_locate(chain, cwd) for chain in errors if "error" in chain[0]["kind"]]
    # Errors deep in a library follow from one that was placed.
    messages = [message for message in messages if not message.startswith("error: ")] or messages
    messages += [
        f"error: the CPU engine does not have {name}"
        if _OF_HIP.match(name)
        else f"error: `{name}` is used but never defined. Is a source file missing?"
        for name in _UNDEFINED.findall(log)
    ]
    return "\n".join(list(dict.fromkeys(messages))[:_MOST_ERRORS]) or log.strip()[-4000:] or "the compiler failed"


def _locate(chain: list[re.Match[str]], cwd: Path) -> str:
    text = chain[0]["text"]
    if _CUDA_NAME.search(text) and chain[0]["file"].endswith((".hip", ".sycl.cpp")) and re.search("'cuda", text):
        text += " (this is CUDA's name, and has not been ported)"
    elif _CUDA_NAME.search(text):
        text += " (if this is part of CUDA or of its libraries, porting-kit does not support it yet)"
    if any(_LAUNCH_IN_KERNEL.search(match["text"]) for match in chain):
        return _placed(_UNUSUAL_CHILD, chain, cwd)
    reasons = [note["text"] for note in chain[1:] if note["text"].startswith("candidate")]
    if len(reasons) == 1:
        text += f" ({reasons[0]})"
    if _RUNTIME_IN_KERNEL.search(text):
        text = "a kernel calls the runtime here, and only the host can make this call"
    return _placed(text, chain, cwd)


def _placed(text: str, chain: list[re.Match[str]], cwd: Path) -> str:
    for found in chain:
        path = Path(found["file"])
        if not path.is_absolute() and (cwd / path).is_file():
            lines = (cwd / path).read_text(errors="replace").split("\n")
            quoted = "".join(lines[int(found["line"]) - 1 :][:1]).strip()[:200]
            quoted = re.sub(r"PK_CHILD_LAUNCH\((.*)\)", r"\1", quoted)  # see source/child_launches.py
            return f"{path}:{found['line']}: error: {text}\n    {quoted}"
    return f"error: {text}"
