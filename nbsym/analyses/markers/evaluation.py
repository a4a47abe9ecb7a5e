"""The result of `evaluate` and `evaluate_table`."""

from dataclasses import dataclass
from typing import Any

from nbsym.analyses.markers.evaluation_charts import charts
from nbsym.analyses.markers.evaluation_tables import tables
from nbsym.analyses.markers.evaluation_words import cautions, finding, methods
from nbsym.analyses.markers.findings import Findings
from nbsym.analyses.result import Result
from nbsym.report.json import strict
from nbsym.report.summary import Summary

_FORMULAS = (
    "sensitivity",
    "specificity",
    "rnb_rule_in",
    "rnb_rule_out",
    "gplr",
    "gnlr",
    "r_lower_exact",
    "r_upper",
)
_UTILITY_FORMULAS = ("expected_utility", "eu_no_test", "eu_perfect", "relative_utility")


@dataclass(frozen=True, repr=False)
class Evaluation(Findings, Result):
    """`.markers[name]` has the fields of the JSON as attributes; `.ranking` lists the names, best first."""

    @property
    def _choices(self) -> list[str]:
        harm = f"Harm of testing: {self.context.setting.harm:g}."
        return [*self.choices, f"{harm} The random test gives each result as often as the marker does."]

    def to_dict(self) -> dict[str, Any]:
        setting = self.context.setting
        return strict(
            {
                "stages": self.stages,
                "results": self.context.results,
                "prevalence": setting.rho,
                "r": setting.r,
                "threshold": setting.threshold,
                "utility": setting.utility,
                "harm": setting.harm,
                "n_resamples": self.plan.resamples if self.plan else 0,
                "seed": self.plan.seed if self.plan else None,
                "ranking": list(self.ranking),
                "markers": {name: marker.record() for name, marker in self.markers.items()},
                "comparisons": [comparison.record() for comparison in self.comparisons],
                "combination": self.combination,
                "choices": self._choices,
                "notes": cautions(self),
            }
        )

    def summary(self) -> Summary:
        subject = self.ranking[0] if len(self.ranking) == 1 else f"{len(self.ranking):,} markers"
        return Summary(
            self.title or f"Net benefit of {subject}",
            finding=finding(self),
            tables=tables(self),
            choices=self._choices,
            notes=cautions(self),
            charts=charts(self),
            formulas=_FORMULAS + _UTILITY_FORMULAS,
            stages=len(self.stages),
            methods=methods(self),
            rerun=self.rerun,
            results=len(self.context.results),
        )
