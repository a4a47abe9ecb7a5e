"""An evaluation's answer. Each claim follows the interval that is printed with it."""

from math import isnan

from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.comparisons import rivals
from nbsym.report.evaluation.kinds import describe
from nbsym.report.evaluation.markers import IN_DETAIL, MANY_MARKERS, is_flattered
from nbsym.report.wording.cuts import aim
from nbsym.report.wording.numbers import has_interval, percent, with_interval
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.quantities import ACCURACY, GAIN, estimate, shows_a_gain, value_in_words
from nbsym.report.wording.setting import without_a_test
from nbsym.report.wording.stages import boundary_name

_PREDICTIVE = {"ppv": "positive", "npv": "negative"}


def answer(found: Findings) -> list[str]:
    best = found.leader
    if best.value("eu_perfect") <= best.value("eu_no_test"):
        return ["Under the given matrix, one action is best at every stage, so no test can help."]
    said = [
        _headline(found),
        *(describe(best).finding or [_accuracy(best)]),
        *_criterion(best),
        *_targets(best),
        *rivals(found),
    ]
    if _is_a_screen(found):
        said.append(
            f"The best of {len(found.ranking):,} markers is flattered by having been picked: its value and "
            "interval do not allow for that, so confirm it in new subjects."
        )
    return said


def _is_a_screen(found: Findings) -> bool:
    return found.plan is not None and len(found.ranking) >= MANY_MARKERS


def _headline(found: Findings) -> str:
    setting, best = found.setting, found.leader
    gain, baseline = estimate(best, GAIN), without_a_test(setting)
    shown, several = with_interval(gain, setting.level), len(found.ranking) > 1
    scope = "Under the given utilities" if setting.matrix_given else f"For {boundary_name(setting)}"
    if best.assessment.fit.possible.sum() <= 1 and not several:
        return f"{scope}, {best.name} gives everyone the same result, so it cannot beat {baseline}."
    if shows_a_gain(gain):
        verb, subject = "gains", f"{best.name} ranks first: it" if several else best.name
        if _is_a_screen(found):
            verb, subject = "appears to gain", f"{best.name} ranks first of {len(found.ranking):,}: it"
        if is_flattered(best):
            verb = "appears, without validation, to gain"
        return f"{scope}, {subject} {verb} {shown} of what a perfect test would gain over {baseline}."
    if several and not any(shows_a_gain(estimate(marker, GAIN)) for marker in found.leaders(IN_DETAIL)):
        claim, whose = f"no marker is shown to beat {baseline}", f"the gain of the first, {best.name},"
    elif gain.high < 0 or (gain.value < 0 and not has_interval(gain)):
        claim, whose = f"{best.name} does worse than {baseline}", "its gain"
    else:
        claim = f"{best.name} {'ranks first but ' if several else ''}is not shown to beat {baseline}"
        whose = "its gain"
    loss = ", which is a loss" if shown.startswith("-") else ""
    return f"{scope}, {claim}: {whose} is {shown} of a perfect test's{loss}."


def _accuracy(marker: MarkerResult) -> str:
    shown = {name: value_in_words(marker, name) for name in ACCURACY}
    given = {name: kind for name, kind in _PREDICTIVE.items() if not isnan(marker.value(name))}
    right = listed(f"{shown[name]} of {kind} results ({name.upper()})" for name, kind in given.items())
    # Its perfect sensitivity, or specificity, would otherwise read as a merit.
    lead = f"It calls everyone {listed(given.values())}, so its" if len(given) == 1 else "Its"
    rates = f"sensitivity is {shown['sensitivity']} and its specificity {shown['specificity']}"
    return f"{lead} {rates}; {right} are right."


def _criterion(marker: MarkerResult) -> list[str]:
    """The gain is what ranks markers, so it must be said when something else chose the cuts."""
    name, fit = marker.requested.criterion if marker.requested else None, marker.assessment.fit
    if name is None or name == "utility" or not marker.fitted_here:
        return []
    value = f", which is {with_interval(estimate(marker, name))}" if name in marker.setting.names else ""
    return [f"Its cuts were chosen {aim(name, None, fit, marker.setting)}{value}."]


def _targets(marker: MarkerResult) -> list[str]:
    """How a target does in new subjects matters more than that the cuts were made to meet it."""
    said = []
    for target in marker.targets:
        held_out = ""
        if target.held_out_share is not None:
            held_out = f", and in {percent(target.held_out_share)} of held-out folds"
        said.append(f"{target.claim} {'holds' if target.met else 'fails'} in these subjects{held_out}")
    return [f"The target {'; the target '.join(said)}."] if said else []
