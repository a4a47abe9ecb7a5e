"""What a sample size is planned from: the areas, or the classification matrix, of pilot data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nbsym.analyses.inputs.context import Context, context_for
from nbsym.analyses.inputs.subjects import filled_groups, read_markers, stage_sizes
from nbsym.analyses.two_stage.pairs import shared_rows
from nbsym.analyses.two_stage.samples import (
    Sample,
    in_two_groups,
    refuse_for_table,
    subject_sample,
    table_sample,
)
from nbsym.analyses.two_stage.strata import rates_and_sizes, read_tables
from nbsym.data.arrays import Floats
from nbsym.data.checks import number
from nbsym.data.spelling import quoted
from nbsym.errors import InputError, require_choice
from nbsym.estimation.two_stage.operating import best_point
from nbsym.estimation.two_stage.planning import normal_score_correlation
from nbsym.inference.volume import volume_from
from nbsym.rules.criterion import Criterion
from nbsym.rules.empirical import EmpiricalSearch
from nbsym.rules.search import DIRECTIONS, Search

STAGES = ["Controls", "Cases"]


@dataclass(frozen=True)
class PilotAreas:
    areas: list[float]
    correlations: list[float] | None
    prevalence: float | None
    choices: list[str]


@dataclass(frozen=True)
class PilotTable:
    tau: Floats
    context: Context
    choices: Sequence[str] = ()


def table_of_rates(sensitivity: Any, specificity: Any, **stakes: Any) -> PilotTable:
    found, cleared = number("sensitivity", sensitivity, 0, 1), number("specificity", specificity, 0, 1)
    tau = np.array([[cleared, 1 - found], [1 - cleared, found]])
    return PilotTable(tau, context_for(["disease-free", "diseased"], None, **stakes))


@dataclass(frozen=True)
class Pilot:
    source: Any
    stage: str | None
    markers: Any
    direction: str
    order: Any
    split: Any
    missing: Sequence[Any]
    sheet: Any

    def areas(self) -> PilotAreas:
        samples = self._samples()
        if len(samples) > 2:
            raise InputError(f"Plan for one marker, or for two to compare; got {len(samples)}.")
        areas = [volume_from(sample.marker.placements())[0] for sample in samples]
        choices = []
        for sample, area in zip(samples, areas, strict=True):
            if not 0.5 <= area < 1 - 1e-12:
                fix = "Give the other direction." if area < 0.5 else "Assume a smaller one with auc instead."
                raise InputError(f"The area of {quoted(sample.name)} in the pilot data is {area:.4g}. {fix}")
            choices.append(
                f"Area of {sample.name}: {area:.4g}, with {sample.marker.direction} values meaning disease."
            )
        sizes = samples[0].stage_sizes
        prevalence = None if sizes is None else float(sizes[1] / sizes.sum())
        correlations = _correlations(*samples) if len(samples) == 2 else None
        if correlations:
            choices.append(
                f"The pilot's correlations are {correlations[0]:.3g} in controls and {correlations[1]:.3g} in cases."
            )
        return PilotAreas(areas, correlations, prevalence, choices)

    def table(self, **stakes: Any) -> PilotTable:
        """The best cut of subjects or of strata. A table with more than two stages is taken as it stands."""
        if self.stage is not None and self.split is None:
            return self._table_of_subjects(self.stage, stakes)
        if self.stage is None and self.split is None:
            name, table = _only(list(self._tables().items()))
            if len(table.stages) > 2:
                if self.direction != "higher":
                    raise InputError(
                        "A table with more than two stages lists its negative result first; leave out direction."
                    )
                rates, sizes = rates_and_sizes(name, table)
                context = context_for(table.stages, sizes, results=table.results, **stakes)
                return PilotTable(rates, context, [f"The result {table.results[0]} counts as negative."])
            sample = table_sample(name, table, None, self.direction)
        else:
            sample = _only(self._samples())
        context = context_for(sample.stages, sample.stage_sizes, **stakes)
        best = best_point(sample.marker, context.setting, 1)
        return PilotTable(
            np.array(best.counts) / sample.marker.sizes,
            context,
            [f"Positive: {best.rule}, the pilot's best cut."],
        )

    def _tables(self) -> dict[str, Any]:
        refuse_for_table(markers=self.markers, missing=self.missing)
        return read_tables(self.source, self.order, self.sheet)

    def _samples(self) -> list[Sample]:
        if self.stage is None:
            return [
                table_sample(name, table, self.split, self.direction)
                for name, table in self._tables().items()
            ]
        sheet, names = read_markers(self.source, self.stage, self.markers, sheet=self.sheet)
        staging = in_two_groups(sheet.stages(self.stage, order=self.order, missing=self.missing), self.split)
        return [
            subject_sample(name, sheet.numbers(name, missing=self.missing), staging, self.direction, "milder")
            for name in names
        ]

    def _table_of_subjects(self, stage: str, stakes: dict[str, Any]) -> PilotTable:
        require_choice("direction", self.direction, DIRECTIONS)
        sheet, names = read_markers(self.source, stage, self.markers, sheet=self.sheet)
        name, staging = _only(names), sheet.stages(stage, order=self.order, missing=self.missing)
        groups = filled_groups(quoted(name), sheet.numbers(name, missing=self.missing), staging)
        context = context_for(staging.labels, stage_sizes(staging), **stakes)
        search = Search(Criterion(context.setting.utility), direction=self.direction)
        fit = EmpiricalSearch(groups, search).fit(context.setting.rho)
        rule = f"{name} {'>' if fit.higher else '<'} {fit.cuts[0]:.8g}"
        return PilotTable(fit.tau, context, [f"Positive: {rule}, the pilot's best cut."])


def _only(found: Sequence[Any]) -> Any:
    if len(found) > 1:
        raise InputError(f"The precision of RNB is planned for one marker at a time; got {len(found)}.")
    return found[0]


def _correlations(first: Sample, second: Sample) -> list[float] | None:
    if (shared := shared_rows(first, second)) is None:
        return None
    one, other, codes = shared
    sign = 1 if first.marker.higher == second.marker.higher else -1
    found = [sign * normal_score_correlation(one[codes == stage], other[codes == stage]) for stage in (0, 1)]
    if not (np.abs(found) < 1 - 1e-12).all():
        raise InputError(
            "The pilot data are too few or too alike to give the tests' correlation; give auc and correlation."
        )
    return found
