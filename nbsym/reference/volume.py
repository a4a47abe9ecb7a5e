"""The volume under the ROC surface, by scoring every tuple of one subject from each stage."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .samples import split_by_stage


def vus_by_enumeration(values: ArrayLike, stages: ArrayLike) -> tuple[float, float]:
    """The estimate and its DeLong-type standard error, which is NaN if a stage has only one subject.

    A tuple scores 1 if its values ascend with stage, divided by j! for each run of j ties. A subject's
    placement value is the mean score of the tuples that hold it.
    """
    groups = split_by_stage(values, stages)
    placements = [np.zeros(len(group)) for group in groups]
    # Taking the first stage one subject at a time keeps the array of tuples small.
    for subject in range(len(groups[0])):
        scores = _tuple_scores([groups[0][subject : subject + 1], *groups[1:]])
        placements[0][subject] = scores.mean()
        for stage in range(1, len(groups)):
            others = tuple(axis for axis in range(len(groups)) if axis != stage)
            placements[stage] += scores.mean(axis=others)
    for summed in placements[1:]:
        summed /= len(groups[0])

    estimate = float(placements[0].mean())
    if min(map(len, groups)) < 2:
        return estimate, math.nan
    return estimate, math.sqrt(sum(stage.var(ddof=1) / len(stage) for stage in placements))


def _tuple_scores(groups: Sequence[NDArray[Any]]) -> NDArray[np.float64]:
    """The score of every tuple, with one axis for each stage."""
    scores: NDArray[np.float64] = np.ones(())
    run_length: NDArray[np.float64] = np.ones(())
    for earlier, later in pairwise(np.meshgrid(*groups, indexing="ij", sparse=True)):
        # Dividing by 2, 3, ..., j as a run of ties grows builds up its j!.
        run_length = np.where(earlier == later, run_length + 1, 1)
        scores = scores * (earlier <= later) / run_length
    return scores
