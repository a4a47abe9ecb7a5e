from typing import Any

import click

from nbsym.cli.arguments import NUMBERS, direction_option, execution_options, seed_option, value_options
from nbsym.cli.output import Output, result_options


def _words(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [word.strip() for text in given for word in text.split(",")]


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
@click.option(
    "--method",
    "methods",
    multiple=True,
    default=["empirical"],
    callback=_words,
    metavar="LIST",
    help="Of empirical, kernel, normal and boxcox.  [default: empirical]",
)
@click.option(
    "--criterion",
    "criteria",
    multiple=True,
    default=["utility"],
    callback=_words,
    metavar="LIST",
    help="Of utility and youden.  [default: utility]",
)
@click.option(
    "--quantity",
    "quantities",
    multiple=True,
    default=["relative_utility", "rnb_rule_in"],
    callback=_words,
    metavar="LIST",
    help="Catalogue names.  [default: relative_utility,rnb_rule_in]",
)
@value_options
@direction_option
@click.option("--consecutive", is_flag=True, help="Fix only the total size, and estimate the prevalence.")
@click.option("--studies", "n_studies", type=int, default=500, show_default=True, help="For each design.")
@click.option("--resamples", "n_resamples", type=int, default=200, show_default=True, help="In each study.")
@seed_option
@execution_options
@result_options
def command(prevalence: tuple[list[float], ...], output: Output, **options: Any) -> None:
    """Measure bias, RMSE and interval coverage against the exact truth."""
    from nbsym.workflows.markers.simulating import simulate

    output.deliver(
        lambda: simulate(prevalence=prevalence or None, **options), options["utility"], options["loss"]
    )
