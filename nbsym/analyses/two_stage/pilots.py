"""What a sample size is planned from: the areas, or the classification matrix, of pilot data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.analyses.two_stage.markers import in_two_groups, subject_marker, table_marker, tables_in
from nbsym.analyses.two_stage.strata import rates_and_sizes
from nbsym.data.cohort import Cohort
from nbsym.data.matrices.orientation import LabelledMatrix
from nbsym.data.options import one_or_many
from nbsym.data.setting import Setting
from nbsym.data.spelling import quoted
from nbsym.errors import InputError
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.pairing import pairing_of
from nbsym.inference.sample_size import AssumedTest, normal_score_correlation
from nbsym.rules.cuts import Cuts
from nbsym.rules.rule import Fit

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
            return [
                table_marker(name, table, self.split, self.direction) for name, table in self._tables.items()
            ]
        cohort = in_two_groups(self._cohort, self.split)
        return [subject_marker(column, cohort, column, self.direction) for column in self._columns]

    def test(self, options: SettingOptions) -> AssumedTest:
        """At the best cuts of subjects or of strata."""
        if self.split is None and self._has_subjects and self._cohort.k > 2:
            return self._staging_test(options)
        if self.split is None and not self._has_subjects:
            name, table = _only(list(self._tables.items()))
            if len(table.stages) > 2:
                return self._as_it_stands(name, table, options)
        marker = _only(self.in_two_groups())
        setting = options.for_stages(marker.stages, marker.stage_sizes)
        return _at_cuts(marker, marker.fit("utility", setting), setting)

    def _staging_test(self, options: SettingOptions) -> AssumedTest:
        setting, column = options.for_cohort(self._cohort), _only(self._columns)
        fit = Cuts(column, direction=self.direction or "higher").fit(self._cohort, setting)
        return _at_cuts(subject_marker(column, self._cohort.split_at(1), column, fit.direction), fit, setting)

    def _as_it_stands(self, name: str, table: LabelledMatrix, options: SettingOptions) -> AssumedTest:
        if self.direction not in (None, "higher"):
            raise InputError(
                "A table with more than two stages lists its negative result first; leave out direction."
            )
        tau, sizes = rates_and_sizes(name, table)
        setting = options.for_stages(table.stages, sizes, results=table.results)
        return AssumedTest(tau, setting, negative=table.results[0])

    @property
    def _has_subjects(self) -> bool:
        return self.stage is not None or isinstance(self.source, Cohort)

    @cached_property
    def _tables(self) -> dict[str, LabelledMatrix]:
        return tables_in(self.source, self.reading, markers=self.markers)

    @cached_property
    def _cohort(self) -> Cohort:
        cohort = Cohort.of(self.source, self.stage, one_or_many(self.markers), **self.reading)
        if cohort.design is not None:
            raise InputError(
                "Sample sizes are for independent subjects of equal weight. Leave out the pilot's weights, clusters "
                "and survey strata, and multiply the size by the design effect."
            )
        return cohort

    @property
    def _columns(self) -> list[str]:
        return self._cohort.markers(one_or_many(self.markers))[0]


def _at_cuts(marker: Marker, fit: Fit, setting: Setting) -> AssumedTest:
    assert fit.cuts is not None
    return AssumedTest(fit.tau, setting, cut=(marker, float(fit.cuts[0])))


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
    if len(markers) < 2 or not (pairing := pairing_of(markers[0], markers[1])):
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
