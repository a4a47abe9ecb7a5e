"""A model's predicted probabilities in words, with their calibration."""

from collections.abc import Iterator
from functools import partial

from nbsym.inference.calibration import Calibration
from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.description import Description
from nbsym.report.figures.calibration import plot_calibration
from nbsym.report.summary import Chart, Estimate, Table
from nbsym.report.wording.numbers import level_name, percent, without_interval
from nbsym.report.wording.phrases import counted, listed
from nbsym.report.wording.stages import any_of, opening
from nbsym.rules.probabilities import FittedProbabilities

_COLUMNS = {"observed_over_expected": "Observed/expected", "intercept": "Intercept", "slope": "Slope"}


def describe_probabilities(rule: FittedProbabilities, marker: MarkerResult) -> Description:
    setting = marker.setting
    outcomes = {
        any_of(setting.stages[setting.stages.index(one.from_stage) :], setting): one
        for one in marker.calibration
    }
    table = Table(
        "Calibration: perfect risks have the ratio 1, the intercept 0 and the slope 1",
        ["Model", "Risk of", *_COLUMNS.values()],
        [
            (marker.name, outcome, *(_estimate(one, name) for name in _COLUMNS))
            for outcome, one in outcomes.items()
        ],
    )
    charts = {
        f"calibration-{marker.name}{f'-{one.from_stage}' if len(outcomes) > 1 else ''}": Chart(
            f"{opening(outcome)}: the risks of {marker.name} against what happened, with "
            f"{level_name(setting.level)} intervals. Above the dashed line it predicts too little.",
            partial(plot_calibration, one, outcome),
        )
        for outcome, one in outcomes.items()
    }
    reweighted = (
        ", with the stages weighted to the given prevalence" if setting.subjects_behind_rho is None else ""
    )
    certain = max((one.certain for one in marker.calibration), default=0)
    left_out = (
        f"{marker.name}: the calibration intercept and slope leave out {counted(certain, 'risk')} of 0 or 1."
    )
    return Description(
        rule=_rule(rule, marker),
        cuts=[rule.threshold] if rule.threshold and len(rule.probabilities) <= 2 else [],
        scale=f"{'Predicted risk' if len(rule.probabilities) <= 2 else 'Expected stage'} from {marker.name}",
        methods=(
            "Predicted probabilities were taken as given, and each subject received the action of greatest expected "
            "utility. Calibration was measured by the ratio of observed to expected cases and by the intercept and "
            f"slope of logistic recalibration, with sandwich variances{reweighted}."
        ),
        notes=[*_miscalibration(marker.name, outcomes), *([left_out] if certain else [])],
        details=[
            f"The risks of {marker.name} are taken as given: if it was fitted to these subjects, they flatter it."
        ],
        tables={"calibration": table},
        charts=charts,
    )


def _estimate(found: Calibration, name: str) -> Estimate:
    return Estimate(getattr(found, name), *found.intervals[name])


def _rule(rule: FittedProbabilities, marker: MarkerResult) -> str:
    if rule.threshold is None:
        return f"whichever of {listed(rule.labels, 'or')} has the greatest expected utility"
    disease = any_of(marker.setting.stages[rule.split :], marker.setting)
    chance = " + ".join(
        rule.probabilities[rule.split :] if len(rule.probabilities) > 1 else rule.probabilities
    )
    likeliest = "; on either side of that, the likeliest stage" if len(rule.labels) > 2 else ""
    return f"{disease} if {chance} is at least {percent(rule.threshold, 1)}{likeliest}"


def _miscalibration(name: str, outcomes: dict[str, Calibration]) -> Iterator[str]:
    """Only what the intervals show, and one note at most for each boundary."""
    for outcome, found in outcomes.items():
        ratio, slope = (_estimate(found, part) for part in ("observed_over_expected", "slope"))
        faults = []
        if ratio.low > 1 or ratio.high < 1:
            faults.append(
                f"too {'low' if ratio.value > 1 else 'high'} (observed over expected {without_interval(ratio)})"
            )
        if slope.low > 1 or slope.high < 1:
            faults.append(
                f"too {'cautious' if slope.value > 1 else 'extreme'} (slope {without_interval(slope)})"
            )
        if slope.high < 0:
            yield f"The risks of {name} fall as {outcome} grows likelier: check that its columns are in stage order."
        elif faults:
            yield f"{name}: its risks of {outcome} are {listed(faults)}."
