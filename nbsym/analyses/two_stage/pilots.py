"""What a sample size is planned from: the areas, or the classification matrix, of pilot data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.analyses.two_stage.markers import in_two_groups, subject_marker, table_marker, tables_in
from nbsym.analyses.two_stage.strata import rates_and_sizes
from nbsym.data.cohort import Cohort
from nbsym.data.options import one_or_many
from nbsym.data.spelling import quoted
from nbsym.errors import InputError
from nbsym.inference.roc.markers import Marker, SubjectMarker
from nbsym.inference.roc.operating import fitted_point
from nbsym.inference.roc.pairing import pairing_of
from nbsym.inference.sample_size import AssumedTest, normal_score_correlation
from nbsym.rules.cuts import Cuts
from nbsym.rules.rule import rates

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Pilot:
    source: Any
    stage: str | None
    markers: Any
    direction: str | None
    split: Any
    reading: Mapping[str, Any]

    def in_two_groups(self) -> Sequence[Marker]:
        if not self._has_subjects:
            tables = tables_in(self.source, self.reading, markers=self.markers)
            return [table_marker(name, table, self.split, self.direction) for name, table in tables.items()]
        cohort, columns = self._cohort()
        cohort = in_two_groups(cohort, self.split)
        return [subject_marker(column, cohort, column, self.direction) for column in columns]

    def test(self, options: SettingOptions) -> AssumedTest:
        """The best cuts of subjects or of strata. A table with more than two stages is taken as it stands."""
        if self.split is None and self._has_subjects:
            cohort, columns = self._cohort()
            setting = options.for_cohort(cohort)
            if cohort.k > 2:
                fit = Cuts(_only(columns), direction=self.direction or "higher").fit(cohort, setting)
                assert fit.cuts is not None
                marker = subject_marker(columns[0], cohort.split_at(1), columns[0], fit.direction)
                return AssumedTest(fit.tau, setting, positive=marker.rule(fit.cuts[0]))
        elif self.split is None:
            name, table = _only(list(tables_in(self.source, self.reading, markers=self.markers).items()))
            if len(table.stages) > 2:
                if self.direction not in (None, "higher"):
                    raise InputError(
                        "A table with more than two stages lists its negative result first; leave out direction."
                    )
                tau, sizes = rates_and_sizes(name, table)
                setting = options.for_stages(table.stages, sizes, results=table.results)
                return AssumedTest(tau, setting, negative=table.results[0])
        one = _only(self.in_two_groups())
        setting = options.for_stages(one.stages, one.stage_sizes)
        best = fitted_point(one, "utility", setting, 1)
        return AssumedTest(rates(np.array(best.counts)), setting, positive=best.rule)

    @property
    def _has_subjects(self) -> bool:
        return self.stage is not None or isinstance(self.source, Cohort)

    def _cohort(self) -> tuple[Cohort, list[str]]:
        columns = one_or_many(self.markers)
        cohort = Cohort.of(self.source, self.stage, columns, **self.reading)
        if cohort.design is not None:
            raise InputError(
                "Sample sizes are for independent subjects of equal weight. Leave out the pilot's weights, clusters "
                "and survey strata, and multiply the size by the design effect."
            )
        return cohort, cohort.markers(columns)[0]


def _only(found: Sequence[_Item]) -> _Item:
    if len(found) > 1:
        raise InputError(f"The precision of RNB is planned for one marker at a time; got {len(found)}.")
    return found[0]


def areas_of(markers: Sequence[Marker]) -> list[float]:
    if len(markers) > 2:
        raise InputError(f"Plan for one marker, or for two to compare; got {len(markers)}.")
    for marker in markers:
        if not 0.5 <= (area := marker.area[0]) < 1 - 1e-12:
            fix = "Give the other direction." if area < 0.5 else "Assume a smaller one with auc instead."
            raise InputError(f"The area of {quoted(marker.name)} in the pilot data is {area:.4g}. {fix}")
    return [marker.area[0] for marker in markers]


def correlations_of(markers: Sequence[Marker]) -> list[float] | None:
    """Among controls and among cases, if there are two markers with subjects in common."""
    if (
        len(markers) < 2
        or not isinstance(markers[0], SubjectMarker)
        or not (pairing := pairing_of(markers[0], markers[1]))
    ):
        return None
    sign = 1 if markers[0].higher == markers[1].higher else -1
    members = [(pairing.cohort.codes == stage) & ~np.isnan(pairing.values[0]) for stage in (0, 1)]
    found = [
        sign * normal_score_correlation(*(values[rows] for values in pairing.values)) for rows in members
    ]
    if not (np.abs(found) < 1 - 1e-12).all():
        raise InputError(
            "The pilot data are too few or too alike to give the tests' correlation; give auc and correlation."
        )
    return found
