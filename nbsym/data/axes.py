"""What the names and labels of a table's two axes say: which holds the true stages, and in what order."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nbsym.data.spelling import Key, folded, label_key, shown
from nbsym.errors import InputError

Role = Literal["results", "stages"]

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
_ROLE_PREFIX = re.compile(r"^((true|test|result|stage|predicted)[ _:=]*)+(?=.)")


def _words(text: str) -> set[str]:
    words = set(re.findall(r"[a-z]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))))
    return words | {word.removesuffix("s") for word in words}


def role_of_name(name: str) -> Role | None:
    """What an axis called `name` holds: "test_stage" holds results, and "true stage" holds stages."""
    words = _words(name)
    if words & _TRUTH:
        return "stages"
    if words & _RESULT:
        return "results"
    return "stages" if words & _STAGE else None


def role_of_labels(labels: Sequence[str]) -> Role | None:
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


def axis_key(label: str) -> Key:
    """What a row or column is matched by: "Stage 1", "test 1" and "1.0" are all the label 1."""
    text = "|".join(part.strip() for part in folded(label).split("|"))
    return label_key(_ROLE_PREFIX.sub("", text))


def rows_in_order(
    values: NDArray[np.float64], labels: Sequence[str], wanted: Sequence[str]
) -> NDArray[np.float64]:
    """The rows in the order of `wanted` if those are the same labels, and otherwise as they stand."""
    keys, wanted_keys = list(map(axis_key, labels)), list(map(axis_key, wanted))
    return values[[keys.index(key) for key in wanted_keys]] if set(keys) == set(wanted_keys) else values


def in_stage_order(name: str, given: Any, stages: Sequence[str]) -> Any:
    """Values that are labelled, as in a dict or a Series, in the order of the stages. Others are left as they are."""
    if not hasattr(given, "keys"):
        return given
    by_label: dict[Any, Any] = {axis_key(str(label)): value for label, value in dict(given).items()}
    if by_label.keys() == set(map(axis_key, stages)):
        return [by_label[axis_key(stage)] for stage in stages]
    if isinstance(given, Mapping) or list(by_label) != list(range(len(by_label))):
        raise InputError(
            f"{name} must name the stages {', '.join(stages)}; it names {', '.join(map(shown, by_label))}."
        )
    return given


def is_known(label: str) -> bool:
    """Whether the label is that of a stage or a result and no more, as "Total cases" is not."""
    key = axis_key(label)
    if isinstance(key, float) or _RANGE.match(key):
        return True
    return " " not in key and (means_absent(key) or key.startswith("pos") or key in _STAGE_LABEL)


def means_absent(label: str) -> bool:
    """Whether the label is like "healthy", "no cancer" or "negative", which belongs first on its axis."""
    return _ABSENT.match(folded(label)) is not None
