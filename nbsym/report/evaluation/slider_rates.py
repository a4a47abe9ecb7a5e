"""What the web page's sliders need of an evaluation."""

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.setting import Setting, collapsed_utility
from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult
from nbsym.report.formats.sliders import COUNTED, VALUED, RuleRates, Sliders
from nbsym.report.wording.quantities import NEGLIGIBLE
from nbsym.report.wording.stages import diseased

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
    setting, counted = marker.setting, _pooled(marker.assessment.expected_tau, marker.setting)
    share = setting.prevalence
    pooled = Setting(
        np.array([1 - share, share]), setting.r, collapsed_utility(setting.r, 2, 2), setting.harm
    )
    if setting.matrix_given:
        values = pooled.quantities(counted[0], COUNTED) | setting.quantities(marker.valued_tau, VALUED)
        return RuleRates(marker.name, values, counted, [marker.valued_tau], setting.utility)
    valued, treating = _pooled(marker.valued_tau, setting), int(share > setting.threshold + NEGLIGIBLE)
    values = pooled.quantities(counted[treating], COUNTED) | pooled.quantities(valued[treating], VALUED)
    return RuleRates(marker.name, values, counted, valued)


def _pooled(tau: Floats, setting: Setting) -> list[Floats]:
    """The 2 x 2 table with the indeterminate, if there are any, not treated; and with them treated."""
    either_side = tau @ setting.rho_at(np.array([0.0, 1.0])).T
    firsts = [setting.first_positive_for(name) for name in ("tp", "fn")]
    return [np.array([part.sum(axis=0) for part in np.split(either_side, [first])]) for first in firsts]
