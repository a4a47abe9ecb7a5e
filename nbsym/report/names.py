"""What a reader calls each quantity, and lists of things in a sentence."""

from collections.abc import Iterable, Sequence

from nbsym.report.summary import Estimate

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


def estimate_of(quantity: str, value: float, interval: Iterable[float] | None = None) -> Estimate:
    """The quantity's value as a cell, in percent if that is how it is read."""
    low, high = (float("nan"),) * 2 if interval is None else interval
    return Estimate(value, low, high, percent=quantity in _SHARES)


def listed(items: Iterable[object], word: str = "and", most: int = 8) -> str:
    """As "a, b and c", cut short after `most` items."""
    texts = list(map(str, items))
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    return f" {word} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def named_or_counted(names: Sequence[str], noun: str) -> str:
    """As "a and b", or else "3 markers"."""
    return listed(names) if len(names) <= 2 else counted(len(names), noun)
