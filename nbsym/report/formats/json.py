"""Strict JSON, which has no NaN and no infinities."""

import json
from collections.abc import Iterator, Mapping
from math import isfinite, isnan
from typing import Any

INDENTED_UP_TO = 1_000_000  # characters; indenting is several times slower, and no one reads more
_one_line = json.JSONEncoder(allow_nan=False, check_circular=False, separators=(",", ":")).encode


def strict(obj: Any) -> Any:
    """`obj` in plain Python types, with infinities as "Infinity" and "-Infinity" and NaN as None."""
    if isinstance(obj, float):
        if isfinite(obj):
            return float(obj)
        if isnan(obj):
            return None
        return "Infinity" if obj > 0 else "-Infinity"
    if isinstance(obj, (list, tuple)):
        return [item if type(item) is float and isfinite(item) else strict(item) for item in obj]
    if isinstance(obj, (dict, Mapping)):
        return {
            str(key): item if type(item) is float and isfinite(item) else strict(item)
            for key, item in obj.items()
        }
    return strict(obj.tolist()) if hasattr(obj, "tolist") else obj


def to_json(obj: Any) -> str:
    """`obj` is made strict, unless it is already."""
    try:
        text = _one_line(obj)
    except (TypeError, ValueError):
        text = _one_line(obj := strict(obj))
    return json.dumps(obj, indent=2) if len(text) <= INDENTED_UP_TO else text


def streamed_json(obj: Any) -> Iterator[str]:
    """JSON with a line for each entry. A mapping that is no dict may make its entries as they are asked for."""
    if not (isinstance(obj, Mapping) and obj):
        yield _one_line(strict(obj))
        return
    for at, (key, item) in enumerate(obj.items()):
        lead = ("," if at else "{") + f"\n{json.dumps(str(key))}:"
        if isinstance(obj, dict):
            yield lead
            yield from streamed_json(item)
        else:
            yield lead + _one_line(strict(item))
    yield "}"
