"""The steps to a formula's gradient, to its variance, and to the conditions for its best cuts."""

import re

from sympy import Add, Basic, Derivative, Expr, Function, IndexedBase, Mul, S, Symbol

from nbsym.algebra.calculus import at_each_entry
from nbsym.algebra.catalogue import oos, prior_odds
from nbsym.algebra.common_factors import with_common_factor
from nbsym.algebra.forms import resolve
from nbsym.algebra.quantity import Step
from nbsym.algebra.symbols import W, r
from nbsym.errors import InputError
from nbsym.notation.calculus import ModelCalculus, Prevalences
from nbsym.notation.derivations import Derivation
from nbsym.notation.text import to_text
from nbsym.notation.working import Working

_SAMPLING = {
    "known": "The prevalences are known, and stage {stage} has {stage_size} subjects.",
    "estimated": "The whole table, prevalences included, comes from one sample of {size} subjects.",
}
_CUTS = (
    "At stage {stage} the marker has the density {density}, and the cut {cut} divides result {result} from "
    "the next. This holds where the best cuts are finite and distinct."
)
_LATER_CUTS = " The condition with {result} is for every cut but the first."
_IDLE_CUTS = " The other cuts do not change the quantity."
_SLOPE = " The ratio is the slope of the ROC curve, and it equals the operating slope, {oos}."


def _note(template: str, **formulas: Basic) -> list[str | Basic]:
    return [formulas[part] if at % 2 else part for at, part in enumerate(re.split(r"\{(\w+)\}", template))]


def _slopes(working: Working) -> list[Step]:
    slopes = ModelCalculus(working.expr, working.model).gradient()
    if working.stages is not None:
        slopes = at_each_entry(slopes, working.roles, working.stages)
    return [
        Step("Differentiate", Derivative(working.expr, at), working.sized(by)) for at, by in slopes.items()
    ]


def gradient_steps(working: Working) -> Derivation:
    steps = _slopes(working)
    return working.derivation(steps, len(steps), ["Each entry varies alone, although the entries sum to 1."])


def variance_steps(working: Working, prevalences: Prevalences | None) -> Derivation:
    calculus = ModelCalculus(working.expr, working.model)
    prevalences, size = prevalences or calculus.usual_prevalences, calculus.sample_size
    slopes = _slopes(working)[: 1 if prevalences == "known" else 2] if working.stages is None else []
    variance = working.sized(calculus.variance(prevalences))
    last = Step("Apply the delta method to multinomial counts", Function("Var")(working.expr), variance)
    stage = calculus.inner.roles.stage[0]

    note = _note(
        _SAMPLING[prevalences], size=calculus.subjects, stage=stage, stage_size=IndexedBase(size.name)[stage]
    )
    return working.derivation([*slopes, last], note=["This is the large-sample variance. ", *note])


def cut_steps(working: Working) -> Derivation:
    calculus = ModelCalculus(working.expr, working.model)
    density, cut = Function(calculus.unused("fgh").name), IndexedBase(calculus.unused("ctz").name)
    roles = calculus.inner.roles
    balances = dict(calculus.inner.cut_balances(lambda stage, at: density(stage, cut[at]), working.stages))
    if not any(balance != 0 for balance in balances.values()):
        raise InputError(f"{to_text(working.tree)} does not depend on the cuts, so none are best.")

    def step(balance: Expr) -> Step:
        # The stage of a density is no index, so it is moved apart from those.
        shift = working.roles.first - roles.first
        moved = calculus.moved(balance).replace(density, lambda stage, at: density(stage + shift, at))
        return Step("Set the derivative in a cut to zero", *_sides(working.sized(moved), density, working))

    steps = [step(balance) for balance in balances.values() if balance != 0]
    result, stage = roles.result[0], roles.stage[0]
    template = _CUTS + _LATER_CUTS * (len(balances) > 1 and balances.get(result, 0) != 0)
    template += _IDLE_CUTS * (0 in balances.values())
    template += _SLOPE * (working.stages == 2 and steps[0].right == _operating_slope(working))
    note = _note(
        template, stage=stage, result=result, density=density(stage, Symbol("x")), cut=cut[result], oos=oos
    )
    slopes = _slopes(working)[:1] if working.stages is None else []
    return working.derivation([*slopes, *steps], len(steps), note, {density.name: f"{density}_{{#1}}(#2)"})


def _operating_slope(working: Working) -> Expr:
    return working.sized(working.moved(resolve(oos)))


def _sides(balance: Expr, density: type[Function], working: Working) -> tuple[Expr, Expr]:
    """Gains on one side and losses on the other; for two stages, the slope of the ROC curve on the left."""
    if working.stages == 2 and len(balance.atoms(density)) == 2:
        low, high = sorted(balance.atoms(density), key=lambda call: call.args[0])
        slope = with_common_factor(-balance.diff(low)) / with_common_factor(balance.diff(high))
        if W.name not in working.model.own_names:
            slope = slope.xreplace({working.moved(W[1]): S.One})  # the one diseased stage has all the weight
        return high / low, _operating_slope(working) if slope == r / prior_odds else slope
    losses = Add(*(term for term in Add.make_args(balance) if Mul.make_args(term)[0].is_negative))
    return (balance - losses, -losses) if losses != balance else (-balance, S.Zero)
