"""The quantities that a user asks to have evaluated on data: the catalogue's, or their own."""

from collections.abc import Iterable
from dataclasses import replace

from sympy import Expr, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.symbols import rho, tau
from nbsym.analyses.inputs.formulas import read_value
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.notation.dependencies import names_used
from nbsym.notation.staging import in_stages, require_table
from nbsym.rules.reading import require_meaning


def with_quantities(setting: Setting, names: Iterable[str], model: Model) -> Setting:
    """Each is a name in the catalogue or in the model, or a formula."""
    asked, defined = tuple(dict.fromkeys(names)), model.own_quantities
    for name in asked:
        if name in CATALOGUE and name in defined:
            raise InputError(
                f"{name} is defined anew, but every result already has the catalogue's {name}. Ask for yours "
                f"under another name: define my_{name} := {name}."
            )
    formulas = {name: _staged(name, model, len(setting.rho)) for name in asked if name not in CATALOGUE}
    for name in asked:
        require_meaning(name, formulas.get(name, Symbol(name)), setting)
    return replace(setting, own=formulas, asked=asked, model=model)


def _staged(name: str, model: Model, stages: int) -> Expr:
    """A name or formula in the k-stage model, where a table and its setting are enough to compute it."""
    expr = read_value(name, model)
    staged = in_stages(expr, model, stages)
    require_table(expr, model)
    given = {tau.name, rho.name, *K_STAGE.size_names, *(K_STAGE.ranks.keys() & model.ranks.keys())}
    if unknown := sorted(names_used(staged) - given):
        raise InputError(
            f"{name} depends on {', '.join(unknown)}, which the data do not give. Define "
            f"{'it' if len(unknown) == 1 else 'each'} as a number, or in terms of tau[b,d] and rho[d], "
            "whose indices start at 0."
        )
    return staged
