"""The command line. Commands only parse and report, and import their work when they run."""

from typing import Any

import click

from kemgen.cli import energy, inspecting, planning, running, tuning
from kemgen.errors import KemgenError
from kemgen.version import __version__


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KemgenError as error:
            click.echo(f"kemgen: {error}", err=True)
            ctx.exit(error.exit_status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="kemgen")
def main() -> None:
    """Generate fast multi-core ML-KEM for microcontrollers.

    \b
    With no arguments the commands chain:
      kemgen profile      measure every task
      kemgen schedule     write the component to generated/esp32
      kemgen verify       test those files
      kemgen compare      set sizes and strategies side by side

    Exit status is 0 when done, 1 when a check failed, and 2 for bad input or a missing tool.
    """


for _command in (
    running.profile,
    planning.schedule,
    running.verify,
    running.bench,
    tuning.tune,
    planning.compare,
    running.record,
    energy.energy,
    inspecting.graph,
    inspecting.doctor,
):
    main.add_command(_command)
