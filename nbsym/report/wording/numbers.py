"""Numbers as a reader wants them: no more digits than the data support."""

import math
from collections.abc import Iterable
from numbers import Integral

from nbsym.report.summary import Estimate, Rounded

_MOST_DECIMALS = 8  # beyond these a number is written with an exponent
_LARGEST_IN_FULL = 1e15


def number(value: float) -> str:
    """Four significant digits, but never fewer than the digits before the point and one after it."""
    if isinstance(value, Integral):
        return str(int(value))
    if math.isnan(value):
        return "undefined"
    if isinstance(value, Rounded):
        return exact(value.shown)
    if 1000 <= abs(value) < _LARGEST_IN_FULL:
        return f"{value:.1f}".removesuffix(".0")
    return f"{value + 0.0:.4g}"  # adding zero turns -0 into 0


def exact(value: float, separator: str = "") -> str:
    """Every digit, as for a cut that readers will apply; `separator` goes between the thousands."""
    return format(float(value) + 0.0, separator).removesuffix(".0")


def percent(share: float, decimals: int = 0) -> str:
    """A share as "62%". It has two digits at least, and is 0% or 100% only if it is exactly so."""
    if not math.isfinite(share):
        return number(share)
    decimals = max(decimals, _decimals_for(100 * share) if abs(share) > 1e-5 else 0)
    text = _rounded(100 * share, decimals, (0, 100))
    return (text.rstrip("0").removesuffix(".") if "." in text and "e" not in text else text) + "%"


def people(count: float) -> Rounded:
    """An expected number of people, which prints whole unless that would make it none."""
    return Rounded(count, float(_rounded(count, 0, (0,))) if math.isfinite(count) else count)


def trade_off(r: float) -> str:
    """What a cost-benefit ratio means in the clinic."""
    if 0.95 < r < 1.05:
        return "a missed case is as bad as a needless work-up"
    if r < 1:
        return f"a missed case is as bad as {_two_digits(1 / r)} needless work-ups"
    return f"a needless work-up is as bad as {_two_digits(r)} missed cases"


def _two_digits(value: float) -> str:
    return exact(round(value, _decimals_for(value)), ",") if math.isfinite(value) else number(value)


def level_name(level: float) -> str:
    """0.95 as "95%", and 0.975 as "97.5%"."""
    return f"{100 * level:.10g}%"


def p_value(p: float) -> str:
    """As "p = 0.03". One too small to matter is "p < 0.001", never 0."""
    if p < 0.001:
        return "p < 0.001"
    return f"p = {_rounded(p, 2 if p >= 0.01 else 3, (0.05, 1))}"


def has_interval(estimate: Estimate) -> bool:
    return not math.isnan(estimate.value) and not (math.isnan(estimate.low) and math.isnan(estimate.high))


def estimate_parts(estimate: Estimate) -> tuple[str, str, str]:
    """The value and its interval's ends, rounded to two digits of the interval's width.

    No end is rounded to 0 or 1 (100%), so the printed interval leaves those out just when the exact one does.
    """
    scale, landmarks = (100, (0, 100)) if estimate.percent else (1, (0, 1))
    value, low, high = (scale * float(part) for part in (estimate.value, estimate.low, estimate.high))
    # A ratio's interval is lopsided or unbounded, and its shorter arm then needs the digits.
    arms = [2 * arm for arm in (value - low, high - value) if 0 < arm < math.inf]
    width = high - low
    if estimate.percent:
        width *= 2  # a tenth of a point is worth printing only in an interval under five points wide
    elif arms:
        width = max(min(arms), width / 10 if width < math.inf else 0)
    if 1e-12 * abs(value) < width < math.inf:
        decimals = _decimals_for(width)
        if not estimate.percent and width / 5 < abs(value) < math.inf and _decimals_for(value) > decimals:
            decimals += 1  # 8.6, not 9
    elif estimate.percent:
        decimals = 0
    else:
        return number(value), number(low), number(high)

    def shown(part: float, marks: Iterable[float]) -> str:
        return _rounded(part, 0 if estimate.percent and round(part, 9) in landmarks else decimals, marks)

    # The value may well be any that is inside.
    outside = [mark for mark in landmarks if not low < mark < high]
    return shown(value, outside), shown(low, landmarks), shown(high, landmarks)


def without_interval(estimate: Estimate, unit: str = "%") -> str:
    """The value, with the digits that it has beside its interval. `unit` follows a percentage."""
    value = estimate_parts(estimate)[0]
    if estimate.percent and math.isfinite(estimate.value):
        return value + (unit.removesuffix("s") if value == "1" else unit)
    return value


def with_interval(estimate: Estimate, level: float | None = None, unit: str = "%") -> str:
    """As "75% (53 to 84)", or with a `level` "75% (95% interval 53 to 84)"."""
    value, (_, low, high) = without_interval(estimate, unit), estimate_parts(estimate)
    if not has_interval(estimate):
        return value
    return f"{value} ({'' if level is None else f'{level_name(level)} interval '}{low} to {high})"


def _decimals_for(size: float) -> int:
    """The decimals that show two digits of `size`."""
    return max(0, 1 - math.floor(math.log10(abs(size))))


def _rounded(value: float, decimals: int, landmarks: Iterable[float]) -> str:
    """With further decimals where it would otherwise land on a landmark that it is not at."""
    if not abs(value) < _LARGEST_IN_FULL:
        return number(value)
    apart = [mark for mark in landmarks if abs(value - mark) > 10.0 ** -(decimals + 9)]
    for shown in range(decimals, _MOST_DECIMALS + 1):
        if round(value, shown) not in apart:
            return f"{round(value, shown) + 0.0:.{shown}f}"
    return number(value)
