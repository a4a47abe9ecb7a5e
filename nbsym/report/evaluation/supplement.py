"""An evaluation's further tables, for the full text, the report and the exports."""

from collections.abc import Callable, Sequence
from math import isfinite
from typing import Any

from nbsym.data.arrays import Floats, Integers
from nbsym.data.setting import Setting, threshold_at
from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.kinds import describe
from nbsym.report.evaluation.markers import IN_DETAIL, is_corrected, with_intervals
from nbsym.report.evaluation.tables import at_each_boundary
from nbsym.report.summary import Cell, Estimate, Exact, Share, Table, TableRows
from nbsym.report.wording.numbers import level_name, people
from nbsym.report.wording.quantities import apparent, estimate, plain_name
from nbsym.report.wording.stages import boundary_name

_SIDE_BY_SIDE = 3  # markers
_HARMS = {
    "harmed_by_workup": "Harmed by needless work-up",
    "harmed_by_missed_disease": "Harmed by missed disease",
}
_CONSEQUENCES = ("tp", "fn", "fp", "tn", "indeterminate", "under_staged", "over_staged", *_HARMS)
_RATIOS = ("gplr", "gnlr", "net_benefit")


def supplement(found: Findings) -> dict[str, Table]:
    leaders = found.leaders(_SIDE_BY_SIDE)
    made = {"cuts": _cuts(found)} if found.plan else {}
    made |= {
        "consequences": _consequences(found, leaders),
        "boundaries": _likelihood_ratios(found),
        "usefulness": _usefulness(found),
    }
    for marker in leaders:
        made |= _matrices(marker)
    return made | {"side-by-side": _side_by_side(found, leaders), "quantities": _quantities(found)}


def matrix_table(
    title: str,
    matrix: Floats | Integers,
    setting: Setting,
    cell: Callable[[Any], Cell],
    printed: int | None = 0,
) -> Table:
    rows = [(result, *map(cell, row)) for result, row in zip(setting.results, matrix.tolist(), strict=True)]
    return Table(title, ["Result \\ stage", *setting.stages], rows, printed=printed)


def _people(count: float) -> Cell:
    return Exact(count, people(count))


def _cuts(found: Findings) -> Table:
    rows: TableRows = []
    for marker in found.leaders(IN_DETAIL):
        if marker.cuts is None or marker.cut_intervals is None:
            continue
        results, levels = marker.setting.results, marker.rule.cut_levels if marker.rule else None
        printed = describe(marker).cuts or marker.cuts
        for at, (cut, span) in enumerate(zip(marker.cuts, marker.cut_intervals.tolist(), strict=True)):
            cells: list[Cell] = [Exact(cut, printed[at]), *span]
            if levels:
                cells = [levels[at], None, None]
            rows.append((marker.name, marker.direction, f"{results[at]} / {results[at + 1]}", *cells))
    level = level_name(found.setting.level)
    columns = ["Marker", "Direction", "Between", "Cut", f"{level} from", f"{level} to"]
    return Table("Cuts, and where the best ones may lie", columns, rows, printed=0)


def _consequences(found: Findings, markers: Sequence[MarkerResult]) -> Table:
    size = markers[0].population.size

    def cell(marker: MarkerResult, name: str) -> Cell:
        if name not in marker.setting.names:
            return _people(marker.consequences[name]) if name in marker.consequences else None
        share = estimate(marker, name)
        return Estimate(size * share.value, size * share.low, size * share.high)

    rows = [
        (_HARMS.get(name) or plain_name(name), *(cell(one, name) for one in markers))
        for name in _CONSEQUENCES
    ]
    if len(found.stages) == 2:  # staging then adds nothing
        rows = [row for row, name in zip(rows, _CONSEQUENCES, strict=True) if not name.endswith("_staged")]
    kept: TableRows = [row for row in rows if any(value is not None for value in row[1:])]
    title = f"Of {size:,} people tested{with_intervals(found)}"
    return Table(title, ["People", *(marker.name for marker in markers)], kept, printed=0)


