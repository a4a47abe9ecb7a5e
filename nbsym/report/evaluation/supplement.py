"""An evaluation's further tables, for the full text, the report and the exports."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isfinite
from typing import Any

from nbsym.data.setting import threshold_at
from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.boundaries import ByBoundary, ratios_table
from nbsym.report.evaluation.kinds import describe
from nbsym.report.evaluation.markers import IN_DETAIL, is_corrected
from nbsym.report.summary import Cell, Estimate, Rounded, Row, Share, Table
from nbsym.report.wording.numbers import level_name, people
from nbsym.report.wording.quantities import apparent, estimate, plain_name, with_intervals
from nbsym.report.wording.tables import matrix_table

_SIDE_BY_SIDE = 3  # markers
_HARMS = {
    "harmed_by_workup": "Harmed by needless work-up",
    "harmed_by_missed_disease": "Harmed by missed disease",
}
_CONSEQUENCES = ("tp", "fn", "fp", "tn", "indeterminate", "under_staged", "over_staged", *_HARMS)


def supplement(found: Findings, boundaries: ByBoundary) -> dict[str, Table]:
    leaders = found.leaders(_SIDE_BY_SIDE)
    made = {"cuts": _cuts(found)} if found.plan else {}
    made |= {
        "consequences": _consequences(found, leaders),
        "boundaries": ratios_table(found, boundaries),
        "usefulness": _usefulness(found),
    }
    for marker in leaders:
        made |= _matrices(marker)
    made |= {"side-by-side": _side_by_side(found, leaders), "quantities": _quantities(found)}
    return {name: replace(table, printed=0) for name, table in made.items()}


def _cuts(found: Findings) -> Table:
    rows = []
    for marker in found.leaders(IN_DETAIL):
        if marker.cuts is None or marker.cut_intervals is None:
            continue
        results, levels = marker.setting.results, marker.rule.cut_levels if marker.rule else None
        printed = describe(marker).cuts or marker.cuts
        for at, (cut, span) in enumerate(zip(marker.cuts, marker.cut_intervals.tolist(), strict=True)):
            cells: list[Cell] = [Rounded(cut, printed[at]), *span]
            if levels:
                cells = [levels[at], None, None]
            rows.append((marker.name, marker.direction, f"{results[at]} / {results[at + 1]}", *cells))
    level = level_name(found.setting.level)
    columns = ["Marker", "Direction", "Between", "Cut", f"{level} from", f"{level} to"]
    return Table("Cuts, and where the best ones may lie", columns, rows)


def _consequences(found: Findings, markers: Sequence[MarkerResult]) -> Table:
    size = markers[0].population.size

    def cell(marker: MarkerResult, name: str) -> Cell:
        if name not in marker.setting.names:
            return people(marker.consequences[name]) if name in marker.consequences else None
        share = estimate(marker, name)
        return Estimate(size * share.value, size * share.low, size * share.high)

    rows = []
    for name in _CONSEQUENCES:
        cells = [cell(marker, name) for marker in markers]
        adds_nothing = name.endswith("_staged") and len(found.stages) == 2
        if not adds_nothing and any(one is not None for one in cells):
            rows.append((_HARMS.get(name) or plain_name(name), *cells))
    title = f"Of {size:,} people tested{with_intervals(found.leader)}"
    return Table(title, ["People", *(marker.name for marker in markers)], rows)


def _usefulness(found: Findings) -> Table:
    volume = "VUS" if len(found.stages) > 2 else "AUC"
    rows = []
    for marker in found.leaders(IN_DETAIL):
        low, high = map(_threshold, marker.useful_r) if marker.useful_r else (None, None)
        tradeoff = Rounded(marker.test_tradeoff, float(f"{marker.test_tradeoff:.2g}"))
        row: Row = {"Marker": marker.name, "From a threshold of": low, "To": high, "Test trade-off": tradeoff}
        if found.plan:  # published tables have no volume
            row[volume] = Estimate(marker.vus.estimate, *marker.vus.interval) if marker.vus else None
        rows.append(row)
    unit = "unit of utility" if found.setting.matrix_given else "case found"
    note = f"The test trade-off is the number of tests for each {unit}, net."
    if found.plan:
        note += f" {volume} is the chance that one subject from each stage comes out in order."
    if found.setting.matrix_given and found.setting.harm:
        note += " The thresholds leave out the harm of testing."
    return Table.of("Where each rule, as reported, beats treating everyone and no one", rows, note)


def _threshold(r: float) -> Share:
    return Share(threshold_at(r) if isfinite(r) else 1.0)


def _matrices(marker: MarkerResult) -> dict[str, Table]:
    name, setting = marker.name, marker.setting
    uncorrected = " (apparent)" if is_corrected(marker) else ""
    tables: dict[str, tuple[str, Any, Callable[[Any], Cell]]] = {
        "counts": (f"subjects{uncorrected}", marker.counts, int),
        "classification": (f"share of each stage given each result{uncorrected}", marker.tau, Share),
        "yield": (f"yield per {marker.population.size:,} people", marker.yield_table, people),
    }
    return {
        f"{kind}-{name}": matrix_table(f"{name}: {title}", matrix, setting, cell)
        for kind, (title, matrix, cell) in tables.items()
        if matrix is not None
    }


def _side_by_side(found: Findings, markers: Sequence[MarkerResult]) -> Table:
    names = dict.fromkeys(name for marker in markers for name in marker.setting.names)
    headings, columns = ["Quantity"], [list[Cell](map(plain_name, names))]
    for marker in markers:
        kinds: dict[str, Callable[[MarkerResult, str], Cell]] = {marker.name: estimate}
        if is_corrected(marker):
            kinds[f"{marker.name}, apparent"] = apparent
        for heading, kind in kinds.items():
            headings.append(heading)
            columns.append([kind(marker, name) if name in marker.setting.names else None for name in names])
    note = f"The leading {len(markers)} of {len(found.markers):,} markers; JSON and the exported tables hold more."
    title = f"All quantities{with_intervals(found.leader)}"
    return Table(
        title, headings, list(zip(*columns, strict=True)), note if len(found.markers) > len(markers) else ""
    )


def _quantities(found: Findings) -> Table:
    rows = []
    for marker in found.leaders(IN_DETAIL):
        kinds, intervals = (marker.validated, marker.corrected, marker.estimates), marker.intervals
        rows += [
            (marker.name, name, *(kind.get(name) for kind in kinds), *intervals.get(name, (None, None)))
            for name in marker.setting.names
        ]
    columns = ["Marker", "Quantity", "Validated", "Corrected", "Apparent", "Low", "High"]
    return Table("Quantities", columns, rows, exported_only=True)
