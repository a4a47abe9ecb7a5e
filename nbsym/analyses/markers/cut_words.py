"""Cuts, and how they were chosen, in plain words."""

from collections.abc import Iterable

import numpy as np

from nbsym.analyses.inputs.context import Context
from nbsym.estimation.arrays import Floats, Integers
from nbsym.estimation.rules import Fit, Rule
from nbsym.report.summary import Table

ESTIMATORS = {
    "empirical": "the empirical distributions",
    "kernel": "Gaussian kernel estimates",
    "normal": "normal distributions",
    "boxcox": "normal distributions after a Box-Cox transformation",
    "distributions": "the given distributions",
}


def listed_cuts(cuts: Iterable[float]) -> str:
    """With enough digits that a reader who applies them gets the same table, as a rule."""
    return ", ".join(f"{cut:.8g}" for cut in cuts)


def cuts_in_words(name: str, fit: Fit) -> str:
    noun = "cut" if len(fit.cuts) == 1 else "cuts"
    return f"{name} has its {noun} at {listed_cuts(fit.cuts)}; {fit.direction} values mean a later stage."


def aim_in_words(rule: Rule, context: Context) -> str:
    if rule.criterion.utility is None:
        return "maximise the generalized Youden index"
    aim = "maximise expected utility" if context.matrix_given else "maximise net benefit at r"
    steps, decided = rule.criterion.steps(context.setting.rho)
    return aim if decided == len(steps) else f"{aim}, with Youden's index placing those that this leaves free"


def rule_choices(rule: Rule, context: Context) -> list[str]:
    how = (
        "are as given"
        if rule.cuts is not None
        else f"{aim_in_words(rule, context)}, on {ESTIMATORS[rule.method]}"
    )
    said = [f"Cuts {how}. A value equal to a cut goes to the {rule.at_cut} stage."]
    if rule.direction == "auto":
        said.append(f"Direction: whichever {'does better' if rule.cuts is None else 'beats chance'}.")
    return said


def cut_notes(name: str, fit: Fit, context: Context) -> list[str]:
    notes = []
    possible = fit.possible
    if possible.sum() == 1:
        only = context.results[int(np.argmax(possible))]
        notes.append(f"{name} gives everyone the result {only}, so these cuts amount to not testing.")
    elif not possible.all():
        never = ", ".join(
            result for result, given in zip(context.results, possible, strict=True) if not given
        )
        notes.append(f"{name} never gives the result {never}: its cuts coincide or lie beyond the data.")
    for cut, others in sorted(fit.tied.items()):
        notes.append(
            f"{name}: cut {cut + 1} is tied with {listed_cuts(others)}; the one nearest the healthy end is taken."
        )
    if "lambda" in fit.parameters:
        power, shift = fit.parameters["lambda"], fit.parameters["shift"]
        notes.append(
            f"{name}: Box-Cox lambda {power:.4g}" + (f", after adding {shift:.8g}." if shift else ".")
        )
    return notes


def matrix_table(title: str, matrix: Floats | Integers, context: Context, note: str = "") -> Table:
    rows = [(result, *row) for result, row in zip(context.results, matrix.tolist(), strict=True)]
    return Table(title, ["Result \\ stage", *context.stages], rows, note)
