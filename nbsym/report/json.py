"""Strict JSON, which has no NaN and no infinities."""

import json
import math
from collections.abc import Mapping
from typing import Any


def strict(obj: Any) -> Any:
    """`obj` in plain Python types, with infinities as "Infinity" and "-Infinity" and NaN as None."""
    if hasattr(obj, "tolist"):
        obj = obj.tolist()
    if isinstance(obj, float):
        if math.isfinite(obj):
            return float(obj)
        return None if math.isnan(obj) else "Infinity" if obj > 0 else "-Infinity"
    if isinstance(obj, list | tuple):
        return [strict(item) for item in obj]
    if isinstance(obj, Mapping):
        return {str(key): strict(value) for key, value in obj.items()}
    return obj


def to_json(obj: Any) -> str:
    return json.dumps(strict(obj), indent=2, allow_nan=False)
