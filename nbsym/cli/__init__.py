"""The command line: arguments and exit codes, no logic."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from nbsym import __version__
from nbsym.cli import commands
from nbsym.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        command.short_help = command.help.partition("\n")[0]  # click would cut it off, not wrap it
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="nbsym")
def main() -> None:
    """Net benefit of diagnostic tests for diseases with k ordered stages.

    Exit codes: 0 done or proved, 1 refuted or a failed check, 2 bad input, 3 undecided or unreadable.
    """
