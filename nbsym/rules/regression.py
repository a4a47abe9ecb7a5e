"""Proportional-odds regression, for many weightings of the same subjects at once. For two stages it is logistic.

The log odds of stage j or later are intercept[j] + x . slopes. The chance of a middle stage d factors as

    expit(a) - expit(b) = expit(a) * expit(-b) * (1 - exp(b - a)),

where a and b are the log odds at the boundaries below and above it, and b - a depends on the intercepts alone. So the
likelihood is that of one logistic regression, with a row for each boundary that a subject's stage touches, times a
term for each middle stage. Every Newton step is then two matrix products for the whole batch.

Sums over the subjects use `np.dot`: where the result is small, `@` keeps other threads waiting.
"""

import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers

RIDGE = 1e-10  # on standardised slopes: far below the data's say, yet slopes stay finite where stages are separated
# Newton's method ends on a step this small, which leaves an error of about its square.
_LAST_STEP, _LAST_STEP_IN_A_RESAMPLE = 1e-6, 1e-3
_ROUNDING = 1e-13  # in the mean log likelihood
_MOST_STEPS = 100
_LARGEST_PRODUCTS = 1 << 23  # floats
_ROWS_IN_CACHE = 4096


class _Batch(NamedTuple):
    """Weightings of the subjects, each of which sums to 1."""

    rows: Floats  # the weight of each row of the logistic regression
    middle: Floats  # that of each middle stage

    def only(self, some: Flags | Integers) -> "_Batch":
        return _Batch(self.rows[some], self.middle[some])


