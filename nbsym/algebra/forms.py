"""The forms of a formula: in the model's symbols alone, in the literature's notation, and for computing."""

from functools import cache

from sympy import Add, Basic, Expr, Indexed, Mul, Sum, Symbol

from nbsym.algebra import catalogue
from nbsym.algebra.catalogue import CATALOGUE, EACH_RESULT, POSITIVE_AT_RANDOM
from nbsym.algebra.indices import Ranges
from nbsym.algebra.matrices import CLASSIFICATION, HEALTHY, POSITIVE
from nbsym.algebra.quantity import WRITE_OUT, Step
from nbsym.algebra.sums import at_size, peel, total
from nbsym.algebra.symbols import MaxOver, W, c, i, k, q, rho, tau, u
from nbsym.algebra.trees import map_arguments, symbol_names


@cache
def quantity_names(*, square: bool) -> tuple[str, ...]:
    """The quantities that a table has, by whether it has one result for each stage."""
    return tuple(name for name, entry in CATALOGUE.items() if square or not entry.square_only)


def quantities_in(expr: Basic) -> list[str]:
    """The catalogue's quantities that `expr` mentions, in the catalogue's order."""
    mentioned = symbol_names(expr)
    return [name for name in CATALOGUE if name in mentioned]


def without_weights(expr: Basic) -> Basic:
    weights = (entry for entry in expr.atoms(Indexed) if entry.base == W)
    return expr.xreplace({entry: catalogue.stage_weight(*entry.indices) for entry in weights})


def resolve(expr: Basic) -> Basic:
    """`expr` with every catalogue name and weight replaced by its formula in tau, rho, u, q, r and harm."""
    expr = without_weights(expr)
    return expr.xreplace({Symbol(name): _resolved(name) for name in quantities_in(expr)})


@cache
def _resolved(name: str) -> Expr:
    return resolve(CATALOGUE[name].definition)


def _in_cells(expr: Expr) -> Expr:
    """`expr` with no names left but those of the 2 x 2 table."""
    cells = {"tn", "fp", "fn", "tp", "prevalence"}
    others = [name for name in quantities_in(expr) if name not in cells]
    return expr.xreplace({Symbol(name): _in_cells(CATALOGUE[name].definition) for name in others})


def _with_weights(term: Expr) -> Expr:
    """Write a term that is divided by the prevalence with the weights W_i or the odds O."""
    for cell in (catalogue.tp, catalogue.fn):
        rest = term / cell * catalogue.prevalence
        if term.has(cell) and not rest.has(cell, catalogue.prevalence):
            return rest * CATALOGUE[cell.name].definition.xreplace({rho[i]: W[i]})
    per_odds = resolve(term * catalogue.prevalence) / rho[0]
    return term if per_odds.has(rho) else per_odds / catalogue.prior_odds


@cache
def literature_form(name: str) -> Expr:
    """The quantity as papers write it: with W_i, O and 1 - tau[0, 0], and no other name."""
    expr = _in_cells(CATALOGUE[name].definition)
    if catalogue.prevalence**-1 in Mul.make_args(expr):
        numerator = expr * catalogue.prevalence
        expr = Add(*(_with_weights(term / catalogue.prevalence) for term in Add.make_args(numerator)))
    elif name == "rnb_rule_out":
        expr = Add(*(resolve(term) / rho[0] for term in Add.make_args(expr * rho[0])))
    expr = expr.xreplace(
        {Symbol(cell): _resolved(cell) for cell in quantities_in(expr) if cell != "prior_odds"}
    )
    complements = {CLASSIFICATION.block(POSITIVE, HEALTHY): 1 - tau[0, 0], POSITIVE_AT_RANDOM: 1 - q[0]}
    return expr.xreplace(complements)


def with_short_names(expr: Expr, ranges: Ranges) -> Expr:
    """`expr` with Sp, W_i, O and 1 - tau[0, d] wherever they fit."""
    if expr == tau[0, 0]:
        return catalogue.specificity
    if isinstance(expr, Sum):
        body, limit = peel(expr)
        is_column = isinstance(body, Indexed) and body.base == tau and not body.indices[1].has(limit[0])
        if is_column and limit == (body.indices[0], 1, k - 1):
            return 1 - with_short_names(tau[0, body.indices[1]], ranges)
        return total(with_short_names(body, ranges.within(limit)), limit)
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow):
        return expr
    expr = map_arguments(expr, lambda part: with_short_names(part, ranges))
    powers = expr.as_powers_dict()
    for base, power in powers.items():
        if isinstance(base, Indexed) and base.base == rho and power == -powers.get(catalogue.prevalence, 0):
            (stage,) = base.indices
            if stage == 0 or ranges.never_negative(stage - 1):
                name = W[stage] if stage != 0 else 1 / catalogue.prior_odds
                return expr * (name * catalogue.prevalence / base) ** power
    return expr


def catalogue_steps(name: str, stages: int | None = None, results: int | None = None) -> list[Step]:
    """The steps from the matrices to the literature's form of a quantity, at one size or for every k."""
    entry = CATALOGUE[name]
    closing = Step(WRITE_OUT, entry.symbol, literature_form(name))
    steps: list[Step] = []
    for step in (*entry.steps, closing):
        sized = Step(step.reason, at_size(step.left, stages, results), at_size(step.right, stages, results))
        if not steps or (sized.left, sized.right) != (steps[-1].left, steps[-1].right):
            steps.append(sized)
    return steps


@cache
def computing_form(name: str) -> Expr:
    """The quantity's definition, rewritten where it would lose digits in floating point.

    A rare disease makes expected utilities agree in their leading digits. Measuring each utility from the
    best one in its column leaves their differences unchanged and removes those digits.
    """
    entry = CATALOGUE[name]
    if not entry.difference_of_utilities:
        return entry.definition
    expr = entry.definition
    expr = expr.xreplace(
        {
            Symbol(part): _resolved(part)
            for part in quantities_in(expr)
            if not CATALOGUE[part].difference_of_utilities
        }
    )
    utilities = (at for at in expr.atoms(Indexed) if at.base == u)
    return expr.xreplace({at: at - MaxOver(u[c, at.indices[1]], (c, *EACH_RESULT[1:])) for at in utilities})


def prerequisites(*exprs: Basic, for_reading: bool = False) -> dict[Symbol, Expr]:
    """The computing form (or the definition) of each quantity that `exprs` need, after those that it uses."""
    needed: dict[Symbol, Expr] = {}
    for expr in exprs:
        for name in quantities_in(without_weights(expr)):
            needed |= _chain(name, for_reading)
    return needed


@cache
def _chain(name: str, for_reading: bool) -> dict[Symbol, Expr]:
    form = CATALOGUE[name].definition if for_reading else computing_form(name)
    return prerequisites(form, for_reading=for_reading) | {Symbol(name): form}
