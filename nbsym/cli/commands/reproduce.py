import click

from nbsym.cli.output import Output, result_options


@click.command()
@result_options
def command(output: Output) -> None:
    """Recompute the sources' tables and figures, and explain each difference."""
    from nbsym.analyses.sources.reproducing import reproduce

    output.deliver(reproduce)
