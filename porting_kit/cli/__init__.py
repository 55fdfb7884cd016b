"""The command line. Results go to stdout; progress, notes and errors to stderr."""

import typer

from porting_kit.cli import check_command, machine_commands, port_commands, run_command, verify_commands

app = typer.Typer(
    help="Port CUDA to HIP and SYCL, and check the ports by running them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    port_commands.survey,
    port_commands.translate,
    port_commands.export,
    run_command.run,
    verify_commands.verify,
    check_command.check,
    verify_commands.sweep,
    machine_commands.doctor,
    machine_commands.setup,
):
    app.command()(command)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(machine_commands.lab)
