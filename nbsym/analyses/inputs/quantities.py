"""The quantities that a user asks to have evaluated on data: the catalogue's, or their own."""

from collections.abc import Iterable
from dataclasses import replace

from sympy import Expr, Indexed, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import names_in
from nbsym.algebra.model import Model
from nbsym.algebra.symbols import n_results, tau
from nbsym.analyses.inputs.formulas import own_names, staged_quantities
from nbsym.data.setting import Setting, of_one_boundary
from nbsym.errors import InputError


def final_names(model: Model) -> list[str]:
    """The user's quantities, less those that only serve the others."""
    parts = {symbol.name for _, right in model.definitions for symbol in right.atoms(Symbol)}
    return [name for name in own_names(model) if name not in parts]


def with_quantities(setting: Setting, names: Iterable[str], model: Model) -> Setting:
    """Each is a name in the catalogue or in the model, or a formula."""
    asked, defined = tuple(dict.fromkeys(names)), own_names(model)
    for name in asked:
        if name in CATALOGUE and name in defined:
            raise InputError(
                f"{name} is defined anew, but every result already has the catalogue's {name}. Ask for yours "
                f"under another name: define my_{name} := {name}."
            )
    formulas = staged_quantities([name for name in asked if name not in CATALOGUE], model, len(setting.rho))
    for name in asked:
        _require_meaning(name, formulas.get(name, Symbol(name)), setting)
    return replace(setting, own=formulas, asked=asked, model=model)


def _require_meaning(name: str, formula: Expr, setting: Setting) -> None:
    used = names_in(formula)
    by_stage = any(entry.base == tau and not entry.indices[0].is_Integer for entry in formula.atoms(Indexed))
    if not setting.staged and (
        any(CATALOGUE[part].square_only for part in used) or (by_stage and not formula.has(n_results))
    ):
        raise InputError(
            f"{name} needs one result for each stage, but there are {len(setting.utility)} results for "
            f"{len(setting.rho)} stages."
        )
    pooled = [part for part in used if of_one_boundary(Symbol(part))]
    if setting.split > 1 and pooled and not of_one_boundary(formula):
        raise InputError(
            f"{name} mixes {pooled[0]}, which split moves to another boundary, with single stages. Write it in tau "
            "and rho alone, or leave out split."
        )
