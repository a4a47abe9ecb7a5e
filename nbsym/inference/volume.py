"""The volume under the ROC surface (the area for two stages, HUM for more than three).

It is the chance that one subject from each stage comes out in order; a run of j tied values counts 1/j!.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, starmap
from math import factorial
from typing import Self

import numpy as np

from nbsym.algebra.quantity import PROBABILITY
from nbsym.data.arrays import Floats, Groups, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.sorting import THREADS_PAY_FROM, Sorted
from nbsym.inference.resampling import WEIGHTS_IN_A_BATCH, Folds, Plan, ReplicateWeights
from nbsym.inference.sampling import critical_value, degrees_of_freedom, variance_of_total
from nbsym.inference.tables import wald_interval
from nbsym.kernels.threads import on_threads
from nbsym.rules.grouping import runs_of, sizes_of
from nbsym.rules.refits import Resamples

REPLICATES = 1000
REPLICATED_UP_TO = 100_000  # subjects
_PIECE = 1 << 14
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
        low, high = wald_interval(
            np.array(estimate), np.array(error), critical_value(level, freedom), PROBABILITY
        )
        if cohort.design and cohort.design.clustered and len(cohort) <= REPLICATED_UP_TO:
            # A cluster that holds most of a stage sets that stage's mean, so its influence seems to be 0.
            replicates = _replicated_volumes(marker, cohort, direction) + estimate - apparent
            lower, upper = np.quantile(replicates, [(1 - level) / 2, (1 + level) / 2]).clip(0, 1)
            low, high, error = np.fmin(low, lower), np.fmax(high, upper), max(error, float(replicates.std()))
        sizes = sizes_of(marker.groups).tolist()
        chance = 1 / factorial(cohort.k)
        return cls(estimate, error, (float(low), float(high)), chance, direction, cohort.stages, sizes, level)


def estimate_and_error(marker: Sorted, cohort: Cohort, direction: str) -> tuple[float, float, float]:
    """The volume, its standard error, and the degrees of freedom of that."""
    if cohort.design is None:
        estimate, error = volume(marker.groups[:: 1 if direction == "higher" else -1])
    else:
        estimate, influences = subject_influences(marker, cohort, direction)
        error = float(np.sqrt(variance_of_total(influences[None], cohort)[0]))
    freedom = degrees_of_freedom(cohort.design and cohort.design.subset(~np.isnan(marker.values)))
    return estimate, error, freedom


def _replicated_volumes(marker: Sorted, cohort: Cohort, direction: str) -> Floats:
    """In Rao and Wu's replicates. Their seed is fixed, so that every command gives the same interval."""
    turn = slice(None, None, 1 if direction == "higher" else -1)
    values, ends = zip(*map(runs_of, marker.groups[turn]), strict=True)
    links = [(under, (later, earlier)) for under, _, earlier, later in starmap(_link, pairwise(values))]
    bootstrap, rng = (
        ReplicateWeights(cohort.subset(np.concatenate(marker.rows[turn]))),
        np.random.default_rng(0),
    )
    stops, step, volumes = np.cumsum([end[-1] for end in ends]), max(WEIGHTS_IN_A_BATCH // len(cohort), 1), []
    for start in range(0, REPLICATES, step):
        stages = np.split(bootstrap.draw(rng, min(step, REPLICATES - start)), stops[:-1], axis=1)
        shares = [
            np.add.reduceat(weights, np.append(0, end[:-1]), axis=1) if len(end) < end[-1] else weights
            for weights, end in zip(stages, ends, strict=True)
        ]
        ordered = sum(chain / factorial(ties + 1) for ties, chain in enumerate(_chains(shares, links)[-1]))
        volumes.append(
            (ordered * shares[-1]).sum(axis=1) / np.prod([part.sum(axis=1) for part in shares], axis=0)
        )
    return np.concatenate(volumes)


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
    turn = slice(None, None, 1 if direction == "higher" else -1)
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


@dataclass(frozen=True)
class Placements:
    """For each distinct value of one stage, the volume given that the stage's subject has that value."""

    values: Floats
    shares: Floats  # of the stage's subjects with each value
    volumes: Floats
    size: int


def placements(groups: Groups) -> list[Placements]:
    values, shares = [], []
    for group in groups:
        if (group[1:] == group[:-1]).any():
            levels, ends = runs_of(group)
            values.append(levels)
            shares.append(np.diff(ends, prepend=0) / len(group))
        else:
            values.append(group)
            shares.append(np.broadcast_to(1 / len(group), len(group)))
    return weighted_placements(values, shares, [len(group) for group in groups])


def weighted_placements(values: list[Floats], shares: list[Floats], sizes: list[int]) -> list[Placements]:
    """The same from each stage's distinct values, ascending, and the share of its subjects at each."""
    links = list(starmap(_link, pairwise(values)))
    from_below = _chains(shares, [(under, (later, earlier)) for under, _, earlier, later in links])
    from_above = _chains(
        [share[::-1] for share in shares[::-1]],
        [
            (over[::-1], (len(over) - 1 - earlier, len(under) - 1 - later))
            for under, over, earlier, later in links[::-1]
        ],
    )[::-1]
    found = []
    for size, levels, share, lower, upper in zip(sizes, values, shares, from_below, from_above, strict=True):
        volumes = np.zeros(len(levels))
        for tied_below, below in enumerate(lower):
            for tied_above, above in enumerate(upper):
                volumes += below * above[::-1] / factorial(tied_below + tied_above + 1)
        found.append(Placements(levels, share, volumes, size))
    return found


def _link(earlier: Floats, later: Floats) -> tuple[Integers, Integers, Integers, Integers]:
    """The earlier values under each later one, the later ones over each earlier one, and the places of ties."""
    under, tied = np.empty(len(later), dtype=np.int32), np.empty(len(later), dtype=bool)

    def place(start: int) -> None:
        """Both are sorted, so a piece of one needs only a piece of the other, which stays in the cache."""
        piece = slice(start, start + _PIECE)
        low, high = np.searchsorted(earlier, later[piece][[0, -1]])
        under[piece] = low + np.searchsorted(earlier[low:high], later[piece])
        tied[piece] = earlier.take(under[piece], mode="clip") == later[piece]

    list(on_threads(place, range(0, len(later), _PIECE), None if len(later) >= THREADS_PAY_FROM else 1))
    tied_later = np.flatnonzero(tied)
    over = len(later) - np.cumsum(np.bincount(under, minlength=len(earlier) + 1)[:-1], dtype=np.int32)
    return under, over, under[tied_later], tied_later


def _chains(
    shares: list[Floats], links: list[tuple[Integers, tuple[Integers, Integers]]]
) -> list[list[Floats]]:
    """For each stage and value, the weight of orderings of the stages before it that end in j ties with it.

    Leading axes of the shares are for several samples at once.
    """
    chains: list[list[Floats]] = [[np.broadcast_to(1.0, shares[0].shape)]]
    for share, (passed, (here, before)) in zip(shares, links, strict=False):
        running = np.zeros((*share.shape[:-1], share.shape[-1] + 1))
        for ties, chain in enumerate(chains[-1]):
            running[..., 1:] += chain / factorial(ties + 1) if ties else chain
        running[..., 1:] *= share
        following = [np.cumsum(running, axis=-1, out=running).take(passed, axis=-1)]
        for chain in chains[-1] if len(here) else ():
            following.append(np.zeros(following[0].shape))
            following[-1][..., here] = chain[..., before] * share[..., before]
        chains.append(following)
    return chains


def volume(groups: Groups) -> tuple[float, float]:
    """The estimate and its DeLong-type standard error, which is NaN if a stage has one subject."""
    return volume_from(placements(groups))


def volume_from(stages: list[Placements]) -> tuple[float, float]:
    estimate = min(float(np.sum(stages[0].volumes * stages[0].shares)), 1.0)
    variance = sum(
        float(np.sum((stage.volumes - estimate) ** 2 * stage.shares)) / (stage.size - 1 or np.nan)
        for stage in stages
    )
    return estimate, float(np.sqrt(variance))
