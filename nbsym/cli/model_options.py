"""The options by which a command takes the user's own definitions."""

from collections.abc import Callable
from typing import Any

import click

from nbsym.cli.arguments import PATH, gathered, together

_options = together(
    click.option(
        "--define", multiple=True, metavar="'NAME := FORMULA'", help="A quantity of your own. Repeatable."
    ),
    click.option("--assume", multiple=True, metavar="CLAIM", help="Take this as given. Repeatable."),
    click.option(
        "--using",
        type=PATH,
        metavar="FILE",
        help="The definitions in a manuscript, or one on each line of text.",
    ),
)


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --define, --assume and --using. The command gets those that were given as `own`, a dict of keywords."""
    return _options(gathered(command, "own", ("define", "assume", "using")))
