"""What predicted risks add to an assessment: calibration and a decision curve at each boundary."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

from nbsym.data.arrays import Floats
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.data.sorting import Sorted
from nbsym.inference.calibration import Calibration
from nbsym.inference.decision_curves import CurveDifference, Decisions
from nbsym.rules.rule import FittedRule


@dataclass(frozen=True, eq=False)
class PredictedRisks:
    risks: Mapping[int, Floats]  # for a stage's position, each subject's risk of that stage or a later one
    cohort: Cohort
    setting: Setting

    @classmethod
    def of(cls, rule: FittedRule | None, cohort: Cohort, setting: Setting) -> Self | None:
        risks = rule.risks(cohort) if rule else {}
        return cls(risks, cohort, setting) if risks else None

    @cached_property
    def calibration(self) -> list[Calibration]:
        return [
            Calibration.of(risks, self.cohort, self.setting.at_boundary(at))
            for at, risks in self.risks.items()
        ]

    @cached_property
    def decision_curves(self) -> list[Decisions]:
        cohort = self.cohort
        return [
            Decisions.of(Sorted(risks, cohort.codes, cohort.k), cohort, self.setting.at_boundary(at))
            for at, risks in self.risks.items()
        ]

    def less(self, other: "PredictedRisks") -> list[CurveDifference]:
        return [
            CurveDifference.of(risks, other.risks[at], self.cohort, self.setting.at_boundary(at))
            for at, risks in self.risks.items()
            if at in other.risks
        ]

    def record(self) -> dict[str, Any]:
        return {
            "calibration": list(map(asdict, self.calibration)),
            "decision_curves": [
                {"from_stage": one.from_stage, **one.record()} for one in self.decision_curves
            ],
        }
