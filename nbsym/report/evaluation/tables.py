"""The tables that answer an evaluation's question."""

from math import isnan

from nbsym.data.setting import threshold_at
from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import Boundary, MarkerResult
from nbsym.report.evaluation.answer import reading
from nbsym.report.evaluation.kinds import describe
from nbsym.report.evaluation.markers import (
    IN_DETAIL,
    MANY_MARKERS,
    is_corrected,
    is_flattered,
    with_intervals,
)
from nbsym.report.summary import Cell, Share, Table, TableRows
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.quantities import ACCURACY, GAIN, apparent, estimate, plain_name, shows_a_gain
from nbsym.report.wording.sample import design_in_words, rows_left_out
from nbsym.report.wording.setting import threshold
from nbsym.report.wording.stages import boundary_name, opening
from nbsym.rules.grey_zone import FittedGreyZone

_LISTED = 15
_HEADINGS = [plain_name(name, short=True) for name in ACCURACY]


def ranking(found: Findings) -> Table:
    markers = found.leaders()
    first = markers[0]
    kind = "Estimated" if first.from_table else "Validated" if first.validated else "Apparent"
    rows: TableRows = []
    for marker in markers:
        gain: list[Cell] = [estimate(marker, GAIN)]
        if kind == "Validated":  # in a screen, only the leaders are
            gain = [None if is_flattered(marker) else gain[0], apparent(marker, GAIN)]
        rows.append((marker.name, *gain, None if marker.n is None else int(marker.n.sum()), marker.missing))
    columns = ["Marker", kind, *(["Apparent"] if kind == "Validated" else []), "Subjects", "Missing"]
    title = f"Gain as a share of a perfect test's (relative utility){with_intervals(found)}"
    return Table(title, columns, rows, printed=_LISTED if len(markers) > MANY_MARKERS else 0)


def accuracy(found: Findings) -> Table:
    """At the boundary that the question is about."""
    markers = found.leaders(IN_DETAIL)
    corrected = any(map(is_corrected, markers))
    rows: TableRows = [
        (
            marker.name,
            estimate(marker, GAIN),
            *([apparent(marker, GAIN) if is_corrected(marker) else None] if corrected else []),
            *(estimate(marker, name) for name in ACCURACY),
        )
        for marker in markers
    ]
    note = ""
    if corrected:
        note = "Cross-validated. Apparent is the gain in the subjects who chose the rule, and is usually too good."
    elif any(map(is_flattered, markers)):
        note = "Not validated: these subjects also chose the cuts, which flatters all but huge studies."
    if any(isinstance(marker.rule, FittedGreyZone) for marker in markers):
        note += " A grey zone's sensitivity and NPV are at its rule-out cut; specificity and PPV, at its rule-in cut."
    title = opening(boundary_name(found.setting)) + with_intervals(found)
    columns = ["Marker", "Gain", *(["Apparent"] if corrected else []), *_HEADINGS]
    return Table(title, columns, rows, note.strip(), printed=MANY_MARKERS)


def at_each_boundary(found: Findings) -> dict[int, dict[str, Boundary]]:
    """By the first diseased stage, the markers that have such a boundary, with its leader first."""
    seen: dict[int, dict[str, Boundary]] = {}
    for marker in found.leaders(IN_DETAIL):
        for boundary in marker.boundaries:
            seen.setdefault(boundary.setting.split, {})[marker.name] = boundary
    for split, boundaries in seen.items():
        leader = found.boundary_leaders.get(found.stages[split])
        order = sorted(boundaries, key=lambda name: (name != leader, -boundaries[name].value("net_benefit")))
        seen[split] = {name: boundaries[name] for name in order}
    return dict(sorted(seen.items()))


def other_boundaries(found: Findings) -> dict[str, Table]:
    """A table for each, and one of their leaders for when that would be too long."""
    made: dict[str, Table] = {}
    leaders: TableRows = []
    for split, boundaries in at_each_boundary(found).items():
        if split == found.setting.split:
            continue
        rows: TableRows = [
            (name, *(estimate(one, quantity) for quantity in (GAIN, *ACCURACY)))
            for name, one in boundaries.items()
        ]
        leader, first = next(iter(boundaries.items()))
        name = opening(boundary_name(first.setting))
        title = f"{name}, at a risk of {threshold(first.setting)}{_lead(leader, first, len(rows))}"
        note = ""
        if first.setting.r_given and first.value(GAIN) < 0:
            note = (
                f"The rules aim at the main question, not at this one; a split at {first.from_stage} asks it."
            )
        made[f"boundary-{first.from_stage}"] = Table(
            title, ["Marker", "Gain", *_HEADINGS], rows, note, printed=3
        )
        leaders.append((f"{first.from_stage} and up", *rows[0][:4]))
    if made:
        columns = ["Stages", "Leader" if len(found.markers) > 1 else "Marker", "Gain", *_HEADINGS[:2]]
        made["boundary-leaders"] = Table(
            "The other boundaries", columns, leaders, printed=0, exported_only=True
        )
    return made


