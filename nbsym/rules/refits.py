"""What a rule is given, and what it gives back, when it is fitted again to a batch of resamples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nbsym.data.arrays import Flags, Floats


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
    cuts: Floats
    higher: Flags

    @classmethod
    def joined(cls, batches: Sequence["Refits"]) -> "Refits":
        return cls(*map(np.concatenate, zip(*(vars(batch).values() for batch in batches), strict=True)))


Refitter = Callable[[Resamples], Refits]
