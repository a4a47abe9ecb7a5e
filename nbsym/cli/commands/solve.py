"""`nbsym solve`."""

from typing import Any

import click

from nbsym.cli.commands.prove import ClaimCommand, format_option, require_one_output
from nbsym.cli.model_options import model_options
from nbsym.cli.output import EXIT_CODES, echo_json, json_option


@click.command(cls=ClaimCommand)
@click.argument("equation")
@click.option("--for", "symbol", required=True, metavar="SYMBOL", help="The unknown.")
@click.option("--k", type=int, help="The number of stages.  [default: symbolic]")
@model_options
@format_option
@json_option("Print JSON that holds both text and LaTeX.")
@click.pass_context
def command(
    ctx: click.Context,
    equation: str,
    symbol: str,
    k: int | None,
    own: dict[str, Any],
    style: str | None,
    as_json: bool,
) -> None:
    """Solve an equation or an inequality for a symbol, and prove the answer.

    \b
        nbsym solve 'nb_rule_in == harm' --for r
        nbsym solve 'ppv > 1/2' --for prevalence

    Exit codes: 0 solved, 2 bad input, 3 no answer was found and proved.
    """
    from nbsym.analyses.inputs.own_model import own_model
    from nbsym.analyses.symbolic.solving import solved
    from nbsym.proof.solving.algebra import Unsolved
    from nbsym.report.solutions import solution_dict, solution_latex, solution_text

    require_one_output(as_json, style)
    try:
        solution = solved(equation.strip(), symbol, k, own_model(**own))
    except Unsolved as error:
        click.echo(f"Not solved. {error}", err=True)
        ctx.exit(EXIT_CODES["undecided"])
    if as_json:
        echo_json(solution_dict(solution))
    else:
        click.echo(solution_latex(solution) if style == "latex" else solution_text(solution))