def _lead(name: str, boundary: Boundary, rivals: int) -> str:
    gain = estimate(boundary, GAIN)
    if shows_a_gain(gain):
        return f": {name} leads" if rivals > 1 else ""
    verdict = "makes a loss" if gain.high < 0 else "is not shown to help"
    return f": {name} {'leads but ' * (rivals > 1)}{verdict}"


def targets(found: Findings) -> dict[str, Table]:
    rows: TableRows = [
        (
            marker.name,
            target.claim,
            target.met,
            None if target.held_out_share is None else Share(target.held_out_share),
        )
        for marker in found.leaders(IN_DETAIL)
        for target in marker.targets
    ]
    columns = ["Marker", "Target", "Met in these subjects", "Met in held-out folds"]
    in_the_finding = len(rows) == len(found.leaders(1)[0].targets)
    return (
        {"targets": Table("Targets", columns, rows, printed=0 if in_the_finding else _LISTED)} if rows else {}
    )


def asked(found: Findings) -> dict[str, Table]:
    """The quantities that the user named or defined."""
    markers, names = found.leaders(IN_DETAIL), found.setting.asked
    rows: TableRows = [
        (marker.name, plain_name(name), estimate(marker, name), apparent(marker, name))
        for marker in markers
        for name in names
        if name in marker.setting.names
    ]
    width = 3 + any(map(is_corrected, markers))
    columns = ["Marker", "Quantity", "Value", "Apparent"][:width]
    title, rows = f"The quantities asked for{with_intervals(found)}", [row[:width] for row in rows]
    return {"asked": Table(title, columns, rows, printed=MANY_MARKERS * len(names))} if rows else {}


def subjects(found: Findings) -> dict[str, Table]:
    sample = found.sample
    counts = [] if sample is None else [("With a stage", sample.sizes)]
    for marker in found.leaders(_LISTED):
        if marker.n is not None and (sample is None or marker.missing):
            counts.append((f"Used for {marker.name}", marker.n))
        if marker.missing and marker.missing_by_stage is not None:
            counts.append((f"Left out for {marker.name}", marker.missing_by_stage))
    rows: TableRows = [(label, *sizes.tolist(), int(sizes.sum())) for label, sizes in counts]
    rows.append(("Prevalence assumed", *map(Share, found.prevalence.tolist()), None))
    notes = []
    if sample is not None:
        dropped, design = rows_left_out(sample), design_in_words(sample)
        notes += [f"Not counted: {listed(dropped)}."] if dropped else []
        notes += [] if len(counts) > 1 else ["None lacks a value."]
        notes += [f"Estimates allow for {design}."] if design else []
    return {
        "subjects": Table(
            "Subjects by true stage", ["Subjects", *found.stages, "All"], rows, " ".join(notes), 0
        )
    }


def rules(found: Findings) -> dict[str, Table]:
    described = [(marker, describe(marker).rule) for marker in found.leaders(IN_DETAIL)]
    rows = [(marker.name, words, _origin(marker)) for marker, words in described if words]
    return (
        {"rules": Table("The result that each gives", ["Marker", "Rule", "Origin"], rows, printed=0)}
        if rows
        else {}
    )


def _origin(marker: MarkerResult) -> str:
    return "fitted here" if marker.fitted_here else "given"


def comparisons(found: Findings) -> dict[str, Table]:
    names = (GAIN, *ACCURACY[:2])
    paired = any(pair.intervals for pair in found.comparisons)
    rows: TableRows = [
        (
            pair.first,
            pair.second,
            *(estimate(pair, name) for name in names),
            *((pair.n, reading(pair)) if paired else ()),
        )
        for pair in found.comparisons
    ]
    columns = ["Marker", "Less", "Gain", *_HEADINGS[:2], *(("Subjects", "Reading") if paired else ())]
    note = "In percentage points" + (", among the subjects who have both." if paired else ".")
    swaps: TableRows = [
        (pair.first, pair.second, _swap(threshold_at(pair.swap_r)), _swap(pair.swap_prevalence))
        for pair in found.comparisons
    ]
    made = {
        "comparisons": Table(
            f"Differences between markers{with_intervals(found) * paired}", columns, rows, note, 0
        ),
        "swaps": Table(
            "Where two markers would change places",
            ["Marker", "Other", "At a threshold of", "At a prevalence of"],
            swaps,
            "With the rules kept as reported, and by the estimates alone.",
            printed=0,
        ),
    }
    return made if rows else {}


def _swap(share: float) -> Cell:
    return "never" if isnan(share) else Share(share)
