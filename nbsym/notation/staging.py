"""Between an author's own arrays and index ranges, and the k-stage model that runs on data."""

import random
from collections.abc import Callable, Set
from dataclasses import replace
from functools import partial

from sympy import Basic, Expr, Indexed, Integer, Rational, Sum, Symbol

from nbsym.algebra.indices import substituted, unused_index
from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.roles import STANDARD, Roles, roles_of
from nbsym.algebra.sums import at_size, peel, total
from nbsym.algebra.symbols import AXES, MaxOver, k, n_results, rho, tau
from nbsym.algebra.trees import map_arguments
from nbsym.errors import InputError
from nbsym.notation.cases import computable
from nbsym.notation.definitions import without_definitions
from nbsym.notation.dependencies import names_used

_TRIAL_SIZE = 4


def roles_in(expr: Basic, model: Model) -> Roles:
    """The roles of the arrays that `expr` comes down to."""
    used = names_used(without_definitions(expr, model))
    return roles_of(model, *(array.name for array in model.arrays if array.name in used))


def in_stages(expr: Basic, model: Model, stages: int | None = None) -> Basic:
    """`expr` without the author's names, in tau, rho and k, with indices from 0. The catalogue's names stay."""
    if model is K_STAGE:
        return expr
    whole = computable(without_definitions(expr, model))
    roles = roles_in(expr, model)
    roles.require_certainty()
    if stages is not None and roles.fixed_size not in (None, stages):
        raise InputError(f"The document defines {expr} for {roles.fixed_size} stages, not for {stages}.")
    if roles == STANDARD or _is_staged(whole, model):
        others = [size for size in model.sizes if size in whole.free_symbols - {k}]
        return substituted(whole, {others[0]: k}) if len(others) == 1 else whole
    if roles.holds_counts and isinstance(whole, Expr):
        require_any_sample_size(expr, model)
    if roles.stage_axis is not None or not whole.has(roles.table):
        return _to_standard(whole, roles, model)
    one, other = (_to_standard(whole, replace(roles, stage_axis=axis), model) for axis in (1, 0))
    if not _agree(one, other, roles.fixed_size or _TRIAL_SIZE):
        roles.require_stage_axis(f"{expr} changes when {roles.table} is transposed")
    return one


def require_any_sample_size(expr: Basic, model: Model) -> None:
    """Shares can stand for counts only in a formula that twice the subjects would leave as it is."""
    whole, roles = computable(without_definitions(expr, model)), roles_in(expr, model)
    doubled = whole.xreplace(
        {entry: 2 * entry for entry in whole.atoms(Indexed) if entry.base == roles.table}
    )
    one, other = (_to_standard(each, roles, model) for each in (whole, doubled))
    if not _agree(one, other, roles.fixed_size or _TRIAL_SIZE):
        raise InputError(
            f"{expr} changes with the number of subjects in {roles.table}, so it is no measure of the test. "
            f"Divide the counts by their total, and define that total as {roles.total}."
        )


def require_table(expr: Basic, model: Model) -> None:
    """Refuses a formula whose only table is a matrix of which the document says nothing."""
    whole = without_definitions(expr, model)
    if names_used(whole) & {*model.built_in, *model.distributions}:
        return
    for entry in sorted(whole.atoms(Indexed), key=str):
        if entry.rank == 2 and entry.base != tau and model.array(entry.base.name) is None:
            starts = {limit[1] for part in whole.atoms(Sum) for limit in part.limits}
            i, j = ("i", "j") if 0 in starts else ("i-1", "j-1")
            raise InputError(
                f"{expr} rests on {entry.base}, and nothing says what that is. If it is the share of subjects with "
                f"result i and true stage j, write P(T = i, D = j) for it in the document, or add the definition "
                f"'{entry.base}[i,j] := rho[{j}]*tau[{i},{j}]'."
            )


def foreign_arrays(expr: Basic, model: Model) -> list[str]:
    """Those of tau and rho that `expr` uses although the model has arrays of its own in their place."""
    return [array.name for array in (tau, rho) if model.array(array.name) is None and expr.has(array)]


def _is_staged(expr: Basic, model: Model) -> bool:
    return bool(foreign_arrays(expr, model)) and not model.distributions & names_used(expr)


def with_assumed_stage_axis(expr: Expr, model: Model) -> Model:
    """The model, with the second index of its joint table as the true stage if `expr` cannot tell which is."""
    roles = roles_in(expr, model)
    if roles.stage_axis is not None:
        return model
    in_stages(expr, model)  # refuses it otherwise
    tables = (array for array in model.arrays if array.name == str(roles.table))
    return model.extended(arrays=[replace(table, stage_axis=1) for table in tables])


