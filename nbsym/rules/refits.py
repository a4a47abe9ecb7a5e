"""What a rule is given, and what it gives back, when it is fitted again to a batch of resamples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.cohort import Cohort


@dataclass(frozen=True)
class Resamples:
    """A batch of reweightings of the subjects. Each has some weight in every stage."""

    weights: Flags | Floats  # (resamples, subjects), sampling weights included; 0 holds a subject out
    rho: Floats  # one for all, or one for each


@dataclass(frozen=True)
class Refits:
    """A rule fitted again to each of a batch of resamples. Tables are weighted counts, (resamples, results, k)."""

    train: Floats  # of the resample
    whole: Floats  # of all the subjects
    cuts: Floats | None = None
    higher: Flags | None = None

    @classmethod
    def of(
        cls, results: Integers, resamples: Resamples, cohort: Cohort, count: int, **chosen: Any
    ) -> "Refits":
        """From each subject's result in each resample, out of `count` results."""
        shape = (len(resamples.weights), count, cohort.k)
        cells = ((np.arange(shape[0])[:, None] * count + results) * cohort.k + cohort.codes).ravel()
        everyone = None if cohort.weights is None else np.tile(cohort.weights, shape[0])
        train, whole = (
            np.bincount(cells, weights, np.prod(shape)).reshape(shape).astype(np.float64)
            for weights in (resamples.weights.ravel(), everyone)
        )
        return cls(train, whole, **chosen)

    @classmethod
    def joined(cls, batches: Sequence["Refits"]) -> "Refits":
        held = [name for name, part in vars(batches[0]).items() if part is not None]
        return cls(**{name: np.concatenate([getattr(batch, name) for batch in batches]) for name in held})


Refitter = Callable[[Resamples], Refits]
