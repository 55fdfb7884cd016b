"""LLVM's tools, at work in one build's folder."""

from pathlib import Path

from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.compiler import run_tool


class Tools:
    def __init__(self, folder: Path, monitor: Monitor) -> None:
        self.folder, self.monitor = folder, monitor
        self.prefix = store.ensure(catalog.CLANG, monitor)

    def written(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text, errors="surrogateescape")
        return name

    def run(self, tool: str | Path, *arguments: str | Path) -> str:
        """`tool` is one of the fetched clang's, unless its path is absolute."""
        return run_tool([self.prefix / "bin" / tool, *arguments], self.folder, self.monitor)
