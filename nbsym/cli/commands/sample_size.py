from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import NUMBER, NUMBERS, PATH, choice_option, ratio_options, two_stage_options
from nbsym.cli.cohort_options import FILE_OPTIONS, some_cohort_options
from nbsym.cli.output import Output, result_options


@click.command()
@click.argument("pilot", type=PATH, required=False)
@click.option("--auc", type=NUMBERS, multiple=True, help="The expected area, or two to compare.")
@click.option("--null", type=NUMBER, help="The area that one area is tested against.  [default: 0.5]")
@click.option(
    "--correlation", type=NUMBERS, help="Of two tests in the same subjects: one value, or controls,cases."
)
@choice_option(
    "--variance",
    "obuchowski continuous",
    "That of an area; continuous has no margin for ties or unequal spreads.  [default: obuchowski]",
    first_is_default=False,
)
@click.option("--sensitivity", type=NUMBER, help="The expected sensitivity, for the precision of RNB.")
@click.option("--specificity", type=NUMBER, help="The expected specificity, for the precision of RNB.")
@click.option(
    "--half-width", type=NUMBER, help="Plan for an interval this wide on each side, instead of for power."
)
@choice_option(
    "--quantity",
    "auc rnb_rule_in rnb_rule_out",
    "What to plan for.  [default: rnb_rule_in given --half-width and no --auc, else auc]",
    first_is_default=False,
)
@click.option("--power", type=NUMBER, help="The chance of finding the difference.  [default: 0.8]")
@click.option("--alpha", type=NUMBER, default=0.05, show_default=True, help="The two-sided level.")
@click.option("--ratio", type=NUMBER, default=1.0, show_default=True, help="Controls for each case.")
@click.option(
    "--prevalence",
    type=NUMBERS,
    help="That of the disease, or one share for each stage.  [default: the pilot's]",
)
@ratio_options
@two_stage_options
@some_cohort_options("order", "where", "levels", *FILE_OPTIONS)
@result_options
def command(
    pilot: Path | None,
    auc: tuple[list[float], ...],
    markers: tuple[str, ...],
    reading: dict[str, Any],
    output: Output,
    **options: Any,
) -> None:
    """The subjects needed for one area, for two areas, or for a given precision of RNB."""
    from nbsym.analyses.two_stage.sample_sizes import sample_size

    options |= {"auc": [area for given in auc for area in given] or None, "markers": markers or None}
    output.deliver(sample_size, pilot, **reading, **options)
