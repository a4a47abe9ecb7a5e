"""Bringing an unknown into the open, so that a formula is a rational function of it."""

from sympy import Add, Dummy, Expr, Indexed, Sum, expand

from nbsym.algebra.catalogue import CELLS_IN_RATES, prevalence, prior_odds, sensitivity, specificity
from nbsym.algebra.forms import with_short_names
from nbsym.algebra.indices import Ranges
from nbsym.algebra.model import Model, name_of
from nbsym.algebra.sums import at_size, peel, total
from nbsym.algebra.symbols import k, rho, tau
from nbsym.algebra.trees import map_arguments
from nbsym.errors import InputError
from nbsym.notation.definitions import definitions_of
from nbsym.notation.dependencies import names_used
from nbsym.notation.staging import at_own_size, roles_in

_RATES = {**CELLS_IN_RATES, rho[0]: 1 - prevalence}
_TWO_STAGES = {
    tau[1, 1]: sensitivity,
    tau[0, 1]: 1 - sensitivity,
    tau[1, 0]: 1 - specificity,
    rho[1]: prevalence,
}
_SAME = {tau[0, 0]: (specificity, tau[0, 0]), rho[0]: (prevalence, 1 - rho[0])}
_SAME |= {prior_odds: (prevalence, prior_odds / (1 + prior_odds))}
_COORDINATES = (sensitivity, specificity, prevalence)


def in_terms_of(expr: Expr, unknown: Expr, model: Model, stages: int | None) -> Expr:
    """`expr` with each name that hides the unknown written out. The other names stay, and count as given."""
    definitions = definitions_of(model)
    coordinate, value = _SAME.get(unknown, (unknown, unknown))
    own = model.own_names & {name_of(part) for part in (*_RATES, *_COORDINATES, *_SAME)}
    if coordinate in _COORDINATES and coordinate.name in model.built_in and not own:
        expr = _in_rates(expr, model, stages).xreplace({coordinate: value})
    else:

        def hides(part: Expr) -> bool:
            meaning = definitions.unfold(part, lambda inner: inner != unknown)
            return part != unknown and name_of(unknown) in names_used(meaning)

        expr = definitions.unfold(expr, hides)
    if stages is not None:
        expr = at_own_size(expr, model, stages, roles_in(expr, model))
    elif (
        isinstance(unknown, Indexed)
        and unknown not in _SAME
        and any(part.has(unknown.base) for part in expr.atoms(Sum))
    ):
        raise InputError(f"{unknown} is one term of a sum whose length depends on k. Give k.")
    return _outside_sums(expr, unknown)


def _in_rates(expr: Expr, model: Model, stages: int | None) -> Expr:
    definitions, kept = definitions_of(model), {*_RATES, *_COORDINATES}

    def is_two_by_two(part: Expr) -> bool:
        inside = definitions.unfold(part, lambda inner: inner not in kept)
        return part not in kept and (
            stages is not None or definitions.defines(part) or inside.has(*kept, tau[0, 0])
        )

    expr = definitions.unfold(expr, is_two_by_two)
    if model.size == k:
        hidden = Dummy()  # or the prevalence would go into W_i and O
        expr = with_short_names(expr.xreplace({prevalence: hidden}), Ranges(k)).xreplace({hidden: prevalence})
        expr = at_size(expr, stages).xreplace(_TWO_STAGES if stages == 2 else {})
    return expr.xreplace({**_RATES, tau[0, 0]: specificity} if model.size == k else _RATES)


def _outside_sums(expr: Expr, unknown: Expr) -> Expr:
    if not expr.has(unknown):
        return expr
    if not isinstance(expr, Sum):
        return map_arguments(expr, lambda part: _outside_sums(part, unknown))
    body, limit = peel(expr)
    by_power: dict[Expr, list[Expr]] = {}
    for term in Add.make_args(expand(_outside_sums(body, unknown), deep=True)):
        rest, power = term.as_independent(unknown, as_Add=False)
        by_power.setdefault(power, []).append(rest)
    return Add(*(total(power * Add(*terms), limit) for power, terms in by_power.items()))
