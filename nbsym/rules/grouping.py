"""A marker's values by stage, and how cuts classify them."""

from collections.abc import Sequence

import numpy as np

from nbsym.data.arrays import Counts, Flags, Floats, Groups, Integers


def sizes_of(groups: Groups) -> Integers:
    return np.array([len(group) for group in groups])


def running_totals(weights: Groups) -> list[Floats]:
    """For each stage, the weight of its lowest 0, 1, 2... subjects."""
    return [np.append(0, np.cumsum(part)) for part in weights]


def effective_size(weights: Floats) -> float:
    """Kish's: the number of subjects of equal weight whose mean is as precise."""
    shares = weights / weights.sum()
    return float(1 / (shares @ shares))


def runs_of(group: Floats) -> tuple[Floats, Integers]:
    """The distinct values of a sorted array, and how many values lie at or below each."""
    ends = np.append(np.flatnonzero(group[1:] != group[:-1]), len(group) - 1) if len(group) else np.arange(0)
    return group[ends], ends + 1


def ties_go_low(higher: Flags, at_cut: str) -> Flags:
    """Whether a value equal to a cut joins the values below it."""
    return higher == (at_cut == "milder")


def ties_go_high(higher: bool, at_cut: str) -> bool:
    """The opposite, for one direction."""
    return not ties_go_low(np.array(higher), at_cut)


def cut_between(left: Floats, right: Floats, low: Flags) -> Floats:
    """A cut that parts two neighbouring values, midway where floats allow. NaN means no neighbour."""
    with np.errstate(all="ignore"):
        largest = np.finfo(np.float64).max
        middle = left / 2 + right / 2
        middle = np.where(np.isinf(right), np.minimum(left + np.maximum(np.abs(left), 1), largest), middle)
        middle = np.where(np.isinf(left), np.maximum(right - np.maximum(np.abs(right), 1), -largest), middle)
        middle = np.where(np.isinf(left) & np.isinf(right), 0.0, middle)
    middle = np.where(low, np.where(middle < right, middle, left), np.where(middle > left, middle, right))
    return np.where(np.isnan(right), np.inf, np.where(np.isnan(left), -np.inf, middle))


@np.errstate(over="ignore")  # a cut may be the lowest float
def edges(groups: Groups, cuts: Floats, higher: Flags, at_cut: str) -> Integers:
    """Where each result begins and ends in each sorted group: (problems, results + 1, k).

    An infinite cut lies beyond every value, infinite ones too.
    """
    bounds = with_ends(cuts, higher)
    limits = np.where(ties_go_low(higher, at_cut)[:, None], bounds, np.nextafter(bounds, -np.inf))
    below = np.stack([np.searchsorted(group, limits, side="right") for group in groups], axis=-1)
    below[bounds == -np.inf] = 0
    below[bounds == np.inf] = sizes_of(groups)
    return below


def tabulate(bounds: Integers, running: Sequence[Floats] | None = None) -> Counts:
    """(problems, results, k): the subjects between the `edges` or, given `running_totals`, their weight."""
    if running is None:
        return np.abs(np.diff(bounds, axis=1))
    below = [totals[bounds[..., stage]] for stage, totals in enumerate(running)]
    return np.abs(np.diff(np.stack(below, axis=-1), axis=1))


def classify(values: Floats | Integers, cuts: Floats, higher: bool | Flags, at_cut: str) -> Integers:
    """Each subject's result. Leading axes, of all three arrays, are for several problems at once."""
    sign = np.where(higher, 1, -1)[..., None]
    passes = np.greater if at_cut == "milder" else np.greater_equal
    rising = values if np.all(higher) else sign * values
    results = np.zeros(values.shape, dtype=np.int16)
    for cut in np.moveaxis(sign * cuts, -1, 0)[..., None]:
        passed = passes(rising, cut)
        results += passed if np.isfinite(cut).all() else np.where(np.isfinite(cut), passed, cut < 0)
    return results


def with_ends(cuts: Floats, higher: bool | Flags) -> Floats:
    """The bounds of each result: the cuts between two infinities, from the healthy end."""
    healthy_end = np.where(higher, -np.inf, np.inf)[..., None]
    return np.concatenate([healthy_end, cuts, -healthy_end], axis=-1)


def possible_results(cuts: Floats, higher: bool) -> Flags:
    """Which results the cuts can give at all."""
    bounds = with_ends(cuts, higher)
    return bounds[1:] != bounds[:-1]


def negative_totals(
    groups: Groups, weights: Groups | None, cuts: Floats, higher: bool, at_cut: str
) -> tuple[Floats, Floats]:
    """The weight of each stage on the healthy side of each single cut, (cuts, k), and in all."""
    bounds = edges(groups, cuts[:, None], np.full(len(cuts), higher), at_cut)
    running = None if weights is None else running_totals(weights)
    negative, everyone = tabulate(bounds[:, :2], running)[:, 0], tabulate(bounds[:1, ::2], running)[0, 0]
    return negative.astype(np.float64), everyone.astype(np.float64)
