"""An evaluation in plain words: the finding, the cautions and a methods paragraph."""

import numpy as np

from nbsym import __version__
from nbsym.analyses.markers.cut_words import ESTIMATORS, aim_in_words, cut_notes, cuts_in_words
from nbsym.analyses.markers.findings import Comparison, Findings, MarkerResult
from nbsym.estimation.arrays import Groups
from nbsym.estimation.combination import FOLDS
from nbsym.report.summary import Estimate

FEW_SUBJECTS = 10
MANY_MARKERS = 5
MARKERS_WITH_NOTES = 20
UNSTEADY_DIRECTION = 0.9


def _percent(estimate: Estimate, unit: str = "%") -> str:
    value, low, high = (
        f"{round(100 * part, 1) + 0.0:g}" for part in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value}{unit}" + ("" if np.isnan(estimate.low) else f" (95% interval {low} to {high})")


def finding(found: Findings) -> list[str]:
    best = found.leaders(1)[0]
    setting = found.context.setting
    opening = "Under the given matrix" if found.context.matrix_given else f"At r = {setting.r:.4g}"
    if best.leading["eu_perfect"] <= best.leading["eu_no_test"]:
        return [f"{opening}, one action is best at every stage, so no test can help."]
    subject = best.name if len(found.ranking) == 1 else f"{best.name} ranks first. It"
    share = best.estimate("relative_utility")
    said = [
        f"{opening}, {subject} gains {_percent(share)} of what a perfect test would gain over not testing."
    ]
    if share.high < 0 or (share.value <= 0 and not share.high > 0):
        said.append("It does no better than deciding without a test.")
    elif share.low <= 0:
        said.append("The data do not show that it beats deciding without a test.")
    if best.cuts is not None:
        said.append(cuts_in_words(best.name, best.assessment.fit))
    said += _rivals([pair for pair in found.comparisons if pair.first == best.name])
    if found.plan and len(found.ranking) >= MANY_MARKERS:
        said.append(
            f"The best of {len(found.ranking):,} markers is flattered by having been picked: its value and "
            "interval do not allow for that, so confirm it in new subjects."
        )
    return said


def _rivals(pairs: list[Comparison]) -> list[str]:
    if not pairs:
        return []
    nearest = pairs[0]
    gap = _percent(nearest.estimate("relative_utility"), " points")
    if nearest.distinguishable is None:
        return [f"It leads {nearest.second} by {gap}. Separate tables cannot show whether that is chance."]
    alike = [pair.second for pair in pairs if not pair.distinguishable]
    said = [f"In the subjects who have both, {nearest.first} less {nearest.second} is {gap}."]
    if alike:
        said.append(f"The data cannot tell {nearest.first} apart from {', '.join(alike)}.")
    return said


def cautions(found: Findings) -> list[str]:
    notes = list(found.notes)
    for marker in found.leaders(MARKERS_WITH_NOTES if len(found.ranking) <= MARKERS_WITH_NOTES else 1):
        if marker.missing:
            notes.append(f"{marker.name}: subjects left out for lack of a value: {marker.missing:,}.")
        if not marker.from_table:
            notes += cut_notes(marker.name, marker.assessment.fit, found.context)
        notes += _scarcity(marker) + _undefined(marker)
        agreement = marker.assessment.direction_agreement
        if agreement is not None and agreement < UNSTEADY_DIRECTION:
            notes.append(
                f"{marker.name}: only {agreement:.0%} of the resamples chose the direction {marker.direction}."
            )
        if marker.groups is not None:
            notes += _median_notes(marker, marker.groups)
    return notes


def _scarcity(marker: MarkerResult) -> list[str]:
    if marker.n is None:
        return []
    few = [
        (stage, size)
        for stage, size in zip(marker.context.stages, marker.n, strict=True)
        if size < FEW_SUBJECTS
    ]
    if not few:
        return []
    listed = ", ".join(f"{size} in stage {stage}" for stage, size in few)
    note = f"{marker.name} has few subjects (only {listed}), so its cuts and intervals are unreliable."
    if marker.assessment.resampled and 1 in marker.n.tolist():
        note += " A lone subject is never out of bag, so that stage is not validated."
    return [note]


def _undefined(marker: MarkerResult) -> list[str]:
    values = marker.estimates
    undefined = [name for name, value in values.items() if np.isnan(value)]
    if not undefined:
        return []
    empty = {"tp": "true positives", "fp": "false positives", "fn": "false negatives", "tn": "true negatives"}
    absent = [words for name, words in empty.items() if values[name] == 0]
    reason = f"there are no {' and no '.join(absent)}" if absent else "the utilities leave nothing to gain"
    return [f"{marker.name}: {', '.join(undefined)} undefined (0/0), because {reason}."]


def _median_notes(marker: MarkerResult, groups: Groups) -> list[str]:
    # Halved before they are added, so that huge values do not overflow.
    medians = [
        float(group[(len(group) - 1) // 2]) / 2 + float(group[len(group) // 2]) / 2 for group in groups
    ]
    if medians == sorted(medians, reverse=marker.direction == "lower"):
        return []
    listed = ", ".join(f"{median:.4g}" for median in medians)
    monotone = medians in (sorted(medians), sorted(medians, reverse=True))
    trouble = f"run against the direction {marker.direction}" if monotone else "are not monotone"
    return [f"{marker.name}: the stage medians ({listed}) {trouble}."]


def methods(found: Findings) -> str:
    context, setting, plan = found.context, found.context.setting, found.plan
    shares = ", ".join(f"{share:.3g}" for share in setting.rho)
    value = (
        "a prespecified matrix of utilities for each action and stage"
        if context.matrix_given
        else f"a cost-benefit ratio of {setting.r:.3g} (threshold probability {setting.threshold:.3g}"
        f"{'' if context.r_given else ', the prevalence of disease'})"
    )
    origin = "taken as known" if setting.subjects_behind_rho is None else "estimated from the sample"
    harm = f" and a harm of testing of {setting.harm:.3g}" if setting.harm else ""
    said = [
        f"Tests were judged by relative utility, the net benefit over the best decision without a test as a share of "
        f"that of a perfect test, across {len(context.stages)} ordered stages ({', '.join(context.stages)}), with "
        f"{value}{harm}.",
        f"Stage prevalences ({shares}) were {origin}.",
    ]
    best = found.leaders(1)[0]
    if plan:
        rule = plan.rule
        chosen = f"chosen to {aim_in_words(rule, context)}, on {ESTIMATORS[rule.method]}"
        said.append(f"Cut-points were {'fixed in advance' if rule.cuts is not None else chosen}.")
        said.append("Subjects without a value were left out for that marker only.")
    if found.combination:
        said.append(
            f"Markers were combined by ordinal logistic regression, scored out of fold ({FOLDS} folds)."
        )
    if plan and best.assessment.resampled:
        said.append(
            f"Performance was validated on the subjects left out of {plan.resamples:,} bootstrap resamples drawn "
            f"within stage (seed {plan.seed}), with the cut-points chosen again in each. The 95% intervals are "
            "quantiles over Dirichlet draws of the classification matrix, centred on its optimism-corrected estimate, "
            "which also gives the sensitivity, specificity and yield at the reported cut-points."
        )
    elif best.intervals:
        said.append("The 95% intervals come from the delta method, with the cut-points taken as fixed.")
    if any(pair.intervals for pair in found.comparisons):
        said.append(
            "Markers were compared in the subjects who had both, without adjustment for multiplicity."
        )
    return " ".join([*said, f"Analyses used nbsym {__version__}."])
