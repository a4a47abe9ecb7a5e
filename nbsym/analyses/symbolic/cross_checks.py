"""Comparing the kernels and the estimators with the independent reference."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product
from statistics import NormalDist
from typing import Any

import mpmath
import numpy as np
from sympy import Expr

from nbsym import reference
from nbsym.algebra.forms import quantity_names
from nbsym.data.sorting import sorted_groups
from nbsym.inference.placements import volume
from nbsym.kernels.kernel import Kernel
from nbsym.kernels.quantities import KernelOutput, by_name
from nbsym.rules.search.empirical import EmpiricalEstimator
from nbsym.rules.search.linear import LinearCriterion
from nbsym.rules.search.options import Search

STAGES = range(2, 13)
COMPILED_STAGES = (2, 3, 12)  # the last is long enough for machine code to keep its loops
DIGITS = 50
FLOAT_TOLERANCE = 1e-10
PRECISE_TOLERANCE = 1e-40
_TINY = Fraction(1, 10**12)
_KINDS = (
    "random",
    "prevalence 1e-12",
    "prevalence 1 - 1e-12",
    "specificity 1 - 1e-12",
    "sensitivity 1 - 1e-12",
    "more results than stages",
)


@dataclass(frozen=True)
class Agreement:
    """The worst error of one quantity, and where it arose."""

    error: float
    where: str
    precise_error: float | None = None  # of the same kernel in mpmath
    compiled_error: float | None = None  # and as machine code, where this system can compile

    @property
    def passed(self) -> bool:
        in_floats = max(self.error, self.compiled_error or 0)
        return in_floats <= FLOAT_TOLERANCE and (self.precise_error or 0) <= PRECISE_TOLERANCE


def _distribution(rng: np.random.Generator, size: int, first: Fraction | None = None) -> list[Fraction]:
    weights = [Fraction(int(weight)) for weight in rng.integers(1, 10**6, size)]
    first = weights[0] / sum(weights) if first is None else first
    return [first, *((1 - first) * weight / sum(weights[1:]) for weight in weights[1:])]


def _table(rng: np.random.Generator, stages: int, kind: str) -> dict[str, Any]:
    """Exact inputs. Rounding them to floats is part of the error that is measured."""
    results = stages + (kind == "more results than stages")
    healthy = {"prevalence 1e-12": 1 - _TINY, "prevalence 1 - 1e-12": _TINY}.get(kind)
    columns = [_distribution(rng, results, 1 - _TINY if kind == "specificity 1 - 1e-12" else None)]
    columns += [
        _distribution(rng, results, _TINY if kind == "sensitivity 1 - 1e-12" else None)
        for _ in range(1, stages)
    ]
    utility = rng.integers(-(10**6), 10**6, (results, stages)) + 3 * 10**6 * np.eye(
        results, stages, dtype=int
    )
    return {
        "tau": [list(row) for row in zip(*columns, strict=True)],
        "rho": _distribution(rng, stages, healthy),
        "r": Fraction(int(rng.integers(1, 10**6)), 250_000),
        "u": [[Fraction(int(entry), 10**6) for entry in row] for row in utility],
        "q": _distribution(rng, results),
        "harm": Fraction(int(rng.integers(0, 2)), 100),
    }


def _relative_error(value: Any, truth: Any) -> float:
    if value == truth:
        return 0.0
    error = float(abs(mpmath.fsub(value, truth, dps=DIGITS)) / (abs(truth) or 1))
    return error if error == error else np.inf


def kernel_agreement(
    seed: int = 0, tables: int = 3, formulas: Mapping[str, Expr] | None = None
) -> dict[str, Agreement]:
    """Relative errors over `tables` of each kind at every k, for the catalogue or for formulas under its names."""
    rng = np.random.default_rng(seed)
    worst: dict[str, tuple[float, str]] = {}
    worst_precise: dict[str, float] = {}
    worst_compiled: dict[str, float] = {}
    for stages, kind, repeat in product(STAGES, _KINDS, range(tables)):
        table = _table(rng, stages, kind)
        truths = reference.quantities(**table, digits=DIGITS)
        names = quantity_names(square=len(table["tau"]) == stages)
        in_numpy, compiled = _both_ways(*(formulas.items() if formulas else names))
        for name, value in in_numpy.unchecked(**table).items():
            found = (_relative_error(value, truths[name]), f"k = {stages}, {kind}")
            worst[name] = max(worst.get(name, found), found)
        if repeat == 0:
            _keep_worst(worst_precise, in_numpy.precise(DIGITS, **table), truths)
        if stages in COMPILED_STAGES:
            values = compiled(**{name: np.array(value, dtype=float) for name, value in table.items()})
            _keep_worst(worst_compiled, values if compiled.is_compiled else {}, truths)
    return {
        name: Agreement(*found, worst_precise[name], worst_compiled.get(name))
        for name, found in worst.items()
    }


@lru_cache(maxsize=2)
def _both_ways(*outputs: KernelOutput) -> tuple[Kernel, Kernel]:
    return Kernel(by_name(outputs), compiled=False), Kernel(by_name(outputs), compiled=True)


def _keep_worst(worst: dict[str, float], values: Mapping[str, Any], truths: Mapping[str, Any]) -> None:
    for name, value in values.items():
        worst[name] = max(worst.get(name, 0), _relative_error(value, truths[name]))


def estimator_agreement(seed: int = 0, samples: int = 10) -> dict[str, Agreement]:
    """Absolute errors of the optimiser, the volume and smooth classification matrices, for k = 2 to 4."""
    rng = np.random.default_rng(seed)
    worst: dict[str, tuple[float, str]] = {}
    for stages in (2, 3, 4):
        found = [pair for _ in range(samples) for pair in _on_tied_sample(rng, stages)]
        for name, error in [*found, _on_normal_stages(rng, stages)]:
            worst[name] = max(
                worst.get(name, (0.0, "")), (error if error == error else np.inf, f"k = {stages}")
            )
    return {name: Agreement(*found) for name, found in worst.items()}


def _on_tied_sample(rng: np.random.Generator, stages: int) -> Iterator[tuple[str, float]]:
    codes = np.repeat(np.arange(stages), rng.integers(3, 9, stages))
    values = np.round(2 * rng.normal(codes))
    groups = sorted_groups(values, codes, stages)
    rho, utility = rng.dirichlet(np.ones(stages)), rng.normal(size=(stages, stages)) + 2 * np.eye(stages)
    fit = EmpiricalEstimator(groups, Search(LinearCriterion(utility), direction="higher")).fit(rho)
    best = reference.best_cuts_by_search(values, codes, rho * utility).maximum
    yield "best cuts, against exhaustive search", abs(float((rho * utility * fit.tau).sum()) - best)
    differences = np.subtract(volume(groups), reference.vus_by_enumeration(values, codes))
    yield "VUS and its standard error, against enumeration", float(np.abs(differences).max())


def _on_normal_stages(rng: np.random.Generator, stages: int) -> tuple[str, float]:
    from nbsym.rules.search.smooth import SmoothEstimator  # loads SciPy

    groups = [np.sort(rng.normal(stage, 1, 20)) for stage in range(stages)]
    fit = SmoothEstimator(groups, Search(LinearCriterion(), "normal", "higher")).fit(
        np.full(stages, 1 / stages)
    )
    densities = [NormalDist.from_samples(group.tolist()).pdf for group in groups]
    expected = reference.classification_by_quadrature(densities, np.asarray(fit.cuts).tolist())
    error = np.abs(np.subtract(fit.tau, expected)).max()
    return "smooth tau, against quadrature", float(error)
