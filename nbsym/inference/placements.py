"""The chance that one subject from each stage comes out in order, from sorted values and in linear time.

A run of j tied values counts 1/j!.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap
from math import factorial

import numpy as np

from nbsym.data.arrays import Floats, Groups, Integers
from nbsym.data.sorting import THREADS_PAY_FROM
from nbsym.kernels.threads import on_threads
from nbsym.rules.grouping import runs_of

_PIECE = 1 << 14


@dataclass(frozen=True)
class Placements:
    """For each distinct value of one stage, the volume given that the stage's subject has that value."""

    values: Floats
    shares: Floats  # of the stage's subjects with each value
    volumes: Floats
    size: int


def placements(groups: Groups) -> list[Placements]:
    values, shares = [], []
    for group in groups:
        if (group[1:] == group[:-1]).any():
            levels, ends = runs_of(group)
            values.append(levels)
            shares.append(np.diff(ends, prepend=0) / len(group))
        else:
            values.append(group)
            shares.append(np.broadcast_to(1 / len(group), len(group)))
    return weighted_placements(values, shares, [len(group) for group in groups])


def weighted_placements(values: list[Floats], shares: list[Floats], sizes: list[int]) -> list[Placements]:
    """The same from each stage's distinct values, ascending, and the share of its subjects at each."""
    links = list(starmap(_link, pairwise(values)))
    from_below = _chains(shares, [(under, (later, earlier)) for under, _, earlier, later in links])
    from_above = _chains(
        [share[::-1] for share in shares[::-1]],
        [
            (over[::-1], (len(over) - 1 - earlier, len(under) - 1 - later))
            for under, over, earlier, later in links[::-1]
        ],
    )[::-1]
    found = []
    for size, levels, share, lower, upper in zip(sizes, values, shares, from_below, from_above, strict=True):
        volumes = np.zeros(len(levels))
        for tied_below, below in enumerate(lower):
            for tied_above, above in enumerate(upper):
                volumes += below * above[::-1] / factorial(tied_below + tied_above + 1)
        found.append(Placements(levels, share, volumes, size))
    return found


def _link(earlier: Floats, later: Floats) -> tuple[Integers, Integers, Integers, Integers]:
    """The earlier values under each later one, the later ones over each earlier one, and the places of ties."""
    under, tied = np.empty(len(later), dtype=np.int32), np.empty(len(later), dtype=bool)

    def place(start: int) -> None:
        """Both are sorted, so a piece of one needs only a piece of the other, which stays in the cache."""
        piece = slice(start, start + _PIECE)
        low, high = np.searchsorted(earlier, later[piece][[0, -1]])
        under[piece] = low + np.searchsorted(earlier[low:high], later[piece])
        tied[piece] = earlier.take(under[piece], mode="clip") == later[piece]

    list(on_threads(place, range(0, len(later), _PIECE), None if len(later) >= THREADS_PAY_FROM else 1))
    tied_later = np.flatnonzero(tied)
    over = len(later) - np.cumsum(np.bincount(under, minlength=len(earlier) + 1)[:-1], dtype=np.int32)
    return under, over, under[tied_later], tied_later


def _chains(
    shares: list[Floats], links: list[tuple[Integers, tuple[Integers, Integers]]]
) -> list[list[Floats]]:
    """For each stage and value, the weight of orderings of the stages before it that end in j ties with it.

    Leading axes of the shares are for several samples at once.
    """
    chains: list[list[Floats]] = [[np.broadcast_to(1.0, shares[0].shape)]]
    for share, (passed, (here, before)) in zip(shares, links, strict=False):
        running = np.zeros((*share.shape[:-1], share.shape[-1] + 1))
        for ties, chain in enumerate(chains[-1]):
            running[..., 1:] += chain / factorial(ties + 1) if ties else chain
        running[..., 1:] *= share
        following = [np.cumsum(running, axis=-1, out=running).take(passed, axis=-1)]
        for chain in chains[-1] if len(here) else ():
            following.append(np.zeros(following[0].shape))
            following[-1][..., here] = chain[..., before] * share[..., before]
        chains.append(following)
    return chains


def volume(groups: Groups) -> tuple[float, float]:
    """The estimate and its DeLong-type standard error, which is NaN if a stage has one subject."""
    return volume_from(placements(groups))


def volume_from(stages: list[Placements]) -> tuple[float, float]:
    estimate = min(float(np.sum(stages[0].volumes * stages[0].shares)), 1.0)
    variance = sum(
        float(np.sum((stage.volumes - estimate) ** 2 * stage.shares)) / (stage.size - 1 or np.nan)
        for stage in stages
    )
    return estimate, float(np.sqrt(variance))


def weighted_volumes(groups: Groups, batches: Iterable[Floats]) -> Iterator[Floats]:
    """The volume under each row of weights in each batch, whose columns are the groups' values in turn."""
    values, ends = zip(*map(runs_of, groups), strict=True)
    links = [(under, (later, earlier)) for under, _, earlier, later in starmap(_link, pairwise(values))]
    stops = np.cumsum([len(group) for group in groups[:-1]])
    for batch in batches:
        shares = [
            np.add.reduceat(weights, np.append(0, end[:-1]), axis=1) if len(end) < end[-1] else weights
            for weights, end in zip(np.split(batch, stops, axis=1), ends, strict=True)
        ]
        ordered = sum(chain / factorial(ties + 1) for ties, chain in enumerate(_chains(shares, links)[-1]))
        yield (ordered * shares[-1]).sum(axis=1) / np.prod([part.sum(axis=1) for part in shares], axis=0)
