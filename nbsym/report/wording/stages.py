"""What the stages, the results and the boundaries are called."""

import re
from collections.abc import Sequence

from nbsym.data.setting import Setting
from nbsym.report.wording.phrases import listed

_MOST_STAGES_LISTED = 3
_BARE = re.compile(r"[-+.|\d]+|[IV]+|true|false|yes|no|y|n", re.IGNORECASE)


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
