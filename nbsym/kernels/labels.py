"""Inputs that carry more than their numbers: pandas labels, and masks."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from nbsym.errors import InputError


def plain_inputs(inputs: Mapping[str, Any], axes: Mapping[str, Sequence[Hashable]]) -> dict[str, Any]:
    """Masked entries become NaN, and pandas objects are lined up by their labels.

    `axes` says what each of an input's last axes counts. The first table that has all of its own axes
    labelled, usually tau, sets their order. Without one, the labels must have an order of their own.
    """
    plain = {name: _unmasked(value) for name, value in inputs.items()}
    labelled = [name for name, value in plain.items() if hasattr(value, "reindex") and hasattr(value, "axes")]
    orders: dict[Hashable, tuple[str, Any]] = {}
    for name in sorted(labelled, key=lambda name: (-len(axes.get(name, ())), name != "tau")):
        value, own = plain[name], list(axes.get(name, ()))
        batch = [("batch", place) for place in range(value.ndim - len(own), 0, -1)]
        for axis, (counted, labels) in enumerate(zip(batch + own, value.axes, strict=False)):
            if counted not in orders:
                in_place = axis < len(batch) or (len(own) > 1 and not _are_numbers(labels))
                orders[counted] = name, labels if in_place else _in_own_order(name, labels)
            value = _lined_up(name, value, axis, *orders[counted])
        plain[name] = _with_nan(value)
    return plain


def _unmasked(value: Any) -> Any:
    if not isinstance(value, np.ma.MaskedArray):
        return value
    return np.where(np.ma.getmaskarray(value), np.nan, value.data)


def _with_nan(frame: Any) -> Any:
    values = frame.to_numpy()
    return np.where(frame.isna(), np.nan, values) if values.dtype == object else values


def _are_numbers(labels: Any) -> bool:
    return all(isinstance(label, Real | np.bool_) for label in labels)


def _in_own_order(name: str, labels: Any) -> Any:
    if getattr(labels, "ordered", False) or _are_numbers(labels):
        return labels.sort_values()
    raise InputError(
        f"The labels of {name} ({_shown(labels)}) do not show the order of the stages. Pass tau as a DataFrame "
        f"with the same labels, or pass {name} as a list that starts with the disease-free stage."
    )


def _lined_up(name: str, value: Any, axis: int, leader: str, order: Any) -> Any:
    labels = value.axes[axis]
    if labels.equals(order):
        return value
    if labels.is_unique and len(labels) == len(order) and set(labels) == set(order):
        return value.take(labels.get_indexer(order), axis=axis)
    raise InputError(
        f"The labels of {name} ({_shown(labels)}) are not those of {leader} ({_shown(order)}). "
        "Give both the same labels, or pass plain arrays to go by position."
    )


def _shown(labels: Any) -> str:
    return ", ".join(map(str, labels[:6])) + ", ..." * (len(labels) > 6)
