"""Formulas as users pass them to the public calls."""

from typing import TypeAlias, get_args

from sympy import Basic, Expr, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.model import K_STAGE, Model, name_of
from nbsym.algebra.roles import STANDARD, roles_of
from nbsym.algebra.symbols import checked_size
from nbsym.algebra.trees import is_finite
from nbsym.errors import InputError, require_choice, suggestion
from nbsym.notation.cases import computable
from nbsym.notation.definitions import definitions_of
from nbsym.notation.dependencies import names_in_definitions, names_used
from nbsym.notation.derivations.calculus import Prevalences
from nbsym.notation.joining import numbered_name
from nbsym.notation.nodes import is_claim, replaced
from nbsym.notation.reading import read
from nbsym.notation.staging import foreign_arrays
from nbsym.notation.text import to_text

Formula: TypeAlias = str | Basic


def _read(source: Formula, model: Model) -> Basic:
    tree, own = read(source, model), model.own_quantities
    require_catalogue(tree, model)
    arrays = model.defined.difference(own)

    def meant(part: Basic) -> Basic | None:
        # A document's F_1 is a name, which LaTeX cannot tell from an entry; and its F beside F_i is kept as F_.
        name = f"{part}_" if str(part) in arrays else numbered_name(part)
        return Symbol(name) if name in own else None

    return replaced(tree, meant) if own else tree


def read_formula(source: Formula, model: Model = K_STAGE) -> Basic:
    """Like `read`, but one word that the model does not know is taken for a slip."""
    tree = _read(source, model)
    if isinstance(source, str) and isinstance(tree, Symbol) and source.strip() == tree.name:
        _require_known(tree.name, model)
    return tree


def require_catalogue(tree: Basic, model: Model) -> None:
    """Refuses a catalogue name that a document's model lacks, which would pass for any number at all."""
    if model.catalogue is K_STAGE.catalogue:
        return
    theirs = model.own_names | names_in_definitions(model)
    for name in sorted((names_used(tree) & CATALOGUE.keys()) - model.built_in.keys() - theirs):
        roles_of(model).require_stage_axis(f"{name} needs the true stages")
        raise InputError(f"{name} cannot be written in the document's arrays. Define it in them.")


def require_own_arrays(tree: Basic, model: Model) -> None:
    if (foreign := foreign_arrays(tree, model)) and (roles := roles_of(model)) != STANDARD:
        raise InputError(
            f"The document has {roles.table or roles.prevalences} where nbsym has {foreign[0]}. "
            f"Write {to_text(tree, as_typed=True)} in the document's symbols."
        )


def _require_known(name: str, model: Model) -> None:
    own = model.own_quantities
    if name in own or name in model.ranks:
        return
    if entries := [left for left, _ in model.definitions if name_of(left) == name]:
        raise InputError(f"{name} is not a single number. Give its indices, as in {entries[0]}.")
    if name in MATRICES:
        raise InputError(f"{name} is a matrix, where a single quantity is needed.")
    hint = suggestion(name, [*own, *CATALOGUE, *MATRICES])
    if model is not K_STAGE:
        defined = f"Defined: {', '.join(own)}." if own else "No quantity is defined."
        raise InputError(
            f"{name!r} is neither defined nor in the catalogue.{hint} {defined} "
            "`nbsym check --all` shows how a manuscript is read."
        )
    raise InputError(f"{name!r} is not in the catalogue.{hint} `nbsym derive` lists it.")


def read_value(source: Formula, model: Model = K_STAGE) -> Expr:
    return as_value(read_formula(source, model), model)


def as_value(tree: Basic, model: Model) -> Expr:
    if is_claim(tree):
        raise InputError(f"{tree} is a claim, where a formula is needed. nbsym.prove decides claims.")
    return definitions_of(model).unshadowed(computable(tree))


def read_claim(source: Formula, model: Model = K_STAGE) -> Basic:
    claim = _read(source, model)
    require_own_arrays(claim, model)
    if not is_claim(claim):
        raise InputError(
            f"{source} is a formula, not a claim. Compare it with another by ==, !=, <, <=, > or >=."
        )
    return claim


def optional_size(k: int | None) -> int | None:
    return None if k is None else checked_size(k)


def checked_prevalences(prevalence: Prevalences | None) -> Prevalences | None:
    if prevalence is not None:
        require_choice("prevalence", prevalence, get_args(Prevalences))
    return prevalence


def checked_finite(expr: Expr, where: str) -> Expr:
    if not is_finite(expr):
        raise InputError(f"The formula divides by zero {where}.")
    return expr


def is_matrix(name: object, model: Model) -> bool:
    return isinstance(name, str) and name in MATRICES and name not in model.own_quantities