def _agree(one: Expr, other: Expr, stages: int) -> bool:
    """Whether they are equal at a random point, as two different formulas almost never are."""
    gap, draw = at_size(one - other, stages), random.Random(0)
    unknowns = sorted(gap.free_symbols, key=str)
    values = {unknown: Rational(draw.randint(1, 10**6), 10**6 * stages**2) for unknown in unknowns}
    for column in (
        [rho[d] for d in range(stages)],
        *([tau[b, d] for b in range(stages)] for d in range(stages)),
    ):
        values[column[0]] = 1 - sum(values.get(entry, 0) for entry in column[1:])
    return bool(abs(gap.xreplace(values).evalf(40, chop=True)) < Rational(1, 10**30))


def _shifted(
    expr: Basic, by: Expr, taken: Set[str], entry: Callable[[Indexed], Expr], add: Callable[..., Expr]
) -> Basic:
    """`expr` with other entries, and with sums whose indices are `by` greater and have no `taken` name."""
    moved = partial(_shifted, by=by, taken=taken, entry=entry, add=add)
    if not isinstance(expr, Sum | MaxOver):
        return entry(expr) if isinstance(expr, Indexed) else map_arguments(expr, moved)
    body, (index, low, high) = peel(expr)
    new = unused_index(expr, *map(Symbol, taken)) if index.name in taken else index
    body, limit = moved(substituted(body, {index: new - by})), (new, low + by, high + by)
    return add(body, limit) if isinstance(expr, Sum) else MaxOver(body, limit)


def _to_standard(expr: Basic, roles: Roles, model: Model) -> Basic:
    def entry(part: Indexed) -> Expr:
        if part.base in (tau, rho) and model.array(part.base.name) in (None, *K_STAGE.arrays):
            return part
        at = [index - roles.first for index in part.indices]
        if part.base != roles.table:
            return Indexed(rho if part.base == roles.prevalences else part.base, *at)
        result, stage = reversed(at) if roles.stage_axis == 0 else at
        return tau[result, stage] * (rho[stage] if roles.is_joint else 1)

    return substituted(_shifted(expr, -roles.first, K_STAGE.ranks.keys(), entry, Sum), roles.size_at(k))


def from_stages(expr: Basic, roles: Roles, taken: frozenset[str] = frozenset()) -> Basic:
    """A formula of the k-stage model in the author's arrays. Its free indices count as the author's do."""
    if roles == STANDARD:
        return expr

    def entry(part: Indexed) -> Expr:
        at = [index + roles.first for index in part.indices]
        if part.base == rho and (roles.is_joint or roles.prevalences is not None):
            return roles.share(*at) / roles.total
        if part.base == tau and roles.table is not None:
            return roles.cell(*at) / (roles.share(at[1]) if roles.is_joint else 1)
        return Indexed(part.base, *at)

    if expr.has(tau, rho):
        roles.require_stage_axis("This needs the true stages")
    indices = {free for entry in expr.atoms(Indexed) for at in entry.indices for free in at.free_symbols}
    free = {index: index - roles.first for index in (indices & expr.free_symbols) - {k, n_results}}
    stages = roles.last - roles.first + 1
    return _shifted(
        substituted(expr, {**free, k: stages, n_results: stages}), roles.first, taken, entry, total
    )


def in_own_arrays(expr: Basic, model: Model) -> Basic:
    """`expr` in the author's arrays, if it is in the k-stage model's, as the results of calls are."""
    if not foreign_arrays(expr, model) or (roles := roles_of(model)) == STANDARD:
        return expr
    return from_stages(in_stages(computable(expr), model), roles, model.own_names)


def at_own_size(expr: Basic, model: Model, stages: int | None, roles: Roles) -> Basic:
    """Like `at_size`, in the author's arrays and ranges."""
    if roles == STANDARD:
        sizes = {size: Integer(stages) for size in model.sizes[:1] if stages and size != k}
        return at_size(substituted(expr, sizes), stages)
    if stages is None:
        return expr
    if roles.fixed_size not in (None, stages):
        raise InputError(f"The document is about {roles.fixed_size} stages, not {stages}.")
    # The author's tau or k is not the k-stage model's, whose ranges `at_size` would hold it to.
    aside = {Symbol(own.name): Symbol(f"{own.name}'") for own in (k, *AXES)}
    sized = at_size(substituted(expr, roles.size_at(stages)).xreplace(aside), stages)
    return sized.xreplace({new: old for old, new in aside.items()})
