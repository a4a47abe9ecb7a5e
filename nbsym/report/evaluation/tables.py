"""An evaluation's tables."""

from collections.abc import Sequence
from math import isnan

from nbsym.inference.findings import Findings, MarkerResult
from nbsym.report.evaluation.cuts import estimate, matrix_table
from nbsym.report.summary import Cell, Estimate, Exact, Table

DETAILED = 3  # leading markers whose matrices and quantities are printed; exports hold more
LISTED = 20
EXPORTED_IN_DETAIL = 100
_CONSEQUENCES = {
    "tp": "Disease found",
    "fn": "Disease missed",
    "fp": "Needless work-up",
    "tn": "Rightly reassured",
    "under_staged": "Under-staged",
    "over_staged": "Over-staged",
    "harmed_by_workup": "Harmed by needless work-up",
    "harmed_by_missed_disease": "Harmed by missed disease",
}


def tables(found: Findings) -> dict[str, Table]:
    detailed = found.leaders(DETAILED)
    made = {"ranking": _ranking(found)}
    if found.plan:
        made |= {"cuts": _cuts(found), "at-cuts": _at_cuts(found)}
    made["usefulness"] = _usefulness(found)
    if found.comparisons:
        made["comparisons"] = _comparisons(found)
    for marker in detailed:
        made |= _matrices(marker)
    made["consequences"] = _consequences(detailed)
    made["side-by-side"] = _side_by_side(detailed, len(found.markers))
    made["quantities"] = _quantities(found)
    return made


def _kind(marker: MarkerResult, checked: str = "validated") -> str:
    if marker.from_table:
        return "estimated"
    return "apparent" if marker.assessment.validated_tau is None else checked


def _at_cuts(found: Findings) -> Table:
    markers = found.leaders(EXPORTED_IN_DETAIL)
    names = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV"}
    rows: list[Sequence[Cell]] = [
        (marker.name, *(estimate(marker, name) for name in names)) for marker in markers
    ]
    title = f"Any disease against none, at these cuts ({_kind(markers[0], 'corrected')})"
    return Table(title, ["Marker", *names.values()], rows, printed=5)


def _ranking(found: Findings) -> Table:
    markers = found.leaders()
    at = found.setting.names.index("relative_utility")
    validated = _kind(markers[0]) == "validated"
    rows: list[Sequence[Cell]] = []
    for marker in markers:
        value, apparent = marker.value("relative_utility"), float(marker.arrays["estimates"][at])
        leading = (
            Estimate(value, *marker.arrays["intervals"][at].tolist())
            if "intervals" in marker.arrays
            else value
        )
        subjects = None if marker.n is None else int(marker.n.sum())
        shown: list[Cell] = [leading]
        if validated:  # in a screen, only the leaders are
            shown = [None if marker.assessment.validated_tau is None else leading, apparent]
        rows.append((marker.name, *shown, subjects, marker.missing))
    values = ["Validated", "Apparent"] if validated else [_kind(markers[0]).capitalize()]
    title = "Relative utility" + (", with 95% intervals" if markers[0].intervals else "")
    return Table(title, ["Marker", *values, "Subjects", "Missing"], rows, printed=LISTED)


def _cuts(found: Findings) -> Table:
    results = found.setting.results
    rows = [
        (
            marker.name,
            marker.direction,
            f"{marker.setting.results[at]} / {marker.setting.results[at + 1]}",
            Exact(cut),
            *span.tolist(),
        )
        for marker in found.leaders(EXPORTED_IN_DETAIL)
        if marker.cuts is not None and marker.cut_intervals is not None
        for at, (cut, span) in enumerate(zip(marker.cuts, marker.cut_intervals, strict=True))
    ]
    columns = ["Marker", "Direction", "Between", "Cut", "95% from", "95% to"]
    return Table("Cuts", columns, rows, printed=5 * (len(results) - 1))


