"""What labels such as "<10", "10 to <15" and "(15, 20]" say about a table's strata."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import inf
from typing import NamedTuple

from nbsym.data.spelling import folded

_NUMBER = r"-?(?:inf|0[.,]\d+|\d+(?:[.,](?!\d{3}\b)\d+)?)"  # not 1,000 or 1.000, which read either way
_RANGE = re.compile(
    rf"(?P<opening>[<>]=?|[≤≥(\[])? ?(?P<first>{_NUMBER})"
    rf"(?: ?(?:-|–|to|, ) ?(?P<before><=?|≤)? ?(?P<second>{_NUMBER})(?P<closing>[)\]])?| ?\+)?"
)


class _Range(NamedTuple):
    low: float
    low_is_outside: bool
    high: float
    high_is_outside: bool


def _read(label: str) -> _Range | None:
    if not (found := _RANGE.fullmatch(folded(label))):
        return None
    first, second = (
        float(text.replace(",", ".")) for text in (found["first"], found["second"] or found["first"])
    )
    if found["opening"] in ("<", "<=", "≤"):
        return _Range(-inf, False, first, found["opening"] == "<")
    return _Range(
        first, found["opening"] in (">", "("), second, found["before"] == "<" or found["closing"] == ")"
    )


def _ranges(labels: Sequence[str]) -> list[_Range] | None:
    ranges = [found for label in labels if (found := _read(label))]
    return ranges if len({found[:2] for found in ranges}) == len(labels) else None


def rising_order(labels: Sequence[str]) -> list[int]:
    """As written, unless every label is a number or a range of numbers."""
    written, ranges = list(range(len(labels))), _ranges(labels)
    return sorted(written, key=ranges.__getitem__) if ranges else written


@lru_cache(maxsize=32)  # it is asked once for each cut
def cut_sides(labels: tuple[str, ...]) -> list[tuple[str, str]] | None:
    """The values below and above each cut between rising labels, unless "10-15", "15-20" leaves 15 in doubt."""
    sides = []
    for below, above in pairwise(_ranges(labels) or ()):
        if below.high > above.low or (
            below.high == above.low and not (below.high_is_outside or above.low_is_outside)
        ):
            return None
        under, over = ("<=", ">") if above.low_is_outside else ("<", ">=")
        sides.append((f"{under} {above.low:.15g}", f"{over} {above.low:.15g}"))
    return sides or None
