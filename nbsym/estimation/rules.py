"""How cuts are to be chosen, and the cuts that were."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from nbsym.estimation.arrays import Flags, Floats, Integers
from nbsym.estimation.bags import Bags
from nbsym.estimation.criterion import Criterion

METHODS = ("empirical", "kernel", "normal", "boxcox")
DIRECTIONS = ("auto", "higher", "lower")
AT_CUT = ("milder", "severer")


@dataclass(frozen=True)
class Rule:
    criterion: Criterion
    method: str = "empirical"
    direction: str = "auto"
    at_cut: str = "milder"
    cuts: Floats | None = None  # given, and never optimised
    distributions: Sequence[Any] | None = None  # frozen scipy.stats distributions, in place of a method
    bandwidths: Floats | None = None

    @property
    def learns_from_data(self) -> bool:
        return self.distributions is None and (self.cuts is None or self.direction == "auto")


@dataclass(frozen=True)
class Fit:
    higher: bool
    cuts: Floats
    counts: Integers  # (results, k): the subjects themselves
    tau: Floats  # from the counts, or from the fitted distributions
    plausible_cuts: Floats  # (cuts, 2): the range that does about as well in this sample
    tied: Mapping[int, list[float]] = field(default_factory=dict)  # other optimal values, by cut
    parameters: Mapping[str, Any] = field(default_factory=dict)


class Search(Protocol):
    """One marker's data under one rule."""

    def fit(self, rho: Floats) -> Fit: ...

    def refit(self, bags: Sequence[Bags], rho: Floats) -> tuple[Floats, Flags]:
        """The cuts and direction that the rule chooses in each resample."""
        ...
