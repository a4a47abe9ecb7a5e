"""Between an author's own arrays and index ranges, and the k-stage model that runs on data."""

import random
from dataclasses import replace
from functools import lru_cache

from sympy import Basic, Expr, Indexed, Integer, Rational, Sum, Symbol

from nbsym.algebra.indices import rebuilt, substituted, unused_index
from nbsym.algebra.model import K_STAGE, Array, Definition, Model, name_of
from nbsym.algebra.roles import STANDARD, Roles, roles_of
from nbsym.algebra.sums import at_size, peel, total
from nbsym.algebra.symbols import AXES, MaxOver, k, n_results, q, rho, tau
from nbsym.errors import InputError
from nbsym.notation.cases import computable
from nbsym.notation.definitions import written_out

_TRIAL_SIZE = 4


def roles_in(expr: Basic, model: Model) -> Roles:
    """The roles of the arrays that `expr` comes down to."""
    symbols = written_out(expr, model).atoms(Symbol)
    names = {symbol.name for symbol in symbols}
    own = sorted(array.name for array in model.arrays if array.name in names and array not in K_STAGE.arrays)
    return roles_of(model, *own) if any(model.array(name).sums_over for name in own) else roles_of(model)  # type: ignore[union-attr]


def in_stages(expr: Basic, model: Model, stages: int | None = None) -> Basic:
    """`expr` without the author's names, in tau, rho and k, with indices from 0. The catalogue's names stay."""
    if model is K_STAGE:
        return expr
    whole = computable(written_out(expr, model))
    roles = roles_in(expr, model)
    if stages is not None and roles.fixed_size not in (None, stages):
        raise InputError(f"The document defines {expr} for {roles.fixed_size} stages, not for {stages}.")
    if roles == STANDARD or _is_staged(whole, model):
        others = [size for size in model.sizes if size in whole.free_symbols - {k}]
        return substituted(whole, {others[0]: k}) if len(others) == 1 else whole
    if roles.stage_axis is not None or not whole.has(roles.table):
        return _to_standard(whole, roles, model)
    one, other = (_to_standard(whole, replace(roles, stage_axis=axis), model) for axis in (1, 0))
    if not _agree(one, other, roles.fixed_size or _TRIAL_SIZE):
        roles.require_stage_axis(f"{expr} changes when {roles.table} is transposed")
    return one


def foreign_arrays(expr: Basic, model: Model) -> list[str]:
    """Those of tau and rho that `expr` uses although the model has arrays of its own in their place."""
    return [array.name for array in (tau, rho) if model.array(array.name) is None and expr.has(array)]


def _is_staged(expr: Basic, model: Model) -> bool:
    own = {array.name for array in model.arrays if array.sums_over}
    return bool(foreign_arrays(expr, model)) and not own & {entry.base.name for entry in expr.atoms(Indexed)}


def oriented(expr: Expr, model: Model) -> Model:
    """The model, with the second index of its joint table as the true stage if `expr` cannot tell which is."""
    roles = roles_in(expr, model)
    if roles.stage_axis is not None:
        return model
    in_stages(expr, model)  # refuses it otherwise
    return model.extended(arrays=[replace(model.array(roles.table.name), stage_axis=1)])  # type: ignore[type-var, list-item, union-attr]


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


def _shifted(reduction: Expr, by: Expr, taken: set[str]) -> tuple[Expr, tuple[Symbol, Expr, Expr]]:
    """The body and the limit of the same sum, with an index that is `by` greater and has no taken name."""
    body, (index, low, high) = peel(reduction)
    new = unused_index(reduction, *map(Symbol, taken)) if index.name in taken else index
    return substituted(body, {index: new - by}), (new, low + by, high + by)


def _to_standard(expr: Basic, roles: Roles, model: Model) -> Basic:
    def moved(part: Basic) -> Basic:
        if isinstance(part, Sum | MaxOver):
            body, limit = _shifted(part, -roles.first, set(K_STAGE.ranks))
            return part.func(moved(body), limit)
        if not isinstance(part, Indexed):
            return rebuilt(part, moved)
        if part.base in (tau, rho) and model.array(part.base.name) in (None, *K_STAGE.arrays):
            return part
        at = [index - roles.first for index in part.indices]
        if part.base != roles.table:
            return Indexed(rho if part.base == roles.prevalences else part.base, *at)
        result, stage = reversed(at) if roles.stage_axis == 0 else at
        return tau[result, stage] * (rho[stage] if roles.is_joint else 1)

    return substituted(moved(expr), roles.size_at(k))


