"""How cuts are to be chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from nbsym.data.arrays import Flags, Floats
from nbsym.rules.bags import Bags
from nbsym.rules.criterion import Criterion
from nbsym.rules.rule import Fit

SMOOTH_METHODS = ("kernel", "normal", "boxcox")
METHODS = ("empirical", *SMOOTH_METHODS)
DIRECTIONS = ("auto", "higher", "lower")
AT_CUT = ("milder", "severer")


@dataclass(frozen=True)
class Search:
    criterion: Criterion
    method: str = "empirical"
    direction: str = "auto"
    at_cut: str = "milder"
    distributions: Sequence[Any] | None = None  # frozen scipy.stats distributions, in place of a method
    bandwidths: Floats | None = None
    level: float = 0.95  # of the range of plausible cuts


class Searcher(Protocol):
    """One search of one marker's values."""

    def fit(self, rho: Floats) -> Fit: ...

    def refit(self, bags: Sequence[Bags], rho: Floats) -> tuple[Floats, Flags]:
        """The cuts and direction that it chooses in each resample."""
        ...
