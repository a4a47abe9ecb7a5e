"""The clinical setting in which a test is judged, and the quantities evaluated in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from nbsym.algebra import symbols
from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import quantity_names
from nbsym.algebra.matrices import RULE_IN
from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.quantity import PROBABILITY, UNBOUNDED
from nbsym.data.arrays import Floats
from nbsym.data.boundaries import of_one_boundary, seen_from
from nbsym.kernels.quantities import differential_kernel, value_kernel

Quantities = Sequence[str | Expr]  # names, or formulas in the catalogue's names


@dataclass(frozen=True)
class Setting:
    """Quantities such as sensitivity refer to one boundary: the stages from `split` up, against the rest."""

    rho: Floats
    r: float
    utility: Floats  # a row for each result
    harm: float = 0.0
    subjects_behind_rho: int | None = None  # None where the prevalence is given, and so certain
    stages: list[str] = field(default_factory=list)
    stage_name: str = "stage"  # of the column that holds them
    results: list[str] = field(default_factory=list)
    r_given: bool = False
    matrix_given: bool = False
    inputs: tuple[Path, ...] = ()  # the files that it was read from
    split: int = 1
    level: float = 0.95  # of every interval
    model: Model = K_STAGE  # with the user's definitions
    own: Mapping[str, Expr] = field(default_factory=dict)  # quantities beyond the catalogue, in tau and rho
    asked: tuple[str, ...] = ()  # the quantities that the user named
    criteria: tuple[str, ...] = ()  # those that some rule's cuts maximise
    positive_from: Mapping[str, int] | None = None  # see `for_results`
    own_shares: tuple[str, ...] = ()  # those of `own` that are shares of the subjects

    @property
    def threshold(self) -> float:
        """The risk at which treating and not treating are worth the same."""
        return threshold_at(self.r)

    @property
    def prevalence(self) -> float:
        """That of the stages from the split up."""
        return float(self.rho[self.split :].sum())

    @property
    def staged(self) -> bool:
        """Whether there is one result for each stage."""
        return self.positive_from is None and len(self.utility) == len(self.rho)

    @property
    def first_positive(self) -> int:
        return self.split if self.staged else 1

    def first_positive_for(self, quantity: str | Expr) -> int:
        return (self.positive_from or {}).get(quantity, self.first_positive)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The quantities that are defined for tables of this shape."""
        return (*quantity_names(square=self.staged), *self.own)

    def for_results(
        self,
        results: Sequence[str],
        utility: Floats,
        *,
        own: Mapping[str, Expr] | None = None,
        positive_from: Mapping[str, int] | None = None,
    ) -> "Setting":
        """For a rule whose results are not stages.

        Every result but the first is positive, except to the quantities in `positive_from`, which gives the
        first result that is. Of the user's quantities only those of the 2 x 2 table carry over.
        """
        kept = {name: formula for name, formula in self.own.items() if of_one_boundary(formula)}
        return replace(
            self,
            results=list(results),
            utility=utility,
            own=kept | dict(own or {}),
            positive_from=dict(positive_from or {}),
        )

    def at_boundary(self, split: int) -> "Setting":
        """The setting of that boundary alone, valued by r: the given one, or else its own prior odds."""
        if split == self.split and not self.matrix_given:
            return self
        ratio = self.r if self.r_given else prior_odds(self.rho, split)
        return replace(
            self,
            r=ratio,
            utility=collapsed_utility(ratio, len(self.rho), len(self.rho), split),
            harm=0.0 if self.matrix_given else self.harm,  # a matrix has units of its own
            matrix_given=False,
            split=split,
        )

    @property
    def stage_mixes(self) -> list[Floats]:
        """Each stage's share of the disease-free, and of the diseased."""
        return [side / side.sum() for side in np.split(self.rho, [self.split])]

    def rho_at(self, prevalences: Floats) -> Floats:
        """rho for each prevalence of disease, with the mix of stages on either side of the split kept."""
        healthy, diseased = self.stage_mixes
        return np.hstack([np.outer(1 - prevalences, healthy), np.outer(prevalences, diseased)])

    def bounds(self, quantity: str | Expr) -> tuple[float, float]:
        """They decide the scale of its interval."""
        if quantity in CATALOGUE:
            return CATALOGUE[quantity].bounds
        return PROBABILITY if quantity in self.own_shares else UNBOUNDED

    def formula(self, quantity: str | Expr) -> Expr:
        return self.own.get(quantity, Symbol(quantity)) if isinstance(quantity, str) else quantity

    def quantities(self, tau: Floats, names: Quantities | None = None, **changed: Any) -> dict[str, Any]:
        """The quantities of one or many classification matrices, with any other inputs changed."""
        names = names or self.names
        return dict(zip(map(str, names), self.stacked(tau, names, **changed), strict=True))

    def stacked(self, tau: Floats, names: Quantities | None = None, **changed: Any) -> Floats:
        """`quantities` as one array, (names, ...)."""
        return self._evaluated(tau, names or self.names, changed, None) + 0.0  # never -0.0

    def slopes(self, tau: Floats, names: Quantities, d_tau: Floats, d_rho: Floats, **changed: Any) -> Floats:
        """How fast the quantities move in the given directions, (names, ...)."""
        return self._evaluated(tau, names, changed, {"d_tau": d_tau, "d_rho": d_rho})

    def _evaluated(
        self, tau: Floats, names: Quantities, changed: dict[str, Any], direction: dict[str, Floats] | None
    ) -> Floats:
        outputs = [(name, self.own[name]) if name in self.own else name for name in names]
        kernel = (value_kernel if direction is None else differential_kernel)(*outputs)
        given = {"tau": tau, "rho": self.rho, "r": self.r, "u": self.utility, "harm": self.harm} | changed
        found: list[Floats] = []
        for boundary, members in self._boundaries(names).items():
            inputs = seen_from(boundary, given | (direction or {}))
            if "q" in kernel.inputs and "q" not in inputs:
                # The random test that a test is compared with gives each result as often as the test does.
                inputs["q"] = (inputs["tau"] * inputs["rho"][..., None, :]).sum(axis=-1)
            values = list(kernel.unchecked(**inputs).values())
            found = found or values
            for member in members:
                found[member] = values[member]
        return np.array(found)

    def _boundaries(self, names: Quantities) -> dict[tuple[int, int], list[int]]:
        """The first positive result and the first diseased stage, with the quantities that they are for."""
        if self.split == 1 and not self.positive_from:
            return {(1, 1): []}
        members: dict[tuple[int, int], list[int]] = {}
        for at, name in enumerate(names):
            positive = self.first_positive_for(name)
            boundary = (positive, self.split) if of_one_boundary(self.formula(name)) else (1, 1)
            members.setdefault(boundary, []).append(at)
        return members


def ratio_at(threshold: Any) -> Any:
    """The r at which treating and not treating are worth the same at this risk."""
    return threshold / (1 - threshold)


def threshold_at(r: Any) -> Any:
    """The inverse of `ratio_at`."""
    return r / (1 + r)


def prior_odds(rho: Floats, split: int = 1) -> float:
    sides = np.array([rho[:split].sum(), *rho[split:]])
    return float(value_kernel("prior_odds").unchecked(rho=sides)["prior_odds"])


@lru_cache(maxsize=64)
def collapsed_utility(r: float, stages: int, results: int, split: int = 1) -> Floats:
    """The utility matrix that a single cost-benefit ratio stands for."""
    cells = np.array(RULE_IN.explicit(2, 2).xreplace({symbols.r: r}).tolist(), dtype=np.float64)
    positive, diseased = np.arange(results) >= (split if results == stages else 1), np.arange(stages) >= split
    matrix = cells[np.ix_(positive.astype(int), diseased.astype(int))]
    matrix.flags.writeable = False
    return matrix
