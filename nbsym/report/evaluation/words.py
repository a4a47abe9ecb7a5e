"""An evaluation in plain words: the finding, the cautions and a methods paragraph."""

import numpy as np

from nbsym import __version__
from nbsym.data.arrays import Groups
from nbsym.data.spelling import listed
from nbsym.inference.comparison import Comparison
from nbsym.inference.findings import Findings, MarkerResult
from nbsym.report.evaluation.cuts import (
    ESTIMATORS,
    aim_in_words,
    cut_notes,
    cuts_in_words,
    estimate,
    rule_choices,
    setting_choices,
)
from nbsym.report.summary import Estimate
from nbsym.rules.cuts import Cuts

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
    setting = found.setting
    opening = "Under the given matrix" if found.setting.matrix_given else f"At r = {setting.r:.4g}"
    if best.values["eu_perfect"] <= best.values["eu_no_test"]:
        return [f"{opening}, one action is best at every stage, so no test can help."]
    subject = best.name if len(found.ranking) == 1 else f"{best.name} ranks first. It"
    share = estimate(best, "relative_utility")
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
    gap = _percent(estimate(nearest, "relative_utility"), " points")
    if nearest.distinguishable is None:
        return [f"It leads {nearest.second} by {gap}. Separate tables cannot show whether that is chance."]
    alike = [pair.second for pair in pairs if not pair.distinguishable]
    said = [f"In the subjects who have both, {nearest.first} less {nearest.second} is {gap}."]
    if alike:
        said.append(f"The data cannot tell {nearest.first} apart from {', '.join(alike)}.")
    return said


def cautions(found: Findings) -> list[str]:
    notes = [*found.notes, *_left_out(found)]
    for marker in found.leaders(MARKERS_WITH_NOTES if len(found.ranking) <= MARKERS_WITH_NOTES else 1):
        if marker.missing:
            notes.append(f"{marker.name}: subjects left out for lack of a value: {marker.missing:,}.")
        if not marker.from_table:
            notes += cut_notes(marker.name, marker.assessment.fit, found.setting)
        elif reading := worse_than_chance(marker):
            notes.append(f"{reading} Check that both run from mildest to most severe.")
        notes += _scarcity(marker) + _undefined(marker)
        agreement = marker.assessment.direction_agreement
        if agreement is not None and agreement < UNSTEADY_DIRECTION:
            notes.append(
                f"{marker.name}: only {agreement:.0%} of the resamples chose the direction {marker.direction}."
            )
        if marker.groups is not None:
            notes += _median_notes(marker, marker.groups)
    return notes


def worse_than_chance(marker: MarkerResult) -> str:
    if marker.values["sensitivity"] + marker.values["specificity"] > 1 - 1e-9:
        return ""
    return (
        f"Read with the stages {' < '.join(marker.setting.stages)} and the results "
        f"{' < '.join(marker.setting.results)}, "
        f"the table {marker.name!r} is positive more often without disease than with it."
    )


def _left_out(found: Findings) -> list[str]:
    notes, setting = [], found.setting
    if found.sample and found.sample.left_out["stage"]:
        notes.append(f"Rows left out for lack of a stage: {found.sample.left_out['stage']:,}.")
    if found.identifiers:
        notes.append(f"Left out as identifiers: {listed(found.identifiers)}.")
    if found.unusable:
        name, reason = next(iter(found.unusable.items()))
        notes.append(
            f"Markers left out: {len(found.unusable):,} ({listed(found.unusable)}). For example, {name!r} {reason}"
        )
    notes += [
        f"{first} and {second} are not compared: in some stage no subject has both."
        for first, second in found.uncompared
    ]
    notes += [
        f"{', '.join(circle)} beat each other in a circle, so their own values rank them."
        for circle in found.circles
    ]
    if not found.plan and len(setting.results) > len(setting.stages) == 2 and not setting.matrix_given:
        notes.append(
            f"Every result after {setting.results[0]} counts as positive. `nbsym roc` finds the best cut instead."
        )
    return notes


