"""Claims that cuts must meet, such as `sensitivity >= 0.9`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from typing import Any

import numpy as np
from sympy import And, Basic, Expr, Indexed, Or, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, to_nnf

from nbsym.algebra.sums import at_size
from nbsym.data.arrays import Flags, Floats
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.rules.reading import read_about_table, require_known
from nbsym.rules.search.formulas import deciding_cuts, values_of

ROUNDING = 1e-12  # so that 27 of 30 is at least 0.9, and not above it
_PERCENTAGE = re.compile(r"(\d+\.?\d*) *%")
_UNDEFINED = 1e6  # how far from its target a ratio of 0 to 0 counts as being
_MOST_INSTANCES = 1000


@dataclass(frozen=True)
class Condition:
    """Comparisons joined by And and Or."""

    claim: Boolean

    @cached_property
    def sides(self) -> list[Expr]:
        """The formulas that it compares, numbers aside."""
        relations = sorted(self.claim.atoms(Relational), key=str)
        return list(dict.fromkeys(side for each in relations for side in each.args if not side.is_number))

    def cuts(self, setting: Setting) -> frozenset[int]:
        return frozenset().union(*(deciding_cuts(side, setting) for side in self.sides))


def shortfall(conditions: Iterable[Condition], values: Mapping[Expr, Floats]) -> Floats:
    """0 where they all hold, and otherwise about how far they are from holding. `values` has their sides."""
    parts = [_shortfall(each.claim, values) for each in conditions]
    return reduce(np.add, parts) if parts else np.zeros(())


@np.errstate(invalid="ignore")
def _shortfall(claim: Boolean, values: Mapping[Expr, Floats]) -> Floats:
    if isinstance(claim, And | Or):
        parts = (_shortfall(part, values) for part in claim.args)
        return reduce(np.add if isinstance(claim, And) else np.minimum, parts)
    left, right = (float(side) if side.is_number else values[side] for side in claim.args)
    gap = np.subtract(left, right) if claim.rel_op[0] != "<" else np.subtract(right, left)
    if claim.rel_op in ("==", "!="):
        gap = -np.abs(gap) if claim.rel_op == "==" else np.abs(gap)
    needed = -ROUNDING if claim.rel_op in ("==", ">=", "<=") else ROUNDING
    return np.fmin(np.maximum(np.subtract(needed, gap, out=gap), 0, out=gap), _UNDEFINED, out=gap)


@dataclass(frozen=True)
class Target:
    text: str
    conditions: tuple[Condition, ...]  # all must hold

    @classmethod
    def read(cls, source: str | Basic, setting: Setting) -> "Target":
        claim = read_about_table(
            _PERCENTAGE.sub(r"(\1/100)", source) if isinstance(source, str) else source, setting
        )
        if isinstance(claim, Expr):
            raise InputError(f"require needs a claim, such as 'sensitivity >= 0.9'; got {str(source)!r}.")
        whole = to_nnf(And(*_instances(claim, setting)), simplify=False)
        conditions = tuple(map(Condition, sorted(And.make_args(whole), key=str)))
        for condition in conditions:
            for side in condition.sides:
                require_known(side, setting, "require")
        if not any(condition.cuts(setting) for condition in conditions):
            raise InputError(f"No choice of cuts bears on {source}. Require something of the test's results.")
        return cls(str(source), conditions)

    def met_by(self, tables: Floats, setting: Setting) -> Flags:
        """For each of the classification matrices (tables, results, k)."""
        sides = sides_of(self.conditions)
        values = dict(zip(sides, values_of(sides, tables, setting, setting.rho), strict=True))
        return np.broadcast_to(shortfall(self.conditions, values) == 0, len(tables))


def as_one_claim(require: Any) -> Any:
    """A list of claims as the claim that all of them hold."""
    if not isinstance(require, list | tuple):
        return require
    return " & ".join(f"({claim})" if len(require) > 1 else str(claim) for claim in require) or None


def unmet(target: Target, nearest: Floats, setting: Setting, searched_all: bool) -> str:
    """Why a marker is refused. `nearest` is the table that falls least short."""
    sides = sides_of(target.conditions)
    values = values_of(sides, nearest[None], setting, setting.rho)[:, 0]
    reached = " and ".join(f"{side} = {value:.4g}" for side, value in zip(sides[:4], values, strict=False))
    verdict = (
        f"has no cuts that meet {target.text}"
        if searched_all
        else f"has too many placements of its cuts to try them all, and a local search found none "
        f"that meet {target.text}"
    )
    return f"{verdict}. The nearest give {reached}. Ask for less."


def sides_of(conditions: Iterable[Condition]) -> list[Expr]:
    return list(dict.fromkeys(side for condition in conditions for side in condition.sides))


def _instances(claim: Basic, setting: Setting) -> Iterator[Basic]:
    """A free index means every value that it can take, as it does to the prover."""
    indices = {index for entry in claim.atoms(Indexed) for at in entry.indices for index in at.atoms(Symbol)}
    free = sorted((indices & claim.free_symbols) - {Symbol("k"), Symbol("n_results")}, key=str)
    results, stages = setting.utility.shape
    if not free:
        yield claim
        return
    if max(results, stages) ** len(free) > _MOST_INSTANCES:
        raise InputError(f"{claim} stands for more than {_MOST_INSTANCES:,} claims. Use fewer free indices.")
    for values in product(range(max(results, stages)), repeat=len(free)):
        with suppress(InputError):  # no such entry
            instance = claim.subs(dict(zip(free, map(S, values), strict=True)))
            at_size(instance, stages, results)
            yield instance
