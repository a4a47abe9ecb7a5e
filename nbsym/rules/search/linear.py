"""What cut-points maximise: a sum of g[b, d] tau[b, d].

With cuts c_j that sum is a constant plus, for each cut, the sum over stages of (g[j, d] - g[j+1, d]) F_d(c_j).
Those differences are the criterion's `steps`.
"""

from dataclasses import dataclass

import numpy as np

from nbsym.data.arrays import Floats


@dataclass(frozen=True)
class LinearCriterion:
    utility: Floats | None = None  # None stands for Youden's index

    def steps(self, rho: Floats) -> tuple[Floats, slice]:
        """The steps (..., cuts, k), and the run of cuts that the criterion itself decides.

        A matrix that treats all results on each side of one row alike, as a single r does, is indifferent to
        the other cuts. Youden's index places those.
        """
        stages = rho.shape[-1]
        youden = np.broadcast_to(-np.diff(np.eye(stages), axis=0), (*rho.shape[:-1], stages - 1, stages))
        if self.utility is None:
            return youden, slice(0, stages - 1)
        differences = -np.diff(self.utility, axis=0)
        steps = differences * rho[..., None, :]
        if steps.shape != youden.shape:
            return steps, slice(0, len(differences))
        valued = np.flatnonzero(differences.any(axis=1)).tolist() or [0]
        decided, placed = slice(valued[0], valued[-1] + 1), youden.copy()
        placed[..., decided, :] = steps[..., decided, :]
        return placed, decided


YOUDEN = LinearCriterion()
