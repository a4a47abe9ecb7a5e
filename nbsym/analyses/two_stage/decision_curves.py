"""`nbsym.decision_curve`."""

from dataclasses import dataclass
from typing import Any

from nbsym.analyses.inputs.options import Prevalence
from nbsym.analyses.rerun import Origin, WithOrigin, options_among
from nbsym.analyses.result import Result
from nbsym.analyses.two_stage.markers import one_marker
from nbsym.analyses.two_stage.roc_curves import rerun_details
from nbsym.analyses.two_stage.valuation import Valuation
from nbsym.data.arrays import Floats
from nbsym.data.checks import numbers
from nbsym.data.setting import Setting
from nbsym.errors import InputError, require_choice
from nbsym.inference.decision_curves import THRESHOLDS, Decisions
from nbsym.inference.roc.markers import Marker
from nbsym.report.formats.json import strict
from nbsym.report.summary import Summary
from nbsym.report.two_stage.decision_curves import decision_summary

MOST_THRESHOLDS = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class DecisionCurve(Decisions, WithOrigin, Result):
    marker: Marker
    origin: Origin

    @classmethod
    def of_marker(cls, marker: Marker, setting: Setting, origin: Origin) -> "DecisionCurve":
        found = marker.decisions(setting, _checked_thresholds(origin.options["thresholds"]))
        return cls(**vars(found), marker=marker, origin=origin)

    def to_dict(self) -> dict[str, Any]:
        setting, marker = self.setting, self.marker
        about = {
            "stages": setting.stages,
            "prevalence": setting.rho,
            "harm": setting.harm,
            "level": setting.level,
        }
        return strict(about | {"name": marker.name, "n": marker.n, "missing": marker.missing} | self.record())

    def _summarise(self) -> Summary:
        return decision_summary(self.marker, self, rerun_details(self.origin, [self.marker]))


def _checked_thresholds(thresholds: Any) -> Floats:
    if thresholds is None:
        return THRESHOLDS.copy()
    given = numbers("thresholds", thresholds).copy()
    if len(given) > MOST_THRESHOLDS:
        raise InputError(f"Give at most {MOST_THRESHOLDS:,} thresholds; got {len(given):,}.")
    outside = given[(given < 0) | (given >= 1)]
    if outside.size:
        at_one = "At 1 a false positive would cost infinitely much."
        reason = at_one if outside[0] == 1 else "Give probabilities, not percent."
        raise InputError(f"Each threshold must be at least 0 and below 1; got {outside[0]:g}. {reason}")
    return given


def decision_curve(
    risk: Any,
    diseased: Any = None,
    thresholds: Any = None,
    prevalence: Prevalence | None = None,
    *,
    harm: float = 0.0,
    direction: str = "higher",
    split: Any = None,
    name: str | None = None,
    level: float = 0.95,
    **reading: Any,
) -> DecisionCurve:
    """The net benefit of treating those whose risk is at least each threshold (by default 0.01 to 0.99).

    The result has `.net_benefit`, `.treat_all`, `.interventions_avoided`, `.standardized_rule_in`,
    `.standardized_rule_out` and `.intervals`. Case-control data need the `prevalence`. `harm` is in true
    positives. With the `direction` "lower", `risk` is the probability of being disease-free. `risk` alone may be
    an N x 2 table, whose strata take their post-test probabilities as risks. The rest is as in `roc`.

    >>> import nbsym
    >>> curve = nbsym.decision_curve([0.1, 0.3, 0.2, 0.9], [0, 0, 1, 1], thresholds=[0.2, 0.5])
    >>> curve.net_benefit.tolist(), curve.treat_all.tolist()
    ([0.4375, 0.25], [0.375, 0.0])
    """
    options = options_among(locals(), "risk", "diseased", "reading")
    require_choice("direction", direction, ("higher", "lower"))
    marker, origin = one_marker("decision_curve", risk, diseased, options, reading)
    return DecisionCurve.of_marker(marker, Valuation.among(options).setting(marker), origin)
