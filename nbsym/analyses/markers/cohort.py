"""The subjects and markers that an evaluation works on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from nbsym.analyses.inputs.subjects import LARGEST_SMOOTHED, obstacles, read_markers, stage_sizes
from nbsym.analyses.markers.panel import ONE_BY_ONE_UP_TO
from nbsym.data.spelling import listed
from nbsym.errors import InputError
from nbsym.estimation.arrays import Floats, Integers
from nbsym.estimation.combination import FOLDS, log_odds_model, out_of_fold_scores
from nbsym.estimation.rules import Rule

COMBINED = "combined"
MOST_COMBINED = 50


@dataclass(frozen=True)
class Cohort:
    names: list[str]
    values: Floats  # (markers, subjects), for the subjects who have a stage
    codes: Integers
    stages: list[str]
    sizes: Integers
    place: Callable[[int], str]  # of a subject, in the user's file
    path: Path | None
    sha256: str
    notes: tuple[str, ...] = ()
    combination: dict[str, Any] | None = None  # the model behind the combined marker, fitted to everyone

    def usable_under(self, rule: Rule) -> "Cohort":
        """Refuses a marker that the rule cannot be applied to; a screen drops it with a note instead."""
        found = obstacles(self.values, self.codes, self.stages, rule, self.place)
        if not found:
            return self
        first = min(found)
        reason = f"{self.names[first]!r} {found[first]}"
        if len(self.names) <= ONE_BY_ONE_UP_TO or len(found) == len(self.names):
            raise InputError(f"The marker {reason}")
        kept = [marker for marker in range(len(self.names)) if marker not in found]
        dropped = listed([self.names[marker] for marker in sorted(found)])
        note = f"Markers left out: {len(found):,} ({dropped}). For example, {reason}"
        names = [self.names[marker] for marker in kept]
        return replace(self, names=names, values=self.values[kept], notes=(*self.notes, note))

    def with_combination(self, seed: int) -> "Cohort":
        if not 2 <= len(self.names) <= MOST_COMBINED:
            raise InputError(f"combine needs from 2 to {MOST_COMBINED} markers; got {len(self.names):,}.")
        if COMBINED in self.names:
            raise InputError(
                f"The combined score is named {COMBINED!r}, like one of the markers. Rename that column."
            )
        if (too_large := np.abs(self.values) > LARGEST_SMOOTHED).any():
            marker, row = np.argwhere(too_large)[0]
            raise InputError(
                f"The marker {self.names[marker]!r} holds {self.values[marker, row]:g} at {self.place(row)}, "
                "which a regression cannot use. Make it missing, or leave out combine."
            )
        complete = ~np.isnan(self.values).any(axis=0)
        values, codes = self.values[:, complete], self.codes[complete]
        for stage, size in zip(self.stages, np.bincount(codes, minlength=len(self.stages)), strict=True):
            if size < 2:
                raise InputError(
                    f"combine needs two subjects with every marker in each stage; {stage} has {size}."
                )
        if (constant := np.ptp(values, axis=1) == 0).any():
            marker = constant.argmax()
            raise InputError(
                f"The marker {self.names[marker]!r} is constant, so it cannot be combined. Leave it out."
            )
        scores = np.full(len(self.codes), np.nan)
        scores[complete] = out_of_fold_scores(values, codes, seed)
        intercept, slopes = log_odds_model(values, codes)
        model = {"intercept": intercept, "slopes": dict(zip(self.names, slopes.tolist(), strict=True))}
        terms = " ".join(f"{slope:+.6g} * {name}" for name, slope in zip(self.names, slopes, strict=True))
        note = (
            f"{COMBINED} is the log odds of disease from an ordinal logistic regression, scored out of fold "
            f"({FOLDS} folds) and not fitted again in the resamples. For new subjects use {intercept:.6g} {terms}."
        )
        values = np.vstack([self.values, scores])
        return replace(
            self, names=[*self.names, COMBINED], values=values, notes=(*self.notes, note), combination=model
        )


def read_cohort(
    data: Any,
    stage: str,
    markers: str | Sequence[str] | None,
    *,
    order: Any,
    missing: Sequence[Any],
    sheet: Any,
) -> Cohort:
    table, names = read_markers(data, stage, markers, sheet=sheet, all_by_default=True)
    staging = table.stages(stage, order=order, missing=missing)
    values = (
        table.numbers(names[0], missing=missing)[None]  # unlike `matrix`, this makes no copy
        if len(names) == 1
        else table.matrix(names, missing=missing)
    )
    staged = staging.codes >= 0
    cohort = Cohort(
        names=names,
        values=values,
        codes=staging.codes,
        stages=staging.labels,
        sizes=stage_sizes(staging),
        place=table.place,
        path=table.path,
        sha256=table.sha256,
    )
    if staged.all():
        return cohort
    return replace(
        cohort,
        values=values.compress(staged, axis=1),
        codes=staging.codes[staged],
        place=lambda subject: table.place(int(np.flatnonzero(staged)[subject])),
        notes=(f"Rows left out for lack of a stage: {np.count_nonzero(~staged):,}.",),
    )
