"""The options that name an evaluation's rules: scores, probabilities and given cuts."""

from typing import Any

import click

from nbsym.cli.arguments import NUMBER, together
from nbsym.cli.grey_zones import with_grey_zones


def _named_columns(text: str, flag: str, example: str) -> tuple[str, list[str]]:
    from nbsym.data.spelling import comma_separated

    name, named, listed = text.partition("=")
    terms = comma_separated(listed if named else text)
    if not (name.strip() and terms and all(terms)):
        raise click.UsageError(f"Write {flag} like {example!r}; got {text!r}.")
    return name.strip() if named else " + ".join(terms), terms


def _score(text: str) -> tuple[str, Any]:
    from nbsym.rules.score import Score

    name, terms = _named_columns(text, "--score", "clinical=age,sex,log(x)")
    return name, Score(terms)


def _probabilities(text: str) -> tuple[str, Any]:
    from nbsym.rules.probabilities import Probabilities

    name, columns = _named_columns(text, "--probabilities", "model=p0,p1,p2")
    return name, Probabilities(columns)


_RULES = {"score": _score, "probabilities": _probabilities}


def named_rules(options: dict[str, Any]) -> dict[str, Any]:
    """The markers by name, in the order in which they were given. Their options are taken out of `options`."""
    markers: dict[str, Any] = {column: column for column in options.pop("markers")}
    for option in [name for name in options if name in _RULES]:
        for name, rule in map(_RULES[option], options.pop(option)):
            if name in markers:
                raise click.UsageError(f"Two markers are named {name!r}; give each its own name.")
            markers[name] = rule
    return with_grey_zones(markers, options.pop("grey_zones"))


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


score_options = together(
    click.option(
        "--score",
        multiple=True,
        metavar="NAME=COLS",
        help="A score fitted to columns, as in both=age,sex,log(x). Repeats.",
    ),
    click.option(
        "--probabilities",
        multiple=True,
        metavar="NAME=COLS",
        help="A model's predicted probabilities: a column for each stage, or one risk. Repeats.",
    ),
)
cuts_option = click.option(
    "--cuts", multiple=True, callback=_cuts, metavar="[NAME=]LIST", help="Fixed cuts, in stage order."
)
