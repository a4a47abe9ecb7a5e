"""Frozen dataclasses as JSON and back, checked against their type hints. Nothing in a record is ever run."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from nbsym.errors import InputError

# Strict JSON has no such numbers. They are spelt as in every result's JSON, where null is undefined.
_INFINITIES = {"Infinity": math.inf, "-Infinity": -math.inf}
_WORDS = {str: "text", float: "a number", int: "a whole number", bool: "true or false", tuple: "a list"}


def to_record(value: Any) -> Any:
    if is_dataclass(value):
        return {part.name: to_record(getattr(value, part.name)) for part in fields(value)}
    if isinstance(value, Mapping):
        return {name: to_record(part) for name, part in value.items()}
    if isinstance(value, tuple | list):
        return list(map(to_record, value))
    if isinstance(value, float) and not math.isfinite(value):
        return next((word for word, number in _INFINITIES.items() if number == value), None)
    return value


def from_record(kind: Any, record: Any, place: str) -> Any:
    """`record` as the type `kind`; `place` names it in a refusal."""
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        (present,) = (option for option in arguments if option is not NoneType)
        return None if record is None else from_record(present, record, place)
    if is_dataclass(origin) and isinstance(record, dict):
        return _instance(origin, record, place)
    if origin is dict and isinstance(record, dict):
        return {name: from_record(arguments[1], part, f"{place}.{name}") for name, part in record.items()}
    if origin is tuple and isinstance(record, list):
        return tuple(from_record(arguments[0], part, f"{place}[{at}]") for at, part in enumerate(record))
    if origin is Literal and record in arguments:
        return record
    if origin is float and isinstance(record, str) and record in _INFINITIES:
        return _INFINITIES[record]
    if origin is float and type(record) in (int, float) and abs(record) < 1.8e308 and record == record:
        return float(record)
    if origin in (str, int, bool) and type(record) is origin:
        return record
    wanted = " or ".join(map(repr, arguments)) if origin is Literal else _WORDS.get(origin, "an object")
    raise InputError(f"{place} must be {wanted}; it is {repr(record)[:60]}.")


def _instance(kind: Any, record: dict[str, Any], place: str) -> Any:
    hints, names = get_type_hints(kind), [part.name for part in fields(kind)]
    for name in names:
        if name not in record:
            raise InputError(f"{place} lacks the entry {name!r}.")
    for name in record.keys() - names:
        raise InputError(f"{place} has the unknown entry {name[:60]!r}.")
    return kind(**{name: from_record(hints[name], part, f"{place}.{name}") for name, part in record.items()})
