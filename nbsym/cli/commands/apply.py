from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import PATH
from nbsym.cli.cohort_options import FILE_OPTIONS, some_cohort_options


@click.command()
@click.argument("rule", type=PATH)
@click.argument("file", type=PATH)
@click.option(
    "--out", type=PATH, required=True, metavar="FILE", help="The copy to write: .csv, .tsv or .txt."
)
@click.option(
    "--column", default="result", show_default=True, metavar="NAME", help="The name of the new column."
)
@some_cohort_options(*FILE_OPTIONS)
def command(rule: Path, file: Path, out: Path, column: str, reading: dict[str, Any]) -> None:
    """Add each patient's result under a saved rule to a copy of a file."""
    from nbsym.analyses.markers.applying import apply_rule
    from nbsym.report.validation import applied

    click.echo(applied(apply_rule(rule, file, out, column, **reading), column, out))
