"""The steps to a formula, to its gradient, to its variance, and to the conditions for its best cuts."""

import re

from sympy import Add, Basic, Derivative, Expr, Function, Indexed, IndexedBase, S, Symbol

from nbsym.algebra.calculus import at_each_entry
from nbsym.algebra.catalogue import oos, prior_odds
from nbsym.algebra.factoring import with_common_factor
from nbsym.algebra.forms import catalogue_steps, literature_form, resolve
from nbsym.algebra.model import K_STAGE
from nbsym.algebra.quantity import PUT_IN, TAKE_DEFINITION, WRITE_OUT, Step
from nbsym.algebra.symbols import W, r
from nbsym.algebra.trees import map_arguments
from nbsym.errors import InputError
from nbsym.notation.cases import computable
from nbsym.notation.dependencies import names_used
from nbsym.notation.derivations.calculus import Prevalences
from nbsym.notation.derivations.derivation import Derivation
from nbsym.notation.derivations.deriver import Deriver
from nbsym.notation.text import to_text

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


def formula_steps(deriver: Deriver) -> Derivation:
    left, model = deriver.tree, deriver.model
    if not deriver.is_catalogued(left):
        own = dict(model.definitions).get(left)
        steps = [Step(TAKE_DEFINITION, left, own)] if own is not None and deriver.stages is None else []
        closing = Step(WRITE_OUT, left, deriver.sized(_spelt_out(deriver.expr, deriver)))
    elif model is K_STAGE:
        return deriver.derivation(catalogue_steps(left.name, deriver.stages))
    else:
        steps = [
            Step(step.reason, *(deriver.sized(deriver.moved(side)) for side in (step.left, step.right)))
            for step in catalogue_steps(left.name)
        ]
        value = deriver.moved(literature_form(left.name)) if left == prior_odds else _spelt_out(left, deriver)
        closing = Step(PUT_IN, left, deriver.sized(value))
    adds_nothing = steps and computable(steps[-1].right) == closing.right
    return deriver.derivation(steps if adds_nothing else [*steps, closing])


def _spelt_out(expr: Basic, deriver: Deriver) -> Basic:
    """With no single number's name left but O. Arrays that the user has defined keep their names."""
    model, definitions = deriver.model, deriver.definitions
    if deriver.is_catalogued(expr) and expr != prior_odds:
        if definitions.expand(expr) != expr:
            return computable(definitions.expand(deriver.moved(resolve(expr))))
        form = deriver.moved(literature_form(expr.name))
        is_ambiguous = names_used(form) & model.own_names & model.built_in.keys()
        return deriver.moved(resolve(expr)) if is_ambiguous else form
    if definitions.defines(expr) and not isinstance(expr, Indexed):
        return _spelt_out(definitions.meaning(expr), deriver)
    return map_arguments(expr, lambda part: _spelt_out(part, deriver))


def _note(template: str, **formulas: Basic) -> list[str | Basic]:
    return [formulas[part] if at % 2 else part for at, part in enumerate(re.split(r"\{(\w+)\}", template))]


def _slopes(deriver: Deriver) -> list[Step]:
    slopes = deriver.calculus.gradient()
    if deriver.stages is not None:
        slopes = at_each_entry(slopes, deriver.roles, deriver.stages)
    return [
        Step("Differentiate", Derivative(deriver.expr, at), deriver.sized(by)) for at, by in slopes.items()
    ]


def gradient_steps(deriver: Deriver) -> Derivation:
    steps = _slopes(deriver)
    return deriver.derivation(steps, len(steps), ["Each entry varies alone, although the entries sum to 1."])


def variance_steps(deriver: Deriver, prevalences: Prevalences | None) -> Derivation:
    calculus = deriver.calculus
    prevalences, size = prevalences or calculus.usual_prevalences, calculus.sample_size
    slopes = _slopes(deriver)[: 1 if prevalences == "known" else 2] if deriver.stages is None else []
    variance = deriver.sized(calculus.variance(prevalences))
    last = Step("Apply the delta method to multinomial counts", Function("Var")(deriver.expr), variance)
    stage = calculus.inner.roles.stage[0]

    note = _note(
        _SAMPLING[prevalences], size=calculus.subjects, stage=stage, stage_size=IndexedBase(size.name)[stage]
    )
    return deriver.derivation([*slopes, last], note=["This is the large-sample variance. ", *note])


def cut_steps(deriver: Deriver) -> Derivation:
    calculus = deriver.calculus
    density, cut = Function(calculus.unused("fgh").name), IndexedBase(calculus.unused("ctz").name)
    roles = calculus.inner.roles
    balances = dict(calculus.inner.cut_balances(lambda stage, at: density(stage, cut[at]), deriver.stages))
    if not any(balance != 0 for balance in balances.values()):
        raise InputError(f"{to_text(deriver.tree)} does not depend on the cuts, so none are best.")

    def step(balance: Expr) -> Step:
        # The stage of a density is no index, so it is moved apart from those.
        shift = deriver.roles.first - roles.first
        moved = calculus.moved(balance).replace(density, lambda stage, at: density(stage + shift, at))
        return Step("Set the derivative in a cut to zero", *_sides(deriver.sized(moved), density, deriver))

    steps = [step(balance) for balance in balances.values() if balance != 0]
    result, stage = roles.result[0], roles.stage[0]
    template = _CUTS + _LATER_CUTS * (len(balances) > 1 and balances.get(result, 0) != 0)
    template += _IDLE_CUTS * (0 in balances.values())
    template += _SLOPE * (deriver.stages == 2 and steps[0].right == _operating_slope(deriver))
    note = _note(
        template, stage=stage, result=result, density=density(stage, Symbol("x")), cut=cut[result], oos=oos
    )
    slopes = _slopes(deriver)[:1] if deriver.stages is None else []
    return deriver.derivation([*slopes, *steps], len(steps), note, {density.name: f"{density}_{{#1}}(#2)"})


def _operating_slope(deriver: Deriver) -> Expr:
    return deriver.sized(deriver.moved(resolve(oos)))


def _sides(balance: Expr, density: type[Function], deriver: Deriver) -> tuple[Expr, Expr]:
    """Gains on one side and losses on the other; for two stages, the slope of the ROC curve on the left."""
    if deriver.stages == 2 and len(balance.atoms(density)) == 2:
        low, high = sorted(balance.atoms(density), key=lambda call: call.args[0])
        slope = with_common_factor(-balance.diff(low)) / with_common_factor(balance.diff(high))
        if W.name not in deriver.model.own_names:
            slope = slope.xreplace({deriver.moved(W[1]): S.One})  # the one diseased stage has all the weight
        return high / low, _operating_slope(deriver) if slope == r / prior_odds else slope
    losses = Add(*(term for term in Add.make_args(balance) if term.as_coeff_Mul()[0] < 0))
    return (balance - losses, -losses) if losses != balance else (-balance, S.Zero)
