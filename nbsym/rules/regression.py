"""Proportional-odds regression, for many weightings of the same subjects at once. For two stages it is logistic.

The log odds of stage j or later are intercept[j] + x . slopes. The chance of a middle stage d factors as

    expit(a) - expit(b) = expit(a) * expit(-b) * (1 - exp(b - a)),

where a and b are the log odds at the boundaries below and above it, and b - a depends on the intercepts alone. So the
likelihood is that of one logistic regression, with a row for each boundary that a subject's stage touches, times a
term for each middle stage. Every Newton step is then two matrix products for the whole batch.
"""

import copy
from functools import cached_property
from typing import Any

import numpy as np

from nbsym.data.arrays import Flags, Floats, Integers

RIDGE = 1e-10  # on standardised slopes: far below the data's say, yet slopes stay finite where stages are separated
# Newton's method ends on a step this small, which leaves an error of about its square.
_LAST_STEP, _LAST_STEP_IN_A_RESAMPLE = 1e-6, 1e-3
_ROUNDING = 1e-13  # in the mean log likelihood
_MOST_STEPS = 100
_LARGEST_PRODUCTS = 1 << 23  # floats


class OrdinalModel:
    """`covariates` is (subjects, terms). Parameters are k - 1 intercepts, then the slopes."""

    def __init__(self, covariates: Floats, codes: Integers, k: int, weights: Floats | None) -> None:
        self.boundaries = k - 1
        self._weights = np.ones((1, len(codes))) if weights is None else weights[None]
        self.means = np.average(covariates, axis=0, weights=weights)
        self.scales = np.sqrt(np.average((covariates - self.means) ** 2, axis=0, weights=weights))
        self.scales[np.ptp(covariates, axis=0) == 0] = np.inf  # so that a constant gets the slope 0
        standard = (covariates - self.means) / self.scales
        above, below = np.flatnonzero(codes > 0), np.flatnonzero(codes < k - 1)
        self._subjects = np.concatenate([above, below])
        touched = np.concatenate([codes[above] - 1, codes[below]])
        signs = np.repeat([1.0, -1.0], [len(above), len(below)])
        self._rows = signs[:, None] * np.hstack([np.eye(k - 1)[touched], standard[self._subjects]])
        self._members = (codes[:, None] == np.arange(k)).astype(np.float64)
        self._gaps = -np.diff(np.eye(self._rows.shape[1])[: k - 1], axis=0)  # each middle stage's a - b
        self._ridge = RIDGE * (np.arange(self._rows.shape[1]) >= k - 1)

    @cached_property
    def parameters(self) -> Floats:
        """Those of all the subjects, for standardised covariates."""
        return self._maximum(self._weights, None, _LAST_STEP)[0]

    @property
    def separated(self) -> bool:
        """Whether the covariates tell some stages apart without error, so that only the ridge holds a slope back."""
        found, stiffer = self.parameters, copy.copy(self)
        stiffer._ridge = 100 * self._ridge
        moved = stiffer.refit(self._weights)[0] - found
        return bool(np.abs(self._rows @ moved).max() > 1)

    def refit(self, weights: Floats | Flags) -> Floats:
        """The parameters for each row of `weights`. A maximum is unique, so its start leaks nothing into it."""
        return self._maximum(weights, self.parameters, _LAST_STEP_IN_A_RESAMPLE)

    def _maximum(self, weights: Floats | Flags, start: Floats | None, last_step: float) -> Floats:
        weights = weights / weights.sum(axis=1, keepdims=True)
        totals = weights @ self._members
        found = self._without_slopes(totals) if start is None else np.tile(start, (len(weights), 1))
        active, weights, middle = np.arange(len(found)), weights.take(self._subjects, axis=1), totals[:, 1:-1]
        height, chances = self._likelihood(found[:1], weights, middle)  # all start alike
        for _ in range(_MOST_STEPS):
            here = found[active]
            gradient, information = self._derivatives(here, chances, weights, middle)
            step: Any = np.linalg.solve(information, gradient[..., None])[..., 0]
            going = np.abs(step).max(axis=1) > last_step
            found[active] += step
            if not going.all():
                active, here, step, height, weights, middle = (
                    part[going] for part in (active, here, step, height, weights, middle)
                )
            if not len(active):
                break
            found[active], height, chances = self._uphill(here, step, height, weights, middle)
        return found

    def unscaled(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The intercepts and the slopes in the covariates' own units."""
        slopes = parameters[..., self.boundaries :] / self.scales
        return parameters[..., : self.boundaries] - (slopes @ self.means)[..., None], slopes

    def _without_slopes(self, totals: Floats) -> Floats:
        earlier = totals.cumsum(axis=1)[:, :-1]
        intercepts = np.log(totals.sum(axis=1, keepdims=True) - earlier) - np.log(earlier)
        return np.hstack([intercepts, np.zeros((len(totals), len(self.means)))])

    # Crossed intercepts give NaN, never uphill.
    @np.errstate(invalid="ignore", divide="ignore", over="ignore")
    def _likelihood(self, parameters: Floats, weights: Floats, middle: Floats) -> tuple[Floats, Floats]:
        """The log likelihood, and the chance of each row."""
        inverse = -parameters @ self._rows.T
        np.exp(np.minimum(inverse, 700, out=inverse), out=inverse)
        inverse += 1
        height = (middle * np.log(-np.expm1(-parameters @ self._gaps.T))).sum(axis=1)
        height -= np.vecdot(weights, np.log(inverse)) + parameters**2 @ self._ridge / 2
        return height, np.reciprocal(inverse, out=inverse)

    @np.errstate(over="ignore")
    def _derivatives(
        self, parameters: Floats, chances: Floats, weights: Floats, middle: Floats
    ) -> tuple[Floats, Floats]:
        residuals = weights * (1 - chances)
        pull = 1 / np.expm1(parameters @ self._gaps.T)
        gradient = residuals @ self._rows + (middle * pull) @ self._gaps - self._ridge * parameters
        residuals *= chances
        size = self._rows.shape[1]
        if len(residuals) > 1 and self._rows.size * size <= _LARGEST_PRODUCTS:
            information = (residuals @ self._products).reshape(-1, size, size)
        else:
            information = np.array([(self._rows.T * variances) @ self._rows for variances in residuals])
        information += (self._gaps.T * (middle * pull * (1 + pull))[:, None]) @ self._gaps
        return gradient, information + np.diag(np.maximum(self._ridge, RIDGE / 1000))

    @cached_property
    def _products(self) -> Floats:
        return (self._rows[:, :, None] * self._rows[:, None, :]).reshape(len(self._rows), -1)

    def _uphill(
        self, here: Floats, step: Floats, height: Floats, weights: Floats, middle: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Where each step leads once it has been halved until it gains, with `_likelihood` there."""
        reached, chances = self._likelihood(here + step, weights, middle)
        for _ in range(_MOST_STEPS):
            if not len(lost := np.flatnonzero(~(reached >= height - _ROUNDING))):
                break
            step[lost] /= 2
            reached[lost], chances[lost] = self._likelihood(
                here[lost] + step[lost], weights[lost], middle[lost]
            )
        return here + step, reached, chances
