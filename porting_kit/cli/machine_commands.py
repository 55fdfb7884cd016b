"""The commands that look after this machine."""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from porting_kit import features, resources, settings
from porting_kit.backends import inventory
from porting_kit.backends.nvidia import find_nvcc
from porting_kit.cli.common import reporting_errors
from porting_kit.errors import ToolchainError
from porting_kit.health import doctor as health
from porting_kit.toolchains import catalog, rocm, store
from porting_kit.toolchains.cache import PACKAGE
from porting_kit.verify import watching
from porting_kit.view import terminal, wording


def doctor(
    self_test: Annotated[
        bool, typer.Option("--self-test", help="Run test programs on each device. Exits 1 if one fails.")
    ] = False,
) -> None:
    """Say what runs here, and how to get the rest."""
    failed = False
    with reporting_errors(), watching.current().monitoring() as monitor:
        for row in health.examine(monitor, self_test):
            mark = {True: "ok", False: "FAILED", None: "--"}[row.works]
            print(
                terminal.printable(f"{wording.label(row.dialect) or 'GPU':<5} {mark:<6} {row.device:<9} {row.status}"),
                flush=True,
            )
            failed |= row.works is False
        print(f"Toolchains are in {settings.toolchain_folder()}, and builds in {settings.cache_folder()}.")
    raise typer.Exit(failed and self_test)


def setup(
    arch: Annotated[str, typer.Option(help="Also fetch compilers for these GPUs, as in sm_90,gfx942.")] = "",
    libraries: Annotated[
        bool, typer.Option("--libraries", help="Also fetch what is needed to run CUDA libraries and their ports.")
    ] = False,
) -> None:
    """Fetch the toolchains ahead of use. With --libraries and each --arch, nothing then needs a network."""
    with reporting_errors(), watching.current().monitoring() as monitor:
        wanted = {backend.toolchain: backend.unavailable() for backend in reversed(inventory.here(monitor).backends)}
        dialects = {name: resources.dialect_for(name) for name in resources.architectures(arch)}
        for name, dialect in dialects.items():
            if dialect == "cuda":
                # The GPU may be in another machine, whose driver is not known here.
                drivers = None, *(1000 * major for major in catalog.NVCC)
                wanted |= dict.fromkeys(find_nvcc(name, driver, monitor).toolchain for driver in drivers)
        if libraries:
            wanted |= dict.fromkeys(catalog.stand_in(library) for library in features.LIBRARIES if library.on_engine)
            wanted[catalog.BOOST] = None
            wanted |= dict.fromkeys((catalog.ONEDPL, catalog.ONEMKL), wanted.get(catalog.DPCPP))
            linked = [library for library in features.LIBRARIES if library.linked]
            for nvcc in [nvcc for nvcc in catalog.NVCC.values() if nvcc in wanted]:
                wanted |= dict.fromkeys(catalog.nvidia_library(library, nvcc) for library in linked)
        for toolchain in sorted(filter(None, wanted), key=lambda toolchain: toolchain.name):
            state = wanted[toolchain] or f"ready in {store.ensure(toolchain, monitor)}"
            print(f"{toolchain.title}, which {toolchain.purpose}: {state}")
        try:
            found = rocm.find(monitor, features.LIBRARIES if libraries else (), afresh=True)
            print(f"{found.title}'s headers and math, which HIP is built with: ready in {found.root}")
        except ToolchainError as error:
            if "hip" in dialects.values():
                raise
            print(f"ROCm's headers are unavailable, so HIP will be built with the kit's imitation of them: {error}")
        if not libraries:
            print("A program that uses Thrust, cuBLAS, cuFFT or cuRAND will fetch more, unless you add --libraries.")


def lab(
    context: typer.Context,
    folder: Annotated[Path, typer.Option(help="Where the working copy is kept.")] = Path("porting-kit-notebooks"),
    solutions: Annotated[bool, typer.Option("--solutions", help="Copy the labs' solutions too.")] = False,
) -> None:
    """Open JupyterLab on a working copy of the notebooks. Other options go to JupyterLab."""
    with reporting_errors():
        shipped = next(path for path in (PACKAGE / "notebooks", PACKAGE.parent / "notebooks") if path.is_dir())
        folder.mkdir(parents=True, exist_ok=True)
        for file in (path.relative_to(shipped) for path in shipped.rglob("*") if path.is_file()):
            if not (folder / file).exists() and (solutions or file.parts[0] != "solutions"):
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(shipped / file, folder / file)
        # Containers often have only root, as which Jupyter refuses to start unless told.
        as_root = ["--allow-root"] if os.geteuid() == 0 else []
        os.chdir(folder)
        os.execv(
            sys.executable,
            [sys.executable, "-m", "jupyterlab", "--LabApp.default_url=/lab/tree/tour.ipynb", *as_root, *context.args],
        )
