"""`nbsym.derive`."""

from typing import Literal

from nbsym.algebra.model import Model
from nbsym.analyses.inputs.formulas import Formula, as_value, checked_prevalences, optional_size, read_formula
from nbsym.analyses.inputs.own_model import Assume, Define, Using, own_model
from nbsym.errors import InputError, require_choice
from nbsym.notation.derivations.calculus import Prevalences
from nbsym.notation.derivations.derivation import Derivation
from nbsym.notation.derivations.deriver import Deriver
from nbsym.notation.derivations.steps import cut_steps, formula_steps, gradient_steps, variance_steps
from nbsym.notation.staging import in_own_arrays, with_assumed_stage_axis


def derive(
    name: Formula,
    k: int | None = None,
    *,
    what: Literal["formula", "gradient", "variance", "cuts"] = "formula",
    prevalence: Prevalences | None = None,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> Derivation:
    """The steps to a quantity's formula. It prints as text and renders in Jupyter.

    `what` asks instead for its "gradient", its "variance" (see `delta_variance` for `prevalence`), or the
    first-order conditions for its best "cuts". `define` and `using` bring quantities of your own.

    >>> print(derive("r_upper", k=2))
    r_upper: the r above which never treating beats the test
    1. Set net benefit over never treating to zero
       tp - r_upper*fp = 0
    2. Solve
       r_upper = tp/fp
    3. Write it out
       r_upper = rho[1]*tau[1, 1]/(rho[0]*(1 - tau[0, 0]))
    """
    return derived(name, k, own_model(define, assume, using), what, prevalence)


def derived(
    name: Formula, k: int | None, model: Model, what: str = "formula", prevalence: Prevalences | None = None
) -> Derivation:
    require_choice("what", what, ("formula", "gradient", "variance", "cuts"))
    tree = read_formula(name, model)
    expr = as_value(tree, model)
    if what == "cuts" or prevalence == "known":
        model = with_assumed_stage_axis(expr, model)
    deriver = Deriver(in_own_arrays(tree, model), model, optional_size(k))
    if what == "variance":
        return variance_steps(deriver, checked_prevalences(prevalence))
    if prevalence is not None:
        raise InputError("Whether the prevalences are known matters only to the variance.")
    return {"formula": formula_steps, "gradient": gradient_steps, "cuts": cut_steps}[what](deriver)
