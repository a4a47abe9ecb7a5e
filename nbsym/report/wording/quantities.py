"""What a reader calls each quantity, and how its value is shown."""

from collections.abc import Iterable
from math import nan

from nbsym.inference.comparison import Difference
from nbsym.inference.measures import Measures
from nbsym.report.summary import Estimate, Row, Share
from nbsym.report.wording.numbers import has_interval, level_name, without_interval

GAIN = "relative_utility"
ACCURACY = ("sensitivity", "specificity", "ppv", "npv")
IN_BRIEF = (GAIN, "sensitivity", "specificity")  # for a table with little room
NEGLIGIBLE = 1e-12

_NO_INTERVAL = (nan, nan)
_SHARES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "prevalence": "Prevalence",
    "tp": "Disease found",
    "fn": "Disease missed",
    "fp": "Needless work-up",
    "tn": "Rightly reassured",
    "indeterminate": "Indeterminate",
    "accuracy": "Accuracy",
    "weighted_accuracy": "Weighted accuracy",
    "stage_accuracy": "Given the right stage",
    "under_staged": "Under-staged",
    "over_staged": "Over-staged",
    "relative_utility": "Relative utility",
    "rnb_rule_in": "Relative net benefit over treating no one",
    "rnb_rule_out": "Relative net benefit over treating everyone",
    "rnb_random": "Relative net benefit over a random test",
}
_OTHERS = {
    "prior_odds": "Odds of disease before the test",
    "youden": "Youden index",
    "youden_normalized": "Youden index, scaled to at most 1",
    "net_benefit": "Net benefit over deciding without a test",
    "nb_rule_in": "Net benefit over treating no one",
    "nb_rule_out": "Net benefit over treating everyone",
    "nb_negative_test": "Net benefit of a negative test",
    "nb_random": "Net benefit over a random test",
    "cost_of_mistakes": "Cost of mistakes",
    "eu_rule_in": "Expected utility, rule-in",
    "eu_rule_out": "Expected utility, rule-out",
    "el_rule_in": "Expected loss, rule-in",
    "el_rule_out": "Expected loss, rule-out",
    "eu_random": "Expected utility of a random test",
    "eu_perfect": "Expected utility of a perfect test",
    "eu_no_test": "Expected utility without a test",
    "expected_utility": "Expected utility",
    "expected_loss": "Expected loss",
    "gplr": "Positive likelihood ratio",
    "gnlr": "Negative likelihood ratio",
    "gnlr_stage1": "Negative likelihood ratio, scaled by stage 1",
    "diagnostic_odds_ratio": "Diagnostic odds ratio",
    "oos": "Optimal operating slope",
    "r_upper": "Highest r that beats treating no one",
    "r_lower_exact": "Lowest r that beats treating everyone",
    "r_lower": "Published lower bound on r",
    "r_mid": "Middle of the published range of r",
    "r_utility": "r at which both right answers earn the same",
    "r_loss": "r at which both mistakes cost the same",
    "r_summed": "r from losses summed over stages",
}
_NAMES = _SHARES | _OTHERS
_SHORT = {"ppv": "PPV", "npv": "NPV", "gplr": "LR+", "gnlr": "LR-"}
_SHORT |= {"relative_utility": "Gain", "net_benefit": "Net benefit"}


def plain_name(quantity: str, *, short: bool = False) -> str:
    """A heading for the quantity, `short` for a narrow column. A user's own quantity keeps its name."""
    return (short and _SHORT.get(quantity)) or _NAMES.get(quantity, quantity)


def in_sentence(quantity: str) -> str:
    name = plain_name(quantity)
    return name if name == quantity or name.startswith("Youden") else name[0].lower() + name[1:]


def volume_name(stages: int) -> str:
    return "Area under the ROC curve" if stages == 2 else "Volume under the ROC surface"


def estimate_of(quantity: str, value: float, interval: Iterable[float] = _NO_INTERVAL) -> Estimate:
    """The quantity's value as a cell, in percent if that is how it is read."""
    low, high = interval
    return Estimate(value, low, high, percent=quantity in _SHARES)


def bare_value(quantity: str, value: float) -> Share | float:
    """Likewise, for a column that has no intervals."""
    return Share(value) if quantity in _SHARES else value


def estimate(found: Measures | Difference, name: str) -> Estimate:
    """The one value of a quantity, with its one interval."""
    value = found.differences[name] if isinstance(found, Difference) else found.value(name)
    return estimate_of(name, value, found.intervals.get(name, _NO_INTERVAL))


def estimate_cells(found: Measures | Difference, names: Iterable[str]) -> Row:
    return {plain_name(name, short=True): estimate(found, name) for name in names}


def apparent(found: Measures, name: str) -> Share | float:
    return bare_value(name, found.estimates[name])


def value_in_words(found: Measures, name: str) -> str:
    return without_interval(estimate(found, name))


def with_intervals(found: Measures) -> str:
    """The end of a title."""
    return f", with {level_name(found.setting.level)} intervals" if found.intervals else ""


def shows_a_gain(gain: Estimate) -> bool:
    return (gain.low if has_interval(gain) else gain.value) > NEGLIGIBLE
