"""Strict JSON, which has no NaN and no infinities."""

import json
from collections.abc import Iterator, Mapping
from math import isfinite, isnan
from typing import Any

INDENTED_UP_TO = 1_000_000  # characters; indenting is several times slower, and no one reads more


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
        text = json.dumps(obj, allow_nan=False, check_circular=False)
    except (TypeError, ValueError):
        text = json.dumps(obj := strict(obj), allow_nan=False, check_circular=False)
    return json.dumps(obj, indent=2) if len(text) <= INDENTED_UP_TO else text


def long_json(obj: Mapping[str, Any]) -> str:
    """Like `to_json`, but it holds only the text and one entry of each of the mappings in `obj` at a time."""

    def pieces(part: Any, depth: int) -> Iterator[str]:
        if not (depth and isinstance(part, Mapping) and part):
            yield json.dumps(strict(part), allow_nan=False, check_circular=False)
            return
        for at, (key, item) in enumerate(part.items()):
            yield f"{', ' if at else '{'}{json.dumps(str(key))}: "
            yield from pieces(item, depth - 1)
        yield "}"

    return "".join(pieces(obj, 2))
