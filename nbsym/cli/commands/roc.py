from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import (
    NUMBER,
    NUMBERS,
    PATH,
    at_cut_option,
    column_option,
    level_option,
    ratio_options,
    resamples_option,
    seed_option,
    two_stage_options,
)
from nbsym.cli.cohort_options import cohort_options
from nbsym.cli.output import Output, result_options


@click.command()
@click.argument("file", type=PATH)
@two_stage_options
@column_option("--by", "A column of groups, each with its own curve and prevalence.")
@cohort_options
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
def command(file: Path, reading: dict[str, Any], output: Output, **options: Any) -> None:
    """Two stages: ROC curve, likelihood ratios, best cut and decision curve."""
    from nbsym.analyses.two_stage.roc_studies import roc_study

    output.deliver(roc_study, file, **reading, **options)
