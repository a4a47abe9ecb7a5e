from pathlib import Path

import click

from nbsym.cli.arguments import PATH
from nbsym.errors import InputError


def _renaming(pairs: tuple[str, ...]) -> dict[str, str]:
    symbols: dict[str, str] = {}
    for pair in pairs:
        name, equals, latex = (part.strip() for part in pair.partition("="))
        if not equals or name in symbols:
            raise InputError(
                f"--symbol takes NAME=LATEX, once for each name, as in --symbol tau=p; got {pair!r}."
            )
        symbols[name] = latex
    return symbols


@click.command("derive")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--k", type=int, help="The number of stages.  [default: symbolic]")
@click.option("--steps", is_flag=True, help="Show each step from the matrices to the formula.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "latex", "r", "python", "javascript"], case_sensitive=False),
    help="Plain text, LaTeX, or standalone functions.  [default: text]",
)
@click.option(
    "--symbol",
    "pairs",
    multiple=True,
    metavar="NAME=LATEX",
    help="Rename a symbol in LaTeX, as in tau=p. Repeatable.",
)
@click.option(
    "--document",
    type=PATH,
    metavar="FILE.tex",
    help="Write a LaTeX appendix, with every step.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON that holds both text and LaTeX.")
def command(
    names: tuple[str, ...],
    k: int | None,
    steps: bool,
    form: str | None,
    pairs: tuple[str, ...],
    document: Path | None,
    as_json: bool,
) -> None:
    """Print formulas and matrices, or how they are derived.

    With no NAME it takes the whole catalogue; with no option either, it lists the names.
    """
    from nbsym.analyses.symbolic import formulas, listing

    chosen = [name.strip() for listed in names for name in listed.split(",") if name.strip()]
    symbols = _renaming(pairs)
    if document and (as_json or form not in (None, "latex")):
        raise InputError("--document writes LaTeX to a file. Leave out --json and --format.")
    if as_json and form:
        raise InputError("--json holds both text and LaTeX. Leave out --format.")
    if symbols and not (document or as_json or form == "latex"):
        raise InputError("--symbol renames symbols in LaTeX. Add --format latex or --document.")
    if steps and form in ("r", "python", "javascript"):
        raise InputError("--steps applies to text and LaTeX. Leave it out for code.")

    if document:
        click.echo(f"Wrote {formulas.document(document, k, chosen or None, symbols=symbols)}", err=True)
    elif as_json:
        from nbsym.cli.output import echo_json

        echo_json(listing.listing_dict(chosen, k, steps=steps, symbols=symbols))
    elif chosen or steps or form or k is not None:
        click.echo(listing.listing(chosen, k, form or "text", steps=steps, symbols=symbols))
    else:
        click.echo(listing.index_text())