def choices(found: Findings) -> list[str]:
    setting, best = found.setting, found.leaders(1)[0]
    said = [*found.choices, *setting_choices(setting)]
    if isinstance(best.requested, Cuts):
        said += rule_choices(best.requested, setting)
    if not found.plan:
        said.append(f"Results: {' < '.join(setting.results)}; {setting.results[0]} is negative.")
    harm = (
        f"Harm of testing: {setting.harm:g}. The random test gives each result as often as the marker does."
    )
    return [*said, _uncertainty(found), harm]


def _uncertainty(found: Findings) -> str:
    plan, markers = found.plan, found.markers.values()
    if not plan:
        if any(marker.counts is not None for marker in markers):
            return "Intervals use the delta method and take the published cuts as fixed in advance."
        return "Rates were rescaled to sum to exactly 1. Without the stage sizes there are no intervals."
    if not any(marker.requested and marker.requested.learns for marker in markers):
        return "No cuts were chosen from these subjects, so nothing is resampled; intervals use the delta method."
    if not plan.resamples:
        return (
            "No resamples: values are apparent, and the delta-method intervals do not allow for the choice of cuts. "
            "That flatters a marker unless every stage has thousands of subjects."
        )
    scope = ""
    if found.screened:
        scope = f", for the {found.screened} markers with the best apparent values; the rest rank below them"
    return (
        f"Values are cross-validated in five folds, with {plan.resamples:,} fits and seed {plan.seed}{scope}."
    )


def _scarcity(marker: MarkerResult) -> list[str]:
    if marker.n is None:
        return []
    few = [
        (stage, size)
        for stage, size in zip(marker.setting.stages, marker.n, strict=True)
        if size < FEW_SUBJECTS
    ]
    if not few:
        return []
    shown = ", ".join(f"{size} in stage {stage}" for stage, size in few)
    note = f"{marker.name} has few subjects (only {shown}), so its cuts and intervals are unreliable."
    if marker.assessment.resampled and 1 in marker.n.tolist():
        note += " A lone subject is never held out, so that stage is not validated."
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
    shown = ", ".join(f"{median:.4g}" for median in medians)
    monotone = medians in (sorted(medians), sorted(medians, reverse=True))
    trouble = f"run against the direction {marker.direction}" if monotone else "are not monotone"
    return [f"{marker.name}: the stage medians ({shown}) {trouble}."]


def methods(found: Findings) -> str:
    setting, plan = found.setting, found.plan
    shares = ", ".join(f"{share:.3g}" for share in setting.rho)
    value = (
        "a prespecified matrix of utilities for each action and stage"
        if setting.matrix_given
        else f"a cost-benefit ratio of {setting.r:.3g} (threshold probability {setting.threshold:.3g}"
        f"{'' if setting.r_given else ', the prevalence of disease'})"
    )
    origin = "taken as known" if setting.subjects_behind_rho is None else "estimated from the sample"
    harm = f" and a harm of testing of {setting.harm:.3g}" if setting.harm else ""
    said = [
        f"Tests were judged by relative utility, the net benefit over the best decision without a test as a share of "
        f"that of a perfect test, across {len(setting.stages)} ordered stages ({', '.join(setting.stages)}), with "
        f"{value}{harm}.",
        f"Stage prevalences ({shares}) were {origin}.",
    ]
    best = found.leaders(1)[0]
    if isinstance(rule := best.requested, Cuts):
        chosen = f"chosen to {aim_in_words(rule, setting)}, on {ESTIMATORS[rule.search(setting).method]}"
        said.append(f"Cut-points were {'fixed in advance' if rule.at is not None else chosen}.")
        said.append("Subjects without a value were left out for that marker only.")
    if plan and best.assessment.resampled:
        said.append(
            f"Performance was estimated by repeated stratified five-fold cross-validation ({plan.resamples:,} fits, "
            f"seed {plan.seed}), with the cut-points chosen again in each fit. Intervals come from the delta method "
            "at the optimism-corrected classification matrix, with the variance between repeats added."
        )
    elif best.intervals:
        said.append("The 95% intervals come from the delta method, with the cut-points taken as fixed.")
    if any(pair.intervals for pair in found.comparisons):
        said.append(
            "Markers were compared in the subjects who had both, without adjustment for multiplicity."
        )
    return " ".join([*said, f"Analyses used nbsym {__version__}."])