def _usefulness(found: Findings) -> Table:
    columns = ["Marker", "From r", "To r", "Test trade-off"]
    if found.plan:  # published tables have no volume
        columns.append("VUS" if len(found.stages) > 2 else "AUC")
    rows = []
    for marker in found.leaders(EXPORTED_IN_DETAIL):
        row: tuple[Cell, ...] = (marker.name, *(marker.useful_r or (None, None)), marker.test_tradeoff)
        if found.plan:
            row += (Estimate(marker.vus.estimate, *marker.vus.interval) if marker.vus else None,)
        rows.append(row)
    unit = "unit of utility" if found.setting.matrix_given else "true positive"
    note = f"The test trade-off is the number of tests for each {unit} gained."
    if found.setting.matrix_given and found.setting.harm:
        note += " The range of r leaves out the harm of testing."
    return Table("Where each beats not testing", columns, rows, note, printed=LISTED)


def _comparisons(found: Findings) -> Table:
    def crossing(value: float) -> Cell:
        return None if isnan(value) else value

    rows = [
        (
            f"{pair.first} - {pair.second}",
            estimate(pair, "relative_utility"),
            crossing(pair.swap_r),
            crossing(pair.swap_prevalence),
            pair.region,
        )
        for pair in found.comparisons
    ]
    columns = ["Markers", "Relative utility", "Swap r", "Swap prevalence", "Likelihood ratios"]
    note = "With their cuts kept, the two swap places at that r or that prevalence; a blank means never."
    return Table("Differences between markers", columns, rows, note, printed=10)


def _matrices(marker: MarkerResult) -> dict[str, Table]:
    name, setting = marker.name, marker.setting
    made = {f"classification-{name}": matrix_table(f"{name}: classification matrix", marker.tau, setting)}
    if marker.counts is not None:
        made[f"counts-{name}"] = matrix_table(f"{name}: subjects", marker.counts, setting)
    title = f"{name}: yield per {marker.population.size:,} people ({_kind(marker, 'corrected')})"
    return made | {f"yield-{name}": matrix_table(title, marker.yield_table, setting)}


def _consequences(markers: Sequence[MarkerResult]) -> Table:
    size = markers[0].population.size

    def cell(marker: MarkerResult, name: str) -> Cell:
        return estimate(marker, name, size) if name in marker.values else marker.consequences[name]

    rows: list[Sequence[Cell]] = [
        (label, *(cell(marker, name) for marker in markers))
        for name, label in _CONSEQUENCES.items()
        if name in markers[0].consequences
    ]
    return Table(f"Per {size:,} people tested", ["People", *(marker.name for marker in markers)], rows)


def _side_by_side(markers: Sequence[MarkerResult], total: int) -> Table:
    columns = ["Quantity", *(marker.name for marker in markers)]
    rows: list[list[Cell]] = [
        [name, *(estimate(marker, name) for marker in markers)] for name in markers[0].values
    ]
    if len(markers) == 1 and markers[0].validated:
        columns.append("Apparent")
        rows = [[*row, apparent] for row, apparent in zip(rows, markers[0].estimates.values(), strict=True)]
    notes = []
    if markers[0].assessment.resampled:
        notes.append(
            "Validated rates average over the resamples' cuts; the corrected ones are for the reported cuts."
        )
    if total > len(markers):
        notes.append(
            f"These are the leading {len(markers)} of {total:,} markers; JSON and exported tables hold more."
        )
    title = f"All quantities ({_kind(markers[0])})"
    return Table(title, columns, rows, " ".join(notes))


def _quantities(found: Findings) -> Table:
    rows: list[Sequence[Cell]] = []
    for marker in found.leaders(EXPORTED_IN_DETAIL):
        kinds = (marker.validated, marker.corrected, marker.estimates)
        for name in marker.estimates:
            rows.append(
                [
                    marker.name,
                    name,
                    *(kind.get(name) for kind in kinds),
                    *marker.intervals.get(name, (None, None)),
                ]
            )
    columns = ["Marker", "Quantity", "Validated", "Corrected", "Apparent", "Low", "High"]
    return Table("Quantities", columns, rows, printed=0)
