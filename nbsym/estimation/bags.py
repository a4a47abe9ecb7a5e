"""Bootstrap resamples of one stage, held as weights on its sorted values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbsym.estimation.arrays import Floats, Integers


@dataclass(frozen=True)
class Bags:
    """Many resamples at once. Column 0 of `slots` is empty, so that running totals start at zero."""

    slots: Integers  # (resamples, subjects + 1): how often each subject, by rank, was drawn

    @classmethod
    def draw(cls, rng: np.random.Generator, ranks: Integers, resamples: int) -> "Bags":
        """Draws by row, not by rank, so that the same generator gives every marker the same subjects."""
        width = len(ranks) + 1
        drawn = ranks.take(rng.integers(len(ranks), size=(resamples, len(ranks))))
        drawn += np.arange(1, resamples * width, width, dtype=drawn.dtype)[:, None]
        return cls(np.bincount(drawn.ravel(), minlength=resamples * width).reshape(resamples, width))

    @property
    def weights(self) -> Integers:
        return self.slots[:, 1:]

    @property
    def size(self) -> int:
        return self.slots.shape[1] - 1

    @cached_property
    def _running(self) -> Integers:
        """Totals that run on from one resample into the next, which makes them one sorted array."""
        return np.cumsum(self.slots).reshape(self.slots.shape)

    @cached_property
    def _offsets(self) -> Integers:
        return self._running[:, :1]

    def cdf(self, below: Integers, out: Floats) -> None:
        """The share of each resample among the lowest `below` subjects."""
        ((self._running - self._offsets) / self.size).take(below, axis=1, out=out, mode="clip")

    def drawn_below(self, below: Integers) -> Integers:
        """The draws among the lowest `below[resample]` subjects."""
        return np.take_along_axis(self._running, below, axis=1) - self._offsets

    def left_out_below(self, below: Integers) -> Integers:
        """The subjects never drawn among the lowest `below[resample]`."""
        empty = np.flatnonzero(self.slots == 0)
        starts = np.arange(0, self.slots.size, self.slots.shape[1])[:, None]
        return np.searchsorted(empty, starts + below, side="right") - np.searchsorted(
            empty, starts, side="right"
        )

    def value_at(self, group: Floats, draws: Integers) -> Floats:
        """The value of each resample's draw of the given rank, from 0; NaN where there is none."""
        slot = np.searchsorted(self._running.ravel(), draws + self._offsets, side="right") % (self.size + 1)
        return np.where((draws >= 0) & (draws < self.size), group[slot - 1], np.nan)
