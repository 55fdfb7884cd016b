"""%%port and %port."""

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, magics_class

from porting_kit.errors import PortingError
from porting_kit.notebook.live import CellOutput
from porting_kit.workbench.bench import Bench
from porting_kit.workbench.command import BadLine


class _Failure(PortingError):
    """Stops the notebook like any error, and shows only its message."""

    def _render_traceback_(self) -> list[str]:
        return str(self).split("\n")


@magics_class
class PortMagics(Magics):
    @line_cell_magic
    def port(self, line: str, cell: str | None = None) -> None:
        """Port CUDA to HIP and SYCL, run all three, and compare them.

            %%port [NAME] [FILE...] [OPTIONS] [-- PROGRAM ARGUMENTS]      the cell holds the CUDA
            %port FILE... [NAME] [OPTIONS] [-- PROGRAM ARGUMENTS]

        The Program is bound to NAME, or to `_program`, and the Report to `_report`. The options are those of
        `porting-kit verify`: --to, --hip, --sycl, -I, -D, --set, --std, --timeout, --rtol, --atol, --ignore,
        --stdin, --data, --device, --cluster, --arch, --against, --bytes, --flops, --check, --no-diagnosis
        and --no-timing.
        """
        assert self.shell is not None
        try:
            bench = Bench(line, cell)
            output = CellOutput(self.shell, bench)
            try:
                output.attempt.run(self.shell.user_ns)
            finally:
                output.offer_widget()
        except BadLine as error:
            raise UsageError(str(error)) from None
        except (PortingError, OSError) as error:
            raise _Failure(str(error)) from None
