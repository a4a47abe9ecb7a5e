"""What the web page's sliders need of an evaluation."""

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.setting import Setting, collapsed_utility
from nbsym.inference.findings import Findings, MarkerResult
from nbsym.report.evaluation.terms import ROUNDING, diseased, prevalence
from nbsym.report.sliders import COUNTED, VALUED, RuleRates, Sliders

_MOST_RULES = 10


def sliders(found: Findings) -> Sliders:
    setting, markers = found.setting, found.leaders(_MOST_RULES)
    unit = "units of utility" if setting.matrix_given else "cases found, less the cost of needless work-ups"
    note = (
        f"The rules stay as reported, and so does the mix of stages on either side. Net benefit is in {unit}, "
        "over the best decision without a test. These are estimates, with no intervals."
    )
    if any(marker.missing for marker in markers) and len(markers) > 1:
        note += " Each marker is judged in its own subjects, so the order may differ from the paired ranking."
    if any("indeterminate" in marker.setting.own for marker in markers):
        note += " The indeterminate get the best decision without a test."
    return Sliders(
        [_rates(marker) for marker in markers],
        setting.rho,
        setting.split,
        diseased(setting),
        None if setting.matrix_given else setting.r,
        setting.harm,
        markers[0].population.size,
        note,
    )


def _rates(marker: MarkerResult) -> RuleRates:
    setting, tau = marker.setting, marker.assessment.expected_tau
    first_positive = setting.positive_from or {}
    pooled, if_treating = (
        _pooled(tau, setting, first_positive.get(name, setting.first_positive))
        for name in ("rnb_rule_in", "rnb_rule_out")
    )
    share = prevalence(setting)
    two_by_two = Setting(
        np.array([1 - share, share]), setting.r, collapsed_utility(setting.r, 2, 2), setting.harm
    )
    values = two_by_two.quantities(
        if_treating if share > setting.threshold + ROUNDING else pooled, VALUED + COUNTED
    )
    if not setting.matrix_given:
        return RuleRates(marker.name, values, pooled, if_treating)
    values = two_by_two.quantities(pooled, COUNTED) | setting.quantities(tau, VALUED)
    return RuleRates(marker.name, values, pooled, pooled, tau, setting.utility)


def _pooled(tau: Floats, setting: Setting, first_positive: int) -> Floats:
    either_side = tau @ setting.rho_at(np.array([0.0, 1.0])).T
    return np.array([part.sum(axis=0) for part in np.split(either_side, [first_positive])])
