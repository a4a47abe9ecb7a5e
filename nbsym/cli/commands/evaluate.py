from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import (
    NUMBERS,
    PATH,
    at_cut_option,
    choice_option,
    column_option,
    direction_option,
    execution_options,
    marker_option,
    quantity_option,
    resamples_option,
    seed_option,
    setting_options,
)
from nbsym.cli.cohort_options import cohort_options
from nbsym.cli.grey_zones import grey_zone_option
from nbsym.cli.model_options import model_options
from nbsym.cli.output import Output, paths_among, result_options
from nbsym.cli.rule_options import cuts_option, named_rules, score_options
from nbsym.cli.saving_rules import rule_files, save_rule_option, save_rules


@click.command()
@click.argument("file", type=PATH)
@column_option("--stage", "The column of true stages.", required=True)
@marker_option
@click.option("--all-markers", is_flag=True, help="Screen every other numeric column.")
@score_options
@cohort_options
@column_option("--by", "Also evaluate each group of this column, and compare the groups.")
@setting_options
@choice_option("--method", "empirical kernel normal boxcox", "How each stage's distribution is estimated.")
@click.option("--bandwidth", type=NUMBERS, help="For --method kernel: one, or one for each stage.")
@click.option(
    "--criterion",
    default="utility",
    show_default=True,
    metavar="QUANTITY",
    callback=lambda ctx, param, text: text.lower() if text.lower() in ("utility", "youden") else text,
    help="What the cuts do best by: utility, youden or any other quantity.",
)
@click.option(
    "--require",
    multiple=True,
    metavar="CLAIM",
    callback=lambda ctx, param, claims: claims or None,
    help="A target for the cuts, such as 'sensitivity >= 0.9'. Repeats.",
)
@grey_zone_option
@cuts_option
@direction_option
@at_cut_option
@click.option("--combine", is_flag=True, help="Also evaluate the score of all the markers together.")
@resamples_option
@seed_option
@execution_options
@save_rule_option
@quantity_option
@model_options
@result_options
def command(
    file: Path,
    all_markers: bool,
    destinations: tuple[str, ...],
    reading: dict[str, Any],
    own: dict[str, Any],
    output: Output,
    **options: Any,
) -> None:
    """Choose cuts for markers in a file of subjects, validate them and rank the markers."""
    rules = named_rules(options)
    if bool(rules) == all_markers:
        raise click.UsageError("Give --marker COLUMN at least once, or else --all-markers.")
    from nbsym.analyses.markers.evaluating import evaluate

    files = rule_files(destinations, paths_among([file, *own.values(), *options.values()]))
    save_rules(output.deliver(evaluate, file, markers=rules or None, **reading, **own, **options), files)
