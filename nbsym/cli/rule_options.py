"""The options that add a score or a model's probabilities to an evaluation, and that save its rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nbsym.cli.arguments import rule_option
from nbsym.errors import InputError, require_choice

if TYPE_CHECKING:
    from nbsym.inference.findings import Findings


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


score_option = rule_option(
    "--score",
    _score,
    metavar="NAME=COLS",
    help="A score fitted to columns, as in both=age,sex,log(x). Repeats.",
)
probabilities_option = rule_option(
    "--probabilities",
    _probabilities,
    metavar="NAME=COLS",
    help="A model's predicted probabilities: a column for each stage, or one risk. Repeats.",
)
save_rule_option = click.option(
    "--save-rule",
    "destinations",
    multiple=True,
    metavar="[NAME=]FILE",
    help="Save the leading marker's rule, or the named one's, as JSON. Repeats.",
)


def rule_files(destinations: Sequence[str], inputs: Sequence[Path | None]) -> dict[Path, str | None]:
    """The marker for each file, None for the leader. It checks them first, so that none costs a long run."""
    from nbsym.data.writing import check_writable
    from nbsym.rules.rule import check_rule_name

    files = {}
    for text in destinations:
        name, _, file = text.rpartition("=")
        if name and Path(text).parent.name and Path(text).parent.is_dir():  # the sign is in a folder's name
            name, file = "", text
        files[check_rule_name(check_writable(file, filter(None, inputs)))] = name or None
    if len({path.resolve() for path in files}) < len(destinations):
        raise InputError("--save-rule names one file twice; give each rule its own.")
    return files


def save_rules(found: "Findings", files: dict[Path, str | None]) -> None:
    for named in filter(None, files.values()):
        require_choice("The marker of --save-rule", named, found.markers)
    for path, name in files.items():
        marker = found.markers[name or found.ranking[0]]
        if marker.rule:
            click.echo(f"Wrote the rule of {marker.name} to {marker.rule.save(path)}", err=True)
