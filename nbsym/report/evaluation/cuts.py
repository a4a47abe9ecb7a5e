"""Cuts, and how they were chosen, in plain words."""

from collections.abc import Iterable

import numpy as np

from nbsym.data.arrays import Floats, Integers
from nbsym.data.setting import Setting
from nbsym.inference.comparison import Difference
from nbsym.inference.measures import Measures
from nbsym.report.summary import Estimate, Table
from nbsym.rules.cuts import Cuts
from nbsym.rules.rule import Fit

ESTIMATORS = {
    "empirical": "the empirical distributions",
    "kernel": "Gaussian kernel estimates",
    "normal": "normal distributions",
    "boxcox": "normal distributions after a Box-Cox transformation",
    "distributions": "the given distributions",
}


def estimate(found: Measures | Difference, name: str, scale: float = 1) -> Estimate:
    value = found.differences[name] if isinstance(found, Difference) else found.values[name]
    low, high = found.intervals.get(name, (np.nan, np.nan))
    return Estimate(scale * value, scale * low, scale * high)


def setting_choices(setting: Setting) -> list[str]:
    shares = ", ".join(f"{share:.4g}" for share in setting.rho)
    origin = "as given" if setting.subjects_behind_rho is None else "taken from all subjects with a stage"
    said = [
        f"Stages: {' < '.join(setting.stages)}; {', '.join(setting.stages[: setting.split])} counts as disease-free.",
        f"Prevalence: {shares}, {origin}.",
        f"r = {setting.r:.4g} (threshold probability {setting.threshold:.4g}), "
        f"{'as given' if setting.r_given else 'the prior odds'}.",
    ]
    if setting.matrix_given:
        said.append(
            "Net benefit and relative utility use the given matrix; the rule-in and rule-out rows use r."
        )
    return said


def listed_cuts(cuts: Iterable[float]) -> str:
    """With enough digits that a reader who applies them gets the same table, as a rule."""
    return ", ".join(f"{cut:.8g}" for cut in cuts)


def cuts_in_words(name: str, fit: Fit) -> str:
    cuts = np.asarray(fit.cuts)
    noun = "cut" if len(cuts) == 1 else "cuts"
    return f"{name} has its {noun} at {listed_cuts(cuts)}; {fit.direction} values mean a later stage."


def aim_in_words(rule: Cuts, setting: Setting) -> str:
    criterion = rule.maximises(setting)
    if criterion is None:
        return f"do best by {rule.criterion}"
    if criterion.utility is None:
        return "maximise the generalized Youden index"
    aim = "maximise expected utility" if setting.matrix_given else "maximise net benefit at r"
    steps, decided = criterion.steps(setting.rho)
    return (
        aim
        if decided == slice(0, len(steps))
        else f"{aim}, with Youden's index placing those that this leaves free"
    )


def rule_choices(rule: Cuts, setting: Setting) -> list[str]:
    how = (
        "are as given"
        if rule.at is not None
        else f"{aim_in_words(rule, setting)}, on {ESTIMATORS[rule.search(setting).method]}"
    )
    said = [f"Cuts {how}. A value equal to a cut goes to the {rule.at_cut} stage."]
    if rule.direction == "auto" and rule.at is None:
        said.append("Direction: whichever does better.")
    return said


def cut_notes(name: str, fit: Fit, setting: Setting) -> list[str]:
    notes = []
    possible = fit.possible
    if possible.sum() == 1:
        only = setting.results[int(np.argmax(possible))]
        notes.append(f"{name} gives everyone the result {only}, so these cuts amount to not testing.")
    elif not possible.all():
        never = ", ".join(
            result for result, given in zip(setting.results, possible, strict=True) if not given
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


def matrix_table(title: str, matrix: Floats | Integers, setting: Setting, note: str = "") -> Table:
    rows = [(result, *row) for result, row in zip(setting.results, matrix.tolist(), strict=True)]
    return Table(title, ["Result \\ stage", *setting.stages], rows, note)
