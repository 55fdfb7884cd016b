"""A script that launches one kernel through CuPy or hip-python: launcher.py JOB [compile]

It reads the files that include/common/pk/harness.h does, and writes the record that recording/native does.
"""

import ctypes
import json
import os
import re
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from porting_kit.recording.intervals import median_interval

Job = dict[str, Any]

_SLACK = 256
_MODES = ("plain", "record", "time")
_MOST_REPEATS, _BUDGET_SECONDS = 100, 0.5


class CuPy:
    def __init__(self, job: Job, _: Path) -> None:
        import cupy

        self._cupy = cupy
        module = cupy.RawModule(code=job["source"], options=tuple(job["options"]), name_expressions=[job["kernel"]])
        self._kernel = module.get_function(job["kernel"])

    def upload(self, contents: bytes, to: Any = None) -> Any:
        memory = self._cupy.empty(len(contents), np.uint8) if to is None else to
        memory.set(np.frombuffer(contents, np.uint8))
        return memory

    def download(self, memory: Any, _: int) -> bytes:
        return bytes(memory.get())

    def launch(self, shape: list[int], arguments: list[Any]) -> float:
        """Returns its milliseconds. An array of one element is passed by value, whatever its type."""
        given = [
            np.frombuffer(argument, f"V{len(argument)}") if isinstance(argument, bytes) else argument
            for argument in arguments
        ]
        start, end = self._cupy.cuda.Event(), self._cupy.cuda.Event()
        start.record()
        self._kernel(tuple(shape[:3]), tuple(shape[3:6]), tuple(given), shared_mem=shape[6])
        end.record()
        end.synchronize()
        return float(self._cupy.cuda.get_elapsed_time(start, end))


class HipPython:
    def __init__(self, job: Job, folder: Path) -> None:
        from hip import hip

        self._hip = hip
        if not (folder / "code").exists():
            self._compile(job, folder)
        self._module = _checked(hip.hipModuleLoadData(bytearray((folder / "code").read_bytes())))
        self._kernel = _checked(hip.hipModuleGetFunction(self._module, (folder / "name").read_bytes()))

    @staticmethod
    def _compile(job: Job, folder: Path) -> None:
        from hip import hiprtc

        program = _checked(hiprtc.hiprtcCreateProgram(job["source"].encode(errors="replace"), b"kernel.hip", 0, [], []))
        _checked(hiprtc.hiprtcAddNameExpression(program, job["kernel"].encode()))
        options = [option.encode() for option in (f"--offload-arch={job['architecture']}", *job["options"])]
        _checked(hiprtc.hiprtcCompileProgram(program, len(options), options))
        code = bytearray(_checked(hiprtc.hiprtcGetCodeSize(program)))
        _checked(hiprtc.hiprtcGetCode(program, code))
        (folder / "code").write_bytes(code)
        (folder / "name").write_text(str(_checked(hiprtc.hiprtcGetLoweredName(program, job["kernel"].encode()))))

    def upload(self, contents: bytes, to: Any = None) -> Any:
        memory = _checked(self._hip.hipMalloc(len(contents))) if to is None else to
        kind = self._hip.hipMemcpyKind.hipMemcpyHostToDevice
        _checked(self._hip.hipMemcpy(memory, bytearray(contents), len(contents), kind))
        return memory

    def download(self, memory: Any, size: int) -> bytes:
        contents = bytearray(size)
        _checked(self._hip.hipMemcpy(contents, memory, size, self._hip.hipMemcpyKind.hipMemcpyDeviceToHost))
        return bytes(contents)

    def launch(self, shape: list[int], arguments: list[Any]) -> float:
        """Returns its milliseconds. Given the address of each argument, the runtime lays them out itself."""
        hip = self._hip
        values = [
            ctypes.create_string_buffer(argument) if isinstance(argument, bytes) else ctypes.c_void_p(int(argument))
            for argument in arguments
        ]
        addresses = (ctypes.c_void_p * (len(values) + 1))(*map(ctypes.addressof, values))
        start, end = _checked(hip.hipEventCreate()), _checked(hip.hipEventCreate())
        _checked(hip.hipEventRecord(start, None))
        _checked(hip.hipModuleLaunchKernel(self._kernel, *shape, None, ctypes.addressof(addresses), None))
        _checked(hip.hipEventRecord(end, None))
        _checked(hip.hipEventSynchronize(end))
        return float(_checked(hip.hipEventElapsedTime(start, end)))


