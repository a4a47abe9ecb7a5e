"""Resamples of one stage, held as weights on its sorted values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class ResampledStage:
    """Many resamples at once. Column 0 of `slots` is empty, so that running totals start at zero."""

    slots: Flags | Floats  # (resamples, subjects + 1): each subject's weight, by rank

    @classmethod
    def of(cls, weights: Flags | Floats, rows: Integers) -> "ResampledStage":
        """From the weights of all subjects, and the rows of this stage's in rising order of value."""
        slots = weights.take(np.append(0, rows), axis=1)
        slots[:, 0] = 0
        return cls(slots)

    @property
    def weights(self) -> Flags | Floats:
        return self.slots[:, 1:]

    @property
    def totals(self) -> Floats:
        """The weight of each resample, as a column."""
        return self._running[:, -1:]

    @cached_property
    def _kept(self) -> Integers:
        """The subjects with some weight, counted on from one resample into the next to make one sorted array."""
        kind: Any = np.int32 if self.slots.size < 2**31 else np.int64
        return np.cumsum(self.slots.astype(bool, copy=False), dtype=kind).reshape(self.slots.shape)

    @cached_property
    def _running(self) -> Any:
        return self._kept - self._kept[:, :1] if self.slots.dtype == bool else np.cumsum(self.slots, axis=1)

    def cdf(self, below: Integers, out: Floats) -> None:
        """The share of each resample's weight on the lowest `below` subjects."""
        (self._running / self.totals).take(below, axis=1, out=out, mode="clip")

    def weight_between(self, bounds: Integers) -> Floats:
        """The weight between each number of subjects in `bounds[resample]` and the next."""
        return np.abs(np.diff(np.take_along_axis(self._running, bounds, axis=1))).astype(np.float64)

    def neighbours(self, group: Floats, below: Integers) -> tuple[Floats, Floats]:
        """The resample's nearest values on either side of its lowest `below` subjects; NaN where there is none."""
        passed = np.take_along_axis(self._kept, below, axis=1)

        def value(number: Integers) -> Floats:
            slot = np.searchsorted(self._kept.ravel(), number) % self.slots.shape[1]
            return np.where(
                (number > self._kept[:, :1]) & (number <= self._kept[:, -1:]), group[slot - 1], np.nan
            )

        return value(passed), value(passed + 1)
