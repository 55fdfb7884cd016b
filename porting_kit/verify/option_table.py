"""Every option, once. The commands and the magics make their parsers from this, and Python takes its defaults."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from porting_kit.backends.base import DEFAULT_TIMEOUT
from porting_kit.errors import InputError

PROBES = ("mixed", "wide", "edges", "sizes")


@dataclass(frozen=True)
class Option:
    """`name` is Python's. One that `repeats` is given as a list of words, of which `gather` makes Python's value."""

    name: str
    flag: str
    kind: type
    help: str
    default: Any = None
    repeats: bool = False
    metavar: str | None = None
    gather: Callable[[Sequence[Any]], Any] = list

    def read(self, given: Any) -> Any:
        return self.gather(given or ()) if self.repeats else given


def _settings(flag: str, form: str) -> Callable[[Sequence[str]], dict[str, str]]:
    """The last setting of a name counts."""

    def gather(words: Sequence[str]) -> dict[str, str]:
        if malformed := [word for word in words if "=" not in word or not word.partition("=")[0].strip()]:
            raise InputError(f"{flag} takes {form}, not {malformed[0]!r}")
        return {name.strip(): value for name, _, value in (word.partition("=") for word in words)}

    return gather


def _counts(words: Sequence[str]) -> dict[str, float]:
    try:
        return {word.rpartition("=")[0]: float(word.rpartition("=")[2]) for word in words}
    except ValueError:
        raise InputError(f"a count is a number, or KERNEL=NUMBER, and these are {' '.join(words)}") from None


def _of_settings(name: str, flag: str, form: str, help: str) -> Option:
    return Option(name, flag, str, help, repeats=True, metavar=form, gather=_settings(flag, form))


def _of_counts(name: str, flag: str, help: str) -> Option:
    return Option(name, flag, str, help, repeats=True, metavar="[KERNEL=]COUNT", gather=_counts)


_DEVICE_HELP = "cpu, nvidia, amd or intel; or as in nvidia:1 or hip=cpu. By default, the best available."
_OPTIONS = (
    Option("to", "--to", str, "The ports to judge. For a HIP program, cuda,sycl.", "hip,sycl"),
    Option("cuda", "--cuda", Path, "Your own CUDA port of a HIP program, in place of a generated one."),
    Option("hip", "--hip", Path, "Your own HIP port, in place of a generated one."),
    Option("sycl", "--sycl", Path, "Your own SYCL port, in place of a generated one."),
    Option("rtol", "--rtol", float, "Relative tolerance for floats."),
    Option("atol", "--atol", float, "Absolute tolerance for floats. By default, their rounding noise."),
    Option("ignore", "--ignore", str, "A buffer or written file to leave out, or stdout or stderr.", (), repeats=True),
    _of_settings("pair", "--pair", "ORIGINAL=PORT", "A buffer of the original, and its counterpart in the port."),
    Option("probes", "--probes", str, f"Other data and sizes to try: on, off, or some of {','.join(PROBES)}."),
    Option("stdin", "--stdin", Path, "A file to give as standard input."),
    Option("data", "--data", Path, "A file or folder that the program reads.", (), repeats=True),
    Option("device", "--device", str, _DEVICE_HELP, repeats=True),
    Option("cluster", "--cluster", str, "A Dask scheduler's address or file. Its workers' devices are used."),
    Option("arch", "--arch", str, "Also compile with the vendors' compilers, as in sm_90,gfx942.", ""),
    Option("against", "--against", Path, "Take the original's run from this file of run --save."),
    _of_counts("bytes_moved", "--bytes", "What a launch moves, for GB/s."),
    _of_counts("flops", "--flops", "A launch's operations, for GFLOP/s."),
    Option("check", "--check", bool, "Check every block of each program, and count memory traffic.", False),
    Option("cost", "--cost", bool, "Count bytes and operations, and bound each kernel's time on four GPUs.", False),
    Option("diagnose", "--diagnosis", bool, "Find where a port that is different goes wrong.", True),
    Option("timed", "--timing", bool, "Time the kernels, in runs of their own.", True),
    _of_settings("constants", "--set", "NAME=VALUE", "Another value for a size constant."),
    Option("include", "-I", Path, "A folder to search for headers.", (), repeats=True),
    Option("defines", "-D", str, "A macro, as NAME or NAME=VALUE.", (), repeats=True),
    Option("std", "--std", str, "The C++ standard.", "c++17"),
    Option("libraries", "-l", str, "A library to link, by its name or its file.", (), repeats=True),
    Option("library_dirs", "-L", Path, "A folder to search for libraries.", (), repeats=True),
    Option("flags", "--flags", str, "Flags as nvcc takes them, in quotes, such as -include or -x cu.", ""),
    Option("build_args", "--build-arg", str, "An argument for the folder's CMake or Make.", (), repeats=True),
    Option("ranks", "--ranks", int, "How many ranks an MPI program runs as.", 1),
    Option("timeout", "--timeout", float, "Seconds that each run may take.", DEFAULT_TIMEOUT),
)
TABLE = {option.name: option for option in _OPTIONS}
# Those that `load` takes.
OF_BUILD = ("libraries", "library_dirs", "flags", "build_args")
OF_SOURCES = ("include", "defines", "std", *OF_BUILD)


def named_in(words: Sequence[str]) -> set[str]:
    """The options that a command line has, whatever their values."""
    flags = {word.partition("=")[0].replace("--no-", "--") if word[:2] == "--" else word[:2] for word in words}
    return {name for name, option in TABLE.items() if option.flag in flags}
