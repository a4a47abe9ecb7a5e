"""How a rule will do in new subjects, from repeated cross-validation.

tests/benchmarks/coverage.py measures the bias and the coverage that this gives.
"""

from dataclasses import dataclass

import numpy as np

from nbsym.data.arrays import Flags, Floats
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.inference.resampling import Advance, Folds, Plan
from nbsym.rules.refits import Refitter
from nbsym.rules.rule import Fit, rates
from nbsym.rules.search.linear import LinearCriterion


@dataclass(frozen=True)
class CrossValidation:
    """Tables of weighted counts, (fits, results, k)."""

    train: Floats
    held_out: Floats  # a column is 0 where the fold holds no one of that stage
    higher: Flags
    folds: int

    @classmethod
    def of(
        cls, refitter: Refitter, cohort: Cohort, setting: Setting, plan: Plan, advance: Advance | None = None
    ) -> "CrossValidation":
        folds = Folds(cohort, setting)
        refits = plan.refits(refitter, folds, advance)
        held_out = refits.whole - refits.train
        held_out[held_out < 1e-11 * cohort.totals] = 0  # rounding of weights
        return cls(refits.train, held_out, refits.higher, folds.step)

    @property
    def tau(self) -> Floats:
        """Among all held-out subjects. A stage that is never held out has only its training rates to go by."""
        held_out = self.held_out.sum(axis=0)
        return rates(np.where(held_out.any(axis=0), held_out, self.train.sum(axis=0)))

    def corrected_tau(self, fit: Fit, criterion: LinearCriterion | None, rho: Floats) -> Floats:
        """The observed rates of the reported rule, less their optimism: training less held-out rates.

        The held-out table mixes many rules, so its sensitivity is not that of the reported one. But it does give
        the size of the correction, in the `criterion` that was maximised.
        """
        observed, validated = fit.observed_tau, self.tau
        running, optimism, excess = (
            np.cumsum(table, axis=0)[:-1]
            for table in (observed, rates(self.train.sum(axis=0)) - validated, observed - validated)
        )
        if criterion is not None:
            steps, decided = criterion.steps(rho)
            for cuts in (slice(decided.start), decided, slice(decided.stop, None)):
                total = (steps * optimism)[cuts].sum()
                optimism[cuts] *= np.clip((steps * excess)[cuts].sum() / total, 0, 2) if total > 0 else 0
        running = np.maximum.accumulate(np.clip(running - optimism, 0, 1), axis=0)
        tau = np.diff(running, axis=0, prepend=0, append=1) * fit.possible[:, None]
        return np.where(tau.any(axis=0), rates(tau), observed)

    @property
    def deviations(self) -> Floats:
        """(repeats, cells): how each repeat's held-out tau deviates, scaled so that the squares sum to a variance.

        A rule that is fitted again gives other results when the subjects are split differently. As is usual in
        repeated cross-fitting, the variance between the repeats is added to that of a fixed rule.
        """
        repeats = len(self.held_out) // self.folds
        if repeats < 2:
            return np.zeros((1, self.held_out[0].size))
        tables = self.held_out[: repeats * self.folds].reshape(repeats, self.folds, *self.held_out.shape[1:])
        flat = np.nan_to_num(rates(tables.sum(axis=1))).reshape(repeats, -1)
        return (flat - flat.mean(axis=0)) / np.sqrt(repeats)
