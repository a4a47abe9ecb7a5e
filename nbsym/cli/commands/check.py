from pathlib import Path

import click

from nbsym.cli.arguments import PATH
from nbsym.cli.output import EXIT_CODES, echo_json


@click.command("check")
@click.argument("file", type=PATH, metavar="FILE.tex")
@click.option(
    "--k", type=int, help="The number of stages, until a '% nbsym: k=...' comment.  [default: every k]"
)
@click.option("--json", "as_json", is_flag=True, help="Print strict JSON.")
@click.pass_context
def command(context: click.Context, file: Path, k: int | None, as_json: bool) -> None:
    """Prove or refute each displayed equation of a manuscript.

    Exits with 1 if any is refuted, else with 3 if any is undecided or unreadable.
    """
    from nbsym.analyses.symbolic.checking import check

    checked = check(file, k)
    if as_json:
        echo_json(checked.to_dict())
    else:
        click.echo(checked)
    for note in checked.notes:
        click.echo(f"Note: {note}", err=True)
    context.exit(EXIT_CODES.get(checked.status, 0))
