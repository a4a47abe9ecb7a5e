"""The quantities that a user asks to have evaluated on data: the catalogue's, or their own."""

from collections.abc import Iterable
from dataclasses import replace

from sympy import Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.model import Model
from nbsym.analyses.inputs.formulas import staged_quantities
from nbsym.data.setting import Setting
from nbsym.errors import InputError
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
    formulas = staged_quantities([name for name in asked if name not in CATALOGUE], model, len(setting.rho))
    for name in asked:
        require_meaning(name, formulas.get(name, Symbol(name)), setting)
    return replace(setting, own=formulas, asked=asked, model=model)
