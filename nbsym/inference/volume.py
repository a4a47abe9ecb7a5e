"""The volume under the ROC surface (the area for two stages, HUM for more than three).

It is the chance that one subject from each stage comes out in order, which `placements` computes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import factorial
from typing import Self

import numpy as np

from nbsym.algebra.quantity import PROBABILITY
from nbsym.data.arrays import Floats
from nbsym.data.cohort import Cohort
from nbsym.data.sorting import Sorted
from nbsym.inference.intervals import spanning, wald_interval
from nbsym.inference.placements import volume, volume_from, weighted_placements, weighted_volumes
from nbsym.inference.resampling import WEIGHTS_IN_A_BATCH, Folds, Plan, ReplicateWeights
from nbsym.inference.sampling import critical_value, degrees_of_freedom, variance_of_total
from nbsym.rules.grouping import runs_of, sizes_of
from nbsym.rules.refits import Resamples

REPLICATES = 1000
REPLICATED_UP_TO = 100_000  # subjects
_FITS_FOR_A_REPEAT = 100  # a volume involves no cuts, so it needs far fewer repeats than they do
_HELD_OUT_SUBJECTS = 20_000  # over all repeats, beyond which another changes little


@dataclass(frozen=True, repr=False)
class Volume:
    estimate: float
    standard_error: float
    interval: tuple[float, float]  # on the logit scale; under clustering, it also spans the bootstrap's
    chance: float  # what a useless marker gets
    direction: str
    stages: list[str]
    n: list[int]
    level: float

    @classmethod
    def of(
        cls, marker: Sorted, cohort: Cohort, direction: str, level: float, held_out: float | None = None
    ) -> Self:
        """The volume in `held_out` subjects stands in for that of a marker that was fitted to these."""
        estimate, error, freedom = estimate_and_error(marker, cohort, direction)
        apparent, estimate = estimate, estimate if held_out is None else held_out
        interval = wald_interval(estimate, error, critical_value(level, freedom), PROBABILITY)
        if cohort.design and cohort.design.clustered and len(cohort) <= REPLICATED_UP_TO:
            # A cluster that holds most of a stage sets that stage's mean, so its influence seems to be 0.
            replicates = _replicated_volumes(marker, cohort, direction) + estimate - apparent
            percentiles = np.quantile(replicates, [(1 - level) / 2, (1 + level) / 2]).clip(0, 1)
            interval, error = spanning(interval, percentiles), max(error, float(replicates.std()))
        low, high = interval.tolist()
        sizes = sizes_of(marker.groups).tolist()
        chance = 1 / factorial(cohort.k)
        return cls(estimate, error, (low, high), chance, direction, cohort.stages, sizes, level)


def estimate_and_error(marker: Sorted, cohort: Cohort, direction: str) -> tuple[float, float, float]:
    """The volume, its standard error, and the degrees of freedom of that."""
    if cohort.design is None:
        estimate, error = volume(marker.groups[_rising(direction)])
    else:
        estimate, influences = subject_influences(marker, cohort, direction)
        error = float(np.sqrt(variance_of_total(influences[None], cohort)[0]))
    freedom = degrees_of_freedom(cohort.design and cohort.design.subset(~np.isnan(marker.values)))
    return estimate, error, freedom


def _rising(direction: str) -> slice:
    """The stages in the order in which their values should rise."""
    return slice(None, None, 1 if direction == "higher" else -1)


def _replicated_volumes(marker: Sorted, cohort: Cohort, direction: str) -> Floats:
    """In Rao and Wu's replicates. Their seed is fixed, so that every command gives the same interval."""
    turn = _rising(direction)
    bootstrap, rng = (
        ReplicateWeights(cohort.subset(np.concatenate(marker.rows[turn]))),
        np.random.default_rng(0),
    )
    step = max(WEIGHTS_IN_A_BATCH // len(cohort), 1)
    batches = (bootstrap.draw(rng, min(step, REPLICATES - start)) for start in range(0, REPLICATES, step))
    return np.concatenate(list(weighted_volumes(marker.groups[turn], batches)))


def held_out_volume(rescore: Callable[[Resamples], Floats], folds: Folds, plan: Plan) -> float | None:
    """The mean volume within the folds that a score was not fitted to; None if none holds every stage."""
    cohort, rng, volumes = folds.cohort, np.random.default_rng([plan.seed, folds.stream]), []
    for _ in range(max(1, min(plan.resamples // _FITS_FOR_A_REPEAT, _HELD_OUT_SUBJECTS // len(cohort)))):
        resamples = folds.draw(rng, folds.step)
        for scores, weights in zip(rescore(resamples), resamples.weights, strict=True):
            marker = Sorted(np.where(weights, np.nan, scores), cohort.codes, cohort.k)
            if sizes_of(marker.groups).all():
                volumes.append(estimate_and_error(marker, cohort, "higher")[0])
    return float(np.mean(volumes)) if volumes else None


def subject_influences(marker: Sorted, cohort: Cohort, direction: str) -> tuple[float, Floats]:
    """The weighted volume, and each subject's weighted influence on it."""
    turn = _rising(direction)
    weights = np.ones(len(cohort)) if cohort.weights is None else cohort.weights
    members = marker.rows[turn]
    values, ends = zip(*map(runs_of, marker.groups[turn]), strict=True)
    ties = [np.diff(end, prepend=0) for end in ends]
    own = [weights[rows] / weights[rows].sum() for rows in members]
    shares = [np.add.reduceat(part, end - run) for part, end, run in zip(own, ends, ties, strict=True)]
    stages = weighted_placements(list(values), shares, list(map(len, members)))
    estimate, influences = volume_from(stages)[0], np.zeros(len(cohort))
    for rows, part, run, stage in zip(members, own, ties, stages, strict=True):
        influences[rows] = part * (np.repeat(stage.volumes, run) - estimate)
    return estimate, influences
