"""Configures a CMake project, and reads its targets through CMake's file API."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from porting_kit.source import compile_options
from porting_kit.source.build_systems import nvcc, port_packages, tools
from porting_kit.source.compile_options import Command, Option
from porting_kit.source.files import absolute, is_source

NAMES = ("CMakeLists.txt",)
# In the project. It takes the headers that CMake writes, so that a port has them at a path within it.
GENERATED = ".porting-kit-generated"

_LANGUAGES = {"CUDA": "gpu", "HIP": "gpu", "CXX": "c++", "C": "c"}
_TARGET = "--target="  # which CMake itself takes only when it builds
_HEADER = re.compile(r".*\.(h|hh|hpp|hxx|cuh|inc|inl)")
_Target = dict[str, Any]


def programs(folder: Path, args: Sequence[str], work: Path) -> tools.Programs:
    wanted = {word.removeprefix(_TARGET) for word in args if word.startswith(_TARGET)}
    args = [word for word in args if not word.startswith(_TARGET)]
    build, toolkit = work / "build", tools.toolkit_in(work)
    (query := build / ".cmake/api/v1/query/codemodel-v2").parent.mkdir(parents=True, exist_ok=True)
    query.touch()
    settings = {"CMAKE_CUDA_COMPILER": toolkit / "bin/nvcc", "CMAKE_POLICY_VERSION_MINIMUM": "3.5"}
    settings |= {"CUDAToolkit_ROOT": toolkit, "CUDA_TOOLKIT_ROOT_DIR": toolkit}
    settings |= port_packages.settings_for(folder, toolkit)
    given = [
        "-S",
        str(folder),
        "-B",
        str(build),
        "--no-warn-unused-cli",
        "-Wno-dev",
        *(f"-D{name}={value}" for name, value in settings.items()),
    ]
    if (outcome := tools.run("cmake", [*given, *args], folder, toolkit)).status:
        raise tools.failure(folder, "CMake could not configure it. Pass it options with --build-arg", outcome)
    targets = _targets(build)
    reader = _Reader(folder, build, toolkit, targets)
    kinds = {"EXECUTABLE"} & {own["type"] for own in targets.values()} or {"STATIC_LIBRARY", "SHARED_LIBRARY"}
    found = {
        own["name"]: reader.program(own)
        for own in targets.values()
        if (own["name"] in wanted if wanted else own["type"] in kinds)
    }
    if not any(found.values()):
        raise tools.Unreadable(f"{folder}: CMake builds no program from it. Pass it options with --build-arg")
    return {name: commands for name, commands in found.items() if commands}


def _targets(build: Path) -> dict[str, _Target]:
    reply = build / ".cmake/api/v1/reply"
    index = json.loads(max(reply.glob("index-*.json")).read_bytes())
    model = json.loads((reply / index["reply"]["codemodel-v2"]["jsonFile"]).read_bytes())
    return {
        own["id"]: json.loads((reply / own["jsonFile"]).read_bytes()) for own in model["configurations"][0]["targets"]
    }


class _Reader:
    def __init__(self, folder: Path, build: Path, toolkit: Path, targets: dict[str, _Target]) -> None:
        self._folder, self._build, self._toolkit, self._targets = folder, build, toolkit, targets
        self._built = {str(build / made["path"]) for own in targets.values() for made in own.get("artifacts", ())}
        self._has_generated = self._copy_generated_headers()

    def program(self, target: _Target) -> list[Command]:
        """With the sources of the project's own libraries in place of those."""
        parts = [target]
        for part in parts:
            needed = (self._targets.get(own["id"]) for own in part.get("dependencies", ()))
            parts += [own for own in needed if own and own["type"].endswith("_LIBRARY") and own not in parts]
        linked = [option for part in parts for option in self._linked(part)]
        commands = {command.file: command for part in reversed(parts) for command in self._commands(part)}
        return [self._with_generated(command).plus(linked) for command in commands.values()]

    def _linked(self, target: _Target) -> Iterator[Option]:
        fragments = target.get("link", {}).get("commandFragments", ())
        words = [word for own in fragments for word in compile_options.split(own["fragment"], target["name"])]
        locate = compile_options.within(self._build / target["paths"]["build"])
        for kind, value in compile_options.read(words, locate, target["name"], is_nvcc=False):
            if kind in {"library", "library_dir"} and value not in self._built:
                yield kind, value

    def _commands(self, target: _Target) -> Iterator[Command]:
        cwd = self._build / target["paths"]["build"]
        for source in target.get("sources", ()):
            file = absolute(self._folder / source["path"])
            if "compileGroupIndex" in source and is_source(file.name):
                group = target["compileGroups"][source["compileGroupIndex"]]
                yield Command(file, tuple(self._options(group, cwd, f"{self._folder}: target {target['name']}")))
            elif file.suffix == ".cu":
                yield from self._of_find_cuda(file, cwd / f"CMakeFiles/{target['name']}.dir")

    def _options(self, group: dict[str, Any], cwd: Path, place: str) -> Iterator[Option]:
        yield "language", _LANGUAGES.get(group["language"], "")
        yield from (("define", own["define"]) for own in group.get("defines", ()))
        yield from (("system" if own.get("isSystem") else "include", own["path"]) for own in group.get("includes", ()))
        fragments = (own["fragment"] for own in group.get("compileCommandFragments", ()))
        words = compile_options.split(" ".join(fragments), place)
        yield from compile_options.read(words, compile_options.within(cwd), place, is_nvcc=group["language"] == "CUDA")

    def _of_find_cuda(self, file: Path, scripts: Path) -> Iterator[Command]:
        """FindCUDA compiles each file by a script of its own, whose first call of nvcc has all the flags."""
        log = self._build / "nvcc.json"
        for script in scripts.rglob(f"*_generated_{file.name}.o*.cmake"):
            log.unlink(missing_ok=True)
            kind = "".join(script.name.partition(".o.")[2].split(".")[:-1])
            args = [f"-Dbuild_configuration={kind}", f"-Dgenerated_file={self._build / 'none.o'}", "-P", str(script)]
            tools.run("cmake", args, scripts, self._toolkit, {nvcc.LOG: str(log)})
            if log.exists() and str(file) in map(os.path.normpath, words := json.loads(log.read_bytes())):
                command = compile_options.of_compiler(
                    file, ["nvcc", *words], compile_options.within(scripts), str(file)
                )
                yield Command(file, tuple(own for own in command.options if own != ("define", "__CUDACC__")))

    def _copy_generated_headers(self) -> bool:
        paths = (path.relative_to(self._build) for path in self._build.rglob("*") if _HEADER.fullmatch(path.name))
        headers = [path for path in paths if {"CMakeFiles", "_deps"}.isdisjoint(path.parts)]
        if not headers or not os.access(self._folder, os.W_OK):
            return False
        texts = {path: (self._build / path).read_bytes() for path in headers} | {Path(".gitignore"): b"*\n"}
        for path, text in texts.items():
            if not (copy := self._folder / GENERATED / path).is_file() or copy.read_bytes() != text:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(text)
        return True

    def _with_generated(self, command: Command) -> Command:
        def moved(option: Option) -> Option:
            kind, value = option
            if (
                self._has_generated
                and kind in {"include", "system", "forced"}
                and Path(value).is_relative_to(self._build)
            ):
                copy = self._folder / GENERATED / Path(value).relative_to(self._build)
                return kind, str(copy) if copy.exists() else value
            return option

        return Command(command.file, tuple(map(moved, command.options)))
