"""Resamplers give batches of row weights, to each of which a rule is fitted again."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, cached_property
from threading import Lock
from typing import Any, ClassVar, Protocol

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.kernels.threads import on_threads
from nbsym.rules.refits import Refits, Refitter, Resamples

FOLDS = 5
WEIGHTS_IN_A_BATCH = 1 << 18
MOST_RESAMPLES_IN_A_BATCH = 500
ONE_THREAD_FROM = 500_000  # subjects; each thread holds a few arrays of that length
_LIMITING_BLAS = Lock()

Advance = Callable[[int], None]


class Resampler(Protocol):
    stream: ClassVar[int]  # so that no two resamplers share random numbers

    @property
    def cohort(self) -> Cohort: ...

    @property
    def step(self) -> int:
        """The number of resamples that belong together."""
        ...

    def draw(self, rng: np.random.Generator, count: int) -> Resamples: ...


@dataclass(frozen=True)
class Folds:
    """Repeated cross-validation, stratified by stage. Under clustering, folds hold out whole clusters."""

    cohort: Cohort
    setting: Setting
    stream: ClassVar[int] = 0

    @cached_property
    def _clusters(self) -> tuple[Integers, Integers] | None:
        """Each subject's cluster, and each cluster's kind: its survey stratum and its mean stage."""
        design = self.cohort.design
        if design is None or not design.clustered:
            return None
        numbers, clusters = np.unique(design.clusters, return_inverse=True)
        stages = (np.bincount(clusters, self.cohort.codes) / np.bincount(clusters)).round().astype(int)
        return clusters, np.unique(design.strata[numbers] * self.cohort.k + stages, return_inverse=True)[1]

    @property
    def step(self) -> int:
        return int(np.clip(len(self._clusters[1]) if self._clusters else len(self.cohort), 2, FOLDS))

    def draw(self, rng: np.random.Generator, count: int) -> Resamples:
        repeats = -(-count // self.step)
        folds = (
            self._by_cluster(rng, repeats, *self._clusters)
            if self._clusters
            else self._by_stage(rng, repeats)
        )
        each_out = folds[:, None] != np.arange(self.step, dtype=np.int8)[:, None]
        kept = each_out.reshape(-1, len(self.cohort))[:count]
        weights = kept if self.cohort.weights is None else kept * self.cohort.weights
        if self._clusters or self.cohort.sizes.min() == 1:
            _restore_empty_stages(weights, self.cohort)
        return Resamples(weights, self.setting.rho)

    def _by_stage(self, rng: np.random.Generator, repeats: int) -> Integers:
        """Dealt out in turn, and then shuffled within each stage."""
        folds = np.tile(np.arange(len(self.cohort)) % self.step, (repeats, 1))  # NumPy shuffles int64 fastest
        for stage in np.split(folds, np.cumsum(self.cohort.sizes)[:-1], axis=1):
            rng.permuted(stage, axis=1, out=stage)
        return folds.astype(np.int8).take(self._places_by_stage, axis=1)

    @cached_property
    def _places_by_stage(self) -> Integers:
        places = np.empty(len(self.cohort), dtype=np.intp)
        places[np.argsort(self.cohort.codes, kind="stable")] = np.arange(len(places))
        return places

    def _by_cluster(
        self, rng: np.random.Generator, repeats: int, clusters: Integers, kinds: Integers
    ) -> Integers:
        """Shuffled with each kind kept together, and then dealt out in turn."""
        places = rng.permuted(np.tile(np.arange(kinds.max() + 1), (repeats, 1)), axis=1)[:, kinds]
        ranks = np.argsort(np.argsort(places + rng.random(places.shape), axis=1), axis=1)
        return (ranks % self.step).astype(np.int8).take(clusters, axis=1)


class ReplicateWeights:
    """Subjects drawn within stage or, under a design, Rao and Wu's: n - 1 of each stratum's n clusters."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, design = cohort, cohort.design
        strata = cohort.codes if design is None else design.strata
        sizes = np.bincount(strata)
        draws = sizes if design is None else np.maximum(sizes - 1, 1)
        # With the units in order of stratum: each draw's first unit and its choices, and each subject's unit.
        self._starts, self._choices = np.repeat(np.cumsum(sizes) - sizes, draws), np.repeat(sizes, draws)
        self._units, self._scales = np.argsort(np.argsort(strata, kind="stable")), (sizes / draws)[strata]
        self._width = len(strata)
        if design is not None:
            self._units, self._scales = (
                self._units[design.clusters],
                self._scales[design.clusters] * design.weights,
            )

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        drawn = (rng.random((count, len(self._starts))) * self._choices).astype(np.intp) + self._starts
        drawn += np.arange(count)[:, None] * self._width
        times = np.bincount(drawn.ravel(), minlength=count * self._width).reshape(count, self._width)
        weights = times.astype(np.float64).take(self._units, axis=1)
        weights *= self._scales
        if self.cohort.design is not None:
            _restore_empty_stages(weights, self.cohort)
        return weights


