"""The tables that answer an evaluation's question. One with no rows has no columns, and is left out."""

from dataclasses import replace

from nbsym.inference.findings import Findings
from nbsym.report.evaluation.kinds import describe
from nbsym.report.evaluation.markers import IN_DETAIL, MANY_MARKERS, is_corrected, is_flattered, subject_count
from nbsym.report.summary import Row, Share, Table
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.quantities import GAIN, apparent, estimate, plain_name, with_intervals
from nbsym.report.wording.sample import design_in_words, rows_left_out
from nbsym.report.wording.stages import boundary_name, opening
from nbsym.report.wording.tables import accuracy_table
from nbsym.rules.grey_zone import FittedGreyZone

_LISTED = 15  # rows


def ranking_table(found: Findings) -> Table:
    kind = "Estimated" if found.leader.from_table else "Validated" if found.leader.validated else "Apparent"
    rows = []
    for marker in found.leaders():
        row: Row = {"Marker": marker.name}
        if kind == "Validated":  # in a screen, only the leaders are
            row |= {
                kind: None if is_flattered(marker) else estimate(marker, GAIN),
                "Apparent": apparent(marker, GAIN),
            }
        else:
            row[kind] = estimate(marker, GAIN)
        rows.append(row | {"Subjects": subject_count(marker), "Missing": marker.missing})
    title = f"Gain as a share of a perfect test's (relative utility){with_intervals(found.leader)}"
    return Table.of(title, rows, printed=_LISTED if len(rows) > MANY_MARKERS else 0)


def at_cuts_table(found: Findings) -> Table:
    """At the boundary that the question is about."""
    markers = found.leaders(IN_DETAIL)
    table = accuracy_table(
        opening(boundary_name(found.setting)) + with_intervals(found.leader),
        {marker.name: marker for marker in markers},
        corrected={marker.name for marker in markers if is_corrected(marker)},
        flattered=any(map(is_flattered, markers)),
    )
    note = table.note
    if any(isinstance(marker.rule, FittedGreyZone) for marker in markers):
        note += " A grey zone's sensitivity and NPV are at its rule-out cut; specificity and PPV, at its rule-in cut."
    return replace(table, note=note.strip(), printed=MANY_MARKERS)


def targets_table(found: Findings) -> Table:
    rows: list[Row] = [
        {
            "Marker": marker.name,
            "Target": target.claim,
            "Met in these subjects": target.met,
            "Met in held-out folds": None if target.held_out_share is None else Share(target.held_out_share),
        }
        for marker in found.leaders(IN_DETAIL)
        for target in marker.targets
    ]
    in_the_finding = len(rows) == len(found.leader.targets)
    return Table.of("Targets", rows, printed=0 if in_the_finding else _LISTED)


def asked_table(found: Findings) -> Table:
    """The quantities that the user named or defined."""
    markers, names = found.leaders(IN_DETAIL), found.setting.asked
    corrected = any(map(is_corrected, markers))
    rows: list[Row] = [
        {
            "Marker": marker.name,
            "Quantity": plain_name(name),
            "Value": estimate(marker, name),
            **({"Apparent": apparent(marker, name)} if corrected else {}),
        }
        for marker in markers
        for name in names
        if name in marker.setting.names
    ]
    title = f"The quantities asked for{with_intervals(found.leader)}"
    return Table.of(title, rows, printed=MANY_MARKERS * len(names))


def subjects_table(found: Findings) -> Table:
    sample = found.sample
    counts = {} if sample is None else {"With a stage": sample.sizes}
    for marker in found.leaders(_LISTED):
        if marker.n is not None and (sample is None or marker.missing):
            counts[f"Used for {marker.name}"] = marker.n
        if marker.missing and marker.missing_by_stage is not None:
            counts[f"Left out for {marker.name}"] = marker.missing_by_stage
    rows = [(label, *sizes.tolist(), int(sizes.sum())) for label, sizes in counts.items()]
    rows.append(("Prevalence assumed", *map(Share, found.prevalence.tolist()), None))
    notes = []
    if dropped := rows_left_out(sample):
        notes.append(f"Not counted: {listed(dropped)}.")
    if sample and len(counts) == 1:
        notes.append("None lacks a value.")
    if design := design_in_words(sample):
        notes.append(f"Estimates allow for {design}.")
    return Table(
        "Subjects by true stage", ["Subjects", *found.stages, "All"], rows, " ".join(notes), printed=0
    )


def rules_table(found: Findings) -> Table:
    rows: list[Row] = [
        {"Marker": marker.name, "Rule": words, "Origin": "fitted here" if marker.fitted_here else "given"}
        for marker in found.leaders(IN_DETAIL)
        if (words := describe(marker).rule)
    ]
    return Table.of("The result that each gives", rows, printed=0)
