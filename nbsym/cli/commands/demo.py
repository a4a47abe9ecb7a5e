from pathlib import Path

import click

from nbsym.cli.arguments import PATH
from nbsym.cli.output import echo_json, json_option


@click.command()
@click.option(
    "--out", type=PATH, metavar="DIR", help="Write a report, an appendix and the example files here."
)
@json_option("Print strict JSON instead of the tour.")
@click.pass_context
def command(ctx: click.Context, out: Path | None, as_json: bool) -> None:
    """Derive, prove, cross-check and evaluate on the built-in examples."""
    from nbsym.analyses.sources.demonstrating import demo

    shown = demo(out)
    if as_json:
        echo_json(shown.to_dict())
    else:
        click.echo(shown)
    ctx.exit(0 if shown.passed else 1)
