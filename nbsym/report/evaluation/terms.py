"""What the stages, the boundaries and the numbers of an evaluation are called."""

import re
from collections.abc import Sequence

from nbsym.data.setting import Setting
from nbsym.inference.comparison import Difference
from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult
from nbsym.inference.measures import Measures
from nbsym.report.names import estimate_of, listed
from nbsym.report.numbers import level_name, percent, with_interval
from nbsym.report.summary import Estimate, Share

GAIN = "relative_utility"
ACCURACY = ("sensitivity", "specificity", "ppv", "npv")
ROUNDING = 1e-12
_MOST_STAGES_LISTED = 3
_BARE = re.compile(r"[-+.|\d]+|[IV]+|true|false|yes|no|y|n", re.IGNORECASE)


def estimate(found: Measures | Difference, name: str) -> Estimate:
    """The one value of a quantity, with its one interval."""
    value = found.differences[name] if isinstance(found, Difference) else found.value(name)
    return estimate_of(name, value, found.intervals.get(name))


def value_in_words(found: Measures, name: str) -> str:
    """With the digits that it has in a table, but no interval."""
    return with_interval(estimate(found, name)).partition(" ")[0]


def apparent(found: Measures, name: str) -> Share | float:
    value = found.estimates[name]
    return Share(value) if estimate_of(name, value).percent else value


def is_corrected(marker: MarkerResult) -> bool:
    """Whether its values differ from those in the subjects that its rule was fitted to."""
    return marker.assessment.resampled


def is_flattered(marker: MarkerResult) -> bool:
    """Whether its rule was fitted to the subjects that it is judged in, with no validation."""
    return marker.fitted_here and not marker.assessment.resampled


def with_intervals(found: Findings) -> str:
    """The end of a title."""
    return f", with {level_name(found.setting.level)} intervals" if found.leaders(1)[0].intervals else ""


def any_of(labels: Sequence[str], setting: Setting | None = None) -> str:
    """Neighbouring stages. Labels such as 2 or yes mean nothing alone, and get the name of the setting's column."""
    text = listed(labels, "or") if len(labels) <= _MOST_STAGES_LISTED else f"{labels[0]} to {labels[-1]}"
    if setting is None or not all(_BARE.fullmatch(label) for label in labels):
        return text
    name = setting.stage_name
    return f"stage {text}" if name.casefold() in ("stage", "stages") else f"{name} = {text}"


def result_names(labels: Sequence[str], setting: Setting) -> list[str]:
    if list(labels) == setting.stages:
        return [any_of([label], setting) for label in labels]
    return [f"result {label}" if _BARE.fullmatch(label) else label for label in labels]


def diseased(setting: Setting) -> str:
    return any_of(setting.stages[setting.split :], setting)


def boundary_name(setting: Setting) -> str:
    return f"{diseased(setting)} against {any_of(setting.stages[: setting.split])}"


def opening(text: str) -> str:
    """Text that starts a sentence. Only our own word gets a capital: a user's label stays as it is."""
    return "S" + text[1:] if text.startswith("stage ") else text


def threshold(setting: Setting) -> str:
    return percent(setting.threshold, int(setting.r_given))


def without_a_test(setting: Setting) -> str:
    """The best that can be done without one."""
    if setting.matrix_given:
        return "the best action without a test"
    margin = setting.prevalence - setting.threshold
    if abs(margin) < ROUNDING:
        return "deciding without a test"
    return "treating everyone" if margin > 0 else "treating no one"
