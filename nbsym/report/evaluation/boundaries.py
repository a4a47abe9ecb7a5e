"""An evaluation at each boundary between stages."""

from dataclasses import replace

from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import Boundary, boundaries_of
from nbsym.report.evaluation.markers import IN_DETAIL
from nbsym.report.summary import Row, Table
from nbsym.report.wording.quantities import (
    GAIN,
    IN_BRIEF,
    estimate,
    estimate_cells,
    shows_a_gain,
    with_intervals,
)
from nbsym.report.wording.setting import threshold
from nbsym.report.wording.stages import boundary_name, opening
from nbsym.report.wording.tables import accuracy_table

_RATIOS = ("gplr", "gnlr", "net_benefit")
ByBoundary = dict[int, dict[str, Boundary]]


def at_each_boundary(found: Findings) -> ByBoundary:
    """By the first diseased stage, the markers that have such a boundary, with its leader first."""
    markers, seen = found.leaders(IN_DETAIL), ByBoundary()
    for marker, own in zip(markers, boundaries_of(markers), strict=True):
        for boundary in own:
            seen.setdefault(boundary.setting.split, {})[marker.name] = boundary
    for split, boundaries in seen.items():
        leader = found.boundary_leaders.get(found.stages[split])
        order = sorted(boundaries, key=lambda name: (name != leader, -boundaries[name].value("net_benefit")))
        seen[split] = {name: boundaries[name] for name in order}
    return dict(sorted(seen.items()))


def boundary_tables(found: Findings, boundaries: ByBoundary) -> dict[str, Table]:
    """A table for each boundary but the one in question, and one of their leaders for when that is too long."""
    tables, leaders = {}, []
    for split, markers in boundaries.items():
        if split == found.setting.split:
            continue
        leader, first = next(iter(markers.items()))
        title = f"{opening(boundary_name(first.setting))}, at a risk of {threshold(first.setting)}"
        note = ""
        if first.setting.r_given and first.value(GAIN) < 0:
            note = (
                f"The rules aim at the main question, not at this one; a split at {first.from_stage} asks it."
            )
        table = accuracy_table(title + _lead(leader, first, len(markers)), markers)
        tables[f"boundary-{first.from_stage}"] = replace(table, note=note, printed=3)
        row: Row = {
            "Stages": f"{first.from_stage} and up",
            "Leader" if len(found.markers) > 1 else "Marker": leader,
        }
        leaders.append(row | estimate_cells(first, IN_BRIEF))
    overview = Table.of("The other boundaries", leaders, printed=0)
    return tables | {"boundary-leaders": replace(overview, exported_only=True)}


def ratios_table(found: Findings, boundaries: ByBoundary) -> Table:
    rows: list[Row] = [
        {"Boundary": boundary_name(one.setting), "Marker": name, **estimate_cells(one, _RATIOS)}
        for markers in boundaries.values()
        for name, one in markers.items()
    ]
    note = "Net benefit is in cases found for each person tested, over the best decision without a test."
    return Table.of(f"Likelihood ratios and net benefit{with_intervals(found.leader)}", rows, note, printed=0)


def _lead(name: str, boundary: Boundary, markers: int) -> str:
    gain = estimate(boundary, GAIN)
    if shows_a_gain(gain):
        return f": {name} leads" if markers > 1 else ""
    verdict = "makes a loss" if gain.high < 0 else "is not shown to help"
    return f": {name} {'leads but ' * (markers > 1)}{verdict}"
