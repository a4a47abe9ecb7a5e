"""`nbsym.vus`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import factorial
from typing import Any

import numpy as np

from nbsym.algebra.quantity import PROBABILITY
from nbsym.analyses.inputs.subjects import filled_groups, staged_values
from nbsym.analyses.result import Result
from nbsym.errors import require_choice
from nbsym.estimation.arrays import Groups
from nbsym.estimation.delta import wald_interval
from nbsym.estimation.volume import volume
from nbsym.report.json import strict
from nbsym.report.summary import Estimate, Summary, Table


@dataclass(frozen=True, repr=False)
class Volume(Result):
    estimate: float
    standard_error: float
    interval: tuple[float, float]  # 95%, on the logit scale
    chance: float  # what a useless marker gets
    direction: str
    stages: list[str]
    n: list[int]

    @classmethod
    def of(cls, groups: Groups, stages: Sequence[str], direction: str) -> "Volume":
        estimate, error = volume(groups if direction == "higher" else groups[::-1])
        low, high = wald_interval(np.array(estimate), np.array(error), PROBABILITY)
        chance = 1 / factorial(len(groups))
        return cls(
            estimate=estimate,
            standard_error=error,
            interval=(float(low), float(high)),
            chance=chance,
            direction=direction,
            stages=list(stages),
            n=list(map(len, groups)),
        )

    def to_dict(self) -> dict[str, Any]:
        return strict(asdict(self))

    def summary(self) -> Summary:
        row = (Estimate(self.estimate, *self.interval), self.standard_error, self.chance)
        reversed_hint = "The volume is below chance; the marker may run in the other direction."
        return Summary(
            "Volume under the ROC surface",
            finding=[f"One subject from each stage comes out in order with probability {self.estimate:.4g}."],
            tables={
                "volume": Table("Volume", ["Estimate (95% interval)", "Standard error", "Chance"], [row])
            },
            choices=[f"Stages: {' < '.join(self.stages)}; {self.direction} values mean a later stage."],
            notes=[reversed_hint] if self.estimate < self.chance * (1 - 1e-9) else [],
        )


def vus(
    values: Any, stages: Any, *, order: Any = None, missing: Sequence[Any] = (), direction: str = "higher"
) -> Volume:
    """The volume under the ROC surface (HUM above three stages), with `.standard_error` and `.interval`.

    It is the chance that one subject from each stage comes out in order; a run of j ties counts 1/j!.

    >>> import nbsym
    >>> round(nbsym.vus([1, 2, 3, 4, 5] * 3, [0] * 5 + [1] * 5 + [2] * 5).estimate, 4)
    0.1667
    """
    require_choice("direction", direction, ("higher", "lower"))
    marker, staging = staged_values(values, stages, order, missing)
    return Volume.of(filled_groups("The marker", marker, staging), staging.labels, direction)
