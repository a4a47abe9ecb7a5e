"""How an evaluation's markers differ, pair by pair."""

from collections.abc import Sequence
from math import isfinite, isnan

from nbsym.data.setting import threshold_at
from nbsym.inference.comparison import Comparison, Difference
from nbsym.inference.findings import Findings
from nbsym.report.summary import Row, Share, Table
from nbsym.report.wording.numbers import with_interval
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.quantities import GAIN, IN_BRIEF, estimate, estimate_cells, with_intervals


def rivals(found: Findings) -> list[str]:
    """The leader beside the next marker, and beside any that the data cannot tell from it."""
    pairs = [pair for pair in found.comparisons if pair.first == found.leader.name]
    if not pairs or not isfinite(pairs[0].differences[GAIN]):
        return []
    nearest = pairs[0]
    first, second = nearest.first, nearest.second
    gap = with_interval(estimate(nearest, GAIN), unit=" points")
    if nearest.distinguishable is None:
        return [f"It leads {second} by {gap}. Separate tables cannot show whether that is chance."]
    everyone = found.sample is not None and nearest.n == found.sample.sizes.sum()
    among = "" if everyone else f" in the {nearest.n:,} subjects with both"
    alike = [pair.second for pair in pairs if not pair.distinguishable]
    others = listed(alike, "or", 5)
    tried = len(pairs) + sum(first in pair for pair in found.uncompared)
    if len(alike) > 1 and tried < len(found.ranking) - 1:  # a list would seem to be complete
        others += f"; only the leading {tried + 1} were compared"
    if not nearest.distinguishable:
        lead = f": it leads by {gap}{among}" if len(alike) == 1 else ""
        return [f"The data cannot tell {first} apart from {others}{lead}."]
    said = f"It is ahead of {second} by {gap}{among}."
    if nearest.differences[GAIN] < 0:  # only inside a circle
        said = f"{first} less {second} is {gap}{among}."
    return [f"{said} The data cannot tell it apart from {others}." if alike else said]


def comparison_tables(found: Findings) -> dict[str, Table]:
    paired = any(pair.intervals for pair in found.comparisons)
    differences, swaps = [], []
    for pair in found.comparisons:
        row: Row = {"Marker": pair.first, "Less": pair.second, **estimate_cells(pair, IN_BRIEF)}
        if paired:
            row |= {"Subjects": pair.n, "Reading": _reading(pair)}
        differences.append(row)
        swaps.append(_swap_row(pair))
    return {
        "comparisons": Table.of(
            f"Differences between markers{with_intervals(found.leader) if paired else ''}",
            differences,
            "In percentage points" + (", among the subjects who have both." if paired else "."),
            printed=0,
        ),
        "swaps": Table.of(
            "Where two markers would change places",
            swaps,
            "With the rules kept as reported, and by the estimates alone.",
            printed=0,
        ),
    }


def _swap_row(pair: Comparison) -> Row:
    places = {"At a threshold of": threshold_at(pair.swap_r), "At a prevalence of": pair.swap_prevalence}
    cells: Row = {heading: "never" if isnan(share) else Share(share) for heading, share in places.items()}
    return {"Marker": pair.first, "Other": pair.second, **cells}


def _reading(pair: Difference) -> str:
    """How the first differs from the second in sensitivity and specificity, as far as the intervals show."""
    if not pair.intervals:
        return ""
    sensitive, specific = (_side(pair.intervals.get(name, ())) for name in ("sensitivity", "specificity"))
    if sensitive == specific:
        return {"more": "better at both", "less": "worse at both", "": "no clear difference"}[sensitive]
    return ", ".join(
        f"{side} {word}" for side, word in ((sensitive, "sensitive"), (specific, "specific")) if side
    )


def _side(interval: Sequence[float]) -> str:
    low, high = interval or (0, 0)
    return "more" if low > 0 else "less" if high < 0 else ""
