"""Decision curves: one 2 x 2 table for each threshold probability, judged at the r of that threshold."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from nbsym.algebra.two_stage import decision_curve_formulas
from nbsym.data.arrays import Floats
from nbsym.data.setting import Setting
from nbsym.estimation.two_stage.cuts import Cuts
from nbsym.estimation.two_stage.delta import Z, standard_errors
from nbsym.estimation.two_stage.likelihood import after_test
from nbsym.estimation.two_stage.markers import Marker, Subjects
from nbsym.inference.tables import padded_counts
from nbsym.kernels.kernel import Kernel

_EVERYONE, _NO_ONE = np.array([[0.0, 0.0], [1.0, 1.0]]), np.array([[1.0, 1.0], [0.0, 0.0]])


@cache
def _kernel() -> Kernel:
    return Kernel(decision_curve_formulas())


def treated_by_risk(marker: Subjects, thresholds: Floats) -> Cuts:
    """Positive where the risk is at least the threshold. For `lower`, the risk is 1 less the value."""
    cuts = thresholds if marker.higher else np.round(1 - thresholds, 15)
    return Subjects(marker.higher, "severer", marker.groups).at(cuts)


def treated_by_stratum(marker: Marker, thresholds: Floats, setting: Setting) -> Cuts:
    """The same, where a stratum's risk is its post-test probability on the hull."""
    return marker.hull.take(np.searchsorted(after_test(marker.hull, setting)[1], thresholds))


@dataclass(frozen=True, eq=False)
class Decisions:
    thresholds: Floats
    cuts: Cuts
    setting: Setting  # its r is not used

    @cached_property
    def values(self) -> dict[str, Floats]:
        return self._at(self.cuts.tau, self.setting.harm)

    @cached_property
    def treat_all(self) -> dict[str, Floats]:
        return self._at(_EVERYONE, 0.0)

    @cached_property
    def treat_none(self) -> dict[str, Floats]:
        return self._at(_NO_ONE, 0.0)

    @cached_property
    def rates(self) -> dict[str, Floats]:
        return self.setting.quantities(self.cuts.tau, ("tp", "fp", "sensitivity", "specificity"))

    @cached_property
    def bands(self) -> dict[str, Floats]:
        """Pointwise delta-method intervals, (thresholds, 2)."""
        certain = np.isinf(self.cuts.values) | (self.thresholds == 0)  # everyone gets the same result
        possible = self.cuts.counts.any(axis=2) | ~certain[:, None]
        counts = padded_counts(self.cuts.counts, possible)
        sizes = counts.sum(axis=1)
        # With few errors of a costly kind, a symmetric band would reach above a test that never makes them.
        tables = np.stack([counts / sizes[:, None]] * 3)
        tables[1, :, :, 0] = (1, 0)  # no false positives
        tables[2, :, :, 1] = (0, 1)  # no false negatives
        errors = standard_errors(tables, sizes, self.setting, list(_kernel().formulas.values()), r=self._r)
        bands = {}
        for (name, centre), error in zip(self._at(tables, self.setting.harm).items(), errors, strict=True):
            low, high = centre[0] - Z * error[0], (centre + Z * error).min(axis=0)
            estimate = self.values[name]
            bands[name] = np.stack([np.minimum(low, estimate), np.clip(high, estimate, 1)], axis=1)
        return bands

    @property
    def _r(self) -> Floats:
        return self.thresholds / (1 - self.thresholds)

    def _at(self, tau: Floats, harm: float) -> dict[str, Floats]:
        found = _kernel().unchecked(tau=tau, rho=self.setting.rho, r=self._r, harm=harm)
        return {name: values + 0.0 for name, values in found.items()}  # never -0.0
