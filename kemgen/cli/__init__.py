"""The command line. Commands only parse and report, and import their work when they run."""

from typing import Any

import click

from kemgen.cli import (
    comparing,
    completion,
    energy,
    inspecting,
    project,
    recording,
    running,
    scheduling,
    tuning,
)
from kemgen.errors import KemgenError, unknown
from kemgen.version import __version__


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and not ctx.resilient_parsing and cmd_name[:1] != "-":
            raise unknown("command", cmd_name, self.commands)
        return self.commands.get(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KemgenError as error:
            click.echo(f"kemgen: {error}", err=True)
            ctx.exit(error.exit_status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="kemgen")
@click.option("--no-config", is_flag=True, help=f"Ignore ./{project.FILE}.")
@click.pass_context
def main(context: click.Context, no_config: bool) -> None:
    """Generate fast multi-core ML-KEM for microcontrollers.

    \b
    With no arguments the commands chain:
      kemgen profile      measure every task
      kemgen schedule     write the component to generated/esp32
      kemgen verify       test those files
      kemgen compare      set sizes and strategies side by side

    A kemgen.toml in this folder gives the options' defaults.
    Exit status is 0 when done, 1 when a check failed, and 2 for bad input or a missing tool.
    """
    if project.FILE.exists() and not no_config:
        name = str(context.invoked_subcommand)
        context.default_map = {name: project.defaults(main.commands[name], project.read_choices())}


for _command in (
    running.profile,
    scheduling.schedule,
    running.verify,
    running.bench,
    tuning.tune,
    comparing.compare,
    recording.record,
    energy.energy,
    inspecting.graph,
    inspecting.doctor,
    completion.completion,
):
    main.add_command(_command)
