from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import PATH
from nbsym.cli.model_options import model_options
from nbsym.cli.output import EXIT_CODES, echo_json


@click.command("check")
@click.argument("file", type=PATH, metavar="FILE")
@click.option("--all", "everything", is_flag=True, help="List every equation, not only the problems.")
@click.option(
    "--k", type=int, help="The number of stages, until a '% nbsym: k=...' comment.  [default: every k]"
)
@click.option(
    "--notation",
    type=click.Choice(["nbsym", "standard", "none"], case_sensitive=False),
    help="Which symbols have a meaning without a definition.  [default: chosen from the symbols used]",
)
@model_options
@click.option("--json", "as_json", is_flag=True, help="Print strict JSON, with every equation.")
def command(
    file: Path, everything: bool, k: int | None, notation: str | None, own: dict[str, Any], as_json: bool
) -> None:
    """Prove or refute each displayed equation of a manuscript.

    FILE is LaTeX, Sweave, Quarto, R Markdown, Markdown or Word. Exits with 1 if any equation is refuted, else
    with 3 if any is undecided or unreadable, or if there is none.
    """
    from nbsym.analyses.symbolic.checking import check

    checked = check(file, k, notation=notation, **own)
    if as_json:
        echo_json(checked.to_dict())
    else:
        click.echo(checked.to_text(all=everything))
    for note in checked.notes:
        click.echo(f"Note: {note}", err=True)
    click.get_current_context().exit(EXIT_CODES.get(checked.status, 0))
