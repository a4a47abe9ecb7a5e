"""`nbsym derive`."""

from pathlib import Path
from typing import Any, Literal

import click

from nbsym.cli.arguments import PATH
from nbsym.cli.model_options import model_options
from nbsym.cli.output import echo_json, json_option
from nbsym.errors import InputError

_LANGUAGES = ("r", "python", "javascript")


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


def _split(listed: str) -> list[str]:
    """Names with commas between them, or one formula."""
    names = [name.strip() for name in listed.split(",") if name.strip()]
    return names if all(map(str.isidentifier, names)) else [listed]


@click.command("derive")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--k", type=int, help="The number of stages.  [default: symbolic]")
@model_options
@click.option("--gradient", is_flag=True, help="Give the derivatives instead of the formula.")
@click.option("--variance", is_flag=True, help="Give the delta-method variance instead.")
@click.option(
    "--prevalence",
    type=click.Choice(["known", "estimated"], case_sensitive=False),
    help="For --variance.  [default: known, but estimated for a manuscript's joint table]",
)
@click.option("--cuts", is_flag=True, help="Give the first-order conditions for the best cuts instead.")
@click.option("--steps", is_flag=True, help="Show each step from the matrices to the formula.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "latex", "mathml", *_LANGUAGES], case_sensitive=False),
    help="Plain text, LaTeX, MathML to paste into Word, or standalone functions.  [default: text]",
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
    metavar="FILE",
    help="Write an appendix as .tex, .qmd, .md or .docx; with --variance it has the variances too.",
)
@click.option(
    "--claim", "claims", multiple=True, metavar="CLAIM", help="Prove this in the appendix. Repeatable."
)
@json_option("Print JSON that holds both text and LaTeX.")
def command(
    names: tuple[str, ...],
    k: int | None,
    own: dict[str, Any],
    prevalence: Literal["known", "estimated"] | None,
    steps: bool,
    form: str | None,
    pairs: tuple[str, ...],
    document: Path | None,
    claims: tuple[str, ...],
    as_json: bool,
    **instead: bool,
) -> None:
    """Print formulas and matrices, or how they are derived.

    A NAME is that of a quantity or a matrix, or it is a formula. With no NAME it takes the quantities that
    you define, or else the whole catalogue; with no option either, it lists the names.
    """
    from nbsym.analyses.inputs.own_model import own_model
    from nbsym.analyses.symbolic.listing import Request
    from nbsym.report.listing import index_text

    chosen = [name for listed in names for name in _split(listed)]
    what, symbols = _what(instead, prevalence, document), _renaming(pairs)
    _check_output(form, as_json, document, steps=steps, has_claims=bool(claims), has_symbols=bool(symbols))
    if document:
        from nbsym.analyses.symbolic import documenting

        own |= {
            "claims": claims,
            "variance": what == "variance",
            "prevalence": prevalence,
            "symbols": symbols,
        }
        click.echo(f"Wrote {documenting.document(document, k, chosen, **own)}", err=True)
        return
    request = Request(own_model(**own), chosen, k, what, prevalence)
    if as_json:
        echo_json(request.listing(steps, symbols, with_matrices=True).to_dict())
    elif not (chosen or steps or form or what != "formula" or k is not None):
        click.echo(index_text(request.model))
    elif form in _LANGUAGES:
        click.echo(request.code(form).rstrip())
    else:
        click.echo(getattr(request.listing(steps, symbols), f"to_{form or 'text'}")())


def _what(instead: dict[str, bool], prevalence: str | None, document: Path | None) -> str:
    asked = [what for what, given in instead.items() if given]
    if len(asked) > 1 or (document and asked not in ([], ["variance"])):
        raise InputError("Give one of --gradient, --variance, --cuts and --document.")
    if prevalence and asked != ["variance"]:
        raise InputError("--prevalence applies to --variance. Add that, or leave it out.")
    return asked[0] if asked else "formula"


def _check_output(
    form: str | None,
    as_json: bool,
    document: Path | None,
    *,
    steps: bool,
    has_claims: bool,
    has_symbols: bool,
) -> None:
    """Refuses an option that the chosen output would have to ignore."""
    if document and (as_json or form not in (None, "latex")):
        raise InputError("--document takes its format from the file's name. Leave out --json and --format.")
    if has_claims and not document:
        raise InputError(
            "--claim adds a proposition to an appendix. Add --document FILE, or use nbsym prove."
        )
    if as_json and form:
        raise InputError("--json holds both text and LaTeX. Leave out --format.")
    if has_symbols and not (document or as_json or form in ("latex", "mathml")):
        raise InputError("--symbol renames symbols in LaTeX. Add --format latex or --document.")
    if steps and form not in (None, "text", "latex"):
        raise InputError("--steps applies to text and LaTeX. Leave it out.")
