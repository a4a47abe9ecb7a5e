"""`nbsym.roc_study`: the curves of several markers or groups, their comparisons and decision curves."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

from nbsym.analyses.inputs.options import Prevalence, Seed
from nbsym.analyses.markers.studying import naming_group
from nbsym.analyses.rerun import Origin, WithOrigin, options_among
from nbsym.analyses.result import Result
from nbsym.analyses.two_stage.decision_curves import DecisionCurve
from nbsym.analyses.two_stage.markers import in_two_groups, subject_marker, table_marker, tables_in
from nbsym.analyses.two_stage.roc_curves import RocCurve, rerun_details, setting_record
from nbsym.analyses.two_stage.valuation import Valuation
from nbsym.data.cohort import Cohort
from nbsym.data.options import one_or_many
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.inference.roc.areas import AreaDifference
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.subject_marker import SubjectMarker
from nbsym.report.formats.json import strict
from nbsym.report.summary import Summary
from nbsym.report.two_stage.decision_curves import with_decision_curves
from nbsym.report.two_stage.roc import roc_summary

MOST_CURVES = 30


@dataclass(frozen=True, repr=False, eq=False)
class RocStudy(WithOrigin, Result):
    setting: Setting  # of all the subjects; with groups, each curve has its own
    curves: dict[str, RocCurve]
    comparisons: dict[tuple[str, str], AreaDifference]
    decision_curves: dict[str, DecisionCurve]
    uncompared: list[str]  # why, for each pair that is not
    origin: Origin

    def to_dict(self) -> dict[str, Any]:
        decisions = {name: curve.record() for name, curve in self.decision_curves.items()}
        markers = {
            name: one.record() | {"decision_curve": decisions.get(name)} for name, one in self.curves.items()
        }
        comparisons = [
            {"first": first, "second": second} | asdict(one)
            for (first, second), one in self.comparisons.items()
        ]
        about = setting_record(self.setting, next(iter(self.curves.values())).unit)
        return strict(about | {"markers": markers, "comparisons": comparisons, "uncompared": self.uncompared})

    def _summarise(self) -> Summary:
        curves, options = list(self.curves.values()), self.origin.options
        rerun = rerun_details(self.origin, [curve.marker for curve in curves])
        return with_decision_curves(
            roc_summary(curves, self.comparisons, self.uncompared, rerun=rerun),
            [(curve.marker, curve) for curve in self.decision_curves.values()],
            alone=len(curves) == 1,
            in_full=options["all_cuts"] or options["thresholds"] is not None,
        )


def roc_study(
    data: Any,
    stage: str | None = None,
    markers: str | Sequence[str] | None = None,
    *,
    by: str | None = None,
    prevalence: Prevalence | None = None,
    r: float | None = None,
    threshold: float | None = None,
    benefits: Sequence[float] | None = None,
    harm: float = 0.0,
    direction: str | None = None,
    at_cut: str = "milder",
    strata: Sequence[float] | None = None,
    risks: bool | None = None,
    thresholds: Any = None,
    all_cuts: bool = False,
    split: Any = None,
    level: float = 0.95,
    n_resamples: int | None = None,
    rng: Seed = 0,
    **reading: Any,
) -> RocStudy:
    """What `nbsym roc` prints: `.curves` and `.decision_curves` by marker, and `.comparisons` by pair.

    `data` is a `Cohort`, or a file, a data frame or a dict of columns with `stage` and any other option of
    `Cohort`; without `stage` it is a table of strata. `by` names a column of groups, each with its own prevalence
    unless one is given. A marker that rises with disease and lies within 0 to 1 gets a decision curve; `risks`
    insists on one for every marker, or for none. The rest is as in `roc`.

    >>> import nbsym
    >>> data = {"ill": [0, 0, 0, 1, 1, 1], "a": [1, 2, 3, 4, 5, 6], "b": [1, 2, 5, 3, 4, 6]}
    >>> round(nbsym.roc_study(data, "ill", ["a", "b"]).comparisons["a", "b"].difference, 3)
    0.222
    """
    options = options_among(locals(), "data", "reading")
    found: Sequence[Marker]
    everyone: Marker
    if stage is None and not isinstance(data, Cohort):
        tables = tables_in(data, reading, markers=markers, by=by, strata=strata)
        found = [table_marker(name, table, split, direction, at_cut) for name, table in tables.items()]
        _require_few(len(found))
        # Tables may differ in their missing subjects, so the fullest one gives the prevalence.
        everyone = max(found, key=lambda marker: 0 if marker.n is None else marker.n.sum())
        origin = Origin.of("roc_study", data, options | reading)
    else:
        columns = one_or_many(markers)
        cohort = in_two_groups(Cohort.of(data, stage, [*columns, *([by] if by else [])], **reading), split)
        everyone, found = _subject_markers(cohort, cohort.markers(columns)[0], options)
        origin = Origin("roc_study", options | cohort.options, cohort.path, cohort.sha256)
    curves = {one.name: RocCurve.of(one, origin, None if by else everyone) for one in found}
    decisions = {
        one.name: DecisionCurve.of_marker(one, curves[one.name].setting, origin)
        for one in _with_risks(found, risks, thresholds)
    }
    setting = Valuation.among(options).setting(everyone)
    comparisons, uncompared = _compared(curves)
    return RocStudy(setting, curves, comparisons, decisions, uncompared, origin)


def _subject_markers(
    cohort: Cohort, columns: Sequence[str], options: Mapping[str, Any]
) -> tuple[Marker, list[SubjectMarker]]:
    """The first marker in all the subjects, and each marker in each group."""
    if options["strata"] is not None and len(columns) > 1:
        raise InputError("strata are in one marker's units; give one marker, or leave them out.")
    by, at_cut = options["by"], options["at_cut"]
    groups = cohort.groups(by) if by else {}
    _require_few(len(columns) * max(len(groups), 1))
    whole = [subject_marker(column, cohort, column, options["direction"], at_cut) for column in columns]
    found = []
    for marker in whole:
        # "auto" is settled once, in all the subjects: a marker does not run one way in each group.
        direction = marker.direction if marker.direction_given else None
        for label, group in groups.items():
            with naming_group(by, label):
                name = f"{marker.name} ({cohort.name_of(by)} {label})"
                found.append(subject_marker(name, group, marker.column, direction, at_cut))
    return whole[0], found or whole


def _require_few(curves: int) -> None:
    if curves > MOST_CURVES:
        raise InputError(
            f"At most {MOST_CURVES} curves can be compared at once; `nbsym evaluate` screens more."
        )


def _with_risks(markers: Sequence[Marker], risks: bool | None, thresholds: Any) -> Sequence[Marker]:
    if risks is None:
        # A concentration that happens to stay below 1 in one group is no risk there.
        others = {one.column for one in markers if not one.looks_like_a_risk}
        found = [one for one in markers if one.column not in others]
        return found if found or thresholds is None else markers
    if not risks and thresholds is not None:
        raise InputError("thresholds apply to decision curves, which are turned off; leave one option out.")
    return markers if risks else []


def _compared(curves: Mapping[str, RocCurve]) -> tuple[dict[tuple[str, str], AreaDifference], list[str]]:
    comparisons, uncompared = {}, []
    for pair in combinations(curves, 2):
        first, second = (curves[name] for name in pair)
        cohorts = [getattr(curve.marker, "cohort", None) for curve in (first, second)]
        try:
            comparisons[pair] = first.compare(second, paired=None if cohorts[0] is cohorts[1] else False)
        except InputError as error:
            uncompared.append(str(error))
    return comparisons, uncompared
