import click

from nbsym.cli.arguments import seed_option
from nbsym.cli.output import Output, result_options


@click.command()
@seed_option
@result_options
@click.pass_context
def command(ctx: click.Context, /, rng: int, output: Output) -> None:
    """Prove the theorems and derivations, and cross-check every kernel."""
    from nbsym.analyses.symbolic.verifying import verify

    ctx.exit(0 if output.deliver(verify, rng=rng).passed else 1)
