"""The values of a formula at many placements of the cuts, and how it depends on them.

`optimiser` describes the arrays.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product

import numpy as np
from sympy import Expr, Indexed, IndexedBase, Sum, Symbol

from nbsym.algebra.catalogue import EACH_STAGE
from nbsym.algebra.forms import resolve
from nbsym.algebra.indices import with_entries
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import q, rho, tau
from nbsym.data.arrays import Floats, Integers
from nbsym.data.boundaries import of_one_boundary
from nbsym.data.setting import Setting
from nbsym.kernels.blocks import blocks
from nbsym.kernels.kernel import Kernel
from nbsym.proof.linearity import LinearRatio, linear_ratio
from nbsym.rules.search.ratios import RatioOfSums, SumOverCuts

_TABLES_AT_ONCE = 1 << 15


def in_blocks(problems: int, placements: int) -> Iterator[tuple[slice, ...]]:
    """Some of the problems and some of the placements at a time, so that their tables fit in the cache."""
    for block in blocks((problems, placements), _TABLES_AT_ONCE):
        yield (*block, slice(None), slice(None))[:2]


def tables_at(shares: Floats, placed: Integers, cuts: Sequence[int], count: int) -> Floats:
    """tau (problems, placements, results, k) when `cuts`, of `count` in all, are `placed` so.

    That is (problems or 1, placements, cuts). Any other cut lies with the one before it.
    """
    problems, stages, candidates = shares.shape
    tables = np.empty((count + 1, stages, problems, placed.shape[1]))  # NumPy fills the last axis fastest
    places = [candidates * np.arange(problems)[:, None] + placed[..., at] for at in range(len(cuts))]
    for stage in range(stages):
        flat = shares[:, stage].ravel()
        _fill(tables[:, stage], cuts, map(flat.take, places))
    return tables.transpose(2, 3, 0, 1)


def _fill(results: Floats, cuts: Sequence[int], shares: Iterable[Floats]) -> None:
    """Each result's share, along the first axis, from the shares at the `cuts`."""
    last = len(results) - 1
    results[[cut for cut in range(last) if cut not in cuts]] = 0
    running: list[Floats | float] = [0.0, *shares, 1.0]
    for result, (before, through) in zip([*cuts, last], pairwise(running), strict=True):
        np.subtract(through, before, out=results[result])


def values_of(formulas: Sequence[Expr], tables: Floats, setting: Setting, prevalences: Floats) -> Floats:
    """(formulas, problems, placements). There is one set of prevalences, or one for each problem."""
    names = [formula.name if formula.is_Symbol else formula for formula in formulas]
    return setting.stacked(tables, names, rho=prevalences[..., None, :])


def along_cut(
    formulas: Sequence[Expr], shares: Floats, cut: int, setting: Setting, prevalences: Floats
) -> dict[Expr, Floats]:
    """Each one's values (problems, candidates), for formulas that this cut alone decides."""
    if all(_is_linear(formula, setting) for formula in formulas):
        constants, steps = linear_along_cut(formulas, cut, setting, prevalences)
        values = steps @ shares
        values += constants
        return dict(zip(formulas, values.swapaxes(0, 1), strict=True))
    return dict(zip(formulas, _evaluated_along(formulas, shares, cut, setting, prevalences), strict=True))


def linear_along_cut(
    formulas: Sequence[Expr], cut: int, setting: Setting, prevalences: Floats
) -> tuple[Floats, Floats]:
    """The constants (problems or 1, formulas, 1) and the steps (..., k) of formulas that are linear in tau.

    They follow from the values with no one on the healthy side of the cut, and with each stage alone there.
    """
    problems, stages = np.atleast_2d(prevalences).shape
    shares = np.broadcast_to(np.eye(stages + 1)[1:], (problems, stages, stages + 1))
    values = _evaluated_along(formulas, shares, cut, setting, prevalences).swapaxes(0, 1)
    return values[..., :1], values[..., 1:] - values[..., :1]


