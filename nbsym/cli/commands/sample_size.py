from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import NUMBER, NUMBERS, PATH, ratio_options
from nbsym.cli.cohort_options import READING, some_cohort_options
from nbsym.cli.output import Output, result_options


@click.command()
@click.argument("pilot", type=PATH, required=False)
@click.option("--auc", type=NUMBERS, multiple=True, help="The expected area, or two to compare.")
@click.option("--null", type=NUMBER, help="The area that one area is tested against.  [default: 0.5]")
@click.option(
    "--correlation", type=NUMBERS, help="Of two tests in the same subjects: one value, or controls,cases."
)
@click.option(
    "--variance",
    type=click.Choice(["obuchowski", "continuous"], case_sensitive=False),
    help="That of an area; continuous has no margin for ties or unequal spreads.  [default: obuchowski]",
)
@click.option("--sensitivity", type=NUMBER, help="The expected sensitivity, for the precision of RNB.")
@click.option("--specificity", type=NUMBER, help="The expected specificity, for the precision of RNB.")
@click.option(
    "--half-width", type=NUMBER, help="Plan for an interval this wide on each side, instead of for power."
)
@click.option(
    "--quantity",
    type=click.Choice(["auc", "rnb_rule_in", "rnb_rule_out"], case_sensitive=False),
    help="What to plan for.  [default: rnb_rule_in given --half-width and no --auc, else auc]",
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
@click.option(
    "--stage", metavar="COL", help="The column of stages. Without it, PILOT is a table of results by stages."
)
@click.option(
    "--marker", "markers", multiple=True, metavar="COL", help="A marker in PILOT; give two to compare them."
)
@click.option(
    "--direction",
    type=click.Choice(["higher", "lower", "auto"], case_sensitive=False),
    help="Which values in PILOT mean disease.  [default: higher]",
)
@click.option("--split", metavar="STAGE", help="The mildest stage in PILOT that counts as diseased.")
@some_cohort_options("order", "where", "levels", *READING)
@result_options
def command(
    pilot: Path | None,
    auc: tuple[list[float], ...],
    markers: tuple[str, ...],
    study: dict[str, Any],
    output: Output,
    **options: Any,
) -> None:
    """The subjects needed for one area, for two areas, or for a given precision of RNB."""
    from nbsym.analyses.two_stage.sample_sizes import sample_size

    options |= {"auc": [area for given in auc for area in given] or None, "markers": markers or None}
    output.deliver(lambda: sample_size(pilot, **study, **options), pilot)
