"""Cuts, and how they were chosen, in plain words."""

from collections.abc import Sequence

import numpy as np

from nbsym.data.arrays import Groups
from nbsym.data.setting import Setting
from nbsym.report.wording.numbers import exact
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.quantities import in_sentence
from nbsym.rules.cuts import Cuts
from nbsym.rules.grouping import classify, possible_results
from nbsym.rules.rounding import neighbours, shortest_cut
from nbsym.rules.rule import Fit, FittedRule, Rule

_SMOOTHING = {
    "kernel": "Gaussian kernel estimates of each stage's distribution",
    "normal": "a normal distribution fitted to each stage",
    "boxcox": "a normal distribution fitted to each stage after a Box-Cox transformation",
    "distributions": "the given distributions",
}
_DIGITS_OF_A_SAVED_CUT = 4
_DIGITS_WITHOUT_SUBJECTS = 6


def short_cuts(fit: Fit, requested: Rule | None, groups: Groups | None) -> list[float]:
    """Given cuts as they were given, and others as short as they can be without moving any subject."""
    cuts = [] if fit.cuts is None else fit.cuts.tolist()
    if getattr(requested, "at", None) is not None:
        return cuts
    if fit.rule is None:
        return [float(f"{cut:.{_DIGITS_WITHOUT_SUBJECTS}g}") for cut in cuts]
    if groups is None:
        return cuts
    # A saved cut was shortened for other subjects, and should still be recognised.
    digits = _DIGITS_OF_A_SAVED_CUT if isinstance(requested, FittedRule) else 0
    above = fit.rule.equal_is_above
    return [
        shortest_cut(cut, neighbours(cut, groups), equal_is_above=above, least_digits=digits) for cut in cuts
    ]


def rule_in_words(
    labels: Sequence[str],
    cuts: Sequence[float],
    direction: str,
    at_cut: str,
    levels: Sequence[str] | None = None,
) -> str:
    """As "Dementia if below 5,520; else MCI if below 6,815; else CN"."""
    higher = direction == "higher"
    if levels:
        results = classify(np.arange(len(levels), dtype=np.float64), np.array(cuts), higher, at_cut)
        members = {result: np.array(levels)[results == result] for result in np.unique(results)[::-1]}
        return "; ".join(f"{labels[result]} if {listed(own, 'or')}" for result, own in members.items())
    mildest, *others = np.flatnonzero(possible_results(np.array(cuts), higher)).tolist()
    past = {"milder": ("below", "above"), "severer": ("at most", "at least")}[at_cut][higher]
    clauses = [f"{labels[result]} if {past} {exact(cuts[result - 1], ',')}" for result in reversed(others)]
    return "; else ".join([*clauses, labels[mildest]]) if others else f"always {labels[mildest]}"


def how_chosen(rule: Cuts, fit: Fit, setting: Setting) -> str:
    if rule.at is not None:
        return "The cut-points and their direction were fixed in advance."
    chosen = "cut-points and their direction" if rule.direction in (None, "auto") else "cut-points"
    method = rule.method if isinstance(rule.method, str | None) else "distributions"
    basis = f", on {_SMOOTHING[method]}" if method in _SMOOTHING else ""
    return f"The {chosen} were chosen {aim(rule.criterion, rule.require, fit, setting)}{basis}."


def aim(criterion: str | None, require: str | None, fit: Fit, setting: Setting) -> str:
    """As "to maximise net benefit"."""
    others = ""
    if criterion == "youden":
        quantity = "Youden's index" if len(setting.stages) == 2 else "the generalized Youden index"
    elif criterion not in (None, "utility"):
        quantity = in_sentence(str(criterion))
    elif setting.matrix_given:
        quantity = "expected utility"
    else:
        quantity = "net benefit"
        others = ", and Youden's index at the other boundaries" * (len(setting.results) > 2)
    verb = "minimise" if fit.parameters.get("minimised") else "maximise"
    search = ", by a local search" * (fit.parameters.get("search") == "local")
    return f"to {verb} {quantity}{f' subject to {require}' if require else ''}{others}{search}"


def fit_cautions(name: str, fit: Fit, setting: Setting) -> list[str]:
    given, never = (np.array(setting.results)[mask].tolist() for mask in (fit.possible, ~fit.possible))
    notes = []
    if fit.parameters.get("search") == "local":
        notes.append(
            f"{name}: there are too many cuts to try all, so the search was local; better ones may exist."
        )
    if len(given) == 1:
        notes.append(f"{name} gives everyone the result {given[0]}, so these cuts amount to not testing.")
    elif never:
        notes.append(f"{name} never gives the result {listed(never, 'or')}.")
    return notes


def fit_details(name: str, fit: Fit) -> list[str]:
    said = [
        f"{name}: cut {cut + 1} is tied with {listed(f'{other:.6g}' for other in others)}; "
        "the one nearest the healthy end is taken."
        for cut, others in sorted(fit.tied.items())
    ]
    if "lambda" in fit.parameters:
        power, shift = fit.parameters["lambda"], fit.parameters["shift"]
        said.append(
            f"{name}: Box-Cox lambda {power:.4g}" + (f", after adding {shift:.8g}." if shift else ".")
        )
    return said
