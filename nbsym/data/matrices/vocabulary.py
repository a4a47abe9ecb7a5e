"""What the words in a table's labels say: which axis holds the true stages, and which label belongs first."""

import re
from collections.abc import Sequence
from typing import Literal

from nbsym.data.axes import axis_key
from nbsym.data.spelling import folded

AxisRole = Literal["results", "stages"]

_TRUTH = {"true", "truth", "actual", "reference", "gold"}
_RESULT = {
    *("result", "test", "action", "stratum", "strata", "decision", "predicted", "prediction", "classified"),
    *("classification", "assigned", "rating", "score", "interval", "range", "zone", "marker", "biomarker"),
}
_STAGE = {"stage", "disease", "status", "state", "condition", "outcome"}
_ACTION_LABEL = {"treat", "wait", "refer", "discharge", "monitor", "reassure"}
_STAGE_LABEL = {"diseased", "nondiseased", "healthy", "case", "control"}
_RANGE = re.compile(r"[<>≤≥]=? ?-?\d|[(\[] ?-?(\d|inf)|[\d.,]+ ?(-|–|to) ?<? ?\d|[\d.,]+ ?\+$")
_ABSENT = re.compile(
    r"(no|non|not|without|don't|do not)([ _-]|$)|(nondiseased|none|healthy|normal|cn|benign|well|controls?|false)$"
    r"|(.*[ _-])?(neg|n[eé]gat[iy]\w*|absent|free)$|[a-z ]*-$"
)


def _words(text: str) -> set[str]:
    words = set(re.findall(r"[a-z]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))))
    return words | {word.removesuffix("s") for word in words}


def role_of_name(name: str) -> AxisRole | None:
    """What an axis called `name` holds: "test_stage" holds results, and "true stage" holds stages."""
    words = _words(name)
    if words & _TRUTH:
        return "stages"
    if words & _RESULT:
        return "results"
    return "stages" if words & _STAGE else None


def role_of_labels(labels: Sequence[str]) -> AxisRole | None:
    """What an axis holds, if its labels are like "Test 0", "<10" and "treat", or "Stage 1" and "healthy"."""
    words = [_words(label) for label in labels]
    if all(role_of_name(label) == "results" or _RANGE.match(folded(label)) for label in labels):
        return "results"
    if any(found & _ACTION_LABEL for found in words):
        return "results"
    if all(role_of_name(label) == "stages" for label in labels) or any(
        found & _STAGE_LABEL for found in words
    ):
        return "stages"
    return None


def split_corner(corner: str) -> tuple[str, str]:
    """The names of the rows and of the columns in a corner cell like "result \\ stage"."""
    rows, *columns = re.split(r"[\\/]| by | vs\.? | x ", corner, maxsplit=1)
    return rows, "".join(columns)


def is_known(label: str) -> bool:
    """Whether the label is that of a stage or a result and no more, as "Total cases" is not."""
    key = axis_key(label)
    if isinstance(key, float) or _RANGE.match(key):
        return True
    return " " not in key and (means_absent(key) or key.startswith("pos") or key in _STAGE_LABEL)


def means_absent(label: str) -> bool:
    """Whether the label is like "healthy", "no cancer" or "negative", which belongs first on its axis."""
    return _ABSENT.match(folded(label)) is not None