class OrdinalModel:
    """`covariates` is (terms, subjects). Parameters are k - 1 intercepts, then the slopes.

    An `offset` is added to each subject's log odds, with no slope of its own.
    """

    def __init__(
        self,
        covariates: Floats,
        codes: Integers,
        k: int,
        weights: Floats | None,
        *,
        offset: Floats | None = None,
        ridge: float = RIDGE,
    ) -> None:
        self._boundaries, size = k - 1, k - 1 + len(covariates)
        self._weights = np.ones(len(codes)) if weights is None else weights
        shares = self._weights / self._weights.sum()
        self._means = covariates @ shares
        centred = covariates - self._means[:, None]
        self._scales = np.sqrt(centred**2 @ shares)
        self._scales[np.ptp(covariates, axis=1) == 0] = np.inf  # so that a constant gets the slope 0
        # A row for each subject, at the boundary below their stage if it has one; then the middle stages' other rows.
        self._twice = np.flatnonzero((codes > 0) & (codes < k - 1))
        touched = np.append(np.maximum(codes - 1, 0), codes[self._twice]) == np.arange(k - 1)[:, None]
        signs = np.append(np.where(codes > 0, 1.0, -1.0), np.full(len(self._twice), -1.0))
        self._design = np.vstack([touched, self._by_row(centred / self._scales[:, None])])
        self._design *= signs
        self._offset = None if offset is None else signs * self._by_row(offset)
        self._middle_stages = (codes[self._twice, None] == np.arange(1, k - 1)).astype(np.float64)
        self._totals = np.bincount(codes, self._weights, k)
        self._gaps = -np.diff(np.eye(size)[: k - 1], axis=0)  # each middle stage's a - b
        self._ridge = ridge * (np.arange(size) >= k - 1)

    @cached_property
    def parameters(self) -> Floats:
        """Those of all the subjects, for standardised covariates."""
        later, earlier = np.cumsum(self._totals[::-1])[-2::-1], np.cumsum(self._totals)[:-1]
        without_slopes = np.append(np.log(later) - np.log(earlier), np.zeros(len(self._means)))
        return self._whole_maximum(without_slopes, _LAST_STEP)

    @property
    def separated(self) -> bool:
        """Whether the covariates tell some stages apart without error, so that only the ridge holds a slope back."""
        stiffer = copy.copy(self)
        stiffer._ridge = 100 * self._ridge
        moved = stiffer._whole_maximum(self.parameters, _LAST_STEP_IN_A_RESAMPLE) - self.parameters
        return bool(np.abs(moved @ self._design).max() > 1)

    def refit(self, weights: Floats | Flags) -> Floats:
        """The parameters for each row of `weights`. A maximum is unique, so its start leaks nothing into it."""
        batch, start = self._batch(weights), np.tile(self.parameters, (len(weights), 1))
        height, chances = self._likelihood(start[:1], batch)
        # The weightings are alike, so for a first step the information of all the subjects will do.
        step: Any = np.linalg.solve(self._whole_information, self._gradient(start, chances, batch).T).T
        return self._maximum(*self._uphill(start, step, height, batch), batch, _LAST_STEP_IN_A_RESAMPLE)

    def unscaled(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The intercepts and the slopes in the covariates' own units."""
        slopes = parameters[..., self._boundaries :] / self._scales
        return parameters[..., : self._boundaries] - (slopes @ self._means)[..., None], slopes

    def _by_row(self, by_subject: Any) -> Any:
        return np.concatenate([by_subject, by_subject.take(self._twice, axis=-1)], axis=-1)

    def _batch(self, weights: Floats | Flags) -> _Batch:
        rows = self._by_row(weights).astype(np.float64, copy=False)
        scale = 1 / rows[:, : weights.shape[1]].sum(axis=1, keepdims=True)
        rows *= scale
        return _Batch(rows, np.dot(rows[:, weights.shape[1] :], self._middle_stages))

    @cached_property
    def _whole_information(self) -> Floats:
        found, batch = self.parameters[None], self._batch(self._weights[None])
        return self._information(found, self._likelihood(found, batch)[1], batch)[0]

    def _whole_maximum(self, start: Floats, last_step: float) -> Floats:
        batch = self._batch(self._weights[None])
        return self._maximum(start[None], *self._likelihood(start[None], batch), batch, last_step)[0]

    def _maximum(
        self, start: Floats, height: Floats, chances: Floats, batch: _Batch, last_step: float
    ) -> Floats:
        """By Newton's method, from parameters with their `_likelihood`."""
        found, active = start.copy(), np.arange(len(start))
        for _ in range(_MOST_STEPS):
            here = found[active]
            gradient = self._gradient(here, chances, batch)
            information = self._information(here, chances, batch)
            step: Any = np.linalg.solve(information, gradient[..., None])[..., 0]
            found[active] += step
            going = np.abs(step).max(axis=1) > last_step
            if not going.any():
                break
            if not going.all():
                active, here, step, height = (part[going] for part in (active, here, step, height))
                batch = batch.only(going)
            found[active], height, chances = self._uphill(here, step, height, batch)
        return found

    @np.errstate(all="ignore")  # crossed intercepts give NaN, which is never uphill
    def _likelihood(self, parameters: Floats, batch: _Batch) -> tuple[Floats, Floats]:
        """The log likelihood, and the chance of each row."""
        inverse = -parameters @ self._design
        if self._offset is not None:
            inverse -= self._offset
        np.exp(np.minimum(inverse, 700, out=inverse), out=inverse)
        inverse += 1
        height = (batch.middle * np.log(-np.expm1(-parameters @ self._gaps.T))).sum(axis=1)
        height -= np.vecdot(batch.rows, np.log(inverse)) + parameters**2 @ self._ridge / 2
        return height, np.reciprocal(inverse, out=inverse)

    @np.errstate(over="ignore")
    def _gradient(self, parameters: Floats, chances: Floats, batch: _Batch) -> Floats:
        pull = batch.middle / np.expm1(parameters @ self._gaps.T)
        residuals = batch.rows * (1 - chances)
        return np.dot(residuals, self._design.T) + pull @ self._gaps - self._ridge * parameters

    @np.errstate(over="ignore")
    def _information(self, parameters: Floats, chances: Floats, batch: _Batch) -> Floats:
        pull = 1 / np.expm1(parameters @ self._gaps.T)
        information = self._weighted_squares((1 - chances) * chances * batch.rows)
        information += (self._gaps.T * (batch.middle * pull * (1 + pull))[:, None]) @ self._gaps
        return information + np.diag(np.maximum(self._ridge, RIDGE / 1000))

    def _weighted_squares(self, weights: Floats) -> Floats:
        """The design times its transpose, under each row of weights."""
        size, rows = self._design.shape
        squares = np.zeros((len(weights), size, size))
        if 2 * len(weights) >= size and rows * size * (size + 1) // 2 <= _LARGEST_PRODUCTS:
            first, second = np.triu_indices(size)
            squares[:, first, second] = squares[:, second, first] = np.dot(weights, self._products.T)
            return squares
        for start in range(0, rows, _ROWS_IN_CACHE):
            part = slice(start, start + _ROWS_IN_CACHE)
            for square, roots in zip(squares, np.sqrt(weights[:, part]), strict=True):
                scaled = self._design[:, part] * roots
                square += np.dot(scaled, scaled.T)
        return squares

    @cached_property
    def _products(self) -> Floats:
        """Of each pair of the design's variables."""
        return np.vstack([variable * self._design[at:] for at, variable in enumerate(self._design)])

    def _uphill(
        self, here: Floats, step: Floats, height: Floats, batch: _Batch
    ) -> tuple[Floats, Floats, Floats]:
        """Where each step leads once it has been halved until it gains, with `_likelihood` there."""
        reached, chances = self._likelihood(here + step, batch)
        for _ in range(_MOST_STEPS):
            if not len(lost := np.flatnonzero(~(reached >= height - _ROUNDING))):
                break
            step[lost] /= 2
            reached[lost], chances[lost] = self._likelihood(here[lost] + step[lost], batch.only(lost))
        return here + step, reached, chances
