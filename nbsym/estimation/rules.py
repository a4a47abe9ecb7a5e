"""How cuts are to be chosen, and the cuts that were."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from nbsym.estimation.arrays import Flags, Floats, Integers
from nbsym.estimation.bags import Bags
from nbsym.estimation.criterion import Criterion
from nbsym.estimation.grouping import possible_results

SMOOTH_METHODS = ("kernel", "normal", "boxcox")
METHODS = ("empirical", *SMOOTH_METHODS)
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
        return self.distributions is None and self.cuts is None


@dataclass(frozen=True)
class Fit:
    higher: bool
    cuts: Floats
    counts: Integers  # (results, k): the subjects themselves
    tau: Floats  # from the counts, or from the fitted distributions
    plausible_cuts: Floats  # (cuts, 2): the range that does about as well in this sample
    tied: Mapping[int, list[float]] = field(default_factory=dict)  # other optimal values, by cut
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def direction(self) -> str:
        return "higher" if self.higher else "lower"

    @property
    def observed_tau(self) -> Floats:
        """The rates among the subjects themselves, whatever `tau` was fitted to."""
        return self.counts / self.counts.sum(axis=0)

    @property
    def tied_cuts(self) -> list[list[float]]:
        return [self.tied.get(cut, []) for cut in range(len(self.cuts))]

    @property
    def possible(self) -> Flags:
        """Which results the test can give at all."""
        if len(self.cuts):
            return possible_results(self.cuts, self.higher)
        given = self.tau.any(axis=1)  # a published table lacks the results that it never gave, if two remain
        return given | (given.sum() == 1)

    def record(self) -> dict[str, Any]:
        names = ("direction", "cuts", "tied_cuts", "counts", "tau", "parameters")
        return {name: getattr(self, name) for name in names}


class Search(Protocol):
    """One marker's data under one rule."""

    def fit(self, rho: Floats) -> Fit: ...

    def refit(self, bags: Sequence[Bags], rho: Floats) -> tuple[Floats, Flags]:
        """The cuts and direction that the rule chooses in each resample."""
        ...