def _is_linear(formula: Expr, setting: Setting) -> bool:
    results, stages = (2, 2) if of_one_boundary(formula) else setting.utility.shape
    ratio = _linear_ratio(formula, stages, results)
    return ratio is not None and ratio.is_linear


def _evaluated_along(
    formulas: Sequence[Expr], shares: Floats, cut: int, setting: Setting, prevalences: Floats
) -> Floats:
    problems, _, candidates = shares.shape
    values = np.empty((len(formulas), problems, candidates))
    for some, part in in_blocks(problems, candidates):
        at_cut = shares[some, :, part].swapaxes(0, 1)
        tables = np.empty((len(setting.utility), *at_cut.shape))
        _fill(tables, [cut], [at_cut])
        own = prevalences[some] if prevalences.ndim > 1 else prevalences
        values[:, some, part] = values_of(formulas, tables.transpose(2, 3, 0, 1), setting, own)
    return values


def deciding_cuts(formula: Expr, setting: Setting) -> frozenset[int]:
    """The cuts on which the formula depends; perhaps more, where SymPy does not see that one drops out."""
    if not _without_q(formula).has(tau):
        return frozenset()
    if of_one_boundary(formula):
        return frozenset({setting.first_positive_for(str(formula)) - 1})
    if ratio := ratio_of_sums(formula, setting, setting.rho):
        moves = ratio.above.steps.any(axis=-1) | ratio.below.steps.any(axis=-1)
        return frozenset(np.flatnonzero(moves).tolist())
    results, stages = setting.utility.shape
    return _cuts_mentioned(formula, stages, results)


@lru_cache(maxsize=256)
def _without_q(formula: Expr) -> Expr:
    """The random test that a test is compared with gives each result as often as the test does."""
    stage = Symbol("stage_")
    return with_entries(
        resolve(formula), q, lambda result: Sum(rho[stage] * tau[result, stage], (stage, *EACH_STAGE[1:]))
    )


@lru_cache(maxsize=64)
def _cuts_mentioned(formula: Expr, stages: int, results: int) -> frozenset[int]:
    below = IndexedBase("below_")

    def share(cut: int, stage: int) -> Expr:
        return 0 if cut < 0 else 1 if cut == results - 1 else below[cut, stage]

    cells = {tau[b, d]: share(b, d) - share(b - 1, d) for b, d in product(range(results), range(stages))}
    written = at_size(_without_q(formula), stages, results).xreplace(cells)
    return frozenset(int(entry.indices[0]) for entry in written.atoms(Indexed) if entry.base == below)


def ratio_of_sums(formula: Expr, setting: Setting, prevalences: Floats) -> RatioOfSums | None:
    """The formula in the cuts' shares, if it is linear in tau or a ratio of two linear forms.

    A quantity of the 2 x 2 table has none, since the catalogue's formula is that of the first boundary only.
    """
    results, stages = setting.utility.shape
    ratio = None if of_one_boundary(formula) else _linear_ratio(formula, stages, results)
    if ratio is None:
        return None
    given = {"rho": prevalences, "r": setting.r, "u": setting.utility, "harm": setting.harm}
    parameters = _kernel_of(ratio.parameters, stages, results).unchecked(**given)
    constants, cells = ratio.at(np.array([*parameters.values()]))
    steps = -np.diff(cells, axis=-2)
    steps[np.abs(steps) < 1e-14 * np.abs(cells).max(axis=(-2, -1), keepdims=True)] = 0  # rounding
    return RatioOfSums(*map(SumOverCuts, constants + cells[..., -1, :].sum(axis=-1), steps))


@lru_cache(maxsize=64)
def _linear_ratio(formula: Expr, stages: int, results: int) -> LinearRatio | None:
    return linear_ratio(_without_q(formula), stages, results)


@lru_cache(maxsize=64)
def _kernel_of(parameters: tuple[Expr, ...], stages: int, results: int) -> Kernel:
    return Kernel({str(at): parameter for at, parameter in enumerate(parameters)}, stages, results)
