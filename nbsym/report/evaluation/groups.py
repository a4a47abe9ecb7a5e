"""An evaluation in each group of subjects, and the differences between the groups."""

from collections.abc import Iterable

from nbsym.inference.comparison import Difference
from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.kinds import describe
from nbsym.report.evaluation.markers import subject_count
from nbsym.report.evaluation.notes import scarcity
from nbsym.report.summary import Cell, Share, Table
from nbsym.report.wording.numbers import with_interval
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.quantities import (
    GAIN,
    IN_BRIEF,
    estimate,
    estimate_cells,
    plain_name,
    value_in_words,
    with_intervals,
)
from nbsym.report.wording.setting import left_to_default

_PRINTED = 8  # rows


def group_finding(found: Findings) -> list[str]:
    name = found.leader.name
    pairs = [pair for pair in found.group_differences.get(name, ()) if pair.distinguishable is not None]
    if not pairs:
        return []
    if len(pairs) == 1:
        (pair,) = pairs
        verdict = "differs" if pair.distinguishable else "is not shown to differ"
        gap = with_interval(estimate(pair, GAIN), unit=" points")
        gains = listed(
            f"{value_in_words(found.groups[label].markers[name], GAIN)} for {label}"
            for label in (pair.first, pair.second)
        )
        return [f"The gain of {name} {verdict} by {found.by}: it is {gains}, a difference of {gap}."]
    apart = [f"{pair.first} and {pair.second}" for pair in pairs if pair.distinguishable]
    if not apart:
        return [f"The gain of {name} is not shown to differ by {found.by}."]
    return [
        f"The gain of {name} differs by {found.by} in {len(apart)} of {len(pairs)} comparisons, which are not "
        f"adjusted for their number: {listed(apart, 'and between', 3)}."
    ]


def group_cautions(found: Findings) -> list[str]:
    """A group may be too small where the whole is not."""
    general = set(scarcity(found))
    whole, *parts = (one.sample.sizes.sum() if one.sample else 0 for one in (found, *found.groups.values()))
    ungrouped = [f"Subjects in no group, for lack of {found.by}: {whole - sum(parts):,}."]
    return (ungrouped if parts and whole > sum(parts) else []) + [
        f"Where {found.by} is {label}: {note[0].lower()}{note[1:]}"
        for label, group in found.groups.items()
        for note in scarcity(group)
        if note not in general
    ]


def group_tables(found: Findings) -> dict[str, Table]:
    if not found.groups:
        return {}

    def cells(measured: MarkerResult | Difference) -> Iterable[Cell]:
        return estimate_cells(measured, IN_BRIEF).values()

    by, headings = str(found.by), [plain_name(name, short=True) for name in IN_BRIEF]
    members = [
        (name, label, group.markers[name])
        for name in found.group_differences
        for label, group in found.groups.items()
        if name in group.markers
    ]
    rows = [
        (name, label, subject_count(marker), Share(marker.setting.prevalence), *cells(marker))
        for name, label, marker in members
    ]
    own = ["rule"] if any(marker.fitted_here for *_, marker in members) else []
    if "prevalence" in (defaults := left_to_default(found.setting)):
        own += sorted(defaults)
    title = f"By {by}" + (f", each group with its own {listed(own)}" if own else "")
    differences = [
        (name, pair.first, pair.second, *cells(pair))
        for name, pairs in found.group_differences.items()
        for pair in pairs
    ]
    return {
        "groups": Table(title, ["Marker", by, "Subjects", "Prevalence", *headings], rows, printed=_PRINTED),
        "group-rules": Table(
            f"The rule in each group of {by}",
            ["Marker", by, "Rule"],
            [(name, label, describe(marker).rule) for name, label, marker in members],
            printed=0,
        ),
        "group-differences": Table(
            f"Differences between the groups{with_intervals(found.leader)}",
            ["Marker", by, "Less", *headings],
            differences,
            "In percentage points.",
            printed=0,
        ),
    }
