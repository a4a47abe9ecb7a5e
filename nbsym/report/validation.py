"""The wording for a rule that is carried to new patients."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isclose, nan
from pathlib import Path

from nbsym.data.setting import threshold_at
from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.brevity import abridged
from nbsym.report.summary import Cell, Estimate, Share, Summary, Table
from nbsym.report.wording.numbers import level_name, percent, with_interval
from nbsym.report.wording.phrases import counted, listed, named_or_counted
from nbsym.report.wording.quantities import ACCURACY, GAIN, estimate, estimate_of, plain_name, volume_name
from nbsym.report.wording.stages import boundary_name
from nbsym.rules.development import Development, SavedEstimate

_SAME_PREVALENCE = 0.01
_BEFORE = {"cross-validated": "cross-validated", "apparent": "not validated", "as given": "as a given rule"}


def validation_summary(found: Findings, made: Mapping[str, Development], summary: Summary) -> Summary:
    """The `summary` of the rules' evaluation, with what they did in development beside it."""
    markers = [marker for marker in found.leaders() if marker.name in made]
    first, development = markers[0], made[markers[0].name]
    headline, *others = summary.finding
    tables = {"validation": _side_by_side(markers, made), **summary.tables}
    if len(found.ranking) == 1:
        tables["at-cuts"] = replace(tables["at-cuts"], printed=0)

    sizes = listed(
        f"{stage}, n = {size:,}"
        for stage, size in zip(development.stages, development.subjects, strict=False)
    )
    subjects = counted(sum(development.subjects), "other subject")
    history = "first evaluated" if development.assessed == "as given" else "developed"
    changed = replace(
        summary,
        title=f"Validation of {named_or_counted(found.ranking, 'rule')} in new subjects",
        finding=[headline, *_then_and_now(first, development, alone=len(found.ranking) == 1), *others],
        tables=tables,
        notes=[
            *(note for one in markers for note in (*_cautions(one, made[one.name]), *_unchecked_target(one))),
            *summary.notes,
        ],
        sections={**summary.sections, "Accuracy": ["validation", *summary.sections["Accuracy"]]},
        methods=f"The rule {first.name} was {history} in {subjects} ({sizes}), and was applied unchanged. "
        + summary.methods,
    )
    return abridged(changed, len(found.ranking))


def _then_and_now(marker: MarkerResult, development: Development, *, alone: bool) -> list[str]:
    if (before := development.performance.get(GAIN)) is None or before.value is None:
        return []
    whose = "its gain" if alone else f"the gain of {marker.name}"
    return [
        f"Nothing was refitted. In development {whose} was {with_interval(_cell(GAIN, before))}, "
        f"{_BEFORE.get(development.assessed, development.assessed)}, at a prevalence of "
        f"{percent(_prevalence(development))}."
    ]


def _unchecked_target(marker: MarkerResult) -> list[str]:
    if not (claim := marker.requested and marker.requested.require) or marker.targets:
        return []
    return [
        f"The target of {marker.name}, {claim}, was not checked: give its definitions with --define or --using."
    ]


def _side_by_side(markers: Sequence[MarkerResult], made: Mapping[str, Development]) -> Table:
    blocks = [_rows(marker, made[marker.name]) for marker in markers]
    setting, columns = markers[0].setting, ["Quantity", "Development", "Validation"]
    title = f"Development beside validation, for {boundary_name(setting)}, with {level_name(setting.level)} intervals"
    note = ""
    if any(abs(_prevalence(made[one.name]) - setting.prevalence) > _SAME_PREVALENCE for one in markers):
        note = "The gain and the predictive values move with the prevalence; sensitivity and specificity need not."
    if len(markers) == 1:
        return Table(title, columns, blocks[0], note)
    rows = [(marker.name, *row) for marker, block in zip(markers, blocks, strict=True) for row in block]
    return Table(title, ["Rule", *columns], rows, note, printed=len(blocks[0]))


def _rows(marker: MarkerResult, development: Development) -> list[tuple[Cell, ...]]:
    setting, before, now = marker.setting, development.performance, marker.performance
    rows: list[tuple[Cell, ...]] = [
        ("Subjects", sum(development.subjects), int(marker.assessment.fit.counts.sum())),
        ("Prevalence", Share(_prevalence(development)), Share(setting.prevalence)),
    ]
    if not isclose(setting.r, development.r):
        rows.append(("Threshold", Share(threshold_at(development.r)), Share(setting.threshold)))
    for name in dict.fromkeys([GAIN, *ACCURACY, *setting.own_shares, *setting.asked]):
        rows.append((plain_name(name, short=True), _cell(name, before.get(name)), estimate(marker, name)))
    if "vus" in now:
        area = volume_name(len(setting.stages))
        rows.append((area, _cell("vus", before.get("vus")), _cell("vus", now["vus"])))
    return rows


def _cell(name: str, saved: SavedEstimate | None) -> Estimate:
    parts = (None,) * 3 if saved is None else (saved.value, saved.low, saved.high)
    value, *interval = (nan if part is None else part for part in parts)
    return estimate_of(name, value, interval)


def _prevalence(development: Development) -> float:
    return sum(development.prevalence[development.stages.index(development.split) :])


def _cautions(marker: MarkerResult, development: Development) -> list[str]:
    setting, notes = marker.setting, []
    if tuple(marker.assessment.fit.sizes.tolist()) == development.subjects:
        notes.append(
            f"{marker.name} was made in just as many subjects of each stage. If these are the same subjects, this "
            "is no validation."
        )
    if tuple(setting.stages) != development.stages:
        notes.append(
            f"{marker.name} was made for {listed(development.stages)}, here taken for {listed(setting.stages)}."
        )
    same = {
        "split": development.stages.index(development.split) == setting.split,
        "threshold": setting.matrix_given or isclose(setting.r, development.r),
        "utility matrix": setting.matrix_given == (development.utility is not None)
        and _same_matrix(marker, development),
        "harm of testing": isclose(setting.harm, development.harm),
        "confidence level": setting.level == development.level,
    }
    if changed := [name for name, kept in same.items() if not kept]:
        notes.append(
            f"{marker.name} had another {listed(changed)} in development, so its figures do not compare."
        )
    return notes


def _same_matrix(marker: MarkerResult, development: Development) -> bool:
    """A rule may add rows of its own to the matrix, as a grey zone does."""
    return set(development.utility or ()) <= set(map(tuple, marker.setting.utility.tolist()))


def applied(counts: Mapping[str | None, int], column: str, out: Path) -> str:
    rows = [f"{counted(count, 'row')} with {label!r}" for label, count in counts.items() if label is not None]
    lacking = f" It is empty in {counted(counts[None], 'row')} for lack of a value." if counts[None] else ""
    return f"Wrote {out}. The column {column} has {listed(rows, most=len(rows))}.{lacking}"
