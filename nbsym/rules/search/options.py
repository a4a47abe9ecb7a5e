"""How cuts are to be chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.checks import numbers_within
from nbsym.errors import InputError
from nbsym.rules.search.linear import LinearCriterion
from nbsym.rules.search.optimiser import Choice

SMOOTH_METHODS = ("kernel", "normal", "boxcox")
METHODS = ("empirical", *SMOOTH_METHODS)
DIRECTIONS = ("auto", "higher", "lower")
AT_CUT = ("milder", "severer")
MOST_PLACEMENTS, MOST_PLACEMENTS_IN_A_RESAMPLE = 5_000_000, 2_000  # of the cuts, that are all tried


class Criterion(Protocol):
    @property
    def peaks_at_corners(self) -> bool:
        """Whether no best cut lies inside a run of one stage's subjects."""
        ...

    def choose(self, cdfs: Floats, rho: Floats, direction: str, most_placements: int) -> Choice:
        """The best candidates of each problem. `rho` is one set of prevalences, or one for each problem."""
        ...


@dataclass(frozen=True)
class Search:
    criterion: Criterion
    method: str = "empirical"
    direction: str = "auto"
    at_cut: str = "milder"
    distributions: Sequence[Any] | None = None  # frozen scipy.stats distributions, in place of a method
    bandwidths: Floats | None = None
    level: float = 0.95  # of the range of plausible cuts

    @property
    def linear(self) -> LinearCriterion | None:
        return self.criterion if isinstance(self.criterion, LinearCriterion) else None

    def in_direction(self, higher: bool) -> "Search":
        return replace(self, direction="higher" if higher else "lower")

    def choose(self, cdfs: Floats, rho: Floats, most_placements: int = MOST_PLACEMENTS) -> Choice:
        return self.criterion.choose(cdfs, rho, self.direction, most_placements)

    def parameters(self, choice: Choice) -> dict[str, Any]:
        """What a fit records of its search. That for a linear criterion is always exact."""
        return {} if self.linear else {"search": choice.search}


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


def checked_bandwidths(given: Any, stages: int) -> Floats | None:
    if given is None:
        return None
    widths = numbers_within("bandwidth", given, 0, strict=True)
    if len(widths) not in (1, stages):
        raise InputError(
            f"bandwidth needs one value, or one for each of the {stages} stages; got {len(widths)}."
        )
    return np.broadcast_to(widths, stages)
