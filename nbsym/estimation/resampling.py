"""The bootstrap: choose the cuts again in each resample, and try them on the subjects that it left out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nbsym.estimation import streams
from nbsym.estimation.arrays import Flags, Floats, Groups, Integers
from nbsym.estimation.bags import Bags
from nbsym.estimation.grouping import edges, sizes_of, values_of_stage
from nbsym.estimation.rules import Search
from nbsym.estimation.setting import Setting
from nbsym.kernels.blocks import on_threads

DRAWS_IN_A_BLOCK = 1 << 17
MOST_RESAMPLES_IN_A_BLOCK = 500
ONE_THREAD_FROM = 500_000  # subjects; each thread holds a few arrays of that length

Advance = Callable[[int], None]


@dataclass(frozen=True)
class Resamples:
    cuts: Floats  # (resamples, cuts)
    higher: Flags
    rho: Floats
    in_bag: Floats  # tau, (resamples, results, k)
    out_of_bag: Floats  # a column is NaN where the resample drew every subject of that stage

    @property
    def validated(self) -> Floats:
        """The mean out-of-bag tau. A stage that was never left out has only its in-bag rates to go by."""
        seen = ~np.isnan(self.out_of_bag[:, 0])
        mean = np.nansum(self.out_of_bag, axis=0) / np.maximum(seen.sum(axis=0), 1)
        return np.where(seen.any(axis=0), mean, self.in_bag.mean(axis=0))


def ranks_by_stage(values: Floats, codes: Integers, stages: int) -> list[Integers]:
    """Each subject's place in its stage's sorted group, in the order of the rows."""
    ranks: list[Integers] = []
    for stage in range(stages):
        group = values_of_stage(values, codes, stage)
        order = np.argsort(group[~np.isnan(group)])
        ranks.append(np.empty_like(order))
        ranks[-1][order] = np.arange(len(order))
    return ranks


def resample(
    search: Search,
    groups: Groups,
    ranks: list[Integers],
    setting: Setting,
    *,
    at_cut: str,
    count: int,
    seed: int,
    threads: int | None = None,
    advance: Advance | None = None,
) -> Resamples:
    """Resample within each stage. The draws depend on the seed and the stage sizes alone."""
    sizes = sizes_of(groups)
    most = int(np.clip(DRAWS_IN_A_BLOCK // sizes.sum(), 1, MOST_RESAMPLES_IN_A_BLOCK))
    block_sizes = [len(block) for block in np.array_split(range(count), -(-count // most))]

    def run(block: int) -> tuple[Floats, Flags, Floats, Floats, Floats]:
        rng = np.random.default_rng([seed, streams.RESAMPLES, block])
        bags = [Bags.draw(rng, rank, block_sizes[block]) for rank in ranks]
        rho = setting.plausible_rho(rng, block_sizes[block])
        cuts, higher = search.refit(bags, rho)
        bounds = np.moveaxis(edges(groups, cuts, higher, at_cut), -1, 0)
        drawn = [bag.drawn_below(below) for bag, below in zip(bags, bounds, strict=True)]
        left_out = [bag.left_out_below(below) for bag, below in zip(bags, bounds, strict=True)]
        return cuts, higher, rho, _rates(drawn), _rates(left_out)

    finished = []
    for outcome in on_threads(run, range(len(block_sizes)), 1 if sizes.sum() >= ONE_THREAD_FROM else threads):
        finished.append(outcome)
        if advance:
            advance(len(outcome[0]))
    return Resamples(*map(np.concatenate, zip(*finished, strict=True)))


def _rates(running_counts: list[Integers]) -> Floats:
    counts = np.abs(np.diff(np.stack(running_counts, axis=-1), axis=1))
    with np.errstate(invalid="ignore"):
        return counts / counts.sum(axis=1, keepdims=True)
