"""A score and its regression, in plain words."""

from math import exp

from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.cuts import printed_cuts
from nbsym.report.evaluation.description import Description
from nbsym.report.summary import Table
from nbsym.report.wording.cuts import aim, fit_cautions, fit_details, rule_in_words
from nbsym.report.wording.phrases import counted, listed
from nbsym.report.wording.stages import diseased, result_names
from nbsym.rules.score import FittedScore, Score

_MOST_IN_A_FORMULA = 7  # coefficients
_SUBJECTS_FOR_A_COEFFICIENT = 10  # on the smaller side of the split: the usual rule of thumb
_LARGEST_LOG = 700


def describe_score(rule: FittedScore, marker: MarkerResult) -> Description:
    fit, setting = marker.assessment.fit, marker.setting
    cuts, spelt_out = printed_cuts(marker), len(rule.slopes) <= _MOST_IN_A_FORMULA
    words = rule_in_words(result_names(rule.labels, setting), cuts, rule.direction, rule.at_cut)
    score = _formula(rule) if spelt_out else "the sum of its coefficients times their terms"
    return Description(
        rule=f"{words.replace(' if ', ' if the score is ', 1)}. The score is {score}",
        methods=_how_fitted(marker, rule),
        cuts=cuts,
        scale=f"{marker.name}: the score, in log odds",
        notes=[*_regression_cautions(marker, rule), *fit_cautions(marker.name, fit, setting)],
        details=[
            f"{marker.name}: printed coefficients are rounded, so apply the saved rule (--save-rule) to patients.",
            *fit_details(marker.name, fit),
        ],
        tables={"coefficients": _coefficients(marker, rule, printed=0 if spelt_out else None)},
    )


def _formula(rule: FittedScore) -> str:
    terms = (f"{'-' if slope < 0 else '+'} {abs(slope):.5g} {name}" for name, slope in rule.slopes.items())
    return " ".join([f"{rule.intercept:.5g}", *terms])


def _coefficients(marker: MarkerResult, rule: FittedScore, printed: int | None) -> Table:
    rows = [(marker.name, name, slope, exp(min(slope, _LARGEST_LOG))) for name, slope in rule.slopes.items()]
    return Table(
        f"Coefficients: a score is the log odds of {diseased(marker.setting)} among the subjects that it was fitted to",
        ["Score", "Term", "Coefficient", "Odds ratio"],
        [(marker.name, "intercept", rule.intercept, None), *rows],
        "A term such as sex[M] is 1 for that label and 0 for the others.",
        printed,
    )


def _how_fitted(marker: MarkerResult, rule: FittedScore) -> str:
    model = "logistic" if len(marker.setting.stages) == 2 else "proportional-odds"
    terms = listed(rule.terms, most=len(rule.terms))
    if not isinstance(asked := marker.requested, Score):
        return f"The score of {terms} and its cut-points were fixed in advance."
    chosen = aim(asked.criterion, asked.require, marker.assessment.fit, marker.setting)
    return f"A score was fitted by {model} regression on {terms}, and its cut-points were chosen {chosen}."


def _regression_cautions(marker: MarkerResult, rule: FittedScore) -> list[str]:
    if not marker.fitted_here:
        return []
    if marker.assessment.fit.parameters["separated"]:
        return [
            f"{marker.name}: a term or a rare label parts some stages without error, so the size of its "
            "coefficient means nothing."
        ]
    sizes, split = marker.assessment.fit.sizes, marker.setting.split
    fewest = int(min(sizes[:split].sum(), sizes[split:].sum()))
    if fewest >= _SUBJECTS_FOR_A_COEFFICIENT * len(rule.slopes):
        return []
    return [
        f"{marker.name} has {counted(len(rule.slopes), 'coefficient')} for {counted(fewest, 'subject')} on the "
        "smaller side, so they are unsteady."
    ]