class Bootstrap:
    """Replicate weights, with prevalences that another sample could have given."""

    stream: ClassVar[int] = 1
    step: ClassVar[int] = 1

    def __init__(self, cohort: Cohort, setting: Setting) -> None:
        self.cohort, self.setting, self._weights = cohort, setting, ReplicateWeights(cohort)

    def draw(self, rng: np.random.Generator, count: int) -> Resamples:
        weights, rho, subjects = (
            self._weights.draw(rng, count),
            self.setting.rho,
            self.setting.subjects_behind_rho,
        )
        if subjects is None:
            return Resamples(weights, rho)
        if self.cohort.design is None:
            return Resamples(weights, rng.dirichlet(rho * subjects, count))
        moved = rho * _stage_totals(weights, self.cohort) / self.cohort.totals
        return Resamples(weights, moved / moved.sum(axis=1, keepdims=True))


def _stage_totals(weights: Flags | Floats, cohort: Cohort) -> Floats:
    return weights @ np.eye(cohort.k).take(cohort.codes, axis=0)


def _restore_empty_stages(weights: Flags | Floats, cohort: Cohort) -> None:
    """Nothing can be fitted without a stage, so a resample that lacks one gets all of it back."""
    for resample, stage in np.argwhere(_stage_totals(weights, cohort) == 0):
        members = cohort.codes == stage
        weights[resample, members] = 1 if cohort.weights is None else cohort.weights[members]


@contextmanager
def _blas_on_one_thread() -> Iterator[None]:
    """Its own threads would compete with the batches'. The limit is the process's, so one caller at a time sets it."""
    with ExitStack() as stack:
        if _LIMITING_BLAS.acquire(blocking=False):
            stack.callback(_LIMITING_BLAS.release)
            stack.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        yield


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@dataclass(frozen=True)
class Plan:
    """How much to resample. The draws depend on the seed and the subjects alone, so rules share them."""

    resamples: int = 0  # fits
    seed: int = 0
    threads: int | None = None

    def refits(self, refitter: Refitter, resampler: Resampler, advance: Advance | None = None) -> Refits:
        subjects, step = len(resampler.cohort), resampler.step
        most = int(np.clip(WEIGHTS_IN_A_BATCH // subjects, 1, MOST_RESAMPLES_IN_A_BATCH))
        size = max(most // step, 1) * step

        def batch(start: int) -> Refits:
            rng = np.random.default_rng([self.seed, resampler.stream, start])
            drawn = resampler.draw(rng, min(size, self.resamples - start))
            if most >= step:
                return refitter(drawn)
            return Refits.joined([refitter(Resamples(row[None], drawn.rho)) for row in drawn.weights])

        finished = []
        threads = 1 if subjects >= ONE_THREAD_FROM else self.threads
        starts = range(0, self.resamples, size)
        with _blas_on_one_thread() if len(starts) > 2 and threads != 1 else nullcontext():
            for refits in on_threads(batch, starts, threads):
                finished.append(refits)
                if advance:
                    advance(len(refits.train))
        return Refits.joined(finished)