def _likelihood_ratios(found: Findings) -> Table:
    rows: TableRows = [
        (boundary_name(one.setting), name, *(estimate(one, quantity) for quantity in _RATIOS))
        for boundaries in at_each_boundary(found).values()
        for name, one in boundaries.items()
    ]
    columns = ["Boundary", "Marker", *(plain_name(name, short=True) for name in _RATIOS)]
    note = "Net benefit is in cases found for each person tested, over the best decision without a test."
    return Table(f"Likelihood ratios and net benefit{with_intervals(found)}", columns, rows, note, printed=0)


def _usefulness(found: Findings) -> Table:
    columns = ["Marker", "From a threshold of", "To", "Test trade-off"]
    unit = "unit of utility" if found.setting.matrix_given else "case found"
    note = f"The test trade-off is the number of tests for each {unit}, net."
    if found.plan:  # published tables have no volume
        columns.append("VUS" if len(found.stages) > 2 else "AUC")
        note += f" {columns[-1]} is the chance that one subject from each stage comes out in order."
    rows: TableRows = []
    for marker in found.leaders(IN_DETAIL):
        ends: list[Cell] = [None, None]
        if marker.useful_r:
            ends = [Share(threshold_at(r) if isfinite(r) else 1.0) for r in marker.useful_r]
        volume = Estimate(marker.vus.estimate, *marker.vus.interval) if marker.vus else None
        tradeoff = Exact(marker.test_tradeoff, float(f"{marker.test_tradeoff:.2g}"))
        rows.append((marker.name, *ends, tradeoff, volume)[: len(columns)])
    if found.setting.matrix_given and found.setting.harm:
        note += " The thresholds leave out the harm of testing."
    return Table(
        "Where each rule, as reported, beats treating everyone and no one", columns, rows, note, printed=0
    )


def _matrices(marker: MarkerResult) -> dict[str, Table]:
    name, setting = marker.name, marker.setting
    uncorrected = " (apparent)" if is_corrected(marker) else ""
    tables: dict[str, tuple[str, Any, Callable[[Any], Cell]]] = {
        "counts": (f"subjects{uncorrected}", marker.counts, int),
        "classification": (f"share of each stage given each result{uncorrected}", marker.tau, Share),
        "yield": (f"yield per {marker.population.size:,} people", marker.yield_table, _people),
    }
    return {
        f"{kind}-{name}": matrix_table(f"{name}: {title}", matrix, setting, cell)
        for kind, (title, matrix, cell) in tables.items()
        if matrix is not None
    }


def _side_by_side(found: Findings, markers: Sequence[MarkerResult]) -> Table:
    names = dict.fromkeys(name for marker in markers for name in marker.setting.names)
    columns, rows = ["Quantity"], [list[Cell]([plain_name(name)]) for name in names]
    for marker in markers:
        kinds = {
            marker.name: estimate,
            **({f"{marker.name}, apparent": apparent} if is_corrected(marker) else {}),
        }
        columns += kinds
        for row, name in zip(rows, names, strict=True):
            row += [kind(marker, name) if name in marker.setting.names else None for kind in kinds.values()]
    note = f"The leading {len(markers)} of {len(found.markers):,} markers; JSON and the exported tables hold more."
    title = f"All quantities{with_intervals(found)}"
    return Table(title, columns, rows, note if len(found.markers) > len(markers) else "", printed=0)


def _quantities(found: Findings) -> Table:
    rows: TableRows = []
    for marker in found.leaders(IN_DETAIL):
        kinds, intervals = (marker.validated, marker.corrected, marker.estimates), marker.intervals
        rows += [
            (marker.name, name, *(kind.get(name) for kind in kinds), *intervals.get(name, (None, None)))
            for name in marker.setting.names
        ]
    columns = ["Marker", "Quantity", "Validated", "Corrected", "Apparent", "Low", "High"]
    return Table("Quantities", columns, rows, printed=0, exported_only=True)
