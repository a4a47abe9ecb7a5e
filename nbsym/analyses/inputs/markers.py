"""From the markers that a user names to a rule for each."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from nbsym.data.cohort import Cohort
from nbsym.data.options import one_or_many
from nbsym.data.spelling import quoted_list
from nbsym.errors import InputError
from nbsym.rules.cuts import Cuts
from nbsym.rules.rule import Rule
from nbsym.rules.score import MOST_TERMS, Score

Markers = str | Rule | Iterable[str | Rule] | Mapping[str, str | Rule] | None
CUT_OPTIONS = ("method", "criterion", "require", "direction", "at_cut", "bandwidth")
COMBINED = "combined"


def _entries(markers: Markers) -> list[tuple[str | None, str | Rule]]:
    """Each column or rule, with the name that the user gave it, if any."""
    if isinstance(markers, Mapping):
        pairs: Iterable[tuple[str | None, Any]] = ((str(name), marker) for name, marker in markers.items())
    else:
        pairs = ((None, marker) for marker in one_or_many(markers))
    return [(name, marker if isinstance(marker, Rule) else str(marker)) for name, marker in pairs]


def columns_named(markers: Markers) -> list[str]:
    return [
        column
        for _, marker in _entries(markers)
        for column in (marker.columns if isinstance(marker, Rule) else [marker])
    ]


def rules_for(
    markers: Markers, cohort: Cohort, options: Mapping[str, Any]
) -> tuple[dict[str, Rule], list[str]]:
    """The rules by name, and the identifiers that were passed over. `options` are those of `evaluate`."""
    columns, identifiers = cohort.markers(None if markers is None else columns_named(markers))
    if markers is None and options.get("by") is not None:
        columns, _ = cohort.markers([column for column in columns if column != cohort.name_of(options["by"])])
    shared = {name: options[name] for name in CUT_OPTIONS if name in options}
    rules: dict[str, Rule] = {}
    plain = []
    rule: Rule
    for given, marker in _entries(columns if markers is None else markers):
        if isinstance(marker, str):
            column = cohort.name_of(marker)
            name, rule = column if given in (None, marker) else str(given), Cuts(column, **shared)
            plain.append(name)
        else:
            name, rule = given or marker.name, marker.inheriting(**shared)
        if name in rules and (isinstance(marker, Rule) or name not in plain[:-1]):
            raise InputError(f"Two markers are named {name!r}. Give each its own name, in a dict.")
        rules[name] = rule
    columns = [rules[name].columns[0] for name in plain]
    rules |= _with_given_cuts({name: rules[name] for name in plain}, options.get("cuts"), shared)
    if options.get("combine"):
        if not 2 <= len(set(columns)) <= MOST_TERMS:
            raise InputError(f"combine needs from 2 to {MOST_TERMS} markers; got {len(set(columns)):,}.")
        if COMBINED in rules:
            raise InputError(
                f"The combined score is named {COMBINED!r}, like one of the markers. Rename that one."
            )
        rules[COMBINED] = Score.of_columns(columns).inheriting(**shared)
    return rules, identifiers


def _with_given_cuts(plain: Mapping[str, Any], cuts: Any, shared: Mapping[str, Any]) -> dict[str, Rule]:
    if cuts is None:
        return {}
    by_name = (
        {str(name): at for name, at in cuts.items()}
        if isinstance(cuts, Mapping)
        else dict.fromkeys(plain, cuts)
    )
    if not by_name or by_name.keys() - plain.keys():
        raise InputError(
            f"cuts are for the markers that are plain columns ({quoted_list(plain) or 'none'}); they are given for "
            f"{quoted_list(by_name) or 'none'}."
        )
    if by_name.keys() == plain.keys():
        return {name: replace(plain[name], at=at) for name, at in by_name.items()}
    # The options for choosing cuts are then meant for the other markers.
    return {name: Cuts(plain[name].column, at=at).inheriting(**shared) for name, at in by_name.items()}
