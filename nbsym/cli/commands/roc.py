from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import (
    NUMBER,
    NUMBERS,
    PATH,
    at_cut_option,
    level_option,
    ratio_options,
    resamples_option,
    seed_option,
)
from nbsym.cli.cohort_options import cohort_options
from nbsym.cli.output import Output, result_options


@click.command()
@click.argument("file", type=PATH)
@click.option("--stage", metavar="COL", help="The column of stages. Without it, FILE is a table of strata.")
@click.option("--marker", "markers", multiple=True, metavar="COL", help="A marker or a risk. Repeats.")
@click.option("--by", metavar="COL", help="A column of groups, each with its own curve and prevalence.")
@cohort_options
@click.option("--split", metavar="STAGE", help="The mildest stage that counts as diseased, of three or more.")
@click.option(
    "--prevalence", type=NUMBERS, metavar="NUMBER", help="The pre-test probability.  [default: the sample's]"
)
@ratio_options
@click.option(
    "--benefits",
    type=NUMBERS,
    metavar="TP,TN",
    help="The worth of a true positive and a true negative, instead of --r.",
)
@click.option(
    "--harm",
    type=NUMBER,
    default=0.0,
    help="The cost of testing, in true positives or the units of --benefits.",
)
@click.option(
    "--direction",
    type=click.Choice(["higher", "lower", "auto"], case_sensitive=False),
    help="Which values mean disease; auto takes the larger area.  [default: higher]",
)
@at_cut_option
@click.option("--strata", type=NUMBERS, help="The cuts between which to take likelihood ratios.")
@click.option(
    "--risks/--no-risks", default=None, help="Give decision curves.  [default: for markers within 0 to 1]"
)
@click.option("--thresholds", type=NUMBERS, help="Those of the decision curves.  [default: 0.01 to 0.99]")
@click.option("--all-cuts", is_flag=True, help="List every candidate table and threshold, for every marker.")
@level_option
@resamples_option
@seed_option
@result_options
def command(file: Path, study: dict[str, Any], output: Output, **options: Any) -> None:
    """Two stages: ROC curve, likelihood ratios, best cut and decision curve."""
    from nbsym.analyses.two_stage.roc_studies import roc_study

    output.deliver(lambda: roc_study(file, **study, **options), file)
