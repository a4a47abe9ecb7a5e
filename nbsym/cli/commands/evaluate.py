from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import (
    NUMBER,
    NUMBERS,
    PATH,
    at_cut_option,
    choice_option,
    direction_option,
    execution_options,
    named_rules,
    quantity_option,
    resamples_option,
    seed_option,
    setting_files,
    setting_options,
)
from nbsym.cli.cohort_options import cohort_options
from nbsym.cli.grey_zones import grey_zone_option, with_grey_zones
from nbsym.cli.model_options import model_options
from nbsym.cli.output import Output, result_options
from nbsym.cli.rule_options import (
    probabilities_option,
    rule_files,
    save_rule_option,
    save_rules,
    score_option,
)


def _cut(text: str, param: click.Parameter, ctx: click.Context) -> float | str:
    """A number, or else a label of a column with levels."""
    try:
        return NUMBER.convert(text, param, ctx)
    except click.BadParameter:
        return text.strip()


def _cuts(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> Any:
    parts = [text.rpartition("=") for text in given]
    by_marker = {name: [_cut(part, param, ctx) for part in cuts.split(",")] for name, _, cuts in parts}
    if len(by_marker) < len(given) or ("" in by_marker and len(given) > 1):
        raise click.BadParameter("give it once, or once for each marker as NAME=1,2.")
    return by_marker.get("", by_marker) or None


@click.command()
@click.argument("file", type=PATH)
@click.option("--stage", required=True, metavar="COLUMN", help="The column of true stages.")
@click.option("--marker", "markers", multiple=True, metavar="COLUMN", help="A marker's column. Repeats.")
@click.option("--all-markers", is_flag=True, help="Screen every other numeric column.")
@score_option
@probabilities_option
@cohort_options
@click.option(
    "--by", metavar="COLUMN", help="Also evaluate each group of this column, and compare the groups."
)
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
@click.option(
    "--cuts", multiple=True, callback=_cuts, metavar="[NAME=]LIST", help="Fixed cuts, in stage order."
)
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
    markers: tuple[str, ...],
    all_markers: bool,
    destinations: tuple[str, ...],
    study: dict[str, Any],
    own: dict[str, Any],
    output: Output,
    **options: Any,
) -> None:
    """Choose cuts for markers in a file of subjects, validate them and rank the markers."""
    rules = with_grey_zones(named_rules(markers), options.pop("grey_zones"))
    if bool(rules) == all_markers:
        raise click.UsageError("Give --marker COLUMN at least once, or else --all-markers.")
    from nbsym.analyses.markers.evaluating import evaluate

    inputs = file, *setting_files(options | own)
    files = rule_files(destinations, inputs)
    save_rules(
        output.deliver(lambda: evaluate(file, markers=rules or None, **study, **own, **options), *inputs),
        files,
    )
