"""The clinical setting in which a test is judged, and the catalogue evaluated in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from nbsym.algebra import symbols
from nbsym.algebra.forms import quantity_names
from nbsym.algebra.matrices import RULE_IN
from nbsym.estimation.arrays import Floats
from nbsym.kernels.kernel import catalogue_kernel


@dataclass(frozen=True)
class Setting:
    rho: Floats
    r: float
    utility: Floats
    harm: float = 0.0
    subjects_behind_rho: int | None = None  # None where the prevalence is given, and so certain

    @property
    def threshold(self) -> float:
        """The risk at which treating and not treating are worth the same."""
        return self.r / (1 + self.r)

    @property
    def names(self) -> tuple[str, ...]:
        """The quantities that are defined for tables of this shape."""
        results, stages = self.utility.shape
        return quantity_names(square=results == stages)

    def shares(self, tau: Floats) -> Floats:
        """How often each result is given. The random test that a test is compared with does the same."""
        return (tau * self.rho).sum(axis=-1)

    def inputs(self, tau: Floats) -> dict[str, Any]:
        given = {"tau": tau, "rho": self.rho, "r": self.r, "u": self.utility, "harm": self.harm}
        return given | {"q": self.shares(tau)}

    def quantities(self, tau: Floats, names: Sequence[str] | None = None, **changed: Any) -> dict[str, Any]:
        """The catalogue for one or many classification matrices, with any other inputs changed."""
        values = catalogue_kernel(*(names or self.names)).unchecked(**self.inputs(tau) | changed)
        return {name: value + 0.0 for name, value in values.items()}  # never -0.0

    def stacked(self, tau: Floats, names: Sequence[str] | None = None) -> Floats:
        """`quantities` as one array, (names, ...)."""
        return np.array(list(self.quantities(tau, names).values()))

    def rho_at(self, prevalences: Floats) -> Floats:
        """rho for each overall prevalence, with the mix of diseased stages kept."""
        return np.column_stack([1 - prevalences, np.outer(prevalences, self.rho[1:] / self.rho[1:].sum())])

    def plausible_rho(self, rng: np.random.Generator, draws: int) -> Floats:
        """Prevalences that another sample could have given; unlike a resample's, none is ever 0."""
        if self.subjects_behind_rho is None:
            return np.broadcast_to(self.rho, (draws, len(self.rho)))
        return rng.dirichlet(self.rho * self.subjects_behind_rho, draws)


def prior_odds(rho: Floats) -> float:
    return float(catalogue_kernel("prior_odds").unchecked(rho=rho)["prior_odds"])


@lru_cache(maxsize=64)
def collapsed_utility(r: float, stages: int, results: int) -> Floats:
    """The utility matrix that a single cost-benefit ratio stands for."""
    matrix = np.array(RULE_IN.explicit(stages, results).xreplace({symbols.r: r}).tolist(), dtype=np.float64)
    matrix.flags.writeable = False
    return matrix
