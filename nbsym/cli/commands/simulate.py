from typing import Any

import click

from nbsym.cli.arguments import (
    NUMBERS,
    direction_option,
    execution_options,
    seed_option,
    value_options,
    words_option,
)
from nbsym.cli.model_options import model_options
from nbsym.cli.output import Output, result_options


@click.command()
@click.option(
    "--distribution",
    "distributions",
    multiple=True,
    required=True,
    metavar="FAMILY(A,B)",
    help="One for each stage, disease-free first: normal(mean,sd), lognormal(meanlog,sdlog), gamma(shape,scale), "
    "exponential(mean), weibull(shape,scale), logistic(location,scale), t(df,location,scale), uniform(low,high), "
    "beta(a,b), binomial(size,probability) or poisson(mean).",
)
@click.option(
    "--sizes", type=NUMBERS, multiple=True, required=True, help="One, or one for each stage. Repeats."
)
@click.option("--prevalence", type=NUMBERS, multiple=True, help="One share for each stage. Repeats.")
@words_option("--method", "methods", "empirical", "Of empirical, kernel, normal and boxcox.")
@words_option("--criterion", "criteria", "utility", "Of utility, youden and any other quantities.")
@words_option(
    "--quantity", "quantities", "relative_utility,rnb_rule_in", "Names in the catalogue, or your own."
)
@value_options
@direction_option
@click.option("--consecutive", is_flag=True, help="Fix only the total size, and estimate the prevalence.")
@click.option("--studies", "n_studies", type=int, default=500, show_default=True, help="For each design.")
@click.option("--resamples", "n_resamples", type=int, default=200, show_default=True, help="In each study.")
@seed_option
@execution_options
@model_options
@result_options
def command(prevalence: tuple[list[float], ...], own: dict[str, Any], output: Output, **options: Any) -> None:
    """Measure bias, RMSE and interval coverage against the exact truth."""
    from nbsym.analyses.markers.simulating import simulate

    output.deliver(simulate, prevalence=prevalence or None, **own, **options)
