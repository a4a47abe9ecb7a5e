"""`nbsym.gradient` and `nbsym.delta_variance`."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Add, Basic, Dummy, Expr, Indexed, IndexedBase, Sum, Symbol

from nbsym.algebra.calculus import Calculus, at_each_entry
from nbsym.algebra.forms import resolve
from nbsym.algebra.model import Model
from nbsym.algebra.roles import STANDARD
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import MaxOver, checked_size, tau
from nbsym.algebra.trees import map_arguments, subexpressions, symbol_names
from nbsym.analyses.inputs.formulas import Formula, checked_prevalences, read_value
from nbsym.analyses.inputs.own_model import Assume, Define, Using, own_model
from nbsym.notation.derivations.calculus import ModelCalculus, Prevalences
from nbsym.notation.nodes import replaced
from nbsym.notation.staging import (
    at_own_size,
    in_own_arrays,
    in_stages,
    require_table,
    with_assumed_stage_axis,
)

_MOST_MERGED = 8  # stages; past that, each sum keeps its brackets, since merging them costs k**4 steps


def gradient(
    formula: Formula, k: int | None = None, *, define: Define = (), assume: Assume = (), using: Using = None
) -> dict[Indexed, Expr]:
    """The partial derivative of a formula in each entry of tau and rho, as if the entries were unconstrained.

    With `k=None` the keys are the general entries, tau[b, d] and rho[d] or a manuscript's own, and the values
    keep the names of quantities. With `k` everything is written out, as by `nbsym.formula`.

    >>> import nbsym
    >>> nbsym.gradient("tn", k=2)[nbsym.parse("tau[0, 0]")]
    rho[0]
    >>> nbsym.gradient("youden")
    {tau[b, d]: KroneckerDelta(b, d), rho[d]: 0}
    """
    model = own_model(define, assume, using)
    expr = read_value(formula, model)
    if k is None:
        return ModelCalculus(in_own_arrays(expr, model), model).gradient()
    stages = checked_size(k)
    require_table(expr, model)
    staged = at_size(resolve(in_stages(expr, model, stages)), None)
    at_size(staged, stages)  # refuses an entry that does not exist
    calculus = Calculus(staged, replace(STANDARD, letters=(Dummy(), Dummy())), lambda _: None)
    return _written_out(calculus.gradient(), stages)


def _written_out(general: dict[Indexed, Expr], stages: int) -> dict[Indexed, Expr]:
    """The slope in each entry. The long sums that the slopes share are written out once, and put in last."""
    names: dict[Basic, Dummy] = {}

    def named(expr: Basic, indices: Sequence[Symbol] = ()) -> Basic:
        if isinstance(expr, Sum | MaxOver):
            return expr if expr.has(*indices) else names.setdefault(expr, Dummy())
        return map_arguments(expr, lambda part: named(part, indices))

    slopes = at_each_entry({at: named(slope, at.indices) for at, slope in general.items()}, STANDARD, stages)
    slopes = {entry: at_size(named(slope), stages) for entry, slope in slopes.items()}
    sums = {name: at_size(part, stages) for part, name in names.items()}
    if stages <= _MOST_MERGED:
        return {entry: slope.xreplace(sums) for entry, slope in slopes.items()}
    return {entry: replaced(slope, sums.get) for entry, slope in slopes.items()}


def delta_variance(
    formula: Formula,
    k: int | None = None,
    *,
    prevalence: Prevalences | None = None,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> Expr:
    r"""The large-sample variance of a formula, by the delta method.

    With `prevalence="known"`, stage d has n[d] subjects. With "estimated", one sample of n subjects gives the
    prevalences too. The default is "known", but "estimated" for a manuscript's table of joint probabilities.
    With `k=None` the variance keeps the names of quantities; with `k` it is written out, as by `nbsym.formula`.

    >>> import nbsym
    >>> print(nbsym.latex(nbsym.delta_variance("specificity")))
    \frac{\mathrm{Sp} \, (1 - \mathrm{Sp})}{n_0}
    """
    model = own_model(define, assume, using)
    expr = read_value(formula, model)
    calculus, prevalence = for_variance(expr, model, prevalence)
    model, roles, size = calculus.model, calculus.roles, calculus.sample_size
    if k is None:
        return at_own_size(calculus.variance(prevalence), model, roles.fixed_size, roles)
    stages, variance = checked_size(k), calculus.variance_from_shares(prevalence)
    whole, variance = (at_size(resolve(in_stages(each, model, stages)), stages) for each in (expr, variance))
    # The author's own n is written out, so the letter is free.
    if size.name != "n" and "n" not in symbol_names(whole):
        variance = variance.xreplace({IndexedBase(size.name): IndexedBase("n"), size: Symbol("n")})
    return _in_entries_of(whole, variance, stages)


def for_variance(
    expr: Expr, model: Model, prevalence: Prevalences | None
) -> tuple[ModelCalculus, Prevalences]:
    model = with_assumed_stage_axis(expr, model) if prevalence == "known" else model
    calculus = ModelCalculus(in_own_arrays(expr, model), model)
    return calculus, checked_prevalences(prevalence) or calculus.usual_prevalences


def _in_entries_of(formula: Expr, expr: Expr, stages: int) -> Expr:
    """`expr` with no entry of row 0 that `formula` lacks, so that the same values serve both."""
    used = subexpressions(formula)
    rests = {tau[0, d]: 1 - Add(*(tau[b, d] for b in range(1, stages))) for d in range(stages)}
    return expr.xreplace({entry: rest for entry, rest in rests.items() if entry not in used})
