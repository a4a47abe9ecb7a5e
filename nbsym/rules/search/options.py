"""How cuts are to be chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from nbsym.data.arrays import Flags, Floats
from nbsym.errors import InputError
from nbsym.rules.rule import Fit
from nbsym.rules.search.linear import LinearCriterion
from nbsym.rules.search.optimiser import Choice, best_cuts
from nbsym.rules.search.resampled_stage import ResampledStage

SMOOTH_METHODS = ("kernel", "normal", "boxcox")
METHODS = ("empirical", *SMOOTH_METHODS)
DIRECTIONS = ("auto", "higher", "lower")
AT_CUT = ("milder", "severer")
EFFORT, EFFORT_IN_A_RESAMPLE = 5_000_000, 2_000  # the most placements of cuts that are all tried


class Goal(Protocol):
    """A way to choose cuts other than by a fixed linear criterion."""

    def choose(self, cdfs: Floats, rho: Floats, direction: str, effort: int) -> Choice: ...


@dataclass(frozen=True)
class Search:
    criterion: LinearCriterion
    method: str = "empirical"
    direction: str = "auto"
    at_cut: str = "milder"
    distributions: Sequence[Any] | None = None  # frozen scipy.stats distributions, in place of a method
    bandwidths: Floats | None = None
    level: float = 0.95  # of the range of plausible cuts
    goal: Goal | None = None  # in place of the criterion

    def facing(self, higher: bool) -> "Search":
        return replace(self, direction="higher" if higher else "lower")

    def choose(self, cdfs: Floats, rho: Floats, effort: int = EFFORT) -> Choice:
        """Among the candidates; see `optimiser.best_cuts`."""
        if self.goal is None:
            return best_cuts(cdfs, self.criterion, rho, self.direction)
        return self.goal.choose(cdfs, rho, self.direction, effort)


class Estimator(Protocol):
    """One search of one marker's values."""

    def fit(self, rho: Floats) -> Fit: ...

    def refit(self, stages: Sequence[ResampledStage], rho: Floats) -> tuple[Floats, Flags]:
        """The cuts and direction that it chooses in each resample."""
        ...


def checked_distributions(sources: Sequence[Any], stages: int) -> Sequence[Any]:
    """Frozen, one for each stage. A distribution without parameters, as `rv_discrete` makes, need not be."""
    if len(sources) != stages or stages < 2:
        raise InputError(
            f"Give one distribution for each stage ({max(stages, 2)} or more); got {len(sources)}."
        )
    frozen = [source.freeze() if hasattr(source, "xk") else source for source in sources]
    for stage, source in enumerate(frozen):
        if not hasattr(source, "dist") or np.ndim(source.median()) or np.isnan(source.median()):
            raise InputError(
                f"The distribution of stage {stage} must be a frozen scipy.stats distribution with valid "
                "parameters, such as scipy.stats.norm(0, 1)."
            )
    return frozen