def from_stages(expr: Basic, roles: Roles, taken: frozenset[str] = frozenset()) -> Basic:
    """A formula of the k-stage model in the author's arrays. Its free indices count as the author's do."""
    if roles == STANDARD:
        return expr

    def moved(part: Basic) -> Basic:
        if isinstance(part, Sum | MaxOver):
            body, limit = _shifted(part, roles.first, set(taken))
            return total(moved(body), limit) if isinstance(part, Sum) else MaxOver(moved(body), limit)
        if not isinstance(part, Indexed):
            return rebuilt(part, moved)
        at = [index + roles.first for index in part.indices]
        if part.base == rho and (roles.is_joint or roles.prevalences is not None):
            return roles.share(*at)
        if part.base == tau and roles.table is not None:
            return roles.cell(*at) / (roles.share(at[1]) if roles.is_joint else 1)
        return Indexed(part.base, *at)

    if roles.is_joint and expr.has(tau, rho):
        roles.require_stage_axis("This needs the true stages")
    indices = {free for entry in expr.atoms(Indexed) for at in entry.indices for free in at.free_symbols}
    free = {index: index - roles.first for index in (indices & expr.free_symbols) - {k, n_results}}
    stages = roles.last - roles.first + 1
    return moved(substituted(expr, {**free, k: stages, n_results: stages}))


def in_own_arrays(expr: Basic, model: Model) -> Basic:
    """`expr` in the author's arrays, if it is in the k-stage model's, as the results of calls are."""
    if not foreign_arrays(expr, model) or (roles := roles_of(model)) == STANDARD:
        return expr
    return from_stages(in_stages(computable(expr), model), roles, names_of(model))


def names_of(model: Model) -> frozenset[str]:
    """The names to which the author has given a meaning."""
    arrays = {array.name for array in model.arrays if array not in K_STAGE.arrays} - model.built_in.keys()
    defined = (name_of(left) for left, _ in model.definitions)
    return frozenset({*arrays, *defined, *model.functions, *(size.name for size in model.sizes)} - {k.name})


@lru_cache(maxsize=16)
def with_catalogue(paper: Model) -> Model:
    """A document's model, and as much of the catalogue as can be written in its arrays and takes no name of its."""
    if paper.catalogue:
        return paper
    try:
        roles = replace(roles_of(paper), margin=None)
    except InputError:
        return paper
    if roles.stage_axis is None:
        return paper
    mentioned = {
        symbol.name for _, right in paper.definitions for symbol in right.free_symbols if symbol.is_Symbol
    }
    taken = names_of(paper)
    kept = K_STAGE.without(*((taken | (mentioned & {"harm", "u", "q"})) - {tau.name, rho.name}))
    if roles == STANDARD:
        arrays = (*kept.arrays, *paper.arrays)
        return replace(paper, catalogue=kept.catalogue, size_defaults=kept.size_defaults, arrays=()).extended(
            sizes=kept.sizes, arrays=arrays
        )
    kept = kept.without(q.name)  # it sums to 1, and so could be taken for the prevalences
    covered = {tau.name: roles.table is not None, rho.name: roles.is_joint or roles.prevalences is not None}
    arrays = tuple(_moved_array(array, roles) for array in kept.arrays if not covered.get(array.name))
    catalogue = tuple((left, from_stages(right, roles, taken)) for left, right in kept.catalogue)
    return replace(paper, arrays=(*paper.arrays, *arrays), catalogue=catalogue)


def with_stage_axis(model: Model, definition: Definition) -> Model | None:
    """The model that knows its joint table's true stage, if `definition` only spells that table in tau and rho."""
    left, right = definition
    array = model.array(name_of(left))
    if array is None or len(array.sums_over) != 2 or not isinstance(left, Indexed):
        return None
    at = [index - first for index, (first, _) in zip(left.indices, array.axes, strict=True)]
    for axis in (0, 1):
        if computable(right) == rho[at[axis]] * tau[at[1 - axis], at[axis]]:
            return model.extended(arrays=[replace(array, stage_axis=axis)])
    return None


def _moved_array(array: Array, roles: Roles) -> Array:
    return replace(array, axes=tuple((first + roles.first, roles.last) for first, _ in array.axes))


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
