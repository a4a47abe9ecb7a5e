"""The natural limits of a user's own quantity, such as 1 for kappa. Only one that is proved counts."""

from functools import lru_cache
from math import inf

import numpy as np
from sympy import Expr, Ge, Le

from nbsym.algebra.symbols import k, n_results
from nbsym.data.arrays import Floats
from nbsym.data.boundaries import of_one_boundary
from nbsym.data.setting import Setting

_USUAL_LIMITS = ((0, Ge), (-1, Ge), (1, Le))
_MOST_WORK = 50_000  # in the prover's units, not in seconds, so that every machine gives the same interval


def within_limits(intervals: Floats, formula: Expr, setting: Setting) -> Floats:
    """The intervals, cut off at any usual limit that they pass and that the formula never does."""
    if of_one_boundary(formula) and not formula.has(k, n_results):  # pooling leaves these as they are
        stages = 2
    elif setting.staged:
        stages = len(setting.rho)
    else:
        return intervals  # the prover's tables have one result for each stage
    for limit, relation in _USUAL_LIMITS:
        beyond = intervals < limit if relation is Ge else intervals > limit
        if beyond.any() and _always(relation(formula, limit, evaluate=False), stages):
            intervals = np.where(beyond, limit, intervals)
    return intervals


@lru_cache(maxsize=256)
def _always(claim: Expr, stages: int) -> bool:
    from nbsym.proof.prover import decide  # most intervals pass no limit

    return decide(claim, k=stages, proof_only=True, time_limit=inf, work_limit=_MOST_WORK).status == "proved"
