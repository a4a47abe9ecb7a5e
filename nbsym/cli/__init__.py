"""The command line: arguments and exit codes, no logic."""

import io
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot encode a name like Aβ
            sys.stdout.reconfigure(errors="backslashreplace")
        with _failures_reported(ctx):  # --help prints from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _failures_reported(ctx):
            return super().invoke(ctx)


@contextmanager
def _failures_reported(ctx: click.Context) -> Iterator[None]:
    """Left to Python or click, these would exit with 1, which means refuted."""
    try:
        yield
    except InputError as error:
        _stop(ctx, f"Error: {error}", BAD_INPUT)
    except BrokenPipeError:  # the reader has had enough, as `head` does
        _stop(ctx, "", BAD_INPUT)
    except OSError as error:
        what = f"Cannot use {error.filename}" if error.filename else "Cannot finish the output"
        _stop(ctx, f"Error: {what}: {error.strerror or error}.", BAD_INPUT)
    except KeyboardInterrupt:
        _stop(ctx, "Stopped.", INTERRUPTED)


def _stop(ctx: click.Context, message: str, code: int) -> None:
    with suppress(OSError):
        click.echo(message, err=True, nl=bool(message))
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again on leaving, and change the exit code
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    ctx.exit(code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="nbsym")
def main() -> None:
    """Net benefit of diagnostic tests for diseases with k ordered stages.

    Exit codes: 0 done or proved, 1 refuted or a failed check, 2 bad input, 3 undecided or unreadable.
    """
