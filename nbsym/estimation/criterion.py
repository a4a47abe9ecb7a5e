"""What cut-points maximise: a sum of g[b, d] tau[b, d].

With cuts c_j that sum is a constant plus, for each cut, the sum over stages of (g[j, d] - g[j+1, d]) F_d(c_j).
Those differences are the criterion's `steps`.
"""

from dataclasses import dataclass

import numpy as np

from nbsym.estimation.arrays import Floats


@dataclass(frozen=True)
class Criterion:
    utility: Floats | None = None  # None stands for Youden's index

    def steps(self, rho: Floats) -> tuple[Floats, int]:
        """The steps (..., cuts, k), and how many leading cuts the criterion itself decides.

        A matrix that treats all results above some row alike, as a single r does, is indifferent to the
        later cuts. Youden's index places those.
        """
        stages = rho.shape[-1]
        youden = np.broadcast_to(-np.diff(np.eye(stages), axis=0), (*rho.shape[:-1], stages - 1, stages))
        if self.utility is None:
            return youden, stages - 1
        differences = -np.diff(self.utility, axis=0)
        steps = differences * rho[..., None, :]
        decided = len(differences)
        if steps.shape == youden.shape:
            decided = 1 + int(np.flatnonzero(differences.any(axis=1)).max(initial=0))
            steps[..., decided:, :] = youden[..., decided:, :]
        return steps, decided


YOUDEN = Criterion()
