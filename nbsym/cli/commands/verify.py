from typing import Any

import click

from nbsym.cli.arguments import seed_option
from nbsym.cli.output import deliver, result_options


@click.command()
@seed_option
@result_options
@click.pass_context
def command(ctx: click.Context, /, rng: int, **output: Any) -> None:
    """Prove the theorems and derivations, and cross-check every kernel."""
    from nbsym.workflows.symbolic.verifying import verify

    ctx.exit(0 if deliver(lambda: verify(rng=rng), **output).passed else 1)
