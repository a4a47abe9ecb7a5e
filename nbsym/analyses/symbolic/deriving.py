"""`nbsym.derive`."""

from typing import Literal

from nbsym.algebra.model import Model
from nbsym.analyses.inputs.formulas import (
    Formula,
    checked_prevalences,
    optional_size,
    read_formula,
    read_value,
)
from nbsym.analyses.inputs.own_model import Assume, Define, Using, own_model
from nbsym.errors import InputError, require_choice
from nbsym.notation.calculus import Prevalences
from nbsym.notation.calculus_steps import cut_steps, gradient_steps, variance_steps
from nbsym.notation.derivations import Derivation
from nbsym.notation.staging import in_own_arrays, oriented
from nbsym.notation.working import Working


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
    expr = read_value(name, model)
    if what == "cuts" or prevalence == "known":
        model = oriented(expr, model)
    working = Working(in_own_arrays(read_formula(name, model), model), model, optional_size(k))
    if what == "variance":
        return variance_steps(working, checked_prevalences(prevalence))
    if prevalence is not None:
        raise InputError("Whether the prevalences are known matters only to the variance.")
    return {"formula": Working.formula, "gradient": gradient_steps, "cuts": cut_steps}[what](working)
