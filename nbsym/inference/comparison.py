"""What a comparison of two tests found. `comparing` makes them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from math import inf
from typing import Any, Literal, Self

import numpy as np

from nbsym.inference.decision_curves import CurveDifference

FEW_SUBJECTS = 10  # in a stage
# These are values in the JSON, so they are part of its format.
GraphRegion = Literal[
    "better at both",
    "ahead by the estimates",
    "better at ruling in",
    "better at ruling out",
    "behind by the estimates",
    "worse at both",
    "the same",
    "undefined",
]


@dataclass(frozen=True)
class Difference:
    """The first less the second."""

    first: str
    second: str
    differences: Mapping[str, float]
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def distinguishable(self) -> bool | None:
        """Whether the interval for relative utility, the one that is shown, leaves out 0; None without one."""
        low, high = self.intervals.get("relative_utility", (np.nan, np.nan))
        return None if np.isnan(low) else low > 0 or high < 0

    def reversed(self) -> Self:
        return replace(
            self,
            first=self.second,
            second=self.first,
            differences={name: 0.0 - value for name, value in self.differences.items()},
            intervals={name: (0.0 - high, 0.0 - low) for name, (low, high) in self.intervals.items()},
        )

    def record(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("differences", "intervals", "distinguishable")}


@dataclass(frozen=True)
class Comparison(Difference):
    """Two markers, in the subjects who have both. A swap is NaN if they never change places."""

    swap_r: float = np.nan
    swap_prevalence: float = np.nan
    rules_in: float = np.nan  # 1, 0 or -1 as the first's positive likelihood ratio is better, equal or worse
    rules_out: float = np.nan
    n: int | None = None
    decision_curves: Sequence[CurveDifference] = ()  # at each boundary for which both predict a risk

    @property
    def region(self) -> GraphRegion:
        """Of the first test, on the second's likelihood-ratio graph. "Both" is said only if the intervals show it."""
        if np.isnan(self.rules_in + self.rules_out):
            return "undefined"
        if self.rules_in * self.rules_out < 0:
            return "better at ruling in" if self.rules_in > 0 else "better at ruling out"
        if self.rules_in == self.rules_out == 0:
            return "the same"
        ends = np.array(
            [self.intervals.get(name, (np.nan, np.nan)) for name in ("sensitivity", "specificity")]
        )
        if self.rules_in + self.rules_out > 0:
            return "better at both" if (ends > 0).all() else "ahead by the estimates"
        return "worse at both" if (ends < 0).all() else "behind by the estimates"

    def reversed(self) -> Self:
        return replace(super().reversed(), rules_in=-self.rules_in, rules_out=-self.rules_out)

    def record(self) -> dict[str, Any]:
        gain = abs(self.differences["net_benefit"])
        return {
            "markers": [self.first, self.second],
            "n": self.n,
            **super().record(),
            "swap_r": self.swap_r,
            "swap_prevalence": self.swap_prevalence,
            "test_tradeoff": 1 / gain if gain else inf,
            "region": self.region,
            **({"decision_curves": list(map(asdict, self.decision_curves))} if self.decision_curves else {}),
        }
