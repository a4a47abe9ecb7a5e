"""`nbsym prove`."""

from typing import Any

import click

from nbsym.cli.model_options import model_options
from nbsym.cli.output import EXIT_CODES, echo_json, json_option
from nbsym.errors import InputError


class ClaimCommand(click.Command):
    """A claim such as `-el_rule_in == nb_rule_in` starts like an option; a leading space tells them apart."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        def is_claim(word: str) -> bool:
            return word.startswith("-") and not word.startswith("--") and word not in ctx.help_option_names

        return super().parse_args(ctx, [f" {word}" if is_claim(word) else word for word in args])


format_option = click.option(
    "--format", "style", type=click.Choice(["text", "latex"], case_sensitive=False), help="[default: text]"
)


def require_one_output(as_json: bool, style: str | None) -> None:
    if as_json and style:
        raise InputError("--json and --format each choose the output; give one.")


@click.command(cls=ClaimCommand)
@click.argument("claim")
@click.option("--k", type=int, help="Decide the claim for this number of stages only.")
@model_options
@click.option("--steps", is_flag=True, help="Print the steps of the proof.")
@format_option
@json_option("Print strict JSON, steps included.")
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Leave the claim undecided after this.  [default: 10]"
)
@click.pass_context
def command(
    ctx: click.Context,
    claim: str,
    k: int | None,
    own: dict[str, Any],
    steps: bool,
    style: str | None,
    as_json: bool,
    time_limit: float | None,
) -> None:
    """Prove or refute CLAIM for every number of stages k.

    CLAIM is an equation, an inequality, Equivalent(a, b) or Implies(a, b), in plain spelling or LaTeX:

    \b
        nbsym prove 'r_upper == prior_odds*gplr'
        nbsym prove 'ppv > prevalence' --assume 'gplr > 1'

    Exit codes: 0 proved, 1 refuted, 2 bad input, 3 undecided.
    """
    from nbsym.analyses.symbolic.proving import prove
    from nbsym.proof.limits import TIME_LIMIT

    require_one_output(as_json, style)
    limit = TIME_LIMIT if time_limit is None else time_limit
    verdict = prove(claim.strip(), k, time_limit=limit, **own)
    if as_json:
        echo_json(verdict.to_dict())
    else:
        click.echo(verdict.to_latex(steps=steps) if style == "latex" else verdict.to_text(steps=steps))
    ctx.exit(EXIT_CODES.get(verdict.status, 0))
