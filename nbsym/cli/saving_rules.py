"""`--save-rule`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nbsym.errors import InputError, require_choice

if TYPE_CHECKING:
    from nbsym.inference.findings import Findings


save_rule_option = click.option(
    "--save-rule",
    "destinations",
    multiple=True,
    metavar="[NAME=]FILE",
    help="Save the leading marker's rule, or the named one's, as JSON. Repeats.",
)


def rule_files(destinations: Sequence[str], inputs: Sequence[Path]) -> dict[Path, str | None]:
    """The marker for each file, None for the leader. It checks them first, so that none costs a long run."""
    from nbsym.data.writing import check_writable
    from nbsym.rules.rule import check_rule_name

    files = {}
    for text in destinations:
        name, _, file = text.rpartition("=")
        if name and Path(text).parent.name and Path(text).parent.is_dir():  # the sign is in a folder's name
            name, file = "", text
        files[check_rule_name(check_writable(file, inputs))] = name or None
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
