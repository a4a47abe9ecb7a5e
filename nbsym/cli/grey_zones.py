"""`--grey-zone`."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from nbsym.cli.arguments import NUMBERS

_FORMS = "sensitivity=0.9,specificity=0.9 (or just 0.9,0.9) for targets, or at=1.3,2.67 for given cuts"

grey_zone_option = click.option(
    "--grey-zone",
    "grey_zones",
    multiple=True,
    metavar="[COLUMN:]ZONE",
    help=f"A rule-out and a rule-in cut: {_FORMS}. Without a column, it is for each --marker. Repeats.",
)


def with_grey_zones(markers: Mapping[str, Any], given: Sequence[str]) -> dict[str, Any]:
    """A zone that names its column is one more marker. Any other takes the place of cuts on each plain column."""
    if not given:
        return dict(markers)
    from nbsym.rules.grey_zone import GreyZone

    plain = [marker for marker in markers.values() if isinstance(marker, str)]
    parts = [text.rpartition(":") for text in given]
    replacing = not all(column for column, _, _ in parts)
    if replacing and not plain:
        raise click.UsageError(
            "--grey-zone needs a --marker, or its own column, as in --grey-zone FIB4:at=1.3,2.67."
        )
    kept = {name: marker for name, marker in markers.items() if not (replacing and marker in plain)}
    zones = [(column, text) for named, _, text in parts for column in ([named] if named else plain)]
    for column, text in zones:
        alone = column not in kept and [other for other, _ in zones].count(column) == 1
        kept[column if alone else f"{column} ({text})"] = GreyZone(column, **_options(text))
    return kept


def _options(text: str) -> dict[str, Any]:
    name, _, cuts = text.partition("=")
    if name.strip() == "at":
        return {"at": NUMBERS.convert(cuts, None, None)}
    pairs = [part.rpartition("=") for part in text.split(",")]
    names = [name.strip() for name, _, _ in pairs]
    if sorted(names) not in (["", ""], ["sensitivity", "specificity"]):
        raise click.UsageError(f"--grey-zone takes {_FORMS}; got {text!r}.")
    targets = NUMBERS.convert([value for _, _, value in pairs], None, None)
    if not any(names) and not all(0.5 <= target <= 1 for target in targets):
        raise click.UsageError(
            f"--grey-zone {text} does not look like a sensitivity and a specificity. Write {_FORMS}."
        )
    return dict(zip(names if any(names) else ("sensitivity", "specificity"), targets, strict=True))
