"""Options that take one item or several. The symbolic calls use this too, so it loads no NumPy."""

from collections.abc import Iterable
from typing import Any


def one_or_many(given: Any) -> list[Any]:
    """An option that takes one item or several, as a list. A text is one item, and None is none."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]
