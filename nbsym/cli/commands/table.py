from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import NUMBERS, PATH, setting_options, sheet_option
from nbsym.cli.output import OUTPUT_NAMES, deliver, result_options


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
@sheet_option
@setting_options
@result_options
def command(file: Path, **options: Any) -> None:
    """Evaluate a published table of counts or rates."""
    from nbsym.workflows.markers.evaluating_tables import evaluate_table

    output = {name: options.pop(name) for name in OUTPUT_NAMES}
    inputs = [path for path in (file, options["utility"], options["loss"]) if path]
    deliver(lambda: evaluate_table(file, **options), inputs=inputs, **output)