def _checked(answer: tuple[Any, ...]) -> Any:
    """hip-python gives a status, and then any result."""
    if int(answer[0]):
        raise RuntimeError(answer[0].name)
    return answer[-1]


class _Call:
    def __init__(self, job: Job, gpu: CuPy | HipPython) -> None:
        self._job, self._gpu, self._folder = job, gpu, Path(os.environ["PK_RECORD"])
        self._shape: list[int] = np.fromfile("launch", np.uint32).tolist()
        self._fill = 0xA0 if int(os.environ["PK_FILL"]) else 0x50
        given = [Path(str(index)).read_bytes() for index in range(len(job["arrays"]))]
        firsts = (index for index, first in enumerate(job["arrays"]) if first == index)
        self._inputs = {index: given[index] + bytes([self._fill]) * _SLACK for index in firsts}
        self._memory = {index: gpu.upload(contents) for index, contents in self._inputs.items()}
        self._arguments = [self._memory.get(first, value) for first, value in zip(job["arrays"], given, strict=True)]
        self._name = re.sub(r"^[\w:]*::", "", job["kernel"])

    def run(self) -> None:
        self._note("device", name=self._job["device"])
        try:
            warm_up = self._gpu.launch(self._shape, self._arguments)
        except RuntimeError as error:  # CuPy's errors are of this kind too
            self._note("launch-failed", kernel=self._name, why=str(error))
        else:
            self._note("launch", kernel=self._name, threads=int(np.prod(self._shape[3:6])), shared=self._shape[6])
            self._time(warm_up) if _MODES[int(os.environ["PK_MODE"])] == "time" else self._record()
        self._note("end")

    def _record(self) -> None:
        with (self._folder / "data").open("wb") as data:
            for number, (index, memory) in enumerate(self._memory.items()):
                contents = self._gpu.download(memory, len(self._inputs[index]))
                size, name = len(contents) - _SLACK, self._job["parameters"][index]
                self._note("allocate", address=0, bytes=size, space="device", fill=self._fill, name=name)
                self._note("bind", kernel=self._job["signature"], parameter=index, offset=0, allocation=number)
                overrun = contents[size:] != self._inputs[index][size:]
                self._note("contents", allocation=number, at=data.tell(), overrun=overrun)
                data.write(contents[:size] + bytes(-size % 64))

    def _time(self, warm_up: float) -> None:
        times: list[float] = []
        deadline = time.monotonic() + _BUDGET_SECONDS
        while not times or (len(times) < _MOST_REPEATS and time.monotonic() < deadline and not _is_tight(times)):
            for index, memory in self._memory.items():
                self._gpu.upload(self._inputs[index], memory)
            times.append(self._gpu.launch(self._shape, self._arguments))
        for role, milliseconds in [("warm-up", warm_up), *(("repeat", sample) for sample in times)]:
            self._note("time", kernel=self._name, role=role, nanoseconds=round(milliseconds * 1e6))

    def _note(self, kind: str, **entry: object) -> None:
        with (self._folder / "journal").open("a") as journal:
            print(json.dumps({"kind": kind, **entry}), file=journal)


def _is_tight(times: list[float]) -> bool:
    interval = median_interval(times)
    return interval is not None and interval[1] - interval[0] <= 0.04 * statistics.median(times)


def main(path: Path, only_compile: bool) -> None:
    job = json.loads(path.read_text())
    gpu = CuPy(job, path.parent) if job["library"] == "cupy" else HipPython(job, path.parent)
    if not only_compile:
        _Call(job, gpu).run()


if __name__ == "__main__":
    main(Path(sys.argv[1]), only_compile=bool(sys.argv[2:]))
