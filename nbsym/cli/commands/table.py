from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import NUMBERS, PATH, quantity_option, setting_options
from nbsym.cli.cohort_options import some_cohort_options
from nbsym.cli.model_options import model_options
from nbsym.cli.output import Output, result_options


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--order",
    metavar="A,B,C",
    help="Stage labels from disease-free to most severe.  [default: as in the file]",
)
@click.option(
    "--sizes", type=NUMBERS, help="The subjects in each stage, for intervals from a table of rates."
)
@some_cohort_options("sheet", "decimal", "encoding")
@setting_options
@quantity_option
@model_options
@result_options
def command(file: Path, reading: dict[str, Any], own: dict[str, Any], output: Output, **options: Any) -> None:
    """Evaluate a published table of counts or rates."""
    from nbsym.analyses.markers.evaluating_tables import evaluate_table

    output.deliver(evaluate_table, file, **reading, **own, **options)
