"""The command line. Results go to stdout; progress, notes and errors to stderr."""

import typer

from porting_kit.cli import checking, machine, ports, running, verifying

app = typer.Typer(
    help="Port CUDA to HIP and SYCL, and check the ports by running them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    ports.survey,
    ports.translate,
    ports.export,
    running.run,
    verifying.verify,
    checking.check,
    verifying.sweep,
    machine.doctor,
    machine.setup,
):
    app.command()(command)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(machine.lab)
