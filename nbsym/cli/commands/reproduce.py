from typing import Any

import click

from nbsym.cli.output import deliver, result_options


@click.command()
@result_options
def command(**output: Any) -> None:
    """Recompute the sources' tables and figures, and explain each difference."""
    from nbsym.workflows.sources.reproducing import reproduce

    deliver(reproduce, **output)
